"""The var `dedup_discard` gives up the kept rows of exactly one model, or the run refuses."""

import re

import pytest

from harness.orders import ENGINES, SELECT_ALL, model_sql
from suite.retention.support import KEEP, MIRROR, ago

KEPT, DISCARDED = [1, 2], [2]


def build_and_purge(orders):
    orders.load((1, 1, ago(60)), (2, 1, ago(1)))
    orders.project.dbt("run")
    orders.engine.query("delete from orders_raw where _id = 1")


def discarding(name):
    return "run", "--full-refresh", "--vars", f"{{dedup_discard: {name}}}"


@pytest.mark.engines(*ENGINES)
def test_a_models_name_is_not_taken_for_anothers_alias(orders):
    orders.model("customers", KEEP, "dedup_table")
    orders.model("eu_customers", KEEP, "dedup_table", alias="customers", schema="eu")
    build_and_purge(orders)
    outcome = orders.project.dbt(*discarding("customers"))
    assert (orders.ids("customers"), orders.ids("analytics_eu.customers")) == (DISCARDED, KEPT)
    assert "discard" in outcome.said("customers") and "discard" not in outcome.said("eu_customers")

    orders.project.dbt(*discarding("customers"), "--select", "eu_customers")
    assert orders.ids("analytics_eu.customers") == KEPT


def test_nor_is_the_name_of_a_model_that_keeps_nothing(orders):
    orders.project.model("customers", SELECT_ALL)
    orders.model("eu_customers", KEEP, "dedup_table", alias="customers", schema="eu")
    build_and_purge(orders)
    orders.project.attempt(*discarding("customers"))
    assert orders.ids("analytics_eu.customers") == KEPT


def test_an_alias_serves_if_it_fits_one_model(orders):
    tables = ["analytics_eu.customers", "analytics_us.customers", "clients"]
    for region in ("eu", "us"):
        orders.model(f"{region}_customers", KEEP, "dedup_table", alias="customers", schema=region)
    orders.model("others", KEEP, "dedup_table", alias="clients")
    build_and_purge(orders)
    log = orders.project.refused(*discarding("customers")).log
    assert [orders.ids(table) for table in tables] == [KEPT, KEPT, KEPT]
    assert re.search("eu_customers.*us_customers|us_customers.*eu_customers", log), "it names both"

    orders.project.dbt(*discarding("clients"))
    assert [orders.ids(table) for table in tables] == [KEPT, KEPT, DISCARDED]
    orders.project.dbt(*discarding("[us_customers, others]"))
    assert [orders.ids(table) for table in tables] == [KEPT, DISCARDED, DISCARDED]


def test_versions_of_a_model_are_named_one_by_one(orders):
    project, tables = orders.project, ["orders_v1", "orders_v2", "orders_v3"]
    for name in tables:
        orders.model(name, KEEP, "dedup_table")
    versions = [{"v": number} for number in (1, 2, 3)]
    project.yaml("models/orders.yml", {"models": [{"name": "orders", "versions": versions}]})
    build_and_purge(orders)
    project.refused(*discarding("orders"))
    assert [orders.ids(table) for table in tables] == [KEPT, KEPT, KEPT]
    project.dbt(*discarding("orders.v2"))
    assert [orders.ids(table) for table in tables] == [KEPT, DISCARDED, KEPT]

    orders.model("orders_v1", MIRROR, "dedup_table")
    advised = re.search(r"dedup_discard: ([\w.]+)", project.refused("run").log)[1]
    project.dbt(*discarding(advised))
    assert [orders.ids(table) for table in tables] == [DISCARDED, DISCARDED, KEPT]


def test_models_of_one_name_in_two_packages_are_named_with_their_package(orders):
    project, tables = orders.project, ["orders", "analytics_eu.orders"]
    project.yaml("dbt_packages/europe/dbt_project.yml", {"name": "europe", "version": "1.0"})
    project.write("dbt_packages/europe/models/orders.sql", model_sql(KEEP, "dedup_table", schema="eu"))
    orders.model("orders", KEEP, "dedup_table")
    build_and_purge(orders)
    project.refused(*discarding("orders"))
    assert [orders.ids(table) for table in tables] == [KEPT, KEPT]
    project.dbt(*discarding("shop.orders"))
    assert [orders.ids(table) for table in tables] == [DISCARDED, KEPT]

    project.write("dbt_packages/europe/models/orders.sql", model_sql(MIRROR, "dedup_table", schema="eu"))
    advised = re.search(r"dedup_discard: ([\w.]+)", project.refused("run").log)[1]
    project.dbt(*discarding(advised))
    assert orders.ids("analytics_eu.orders") == DISCARDED
