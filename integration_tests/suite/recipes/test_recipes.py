"""Each model of docs/recipes.md, on rows of its loader's shape."""

import os
import re
from pathlib import Path

import pytest
import tomllib

from harness.pages import Page
from harness.speed import quick_dbt
from suite.recipes.page import MODELS, PAGE, at, just_now, variant

pytestmark = pytest.mark.engines("duckdb", "postgres")

KAFKA = {"kafka_partition": "integer", "kafka_offset": "bigint", "pushed_at": "timestamptz"}
AIRBYTE = {"_airbyte_raw_id": "varchar", "_airbyte_extracted_at": "timestamptz", "account_id": "integer"}


@pytest.fixture(autouse=True)
def quickly():
    with quick_dbt():
        yield


def install(project, *names, **tables):
    for table, columns in tables.items():
        project.engine.create(table, columns)
    project.sources(*tables)
    for name in names:
        project.model(name, MODELS[name])


def run(project):
    """A loader that keeps to its recipe gives no cause for a warning."""
    outcome = project.dbt("run")
    assert "RAW changed" not in outcome.log
    return outcome


def shown(project, name, columns):
    return sorted(project.engine.rows(name, columns))


def test_every_model_on_the_page_is_run_here():
    calls = re.findall(r'install\(\s*project,((?:\s*"\w+",?)+)', Path(__file__).read_text())
    assert set(MODELS) == set(re.findall(r"\w+", " ".join(calls)))


def test_snowpipe_loads_a_file_again_and_commits_out_of_order(project, engine):
    metadata = {"file_name": "varchar", "file_row": "bigint", "scanned_at": "timestamptz"}
    install(
        project, "snowpipe_events", events={**metadata, "event_id": "integer", "occurred_at": "timestamptz"}
    )
    slow_scan = just_now()
    engine.insert("events", [("a.csv", 1, at(2), 1, at(1)), ("a.csv", 2, at(2), 2, at(1))])
    engine.insert("events", [("b.csv", 1, at(20), 3, at(20)), ("fast.csv", 1, just_now(), 4, at(20))])
    run(project)

    engine.insert("events", [("a.csv", 1, at(21), 1, at(1)), ("a.csv", 2, at(21), 2, at(1))])
    engine.insert("events", [("c.csv", 1, at(21), 3, at(20)), ("slow.csv", 1, slow_scan, 4, at(20))])
    run(project)

    assert shown(project, "snowpipe_events", "event_id, file_name, scanned_at") == [
        (1, "a.csv", at(2)),
        (2, "a.csv", at(2)),
        (3, "b.csv", at(20)),
    ]


def test_kafka_delivers_an_offset_twice(project, engine):
    """snowflake-kafka-connector 1540: one row, or a refusal, and never none."""
    install(project, "kafka_messages", messages={**KAFKA, "body": "varchar"})
    whole_id = "['kafka_partition', 'kafka_offset', 'pushed_at']"
    project.model("short_id", variant("kafka_messages", (whole_id, "['kafka_partition', 'kafka_offset']")))
    project.model("no_id", variant("kafka_messages", (whole_id, "none"), ("dedup_view", "dedup_table")))
    engine.insert("messages", [(0, 9, at(1), "first"), (1, 9, at(1), "other partition")])
    run(project)
    once = [(0, 9, "first"), (1, 9, "other partition")]

    def refused():
        outcome = project.refused("run")
        for name in outcome.nodes:
            assert shown(project, name, "kafka_partition, kafka_offset, body") == once, name
        failed = {name for name in outcome.nodes if outcome.status(name) != "success"}
        for name in failed:
            assert all(word in outcome.message(name) for word in ("kafka_offset = 9", "'id'", "dedup_table"))
        return failed

    engine.insert("messages", [(0, 9, at(2), "again")])
    assert refused() == {"short_id"}

    engine.insert("messages", [(0, 9, at(3), "twin"), (0, 9, at(3), "twin")])
    assert refused() == {"short_id", "kafka_messages"}


