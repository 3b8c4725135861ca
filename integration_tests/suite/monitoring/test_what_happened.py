"""The reads load_stats and removed, and the test no_flood_of_copies."""

import random
from collections import Counter

import pyarrow.parquet as pq
import pytest

from harness import loads
from harness.orders import COLUMNS, ENGINES, day, model_sql
from harness.retail import NEEDS_DATA, RULES, replay_in
from suite.change_data.support import (
    ARCHIVE,
    FILL,
    GENERATIONS,
    TRUNCATES,
    Log,
    as_loads,
    bag,
    event,
    generate,
    hour,
)
from suite.monitoring.fleet import data_test, failing, row

TABLE = "{{ config(materialized='table') }}"
STATS = "load, loaded_rows, " + ", ".join(loads.KINDS)
BY_VERSION = {"key": "k", "order_by": "version desc", "deleted_when": "op = 'd'"}


def add_reads(project, name, by=None):
    project.model(f"{name}_stats", f"{TABLE}{{{{ dbt_dedup.load_stats(ref('{name}'), by={by!r}) }}}}")
    project.model(f"{name}_removed", f"{TABLE}{{{{ dbt_dedup.removed(ref('{name}')) }}}}")


def stats_of(engine, name):
    return {load: tuple(counts) for load, *counts in engine.rows(f"{name}_stats", STATS)}


