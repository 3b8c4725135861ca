"""A model that runs every hour and audits once a day, against its rival: on DuckDB, Postgres and Trino."""

import statistics
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..contenders import DISTINCT_ON, MERGE, MODELS, QUALIFY_TABLE, TABLE, VIEW, models
from ..contest import NEW_PROCESS, NOTHING_NEW, TURNS, Contest, Figures, median_seconds
from ..datasets import INSIDE, OUTSIDE, Dataset, Rule, orders
from ..on_duckdb import open_duckdb
from ..on_postgres import open_postgres, why_unavailable
from ..project import Listener
from ..report import figures_table, table
from ..statements import Recorder
from . import lake, narrow, postgres, trino
from .base import DUCKDB_MACHINE, Options, Outcome, Skipped, Target

HOURS = 24
SETTINGS = {"audit_every": "1 day"}
LIGHT = "Light run, after one more hour"
AUDIT = "Audit, after a day of those"
WHOLE_DAY = "A whole day: 23 light runs and one audit"


@dataclass(frozen=True)
class Stage:
    """An engine on which the contenders are built. The last contender is the rival."""

    title: str
    contenders: list[str]
    run: Callable[[str, Listener | None], float]
    query: Callable[[str], object]
    load_hour: Callable[[int], object]

    def timers(self) -> dict[str, Callable[[], float]]:
        return {contender: partial(self.run, MODELS[contender], None) for contender in self.contenders}

    def count_statements(self) -> list[str]:
        recorders = {contender: Recorder() for contender in self.contenders}
        for contender, recorder in recorders.items():
            self.run(MODELS[contender], recorder)
        return [str(recorder.statements) for recorder in recorders.values()]

    def make_audits_due(self) -> None:
        for contender in self.contenders[:-1]:
            self.query(f"update {MODELS[contender]}_dedup_ledger set checked_at = null where entry = 'model'")

    def targets(self, figures: Figures, limits: dict[str, float]) -> list[Target]:
        *ours, rival = self.contenders
        return [
            Target(
                f"{self.title}: {kind}, {who} over {rival}", figures[kind][who], figures[kind][rival], most
            )
            for kind, most in limits.items()
            for who in ours
            if who in figures[kind]
        ]


def run_a_day(stage: Stage) -> tuple[Figures, str]:
    """The figures, and a table of the statements. An hour that is not timed comes first, to warm up."""
    stage.load_hour(0)
    statements = [[LIGHT, *stage.count_statements()], [NOTHING_NEW, *stage.count_statements()]]
    stage.make_audits_due()
    for timer in stage.timers().values():
        timer()

    times = defaultdict(list)
    for hour in range(1, HOURS + 1):
        stage.load_hour(hour)
        if hour == HOURS:
            stage.make_audits_due()
        for contender, timer in stage.timers().items():
            times[contender].append(timer())
    figures = {
        LIGHT: {contender: statistics.median(seconds[:-1]) for contender, seconds in times.items()},
        AUDIT: {contender: seconds[-1] for contender, seconds in times.items()},
        WHOLE_DAY: {contender: sum(seconds) for contender, seconds in times.items()},
        NOTHING_NEW: median_seconds(stage.timers(), TURNS),
    }
    return figures, table(["Statements", *stage.contenders], statements)


def on_duckdb(options: Options, dataset: Dataset, rule: Rule) -> Outcome:
    contenders = [VIEW, TABLE, MERGE]
    written = models([*contenders, QUALIFY_TABLE], rule, SETTINGS)
    with open_duckdb(dataset.first_load, options.data, written) as warehouse:
        contest = Contest(warehouse, dataset, rule)
        contest.announce("building")
        for contender in (VIEW, TABLE, QUALIFY_TABLE):
            warehouse.run(MODELS[contender])
        contest.start_merge()
        contest.announce("hourly runs")
        stage = Stage(
            contest.title,
            contenders,
            warehouse.run,
            warehouse.query,
            lambda hour: warehouse.load(dataset.later_load(hour, HOURS)),
        )
        figures, statements = run_a_day(stage)
        fresh = {c: partial(warehouse.run_in_new_process, MODELS[c]) for c in contenders if rule is INSIDE}
        if fresh:
            figures[NEW_PROCESS] = median_seconds(dict(fresh), TURNS)
        contest.check_same_rows(MODELS[contender] for contender in contenders)
    limits = {LIGHT: 1.25, AUDIT: 2} | ({NEW_PROCESS: 1.5} if fresh else {})
    return Outcome([f"### {stage.title}", figures_table(figures), statements], stage.targets(figures, limits))


def measure_duckdb(options: Options) -> Outcome:
    cases = [(INSIDE, False), (OUTSIDE, False), (OUTSIDE, True)]
    outcomes = [
        on_duckdb(options, orders(narrow.LARGE, options.scale, random_keys=random_keys), rule)
        for rule, random_keys in cases
    ]
    return Outcome(
        [DUCKDB_MACHINE, *(block for outcome in outcomes for block in outcome.blocks)],
        [target for outcome in outcomes for target in outcome.targets],
    )


def measure_postgres(options: Options) -> Outcome:
    if reason := why_unavailable():
        raise Skipped(reason)
    dataset, contenders = orders(postgres.ROWS, options.scale), [VIEW, TABLE, DISTINCT_ON]
    with open_postgres(dataset.first_load, models(contenders, INSIDE, SETTINGS)) as warehouse:
        contest = Contest(warehouse, dataset, INSIDE)
        for contender in contenders:
            warehouse.run(MODELS[contender])
        warehouse.query(f"create index on {MODELS[TABLE]} ({INSIDE.seam})")
        stage = Stage(
            f"Postgres, {contest.title}",
            contenders,
            warehouse.run,
            warehouse.query,
            lambda hour: warehouse.load(dataset.later_load(hour, HOURS)),
        )
        figures, statements = run_a_day(stage)
        contest.check_same_rows(MODELS[contender] for contender in contenders)
        blocks = [
            f"### {stage.title}",
            postgres.server_machine(warehouse),
            figures_table(figures),
            statements,
        ]
    return Outcome(blocks, stage.targets(figures, {LIGHT: 1 / 5}))


def measure_trino(options: Options) -> Outcome:
    daily = trino.daily_rows(options)
    with trino.open_trino(SETTINGS) as (engine, project, _):
        trino.create_raw(engine, trino.DAYS, daily)
        for contender in trino.DAILY:
            project.run(MODELS[contender])

        def load_hour(hour: int) -> None:
            first, last = (trino.DAYS * daily + number * daily // HOURS for number in (hour, hour + 1))
            rows = trino.days_sql(trino.DAYS, trino.DAYS + 1, daily)
            engine.query(f"insert into raw select * from ({rows}) where _id >= {first} and _id < {last}")

        stage = Stage(f"Trino, {trino.title(daily)}", trino.DAILY, project.run, engine.query, load_hour)
        figures, statements = run_a_day(stage)
        lake.require_same_rows(engine, trino.DAILY, trino.CHECKSUM)
        blocks = [f"### {stage.title}", trino.server_machine(engine), figures_table(figures), statements]
    return Outcome(blocks, stage.targets(figures, {LIGHT: 1.5}))
