"""An incremental model may hold the only copy of a row. A conversion adopts it or sets it aside, once."""

import pytest

from harness.orders import ENGINES, NO_TRANSACTIONS
from suite.retention.support import FAILING_HOOK, INCREMENTAL, KEEP, MIRROR, ago, remembered, set_aside_tables

pytestmark = pytest.mark.on_demand("postgres", "snowflake")
BOTH = ["dedup_table", "dedup_view"]


def merge_and_purge(orders, *rows):
    """Run the model as dbt's incremental one, which then alone has these rows."""
    orders.project.model("orders", INCREMENTAL)
    orders.load(*rows)
    orders.project.dbt("run")
    orders.engine.query("delete from orders_raw")


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
@pytest.mark.parametrize("excluded", ["event_at", "version"])
def test_rows_merged_after_a_failed_conversion_are_adopted_by_the_next(orders, engine, excluded):
    settings = {**KEEP, "exclude_columns": excluded}
    merge_and_purge(orders, (1, 1, ago(60), 1), (2, 1, ago(60), 1))
    orders.load((3, 1, ago(50), 1))
    orders.model("orders", settings, "dedup_table", post_hook=FAILING_HOOK)
    orders.project.refused("run")
    merge_and_purge(orders, (1, 1, ago(40), 2), (4, 1, ago(40), 1))

    orders.load((5, 1, ago(1), 1))
    orders.model("orders", settings, "dedup_table")
    outcome = orders.project.dbt("run")
    assert orders.ids("orders") == remembered(orders, KEEP) == [2, 3, 4, 5, 6]
    assert "aside" not in outcome.log and not set_aside_tables(engine)


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize("materialized", BOTH)
def test_a_row_that_raw_lacks_is_set_aside_unless_raw_has_a_better_one(orders, engine, materialized):
    merge_and_purge(orders, (1, 1, ago(60), 1), (2, 1, ago(60), 9), (3, 1, ago(60), 1), (4, 1, ago(60), 1))
    orders.load((5, 1, ago(9), 1))
    orders.project.dbt("run")
    orders.load((2, 1, ago(5), 5), (3, 1, ago(5), 2), (4, 1, ago(5), 2, "d"))
    orders.model("orders", MIRROR, materialized)
    assert "orders_dedup_set_aside" in orders.run().said("orders")
    assert sorted(engine.rows("orders_dedup_set_aside", "k, version")) == [(1, 1), (2, 9)]


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
@pytest.mark.parametrize("materialized", BOTH)
def test_a_conversion_that_fails_three_times_sets_its_rows_aside_once(orders, engine, materialized):
    merge_and_purge(orders, (1, 1, ago(60), 1), (None, 1, ago(60), 1))
    orders.load((2, 1, ago(1), 1))
    orders.model("orders", MIRROR, materialized, post_hook=FAILING_HOOK)
    for _ in range(3):
        orders.project.refused("run")
    orders.model("orders", MIRROR, materialized)
    orders.run()
    assert set_aside_tables(engine) == ["orders_dedup_set_aside"]
    assert orders.ids("orders_dedup_set_aside") == [1, 2]


@pytest.mark.engines("duckdb", "postgres")
def test_a_second_attempt_sets_aside_only_what_was_merged_since_the_first(orders, engine):
    merge_and_purge(orders, (1, 1, ago(60), 1), (2, 1, ago(60), 1))
    orders.model("orders", MIRROR, "dedup_table", post_hook=FAILING_HOOK)
    orders.project.refused("run")
    merge_and_purge(orders, (2, 1, ago(40), 2), (3, 1, ago(40), 1))
    orders.model("orders", MIRROR, "dedup_table")
    orders.project.dbt("run")
    assert sorted(id for table in set_aside_tables(engine) for id in orders.ids(table)) == [1, 2, 3, 4]


@pytest.mark.engines("duckdb", "postgres")
def test_a_correction_that_only_the_table_has_is_set_aside(orders, engine):
    settings = {**KEEP, "finished_at": None}
    orders.model("orders", settings, "dedup_table")
    orders.load((1, 1, ago(60), 1), (2, 1, ago(60), 1))
    orders.run()
    engine.query("delete from orders_raw")
    engine.query("update orders set op = 'fixed' where k = 1")
    outcome = orders.project.dbt("run", "--full-refresh")
    assert "other values" in outcome.said("orders")
    assert sorted(engine.rows("orders", "k, op")) == [(1, "u"), (2, "u")]
    assert engine.rows("orders_dedup_set_aside", "k, op") == [(1, "fixed")]


@pytest.mark.engines(*ENGINES)
def test_a_row_that_was_merged_behind_the_hooks_back_is_not_overwritten(orders, engine):
    settings = {**KEEP, "finished_at": None, "helper_schema": "helpers"}
    orders.model("orders", settings, "dedup_table")
    orders.load((1, 1, ago(60), 1), (2, 1, ago(60), 1))
    orders.project.dbt("run")
    engine.query("delete from orders_raw where k = 1")
    merge_and_purge(orders, (1, 1, ago(40), 7))

    orders.model("orders", settings, "dedup_table")
    assert "--full-refresh to adopt them" in orders.project.refused("run").log
    orders.project.dbt("run", "--full-refresh")
    assert orders.ids("orders") == [2, 3]
