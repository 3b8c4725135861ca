"""Keys whose equal values do not hash alike, or have no hash at all."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.orders import ENGINES, day, model_sql

pytestmark = pytest.mark.on_demand("snowflake")
BOTH = ("dedup_view", "dedup_table")
# A type, two spellings of one key, and another key.
TYPES = {
    "duckdb": [
        ("varchar collate nfc", "e\u0301", "\u00e9", "z"),
        ("varchar collate nocase", "a", "A", "z"),
        ("varchar collate noaccent", "e", "\u00e9", "z"),
        ("interval", "1 day", "24 hours", "1 year"),
    ],
    "postgres": [("money", "1", "1.00", "2"), ("bit(2)", "01", "01", "10"), ("numeric", "1.0", "1.00", "2")],
    "snowflake": [("varchar collate 'en-ci'", "a", "A", "z")],
    "spark": [("double", "0.0", "-0.0", "1"), ("float", "NaN", "-NaN", "1"), ("binary", "a", "a", "z")],
}


@pytest.mark.engines(*ENGINES)
def test_equal_keys_meet_in_every_batch_and_on_every_day(project, engine):
    types = TYPES[engine.name]
    for number, (kind, first, second, other) in enumerate(types):
        columns = {"_id": "integer", "k": kind, "n": "integer", "_ingested_at": "timestamp"}
        rows = [(1, first, 0, day(1)), (2, second, 0, day(2)), (3, other, 0, day(3)), (4, None, 0, day(20))]
        engine.create(f"t{number}", columns, rows)
        for name, key in zip(BOTH, (["k", "n"], "k"), strict=True):
            settings = {"key": key, "order_by": "_id desc", "batch_rows": 1}
            sql = f"select * from {engine.schema}.t{number}"
            project.model(f"{name}_{number}", model_sql(settings, name, sql))

    def shown():
        models = project.dbt("run").nodes
        return {tuple(sorted(id for (id,) in engine.rows(name, "_id"))) for name in models}

    assert shown() == {(2, 3, 4)}
    for number, (_, first, _, _) in enumerate(types):
        engine.insert(f"t{number}", [(5, first, 0, day(21)), (6, None, 0, day(21))])
    if engine.name == "duckdb":
        project.connect_with(disable_transactions=True)
    assert shown() == {(3, 5, 6)}


def test_a_collation_that_is_added_or_removed_later_is_obeyed(project, engine):
    engine.create("t", {"_id": "integer", "k": "varchar", "_ingested_at": "timestamp"})
    engine.insert("t", [(1, "a", day(1)), (2, "A", day(2)), (3, "z", day(30))])
    for name in BOTH:
        project.model(name, model_sql({"key": "k"}, name, "select * from analytics.t"))
    project.dbt("run")
    engine.query("create or replace table t as select * replace (k collate nocase as k) from t")
    project.dbt("run")
    engine.insert("t", [(4, "Z", day(31))])
    project.dbt("run")
    for name in BOTH:
        assert sorted(engine.rows(name, "_id")) == [(1,), (3,)]

    engine.query("create table plain (_id integer, k varchar, _ingested_at timestamp)")
    engine.query("insert into plain from t; drop table t; alter table plain rename to t")
    project.dbt("run")
    engine.insert("t", [(5, "A", day(32))])
    project.dbt("run")
    for name in BOTH:
        assert sorted(engine.rows(name, "_id")) == [(1,), (2,), (3,), (4,)]


def test_nan_keys_in_parquet_files_meet(project, engine, tmp_path):
    def load(loaded, *rows):
        table = pa.Table.from_pylist([{"_id": id, "k": k, "_ingested_at": day(loaded)} for id, k in rows])
        pq.write_table(table, tmp_path / f"{loaded}.parquet")

    for name in BOTH:
        project.model(name, model_sql({"key": "k"}, name, f"select * from '{tmp_path}/*.parquet'"))
    load(1, (1, 1.0), (2, float("nan")))
    load(19, (3, 2.0))
    project.dbt("run")
    load(20, (4, 5.0), (5, float("nan")))
    project.dbt("run")
    for name in BOTH:
        assert sorted(engine.rows(name, "_id")) == [(1,), (2,), (3,), (4,)]


@pytest.mark.engines("postgres")
def test_a_row_value_of_nulls_is_a_key_like_any_other(project, engine):
    engine.query("create type pair as (a integer, b integer)")
    rows = [(1, "(,)", day(1)), (2, "(,)", day(2)), (3, None, day(2)), (4, None, day(20))]
    engine.create("t", {"_id": "integer", "k": "pair", "_ingested_at": "timestamp"}, rows)
    for name in BOTH:
        project.model(name, model_sql({"key": "k"}, name, "select * from analytics.t"))
    project.dbt("run")
    for name in BOTH:
        assert sorted(engine.rows(name, "_id")) == [(1,), (3,)]
