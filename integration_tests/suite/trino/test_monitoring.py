"""The generic tests, operations and reads on Trino."""

import pytest

from harness.orders import KEEP_LATEST, day
from suite.monitoring.fleet import TESTS, Fleet, data_test, failing, row
from suite.trino.support import ON_TRINO

pytestmark = ON_TRINO


@pytest.mark.parametrize("kind", ["dedup_view", "dedup_table"])
@pytest.mark.on_demand("dedup_table")
def test_the_generic_tests_find_their_faults_and_a_repair_mends_them(project, engine, kind):
    fleet = Fleet(project)
    fleet.add("x", KEEP_LATEST, kind, view_security="invoker")
    fleet.attach("x")
    assert failing(project.dbt("build")) == {"x": set()}

    fleet.load("x", row(20, 2, 2, 1.5), row(21, 9, 11, 11))
    engine.query("delete from x_dup_live" if kind == "dedup_view" else "insert into x select * from x")
    faults = {"watermark_fresh", "no_backfill_blindness", "one_survivor_per_key", "reconciles"}
    assert failing(project.refused("test")) == {"x": faults}

    assert fleet.operate("dedup_repair", model="x").success
    assert fleet.watermark("x") == day(11) and fleet.is_right("x")
    if kind == "dedup_view":
        assert "SECURITY INVOKER" in engine.scalar("show create view x")


def test_reports_and_cleaning_up(project, engine):
    fleet = Fleet(project)
    fleet.add("x")
    fleet.add("y", KEEP_LATEST, "dedup_table")
    project.model("earlier", "{{ dbt_dedup.as_of(ref('x'), '2024-01-09') }}")
    project.model("mark", "select {{ dbt_dedup.covered_to(ref('y')) }} as at_time")
    project.dbt("run")
    assert fleet.shown("earlier") == fleet.expected("x", day(9))
    assert engine.rows("mark") == [(day(10),)]
    assert fleet.operate("dedup_status").log.count("3 of 8 covered rows") == 2
    assert "Readers get 1 row: _id = 7." in fleet.operate("dedup_explain", model="x", key={"k": 4}).log

    engine.query("delete from y_dedup_covered_to")
    fleet.attach("x", data_test("x", "duplicate_density", {}))
    project.configure(vars={"dedup_monitoring": True, "dedup_health": {"checks": list(TESTS)}})
    project.connect_with(session_properties={"query_max_stage_count": 50})  # a third, for two models
    project.dbt("build", "--select", "+dedup_health")
    report = {
        (model, check): status
        for model, check, status in engine.rows("dedup_health", "model, check_name, status")
    }
    assert {check for (model, check), status in report.items() if model == "x" and status == "fail"} == {
        "duplicate_density"
    }
    assert report["y", "watermark_present"] == "fail"

    for name in ("x", "earlier"):
        (project.directory / "models" / f"{name}.sql").unlink()
    assert fleet.operate("dedup_cleanup", drop=True).success
    assert [name for name in engine.relations() if name.startswith("x")] == ["x_raw"]
