"""The view against two others that deduplicate as they are read: a QUALIFY view, and ClickHouse."""

import statistics
from functools import partial

from ..clickhouse import RELATION, ClickHouse
from ..contenders import CLICKHOUSE, MODELS, QUALIFY_VIEW, VIEW
from ..contest import BUILD, ONE_MORE_DAY, STORED, TURNS
from ..datasets import INSIDE, orders
from ..report import contest_tables, machine, packages
from .base import Options, Outcome, duckdb_contest
from .wide import ROWS


def measure(options: Options) -> Outcome:
    dataset = orders(ROWS, options.scale, wide=True)
    with duckdb_contest(options, dataset, INSIDE) as (contest, warehouse):
        contest.build([VIEW, QUALIFY_VIEW])
        rival = ClickHouse(warehouse, INSIDE)
        contest.figures[BUILD][CLICKHOUSE] = statistics.median(rival.build() for _ in range(TURNS))
        contest.figures[STORED][CLICKHOUSE] = rival.stored_bytes()
        for read, sql in dataset.reads.items():
            contest.read(
                read, sql, [VIEW, QUALIFY_VIEW], {CLICKHOUSE: partial(rival.seconds, sql.format(x=RELATION))}
            )

        daily: dict[str, list[float]] = {VIEW: [], CLICKHOUSE: []}
        for day in range(TURNS):
            warehouse.load(dataset.later_load(day))
            daily[VIEW].append(warehouse.run(MODELS[VIEW]))
            daily[CLICKHOUSE].append(rival.load(dataset.later_load(day)))
            rival.settle()
        contest.figures[ONE_MORE_DAY] = {c: statistics.median(seconds) for c, seconds in daily.items()}
        contest.check_same_rows(
            [f"(select * replace (md5(payload) as payload) from {MODELS[VIEW]})", rival.result()]
        )
        rival.close()
    return Outcome([machine(*packages("duckdb", "dbt-duckdb", "chdb")), contest_tables(contest)])
