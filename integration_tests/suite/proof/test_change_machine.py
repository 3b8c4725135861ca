"""Random schedules of change data. PROOF_RUNS and PROOF_SEED work as in test_machine.py."""

from collections import Counter
from functools import partial

import pytest

from suite.proof import modes
from suite.proof.change_data.machine import FEATURES, ChangeMachine
from suite.proof.change_data.strategies import schedule
from suite.proof.mutants import mutate
from suite.proof.reader import WrongRows
from suite.proof.search import LONG_RUNS, Fault, play, require, search

EVENTS = (
    "light runs",
    "repairs",
    "runs after a late commit",
    "runs that found a truncate",
    "runs that found a complete generation",
    *(f"killed runs with {feature}" for feature in FEATURES),
    *(f"runs after a purge or a delete, under {store}" for store in ("mirror", "keep", "archive")),
    *(f"checks of {kind}" for kind in ("versions", "joins")),
)


@pytest.mark.slow
@pytest.mark.skipif(LONG_RUNS > 0, reason="the long profile takes its place")
def test_tables_and_marts_equal_the_oracle(project):
    tally = Counter()
    play(project, modes.NO_TRANSACTIONS, schedule(0, loads=8), tally, ChangeMachine)
    require(tally, *EVENTS)


@pytest.mark.slow
@pytest.mark.skipif(LONG_RUNS > 0, reason="the long profile takes its place")
def test_random_search_finds_a_helper_that_drops_rows_which_give_a_value(fresh_project, engine_name):
    with pytest.raises(Fault) as found:
        for seed in range(8):
            project = fresh_project(engine_name)
            mutate(project, "_spent_at", r"\A", "{% set rule = dict(rule, fill=[]) %}")
            play(project, modes.TRANSACTIONS, schedule(seed, loads=8), kind=ChangeMachine)
    assert isinstance(found.value.cause, WrongRows)


@pytest.mark.skipif(not LONG_RUNS, reason="set PROOF_RUNS for the long profile")
def test_the_long_profile(fresh_project, engine_name, capsys):
    with capsys.disabled():
        tally = search(partial(fresh_project, engine_name), schedule, ChangeMachine)
    require(
        tally, *EVENTS, *(f"marts on {kind} that were sent only a part" for kind in ("versions", "joins"))
    )
