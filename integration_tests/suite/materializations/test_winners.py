"""Which rows a model shows, as loads arrive and the seam moves over them."""

import datetime as dt

import pytest

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, SEAM_IN_KEY, day, model_sql

pytestmark = [pytest.mark.engines(*ENGINES), pytest.mark.on_demand("snowflake")]
BOTH = ["dedup_view", "dedup_table"]


@pytest.mark.parametrize("materialized", BOTH)
def test_every_rule_follows_the_oracle_across_the_seam(orders, materialized):
    by_version = {**KEEP_FIRST, "order_by": "version desc", "deleted_when": "op = 'd'"}
    rules = {
        "keep_first": {**KEEP_FIRST, "prune_by": "op"},
        "keep_latest": {**KEEP_LATEST, "null_keys": "keep", "batch_rows": 5},
        "in_key": {**SEAM_IN_KEY, "batch_rows": 5},
        "by_version": by_version,
        "yields": {**by_version, "straddle": "history_yields_to_live", "partition": "week"},
    }
    for name, settings in rules.items():
        orders.model(name, settings, materialized)

    # (key, event day, load day, version, op)
    orders.load((1, 1, 1, 9), (1, 1, 1, 9), (2, 1.5, 2), (None, 2, 2), (3, None, 2, 5), (4, 2, 2, None))
    orders.run()
    orders.load((1, 9, 9, 1), (None, 9, 9), (None, 2, 9), (3, 8, 9, 7), (4, 9, 9, 1), (2, 9, 9.5, 1, "d"))
    orders.run()
    orders.load((5, 20, 20), (3, None, 20, 1), (2, 1.5, 20, 0))
    orders.run()

    assert orders.ids("keep_first") == [1, 3, 4, 5, 6, 13]
    assert orders.ids("by_version") == [1, 4, 10, 11, 13]
    assert orders.ids("yields") == [5, 7, 8, 11, 13]
    assert orders.watermark("in_key") == day(20)
    assert orders.seam("in_key") == day(18)


def test_a_loser_stays_hidden_when_its_winner_freezes(orders, engine):
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1), (2, 4, 4))
    orders.run()
    orders.load((1, 5, 5))
    orders.run()
    assert (orders.ids("x_dup_hist"), orders.ids("x_dup_live")) == ([], [1])

    orders.load((3, 9, 9))
    outcome = orders.run()
    # Where a query sees no single snapshot, LIVE keeps it for one more run, and a column names the build.
    still_live = [1] if engine.name in ("spark", "trino") else []
    assert (orders.ids("x_dup_hist"), orders.ids("x_dup_live")) == ([1], still_live)
    stored = [name.lower() for name in engine.columns("x_dup_hist") if not name.startswith("_dedup_build_")]
    assert stored == ["_id", "k", "event_at", "_lost_at"]
    assert engine.rows("x_dup_hist", ", ".join(stored)) == [(1, 1, day(1), day(5))]
    assert outcome.said("x") == (
        "dbt_dedup: x: 4 rows covered, 1 losers, 2 partitions frozen, 0 repaired, watermark "
        + engine.scalar("select covered_to from x_dedup_ledger where entry = 'model'")
        + " UTC, 0 withheld"
    )


def test_a_late_version_cannot_outlive_a_tombstone(orders):
    for materialized in BOTH:
        settings = {**KEEP_FIRST, "order_by": "version desc", "deleted_when": "op = 'd'"}
        orders.model(f"{materialized}_x", settings, materialized)
    orders.load((1, 1, 1, 1), (1, 3, 3, 3, "d"), (9, 10, 10))
    orders.run()
    orders.load((1, 2, 11, 2))
    orders.run()
    assert [orders.ids(name) for name in orders.settings] == [[3], [3]]
    orders.load((1, 12, 12, 4))
    orders.run()
    assert [orders.ids(name) for name in orders.settings] == [[3, 5], [3, 5]]


def test_run_by_run_and_rebuilt_agree_on_ties_null_keys_and_late_winners(orders):
    for materialized in BOTH:
        settings = {"key": "k, op", "order_by": "version desc", "seam": "event_at"}
        orders.project.model(f"{materialized}_x", model_sql(settings, materialized))
    orders.load((7, 1, 1, 1, None), (1, 1, 1, 1), (1, 1, 1, 1), (2, 1, 1, None), (3, 1, 1, 1), (9, 30, 30))
    orders.project.dbt("run")
    orders.load((7, 31, 31, 1, None), (1, 31, 31, 1), (2, 31, 31, 5), (3, 1, 31, 2))
    for flags in ([], ["--full-refresh"]):
        orders.project.dbt("run", *flags)
        assert [orders.ids(f"{materialized}_x") for materialized in BOTH] == [[1, 2, 6, 9, 10]] * 2


def test_awkward_names_and_expressions(project, engine):
    columns = {
        '"Row #"': "integer",
        '"Order ID"': "integer",
        '"select"': "integer",
        '"größe"': "integer",
        "rn": "varchar",
        '"loaded ""at"""': "timestamp",
    }
    engine.create(
        "odd",
        columns,
        [
            (1, 1, None, 5, "a", day(1)),
            (2, 1, 3, 9, "b\\", day(2)),
            (3, 2, 1, 1, "c", day(3)),
            (4, 2, None, None, "d", day(20)),
        ],
    )
    project.sources("odd")
    base = {"id": '"Row #"', "key": ['"Order ID"'], "ingested_at": '"loaded ""at"""'}
    sql = "select * from {{ source('raw', 'odd') }} where rn <> 'it''s; 100%' -- a closing comment"
    cases = {
        "commas": ({"order_by": 'coalesce("select", "größe") desc, rn'}, "dedup_view", [1, 3]),
        "nulls_last": ({"order_by": ['"select" desc'], "prune_by": '"größe"'}, "dedup_view", [2, 3]),
        "nulls_first": ({"order_by": '"select" desc nulls first'}, "dedup_table", [1, 4]),
    }
    for name, (settings, materialized, _) in cases.items():
        project.model(name, model_sql({**base, **settings}, materialized, sql))
    project.dbt("run")

    for name, (_, _, expected) in cases.items():
        assert sorted(engine.rows(name, '"Row #"')) == [(id,) for id in expected]
        assert engine.columns(name)[:-1] == engine.columns("odd")
        assert engine.columns(name)[-1].lower() == "_dedup_finished_at"


def test_each_partition_size_puts_the_seam_on_its_boundary(orders):
    seams = {
        "hour": dt.datetime(2025, 3, 12, 18),
        "week": dt.datetime(2025, 3, 10),
        "month": dt.datetime(2025, 3, 1),
        "year": dt.datetime(2025, 1, 1),
    }
    for grain in seams:
        orders.model(f"by_{grain}", {**KEEP_LATEST, "partition": grain})
    orders.load((1, 1, 1), (1, 300, 300), (2, 436.1, 437), (2, 439.76, 440))
    orders.run()
    assert {grain: orders.seam(f"by_{grain}") for grain in seams} == seams
