"""The tests' own line to an engine, beside dbt's."""

import datetime as dt
import math
import socket


class Unavailable(Exception):
    """This machine cannot run the engine. The message says what is missing."""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Engine:
    name = ""
    schema = "analytics"
    # Test tables name their types in DuckDB's words; this maps those that the engine spells otherwise.
    types = {}  # noqa: RUF012
    # What a project's models need here, for dbt's own materializations to work as on other engines.
    model_config = {}  # noqa: RUF012

    def profile(self):
        """The target of profiles.yml."""
        raise NotImplementedError

    def query(self, sql):
        """Run one statement, with `schema` as the default schema. Returns its rows as tuples."""
        raise NotImplementedError

    def columns(self, relation):
        raise NotImplementedError

    def reset(self):
        """Drop whatever a test made, and leave an empty `schema`."""
        raise NotImplementedError

    def relations(self, schema=None):
        """Each relation's lower-case name, with 'table' or 'view'."""
        rows = self.query(
            "select table_name, table_type from information_schema.tables"
            f" where lower(table_schema) = '{schema or self.schema}'"
        )
        return {name.lower(): "view" if kind == "VIEW" else "table" for name, kind in rows}

    def quote(self, name):
        return '"' + name.replace('"', '""') + '"'

    def literal(self, value):
        if value is None:
            return "null"
        if isinstance(value, float) and not math.isfinite(value):
            return f"cast('{value}' as {self.types.get('double', 'double')})"
        if isinstance(value, str | dt.date):
            return "'" + str(value).replace("'", "''") + "'"
        return str(value)

    def create(self, table, columns, rows=()):
        """Make a table. `columns` maps each name, written as in SQL, to its type."""
        listing = ", ".join(f"{name} {self.types.get(kind, kind)}" for name, kind in columns.items())
        self.query(f"create table {table} ({listing})")
        self.insert(table, rows)

    def insert(self, table, rows):
        values = ", ".join("(" + ", ".join(map(self.literal, row)) + ")" for row in rows)
        if values:
            self.query(f"insert into {table} values {values}")

    def insert_many(self, table, columns, rows):
        """For tens of thousands of rows, each a dict. `columns` is as in `create`."""
        self.insert(table, ([row[name] for name in columns] for row in rows))

    def rows(self, relation, columns="*"):
        return self.query(f"select {columns} from {relation}")

    def scalar(self, sql):
        [(value,)] = self.query(sql)
        return value
