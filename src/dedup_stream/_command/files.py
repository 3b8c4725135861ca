"""Opens the input, and an output that appears only once it is whole."""

import io
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from dedup_stream._command.compression import COMPRESSORS, SIGNATURE_BYTES, compression_of, decompressed
from dedup_stream._errors import InputError

STDIN, STDOUT = 0, 1
OPEN_FILES = Path("/proc/self/fd")


class Input:
    """`chunks` has the bytes after decompression, and `start` is the first of those chunks."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.status = os.fstat(file.fileno())
        self.is_regular_file = stat.S_ISREG(self.status.st_mode)
        head = file.read(SIGNATURE_BYTES)
        self.compression = compression_of(head)
        chunks = decompressed(_Rewound(head, file), self.compression)
        self.start = next(chunks, b"")
        self.chunks = chain([self.start], chunks)

    def share_read(self) -> float | None:
        has_size = self.is_regular_file and self.status.st_size > 0
        return self.file.tell() / self.status.st_size if has_size else None


class _Rewound(io.BufferedIOBase):
    """A file with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, file: BinaryIO) -> None:
        self._head = io.BytesIO(head)
        self._file = file

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        head = self._head.read(size)
        return head + self._file.read(-1 if size is None or size < 0 else size - len(head))


@contextmanager
def open_input(path: str) -> Iterator[Input]:
    if path == "-" and os.isatty(STDIN):
        raise InputError("Name a file to read, or pipe one in.")
    with open(STDIN if path == "-" else path, "rb", closefd=path != "-") as file:
        yield Input(file)


@contextmanager
def open_output(path: str, source: Input) -> Iterator[BinaryIO]:
    compressor = COMPRESSORS.get(Path(path).suffix.lower())
    with _uncompressed_output(path, source) as file:
        if compressor is None:
            yield file
        else:
            with compressor(file) as compressed:
                yield compressed


@contextmanager
def _uncompressed_output(path: str, source: Input) -> Iterator[BinaryIO]:
    stdout = os.fstat(STDOUT)
    try:
        existing = stdout if path == "-" else os.stat(path)
    except FileNotFoundError:
        existing = None

    if existing and source.is_regular_file and os.path.samestat(existing, source.status):
        raise InputError("The output is the same file as the input. Give -o another name.")
    if existing and os.path.samestat(existing, stdout):
        with _closing(open(STDOUT, "wb", closefd=False)) as file:
            yield file
    elif existing and not stat.S_ISREG(existing.st_mode):
        # A device or a named pipe must not be replaced by a file.
        with _closing(open(path, "wb")) as file:
            yield file
    else:
        with _replacing(Path(path).resolve()) as file:
            yield file


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK | os.X_OK):
        raise InputError(f"The output's folder {str(path.parent)!r} must exist and be writable.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"The output {str(path)!r} is read-only.")
    partial = path.with_name(f".dedup-stream-{secrets.token_hex(8)}.partial")
    nameless = _nameless_file(path.parent)
    target = partial if nameless is None else OPEN_FILES / str(nameless)
    try:
        with _closing(open(target, "wb")) as file:
            if path.exists():
                shutil.copymode(path, target)
            yield file
        if nameless is not None:
            # Only with a `src_dir_fd`, which a full path then ignores, does Python follow this link.
            os.link(target, partial, src_dir_fd=nameless)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        if nameless is not None:
            os.close(nameless)


def _nameless_file(folder: Path) -> int | None:
    """Its descriptor. Most of Linux's file systems have such files, and free them even after a kill."""
    if hasattr(os, "O_TMPFILE") and OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    return None


@contextmanager
def _closing(file: io.BufferedWriter) -> Iterator[BinaryIO]:
    """After a failure the buffer is dropped, since writing it could fail again, or wait for a full pipe."""
    try:
        yield file
    except BaseException:
        with suppress(OSError):
            file.raw.close()
        raise
    file.close()
