"""The reads for downstream models, and retention, on Trino."""

from collections import Counter

import pytest

from harness.days import HISTORY, WITH_TOMBSTONES, load_day
from harness.orders import day
from suite.retention.support import KEEP, ago

pytestmark = [pytest.mark.engines("duckdb", "trino"), pytest.mark.on_demand("trino")]


def test_changes_and_history(orders, project, engine):
    orders.load(*HISTORY)
    orders.model("x", WITH_TOMBSTONES)
    project.model(
        "feed", "{{ config(materialized='incremental') }}{{ dbt_dedup.changes(ref('x'), since=this) }}"
    )
    project.model(
        "days", "{{ config(materialized='incremental') }}{{ dbt_dedup.changes(ref('x'), this, 'event_at') }}"
    )
    project.model("versions", "{{ dbt_dedup.history(ref('x')) }}")
    orders.run()
    load_day(orders, 12)
    orders.load((1, 12, 12, 0, "d"))
    orders.run()

    def latest(table, columns):
        return Counter(
            engine.rows(
                f"{table} where _dedup_position = (select max(_dedup_position) from {table})", columns
            )
        )

    assert latest("feed", "k, _dedup_deleted") == Counter(
        [(1, True), (2, False), (11, False), (12, False), (None, False)]
    )
    assert latest("days", "event_at, _dedup_deleted") == {
        (day(1), True): 1,
        (day(2), False): 1,
        (day(3), True): 1,
        (day(12), False): 3,
    }
    for at in (day(1), day(9), day(12.1)):
        time = f"timestamp '{at}'"
        valid = f"_dedup_valid_from <= {time} and coalesce(_dedup_valid_to > {time}, true)"
        assert orders.shown(f"versions where {valid}") == orders.expected(WITH_TOMBSTONES, at)


def test_a_table_outlives_raw_until_a_key_is_forgotten(orders, project, engine):
    orders.model("x", KEEP, "dedup_table")
    orders.load((1, ago(60), ago(60), 1), (2, ago(40), ago(40), 9, "d"), (3, ago(2), ago(2), 1))
    orders.run()
    engine.query("delete from orders_raw where _id <= 2")
    orders.load((2, ago(1), ago(1), 5), (3, ago(1), ago(1), 2))

    assert "RAW changed" not in project.dbt("run").log
    assert orders.ids("x") == [1, 5]
    project.dbt("run", "--full-refresh")
    assert orders.ids("x") == [1, 5]
    project.dbt("run-operation", "dedup_forget", "--args", "{model: x, key: {k: 1}}")
    assert orders.ids("x") == [5] and 1 not in orders.ids("x_dedup_kept")
