"""The view against the table as duplicates grow denser."""

from ..contenders import TABLE, VIEW
from ..contest import BUILD, STORED
from ..datasets import OUTSIDE, orders
from ..report import table, times
from .base import DUCKDB_MACHINE, Options, Outcome, duckdb_contest

ROWS = 1_000_000
DENSITIES = [0.005, 0.02, 0.05, 0.1, 0.2, 0.5]


def measure(options: Options) -> Outcome:
    rows = []
    for density in DENSITIES:
        dataset = orders(ROWS, options.scale, wide=True, density=density)
        with duckdb_contest(options, dataset, OUTSIDE) as (contest, _):
            contest.build([VIEW, TABLE])
            contest.read_all([VIEW, TABLE])
        figures = contest.figures
        saved = figures[BUILD][TABLE] - figures[BUILD][VIEW]
        extra = sum(figures[read][VIEW] - figures[read][TABLE] for read in dataset.reads)
        rows.append(
            [
                f"{density:.1%}",
                *(times(figures[cost][TABLE] / figures[cost][VIEW]) for cost in (BUILD, STORED)),
                *(times(figures[read][VIEW] / figures[read][TABLE]) for read in dataset.reads),
                f"{max(saved, 0) / extra:,.0f}" if extra > 0 else "never",
            ]
        )
    header = [
        "Duplicates",
        "Build, table over view",
        "Stored, table over view",
        *dataset.reads,
        "Rounds to break even",
    ]
    return Outcome([DUCKDB_MACHINE, table(header, rows)])
