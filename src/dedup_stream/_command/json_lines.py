"""JSON Lines. Python reads them, since Arrow would round long numbers and wants one type for each field."""

import json
from collections import Counter
from typing import Any, BinaryIO

import pyarrow as pa

from dedup_stream._arguments import flag_field
from dedup_stream._buffers import Mask, text_array
from dedup_stream._command.files import Input
from dedup_stream._command.marker import Marker
from dedup_stream._command.options import Options, key_names
from dedup_stream._command.records import RecordReader, Records, one_record_a_line, text_writer
from dedup_stream._errors import InputError

SPACE = " \t"
LAYOUT = "JSON Lines has one whole object on each line."


def copy(source: Input, output: BinaryIO, marker: Marker, options: Options) -> int:
    """Returns the count of the empty lines that were left out."""
    reader = RecordReader(source.chunks, options, one_record_a_line)
    write = text_writer(output, options.encoding)
    keys = Keys(options)
    batches = reader.without_blank_lines(reader, SPACE.encode())
    for records, new in marker.marked((records, keys.of(records)) for records in batches):
        if options.flag_column is None:
            write(records[new].as_lines())
        else:
            write(_flagged(records, new, options.flag_column))
    if keys.never_seen:
        raise InputError(f"No record has the field {min(keys.never_seen)!r}. Correct --key.")
    return reader.empty_lines


def _flagged(records: Records, new: Mask, flag_column: str) -> bytes:
    name, flagged = json.dumps(flag_column), []
    for record, is_new in zip(records, new.tolist(), strict=True):
        still_open = record.rstrip(SPACE).removesuffix("}")
        comma = "" if still_open.strip(SPACE) == "{" else ","
        flagged.append(f"{still_open}{comma}{name}:{0 if is_new else 1}}}\n")
    return "".join(flagged).encode()


class Keys:
    """Spells the key of each record as text, which is the same just if the values are."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._names: list[str] | None = None
        if options.flag_column is not None:
            flag_field(pa.schema([]), options.flag_column)
        # A number stays as it is written. As bytes, it differs from a string of the same digits.
        self._decoder = json.JSONDecoder(
            parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, object_pairs_hook=_object
        )
        # The key fields that no record has had yet.
        self.never_seen: set[str] = set()

    def of(self, records: Records) -> list[pa.Array]:
        keys = []
        for line, record in zip(records.lines.tolist(), records, strict=True):
            try:
                keys.append(ascii(self._key(self._decoder.decode(record))))
            except json.JSONDecodeError as error:
                raise InputError(
                    f"Line {line} is not JSON, at character {error.pos + 1}: {error.msg}. {LAYOUT}"
                ) from None
            except RecursionError:
                raise InputError(f"Line {line} is nested too deeply to be read.") from None
            except _BadRecord as error:
                raise InputError(f"Line {line} {error}") from None
        return [text_array(keys)]

    def _key(self, record: object) -> object:
        options = self._options
        if not isinstance(record, dict):
            raise _BadRecord(f"is not a JSON object. {LAYOUT}")
        if options.flag_column in record:
            raise _BadRecord(f"already has a field {options.flag_column!r}. Choose another --flag-column.")
        if options.key is None:
            return record
        if self._names is None:
            self._names = key_names(options.key, list(record)) or []
            self.never_seen = set(self._names)
        if self.never_seen:
            self.never_seen -= record.keys()
        for name in self._names:
            if name not in record and not options.missing_as_null:
                raise _BadRecord(
                    f"has no field {name!r}, but has {list(record)}. Correct --key, or pass "
                    "--missing-as-null to count an absent field as null."
                )
        return [record.get(name) for name in self._names]


class _BadRecord(Exception):
    """Its text completes a sentence that starts with the line's number."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With its fields in order of name, since their order in the file does not count."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise _BadRecord(f"has the field {name!r} twice in one object, so its value is ambiguous.")
    return dict(sorted(pairs))
