"""A RAW table of change events, the dedup_tables on it, and their check against the oracle."""

import datetime as dt
from collections import Counter

from harness import events
from harness.orders import model_sql

COLUMNS = {
    "_id": "bigint",
    "k": "integer",
    "lsn": "integer",
    "op": "varchar",
    "a": "integer",
    "b": "varchar",
    "sync": "integer",
    "changed_at": "timestamp",
    "_ingested_at": "timestamp",
}
NAMES = ", ".join(COLUMNS)
SELECT_ALL = "select * from {{ source('raw', 'log') }}"
PLACEHOLDER = "(unchanged)"
WHOLE_ROWS = {"key": "k", "order_by": "lsn desc", "deleted_when": "op = 'd'"}
FILL = {"fill": ["a", "b"]}
PLACEHOLDERS = {"fill": {"b": f"b = '{PLACEHOLDER}'", "a": "a is null"}}
TRUNCATES = {"truncated_when": "op = 't'"}
GENERATIONS = {"generation": "sync"}
KEEP = {"on_purge": "keep", "retention": "30 days", "silence": ["old_watermark"]}
ARCHIVE = {**KEEP, "on_purge": "archive"}
LIGHT = {"audit_every": "1 day"}
START = dt.datetime(2024, 1, 1)


def hour(number):
    return START + dt.timedelta(hours=number)


def mart(engine, key):
    """The config of a mart that replaces all the rows of a `key`. dbt-spark has no delete+insert."""
    if engine.name == "spark":
        config, arguments = "incremental_strategy='append', file_format='delta'", f"replacing='{key}'"
    else:
        config, arguments = f"incremental_strategy='delete+insert', unique_key='{key}'", ""
    hook = f"{{{{ dbt_dedup.drop_deleted({arguments}) }}}}"
    return f"{{{{ config(materialized='incremental', {config}, post_hook={hook!r}) }}}}\n"


def source_of(settings):
    """The oracle's view of settings that are made of those above."""
    unchanged = {column: events.is_null(column) for column in settings.get("fill", [])}
    if settings.get("fill") == "all":
        columns = ["op", "a", "b", "changed_at", *([] if "generation" in settings else ["sync"])]
        unchanged = {column: events.is_null(column) for column in columns}
    elif settings.get("fill") == PLACEHOLDERS["fill"]:
        unchanged["b"] = lambda event: event["b"] == PLACEHOLDER
    return events.Source(
        key=("k",),
        position=lambda event: event["lsn"],
        tie_break=lambda event: -event["_id"],
        is_delete=lambda event: event["op"] == "d",
        is_marker=lambda event: "truncated_when" in settings and event["op"] == "t",
        generation=settings.get("generation"),
        unchanged=unchanged,
        keep_null_keys=settings.get("null_keys") == "keep",
    )


def event(k, lsn, a=None, b=None, op="u", sync=None):
    return {"k": k, "lsn": lsn, "op": op, "a": a, "b": b, "sync": sync, "changed_at": hour(lsn)}


def generate(rng, mixes_generations):
    """The source's log, with four generations. Two neighbours may share a position."""
    changes = []
    for number in range(90):
        lsn = number - (number % 9 == 4)
        sync = None if mixes_generations and rng.random() < 0.3 else lsn // 23 + 1
        k = rng.choice([None, *range(1, 9)])
        a, b = rng.choice([None, None, 1, 2]), rng.choice([None, PLACEHOLDER, "x", "y"])
        op = "t" if number in (12, 31, 49) else rng.choices("ud", [6, 1])[0]
        is_keyless = number == 31 or (k is None and op == "d")
        changes.append(
            event(None if is_keyless else k, lsn, a, b, "u" if k is None and op == "d" else op, sync)
        )
    return changes


def as_loads(rng, changes, count=5):
    """Most come in their order, some late or early, and some twice."""
    loads = [[] for _ in range(count)]
    for change in changes + rng.sample(changes, 15):
        usual = change["lsn"] * count // 90
        loads[rng.randrange(usual, count) if rng.random() < 0.3 else usual].append(change)
    return [rng.sample(load, len(load)) for load in loads]


def bag(rows):
    return Counter(tuple(row[column] for column in COLUMNS) for row in rows)


class Log:
    """The table `log`. Each load is stamped one hour after the last."""

    def __init__(self, project):
        self.project, self.engine = project, project.engine
        self.settings = {}
        self.loaded = []
        self.loads = 0
        self.engine.create("log", COLUMNS)
        project.sources("log")

    def model(self, name, *features, materialized="dedup_table", sql=SELECT_ALL):
        self.settings[name] = dict(WHOLE_ROWS)
        for feature in features:
            self.settings[name] |= feature
        self.project.model(name, model_sql(self.settings[name], materialized, sql))

    def load(self, *changes):
        self.loads += 1
        first = len(self.loaded) + 1
        rows = [
            {**change, "_id": number, "_ingested_at": hour(self.loads)}
            for number, change in enumerate(changes, first)
        ]
        self.loaded += rows
        self.engine.insert("log", [[row[column] for column in COLUMNS] for row in rows])

    def complete(self):
        """The generations so far. No row is withheld, so each is complete once a run has seen it."""
        return {row["sync"] for row in self.loaded} - {None}

    def expected(self, name):
        return bag(events.table(source_of(self.settings[name]), self.loaded, self.complete()))

    def shown(self, relation):
        return Counter(self.engine.rows(relation, NAMES))

    def values(self, relation, columns="k, a, b"):
        return sorted(self.engine.rows(relation, columns), key=repr)

    def run(self, *args):
        outcome = self.project.dbt("--warn-error", "run", *args)
        for name in self.settings.keys() & outcome.nodes.keys():
            assert self.shown(name) == self.expected(name), name
        return outcome
