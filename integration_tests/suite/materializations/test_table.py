"""What dedup_table does beyond showing the same rows as the view."""

import random

import pytest

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, SEAM_IN_KEY, day, model_sql


@pytest.mark.engines(*ENGINES)
def test_it_mirrors_purges_and_payload_edits(orders, engine):
    tombstones = {"deleted_when": "op = 'd'"}
    orders.model("outside", {**KEEP_LATEST, **tombstones}, "dedup_table")
    orders.model("inside", {**SEAM_IN_KEY, **tombstones}, "dedup_table")
    orders.load((1, 1, 1), (1, 2, 2, 0, "d"), (2, 3, 3), (3, 4, 4), (4, None, 9), (5, 10, 10))
    orders.run()
    assert orders.ids("outside") == [3, 4, 5, 6]

    engine.query("delete from orders_raw where _id in (2, 3)")
    engine.query("update orders_raw set version = 8 where _id in (4, 5)")
    orders.run()
    assert orders.ids("outside") == [1, 4, 5, 6]

    engine.query("delete from outside where _id = 1")
    assert "does not hold the 4 rows" in orders.run().said("outside")


def test_only_changed_keys_are_written(orders, engine):
    orders.model("x", KEEP_LATEST, "dedup_table")
    orders.load((1, 1, 1), (2, 9, 9), (3, 10, 10))
    orders.run()
    assert not [sql for sql in orders.run().statements if '"x"\nwhere' in sql or '"x" (' in sql]

    # A mark that writing a row again would erase.
    engine.query("update x set op = 'kept'")
    orders.load((3, 20, 20))
    orders.project.dbt("run")
    assert sorted(engine.rows("x", "_id, op")) == [(1, "kept"), (2, "kept"), (4, "u")]


def test_it_keeps_the_physical_order_of_raw(orders, project, engine):
    # Several row groups, in an order that no column gives.
    engine.query(
        f"insert into orders_raw select n, n // 2, 0, '{day(1)}', 'u', '{day(1)}' from range(400000) as t (n)"
        " order by hash(n)"
    )
    project.model("x", model_sql({**KEEP_FIRST, "batch_rows": 150000}, "dedup_table"))
    project.dbt("run")
    in_raw = [id for (id,) in engine.query("select _id from orders_raw order by rowid") if id % 2 == 0]
    assert [id for (id,) in engine.query("select _id from x order by rowid")] == in_raw


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_it_needs_no_id(orders, project, engine):
    sql = "select k, version, _ingested_at from {{ source('raw', 'orders_raw') }}"
    project.model("x", model_sql({"key": "k", "order_by": "version desc"}, "dedup_table", sql))
    dice = random.Random(1)
    best = {}
    for load in (1, 20):
        rows = [(dice.randrange(8), load, load, dice.randrange(load + 2)) for _ in range(30)]
        orders.load(*rows)
        for k, _, _, version in rows:
            best[k] = max(version, best.get(k, 0))
        project.dbt("run")
        assert sorted(engine.rows("x", "k, version")) == sorted(best.items())


def test_a_unique_key_is_replaced_without_transactions(orders, project, engine):
    project.connect_with(disable_transactions=True)
    orders.model("x", KEEP_LATEST, "dedup_table", indexes=[{"columns": ["k"], "unique": True}])
    orders.load((1, 1, 1), (2, 2, 2))
    orders.run()
    assert engine.rows("duckdb_indexes()", "is_unique") == [(True,)]
    orders.load((1, 3, 3))
    orders.run()
    assert orders.ids("x") == [2, 3]
