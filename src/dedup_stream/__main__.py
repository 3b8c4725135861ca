"""Copies tab-separated rows from standard input to standard output, and adds a last field to each:
0 on the first row of a key, and 1 on its repeats. For Hadoop Streaming, and for TRANSFORM in Hive or Spark.
For CSV, JSON Lines and Parquet files, use the command dedup-stream.
"""

import argparse
import io
import sys
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
import pyarrow as pa

from dedup_stream import Flagger, InputError, SpillError
from dedup_stream._buffers import to_arrow, values
from dedup_stream._command.messages import OUT_OF_MEMORY

TAB, NEWLINE = b"\t\n"
BLOCK_BYTES = 1 << 20
FOR_CSV = (
    "The line has commas, and this filter reads only tabs. "
    "For a CSV file, run `dedup-stream distinct FILE` or `dedup-stream flag FILE`."
)


def blocks(stream: io.BufferedReader) -> Iterator[bytes]:
    """Whole lines, as soon as they have come."""
    unfinished: list[bytes] = []
    while data := stream.read1(BLOCK_BYTES):
        lines, newline, rest = data.rpartition(b"\n")
        if newline:
            yield b"".join([*unfinished, lines, newline])
            unfinished.clear()
        unfinished.append(rest)
    if any(unfinished):
        yield b"".join([*unfinished, b"\n"])


def batch_of(block: bytes, names: Sequence[str], lines_before: int) -> pa.RecordBatch:
    """Each value keeps the separator after it, which is the same for the whole column."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero((data == TAB) | (data == NEWLINE))
    counts = np.diff(np.flatnonzero(data[ends] == NEWLINE), prepend=-1)
    advice = "Replace the tabs and line breaks inside values before they are sent."
    if len(wrong := np.flatnonzero(counts != len(names))):
        line, count = lines_before + wrong[0] + 1, counts[wrong[0]]
        problem = f"Line {line} has {count} fields, and --columns names {len(names)}."
        has_commas = count == 1 and b"," in block.split(b"\n")[wrong[0]]
        raise InputError(f"{problem} {FOR_CSV if has_commas else advice}")
    if b"\r" in block:
        line = lines_before + block.count(b"\n", 0, block.index(b"\r")) + 1
        raise InputError(f"Line {line} has a carriage return, where the engine would cut it in two. {advice}")
    buffers = [None, pa.py_buffer(np.concatenate([[0], ends + 1], dtype=np.int64)), pa.py_buffer(block)]
    fields = pa.Array.from_buffers(pa.large_binary(), len(ends), buffers)
    columns = [fields.take(to_arrow(np.arange(n, len(ends), len(names)))) for n in range(len(names))]
    return pa.RecordBatch.from_arrays(columns, names)


def with_flags(block: bytes, flags: pa.ChunkedArray) -> bytes:
    repeats = np.concatenate([values(chunk, np.int32) for chunk in flags.chunks]).tolist()
    lines = zip(block.split(b"\n")[:-1], repeats, strict=True)
    return b"".join([line + (b"\t1\n" if repeat else b"\t0\n") for line, repeat in lines])


def main() -> None:
    def names(text: str) -> list[str]:
        return [name.strip() for name in text.split(",")]

    def size(text: str) -> str | int:
        return int(text) if text.isdecimal() else text

    parser = argparse.ArgumentParser(prog="python -m dedup_stream", description=__doc__)
    parser.add_argument("--columns", type=names, required=True, help="a name for each field, with commas")
    parser.add_argument("--key", type=names, help="the columns to compare; all of them by default")
    parser.add_argument("--window-rows", type=int, help="forget a key after one to two times so many rows")
    parser.add_argument("--memory-limit", type=size, default="256MB", help="for the keys (%(default)s)")
    parser.add_argument("--spill-dir", help="the folder for keys beyond the limit")
    options = vars(parser.parse_args())
    columns, lines = options.pop("columns"), 0
    try:
        # No column can have this name, since names are split at commas.
        with Flagger(flag_column=",", **options) as flagger:
            flagger.flag(batch_of(b"", columns, lines))
            for block in blocks(cast(io.BufferedReader, sys.stdin.buffer)):
                flags = flagger.flag(batch_of(block, columns, lines))[","]
                sys.stdout.buffer.write(with_flags(block, flags))
                sys.stdout.buffer.flush()
                lines += len(flags)
    except (InputError, SpillError) as error:
        sys.exit(f"dedup_stream: {error}")
    except MemoryError:
        sys.exit(f"dedup_stream: {OUT_OF_MEMORY}")


if __name__ == "__main__":
    main()
