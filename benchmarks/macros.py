"""Times each stateless macro on DuckDB against hand-written SQL, and writes the table into speed.md.

Run `python benchmarks/macros.py`. The macros' SQL comes from a real `dbt compile`.
"""

import argparse
import os
import platform
import random
import re
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb

ROOT = Path(__file__).resolve().parents[1]
GUIDE = ROOT / "docs/contributing/speed.md"
MARKERS = ("<!-- macros:start -->", "<!-- macros:end -->")
OFFLINE = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
# Which record the ith row is a copy of.
DENSITIES = {"0.5% duplicates": "i - (i % 200 = 199)::int", "90% duplicates": "hash(i) % ({rows} // 10)"}
COLUMNS = "k, shop, payload"


@dataclass(frozen=True)
class Case:
    label: str
    model: str
    rivals: dict[str, str]

    @property
    def macro_name(self) -> str:
        return self.label.split("`")[1]


def macro(text: str) -> str:
    return "{{ dbt_dedup." + re.sub(r"@(\w+)", r"source('bench', '\1')", text) + " }}"


def rank(order: str) -> str:
    return f"row_number() over (partition by k order by {order})"


def repeated_keys_only(unique: str, repeated: str) -> str:
    """Sorts only the keys that repeat, at the price of reading the input three times."""
    keys = "with d as (select k from events group by k having count(*) > 1)"
    alone = f"select {unique} from events anti join d using (k) union all " if unique else ""
    return f"{keys} {alone}{repeated.format(source='events semi join d using (k)')}"


def deduplicate(label: str, order: str, smallest: str) -> Case:
    rivals = {
        "window": f"select * from events qualify {rank(order)} = 1",
        "distinct on": f"select distinct on (k) * from events order by {order}",
        "arg_min": f"select unnest(arg_min(events, {smallest})) from events group by k",
        "two-pass": repeated_keys_only("*", f"select * from {{source}} qualify {rank(order)} = 1"),
    }
    return Case(f"`deduplicate`, {label}", macro(f"deduplicate(@events, 'k', '{order}')"), rivals)


def flag(label: str, arguments: str, order: str) -> Case:
    flagged = f"select *, ({rank(order)} > 1)::int from {{source}}"
    rivals = {"window": flagged.format(source="events"), "two-pass": repeated_keys_only("*, 0", flagged)}
    return Case(f"`flag_duplicates`{label}", macro(f"flag_duplicates(@events, 'k'{arguments})"), rivals)


def set_operation(operator: str, join: str) -> Case:
    same = " and ".join(f"a.{name} is not distinct from b.{name}" for name in COLUMNS.split(", "))
    rivals = {
        operator: f"select * from lefts {operator} select * from rights",
        f"{join} join": f"select distinct * from lefts a {join} join rights b on {same}",
    }
    return Case(f"`{operator}_rows`", macro(f"{operator}_rows(@lefts, @rights)"), rivals)


def multiset_operation(operator: str, copies: str) -> Case:
    both = "select *, 1 as l from lefts union all select *, null from rights"
    counted = f"select {COLUMNS}, unnest(range({copies})) from ({both}) group by {COLUMNS}"
    rivals = {
        f"{operator} all": f"select * from lefts {operator} all select * from rights",
        "counting": f"select {COLUMNS} from ({counted})",
    }
    return Case(f"`{operator}_rows`, all", macro(f"{operator}_rows(@lefts, @rights, all=true)"), rivals)


def filter_rivals(join: str, right: str, column: str) -> dict[str, str]:
    negation = "not" if join == "anti" else ""
    lookup = f"select 1 from {right} r where r.{column} = events.{column}"
    return {
        f"{join} join": f"select * from events {join} join {right} using ({column})",
        "exists": f"select * from events where {negation} exists ({lookup})",
    }


