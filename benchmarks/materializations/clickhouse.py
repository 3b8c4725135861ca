"""ClickHouse's ReplacingMergeTree, read with FINAL. It runs embedded through chdb, outside dbt."""

import shutil
import time

from chdb.session import Session

from .datasets import Rule
from .warehouse import Warehouse

RELATION = "bench.replacing final"


class ClickHouse:
    def __init__(self, warehouse: Warehouse, rule: Rule) -> None:
        self.warehouse = warehouse
        self.folder = warehouse.project.folder / "clickhouse"
        self.exchange = warehouse.project.folder / "exchange.parquet"
        self.session = Session(str(self.folder))
        self.query("create database bench")
        self.rule = rule

    def query(self, sql: str) -> str:
        return str(self.session.query(sql, "CSV"))

    def seconds(self, sql: str) -> float:
        start = time.perf_counter()
        self.query(sql)
        return time.perf_counter() - start

    def create(self) -> None:
        """Only the columns that hold a NULL are Nullable, as a ClickHouse user would declare them."""
        types = {
            "BIGINT": "Int64",
            "INTEGER": "Int32",
            "DOUBLE": "Float64",
            "TIMESTAMP": "DateTime64(6, 'UTC')",
        }
        columns = []
        for name, kind, *_ in self.warehouse.query("describe raw"):
            nullable = self.warehouse.query(f"select 1 from raw where {name} is null limit 1")
            plain = types.get(kind, "String")
            columns.append(f"{name} {f'Nullable({plain})' if nullable else plain}")
        self.query(
            f"create table bench.replacing ({', '.join(columns)}) engine = ReplacingMergeTree(_ingested_at)"
            f" order by ({', '.join(self.rule.key)}) settings allow_nullable_key = 1"
        )

    def build(self) -> float:
        """Times the load of all RAW into a new table."""
        self.query("drop table if exists bench.replacing sync")
        self.create()
        seconds = self.load("from raw")
        self.settle()
        return seconds

    def load(self, rows: str) -> float:
        """Insert the rows of a DuckDB query. Writing them out for ClickHouse is not timed."""
        self.warehouse.query(f"copy ({rows}) to '{self.exchange}' (compression lz4)")
        return self.seconds(f"insert into bench.replacing select * from file('{self.exchange}')")

    def settle(self) -> None:
        """Wait for background merges, which would slow whatever is timed next."""
        while int(self.query("select count() from system.merges")):
            time.sleep(1)

    def stored_bytes(self) -> int:
        return int(
            self.query("select sum(bytes_on_disk) from system.parts where active and database = 'bench'")
        )

    def result(self) -> str:
        """A relation through which DuckDB reads the result, with each payload as its MD5."""
        rows = f"select * replace (lower(hex(MD5(payload))) as payload) from {RELATION}"
        self.query(
            f"insert into function file('{self.exchange}') {rows} settings engine_file_truncate_on_insert = 1"
        )
        return f"'{self.exchange}'"

    def close(self) -> None:
        self.session.close()
        shutil.rmtree(self.folder)
