"""Reads each kind of input as batches of one schema and of bounded size."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, zip_longest
from typing import Any, Protocol, TypeAlias

import pyarrow as pa

from dedup_stream._drift import Types, conformed
from dedup_stream._duckdb import relation_reader
from dedup_stream._errors import InputError
from dedup_stream._pandas import table_of
from dedup_stream._polars import polars_reader

# Bounds the working memory per batch, and is enough to hide the cost of each call from Python.
BATCH_ROWS = 65_536
LOOK_AHEAD_BYTES = 32_000_000
# Counted for each frame that is held, so that a run of tiny ones ends too.
BYTES_PER_FRAME = 4000
ACCEPTED = "an Arrow table, batch or reader, a DuckDB relation, a pandas frame, or an iterable of those"


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data: TypeAlias = ArrowStream | Iterable[Any]
# A table is what a pandas frame became. Its types were inferred, where a reader's were declared.
Item: TypeAlias = pa.RecordBatchReader | pa.Table


class Source:
    """`types` and `rows` carry on from an earlier Source, for a stream that comes in several calls."""

    def __init__(self, data: Data, types: Types | None = None, rows: int = 0) -> None:
        self._rows = rows
        whole = _item(data)
        sized = whole if isinstance(whole, pa.Table) else data
        self.known_rows = len(sized) if isinstance(sized, pa.Table | pa.RecordBatch) else 0
        self._rest = _listed_items(data) if whole is None else iter(())
        self._ahead = deque(islice(self._rest, 1) if whole is None else [whole])
        # An iterable with no items, such as an empty Spark partition, has no schema to check a key in.
        self.has_schema = bool(self._ahead)
        self.types = types or Types.of(self._ahead[0] if self._ahead else pa.table({}))
        if self._ahead:
            self._decide_types()
        self.schema = self.types.schema

    def _decide_types(self) -> None:
        """Read on while a pandas column has had no value, since its type says nothing until then."""
        held = 0
        while isinstance(frame := self._ahead[-1], pa.Table):
            self.types = self.types.after(frame)
            held += frame.nbytes + BYTES_PER_FRAME
            if (
                not self.types.undecided
                or held > LOOK_AHEAD_BYTES
                or (item := next(self._rest, None)) is None
            ):
                return
            self._ahead.append(item)
        self.types = Types(self.types.schema)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """No batch is empty."""
        while (item := self._ahead.popleft() if self._ahead else next(self._rest, None)) is not None:
            if isinstance(item, pa.Table):
                item = conformed(item, self.schema, self._rows).to_batches()
            for batch in item:
                # Arrow does not hold a reader to the schema that it declared.
                if not batch.schema.equals(self.schema):
                    raise InputError(_schema_change(self.schema, batch.schema, self._rows))
                for start in range(0, len(batch), BATCH_ROWS):
                    yield batch.slice(start, BATCH_ROWS)
                self._rows += len(batch)

    def close(self) -> None:
        """Let go of the input: DuckDB runs no other query on a connection with an open result."""
        self._ahead.clear()
        self._rest = iter(())

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise


def _listed_items(data: Data) -> Iterator[Item]:
    if isinstance(data, str | bytes | dict) or not isinstance(data, Iterable):
        raise TypeError(f"data must be {ACCEPTED}, not {type(data).__name__}.")
    return map(_listed_item, data)


def _item(data: Any) -> Item | None:
    if isinstance(data, pa.RecordBatchReader):
        return data
    if isinstance(data, pa.Table):
        return data.to_reader()
    if isinstance(data, pa.RecordBatch):
        return pa.RecordBatchReader.from_batches(data.schema, [data])
    if _is_instance(data, "pandas", "DataFrame"):
        return table_of(data)
    if _is_instance(data, "duckdb", "DuckDBPyRelation"):
        return relation_reader(data, BATCH_ROWS)
    if not hasattr(data, "__arrow_c_stream__"):
        return None
    if any(kind.__module__.startswith("polars.") for kind in type(data).__mro__):
        return polars_reader(data)
    return pa.RecordBatchReader.from_stream(data)


def _listed_item(item: object) -> Item:
    converted = _item(item)
    if converted is None:
        raise TypeError(f"data must be {ACCEPTED}, but one of its items is a {type(item).__name__}.")
    return converted


def _is_instance(data: object, module: str, name: str) -> bool:
    """Neither library is a dependency. If the caller has not imported it, `data` is not its object."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _schema_change(before: pa.Schema, after: pa.Schema, row: int) -> str:
    def describe(field: pa.Field | None) -> str:
        if field is None:
            return "absent"
        return f"{field.name!r} ({field.type}{'' if field.nullable else ' not null'})"

    position, old, new = next(
        (position, old, new)
        for position, (old, new) in enumerate(zip_longest(before, after), start=1)
        if old is None or new is None or not old.equals(new)
    )
    return (
        f"The schema changed after {row} rows: column {position} was {describe(old)} and is now "
        f"{describe(new)}. Cast every batch to one schema."
    )
