"""Writes RAW, well or badly, and keeps the oracle's copy of it."""

import math

from harness.orders import COLUMNS, day
from suite.proof import raw


class Loader:
    """Times are days, as for `harness.orders.day`. A row is (key, the age of its event, version, op)."""

    def __init__(self, project, on_change):
        self.engine, self.on_change = project.engine, on_change
        self.rows = []
        self.now = 10
        self.last_id = 0
        self.loaded_to = None
        self.sealed = False  # a run may have picked `now` as its watermark
        self.in_run = False
        # Damage that a run saw, and that is undone before a count or the scrub does, leaves no trace.
        # docs/contributing/proof.md states that limit, and these rows are spared it.
        self.edited, self.raced = set(), set()
        raw.create(self.engine)
        self.engine.create("loader", {"loaded_to": "timestamp"}, [(None,)])
        project.sources("orders_raw")

    def event_at(self, age):
        return None if age is None else day(math.floor(self.now) - age)

    def write(self, rows, stamp):
        written = []
        for k, age, version, op in rows:
            self.last_id += 1
            # Ids are scrambled, so that the tie-break is not the order of arrival.
            values = (self.last_id * 7919 % 10007, k, version, self.event_at(age), op, stamp)
            written.append(raw.complete(self.engine, dict(zip(COLUMNS, values, strict=True))))
        self.engine.insert("orders_raw", [row.values() for row in written])
        self.rows += written
        for row in written:
            self.on_change(None, row)

    def load(self, rows, pause=1):
        """A pause of 0 ties with the previous load, if the loader's promise allows that."""
        self.now += pause or (0.25 if self.sealed else 0)
        self.sealed = self.in_run
        self.write(rows, day(self.now))

    def load_from_the_future(self, rows):
        self.write(rows, day(30000))

    def commit_late(self, rows, position):
        """Ties with an earlier stamp, or falls just before it."""
        stamps = sorted({day(self.now), *(row["_ingested_at"] for row in self.rows)} - {day(30000)})[::-1]
        stamp = stamps[position // 2 % len(stamps)]
        self.write(rows, stamp - (day(1.125) - day(1)) * (position % 2))
        if self.in_run:
            self.raced.update(row["_id"] for row in self.rows[-len(rows) :])

    def spare(self, rows):
        """A run may have ranked these rows, and no count has seen them."""
        self.raced.update(row["_id"] for row in rows)

    def pick(self, position, spared):
        rows = [row for row in reversed(self.rows) if row["_id"] not in spared]
        return rows[position % len(rows)] if rows else None

    def delete(self, position, column="_id"):
        """Deletes a row, counted from the newest, and all that share its value in `column`."""
        if chosen := self.pick(position, self.raced):
            for row in [r for r in self.rows if r[column] == chosen[column] and r["_id"] not in self.raced]:
                self.engine.query(f"delete from orders_raw where _id = {row['_id']}")
                self.rows.remove(row)
                self.on_change(row, None)

    def purge(self, age):
        """Deletes the rows that were loaded more than `age` days ago, as a retention job would."""
        purged = [row for row in self.rows if row["_ingested_at"] < day(self.now - age)]
        for row in [row for row in purged if row["_id"] not in self.raced]:
            self.engine.query(f"delete from orders_raw where _id = {row['_id']}")
            self.rows.remove(row)
            self.on_change(row, None, age)

    def edit(self, position, change):
        column, value = change
        value = self.event_at(value) if column == "event_at" else value
        if row := self.pick(position, self.edited | self.raced):
            edited = raw.complete(self.engine, {**row, column: value})
            changed = [name for name in row if name == column or edited[name] != row[name]]
            settings = ", ".join(f"{name} = {self.engine.literal(edited[name])}" for name in changed)
            self.engine.query(f"update orders_raw set {settings} where _id = {row['_id']}")
            self.edited.add(row["_id"])
            if self.in_run:
                self.raced.add(row["_id"])
            self.rows[self.rows.index(row)] = edited
            self.on_change(row, edited)

    def announce(self, lag):
        """Sets loaded_to that many days back, or to NULL."""
        self.loaded_to = None if lag is None else day(self.now - lag)
        self.engine.query(f"update loader set loaded_to = {self.engine.literal(self.loaded_to)}")
