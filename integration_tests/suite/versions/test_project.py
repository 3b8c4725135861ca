"""The materializations, tests, operations and reads under every dbt, with warnings as errors."""

import datetime as dt
import json
import shutil

import pytest
import yaml

from harness.orders import KEEP_LATEST, day, model_sql
from harness.project import ROOT
from harness.versions import OutsideProject
from suite.versions.shop import BACKFILL, FIRST_LOAD, MODELS, NEXT_DAY, ONE_WORKER, Shop

pytestmark = ONE_WORKER
CHECKS = {
    "watermark_present": {},
    "watermark_fresh": {"max_lag": "1 hour"},
    "no_backfill_blindness": {},
    "one_survivor_per_key": {},
    "reconciles": {},
    "duplicate_density": {"max_share": 0.7},
}
TESTS = [f"{model}_{check}" for model in MODELS for check in CHECKS]
HELPERS = {
    "as_view": {"as_view_dup_hist", "as_view_dup_live", "as_view_dedup_covered_to", "as_view_dedup_ledger"},
    "as_table": {"as_table_dedup_covered_to", "as_table_dedup_ledger"},
}
RELATIONS = {"orders_raw", *MODELS, *HELPERS["as_view"], *HELPERS["as_table"]}


def attach_tests(shop, model):
    tests = []
    for check, arguments in CHECKS.items():
        nested = arguments and shop.runner.version != "1.8"
        given = {"arguments": arguments} if nested else arguments
        tests.append({f"dbt_dedup.{check}": {"name": f"{model}_{check}", **given}})
    shop.yaml(f"models/{model}.yml", {"version": 2, "models": [{"name": model, "data_tests": tests}]})


@pytest.fixture(scope="module")
def built(runner, tmp_path_factory):
    """The project after its first run, and a copy of its database and models."""
    folder = tmp_path_factory.mktemp("project")
    shop = Shop(folder, runner)
    for model in MODELS:
        attach_tests(shop, model)
    shop.load(FIRST_LOAD)
    shop.dbt("run")
    shop.mark()
    shutil.copy(shop.database, folder / "database")
    shutil.copytree(shop.directory / "models", folder / "models")
    return shop, folder, dict(vars(shop))


@pytest.fixture
def shop(built):
    shop, folder, fields = built
    vars(shop).update(fields)
    shutil.copy(folder / "database", shop.database)
    shutil.rmtree(shop.directory / "models")
    shutil.copytree(folder / "models", shop.directory / "models")
    return shop


def test_the_oldest_dbt_tested_is_the_oldest_admitted():
    oldest = yaml.safe_load((ROOT / "dbt_project.yml").read_text())["require-dbt-version"].removeprefix(">=")
    assert f"dbt-core=={oldest}\n" in (ROOT / "requirements" / "dbt-1.8.txt").read_text()


def test_a_project_with_no_model_of_ours(runner, tmp_path):
    project = OutsideProject(tmp_path, runner)
    project.model("plain", "select 1 as n")
    project.model("growing", "{{ config(materialized='incremental') }} select 1 as n")
    for _ in range(2):
        result = project.dbt("build")
        assert result.statuses == {"plain": "success", "growing": "success"}
    assert {"1.8": "dbt=1.8.", "1.11": "dbt=1.11.", "1.12": "dbt=1.12.", "v2": "dbt-core 2."}[
        runner.version
    ] in result.log
    assert project.relations() == {"plain", "growing"}
    assert project.query("select n from growing") == [(1,), (1,)]


def test_the_first_build(shop):
    shop.check()
    assert shop.relations() == RELATIONS


def test_a_daily_run_and_a_backfill_rebuild_nothing(shop):
    shop.load(NEXT_DAY)
    assert "14 rows covered" in shop.run().said("as_view")
    shop.load(BACKFILL)
    assert ", 2 repaired" in shop.run().said("as_view")
    assert shop.marks() == 2
    assert shop.relations() == RELATIONS


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_a_full_refresh(shop):
    shop.load(NEXT_DAY)
    shop.run("--full-refresh")
    assert shop.marks() == 0
    assert shop.relations() == RELATIONS


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_a_change_of_rule(shop):
    shop.rule([("_ingested_at", "asc"), ("_id", "asc")], order_by="_ingested_at")
    result = shop.run()
    assert all("rebuilding" in result.said(model) for model in MODELS), result.log
    assert shop.relations() == RELATIONS


