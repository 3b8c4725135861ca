"""Converts a pandas frame to Arrow, refusing any conversion that would alter a value."""

from typing import Any

import numpy as np
import pyarrow as pa

from dedup_stream._errors import InputError
from dedup_stream._objects import Inexact, array_of


def table_of(frame: Any) -> pa.Table:
    """A named index is data, and becomes leading columns. An unnamed one only numbers the rows."""
    levels = [
        (name, frame.index.get_level_values(position))
        for position, name in enumerate(frame.index.names)
        # `set_index(drop=False)` leaves the same data in a column.
        if name is not None and not _repeats_a_column(frame, position)
    ]
    columns = [(str(name), values) for name, values in (*levels, *frame.items())]
    return pa.Table.from_arrays([_array(*column) for column in columns], [name for name, _ in columns])


def _repeats_a_column(frame: Any, position: int) -> bool:
    level = frame.index.get_level_values(position)
    return any(name == level.name and level.array.equals(column.array) for name, column in frame.items())


def _array(name: str, values: Any) -> pa.Array:
    try:
        return _converted(values)
    except Inexact as error:
        raise InputError(f"Column {name!r} {error}") from None
    except (pa.ArrowException, ArithmeticError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"Column {name!r} cannot be converted to Arrow: {error}") from error


def _converted(values: Any) -> pa.Array:
    if values.dtype.name == "category":
        codes, categories = values.array.codes, _converted(values.dtype.categories)
        if isinstance(categories, pa.ChunkedArray):
            categories = categories.combine_chunks()
        # pandas makes the codes just wide enough, and a later frame may have more categories.
        indices = pa.array(codes, pa.int32(), mask=codes < 0)
        return pa.DictionaryArray.from_arrays(indices, categories, ordered=values.dtype.ordered)
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "OSU":
        objects = values.to_numpy(dtype=object, copy=True)
        objects[np.asarray(values.isna())] = None
        return array_of(objects.tolist())
    return pa.array(values, from_pandas=True)
