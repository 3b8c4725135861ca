"""A narrow table with indexes on Postgres, against a table that `distinct on` rebuilds."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..contenders import DISTINCT_ON, MODELS, VIEW, models
from ..contest import BUILD, ONE_MORE_DAY, Contest
from ..datasets import EXTRACTS, EXTRACTS_SQL, INSIDE, JOIN, NEWEST, POINT_BY_ID, POINT_BY_KEY, orders
from ..on_postgres import Postgres, open_postgres, why_unavailable
from ..report import contest_tables, duration, machine, packages, table, times
from ..run_profile import profile_runs
from .base import Options, Outcome, Skipped, Target, against

ROWS = 2_000_000
GROWTH = 4
CONTENDERS = [VIEW, DISTINCT_ON]


@contextmanager
def postgres_contest(options: Options, rows: int) -> Iterator[tuple[Contest, Postgres]]:
    if reason := why_unavailable():
        raise Skipped(reason)
    dataset = orders(rows, options.scale)
    with open_postgres(dataset.first_load, models(CONTENDERS, INSIDE)) as warehouse:
        yield Contest(warehouse, dataset, INSIDE), warehouse


def server_machine(warehouse: Postgres) -> str:
    [(version,)] = warehouse.query("show server_version")
    return machine(f"Postgres {version.split()[0]}", *packages("dbt-postgres"))


def measure(options: Options) -> Outcome:
    with postgres_contest(options, ROWS // GROWTH) as (small, warehouse):
        small.build(CONTENDERS)
        warehouse.index(MODELS[DISTINCT_ON])
        small.read(EXTRACTS, EXTRACTS_SQL, CONTENDERS)

    with postgres_contest(options, ROWS) as (large, warehouse):
        large.build(CONTENDERS, watched=CONTENDERS)
        warehouse.index(MODELS[DISTINCT_ON])
        warehouse.query(
            "create table wanted as select distinct order_id, ordered_at, md5(order_id::text)"
            " from raw where _id % 11 = 0 order by 3 limit 1000"
        )
        warehouse.query("analyze wanted")
        large.read_all(CONTENDERS)
        large.read(NEWEST, "select * from {x} order by _ingested_at desc limit 20", CONTENDERS)
        large.read(JOIN, "select x.* from {x} as x join wanted using (order_id, ordered_at)", CONTENDERS)
        large.read(EXTRACTS, EXTRACTS_SQL, CONTENDERS)
        large.run_daily(CONTENDERS)
        measured_on = server_machine(warehouse)

    few, many = small.figures[EXTRACTS], large.figures.pop(EXTRACTS)
    growth = table(
        [EXTRACTS, small.dataset.label, large.dataset.label, "Growth"],
        ([c, duration(few[c]), duration(many[c]), times(many[c] / few[c])] for c in CONTENDERS),
    )
    reads = [NEWEST, JOIN, POINT_BY_ID, POINT_BY_KEY]
    return Outcome(
        [measured_on, contest_tables(large), growth],
        [
            against(large, ONE_MORE_DAY, DISTINCT_ON, 1 / 3),
            against(large, BUILD, DISTINCT_ON, 1),
            *(against(large, read, DISTINCT_ON, 5, allowance=0.01) for read in reads),
            Target(f"{EXTRACTS}: linear, at {GROWTH} times the rows", many[VIEW], few[VIEW], 1.5 * GROWTH),
        ],
    )


def profile(options: Options) -> Outcome:
    with postgres_contest(options, ROWS // 100) as (_, warehouse):
        warehouse.run(MODELS[VIEW])  # Compiles this engine's macros.
    with postgres_contest(options, ROWS) as (contest, warehouse):
        return Outcome([server_machine(warehouse), profile_runs(warehouse, contest.dataset, INSIDE, [VIEW])])
