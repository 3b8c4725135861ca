"""A table with a payload on Trino with Iceberg, against a table that is ranked anew and against a merge."""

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

from ..contenders import MERGE, TABLE, VIEW, Settings, model_sql
from ..contest import BUILD, ONE_MORE_DAY, STORED, TURNS, Figures, median_seconds
from ..datasets import FULL_SCAN, INSIDE, ONE_DAY, reads
from ..project import ROOT, Project
from ..report import figures_table, machine, packages
from .base import Options, Outcome, skip_unless_installed
from .lake import COLUMNS, MODELS, ROW_NUMBER, ranking_sql, require_same_rows, seconds, stored_bytes

# The harness has no annotations, so it is loaded where mypy does not follow.
sys.path.append(str(ROOT / "integration_tests"))
harness = importlib.import_module("harness.engines.trino")
servers = importlib.import_module("harness.engines.trino_server")

DAYS, DAILY_ROWS = 40, 100_000
CONTENDERS = [VIEW, TABLE, ROW_NUMBER, MERGE]
DAILY = [VIEW, TABLE, MERGE]
CHECKSUM = f"checksum(row({COLUMNS}))"
PARTITIONING = "array['day(ordered_at)']"


def days_sql(first: int, last: int, daily: int) -> str:
    """One row in 200 repeats the order of about a day before."""
    start = "timestamp '2018-01-01 00:00:00.000000'"
    return f"""
        select
            n as _id,
            serial as order_id,
            date_add('second', serial * 86400 / {daily}, {start}) as ordered_at,
            to_hex(sha512(to_big_endian_64(serial))) as payload,
            date_add('second', n * 86400 / {daily} + 300, {start}) as _ingested_at
        from (
            select n, if(n % 200 = 0 and n > {daily}, n - {daily} + 1, n) as serial
            from (
                select day * {daily} + hundreds * 100 + ones as n
                from unnest(sequence({first}, {last})) as a (day),
                    unnest(sequence(0, {daily // 100 - 1})) as b (hundreds),
                    unnest(sequence(0, 99)) as c (ones)
            )
        )
    """


def models(extras: Settings) -> dict[str, str]:
    ranked = ranking_sql()
    merge = f"materialized='incremental', incremental_strategy='merge', unique_key={INSIDE.key}"
    texts = {
        VIEW: model_sql(VIEW, INSIDE, extras),
        TABLE: model_sql(TABLE, INSIDE, extras),
        ROW_NUMBER: f"{{{{ config(materialized='table') }}}}\n{ranked}",
        MERGE: f"{{{{ config({merge}) }}}}\n{ranked}",
    }
    partitioned = f"{{{{ config(properties={{'partitioning': \"{PARTITIONING}\"}}) }}}}\n"
    return {MODELS[contender]: partitioned + text for contender, text in texts.items()}


def create_raw(engine: Any, days: int, daily: int) -> None:
    engine.reset()
    engine.query(f"create table raw with (partitioning = {PARTITIONING}) as {days_sql(0, days - 1, daily)}")


def contest(engine: Any, project: Project, lake: Path, daily: int) -> Figures:
    builds = []
    for _ in range(TURNS):
        create_raw(engine, DAYS, daily)
        builds.append({c: project.run(MODELS[c]) for c in CONTENDERS})
    figures: Figures = {BUILD: {c: statistics.median(build[c] for build in builds) for c in CONTENDERS}}
    require_same_rows(engine, CONTENDERS, CHECKSUM)
    figures[STORED] = {c: stored_bytes(lake, c) for c in CONTENDERS}

    day = "ordered_at >= timestamp '2018-01-02' and ordered_at < timestamp '2018-01-03'"
    for name, sql in reads("", "", day, "", "").items():
        if name in (ONE_DAY, FULL_SCAN):
            timers = {c: partial(seconds, engine, sql.format(x=MODELS[c])) for c in CONTENDERS}
            figures[name] = median_seconds(dict(timers), TURNS)

    times = defaultdict(list)
    for number in range(DAYS, DAYS + TURNS):
        engine.query(f"insert into raw {days_sql(number, number, daily)}")
        for contender in DAILY:
            times[contender].append(project.run(MODELS[contender]))
    figures[ONE_MORE_DAY] = {contender: statistics.median(times[contender]) for contender in DAILY}
    require_same_rows(engine, DAILY, CHECKSUM)
    return figures


def daily_rows(options: Options) -> int:
    return max(1, round(DAILY_ROWS * options.scale / 200)) * 200


def title(daily: int) -> str:
    return f"{DAYS * daily / 1e6:g}M rows with a payload, {INSIDE.label}"


def server_machine(engine: Any) -> str:
    version = engine.scalar("select version()").split("-")[0]
    return machine(f"Trino {version}", *packages("dbt-trino"))


@contextmanager
def open_trino(extras: Settings) -> Iterator[tuple[Any, Project, Path]]:
    """A server, a project whose dedup models have the settings `extras` too, and the folder of its tables."""
    skip_unless_installed(servers)
    with (
        tempfile.TemporaryDirectory(prefix="dedup_bench_") as folder,
        servers.cluster(Path(folder), java_options=["-Xmx8G"]) as running,
    ):
        engine = harness.Trino(running.port)
        project = Project(Path(folder), engine.profile(), models(extras))
        # Small builds first, so that Java has compiled the code that the first contender would run.
        create_raw(engine, 10, 10_000)
        for contender in (VIEW, ROW_NUMBER):
            project.run(MODELS[contender])
        yield engine, project, running.lake


def measure(options: Options) -> Outcome:
    daily = daily_rows(options)
    with open_trino({}) as (engine, project, lake):
        figures = contest(engine, project, lake, daily)
        return Outcome([server_machine(engine), f"### {title(daily)}", figures_table(figures)])
