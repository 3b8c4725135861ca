"""Identities that cannot be trusted stop the run, and readers keep the last good result."""

import pytest

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, day, model_sql

pytestmark = [pytest.mark.engines(*ENGINES), pytest.mark.on_demand("snowflake")]


def test_bad_identities_publish_nothing(orders, project, engine):
    orders.model("x", KEEP_FIRST)
    orders.load((1, 1, 1), (1, 1, 2), (2, 10, 10))
    orders.run()

    faults = [
        ((None, 7, 0, day(11), "new", day(11)), "NULL id or ingested_at", "= NULL"),
        ((9, 7, 0, day(11), "new", None), "NULL id or ingested_at", "= 9"),
        # The same row again: under keep-first its old `_lost_at` would hide the first copy at once.
        ((3, 2, 0, day(10), "new", day(11)), "is repeated", "= 3"),
        ((1, 1, 0, day(1), "new", day(11)), "is repeated", "= 1"),
        # Another key's row, with the id of a frozen loser.
        ((2, 7, 0, day(11), "new", day(11)), "is repeated", "= 2"),
    ]
    for row, cause, example in faults:
        engine.insert("orders_raw", [row])
        message = project.refused("run").message("x")
        for part in ("x: ", cause, "Example: ", example, "'id'", "dedup_table"):
            assert part in message
        assert (orders.ids("x"), orders.watermark("x")) == ([1, 3], day(10))
        engine.query("delete from orders_raw where op = 'new'")

    orders.load((3, 12, 12))
    orders.run()


def test_the_ways_out_of_a_repeated_id(orders, project, engine):
    project.model("with_load_time", model_sql({**KEEP_LATEST, "id": ["_id", "_ingested_at"]}))
    project.model("as_table", model_sql(KEEP_LATEST, "dedup_table"))
    project.model("without_id", model_sql({**KEEP_LATEST, "id": "none"}, "dedup_table"))
    engine.insert("orders_raw", [(9, 1, 0, day(1), "u", day(1)), (9, 1, 0, day(1), "u", day(2))])
    engine.insert("orders_raw", [(9, 2, 0, day(9), "u", day(9))])
    project.dbt("run")
    for name in ("with_load_time", "as_table", "without_id"):
        assert sorted(engine.rows(name, "k, _ingested_at")) == [(1, day(2)), (2, day(9))]


def test_an_id_that_only_survivors_share_is_harmless(orders, engine):
    orders.model("x", KEEP_FIRST)
    engine.insert("orders_raw", [(1, 1, 0, day(1), "u", day(1)), (1, 2, 0, day(1), "u", day(1))])
    orders.run()
    assert orders.ids("x") == [1, 1]


@pytest.mark.engines("duckdb", "postgres")
def test_an_id_or_a_stamp_that_the_query_makes_up(orders, project, engine):
    columns = "select k, {} as _id, {} as _ingested_at from {{{{ source('raw', 'orders_raw') }}}}"
    project.model(
        "fresh_id", model_sql({"key": "k"}, sql=columns.format("gen_random_uuid()", "_ingested_at"))
    )
    project.model(
        "copied", model_sql({"key": "k"}, "dedup_table", columns.format("gen_random_uuid()", "_ingested_at"))
    )
    project.model("fresh_stamp", model_sql({"key": "k"}, sql=columns.format("_id", "now()")))
    orders.load((1, 1, 1), (1, 2, 2), (2, 2, 2))
    outcome = project.refused("run")
    assert "changes from one read to the next" in outcome.message("fresh_id")
    assert "is the time of the query" in outcome.message("fresh_stamp")
    assert sorted(engine.rows("copied", "k, _ingested_at")) == [(1, day(1)), (2, day(2))]
