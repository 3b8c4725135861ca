"""as_of and covered_to."""

import datetime as dt

import pytest

from harness.orders import COLUMNS, ENGINES, KEEP_LATEST, day
from suite.monitoring.fleet import ROWS, row

WITH_TOMBSTONES = {**KEEP_LATEST, "deleted_when": "op = 'd'"}
CONSUMER = """
{{ config(materialized='incremental', unique_key='k') }}
select *, {{ dbt_dedup.covered_to(ref('orders')) }} as read_to
from {{ ref('orders') }}
{% if is_incremental() %}
where _dedup_finished_at > (select max(read_to) from {{ this }})
{% endif %}
"""


def as_of(name, at):
    return f"{{{{ dbt_dedup.as_of(ref('{name}'), {at!r}) }}}}"


def at_many_times(name, times):
    """One model that holds `as_of` at each of `times`, told apart by the column `n`."""
    selects = [f"select {n} as n, past.* from ({as_of(name, at)}) as past" for n, at in enumerate(times)]
    return "{{ config(materialized='table') }}\n" + "\nunion all\n".join(selects)


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_earlier_watermarks_and_an_incremental_reader(fleet, engine):
    times = {"'2024-01-09 02:00:00+03:00'": day(8.99), "cast('2099-01-01' as date)": day(14)}
    if engine.name == "duckdb":
        times["2023-01-01"] = day(-364)
        times[f"timestamp '{day(11)}'"] = day(11)
        times["select event_at from analytics.orders_raw where _id = 5"] = day(9)
    fleet.add("orders", WITH_TOMBSTONES)
    fleet.add("copied", WITH_TOMBSTONES, "dedup_table")
    fleet.project.model("consumer", CONSUMER)
    fleet.project.dbt("run")
    for name in fleet.settings:
        fleet.load(name, row(9, 1, 2, 11), row(10, 2, 14, 14), row(11, 6, 14, 13), row(12, 6, 14, 14, op="d"))
    fleet.project.dbt("run", "--exclude", "consumer")

    for name in fleet.settings:
        fleet.load(name, row(13, 4, 15, 15), row(14, 7, 15, 15))
        fleet.project.model(f"{name}_past", at_many_times(name, times))
    fleet.project.dbt("run", "--exclude", "orders", "copied")

    for name in fleet.settings:
        assert engine.columns(f"{name}_past") == ["n", *COLUMNS, "_dedup_finished_at"]
        for n, (at, moment) in enumerate(times.items()):
            assert fleet.shown(f"{name}_past where n = {n}") == fleet.expected(name, moment), (name, at)
    assert fleet.shown("consumer") == fleet.expected("orders")
    assert set(engine.rows("consumer", "read_to")) == {(day(10),), (day(14),)}

    engine.query("delete from orders_dedup_covered_to")
    fleet.project.model("copied_past", at_many_times("copied", ["cast(null as timestamp)"]))
    outcome = fleet.project.refused("run", "--exclude", "orders", "copied")
    assert "watermark" in outcome.message("orders_past")
    assert "watermark" in outcome.message("consumer")
    assert "'at' is NULL" in outcome.message("copied_past")


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_a_time_without_a_zone_is_in_the_models_zone(fleet, engine):
    """Row 2 replaces row 1 at midnight UTC, which is 09:00 in Tokyo."""
    rows = [(*values[:5], f"{values[5]}+00:00") for values in ROWS[:2]]
    columns = {**COLUMNS, "_ingested_at": "timestamptz"}
    fleet.add("zoned", {**KEEP_LATEST, "timezone": "Asia/Tokyo"}, rows=rows, columns=columns)
    zoned, zoneless = (engine.types.get(kind, kind) for kind in ("timestamptz", "timestamp"))
    times = {
        f"cast('2024-01-02 08:59:59' as {zoneless})": 1,
        "'2024-01-02 09:00:00'": 2,
        f"cast('2024-01-01 23:59:59+00:00' as {zoned})": 1,
        f"cast('2024-01-02 00:00:00+00:00' as {zoned})": 2,
    }
    fleet.project.model("past", at_many_times("zoned", times))
    fleet.project.dbt("run")
    assert sorted(engine.rows("past", "n, _id")) == list(enumerate(times.values()))


def test_reads_compile_before_their_parent_is_built_and_run_empty(fleet, engine):
    fleet.add("orders")
    fleet.attach("orders")
    fleet.project.model(
        "past", as_of("orders", "(select max(event_at) from analytics.orders_raw where false)")
    )
    fleet.project.model("consumer", CONSUMER)
    compiled = fleet.project.dbt("compile").nodes["past"].node.compiled_code
    assert set(engine.relations()) == {"orders_raw"}

    unbuilt = fleet.project.refused("run", "--exclude", "orders")
    assert "past: as_of cannot read orders: the model has not been built" in unbuilt.message("past")
    assert "consumer: covered_to cannot read the watermark" in unbuilt.message("consumer")

    fleet.project.dbt("build", "--empty")
    assert engine.columns("past") == engine.columns("orders")
    assert engine.rows("past") == engine.rows("consumer") == []

    # SQL that was compiled too early must not pass for the past.
    fleet.project.dbt("run", "--select", "orders")
    with pytest.raises(Exception, match="compile again"):
        engine.query(compiled)


def test_each_microbatch_gets_only_its_own_rows(fleet):
    fleet.add("orders", event_time="event_at")
    config = "materialized='incremental', incremental_strategy='microbatch', event_time='event_at'"
    fleet.project.model(
        "past",
        f"{{{{ config({config}, begin='2024-01-01', batch_size='day') }}}}{as_of('orders', '2024-01-03')}",
    )
    fleet.project.dbt("run", "--event-time-start", "2024-01-01", "--event-time-end", "2024-01-04")
    assert fleet.shown("past") == fleet.expected("orders", dt.datetime(2024, 1, 3))


def test_bad_arguments_are_named(fleet):
    fleet.add("orders")
    fleet.refuses(
        {
            "as_of(this, '2024-01-01')": "call_0: as_of needs a ref to a dedup_view",
            "covered_to('orders')": "call_1: covered_to needs a ref to a dedup_view",
            "as_of(orders)": "the argument 'at' must be a SQL expression",
            "as_of(orders, 2024)": "the argument 'at' must be a SQL expression",
            "as_of(orders, time='now()')": "has no argument 'time'",
        }
    )
