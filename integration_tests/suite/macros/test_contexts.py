"""Every macro in every place where a model may use it, on every kind of input, under dbt's commands."""

import itertools
import re

import pytest

from suite.macros.support import ENGINES, Batch, bag, call, expand_sources

pytestmark = [pytest.mark.engines(*ENGINES), pytest.mark.on_demand("spark")]

COLUMNS = {"_id": "integer", "k": "integer"}
A = [(1, 1), (2, 1), (3, None)]
B = [(2, 1), (4, 4)]
# A call with its inputs left open, the rows that it gives, and their columns.
MACROS = {
    "deduplicate": ("deduplicate({a}, 'k', '_id desc')", A[1:], "_id k"),
    "flag": ("flag_duplicates({a}, '_id')", [(*row, 0) for row in A], "_id k duplicate_flag"),
    "losers": ("losers({a}, 'k', '_id')", [(2,)], "_id"),
    "exclude": ("exclude_losers({a}, {b})", [A[0], A[2]], "_id k"),
    "distinct": ("distinct_rows({a})", A, "_id k"),
    "union": ("union_rows([{a}, {b}]{columns})", [*A, B[1]], "_id k"),
    "intersect": ("intersect_rows({a}, {b}{columns})", [A[1]], "_id k"),
    "except": ("except_rows({a}, {b}, all=true{columns})", [A[0], A[2]], "_id k"),
    "semi": ("semi_join({a}, {b}, 'k')", A[:2], "_id k"),
    "anti": ("anti_join({a}, {b}, 'k')", A[2:], "_id k"),
}
NAMED = ", columns='_id, k'"
INPUTS = {
    "ref": {"a": "ref('built_a')", "b": "ref('built_b')", "columns": ""},
    "source": {"a": "raw('a')", "b": "raw('b')", "columns": ""},
    "ephemeral": {"a": "ref('inlined_a')", "b": "ref('inlined_b')", "columns": NAMED},
    "cte": {"a": "'cte_a'", "b": "'cte_b'", "columns": NAMED},
}
PLACES = ("body", "cte", "subquery")


def model_sql(macro, kind, place):
    sql = call(MACROS[macro][0].format(**INPUTS[kind]))
    ctes = [f"cte_{side} as (select * from {{{{ raw('{side}') }}}})" for side in "ab" if kind == "cte"]
    if place == "cte":
        ctes, sql = [*ctes, f"result as ({sql})"], "select * from result"
    elif place == "subquery":
        sql = f"select * from ({sql}) as result"
    return f"with {', '.join(ctes)} {sql}" if ctes else sql


def combinations(engine):
    """All of them on DuckDB. Elsewhere each macro follows a WITH clause, and takes one other in turn."""
    for (i, macro), (j, kind), (k, place) in itertools.product(*map(enumerate, (MACROS, INPUTS, PLACES))):
        if engine.name == "duckdb" or (j, k) == (i % 4, i % 3) or (kind, place) == ("cte", "body"):
            yield macro, kind, place


@pytest.fixture
def batch(project):
    batch = Batch(project)
    for side, rows in (("a", A), ("b", B)):
        batch.tiny_tables({side: (COLUMNS, rows)})
        batch.model(f"built_{side}", f"select * from {{{{ raw('{side}') }}}}")
        batch.model(
            f"inlined_{side}",
            f"{{{{ config(materialized='ephemeral') }}}} select * from {{{{ raw('{side}') }}}}",
        )
    return batch


def add_each_macro(batch, kind):
    for macro in MACROS:
        batch.model(f"with_{macro}", model_sql(macro, kind, "body"))
    return [f"with_{macro}" for macro in MACROS]


def test_each_macro_works_in_each_place_on_each_input(batch):
    models = {"_".join(combination): combination for combination in combinations(batch.engine)}
    for name, combination in models.items():
        batch.model(name, model_sql(*combination))
    batch.run()
    for name, (macro, _, _) in models.items():
        _, rows, columns = MACROS[macro]
        assert batch.rows(name) == bag(rows), name
        assert batch.columns(name) == columns.split(), name


def test_compile_needs_no_parents_and_empty_keeps_the_columns(batch):
    names = add_each_macro(batch, "ref")
    batch.run("compile")
    for name in names:
        assert "built_a" in batch.sql(name)
        assert not re.search(r"\n\s*\n\s*\n| \n", batch.sql(name)), batch.sql(name)
    assert set(batch.engine.relations()) == {"a", "b"}

    batch.run("run", "--empty")
    for name, (_, _, columns) in zip(names, MACROS.values(), strict=True):
        assert "limit 0" in batch.sql(name)
        assert batch.rows(name) == bag([])
        assert batch.columns(name) == columns.split()


def test_sample_filters_the_input_before_ranking(project):
    rows = [(1, 1, "2024-01-01"), (2, 1, "2024-02-01"), (3, 1, "2024-02-02")]
    project.engine.create("events", {**COLUMNS, "seen": "date"}, rows)
    table = {"name": "events", "config": {"event_time": "seen"}}
    source = {"name": "raw", "schema": project.engine.schema, "tables": [table]}
    project.yaml("models/sources.yml", {"version": 2, "sources": [source]})
    expected = {
        "deduplicate(raw('events'), 'k', 'seen')": [2],
        "losers(raw('events'), 'k', 'seen')": [3],
        "intersect_rows(raw('events'), raw('events'), all=true)": [2, 3],
    }
    for i, text in enumerate(expected):
        project.model(f"sampled_{i}", expand_sources(call(text)))
    project.dbt("run", "--sample", "{'start': '2024-01-15', 'end': '2024-03-01'}")
    for i, ids in enumerate(expected.values()):
        assert sorted(project.engine.rows(f"sampled_{i}", "_id")) == [(_id,) for _id in ids]


def test_unit_tests_run_on_their_own_rows_or_ask_for_columns(batch):
    def fixture(rows, columns):
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def unit_test(model, rows, columns, sql):
        sides = {"built_a": A, "built_b": B}
        given = [
            {"input": f"ref('{name}')", "rows": fixture(sides[name], COLUMNS)}
            for name in sides
            if name in sql
        ]
        return {
            "name": f"unit_{model}",
            "model": model,
            "given": given,
            "expect": {"rows": fixture(rows, columns)},
        }

    tests = []
    macros = list(MACROS) if batch.engine.name == "duckdb" else ["deduplicate", "except"]
    for macro in macros:
        text, rows, columns = MACROS[macro]
        sql = call(text.format(**INPUTS["ref"] | {"columns": NAMED}))
        batch.model(f"with_{macro}", sql)
        tests.append(unit_test(f"with_{macro}", rows, columns.split(), sql))
    batch.model("unnamed", sql := model_sql("intersect", "ref", "body"))
    tests.append(unit_test("unnamed", [], [], sql))
    batch.project.yaml("models/unit_tests.yml", {"unit_tests": tests})

    # The parents are empty, so only the fixtures can give the expected rows.
    batch.run("run", "--empty").run("test")
    for macro in macros:
        assert batch.outcome.status(f"unit_with_{macro}") == "pass", batch.outcome.message(
            f"unit_with_{macro}"
        )
    assert "Pass `columns`" in batch.error("unit_unnamed")
