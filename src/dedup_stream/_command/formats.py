"""Decides which format a file has, and hands it to the code for that format."""

import codecs
import re
from pathlib import Path
from typing import BinaryIO

from dedup_stream._command import delimited, json_lines
from dedup_stream._command.compression import COMPRESSORS
from dedup_stream._command.files import Input
from dedup_stream._command.marker import Marker
from dedup_stream._command.options import Options
from dedup_stream._errors import InputError

SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
}
PARQUET_START = b"PAR1\x15"
JSON_START = rb'\s*(\[\s*)?\{\s*["}]'


def format_of(source: Input, options: Options) -> str:
    by_content = "parquet" if source.start.startswith(PARQUET_START) else None
    by_output = _by_name(options.output)
    name = options.format or by_content or _by_name(options.input) or by_output or "csv"

    is_delimited = name in ("csv", "tsv")
    looks_like_json = re.match(JSON_START, source.start.removeprefix(codecs.BOM_UTF8))
    if is_delimited and looks_like_json and not options.format:
        raise InputError(f"The input starts like JSON. Pass --format jsonl, or --format {name} if it is not.")
    if by_output not in (None, name, _by_name(options.input)):
        raise InputError(
            f"The output is named as {by_output}, and would be {name} like the input. "
            "Give -o another name, or pass --format if that is not the input's format."
        )
    for flag, is_given, applies in (
        ("--delimiter", options.delimiter, is_delimited),
        ("--no-header", options.no_header, is_delimited),
        ("--no-quotes", options.no_quotes, is_delimited),
        ("--missing-as-null", options.missing_as_null, name == "jsonl"),
        ("--encoding", options.encoding != "utf-8", name != "parquet"),
    ):
        if is_given and not applies:
            raise InputError(f"{flag} does not apply to {name}. Leave it out, or pass another --format.")
    return name


def _by_name(path: str) -> str | None:
    name = Path(path.lower())
    return SUFFIXES.get(name.with_suffix("").suffix if name.suffix in COMPRESSORS else name.suffix)


def copy(name: str, source: Input, output: BinaryIO, marker: Marker, options: Options) -> int:
    """Returns the count of the empty lines that were left out."""
    if name == "parquet":
        # Its libraries take memory that the other formats can use for keys.
        from dedup_stream._command import parquet

        return parquet.copy(source, output, marker, options)
    if name == "jsonl":
        return json_lines.copy(source, output, marker, options)
    return delimited.copy(source, output, marker, options, "\t" if name == "tsv" else ",")
