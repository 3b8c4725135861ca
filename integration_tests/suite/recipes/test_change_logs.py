"""The models of docs/recipes.md for loaders that send changes."""

import datetime as dt
import re

import pytest

from suite.recipes.page import PAGE, at, install, just_now, run, shown, variant

pytestmark = pytest.mark.engines("duckdb", "postgres")


def attach_the_test_of_ties(project, name):
    project.yaml(
        "models/x.yml", {"models": [{"name": name, "data_tests": ["dbt_dedup.no_arbitrary_winner"]}]}
    )


def deliver(project, *events):
    project.engine.insert("customer_changes", [(0, *event) for event in events])
    project.dbt("--warn-error", "run")
    return shown(project, "debezium_customers", "customer_id, plan")


def test_debezium_replays_a_change_from_before_a_delete(project):
    """ClickHouse 49685: version 1, tombstone 3, a late version 2, and then version 4."""
    install(project, "debezium_customers")

    # As text, the position 8 would come after 10.
    first = [(0, at(1), 1, "version 1", "8", "false"), (1, at(1), 2, "other", "7", "false")]
    assert deliver(project, *first, (2, at(2), 1, None, "10", "true")) == [(2, "other")]
    assert deliver(project, (3, at(15), 1, "version 2", "9", "false")) == [(2, "other")]
    assert deliver(project, (5, at(30), 1, "version 4", "11", "false")) == [(1, "version 4"), (2, "other")]

    project.write("tests/placeholder.sql", PAGE.tests["no_debezium_placeholder"])
    project.dbt("test")
    deliver(project, (6, at(31), 1, "__debezium_unavailable_value", "12", "false"))
    assert project.refused("test").nodes["placeholder"].failures == 1

    [fill] = re.findall(r"`('fill': .*?)`", PAGE.text)
    project.model("debezium_customers", variant("debezium_customers", ("'key':", f"{fill}, 'key':")))
    assert deliver(project) == [(1, "version 4"), (2, "other")]


def test_debezium_takes_an_incremental_snapshot_after_a_gap(project):
    """debezium 3765: its events have no position."""
    install(project, "debezium_customers")
    old = (1, "old", "8", "false")
    assert deliver(project, (0, at(1), *old), (1, at(1), 2, None, "9", "true")) == [(1, "old")]

    snapshot = [(2, at(2), 1, "new", None, "false"), (3, at(2), 2, "back", None, "false")]
    assert deliver(project, *snapshot) == [(1, "new"), (2, "back")]
    assert deliver(project, (4, at(3), *old), (5, at(3), 2, "later", "20", "false")) == [
        (1, "new"),
        (2, "later"),
    ]


def airbyte(raw_id, extracted_at, *values, generation=0):
    return raw_id, extracted_at, generation, "{}", *values


def test_airbyte_repeats_records_and_is_in_the_middle_of_a_sync(project, engine):
    install(project, "airbyte_accounts")
    engine.insert("accounts", [airbyte("a", at(3), 1, at(1)), airbyte("b", at(3), 2, at(2))])
    run(project)

    later = [
        ("c", at(20), 1, at(19)),
        ("d", at(20), 2, at(2)),
        ("e", at(21), 1, at(1)),
        ("f", just_now(), 1, at(25)),
    ]
    engine.insert("accounts", [airbyte(*record) for record in later])
    engine.query("alter table accounts add column region varchar default 'north'")
    run(project)

    found = shown(project, "airbyte_accounts", "account_id, _airbyte_raw_id, region")
    assert found == [(1, "c", "north"), (2, "d", "north")]


def test_airbyte_cdc_deletes_with_only_a_key_and_takes_a_new_snapshot(project, engine):
    def sync(*records, generation=0):
        engine.insert("cdc_accounts", [airbyte(*record, generation=generation) for record in records])
        run(project)
        return shown(project, "airbyte_cdc_accounts", "account_id, _airbyte_raw_id")

    install(project, "airbyte_cdc_accounts")
    sync(("a", at(3), 1, at(1), 5, None), ("b", at(3), 2, at(2), 6, None), ("c", at(3), 3, at(2), 7, None))
    assert sync(("d", at(20), 1, None, 8, "2024-01-19"), ("e", at(21), 1, at(1), 5, None)) == [
        (2, "b"),
        (3, "c"),
    ]
    snapshot = [("f", at(25), 1, at(24), None, None), ("g", at(25), 2, at(24), None, None)]
    assert sync(*snapshot, generation=1) == [(1, "f"), (2, "g")]


