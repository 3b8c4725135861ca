"""What the watermark covers, and that the view fails closed without it."""

import datetime as dt

import pytest

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, day, model_sql

pytestmark = pytest.mark.on_demand("snowflake")
everywhere = pytest.mark.engines(*ENGINES)
UTC = dt.timezone.utc


def ago(**duration):
    return dt.datetime.now(UTC).replace(tzinfo=None, microsecond=0) - dt.timedelta(**duration)


@everywhere
def test_the_view_withholds_new_rows_and_fails_closed(orders, engine):
    orders.model("x", KEEP_LATEST)
    orders.run()
    assert (orders.ids("x"), orders.watermark("x").year) == ([], 1700)

    orders.load((1, 1, 1), (2, 1, 1))
    assert orders.ids("x") == []
    orders.run()
    assert engine.rows("x", "distinct _dedup_finished_at") == [(day(1),)]

    table = "x_dedup_covered_to"
    for fault in (f"insert into {table} select * from {table}", f"update {table} set covered_to = null"):
        engine.query(fault)
        with pytest.raises(Exception, match="watermark of x"):
            engine.rows("x")
        engine.query(f"delete from {table}")
        with pytest.raises(Exception, match="watermark of x"):
            engine.rows("x", "count(*)")
        engine.insert(table, [(day(1),)])

    engine.query(f"update {table} set covered_to = '2099-01-01'")
    orders.run()
    assert orders.watermark("x") == day(1)


@everywhere
def test_loser_sets_may_run_ahead_of_the_watermark(orders, engine):
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1), (1, 2, 2), (2, 2, 2), (1, 9, 9), (2, 10, 10))
    orders.run()
    for earlier, shown in [(1, [1]), (2, [2, 3]), (9, [3, 4])]:
        engine.query(f"update x_dedup_covered_to set covered_to = '{day(earlier)}'")
        assert orders.ids("x") == shown


@everywhere
def test_the_clock_and_settle_bound_the_watermark(orders, engine):
    orders.model("plain", KEEP_FIRST)
    orders.model("settled", {**KEEP_FIRST, "settle": "2 hours"})
    orders.model("in_tokyo", {**KEEP_FIRST, "timezone": "Asia/Tokyo"})
    stamps = [ago(hours=3), ago(hours=1), ago(hours=-5), dt.datetime(2099, 1, 1)]
    engine.insert("orders_raw", [(n, n, 0, stamps[3], "u", stamp) for n, stamp in enumerate(stamps)])
    outcome = orders.run()

    assert [orders.watermark(name) for name in orders.settings] == [stamps[1], stamps[0], stamps[2]]
    assert "2 rows are stamped later than the engine's clock" in outcome.said("plain")
    assert "timezone" in outcome.said("plain")
    assert orders.seam("plain") < stamps[1], "an event dated 2099 must not freeze the table"


@everywhere
def test_loaded_to_bounds_the_watermark_which_never_goes_back(orders, project, engine):
    engine.create("loads", {"done_at": "timestamp"})
    project.sources("orders_raw", "loads")
    orders.model("x", {**KEEP_LATEST, "loaded_to": "select max(done_at) from {{ source('raw', 'loads') }}"})
    orders.load((1, 1, 1), (1, 2, 2), (1, 3, 3))
    assert "all 3 rows are withheld, so the model is empty" in orders.run().said("x")

    for done, flags, covered in [(2.5, [], 2), (1, [], 2), (None, [], 2), (None, ["--full-refresh"], 2)]:
        engine.query("delete from loads")
        engine.insert("loads", [(day(done),)])
        orders.run(*flags)
        assert orders.watermark("x") == day(covered)


def test_the_seam_never_goes_back(orders):
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1), (1, 10, 10))
    orders.run()
    orders.model("x", {**KEEP_LATEST, "live_window": "1 year"})
    assert "rebuilding" not in orders.run().log
    assert orders.seam("x") == day(8)


