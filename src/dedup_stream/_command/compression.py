"""Compressed input is known by its first bytes, and compressed output by its name."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from dedup_stream._errors import InputError

CHUNK_BYTES = 1 << 20
SIGNATURE_BYTES = 10
SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18",
    "lz4": rb"\x04\x22\x4d\x18",
    "zip": rb"PK\x03\x04",
}
COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    # The default preset would take 94 MB of the memory limit.
    ".xz": lambda file: lzma.LZMAFile(file, "wb", preset=2),  # noqa: SIM115
    ".zst": lambda file: pa.CompressedOutputStream(file, "zstd"),
    ".lz4": lambda file: pa.CompressedOutputStream(file, "lz4"),
}


def compression_of(head: bytes) -> str | None:
    return next((name for name, signature in SIGNATURES.items() if re.match(signature, head)), None)


def decompressed(file: Any, compression: str | None) -> Iterator[bytes]:
    if compression is None:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")
        return
    if compression == "zip":
        raise InputError("The input is a zip archive or an Excel workbook. Unpack it, or save it as CSV.")
    try:
        if compression == "xz":
            yield from _from_xz(file)
        else:
            yield from decompressed(pa.CompressedInputStream(pa.PythonFile(file, "r"), compression), None)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(f"The {compression} input is damaged or cut short: {error}") from error


def _from_xz(file: Any) -> Iterator[bytes]:
    """`lzma.open` takes a damaged second stream for the end of the file, and would lose its records."""
    data = file.read(CHUNK_BYTES)
    while data:
        stream = lzma.LZMADecompressor(lzma.FORMAT_XZ)
        yield stream.decompress(data, CHUNK_BYTES)
        while not stream.eof:
            data = file.read(CHUNK_BYTES) if stream.needs_input else b""
            if stream.needs_input and not data:
                raise EOFError("its last stream has no end")
            yield stream.decompress(data, CHUNK_BYTES)
        data = stream.unused_data or file.read(CHUNK_BYTES)
