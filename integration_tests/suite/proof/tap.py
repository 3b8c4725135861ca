"""Stands between dbt and the engine, to watch a run's statements, and to stall or kill it at one."""

import re
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest import mock

import duckdb
from dbt.adapters.sql import SQLConnectionManager
from dbt_common.exceptions import DbtRuntimeError

from harness.speed import quick_dbt

COMMENT = re.compile(r"/\*.*?\*/|--[^\n]*", re.DOTALL)
# The adapter lists constraints once per invocation, on the connection of whichever model is first.
ADAPTERS_OWN = "duckdb_constraints()"
PRIVATE = re.compile(r"(select|with|describe|explain|show|alter session|create (or replace )?temp(orary)?)\b")
DML = re.compile(r"\)\s*(insert into|update|delete from|merge into)\b")
# A run's pick has the first of these columns, and that of a light run has both.
PICK, LIGHT_PICK = "as present_rows", "as new_hashes"


@dataclass(frozen=True)
class Kill:
    """Dies once `commits` changes are visible and `statements` further statements have been sent."""

    commits: int = 0
    statements: int = 0


@dataclass
class Tap:
    """One model's run. Like a dead process, a killed run sends nothing more, not even clean-up.

    A request is one call from dbt. On DuckDB it may hold several statements, which are sent singly.
    """

    on_start: Callable
    on_commit: Callable  # called whenever another connection could see something new
    kill: Kill | None = None
    before: dict = field(default_factory=dict)  # what happens just before the request of that number
    requests: int = 0
    sent: int = 0
    committing: list = field(default_factory=list)  # the numbers of the statements that made a change visible
    overtime: int = 0
    killed: bool = False
    in_transaction: bool = False
    wrote: bool = False
    is_light: bool = False  # by its last pick, since a killed run logs no closing line

    @property
    def commits(self):
        return len(self.committing)

    def request(self):
        if self.killed:
            return
        number, self.requests = self.requests, self.requests + 1
        if number in self.before:
            self.before[number]()
        if number == 0:
            self.on_start()

    def admit(self, sql):
        if PICK in sql:
            self.is_light = LIGHT_PICK in sql
        if self.kill and self.commits >= self.kill.commits:
            self.killed = self.overtime >= self.kill.statements
            self.overtime += 1

    def executed(self, sql, in_transaction=None):
        """`in_transaction` is what the driver says, if it knows."""
        self.sent += 1
        text = COMMENT.sub("", sql).strip().rstrip(";").lower()
        if bracket := re.fullmatch(r"(begin|commit|rollback)( transaction)?", text):
            self.in_transaction = bracket[1] == "begin"
        elif not PRIVATE.match(text) or DML.search(text) or ";" in text:
            self.wrote = True
        if in_transaction is not None:
            self.in_transaction = in_transaction
        if self.wrote and not self.in_transaction:
            self.wrote = False
            self.committing.append(self.sent - 1)
            self.on_commit()


def statements_of(manager, sql):
    if manager.TYPE != "duckdb" or ";" not in sql.rstrip("; \n"):
        return [sql]
    return [statement.query for statement in duckdb.extract_statements(sql)]


@contextmanager
def tapping(current_taps):
    """`current_taps()` gives a Tap for each model or operation that the running invocation is watched for."""
    add_query = SQLConnectionManager.add_query
    failures = []

    def guarded(callback, *arguments):
        # dbt would report an exception as the model's own failure, which a test may be expecting.
        try:
            callback(*arguments)
        except Exception as failure:
            failures.append(failure)

    def tapped(manager, sql, auto_begin=True, *arguments, **options):
        connection = manager.get_thread_connection()
        tap = current_taps().get(connection.name.rpartition(".")[2].removeprefix("macro_"))
        if tap is None or ADAPTERS_OWN in sql:
            return add_query(manager, sql, auto_begin, *arguments, **options)
        if auto_begin and not connection.transaction_open:
            manager.begin()  # as the adapter would, so that BEGIN is counted before its statement
        guarded(tap.request)
        for statement in statements_of(manager, sql):
            tap.admit(statement)
            if tap.killed:
                if manager.TYPE == "snowflake":  # whose connection dbt keeps for the next model
                    connection.handle.cursor().execute("rollback")
                raise DbtRuntimeError("killed by the test")
            result = add_query(manager, statement, False, *arguments, **options)
            status = bool(connection.handle.get_transaction_status()) if manager.TYPE == "postgres" else None
            guarded(tap.executed, statement, status)
        return result

    try:
        with mock.patch.object(SQLConnectionManager, "add_query", tapped), quick_dbt():
            yield
    finally:
        if failures:
            raise failures[0]
