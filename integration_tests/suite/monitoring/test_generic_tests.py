"""Each generic test fails on its own fault, and passes otherwise."""

import re
import threading

import pytest

from harness.orders import COLUMNS, ENGINES, KEEP_LATEST, day
from suite.monitoring.fleet import ROUTINE, ROWS, TESTS, data_test, failing, minutes_ago, row

ROW_TESTS = {"one_survivor_per_key", "reconciles"}
AWKWARD = {**KEEP_LATEST, "null_keys": "keep", "deleted_when": "op = 'd'"}
AWKWARD_ROWS = (*ROWS, row(9, None, 2, 2), row(10, None, None, 9), row(11, 2, 9, 9, op="d"))


@pytest.mark.engines(*ENGINES)
def test_each_test_fails_on_its_own_fault(fleet, engine):
    fleet.add("sound_view", AWKWARD, rows=AWKWARD_ROWS)
    fleet.add("sound_table", AWKWARD, "dedup_table", rows=AWKWARD_ROWS)
    fleet.add("faulty", KEEP_LATEST)
    fleet.add("doubled", KEEP_LATEST, "dedup_table")
    for name in ("sound_view", "sound_table", "faulty"):
        fleet.attach(name)
    fleet.attach("doubled", "watermark_present", "no_backfill_blindness", "reconciles")
    fleet.attach("faulty", data_test("faulty", "duplicate_density", {}, "default_density"))
    # Four of eleven rows lose; the winning tombstone is not one of them.
    for name in ("sound_view", "sound_table"):
        fleet.attach(name, data_test(name, "duplicate_density", {"max_share": 0.36}, "tight"))
    fleet.project.dbt("run")

    for name in ("sound_view", "sound_table"):
        fleet.load(name, row(20, 4, 10, minutes_ago(5)))
    fleet.load("faulty", row(20, 9, 2, 11), row(21, 9, 10, 12))
    engine.query("delete from faulty_dup_live where _id = 4")
    fleet.hide("faulty", 8)
    engine.query("insert into doubled_dedup_covered_to select * from doubled_dedup_covered_to")

    assert failing(fleet.project.refused("test", "--store-failures")) == {
        "sound_view": {"tight"},
        "sound_table": {"tight"},
        "faulty": {"watermark_fresh", "no_backfill_blindness", "default_density", *ROW_TESTS},
        "doubled": {"watermark_present", "reconciles"},
    }
    for name in ("sound_view", "sound_table"):
        assert fleet.stored(f"{name}__tight", "losers, covered_rows") == [(4, 11)]
    assert fleet.stored("faulty__watermark_fresh", "model, covered_to, oldest_withheld, overdue_rows") == [
        ("faulty", day(10), day(11), 2)
    ]
    assert fleet.stored("faulty__no_backfill_blindness", "partition_start, blind_rows, lost_rows") == [
        (day(2), 1, 0)
    ]
    assert fleet.stored("faulty__one_survivor_per_key", "key_values, shown_rows") == [
        (f"{'K' if engine.name == 'snowflake' else 'k'} = 3", 2)
    ]
    assert fleet.stored("faulty__reconciles", "problem, lower(id_values)") == [
        ("a row is shown that is no winner in RAW", "_id = 4"),
        ("a winner is not shown", "_id = 8"),
    ]
    assert "doubled" in fleet.stored("doubled__watermark_present", "problem")[0][0]


