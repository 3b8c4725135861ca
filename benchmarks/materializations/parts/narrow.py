"""A narrow table on DuckDB: whether a run costs what is new, or grows with history."""

from ..contenders import MERGE, QUALIFY_TABLE, VIEW
from ..contest import BUILD, ONE_MORE_DAY, Contest
from ..datasets import INSIDE, KEY_SCAN, OUTSIDE, Dataset, Rule, orders
from ..report import contest_tables, duration, table, times
from ..run_profile import profile_runs
from .base import DUCKDB_MACHINE, Options, Outcome, Target, against, duckdb_contest

SMALL, LARGE = 10_000_000, 100_000_000


def cases(scale: float) -> list[tuple[Dataset, Rule]]:
    return [
        (orders(SMALL, scale), INSIDE),
        (orders(LARGE, scale), INSIDE),
        (orders(LARGE, scale), OUTSIDE),
        (orders(LARGE, scale, random_keys=True), OUTSIDE),
    ]


def compete(options: Options, dataset: Dataset, rule: Rule) -> Contest:
    with duckdb_contest(options, dataset, rule) as (contest, _):
        contest.build([VIEW, QUALIFY_TABLE], watched=[VIEW])
        if rule is INSIDE:
            # A hash makes the engine read every value, where a count or a maximum could come from metadata.
            contest.read(KEY_SCAN, f"select max(hash({', '.join(rule.key)})) from raw", [VIEW])
            contest.read_all([VIEW, QUALIFY_TABLE])
        contest.start_merge()
        contest.run_daily([VIEW, MERGE])
    return contest


def measure(options: Options) -> Outcome:
    small, large, ordered, random = contests = [compete(options, *case) for case in cases(options.scale)]
    scans = [(c.dataset.label, c.figures[BUILD][VIEW], c.figures.pop(KEY_SCAN)[VIEW]) for c in (small, large)]
    scan_table = table(
        ["Seam in the key", f"First build of {VIEW}", KEY_SCAN, "Ratio"],
        ([label, duration(build), duration(scan), times(build / scan)] for label, build, scan in scans),
    )
    daily = [contest.figures[ONE_MORE_DAY][VIEW] for contest in (large, small)]
    growth = (
        f"With the seam in the key, one more day takes {times(daily[0] / daily[1])} as long"
        " at ten times the rows."
    )
    return Outcome(
        [DUCKDB_MACHINE, growth, scan_table, *map(contest_tables, contests)],
        [
            Target(f"{large.title}: {ONE_MORE_DAY}, over a tenth of the rows", daily[0], daily[1], 1.2),
            against(large, ONE_MORE_DAY, MERGE, 1.5),
            against(ordered, ONE_MORE_DAY, MERGE, 2),
            against(random, ONE_MORE_DAY, MERGE, 2),
            Target(f"{large.title}: {BUILD}, over one scan of the key", scans[1][1], scans[1][2], 25),
        ],
    )


def profile(options: Options) -> Outcome:
    tables = []
    for dataset, rule in cases(options.scale):
        with duckdb_contest(options, dataset, rule) as (_, warehouse):
            tables.append(profile_runs(warehouse, dataset, rule, [VIEW]))
    return Outcome([DUCKDB_MACHINE, *tables])
