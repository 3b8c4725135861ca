"""Liveness: where the watermark must stand after a run, and what the scrub must have checked."""

import datetime as dt
from dataclasses import dataclass, field

from harness import oracle
from suite.proof.ledger import Ledger
from suite.proof.raw import plain
from suite.proof.rule import Rule, Tuning

NOTHING = dt.datetime(1700, 1, 1)  # the watermark of a model that covers no row
CLOCK = dt.datetime(2025, 1, 1)  # stamps are either years before this or decades after it
REFUSAL = "refusal"


@dataclass(eq=False)
class Run:
    """What a run was asked to do, and what it found when it began."""

    rule: Rule
    tuning: Tuning
    settled: dt.datetime | None
    cutoff: dt.datetime | None  # where `retention` ends
    full_refresh: bool = False
    failing_hook: str | None = None  # a key of `subject.FAILING_HOOKS`
    forced: tuple | None = None  # the first and last day of a dedup_repair
    ledger: Ledger | None = None
    loaded_to: dt.datetime | None = None
    old_rows: list = field(default_factory=list)  # those of the incremental model that it converts
    raws: list = field(default_factory=list)  # RAW as the run began, and again after each write during it

    def eligible(self, raw):
        """The stamps that the watermark may stand on."""
        horizon = self.settled or CLOCK
        if self.tuning.gated and self.loaded_to:
            horizon = min(horizon, self.rule.stamp_at(self.loaded_to))
        elif self.tuning.gated:
            horizon = self.ledger.covered_to or NOTHING
        return [
            row["_ingested_at"] for row in raw if self.rule.admits(row) and row["_ingested_at"] <= horizon
        ]

    def newest(self, raw):
        return max([NOTHING, *self.eligible(raw)])

    def is_forced(self, start):
        if not self.forced:
            return False
        first, last = self.forced
        return oracle.partition_of(first, self.rule.partition) <= start and start.date() <= last.date()

    def is_blind(self, row):
        start, ledger = self.rule.partition_of(row), self.ledger
        if (
            not self.rule.admits(row)
            or None in (start, ledger.seam, ledger.covered_to)
            or start >= ledger.seam
        ):
            return False
        if self.is_forced(start):
            return False
        partition = ledger.partitions.get(start)
        counted_to = partition.counted_to if partition and not partition.dirty else None
        return row["_ingested_at"] > max(ledger.covered_to, counted_to or NOTHING)

    def watermark(self, raw):
        """What a run that is no rebuild must publish, or REFUSAL."""
        stamps = self.eligible(raw)
        blind = [row["_ingested_at"] for row in raw if self.is_blind(row) and row["_ingested_at"] in stamps]
        if blind and self.tuning.on_backfill == "error":
            return REFUSAL
        if blind and self.tuning.on_backfill == "hold":
            stamps = [stamp for stamp in stamps if stamp < min(blind)]
        return max([self.ledger.covered_to or NOTHING, *stamps])

    @property
    def must_audit(self):
        """Whether it was asked to, or the last audit is not known to lie within `audit_every`."""
        if self.full_refresh or self.forced or not self.ledger.audited_at:
            return True
        age = plain(dt.datetime.now(dt.timezone.utc)) - self.ledger.audited_at
        return not dt.timedelta(0) <= age < dt.timedelta(days=self.tuning.audit_days)

    def check_scrub(self, name, after):
        """No partition may be passed over for one checked more recently, or while budget remains."""
        before = self.ledger.partitions
        passed_over = [p for start, p in before.items() if after.partitions.get(start) == p]
        checked = [(before.get(start), p) for start, p in after.partitions.items() if before.get(start) != p]
        if not passed_over:
            return
        assert sum(p.rows for _, p in checked) >= self.tuning.scrub_rows, f"{name}: the scrub stopped early"
        oldest = min(p.checked_at for p in passed_over)
        for old, new in checked:
            only_scrubbed = old and old._replace(checked_at=None) == new._replace(checked_at=None)
            # A total does not reach the rows that an unfinished run counted, so those go out of turn.
            ahead = (
                old
                and self.tuning.counts_only_a_total
                and old.counted_to > (self.ledger.covered_to or NOTHING)
            )
            if only_scrubbed and not ahead and not self.forced and new.counted_to != after.covered_to:
                assert old.checked_at <= oldest, (
                    f"{name}: the scrub passed over a less recently checked partition"
                )
