"""Finds the lines that belong to one record of a CSV, because a quoted field has a line break.

Arrow's reader cannot do this for us. It forgives a quote that is left open, and so reads the records after
it as one value. Python's strict reader does not, but is slow, so it gets only the lines that are in doubt.
"""

import csv
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from dedup_stream._buffers import is_true
from dedup_stream._command.records import Records
from dedup_stream._errors import InputError

QUOTE = ord('"')


class _OutOfLines(Exception):
    """The record goes on beyond the lines that have been read."""


def join_quoted_lines(lines: Records, delimiter: str) -> tuple[Records, int]:
    """The whole records, and the count of the lines that they take up."""
    starts_a_record, ends = np.ones(len(lines), np.bool_), lines.ends.copy()
    used = len(lines)
    for first in _lines_in_doubt(lines, delimiter):
        if not starts_a_record[first]:
            continue
        try:
            last = _last_line(lines, first, delimiter)
        except _OutOfLines:
            used = first
            break
        starts_a_record[first + 1 : last + 1] = False
        ends[first] = ends[last]
    starts_a_record[used:] = False
    return Records(lines.text, lines.starts, ends, lines.lines)[starts_a_record], used


def _lines_in_doubt(lines: Records, delimiter: str) -> list[int]:
    """Those with a quote, unless all their fields are whole."""
    if not len(lines) or b'"' not in lines.text:
        return []
    is_quote = np.frombuffer(lines.text, np.uint8, lines.ends[-1] + 1) == QUOTE
    quoted = np.flatnonzero(np.logical_or.reduceat(is_quote, lines.starts))
    comma = rf"\x{ord(delimiter):02x}"
    field = rf'("([^"]|"")*"|[^"{comma}][^{comma}]*|)'
    is_whole = pc.match_substring_regex(lines[quoted].to_arrow(), f"^{field}({comma}{field})*$")
    in_doubt: list[int] = quoted[~is_true(is_whole)].tolist()
    return in_doubt


def _last_line(lines: Records, first: int, delimiter: str) -> int:
    def from_the_first() -> Iterator[str]:
        for line in range(first, len(lines)):
            yield lines.text[lines.starts[line] : lines.ends[line]].decode()
        raise _OutOfLines

    reader = csv.reader(from_the_first(), delimiter=delimiter, strict=True)
    try:
        next(reader)
    except csv.Error as error:
        start = lines.lines[first]
        raise InputError(
            f"The record on line {start} has a misplaced quote: on line {start + reader.line_num - 1}, "
            f'{error}. Write a quote within a quoted field as "". Pass --delimiter if {delimiter!r} is '
            "not this file's, or --no-quotes if it does not quote its fields."
        ) from None
    return first + reader.line_num - 1
