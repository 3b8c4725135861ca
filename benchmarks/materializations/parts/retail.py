"""Real sales on DuckDB: a small table whose key is the whole row."""

from ..contenders import MERGE, QUALIFY_TABLE, QUALIFY_VIEW, TABLE, VIEW
from ..datasets import WHOLE_ROW, retail
from ..report import contest_tables
from .base import DUCKDB_MACHINE, Options, Outcome, Skipped, duckdb_contest


def measure(options: Options) -> Outcome:
    if not options.retail.exists():
        raise Skipped(f"{options.retail} is absent")
    contenders = [VIEW, TABLE, QUALIFY_TABLE, QUALIFY_VIEW]
    with duckdb_contest(options, retail(options.retail), WHOLE_ROW) as (contest, _):
        contest.build(contenders, watched=[VIEW, TABLE])
        contest.read_all(contenders)
        contest.start_merge()
        contest.run_daily([VIEW, TABLE, MERGE])
    return Outcome([DUCKDB_MACHINE, contest_tables(contest)])
