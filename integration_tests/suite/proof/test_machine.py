"""Random schedules. PROOF_RUNS=5000 asks for the long profile, and PROOF_SEED says where it starts."""

import itertools
import os
import time
from collections import Counter
from functools import partial

import pytest

from suite.proof import modes
from suite.proof.marts import KINDS
from suite.proof.search import Fault, play, shorten
from suite.proof.strategies import WITH_PURGES, Profile, schedule

LONG_RUNS = int(os.environ.get("PROOF_RUNS", "0"))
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
PURGES = ("runs after a purge, under keep", "runs after a purge, under mirror")
MARTS = (*(f"checks of {kind}" for kind in KINDS), "marts that were sent only a part")


def require(tally, *events):
    for event in events:
        assert tally[event], f"the schedules had no {event}"


@pytest.mark.skipif(LONG_RUNS > 0, reason="the long profile takes its place")
@pytest.mark.parametrize(("mode", "seed"), [(mode, n) for n, mode in enumerate(modes.DUCKDB)], ids=str)
def test_readers_get_the_winners_on_duckdb(project, mode, seed):
    tally = Counter()
    play(project, mode, schedule(seed, Profile(models=4, episodes=13)), tally)
    require(tally, *EVENTS, "overlaps", *["torn reads"] * mode.torn_reads)


@pytest.mark.skipif(LONG_RUNS > 0, reason="the long profile takes its place")
@pytest.mark.parametrize(("mode", "seed"), [(modes.TRANSACTIONS, 0), (modes.NO_TRANSACTIONS, 1)], ids=str)
def test_marts_and_kept_rows_stay_right(project, mode, seed):
    tally, profile = Counter(), Profile(models=4, episodes=12, weights=WITH_PURGES, marts=0.5)
    play(project, mode, schedule(seed, profile.without(*OVERLAPS)), tally)
    require(tally, *PURGES, *MARTS)


@pytest.mark.skipif(LONG_RUNS > 0, reason="the long profile takes its place")
@pytest.mark.engines("postgres", "snowflake")
def test_readers_get_the_winners_on_other_engines(project, engine_name):
    mode, tally = {"postgres": modes.POSTGRES, "snowflake": modes.SNOWFLAKE}[engine_name], Counter()
    play(project, mode, schedule(0, Profile(models=4, episodes=7).without(*OVERLAPS)), tally)
    require(tally, *EVENTS)


@pytest.mark.skipif(not LONG_RUNS, reason="set PROOF_RUNS for the long profile")
def test_the_long_profile(fresh_project, engine_name, capsys):
    new_project, tally, started = partial(fresh_project, engine_name), Counter(), time.monotonic()
    for seed in itertools.count(int(os.environ.get("PROOF_SEED", "0"))):
        mode = modes.DUCKDB[seed % len(modes.DUCKDB)]
        try:
            profile = (
                Profile(models=6, episodes=24, weights=WITH_PURGES, marts=0.3) if seed % 2 else Profile()
            )
            play(new_project(), mode, schedule(seed, profile), tally)
        except Fault as fault:
            with capsys.disabled():
                print(f"\nseed {seed}, {mode}: {fault}\n\nShortening this may take long.", flush=True)
            raise shorten(fault, new_project) from fault
        with capsys.disabled():
            print(
                f"\nseed {seed}, {mode}: {tally['runs']} runs in {time.monotonic() - started:.0f} s", end=""
            )
        if tally["runs"] >= LONG_RUNS and all(tally[f"runs on {mode}"] for mode in modes.DUCKDB):
            break
    with capsys.disabled():
        print("".join(f"\n{count:8,} {event}" for event, count in sorted(tally.items())))
    require(tally, *EVENTS, "overlaps", "runs that gave way", "torn reads", "repairs", *PURGES, *MARTS)
