"""A masking policy follows the reader's role, also into the join by which a view hides its losers."""

from collections import Counter

import pytest

from harness.orders import KEEP_LATEST, model_sql
from suite.snowflake.support import after_statements, dynamic, need_emulator, running

pytestmark = pytest.mark.engines("snowflake")

# One row loses in history and one in the live tail.
ROWS = [(1, 1, 1), (1, 2, 2), (2, 9, 9), (2, 10, 10), (3, 10, 10)]
WINNERS = [2, 4, 5]
LONG_AGO = "'2000-01-01'"


@pytest.fixture(autouse=True)
def raw(orders, engine):
    need_emulator(engine)
    orders.load(*ROWS)


def readers_ids(orders, name="x"):
    with orders.engine.as_reader():
        return orders.ids(name)


def test_a_reader_with_a_masked_key_and_seam_gets_each_winner_once(orders, engine):
    orders.model("x", KEEP_LATEST)
    orders.run()
    # No run comes between the policies and the reader.
    engine.mask("orders_raw", "k", "0")
    engine.mask("orders_raw", "event_at", LONG_AGO, by_tag=True)
    assert readers_ids(orders) == WINNERS

    orders.load((3, 11, 11))
    assert "mask" not in orders.run().log
    with engine.as_reader():
        assert Counter(engine.rows("x", "_id, k")) == Counter([(2, 0), (4, 0), (6, 0)])


def test_a_mask_on_a_column_that_decides_is_refused_before_anything_is_made(orders, project, engine):
    cases = {
        "by_id": ("_id", "0", {}, {}, "id"),
        "by_stamp": ("_ingested_at", LONG_AGO, {}, {}, "ingested_at"),
        "by_pruning": ("version", "0", {"prune_by": "version"}, {}, "prune_by"),
        "by_tombstone": ("op", "'*'", {"deleted_when": "lower(op) = 'd'"}, {}, "deleted_when"),
        "by_key": ("k", "0", {}, dynamic(engine), "key"),
        "by_expression": ("k", "0", {"key": "abs(k)"}, dynamic(engine), "key"),
        "by_seam": ("event_at", LONG_AGO, {}, dynamic(engine), "seam"),
    }
    project.sources(*(f"raw_{name}" for name in cases))
    for name, (column, constant, settings, config, _) in cases.items():
        engine.query(f"create table raw_{name} as select * from orders_raw")
        engine.mask(f"raw_{name}", column, constant)
        sql = f"select * from {{{{ source('raw', 'raw_{name}') }}}}"
        project.model(name, model_sql(KEEP_LATEST | settings, sql=sql, **config))
    before = engine.relations()

    outcome = project.refused("run")
    for name, (column, _, _, config, setting) in cases.items():
        assert f"{name}: the column {column.upper()} of DEDUP.analytics.raw_{name} has a masking policy" in (
            outcome.message(name)
        )
        assert f"the setting {setting} " in outcome.message(name)
        assert ("remove 'target_lag'" in outcome.message(name)) == bool(config)
    assert engine.relations() == before


def test_a_table_and_a_silenced_view_are_built_whatever_is_masked(orders, engine):
    engine.mask("orders_raw", "_id", "0")
    orders.model("copied", KEEP_LATEST, "dedup_table")
    orders.model("silenced", {**KEEP_LATEST, "silence": ["masking"]})
    orders.run()
    # The copy is the builder's, and has no policy.
    assert readers_ids(orders, "copied") == WINNERS


@pytest.mark.parametrize("masked", ["orders_raw", "staged"])
def test_the_look_up_goes_through_views_and_stops_at_tables(project, engine, masked):
    project.model("staged", "select * from {{ source('raw', 'orders_raw') }}")
    project.model("passed", "{{ config(materialized='ephemeral') }} select * from {{ ref('staged') }}")
    project.model("copied", "{{ config(materialized='table') }} select * from {{ ref('staged') }}")
    for name in ("passed", "copied"):
        project.model(f"on_{name}", model_sql(KEEP_LATEST, sql=f"select * from {{{{ ref('{name}') }}}}"))
    project.dbt("run", "--select", "staged", "copied")
    engine.mask(masked, "_id", "0")

    outcome = project.refused("run", "--select", "on_passed", "on_copied")
    assert f"_ID of DEDUP.analytics.{masked} has a masking policy" in outcome.message("on_passed")
    assert outcome.status("on_copied") == "success"


def test_a_tags_policy_is_seen_only_with_the_privilege(orders, project, engine):
    engine.mask("orders_raw", "_id", "0", by_tag=True)
    orders.model("x", KEEP_LATEST)
    orders.run()
    engine.grant_apply_masking_policy()
    assert "_ID of DEDUP.analytics.orders_raw has a masking policy" in project.refused("run").message("x")


def test_a_masked_column_that_the_model_may_have_renamed_is_logged(project, engine):
    engine.mask("orders_raw", "version", "0")
    sql = "select * exclude version, version as edition from {{ source('raw', 'orders_raw') }}"
    project.model("x", model_sql(KEEP_LATEST, sql=sql))
    outcome = project.dbt("--warn-error", "run")
    assert "VERSION of DEDUP.analytics.orders_raw is masked" in outcome.said("x")


def test_a_relation_that_cannot_be_described_is_logged_and_hides_no_other(project, engine):
    engine.mask("orders_raw", "_id", "0")
    project.sources("absent", "orders_raw")
    sql = "-- depends_on: {{ source('raw', 'absent') }}\nselect * from {{ source('raw', 'orders_raw') }}"
    project.model("x", model_sql(KEEP_LATEST, sql=sql))
    outcome = project.refused("run")
    assert "could not look for masking policies on DEDUP.analytics.absent" in outcome.said("x")
    assert "has a masking policy" in outcome.message("x")


def test_the_id_alone_never_meets_a_live_that_runs_ahead_of_the_id_check(orders, engine):
    """While `target_lag` comes and goes, a new row loses under the id of a winner of another key."""
    settings = {**KEEP_LATEST, "order_by": "_ingested_at"}
    orders.model("x", settings)
    orders.run()
    winners, trials = orders.ids("x"), []

    def try_a_repeated_id(sql):
        if sql.startswith(("create", "alter", "drop")) and engine.records(
            "show dynamic tables like 'x_dup_live'"
        ):
            orders.load((2, 11, 11, 0, "u", 5))
            engine.refresh_dynamic_table("x_dup_live", alone=True)
            trials.append(orders.ids("x"))
            engine.query("delete from orders_raw where _id = 5 and k = 2")
            engine.refresh_dynamic_table("x_dup_live", alone=True)

    for config in (dynamic(engine), {}):
        orders.model("x", settings, **config)
        with after_statements(engine, try_a_repeated_id):
            orders.run()
    assert trials and all(shown == winners for shown in trials), trials
    engine.mask("orders_raw", "k", "0")
    assert readers_ids(orders) == winners


def test_a_repair_leaves_a_new_lag_to_the_next_run(orders, project, engine):
    """The view would have to join on the key first, and an operation does not change the view."""
    orders.model("x", KEEP_LATEST)
    orders.run()
    orders.model("x", KEEP_LATEST, **dynamic(engine))
    orders.load((1, 1, 11))
    project.dbt("run-operation", "dedup_repair", "--args", "{model: x}")
    assert (orders.ids("x"), running(engine)) == ([4, 5, 6], set())
