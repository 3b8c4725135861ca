"""dedup_health and the seed dedup_runbook."""

import csv

import pytest

from harness.orders import ENGINES, KEEP_LATEST
from harness.project import ROOT
from suite.monitoring.fleet import TESTS, data_test, minutes_ago, row

DEFAULT_CHECKS = {"model_intact", "no_flood_of_copies", *TESTS} - {"one_survivor_per_key", "reconciles"}
RULE_CHECKS = {"duplicates_agree", "no_arbitrary_winner"}
SPARSE = [row(id, id, 1 + id % 10, 1 + id % 10) for id in range(1, 12)]
with (ROOT / "seeds" / "dedup_runbook.csv").open(encoding="utf-8") as file:
    RUNBOOK = {e["check_name"]: e for e in csv.DictReader(file) if e["check_name"] not in RULE_CHECKS}


def report(engine, checks):
    """The failed checks of each model, with their problems. Every model must have a row for each check."""
    rows = engine.rows("dedup_health", "model, check_name, status, problem, remedy")
    failed = {model: {} for model, *_ in rows}
    assert sorted(values[:2] for values in rows) == sorted((m, check) for m in failed for check in checks)
    for model, check, status, problem, remedy in rows:
        if status == "fail":
            assert remedy == RUNBOOK[check]["remedy"]
            failed[model][check] = problem
        elif status == "skipped":
            assert check == "duplicate_density" and problem and remedy is None
        else:
            assert (status, problem, remedy) == ("pass", None, None)
    return failed


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_the_report_has_a_row_per_model_and_check(fleet, engine):
    settings = {"checks": [*TESTS, "no_flood_of_copies"], "max_lag": "2 hours", "after": ["last"]}
    fleet.project.configure(vars={"dedup_monitoring": True, "dedup_health": settings, "lag": "1 hour"})
    fleet.add("last", materialized="dedup_table")
    fleet.add("ailing")
    fleet.add("no_raw", materialized="dedup_table", rows=SPARSE)
    fleet.add("unbuilt")
    fleet.attach("ailing", data_test("ailing", "watermark_fresh", {"max_lag": "{{ var('lag') }}"}))
    fleet.attach("ailing", data_test("ailing", "duplicate_density", {}))
    fleet.project.dbt("run", "--select", "ailing", "no_raw")
    fleet.load("ailing", row(20, 9, 2, minutes_ago(90)))
    fleet.hide("ailing", 8)
    fleet.drop("no_raw_raw")
    fleet.project.dbt("build", "--select", "+dedup_health")

    failed = report(engine, RUNBOOK)
    assert {model: set(checks) for model, checks in failed.items()} == {
        "last": set(),
        "ailing": {"watermark_fresh", "no_backfill_blindness", "duplicate_density", "reconciles"},
        "no_raw": set(RUNBOOK) - {"watermark_present"},
        "unbuilt": set(RUNBOOK),
    }
    assert failed["ailing"]["watermark_fresh"] == "rows have been withheld for longer than 1 hour"
    assert "no_raw_raw" in failed["no_raw"]["model_intact"]


def test_a_broken_model_does_not_break_the_report(fleet, engine):
    problems = {
        "bad_setting": "the config has changed since the model was built (order_by)",
        "no_mark": "the watermark row is missing",
        "no_hist": "no_hist_dup_hist is missing",
        "no_entry": "has lost or doubled the model's row",
        "newer": "has format version 99",
        "no_column": "RAW no longer has the column 'k'",
        "trial": "last built with --empty or --sample",
    }
    fleet.project.configure(vars={"dedup_monitoring": True})
    for name in ("sound", *problems):
        fleet.add(name, rows=SPARSE)
    fleet.project.dbt("run", "--exclude", "trial", "package:dbt_dedup")
    fleet.project.dbt("run", "--select", "trial", "--empty")
    fleet.define("bad_setting", {**KEEP_LATEST, "order_by": "(", "partiton": "day"})
    engine.query("delete from no_mark_dedup_covered_to")
    fleet.drop("no_hist_dup_hist")
    engine.query("delete from no_entry_dedup_ledger")
    engine.query("update newer_dedup_ledger set format_version = 99")
    engine.query("alter table no_column_raw drop column k")

    outcome = fleet.project.dbt("build", "--select", "+dedup_health", "sound")
    assert "this command also builds sound, perhaps after the report" in outcome.log
    failed = report(engine, DEFAULT_CHECKS)
    assert failed.pop("sound") == {}
    for name, problem in problems.items():
        assert problem in failed[name]["model_intact"]
    queries = outcome.nodes["dedup_health"].node.compiled_code.split(" as check_name")
    assert [query.count("_dedup_wanted as") for query in queries if " over (" in query] == [1, 1]


def test_the_report_follows_defer_and_may_be_empty(fleet, engine):
    fleet.project.configure(vars={"dedup_monitoring": True})
    fleet.project.dbt("build", "--warn-error")
    assert engine.rows("dedup_health") == engine.rows("dedup_advice") == []
    assert {name for (name,) in engine.rows("dedup_runbook", "check_name")} == {
        "model_intact",
        "no_flood_of_copies",
        *TESTS,
        *RULE_CHECKS,
    }

    fleet.add("orders", rows=SPARSE)
    fleet.project.dbt("run", "--select", "orders", "--write-json")
    fleet.load("orders", row(20, 9, 10, 11))
    fleet.project.dbt("run", "--select", "dedup_health", "--defer", *fleet.move_to_dev())
    assert set(report(engine, DEFAULT_CHECKS)["orders"]) == {"watermark_fresh"}


def test_nothing_is_built_until_the_var_is_true(project, engine):
    project.model("plain", "select 1 as one")
    outcome = project.dbt("build", "--warn-error", "--no-partial-parse")
    assert set(outcome.nodes) == set(engine.relations()) == {"plain"}


def test_a_bad_var_is_named(fleet):
    fleet.add("orders")
    fleet.refuses(
        {
            "_health_settings({'check': []})": "has no setting 'check'. Did you mean 'checks'?",
            "_health_settings({'checks': ['reconcile']})": "Did you mean 'reconciles'?",
            "_health_settings({'max_lag': 3})": "'max_lag' must be a whole number and a unit",
        }
    )
