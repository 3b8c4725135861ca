"""Cuts text into records, and writes them out again as they came.

Records are copied, and never rebuilt from their values, so no quote or digit can change on the way.
"""

import codecs
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dedup_stream._buffers import Mask, text_array, to_arrow, values
from dedup_stream._command.options import Options
from dedup_stream._errors import InputError

LF, CR = b"\n\r"
# Bounds the working memory where lines are very short.
RECORDS_AT_ONCE = 32_768
# Python copies one stretch of text in about the time that Arrow takes for so many records.
RECORDS_PER_STRETCH = 4
ENCODING_ADVICE = "Name the file's encoding with --encoding, such as cp1252 or utf-16."


@dataclass(frozen=True)
class Records:
    """Stretches of UTF-8 `text`, without their line endings. `lines` numbers the line where each starts."""

    text: bytes
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    lines: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: slice | Mask | NDArray[np.int64]) -> "Records":
        return Records(self.text, self.starts[rows], self.ends[rows], self.lines[rows])

    def __iter__(self) -> Iterator[str]:
        for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True):
            yield self.text[start:end].decode()

    def to_arrow(self) -> pa.Array:
        offsets = np.zeros(2 * len(self) + 1, np.int64)
        offsets[1::2], offsets[2::2] = self.starts, self.ends
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(self.text)]
        gaps_and_records = pa.Array.from_buffers(pa.large_binary(), 2 * len(self), buffers)
        return gaps_and_records.take(to_arrow(np.arange(1, 2 * len(self), 2)))

    def as_lines(self) -> memoryview:
        """The records, each followed by an LF."""
        # Records with just an LF between them are copied as one stretch, which is faster.
        endings = np.frombuffer(self.text, np.uint8).take(self.ends[:-1])
        is_first = np.ones(len(self), np.bool_)
        is_first[1:] = (self.starts[1:] != self.ends[:-1] + 1) | (endings != LF)
        if np.count_nonzero(is_first) * RECORDS_PER_STRETCH > len(self):
            return joined(self.to_arrow(), text_array(["\n"])[0])
        is_last = np.roll(is_first, -1)
        starts, ends = self.starts[is_first].tolist(), self.ends[is_last].tolist()
        text = memoryview(self.text)
        return memoryview(b"\n".join([*(text[a:b] for a, b in zip(starts, ends, strict=True)), b""]))


def joined(texts: pa.Array, endings: pa.Array | pa.Scalar) -> memoryview:
    """The bytes of the texts, each followed by its ending."""
    lines = pc.binary_join_element_wise(texts, endings, text_array([""])[0])
    return memoryview(lines.buffers()[2] or b"")[: values(lines, np.int64, extra=1)[-1]]


# Takes lines. Returns the whole records in them, and the count of the lines that those take up.
JoinLines = Callable[[Records], tuple[Records, int]]


def one_record_a_line(lines: Records) -> tuple[Records, int]:
    return lines, len(lines)


class RecordReader:
    """Yields batches of records, none of them empty, and counts the empty lines that it leaves out."""

    def __init__(self, chunks: Iterable[bytes], options: Options, join_lines: JoinLines) -> None:
        self._chunks = chunks
        self._encoding = options.encoding
        self._max_bytes = options.max_record_size
        self._join_lines = join_lines
        # The start of a record whose end has not been read yet, and its line.
        self._unfinished = b""
        self._line = 1
        self.empty_lines = 0

    def __iter__(self) -> Iterator[Records]:
        for chunk in self._utf8_chunks():
            records = self._whole_records(self._unfinished + chunk)
            is_empty = records.starts == records.ends
            self.empty_lines += int(np.count_nonzero(is_empty))
            records = records[~is_empty]
            for start in range(0, len(records), RECORDS_AT_ONCE):
                yield records[start : start + RECORDS_AT_ONCE]
        if self._unfinished:
            raise InputError(
                f"The record on line {self._line} has a quote that is never closed. "
                "Close it, or pass --no-quotes if this file does not quote its fields."
            )

    def without_blank_lines(self, batches: Iterable[Records], spaces: bytes) -> Iterator[Records]:
        """For a file in which a line of only `spaces` cannot be a record, and so counts as empty."""
        for records in batches:
            first_bytes = np.frombuffer(records.text, np.uint8).take(records.starts)
            is_blank = np.isin(first_bytes, list(spaces))
            is_blank[is_blank] = [not record.encode().strip(spaces) for record in records[is_blank]]
            self.empty_lines += int(np.count_nonzero(is_blank))
            if not is_blank.all():
                yield records[~is_blank]

    def _utf8_chunks(self) -> Iterator[bytes]:
        """With no byte-order mark, and with an ending on the last line."""
        try:
            for number, text in enumerate(codecs.iterdecode(self._chunks, self._encoding)):
                yield (text if number else text.removeprefix("\ufeff")).encode()
        except UnicodeDecodeError as error:
            before = self._unfinished + error.object[: error.start].decode(error.encoding, "replace").encode()
            line = self._line + len((before + b".").splitlines()) - 1
            raise InputError(f"Line {line} is not {self._encoding} text. {ENCODING_ADVICE}") from None
        except UnicodeError as error:
            raise InputError(f"The input is not {self._encoding} text: {error}. {ENCODING_ADVICE}") from None
        if self._unfinished:
            yield b"\n"

    def _whole_records(self, text: bytes) -> Records:
        if b"\0" in text:
            # Arrow's reader can miss a delimiter or a quote that follows one.
            line = self._line + len(text[: text.index(b"\0") + 1].splitlines()) - 1
            raise InputError(f"Line {line} has a NUL character, so it is not plain text. {ENCODING_ADVICE}")
        lines, after_lines = _whole_lines(text, self._line)
        records, used = self._join_lines(lines)
        self._unfinished = text[lines.starts[used] if used < len(lines) else after_lines :]
        self._line += used
        too_long = records.lines[records.ends - records.starts > self._max_bytes]
        if len(too_long) or len(self._unfinished.removesuffix(b"\r")) > self._max_bytes:
            raise InputError(
                f"The record on line {too_long[0] if len(too_long) else self._line} is longer than "
                f"{self._max_bytes:,} bytes. Look there for a quote that is not closed, or raise "
                "--max-record-size."
            )
        return records


def _whole_lines(text: bytes, first_line: int) -> tuple[Records, int]:
    """The lines that end in LF, CRLF or CR, and the position after the last of them."""
    # A CR at the very end may be the first half of a CRLF.
    after = max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1
    data = np.frombuffer(text, np.uint8, after)
    if b"\r" in text:
        breaks = np.flatnonzero((data == LF) | (data == CR))
        is_first_half = (data[breaks] == CR) & (data.take(breaks + 1, mode="clip") == LF)
        is_second_half = np.roll(is_first_half, 1)
        ends, last_bytes = breaks[~is_second_half], breaks[~is_first_half]
    else:
        ends = last_bytes = np.flatnonzero(data == LF)
    starts = np.concatenate([[0], last_bytes + 1])[:-1]
    return Records(text, starts, ends, first_line + np.arange(len(ends))), after


def text_writer(output: BinaryIO, encoding: str) -> Callable[[bytes | memoryview], object]:
    """A function that takes UTF-8, and writes it in the encoding."""
    if encoding == "utf-8":
        return output.write
    encoder = codecs.getincrementalencoder(encoding)()
    return lambda utf8: output.write(encoder.encode(str(utf8, "utf-8")))
