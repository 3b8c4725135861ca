"""What `dedup_explain`, `duplicates`, `versions`, previews and unit tests say of change data."""

import re
from collections import Counter

import duckdb
import pytest

from harness.orders import model_sql
from suite.change_data.support import (
    FILL,
    GENERATIONS,
    PLACEHOLDER,
    PLACEHOLDERS,
    SELECT_ALL,
    TRUNCATES,
    WHOLE_ROWS,
    event,
    hour,
)

SPAN = "_dedup_valid_from, _dedup_valid_to"


def test_explain_and_duplicates_agree_with_the_filled_row(log, project, engine):
    def explained(key):
        said = project.dbt("run-operation", "dedup_explain", "--args", f"{{model: x, key: {{k: {key}}}}}").log
        return [
            (int(id), text) for id, text in re.findall(r"^  _id = (\d+).*: (.*)$", said, re.MULTILINE)
        ], said

    log.model("x", FILL, TRUNCATES, GENERATIONS)
    project.model("losers", "{{ dbt_dedup.duplicates(ref('x')) }}")
    log.load(event(1, 1, 1, "truncated", sync=1), event(1, 3, 2, "outdated", sync=1))
    log.load(event(None, 2, op="t"), event(1, 5, 10, "old", sync=2), event(1, 4, 10, "new", sync=2))
    log.load(event(1, 6, None, "new", sync=2), event(1, 7, sync=2))
    log.run()
    assert log.values("x") == [(1, 10, "new")]

    lines, said = explained(1)
    assert [id for id, _ in lines[:4]] == [7, 6, 4, 5], said
    assert dict(lines) == {
        7: "wins since 2024-01-01 03:00:00 UTC",
        6: "lost on arrival, and gives b",
        4: "lost at 2024-01-01 03:00:00 UTC, and gives a",
        5: "lost on arrival",
        1: "ended by a truncate that was loaded at 2024-01-01 02:00:00 UTC",
        2: "ended by a later generation that was complete at 2024-01-01 03:00:00 UTC",
    }
    assert "Readers get 1 row: _id = 7." in said
    assert explained("null")[0] == [(3, "marks a truncate")]

    assert sorted(engine.rows("losers", "_id, _dedup_winner_id, _dedup_differs_in")) == [
        (4, 7, "lsn, b, changed_at"),
        (5, 7, "lsn, changed_at"),
        (6, 7, "lsn, a, changed_at"),
    ]


def test_versions_track_the_payload_and_never_run_backwards(log, project, engine):
    def at(time, *arguments, **more):
        return {**event(*arguments, **more), "changed_at": time and hour(time)}

    def spans(relation, key):
        return Counter(engine.rows(f"{relation} where k = {key}", f"a, lsn, {SPAN}"))

    log.model("x")
    project.model("by_default", "{{ dbt_dedup.versions(ref('x'), 'changed_at') }}")
    project.model("by_a", "{{ dbt_dedup.versions(ref('x'), 'changed_at', track='a') }}")
    log.load(event(1, 1, 5, "x"), at(5, 2, 1, 1), at(3, 2, 2, 2), at(7, 2, 3, 3))
    log.load(event(1, 2, 5, "x"), event(1, 3, 5, "y"), event(1, 4, op="d"), event(1, 5, 5, "y"))
    log.load(at(None, 3, 1, 1), at(4, 3, 2, 2), at(None, 3, 3, 3))
    log.run()

    assert engine.columns("by_a") == [*engine.columns("x"), *SPAN.split(", ")]
    assert spans("by_default", 1) == Counter(
        [(5, 2, hour(1), hour(3)), (5, 3, hour(3), hour(4)), (5, 5, hour(5), None)]
    )
    assert spans("by_a", 1) == Counter([(5, 3, hour(1), hour(4)), (5, 5, hour(5), None)])
    assert spans("by_a", 2) == Counter(
        [(1, 1, hour(5), hour(5)), (2, 2, hour(5), hour(7)), (3, 3, hour(7), None)]
    )
    assert spans("by_a", 3) == Counter(
        [(1, 1, None, hour(4)), (2, 2, hour(4), hour(4)), (3, 3, hour(4), None)]
    )

    log.load(at(None, 4, 1, 1), at(None, 4, 2, 2))
    log.run("--select", "x")
    with pytest.raises(duckdb.Error, match="neither its rows nor what ends it have a changed_at"):
        engine.rows("by_a")


def test_previews_and_unit_tests_give_the_rows_of_the_table(log, project):
    log.load(event(9, 1, 9, "truncated", sync=2), event(None, 2, op="t"), event(8, 3, 8, "outdated", sync=1))
    log.load(event(1, 5, None, "x", sync=2), event(1, 4, 10, sync=2), event(1, 6, None, PLACEHOLDER, sync=2))
    log.load(event(2, 4, 20, "y", sync=2), event(2, 5, op="d", sync=2), event(2, 6, None, "z", sync=2))
    last_line = SELECT_ALL + "\n{{ dbt_dedup.survivors() }}"
    columns = "_id, k, lsn, op, a, b, sync, _ingested_at"
    listed = (
        f"{{% call dbt_dedup.survivors(columns='{columns}') %}}"
        f"select {columns} from {{{{ ref('fleeting') }}}}{{% endcall %}}"
    )
    models = {
        "conditions": (PLACEHOLDERS, last_line, "x"),
        "everything": ({"fill": "all"}, last_line, PLACEHOLDER),
        "listed": ({"fill": "all"}, listed, PLACEHOLDER),
    }
    project.model("fleeting", "{{ config(materialized='ephemeral') }}" + SELECT_ALL)
    tests = []
    for name, (fill, sql, b) in models.items():
        project.model(name, model_sql(WHOLE_ROWS | TRUNCATES | GENERATIONS | fill, "dedup_table", sql))
        rows = [{"k": 1, "a": 10, "b": b}, {"k": 2, "a": None, "b": "z"}]
        given = [{"input": "source('raw', 'log')", "rows": log.loaded}]
        if sql == last_line:
            tests.append({"name": f"of_{name}", "model": name, "given": given, "expect": {"rows": rows}})
    project.yaml("models/units.yml", {"unit_tests": tests})

    assert len(project.dbt("test").nodes) == 2
    shown = project.dbt("show", "--select", *models)
    for name, (_, _, b) in models.items():
        rows = shown.nodes[name].agate_table.rows
        assert sorted((row["k"], row["a"], row["b"]) for row in rows) == [(1, 10, b), (2, None, "z")], name
