"""Races the command dedup-stream against pandas, sort and DuckDB on a CSV, and writes speed.md.

Run `.venv/bin/python benchmarks/stream_command.py`, on Linux. At full size it needs 7 GB in the temporary
folder, and pandas needs about as much memory.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb

from stream import markdown, require, setting, write_section

FULL_ROWS = 20_000_000
SMALL_LIMIT = "160MB"
# Keeps the whole benchmark under five minutes.
PATIENCE_SECONDS = 75
# Each hundredth row repeats an earlier one, and each tenth has a quoted field.
ORDERS = """
    with ids as (
        select if(range % 100 = 99, hash(range) % (range // 100 + 1) * 100, range)::bigint as id
        from range({rows})
    )
    select
        1000000000000000000 + id * 2654435761 % 1000000000039 * 7919 as order_id,
        timestamp '2024-01-01' + to_seconds(id) as ordered_at,
        'customer' || hash(id) % 1000000 || '@example.com' as email,
        ['new', 'paid', 'shipped'][id % 3 + 1] as status,
        (id % 99991 / 100)::decimal(5, 2) as amount,
        if(id % 10 = 0, 'Leave at the door, please', 'Standard delivery') as note
    from ids
"""
PANDAS = """
import sys, pandas
frame = pandas.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
frame.drop_duplicates("order_id").to_csv(sys.argv[2], index=False)
"""
DUCKDB = """
import sys, duckdb
duckdb.sql("set enable_progress_bar = false")
orders = duckdb.read_csv(sys.argv[1], all_varchar=True)
duckdb.sql("select distinct on (order_id) * from orders").write_csv(sys.argv[2])
"""
# A process's peak memory starts at its parent's, so a small process starts each contestant.
TIMER = f"""
import contextlib, resource, subprocess, sys, time
start = time.perf_counter()
with contextlib.suppress(subprocess.TimeoutExpired):
    subprocess.run(sys.argv[1:], check=True, timeout={PATIENCE_SECONDS})
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
"""
OURS = [sys.executable, "-m", "dedup_stream._command.main", "distinct", "in.csv", "-o", "out.csv"]
BY_KEY = [*OURS, "--key", "order_id"]
CONTESTANTS = {
    "`dedup-stream`, by key": BY_KEY,
    f"The same with `--memory-limit {SMALL_LIMIT}`": [*BY_KEY, "--memory-limit", SMALL_LIMIT],
    "`dedup-stream`, by all columns": OURS,
    "`LC_ALL=C sort -u`, by whole lines": ["env", "LC_ALL=C", "sort", "-uT.", "in.csv", "-o", "out.csv"],
    "pandas, by key": [sys.executable, "-c", PANDAS, "in.csv", "out.csv"],
    "DuckDB, by key": [sys.executable, "-c", DUCKDB, "in.csv", "out.csv"],
}


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: float

    @property
    def was_stopped(self) -> bool:
        return self.seconds >= PATIENCE_SECONDS

    def cells(self) -> list[str]:
        figures = [f"{self.seconds:.1f}", f"{self.processor_seconds:.1f}", f"{self.peak_megabytes:,.0f}"]
        return [f"over {figure}" if self.was_stopped else figure for figure in figures]


def count_rows(path: Path) -> int:
    with path.open("rb") as file:
        return sum(chunk.count(b"\n") for chunk in iter(partial(file.read, 1 << 20), b"")) - 1


def race(rows: int) -> tuple[int, list[Cost]]:
    """The size of the input in bytes, and what each contestant took."""
    costs, sizes = [], set()
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.csv"), Path(folder, "out.csv")
        with duckdb.connect() as connection:
            connection.execute("set enable_progress_bar = false")
            connection.sql(ORDERS.format(rows=rows)).write_csv(str(source))
        for name, command in CONTESTANTS.items():
            # Otherwise a contestant would wait for the disk to take the file that came before.
            os.sync()
            timer = [sys.executable, "-c", TIMER, *command]
            costs.append(Cost(*map(float, subprocess.check_output(timer, cwd=folder).split())))
            if not costs[-1].was_stopped:
                kept = count_rows(result)
                require(kept == rows - rows // 100, f"{name} kept {kept} of {rows} rows")
                sizes.add(result.stat().st_size)
            result.unlink(missing_ok=True)
        require(len(sizes) <= 1, f"the outputs have different sizes: {sizes}")
        return source.stat().st_size, costs


def section(rows: int) -> str:
    _, tenths = race(rows // 10)
    size, wholes = race(rows)
    lines = [
        [name, *whole.cells(), tenth.cells()[-1]]
        for name, tenth, whole in zip(CONTESTANTS, tenths, wholes, strict=True)
    ]
    header = ["Program", "Seconds", "Processor seconds", "Peak MB", "Peak MB at a tenth of the rows"]
    return (
        f"A generated CSV of {size / 1e9:.2f} GB has {rows:,} rows of six columns. Of those, 1% are repeats "
        "and a tenth have a quoted\nfield. Each program runs once, in a new process, from a file in the page "
        f"cache to another file, and is stopped after\n{PATIENCE_SECONDS} seconds. Each has its default "
        "settings, and reads the fields as text. The row counts and sizes of their outputs\nare checked. "
        "`sort` and DuckDB do not keep the order of the rows, and `sort` would break a record that has a "
        "quoted\nline break. The command's memory grows until its keys fill their share, which a tenth of "
        f"2 GB does under {SMALL_LIMIT}\nbut not under the default of 256MB.\n\n" + markdown(header, lines)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="the share of 2 GB to use (1)")
    parser.add_argument("--print-only", action="store_true", help="leave the manual as it is")
    arguments = parser.parse_args()
    command = "stream_command.py" + (f" --scale {arguments.scale:g}" if arguments.scale != 1 else "")
    sections = [setting(command, ("pyarrow", "numpy", "pandas", "duckdb"))]
    sections.append(section(int(FULL_ROWS * arguments.scale)))
    print(*sections, sep="\n\n")
    if not arguments.print_only:
        write_section("command-benchmark", sections)


if __name__ == "__main__":
    main()
