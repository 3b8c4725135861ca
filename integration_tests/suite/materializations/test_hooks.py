"""The two project hooks must be harmless to a project that has no use for them."""

import pytest

from harness.orders import ENGINES, KEEP_LATEST, SELECT_ALL, model_sql

pytestmark = pytest.mark.on_demand("snowflake")
INCREMENTAL = "{{ config(materialized='incremental') }}select 1 as a"


def sent_by_hooks(outcome):
    return [sql for sql in outcome.statements if '"connection_name": "master"' in sql and "_dedup_" in sql]


@pytest.mark.engines(*ENGINES, "spark")
def test_they_send_nothing_without_a_model_of_ours(project, engine):
    project.model("plain", "select 1 as a")
    project.model("x" * 50, "select 1 as a" if engine.name == "spark" else INCREMENTAL)
    project.model("unstored", "{{ config(materialized='ephemeral') }}select 1 as a")
    project.model("broken", "select no_such_column")
    project.write("tests/holds.sql", "select * from {{ ref('plain') }} where a <> 1")
    for _ in range(2):
        outcome = project.refused("build", "--warn-error")
        assert [name for name in outcome.nodes if outcome.status(name) == "error"] == ["broken"]
        assert outcome.log.count("OK hook: dbt_dedup") == 2
        assert not sent_by_hooks(outcome)


@pytest.mark.engines("duckdb", "postgres")
def test_the_var_turns_their_work_off(orders, project, engine):
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1), (1, 2, 2))
    orders.run()
    project.model("x", SELECT_ALL)
    outcome = project.dbt("run", "--vars", "{dedup_hooks: false}")
    assert "x_dedup_ledger" in engine.relations()
    assert not sent_by_hooks(outcome)

    # The helpers that stayed must not pass the plain view off as theirs.
    orders.model("x", KEEP_LATEST)
    orders.run()
    project.model("x", SELECT_ALL)
    assert sent_by_hooks(project.dbt("run"))
    assert set(engine.relations()) == {"orders_raw", "x"}


def test_a_failed_switch_never_costs_an_incremental_model_its_rows(orders, project, engine):
    incremental = "{{ config(materialized='incremental', unique_key='_id') }}" + SELECT_ALL
    project.model("x", incremental)
    orders.load((1, 1, 1), (2, 2, 2))
    project.dbt("run")
    engine.query("delete from orders_raw where _id = 1")
    project.model("x", model_sql({**KEEP_LATEST, "loaded_to": "select 5"}, "dedup_table"))
    project.refused("run")

    project.model("x", incremental)
    project.dbt("run")
    assert (orders.ids("x"), set(engine.relations())) == ([1, 2], {"orders_raw", "x"})


def test_a_node_with_a_helpers_name_is_kept(orders, project, engine):
    orders.model("x", KEEP_LATEST, "dedup_table")
    orders.run()
    project.model("x", SELECT_ALL)
    project.model("x_dup_hist", INCREMENTAL)
    project.dbt("run")
    assert set(engine.relations()) == {"orders_raw", "x", "x_dup_hist"}


@pytest.mark.engines("spark_delta")
def test_on_spark_they_add_no_statement_to_a_project_of_stateless_macros(orders, project):
    sql = "{{ dbt_dedup.deduplicate(source('raw', 'orders_raw'), 'k', '_id') }}"
    project.configure(models={})
    project.model("plain", sql)
    project.model("growing", "{{ config(materialized='incremental', schema='other') }}" + sql)
    project.dbt("run")
    for options in ([], ["--no-populate-cache"]):
        on, off = (project.dbt("run", *options, "--vars", f"dedup_hooks: {is_on}") for is_on in (True, False))
        assert "OK hook: dbt_dedup" in on.log
        sent = [sorted(sql.partition("*/")[2] for sql in outcome.statements) for outcome in (on, off)]
        assert sent[0] == sent[1]
