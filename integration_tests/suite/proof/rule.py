"""A model's winner rule: its settings for dbt, and what it means in plain Python."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from harness import oracle
from harness.orders import SELECT_ALL, day
from suite.proof.raw import COLUMNS, ZONED, collated, plain, values_of


@dataclass(frozen=True)
class Rule:
    """Over the columns of `raw`. Rows are dicts."""

    table: bool = False
    key: tuple = ("k",)
    order: tuple = ("_ingested_at", "desc")
    seam: str = "event_at"
    ingested_at: str = "_ingested_at"  # or its zoned twin, which holds the same times
    timezone: str = "UTC"
    partition: str = "day"
    straddle: str = "exact"
    null_keys: str = "equal"
    prune_by: tuple = ()
    tombstones: bool = False
    filtered: bool = False  # the model's SQL leaves out rows whose op is 'x'
    without_id: bool = False  # for a table; order_by then breaks the ties
    retention_days: int | None = None  # how far behind the loader `retention` ends
    keeps: bool = False
    helper_schema: str | None = None
    exclude_columns: tuple = ()

    def changed(self, change):
        """A table that keeps rows refuses to become a view."""
        return replace(self, **{**change, **({"table": True} if self.keeps else {})})

    @property
    def materialized(self):
        return "dedup_table" if self.table else "dedup_view"

    @property
    def sql(self):
        return SELECT_ALL + (" where op <> 'x'" if self.filtered else "")

    @property
    def settings(self):
        names = ("seam", "ingested_at", "timezone", "partition", "straddle", "null_keys")
        settings = {name: getattr(self, name) for name in names}
        settings.update(key=list(self.key), order_by=" ".join(self.order), prune_by=list(self.prune_by))
        if self.tombstones:
            settings.update(deleted_when="op = 'd'")
        if self.keeps:
            settings.update(on_purge="keep")
        if self.helper_schema:
            settings.update(helper_schema=self.helper_schema)
        if self.exclude_columns:
            settings.update(exclude_columns=list(self.exclude_columns))
        if self.table and self.without_id and not (self.keeps and self.null_keys == "keep"):
            settings.update(id=None, order_by=settings["order_by"] + ", _id")
        return settings

    @property
    def stored(self):
        """The part whose change calls for a rebuild. A view applies the rest as it is read."""
        return self if self.table else replace(self, tombstones=False, without_id=False, exclude_columns=())

    @property
    def ranking(self):
        """The part that says which rows are winners."""
        zone = self.timezone if self.seam in ZONED else None
        partitions = (self.seam, self.partition, zone) if self.straddle == "history_yields_to_live" else None
        return self.key, self.order, self.null_keys, partitions

    @property
    def columns(self):
        return tuple(column for column in COLUMNS if column not in self.exclude_columns)

    @property
    def stamp_rule(self):
        """The part that says what a watermark means."""
        return self.ingested_at, self.timezone

    def admits(self, row):
        return row is not None and not (self.filtered and row["op"] == "x")

    def key_of(self, row):
        return tuple(collated(row[column]) if column == "name" else row[column] for column in self.key)

    def wall_clock(self, utc):
        return utc.replace(tzinfo=dt.timezone.utc).astimezone(ZoneInfo(self.timezone)).replace(tzinfo=None)

    def stamp_at(self, wall_clock):
        """A time in `timezone`, as the column `ingested_at` would hold it."""
        zoned = self.ingested_at in ZONED
        return plain(wall_clock.replace(tzinfo=ZoneInfo(self.timezone))) if zoned else wall_clock

    def partition_of(self, row):
        if (seam := row[self.seam]) is None:
            return None
        return oracle.partition_of(self.wall_clock(seam) if self.seam in ZONED else seam, self.partition)

    def facts(self, row):
        """What the stored relations know of a row. An edit that leaves this alone is harmless."""
        if not self.admits(row):
            return None
        columns = row if self.table else (*self.key, self.seam, self.order[0], *self.prune_by, "_ingested_at")
        return [row[column] for column in columns]

    @property
    def terms(self):
        later_partition = (lambda row: self.partition_of(row) or dt.datetime.max, "desc")
        return [*[later_partition] * (self.straddle == "history_yields_to_live"), self.order, ("_id", "asc")]

    def is_tombstone(self, row):
        return self.tombstones and row["op"] == "d"

    def covers(self, row, other):
        """Whether `row` stands for the same record as `other`, and is no worse."""
        key = self.key_of(row)
        stands_alone = self.null_keys == "keep" and None in key and row["_id"] != other["_id"]
        return key == self.key_of(other) and not stands_alone and oracle.compare(row, other, self.terms) <= 0

    def is_same_row(self, row, other):
        """Whether one is the other, or an edit of it that leaves it the same record."""
        return row["_id"] == other["_id"] and self.key_of(row) == self.key_of(other)

    def best(self, rows, covered_to):
        """The best row of each key, be it a tombstone."""
        best = oracle.winners(
            [{**row, "collated": collated(row["name"])} for row in rows],
            ["collated" if column == "name" else column for column in self.key],
            self.terms,
            covered_to,
            keep_null_keys=self.null_keys == "keep",
        )
        return [{column: row[column] for column in COLUMNS} for row in best]

    def winners(self, raw, covered_to):
        best = self.best(filter(self.admits, raw), covered_to)
        return Counter(values_of(row) for row in best if not self.is_tombstone(row))


@dataclass(frozen=True)
class Tuning:
    """The settings that may change without a rebuild."""

    live_days: int = 2
    on_backfill: str = "repair"
    batch_rows: int = 1000
    scrub_rows: int = 1000
    count_rows: int = 1000
    gated: bool = False  # whether the table `loader` gives loaded_to
    unsettled_days: float | None = None  # how far behind the loader `settle` keeps the watermark
    audit_days: int = 0  # `audit_every`. No test lasts a day, so only a step makes an audit due.

    @property
    def counts_only_a_total(self):
        """Whether frozen partitions are counted only when the total is off, or in their turn in the scrub."""
        return self.count_rows == 0 and self.scrub_rows > 0

    def settled(self, now):
        """The latest stamp that `settle` allows on the loader's day `now`.

        Stamps are three hours apart, so neither rounding nor the real clock's advance changes the rows.
        A changed setting makes an audit, so with `audit_every` this moves only once in four days.
        """
        if self.unsettled_days is None:
            return None
        today = now // 4 * 4 + 2 if self.audit_days else now
        return day(today - self.unsettled_days) + dt.timedelta(minutes=30)

    def settings(self, rule, now, cutoff):
        """`cutoff` is where `retention` ends."""
        settings = {
            name: getattr(self, name) for name in ("on_backfill", "batch_rows", "scrub_rows", "count_rows")
        }
        settings.update(live_window=f"{self.live_days} days")
        if self.audit_days:
            settings.update(audit_every=f"{self.audit_days} days")
        if self.gated:
            settings.update(loaded_to="select loaded_to from {{ target.schema }}.loader")
        # The stamps lie years back, so these durations span those years too.
        clock = plain(dt.datetime.now(dt.timezone.utc))
        clock = clock if rule.ingested_at in ZONED else rule.wall_clock(clock)
        ends = {"settle": self.settled(now), "retention": cutoff}
        settings.update(
            {name: f"{(clock - end) // dt.timedelta(hours=1)} hours" for name, end in ends.items() if end}
        )
        return settings