@pytest.mark.engines(*ENGINES, "trino")
def test_both_reads_equal_the_oracle(fleet, project, engine, engine_name):
    rng = random.Random(1)
    rows = [
        row(id, rng.choice([None, *range(9)]), 1, 1 + id // 8 / 2, rng.choice("uuuud"), rng.randrange(4))
        for id in range(1, 90)
    ]
    latest = {**BY_VERSION, "order_by": "_ingested_at desc, _id desc", "null_keys": "keep"}
    models = {
        "versioned": (BY_VERSION, "dedup_view", None, lambda r: (-r["version"], r["_id"])),
        "latest": (latest, "dedup_table", "version", lambda r: -r["_id"]),
    }
    if engine_name == "trino":
        del models["latest"]
    for name, (settings, materialized, by, _) in models.items():
        fleet.add(name, settings, materialized, [*rows, row(99, 1, 1, 99999, version=9)])
        add_reads(project, name, by)
    project.dbt("run")

    for name, (settings, _, by, place) in models.items():
        kinds, removed = loads.play(
            [dict(zip(COLUMNS, values, strict=True)) for values in rows],
            lambda r, settings=settings: -r["_id"] if r["k"] is None and "null_keys" in settings else r["k"],
            place,
            lambda r: (r["version"], r["op"]),
            lambda r: r["op"] == "d",
        )
        assert stats_of(engine, name) == loads.stats(
            kinds, lambda r, by=by: r[by] if by else r["_ingested_at"].date()
        )
        found = engine.rows(f"{name}_removed", "_id, _dedup_reason, _dedup_removed_at")
        assert Counter(found) == Counter((r["_id"], reason, at) for r, reason, at in removed)
        assert fleet.shown(name) + fleet.shown(f"{name}_removed") == Counter(rows)
        if name == "versioned":
            assert {kind for _, kind in kinds} == set(loads.KINDS)
            assert {reason for _, reason, _ in removed} == {
                "copy",
                "replaced",
                "stale",
                "deleted",
                "tombstone",
            }


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_with_change_data_the_covered_rows_are_the_shown_and_the_removed(project, engine):
    log, rng = Log(project), random.Random(2)
    log.model("cut", TRUNCATES, GENERATIONS, {"null_keys": "keep"})
    log.model("archived", FILL, TRUNCATES, GENERATIONS, ARCHIVE)
    log.model("without_id", {"id": None, "order_by": "sync desc"})
    del log.settings["without_id"]  # any of its tied rows may win, so the oracle cannot judge it
    names = ["cut", "archived", "without_id"]
    for load in as_loads(rng, generate(rng, mixes_generations=True)):
        log.load(*load)
    for name in names:
        add_reads(project, name)
    log.run()

    for name in names:
        ids = engine.rows(name, "_id") + engine.rows(f"{name}_removed", "_id")
        assert sorted(ids) == [(change["_id"],) for change in log.loaded], name
        assert sum(total for total, *_ in stats_of(engine, name).values()) == len(log.loaded)
    engine.query("delete from log")
    before = log.shown("archived_removed")
    log.run("--select", "archived+")
    assert log.shown("archived_removed") == before and not before - bag(log.loaded)


def test_a_truncate_and_a_full_copy_are_reasons(project, engine):
    log = Log(project)
    log.model("x", TRUNCATES, GENERATIONS)
    add_reads(project, "x")
    for load in (
        [event(1, 1, sync=1)],
        [event(None, 2, op="t"), event(2, 3, sync=1), event(3, 4, sync=1)],
        [event(2, 5, sync=2)],
    ):
        log.load(*load)
        log.run()
    assert engine.rows("x_removed order by _id", "lsn, _dedup_reason, _dedup_removed_at") == [
        (1, "truncated", hour(2)),
        (2, "tombstone", hour(2)),
        (3, "replaced", hour(3)),
        (4, "absent", hour(3)),
    ]


@NEEDS_DATA
@pytest.mark.slow
def test_on_the_retail_data_the_counts_add_up(project, engine, tmp_path):
    steps = replay_in(tmp_path)
    engine.query(f"create table sales as from '{tmp_path}/*.parquet'")
    project.sources("sales")
    settings = {**RULES["invoice_latest"], "id": "line"}
    project.model("x", model_sql(settings, sql="select * from {{ source('raw', 'sales') }}"))
    add_reads(project, "x")
    project.dbt("run")

    sales = [sale for file, *_ in steps for sale in pq.read_table(file).to_pylist()]
    payload = ["description", "quantity", "invoiced_at", "unit_price", "customer_id", "country"]
    kinds, removed = loads.play(
        sorted(sales, key=lambda sale: (sale["_ingested_at"], sale["line"])),
        lambda sale: (sale["invoice_no"], sale["stock_code"]),
        lambda sale: (day(0) - sale["_ingested_at"], sale["line"]),
        lambda sale: [sale[name] for name in payload],
    )
    assert stats_of(engine, "x") == loads.stats(kinds, lambda sale: sale["_ingested_at"].date())
    assert engine.query("select sum(loaded_rows), sum(copies) from x_stats") == [(541909, 5268)]
    assert set(engine.rows("x_removed", "line, _dedup_reason")) == {(s["line"], why) for s, why, _ in removed}
    assert (
        engine.scalar("select count(*) from (select line from x union select line from x_removed)") == 541909
    )


def test_bad_arguments_are_named_and_unit_tests_get_a_stand_in(fleet, project):
    fleet.add("orders")
    add_reads(project, "orders")
    project.dbt("run")
    given = [{"input": "ref('orders')", "rows": [{"k": 1}, {"k": 2}]}]
    expected = {"orders_stats": [{"loaded_rows": 2}], "orders_removed": [{"k": 1}, {"k": 2}]}
    tests = [
        {"name": f"of_{m}", "model": m, "given": given, "expect": {"rows": r}} for m, r in expected.items()
    ]
    project.yaml("models/units.yml", {"unit_tests": tests})
    assert len(project.dbt("test").nodes) == 2
    fleet.refuses(
        {
            "load_stats(orders, by='versoin')": "Did you mean 'version'?",
            "load_stats(orders, by='k, op')": "must be one column or expression",
            "removed('orders')": "needs a ref to a dedup_view or a dedup_table",
        }
    )


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_a_flood_of_copies_fails_and_updates_do_not(fleet, project, engine):
    first = [row(k, k, 1, 1) for k in range(150)]
    again = {
        "flooded": [row(200 + k, k, 1, 5) for k in range(150)],
        "updated": [row(200 + k, k, 1, 5, version=1) for k in range(150)],
        "long_ago": [row(200 + k, k, 1, 2) for k in range(150)] + [row(400, 400, 1, 5)],
        "handful": [row(200 + k, k, 1, 5) for k in range(5)],
    }
    for name, rows in again.items():
        fleet.add(name, BY_VERSION, "dedup_table" if name == "flooded" else "dedup_view", first + rows)
        fleet.attach(name, data_test(name, "no_flood_of_copies", {}, "flood"))
    fleet.attach("long_ago", data_test("long_ago", "no_flood_of_copies", {"within": "4 days"}, "wider"))
    project.configure(vars={"dedup_monitoring": True})
    project.dbt("run", "--select", *again)
    found = failing(project.refused("test"))
    assert found == {"flooded": {"flood"}, "updated": set(), "long_ago": {"wider"}, "handful": set()}

    project.dbt("build", "--select", "+dedup_health")
    unpassed = "dedup_health where status <> 'pass' and model in ('flooded', 'updated')"
    assert sorted(engine.rows(unpassed, "model, check_name, status, failures")) == [
        ("flooded", "duplicate_density", "skipped", None),
        ("flooded", "no_flood_of_copies", "fail", 1),
        ("updated", "duplicate_density", "skipped", None),
    ]
