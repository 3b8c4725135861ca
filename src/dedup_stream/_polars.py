"""Reads a Polars frame, series or stream of frames, refusing the types that Arrow has no form for."""

from typing import Any

import pyarrow as pa

from dedup_stream._errors import InputError


def polars_reader(data: Any) -> pa.RecordBatchReader:
    try:
        reader = pa.RecordBatchReader.from_stream(data)
    except pa.ArrowInvalid:
        _refuse_unknown_types(data)
        raise
    for field in reader.schema:
        if _holds_addresses(field.type):
            raise InputError(
                f"Column {field.name!r} holds Python objects, which Polars exports as their addresses in "
                "memory. Convert it to String first."
            )
    return reader


def _refuse_unknown_types(data: Any) -> None:
    """Polars exports 128-bit integers under names of its own, and Arrow's error names no column."""
    import polars

    if isinstance(data, polars.Series):
        frame = data.struct.unnest() if data.dtype == polars.Struct else polars.DataFrame()
    else:
        frame = data if isinstance(data, polars.DataFrame) else next(iter(data), polars.DataFrame())
    for column in frame.clear().iter_columns():
        try:
            pa.RecordBatchReader.from_stream(column.to_frame())
        except pa.ArrowInvalid:
            raise InputError(
                f"Column {column.name!r} has the type {column.dtype}, which Arrow lacks. "
                "Cast it to String first."
            ) from None


def _holds_addresses(kind: pa.DataType) -> bool:
    """Object is the only type that Polars exports as binary of a fixed size."""
    fields = (kind.field(n) for n in range(kind.num_fields))
    return kind == pa.binary(8) or any(_holds_addresses(field.type) for field in fields)
