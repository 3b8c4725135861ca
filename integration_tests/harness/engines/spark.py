"""A real local Spark on loopback. dbt's `session` method picks up the same SparkSession."""

import datetime as dt
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from harness.engines.base import Engine, Unavailable


class Spark(Engine):
    name = "spark"
    types = {  # noqa: RUF012
        "text": "string",
        "varchar": "string",
        "json": "string",
        "blob": "binary",
        "timestamp": "timestamp_ntz",
        "timestamptz": "timestamp",
    }

    def __init__(self, session):
        self.session = session

    def profile(self):
        return {
            "type": "spark",
            "method": "session",
            "host": "127.0.0.1",
            "schema": self.schema,
            "threads": 1,
        }

    def query(self, sql):
        return [tuple(row) for row in self.session.sql(sql).collect()]

    def columns(self, relation):
        return self.session.sql(f"select * from {relation}").columns

    def reset(self):
        self.query("use default")
        for (schema,) in self.query("show schemas"):
            if schema != "default":
                self.query(f"drop schema {self.quote(schema)} cascade")
        self.query(f"create schema {self.schema}")
        self.query(f"use {self.schema}")
        self.session.conf.set("spark.sql.session.timeZone", "UTC")

    def relations(self, schema=None):
        views = {name for _, name, *_ in self.query(f"show views in {schema or self.schema}")}
        names = [name for _, name, *_ in self.query(f"show tables in {schema or self.schema}")]
        return {name.lower(): "view" if name in views else "table" for name in names}

    def quote(self, name):
        return "`" + name.replace("`", "``") + "`"

    def literal(self, value):
        if isinstance(value, str | dt.date):
            return "'" + str(value).replace("\\", "\\\\").replace("'", "\\'") + "'"
        return super().literal(value)

    def column_types(self, table):
        return [field.dataType.simpleString() for field in self.session.table(table).schema]

    def insert(self, table, rows):
        """Writes one file, in the given order. Each value is cast, since VALUES wants one type a column."""
        kinds = self.column_types(table)
        cells = [[f"cast({self.literal(v)} as {k})" for v, k in zip(row, kinds, strict=True)] for row in rows]
        if values := ", ".join("(" + ", ".join(row) + ")" for row in cells):
            self.query(f"insert into {table} select /*+ coalesce(1) */ * from values {values}")


def require_java(engine="Spark"):
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=str(Path(home) / "bin") if home else None):
        raise Unavailable(f"{engine} needs Java, which is not installed (no java)")


@contextmanager
def start(directory):
    require_java()
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.local.dir": str(directory / "scratch"),
        "spark.sql.warehouse.dir": str(directory / "warehouse"),
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        # dbt-spark sets this on every statement, so the tests' own queries start out the same.
        "spark.sql.ansi.enabled": "false",
        # Tests are many tiny queries: a metastore and an optimising compiler cost more than they save.
        "spark.sql.catalogImplementation": "in-memory",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    session = SparkSession.builder.config(map=settings).getOrCreate()
    try:
        yield Spark(session)
    finally:
        session.stop()
