"""Tasks and dynamic tables come and go with the model's config."""

import pytest

from harness.orders import KEEP_FIRST, KEEP_LATEST, day, model_sql
from suite.snowflake.support import HELPERS, dynamic, publish, running, shown

pytestmark = [pytest.mark.engines("snowflake"), pytest.mark.xdist_group("snowflake life"), pytest.mark.slow]

RUNNING = {"x_dup_live", "x_dedup_seen", "x_dedup_publisher"}
ROWS = [(1, 1, 1), (1, 2, 2), (2, 9, 9), (2, 10, 10)]


def one_model(orders):
    orders.model("x", KEEP_LATEST, **dynamic(orders.engine))
    orders.load(*ROWS)


def catch_up(orders, *row):
    orders.load(row)
    orders.engine.query("alter dynamic table x_dedup_seen refresh")
    publish(orders.engine)
    assert orders.watermark("x") == day(row[2])
    orders.check()


def test_target_lag_is_added_changed_and_removed_without_a_rebuild(orders, engine):
    orders.model("x", KEEP_LATEST)
    orders.load(*ROWS)
    orders.run()
    assert running(engine) == set()

    for step, lag in enumerate(["8 days", "7 days"]):
        orders.model("x", KEEP_LATEST, **dynamic(engine, lag))
        assert "rebuilding" not in orders.run().log
        assert running(engine) == RUNNING
        live, task = (
            shown(engine, "dynamic tables", "x_dup_live"),
            shown(engine, "tasks", "x_dedup_publisher"),
        )
        assert (live["target_lag"], live["refresh_mode"], task["state"]) == (lag, "INCREMENTAL", "started")
        assert "EVENT_AT" in live["cluster_by"]
        catch_up(orders, 1, 10, 11 + step)

    orders.model("x", KEEP_LATEST)
    assert "rebuilding" not in orders.run().log
    assert running(engine) == set()
    assert set(engine.relations()) == {"orders_raw", "x", *HELPERS}


def test_the_task_follows_a_seam_that_a_repair_moves(builds, project, engine):
    orders = builds.start(project, one_model)
    orders.load((2, 20, 20))
    project.dbt("run-operation", "dedup_repair", "--args", "{model: x}")
    assert orders.seam("x") == day(18)
    catch_up(orders, 1, 21, 21)


def test_the_task_of_an_old_rule_never_publishes(builds, project, engine):
    orders = builds.start(project, one_model)
    stale = shown(engine, "tasks", "x_dedup_publisher")["definition"]
    orders.model("x", KEEP_FIRST, **dynamic(engine))
    orders.run()
    assert running(engine) == RUNNING

    orders.load((2, 10, 11))
    engine.refresh_dynamic_table("x_dup_live")
    assert "another rule" in engine.scalar(stale)
    assert orders.watermark("x") == day(10)
    catch_up(orders, 1, 10, 12)


def test_a_live_whose_first_snapshot_is_too_old_is_never_used(builds, project, engine):
    orders = builds.start(project, one_model)
    engine.pin_snapshot()
    orders.load((2, 10, 11))
    project.model("x", model_sql(KEEP_FIRST, **dynamic(engine)))
    assert "did not see all the rows" in project.refused("run").message("x")
    orders.check()

    engine.restore_refreshes("x_dup_live")
    one_model(orders)
    engine.query("delete from orders_raw where _id > 5")
    orders.run()
    assert running(engine) == RUNNING


@pytest.mark.parametrize(
    ("materialized", "flags", "left"),
    [
        ("dedup_view", ["--empty"], HELPERS),
        ("dedup_table", [], HELPERS - {"x_dup_hist", "x_dup_live"}),
        ("view", [], set()),
    ],
)
def test_nothing_keeps_running(builds, project, engine, materialized, flags, left):
    builds.start(project, one_model)
    project.model("x", model_sql(KEEP_LATEST, materialized, **dynamic(engine)))
    project.dbt("run", *flags)
    assert running(engine) == set()
    assert set(engine.relations()) == {"orders_raw", "x", *left}


def test_bad_config_is_refused_before_anything_is_made(orders, project, engine):
    cases = {
        "no_warehouse": ({"target_lag": "1 hour"}, "Set 'snowflake_warehouse'"),
        "downstream": (dynamic(engine, "downstream"), "'target_lag' must be a whole number and a unit"),
        "too_short": (dynamic(engine, "30 seconds"), "from 1 minute to 8 days"),
        "mode": ({**dynamic(engine), "refresh_mode": "incremntal"}, "Did you mean 'incremental'"),
        "taken": ({}, "would overwrite"),
    }
    for name, (config, _) in cases.items():
        orders.model(name, KEEP_LATEST, **config)
    cases["bounded"] = (dynamic(engine), "DYNAMIC_TABLE_REFRESH_BOUNDARY gives up")
    bounded = "select * from dynamic_table_refresh_boundary(orders_raw)"
    project.model("bounded", model_sql(KEEP_LATEST, sql=bounded, **dynamic(engine)))
    project.model("taken_dedup_lease", "select 1 as a")
    outcome = project.refused("run", "--exclude", "taken_dedup_lease")
    for name, (_, message) in cases.items():
        assert f"dbt_dedup: {name}" in outcome.message(name)
        assert message in outcome.message(name)
    assert set(engine.relations()) == {"orders_raw"}
