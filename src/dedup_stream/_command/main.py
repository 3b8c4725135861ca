"""Runs the command, and turns each way that it can end into a message and an exit status."""

import os
import signal
import sys
from contextlib import closing
from types import FrameType

import pyarrow as pa

from dedup_stream._arguments import MIN_MEMORY, spill_folder
from dedup_stream._command import formats
from dedup_stream._command.files import open_input, open_output
from dedup_stream._command.marker import Marker
from dedup_stream._command.messages import OUT_OF_MEMORY, with_flags_named
from dedup_stream._command.options import Options, parse_options
from dedup_stream._errors import InputError
from dedup_stream._seen import SeenKeys

# Python, its libraries and the records in hand. The rest of the limit is for keys.
PROGRAM_BYTES = 144_000_000
PARQUET_PROGRAM_BYTES = 192_000_000
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# What a shell reports for a program that a closed pipe has ended.
CLOSED_PIPE_STATUS = 141


class Stopped(BaseException):
    """Its argument is the signal's number."""


def main() -> None:
    # Arrow's own allocator holds on to tens of megabytes, and each of its threads takes more.
    pa.set_memory_pool(pa.system_memory_pool())
    pa.set_io_thread_count(1)
    _raise_on_signals()
    try:
        run(sys.argv[1:])
    except Stopped as stop:
        # A shell ends its script only if the program dies of the signal.
        signal.signal(stop.args[0], signal.SIG_DFL)
        signal.raise_signal(stop.args[0])


def run(arguments: list[str]) -> None:
    options = parse_options(arguments)
    try:
        print(f"dedup-stream: {_deduplicate(options)}", file=sys.stderr)
    except BrokenPipeError:
        sys.exit(CLOSED_PIPE_STATUS)
    except MemoryError:
        sys.exit(f"dedup-stream: {OUT_OF_MEMORY}")
    except (InputError, OSError, UnicodeError, pa.ArrowException) as error:
        sys.exit(f"dedup-stream: {with_flags_named(error)}")


def _deduplicate(options: Options) -> str:
    """Returns the counts, as a sentence."""
    spill_dir = spill_folder(options.spill_dir)
    records_go_to_the_terminal = options.output == "-" and os.isatty(1)
    shows_progress = os.isatty(2) and not records_go_to_the_terminal
    with open_input(options.input) as source:
        name = formats.format_of(source, options)
        seen = SeenKeys(_bytes_for_keys(options.memory_limit, name), spill_dir)
        with (
            open_output(options.output, source) as output,
            closing(Marker(seen, source.share_read, shows_progress)) as marker,
        ):
            empty_lines = formats.copy(name, source, output, marker, options)

    if options.flag_column is None:
        outcome = f"kept {marker.records - marker.repeats:,}, removed {marker.repeats:,}"
    else:
        outcome = f"flagged {marker.repeats:,}"
    skipped = f", skipped {_count(empty_lines, 'empty line')}" if empty_lines else ""
    return f"read {_count(marker.records, 'record')}, {outcome}{skipped}"


def _bytes_for_keys(limit: int, format_name: str) -> int:
    """A limit too small for the program cannot be kept, and the keys still need some room."""
    program = PARQUET_PROGRAM_BYTES if format_name == "parquet" else PROGRAM_BYTES
    return max(limit - program, limit // 4, MIN_MEMORY)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _raise_on_signals() -> None:
    """An exception lets the partial output be removed. Under `nohup`, an ignored signal stays so."""

    def stop(number: int, _: FrameType | None) -> None:
        for other in STOP_SIGNALS:
            signal.signal(other, signal.SIG_IGN)
        raise Stopped(number)

    pa.enable_signal_handlers(False)
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)


if __name__ == "__main__":
    main()
