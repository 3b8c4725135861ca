"""dedup_status and dedup_explain."""

import re

import pytest

from harness.orders import COLUMNS, ENGINES, KEEP_LATEST, day
from suite.monitoring.fleet import ROWS, minutes_ago, row


def blocks(log):
    """The lines of dedup_status, by model and label."""
    found = re.findall(r"^(\S+) \(dedup_\w+\)\n((?:  .*\n?)+)", log, re.MULTILINE)
    return {name: dict(re.findall(r"  ([a-z ]+): +(.*)", lines)) for name, lines in found}


def explained(fleet, model, **key):
    outcome = fleet.operate("dedup_explain", model=model, key=key)
    assert outcome.success, outcome.log
    return outcome.log[outcome.log.index(f"{model}: RAW has") :].lower().splitlines()


def verdicts(lines):
    return [
        re.fullmatch(r"  _id = (\d+),.*: (.*)", line).groups() for line in lines if line.startswith("  _id")
    ]


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_status_and_explain(fleet, engine):
    hostile = "o'b\\'; {{ 1 }} --"
    rows = [*ROWS, row(9, 4, 9, 9.5, hostile), row(10, 4, 9, 9.5, hostile), row(11, None, 9, 9, "d")]
    fleet.add("orders", {**KEEP_LATEST, "deleted_when": "op = 'd'"}, rows=rows)
    fleet.add("copied", {**KEEP_LATEST, "key": ["op", "event_at"]}, "dedup_table", rows)
    fleet.add("unbuilt")
    fleet.project.dbt("run", "--exclude", "unbuilt")
    fleet.load("orders", row(20, 4, 2, minutes_ago(90)), row(21, 9, 10, minutes_ago(1)))

    status = blocks(fleet.project.dbt("run-operation", "dedup_status").log)
    orders = status["orders"]
    assert orders["watermark"].startswith(str(day(10)))
    assert orders["seam"].startswith(str(day(8)))
    assert orders["lag"].startswith("1:3")
    assert orders["withheld rows"] == "2"
    assert orders["losers"] == "5 of 11 covered rows (45.45%)"
    assert orders["blind partitions"].startswith(f"1, from {day(2)}")
    assert [status["copied"][label] for label in ("lag", "withheld rows", "losers", "blind partitions")] == [
        "0:00:00",
        "0",
        "4 of 11 covered rows (36.36%)",
        "0",
    ]
    assert "has not been built" in status["unbuilt"]["problem"]

    lines = explained(fleet, "orders", k=4)
    assert [(id, verdict[:27]) for id, verdict in verdicts(lines)] == [
        ("7", "wins since 2024-01-10 00:00"),
        ("9", "lost at 2024-01-10 00:00:00"),
        ("10", "lost on arrival"),
        ("6", "lost at 2024-01-09 12:00:00"),
        ("20", "withheld, beyond the waterm"),
    ]
    assert "readers get 1 row: _id = 7." in lines

    lines = explained(fleet, "orders", k=None)
    assert verdicts(lines)[0][1].endswith("as a tombstone hides the key")
    assert "readers get 0 rows." in lines

    lines = explained(fleet, "copied", op=hostile, event_at=day(9))
    assert [id for id, _ in verdicts(lines)] == ["9", "10"]
    assert "readers get 1 row: _id = 9." in lines


def test_explain_shows_damage_and_refuses_bad_keys(fleet, engine):
    columns = {**COLUMNS, "event_at": "timestamptz"}
    fleet.add("orders", {**KEEP_LATEST, "key": ["k", "event_at"], "timezone": "Asia/Tokyo"}, columns=columns)
    fleet.project.dbt("run")
    engine.query("delete from orders_dup_hist")
    assert "readers get 2 rows: _id = 1; _id = 2." in explained(
        fleet, "orders", K="1", event_at="2024-01-01 09:00"
    )
    assert "raw has 0 rows" in explained(fleet, "orders", k=99, event_at=None)[0]

    fleet.refuses(
        {
            "dedup_explain('orders', {'k': 1})": "'key' has no value for the key column 'event_at'",
            "dedup_explain('orders', {'k': 1, 'event': none})": "no key column. Did you mean 'event_at'?",
            "dedup_explain('orders', {'k': [1, 2]})": "must give one value for 'k'",
            "dedup_explain('orders', 1)": "a value for each key column, as in {k: ..., event_at: ...}",
            "dedup_explain('orders', keys={})": "has no argument 'keys'. Did you mean 'key'?",
            "dedup_status('order')": "'order' is no dedup_view or dedup_table. Did you mean 'orders'?",
        }
    )