@everywhere
def test_the_connections_zone_never_matters(project, engine):
    def utc(text):
        return f"2024-{text}+00:00"

    rows = [
        (1, 1, utc("03-09 23:30:00"), "2024-03-09"),
        (2, 1, utc("03-10 00:30:00"), "2024-03-10"),
        (3, 2, utc("11-03 08:30:00"), "2024-11-03"),  # 01:30 in Los Angeles,
        (4, 2, utc("11-03 09:30:00"), "2024-11-03"),  # and 01:30 again
        (5, 3, utc("11-03 09:45:00.000101"), "2024-11-03"),
        (6, 3, utc("11-03 09:45:00.000102"), "2024-11-03"),
    ]
    engine.create(
        "zoned", {"_id": "integer", "k": "integer", "_ingested_at": "timestamptz", "d": "date"}, rows
    )
    project.sources("zoned")
    base = {"key": "k", "order_by": "_ingested_at desc", "live_window": "0 days"}
    models = {
        "in_utc": {},
        "by_date": {"seam": "d"},
        "local": {"timezone": "America/Los_Angeles", "partition": "hour"},
    }

    for zone, statement in [("UTC", None), ("America/Los_Angeles", None), ("Asia/Kolkata", "later")]:
        command = "alter session set timezone =" if engine.name == "snowflake" else "set time zone"
        for name, settings in models.items():
            sql = "select * from {{ source('raw', 'zoned') }}"
            project.model(
                f"x_{name}", model_sql({**base, **settings}, sql=sql, pre_hook=f"{command} '{zone}'")
            )
        if statement:
            engine.insert("zoned", [(7, 4, utc("12-01 00:00:00.000102"), "2024-12-01")])
        outcome = project.dbt("run")

        assert "RAW changed" not in outcome.log
        for name in models:
            assert ", 0 repaired" in outcome.said(f"x_{name}")
            assert sorted(engine.rows(f"x_{name}", "_id")) == [(2,), (4,), (6,)] + [(7,)] * bool(statement)
    assert engine.rows("x_local_dedup_covered_to") == engine.rows("zoned where _id = 7", "_ingested_at")


@pytest.mark.parametrize("kind", ["timestamp_ns", "timestamptz_ns"])
def test_nanoseconds_are_kept(project, engine, kind):
    stamps = [
        "2024-01-01 23:59:59.999999901",
        "2024-01-01 23:59:59.999999902",
        "2024-01-03 00:00:00.000000001",
    ]
    rows = [(n, n // 2, stamp) for n, stamp in enumerate(stamps)]
    engine.create("fine", {"_id": "integer", "k": "integer", "_ingested_at": kind}, rows)
    project.sources("fine")
    settings = {"key": "k", "order_by": "_ingested_at desc", "live_window": "1 day"}
    project.model("x", model_sql(settings, sql="select * from {{ source('raw', 'fine') }}"))
    project.dbt("run")
    assert sorted(engine.rows("x", "_id")) == [(1,), (2,)]

    engine.insert("fine", [(3, 1, "2024-01-09 00:00:00.000000002")])
    assert "RAW changed" not in project.dbt("run").log
    assert sorted(engine.rows("x", "_id")) == [(1,), (3,)]
    assert "00.000000002" in engine.scalar("select cast(covered_to as varchar) from x_dedup_covered_to")


@pytest.mark.engines("duckdb", "postgres")
def test_infinite_seams(project, engine):
    seams = ["-infinity", "-infinity", "infinity", "infinity", "2024-01-09"]
    rows = [(n, n // 2, seam, day(10)) for n, seam in enumerate(seams)]
    engine.create(
        "t", {"_id": "integer", "k": "integer", "at_": "timestamptz", "_ingested_at": "timestamp"}, rows
    )
    project.sources("t")
    project.model(
        "x", model_sql({"key": "k, at_", "seam": "at_"}, sql="select * from {{ source('raw', 't') }}")
    )
    for _ in range(2):
        assert "RAW changed" not in project.dbt("run").log
        assert sorted(engine.rows("x", "_id")) == [(0,), (2,), (4,)]


def test_the_tests_own_check_fails_on_a_stalled_watermark(orders, project):
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1))
    orders.run()
    orders.load((1, 2, 2))
    orders.check()

    file = project.package / "macros" / "state" / "watermark.sql"
    file.write_text(file.read_text().replace("'where': '1 = 1'", "'where': '1 = 0'"))
    with pytest.raises(AssertionError, match="the watermark of x has stalled"):
        orders.run()
