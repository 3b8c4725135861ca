"""dedup_repair."""

import pytest

from harness.orders import ENGINES, KEEP_LATEST, SEAM_IN_KEY, day
from suite.monitoring.fleet import ROWS, row

UNSCRUBBED = {**SEAM_IN_KEY, "scrub_rows": 0}


def repair(fleet, model, **arguments):
    outcome = fleet.operate("dedup_repair", model=model, **arguments)
    assert outcome.success, outcome.log
    return outcome


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_a_repair_takes_in_a_backfill_that_a_run_will_not(fleet):
    fleet.add("held", {**KEEP_LATEST, "on_backfill": "hold"})
    fleet.add("stopped", {**KEEP_LATEST, "on_backfill": "error"}, "dedup_table")
    fleet.project.dbt("run")
    for name in fleet.settings:
        fleet.load(name, row(20, 1, 1, 11), row(21, 2, 2, 12))

    if fleet.engine.name == "duckdb":
        # A range that leaves a blind row out does not lift the policy for it.
        assert "on_backfill is 'hold'" in repair(fleet, "held", end="2024-01-01").log
        assert fleet.watermark("held") == day(11)
        assert fleet.is_right("held")
        assert "nothing was published" in fleet.operate("dedup_repair", model="stopped", end="2024-01-01").log
        assert fleet.watermark("stopped") == day(10)

    for name in fleet.settings:
        repair(fleet, name)
        assert fleet.watermark(name) == day(12)
        assert fleet.is_right(name)


@pytest.mark.parametrize("materialized", ["dedup_view", "dedup_table"])
def test_a_range_derives_its_partitions_and_no_others(fleet, engine, materialized):
    rows = [row(10 * event + copy, 1, event, event + copy / 4) for event in (1, 2, 3, 10) for copy in (0, 1)]
    fleet.add("orders", UNSCRUBBED, materialized, rows)
    fleet.project.dbt("run")
    # Each frozen winner moves to a key of its own, which frees its loser and changes no count.
    engine.query("update orders_raw set k = 2 where _id in (11, 21, 31)")

    def freed():
        return sorted(id for (id,) in engine.rows("orders where _id in (10, 20, 30)", "_id"))

    repair(fleet, "orders", start="2024-01-02 13:00", end="2024-01-02")
    assert freed() == [20]
    repair(fleet, "orders", start="2024-01-03")
    assert freed() == [20, 30]
    repair(fleet, "orders", end="2024-01-01")
    assert fleet.is_right("orders")


def test_a_repair_mends_tampered_loser_sets(fleet, engine):
    fleet.add("orders", SEAM_IN_KEY, rows=[*ROWS, row(9, 6, None, 9)])
    fleet.project.dbt("run")
    engine.query("delete from orders_dup_hist")
    for id, loser_set in [(3, "hist"), (8, "hist"), (9, "hist"), (7, "live")]:
        fleet.hide("orders", id, loser_set)
    assert not fleet.is_right("orders")

    # Nothing says where stored rows were lost, so the range does not apply.
    repair(fleet, "orders", start="2024-01-03")
    assert fleet.is_right("orders")
    assert "rebuilding" not in fleet.project.dbt("run").log


def test_a_repair_mends_other_damage(fleet, engine):
    damage = {
        "swapped": "update swapped_dup_hist set _id = 3",
        "no_live": "drop table no_live_dup_live",
        "no_mark": "drop table no_mark_dedup_covered_to",
        "edited_table": "update edited_table set op = 'x', k = k + 1",
        "padded_table": "insert into padded_table select * replace (null as event_at) from padded_table",
    }
    for name in damage:
        fleet.add(name, materialized="dedup_table" if name.endswith("table") else "dedup_view")
    fleet.project.dbt("run")
    for name, statement in damage.items():
        engine.query(statement)
        repair(fleet, name)
        assert fleet.is_right(name), name


def test_a_repair_refuses_bad_arguments_and_changed_rules(fleet, engine):
    for name in ("orders", "rekeyed", "retyped"):
        fleet.add(name)
    fleet.project.dbt("run")
    fleet.define("rekeyed", SEAM_IN_KEY)
    engine.query("alter table retyped_raw alter k type varchar")
    fleet.load("orders", row(20, 9, 11, 11))

    fleet.refuses(
        {
            "dedup_repair()": "the argument 'model' is required",
            "dedup_repair('orders', begin='2024-01-01')": "has no argument 'begin'",
            "dedup_repair('orders', start='yesterday')": "'start' must be a date or a time",
            "dedup_repair('orders', end='2024-02-30')": "'end' must be a date or a time",
            "dedup_repair('orders', '2024-01-03', '2024-01-02')": "is after 'end'",
            "dedup_repair('rekeyed')": "rekeyed: the config has changed since the model was built (key)",
            "dedup_repair('retyped')": "retyped: it cannot be repaired, because its rule changed (key)",
        }
    )
    assert fleet.watermark("orders") == day(10)
