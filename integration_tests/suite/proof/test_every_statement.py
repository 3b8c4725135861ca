"""A run on DuckDB is killed at each of its statements: one copy of a model per statement.

Kills between the same two commits leave the same state behind. So by default only the last of them
is tried, and DEDUP_EVERY_KILL=1 tries them all.
"""

import copy
import os
from dataclasses import replace

import pytest

from suite.proof.machine import Machine
from suite.proof.modes import NO_TRANSACTIONS, TRANSACTIONS
from suite.proof.rule import Rule, Tuning
from suite.proof.tap import Kill

OUTSIDE = Rule(tombstones=True)
INSIDE = replace(OUTSIDE, key=("k", "event_at"))
TABLE = replace(OUTSIDE, table=True)
KEEP_FIRST = ("_ingested_at", "asc")


def prepare(project, mode, rule):
    """A built model whose next run has to freeze, repair a backfill and a delete, and refresh."""
    first = [(1, 5, 1, "u"), (2, 5, 1, "u"), (3, 4, 1, "u"), (4, 1, 1, "u"), (None, None, 1, "u")]
    second = [(1, 6, 2, "u"), (4, 2, 2, "u"), (5, 0, 1, "u"), (6, 6, 1, "u"), (6, 6, 1, "u"), (7, 6, 1, "u")]
    third = [(2, 8, 2, "u"), (3, 7, 2, "d"), (5, 3, 2, "u"), (1, 0, 3, "u"), (None, None, 2, "u")]
    machine = Machine(project, mode)
    machine.add_models({0: (rule, Tuning(live_days=2, batch_rows=8))})
    machine.write(("load", first), ("load", second))
    machine.run()
    machine.write(("delete", 0), ("load", third, 3))
    return machine


def prepare_light_run(project, mode, rule):
    """A model with history, whose next run is light. Its new rows beat old ones, and each other."""
    first = [(1, 5, 1, "u"), (2, 5, 1, "u"), (2, 5, 2, "u"), (3, 0, 1, "u"), (4, 0, 1, "u"), (4, 0, 2, "u")]
    second = [(1, 0, 2, "u"), (3, 1, 2, "d"), (4, 1, 3, "u"), (5, 0, 1, "u"), (5, 0, 2, "u")]
    machine = Machine(project, mode)
    machine.add_models({0: (rule, Tuning(audit_days=1))})
    machine.write(("load", first))
    machine.run()
    machine.write(("load", second))
    return machine


def clone(machine):
    """Adds a copy of model 0, and returns its number."""
    engine, original, number = machine.project.engine, machine.subjects[0], len(machine.subjects)
    name = f"m{number}"
    for relation, kind in sorted(original.relations().items(), key=lambda item: item[1]):
        if kind == "table":
            engine.query(f"create table {relation.replace(original.name, name)} as select * from {relation}")
        else:
            sql = engine.scalar(f"select sql from duckdb_views() where view_name = '{relation}'")
            engine.query(sql.replace(original.name, name))
    # A ledger that names another model would make the next run an audit.
    renamed = f"""replace(definition, '"{original.name}"', '"{name}"')"""
    engine.query(f"update {name}_dedup_ledger set definition = {renamed}")
    subject = copy.deepcopy(original, {id(machine.project): machine.project, id(engine): engine})
    subject.name = name
    machine.adopt(number, subject)
    return number


@pytest.mark.slow(TRANSACTIONS)
@pytest.mark.parametrize("mode", [TRANSACTIONS, NO_TRANSACTIONS], ids=str)
@pytest.mark.parametrize(
    ("rule", "change"),
    [
        pytest.param(OUTSIDE, {}, id="view, seam outside the key"),
        pytest.param(INSIDE, {}, id="view, seam in the key"),
        pytest.param(OUTSIDE, {"order": KEEP_FIRST}, id="view rebuilt", marks=pytest.mark.slow),
        pytest.param(TABLE, {}, id="table"),
        pytest.param(
            INSIDE, {"table": True, "key": TABLE.key}, id="view rebuilt as a table", marks=pytest.mark.slow
        ),
    ],
)
def test_a_kill_at_any_statement_harms_no_reader_and_the_next_run_recovers(project, mode, rule, change):
    machine = prepare(project, mode, rule)
    machine.change_rules({0: change})

    kill_at_each_statement(machine)


@pytest.mark.slow(TRANSACTIONS, INSIDE)
@pytest.mark.parametrize("mode", [TRANSACTIONS, NO_TRANSACTIONS], ids=str)
@pytest.mark.parametrize(
    "rule", [OUTSIDE, INSIDE, TABLE], ids=["view, seam outside the key", "view, seam in the key", "table"]
)
def test_a_kill_at_any_statement_of_a_light_run_harms_no_reader(project, mode, rule):
    machine = prepare_light_run(project, mode, rule)

    whole = kill_at_each_statement(machine)

    assert whole.is_light
    assert machine.tally["killed light runs"]


def kill_at_each_statement(machine):
    """Returns the tap of the run that was not killed."""
    project, whole = machine.project, clone(machine)
    machine.run(only=[whole])
    tap = machine.taps[whole]
    statements, commits = (
        range(tap.sent) if os.environ.get("DEDUP_EVERY_KILL") else tap.committing,
        tap.commits,
    )

    kills = {clone(machine): Kill(statements=number) for number in statements}
    machine.run(kills, only=kills)
    assert [(tap.killed, tap.sent) for tap in machine.taps.values()] == [(True, n) for n in statements]

    survivors = {tap.commits: number for number, tap in machine.taps.items()}
    assert set(range(commits)) <= set(survivors)
    machine.run(only=survivors.values())
    for survivor in survivors.values():
        assert sorted(project.engine.rows(f"m{survivor}", "_id")) == sorted(
            project.engine.rows(f"m{whole}", "_id")
        )
    return tap
