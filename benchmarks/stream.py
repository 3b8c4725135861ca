"""Measures dedup_stream, and writes the tables into speed.md.

Run `.venv/bin/python benchmarks/stream.py`, on Linux: peak memory is read from /proc.
"""

import argparse
import logging
import multiprocessing
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

import dedup_stream

ROOT = Path(__file__).resolve().parents[1]
MANUAL = ROOT / "docs/contributing/speed.md"
RETAIL = ROOT.parent / "shared" / "data" / "online_retail.parquet"
ROWS = 2_000_000
BATCH_ROWS = 65_536
SMALL_BATCH_ROWS = 1024
ROUNDS = 5
LIMIT = "64MB"
KEYS_THAT_FIT = 1_875_000
INTEGER, TEXT, WIDE = "one integer", "one string", "six mixed columns"


def key_ids(rows: int, share: float = 0.01) -> Iterator[tuple[NDArray[np.int64], int]]:
    """Batches of ids, each with the count of new ones. A repeat is of any earlier id, evenly."""
    random, issued = np.random.default_rng(0), 0
    for start in range(0, rows, BATCH_ROWS):
        new = random.random(min(BATCH_ROWS, rows - start)) >= share
        new[0] = True
        counts = issued + np.cumsum(new)
        yield np.where(new, counts - 1, random.integers(0, counts)), int(new.sum())
        issued = int(counts[-1])


def batch_of(ids: NDArray[np.int64], shape: str) -> pa.RecordBatch:
    # An odd multiplier scatters the ids and keeps them distinct.
    number = pa.array(ids * 0x2545F4914F6CDD1D)
    if shape == INTEGER:
        return pa.record_batch({"number": number})
    text = number.cast(pa.string())
    if shape == TEXT:
        return pa.record_batch({"text": text})
    columns = {"number": number, "text": text, "long": pc.binary_repeat(text, 3), "shop": ids % 1000}
    return pa.record_batch({**columns, "price": ids % 977 / 4, "code": pa.array(ids % 50).cast(pa.string())})


def start_up() -> str:
    first_call = (
        "import sys, dedup_stream, pyarrow;"
        "dedup_stream.distinct(pyarrow.ipc.open_stream(sys.argv[1])).read_all();"
        "assert 'pandas' not in sys.modules"
    )
    times: dict[str, list[float]] = {first_call: [], "import pandas": []}
    with tempfile.TemporaryDirectory() as folder:
        path, batch = f"{folder}/rows.arrows", batch_of(np.arange(1000), WIDE)
        with pa.ipc.new_stream(path, batch.schema) as writer:
            writer.write(batch)
        # Both sides get compiled modules from the warm-up, as they would from an install by pip.
        env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        for _ in range(1 + ROUNDS):
            for code, taken in times.items():
                start = time.perf_counter()
                subprocess.run([sys.executable, "-c", code, path], env=env, check=True)
                taken.append(time.perf_counter() - start)
    ours, pandas = (median(taken[1:]) for taken in times.values())
    return (
        "### Starting\n\nA new process that imports the library and deduplicates 1,000 rows takes "
        f"{ours:.2f} seconds. That is\n{ours / pandas:.2f} times as long as one that only imports pandas. "
        f"Each is the median of {ROUNDS} runs after a warm-up."
    )


def race(table: pa.Table, key: list[str], expected: int) -> list[float]:
    """Nanoseconds per row for dedup_stream, pandas and Polars, each from and to its own format."""
    frame, polars_frame = table.to_pandas(), pl.DataFrame(table).rechunk()
    contestants: list[Callable[[], int]] = [
        lambda: len(dedup_stream.distinct(table, key).read_all()),
        lambda: len(frame.drop_duplicates(key)),
        lambda: len(polars_frame.unique(key, keep="first", maintain_order=True)),
    ]
    times: list[list[float]] = [[] for _ in contestants]
    for _ in range(1 + ROUNDS):
        for contestant, taken in zip(contestants, times, strict=True):
            start = time.process_time()
            kept = contestant()
            taken.append((time.process_time() - start) * 1e9 / len(table))
            require(kept == expected, f"kept {kept} rows, not {expected}")
    return [median(taken[1:]) for taken in times]


