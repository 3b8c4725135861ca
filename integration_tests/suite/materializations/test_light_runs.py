"""Between two audits a run ranks only the keys of the new rows. Whatever is unusual makes it an audit."""

import re

import pytest

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, NO_TRANSACTIONS, SEAM_IN_KEY, day
from suite.retention.support import KEEP, ago, remembered

LIGHT = {"audit_every": "1 day"}
TOMBSTONES = {**KEEP_LATEST, "order_by": "version desc", "deleted_when": "op = 'd'", "null_keys": "keep"}
RULES = {"first": KEEP_FIRST, "tombstones": TOMBSTONES, "inside": SEAM_IN_KEY}
# Keys 1 and 2 are frozen, and the seam is day 8. Ids 4 to 6 are in the tail.
ROWS = [(1, 1, 1, 1), (1, 1, 2, 2), (2, 2, 2, 5), (8, 9, 9, 1), (8, 9, 9.5, 2), (9, 10, 10, 1)]
TESTS = ["watermark_present", "no_backfill_blindness", "one_survivor_per_key", "reconciles"]


def build(orders, rules=None):
    for materialized in ("dedup_view", "dedup_table"):
        for name, settings in (rules or {"latest": KEEP_LATEST}).items():
            orders.model(f"{materialized}_{name}", {**settings, **LIGHT}, materialized)
    orders.load(*ROWS)
    assert reasons(orders, orders.run()) == {"it was built afresh"}


def reasons(orders, outcome):
    """Why the models audited, by their closing lines. A light run gives "light"."""
    closing = r"Audited now, because (.*)|A (light) run: the last audit was at \d{4}-.* UTC"
    return {"".join(re.search(closing, outcome.said(name)).groups("")) for name in orders.settings}


def age_the_audit(orders, when="2020-01-01"):
    for name in orders.settings:
        orders.engine.query(
            f"update {name}_dedup_ledger set checked_at = date '{when}' where entry = 'model'"
        )


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
def test_light_runs_show_the_winners_and_the_audit_finds_nothing_amiss(orders, project):
    build(orders, RULES)
    tests = [f"dbt_dedup.{name}" for name in TESTS]
    checked = ["dedup_view_tombstones", "dedup_table_tombstones"]
    project.yaml("models/x.yml", {"models": [{"name": name, "data_tests": tests} for name in checked]})
    for load in [
        [(1, 11, 11, 3), (2, 11, 11, 1), (8, 9, 11, 9, "d"), (None, 11, 11), (None, 11, 11), (7, None, 11)],
        [(1, 11, 12, 4), (8, 20, 20, 3), (7, None, 20, 1), (7, 20, 20, 1), (None, 11, 20)],
    ]:
        orders.load(*load)
        assert reasons(orders, orders.run("--warn-error")) == {"light"}
    assert {orders.seam(name) for name in orders.settings} == {day(8)}
    project.dbt("test")

    age_the_audit(orders)
    outcome = orders.run("--warn-error")
    assert reasons(orders, outcome) == {"it was due"}
    assert "0 repaired" in outcome.said("dedup_view_first")
    assert {orders.seam(name) for name in orders.settings} == {day(18)}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (
            "insert into orders_raw values (50, 1, 0, '2024-01-01', 'u', '2024-01-03')",
            "number of covered rows",
        ),
        ("delete from orders_raw where _id = 5", "number of covered rows"),
        ("insert into orders_raw values (50, 1, 0, '2024-01-01', 'u', '2024-01-11')", "frozen history"),
        ("update {name}_dedup_covered_to set covered_to = date '2024-01-02'", "a helper"),
        ("update {name}_dedup_ledger set writing = true where entry = 'model'", "did not finish"),
        ("create table {name}_dedup_stage as select 1 as left_over", "did not finish"),
        ("update {name}_dedup_ledger set checked_at = date '2999-01-01' where entry = 'model'", "it was due"),
    ],
)
def test_what_is_unusual_makes_it_an_audit(orders, engine, fault, reason):
    build(orders)
    for statement in {fault.format(name=name) for name in orders.settings}:
        engine.query(statement)
    orders.load((9, 11, 11))
    [found] = reasons(orders, orders.run())
    assert reason in found
    assert reasons(orders, orders.run("--warn-error")) == {"light"}


