"""Bad calls stop at compile time, with the macro, the argument and a way out."""

import json

import pytest
from jinja2 import Environment

from harness.project import ROOT
from suite.macros.support import Batch, bag, call, one_build

pytestmark = one_build("macro_arguments", "duckdb")

GOOD_CALLS = {
    "deduplicate": {"relation": "raw('t')", "key": "'k'", "order_by": "'_id'"},
    "drop_repeats": {"relation": "raw('t')", "key": "'k'", "order_by": "'_id'"},
    "flag_duplicates": {"relation": "raw('t')", "key": "'k'"},
    "losers": {"relation": "raw('t')", "key": "'k'", "order_by": "'_id'"},
    "exclude_losers": {"relation": "raw('t')", "losers": "raw('t')"},
    "distinct_rows": {"relation": "raw('t')"},
    "union_rows": {"relations": "[raw('t')]"},
    "intersect_rows": {"left": "raw('t')", "right": "raw('t')"},
    "except_rows": {"left": "raw('t')", "right": "raw('t')"},
    "semi_join": {"left": "raw('t')", "right": "raw('t')", "on": "'k'"},
    "anti_join": {"left": "raw('t')", "right": "raw('t')", "on": "'k'"},
    "row_digest": {"columns": "'k'"},
    "approx_distinct": {"columns": "'k'"},
}


def call_with(macro, arguments):
    return f"{macro}({', '.join(f'{name}={value}' for name, value in arguments.items())})"


BAD_CALLS = {
    "deduplicate(raw('t'), 'k', '_id', null_keys='kep')": "cannot be 'kep'. Did you mean 'keep'",
    "deduplicate(raw('t'), 'k', '_id', partition_by='k')": "`partition_by` is another name for `key`",
    "deduplicate(raw('t'), [], '_id')": "deduplicate: `key` is required",
    "deduplicate(raw('t'), k, '_id')": "deduplicate: `key` is an undefined Jinja variable",
    "deduplicate(raw('t'), '1, 2', '_id')": "deduplicate: `key` has the constant 1",
    """deduplicate(raw('t'), "'k'", '_id')""": "deduplicate: `key` has the constant 'k'",
    "deduplicate(raw('t'), '*', '_id')": "deduplicate: `key` cannot be *",
    "deduplicate(raw('t'), 'k,', '_id')": "deduplicate: `key` has an empty term",
    "deduplicate(raw('t'), 'k', 'lower(k')": "deduplicate: `order_by` has an unbalanced bracket",
    "deduplicate(raw('t'), partition_by='kk', order_by='k')": "deduplicate: `partition_by` names kk",
    "deduplicate(7, 'k', '_id')": "deduplicate: `relation` must be a ref, a source",
    "flag_duplicates(raw('t'), 'k', flag_column='K')": "flag_duplicates: `flag_column` is K, which",
    "flag_duplicates(raw('t'), 'k', flag_column='a, b')": "`flag_column` must be one name",
    "flag_duplicates(raw('t'), 'k', within='id')": "Did you mean '_id'",
    "flag_duplicates(raw('t'), 'k', local=true)": "dedup_stream.flag",
    "losers(raw('t'), 'k', 'k', id='_id + 1')": "losers: `id` takes column names",
    "losers(raw('t'), 'k', 'k', carry='kk')": "losers: `carry` names kk",
    "exclude_losers(raw('t'), raw('t'), id='id')": "exclude_losers: `id` names id",
    "distinct_rows(raw('t'), [])": "distinct_rows: `columns` lists no column",
    "union_rows(raw('t'))": "union_rows: `relations` must be a list",
    "union_rows(raw('t'), raw('t'))": "union_rows: `relations` must be a list",
    "union_rows([raw('t'), 'some_cte'])": "union_rows cannot look up the columns of some_cte",
    "except_rows(raw('t'), ref('inlined'))": "Pass `columns`",
    "except_rows(raw('t'), raw('t'), all='false')": "except_rows: `all` must be true or false",
    "intersect_rows(raw('t'), raw('t'), columns='kk')": "intersect_rows: `columns` names kk",
    "semi_join(raw('t'), raw('t'), 'k = _id')": "semi_join: `on` takes columns, not the condition",
    "anti_join(raw('t'), raw('t'), {'k': 'k, _id'})": "anti_join: `on` must map each column",
    "row_digest('k', '_id')": "row_digest got too many arguments",
}
GAP = "at='t', gap='5 seconds'"
BAD_CALLS |= {
    "deduplicate(raw('t'), 'k', at='t')": "deduplicate: `at` and `gap` go together",
    "flag_duplicates(raw('t'), 'k', gap='5 seconds')": "flag_duplicates: `at` and `gap` go together",
    "deduplicate(raw('t'), 'k', at='kk', gap='5 seconds')": "deduplicate: `at` names kk",
    "deduplicate('c', 'k', at='t, u', gap='5 seconds')": "`at` must be one column or expression",
    "deduplicate('c', 'k', at='t desc', gap='5 seconds')": "with no direction",
    "deduplicate('c', 'k', at='now()', gap='5 seconds')": "`at` has the constant now()",
    f"deduplicate('c', 'k, T', {GAP})": "`at` is T, by which rows are also grouped",
    f"flag_duplicates('c', 'k', within='t', {GAP})": "`at` is t, by which rows are also grouped",
    "deduplicate('c', 'k', at='t', gap=5)": "`gap` must be a whole number and a unit",
    "deduplicate('c', 'k', at='t', gap='-5 seconds')": "`gap` must be a whole number and a unit",
    "deduplicate('c', 'k', at='t', gap='1 month')": "`gap`: its unit cannot be 'month'",
    "flag_duplicates(raw('t'), 'k', within='5 seconds')": "pass `at` and `gap`",
    "losers(raw('t'), '1 + 1', 'k')": "losers: `key` has the constant 1 + 1",
    "deduplicate(raw('t'), 'current_date', 'k')": "deduplicate: `key` has the constant current_date",
    "semi_join(raw('t'), raw('t'), 'abs(1)')": "semi_join: `on` has the constant abs(1)",
}
CONSTANTS = [
    "interval '5 seconds'",
    "INTERVAL '5' SECOND",
    "interval 5 minutes",
    "interval (5) day",
    "'5 seconds'::interval",
    "cast('5' as decimal(10, 2))",
    "to_seconds(5)",
    "timestamp with time zone '2024-01-01 00:00:00+00'",
    "date_trunc('day', now()) - interval '1 day'",
    "lower('shop' || 'k')",
    "(1e3)",
    "case when true then 1 end",
    "$$k$$",
    "[1, 2]",
]
for constant in CONSTANTS:
    BAD_CALLS[f"""flag_duplicates(raw('t'), 'k', within="{constant}")"""] = (
        f"`within` has the constant {constant},"
    )
