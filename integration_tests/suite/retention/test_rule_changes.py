"""Which kept rows expire, and which outlast a change of the rule or of the columns shown."""

import pytest

from harness.orders import ENGINES, NO_TRANSACTIONS
from suite.retention.support import FAILING_HOOK, KEEP, ago, remembered

pytestmark = pytest.mark.on_demand("postgres", "snowflake")
LATEST = {**KEEP, "order_by": "_ingested_at desc"}
# Under each of these, row 1 stays a winner when row 2 arrives. Under LATEST, row 2 replaces it.
FORMER_RULES = {"key": {**LATEST, "key": ["k", "version"]}, "order": KEEP}
ROW_1, ROW_2 = (1, 1, ago(90), 9), (1, 1, ago(80), 1)


def run_and_purge(orders, settings, *rows):
    orders.model("orders", settings, "dedup_table")
    orders.load(*rows)
    orders.project.dbt("run")
    orders.engine.query("delete from orders_raw")


def outwait_retention(orders, settings):
    for key, age in [(7, 40), (8, 1)]:
        run_and_purge(orders, settings, (key, 1, ago(age)))


@pytest.mark.engines(*ENGINES)
def test_a_row_that_a_newer_one_replaced_expires(orders):
    run_and_purge(orders, LATEST, ROW_1)
    orders.project.dbt("run", "--full-refresh")
    run_and_purge(orders, LATEST, ROW_2)
    outwait_retention(orders, LATEST)
    assert orders.ids("orders_dedup_kept") == orders.ids("orders") == [2, 3, 4]


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize(
    ("changed", "when"),
    [
        ("key", "as a newer row arrives"),
        ("order", "before a newer row arrives"),
        ("key", "after the ledger is lost"),
    ],
)
def test_a_winner_of_the_former_rule_never_expires(orders, engine, changed, when):
    former = FORMER_RULES[changed]
    run_and_purge(orders, former, ROW_1)
    if when == "after the ledger is lost":
        engine.query("drop table orders_dedup_ledger")
    if when != "as a newer row arrives":
        run_and_purge(orders, LATEST)
    run_and_purge(orders, LATEST, ROW_2)
    outwait_retention(orders, LATEST)
    orders.project.dbt("run", "--full-refresh")
    assert orders.ids("orders") == remembered(orders, LATEST) == [2, 3, 4]

    run_and_purge(orders, former)
    assert orders.ids("orders") == remembered(orders, former) and 1 in orders.ids("orders")


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
def test_nor_does_it_when_the_rebuild_first_fails(orders):
    former = FORMER_RULES["key"]
    run_and_purge(orders, former, ROW_1)
    orders.load(ROW_2)
    orders.model("orders", LATEST, "dedup_table", post_hook=FAILING_HOOK)
    orders.project.refused("run")
    run_and_purge(orders, LATEST)
    outwait_retention(orders, LATEST)
    run_and_purge(orders, former)
    assert orders.ids("orders") == remembered(orders, former) == [1, 2, 3, 4]


def test_such_a_row_can_still_be_forgotten(orders):
    run_and_purge(orders, KEEP, ROW_1, (2, 1, ago(90)))
    run_and_purge(orders, LATEST, ROW_2)
    orders.project.dbt("run-operation", "dedup_forget", "--args", "{model: orders, key: {k: 1}}")
    assert orders.ids("orders_dedup_kept") == [2]


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
@pytest.mark.parametrize("column", ["version", "k"])
def test_a_failed_change_of_exclude_columns_is_finished_by_the_next_run(kept, engine, column):
    for settings in ({**KEEP, "exclude_columns": column}, KEEP):
        kept.model("orders", settings, "dedup_table", post_hook=FAILING_HOOK)
        kept.project.refused("run")
        kept.model("orders", settings, "dedup_table")
        assert "WARNING" not in kept.project.dbt("run").log
        assert kept.ids("orders") == [1, 4]
    assert sorted(engine.rows("orders", "_id, k, version")) == [(1, 1, 1), (4, 3, 1)]


@pytest.mark.engines(*ENGINES)
def test_a_rebuild_adopts_a_row_that_the_helper_lacks_though_the_counts_agree(kept, engine):
    engine.query("update orders_dedup_kept set _id = 9, k = 9 where _id = 1")
    kept.project.dbt("run", "--full-refresh")
    assert kept.ids("orders") == [1, 4, 9]
