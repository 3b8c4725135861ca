"""What a model has recorded, read from outside."""

import datetime as dt
from dataclasses import dataclass, field
from typing import NamedTuple

from suite.proof.reading import rows_if_present


class Partition(NamedTuple):
    counted_to: dt.datetime | None
    checked_at: dt.datetime | None
    rows: int
    dirty: bool


@dataclass
class Ledger:
    covered_to: dt.datetime | None = None
    seam: dt.datetime | None = None
    partitions: dict = field(default_factory=dict)
    withdrawn: bool = False  # as it is during a swap
    audited_at: dt.datetime | None = None

    @classmethod
    def read(cls, engine, name):
        columns = (
            "entry, fingerprint, cast(covered_to as timestamp), seam, partition_start, counted_to, checked_at"
        )
        rows = rows_if_present(engine, f"{name}_dedup_ledger", columns + ", row_count, dirty")
        ledger = cls()
        for entry, fingerprint, covered_to, seam, start, *partition in rows:
            if entry == "model":
                ledger.covered_to, ledger.seam = covered_to, seam
                ledger.withdrawn = fingerprint == "withdrawn"
                ledger.audited_at = Partition(*partition).checked_at
            else:
                ledger.partitions[start] = Partition(*partition)
        return ledger

    def checked_at(self):
        return {start: partition.checked_at for start, partition in self.partitions.items()}