def test_so_do_a_changed_setting_and_a_live_set_that_has_lost_a_row(orders, engine):
    build(orders)
    engine.query("delete from dedup_view_latest_dup_live")
    orders.model("dedup_table_latest", {**KEEP_LATEST, **LIGHT, "live_window": "1 day"}, "dedup_table")
    assert reasons(orders, orders.run()) == {
        "a helper is not as the last run left it",
        "its settings or its columns have changed",
    }


def test_an_edit_in_place_waits_for_the_audit(orders, project, engine):
    build(orders)
    engine.query("update orders_raw set k = 9 where _id = 5")
    orders.load((3, 11, 11))
    assert reasons(orders, project.dbt("run")) == {"light"}
    assert orders.ids("dedup_table_latest") == [2, 3, 5, 6, 7]
    age_the_audit(orders)
    orders.run()
    assert orders.ids("dedup_table_latest") == [2, 3, 4, 6, 7]


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize(
    "rows",
    [[(5, 11, 11, 0, "u", 1)], [(5, 11, 11, 0, "u", 4)], [(9, 11, 11), (5, 11, 11, 0, "u", 6)]],
    ids=["a frozen loser", "a live loser", "a new loser"],
)
def test_a_new_row_with_the_id_of_a_loser_fails_the_insert(orders, project, rows):
    orders.model("x", {**KEEP_LATEST, **LIGHT})
    orders.load(*ROWS)
    orders.run()
    orders.load(*rows)
    assert "the id (_id) is repeated in raw, or" in project.refused("run").message("x").lower()
    assert orders.ids("x") == [2, 3, 5, 6]
    assert "Example" in project.refused("run-operation", "dedup_repair", "--args", "{model: x}").log


@pytest.mark.parametrize("column", ["_id", "_ingested_at"])
def test_a_new_row_without_an_id_or_a_stamp_is_refused(orders, project, engine, column):
    orders.model("x", {**KEEP_LATEST, **LIGHT})
    orders.load(*ROWS)
    orders.run()
    orders.load((9, 11, 11))
    engine.query(f"update orders_raw set {column} = null where _id = 7")
    assert "a NULL id or ingested_at" in project.refused("run").message("x")


@pytest.mark.engines(*ENGINES)
def test_kept_rows_outlive_a_purge_between_light_runs(orders, project, engine):
    orders.model("x", {**KEEP, **LIGHT, "silence": "old_watermark"}, "dedup_table")
    orders.load((1, 1, ago(60), 1), (2, 1, ago(60), 1))
    project.dbt("run")
    orders.load((2, 1, ago(50), 9, "d"), (3, 1, ago(50), 1))
    assert reasons(orders, project.dbt("run")) == {"light"}
    engine.query("delete from orders_raw")
    assert "4 rows were purged" in project.dbt("--warn-error", "run").log
    orders.load((2, 1, ago(1), 5), (3, 1, ago(1), 2))
    assert reasons(orders, project.dbt("--warn-error", "run")) == {"light"}
    assert orders.ids("x") == remembered(orders, KEEP) == [1, 6]


def test_a_light_run_sends_eight_statements_or_four(orders):
    build(orders, {"outside": KEEP_LATEST, "inside": SEAM_IN_KEY})
    for load, most in [((), 4), (((9, 10, 11), (11, 11, 11)), 8)]:
        orders.load(*load)
        outcome = orders.run()
        for name in orders.settings:
            requests = [re.sub(r"^/\*.*?\*/", "", sql) for sql in outcome.statements if f'.{name}"}}' in sql]
            # The adapter asks for its constraints once a command, on behalf of the first model.
            requests = [sql for sql in requests if "duckdb_constraints()" not in sql]
            sent = [s for sql in requests for s in sql.split(";\n") if s.strip() not in ("BEGIN", "COMMIT")]
            assert 3 < len(sent) <= most, (name, sent)


def test_the_status_says_when_the_last_audit_was(orders, project):
    orders.model("always", KEEP_LATEST)
    orders.model("seldom", {**KEEP_LATEST, **LIGHT})
    orders.load(*ROWS)
    orders.run()
    age_the_audit(orders)
    orders.run("--select", "always")
    audits = re.findall(r"last audit: +(\d+)-", project.dbt("run-operation", "dedup_status").log)
    assert int(audits[0]) > 2020 and audits[1] == "2020"


def test_a_bad_audit_every_is_named(orders, project):
    orders.model("x", {**KEEP_LATEST, "audit_every": "daily"})
    assert "'audit_every' must be a whole number and a unit" in project.refused("run").message("x")