def test_the_generic_tests_pass(shop):
    # DuckDB 1.5.1 can misplan the watermark's check, but only on a table that the same process wrote.
    shop.load(NEXT_DAY)
    assert shop.dbt("build").statuses == dict.fromkeys(MODELS, "success") | dict.fromkeys(TESTS, "pass")
    shop.check()


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_the_generic_tests_fail_on_damage(shop):
    shop.query("delete from as_view_dup_hist; delete from as_table_dedup_covered_to")
    shop.load(BACKFILL)
    result = shop.attempt("test")
    unharmed = dict.fromkeys(["as_view_watermark_present", "as_view_duplicate_density"], "pass")
    assert not result.success
    assert result.statuses == {**dict.fromkeys(TESTS, "fail"), **unharmed}, result.log


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_dedup_status(shop):
    shop.load(NEXT_DAY)
    log = " ".join(shop.operation("dedup_status").split())
    for line in ["watermark: 2024-01-10 00:00:00 UTC", "withheld rows: 3", "5 of 11 covered rows (45.45%)"]:
        assert log.count(line) == len(MODELS), log


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_dedup_explain(shop):
    log = shop.operation("dedup_explain", model="as_view", key={"k": 2})
    for text in ["RAW has 2 rows", "wins since 2024-01-09", "lost at 2024-01-09", "get 1 row: _id = 9."]:
        assert text in log


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_dedup_repair(shop):
    shop.query("delete from as_view_dup_hist")
    shop.load(BACKFILL)
    shop.operation("dedup_repair", model="as_view")
    shop.operation("dedup_repair", model="as_table", start="2024-01-01", end="2024-01-02 12:00")
    shop.check()
    assert shop.relations() == RELATIONS


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_dedup_cleanup(shop):
    for file in (shop.directory / "models").glob("as_table.*"):
        file.unlink()
    log = shop.operation("dedup_cleanup")
    assert all(helper in log for helper in HELPERS["as_table"]), log
    assert shop.relations() == RELATIONS
    shop.operation("dedup_cleanup", drop=True)
    assert shop.relations() == RELATIONS - HELPERS["as_table"]


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_a_model_that_stops_being_ours_loses_its_helpers(shop):
    for model, materialized in {"as_view": "table", "as_table": "incremental"}.items():
        (shop.directory / "models" / f"{model}.yml").unlink()
        shop.model(model, f"{{{{ config(materialized='{materialized}') }}}} select 1 as n")
    shop.dbt("run")
    assert shop.relations() == {"orders_raw", *MODELS}
    assert [shop.query(f"select * from {model}") for model in MODELS] == [[(1,)], [(1,)]]


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_the_reads(shop):
    for model in MODELS:
        shop.model(f"{model}_then", f"{{{{ dbt_dedup.as_of(ref('{model}'), '2024-01-04') }}}}")
        shop.model(f"{model}_mark", f"select {{{{ dbt_dedup.covered_to(ref('{model}')) }}}} as covered_to")
    shop.dbt("run", "--exclude", *MODELS)
    for model in MODELS:
        assert shop.shown(f"{model}_then") == shop.expected(day(4))
        assert shop.query(f"select * from {model}_mark") == [(day(10),)]


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_a_mart_follows_a_table_that_outlives_raw(shop):
    settings = {**KEEP_LATEST, "deleted_when": "op = 'd'", "retention": "1 day", "on_purge": "keep"}
    shop.model("as_table", model_sql(settings, "dedup_table"))
    hook = "{{ dbt_dedup.drop_deleted() }}"
    config = f"materialized='incremental', unique_key='_id', post_hook='{hook}'"
    shop.model("mart", f"{{{{ config({config}) }}}}{{{{ dbt_dedup.changes(ref('as_view'), this, '_id') }}}}")
    shop.model("versions", "{{ dbt_dedup.history(ref('as_table')) }}")
    shop.attempt("run")  # it warns that the watermark is older than retention
    shop.load(NEXT_DAY)
    shop.dbt("run", "--select", "as_view", "mart")
    shop.load(BACKFILL)
    shop.dbt("run", "--select", "as_view", "mart")
    assert shop.shown("mart") == shop.expected(day(13))
    assert shop.scalar("select count(distinct _dedup_position) from mart") > 1

    shop.query("delete from orders_raw where k is null or k = 2")
    shop.attempt("run", "--select", "as_table")
    shop.dbt("run", "--select", "versions")
    assert (
        shop.shown("as_table")
        == shop.shown("versions where _dedup_valid_to is null")
        == shop.expected(day(13))
    )
    assert (
        "1 row from as_table,"
        in shop.attempt("run-operation", "dedup_forget", "--args", "{model: as_table, key: {k: 2}}").log
    )
    assert shop.query("select * from as_table where k = 2") == []


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_the_rule_can_be_checked_and_shown(shop):
    settings = {**KEEP_LATEST, "key": "abs(k)", "deleted_when": "op = 'd'", "helper_schema": "helpers"}
    shop.model("as_view", model_sql(settings) + "\n{{ dbt_dedup.survivors() }}")
    shop.model("hidden", "{{ dbt_dedup.duplicates(ref('as_view')) }}")
    tests = [{f"dbt_dedup.{name}": {"name": name}} for name in ("duplicates_agree", "no_arbitrary_winner")]
    given = [{"input": "source('raw', 'orders_raw')", "rows": [{"_id": 1, "k": 1}, {"_id": 2, "k": -1}]}]
    unit = {"name": "unit", "model": "as_view", "given": given, "expect": {"rows": [{"_id": 1}]}}
    shop.yaml(
        "models/as_view.yml", {"models": [{"name": "as_view", "data_tests": tests}], "unit_tests": [unit]}
    )
    shop.dbt("run", "--select", "as_view+")
    assert shop.shown("as_view") == shop.expected(day(10))
    assert shop.query("select _id, _dedup_differs_in from hidden where k = 2") == [(3, "event_at")]
    result = shop.attempt("test", "--select", "duplicates_agree", "no_arbitrary_winner")
    assert result.statuses == {"duplicates_agree": "fail", "no_arbitrary_winner": "pass"}, result.log
    assert "unit_test" in shop.dbt("test", "--select", "test_type:unit").log
    log = shop.dbt("show", "--select", "as_view", "--limit", "20").log
    assert "2024-01-09" in log and "2024-01-05" not in log

    shop.model("as_view", model_sql({"partition_by": "k", "order_by": "vrsion desc"}))
    assert '"order_by": "version desc"' in shop.attempt("run", "--select", "as_view").log


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_an_empty_run_leaves_nothing_behind(shop):
    shop.model("earlier", "{{ dbt_dedup.as_of(ref('as_view'), '2024-01-04') }}")
    shop.dbt("run", "--empty")
    assert not any(shop.shown(name) for name in [*MODELS, "earlier"])
    shop.run()


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_as_of_keeps_the_filter_of_a_sample(shop):
    if shop.runner.version == "1.8":
        pytest.skip("dbt 1.8 has no --sample")
    config = {"name": "as_view", "config": {"event_time": "event_at"}}
    shop.yaml("models/as_view.yml", {"version": 2, "models": [config]})
    shop.model("sampled", "{{ dbt_dedup.as_of(ref('as_view'), '2024-01-04') }}")
    age = dt.datetime.now(dt.timezone.utc).replace(tzinfo=None) - day(2.5)
    shop.dbt("run", "--select", "sampled", "--sample", f"{age // dt.timedelta(hours=1)} hours")
    assert shop.query("select _id from sampled order by 1") == [(6,), (7,)]


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_dedup_health(shop):
    shop.query("drop table as_table_dedup_ledger; drop table as_table_dedup_covered_to")
    settings = {"dedup_monitoring": True, "dedup_health": {"checks": list(CHECKS)}}
    shop.dbt("build", "--select", "package:dbt_dedup", "--vars", json.dumps(settings))
    report = shop.query("select model, check_name, status, remedy is not null from dedup_health")
    assert ("dedup_advice" in shop.relations()) == (shop.runner.version != "v2")
    assert sorted(report) == sorted(
        (model, check, *verdict)
        for model, verdict in {"as_view": ("pass", False), "as_table": ("fail", True)}.items()
        for check in ["model_intact", *CHECKS]
    )