def test_one_fault_trips_only_the_tests_that_it_concerns(fleet, engine):
    now = minutes_ago(5)
    faults = {
        "stale": (
            f"insert into stale_raw values (20, 9, 0, '{day(10)}', 'u', '{day(11)}')",
            {"watermark_fresh"},
        ),
        "unstamped": (
            f"insert into unstamped_raw values (20, 9, 0, '{day(10)}', 'u', null)",
            {"watermark_fresh"},
        ),
        "backfill": (
            f"insert into backfill_raw values (20, 9, 0, '{day(2)}', 'u', '{now}')",
            {"no_backfill_blindness"},
        ),
        "purged": ("delete from purged_raw where _id = 2", {"no_backfill_blindness", "reconciles"}),
        "late": (
            f"insert into late_raw values (20, 2, 0, '{day(2)}', 'u', '{day(3)}')",
            {"no_backfill_blindness", *ROW_TESTS},
        ),
        "emptied": ("delete from emptied_dup_hist", {"no_backfill_blindness", *ROW_TESTS}),
        "edited": ("update edited_raw set k = 9 where _id = 7", {"reconciles"}),
        "stale_table": (
            f"insert into stale_table_raw values (20, 9, 0, '{day(2)}', 'u', '{day(11)}')",
            {"watermark_fresh", "no_backfill_blindness"},
        ),
        "edited_table": ("update edited_table set op = null where _id = 8", {"reconciles"}),
    }
    for name in faults:
        fleet.add(name, materialized="dedup_table" if name.endswith("table") else "dedup_view")
        fleet.attach(name)
    fleet.attach("backfill", data_test("backfill", "no_backfill_blindness", {"grace": "1 hour"}, "graced"))
    fleet.attach("stale_table", data_test("stale_table", "duplicate_density", {}, "default_density"))
    fleet.project.dbt("run")
    for damage, _ in faults.values():
        engine.query(damage)

    outcome = fleet.project.refused("test")
    assert failing(outcome) == {name: tests for name, (_, tests) in faults.items()}

    ranks = re.compile(r"\bover\s*\(|\bqualify\b|\border\s+by\b", re.IGNORECASE)
    for test in TESTS:
        sent = [sql for sql in outcome.statements if re.search(rf"test\.shop\.\w+__{test}\b", sql)]
        assert any("dbt_internal_test" in sql for sql in sent)
        if test in ROUTINE or test == "reconciles":
            assert any(map(ranks.search, sent)) == (test == "reconciles"), test
    for name, result in outcome.nodes.items():
        assert not re.search(r"\n\s*\n\s*\n", result.node.compiled_code.strip()), name


def test_a_missing_part_is_a_failing_row_and_no_error(fleet, engine):
    everything = set(TESTS)
    expected = {
        "no_table": everything - {"no_backfill_blindness"},
        "no_live": everything - {"watermark_present", "watermark_fresh"},
        "no_ledger": everything - {"watermark_present"},
        "no_view": ROW_TESTS,
        "rekeyed": everything - {"watermark_present"},
        "retuned": set(),
        "no_row": {"watermark_present"},
        "null_row": {"watermark_present"},
        "unbuilt": everything,
    }
    for name in expected:
        fleet.add(name)
        fleet.attach(name, *(["watermark_present"] if name.endswith("_row") else []))
    fleet.project.dbt("run", "--exclude", "unbuilt")
    for relation in ("no_table_dedup_covered_to", "no_live_dup_live", "no_ledger_dedup_ledger", "no_view"):
        fleet.drop(relation)
    engine.query("delete from no_row_dedup_covered_to")
    engine.query("update null_row_dedup_covered_to set covered_to = null")
    fleet.define("rekeyed", {**KEEP_LATEST, "key": "no_such_column"})
    fleet.define("retuned", {**KEEP_LATEST, "live_window": "5 days"})

    assert failing(fleet.project.refused("test", "--store-failures")) == expected
    assert fleet.stored("no_live__reconciles", "problem") == [
        ("no_live_dup_live is missing. Run the model.",)
    ]
    assert "(key)" in fleet.stored("rekeyed__reconciles", "problem")[0][0]


