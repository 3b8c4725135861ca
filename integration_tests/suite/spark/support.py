"""Ways to kill or stall a run on Spark, and to read a view as a query without one snapshot may."""

import itertools
import re
from collections import Counter
from pathlib import Path
from unittest import mock
from urllib.parse import urlparse

import pytest
from dbt.adapters.spark.connections import PyhiveConnectionWrapper

from harness.engines.spark_delta import SparkDelta, in_session
from harness.gate import held_at_gate
from harness.orders import COLUMNS

ON_SPARK = pytest.mark.engines("spark_delta")
# In this zone 2018-11-04 began at 01:00.
ODD_SETTINGS = {"spark.sql.session.timeZone": "America/Sao_Paulo", "spark.sql.ansi.enabled": "false"}
ODD_CONNECTION = {"server_side_parameters": in_session(ODD_SETTINGS)}
ANSI_MODE = "set spark.sql.ansi.enabled = true"
ODD_TEXT = r"it's C:\new\' ${spark.master} $${x}"


def killed_at(project, pattern, *args):
    """Runs dbt, which sends nothing from the first statement that matches. Returns that statement."""
    unsent, execute = [], PyhiveConnectionWrapper.execute

    def send(connection, sql, bindings=None):
        if unsent or re.search(pattern, sql):
            unsent.append(sql)
            raise RuntimeError("killed")
        execute(connection, sql, bindings)

    with mock.patch.object(PyhiveConnectionWrapper, "execute", send):
        outcome = project.attempt("run", *args)
    assert unsent, outcome.log
    return unsent[0]


def in_flight(engine, sql):
    """Sends a fenced statement, and holds it before its commit, as `harness.gate` does."""
    engine.query("create table gate using json as select /*+ coalesce(1) */ id as x from range(3)")
    file = Path(urlparse(engine.scalar("select input_file_name() from gate limit 1")).path)
    return held_at_gate(SparkDelta(engine.port, engine.schema), sql, file)


def version(engine, table):
    return engine.query(f"describe history {table} limit 1")[0][0]


class TornRead:
    """A query that has read the view's text now, and reads each helper as it is now, or as it is later."""

    def __init__(self, engine, name):
        self.engine = engine
        details = {label: value for label, value, _ in engine.query(f"describe table extended {name}")}
        self.text = details["View Text"]
        helpers = set(re.findall(rf"\w+\.{name}_d(?:up|edup)_\w+", self.text))
        self.first = {table: version(engine, table) for table in sorted(helpers)}

    def answers(self):
        choices = [sorted({first, version(self.engine, table)}) for table, first in self.first.items()]
        for numbers in itertools.product(*choices):
            text = self.text
            for table, number in zip(self.first, numbers, strict=True):
                text = text.replace(table, f"{table} version as of {number}")
            yield Counter(self.engine.rows(f"({text})", ", ".join(COLUMNS)))
