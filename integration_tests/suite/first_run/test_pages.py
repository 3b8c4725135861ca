"""The README, the moving guide and the page on checking the rule, followed as they are written."""

import shlex

from harness.orders import day
from harness.pages import Page

README, MOVING, CHECKING = Page("../README.md"), Page("moving.md"), Page("checking.md")


def follow(project, block):
    """The package is installed already."""
    commands = [shlex.split(line)[1:] for line in block.splitlines() if line != "dbt deps"]
    return [project.dbt(*command) for command in commands][-1]


def test_the_readme_and_the_move(project, engine):
    [rows] = README.blocks("csv")
    project.write("seeds/orders_raw.csv", rows)
    project.model("orders", README.models["orders"])
    [shown] = follow(project, README.blocks("sh")[0]).nodes.values()
    assert sorted(tuple(row)[:3] for row in shown.agate_table.rows) == [(2, 1, "open"), (4, 2, "shipped")]

    compare, switch = MOVING.blocks("sh")
    old, new = MOVING.models.values()
    project.model("latest_orders", old)
    project.model("latest_orders_new", new.replace("_ingested_at desc", "_ingested_at"))
    project.write("tests/old_and_new_agree.sql", MOVING.tests["old_and_new_agree"])
    assert project.refused(*MOVING.command("build")).nodes["old_and_new_agree"].failures == 6
    project.model("latest_orders_new", new)
    assert follow(project, compare).status("old_and_new_agree") == "pass"

    project.model("latest_orders", new)
    for file in ("models/latest_orders_new.sql", "tests/old_and_new_agree.sql"):
        (project.directory / file).unlink()
    follow(project, switch)
    assert sorted(engine.rows("latest_orders", "_id")) == [(2,), (4,), (6,)]
    assert not [name for name in engine.relations() if "_new" in name or "aside" in name]


def test_checking_the_rule(project, engine):
    columns = {"_id": "integer", "invoice_no": "integer", "stock_code": "varchar", "quantity": "integer"}
    rows = [(id, 7, "A", quantity, day(1)) for id, quantity in [(1, 2), (2, 2), (3, 5)]]
    engine.create("sales_raw", {**columns, "_ingested_at": "timestamp"}, rows)
    project.sources("sales_raw")
    for name, sql in CHECKING.models.items():
        project.model(name, sql)
    project.write("models/sales.yml", "\n".join(CHECKING.blocks("yaml")))
    project.dbt("run")
    hidden = engine.rows("hidden_sales order by _id", "_id, _dedup_winner_id, _dedup_differs_in")
    assert hidden == [(2, 1, None), (3, 1, "quantity")]
    outcome = project.refused("test")
    assert sorted(map(outcome.status, outcome.nodes)) == ["fail", "fail", "pass"]
    assert outcome.status("the_first_copy_wins") == "pass"


def test_the_readmes_model_takes_the_last_row_of_one_load(project, engine):
    """hudi 1803 and 3266."""
    states = [(1, "open"), (1, "paid"), (1, "shipped"), (2, "open"), (2, "deleted")]
    rows = [f"{id},{order},{status},2024-01-01 09:00:00" for id, (order, status) in enumerate(states, 1)]
    project.write("seeds/orders_raw.csv", "\n".join(["_id,order_id,status,_ingested_at", *rows]))
    project.model("orders", README.models["orders"])
    project.dbt("build")
    assert engine.rows("orders", "order_id, status") == [(1, "shipped")]
