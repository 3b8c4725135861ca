"""The settings of an engine under which the guarantee is tested."""

from dataclasses import dataclass

TRAITS = """
{% macro duckdb__traits() %}{{ return(dict(dbt_dedup.duckdb__traits(), **CHANGES)) }}{% endmacro %}
"""


@dataclass(frozen=True)
class Mode:
    engine: str = "duckdb"
    transactions: bool = True  # whether DDL can be part of a transaction
    one_snapshot: bool = True  # the trait that DuckDB is made to declare
    torn_reads: bool = False  # whether a reader sees each table as of another statement
    fences_by_merge: bool = False  # the trait by which updates, deletes and inserts are sent as merges

    def __str__(self):
        notes = ["no transactions"] * (not self.transactions) + ["torn reads"] * self.torn_reads
        notes += ["merges"] * self.fences_by_merge
        return ", ".join([self.engine, *notes])

    def apply(self, project):
        if self.engine == "duckdb":
            project.connect_with(disable_transactions=not self.transactions)
            # Tables this small only pay for DuckDB's threads.
            project.engine.query("set threads = 1")
        if not self.one_snapshot or self.fences_by_merge:
            order = {"macro_namespace": "dbt_dedup", "search_order": ["shop", "dbt_dedup"]}
            project.configure(dispatch=[order])
            traits = {"one_snapshot": self.one_snapshot, "fences_by_merge": self.fences_by_merge}
            project.write("macros/traits.sql", TRAITS.replace("CHANGES", repr(traits)))


TRANSACTIONS = Mode()
NO_TRANSACTIONS = Mode(transactions=False)
TORN_READS = Mode(transactions=False, one_snapshot=False, torn_reads=True)
MERGES = Mode(transactions=False, fences_by_merge=True)
DUCKDB = (TRANSACTIONS, NO_TRANSACTIONS, TORN_READS, MERGES)
POSTGRES = Mode("postgres")
SNOWFLAKE = Mode("snowflake", transactions=False)
SPARK = Mode("spark_delta", transactions=False)
