"""When stored facts are kept, and when they are derived again."""

import pytest

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, SELECT_ALL, day, model_sql

pytestmark = pytest.mark.on_demand("snowflake")
everywhere = pytest.mark.engines(*ENGINES)
HELPERS = ["dup_hist", "dup_live", "dedup_covered_to", "dedup_ledger"]
ROWS = [(1, 1, 1, 2), (1, 2, 2, 1), (None, 2, 2), (None, 3, 3), (2, 9, 9), (2, 10, 10, 0, "d")]


def leftovers(engine):
    return [name for name in engine.relations() if "next" in name]


def test_every_part_of_the_rule_rebuilds_and_nothing_else_does(orders, project):
    rebuilding = {
        "key": ["k", "op"],
        "null_keys": "keep",
        "order_by": "version desc",
        "id": ["_id", "op"],
        "seam": "_ingested_at",
        "partition": "week",
        "timezone": "Asia/Tokyo",
        "straddle": "history_yields_to_live",
        "prune_by": "op",
    }
    continuing = {"deleted_when": "op = 'd'", "finished_at": "seen_at", "settle": "1 hour", "batch_rows": 3}
    orders.load(*ROWS)
    for setting in [*rebuilding, "others", "stamp", "sql"]:
        orders.model(f"x_{setting}", KEEP_LATEST)
    orders.run()

    for setting, value in rebuilding.items():
        orders.model(f"x_{setting}", {**KEEP_LATEST, setting: value})
    orders.model("x_others", {**KEEP_LATEST, **continuing})
    orders.model("x_stamp", {**KEEP_LATEST, "ingested_at": "event_at"})
    project.model("x_sql", model_sql(KEEP_LATEST, sql=SELECT_ALL + " where _id > 0"))
    outcome = orders.run()

    for setting in rebuilding:
        assert f"rebuilding, because its rule changed ({setting})" in outcome.said(f"x_{setting}")
    assert "(ingested_at)" in outcome.said("x_stamp")
    assert "(the SQL)" in outcome.said("x_sql")
    assert "rebuilding" not in outcome.said("x_others")
    assert leftovers(orders.engine) == []


@everywhere
def test_a_rebuild_that_fails_leaves_the_old_result(orders, project, engine):
    orders.model("x", KEEP_LATEST)
    orders.load(*ROWS)
    orders.run()
    project.model("x", model_sql({**KEEP_FIRST, "id": "op"}))
    assert "is repeated" in project.refused("run").message("x")
    orders.check()

    orders.model("x", KEEP_LATEST)
    assert "rebuilding" not in orders.run().log
    assert leftovers(engine) == []
    orders.model("x", KEEP_FIRST)
    orders.run()
    assert leftovers(engine) == []


@everywhere
@pytest.mark.parametrize("fault", ["drop table {} cascade", "delete from {}"])
def test_a_missing_or_emptied_helper_is_rebuilt(orders, engine, fault):
    orders.load(*ROWS)
    for helper in HELPERS:
        orders.model(f"no_{helper}", KEEP_LATEST)
    orders.run()
    for helper in HELPERS:
        engine.query(fault.format(f"no_{helper}_{helper}"))
    outcome = orders.run()
    assert [orders.watermark(name) for name in orders.settings] == [day(10)] * 4
    # Only an emptied loser set lets readers see wrong rows, rather than an error.
    warned = [helper for helper in HELPERS if "something else wrote" in outcome.said(f"no_{helper}")]
    assert warned == (["dup_hist", "dup_live"] if "delete" in fault else [])


@everywhere
def test_a_new_column_in_raw(orders, engine):
    orders.model("viewed", KEEP_LATEST)
    orders.model("copied", KEEP_LATEST, "dedup_table")
    orders.load(*ROWS)
    orders.run()
    engine.query("alter table orders_raw add column note varchar")
    engine.query("update orders_raw set note = 'hello'")
    orders.check()

    outcome = orders.run()
    assert "0 partitions frozen, 0 repaired" in outcome.said("viewed")
    assert "rebuilding" not in outcome.said("viewed")
    for name in orders.settings:
        assert [column.lower() for column in engine.columns(name)[-2:]] == ["note", "_dedup_finished_at"]
        assert engine.rows(name, "distinct note") == [("hello",)]


def test_a_new_type_of_the_key_rebuilds(orders, engine):
    orders.model("x", KEEP_LATEST)
    orders.load(*ROWS)
    orders.run()
    engine.query("alter table orders_raw alter k type varchar")
    assert "rule changed (key)" in orders.run().said("x")


@everywhere
def test_an_empty_run_leaves_nothing_that_a_real_run_trusts(orders, project):
    orders.model("viewed", {**KEEP_LATEST, "on_backfill": "error"})
    orders.model("copied", {**KEEP_LATEST, "on_backfill": "error"}, "dedup_table")
    orders.load(*ROWS)
    project.dbt("run", "--empty")
    assert (orders.ids("viewed"), orders.ids("copied")) == ([], [])
    outcome = orders.run()
    assert "RAW changed" not in outcome.log
    assert (orders.ids("viewed"), orders.ids("copied")) == ([2, 4, 6], [2, 4, 6])


def test_a_sampled_parent_leaves_nothing_that_a_real_run_trusts(orders, project):
    table = {"name": "orders_raw", "config": {"event_time": "event_at"}}
    project.yaml(
        "models/sources.yml", {"sources": [{"name": "raw", "schema": "analytics", "tables": [table]}]}
    )
    project.model("staged", "{{ config(materialized='table') }}" + SELECT_ALL)
    project.model(
        "x", model_sql({**KEEP_FIRST, "on_backfill": "error"}, sql="select * from {{ ref('staged') }}")
    )
    orders.load(*ROWS)
    project.dbt("run", "--sample", "{start: '2024-01-02', end: '2024-02-01'}")
    assert orders.ids("x") == [2, 3, 5]
    outcome = project.dbt("run")
    assert "rule changed (--empty or --sample)" in outcome.said("x")
    assert orders.ids("x") == [1, 3, 5]


def test_a_ledger_from_a_later_release_is_left_alone(orders, project, engine):
    orders.model("x", KEEP_LATEST)
    orders.load(*ROWS)
    orders.run()
    engine.query("update x_dedup_ledger set format_version = 3 where entry = 'model'")
    assert "has format version 3" in project.refused("run").message("x")
    orders.check()


def test_a_new_type_of_the_payload_creates_the_view_again(orders, engine):
    """Older DuckDB refuses a view whose types have changed under it."""
    orders.model("x", KEEP_LATEST)
    orders.load(*ROWS)
    orders.run()

    def replaces_view():
        return any("create or replace view" in sql for sql in orders.run().statements)

    assert not replaces_view()
    engine.query("alter table orders_raw alter version type bigint")
    assert replaces_view()
