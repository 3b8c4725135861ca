"""A bad setting stops the run before anything is changed, and says how to mend it."""

import pytest

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, SELECT_ALL, day, model_sql

pytestmark = pytest.mark.on_demand("snowflake")
BEFORE_CONNECTING = [
    ({"order": "k"}, ["unknown setting 'order'", "Did you mean 'order_by'?"]),
    ({"key": None}, ["'key' is required"]),
    ({"key": 5}, ["'key' must be SQL text or a list"]),
    ({"key": "k,"}, ["'key' has an empty term"]),
    ({"null_keys": "kep"}, ["'null_keys'", "Did you mean 'keep'?"]),
    ({"partition": "days"}, ["'partition'", "Did you mean 'day'?"]),
    ({"straddle": "history"}, ["'straddle'", "Did you mean 'history_yields_to_live'?"]),
    ({"on_backfill": True}, ["'on_backfill' cannot be 'True'"]),
    ({"live_window": 7}, ["'live_window' must be a whole number and a unit"]),
    ({"settle": "5 minuts"}, ["'settle'", "Did you mean 'minute'?"]),
    ({"settle": "1 day'; drop table orders_raw; --"}, ["'settle' must be"]),
    ({"timezone": "Europe/Pariss"}, ["'timezone'", "Did you mean 'Europe/Paris'?"]),
    ({"batch_rows": 0}, ["'batch_rows' must be a whole number of at least 1"]),
    ({"scrub_rows": "many"}, ["'scrub_rows' must be a whole number"]),
    ({"order_by": "coalesce(k, version desc"}, ["'order_by' has an unbalanced bracket"]),
    ({"seam": ["event_at", "k"]}, ["'seam' must be one piece of text"]),
    ({"ingested_at": None}, ["'ingested_at' must be one piece of text"]),
    ({"id": None}, ["'id' cannot be none", "dedup_table"]),
    ({"order_by": "1"}, ["'order_by' names the column '1'"]),
    ({"prune_by": "opp"}, ["'prune_by' names the column 'opp'", "Did you mean 'op'?"]),
]
AGAINST_RAW = [
    ({"key": ["k", "event"]}, ["'key' names the column 'event'", "Did you mean 'event_at'?"]),
    ({"order_by": "versoin desc"}, ["'order_by' names the column 'versoin'", "Did you mean 'version'?"]),
    ({"order_by": "abs(versoin)"}, ["versoin"]),
    ({"seam": "op"}, ["'seam' must be a date or a timestamp, but 'op' is"]),
    ({"ingested_at": "_id"}, ["'ingested_at' must be a timestamp"]),
    ({"deleted_when": "op"}, ["'deleted_when' must be a condition"]),
    ({"loaded_to": "select 5"}, ["'loaded_to' must give one timestamp"]),
    ({"loaded_to": "select _ingested_at from {{ source('raw', 'orders_raw') }}"}, ["several rows"]),
]


def check_refusals(orders, cases):
    orders.load((1, 1, 1), (1, 2, 2))
    for number, (settings, _) in enumerate(cases):
        orders.model(f"bad_{number}", {**KEEP_FIRST, **settings})
    outcome = orders.project.refused("run")
    for number, (_, parts) in enumerate(cases):
        for part in [f"bad_{number}", *parts]:
            assert part.lower() in outcome.message(f"bad_{number}").lower()
    assert [name for name in orders.engine.relations() if not name.endswith("_lease")] == ["orders_raw"]


def test_bad_values_are_refused(orders):
    check_refusals(orders, BEFORE_CONNECTING)


@pytest.mark.engines(*ENGINES)
def test_settings_that_do_not_fit_raw_are_refused(orders):
    check_refusals(orders, AGAINST_RAW)


def test_readers_keep_their_result_after_a_bad_setting(orders, project):
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1), (1, 2, 2))
    orders.run()
    project.model("x", model_sql({**KEEP_FIRST, "deleted_when": "opp = 'd'"}))
    assert "deleted_when" in project.refused("run").message("x")
    orders.check()


