"""Change data through kills, purges, and rows that come or go behind the watermark."""

import itertools

import pytest

from harness.orders import NO_TRANSACTIONS
from suite.change_data.support import FILL, GENERATIONS, KEEP, TRUNCATES, event, hour
from suite.proof.tap import Kill, Tap, tapping


def is_killed(project, name, commits):
    tap = Tap(on_start=lambda: None, on_commit=lambda: None, kill=Kill(commits))
    with tapping(lambda: {name: tap}):
        project.attempt("run")
    return tap.killed


@pytest.mark.slow
@pytest.mark.engines(NO_TRANSACTIONS)
@pytest.mark.parametrize("store", [{}, KEEP], ids=["mirror", "keep"])
def test_a_cut_takes_effect_wherever_its_run_is_killed(log, project, engine, store):
    """Each round brings a generation or a truncate, and its first run gets one write further."""
    log.model("x", FILL, TRUNCATES, GENERATIONS, store)
    log.load(event(1, 1, 1, sync=0), event(2, 2, 2, sync=0))
    log.run()
    for number in itertools.count(1):
        killed = []
        for lsn, is_truncate in [(number * 100, False), (number * 100 + 50, True)]:
            before = log.expected("x")
            if store:
                engine.query("delete from log")
            rows = [
                event(1, lsn + 1, lsn, sync=number),
                event(1, lsn + 2, None, "b"),
                event(lsn, lsn + 3, sync=number),
            ]
            log.load(*rows, *([event(None, lsn, op="t")] if is_truncate else []))
            killed.append(is_killed(project, "x", number))
            assert log.shown("x") in (before, log.expected("x"))
            log.run()
        if not any(killed):
            break
    assert number > 5


@pytest.mark.engines("duckdb", "postgres")
def test_a_late_commit_and_a_delete_are_repaired_for_keys_that_they_do_not_name(log, project, engine):
    def run_after_damage():
        assert "RAW changed" in project.dbt("run").log
        for name in log.settings:
            assert log.shown(name) == log.expected(name), name
            assert log.values(f"{name}_mart") == log.values(name), name

    def commit_late(change):
        log.load(change)
        log.loaded[-1]["_ingested_at"] = hour(1)
        engine.query(f"update log set _ingested_at = '{hour(1)}' where _id = {log.loaded[-1]['_id']}")

    log.model("mirror", FILL, TRUNCATES, {"live_window": "1 hour", "partition": "hour"})
    log.model("kept", FILL, TRUNCATES, KEEP)
    for name in log.settings:
        config = "materialized='incremental', unique_key='k', post_hook='{{ dbt_dedup.drop_deleted() }}'"
        project.model(
            f"{name}_mart", f"{{{{ config({config}) }}}}{{{{ dbt_dedup.changes(ref('{name}'), this) }}}}"
        )
    log.load(event(1, 1, 1), event(2, 5, 2))
    log.loads += 5
    log.load(event(2, 9, None, "b"))
    log.run()

    commit_late(event(2, 6, 6))
    run_after_damage()
    commit_late(event(None, 3, op="t"))
    run_after_damage()
    assert log.values("kept") == [(2, 6, "b")]

    del log.settings["kept"]
    for lsn, left in [(6, [(2, 2, "b")]), (3, [(1, 1, None), (2, 2, "b")])]:
        engine.query(f"delete from log where lsn = {lsn}")
        log.loaded = [row for row in log.loaded if row["lsn"] != lsn]
        run_after_damage()
        assert log.values("mirror") == left
    assert log.values("kept") == log.values("kept_mart") == [(2, 6, "b")]
