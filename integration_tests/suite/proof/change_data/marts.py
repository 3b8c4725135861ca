"""Incremental models on a table of change data: one on `versions`, and one on `changes` with `joins`."""

from collections import Counter

from suite.change_data.support import NAMES, mart
from suite.proof.reader import WrongRows
from suite.proof.reading import query


def rows(table, sql):
    return Counter(query(table.engine, sql))


def compare(table, mart, found, possible):
    if found not in possible:
        due = possible[0]
        raise WrongRows(f"{table.name}: {mart} lacks {due - found} and has too many of {found - due}")


class Versions:
    """It is judged by the oracle. It reads RAW, so it is owed nothing while a breach awaits its repair."""

    kind = "versions"

    def __init__(self, table):
        self.table, self.parents, self.name = table, [table], f"versions_of_{table.name}"
        read = f"dbt_dedup.versions(ref('{table.name}'), 'changed_at', ['a', 'b'], since=this)"
        config = mart(table.project.engine, "g")
        table.project.model(self.name, f"{config}select coalesce(k, 0) as g, * from ({{{{ {read} }}}})")

    def check(self):
        found = rows(self.table, f"select {NAMES}, _dedup_valid_from, _dedup_valid_to from {self.name}")
        compare(self.table, self.name, found, self.table.possible_versions())


class Joins:
    """A row's `a` is a key of the other table. It must equal the same join of the two tables."""

    kind = "joins"
    COLUMNS = "own._id, own.b, other._id as other_id, other.b as other_b"

    def __init__(self, table, other):
        self.table, self.other, self.parents = table, other, [table, other]
        self.name = f"joins_of_{table.name}"
        read = f"dbt_dedup.changes(ref('{table.name}'), since=this, joins=[(ref('{other.name}'), 'a')])"
        config = mart(table.project.engine, "g")
        table.project.model(
            self.name,
            f"{config}select coalesce(own.k, 0) as g, own.k, {self.COLUMNS},"
            f" _dedup_deleted, _dedup_position from ({{{{ {read} }}}}) as own"
            f" left join {{{{ ref('{other.name}') }}}} as other on own.a = other.k",
        )

    def check(self):
        joined = f"{self.table.name} as own left join {self.other.name} as other on own.a = other.k"
        found = rows(self.table, f"select _id, b, other_id, other_b from {self.name}")
        compare(self.table, self.name, found, [rows(self.table, f"select {self.COLUMNS} from {joined}")])
