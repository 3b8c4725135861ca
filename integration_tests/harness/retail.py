"""A year of a real shop's sales lines, replayed as loads, some of them late.

The data is "Online Retail" (Chen, Sain and Guo, 2012), from the UCI Machine Learning Repository.
"""

import datetime as dt

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.orders import model_sql
from harness.project import ROOT

DATA = ROOT.parent / "shared" / "data" / "online_retail.parquet"
LOADS = 6
COLUMNS = {
    "line": "bigint",
    "invoice_no": "varchar",
    "stock_code": "varchar",
    "description": "varchar",
    "quantity": "bigint",
    "invoiced_at": "timestamp",
    "unit_price": "decimal(10, 3)",
    "customer_id": "bigint",
    "country": "varchar",
    "_ingested_at": "timestamp",
}
KEYS = {
    "whole_row": [
        "invoice_no",
        "stock_code",
        "description",
        "quantity",
        "invoiced_at",
        "unit_price",
        "customer_id",
        "country",
    ],
    "invoice": ["invoice_no", "stock_code"],
    "customer": ["customer_id", "stock_code"],
}
RULES = {
    f"{name}_{keep}": {"key": key, "order_by": order}
    for name, key in KEYS.items()
    for keep, order in [("first", "_ingested_at"), ("latest", "_ingested_at desc")]
}
MODELS = {"whole_row_first": "dedup_view", "customer_latest": "dedup_view", "invoice_latest": "dedup_table"}
NEEDS_DATA = pytest.mark.skipif(not DATA.exists(), reason="../shared/data/online_retail.parquet is absent")


def as_loads(sales):
    """The loads, as tables. Every ninth day's odd lines come one load late, and a few days come last."""
    days = sorted({moment.date() for moment in set(sales["invoiced_at"].to_pylist())})
    number = {day: position for position, day in enumerate(days)}
    loads, stamps = [], []
    for line, moment in zip(sales["line"].to_pylist(), sales["invoiced_at"].to_pylist(), strict=True):
        day = number[moment.date()]
        load = day * LOADS // len(days)
        if line % 2 and day % 9 == 0:
            load = LOADS - 1 if day % 45 == 0 else min(load + 1, LOADS - 1)
        loads.append(load)
        stamps.append(dt.datetime(2012, 1, 1) + dt.timedelta(days=load, seconds=day))
    sales = sales.append_column("_ingested_at", pa.array(stamps, pa.timestamp("us")))
    return [sales.filter(pa.array([load == wanted for load in loads])) for wanted in range(LOADS)]


def replay_in(folder):
    """For each load: its file, the rows so far in line order, and the positions of each rule's winners."""
    sales = pq.read_table(DATA)
    loads, steps = as_loads(sales), []
    # The oracle: for each key, the (stamp, line) of the best row so far. The lower line breaks a tie.
    best = {rule: {} for rule in RULES}
    for number, load in enumerate(loads):
        values = load.to_pydict()
        ranks = list(zip(values["_ingested_at"], values["line"], strict=True))
        for name, key in KEYS.items():
            first, latest = best[f"{name}_first"], best[f"{name}_latest"]
            for record, (stamp, line) in zip(zip(*(values[c] for c in key), strict=True), ranks, strict=True):
                first[record] = min(first.get(record, (stamp, line)), (stamp, line))
                latest[record] = max(latest.get(record, (stamp, -line)), (stamp, -line))

        raw = pa.concat_tables(loads[: number + 1]).sort_by("line")
        raw = raw.append_column("_dedup_finished_at", raw["_ingested_at"])
        position = {line: index for index, line in enumerate(raw["line"].to_pylist())}
        winners = {
            rule: pa.array(sorted(position[abs(line)] for _, line in rows.values()))
            for rule, rows in best.items()
        }
        pq.write_table(load, folder / f"{number}.parquet")
        steps.append((folder / f"{number}.parquet", raw, winners))

    assert KEYS["whole_row"] == [name for name in sales.column_names if name != "line"]
    assert [len(best[f"{name}_first"]) for name in KEYS] == [536641, 531225, 271425]
    return steps


def winning_lines(step, rule):
    _, raw, winners = step
    return raw["line"].take(winners[rule]).to_pylist()


def write_models(project, names):
    """Some of `MODELS`, each named after its rule, on the table `sales`."""
    project.sources("sales")
    for name in names:
        settings = {**RULES[name], "id": "line", "seam": "invoiced_at", "batch_rows": 200_000}
        project.model(name, model_sql(settings, MODELS[name], "select * from {{ source('raw', 'sales') }}"))
