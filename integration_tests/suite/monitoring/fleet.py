"""Many dedup models in one project, each on a RAW of its own, so that one dbt command meets many faults."""

import datetime as dt
import shutil
from collections import Counter

import yaml

from harness import oracle
from harness.orders import COLUMNS, KEEP_LATEST, day, model_sql

TESTS = {
    "watermark_present": {},
    "watermark_fresh": {"max_lag": "1 hour"},
    "no_backfill_blindness": {},
    "one_survivor_per_key": {},
    "reconciles": {},
    "duplicate_density": {"max_share": 0.5},
}
ROUTINE = ("watermark_present", "watermark_fresh", "no_backfill_blindness")


def row(id, k, event, loaded, op="u", version=0):
    """`event` and `loaded` are days, as in `day`. `loaded` may also be a time."""
    return id, k, version, day(event), op, loaded if isinstance(loaded, dt.datetime) else day(loaded)


def minutes_ago(minutes):
    return dt.datetime.now(dt.timezone.utc).replace(tzinfo=None) - dt.timedelta(minutes=minutes)


# Under KEEP_LATEST the watermark is day 10 and the seam day 8. Row 1 loses in history, row 4
# across the seam and row 6 in the live tail.
ROWS = (
    row(1, 1, 1, 1),
    row(2, 1, 1, 2),
    row(3, 2, 2, 2),
    row(4, 3, 3, 3),
    row(5, 3, 9, 9),
    row(6, 4, 9, 9),
    row(7, 4, 10, 10),
    row(8, 5, 10, 10),
)


def data_test(model, test, arguments=None, label=None, **config):
    """A test's entry in a YAML file. Its node is named `model__label`."""
    entry = {
        "name": f"{model}__{label or test}",
        "arguments": TESTS[test] if arguments is None else arguments,
    }
    return {f"dbt_dedup.{test}": {**entry, "config": config}}


def failing(outcome):
    """For each model, the labels of its tests that failed. No test may have raised an error."""
    failed = {}
    for name, result in outcome.nodes.items():
        if result.node.resource_type == "test":
            assert outcome.status(name) in ("pass", "fail"), f"{name}: {result.message}"
            model, label = name.split("__")
            failed.setdefault(model, set()).update([label] * (outcome.status(name) == "fail"))
    return failed


class Fleet:
    def __init__(self, project):
        self.project, self.engine = project, project.engine
        self.settings, self.tests = {}, {}

    def add(
        self, name, settings=KEEP_LATEST, materialized="dedup_view", rows=ROWS, columns=COLUMNS, **config
    ):
        self.engine.create(f"{name}_raw", columns, rows)
        self.define(name, settings, materialized, **config)
        self.project.sources(*(f"{model}_raw" for model in self.settings))

    def define(self, name, settings, materialized="dedup_view", **config):
        self.settings[name] = settings
        sql = f"select * from {{{{ source('raw', '{name}_raw') }}}}"
        self.project.model(name, model_sql(settings, materialized, sql, **config))

    def attach(self, name, *tests):
        """Attach these entries, names of tests, or else all six."""
        entries = [data_test(name, test) if isinstance(test, str) else test for test in tests or TESTS]
        self.tests.setdefault(name, []).extend(entries)
        models = [{"name": model, "data_tests": listed} for model, listed in self.tests.items()]
        self.project.yaml("models/tests.yml", {"version": 2, "models": models})

    def load(self, name, *rows):
        self.engine.insert(f"{name}_raw", rows)

    def drop(self, relation):
        self.engine.query(f"drop {self.engine.relations()[relation]} {relation} cascade")

    def hide(self, name, id, loser_set="live"):
        """Put a row of RAW among the losers, whether it lost or not."""
        carried = "_id, k, event_at, _ingested_at"
        table = f"{name}_dup_{loser_set}"
        mark = ", 0" * self.engine.columns(table)[-1].startswith("_dedup_build")
        self.engine.query(f"insert into {table} select {carried}{mark} from {name}_raw where _id = {id}")

    def watermark(self, name):
        return self.engine.scalar(f"select covered_to from {name}_dedup_covered_to")

    def shown(self, relation):
        return Counter(self.engine.rows(relation, ", ".join(COLUMNS)))

    def expected(self, name, covered_to=None):
        """The oracle's rows for a keep-latest model, at its watermark or at `covered_to`."""
        settings = self.settings[name]
        rows = [dict(zip(COLUMNS, values, strict=True)) for values in self.shown(f"{name}_raw").elements()]
        winners = oracle.winners(
            rows,
            [settings["key"]] if isinstance(settings["key"], str) else settings["key"],
            [("_ingested_at", "desc"), ("_id", "asc")],
            covered_to or self.watermark(name),
            keep_null_keys=settings.get("null_keys") == "keep",
            deleted=(lambda winner: winner["op"] == "d") if "deleted_when" in settings else None,
        )
        return Counter(tuple(winner.values()) for winner in winners)

    def is_right(self, name):
        return self.shown(name) == self.expected(name)

    def stored(self, test, columns):
        """The failing rows that a test stored."""
        return sorted(self.engine.rows(f"{self.engine.schema}_dbt_test__audit.{test}", columns), key=str)

    def operate(self, operation, **arguments):
        return self.project.attempt("run-operation", operation, "--args", yaml.safe_dump(arguments))

    def refuses(self, calls):
        """Each call of a macro must stop with its message. One dbt command makes them all."""
        for number, call in enumerate(calls):
            sql = f"{{% set orders = ref('orders') %}}{{{{ dbt_dedup.{call} if execute }}}}"
            self.project.model(f"calls/call_{number}", sql)
        outcome = self.project.refused("run", "--select", "path:models/calls")
        for number, (call, message) in enumerate(calls.items()):
            assert message in outcome.message(f"call_{number}"), call

    def move_to_dev(self):
        """Keep the built models as the state to defer to, and point the project at another schema."""
        state = self.project.directory / "state"
        state.mkdir()
        shutil.copy(self.project.directory / "target" / "manifest.json", state)
        for name in self.settings:
            path = self.project.directory / "models" / f"{name}.sql"
            path.write_text("{{ config(schema='dev') }}" + path.read_text())
        return ["--state", str(state)]
