"""Runs contenders on one dataset under one rule, and checks that they agree."""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from .contenders import MERGE, MODELS, QUALIFY_TABLE
from .datasets import Dataset, Rule
from .statements import Recorder
from .warehouse import Warehouse

BUILD = "First build"
STORED = "Stored"
ONE_MORE_DAY = "Run after one more day"
NOTHING_NEW = "Run with nothing new"
NEW_PROCESS = "Nothing new, in a new dbt process"
LIMITED = "Rebuild within 1 GB, in a new dbt process"
TURNS = 3

# Seconds or bytes, by measure and then by contender. What failed or was stopped is infinite.
Figures = dict[str, dict[str, float]]
Timers = dict[str, Callable[[], float]]


def median_seconds(timers: Timers, rounds: int, patience: float = float("inf")) -> dict[str, float]:
    """The contenders take turns, so that noise falls on all. One that has used `patience` seconds stops."""
    times: dict[str, list[float]] = {contender: [] for contender in timers}
    for _ in range(rounds):
        for contender, timer in timers.items():
            if sum(times[contender]) <= patience:
                times[contender].append(timer())
    return {contender: statistics.median(seconds) for contender, seconds in times.items()}


class Contest:
    def __init__(self, warehouse: Warehouse, dataset: Dataset, rule: Rule) -> None:
        self.warehouse = warehouse
        self.dataset = dataset
        self.title = f"{dataset.label}, {rule.label}"
        self.figures: Figures = defaultdict(dict)
        # The statements sent and the rows of RAW read, by contender and kind of run.
        self.work: dict[tuple[str, str], tuple[int, int]] = {}

    def announce(self, news: str) -> None:
        print(f"{time.strftime('%H:%M:%S')} {self.title}: {news}", file=sys.stderr)

    def count_work(self, contender: str, kind: str) -> None:
        """A run that is watched, and so is not timed."""
        recorder = Recorder()
        rows = self.warehouse.raw_rows_read(partial(self.warehouse.run, MODELS[contender], recorder))
        self.work[contender, kind] = recorder.statements, rows

    def build(self, contenders: list[str], watched: Iterable[str] = ()) -> None:
        """Times each contender's first build, each time from nothing. Those `watched` get one more."""
        for contender in watched:
            self.announce(f"counting the work of building {contender}")
            self.count_work(contender, BUILD)
        times = defaultdict(list)
        for _ in range(TURNS):
            for contender in contenders:
                self.announce(f"building {contender}")
                self.warehouse.drop(MODELS[contender])
                times[contender].append(self.warehouse.run(MODELS[contender]))
        self.figures[BUILD] = {contender: statistics.median(seconds) for contender, seconds in times.items()}
        self.figures[STORED] = {
            contender: self.warehouse.stored_bytes(MODELS[contender]) for contender in contenders
        }
        self.check_same_rows(MODELS[contender] for contender in contenders)

    def check_same_rows(self, relations: Iterable[str]) -> None:
        digests = {relation: self.warehouse.digest(relation) for relation in relations}
        if len(set(digests.values())) != 1:
            raise RuntimeError(f"{self.title}: the contenders return different rows: {digests}")

    def read(self, name: str, sql: str, contenders: list[str], others: Timers | None = None) -> None:
        timers: Timers = {c: partial(self.warehouse.seconds, sql.format(x=MODELS[c])) for c in contenders}
        self.figures[name] = median_seconds({**timers, **(others or {})}, rounds=15, patience=2)

    def read_all(self, contenders: list[str]) -> None:
        self.announce("reading")
        for name, sql in self.dataset.reads.items():
            self.read(name, sql, contenders)

    def start_merge(self) -> None:
        """The merge's first build is the QUALIFY table's own statement, so it takes that table over."""
        self.warehouse.query(f"alter table {MODELS[QUALIFY_TABLE]} rename to {MODELS[MERGE]}")

    def run_daily(self, contenders: list[str]) -> None:
        """Of each kind of run, one is watched, which also warms the caches, and the next are timed."""
        self.announce("daily runs")
        runs: Timers = {contender: partial(self.warehouse.run, MODELS[contender]) for contender in contenders}
        for contender in contenders:
            self.count_work(contender, NOTHING_NEW)
        self.figures[NOTHING_NEW] = median_seconds(runs, TURNS)

        self.warehouse.load(self.dataset.later_load(0))
        for contender in contenders:
            self.count_work(contender, ONE_MORE_DAY)
        times = defaultdict(list)
        for day in range(1, TURNS + 1):
            self.warehouse.load(self.dataset.later_load(day))
            for contender, run in runs.items():
                times[contender].append(run())
        self.figures[ONE_MORE_DAY] = {
            contender: statistics.median(times[contender]) for contender in contenders
        }
        self.check_same_rows(MODELS[contender] for contender in contenders)