LOSING = f"select _id from {{source}} qualify {rank('stamp desc, _id')} > 1"
FIELDS = " || ',' || ".join(
    f"""coalesce('"' || {text} || '"', 'null')""" for text in ("k", "shop", """replace(payload, '"', '""')""")
)
CASES = [
    deduplicate("one term", "stamp desc", "-epoch_us(stamp)"),
    deduplicate("two terms", "day desc, _id", "(date '2030-01-01' - day, _id)"),
    deduplicate("text term", "origin, _id", "(origin, _id)"),
    flag("", ", 'stamp'", "stamp"),
    flag(", no order", "", "events.rowid"),
    Case(
        "`losers`",
        macro("losers(@events, 'k', 'stamp desc')"),
        {
            "window": LOSING.format(source="events"),
            "two-pass": repeated_keys_only("", LOSING),
            "arg_max": "select _id from events anti join"
            " (select arg_max(_id, stamp) as _id from events group by k) using (_id)",
        },
    ),
    Case("`exclude_losers`", macro("exclude_losers(@events, @lost)"), filter_rivals("anti", "lost", "_id")),
    Case(
        "`distinct_rows`",
        macro("distinct_rows(@lefts)"),
        {"distinct": "select distinct * from lefts", "group by": f"select * from lefts group by {COLUMNS}"},
    ),
    Case("`union_rows`", macro("union_rows([@lefts, @rights])"), {"union": "from lefts union from rights"}),
    set_operation("intersect", "semi"),
    set_operation("except", "anti"),
    multiset_operation("intersect", "least(count(l), count(*) - count(l))"),
    multiset_operation("except", "2 * count(l) - count(*)"),
    Case("`semi_join`", macro("semi_join(@events, @rights, 'k')"), filter_rivals("semi", "rights", "k")),
    Case("`anti_join`", macro("anti_join(@events, @rights, 'k')"), filter_rivals("anti", "rights", "k")),
    Case(
        "`row_digest`",
        f"select {macro(f'row_digest({COLUMNS!r})')} from lefts",
        {"md5": f"select md5({FIELDS}) from lefts"},
    ),
    Case(
        "`approx_distinct`",
        f"select {macro(f'approx_distinct({COLUMNS!r})')} from lefts",
        {"sketch": f"select approx_count_distinct(({COLUMNS})) from lefts"},
    ),
]


def load(connection: duckdb.DuckDBPyConnection, rows: int, record: str) -> None:
    """`stamp` is unique, so that no tie lets two right answers differ."""
    connection.execute(f"""
        create or replace table events as
        select
            i as _id,
            ({record.format(rows=rows)})::bigint as k,
            timestamp '2024-01-01' + to_seconds(i * 7919 % 16777213) as stamp,
            stamp::date as day,
            'source ' || hash(i) % 5 as origin,
            (k % 97)::int as shop,
            repeat(md5(k::varchar), 4) as payload
        from range({rows}) as numbers(i);
        create or replace table lefts as select {COLUMNS} from events;
        create or replace table rights as select {COLUMNS} from events where shop < 64 and _id % 4 > 0;
        create or replace table lost as {LOSING.format(source="events")};
    """)


def compile_macros(folder: Path, cases: list[Case]) -> list[str]:
    os.environ.update(OFFLINE)
    from dbt.cli.main import dbtRunner

    database = folder / "memory.duckdb"  # Named so that the SQL also runs on a database in memory.
    with duckdb.connect(str(database)) as connection:
        load(connection, 10, "i")
    package = folder / "dbt_packages" / "dbt_dedup"
    shutil.copytree(ROOT / "macros", package / "macros")
    shutil.copy(ROOT / "dbt_project.yml", package)
    tables = [{"name": name} for name in ("events", "lefts", "rights", "lost")]
    target = {"type": "duckdb", "path": str(database)}
    files: dict[str, object] = {
        "dbt_project.yml": {"name": "bench", "profile": "bench"},
        "profiles.yml": {"bench": {"target": "local", "outputs": {"local": target}}},
        "models/sources.yml": {"sources": [{"name": "bench", "schema": "main", "tables": tables}]},
        **{f"models/case_{i}.sql": case.model for i, case in enumerate(cases)},
    }
    (folder / "models").mkdir()
    for name, content in files.items():
        (folder / name).write_text(str(content))
    result = dbtRunner().invoke(["compile", "-q", f"--project-dir={folder}", f"--profiles-dir={folder}"])
    if not result.success:
        raise SystemExit(f"dbt compile failed: {result.exception}")
    compiled = folder / "target" / "compiled" / "bench" / "models"
    return [(compiled / f"case_{i}.sql").read_text() for i in range(len(cases))]


