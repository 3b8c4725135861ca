"""The models of docs/downstream.md."""

import datetime as dt
import re
from collections import Counter

import pytest

from harness.orders import ENGINES, day, model_sql
from harness.pages import Page
from harness.project import ROOT

PAGE = Page("downstream.md")
COLUMNS = {"_id": "integer", "order_id": "integer", "version": "integer", "op": "varchar"} | {
    "status": "varchar",
    "order_date": "date",
    "amount": "integer",
    "_ingested_at": "timestamp",
}
MONDAY, TUESDAY, FRIDAY = (dt.date(2024, 1, number) for number in (1, 2, 5))


@pytest.mark.engines(*ENGINES)
def test_the_marts_follow_updates_deletes_and_moves(project, engine):
    def rows(relation, columns):
        return Counter(engine.rows(relation, columns))

    engine.create("order_changes", COLUMNS)
    project.sources("order_changes")
    for name, sql in PAGE.models.items():
        project.model(name, sql)
    engine.insert(
        "order_changes",
        [
            (1, 1, 1, "u", "open", MONDAY, 10, day(1)),
            (2, 2, 1, "u", "open", MONDAY, 20, day(1)),
            (3, 3, 1, "u", "open", TUESDAY, 30, day(1)),
            (4, 4, 1, "u", "open", None, 40, day(1)),
            (5, 5, 1, "u", "open", dt.date(2023, 1, 1), 50, day(1)),
        ],
    )
    project.dbt("run")
    engine.insert(
        "order_changes",
        [
            (6, 1, 2, "u", "shipped", MONDAY, 10, day(5)),
            (7, 2, 2, "d", None, None, None, day(5)),
            (8, 3, 2, "u", "open", FRIDAY, 30, day(5)),
            (9, 4, 2, "u", "open", None, 41, day(5)),
        ],
    )
    project.dbt("--warn-error", "run")

    assert rows("order_mart", "order_id, status") == Counter(
        [(1, "shipped"), *((n, "open") for n in (3, 4, 5))]
    )
    assert rows("open_orders", "order_id, amount") == Counter([(3, 30), (4, 41), (5, 50)])
    assert rows("daily_sales", "order_date, amount") == Counter(
        [(MONDAY, 10), (FRIDAY, 30), (None, 41), (dt.date(2023, 1, 1), 50)]
    )
    for mart, untouched in [("order_mart", "order_id = 5"), ("daily_sales", "amount = 50")]:
        positions = engine.rows(f"{mart} order by _dedup_position", f"_dedup_position, {untouched}")
        assert positions[0][1] and positions[0][0] < positions[1][0], f"{mart} was sent everything"

    assert rows(
        "order_history where order_id < 3", "order_id, status, _dedup_valid_from, _dedup_valid_to"
    ) == Counter([(1, "open", day(1), day(5)), (1, "shipped", day(5), None), (2, "open", day(1), day(5))])
    assert rows("orders_on_january_3", "_id") == Counter((number,) for number in range(1, 6))
    assert engine.rows("order_count") == [(4, day(5))]


def test_the_incremental_use_of_gap_follows_a_late_row(project, engine):
    engine.create(
        "clicks_raw",
        {"_id": "integer", "visitor": "varchar", "clicked_at": "timestamp", "_ingested_at": "timestamp"},
    )
    project.model("clicks", model_sql({"key": "_id"}, sql="select * from analytics.clicks_raw"))
    [mart] = re.findall(r"(?s)```jinja\n(.*?)```", (ROOT / "docs" / "macros.md").read_text(encoding="utf-8"))
    project.model("bursts", mart)
    for number, time in enumerate(["09:20", "09:00"], 1):
        engine.insert("clicks_raw", [(number, "ann", f"2024-01-01 {time}:00", f"2024-01-0{number + 1}")])
        project.dbt("run")
        assert engine.rows("bursts", "_id") == [(number,)]
