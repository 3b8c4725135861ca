"""What BigQuery, Databricks and Redshift would be sent, from their own adapters, parsed by sqlfluff.

Nothing runs on them. The project answers the look-up of columns itself. Redshift's `row_digest`
also runs on Postgres, from which Redshift takes its casts.
"""

import hashlib
import os
import re
import subprocess

import psycopg2
import pytest
from dev import OFFLINE
from sqlfluff.core import FluffConfig, Linter

from harness import versions
from harness.project import ROOT, ProjectFiles
from suite.macros.support import call, expand_sources

pytestmark = [pytest.mark.xdist_group("macro_parsed_only"), pytest.mark.slow]

TARGETS = {
    "bigquery": {"method": "oauth-secrets", "token": "unused", "project": "shop"},
    "databricks": {"host": "127.0.0.1", "http_path": "/sql/1.0/warehouses/unused", "token": "unused"},
    "redshift": {"host": "127.0.0.1", "port": 1, "user": "unused", "password": "unused", "dbname": "shop"},
}
LOOK_UP = """
{% macro ADAPTER__input_columns(relation) %}
    {% set types = {'_id': 'bigint', 'Order ID': 'bigint', 't': 'timestamp', 'v': 'decimal(38,0)'} %}
    {% do types.update({'_id': 'double', 'v': 'decimal(10,2)'} if relation.identifier == 'b' else {}) %}
    {% set columns = [] %}
    {% for name, type in types.items() %}{% do columns.append({'name': name, 'dtype': type}) %}{% endfor %}
    {{ return(columns) }}
{% endmacro %}
"""
KEY, QUERY = """'"Order ID", v'""", "'select * from ' ~ raw('a')"
QUERIES = [
    "deduplicate(raw('b'), 'cast(_id as ' ~ dbt.type_string() | lower ~ ')', 't desc')",
    f"deduplicate(raw('a'), {KEY}, 't desc', 'keep')",
    f"deduplicate({QUERY}, {KEY}, at='t', gap='1500 milliseconds')",
    "deduplicate(raw('a'), 'v', 't desc', 'keep', fill='all')",
    "drop_repeats(raw('a'), 'v', 't')",
    "flag_duplicates(raw('a'), 'v')",
    "losers(raw('a'), 'v', 't')",
    "exclude_losers(raw('a'), raw('a'))",
    "distinct_rows(raw('a'))",
    "union_rows([raw('a'), raw('b')])",
    "intersect_rows(raw('a'), raw('a'))",
    "except_rows(raw('a'), raw('a'), all=true)",
    f"semi_join(raw('a'), raw('a'), {KEY})",
    f"anti_join({QUERY}, raw('a'), 'v')",
]
MODELS = [call(text) for text in QUERIES] + [
    f"select {call(f'{name}({KEY})')} as n from {{{{ raw('a') }}}}"
    for name in ("row_digest", "approx_distinct")
]
# sqlfluff takes any name for a function or a type, and its dialects accept some syntax of others.
FOREIGN = {
    "bigquery": r'"Order ID"|\brow\(|\bas (text|varchar)|with ties|\n(union|(intersect|except)( all)?)\n',
    "databricks": r'"Order ID"|\brow\(|\bas (text|varchar)|with ties',
    "redshift": r"`|\brow\(|with ties|distinct on|array\[|lateral|pg_typeof|(intersect|except) all",
}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    project = ProjectFiles()
    project.directory = tmp_path_factory.mktemp("parsed_only")
    project.package = project.directory / "dbt_packages" / "dbt_dedup"
    project.install(ROOT)
    dispatch = [{"macro_namespace": "dbt_dedup", "search_order": ["shop", "dbt_dedup"]}]
    project.yaml("dbt_project.yml", {"name": "shop", "profile": "shop", "dispatch": dispatch})
    outputs = {name: {"type": name, "schema": "analytics", **login} for name, login in TARGETS.items()}
    project.yaml("profiles.yml", {"shop": {"target": "bigquery", "outputs": outputs}})
    project.yaml("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": n} for n in "ab"]}]})
    project.write("macros/look_up.sql", "".join(LOOK_UP.replace("ADAPTER", name) for name in TARGETS))
    for i, sql in enumerate(MODELS):
        project.model(f"call_{i}", expand_sources(sql))

    script = ROOT / "integration_tests" / "harness" / "compile_offline.py"
    command = [versions.interpreter("warehouses"), "-P", script, *TARGETS]
    env = {**os.environ, **OFFLINE}
    done = subprocess.run(command, cwd=project.directory, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    folders = {name: project.directory / "target" / name / "compiled" / "shop" / "models" for name in TARGETS}
    return {name: [file.read_text() for file in folder.glob("*.sql")] for name, folder in folders.items()}


def complaints(dialect, sql):
    linter = Linter(config=FluffConfig(overrides={"dialect": dialect, "templater": "raw"}))
    found = [violation.desc() for violation in linter.parse_string(sql + "\n").violations]
    return found + [match[0] for match in re.finditer(FOREIGN[dialect], re.sub("'[^']*'", "''", sql))]


def test_every_macro_is_called():
    files = [file for folder in ("rows", "sets") for file in (ROOT / "macros" / folder).glob("[!_]*.sql")]
    assert set(re.findall(r"dbt_dedup\.(\w+)", "".join(MODELS))) == {file.stem for file in files}


@pytest.mark.parametrize("dialect", TARGETS)
def test_the_sql_parses_in_the_engines_dialect(compiled, dialect):
    assert len(compiled[dialect]) == len(MODELS)
    assert {sql: found for sql in compiled[dialect] if (found := complaints(dialect, sql))} == {}


@pytest.mark.parametrize("dialect", TARGETS)
def test_another_engines_sql_is_noticed(dialect):
    assert complaints(dialect, "select * from a union all by name select (* from b")
    assert complaints(dialect, "select count(distinct row(a, b)) from t")


# Like Redshift's type, it casts a scalar to its text, and an object or an array to NULL.
SUPER = """
    create type super as (document jsonb);
    create function as_text(value super) returns varchar language sql as $$
        select case when jsonb_typeof(value.document) not in ('object', 'array')
            then value.document #>> '{}' end
    $$;
    create cast (super as varchar) with function as_text(super);
"""


def redshift_digests(compiled, engine, kind, rows):
    [sql] = [sql for sql in compiled["redshift"] if sql.startswith("select md5(")]
    engine.query("drop table if exists a")
    engine.create("a", {'"Order ID"': "integer", "v": kind})
    engine.query(f"insert into a values {rows}")
    return [digest for (digest,) in engine.query(re.sub(r"from \S+$", "from a", sql))]


def md5(*lines):
    return [hashlib.md5(line.encode()).hexdigest() for line in lines]


@pytest.mark.engines("postgres")
def test_redshifts_digest_refuses_a_value_that_casts_to_null(compiled, engine):
    engine.query(SUPER)
    scalars = redshift_digests(compiled, engine, "super", """(1, row('"a"')), (2, row('5')), (3, null)""")
    assert scalars == md5('"1","a"', '"2","5"', '"3",null')
    for document in ('{"a": 1}', "[1]"):
        with pytest.raises(psycopg2.DataError, match=r"SUPER value as text. Pass json_serialize"):
            redshift_digests(compiled, engine, "super", f"(1, row('{document}'))")


@pytest.mark.engines("postgres")
def test_redshifts_digests_of_other_types_stay_as_users_stored_them(compiled, engine):
    texts = redshift_digests(compiled, engine, "varchar", """(1, 'a"b'), (null, ''), (3, null)""")
    assert texts == md5('"1","a""b"', 'null,""', '"3",null')
    assert redshift_digests(compiled, engine, "date", "(1, '2024-01-02')") == md5('"1","2024-01-02"')
    assert redshift_digests(compiled, engine, "decimal(5, 2)", "(1, 1.5)") == md5('"1","1.50"')


def test_bigquerys_remedy_for_a_float_key_leaves_no_float_in_a_window(compiled):
    [sql] = [sql for sql in compiled["bigquery"] if "partition by" in sql and "`b`" in sql]
    assert re.findall(r"partition by (.*?)\s+order by", sql) == ["cast(_id as string)"]
    page = (ROOT / "docs" / "macros.md").read_text(encoding="utf-8")
    assert "`cast(price as string)`" in page
