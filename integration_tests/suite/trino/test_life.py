"""Both materializations on Trino with Iceberg, from day to day."""

import pytest
from trino.exceptions import TrinoQueryError

from harness.days import HISTORY, WITH_TOMBSTONES, load_day
from harness.orders import KEEP_FIRST, SEAM_IN_KEY, day
from suite.trino.support import ON_TRINO, read, reading

pytestmark = ON_TRINO


def assert_moves_once(answers, before, after):
    """A reader got the old rows, then the new ones, and nothing else."""
    assert before != after and before in answers and after in answers
    assert answers == [before] * answers.count(before) + [after] * answers.count(after)


def test_a_reader_is_right_throughout_a_day_with_a_backfill(orders, engine):
    orders.load(*HISTORY)
    orders.model("shown", WITH_TOMBSTONES)
    orders.model("stored", WITH_TOMBSTONES, "dedup_table", properties={"partitioning": "array['op']"})
    orders.run()
    assert "partitioning = ARRAY['op']" in engine.scalar("show create table stored")
    before = orders.shown("shown")

    load_day(orders, 12)
    orders.load((1, 12, 12, 0, "d"))
    with reading(engine, "shown", "stored") as answers:
        outcome = orders.run()

    for name in answers:
        assert ", 1 repaired" in outcome.said(name)
        assert_moves_once(answers[name], before, orders.expected(WITH_TOMBSTONES, day(12.1)))
    assert not [name for name in engine.relations() if "stage" in name or "next" in name]


def test_a_view_fails_closed_and_a_rebuild_mends_it(orders, engine):
    orders.load(*HISTORY)
    orders.model("shown", SEAM_IN_KEY)
    orders.run()
    watermark = "shown_dedup_covered_to"
    for damage in [
        f"insert into {watermark} select * from {watermark}",
        f"delete from {watermark}",
        f"insert into {watermark} values null",
    ]:
        engine.query(damage)
        for query in ["select * from shown", "select count(*) from shown where k = 4"]:
            with pytest.raises(TrinoQueryError, match="the watermark of shown is missing, NULL or doubled"):
                engine.query(query)

    orders.model("shown", KEEP_FIRST)
    assert "rebuilding, because its rule changed" in orders.run().said("shown")
    engine.query("drop table shown_dup_live")
    assert "shown_dup_live" in str(read(engine, "shown"))


@pytest.mark.parametrize("kind", ["dedup_view", "dedup_table"])
@pytest.mark.on_demand("dedup_view")
def test_a_reader_gets_one_rule_or_the_other_throughout_a_rebuild(orders, engine, kind):
    orders.load(*HISTORY)
    orders.model("x", WITH_TOMBSTONES, kind)
    orders.run()
    before = orders.shown("x")

    orders.model("x", KEEP_FIRST, kind)
    with reading(engine, "x") as answers:
        orders.run()

    rows = [answer for answer in answers["x"] if not isinstance(answer, Exception)]
    assert_moves_once(rows, before, orders.expected(KEEP_FIRST, day(10)))


def test_a_delete_and_a_late_commit_are_repaired_between_light_runs(orders, engine):
    orders.load(*HISTORY)
    orders.model("shown", {**WITH_TOMBSTONES, "batch_rows": 3, "audit_every": "1 day"})
    orders.model("stored", {**SEAM_IN_KEY, "audit_every": "1 day"}, "dedup_table")
    orders.run()
    orders.load((1, 11, 11), (4, 10, 11), (None, 11, 11))
    assert orders.run().log.count("A light run") == 2

    engine.query("delete from orders_raw where _id in (2, 4)")
    orders.load((2, 2, 2.5))
    assert orders.run().log.count("RAW changed at or below the watermark") == 2

    # Trino's own hash takes NULL for zero.
    engine.query("update orders_raw set version = null where _id = 1")
    engine.query("update stored_dedup_ledger set checked_at = null where entry = 'model'")
    assert "RAW changed at or below the watermark" in orders.run("--select", "stored").log
