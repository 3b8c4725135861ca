"""Only a run decides which columns readers get, since only a run checks the contract."""

import pytest

from harness.orders import COLUMNS, KEEP_LATEST

# On such an engine the view's text holds the watermark, so an operation must create the view again.
WITHOUT_ONE_SNAPSHOT = """
{% macro duckdb__traits() %}{{ return(dict(dbt_dedup.duckdb__traits(), one_snapshot=false)) }}{% endmacro %}
"""
OPERATIONS = {"dedup_repair": "{model: orders}", "dedup_forget": "{model: orders, key: {k: 7}}"}


@pytest.mark.engines("duckdb", "trino")
@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.on_demand("trino")
def test_an_operation_does_not_show_a_column_that_the_contract_refused(orders, project, engine, operation):
    project.write("macros/traits.sql", WITHOUT_ONE_SNAPSHOT)
    project.configure(dispatch=[{"macro_namespace": "dbt_dedup", "search_order": ["shop", "dbt_dedup"]}])
    types = {**COLUMNS, "_dedup_finished_at": "timestamp"}
    columns = [{"name": name, "data_type": engine.types.get(kind, kind)} for name, kind in types.items()]
    contract = {"name": "orders", "config": {"contract": {"enforced": True}}, "columns": columns}
    project.yaml("models/orders.yml", {"models": [contract]})
    orders.model("orders", KEEP_LATEST)
    orders.load((1, 1, 1), (1, 2, 2), (2, 9, 9))
    orders.run()
    orders.load((2, 10, 10))
    engine.query("alter table orders_raw add column secret varchar")
    assert "missing in contract" in project.refused("run").message("orders")

    project.dbt("run-operation", operation, "--args", OPERATIONS[operation])
    assert engine.columns("orders") == list(types)
    assert orders.ids("orders") == [2, 4]
