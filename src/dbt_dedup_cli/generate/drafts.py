"""Drafts a model from a table's columns, its loader and its key."""

from dataclasses import dataclass, field
from typing import Any

from .keys import propose_key
from .tables import Loader, Table

BLANK = "<fill in>"
CHANGE_TIMES = r"(last_?)?(updated|modified)(_?(at|on|time|date))?"
COUNTERS = r"(row_)?version|revision|lsn|seq|sequence"
OPERATIONS = r"_*(op|operation|change_type)"
DELETE_FLAGS = r"_*(is_)?deleted(_at)?"


@dataclass
class Draft:
    table: Table
    settings: dict[str, Any]
    sql: str = ""
    notes: dict[str, list[str]] = field(default_factory=dict)  # the evidence, by subject
    materialized: str = "dedup_table"
    has_declared_key: bool = False
    records_change: bool = False  # as opposed to events, whose copies all agree
    counter: str | None = None  # the column that leads the order only because it is named like a version

    @property
    def blanks(self) -> list[str]:
        return [name for name, value in self.settings.items() if value == BLANK]

    @property
    def known_settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if value != BLANK}

    @property
    def can_be_tried(self) -> bool:
        return not {"key", "order_by", "ingested_at"} & set(self.blanks)

    def note(self, subject: str, text: str) -> None:
        self.notes.setdefault(subject, []).append(text)

    def leave_blank(self, setting: str, reason: str) -> None:
        if self.settings.get(setting):
            self.note(setting, f"The proposal was {', '.join(as_list(self.settings[setting]))}.")
        self.settings[setting] = BLANK
        self.note(setting, reason)


def as_list(value: str | list[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def why_unsuited(table: Table, declared_tables: list[str]) -> str | None:
    if table.name.lower().startswith("_dlt_"):
        return "It is one of dlt's own tables."
    if table.named("_dlt_parent_id"):
        return "It is a nested table of dlt. Join it to its parent's model on _dlt_parent_id = _dlt_id."
    if table.loader and table.loader.joins and table.loader.joins["table"] not in declared_tables:
        return f"Its load times are in {table.loader.joins['table']}. Add that table to the source first."
    return table.loader.unsuited if table.loader else None


def first_draft(table: Table) -> Draft:
    draft = Draft(table, {"key": None, "order_by": None})
    if table.loader:
        draft.settings |= table.loader.settings
        draft.note("loader", f"The table has the columns of {table.loader.name}. {table.loader.advice}")
        draft.records_change = table.loader.is_log or "deleted_when" in draft.settings
    else:
        find_load_columns(draft)
        find_deletes(draft)

    proposal = propose_key(table, as_list(draft.settings["id"]))
    draft.has_declared_key = proposal.is_declared
    draft.settings["key"] = proposal.columns or BLANK
    draft.note("key", proposal.evidence)
    # Rows whose key is NULL would otherwise count as one record.
    draft.settings["null_keys"] = "keep"

    find_order(draft)
    draft.sql = model_sql(table, table.loader, proposal.columns)
    return draft


def find_load_columns(draft: Draft) -> None:
    """A column that only sounds like a load time, such as `updated_at`, would let late rows slip through."""
    table = draft.table
    draft.note("loader", "It is none that the package knows. Make settle longer than its slowest commit.")
    stamps = [column for column in table.named(r".*ingest.*|(.*_)?load(ed)?(_.*)?") if column.is_timestamp]
    ids = [column.written for column in table.named("_id") if column.distinct == table.rows]
    draft.settings |= {"id": ids[0] if ids else None, "ingested_at": None, "settle": "15 minutes"}
    if len(stamps) == 1:
        draft.settings["ingested_at"] = stamps[0].written
    else:
        draft.leave_blank("ingested_at", "Name the timestamp at which the loader wrote each row.")


def find_deletes(draft: Draft) -> None:
    for column in draft.table.named(OPERATIONS)[:1]:
        draft.records_change = True
        draft.leave_blank("deleted_when", f"{column.name} may mark deletes. Give the condition, or none.")
    for column in draft.table.named(DELETE_FLAGS)[:1]:
        draft.note("deleted_when", f"Set it if {column.name} marks records that readers should not get.")


def find_order(draft: Draft) -> None:
    """The source's own version comes before the order of loading, unless the loader sends the source's log.

    There a delete may carry only the key, and would lose to every row that has a version.
    """
    table = draft.table
    by_load = draft.settings["order_by"] or [f"{draft.settings['ingested_at']} desc"]
    sends_log = table.loader is not None and draft.records_change
    times = [column for column in table.named(CHANGE_TIMES) if column.time]
    counters = [column for column in table.named(COUNTERS) if column.is_number]
    versions = [] if sends_log else times + counters

    draft.settings["order_by"] = None
    draft.records_change |= bool(versions)
    if len(versions) > 1:
        names = ", ".join(column.name for column in versions)
        draft.leave_blank("order_by", f"Any of {names} may say which row is later.")
    elif "ingested_at" in draft.blanks:
        draft.leave_blank("order_by", "Say which row of a key is later, with desc.")
    elif versions:
        draft.settings["order_by"] = [f"{versions[0].written} desc", *by_load]
        draft.counter = counters[0].name if counters else None
        draft.note("order_by", f"The greatest {versions[0].name} wins, and then the last load.")
    else:
        draft.settings["order_by"] = by_load
        draft.note(
            "order_by", "The last change in the source's log wins." if sends_log else "The last load wins."
        )


def model_sql(table: Table, loader: Loader | None, key: list[str]) -> str:
    def source(name: str) -> str:
        return f"{{{{ source({table.source!r}, {name!r}) }}}}"

    if not (loader and loader.selects):
        return f"select * from {source(table.name)}"
    added = loader.selects.replace("{key}", ", ".join(key) or BLANK)
    lines = ["select", "    loaded.*,", f"    {added}", f"from {source(table.name)} as loaded"]
    if loader.joins:
        lines += [f"inner join {source(loader.joins['table'])} as loads", f"    on {loader.joins['on']}"]
    return "\n".join(lines)
