"""Measures the materializations and their rivals. Each part rewrites its section of benchmark.md."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from .headlines import write_headlines
from .parts import (
    change_data,
    footprint,
    light,
    mart,
    narrow,
    postgres,
    query_time,
    report_command,
    retail,
    spark,
    sweep,
    trino,
    wide,
)
from .parts.base import Options, Outcome, Skipped, warm_up
from .project import ROOT
from .report import write_section

Part = Callable[[Options], Outcome]
PARTS: dict[str, Part] = {
    "narrow": narrow.measure,
    "wide": wide.measure,
    "postgres": postgres.measure,
    "light": light.measure_duckdb,
    "light_postgres": light.measure_postgres,
    "light_trino": light.measure_trino,
    "footprint": footprint.measure,
    "mart": mart.measure,
    "change_data": change_data.measure,
    "report": report_command.measure,
    "trino": trino.measure,
    "spark": spark.measure,
    "retail": retail.measure,
    "sweep": sweep.measure,
    "clickhouse": query_time.measure,
}
PROFILES: dict[str, Part] = {"narrow": narrow.profile, "wide": wide.profile, "postgres": postgres.profile}
DOCS = ROOT / "docs" / "contributing"
USUAL = ["narrow", "wide", "postgres"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=USUAL, help=f"default: {' '.join(USUAL)}")
    parser.add_argument("--profile", action="store_true", help="print the time of each step instead")
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies the rows; writes no page without --docs"
    )
    parser.add_argument(
        "--data", type=Path, help="keep DuckDB's generated tables in this folder, and reuse them"
    )
    parser.add_argument("--retail", type=Path, default=ROOT.parent / "shared/data/online_retail.parquet")
    parser.add_argument("--docs", type=Path, help="the folder that holds benchmark.md")
    arguments = parser.parse_args()
    if arguments.profile and set(arguments.only) - PROFILES.keys():
        parser.error(f"--profile is for the parts {', '.join(PROFILES)}")
    if not arguments.scale >= 0.001:
        parser.error("--scale must be at least 0.001")
    if arguments.docs and not (arguments.docs / "benchmark.md").exists():
        parser.error(f"{arguments.docs} has no benchmark.md")
    return arguments


def run_part(name: str, part: Part, options: Options) -> list[str]:
    """Returns the lines that sum it up."""
    start = time.monotonic()
    try:
        outcome = part(options)
    except Skipped as reason:
        return [f"{name}: skipped, since {reason}."]
    section = "\n\n".join(outcome.blocks)
    print(f"\n{section}\n")
    if options.docs:
        write_section(options.docs / "benchmark.md", name, section)
    return [f"{name}: took {time.monotonic() - start:.0f} s", *(f"  {target}" for target in outcome.targets)]


def main() -> None:
    arguments = parse_arguments()
    docs = arguments.docs or (DOCS if arguments.scale == 1 else None)
    parts, docs = (PROFILES, None) if arguments.profile else (PARTS, docs)
    summary = []
    with tempfile.TemporaryDirectory(prefix="dedup_data_") as scratch:
        options = Options(arguments.scale, arguments.data or Path(scratch), arguments.retail, docs)
        options.data.mkdir(parents=True, exist_ok=True)
        warm_up(options)
        for name in arguments.only:
            lines = run_part(name, parts[name], options)
            print("\n".join(lines), flush=True)
            summary += lines
    if docs == DOCS:
        write_headlines(DOCS / "benchmark.md", ROOT / "README.md")
    if len(arguments.only) > 1:
        print("\n" + "\n".join(summary))


if __name__ == "__main__":
    main()
