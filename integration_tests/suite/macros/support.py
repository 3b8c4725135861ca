"""Builds many small models in one dbt invocation, for many small tests to look at."""

import datetime as dt
import math
import re
from collections import Counter
from contextlib import contextmanager

import pytest

ENGINES = ("duckdb", "postgres", "snowflake", "spark")
SET_ZONE = {"snowflake": "alter session set timezone = '{}'", "duckdb": "set timezone = '{}'"}
TABLE = r"((?:\|.*\|\n)+)"  # in a page of the docs


def one_build(name, *engines):
    """The marks of a module whose tests share a build, and must therefore share a worker."""
    return [pytest.mark.engines(*(engines or ENGINES)), pytest.mark.xdist_group(name)]


def comparable(value):
    """SQL's sameness, in Python: NaN is one value. Python already takes -0.0 for 0.0."""
    return "NaN" if isinstance(value, float) and math.isnan(value) else value


def bag(rows):
    return Counter(tuple(map(comparable, row)) for row in rows)


def call(text):
    return "{{ dbt_dedup." + text + " }}"


def read_table(text):
    """The header and the rows of a `TABLE`."""

    def value(cell):
        if re.fullmatch(r"[-\d]{10} [:\d]{8}", cell):
            return dt.datetime.fromisoformat(cell)
        if re.fullmatch(r"\d{4}-\d\d-\d\d", cell):
            return dt.date.fromisoformat(cell)
        return None if cell == "NULL" else int(cell) if cell.isdigit() else cell

    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in text.splitlines())
    return header, [tuple(map(value, row)) for row in rows]


@contextmanager
def time_zone(engine, zone):
    statement = SET_ZONE.get(engine.name, "set time zone '{}'")
    engine.query(statement.format(zone))
    try:
        yield
    finally:
        engine.query(statement.format("UTC"))


class Batch:
    def __init__(self, project):
        self.project = project
        self.engine = project.engine
        self.tables = []
        self.outcome = None

    def table(self, name, columns, rows=()):
        """Make a table, which a model reaches as `raw(name)`."""
        self.engine.create(name, columns, rows)
        self.tables.append(name)

    def tiny_tables(self, tables):
        """As `table`, for a mapping of many. Spark gets views, since it starts a job to write any table."""
        for name, (columns, rows) in tables.items():
            if self.engine.name != "spark":
                self.table(name, columns, rows)
                continue
            kinds = [self.engine.types.get(kind, kind) for kind in columns.values()]
            casts = ", ".join(f"cast(col{i + 1} as {kinds[i]}) as {c}" for i, c in enumerate(columns))
            values = ", ".join("(" + ", ".join(map(self.engine.literal, row)) + ")" for row in rows)
            self.engine.query(f"create view {name} as select {casts} from values {values}")
            self.tables.append(name)

    def model(self, name, sql):
        self.project.model(name, expand_sources(sql))

    def macro(self, name, text):
        self.model(name, call(text))

    def run(self, *args):
        """A model that fails does not stop the others: it fails the test that reads it."""
        self.project.sources(*self.tables)
        self.outcome = self.project.attempt(*(args or ["run"]))
        assert self.outcome.nodes, self.outcome.log
        return self

    def built(self, name):
        assert self.outcome.status(name) == "success", self.outcome.message(name)
        return name

    def rows(self, name):
        return bag(self.engine.rows(self.built(name)))

    def columns(self, name):
        return self.engine.columns(self.built(name))

    def error(self, name):
        assert self.outcome.status(name) == "error", self.outcome.nodes[name].node.compiled_code
        return " ".join(self.outcome.message(name).split())

    def sql(self, name):
        return self.outcome.nodes[self.built(name)].node.compiled_code


def expand_sources(sql):
    return sql.replace("raw(", "source('raw', ")
