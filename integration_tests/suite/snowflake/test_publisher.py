"""The task publishes between runs, and never past what LIVE has ranked or a run would refuse."""

import datetime as dt
import re

import pytest

from harness.orders import KEEP_FIRST, SEAM_IN_KEY, day
from suite.snowflake.support import dynamic

pytestmark = [
    pytest.mark.engines("snowflake"),
    pytest.mark.xdist_group("snowflake publisher"),
    pytest.mark.slow,
]

PROMISED = "select max(stamp) from {{ target.schema }}.promise"
MODELS = {
    "first": KEEP_FIRST,
    "latest": {**SEAM_IN_KEY, "null_keys": "keep", "settle": "1 hour", "loaded_to": PROMISED},
}


def two_models(orders):
    """The watermark is day 10 and the seam day 8. Row 4 is the only one of key 3."""
    orders.engine.create("promise", {"stamp": "timestamp"}, [(dt.datetime(2200, 1, 1),)])
    for name, settings in MODELS.items():
        orders.model(name, settings, **dynamic(orders.engine))
    orders.load((1, 1, 1), (1, 2, 2), (2, 3, 3), (3, 9, 9), (None, 9, 9), (4, 10, 10))


@pytest.fixture
def orders(builds, project):
    return builds.start(project, two_models)


def refresh(orders, **options):
    for name in MODELS:
        orders.engine.refresh_dynamic_table(f"{name}_dup_live", **options)


def fire(orders):
    """Each model's watermark after its task has run. Every view must then be right."""
    assert orders.engine.fire_tasks() == {f"{name}_dedup_publisher": None for name in MODELS}
    orders.check()
    return [orders.watermark(name) for name in MODELS]


def advance(orders):
    refresh(orders)
    return fire(orders)


def test_live_ahead_of_the_watermark_hides_no_survivor(orders, engine):
    orders.load((2, 11, 11), (3, 9, 12), (None, 9, 12.5), (4, None, 13))
    refresh(orders, alone=True)
    assert orders.ids("latest_dup_live") == [4]
    assert fire(orders) == [day(10)] * 2
    assert advance(orders) == [day(13)] * 2
    assert engine.columns("latest_dup_live") == ["_id", "k", "event_at", "_lost_at"]


def test_live_behind_raw_holds_the_watermark(orders):
    orders.load((3, 9, 11), (5, 11, 13))
    refresh(orders)
    # One row is stamped after the snapshot. The other commits after it, with an earlier stamp.
    orders.load((4, 10, 14), (3, 9, 12))
    assert fire(orders) == [day(11)] * 2
    assert advance(orders) == [day(14)] * 2


def test_it_publishes_where_the_account_turns_autocommit_off(orders, engine):
    engine.turn_autocommit_off()
    orders.load((3, 9, 11))
    assert advance(orders) == [day(11)] * 2


def test_it_stops_below_the_first_blind_row(orders):
    orders.load((3, 9, 11), (2, 3, 12), (5, 11, 12), (5, 11, 13))
    assert advance(orders) == [day(11)] * 2


def test_a_row_delivered_again_under_its_id_never_hides_its_twin(orders):
    orders.load((5, 11, 11), (3, 9, 12, 0, "u", 4), (5, 11, 13))
    assert advance(orders) == [day(11)] * 2
    assert all(4 in orders.ids(name) for name in MODELS)


def test_a_repeated_id_that_hides_nothing_does_not_stop_it(orders):
    orders.load((9, 9, 11, 0, "u", 4), (3, 9, 12), (None, 9, 13, 0, "u", 5))
    assert advance(orders) == [day(12), day(13)]


def test_it_stops_below_a_null_id_and_at_once_for_a_null_stamp(orders, engine):
    orders.load((3, 9, 11), (5, 11, 13))
    engine.insert("orders_raw", [(None, 3, 0, day(9), "u", day(12))])
    assert advance(orders) == [day(11)] * 2

    engine.query("update orders_raw set _id = 99, _ingested_at = null where _id is null")
    refresh(orders)
    engine.fire_tasks()
    assert [orders.watermark(name) for name in MODELS] == [day(11)] * 2