def test_project_defaults_lie_under_a_models_settings(orders, project, engine):
    project.configure(vars={"dedup_defaults": {"order_by": "_ingested_at desc", "finished_at": "seen_at"}})
    project.model("inherits", model_sql({"key": "K"}))
    project.model("overrides", "{{ config(materialized='dedup_view') }}" + SELECT_ALL)
    meta = {"dedup": {"key": "k", "order_by": "none", "finished_at": "none"}}
    project.yaml("models/x.yml", {"models": [{"name": "overrides", "config": {"meta": meta}}]})
    orders.load((1, 1, 1), (1, 2, 2))
    project.dbt("run")
    assert (orders.ids("inherits"), engine.columns("inherits")[-1]) == ([2], "seen_at")
    assert (orders.ids("overrides"), engine.columns("overrides")[-1]) == ([1], "_ingested_at")

    outcome = project.refused("run", "--vars", "{dedup_defaults: {setle: 1 hour}}")
    assert "in the var dedup_defaults. Did you mean 'settle'?" in outcome.message("inherits")


def test_a_model_never_overwrites_raw_or_another_node(orders, project, engine):
    orders.load((1, 1, 1), (1, 2, 2))
    project.model("over_raw", model_sql(KEEP_FIRST, alias="orders_raw"))
    project.model("x", model_sql(KEEP_FIRST))
    project.model("x_dup_hist", "{{ config(materialized='table') }} select 1 as mine")
    outcome = project.refused("run")
    assert "source.shop.raw.orders_raw" in outcome.message("over_raw")
    assert "model.shop.x_dup_hist" in outcome.message("x")
    assert (orders.ids("orders_raw"), engine.rows("x_dup_hist")) == ([1, 2], [(1,)])


def test_a_semicolon_at_the_end_is_named(orders, project):
    project.model("ended", model_sql(KEEP_FIRST, sql=SELECT_ALL + "; -- all of it\n"))
    orders.model("quoted", KEEP_FIRST, sql=SELECT_ALL + " where op <> ';' -- not this one;")
    orders.load((1, 1, 1), (1, 2, 2))
    assert "ended: the model's SQL ends in a semicolon" in project.refused("run").message("ended")
    assert orders.ids("quoted") == [1]


@pytest.mark.engines("spark")
def test_a_spark_without_delta_is_refused(project, engine):
    for materialized in ("dedup_view", "dedup_table"):
        project.model(f"a_{materialized}", model_sql({"key": "k"}, materialized, "select 1 as k"))
    outcome = project.refused("run")
    for materialized in ("dedup_view", "dedup_table"):
        assert "Start it with Delta's jars" in outcome.message(f"a_{materialized}")
    assert engine.relations() == {}


def test_misplaced_settings_and_reserved_names_are_refused(orders, project):
    config = "{{ config(materialized='dedup_view', %s) }}" + SELECT_ALL
    project.model("in_meta", config % "meta={'dedup': {'key': 'k'}, 'order_by': 'version desc', 'id': 7}")
    project.model("in_config", config % "meta={'dedup': {'key': 'k'}}, settle='1 hour'")
    project.model("reserved", model_sql(KEEP_FIRST, sql=f"select *, 1 as _dedup_rank from ({SELECT_ALL})"))
    outcome = project.refused("run")
    assert "'order_by' stands outside meta.dedup" in outcome.message("in_meta")
    assert "'settle' stands outside meta.dedup" in outcome.message("in_config")
    assert "'_dedup_rank' itself" in outcome.message("reserved")


def test_a_repair_keeps_to_defaults_that_only_models_can_see(orders, project):
    defaults = {"loaded_to": "select timestamp '2024-01-05'"}
    project.configure(vars={"shop": {"dedup_defaults": defaults}})
    orders.model("x", KEEP_LATEST)
    orders.settings["x"] = {**defaults, **KEEP_LATEST}
    orders.load((1, 1, 1), (1, 9, 9))
    orders.run()
    project.dbt("run-operation", "dedup_repair", "--args", "{model: x}")
    assert orders.watermark("x") == day(1)


def test_a_file_source_may_share_the_models_name(orders, project, engine, tmp_path):
    orders.load((1, 1, 1), (1, 2, 2))
    engine.query(f"copy orders_raw to '{tmp_path / 'x.parquet'}'")
    table = {"name": "x", "config": {"external_location": str(tmp_path / "x.parquet")}}
    project.yaml(
        "models/sources.yml", {"sources": [{"name": "raw", "schema": engine.schema, "tables": [table]}]}
    )
    orders.model("x", KEEP_LATEST, sql="select * from {{ source('raw', 'x') }}")
    orders.run()
    assert orders.ids("x") == [2]
