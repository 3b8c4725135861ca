"""Marks the first record of each key, counts the records, and shows how far it has come."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow as pa

from dedup_stream._buffers import Mask
from dedup_stream._keys import keys_of
from dedup_stream._seen import SeenKeys

Batch = TypeVar("Batch")
SECONDS_BETWEEN_UPDATES = 0.2


class Marker:
    def __init__(self, seen: SeenKeys, share_read: Callable[[], float | None], shows_progress: bool) -> None:
        self._seen = seen
        self._share_read = share_read
        self._shows_progress = shows_progress
        self._shown = ""
        self._next_update = 0.0
        # Hashing overlaps with reading. That thread touches no pipe, so an interrupt never waits long for it.
        self._worker = ThreadPoolExecutor(1)
        self.records = 0
        self.repeats = 0

    def expect(self, records: int) -> None:
        """Measure progress by records, for a file that is not read from start to end."""
        self._share_read = lambda: self.records / records

    def marked(self, batches: Iterable[tuple[Batch, list[pa.Array]]]) -> Iterator[tuple[Batch, Mask]]:
        """Takes each batch with its key columns. Gives it with a mask that is true where a key is new."""
        waiting = None
        for batch, columns in batches:
            ready, waiting = waiting, (batch, self._start(columns))
            if ready:
                yield self._counted(*ready)
        if waiting:
            yield self._counted(*waiting)

    def _start(self, columns: list[pa.Array]) -> Future[Mask]:
        try:
            return self._worker.submit(lambda: self._seen.first_occurrences(keys_of(columns)))
        except RuntimeError as error:
            raise MemoryError("There is no room for a thread.") from error

    def _counted(self, batch: Batch, marking: Future[Mask]) -> tuple[Batch, Mask]:
        new = marking.result()
        self.records += len(new)
        self.repeats += len(new) - int(np.count_nonzero(new))
        if self._shows_progress and time.monotonic() >= self._next_update:
            share = self._share_read()
            percent = "" if share is None else f"{share:.0%}, "
            self._show(f"{percent}{self.records:,} records, {self.repeats:,} repeats")
            self._next_update = time.monotonic() + SECONDS_BETWEEN_UPDATES
        return batch, new

    def _show(self, text: str) -> None:
        print(f"\r{' ' * len(self._shown)}\r{text}", end="", file=sys.stderr, flush=True)
        self._shown = text

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        self._seen.close()
        if self._shown:
            self._show("")
