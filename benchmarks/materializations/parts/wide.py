"""A table with a payload on DuckDB: what not copying it saves, and what that costs a reader."""

from functools import partial

from .. import chart
from ..contenders import MERGE, MODELS, QUALIFY_TABLE, TABLE, VIEW
from ..contest import BUILD, LIMITED, NEW_PROCESS, ONE_MORE_DAY, TURNS, Contest, median_seconds
from ..datasets import GROUPED, INSIDE, ONE_DAY, OUTSIDE, POINT_BY_ID, POINT_BY_KEY, Dataset, Rule, orders
from ..on_duckdb import DuckDB
from ..plans import analyze, describe_view_read, rows_scanned
from ..report import contest_tables, table
from ..run_profile import profile_runs
from .base import DUCKDB_MACHINE, Options, Outcome, Target, against, duckdb_contest

ROWS = 10_000_000
SELECTIVE = [POINT_BY_ID, POINT_BY_KEY, ONE_DAY]
SCANNED = {VIEW: "raw", TABLE: MODELS[TABLE], QUALIFY_TABLE: MODELS[QUALIFY_TABLE]}

# The rows that a read scans, by read and then by contender.
Scans = dict[str, dict[str, int]]


def count_scans(warehouse: DuckDB, dataset: Dataset) -> Scans:
    return {
        read: {
            c: rows_scanned(analyze(warehouse, dataset.reads[read].format(x=MODELS[c])), name)
            for c, name in SCANNED.items()
        }
        for read in SELECTIVE
    }


def plans_table(warehouse: DuckDB, dataset: Dataset) -> str:
    plans = {read: analyze(warehouse, sql.format(x=MODELS[VIEW])) for read, sql in dataset.reads.items()}
    header = [
        "Read of the view",
        "Filter inside the scan of RAW",
        "Rows that leave the scan",
        "Operator time",
    ]
    return table(header, ([read, *describe_view_read(plan)] for read, plan in plans.items()))


def run_in_new_processes(contest: Contest, warehouse: DuckDB) -> None:
    contest.announce("runs in new processes")
    contest.figures[NEW_PROCESS] = median_seconds(
        {c: partial(warehouse.run_in_new_process, MODELS[c]) for c in (VIEW, MERGE)}, TURNS
    )
    rebuild = partial(warehouse.run_in_new_process, MODELS[VIEW], "--full-refresh", memory_limit="1GB")
    contest.figures[LIMITED] = median_seconds({VIEW: rebuild}, TURNS)


def compete(options: Options, dataset: Dataset, rule: Rule) -> Outcome:
    is_main = rule is INSIDE
    with duckdb_contest(options, dataset, rule) as (contest, warehouse):
        contest.build(list(SCANNED), watched=[VIEW] if is_main else [VIEW, TABLE])
        contest.read_all(list(SCANNED))
        scans, plans = count_scans(warehouse, dataset), plans_table(warehouse, dataset)
        contest.start_merge()
        contest.run_daily([VIEW, TABLE, MERGE])
        if is_main:
            run_in_new_processes(contest, warehouse)

    pruning = table(
        ["Rows scanned", *SCANNED],
        ([read, *(f"{rows:,}" for rows in scans[read].values())] for read in scans),
    )
    worst = max(scans[read][TABLE] / scans[read][VIEW] for read in SELECTIVE)
    targets = [
        against(contest, BUILD, QUALIFY_TABLE, 1 / 20),
        against(contest, GROUPED, TABLE, 2.5),
        against(contest, ONE_MORE_DAY, MERGE, 2, who=TABLE),
        # The table's row groups begin at other rows than RAW's, so a range may touch one more.
        Target(f"{contest.title}: rows scanned by a selective read, {TABLE} over RAW", worst, 1, 2.5),
    ]
    if is_main:
        targets += [
            against(contest, BUILD, QUALIFY_TABLE, 1, who=TABLE),
            against(contest, NEW_PROCESS, MERGE, 2),
        ]
        if options.docs:
            chart.draw(options.docs / "benchmark.png", f"DuckDB, {contest.title}", contest.figures)
    return Outcome([contest_tables(contest), pruning, *([] if is_main else [plans])], targets)


def measure(options: Options) -> Outcome:
    dataset = orders(ROWS, options.scale, wide=True)
    inside, outside = (compete(options, dataset, rule) for rule in (INSIDE, OUTSIDE))
    return Outcome([DUCKDB_MACHINE, *inside.blocks, *outside.blocks], inside.targets + outside.targets)


def profile(options: Options) -> Outcome:
    dataset, tables = orders(ROWS, options.scale, wide=True), []
    for rule in (INSIDE, OUTSIDE):
        with duckdb_contest(options, dataset, rule) as (_, warehouse):
            tables.append(profile_runs(warehouse, dataset, rule, [VIEW, TABLE]))
    return Outcome([DUCKDB_MACHINE, *tables])
