"""Edits that an engine's own hash misses, and the checksums of a release that relied on it."""

import pytest

from harness.orders import day, model_sql
from harness.project import ROOT
from suite.formats.releases import COARSE_HASHES, unpack

pytestmark = [pytest.mark.engines("duckdb", "postgres", "trino"), pytest.mark.on_demand("trino")]
# A type, and two values of it that hash alike. Each engine's first is a number that falls.
ALIKE = {
    "duckdb": [
        ("decimal(38, 0)", "0", "-1"),
        ("hugeint", "0", "-1"),
        ("integer[]", "null", "[]"),
        ("struct(a integer)", "null", "{'a': null}"),
        ("map(integer, integer)", "null", "map {}"),
        ("interval", "interval 1 month", "interval 1 day"),
        ("varchar collate nocase", "'a'", "'A'"),
    ],
    "postgres": [("numeric(12, 2)", "30", "-30")],
    "trino": [("decimal(38, 0)", "0", "-1")],
}


def create_raw(engine):
    """Rows 1 and 2 share a key and are frozen, as is 3. Row 4 is in the tail."""
    alike = ALIKE[engine.name]
    columns = ", ".join(f"c{n} {kind}" for n, (kind, _, _) in enumerate(alike))
    engine.query(f"create table raw (_id integer, k integer, _ingested_at timestamp, {columns})")
    values = ", ".join(before for _, before, _ in alike)
    for id, key, age in [(1, 1, 1), (2, 1, 1), (3, 2, 2), (4, 3, 30)]:
        engine.query(f"insert into raw values ({id}, {key}, timestamp '{day(age)}', {values})")


def add_model(project, name, kind, **settings):
    rule = {"key": "k", "order_by": "c0 desc, _id", **settings}
    project.model(name, model_sql(rule, kind, "select * from analytics.raw"))


def test_a_table_takes_in_each_edit_and_reconciles_sees_it_before(project, engine):
    create_raw(engine)
    add_model(project, "x", "dedup_table")
    project.yaml("models/x.yml", {"models": [{"name": "x", "data_tests": ["dbt_dedup.reconciles"]}]})
    project.dbt("build")
    for n, (kind, _, after) in enumerate(ALIKE[engine.name]):
        id = 3 + n % 2
        engine.query(f"update raw set c{n} = {after} where _id = {id}")
        project.refused("test")
        assert "RAW changed" in project.dbt("run").log, kind
        value = f"select c{n} from {{}} where _id = {id}"
        assert engine.query(value.format("x")) == engine.query(value.format("raw")), kind
    project.dbt("test")


def test_an_upgrade_mends_what_was_missed_and_reports_only_what_is_new(project, engine, tmp_path):
    create_raw(engine)
    project.install(unpack(COARSE_HASHES, tmp_path))
    names = {"shown": "dedup_view", "copied": "dedup_table"}
    for name, kind in names.items():
        add_model(project, name, kind, count_rows=0)
    add_model(project, "edited", "dedup_table")
    project.dbt("run")
    _, before, after = ALIKE[engine.name][0]
    engine.query(f"update raw set c0 = {after} where _id = 1")
    assert "RAW changed" not in project.dbt("run").log
    assert engine.query("select _id from shown where k = 1") == [(1,)], "that release kept the wrong winner"

    project.install(ROOT)
    for repaired in (2, 0):
        outcome = project.dbt("--warn-error", "run", "--select", *names)
        for name in names:
            assert f" {repaired} repaired" in outcome.said(name)
            assert engine.query(f"select _id from {name} order by 1") == [(2,), (3,), (4,)]

    engine.query(f"update raw set c0 = {before} where _id = 1")
    assert project.dbt("run", "--select", *names).log.count("RAW changed") == 2
    engine.query("update raw set k = 9 where _id = 3")
    assert "in 1 frozen partitions" in project.dbt("run", "--select", "edited").log