def test_a_model_goes_from_dbt_1_to_v2_and_back_with_no_rebuild(runner_of, tmp_path):
    # The older DuckDB, which is v2's, must create the file.
    shop = Shop(tmp_path, runner_of("v2"))
    # The two write this text differently as JSON.
    shop.rule(order_by="_ingested_at desc, op = 'é€😀'")
    for version, rows in [("1.11", FIRST_LOAD), ("v2", NEXT_DAY), ("1.11", BACKFILL)]:
        shop.runner = runner_of(version)
        shop.dbt("deps")
        shop.load(rows)
        assert "rebuilding" not in shop.run().log
        if rows is FIRST_LOAD:
            shop.mark()
        assert shop.marks() == 2


@pytest.mark.on_demand("1.8", "1.11", "1.12")
def test_the_selftest_passes_and_clears_up_after_a_stop(shop):
    schemas = "select count(*) from information_schema.schemata where schema_name like '%selftest'"
    assert "all 6 checks passed" in shop.operation("dedup_selftest")
    assert shop.scalar(schemas) == 0

    [file] = (shop.directory / "dbt_packages").glob("*/macros/steps/identity.sql")
    text = file.read_text()
    file.write_text(text.replace("found.most_copies > 1", "found.most_copies > 0"))
    try:
        assert "FAIL dedup_view: a run finishes" in shop.attempt("run-operation", "dedup_selftest").log
    finally:
        file.write_text(text)
    assert shop.scalar(schemas) == 0