def test_airbyte_cdc_deletes_and_inserts_in_one_commit(project, engine):
    """delta 1500: the row where the loader's columns can tell, and otherwise a test that fails."""
    install(project, "airbyte_cdc_accounts")
    attach_the_test_of_ties(project, "airbyte_cdc_accounts")
    engine.insert(
        "cdc_accounts",
        [airbyte("a", at(3), 1, None, 5, "2024-01-02"), airbyte("b", at(3), 1, at(2), 5, None)],
    )
    assert "Got 1 result" in project.refused("build").log

    engine.query("alter table cdc_accounts add column _ab_cdc_cursor bigint")
    engine.query("update cdc_accounts set _ab_cdc_cursor = case when _airbyte_raw_id = 'a' then 1 else 2 end")
    project.model("airbyte_cdc_accounts", variant("airbyte_cdc_accounts", ("_ab_cdc_lsn", "_ab_cdc_cursor")))
    project.dbt("build")
    assert shown(project, "airbyte_cdc_accounts", "_airbyte_raw_id") == [("b",)]


def test_dms_changes_rows_during_its_full_load_and_within_one_commit(project, engine):
    def change(op, second, number, *values):
        return op, f"2024-01-01 00:00:{second:02}.000000", f"{number:035}" if number else "", *values

    install(project, "dms_products")
    attach_the_test_of_ties(project, "dms_products")
    engine.insert("products", [change("U", 5, 1, 1, "changed", at(1)), change("D", 6, 2, 2, None, at(1))])
    engine.insert("products", [change("I", 0, None, product, "full load", at(2)) for product in (1, 2, 3, 4)])
    commit = [
        ("D", 9, 9, 3, None),
        ("I", 9, 10, 3, "again"),
        ("U", 9, 11, 4, "first"),
        ("U", 9, 12, 4, "second"),
    ]
    engine.insert("products", [change(*values, at(3)) for values in commit * 2])
    project.dbt("build")
    assert shown(project, "dms_products", "product_id, name") == [(1, "changed"), (3, "again"), (4, "second")]

    engine.insert("products", [change("I", 30, None, 1, "reloaded", at(4))])
    project.dbt("build")
    assert shown(project, "dms_products", "product_id, name")[0] == (1, "reloaded")


def test_singer_sends_several_states_in_one_millisecond(project, engine):
    def sync(day, *records, version=1):
        for number, (user, name) in enumerate(records):
            received = at(day) + dt.timedelta(microseconds=number)
            engine.insert(
                "users", [(user, name, day, version, at(day), received, at(day), None if name else received)]
            )
        project.dbt("build")
        return shown(project, "singer_users", "user_id, name")

    install(project, "singer_users")
    attach_the_test_of_ties(project, "singer_users")
    states = [(1, "a"), (1, "b"), (2, "a"), (2, None), (3, None), (3, "again")]
    assert sync(1, *states) == [(1, "b"), (3, "again")]
    project.model(
        "singer_users", variant("singer_users", ("'key':", "'generation': '_sdc_table_version', 'key':"))
    )
    assert sync(2, (1, "c"), version=2) == [(1, "c")]


def test_one_event_changes_a_key(project, engine):
    """pipelinewise-tap-postgres 92."""
    install(project, "renumbered_accounts")
    engine.insert(
        "account_changes", [(5, None, "Ann", 1, "insert", at(1)), (6, 6, "Bob", 2, "update", at(1))]
    )
    run(project)
    engine.insert("account_changes", [(10, 5, "Ann", 3, "update", at(2))])
    run(project)
    assert shown(project, "renumbered_accounts", "account_id, name") == [(6, "Bob"), (10, "Ann")]
