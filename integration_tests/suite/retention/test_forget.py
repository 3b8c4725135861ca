import pytest

from harness.orders import ENGINES, KEEP_LATEST, day

pytestmark = pytest.mark.on_demand("snowflake")


def forget(project, model, key="{k: 7}"):
    return project.attempt(
        "--warn-error", "run-operation", "dedup_forget", "--args", f"{{model: {model}, key: {key}}}"
    )


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize("materialized", ["dedup_view", "dedup_table"])
def test_no_relation_has_the_key_afterwards(orders, engine, materialized):
    def holders():
        tables = [name for name in engine.relations() if "k" in map(str.lower, engine.columns(name))]
        return {name for name in tables if engine.rows(f"{name} where k = 7")}

    project = orders.project
    engine.create("orders_dedup_set_aside", {"k": "integer"}, [(7,), (8,)])
    orders.model("orders", KEEP_LATEST, materialized)
    orders.load((7, 1, 1), (7, 1, 2), (7, 9, 9), (1, 1, 1), (1, 1, 2), (2, 9, 9))
    orders.run()
    refusal = forget(project, "orders")
    assert not refusal.success and "RAW still holds 3 rows of this key" in refusal.log

    engine.query("delete from orders_raw where k = 7")
    assert len(holders()) > 1
    outcome = forget(project, "orders")
    assert outcome.success, outcome.log
    assert holders() == set() and engine.rows("orders_dedup_set_aside") == [(8,)]
    orders.check()
    [line] = orders.run().said("orders").splitlines()
    assert "0 repaired" in line and orders.watermark("orders") == day(9)


def test_a_mart_drops_a_forgotten_key_and_mistakes_are_named(kept, engine):
    project = kept.project
    hook = "post_hook='{{ dbt_dedup.drop_deleted() }}'"
    project.model(
        "mart",
        f"{{{{ config(materialized='incremental', unique_key='k', {hook}) }}}}"
        "{{ dbt_dedup.changes(ref('orders'), since=this) }}",
    )
    project.dbt("run")
    assert kept.ids("mart") == [1, 4]
    assert "names 'key', which is no key column" in forget(project, "orders", "{key: 1}").log
    assert "cannot hold that" in forget(project, "orders", "{k: 0.6}").log
    assert "neither the model nor a helper held this key" in forget(project, "orders").log
    assert forget(project, "orders", "{k: 1}").success
    project.dbt("run")
    assert kept.ids("mart") == kept.ids("orders") == [4]

    engine.create("orders_dedup_set_aside", {"other": "integer"})
    assert "so it may still hold the key" in forget(project, "orders").log
