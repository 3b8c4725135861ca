"""Postgres refuses to update or delete in a published table that has no replica identity."""

import pytest

from harness.project import ROOT
from suite.formats.releases import UNMARKED_KEPT_ROWS, unpack
from suite.retention.support import KEEP, MIRROR, ago, remembered

pytestmark = pytest.mark.engines("postgres")
MODELS = {"viewed": (MIRROR, "dedup_view"), "copied": (MIRROR, "dedup_table"), "kept": (KEEP, "dedup_table")}


@pytest.fixture
def publish_all_tables(orders, engine):
    engine.query("alter table orders_raw replica identity full")
    yield lambda: engine.query("create publication everything for all tables")
    engine.query("drop publication if exists everything")


def build(orders, **changes):
    for name, (settings, materialized) in MODELS.items():
        orders.model(name, {**settings, **changes}, materialized)
    return orders.run()


def load_history(orders):
    orders.load(
        (1, 1, ago(60), 1), (1, 1, ago(50), 2), (2, 1, ago(9), 1), (3, 1, ago(3), 1), (3, 1, ago(3), 2)
    )


def load_a_day(orders):
    orders.load((1, 1, ago(1), 3), (2, 1, ago(1), 2, "d"), (3, 1, ago(1), 3))


def test_builds_daily_runs_rebuilds_and_operations(orders, engine, publish_all_tables):
    publish_all_tables()
    load_history(orders)
    build(orders)
    load_a_day(orders)
    orders.run()
    orders.run("--full-refresh")
    orders.load((1, 1, ago(0.5), 0), (4, 1, ago(0.5), 1))
    build(orders, order_by="_ingested_at desc")
    orders.load((4, 1, ago(0.25), 2))
    orders.run()

    engine.query("delete from orders_raw where k = 1")
    for name in MODELS:
        orders.project.dbt("run-operation", "dedup_forget", "--args", f"{{model: {name}, key: {{k: 1}}}}")
        orders.project.dbt("run-operation", "dedup_repair", "--args", f"{{model: {name}}}")
    orders.check()


def test_a_move_of_the_helpers_and_a_set_aside_table(orders, engine, publish_all_tables):
    publish_all_tables()
    engine.create("copied", {"k": "integer"}, [(7,), (8,)])
    load_history(orders)
    build(orders)
    orders.project.dbt("run-operation", "dedup_forget", "--args", "{model: copied, key: {k: 7}}")
    assert engine.rows("copied_dedup_set_aside") == [(8,)]

    orders.project.configure(vars={"dedup_defaults": {"helper_schema": "one"}})
    orders.project.dbt("run")
    load_a_day(orders)
    orders.project.dbt("run")
    assert [orders.ids(name) for name in MODELS] == [remembered(orders, KEEP)] * len(MODELS)


@pytest.mark.parametrize("flags", [[], ["--full-refresh"]], ids=["a daily run", "a rebuild"])
def test_relations_that_an_earlier_release_built(orders, project, publish_all_tables, tmp_path, flags):
    project.install(unpack(UNMARKED_KEPT_ROWS, tmp_path))
    load_history(orders)
    build(orders)
    publish_all_tables()
    project.install(ROOT)
    load_a_day(orders)
    log = orders.run(*flags).log
    assert "rebuilding" not in log and "WARNING" not in log
