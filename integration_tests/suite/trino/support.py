"""Ways to watch, stall and kill a run on Trino."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest import mock
from urllib.parse import urlparse

import pytest
from dbt.adapters.trino.connections import ConnectionWrapper
from trino.exceptions import TrinoQueryError

from harness.engines.trino import Trino
from harness.gate import held_at_gate
from harness.orders import COLUMNS

ON_TRINO = pytest.mark.engines("trino")
WRITES = re.compile(r"\s*(/\*.*?\*/)?\s*(create|insert|merge|update|delete|drop|alter) ", re.DOTALL)


@contextmanager
def tapped(tap):
    """`tap(sql, send)` stands in for each statement of dbt's. `send(sql)` returns the query's id."""
    execute = ConnectionWrapper.execute

    def replacement(connection, sql, bindings=None):
        tap(sql, lambda sql: execute(connection, sql, bindings).query_id)

    with mock.patch.object(ConnectionWrapper, "execute", replacement):
        yield


def killed_at(project, is_fatal, *args):
    """Runs dbt, which sends nothing from the first write that `is_fatal`. Returns that write, if any."""
    unsent = []

    def tap(sql, send):
        if unsent or (WRITES.match(sql) and is_fatal(sql)):
            unsent.append(sql)
            raise ConnectionError("killed")
        send(sql)

    with tapped(tap):
        outcome = project.attempt("run", *args)
    assert unsent or outcome.success, outcome.log
    return unsent[0] if unsent else None


def read(engine, name):
    """The rows of a model, or the error that a reader gets."""
    try:
        return Counter(engine.rows(name, ", ".join(COLUMNS)))
    except TrinoQueryError as error:
        return error


@contextmanager
def reading(engine, *names):
    """A reader that queries the models throughout. It gives the list of answers for each."""
    reader, done = Trino(engine.port, engine.schema), threading.Event()
    answers = {name: [] for name in names}

    def keep_reading():
        is_last = False
        while not is_last:
            is_last = done.wait(0.3)
            for name in names:
                answers[name].append(read(reader, name))

    with ThreadPoolExecutor(1) as pool:
        thread = pool.submit(keep_reading)
        try:
            yield answers
        finally:
            done.set()
        thread.result()


@contextmanager
def in_flight(engine, sql):
    """Sends a fenced statement, and holds it before its commit, as `harness.gate` does."""
    engine.query("create table gate as select 1 as x union all select 2")
    file = Path(urlparse(engine.scalar('select min("$path") from gate')).path)
    with held_at_gate(Trino(engine.port, engine.schema), sql, file) as release:
        yield release
