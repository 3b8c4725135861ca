"""The command's flags."""

import argparse
import codecs
from dataclasses import dataclass

from dedup_stream._arguments import memory_bytes
from dedup_stream._errors import InputError

FORMATS = ("csv", "tsv", "jsonl", "parquet")
ACTIONS = {
    "distinct": "keep the first record of each key",
    "flag": "keep every record, and add 0 to the first of each key and 1 to its repeats",
}
EXAMPLE = "For example: dedup-stream distinct orders.csv --key order_id -o clean.csv"


@dataclass(frozen=True)
class Options:
    """A path is "-" for standard input or output. `flag_column` is None under `distinct`."""

    input: str
    output: str
    key: list[str] | None
    flag_column: str | None
    memory_limit: int
    spill_dir: str | None
    format: str | None
    encoding: str
    max_record_size: int
    delimiter: str | None
    no_header: bool
    no_quotes: bool
    missing_as_null: bool


def parse_options(arguments: list[str]) -> Options:
    parser = argparse.ArgumentParser(
        prog="dedup-stream",
        description="Removes or flags the duplicate records of a CSV, TSV, JSON Lines or Parquet file.",
        epilog=EXAMPLE,
    )
    parser.set_defaults(flag_column=None)
    actions = parser.add_subparsers(required=True, metavar="{distinct,flag}")
    for name, purpose in ACTIONS.items():
        action = actions.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        _add_flags(action)
        if name == "flag":
            action.add_argument(
                "--flag-column", default="duplicate_flag", metavar="NAME", help="the new column (%(default)s)"
            )
    return Options(**vars(parser.parse_args(arguments)))


def _add_flags(action: argparse.ArgumentParser) -> None:
    add = action.add_argument
    add("input", nargs="?", default="-", help="the file to read (standard input)")
    add("-o", "--output", default="-", metavar="FILE", help="the file to write (standard output)")
    add("-k", "--key", action="append", metavar="COLUMNS", help="the columns to compare, with commas (all)")
    add("--memory-limit", type=_size, default="256MB", metavar="SIZE", help="for the process (%(default)s)")
    add("--spill-dir", metavar="FOLDER", help="for keys beyond the limit (the temporary folder)")
    add("--format", choices=FORMATS, help="if the file's name does not tell (csv)")

    add = action.add_argument_group("text files").add_argument
    add("--encoding", type=_encoding, default="utf-8", help="such as cp1252 or utf-16 (%(default)s)")
    add("--max-record-size", type=_size, default="4MB", metavar="SIZE", help="refuse longer (%(default)s)")
    add("--delimiter", type=_delimiter, metavar="CHARACTER", help="between fields, such as ';' or '\\t'")
    add("--no-header", action="store_true", help="the first line is a record; the columns are 1, 2, ...")
    add("--no-quotes", action="store_true", help='" is a character like any other')
    add("--missing-as-null", action="store_true", help="in JSON Lines, an absent key field counts as null")


def key_names(key: list[str] | None, columns: list[str]) -> list[str] | None:
    """Each use of --key gives names with commas between them, or one column's name that has a comma."""
    if key is None:
        return None
    names = []
    for given in key:
        parts = [given] if given in columns else given.split(",")
        names += [part if part in columns else part.strip() for part in parts]
    return names


def _size(text: str) -> int:
    try:
        return memory_bytes(int(text) if text.isdecimal() else text)
    except InputError:
        message = f"give a size of at least 1KB, such as 256MB or 1.5GiB, not {text!r}"
        raise argparse.ArgumentTypeError(message) from None


def _encoding(name: str) -> str:
    try:
        # Unlike a look-up, this also refuses the codecs that are not for text.
        "text".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not an encoding that Python knows") from None
    return codecs.lookup(name).name


def _delimiter(text: str) -> str:
    character = "\t" if text in ("\\t", "tab") else text
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        message = f"give one ASCII character other than a quote or a line break, not {text!r}"
        raise argparse.ArgumentTypeError(message)
    return character
