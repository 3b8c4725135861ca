"""The state machine for change data: one log of events, several dedup_tables on it, and their marts.

It is played as `suite.proof.machine` is, and under the same tap. Its oracle is `harness.events`.
"""

import json
from collections import Counter
from functools import partial

from suite.change_data.support import COLUMNS, hour
from suite.proof.change_data.marts import Joins, Versions
from suite.proof.change_data.table import Table
from suite.proof.invocation import invoke
from suite.proof.tap import Tap

FEATURES = ("fill", "truncated_when", "generation")


class ChangeMachine:
    def __init__(self, project, mode, tally=None):
        self.project, self.engine, self.mode = project, project.engine, mode
        self.tally = Counter() if tally is None else tally
        self.tables, self.marts = {}, {}
        self.raw, self.ever_loaded = [], []
        self.unsettled = []  # rows that were committed late, until every table has made a complete run
        self.hours, self.loaded_to = 0, hour(0)
        mode.apply(project)
        self.engine.create("log", COLUMNS)
        self.engine.create("loader", {"loaded_to": "timestamp"}, [(self.loaded_to,)])
        project.sources("log")

    def add_models(self, models):
        self.tables = {n: Table(self.project, self.mode, f"m{n}", features) for n, features in models.items()}
        tables = list(self.tables.values())
        for (number, table), other in zip(self.tables.items(), tables[1:] + tables[:1], strict=True):
            table.write()
            has_history = "retention" not in table.features or table.features.get("on_purge") == "archive"
            self.marts[number] = [Joins(table, other), *([Versions(table)] if has_history else [])]

    def write(self, *actions):
        """Each action is one of the four methods below, and its arguments."""
        for name, *arguments in actions:
            getattr(self, name)(*arguments)

    def load(self, changes, lag):
        """`loaded_to` then stands `lag` hours behind, so a generation may have rows that wait."""
        self.hours += 1
        self.insert(changes, hour(self.hours))
        self.loaded_to = max(self.loaded_to, hour(self.hours - lag))
        self.engine.query(f"update loader set loaded_to = '{self.loaded_to}'")

    def commit_late(self, changes, age):
        self.unsettled += self.insert(changes, min(self.loaded_to, hour(self.hours - age)))
        for table in self.tables.values():
            table.breaches.add("gain")

    def delete(self, position):
        """Markers and tombstones come up more often, since their loss bears on other rows."""
        rows = self.removable()
        rows += [row for row in rows if row["op"] != "u"] * 3
        self.remove([rows[position % len(rows)]] if rows else [])

    def purge(self, age):
        self.remove([row for row in self.removable() if row["_ingested_at"] <= hour(self.hours - age)])

    def change_rules(self, changes):
        """Under `keep` the rows that bore on nothing are gone, so the oracle could not say what is owed."""
        for number, change in changes.items():
            if (table := self.tables.get(number)) and table.features.get("on_purge") != "keep":
                table.features = table.features | change
                table.is_rebuilding, table.is_settled = True, False
                table.write()

    def make_audits_due(self):
        for table in self.tables.values():
            table.make_audit_due()

    def run(self, kills=None, full_refresh=False):
        for table in self.tables.values():
            table.is_rebuilding |= full_refresh
        taps = {table.name: self.tap(table, (kills or {}).get(n)) for n, table in self.tables.items()}
        outcome = invoke(self.project, taps, ["run", "--select", *taps, *["--full-refresh"] * full_refresh])
        for table in self.tables.values():
            tap = taps[table.name]
            self.count(table, tap, outcome.said(table.name))
            self.conclude(table, tap, outcome.status(table.name) == "success", outcome.message(table.name))

    def repair(self, number, kill):
        if (table := self.tables.get(number)) and not table.is_rebuilding:
            tap = self.tap(table, kill)
            arguments = ["run-operation", "dedup_repair", "--args", json.dumps({"model": table.name})]
            outcome = invoke(self.project, {"dedup_repair": tap}, arguments)
            self.tally["repairs"] += 1
            self.conclude(table, tap, outcome.success, outcome.log)

    def run_marts(self, numbers):
        marts = [mart for number in numbers for mart in self.marts.get(number, [])]
        outcome = marts and self.project.attempt("run", "--select", *(mart.name for mart in marts))
        for mart in marts:
            if outcome.status(mart.name) != "success":
                is_excused = any(parent.is_rebuilding for parent in mart.parents)
                assert is_excused, f"{mart.table.name}: {mart.name} failed: {outcome.message(mart.name)}"
            elif all(parent.is_settled and not parent.breaches for parent in mart.parents):
                mart.check()
                positions = self.engine.scalar(f"select count(distinct _dedup_position) from {mart.name}")
                self.tally[f"checks of {mart.kind}"] += 1
                self.tally[f"marts on {mart.kind} that were sent only a part"] += positions > 1

    def insert(self, changes, stamp):
        numbered = enumerate(changes, len(self.ever_loaded) + 1)
        rows = [{**change, "_id": number, "_ingested_at": stamp} for number, change in numbered]
        self.engine.insert("log", [[row[column] for column in COLUMNS] for row in rows])
        self.raw += rows
        self.ever_loaded += rows
        return rows

    def removable(self):
        """The rows that a complete run of every table has covered. A run may have kept any other."""
        covered_to = min(table.covered_to or hour(-99) for table in self.tables.values())
        return [row for row in self.raw if row["_ingested_at"] <= covered_to and row not in self.unsettled]

    def remove(self, rows):
        if rows:
            self.engine.query(f"delete from log where _id in ({', '.join(str(row['_id']) for row in rows)})")
            self.raw = [row for row in self.raw if row not in rows]
            for table in self.tables.values():
                table.breaches.add("loss")

    def tap(self, table, kill):
        if len(table.breaches) == 2:  # they may cancel in the total, which is all that a light run counts
            table.make_audit_due()
        began = partial(table.run_began, self.raw, self.ever_loaded, self.loaded_to)
        return Tap(began, partial(self.read, table), kill)

    def read(self, table):
        self.tally["reads"] += 1
        table.check()

    def conclude(self, table, tap, succeeded, log):
        assert succeeded != tap.killed, f"{table.name} failed: {log}"
        if succeeded:
            table.run_completed(self.loaded_to)
        if not any("gain" in each.breaches for each in self.tables.values()):
            self.unsettled = []
        self.read(table)

    def count(self, table, tap, said):
        store = table.features.get("on_purge", "mirror")
        events = {
            "runs": True,
            f"runs on {self.mode}": True,
            "killed runs": tap.killed,
            "light runs": tap.is_light,
            "runs after a late commit": "gain" in table.breaches,
            f"runs after a purge or a delete, under {store}": "loss" in table.breaches,
            "runs that found a truncate": "because of a truncate" in said,
            "runs that found a complete generation": "complete generations have changed" in said,
            **{f"killed runs with {name}": tap.killed and name in table.settings for name in FEATURES},
        }
        self.tally.update(event for event, happened in events.items() if happened)