def test_debezium_replays_a_change_from_before_a_delete(project, engine):
    """ClickHouse 49685: version 1, tombstone 3, a late version 2, and then version 4."""
    changes = {
        **KAFKA,
        "customer_id": "integer",
        "plan": "varchar",
        "__lsn": "varchar",
        "__deleted": "varchar",
    }
    install(project, "debezium_customers", customer_changes=changes)
    project.model("stored", variant("debezium_customers", ("dedup_view", "dedup_table")))

    def deliver(*events):
        engine.insert("customer_changes", [(0, *event) for event in events])
        run(project)
        assert shown(project, "stored", "*") == shown(project, "debezium_customers", "*")
        return shown(project, "debezium_customers", "customer_id, plan")

    # As text, the position 8 would come after 10.
    assert deliver(
        (0, at(1), 1, "version 1", "8", "false"),
        (1, at(1), 2, "positioned", "7", "false"),
        (2, at(2), 1, None, "10", "true"),
    ) == [(2, "positioned")]
    assert deliver(
        (3, at(15), 1, "version 2", "9", "false"),
        (4, at(15), 2, "no position", None, "false"),
    ) == [(2, "positioned")]
    assert deliver((5, at(30), 1, "version 4", "11", "false")) == [(1, "version 4"), (2, "positioned")]

    project.write("tests/placeholder.sql", PAGE.tests["no_debezium_placeholder"])
    project.dbt("test")
    deliver((6, at(31), 1, "__debezium_unavailable_value", "12", "false"))
    assert project.refused("test").nodes["placeholder"].failures == 1

    [fill] = re.findall(r"`('fill': .*?)`", PAGE.text)
    filling = variant("debezium_customers", ("dedup_view", "dedup_table"), ("'key':", f"{fill}, 'key':"))
    project.model("stored", filling)
    project.dbt("run", "--select", "stored")
    assert shown(project, "stored", "customer_id, plan") == [(1, "version 4"), (2, "positioned")]


def test_airbyte_repeats_records_and_is_in_the_middle_of_a_sync(project, engine):
    install(project, "airbyte_accounts", accounts={**AIRBYTE, "updated_at": "timestamptz"})
    engine.insert("accounts", [("a", at(3), 1, at(1)), ("b", at(3), 2, at(2))])
    run(project)

    engine.insert("accounts", [("c", at(20), 1, at(19)), ("d", at(20), 2, at(2)), ("e", at(21), 1, at(1))])
    engine.insert("accounts", [("f", just_now(), 1, at(25))])
    run(project)

    assert shown(project, "airbyte_accounts", "account_id, _airbyte_raw_id") == [(1, "c"), (2, "d")]


def test_airbyte_cdc_deletes_with_only_a_key(project, engine):
    cdc = {"updated_at": "timestamptz", "_ab_cdc_lsn": "bigint", "_ab_cdc_deleted_at": "varchar"}
    install(project, "airbyte_cdc_accounts", cdc_accounts={**AIRBYTE, **cdc})
    engine.insert("cdc_accounts", [("a", at(3), 1, at(1), 5, None), ("b", at(3), 2, at(2), 6, None)])
    engine.insert("cdc_accounts", [("c", at(20), 1, None, 7, "2024-01-19T00:00:00Z")])
    engine.insert("cdc_accounts", [("d", at(21), 1, at(1), 5, None)])
    run(project)

    assert shown(project, "airbyte_cdc_accounts", "account_id, _airbyte_raw_id") == [(2, "b")]

    # An insert and its delete at one position, and then two updates at one.
    project.yaml(
        "models/x.yml",
        {"models": [{"name": "airbyte_cdc_accounts", "data_tests": ["dbt_dedup.no_arbitrary_winner"]}]},
    )
    engine.insert(
        "cdc_accounts", [("e", at(22), 3, at(22), 8, None), ("f", at(22), 3, None, 8, "2024-01-22T00:00:00Z")]
    )
    project.dbt("build")
    assert shown(project, "airbyte_cdc_accounts", "account_id") == [(2,)]
    engine.insert("cdc_accounts", [("g", at(23), 2, at(22), 9, None), ("h", at(23), 2, at(23), 9, None)])
    assert "Got 1 result" in project.refused("build").log


