"""What Postgres's planner makes of a run's statements, and what it is given to plan with."""

import re
from collections import Counter

import pytest

from harness.orders import day, model_sql

pytestmark = pytest.mark.engines("postgres")
SQL = "select * from analytics.raw"


def load(engine, first, last, age, tenant):
    """Each key comes twice, and a few have a NULL in their second column too."""
    engine.query(
        f"insert into raw select n, {tenant}, nullif(n / 2 % 1000, 7),"
        f" '{day(age)}'::timestamp + n * interval '1 second' from generate_series({first}, {last}) as n"
    )


@pytest.fixture
def raw(engine):
    engine.query("create table raw (_id bigint, tenant text, k integer, _ingested_at timestamp)")


@pytest.mark.usefixtures("raw")
def test_keys_that_start_with_null_are_not_joined_in_a_loop(project, engine):
    load(engine, 0, 1999, 1, "'a'")
    engine.query("create index on raw (tenant); create index on raw (_ingested_at); analyze raw")
    project.model(
        "x", model_sql({"key": ["tenant", "k"], "order_by": "_id", "count_rows": 0}, "dedup_view", SQL)
    )
    project.dbt("run")
    load(engine, 2000, 4999, 20, "null")
    statements = project.dbt("run").statements

    winners = {
        (tenant, k): id for id, tenant, k in engine.query("select _id, tenant, k from raw order by 1 desc")
    }
    assert Counter(id for (id,) in engine.query("select _id from x")) == Counter(winners.values())
    [ranking] = [sql for sql in statements if "_dedup_ranked" in sql]
    query = re.search(r"with _dedup_raw.*?where _dedup_rank > 1", ranking, re.DOTALL)[0]
    plan = "\n".join(line for (line,) in engine.query(f"explain analyze {query}"))
    assert max(map(int, re.findall(r"loops=(\d+)", plan))) < 100, plan


@pytest.mark.usefixtures("raw")
def test_a_table_is_analyzed_and_its_kept_rows_get_an_index_that_suits_the_key(project, engine):
    load(engine, 0, 99, 1, "(select string_agg(md5(i::text), '') from generate_series(1, 400) as i)")
    keys = {"long_first": ["tenant", "k"], "short_first": ["k", "tenant"], "alone": "tenant"}
    for name, key in keys.items():
        project.model(
            name, model_sql({"key": key, "on_purge": "keep", "retention": "100 years"}, "dedup_table", SQL)
        )
    project.dbt("run")
    for name, method in zip(keys, ["spgist", "btree", "hash"], strict=True):
        assert f"USING {method}" in engine.scalar(
            f"select indexdef from pg_indexes where indexname ~ '^{name}_.*_keys'"
        )
        for table in (name, f"{name}_dedup_ledger"):
            assert engine.scalar(f"select count(*) from pg_stats where tablename = '{table}'"), table
