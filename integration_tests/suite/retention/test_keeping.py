"""Rows that RAW has lost are carried forward, set aside, or the run refuses."""

import pytest

from harness.orders import ENGINES, SELECT_ALL, day, model_sql
from suite.retention.support import INCREMENTAL, KEEP, MIRROR, ago

pytestmark = pytest.mark.on_demand("snowflake")
RAW = "{{ source('raw', 'orders_raw') }}"


def test_a_run_that_could_not_show_them_refuses(kept, engine):
    project, relations = kept.project, engine.relations()
    assert "--empty or --sample would replace them" in project.refused("run", "--empty").log
    for materialized, flags in [
        ("dedup_view", []),
        ("dedup_table", ["--full-refresh", "--vars", "dedup_discard: other"]),
    ]:
        kept.model("orders", MIRROR, materialized)
        assert "--vars '{dedup_discard: orders}'" in project.refused("run", *flags).message("orders")
    assert (kept.ids("orders"), engine.relations()) == ([1, 4], relations)

    kept.run("--vars", "dedup_discard: orders")
    assert kept.ids("orders") == [3, 4] and "orders_dedup_kept" not in engine.relations()


@pytest.mark.engines(*ENGINES)
def test_they_come_through_changes_of_the_columns(kept, engine):
    def run(columns):
        kept.project.model(
            "orders", model_sql(KEEP, "dedup_table", f"select _id, k, op, _ingested_at, {columns} from {RAW}")
        )
        return kept.project.attempt("run")

    outcome = run("cast(version as bigint) as version, 7 as note")
    assert "'note' is null in the rows" in outcome.said("orders").lower()
    assert sorted(engine.rows("orders", "_id, version, note")) == [(1, 1, None), (4, 1, 7)]
    refusal = run("version, true as note")
    assert "its values would change" in refusal.message("orders")
    kept.load((3, 1, ago(1), 2))
    assert run("version, event_at").success
    assert sorted(engine.rows("orders", "_id, event_at")) == [(1, day(ago(60))), (5, day(1))]


@pytest.mark.engines(*ENGINES)
def test_those_with_a_null_key_show_once_through_a_purge_and_an_edit(orders, engine):
    orders.model("orders", {**KEEP, "null_keys": "keep"}, "dedup_table")
    orders.load((None, ago(60), ago(60), 1), (1, ago(60), ago(60), 9))
    orders.load((None, ago(2), ago(2), 1), (1, ago(2), ago(2), 1))
    orders.project.dbt("run")
    engine.query("delete from orders_raw where _id <= 2")
    engine.query("update orders_raw set version = 2 where _id = 3")

    orders.project.dbt("run")

    assert sorted(engine.rows("orders", "_id, version")) == [(1, 1), (2, 9), (3, 2)]


def test_a_new_filter_that_kept_rows_escape_is_warned_of(kept):
    kept.project.model("orders", model_sql(KEEP, "dedup_table", SELECT_ALL + " where k <> 3"))
    assert "1 kept rows are younger than retention" in kept.project.dbt("run").said("orders")


def test_they_outlive_any_one_relation(kept, engine):
    for relation in ("orders_dedup_ledger", "orders"):
        engine.query(f"drop table {relation}")
        kept.project.dbt("run")
        assert kept.ids("orders") == [1, 4]
    engine.query("drop table orders_dedup_kept")
    assert "a tombstone that RAW has lost is forgotten" in kept.project.dbt("run").said("orders")
    assert kept.ids("orders") == [1, 3, 4]


def test_neither_the_hooks_nor_the_cleanup_drop_them(kept, engine):
    project = kept.project
    (project.directory / "models" / "orders.sql").unlink()
    log = project.dbt("run-operation", "dedup_cleanup", "--args", "{drop: true}").log
    assert 'orders_dedup_kept", which may hold the only copy' in log
    project.model("orders", INCREMENTAL)
    assert "They stay in" in project.dbt("run").said("orders")
    assert set(engine.relations()) == {"orders_raw", "orders", "orders_dedup_kept"}

    kept.model("orders", KEEP, "dedup_table")
    project.dbt("run")
    assert kept.ids("orders") == [1, 4]