def test_dlt_finishes_an_earlier_load_after_a_later_one(project, engine):
    install(
        project,
        "dlt_tickets",
        tickets={
            "_dlt_id": "varchar",
            "_dlt_load_id": "varchar",
            "ticket_id": "integer",
            "updated_at": "date",
        },
        _dlt_loads={"load_id": "varchar", "status": "bigint", "inserted_at": "timestamptz"},
    )
    first, slow, last, abandoned = "1704100000.1", "1704200000.2", "1704300000.3", "1704400000.4"
    engine.insert("tickets", [("a", first, 1, "2024-01-01"), ("b", slow, 1, "2024-01-02")])
    engine.insert("tickets", [("c", last, 2, "2024-01-03"), ("d", abandoned, 2, "2024-01-04")])
    engine.insert("_dlt_loads", [(first, 0, at(1, 12)), (last, 0, at(3, 18))])
    run(project)
    assert shown(project, "dlt_tickets", "ticket_id, _dlt_id") == [(1, "a"), (2, "c")]

    engine.insert("_dlt_loads", [(slow, 0, at(20))])
    run(project)
    assert shown(project, "dlt_tickets", "ticket_id, _dlt_id") == [(1, "b"), (2, "c")]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("as_arrow", [False, True], ids=["dicts", "arrow"])
def test_the_real_dlt_and_a_mart_that_starts_empty(project, engine, tmp_path, monkeypatch, as_arrow):
    monkeypatch.setenv("RUNTIME__DLTHUB_TELEMETRY", "false")
    monkeypatch.setenv("DLT_DATA_DIR", str(tmp_path))
    [settings] = PAGE.blocks("toml")
    for name, value in tomllib.loads(settings)["normalize"]["parquet_normalizer"].items():
        monkeypatch.setenv(f"NORMALIZE__PARQUET_NORMALIZER__{name.upper()}", str(value))
    import dlt
    import pyarrow

    def load(*tickets):
        rows = [{"ticket_id": id, "updated_at": at(day)} for id, day in tickets]
        destination = dlt.destinations.duckdb(engine.connection.cursor())
        pipeline = dlt.pipeline("tickets", destination=destination, dataset_name=engine.schema)
        pipeline.run(pyarrow.Table.from_pylist(rows) if as_arrow else rows, table_name="tickets")

    install(project, "dlt_tickets")
    project.sources("tickets", "_dlt_loads")
    mart = Page("downstream.md").models["order_mart"]
    project.model("mart", mart.replace("order_id", "ticket_id").replace("'orders'", "'dlt_tickets'"))
    load((1, 1), (2, 1), (2, 1))
    assert "3 younger than settle" in project.dbt("run").log
    assert shown(project, "mart", "ticket_id") == []

    load((1, 5), (3, 1))
    project.model("dlt_tickets", variant("dlt_tickets", ("1 minute", "0 seconds")))
    run(project)
    assert shown(project, "mart", "ticket_id, updated_at") == [(1, at(5)), (2, at(1)), (3, at(1))]


@pytest.mark.engines("duckdb")
def test_parquet_files_repeat_events_and_one_is_too_new(project, engine, tmp_path):
    def write(name, written_at, *events):
        file = tmp_path / f"{name}.parquet"
        engine.query(f"copy (select unnest({list(events)}) as event_id, '{name}' as batch) to '{file}'")
        os.utime(file, (written_at.timestamp(),) * 2)

    install(project, "parquet_events", unused={"n": "integer"})
    project.configure(vars={"events_folder": str(tmp_path)})
    write("b", at(1), 1, 2, 2)
    run(project)
    write("a", at(20), 2, 3)
    write("c", just_now(), 4)
    assert shown(project, "parquet_events", "event_id, batch") == [(1, "b"), (2, "b")]
    run(project)
    assert shown(project, "parquet_events", "event_id, batch") == [(1, "b"), (2, "b"), (3, "a")]


def test_full_syncs_drop_an_account_by_leaving_it_out(project, engine):
    """meltano/sdk 1787: the last row of the second sync comes nine seconds after the others."""
    syncs = {"account_id": "integer", "sync_id": "bigint", "loaded_at": "timestamptz"}
    install(project, "current_accounts", account_syncs=syncs)
    engine.insert("account_syncs", [(1, 1, at(1)), (2, 1, at(1))])
    run(project)
    engine.insert("account_syncs", [(1, 2, at(2)), (3, 2, at(2)), (4, 2, at(2).replace(second=9))])

    # The third sync is still being loaded, so it deletes nothing yet.
    engine.insert("account_syncs", [(1, 3, at(3)), (3, 3, just_now())])
    run(project)
    assert shown(project, "current_accounts", "account_id, sync_id") == [(1, 3), (3, 2), (4, 2)]