def measure(connection: duckdb.DuckDBPyConnection, queries: dict[str, str], repeats: int) -> dict[str, float]:
    """The best CPU time of each query in milliseconds. Shuffled turns spread the machine's noise evenly."""
    best = dict.fromkeys(queries, float("inf"))
    rivals = queries.keys() - {"macro"}
    checksums = {}
    for repeat in range(repeats):
        for name, sql in random.Random(repeat).sample(list(queries.items()), len(queries)):
            if repeat > 1 and name != "macro" and best[name] > 1.5 * min(map(best.__getitem__, rivals)):
                continue  # Too far behind to become the best.
            start = time.process_time()
            connection.execute(f"create temp table result as {sql}")
            best[name] = min(best[name], 1000 * (time.process_time() - start))
            if not repeat:
                checksums[name] = connection.sql(
                    "select count(*), sum(hash(*columns(*))) from result"
                ).fetchall()
            connection.execute("drop table result")
    if any(checksum != checksums["macro"] for checksum in checksums.values()):
        raise SystemExit(f"The results differ: {checksums}\n{queries['macro']}")
    return best


def processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


def time_cases(cases: list[Case], rows: int, repeats: int) -> dict[str, str]:
    """Each case's line of the table, by its label."""
    with tempfile.TemporaryDirectory() as folder:
        compiled = compile_macros(Path(folder), cases)
    lines = {case.label: [case.label] for case in cases}
    with duckdb.connect(config={"threads": 1}) as connection:
        for record in DENSITIES.values():
            load(connection, rows, record)
            for case, sql in zip(cases, compiled, strict=True):
                times = measure(connection, {"macro": sql, **case.rivals}, repeats)
                rival = min(case.rivals, key=times.__getitem__)
                ratio = times["macro"] / times[rival]
                lines[case.label] += [
                    f"{times['macro']:.0f}",
                    f"{times[rival]:.0f} ({rival})",
                    f"{ratio:.2f}",
                ]
                print(case.label, {name: round(ms) for name, ms in times.items()}, flush=True)
    return {label: table_line(cells) for label, cells in lines.items()}


def table_line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def method(rows: int, repeats: int) -> str:
    return (
        f"DuckDB {duckdb.__version__} in memory on one thread of {processor()}; {rows:,} rows with a"
        f" 128-character payload; CPU time of `create table as`, best of {repeats} interleaved runs."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--repeats", type=int, default=7)
    names = sorted({case.macro_name for case in CASES})
    parser.add_argument(
        "--only", nargs="+", choices=names, metavar="MACRO", help="keep the other rows as they are"
    )
    parser.add_argument("--print-only", action="store_true", help="leave the guide as it is")
    options = parser.parse_args()

    before, rest = GUIDE.read_text().split(MARKERS[0])
    present, after = rest.split(MARKERS[1])
    caption = method(options.rows, options.repeats)
    if options.only and not options.print_only and caption not in present:
        parser.error(f"The other rows were not measured as: {caption} Drop --only, or add --print-only.")

    cases = [case for case in CASES if case.macro_name in (options.only or names)]
    fresh = time_cases(cases, options.rows, options.repeats)
    print("\n".join(fresh.values()))
    if not options.print_only:
        kept = {line.split(" | ")[0].removeprefix("| "): line for line in present.splitlines()}
        lines = {**kept, **fresh}
        header = ["Macro", *(cell for name in DENSITIES for cell in (f"{name}: ms", "Best by hand", "Ratio"))]
        table = [table_line(header), table_line(["---"] * len(header))]
        table += [lines[case.label] for case in CASES if case.label in lines]
        GUIDE.write_text("\n".join([before + MARKERS[0], caption, "", *table, MARKERS[1] + after]))


if __name__ == "__main__":
    main()
