"""A table with a payload on Spark with Delta, against a table that is ranked anew and dbt-spark's merge."""

import importlib
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ..contenders import MERGE, TABLE, VIEW, model_sql
from ..contest import BUILD, STORED, TURNS, Figures, median_seconds
from ..datasets import FULL_SCAN, INSIDE, ONE_DAY, POINT_BY_KEY, reads
from ..project import ROOT, Project
from ..report import duration, figures_table, machine, packages, table
from ..statements import Recorder
from .base import Options, Outcome, Target, skip_unless_installed
from .lake import (
    COLUMNS,
    MARKING_MERGE,
    MODELS,
    ROW_NUMBER,
    ranking_sql,
    require_same_rows,
    seconds,
    stored_bytes,
)

# The harness has no annotations, so it is loaded where mypy does not follow.
sys.path.append(str(ROOT / "integration_tests"))
harness = importlib.import_module("harness.engines.spark_delta")
servers = importlib.import_module("harness.engines.spark_server")

DAYS, DAILY_ROWS = 50, 100_000
SERVER = {"spark.master": "local[*]", "spark.driver.memory": "8g"}
# As in Delta by default, and not as in the tests.
PLAIN_RAW = {"spark.databricks.delta.properties.defaults.columnMapping.mode": "none"}
BUILT = [VIEW, TABLE, ROW_NUMBER]
DAILY = [VIEW, TABLE, MERGE, MARKING_MERGE]
LIGHT, AUDIT = "Light run, after one more day", "Audit, after one more day"


def days_sql(first: int, days: int, daily: int) -> str:
    """One file a day. One row in 200 repeats the order of about a day before."""
    start, step = "timestamp_ntz '2018-01-01'", f"interval '{86400 / daily:.6f}' second"
    payload = ", ".join(f"sha2(concat(serial, '{part}'), 512)" for part in "abc")
    return f"""
        select
            id as _id,
            serial as order_id,
            {start} + serial * {step} as ordered_at,
            concat({payload}) as payload,
            {start} + id * {step} + interval 5 minutes as _ingested_at
        from (
            select id, if(id % 200 = 0 and id > {daily}, id - {daily} + 1, id) as serial
            from range({first * daily}, {(first + days) * daily}, 1, {days})
        )
    """


def models() -> dict[str, str]:
    merge = f"materialized='incremental', incremental_strategy='merge', unique_key={INSIDE.key}"
    configs = {ROW_NUMBER: "materialized='table'", MERGE: merge, MARKING_MERGE: merge}
    texts = {c: model_sql(c, INSIDE, {"audit_every": "1 day"}) for c in (VIEW, TABLE)}
    for contender, config in configs.items():
        texts[contender] = f"{{{{ config({config}, file_format='delta') }}}}\n{ranking_sql()}"
    return {MODELS[contender]: text for contender, text in texts.items()}


def timed_run(project: Project, contender: str, kind: str, statements: dict[str, dict[str, int]]) -> float:
    """A statement takes so long that listening costs nothing. The slow ones go to the terminal."""
    recorder = Recorder()
    total = project.run(MODELS[contender], recorder)
    statements[kind][contender] = recorder.statements
    print(f"{contender}, {kind.lower()}: {duration(total)}", file=sys.stderr)
    for request in (request for request in recorder.requests if request.seconds > total / 15):
        text = " ".join(request.sql.partition("*/")[2].split())
        print(f"  {duration(request.seconds)}: {text[:60]} ... {text[-40:]}", file=sys.stderr)
    return total


def time_reads(engine: Any, daily: int) -> Figures:
    day = "ordered_at >= timestamp_ntz '2018-01-02' and ordered_at < timestamp_ntz '2018-01-03'"
    queries = reads("", f"order_id = {DAYS * daily // 4 + 2}", day, "", "")
    return {
        name: median_seconds(
            {c: partial(seconds, engine, queries[name].format(x=MODELS[c])) for c in BUILT}, 5
        )
        for name in (POINT_BY_KEY, ONE_DAY, FULL_SCAN)
    }


