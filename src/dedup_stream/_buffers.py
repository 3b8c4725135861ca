"""Moves values between Arrow and NumPy through their buffers.

Arrow's own ways to do it, `pa.array`, `pa.scalar` and `to_numpy`, import pandas if it is installed.
"""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

Mask: TypeAlias = NDArray[np.bool_]


def values(array: pa.Array, dtype: DTypeLike, extra: int = 0) -> NDArray[Any]:
    """A view of fixed-width values, or with `extra=1` of offsets. Anything may lie under a NULL."""
    if not len(array):
        return np.zeros(extra, dtype)
    skipped = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1], dtype, len(array) + extra, skipped)


def is_true(array: pa.BooleanArray) -> Mask:
    """NULL is not true."""
    if not len(array):
        return np.zeros(0, np.bool_)
    start, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[1], np.uint8)[start:]
    bits = np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(np.bool_)
    return bits & ~is_null(array) if array.null_count else bits


def is_null(array: pa.Array) -> Mask:
    return is_true(array.is_null())


def to_arrow(array: NDArray[Any]) -> pa.Array:
    data = np.packbits(array, bitorder="little") if array.dtype == np.bool_ else np.ascontiguousarray(array)
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, pa.py_buffer(data)])


def text_array(texts: list[str]) -> pa.Array:
    """The UTF-8 of each text, as large binary."""
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_binary(), len(encoded), buffers)
