"""One dedup_view on Spark. A run is slow there, so each test goes on from the one before."""

import os
import re

import pytest
from pyhive.exc import OperationalError

from harness.days import HISTORY, WITH_TOMBSTONES, load_day
from harness.orders import SELECT_ALL, Orders, day, model_sql
from suite.monitoring.fleet import data_test, failing
from suite.spark.support import ODD_CONNECTION, ON_SPARK, TornRead, in_flight, killed_at, version

pytestmark = ON_SPARK
SETTINGS = {**WITH_TOMBSTONES, "audit_every": "1 day"}
# The ledger stores this text. A map, and a name that Delta takes only with column mapping, ride along.
SQL = (
    "select *, map('k', k) as tags, version as `a b, c` from ("
    + SELECT_ALL
    + r") -- it's C:\new ${spark.master}"
)


@pytest.fixture(scope="module")
def orders(fresh_project, engine_name):
    project = fresh_project(engine_name)
    project.configure(models={})  # no file_format
    project.connect_with(**ODD_CONNECTION)
    orders = Orders(project)
    orders.load(*HISTORY)
    orders.settings["x"] = {**SETTINGS, "prune_by": ['"a b, c"']}
    is_odd = "select assert_true(current_timezone() <> 'UTC' and cast('x' as int) is null)"
    project.model("x", model_sql(orders.settings["x"], sql=SQL, pre_hook=is_odd))
    orders.run("--warn-error")
    return orders


def test_a_torn_reader_is_right_through_a_killed_audit_and_the_next(orders):
    engine, before = orders.engine, orders.shown("x")
    torn = TornRead(engine, "x")
    load_day(orders, 12)
    orders.load((1, 12, 12, 0, "d"))
    killed_at(orders.project, r"insert overwrite table \S+_dup_live")
    assert orders.shown("x") == before

    outcome = orders.run("--warn-error")
    assert "the last run did not finish" in outcome.said("x") and "rebuilding" not in outcome.log
    answers = list(torn.answers())
    assert len(answers) >= 8 and orders.shown("x") != before
    assert answers == [before] * len(answers)
    assert not [sql for sql in outcome.statements if re.search(r"drop view|or replace view", sql)]


def test_an_insert_that_passed_the_fence_cannot_commit_over_a_later_run(orders):
    engine = orders.engine
    orders.load((4, 12, 13), (None, 12, 13))
    insert = killed_at(orders.project, r"merge into \S+_dup_live")
    with in_flight(engine, insert) as release:
        orders.load((4, 12, 14))
        orders.run("--warn-error")
        assert "DELTA_METADATA_CHANGED" in str(release())
    with pytest.raises(OperationalError, match="another run has taken over"):
        engine.query(insert)
    orders.check()


def test_a_light_run_compacts_the_helpers_and_spares_what_a_reader_may_need(orders):
    engine = orders.engine
    for number in range(40 - version(engine, "x_dedup_ledger")):
        engine.query(f"alter table x_dedup_ledger alter column entry comment '{number}'")
    stale = engine.folder("x_dup_live") / "part-stale.parquet"
    stale.touch()
    os.utime(stale, (0, 0))
    torn, before = TornRead(engine, "x"), orders.shown("x")

    orders.load((4, 12, 15), (12, 12, 15))
    said = orders.run("--warn-error").said("x")
    assert "A light run" in said and "compacted its helpers" in said
    files = [engine.query(f"describe detail x_dup_{name}")[0][9] for name in ("hist", "live")]
    assert files == [1, 1] and not stale.exists()
    assert next(torn.answers()) == before
    assert "compacted" not in orders.run().log


def test_a_reader_shuffles_nothing_and_skips_the_files_of_other_loads(orders):
    engine = orders.engine
    plan = engine.scalar("explain select * from x")
    assert "BroadcastHashJoin" in plan and "hashpartitioning" not in plan

    oldest = min(engine.folder("orders_raw").rglob("part-*"), key=os.path.getmtime)
    hidden = oldest.rename(oldest.with_name("hidden"))
    try:
        assert orders.ids("x where k = 12") == [orders.last_id]
        with pytest.raises(OperationalError, match="FILE_NOT_EXIST"):
            orders.ids("x")
    finally:
        hidden.rename(oldest)


def test_the_generic_tests_find_lost_losers(orders):
    project, engine = orders.project, orders.engine
    tests = [data_test("x", name) for name in ("watermark_present", "one_survivor_per_key", "reconciles")]
    project.yaml("models/x.yml", {"models": [{"name": "x", "data_tests": tests}]})
    assert failing(project.dbt("test")) == {"x": set()}
    engine.query("delete from x_dup_live")
    assert failing(project.refused("test")) == {"x": {"one_survivor_per_key", "reconciles"}}


def test_it_fails_closed(orders):
    engine = orders.engine
    for damage in [
        f"insert into x_dedup_covered_to values (timestamp_ntz '{day(1)}')",
        "delete from x_dedup_covered_to",
        "insert into x_dedup_covered_to values (null)",
    ]:
        engine.query(damage)
        for query in ["select * from x", "select count(*) from x where k = 4"]:
            with pytest.raises(OperationalError, match="the watermark of x is missing, NULL or doubled"):
                engine.query(query)
