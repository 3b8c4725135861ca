"""What dbt lets any model do, on Trino."""

import pytest

from harness.days import HISTORY, load_day
from harness.orders import COLUMNS, KEEP_LATEST
from suite.trino.support import ON_TRINO

pytestmark = ON_TRINO
KINDS = {"x": "dedup_view", "y": "dedup_table"}


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.on_demand("x")
def test_a_contract_and_docs_outlast_a_trial_and_a_daily_run(orders, project, engine, name):
    orders.load(*HISTORY)
    types = {column: kind for column, kind, *_ in engine.query("describe orders_raw")}
    columns = [{"name": c, "data_type": types[c], "description": f"It's {c}."} for c in COLUMNS]
    model = {"name": name, "description": "The orders.", "columns": columns}
    project.yaml("models/orders.yml", {"version": 2, "models": [model]})
    config = {"contract": {"enforced": True}, "persist_docs": {"relation": True, "columns": True}}
    orders.model(name, {**KEEP_LATEST, "finished_at": None}, KINDS[name], **config)

    project.dbt("run", "--empty")
    assert engine.rows(name) == []
    orders.run()
    load_day(orders, 11)
    orders.run()

    assert [comment for *_, comment in engine.query(f"describe {name}")] == [f"It's {c}." for c in COLUMNS]
    assert "COMMENT 'The orders.'" in engine.scalar(
        f"show create {KINDS[name].removeprefix('dedup_')} {name}"
    )


def test_a_model_takes_the_place_of_dbts_own_and_gives_it_back(orders, project, engine):
    def use_dbts(**kinds):
        for name, kind in kinds.items():
            sql = "select * from {{ source('raw', 'orders_raw') }}"
            project.model(name, f"{{{{ config(materialized='{kind}') }}}} {sql}")
        project.dbt("run")

    orders.load(*HISTORY)
    use_dbts(x="materialized_view", y="view")
    for name, kind in KINDS.items():
        orders.model(name, KEEP_LATEST, kind)
    orders.run()

    use_dbts(x="table", y="table")
    assert sorted(engine.relations()) == ["orders_raw", "x", "y"]
    assert [len(engine.rows(name)) for name in KINDS] == [len(HISTORY)] * 2