# Each reads a column, though some look like a part of a constant.
VARYING = [
    "day",
    "interval",
    "date",
    "end",
    "e",
    "x1",
    "größe",
    "current_shop",
    '"5"',
    "1 + second",
    "random()",
]
VARYING += ["cast(date as date)", "date - interval 1 day", "time::time", "coalesce(k, 'a')", "s.year", "#1"]
for macro, good in GOOD_CALLS.items():
    for name in good:
        rest = {other: value for other, value in good.items() if other != name}
        BAD_CALLS[call_with(macro, rest)] = f"{macro}: `{name}` is required"
        misspelt = call_with(macro, {**rest, name + "x": good[name]})
        BAD_CALLS[misspelt] = f"{macro} has no argument '{name}x'. Did you mean '{name}'?"
MODELS = {text: f"bad_{i}" for i, text in enumerate(BAD_CALLS)}


@pytest.fixture(scope="module")
def batch(fresh_project, engine_name):
    batch = Batch(fresh_project(engine_name))
    batch.table("t", {"_id": "integer", "k": "integer"}, [(1, 1), (2, 1)])
    batch.model("inlined", "{{ config(materialized='ephemeral') }} select 1 as _id, 1 as k")
    # Most of these would stop dbt while it parses. Put off until the run, each fails its own model.
    for text, name in MODELS.items():
        parents = "{% do raw('t') %}{% do ref('inlined') %}"
        batch.model(name, parents + "{% if execute %}" + call(text) + "{% endif %}")
    batch.macro("by_rowid", "deduplicate(raw('t'), 'k', 'rowid desc')")
    varying = f"{{% do dbt_dedup.flag_duplicates('c', 'k', within={VARYING}) %}}"
    batch.model("varying", "{% if execute %}" + varying + "{% endif %} select 1 as accepted")
    return batch.run()


@pytest.mark.parametrize(("text", "message"), BAD_CALLS.items(), ids=list(BAD_CALLS))
def test_a_bad_call_is_explained(batch, text, message):
    error = batch.error(MODELS[text])
    assert "Compilation Error" in error
    assert message in error


def test_a_column_that_the_engine_does_not_list_is_accepted(batch):
    assert batch.rows("by_rowid") == bag([(2, 1)])


def test_a_column_is_never_taken_for_a_constant(batch):
    assert batch.rows("varying") == bag([(1,)])


def test_dbt_docs_describe_every_macro_and_argument(batch):
    batch.project.dbt("parse", "--write-json")
    manifest = json.loads((batch.project.directory / "target" / "manifest.json").read_text())
    files = [file for folder in ("rows", "sets") for file in (ROOT / "macros" / folder).glob("[!_]*.sql")]
    assert {file.stem for file in files} == set(GOOD_CALLS)
    for name in GOOD_CALLS:
        macro = manifest["macros"][f"macro.dbt_dedup.{name}"]
        signature = Environment(extensions=["jinja2.ext.do"]).parse(macro["macro_sql"]).body[0].args
        assert macro["description"]
        assert [a["name"] for a in macro["arguments"] if a["description"]] == [a.name for a in signature]
