"""An earlier release builds models and marts. Today's code goes on from there, with no rebuild."""

import pytest

from harness.orders import ENGINES
from harness.project import ROOT
from suite.formats.releases import FIRST_ON_SPARK, UNMARKED_KEPT_ROWS, unpack
from suite.retention.support import KEEP, MIRROR, ago, remembered

KINDS = {"viewed": (MIRROR, "dedup_view"), "copied": (MIRROR, "dedup_table"), "kept": (KEEP, "dedup_table")}
# Only a kept table then has row 1, and the tombstone that holds back row 3.
HISTORY = [
    (1, 1, ago(60), 1),
    (2, 1, ago(40), 9, "d"),
    (2, 1, ago(20), 5),
    (3, 1, ago(9), 1),
    (3, 1, ago(8), 2),
]
RECENT = [(4, 1, ago(3), 1), (4, 1, ago(3), 2), (5, 1, ago(3), 1)]
PURGE = "delete from orders_raw where _id <= 2"
LATEST = {**KEEP, "order_by": "_ingested_at desc"}
FEED = """
{{{{ config(materialized='incremental') }}}}
select k, _dedup_deleted, _dedup_position from ({{{{ dbt_dedup.changes(ref('{}'), since=this) }}}}) as changed
"""


def build_with(release, orders, names, **settings):
    orders.project.install(release)
    for name in names:
        orders.model(name, {**KINDS[name][0], **settings}, KINDS[name][1])
    orders.load(*HISTORY, *RECENT)
    orders.project.dbt("run")
    orders.engine.query(PURGE)


def check(orders):
    for name, settings in orders.settings.items():
        if settings.get("on_purge") == "keep":
            assert orders.ids(name) == remembered(orders, settings)
        else:
            assert orders.shown(name) == orders.expected(settings, max(row[-1] for row in orders.loaded))


def run_quietly(orders, *flags):
    outcome = orders.project.dbt("--warn-error", "run", *flags)
    assert "rebuilding" not in outcome.log and "aside" not in outcome.log
    check(orders)
    return outcome


@pytest.mark.engines(*ENGINES, "trino")
@pytest.mark.parametrize("helper_schema", [None, "one"])
@pytest.mark.on_demand("snowflake", "trino")
def test_models_go_on_and_marts_get_only_what_changed(orders, project, engine, tmp_path, helper_schema):
    def sent():
        """The keys that each feed has been sent since the last call."""
        rows = {name: set(engine.rows(f"{name}_feed")) for name in KINDS}
        new = {name: sorted(row[:2] for row in rows[name] - seen) for name in KINDS}
        seen.update(*rows.values())
        return new

    seen = set()
    release = unpack(FIRST_ON_SPARK if engine.name == "spark" else UNMARKED_KEPT_ROWS, tmp_path)
    build_with(release, orders, KINDS, helper_schema=helper_schema)
    for name in KINDS:
        project.model(f"{name}_feed", FEED.format(name))
    project.dbt("run")
    assert all(len(keys) == 4 for keys in sent().values())

    project.install(ROOT)
    orders.load((4, 1, ago(2), 3), (5, 1, ago(2), 2, "d"))
    outcome = run_quietly(orders)
    assert all(" 0 repaired" in outcome.said(name) for name in KINDS)
    assert sent() == {name: [(4, False), (5, True)] for name in KINDS}
    orders.load((6, 1, ago(1), 1))
    run_quietly(orders)
    assert sent() == {name: [(6, False)] for name in KINDS}

    project.dbt("--warn-error", "run", "--full-refresh", "--select", *KINDS)
    check(orders)


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_tests_reads_and_operations_work_before_any_run(orders, project, engine, release):
    build_with(release, orders, KINDS)
    project.dbt("run")
    project.install(ROOT)
    tests = ["dbt_dedup.reconciles", "dbt_dedup.no_backfill_blindness", "dbt_dedup.one_survivor_per_key"]
    project.yaml("models/tests.yml", {"models": [{"name": name, "data_tests": tests} for name in KINDS]})
    project.dbt("--warn-error", "test")
    project.model("versions", "{{ dbt_dedup.history(ref('kept')) }}")
    project.dbt("--warn-error", "run", "--select", "versions")
    assert orders.ids("versions where _dedup_valid_to is null") == remembered(orders, KEEP)

    project.dbt("--warn-error", "run-operation", "dedup_forget", "--args", "{model: kept, key: {k: 1}}")
    del orders.loaded[next(iter(orders.loaded))]
    for name in KINDS:
        project.dbt("--warn-error", "run-operation", "dedup_repair", "--args", f"{{model: {name}}}")
    check(orders)
    run_quietly(orders, "--select", *KINDS)


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        pytest.param(None, None, [], id="a full refresh"),
        pytest.param(None, None, ["kept_dedup_ledger", "kept"], id="no ledger and no table"),
        pytest.param("one", "one", ["analytics_one.kept_dedup_ledger"], id="no ledger in a helper schema"),
        pytest.param("one", "two", [], id="a new helper schema"),
        pytest.param(None, "one", ["kept_dedup_ledger"], id="no ledger and a first helper schema"),
    ],
)
@pytest.mark.on_demand("snowflake")
def test_kept_rows_come_through_a_first_run_that_rebuilds(orders, engine, release, before, after, lost):
    build_with(release, orders, ["kept"], helper_schema=before)
    orders.project.install(ROOT)
    for table in lost:
        engine.query(f"drop table {table}")
    orders.model("kept", {**KEEP, "helper_schema": after}, "dedup_table")
    orders.project.dbt("run", "--full-refresh")
    check(orders)
    run_quietly(orders)


def test_another_model_does_not_take_a_helper_that_has_no_mark_yet(orders, project, engine, release):
    build_with(release, orders, ["kept"], helper_schema="one")
    project.install(ROOT)
    engine.query("drop table kept")
    orders.model("second", {**KEEP, "helper_schema": "one"}, "dedup_table", alias="kept", schema="two")
    assert "belong to" in project.refused("run", "--select", "second").message("second")
    project.dbt("run", "--select", "kept")
    assert orders.ids("kept") == remembered(orders, KEEP)


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize("changed", ["before the upgrade", "with the upgrade"])
@pytest.mark.on_demand("snowflake")
def test_a_winner_of_a_former_rule_does_not_expire(orders, project, engine, release, changed):
    project.install(release)
    orders.model("kept", KEEP, "dedup_table")
    orders.load((1, 1, ago(90), 9))
    if changed == "before the upgrade":
        orders.load((1, 1, ago(85), 2))
    project.dbt("run")
    orders.model("kept", LATEST, "dedup_table")
    if changed == "before the upgrade":
        project.dbt("run")

    project.install(ROOT)
    for row in [(1, 1, ago(80), 1), (7, 1, ago(40)), (8, 1, ago(1))]:
        engine.query("delete from orders_raw")
        orders.load(row)
        project.dbt("run")
    check(orders)
    orders.model("kept", KEEP, "dedup_table")
    project.dbt("run")
    check(orders)
    assert 1 in orders.ids("kept")
