"""The models and commands of docs/retention.md."""

import pytest

from harness.orders import ENGINES, day
from harness.pages import Page
from suite.monitoring.fleet import ROUTINE, data_test
from suite.retention.support import ago

PAGE = Page("retention.md")
LOADED = {"_id": "integer", "_ingested_at": "timestamp"}


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_a_purge_is_quiet_and_a_kept_table_outlives_it(project, engine):
    def loaded(*rows):
        return [(id, day(ago(age)), *rest) for id, age, *rest in rows]

    def customers():
        return sorted(id for (id,) in engine.rows("customers", "customer_id"))

    changes = loaded(
        (1, 60, 1, 1, "insert"), (2, 40, 2, 9, "delete"), (3, 20, 2, 5, "update"), (4, 3, 3, 7, "insert")
    )
    engine.create(
        "customer_changes", {**LOADED, "customer_id": "integer", "lsn": "integer", "op": "varchar"}, changes
    )
    engine.create(
        "page_view_events",
        {**LOADED, "event_id": "integer"},
        loaded((1, 60, 1), (2, 40, 2), (3, 20, 2), (4, 3, 3)),
    )
    project.sources("customer_changes", "page_view_events")
    for name, sql in PAGE.models.items():
        project.model(name, sql)
    tests = {
        name: [data_test(name, test) for test in (*ROUTINE, "duplicate_density")] for name in PAGE.models
    }
    tests["customers"].append(data_test("customers", "reconciles"))
    project.yaml("models/tests.yml", {"models": [{"name": n, "data_tests": t} for n, t in tests.items()]})
    project.dbt("run")

    for table in ("customer_changes", "page_view_events"):
        engine.query(f"delete from {table} where _ingested_at < '{day(ago(30))}'")
    project.dbt("test")
    engine.insert("customer_changes", loaded((5, 1, 2, 6, "update"), (6, 1, 4, 10, "insert")))
    outcome = project.dbt("--warn-error", "run")
    for name in PAGE.models:
        assert "2 rows were purged from RAW" in outcome.said(name)
    assert customers() == [1, 3, 4]
    assert sorted(engine.rows("page_views", "_id")) == [(3,), (4,)]

    project.dbt("--warn-error", "run", "--full-refresh", "--select", "customers")
    assert customers() == [1, 3, 4]
    assert (
        "removed 1 row from customers, 1 row from customers_dedup_kept"
        in project.dbt(*PAGE.command("dedup_forget")).log
    )
    assert customers() == [3, 4]
    project.dbt("--warn-error", "build", "--select", "customers")
    project.dbt(*PAGE.command("dedup_discard"))
    assert customers() == [2, 3, 4]
