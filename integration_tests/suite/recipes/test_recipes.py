"""The models of docs/recipes.md for files, messages and whole syncs, on rows of each loader's shape."""

import os

import pytest
import tomllib

from harness.pages import Page
from suite.recipes.page import PAGE, at, install, just_now, run, shown, variant

pytestmark = pytest.mark.engines("duckdb", "postgres")


def test_snowpipe_loads_a_file_again_and_commits_out_of_order(project, engine):
    install(project, "snowpipe_events")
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
    install(project, "kafka_messages")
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


def test_dlt_finishes_an_earlier_load_after_a_later_one(project, engine):
    install(project, "dlt_tickets")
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

    project.model("dlt_tickets", PAGE.models["dlt_tickets"])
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

    install(project, "parquet_events")
    project.configure(vars={"events_folder": str(tmp_path)})
    write("b", at(1), 1, 2, 2)
    run(project)
    write("a", at(20), 2, 3)
    write("c", just_now(), 4)
    assert shown(project, "parquet_events", "event_id, batch") == [(1, "b"), (2, "b")]
    run(project)
    assert shown(project, "parquet_events", "event_id, batch") == [(1, "b"), (2, "b"), (3, "a")]


@pytest.mark.engines("duckdb")
def test_a_later_parquet_file_has_decimals_and_a_new_column(project, engine, tmp_path):
    """duckdb 17126."""
    install(project, "parquet_events")
    project.model("hidden", "{{ dbt_dedup.duplicates(ref('parquet_events')) }}")
    project.configure(vars={"events_folder": str(tmp_path)})
    for day, rows in [
        (1, "1 as event_id, 5 as amount"),
        (2, "unnest([1, 2]) as event_id, 19.99 as amount, 'x' as note"),
    ]:
        engine.query(f"copy (select {rows}) to '{tmp_path}/{day}.parquet'")
        os.utime(tmp_path / f"{day}.parquet", (at(day).timestamp(),) * 2)
        run(project)
    assert shown(project, "parquet_events", "event_id, amount::varchar, note") == [
        (1, "5.00", None),
        (2, "19.99", "x"),
    ]
    assert shown(project, "hidden", "filename") == [(f"{tmp_path}/2.parquet",)]


def test_full_syncs_drop_an_account_by_leaving_it_out(project, engine):
    """meltano/sdk 1787: the last row of the second sync comes nine seconds after the others."""
    install(project, "current_accounts")
    engine.insert("account_syncs", [(1, 1, at(1)), (2, 1, at(1))])
    run(project)
    engine.insert("account_syncs", [(1, 2, at(2)), (3, 2, at(2)), (4, 2, at(2).replace(second=9))])

    # The third sync is still being loaded, so it deletes nothing yet.
    engine.insert("account_syncs", [(1, 3, at(3)), (3, 3, just_now())])
    run(project)
    assert shown(project, "current_accounts", "account_id, sync_id") == [(1, 3), (3, 2), (4, 2)]