def test_it_honours_the_clock_settle_and_loaded_to(orders, engine):
    recent = dt.datetime.now(dt.timezone.utc).replace(tzinfo=None) - dt.timedelta(minutes=10)
    orders.load((3, 9, 11), (3, 9, 12))
    engine.insert("orders_raw", [(50, 3, 0, day(9), "u", recent), (51, 3, 0, day(9), "u", day(30000))])
    engine.query("update promise set stamp = null")
    assert advance(orders) == [recent, day(10)]
    engine.query(f"update promise set stamp = '{day(11.5)}'")
    assert fire(orders)[1] == day(11)
    engine.query("update promise set stamp = '2200-01-01'")
    assert fire(orders)[1] == day(12)


def test_it_yields_to_a_lease_until_that_expires(orders, engine):
    orders.load((3, 9, 11))
    engine.query("update first_dedup_lease set holder = 'a run', expires_at = dateadd(hour, 1, sysdate())")
    engine.query("update latest_dedup_lease set holder = 'a run', expires_at = dateadd(hour, -1, sysdate())")
    assert advance(orders) == [day(10), day(11)]
    assert engine.rows("latest_dedup_lease", "holder") == [(None,)]


def test_it_does_not_hide_a_late_commit_from_the_next_run(orders):
    orders.load((7, 9, 9.5), (3, 9, 11))
    assert advance(orders) == [day(11)] * 2
    # The task counted its own row, and not the late one.
    assert "(7 rows covered before, 8 now)" in orders.run("--select", "first").said("first")


def test_what_it_publishes_is_no_change_of_history_to_the_next_run(orders, engine):
    def revision():
        return engine.scalar("select revision from latest_dedup_ledger where entry = 'model'")

    before = revision()
    orders.load((3, 9, 10.25), (4, None, 10.5), (5, 10, 10.5))
    assert advance(orders) == [day(10.5)] * 2
    orders.run("--select", "latest")
    assert before and revision() == before


def test_a_stall_leaves_the_view_stale_and_fails_the_monitor(orders, project, engine):
    test = {"dbt_dedup.watermark_fresh": {"arguments": {"max_lag": "1 hour"}}}
    project.yaml("models/tests.yml", {"models": [{"name": name, "data_tests": [test]} for name in MODELS]})
    orders.load((3, 9, 11))
    engine.stall_refreshes("first_dup_live")
    engine.query("alter task latest_dedup_publisher suspend")
    refresh(orders)
    engine.fire_tasks()
    orders.check()
    assert [str(result.status) for result in project.refused("test").nodes.values()] == ["fail"] * 2

    outcome = project.refused("run")
    assert "first_dup_live did not refresh" in outcome.message("first")
    assert "timeout" in outcome.message("first")
    engine.restore_refreshes("first_dup_live")
    assert advance(orders) == [day(11)] * 2


def test_a_run_obeys_the_same_bound(orders, engine):
    orders.load((3, 9, 11))
    engine.pin_snapshot()
    orders.load((3, 9, 12), (2, 3, 13))
    outcome = orders.run("--select", "latest")
    assert "the watermark stays behind" in outcome.said("latest")
    assert orders.watermark("latest") == day(11)

    # The run took the backfill into HIST, so that row is no longer blind there.
    assert advance(orders) == [day(12), day(13)]
    counted = engine.scalar("select covered_rows from latest_dedup_ledger where entry = 'model'")
    assert counted == len(orders.ids("orders_raw"))


def test_an_expired_live_is_recreated_and_a_suspended_one_resumed(orders, engine):
    orders.load((3, 9, 11))
    engine.expire_dynamic_table("first_dup_live")
    engine.statements.clear()
    engine.query("alter dynamic table latest_dup_live suspend")
    orders.run()
    created = re.findall(r"create or replace transient dynamic table (\S+)", "\n".join(engine.statements))
    assert [name.rpartition(".")[2] for name in created] == ["first_dup_live", "first_dedup_seen"]
    assert not [sql for sql in engine.statements if "create or replace task" in sql]
    orders.load((3, 9, 12))
    assert advance(orders) == [day(12)] * 2


def test_a_live_whose_raw_was_replaced_is_recreated(orders, engine):
    orders.load((3, 9, 11))
    for name, cause in zip(MODELS, ["untracked", "replaced"], strict=True):
        engine.expire_dynamic_table(f"{name}_dup_live", cause)
    outcome = orders.run()
    for name in MODELS:
        assert f"recreating {name}_dup_live" in outcome.said(name)
        assert orders.watermark(name) == day(11)
