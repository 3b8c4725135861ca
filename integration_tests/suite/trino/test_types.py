"""Stamps, keys and names as Trino has them."""

import datetime as dt
from zoneinfo import ZoneInfo

import pytest

from harness import oracle
from harness.orders import model_sql
from suite.trino.support import ON_TRINO

pytestmark = ON_TRINO
RAW = "{{ source('raw', 'events') }}"
MICROSECOND = dt.timedelta(microseconds=1)


def attach(project, name, *tests):
    model = {"name": name, "data_tests": [f"dbt_dedup.{test}" for test in tests]}
    project.yaml(f"models/{name}.yml", {"version": 2, "models": [model]})


@pytest.mark.parametrize("stamp_type", ["timestamptz", "timestamp"])
@pytest.mark.on_demand("timestamp")
def test_stamps_a_microsecond_apart(project, engine, stamp_type):
    """The last rows arrive in the hour that Paris has twice, and dbt connects from a third zone."""
    zone = ZoneInfo("UTC") if stamp_type == "timestamptz" else None
    last = dt.datetime(2024, 10, 27, 0, 59, 59, 999_999, tzinfo=zone)
    rows = [(1, 1, last - dt.timedelta(days=9)), (2, 1, last - MICROSECOND), (3, 2, last - MICROSECOND)]
    later = [(4, 1, last), (5, 2, last + MICROSECOND)]
    engine.create("events", {"_id": "bigint", "k": "integer", "_ingested_at": stamp_type}, rows)
    project.sources("events")
    project.connect_with(timezone="Asia/Kolkata")
    settings = {"key": "k", "order_by": "_ingested_at desc", "timezone": "Europe/Paris"}
    project.model("x", model_sql(settings, sql=f"select * from {RAW}"))
    project.model("earlier", f"{{{{ dbt_dedup.as_of(ref('x'), '{last.isoformat()}') }}}}")

    def winners(at):
        records = [dict(zip(("_id", "k", "_ingested_at"), row, strict=True)) for row in rows + later]
        return sorted((row["_id"],) for row in oracle.winners(records, ["k"], [("_ingested_at", "desc")], at))

    project.dbt("run", "--select", "x")
    engine.insert("events", later)
    assert sorted(engine.rows("x", "_id")) == winners(last - MICROSECOND) == [(2,), (3,)]

    said = project.dbt("run").said("x")
    assert said.endswith(f"watermark 2024-10-27 01:00:00 {'UTC' if zone else 'Europe/Paris'}, 0 withheld")
    assert engine.rows("x_dedup_covered_to") == [(last + MICROSECOND,)]
    assert sorted(engine.rows("x", "_id")) == winners(last + MICROSECOND) == [(4,), (5,)]
    assert sorted(engine.rows("earlier", "_id")) == winners(last) == [(3,), (4,)]


def test_keys_and_payloads_of_every_kind(project, engine):
    """The stamp has three digits, which Iceberg widens. The SQL has text that dbt might split."""
    columns = {"_id": "bigint", "Odd": "varchar", "f": "double", "b": "blob", "loaded": "timestamptz"}
    nan, first = float("nan"), dt.datetime(2024, 1, 1, tzinfo=dt.timezone.utc)
    keys = [("a", nan, b"\xff"), (None, 0.0, None), ("", None, b"")]
    engine.create("events", columns, [(n, *key, first) for n, key in enumerate(keys)])
    project.sources("events")
    sql = (
        'select _id, odd as "Odd Name", f, b, array[_id % 3] as list,'
        " cast(row(b, loaded) as row(b varbinary, t timestamp(6) with time zone)) as nested,"
        " cast(loaded as timestamp(3) with time zone) as _ingested_at"
        f" from {RAW} where coalesce(odd, '') not in ('\\', '--;')"
    )
    models = {"x": ("dedup_view", ["list", "b", '"Odd Name"']), "y": ("dedup_table", ["f", "b"])}
    for name, (kind, key) in models.items():
        project.model(name, model_sql({"key": key, "order_by": "_ingested_at desc"}, kind, sql))
        attach(project, name, "reconciles", "one_survivor_per_key")
    project.dbt("run")

    second = first + dt.timedelta(days=9, milliseconds=1)
    engine.insert("events", [(3, *keys[0], second), (4, None, -0.0, None, second)])
    project.dbt("build")
    assert [sorted(engine.rows(name, "_id")) for name in models] == [[(2,), (3,), (4,)]] * 2
    log = project.dbt("run-operation", "dedup_explain", "--args", "{model: y, key: {f: 0, b: null}}").log
    assert "Readers get 1 row: _id = 4." in log


def test_a_time_that_iceberg_widens_hashes_as_it_did(project, engine):
    """A repair compares hashes of RAW with those of HIST, and `dedup_explain` with those of a table."""
    first = dt.datetime(2024, 1, 1, tzinfo=dt.timezone.utc)
    rows = [(n, first + dt.timedelta(milliseconds=n // 2), first) for n in range(24)]
    rows.append((24, first + dt.timedelta(days=1), first + dt.timedelta(days=30)))
    engine.create("events", {"_id": "bigint", "t": "timestamptz", "_ingested_at": "timestamptz"}, rows)
    project.sources("events")
    sql = f"select _id, _id / 2 as k, cast(t as timestamp(3) with time zone) as t, _ingested_at from {RAW}"
    project.model("x", model_sql({"key": "t", "batch_rows": 12}, sql=sql))
    project.model("y", model_sql({"key": "k", "exclude_columns": "k"}, "dedup_table", sql))
    project.dbt("run")

    project.dbt("run-operation", "dedup_repair", "--args", "{model: x}")
    assert sorted(engine.rows("x", "_id")) == [(n,) for n in range(0, 25, 2)]
    log = project.dbt("run-operation", "dedup_explain", "--args", "{model: y, key: {k: 1}}").log
    assert "Readers get 1 row: _id = 2." in log


def test_bad_input_is_refused_before_anything_is_written(project, engine):
    engine.create("events", {"_id": "bigint", "k": "integer", "loaded": "timestamp"})
    project.sources("events")
    for name, digits in [("fine", 9), ("usual", 6)]:
        sql = f"select _id, k, cast(loaded as timestamp({digits})) as _ingested_at from {RAW}"
        project.model(name, model_sql({"key": "k"}, sql=sql))
    outcome = project.refused("run", "--vars", "{dedup_snapshot_retention: 1 month}")
    assert "'_ingested_at' is timestamp(9), which a table of this engine would round" in outcome.message(
        "fine"
    )
    assert "the var dedup_snapshot_retention: its unit" in outcome.message("usual")
    assert list(engine.relations()) == ["events"]