@pytest.mark.engines(*ENGINES)
@pytest.mark.on_demand("snowflake")
def test_reconciles_counts_copies_and_lets_tied_rows_stand_in(fleet, engine):
    """Includes dbt-audit-helper 13: a comparison of sets misses a row that is shown twice."""
    columns = {**COLUMNS, "payload": "json"}
    tied = [row(1, 1, 1, 1, "a"), row(2, 1, 1, 1, "b"), row(3, 2, 9, 9, "a"), row(4, 2, 9, 9, "d")]
    loose = [row(5, None, 9, 9), row(5, None, 9, 9), row(6, 3, 9, 9)]
    rows = [(*values, '{"a": 1}') for values in tied + loose]
    fleet.add("tied", {**AWKWARD, "id": None}, "dedup_table", rows, columns)
    fleet.add(
        "twice", rows=[(*values, None if values[0] == 3 else "[1]") for values in ROWS], columns=columns
    )
    for name in ("tied", "twice"):
        fleet.attach(name, *ROW_TESTS)
    fleet.project.dbt("run")

    # Swap in the other of each tied pair. For key 2 that is the tombstone, or the row that it hid.
    engine.query("update tied set _id = 3 - _id, op = case op when 'a' then 'b' else 'a' end where k = 1")
    if engine.rows("tied where k = 2", "_id"):
        engine.query("delete from tied where k = 2")
    else:
        engine.query("insert into tied select tied_raw.*, _ingested_at from tied_raw where _id = 3")
    engine.query("insert into twice_raw select * from twice_raw where _id = 8")
    assert failing(fleet.project.refused("test")) == {"tied": set(), "twice": ROW_TESTS}

    engine.query("delete from tied where k = 1")
    engine.query("insert into tied select * from tied where k is null")
    engine.query("delete from tied where k = 3")
    engine.insert("tied", [(*row(6, 3, 9, 9), '{"a": 2}', day(9))])
    fleet.project.refused("test", "--store-failures", "--select", "tied__reconciles")
    assert set(fleet.stored("tied__reconciles", "lower(key_values), problem, shown_rows")) == {
        ("k = 1", "a winner is not shown", 0),
        ("k = 3", "a row is shown that is no winner in RAW", 1),
        ("k = 3", "a winner is not shown", 0),
        ("k = null", "a winner is shown too often", 4),
    }


@pytest.mark.engines("postgres")
def test_a_loader_may_keep_writing(fleet, engine):
    fleet.add("busy_view")
    fleet.add("busy_table", materialized="dedup_table")
    for name in fleet.settings:
        fleet.attach(name)
    fleet.project.dbt("run")

    loaded, done = [], threading.Event()

    def load():
        while not done.wait(0.02):
            loaded.append(row(100 + len(loaded), len(loaded) % 6, 10, minutes_ago(0)))
            for name in fleet.settings:
                fleet.load(name, loaded[-1])

    loader = threading.Thread(target=load)
    loader.start()
    try:
        outcome = fleet.project.attempt("test")
    finally:
        done.set()
        loader.join()
    assert failing(outcome) == {"busy_view": set(), "busy_table": set()}
    assert len(loaded) > 1


def test_a_bad_argument_is_named(fleet):
    fleet.add("orders")
    fleet.refuses(
        {
            "test_watermark_fresh(orders)": "the argument 'max_lag' is required",
            "test_watermark_fresh(orders, max_lag='2 huors')": "Did you mean 'hour'?",
            "test_no_backfill_blindness(orders, grace=60)": "'grace' must be a whole number and a unit",
            "test_duplicate_density(orders, max_share=5)": "must be a number from 0 to below 1",
            "test_duplicate_density(orders, max_share='5%')": "must be a number from 0 to below 1",
            "test_reconciles(orders, key='k')": "has no argument 'key'. It takes none.",
            "test_reconciles(orders, column_name='k')": "Attach it to the model",
        }
    )
    fleet.attach("orders", data_test("orders", "watermark_fresh", {"maxlag": "1 hour"}))
    message = "orders: the test watermark_fresh has no argument 'maxlag'. Did you mean 'max_lag'?"
    assert message in fleet.project.refused("parse").log


def test_an_edited_default_is_noticed(fleet):
    fleet.project.configure(vars={"shop": {"dedup_defaults": {"null_keys": "keep", "settle": "1 hour"}}})
    for name, settings in {"inherits": KEEP_LATEST, "overrides": AWKWARD}.items():
        fleet.add(name, settings)
        fleet.attach(name, "reconciles")
    fleet.project.dbt("run")
    fleet.project.configure(vars={"shop": {"dedup_defaults": {"settle": "2 hours"}}})
    outcome = fleet.project.refused("test", "--store-failures")
    assert failing(outcome) == {"inherits": {"reconciles"}, "overrides": set()}
    assert "(null_keys)" in fleet.stored("inherits__reconciles", "problem")[0][0]
