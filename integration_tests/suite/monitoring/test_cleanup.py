"""dedup_cleanup."""

import pytest

from harness.orders import ENGINES, KEEP_LATEST, model_sql

LONG = "größe_" + "x" * 52


def delete(project, *names):
    for name in names:
        (project.directory / "models" / f"{name}.sql").unlink()


def clean_up(project, arguments="{}"):
    return project.attempt("run-operation", "dedup_cleanup", "--args", arguments)


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_it_lists_then_drops_and_keeps_every_table_of_rows(orders, project, engine):
    is_snowflake = engine.name == "snowflake"
    schedule = {"target_lag": "8 days", "snowflake_warehouse": engine.warehouse} if is_snowflake else {}
    gone = ["viewed", "copied", "half_swapped"] + [LONG] * (engine.name in ("duckdb", "postgres"))
    for name in ["kept", *gone]:
        is_table = name in ("copied", "half_swapped")
        orders.model(name, KEEP_LATEST, "dedup_table" if is_table else "dedup_view", **schedule)
    orders.load((1, 1, 1), (1, 2, 2), (2, 10, 10))
    project.dbt("run")
    assert "no model has left anything behind" in clean_up(project).log

    delete(project, *gone)
    engine.query("alter table half_swapped rename to half_swapped__dedup_next")
    engine.create("mine_dedup_ledger", {"a": "integer"})
    before = set(engine.relations())
    log = clean_up(project).log.lower()
    assert set(engine.relations()) == before
    assert "analytics.viewed is no dedup_view" in log
    assert "analytics.kept" not in log
    assert "mine" not in log
    assert ("would drop task" in log) == is_snowflake
    assert log.count("which may hold the only copy of its rows") == 2

    assert clean_up(project, "{drop: true, models: [analytics.copied]}").success
    assert {name.partition("_")[0] for name in before - set(engine.relations())} == {"copied"}
    assert clean_up(project, "{drop: true}").success
    left = {name for name in engine.relations() if not name.startswith("kept")}
    assert left == {
        "orders_raw",
        "copied",
        "mine_dedup_ledger",
        "half_swapped__dedup_next",
        "half_swapped_dedup_ledger",
    }
    assert "half_swapped__dedup_next" in clean_up(project).log.lower()
    assert orders.ids("copied") == orders.ids("half_swapped__dedup_next") == [2, 3]
    orders.check("kept")
    if is_snowflake:
        assert [task["name"] for task in engine.records("show tasks")] == ["KEPT_DEDUP_PUBLISHER"]


def test_it_searches_other_schemas_and_names_bad_arguments(orders, project, engine):
    project.model("moved", model_sql(KEEP_LATEST, schema="old"))
    project.dbt("run")
    project.model("moved", model_sql(KEEP_LATEST))
    project.dbt("run")
    assert "no model has left" in clean_up(project).log
    for arguments, message in {
        "{drop: 'true'}": "'drop' must be true or false",
        "{schemas: analytics_old, models: moved}": "Did you mean 'analytics_old.moved'?",
    }.items():
        assert message in clean_up(project, arguments).log
    assert clean_up(project, "{drop: true, schemas: [analytics_old]}").success
    assert engine.relations("analytics_old") == {}
    assert "moved_dup_hist" in engine.relations()


@pytest.mark.engines("postgres")
def test_it_takes_no_other_relation_along(orders, project, engine):
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1))
    orders.run()
    engine.query("create materialized view archive as select * from x")
    delete(project, "x")
    assert "archive depends on" in clean_up(project, "{drop: true}").log
    assert orders.ids("archive") == orders.ids("x") == [1]


def test_a_model_that_is_built_otherwise_keeps_what_it_still_needs(orders, project, engine):
    orders.model("viewed", KEEP_LATEST)
    orders.model("copied", KEEP_LATEST, "dedup_table")
    orders.run()
    before = engine.relations()
    project.model("viewed", model_sql(KEEP_LATEST, "table"))
    project.model("copied", model_sql(KEEP_LATEST, "incremental"))
    assert clean_up(project, "{drop: true}").success
    assert engine.relations() == before

    project.configure(vars={"dedup_hooks": False})
    project.dbt("run", "--full-refresh", "--select", "copied")
    assert clean_up(project, "{drop: true}").success
    assert set(before) - set(engine.relations()) == {"copied_dedup_ledger", "copied_dedup_covered_to"}
