"""What every part is given, and what it gives back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from ..contenders import MERGE, MODELS, QUALIFY_TABLE, TABLE, VIEW, models
from ..contest import Contest
from ..datasets import INSIDE, OUTSIDE, Dataset, Rule, orders
from ..on_duckdb import DuckDB, open_duckdb
from ..report import machine, packages, times

DUCKDB_MACHINE = machine(*packages("duckdb", "dbt-duckdb"))


class Skipped(Exception):
    """The part cannot run on this machine. The message says what is missing."""


def skip_unless_installed(servers: ModuleType) -> None:
    """`servers` is the module of the harness that starts an engine."""
    try:
        servers.installation()
    except servers.Unavailable as reason:
        raise Skipped(str(reason)) from None


@dataclass(frozen=True)
class Options:
    scale: float
    data: Path
    retail: Path
    docs: Path | None


@dataclass(frozen=True)
class Target:
    """A ratio that should be at most `limit`. It is shown on the terminal, and never on the page."""

    label: str
    value: float
    base: float
    limit: float
    allowance: float = 0  # So many seconds more than `base` will do too.

    def __str__(self) -> str:
        met = self.value / self.base <= self.limit or 0 <= self.value - self.base <= self.allowance
        gap = f" ({(self.value - self.base) * 1000:+.1f} ms)" if self.allowance else ""
        ratios = f"{times(self.value / self.base)}{gap}, at most {times(self.limit)}"
        return f"{'met' if met else 'MISSED':6} {self.label}: {ratios}"


@dataclass(frozen=True)
class Outcome:
    blocks: list[str]
    targets: list[Target] = field(default_factory=list)


def against(
    contest: Contest, measure: str, rival: str, limit: float, who: str = VIEW, allowance: float = 0
) -> Target:
    figures = contest.figures[measure]
    return Target(
        f"{contest.title}: {measure}, {who} over {rival}", figures[who], figures[rival], limit, allowance
    )


@contextmanager
def duckdb_contest(options: Options, dataset: Dataset, rule: Rule) -> Iterator[tuple[Contest, DuckDB]]:
    with open_duckdb(dataset.first_load, options.data, models(MODELS, rule)) as warehouse:
        yield Contest(warehouse, dataset, rule), warehouse


def warm_up(options: Options) -> None:
    """Has dbt compile the contenders' macros, so that the first one measured does not pay for all."""
    dataset = orders(1_000_000, 0.001)
    for rule, contenders in [(INSIDE, [VIEW, QUALIFY_TABLE, MERGE]), (OUTSIDE, [VIEW, TABLE])]:
        with duckdb_contest(options, dataset, rule) as (_, warehouse):
            for day in range(2):
                warehouse.load(dataset.later_load(day))
                warehouse.project.invoke("run", "--select", *(MODELS[c] for c in contenders))
