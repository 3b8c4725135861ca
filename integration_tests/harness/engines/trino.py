"""A real Trino with an Iceberg catalog, on loopback.

Starting one takes a while. With DEDUP_TRINO_PORT set, the tests use the server that
`python3 dev.py serve` runs there, in schemas of their own.
"""

import datetime as dt
import json
import math
import os
import re
import uuid
from contextlib import contextmanager

import requests
from trino.dbapi import connect

from harness.engines.base import Engine
from harness.engines.trino_server import CATALOG, HOST, cluster

ROWS_PER_INSERT = 40_000


class Trino(Engine):
    name = "trino"
    types = {  # noqa: RUF012
        "text": "varchar",
        "blob": "varbinary",
        "timestamp": "timestamp(6)",
        "timestamptz": "timestamp(6) with time zone",
    }

    def __init__(self, port, schema=Engine.schema):
        self.port, self.schema = port, schema
        self.connection = self.connect()

    def connect(self, timezone="UTC"):
        return connect(HOST, self.port, "builder", catalog=CATALOG, schema=self.schema, timezone=timezone)

    def profile(self):
        login = {"host": HOST, "port": self.port, "user": "builder", "method": "none", "timezone": "UTC"}
        return {"type": "trino", **login, "database": CATALOG, "schema": self.schema, "threads": 1}

    def query(self, sql):
        return [tuple(row) for row in self.connection.cursor().execute(sql).fetchall()]

    def api(self, path):
        """What the coordinator's REST API answers."""
        url = f"http://{HOST}:{self.port}/v1/{path}"
        return requests.get(url, headers={"X-Trino-User": "builder"}, timeout=60).json()

    def columns(self, relation):
        return [name for name, *_ in self.query(f"describe {relation}")]

    def drop_schemas(self):
        """dbt names a custom schema after the target's, so the prefix finds those too."""
        for (schema,) in self.query("show schemas"):
            if schema.startswith(self.schema):
                self.query(f"drop schema {self.quote(schema)} cascade")

    def reset(self):
        self.drop_schemas()
        self.query(f"create schema {self.schema}")

    def literal(self, value):
        """Trino never takes a text for a time."""
        if isinstance(value, dt.date):
            return f"{'timestamp' if isinstance(value, dt.datetime) else 'date'} '{value}'"
        if isinstance(value, float) and math.isinf(value):
            return "infinity()" if value > 0 else "-infinity()"
        if isinstance(value, float):
            return "nan()" if math.isnan(value) else f"double '{value}'"
        return f"x'{value.hex()}'" if isinstance(value, bytes) else super().literal(value)

    def insert(self, table, rows):
        """A text is cast to its column's type, as the other engines do by themselves."""
        rows = list(rows)
        name, names = re.fullmatch(r"(.*?)\s*(?:\((.*)\))?", table).groups()
        described = self.connection.cursor().execute(f"select {names or '*'} from {name} limit 0")
        described.fetchall()
        kinds = [column.type_code for column in described.description]

        def cell(value, kind):
            is_cast = isinstance(value, str) and kind != "varchar"
            return f"cast({self.literal(value)} as {kind})" if is_cast else self.literal(value)

        if values := ", ".join("row(" + ", ".join(map(cell, row, kinds)) + ")" for row in rows):
            self.query(f"insert into {table} values {values}")

    def insert_many(self, table, columns, rows):
        """Trino plans a long VALUES slowly and cannot read a loose file, so the rows travel as JSON."""
        kinds = (self.types.get(kind, kind) for kind in columns.values())
        casts = ", ".join(f"cast(cells[{number}] as {kind})" for number, kind in enumerate(kinds, 1))
        cells = [[None if row[name] is None else str(row[name]) for name in columns] for row in rows]
        for start in range(0, len(cells), ROWS_PER_INSERT):
            text = self.literal(json.dumps(cells[start : start + ROWS_PER_INSERT]))
            sent = f"unnest(cast(json_parse({text}) as array(array(varchar)))) as sent (cells)"
            self.query(f"insert into {table} select {casts} from {sent}")


@contextmanager
def start(directory):
    if port := os.environ.get("DEDUP_TRINO_PORT"):
        engine = Trino(int(port), f"analytics_{uuid.uuid4().hex[:8]}")
        try:
            yield engine
        finally:
            engine.drop_schemas()
    else:
        with cluster(directory) as servers:
            yield Trino(servers.port)
