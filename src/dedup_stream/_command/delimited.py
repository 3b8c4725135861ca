"""CSV and TSV. Fields are compared as text, once their quotes are off."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from dedup_stream._arguments import flag_field, key_positions
from dedup_stream._buffers import text_array, to_arrow
from dedup_stream._command.files import Input
from dedup_stream._command.marker import Marker
from dedup_stream._command.options import Options, key_names
from dedup_stream._command.quoting import join_quoted_lines
from dedup_stream._command.records import RecordReader, Records, joined, one_record_a_line, text_writer
from dedup_stream._errors import InputError
from dedup_stream._plain import plain

USUAL_DELIMITERS = ",;\t|"
LARGEST_FIELD = 2**31 - 1


def copy(source: Input, output: BinaryIO, marker: Marker, options: Options, usual_delimiter: str) -> int:
    """Returns the count of the empty lines that were left out."""
    # The size of a record is checked where it is read.
    csv.field_size_limit(LARGEST_FIELD)
    delimiter = options.delimiter or usual_delimiter
    join_lines = one_record_a_line if options.no_quotes else partial(join_quoted_lines, delimiter=delimiter)
    reader = RecordReader(source.chunks, options, join_lines)
    write = text_writer(output, options.encoding)

    batches: Iterator[Records] = iter(reader)
    first = next(batches, None)
    if first is None:
        return reader.empty_lines
    columns = Columns(first[:1], delimiter, options)
    if not options.no_header:
        [header] = first[:1]
        write(f"{header}{columns.added_to_header}\n".encode())
        first = first[1:]
    batches = filter(len, chain([first], batches))
    if columns.count > 1:
        batches = reader.without_blank_lines(batches, b" \t".replace(delimiter.encode(), b""))

    flags = text_array([f"{delimiter}0\n", f"{delimiter}1\n"])
    for records, new in marker.marked((records, columns.keys(records)) for records in batches):
        if options.flag_column is None:
            write(records[new].as_lines())
        else:
            write(joined(records.to_arrow(), flags.take(to_arrow((~new).astype(np.int8)))))
    return reader.empty_lines


class Columns:
    """What the first record says about the others."""

    def __init__(self, first: Records, delimiter: str, options: Options) -> None:
        self._delimiter = delimiter
        self._quote = None if options.no_quotes else '"'
        self._first_line = int(first.lines[0])
        [fields] = csv.reader(
            first, delimiter=delimiter, quoting=csv.QUOTE_NONE if options.no_quotes else csv.QUOTE_MINIMAL
        )
        if options.delimiter is None:
            _check_delimiter(fields, delimiter)

        self.count = len(fields)
        self._numbers = [str(number) for number in range(1, self.count + 1)]
        names = self._numbers if options.no_header else fields
        schema = pa.schema([(name, pa.large_binary()) for name in names])
        try:
            positions = key_positions(schema, key_names(options.key, names), plain)
        except InputError as error:
            raise InputError(
                f"{error} They were read from line {self._first_line}. If that is no header, remove the "
                "lines above the header, or pass --no-header."
            ) from None
        self._key_numbers = [self._numbers[position] for position in sorted(set(positions))]

        self.added_to_header = ""
        if options.flag_column is not None:
            self.added_to_header = delimiter + self._as_field(flag_field(schema, options.flag_column).name)

    def _as_field(self, name: str) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=self._delimiter).writerow([name])
        field = line.getvalue().removesuffix("\r\n")
        if field != name and not self._quote:
            raise InputError(f"--flag-column {name!r} needs quotes, which --no-quotes rules out.")
        return field

    def keys(self, records: Records) -> list[pa.Array]:
        text = pa.BufferOutputStream()
        # Arrow would drop a U+FEFF from the start of its input, but skips an empty line.
        text.write(b"\n")
        text.write(records.as_lines())
        bad_rows: list[arrow_csv.InvalidRow] = []

        def note(row: arrow_csv.InvalidRow) -> str:
            bad_rows.append(row)
            return "error"

        # One block, since Arrow drops the LF of a quoted CRLF that lies across two.
        reading = arrow_csv.ReadOptions(
            column_names=self._numbers, block_size=text.tell() + 1, use_threads=False
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self._delimiter,
            quote_char=self._quote or False,
            newlines_in_values=True,
            invalid_row_handler=note,
        )
        converting = arrow_csv.ConvertOptions(
            include_columns=self._key_numbers,
            column_types=dict.fromkeys(self._key_numbers, pa.large_binary()),
        )
        try:
            table = arrow_csv.read_csv(pa.BufferReader(text.getvalue()), reading, parsing, converting)
        except pa.ArrowInvalid:
            if not bad_rows:
                raise
            line = records.lines[bad_rows[0].number - 1]
            raise self._wrong_length(line, bad_rows[0].actual_columns) from None
        if len(table) != len(records):
            raise InputError(f"Cannot tell where the records end, from line {records.lines[0]} on.")
        return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table]

    def _wrong_length(self, line: int, fields: int) -> InputError:
        return InputError(
            f"Line {line} has {fields} field{'s' * (fields != 1)}, and line {self._first_line} has "
            f"{self.count}. Mend the record, remove any title or footer, or pass --delimiter if "
            f"{self._delimiter!r} is not this file's."
        )


def _check_delimiter(fields: list[str], delimiter: str) -> None:
    """Under the wrong delimiter, each record would pass for one field."""
    others = [other for other in USUAL_DELIMITERS if other != delimiter and other in fields[0]]
    if len(fields) == 1 and others:
        raise InputError(
            f"The first record is a single field with {others[0]!r} in it. Pass --delimiter {others[0]!r} "
            f"if that separates the fields, or --delimiter {delimiter!r} if the file has one column."
        )
