"""Proposes a table's key.

That a column is unique today proves nothing: in a small table of orders, `customer_id` may be. So a key must
be declared, or be named as the table's own id.
"""

import re
from dataclasses import dataclass

from .tables import Column, DeclaredKey, Table


@dataclass(frozen=True)
class Proposal:
    columns: list[str]  # empty if there is no key to propose
    is_declared: bool
    evidence: str


def propose_key(table: Table, row_id: list[str]) -> Proposal:
    """`row_id` tells a row from its copies, so it is no key, however unique."""
    identity = {name.lower() for name in row_id}
    declared = [key for key in table.declared_keys if {name.lower() for name in key.columns} != identity]
    own = [column for column in own_ids(table) if {column.name.lower()} != identity]

    if chosen := choose_declared(declared, own):
        written = {column.name.lower(): column.written for column in table.columns}
        columns = [written.get(name.lower(), name) for name in chosen.columns]
        return Proposal(columns, True, f"The project declares it, by {chosen.where}.")
    if declared:
        listing = "; ".join(", ".join(key.columns) for key in declared)
        return Proposal([], False, f"The project declares several keys: {listing}.")
    if not table.rows:
        return Proposal([], False, "The project declares none, and the table has no rows to try one on.")
    if len(own) == 1:
        return Proposal([own[0].written], False, f"It is named as the table's own id. {counted(own, table)}")

    reason = "Several columns are" if own else "No column is"
    candidates = [
        column for column in table.columns if column.distinct and column.name.lower() not in identity
    ]
    return Proposal([], False, f"{reason} named as the table's own id. {counted(candidates, table)}".strip())


def choose_declared(declared: list[DeclaredKey], own: list[Column]) -> DeclaredKey | None:
    own_names = [[column.name.lower()] for column in own]
    primary = [key for key in declared if "primary_key" in key.where]
    named_as_own = [key for key in declared if [name.lower() for name in key.columns] in own_names]
    for keys in (primary, named_as_own, declared):
        if len({tuple(key.columns) for key in keys}) == 1:
            return keys[0]
    return None


def own_ids(table: Table) -> list[Column]:
    """For `orders` or `raw_order_changes`: `id`, `_id`, `uuid`, `order_id`, `orderId` and the like."""
    subject = re.sub(r"^(raw|src|stg|cdc)_|_(raw|changes|cdc|log)$|\W", "", table.name.lower())
    subject = subject.replace("_", "")
    found = []
    for column in table.columns:
        match = re.fullmatch(r"(.*?)(?:uu)?id", column.name.lower().replace("_", ""))
        if match and column.distinct:
            stem = match[1]
            if not stem or subject in (stem, f"{stem}s", f"{stem}es", f"{stem[:-1]}ies"):
                found.append(column)
    return found


def counted(columns: list[Column], table: Table) -> str:
    parts = [
        f"{column.name} has {column.distinct:,} values"
        + (f" and {column.nulls:,} NULLs" if column.nulls else "")
        for column in columns
    ]
    return f"In {table.rows:,} rows, {', '.join(parts)}." if parts else ""
