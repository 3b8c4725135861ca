"""What `changes` sends, and how it and `history` meet mistakes and dbt's features."""

import shutil
from collections import Counter

import pytest

from harness.orders import COLUMNS, KEEP_LATEST, day

TOMBSTONES = {**KEEP_LATEST, "deleted_when": "op = 'd'"}
CHANGES = "{{ dbt_dedup.changes(ref('orders'), since=this) }}"
HOOK = "{{ dbt_dedup.drop_deleted() }}"
CONFIG = f"{{{{ config(materialized='incremental', unique_key='k', post_hook='{HOOK}') }}}}\n"
HISTORY = "{{ config(materialized='table') }}{{ dbt_dedup.history(ref('orders')) }}"


@pytest.fixture
def built(orders):
    orders.model("orders", TOMBSTONES)
    orders.project.model("mart", CONFIG + CHANGES)
    orders.load((1, 1, 1), (2, 2, 2), (3, 3, 3), (4, 9, 9))
    orders.run("--write-json")
    return orders


@pytest.mark.parametrize("materialized", ["dedup_view", "dedup_table"])
def test_an_ordinary_day_sends_what_it_touched_and_a_rare_one_everything(orders, engine, materialized):
    def sent():
        orders.run()
        rows = engine.rows("feed where _dedup_position > (select position from seen)", "k, _dedup_deleted")
        engine.query("update seen set position = (select coalesce(max(_dedup_position), '') from feed)")
        return sorted(rows)

    orders.model("orders", TOMBSTONES, materialized)
    orders.project.model("feed", "{{ config(materialized='incremental') }}" + CHANGES)
    engine.create("seen", {"position": "varchar"}, [("",)])
    assert sent() == []
    orders.load((1, 1, 1), (2, 2, 2), (3, 3, 3), (4, 9, 9))
    assert sent() == [(k, False) for k in (1, 2, 3, 4)]
    assert sent() == []
    orders.load((1, 10, 10, 0, "d"), (2, 2, 10), (5, 10, 10))
    engine.insert("orders_raw", [orders.row(6, 10, 99999)])
    assert sent() == [(1, True), (2, False), (5, False)]

    engine.query("delete from orders_raw where k = 3")
    assert sent() == [(1, True), (2, False), (3, True), (4, False), (5, False)]
    orders.load((4, 11, 11))
    assert sent() == [(4, False)]


def test_mistakes_are_named_with_their_fix(built, engine):
    project = built.project
    columns = "select k, _dedup_deleted from (" + CHANGES + ") as changed"
    project.model("unmarked", CONFIG + columns)
    project.model(
        "ungrouped", CONFIG + columns.replace("this", "this, by='op'").replace("k,", "k, _dedup_position,")
    )
    project.dbt("run")
    project.model("misspelt", CHANGES.replace("this", "this, by='vrsion'"))
    project.model("text", CHANGES.replace("this", "'mart'"))
    project.model("plain", "{{ dbt_dedup.history(ref('mart')) }}")
    project.model("passing", "{{ config(materialized='ephemeral') }}" + CHANGES)
    project.model("on_passing", "select * from {{ ref('passing') }}")
    built.model("marked", TOMBSTONES, sql="select *, false as _dedup_deleted from {{ ref('orders') }}")
    project.model("doubled", CHANGES.replace("orders", "marked"))
    outcome = project.refused("run")
    assert "in an ephemeral model, which stores nothing" in outcome.log
    assert "Put it in that model's exclude_columns" in outcome.message("doubled")
    assert "max(_dedup_position) as _dedup_position, and run the model once" in outcome.message("unmarked")
    assert "needs the column 'op' in ungrouped" in outcome.message("ungrouped")
    assert "Did you mean 'version'?" in outcome.message("misspelt")
    assert "as in since=this" in outcome.message("text")
    assert "plain: history needs a ref to a dedup_view" in outcome.message("plain")
    project.dbt("compile", "--select", "unmarked")

    built.load((None, 10, 10))
    assert "unique_key" not in built.run("--select", "orders", "mart").log
    assert 'row_digest(["k"])' in built.run("--select", "mart").log

    engine.query("delete from orders_dedup_covered_to")
    assert "watermark of orders is missing" in project.refused("run", "--select", "mart").message("mart")


