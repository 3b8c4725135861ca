"""Rows that land below the seam, and loaders that break their side of the guarantee."""

import pytest

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, SEAM_IN_KEY, day

pytestmark = pytest.mark.on_demand("snowflake")
everywhere = pytest.mark.engines(*ENGINES)


def rankings(outcome):
    return [sql for sql in outcome.statements if "row_number()" in sql]


@everywhere
@pytest.mark.parametrize("materialized", ["dedup_view", "dedup_table"])
def test_repair_hold_and_error(orders, project, materialized):
    for policy in ("repair", "hold", "error"):
        orders.model(f"on_{policy}", {**KEEP_LATEST, "on_backfill": policy}, materialized)
    orders.load((1, 1, 1), (2, 10, 10))
    orders.run()

    orders.load((3, 11, 11), (4, 12, 12), (1, 1, 12), (5, 13, 13))
    outcome = project.refused("run")
    orders.check()
    assert [orders.watermark(name) for name in orders.settings] == [day(13), day(11), day(10)]
    assert "1 repaired" in outcome.said("on_repair")
    assert "on_backfill is 'hold'" in outcome.said("on_hold")
    assert outcome.status("on_hold") == "success"
    assert "1 blind rows" in outcome.message("on_error")
    assert "dedup_repair" in outcome.message("on_error")


@everywhere
def test_damage_is_repaired_with_a_warning(orders, engine):
    orders.model("outside", {**KEEP_FIRST, "on_backfill": "hold"})
    orders.model("inside", {**SEAM_IN_KEY, "on_backfill": "error"})
    orders.model("copied", KEEP_FIRST, "dedup_table")
    orders.load((1, 1, 1), (1, 2, 2), (2, 3, 3), (3, 4, 4), (3, 4, 4.5), (4, 10, 10))
    assert "RAW changed" not in orders.run().log

    def repaired(where):
        outcome = orders.run()
        for name in orders.settings:
            assert f"RAW changed at or below the watermark, in {where}" in outcome.said(name)

    # The winner's partition is now empty, and its loser is in another one.
    engine.query("delete from orders_raw where _id = 1")
    orders.load((2, 3, 2.5))
    repaired("2 frozen partitions")
    engine.query("update orders_raw set k = 8 where _id = 4")
    repaired("1 frozen partitions")
    orders.load((4, 10, 9))
    repaired("the live tail")
    assert "RAW changed" not in orders.run().log


def test_a_backfill_does_not_mask_a_delete_or_an_edit(orders, engine):
    orders.model("x", {**KEEP_FIRST, "scrub_rows": 0})
    orders.load((1, 1, 1), (1, 2, 2), (2, 3, 3), (2, 4, 4), (9, 10, 10))
    orders.run()
    engine.query("delete from orders_raw where _id = 1; update orders_raw set k = 5 where _id = 3")
    orders.load((6, 1, 11), (7, 3, 11))
    assert "in 2 frozen partitions" in orders.run().said("x")


def test_the_scrub_takes_partitions_in_turn(orders, project, engine):
    orders.model("x", {**KEEP_FIRST, "scrub_rows": 2})
    orders.load(*[(k, k, k) for k in (1, 1, 2, 2, 3, 3)], (9, 10, 10))
    orders.run()
    engine.query("update orders_raw set k = 7 where _id = 5")

    assert ["RAW changed" in project.dbt("run").log for _ in range(3)] == [False, False, True]
    orders.check()


def test_untouched_history_is_not_ranked_again(orders, engine):
    orders.model("inside", SEAM_IN_KEY)
    orders.model("outside", KEEP_LATEST)
    orders.load((1, 1, 1), (1, 1, 2), (2, 9, 9), (2, 9, 9.5), (3, 10, 10))
    orders.run()
    assert len(rankings(orders.run())) == 2, "only each model's live tail"

    # A mark that ranking the key again would erase.
    for name in orders.settings:
        engine.query(f"update {name}_dup_hist set _lost_at = '2000-01-01'")
    orders.load((4, 20, 20))
    orders.run()
    for name in orders.settings:
        assert sorted(engine.rows(f"{name}_dup_hist", "_id, year(_lost_at)")) == [(1, 2000), (3, 2024)]


def test_many_scattered_partitions_are_repaired_together(orders):
    orders.model("inside", SEAM_IN_KEY)
    orders.model("outside", KEEP_LATEST)
    orders.load(*[(k, k, k) for k in range(1, 51) for _ in range(2)])
    orders.run()
    orders.load(*[(k, k, 60) for k in range(1, 41, 2)])
    assert "20 repaired" in orders.run().said("inside")


def test_warn_error_fails_the_run_only_after_the_repair(orders, project, engine):
    orders.model("x", KEEP_FIRST)
    orders.load((1, 1, 1), (1, 2, 2), (2, 10, 10))
    orders.run()
    engine.query("delete from orders_raw where _id = 1")
    assert "RAW changed" in project.refused("run", "--warn-error").message("x")
    orders.check()


@pytest.mark.parametrize("kind", ["dedup_view", "dedup_table"])
def test_a_repair_is_told_even_if_the_run_fails_after_it(orders, project, engine, kind):
    """The next run finds nothing wrong, so it would never say that readers had wrong rows."""
    hook = "{{ 'select missing' if var('broken', false) else 'select 1' }}"
    orders.model("x", KEEP_FIRST, kind, post_hook=[{"sql": hook, "transaction": False}])
    orders.load((1, 1, 1), (1, 2, 2), (2, 10, 10))
    assert "found a change" not in orders.run().log
    engine.query("delete from orders_raw where _id = 1")
    log = project.refused("run", "--vars", "{broken: true}").log
    assert "x: found a change to rows that readers already had" in log
    orders.check()
    assert "found a change" not in orders.run().log