def race_inputs() -> Iterator[tuple[str, pa.Table, list[str], int]]:
    for shape, share in ((INTEGER, 0.01), (TEXT, 0.01), (WIDE, 0.01), (INTEGER, 0.9), (WIDE, 0.9)):
        parts = list(key_ids(ROWS, share))
        table = pa.Table.from_batches([batch_of(ids, shape) for ids, _ in parts])
        yield f"{shape}, {share:.0%} repeats", table, table.column_names, sum(new for _, new in parts)
    if RETAIL.exists():
        table = pq.read_table(RETAIL)
        key = [name for name in table.column_names if name != "line"]
        expected = table.take(table.to_pandas().drop_duplicates(key).index.to_numpy())
        for limit in ("256MB", "1MB"):
            kept = dedup_stream.distinct(table, key, memory_limit=limit).read_all()
            require(kept.equals(expected), f"the retail rows differ from pandas' at {limit}")
        yield f"retail, {len(expected):,} of {len(table):,} rows kept", table, key, len(expected)


def in_memory() -> str:
    lines = []
    for name, table, key, expected in race_inputs():
        ours, pandas, polars = race(table, key, expected)
        ratios = [f"{ours / pandas:.2f}", f"{ours / polars:.2f}"]
        lines.append([name, f"{ours:.0f}", f"{pandas:.0f}", f"{polars:.0f}", *ratios])
    header = ["Key", "`distinct`", "pandas", "Polars", "÷ pandas", "÷ Polars"]
    return (
        f"### In memory\n\nNanoseconds of processor time per row, on {ROWS:,} generated rows, as the "
        f"median of {ROUNDS} rounds after a\nwarm-up. The others are `drop_duplicates` and "
        "`unique(keep='first', maintain_order=True)`. Polars spreads\nits time over all the cores, so it "
        "finishes sooner than its figure suggests. Each library reads and writes\nits own format. The retail "
        "row needs the UCI Online Retail data (Chen, Sain and Guo, 2012); its result is\nchecked against "
        f"pandas', row for row, with and without spilling.\n\n{markdown(header, lines)}"
    )


