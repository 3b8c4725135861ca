"""Runs on Trino that are killed, or overtaken by another."""

import itertools
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.days import HISTORY, load_day
from harness.orders import KEEP_FIRST, KEEP_LATEST, day
from suite.trino.support import ON_TRINO, in_flight, killed_at, read, reading, tapped

pytestmark = ON_TRINO
KINDS = ["dedup_view", "dedup_table"]


def start_with(orders, kind):
    orders.load(*HISTORY)
    orders.model("x", KEEP_LATEST, kind)
    orders.run()


def nth_write(number):
    """Upkeep changes no row, so that of the live losers stands for all."""
    writes = itertools.count(1)
    return lambda sql: not re.search(r'(?<!_live") execute', sql) and next(writes) == number


def matching(pattern):
    return re.compile(pattern).search


def other_run(project):
    """dbt in a process of its own."""
    arguments = project.arguments("run", "--target-path", "other_target")
    command = [Path(sys.executable).with_name("dbt"), *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.parametrize(("kind", "step"), [("dedup_view", 1), ("dedup_table", 1), ("dedup_view", 3)])
@pytest.mark.on_demand(1)
def test_a_kill_before_each_write_of_a_day(orders, project, kind, step):
    """Each run meets a new day and what the last one left, and gets `step` writes further."""
    start_with(orders, kind)
    states = [orders.shown("x")]
    for number in itertools.count(1):
        load_day(orders, 10 + number)
        states.append(orders.expected(KEEP_LATEST, day(10.1 + number)))
        if not killed_at(project, nth_write(number * step)):
            break
        # A table may be ahead of its watermark.
        allowed = states if kind == "dedup_table" else [orders.expected(KEEP_LATEST, orders.watermark("x"))]
        assert orders.shown("x") in allowed, number
    assert number * step > 6
    assert orders.shown("x") == states[-1]
    assert not [outcome.log for _, outcome in project.outcomes if "rebuilding" in outcome.log]


@pytest.mark.parametrize(
    ("kind", "fatal"),
    [
        pytest.param("dedup_view", r"create or replace view", marks=pytest.mark.on_demand),
        ("dedup_view", r'create or replace table \S+_dup_live" as'),
        pytest.param("dedup_table", r"rename to", marks=pytest.mark.on_demand),
    ],
)
def test_a_kill_in_the_swap_of_a_rebuild(orders, project, engine, kind, fatal):
    start_with(orders, kind)
    rules = [orders.expected(rule, day(10)) for rule in (KEEP_LATEST, KEEP_FIRST)]
    orders.model("x", KEEP_FIRST, kind)
    assert killed_at(project, matching(fatal))
    if kind == "dedup_view":
        assert orders.shown("x") in rules
    else:
        assert "does not exist" in str(read(engine, "x"))
    orders.run()


@pytest.mark.parametrize(
    ("kind", "late", "error"),
    [
        pytest.param("dedup_view", r"update \S+_ledger", "another run has taken over", id="ledger"),
        pytest.param("dedup_view", r"merge into \S+_live", "_stage' does not exist", id="live"),
        pytest.param("dedup_table", r'merge into \S+"x"', "_stage' does not exist", id="table"),
    ],
)
@pytest.mark.on_demand("dedup_view")
def test_a_stalled_run_stops_when_another_has_taken_over(orders, project, kind, late, error):
    start_with(orders, kind)
    load_day(orders, 11)
    is_late, overtaken = matching(late), []

    def tap(sql, send):
        if is_late(sql) and not overtaken:
            load_day(orders, 12)
            overtaken.append(other_run(project).communicate()[0])
        send(sql)

    with tapped(tap):
        assert error in project.refused("run").message("x")
    assert "Completed successfully" in overtaken[0]
    assert orders.shown("x") == orders.expected(KEEP_LATEST, day(12.1))


@pytest.mark.parametrize(
    ("kind", "held", "release_before"),
    [
        pytest.param("dedup_view", r"(merge into|table) \S+_dup_live", None, id="live"),
        pytest.param("dedup_view", r"(merge into|table) \S+_dedup_ledger", None, id="ledger"),
        pytest.param("dedup_view", r"(?<!drop) table \S+_dedup_stage", r"_dedup_suspects", id="stage"),
        pytest.param("dedup_table", r'merge into \S+"x"', None, id="table"),
    ],
)
@pytest.mark.on_demand(r"(merge into|table) \S+_dedup_ledger", r"_dedup_suspects", "dedup_table")
def test_a_write_that_passed_the_fence_cannot_commit_over_a_later_run(
    orders, project, engine, kind, held, release_before
):
    start_with(orders, kind)
    load_day(orders, 11)
    errors = []
    with ExitStack() as stack:
        release = stack.enter_context(in_flight(engine, killed_at(project, matching(held))))

        def tap(sql, send):
            if release_before and release_before in sql and not errors:
                errors.append(release())
            send(sql)

        load_day(orders, 12)
        with tapped(tap):
            project.dbt("run")
        [error] = errors or [release()]

    assert orders.shown("x") == orders.expected(KEEP_LATEST, day(12.1))
    assert re.search("conflict|already exists|Failed to commit", str(error)), error


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.on_demand("dedup_view")
def test_two_runs_at_once(orders, project, engine, kind):
    start_with(orders, kind)
    load_day(orders, 11)
    states = [orders.expected(KEEP_LATEST, day(number)) for number in (10, 11.1)]

    with reading(engine, "x") as answers:
        logs = [run.communicate()[0] for run in [other_run(project), other_run(project)]]

    assert any("Database Error" in log for log in logs), "the runs did not overlap"
    assert all(answer in states for answer in answers["x"])
    assert "rebuilding" not in orders.run().log
