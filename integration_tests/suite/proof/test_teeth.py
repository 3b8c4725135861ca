"""The machine's checks can fail: random schedules find each part that is taken out of the package."""

import re
from dataclasses import replace

import pytest

from suite.proof.modes import NO_TRANSACTIONS, TORN_READS
from suite.proof.mutants import mutate
from suite.proof.reader import WrongRows
from suite.proof.search import Fault, narrowed, play
from suite.proof.strategies import Profile, schedule

SEEDS = range(8)
PLAIN_VIEW = {"table": False, "on_backfill": "repair", "gated": False}
VIEWS = Profile(models=6, episodes=4, fixed=PLAIN_VIEW, audit_days=(0,))
# A `settle` that follows the loader would make each run an audit.
LIGHT_VIEWS = Profile(models=3, episodes=4, fixed={**PLAIN_VIEW, "unsettled_days": None}, audit_days=(1,))


def find_wrong_rows(new_project, mode, profile):
    for seed in SEEDS:
        try:
            play(new_project(), mode, schedule(seed, profile))
        except Fault as fault:
            if isinstance(fault.cause, WrongRows):
                return fault
    pytest.fail(f"none of {len(SEEDS)} schedules read a wrong row")


@pytest.mark.parametrize(
    ("mutation", "profile", "symptom"),
    [
        pytest.param(
            ("_lost_at", r"\A.*\Z", "{{ rule.ingested_at.quoted }}"),
            VIEWS.only("daily_run"),
            "'missing'",
            id="_lost_at",
        ),
        pytest.param(
            ("_view_sql", r"rule\.ingested_at\.quoted ~ ' <= ' ~ bound", "'1 = 1'"),
            VIEWS.only("daily_run"),
            "'extra'",
            id="the coverage predicate",
        ),
        pytest.param(
            # A run then sees none of the marks that an earlier one left.
            (
                "_census_sql",
                r"\(\s*select \* from",
                "(select * replace (null::varchar as reason) from",
            ),
            VIEWS.only("killed_run"),
            "'missing'|'extra'",
            id="the dirty mark",
        ),
        pytest.param(
            ("_fence_sql", r"'count\(\*\) <> 1'", "'count(*) < 0'"),
            VIEWS.only("overlap"),
            "'missing'|'extra'",
            id="the fence",
        ),
        pytest.param(
            ("_choose_and_pick", r"pick\.settled_rows != run\.ledger\.covered_rows", "false"),
            LIGHT_VIEWS.only("damage"),
            "'missing'|'extra'",
            id="the total count of a light run",
        ),
    ],
)
@pytest.mark.slow
def test_random_search_finds_wrong_rows_without(fresh_project, engine_name, mutation, profile, symptom):
    def mutant():
        project = fresh_project(engine_name)
        mutate(project, *mutation)
        return project

    fault = find_wrong_rows(mutant, NO_TRANSACTIONS, profile)

    assert re.search(symptom, str(fault.cause))
    play(fresh_project(engine_name), NO_TRANSACTIONS, narrowed(fault))  # the whole package passes


def test_a_torn_read_is_wrong_on_an_engine_that_declares_one_snapshot(fresh_project, engine_name):
    mode = replace(TORN_READS, one_snapshot=True)

    fault = find_wrong_rows(lambda: fresh_project(engine_name), mode, VIEWS.only("daily_run"))

    assert "read as text" in str(fault.cause)
    play(fresh_project(engine_name), TORN_READS, narrowed(fault))  # with the trait it passes
