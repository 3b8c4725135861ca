"""What the warehouse and the project say of a source's table. The macro `_describe_tables` fills these."""

import re
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Column:
    name: str
    written: str  # as a setting must name it
    time: str | None  # date, zoneless or zoned
    is_number: bool
    distinct: int | None  # counted only if it is named like an identifier
    nulls: int | None

    @property
    def is_timestamp(self) -> bool:
        return self.time in ("zoneless", "zoned")


@dataclass(frozen=True)
class Loader:
    """The macro `_known_loaders` explains the fields."""

    name: str
    settings: dict[str, Any]
    advice: str
    is_log: bool = False
    selects: str = ""
    joins: dict[str, str] = field(default_factory=dict)
    unsuited: str = ""


@dataclass(frozen=True)
class DeclaredKey:
    columns: list[str]
    where: str


@dataclass(frozen=True)
class Table:
    source: str
    name: str
    rows: int
    columns: list[Column]
    loader: Loader | None
    declared_keys: list[DeclaredKey]

    def named(self, pattern: str) -> list[Column]:
        return [column for column in self.columns if re.fullmatch(pattern, column.name, re.IGNORECASE)]


def describe(source: str, name: str, declared: list[dict[str, Any]], answer: dict[str, Any]) -> Table:
    about = answer["loader"] or {}
    loader = {name: value for name, value in about.items() if name in Loader.__dataclass_fields__}
    return Table(
        source,
        name,
        answer["rows"],
        [Column(**column) for column in answer["columns"]],
        Loader(**loader) if loader else None,
        [DeclaredKey(**key) for key in declared],
    )
