"""An expression key, excluded columns and helper_schema, with every test, operation and read."""

from collections import Counter

import pytest

from harness import oracle
from harness.orders import ENGINES, day, model_sql
from suite.monitoring.fleet import TESTS, data_test, failing

pytestmark = pytest.mark.on_demand("snowflake")
COLUMNS = {"_id": "integer", "email": "varchar", "shop": "integer", "plan": "integer"} | {
    "op": "varchar",
    "_ingested_at": "timestamp",
}
RULE = {"key": ["lower(email)", "shop"], "order_by": "_ingested_at desc", "deleted_when": "op = 'd'"} | {
    "live_window": "1 day",
    "helper_schema": "helpers",
}
KEEP = {"retention": "100 years", "on_purge": "keep"}
KINDS = {"view": ("dedup_view", {}), "table": ("dedup_table", {}), "kept": ("dedup_table", KEEP)}
HIDDEN = {
    "metadata": ["_id", "op", "_ingested_at"],
    "a part of the key": ["email", "op"],
    "the whole key": ["_id", "email", "shop", "op", "_ingested_at"],
}
ALL_TESTS = {**TESTS, "duplicate_density": {"max_share": 0.9}, "no_arbitrary_winner": {}} | {
    "duplicates_agree": {"columns": ["shop"]}
}
FIRST = [
    (1, "A@x", 1, 10, "u", 1),
    (2, "a@X", 1, 11, "u", 2),
    (3, "b@x", 1, 12, "u", 2),
    (4, None, 1, 13, "u", 3),
]
FIRST += [(5, "c@x", 1, 14, "u", 3), (6, "a@x", 2, 15, "u", 9)]
SECOND = [(7, "B@X", 1, 16, "u", 10), (8, "C@x", 1, 17, "d", 10), (9, None, 1, 18, "u", 11)]
MART = """
{{ config(materialized='incremental', unique_key='plan',
          incremental_strategy='delete+insert' if target.type == 'trino' else none,
          post_hook='{{ dbt_dedup.drop_deleted() }}') }}
{{ dbt_dedup.changes(ref('people'), since=this, by='plan') }}
"""


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize(("hidden", "kind"), [("a part of the key", "kept"), ("metadata", "view")])
@pytest.mark.slow
def test_everything_works_without_the_rules_columns(project, hidden, kind):
    try_everything(project, HIDDEN[hidden], *KINDS[kind])


@pytest.mark.parametrize(
    ("hidden", "kind"), [("metadata", "table"), ("the whole key", "table"), ("the whole key", "view")]
)
@pytest.mark.slow
def test_and_in_the_other_combinations(project, hidden, kind):
    try_everything(project, HIDDEN[hidden], *KINDS[kind])


def try_everything(project, hidden, materialized, extra):
    raw = []
    engine, shown = project.engine, [name for name in COLUMNS if name not in hidden]

    def load(rows):
        raw.extend(dict(zip(COLUMNS, (*row[:-1], day(row[-1])), strict=True)) for row in rows)
        engine.insert("people_raw", [row.values() for row in raw[-len(rows) :]])

    def check(relation="people", at=99):
        keyed = [{**row, "folded": row["email"] and row["email"].lower()} for row in raw]
        winners = oracle.winners(
            keyed, ["folded", "shop"], [("_ingested_at", "desc")], day(at), deleted=lambda r: r["op"] == "d"
        )
        assert Counter(engine.rows(relation, ", ".join(shown))) == Counter(
            tuple(r[c] for c in shown) for r in winners
        )

    def operate(operation, arguments=""):
        return project.dbt("run-operation", operation, "--args", f"{{model: people, {arguments}}}").log

    engine.create("people_raw", COLUMNS)
    project.sources("people_raw")
    settings = {**RULE, **extra, "exclude_columns": hidden}
    project.model(
        "people", model_sql(settings, materialized, "select * from {{ source('raw', 'people_raw') }}")
    )
    project.model("mart", MART)
    for read in ("history(ref('people'))", "duplicates(ref('people'))", "as_of(ref('people'), '2024-01-02')"):
        project.model("read_" + read.partition("(")[0], f"{{{{ dbt_dedup.{read} }}}}")
    tests = [data_test("people", test, arguments) for test, arguments in ALL_TESTS.items()]
    project.yaml("models/tests.yml", {"models": [{"name": "people", "data_tests": tests}]})
    load(FIRST)
    project.dbt("run", "--select", "people", "mart")
    load(SECOND)
    project.dbt("--warn-error", "build")

    assert [name.lower() for name in engine.columns("people")] == [*shown, "_dedup_finished_at"]
    assert not [name for name in engine.relations() if name.startswith("people_d")]
    for relation in ("people", "mart", "read_history where _dedup_valid_to is null"):
        check(relation)
    check("read_as_of", 2)
    assert sorted(engine.rows("read_duplicates", "plan, _dedup_winner_id")) == [
        (10, 2),
        (12, 7),
        (13, 9),
        (14, 8),
    ]
    key = "key: {lower(email): a@x, shop: 1}"
    assert "Readers get 1 row" in operate("dedup_explain", key)
    assert "4 of 9 covered rows" in operate("dedup_status")

    is_view = materialized == "dedup_view"
    doubling = "insert into people select * from people where plan = 11"
    engine.query(f"delete from {engine.schema}_helpers.people_dup_hist" if is_view else doubling)
    outcome = project.refused("test", "--select", "people__one_survivor_per_key", "people__reconciles")
    assert failing(outcome) == {"people": {"one_survivor_per_key", "reconciles"}}
    operate("dedup_repair")
    check()

    engine.query("delete from people_raw where _id <= 2")
    del raw[:2]
    operate("dedup_forget", key)
    check()


def test_changes_goes_by_the_columns_that_the_key_reads(project, engine):
    engine.create("people_raw", COLUMNS, [(*row[:-1], day(row[-1])) for row in FIRST[:3]])
    project.sources("people_raw")
    sql = "select * from {{ source('raw', 'people_raw') }}"
    project.model("people", model_sql(RULE, sql=sql))
    project.model("mart", MART.replace(", by='plan'", "").replace("'plan'", "['email', 'shop']"))
    project.dbt("run")
    engine.insert("people_raw", [(*SECOND[0][:-1], day(10))])
    project.dbt("run")
    assert sorted(engine.rows("mart", "email")) == [("B@X",), ("a@X",)]

    project.model("people", model_sql({**RULE, "exclude_columns": "email, shop"}, sql=sql))
    assert "needs the argument 'by', since people excludes its key" in project.refused("run").message("mart")