def test_an_engine_that_would_only_append_is_refused(built):
    traits = "dict(dbt_dedup.duckdb__traits(), appends_by_default=true)"
    built.project.write(
        "macros/traits.sql", f"{{% macro duckdb__traits() %}}{{{{ return({traits}) }}}}{{% endmacro %}}"
    )
    built.project.configure(
        dispatch=[{"macro_namespace": "dbt_dedup", "search_order": ["shop", "dbt_dedup"]}]
    )
    assert "incremental_strategy='delete+insert'" in built.project.refused("run", "--select", "mart").log


def test_a_mart_recovers_from_rows_that_left_raw_for_a_moment(built, engine):
    built.load((3, 10, 10), (1, 10, 10, 0, "d"))
    built.run("--select", "orders")
    engine.query("create table away as from orders_raw where k = 3; delete from orders_raw where k = 3")
    built.project.dbt("run", "--select", "mart")
    engine.query("insert into orders_raw from away")
    built.run()
    assert built.ids("mart") == built.ids("orders") == [2, 4, 5]


def test_they_compile_before_the_parent_is_built_and_run_empty(orders, engine):
    project = orders.project
    orders.model("orders", TOMBSTONES)
    orders.load((1, 1, 1), (2, 2, 2))
    project.model("mart", CONFIG + CHANGES)
    project.model("versions", HISTORY)
    compiled = project.dbt("compile").nodes["mart"].node.compiled_code
    assert set(engine.relations()) == {"orders_raw"}

    project.dbt("run", "--empty")
    assert engine.columns("mart") == [*engine.columns("orders"), "_dedup_deleted", "_dedup_position"]
    assert engine.columns("versions") == [*engine.columns("orders"), "_dedup_valid_from", "_dedup_valid_to"]
    assert engine.rows("mart") == engine.rows("versions") == []

    orders.run()
    project.dbt("run", "--empty", "--select", "mart")
    assert orders.ids("mart") == [1, 2]
    with pytest.raises(Exception, match="compile again"):
        engine.query(compiled)


def test_a_deferred_model_is_followed_and_then_its_own_build(built, engine):
    project, state = built.project, built.project.directory / "state"
    state.mkdir()
    shutil.copy(project.directory / "target" / "manifest.json", state)
    project.model("versions", HISTORY)
    project.configure(models={"shop": {"+schema": "dev"}})
    deferred = ["run", "--select", "mart", "versions", "--defer", "--state", str(state)]
    project.dbt(*deferred)
    assert built.shown("analytics_dev.mart") == built.shown("analytics_dev.versions") == built.shown("orders")

    engine.query("delete from orders_raw where k = 1")
    project.dbt("run")
    assert built.ids("analytics_dev.mart") == [2, 3, 4]


def test_a_unit_tests_fixture_stands_for_the_model(built):
    project = built.project
    project.model("versions", HISTORY)
    given = [{"input": "ref('orders')", "rows": [{"k": 7}, {"k": 8}]}]
    tests = [
        {
            "model": "mart",
            "overrides": {"macros": {"is_incremental": False}},
            "row": {"_dedup_deleted": False},
        },
        {"model": "versions", "row": {"_dedup_valid_to": None}},
    ]
    for test in tests:
        row = test.pop("row")
        test.update(
            name=f"of_{test['model']}", given=given, expect={"rows": [{"k": k, **row} for k in (7, 8)]}
        )
    project.yaml("models/units.yml", {"unit_tests": tests})
    project.dbt("run", "--select", "versions")
    outcome = project.dbt("test", "--select", "test_type:unit")
    assert [outcome.status(test["name"]) for test in tests] == ["pass", "pass"]


def test_history_lists_only_what_was_shown(orders, engine):
    orders.model("orders", {**TOMBSTONES, "order_by": "version desc", "null_keys": "keep"})
    orders.project.model("versions", HISTORY)
    orders.load((1, 1, 1, 5), (1, 1, 2, 4), (1, 1, 3, 6, "d"), (1, 1, 4, 7), (1, 1, 4, 8))
    orders.load((None, 1, 1, 1), (None, 1, 2, 2))
    engine.insert("orders_raw", [orders.row(1, 1, 99999, 9)])
    orders.run()
    assert engine.columns("versions")[: len(COLUMNS)] == list(COLUMNS)
    assert Counter(engine.rows("versions", "_id, _dedup_valid_from, _dedup_valid_to")) == Counter(
        [(1, day(1), day(3)), (5, day(4), None), (6, day(1), None), (7, day(2), None)]
    )
