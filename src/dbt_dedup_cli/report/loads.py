"""A model's loads, and which of them stand out."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

KINDS = {
    "new_keys": "New keys",
    "updates": "Updates",
    "stale_rows": "Stale rows",
    "deletes": "Deletes",
    "copies": "Copies",
}
FEWEST_ROWS = 100  # fewer are never remarkable
SHARE_MARGIN = 0.25
SIZE_FACTOR = 5


@dataclass(frozen=True)
class Load:
    start: dt.datetime
    counts: dict[str, int]  # by kind

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    def share(self, kind: str) -> float:
        return self.counts[kind] / self.rows


def standing_out(loads: Sequence[Load]) -> dict[dt.datetime, str]:
    """Why each such load does, by its start.

    The usual is the lower median, so that one of two loads can stand out. A first load is often all of
    history, so its size says nothing.
    """
    if len(loads) < 2:
        return {}
    middle = (len(loads) - 1) // 2
    usual = {kind: sorted(load.share(kind) for load in loads)[middle] for kind in ("copies", "deletes")}
    usual_rows = median(load.rows for load in loads)

    reasons = {}
    for load in loads:
        if load is not loads[0] and load.rows >= max(FEWEST_ROWS, SIZE_FACTOR * usual_rows):
            reasons[load.start] = f"it has {load.rows:,} rows, where {usual_rows:,.0f} are usual"
        for kind, share in usual.items():
            if load.counts[kind] >= FEWEST_ROWS and load.share(kind) > share + SHARE_MARGIN:
                reasons[load.start] = (
                    f"{load.counts[kind]:,} of its {load.rows:,} rows are {kind}, where {share:.1%} are usual"
                )
    return reasons
