"""Runs the manual's recipes on real dbt with DuckDB."""

import textwrap

from suite.stream import oracle

ORDERS = "select (range * 7919) % 100000 as order_id, range as version from range(150000)"


def python_model(project, name, call):
    code = f"""
        import dedup_stream

        def model(dbt, session):
            orders = dbt.source("raw", "orders")
            return dedup_stream.{call}
    """
    project.write(f"models/{name}.py", textwrap.dedent(code))


def test_first_steps(run_recipe):
    assert run_recipe("first_steps.py")["unique"].num_rows == 2


def test_dbt_python_models(project, engine, recipe):
    engine.query(f"create table raw_orders as {ORDERS}")
    source = {
        "name": "raw",
        "schema": engine.schema,
        "tables": [{"name": "orders", "identifier": "raw_orders"}],
    }
    project.yaml("models/sources.yml", {"version": 2, "sources": [source]})
    project.write("models/orders.py", recipe("models/orders.py"))
    python_model(project, "spilled", "distinct(orders, 'order_id', memory_limit='500KB')")
    python_model(project, "in_order", "distinct_sorted(orders.order('order_id, version'), 'order_id')")
    python_model(project, "flagged", "flag(orders, 'order_id')")
    python_model(project, "no_rows", "distinct(orders.filter('false'))")
    # The middle batch holds only repeats, and an empty batch must not end the stream.
    python_model(project, "gap", "distinct(map(orders.limit, [2, 2, 3]))")
    project.dbt("run")

    raw = engine.query("from raw_orders order by version")
    keys = [key for key, _ in raw]
    earliest = [raw[row] for row in oracle.first_rows(keys)]
    assert sorted(engine.rows("orders")) == sorted(dict(raw).items())
    assert engine.rows("spilled") == earliest
    assert engine.rows("in_order") == sorted(earliest)
    assert engine.rows("flagged") == [(*row, f) for row, f in zip(raw, oracle.flags(keys), strict=True)]
    assert (engine.columns("no_rows"), engine.rows("no_rows")) == (["order_id", "version"], [])
    assert engine.rows("gap") == raw[:3]


def test_an_error_in_mid_stream_fails_the_dbt_model_and_keeps_its_table(project, engine):
    engine.query(f"create table orders as {ORDERS}")
    engine.query("create table late as select 'from the last run' as note")
    project.sources("orders")
    python_model(project, "late", "distinct_sorted(orders.project('version % 140000 as k'))")
    assert "not sorted: at row 140000" in project.refused("run").message("late")
    assert engine.rows("late") == [("from the last run",)]
