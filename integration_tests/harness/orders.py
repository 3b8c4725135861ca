"""A small RAW table, the dedup models on it, and their check against the oracle."""

import datetime as dt
from collections import Counter

from harness import oracle

ENGINES = ("duckdb", "postgres", "snowflake")
NO_TRANSACTIONS = "duckdb without transactions"  # a name for `pytest.mark.engines`
COLUMNS = {
    "_id": "bigint",
    "k": "integer",
    "version": "integer",
    "event_at": "timestamp",
    "op": "varchar",
    "_ingested_at": "timestamp",
}
SELECT_ALL = "select * from {{ source('raw', 'orders_raw') }}"

KEEP_FIRST = {"key": "k", "seam": "event_at", "live_window": "2 days"}
KEEP_LATEST = {**KEEP_FIRST, "order_by": "_ingested_at desc"}
SEAM_IN_KEY = {**KEEP_LATEST, "key": ["k", "event_at"]}


def day(number):
    """A time in January 2024, or later: day(1.5) is noon on the first."""
    return None if number is None else dt.datetime(2023, 12, 31) + dt.timedelta(days=number)


def model_sql(settings, materialized="dedup_view", sql=SELECT_ALL, **config):
    arguments = "".join(f", {name}={value!r}" for name, value in config.items())
    return (
        f"{{{{ config(materialized={materialized!r}, meta={{'dedup': {settings!r}}}{arguments}) }}}}\n{sql}"
    )


class Orders:
    """The table `orders_raw`. `settings` holds those of each model made by `model`."""

    def __init__(self, project):
        self.project, self.engine = project, project.engine
        self.settings = {}
        self.last_id = 0
        self.loaded = {}  # for each row of `load`, the number of dbt commands before it
        self.engine.create("orders_raw", COLUMNS)
        project.sources("orders_raw")

    def model(self, name, settings, materialized="dedup_view", **config):
        self.settings[name] = settings
        self.project.model(name, model_sql(settings, materialized, **config))

    def row(self, k, event, loaded, version=0, op="u", id=None):
        """A row whose event and load happen on those days."""
        self.last_id += 1
        return (id or self.last_id, k, version, day(event), op, day(loaded))

    def load(self, *rows):
        """Each row is a tuple of the arguments of `row`."""
        rows = [self.row(*row) for row in rows]
        self.loaded.update(dict.fromkeys(rows, len(self.project.outcomes)))
        self.engine.insert("orders_raw", rows)

    def ids(self, relation):
        return sorted(id for (id,) in self.engine.rows(relation, "_id"))

    def watermark(self, name):
        return self.engine.scalar(f"select covered_to from {name}_dedup_covered_to")

    def seam(self, name):
        return self.engine.scalar(f"select seam from {name}_dedup_ledger where entry = 'model'")

    def expected(self, settings, covered_to):
        """The oracle's rows. It understands plain order terms, and `op = 'd'` as the tombstone."""
        rows = [
            dict(zip(COLUMNS, row, strict=True)) for row in self.engine.rows("orders_raw", ", ".join(COLUMNS))
        ]
        terms = [[*term.split(), "asc"][:2] for term in settings.get("order_by", "_ingested_at").split(",")]
        if settings.get("straddle") == "history_yields_to_live":
            seam = settings.get("seam", "_ingested_at")
            terms.insert(0, oracle.later_partition_first(seam, settings.get("partition", "day")))
        winners = oracle.winners(
            rows,
            [settings["key"]] if isinstance(settings["key"], str) else settings["key"],
            [*terms, ("_id", "asc")],
            covered_to,
            keep_null_keys=settings.get("null_keys") == "keep",
            deleted=(lambda row: row["op"] == "d") if "deleted_when" in settings else None,
        )
        return Counter(tuple(row.values()) for row in winners)

    def shown(self, name):
        return Counter(self.engine.rows(name, ", ".join(COLUMNS)))

    def due(self, name):
        """The stamps that the model's last complete run had to cover, unless it warned of holding back."""
        runs = [
            (number, args, outcome)
            for number, (args, outcome) in enumerate(self.project.outcomes)
            if name in outcome.nodes and outcome.status(name) == "success"
        ]
        if not runs or {"loaded_to", "ingested_at"} & set(self.settings[name]):
            return []
        number, args, outcome = runs[-1]
        if {"--empty", "--sample"} & set(args) or "so the watermark stays" in outcome.said(name):
            return []
        present = self.engine.rows("orders_raw", ", ".join(COLUMNS))
        return [row[-1] for row in present if self.loaded.get(row, number + 1) <= number]

    def check(self, *names):
        """These models, or all, show exactly the winners at their watermarks, and those have not stalled."""
        for name in names or self.settings:
            watermark = self.watermark(name)
            assert self.shown(name) == self.expected(self.settings[name], watermark), name
            assert watermark >= max(self.due(name), default=watermark), f"the watermark of {name} has stalled"

    def run(self, *args):
        outcome = self.project.dbt("run", *args)
        self.check(*(name for name in self.settings if name in outcome.nodes))
        return outcome
