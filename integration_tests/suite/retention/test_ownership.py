"""A kept helper says whose it is, and is found with no ledger and no table."""

import pytest

from harness.orders import ENGINES, NO_TRANSACTIONS
from suite.retention.support import FAILING_HOOK, KEEP, MIRROR, ago

pytestmark = pytest.mark.on_demand("postgres", "snowflake")
LOSSES = {
    "the ledger": ["{helpers}.orders_dedup_ledger"],
    "the table": ["orders"],
    "all else": ["{helpers}.orders_dedup_ledger", "{helpers}.orders_dedup_covered_to", "orders"],
}
FORGET_KEY_1 = ("run-operation", "dedup_forget", "--args", "{model: orders, key: {k: 1}}")


def schema_of(helper_schema):
    return f"analytics_{helper_schema}" if helper_schema else "analytics"


def build_and_purge(orders, helper_schema):
    """The helper alone then has row 1, and the tombstone that holds back the stale row 3."""
    orders.model("orders", {**KEEP, "helper_schema": helper_schema}, "dedup_table")
    orders.load((1, 1, ago(60), 1), (2, 1, ago(40), 9, "d"), (2, 1, ago(20), 5), (3, 1, ago(2), 1))
    orders.project.dbt("run")
    orders.engine.query("delete from orders_raw where _id <= 2")


def lose(engine, loss, helper_schema):
    for table in LOSSES[loss]:
        engine.query("drop table " + table.format(helpers=schema_of(helper_schema)))


def schemas_with_kept_rows(engine):
    return [home for home in (None, "one", "two") if "orders_dedup_kept" in engine.relations(schema_of(home))]


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize("loss", ["the table", "all else"])
def test_another_model_of_that_alias_never_takes_them(orders, engine, loss):
    project = orders.project
    build_and_purge(orders, "one")
    lose(engine, loss, "one")
    attempts = [
        (KEEP, "dedup_table", []),
        (MIRROR, "dedup_table", []),
        (MIRROR, "dedup_view", []),
        (KEEP, "dedup_table", ["--full-refresh", "--vars", "{dedup_discard: second}"]),
    ]
    for settings, materialized, flags in attempts:
        orders.model(
            "second", {**settings, "helper_schema": "one"}, materialized, alias="orders", schema="two"
        )
        refusal = project.refused("run", "--select", "second", *flags).message("second")
        assert "belong to" in refusal and "dedup_discard" not in refusal
        assert not engine.relations("analytics_two")
    project.dbt("run", "--select", "orders")
    assert orders.ids("orders") == [1, 4]


def test_nor_does_one_whose_own_schema_is_their_helper_schema(orders, engine):
    build_and_purge(orders, "one")
    lose(engine, "all else", "one")
    orders.model("second", KEEP, "dedup_table", alias="orders", schema="one")
    assert "belong to" in orders.project.refused("run", "--select", "second").message("second")
    orders.project.dbt("run", "--select", "orders")
    assert orders.ids("orders") == [1, 4]


def test_a_model_of_that_alias_elsewhere_starts_from_raw_alone(kept, engine):
    lose(engine, "all else", None)
    kept.model("second", KEEP, "dedup_table", alias="orders", schema="two")
    kept.project.dbt("run", "--select", "second")
    kept.project.dbt("run", "--select", "orders")
    assert (kept.ids("orders"), kept.ids("analytics_two.orders")) == ([1, 4], [3, 4])


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize(
    ("loss", "before", "after"),
    [("the ledger", None, "one"), ("all else", "one", None), ("all else", "one", "two")],
)
def test_they_follow_a_new_helper_schema_without_a_ledger(orders, engine, loss, before, after):
    build_and_purge(orders, before)
    lose(engine, loss, before)
    orders.model("orders", {**MIRROR, "helper_schema": after}, "dedup_table")
    assert "dedup_discard" in orders.project.refused("run").message("orders")

    orders.model("orders", {**KEEP, "helper_schema": after}, "dedup_table")
    orders.project.dbt("run")
    assert orders.ids("orders") == [1, 4]
    assert schemas_with_kept_rows(engine) == [after]
    orders.project.dbt("run", "--full-refresh")
    assert orders.ids("orders") == [1, 4]


@pytest.mark.engines(*ENGINES)
def test_a_backup_is_neither_read_nor_dropped(kept, engine):
    engine.query("create schema analytics_two")
    engine.query("create table analytics_two.orders_dedup_kept as select * from orders_dedup_kept")
    kept.project.dbt(*FORGET_KEY_1)
    lose(engine, "all else", None)
    kept.project.dbt("run")
    assert kept.ids("orders") == [4]
    kept.project.dbt("run", "--full-refresh", "--vars", "{dedup_discard: orders}")
    assert kept.ids("analytics_two.orders_dedup_kept") == [1, 2, 4]


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
def test_a_key_that_is_forgotten_during_a_failed_move_stays_forgotten(kept, engine):
    project, moved = kept.project, {**KEEP, "helper_schema": "one"}
    kept.model("orders", moved, "dedup_table", post_hook=FAILING_HOOK)
    project.refused("run")
    kept.model("orders", moved, "dedup_table")
    was_forgotten = project.attempt(*FORGET_KEY_1).success
    for flags in ([], ["--full-refresh"]):
        project.dbt("run", *flags)
        assert kept.ids("orders") == ([4] if was_forgotten else [1, 4])
    assert schemas_with_kept_rows(engine) == ["one"]
