import pytest

from harness.orders import ENGINES, KEEP_LATEST, SELECT_ALL
from suite.retention.support import KEEP, ago

pytestmark = pytest.mark.on_demand("snowflake")


def homes(engine, name):
    """The schemas, by their suffixes, that hold a helper of the model."""
    suffixes = ("", "_one", "_two")
    return {
        s for s in suffixes if any(r.startswith(f"{name}_d") for r in engine.relations(engine.schema + s))
    }


@pytest.mark.engines(*ENGINES)
def test_a_move_leaves_nothing_behind_and_loses_nothing(orders, engine):
    orders.load(
        (1, 1, ago(60), 1), (2, 1, ago(40), 9, "d"), (2, 1, ago(20), 5), (3, 1, ago(2)), (3, 1, ago(1))
    )
    for schema in (None, "one", "two", None):
        orders.model("viewed", {**KEEP_LATEST, "helper_schema": schema})
        orders.model("copied", {**KEEP, "helper_schema": schema}, "dedup_table")
        orders.project.dbt("run")
        engine.query("delete from orders_raw where _id <= 2 and 1 = " + ("0" if schema is None else "1"))
        assert homes(engine, "viewed") == homes(engine, "copied") == {f"_{schema}" if schema else ""}
        assert orders.ids("copied") == [1, 4]
    assert orders.ids("viewed") == [3, 5]


def test_a_move_that_fails_is_finished_by_the_next_run(kept, engine):
    settings = {**KEEP, "helper_schema": "one"}
    kept.model("orders", settings, "dedup_table", post_hook="select missing")
    kept.project.refused("run")
    assert homes(engine, "orders") == {"", "_one"} and kept.ids("orders") == [1, 4]
    kept.model("orders", {**settings, "on_purge": "mirror"}, "dedup_table")
    assert "dedup_discard" in kept.project.refused("run").log
    kept.model("orders", settings, "dedup_table")
    kept.project.dbt("run")
    assert homes(engine, "orders") == {"_one"} and kept.ids("orders") == [1, 4]


def test_two_models_never_share_helpers(orders, engine):
    orders.project.configure(vars={"dedup_defaults": {"helper_schema": "one"}})
    orders.model("first", KEEP_LATEST, alias="x")
    orders.model("second", {"key": "version"}, alias="x", schema="two")
    orders.project.model("third", "{{ config(alias='x', schema='three') }}" + SELECT_ALL)
    orders.load((1, 1, 1), (1, 1, 2))
    outcome = orders.project.refused("run")
    assert "belong to" in outcome.message("second") and orders.ids("x") == [2]


def test_the_hooks_and_the_cleanup_find_them(orders, engine):
    project = orders.project
    project.configure(vars={"dedup_defaults": {"helper_schema": "one"}})
    orders.model("switched", KEEP_LATEST, "dedup_table")
    orders.model("deleted", KEEP_LATEST)
    orders.load((1, 1, 1), (1, 1, 2))
    project.dbt("run")
    project.model("switched", "{{ config(materialized='incremental') }}" + SELECT_ALL)
    (project.directory / "models" / "deleted.sql").unlink()
    project.dbt("run")
    assert orders.ids("switched") == [1, 2] and not homes(engine, "switched")
    project.dbt("run-operation", "dedup_cleanup", "--args", "{drop: true}")
    assert not homes(engine, "deleted") and "deleted" not in engine.relations()


def test_a_backup_is_no_former_home(orders, engine):
    orders.model("x", {**KEEP_LATEST, "helper_schema": "one"})
    orders.load((1, 1, 1), (1, 1, 2))
    orders.project.dbt("run")
    engine.query("create schema analytics_two")
    engine.query("create table analytics_two.x_dedup_ledger as from analytics_one.x_dedup_ledger")
    engine.query("drop table analytics_one.x_dedup_ledger")
    assert "move" not in orders.project.dbt("run").log
    assert homes(engine, "x") == {"_one", "_two"}
