"""A real Spark with Delta, reached through its Thrift server on loopback.

Starting one takes a while. With DEDUP_SPARK_PORT set, the tests use the server that
`python3 dev.py serve spark` runs there, in schemas of their own.
"""

import datetime as dt
import os
import re
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyhive import hive

from harness.engines.spark import Spark
from harness.engines.spark_server import HOST, server

# With these, the tests' own connection reads the SQL that they write for every engine.
AS_OTHER_ENGINES = {
    "spark.sql.ansi.doubleQuotedIdentifiers": "true",
    "spark.sql.sources.default": "delta",
    "spark.databricks.delta.properties.defaults.columnMapping.mode": "name",
}


def in_session(settings):
    """Without this prefix the Thrift server ignores a connection's settings, as it does dbt-spark's own."""
    return {f"set:hiveconf:{name}": value for name, value in settings.items()}


def in_sparks_words(sql):
    """No setting gives Spark a bare `varchar`, or `cascade` for a table."""
    return re.sub(r"\bvarchar\b(?!\()", "string", re.sub(r"^(drop (table|view) .*) cascade$", r"\1", sql))


def with_date(value, is_date):
    """The driver leaves a date as text."""
    return dt.date.fromisoformat(value) if is_date and value else value


class SparkDelta(Spark):
    model_config = {"+file_format": "delta", "+incremental_strategy": "merge"}  # noqa: RUF012

    def __init__(self, port, schema=Spark.schema, **settings):
        """As any reader's, its connection is in ANSI mode unless `settings` say otherwise."""
        self.port, self.schema = port, schema
        self.cursor = hive.connect(
            HOST, port, username="builder", configuration=in_session(AS_OTHER_ENGINES | settings)
        ).cursor()
        self.query(f"create schema if not exists {schema}")
        self.query(f"use {schema}")

    def profile(self):
        # dbt-spark would otherwise sleep five seconds between its looks at a slow statement.
        login = {"method": "thrift", "host": HOST, "port": self.port, "user": "builder", "poll_interval": 0}
        return {"type": "spark", **login, "schema": self.schema, "threads": 1}

    def query(self, sql):
        try:
            self.cursor.execute(in_sparks_words(sql))
        except hive.OperationalError as error:
            # The error of a subquery is only among the causes. Their lines in Java's trace have a star.
            causes = [line for line in error.args[0].status.infoMessages if line.startswith("*")]
            raise hive.OperationalError("\n".join(causes)) from None
        rows = self.cursor.fetchall()
        are_dates = [kind == "DATE_TYPE" for _, kind, *_ in self.cursor.description]
        return [tuple(map(with_date, row, are_dates)) for row in rows]

    def columns(self, relation):
        return [name for name, *_ in self.query(f"describe query select * from {relation}")]

    def drop_schemas(self):
        """dbt names a custom schema after the target's, so the prefix finds those too."""
        for (schema,) in self.query(f"show schemas like '{self.schema}*'"):
            self.query(f"drop schema {self.quote(schema)} cascade")

    def reset(self):
        self.drop_schemas()
        self.query(f"create schema {self.schema}")

    def relations(self, schema=None):
        return super().relations(schema) if self.query(f"show schemas like '{schema or self.schema}'") else {}

    def literal(self, value):
        if isinstance(value, dt.datetime):
            return f"{'timestamp' if value.tzinfo else 'timestamp_ntz'} '{value}'"
        if isinstance(value, bytes):
            return f"x'{value.hex()}'"
        return super().literal(value).replace("${", "$' '{")

    def create(self, table, columns, rows=(), storage="using delta"):
        listing = ", ".join(f"{name} {self.types.get(kind, kind)}" for name, kind in columns.items())
        self.query(f"create table {table} ({listing}) {storage}")
        self.insert(table, rows)

    def column_types(self, table):
        name, names = re.fullmatch(r"(.*?)\s*(?:\((.*)\))?", table).groups()
        return [kind for _, kind, _ in self.query(f"describe query select {names or '*'} from {name}")]

    def insert_many(self, table, columns, rows):
        """Through a Parquet file, since Spark plans a long VALUES slowly."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "rows.parquet"
            pq.write_table(pa.Table.from_pylist(rows).select(list(columns)), file)
            self.query(f"insert into {table} select * from parquet.`{file}`")

    def folder(self, table):
        return Path(self.query(f"describe detail {table}")[0][4].removeprefix("file:"))


@contextmanager
def start(directory):
    if port := os.environ.get("DEDUP_SPARK_PORT"):
        engine = SparkDelta(int(port), f"shared_{uuid.uuid4().hex[:8]}")
        try:
            yield engine
        finally:
            engine.drop_schemas()
    else:
        with server(directory) as port:
            yield SparkDelta(port)
