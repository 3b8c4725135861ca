"""What dbt lets any model do, on Trino."""

from harness.orders import COLUMNS, KEEP_LATEST
from suite.trino.support import HISTORY, ON_TRINO, load_day

pytestmark = ON_TRINO
KINDS = {"x": "dedup_view", "y": "dedup_table"}


def test_a_contract_and_docs_outlast_a_trial_and_a_daily_run(orders, project, engine):
    orders.load(*HISTORY)
    types = {name: kind for name, kind, *_ in engine.query("describe orders_raw")}
    columns = [{"name": name, "data_type": types[name], "description": f"It's {name}."} for name in COLUMNS]
    models = [{"name": name, "description": "The orders.", "columns": columns} for name in KINDS]
    project.yaml("models/orders.yml", {"version": 2, "models": models})
    config = {"contract": {"enforced": True}, "persist_docs": {"relation": True, "columns": True}}
    for name, kind in KINDS.items():
        orders.model(name, {**KEEP_LATEST, "finished_at": None}, kind, **config)

    project.dbt("run", "--empty")
    assert [engine.rows(name) for name in KINDS] == [[], []]
    orders.run()
    load_day(orders, 11)
    orders.run()

    for name in KINDS:
        assert [comment for *_, comment in engine.query(f"describe {name}")] == [
            f"It's {c}." for c in COLUMNS
        ]
    assert "COMMENT 'The orders.'" in engine.scalar("show create view x")
    assert "COMMENT 'The orders.'" in engine.scalar("show create table y")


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
