"""What the contenders deduplicate, and the reads that are timed on the result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

DAILY_ROWS = 50_000
POINT_BY_ID = "Point lookup by id"
POINT_BY_KEY = "Point lookup by key"
ONE_DAY = "One day with payload"
FULL_SCAN = "Full payload scan"
GROUPED = "Grouped aggregate"
KEY_SCAN = "One scan of RAW's key"
NEWEST = "The newest 20 rows"
JOIN = "Join to 1,000 keys"
EXTRACTS = "Filter of three `extract` conditions"
# Each condition is taken to keep one row in 200, but together they keep one in 24.
EXTRACTS_SQL = (
    "select count(*), sum(amount) from {x} where extract(year from ordered_at) = 2018"
    " and extract(quarter from ordered_at) = 1 and extract(hour from ordered_at) = 12"
)


@dataclass(frozen=True)
class Rule:
    """The latest row of each key wins."""

    label: str
    key: list[str]
    seam: str | None


class Loads(Protocol):
    def __call__(self, number: int, per_day: int = 1) -> str:
        """The query for one of the loads after the first, of which there are `per_day`."""


@dataclass(frozen=True)
class Dataset:
    label: str
    first_load: str
    later_load: Loads
    reads: dict[str, str]  # SQL that DuckDB and ClickHouse both run, with {x} for the relation


INSIDE = Rule("seam in the key", ["order_id", "ordered_at"], "ordered_at")
OUTSIDE = Rule("default seam", ["order_id"], None)
WHOLE_ROW = Rule(
    "whole-row key",
    [
        "invoice_no",
        "stock_code",
        "payload",
        "quantity",
        "invoiced_at",
        "unit_price",
        "customer_id",
        "country",
    ],
    "invoiced_at",
)


def reads(id_filter: str, key_filter: str, day_filter: str, group: str, amount: str) -> dict[str, str]:
    # A search for a text that never occurs has to read every byte, and costs little else.
    payload = "select count(*), sum(case when payload like '%#%' then 1 else 0 end) from {x}"
    return {
        POINT_BY_ID: f"select * from {{x}} where {id_filter}",
        POINT_BY_KEY: f"select * from {{x}} where {key_filter}",
        ONE_DAY: f"{payload} where {day_filter}",
        FULL_SCAN: payload,
        GROUPED: f"select {group}, count(*), sum({amount}) from {{x}} group by {group}",
    }


def orders(
    rows: int, scale: float, *, wide: bool = False, random_keys: bool = False, density: float = 0.005
) -> Dataset:
    """Rows arrive evenly. A share `density` of them repeat an order of the last two days.

    `scale` shrinks the table and its days alike, so that it keeps its number of partitions.
    """
    rows, daily = round(rows * scale), max(1, round(DAILY_ROWS * scale))
    fresh = round((1 - density) * 10_000)
    microseconds = 86_400_000_000 // daily
    # 400 hexadecimal digits, which compress to about half.
    parts = ", ".join(f"hex(hash(serial * 25 + {part}) | {2**63}::ubigint)" for part in range(25))
    payload = f"concat({parts}) as payload," if wide else ""
    key = "(hash(serial) >> 1)::bigint" if random_keys else "serial"

    def load(start: int, end: int) -> str:
        return f"""
            with arrivals as (
                select n, n * {fresh} // 10000 as newest, newest = (n - 1) * {fresh} // 10000 as is_copy
                from range({start + 1}, {end + 1}) as t (n)
            ),
            numbered as (
                select n, newest - if(is_copy, (hash(n) % least(newest + 1, {2 * daily}))::bigint, 0) as serial
                from arrivals
            )
            select
                n as _id,
                {key} as order_id,
                timestamp '2018-01-01' + to_microseconds(serial * 10000 // {fresh} * {microseconds}) as ordered_at,
                (hash(serial) % 100)::integer as shop,
                (hash(serial) % 9973)::integer as amount,
                {payload}
                timestamp '2018-01-01 00:05:00' + to_microseconds(n * {microseconds}) as _ingested_at
            from numbered
        """  # noqa: E501

    day = "ordered_at >= '2018-01-02' and ordered_at < '2018-01-03'"
    timed = reads(f"_id = {rows // 2 + 1}", f"order_id = {rows // 4}", day, "shop", "amount")
    return Dataset(
        f"{rows / 1e6:g}M {'wide' if wide else 'narrow'} rows{' with random keys' if random_keys else ''}",
        load(0, rows),
        lambda number, per_day=1: load(
            rows + number * daily // per_day, rows + (number + 1) * daily // per_day
        ),
        timed if wide else {read: timed[read] for read in (POINT_BY_ID, POINT_BY_KEY, GROUPED)},
    )


def retail(path: Path) -> Dataset:
    """ "Online Retail" (Chen, Sain and Guo, 2012). Its last trading days are the later loads."""
    sales = f"""
        select * rename (line as _id, description as payload),
            timestamp '2012-01-01' + to_seconds(line) as _ingested_at
        from '{path}'
    """
    later = ["2011-12-06", "2011-12-07", "2011-12-08", "2011-12-09"]
    return Dataset(
        "Retail",
        f"{sales} where invoiced_at < '{later[0]}'",
        lambda number, per_day=1: (
            f"{sales} where invoiced_at::date = '{later[number // per_day]}'"
            f" and hour(invoiced_at) * {per_day} // 24 = {number % per_day}"
        ),
        reads(
            "_id = 250000",
            "invoice_no = '558921'",
            "invoiced_at >= '2011-06-01' and invoiced_at < '2011-06-02'",
            "country",
            "quantity",
        ),
    )
