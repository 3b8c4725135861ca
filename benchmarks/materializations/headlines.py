"""Writes the README's table from the figures in benchmark.md, so that the two cannot disagree."""

import re
from pathlib import Path

from .contenders import MERGE, QUALIFY_TABLE, VIEW
from .contest import BUILD, ONE_MORE_DAY, STORED
from .datasets import GROUPED, INSIDE, POINT_BY_ID
from .report import table, write_section

# The README's columns, each with the part and the dataset that it comes from.
COLUMNS = {
    "10M rows of 400 bytes": ("wide", "10M wide rows"),
    "100M rows of six small columns": ("narrow", "100M narrow rows"),
}
ROWS = {
    "First build, and a `QUALIFY` table's": (BUILD, QUALIFY_TABLE),
    "Stored, and that table": (STORED, QUALIFY_TABLE),
    "A daily audit, and an incremental merge, which checks nothing": (ONE_MORE_DAY, MERGE),
    "A point lookup, and one on that table": (POINT_BY_ID, QUALIFY_TABLE),
    "A grouped aggregate, and one on that table": (GROUPED, QUALIFY_TABLE),
}


def read_figures(page: str, part: str, dataset: str) -> dict[str, dict[str, str]]:
    """The first table under the dataset's heading, by measure and contender, without the ratios."""
    section = page.partition(f"<!-- {part} -->")[2]
    text = section.partition(f"### {dataset}, {INSIDE.label}\n\n")[2].partition("\n\n")[0]
    header, _, *rows = (line[2:-2].split(" | ") for line in text.splitlines())
    return {
        row[0]: dict(zip(header, (re.sub(r" \(.*", "", cell) for cell in row), strict=True)) for row in rows
    }


def headlines(page: str) -> str:
    columns = [read_figures(page, *origin) for origin in COLUMNS.values()]
    return table(
        [f"{VIEW}, and the usual way", *COLUMNS],
        (
            [label, *(f"{figures[measure][VIEW]} and {figures[measure][rival]}" for figures in columns)]
            for label, (measure, rival) in ROWS.items()
        ),
    )


def write_headlines(page: Path, readme: Path) -> None:
    write_section(readme, "figures", headlines(page.read_text(encoding="utf-8")))
