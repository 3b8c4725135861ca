"""Random schedules. PROOF_RUNS=5000 asks for the long profile, and PROOF_SEED says where it starts."""

import itertools
from collections import Counter
from dataclasses import replace
from functools import partial

import pytest

from suite.proof import modes
from suite.proof.machine import AUDITS
from suite.proof.marts import KINDS
from suite.proof.mishaps import MOVES
from suite.proof.search import LONG_RUNS, play, require, search
from suite.proof.strategies import MISHAPS, RETENTION, WITH_PURGES, Profile, schedule

OVERLAPS = ("overlap", "overlap_with_a_repair")
EVENTS = (
    "runs of dedup_view",
    "runs of dedup_table",
    "killed runs",
    "runs after damage",
    "runs with a collated key",
    "runs with moved partition bounds",
    "runs in which settle withheld rows",
)
LIGHT_RUNS = (
    "light runs",
    "killed light runs",
    "light runs of dedup_view",
    "light runs of dedup_table",
    "light runs under keep",
    "light runs after damage",
    "light runs that gave way",
)
PURGES = ("runs after a purge, under keep", "runs after a purge, under mirror")
MARTS = (*(f"checks of {kind}" for kind in KINDS), "marts that were sent only a part")
EACH_MOVE = tuple(f"runs with {move}" for move in MOVES)
EACH_PAIR = tuple(f"runs with {first} and {second}" for first, second in itertools.combinations(MOVES, 2))
KEPT_ROWS = (
    "conversions to keep of rows that RAW has lost",
    "other conversions of rows that RAW has lost",
    "rows that were back after retention",
    "twins that were refused",
)
FEW_MISHAPS = replace(MISHAPS, episodes=2).only("mishaps")
# The long profile takes these in turn, and the modes too. With three and four, each meets each.
LONG = (
    Profile(),
    Profile(models=6, episodes=24, weights=WITH_PURGES, marts=0.3),
    replace(MISHAPS, models=12),
)

unless_long = pytest.mark.skipif(LONG_RUNS > 0, reason="the long profile takes its place")


@unless_long
@pytest.mark.slow(modes.NO_TRANSACTIONS, modes.TORN_READS, modes.MERGES)
@pytest.mark.parametrize(("mode", "seed"), list(zip(modes.DUCKDB, (0, 1, 2, 5), strict=True)), ids=str)
def test_readers_get_the_winners_on_duckdb(project, mode, seed):
    tally = Counter()
    play(project, mode, schedule(seed, Profile(models=4, episodes=13).without("daily_run")), tally)
    require(tally, *EVENTS, "light runs", "overlaps", *["torn reads"] * mode.torn_reads)


@unless_long
@pytest.mark.slow
@pytest.mark.parametrize(("mode", "seed"), [(modes.TRANSACTIONS, 0), (modes.NO_TRANSACTIONS, 1)], ids=str)
def test_marts_and_kept_rows_stay_right(project, mode, seed):
    tally, profile = Counter(), Profile(models=4, episodes=12, weights=WITH_PURGES, marts=0.5)
    play(project, mode, schedule(seed, profile.without("daily_run", *OVERLAPS)), tally)
    require(tally, *PURGES, *MARTS, "light runs under keep")


@unless_long
@pytest.mark.slow(modes.MERGES)
@pytest.mark.parametrize(("mode", "seed"), [(modes.TRANSACTIONS, 0), (modes.MERGES, 1)], ids=str)
def test_no_pair_of_mishaps_loses_a_row(project, mode, seed):
    tally = Counter()
    play(project, mode, schedule(seed, FEW_MISHAPS), tally)
    require(tally, *EACH_MOVE)


@unless_long
@pytest.mark.slow
@pytest.mark.engines("postgres")
def test_no_pair_of_mishaps_loses_a_row_on_postgres(project):
    tally = Counter()
    play(project, modes.POSTGRES, schedule(2, FEW_MISHAPS), tally)
    require(tally, *EACH_MOVE)


@unless_long
@pytest.mark.slow
@pytest.mark.on_demand("snowflake")
@pytest.mark.engines("postgres", "snowflake")
def test_readers_get_the_winners_on_other_engines(project, engine_name):
    mode, tally = {"postgres": modes.POSTGRES, "snowflake": modes.SNOWFLAKE}[engine_name], Counter()
    play(
        project, mode, schedule(0, Profile(models=4, episodes=7).without("between_audits", *OVERLAPS)), tally
    )
    require(tally, *EVENTS)


@pytest.mark.skipif(not LONG_RUNS, reason="set PROOF_RUNS for the long profile")
def test_the_long_profile(fresh_project, engine_name, capsys):
    with capsys.disabled():
        tally = search(
            partial(fresh_project, engine_name), lambda seed: schedule(seed, LONG[seed % len(LONG)])
        )
    require(tally, *EVENTS, "overlaps", "runs that gave way", "torn reads", "repairs", *PURGES, *MARTS)
    require(tally, *EACH_PAIR, *KEPT_ROWS, *LIGHT_RUNS, *AUDITS)


@pytest.mark.skipif(not LONG_RUNS, reason="set PROOF_RUNS for the long profile")
@pytest.mark.engines("spark_delta")
def test_the_long_profile_on_spark(fresh_project, engine_name, capsys):
    """A run takes most of a minute here, so the schedules are short, and each has other episodes."""

    def schedule_of(seed):
        retention = tuple(RETENTION[(2 * seed + number) % len(RETENTION)] for number in range(2))
        return schedule(seed, Profile(models=2, episodes=5, weights=WITH_PURGES, retention=retention))

    with capsys.disabled():
        tally = search(partial(fresh_project, engine_name), schedule_of, in_modes=[modes.SPARK])
    require(tally, "runs of dedup_view", "runs of dedup_table", "killed runs", "runs after damage")