def peak_megabytes() -> float:
    """Not `getrusage`, whose figure starts at the parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def stream(shape: str, rows: int, batch_rows: int, in_order: bool) -> tuple[float, float, float]:
    """Nanoseconds per row without the making of the input; peak megabytes before, and after."""
    making, expected = 0.0, 0

    def batches(count: int) -> Iterator[pa.RecordBatch]:
        nonlocal making, expected
        making, expected = 0.0, 0
        start = time.process_time()
        for ids, new in key_ids(count):
            if in_order:
                batch = pa.record_batch({"id": expected + np.arange(len(ids)) * new // len(ids)})
            else:
                batch = batch_of(ids, shape)
            expected += new
            pieces = [batch.slice(row, batch_rows) for row in range(0, len(batch), batch_rows)]
            making += time.process_time() - start
            yield from pieces
            start = time.process_time()

    def kept(count: int, limit: str) -> int:
        if in_order:
            return sum(map(len, dedup_stream.distinct_sorted(batches(count))))
        return sum(map(len, dedup_stream.distinct(batches(count), memory_limit=limit)))

    kept(3 * BATCH_ROWS, "1MB")
    before, start = peak_megabytes(), time.process_time()
    count = kept(rows, LIMIT)
    seconds = time.process_time() - start - making
    require(count == expected, f"kept {count} rows, not {expected}")
    return seconds * 1e9 / rows, before, peak_megabytes()


def beyond_memory() -> str:
    def fresh(shape: str, times: int, batch_rows: int, in_order: bool) -> tuple[float, float, float]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(stream, shape, times * KEYS_THAT_FIT, batch_rows, in_order).result()

    lines = []
    for shape, batch_rows, times, in_order in (
        (INTEGER, BATCH_ROWS, 10, False),
        (INTEGER, SMALL_BATCH_ROWS, 10, False),
        (INTEGER, SMALL_BATCH_ROWS, 20, False),
        (WIDE, BATCH_ROWS, 10, False),
        (WIDE, SMALL_BATCH_ROWS, 10, False),
        (INTEGER, BATCH_ROWS, 10, True),
    ):
        fast, idle, low = sorted(fresh(shape, 1, batch_rows, in_order) for _ in range(3))[1]
        slow, _, high = fresh(shape, times, batch_rows, in_order)
        name = f"`{'distinct_sorted' if in_order else 'distinct'}`, {shape}"
        costs = [f"{fast:.0f} → {slow:.0f}", f"{slow / fast:.2f}", f"{idle:.0f}", f"{low:.0f} → {high:.0f}"]
        lines.append([name, f"{batch_rows:,}", f"{times} times", *costs])
    header = ["Function and key", "Rows per batch", "Larger input", "ns per row", "Ratio", "MB before"]
    return (
        f"### Beyond memory\n\nEach line compares {KEYS_THAT_FIT:,} rows, which just fit in "
        f"`memory_limit='{LIMIT}'`, with a larger input. Both have\n1% repeats. Each run has a new process. "
        "The small input's processor time is the median of three runs,\nand the large one's is from one. "
        "Memory is the whole process's resident peak, and “before” is the peak\nafter imports and a "
        "warm-up. The spill files can stay in the page cache, so a disk that must really be\nread will be "
        f"slower.\n\n{markdown([*header, 'Peak MB'], lines)}"
    )


def loss() -> str:
    warnings: list[str] = []

    def capture(record: logging.LogRecord) -> bool:
        warnings.append(record.getMessage())
        return False

    logging.getLogger("dedup_stream").addFilter(capture)
    window, lines = ROWS // 4, []
    table = pa.table({"id": np.arange(ROWS)})
    for rate in (0.1, 0.01, 0.001):
        reader = dedup_stream.approximate(
            table, window_rows=window, false_positive_rate=rate, accept_row_loss=True
        )
        lost = ROWS - len(reader.read_all())
        logged = float(re.findall(r"lose (\S+) per million", warnings[-1])[0])
        lines.append([f"{rate:g}", f"{rate * 1e6:,.0f}", f"{logged:,.0f}", f"{lost / ROWS * 1e6:,.0f}"])
    return (
        f"### Loss in `approximate`\n\nRows lost per million, of {ROWS:,} unique rows in windows of "
        f"{window:,}.\n\n" + markdown(["`false_positive_rate`", "Bound", "Logged", "Lost"], lines)
    )


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise RuntimeError(f"Wrong result: {otherwise}")


def markdown(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *lines))


def setting(
    command: str = "stream.py", packages: Sequence[str] = ("pyarrow", "numpy", "pandas", "polars")
) -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    libraries = ", ".join(f"{name} {version(name)}" for name in packages)
    return (
        f"Written by `.venv/bin/python benchmarks/{command}` on {os.cpu_count()} logical cores of "
        f"{names[0]},\nat a load average of {os.getloadavg()[0]:.1f} beforehand.\n"
        f"Python {platform.python_version()}, {libraries}."
    )


def write_section(marker: str, paragraphs: Sequence[str]) -> None:
    start, end = f"<!-- {marker}:start -->", f"<!-- {marker}:end -->"
    text = MANUAL.read_text(encoding="utf-8")
    parts = [text[: text.index(start)] + start, *paragraphs, text[text.index(end) :]]
    MANUAL.write_text("\n\n".join(parts), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print-only", action="store_true", help="leave the manual as it is")
    arguments = parser.parse_args()
    sections = []
    for section in (setting, start_up, in_memory, beyond_memory, loss):
        sections.append(section())
        print(sections[-1], end="\n\n", flush=True)
    if not arguments.print_only:
        write_section("benchmark", sections)


if __name__ == "__main__":
    main()