def test_the_reads_and_explain_know_them(kept, engine):
    project = kept.project
    kept.load((1, 1, ago(1), 2))
    project.model("versions", "{{ dbt_dedup.history(ref('orders')) }}")
    project.model("earlier", f"{{{{ dbt_dedup.as_of(ref('orders'), '{day(ago(10))}') }}}}")
    project.dbt("run")
    assert (kept.ids("orders"), kept.ids("versions"), kept.ids("earlier")) == ([4, 5], [1, 4, 5], [1])
    log = project.dbt("run-operation", "dedup_explain", "--args", "{model: orders, key: {k: 2}}").log
    assert "as a tombstone hides the key" in log


@pytest.mark.engines(*ENGINES)
def test_an_incremental_model_is_adopted_or_its_orphans_are_set_aside(orders, engine):
    models = {
        "adopted": (KEEP, "dedup_table"),
        "copied": (MIRROR, "dedup_table"),
        "viewed": (MIRROR, "dedup_view"),
    }
    orders.load((1, 1, ago(60), 1), (None, 1, ago(60), 1), (2, 1, ago(50), 1), (3, 1, ago(2), 1))
    for name in models:
        orders.project.model(name, INCREMENTAL)
    orders.project.dbt("run")
    engine.query("delete from orders_raw where _id <= 3")
    orders.load((2, 1, ago(1), 2))
    for name, model in models.items():
        orders.model(name, *model)
    outcome = orders.project.dbt("run")

    assert orders.ids("adopted") == [1, 2, 4, 5]
    orders.check("copied", "viewed")
    for name in ("copied", "viewed"):
        assert "2 rows whose key RAW lacks" in outcome.said(
            name
        ) and f"{name}_dedup_set_aside" in outcome.said(name)
        assert orders.ids(f"{name}_dedup_set_aside") == [1, 2]
    assert "aside" not in orders.project.dbt("run", "--full-refresh").log


def test_a_table_that_cannot_be_adopted_is_left_alone(orders, engine):
    engine.create("orders", {"k": "integer"}, [(1,)])
    orders.model("orders", KEEP, "dedup_table")
    assert "it has no column '_ingested_at'" in orders.project.refused("run").message("orders")
    assert engine.rows("orders") == [(1,)]


def test_kept_rows_that_a_renamed_rule_could_not_read_stop_the_run(kept, engine):
    for old, new in [("op", "operation"), ("version", "lsn")]:
        settings = {
            name: value.replace(old, new) if name != "on_purge" else value for name, value in KEEP.items()
        }
        kept.project.model(
            "orders", model_sql(settings, "dedup_table", f"select * rename ({old} as {new}) from {RAW}")
        )
        assert f"it has no column '{new}', which the rule needs" in kept.project.refused("run").message(
            "orders"
        )
    engine.query("alter table orders_dedup_kept rename version to lsn")
    kept.project.dbt("run")
    assert kept.ids("orders") == [1, 4]


def test_a_renamed_model_takes_over_a_renamed_helper(kept, engine):
    engine.query("alter table orders_dedup_kept rename to renamed_dedup_kept")
    kept.model("orders", KEEP, "dedup_table", alias="renamed")
    kept.project.dbt("run")
    assert kept.ids("renamed") == [1, 4]


def test_a_table_without_some_columns_still_refills_a_damaged_helper(kept, engine):
    kept.model("orders", {**KEEP, "exclude_columns": "event_at"}, "dedup_table")
    kept.project.dbt("run")
    engine.query("delete from orders_dedup_kept where k = 1")
    assert "were taken back in" in kept.project.dbt("run").said("orders")
    assert kept.ids("orders") == [1, 4]


def test_rows_that_an_incremental_model_gained_beside_an_old_ledger(orders, engine):
    orders.project.configure(vars={"dedup_hooks": False})
    orders.model("adopted", KEEP, "dedup_table")
    orders.model("copied", {**MIRROR, "null_keys": "keep"}, "dedup_table")
    orders.load((None, 1, ago(2), 1))
    orders.project.dbt("run")
    for name in orders.settings:
        engine.insert(name, [(id, k, 1, day(1), "u", day(1), day(1)) for id, k in [(8, 8), (9, None)]])
    orders.project.dbt("run")
    assert 8 in orders.ids("adopted") and orders.ids("copied_dedup_set_aside") == [8, 9]
