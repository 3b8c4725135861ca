"""Both commands, and the operations behind them, on the engines that their own tests do not reach."""

import json

import pytest

from dbt_dedup_cli.dbt import ANSWER
from harness.orders import KEEP_LATEST, SELECT_ALL, day


def ask(project, operation, **arguments):
    log = project.dbt("run-operation", f"dbt_dedup.{operation}", "--args", json.dumps(arguments)).log
    [answer] = [line.removeprefix(ANSWER) for line in log.splitlines() if line.startswith(ANSWER)]
    return json.loads(answer)


@pytest.mark.slow
@pytest.mark.on_demand("trino", "spark_delta")
@pytest.mark.engines("snowflake", "trino", "spark_delta")
def test_they_describe_try_and_report(orders, project):
    orders.load((1, 1, 1), (1, 1, 2), (2, 1, 2, 1), (2, 1, 2, 2))
    table = ask(project, "_describe_tables", subjects=["orders_raw"], name="raw")
    assert (table["rows"], table["columns"][0]["distinct"], table["loader"]) == (4, 4, None)
    assert table["columns"][-1]["time"] == "zoneless"

    trial = ask(project, "_try_drafts", subjects=[{"name": "x", "sql": SELECT_ALL, "settings": KEEP_LATEST}])
    assert (trial["copies"], trial["arbitrary_winners"], trial["unusable_ids"]) == (1, 1, 0)

    orders.model("x", KEEP_LATEST)
    orders.run()
    options = {"unit": "day", "since": "2024-01-02 00:00:00", "with_rows": True}
    report = ask(project, "_report_on", subjects=["model.shop.x"], **options)
    [load] = report["loads"]
    assert (load["start"][:10], load["new_keys"], load["copies"], load["stale_rows"]) == (
        "2024-01-02",
        1,
        1,
        1,
    )
    assert len(report["removed"]) == 2 and not any(check["failures"] for check in report["checks"])


@pytest.mark.slow
@pytest.mark.on_demand("trino", "spark_delta")
@pytest.mark.engines("postgres", "trino", "spark_delta")
def test_a_generated_model_builds_and_is_reported_on(project, engine, command, tmp_path):
    """The last three rows repeat the first three."""
    columns = {"_id": "bigint", "click_id": "integer", "body": "varchar", "_ingested_at": "timestamp"}
    engine.create("clicks", columns, [(n, n % 100, f"page {n % 100}", day(1 + n // 100)) for n in range(103)])
    project.sources("clicks")

    assert "blank" not in command("generate", "raw")
    project.dbt("build")
    assert sorted(engine.rows("stg_raw__clicks", "_id")) == [(n,) for n in range(3, 103)]
    assert "attention: 0 of 1" in command("report", "--output", tmp_path / "page.html")
