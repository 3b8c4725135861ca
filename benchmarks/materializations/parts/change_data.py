"""What `fill`, `versions`, a truncate and a new generation cost, on a log of partial updates."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from statistics import median

from ..datasets import DAILY_ROWS
from ..on_duckdb import DuckDB, open_duckdb
from ..report import duration, table, times
from .base import DUCKDB_MACHINE, Options, Outcome, Target

ROWS = 10_000_000
DAYS = 6  # the first warms the caches
ROWS_PER_KEY = 5
FILLED = [f"c{number}" for number in range(20)]
SETTINGS: dict[str, Mapping[str, object]] = {
    "whole": {},
    "filled": {"fill": FILLED},
    "truncated": {"truncated_when": "op = 't'"},
    "copied": {"generation": "sync"},
}
VERSIONS = """
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='order_id',
              post_hook='{{ dbt_dedup.drop_deleted() }}') }}
    {{ dbt_dedup.versions(ref('filled'), at='changed_at', since=this) }}
"""
SNAPSHOT = """
    {% snapshot snapped %}
    {{ config(unique_key='order_id', strategy='timestamp', updated_at='changed_at', hard_deletes='invalidate') }}
    select * from {{ ref('filled') }}
    {% endsnapshot %}
"""  # noqa: E501


@dataclass(frozen=True)
class Log:
    """One row in five inserts a new key. The others update one of the last two days, in a few columns."""

    rows: int
    daily: int

    def between(self, start: int, end: int, key: str = "", op: str = "u", sync: int = 1) -> str:
        recent = f"least(n // {ROWS_PER_KEY} + 1, {2 * self.daily // ROWS_PER_KEY})"
        is_insert = "true" if key else f"n % {ROWS_PER_KEY} = 0"
        key = key or f"n // {ROWS_PER_KEY} - if({is_insert}, 0, (hash(n) % {recent})::bigint)"
        values = ", ".join(
            f"if({is_insert} or hash(n * 41 + {number}) % 5 = 0, (hash(n * 43 + {number}) % 1000)::integer, null)"  # noqa: E501
            f" as {name}"
            for number, name in enumerate(FILLED)
        )
        time = f"timestamp '2018-01-01' + to_microseconds(n * {86_400_000_000 // self.daily})"
        return f"""
            select n as _id, {key} as order_id, n as lsn, '{op}' as op, {sync} as sync, {time} as changed_at,
                {values}, {time} + interval 5 minutes as _ingested_at
            from range({start}, {end}) as t (n)
        """

    def day(self, number: int) -> str:
        return self.between(self.end_of(number), self.end_of(number + 1))

    def end_of(self, days: int) -> int:
        return self.rows + days * self.daily


def model_sql(extras: Mapping[str, object]) -> str:
    meta = {"dedup": {"key": "order_id", "order_by": "lsn desc", **extras}}
    config = f"{{{{ config(materialized='dedup_table', meta={meta}) }}}}"
    return f"{config}\nselect * from {{{{ source('bench', 'raw') }}}}"


def daily_runs(warehouse: DuckDB, log: Log) -> dict[str, float]:
    commands = {"whole": "run", "filled": "run", "versions": "run", "snapped": "snapshot"}
    seconds = defaultdict(list)
    for day in range(DAYS):
        warehouse.load(log.day(day))
        for name, command in commands.items():
            warehouse.query("checkpoint")
            seconds[name].append(warehouse.project.seconds(command, name))
    return {name: median(taken[1:]) for name, taken in seconds.items()}


def rows_read_by_versions(warehouse: DuckDB, log: Log) -> str:
    """One more day, which is watched and not timed."""
    warehouse.load(log.day(DAYS))
    warehouse.run("filled")
    read = warehouse.raw_rows_read(partial(warehouse.run, "versions"))
    changed = f"select order_id from raw where _id >= {log.end_of(DAYS)}"
    [(needed,)] = warehouse.query(f"select count(*) from raw where order_id in ({changed})")
    current = "versions where _dedup_valid_to is null"
    require_same(warehouse, current, "filled", ", ".join(["order_id", *FILLED]))
    return f"The mart on `versions` scans {read:,} rows of RAW in a day. The changed keys have {needed:,}."


def require_same(warehouse: DuckDB, one: str, other: str, columns: str) -> None:
    if len({warehouse.query(f"select count(*), sum(hash({columns})) from {x}")[0] for x in (one, other)}) > 1:
        raise RuntimeError(f"{one} differs from {other}")


def run_and_rebuild(warehouse: DuckDB, model: str, rows: str) -> tuple[float, float]:
    """The run that finds `rows`, and a rebuild just after it."""
    warehouse.run(model)
    warehouse.load(rows)
    run = warehouse.run(model)
    warehouse.query(f"create or replace table before as select _id from {model}")
    warehouse.query("checkpoint")
    rebuild = warehouse.project.seconds("run", model, "--full-refresh")
    require_same(warehouse, "before", model, "_id")
    return run, rebuild


def measure(options: Options) -> Outcome:
    log = Log(round(ROWS * options.scale), max(ROWS_PER_KEY, round(DAILY_ROWS * options.scale)))
    models = {name: model_sql(extras) for name, extras in SETTINGS.items()} | {"versions": VERSIONS}
    with open_duckdb(log.between(0, log.rows), options.data, models) as warehouse:
        warehouse.project.write("snapshots/snapped.sql", SNAPSHOT)
        warehouse.project.parse()
        warehouse.project.invoke("build")
        daily = daily_runs(warehouse, log)
        rows_read = rows_read_by_versions(warehouse, log)

        start = log.end_of(DAYS + 1)
        end = start + start // ROWS_PER_KEY
        copy = run_and_rebuild(warehouse, "copied", log.between(start, end, key=f"n - {start}", sync=2))
        marker = log.between(end, end + 1, key="null", op="t", sync=2)
        after = log.between(end + 1, end + log.daily, sync=2)
        truncate = run_and_rebuild(warehouse, "truncated", f"{marker} union all {after}")

    comparisons = [
        ("A daily run with `fill` on 20 columns", "One without", daily["filled"], daily["whole"], 2),
        ("A daily run of a mart on `versions`", "`dbt snapshot`", daily["versions"], daily["snapped"], 1),
        ("The run that finds a new generation", "A rebuild", *copy, 1),
        ("The run that finds a truncate", "A rebuild", *truncate, 1),
    ]
    figures = table(
        [f"{log.rows / 1e6:g}M changes", "Takes", "Against", "Which takes", "Ratio"],
        ([what, duration(a), rival, duration(b), times(a / b)] for what, rival, a, b, _ in comparisons),
    )
    targets = [Target(what, a, b, limit) for what, _, a, b, limit in comparisons]
    return Outcome([DUCKDB_MACHINE, figures, rows_read], targets)
