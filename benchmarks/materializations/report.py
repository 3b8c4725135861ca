"""Turns figures into the tables of docs/contributing/benchmark.md."""

import math
import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from .contenders import VIEW
from .contest import BUILD, NOTHING_NEW, ONE_MORE_DAY, STORED, Contest, Figures


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows])


def digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 10 else f"{value:.2g}"


def times(value: float) -> str:
    return (f"{value:.2f}" if 1 <= value < 10 else digits(value)) + "\N{MULTIPLICATION SIGN}"


def duration(seconds: float) -> str:
    if math.isinf(seconds):
        return "did not finish"
    return f"{digits(seconds)} s" if seconds >= 1 else f"{digits(seconds * 1000)} ms"


def amount(measure: str, value: float) -> str:
    return f"{digits(value / 1e6)} MB" if measure == STORED else duration(value)


def figures_table(figures: Figures) -> str:
    contenders = list(dict.fromkeys([VIEW, *(c for values in figures.values() for c in values)]))

    def cell(measure: str, contender: str) -> str:
        if contender not in figures[measure]:
            return ""
        value, view = figures[measure][contender], figures[measure].get(VIEW)
        has_ratio = contender != VIEW and view and value and math.isfinite(view + value)
        return amount(measure, value) + (f" ({times(value / view)})" if has_ratio and view else "")

    return table(
        ["", *contenders], ([measure, *(cell(measure, c) for c in contenders)] for measure in figures)
    )


def work_table(work: dict[tuple[str, str], tuple[int, int]]) -> str:
    contenders = list(dict.fromkeys(contender for contender, _ in work))
    return table(
        ["Statements; rows of RAW read", *contenders],
        (
            [kind, *("{}; {:,}".format(*work[c, kind]) if (c, kind) in work else "" for c in contenders)]
            for kind in (BUILD, NOTHING_NEW, ONE_MORE_DAY)
        ),
    )


def contest_tables(contest: Contest) -> str:
    work = [work_table(contest.work)] if contest.work else []
    return "\n\n".join([f"### {contest.title}", figures_table(contest.figures), *work])


def machine(*engines: str) -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    programs = ", ".join([*engines, *packages("dbt-core")])
    return f"Measured on {os.cpu_count()} {platform.machine()} cores with {memory:.0f} GiB, and {programs}."


def packages(*names: str) -> list[str]:
    return [f"{name} {version(name)}" for name in names]


def write_section(page: Path, name: str, content: str) -> None:
    before, _, after = re.split(f"(?s)(<!-- {name} -->.*<!-- /{name} -->)", page.read_text(encoding="utf-8"))
    page.write_text(f"{before}<!-- {name} -->\n{content}\n<!-- /{name} -->{after}", encoding="utf-8")