def contest(engine: Any, project: Project, folder: Path, days: int, daily: int) -> tuple[Figures, str]:
    """The figures, and a table of the statements."""
    statements: dict[str, dict[str, int]] = defaultdict(dict)
    engine.reset()
    engine.query(f"create table raw using delta as {days_sql(0, days, daily)}")
    figures: Figures = {BUILD: {c: timed_run(project, c, BUILD, statements) for c in BUILT}}
    figures[STORED] = {c: stored_bytes(folder, c) for c in BUILT}
    figures |= time_reads(engine, daily)

    # A merge's first build is the ranked table's own statement, so both start from that table's files.
    for contender, marks in [(MERGE, "false"), (MARKING_MERGE, "true")]:
        engine.query(
            f"create table {MODELS[contender]} shallow clone {MODELS[ROW_NUMBER]}"
            f" tblproperties ('delta.enableDeletionVectors' = '{marks}')"
        )
    times: dict[str, dict[str, list[float]]] = {kind: defaultdict(list) for kind in (LIGHT, AUDIT)}
    for number, kind in enumerate([LIGHT, AUDIT] * (TURNS if days == DAYS else 1)):
        engine.query(f"insert into raw {days_sql(days + number, 1, daily)}")
        for contender in [VIEW, TABLE] if kind == AUDIT else []:
            engine.query(
                f"update {MODELS[contender]}_dedup_ledger set checked_at = null where entry = 'model'"
            )
        for contender in DAILY:
            times[kind][contender].append(timed_run(project, contender, kind, statements))
    figures |= {kind: {c: statistics.median(times[kind][c]) for c in DAILY} for kind in times}
    require_same_rows(engine, DAILY, f"bit_xor(xxhash64({COLUMNS}))")

    shown = [VIEW, TABLE, ROW_NUMBER, MERGE]
    counts = [[kind, *(str(sent.get(c, "")) for c in shown)] for kind, sent in statements.items()]
    return figures, table(["Statements", *shown], counts)


def targets(figures: Figures) -> list[Target]:
    limits = [
        (BUILD, ROW_NUMBER, 1 / 3),
        (LIGHT, MERGE, 1.5),
        (AUDIT, MERGE, 2.5),
        (FULL_SCAN, TABLE, 1.25),
        (ONE_DAY, TABLE, 2),
        (POINT_BY_KEY, TABLE, 2),
    ]
    return [
        Target(
            f"Spark: {measure}, {VIEW} over {rival}", figures[measure][VIEW], figures[measure][rival], most
        )
        for measure, rival, most in limits
    ]


@contextmanager
def open_spark() -> Iterator[tuple[Any, Project, Path]]:
    """A server, a project on it, and the folder of its tables."""
    skip_unless_installed(servers)
    with (
        tempfile.TemporaryDirectory(prefix="dedup_bench_") as folder,
        servers.server(Path(folder), None, servers.LONG_LIFE, SERVER) as port,
    ):
        engine = harness.SparkDelta(port, **PLAIN_RAW)
        yield engine, Project(Path(folder), engine.profile(), models()), Path(folder) / "warehouse"


def measure(options: Options) -> Outcome:
    daily = max(1, round(DAILY_ROWS * options.scale / 200)) * 200
    with open_spark() as (engine, project, folder):
        # A small contest first, so that Java has compiled the code that the first contender would run.
        contest(engine, project, folder, 10, 2_000)
        figures, statements = contest(engine, project, folder, DAYS, daily)
        spark = "Spark " + engine.scalar("select version()").split()[0]
    delta = next(servers.JARS.glob("delta-storage-*.jar")).stem.replace("delta-storage-", "Delta ")
    title = f"### {DAYS * daily / 1e6:g}M wide rows, {INSIDE.label}"
    blocks = [machine(spark, delta, *packages("dbt-spark")), title, figures_table(figures), statements]
    return Outcome(blocks, targets(figures))
