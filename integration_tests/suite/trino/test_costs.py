"""What runs and readers scan on Trino, and what the helpers leave in the lake."""

from pathlib import Path
from urllib.parse import urlparse

from harness.days import HISTORY, load_day
from harness.orders import KEEP_LATEST, SEAM_IN_KEY, model_sql
from suite.trino.support import ON_TRINO, tapped

pytestmark = ON_TRINO
DAYS, DAILY_ROWS = 60, 10_000


def days_sql(first, last):
    """Every hundredth row repeats the one before it."""
    return f"""
        select
            n as _id, serial * 7919 % 1000003 as k, date_add('day', day, timestamp '2024-01-01 00:00:00.000000') as event_at,
            to_hex(xxhash64(to_big_endian_64(n))) as payload,
            date_add('second', n % {DAILY_ROWS}, date_add('day', day, timestamp '2024-01-01 00:00:00.000000')) as _ingested_at
        from (
            select day, day * {DAILY_ROWS} + i as n, day * {DAILY_ROWS} + i - if(i % 100 = 1, 1, 0) as serial
            from unnest(sequence({first}, {last})) as days (day), unnest(sequence(0, {DAILY_ROWS - 1})) as lines (i)
        )
    """  # noqa: E501


def bytes_read(engine, query_id):
    """From all files, by Trino's statistics of the query."""
    statistics = engine.api(f"query/{query_id}")["queryStats"]
    return int(statistics["physicalInputDataSize"].removesuffix("B"))


def test_a_daily_run_and_a_filtered_read_skip_other_partitions(project, engine):
    engine.query(
        f"create table events with (partitioning = array['day(event_at)']) as {days_sql(0, DAYS - 1)}"
    )
    project.sources("events")
    settings = {**SEAM_IN_KEY, "live_window": "1 day", "count_rows": DAILY_ROWS, "scrub_rows": 1}
    for name, kind in [("shown", "dedup_view"), ("stored", "dedup_table")]:
        sql = "select * from {{ source('raw', 'events') }}"
        project.model(
            name, model_sql(settings, kind, sql, properties={"partitioning": "array['day(event_at)']"})
        )
    project.dbt("run")
    partition = engine.scalar('select avg(file_size_in_bytes) from "events$files"')

    def partitions_read(sql, expected):
        cursor = engine.connection.cursor().execute(sql)
        assert cursor.fetchall()[0][0] == expected
        return bytes_read(engine, cursor.query_id) / partition

    engine.query(f"insert into events {days_sql(DAYS, DAYS)}")
    scans = {}
    with tapped(lambda sql, send: scans.update({sql: bytes_read(engine, send(sql)) / partition})):
        project.dbt("run")
    assert 1 <= max(scans.values()) < DAYS / 4, max(scans, key=scans.get)

    winners = DAILY_ROWS * 99 // 100
    for name in ("shown", "stored"):
        count = f"select count(payload) from {name}"
        assert partitions_read(f"{count} where event_at = timestamp '2024-01-20 00:00:00'", winners) < 2
        assert partitions_read(count, (DAYS + 1) * winners) > DAYS * 0.9


def files_of(engine, table):
    """All but Iceberg's log of earlier metadata, of which it keeps 100 versions, and the checksum files."""
    folder = Path(
        urlparse(engine.scalar(f'select max(manifest_list) from "{table}$snapshots"')).path
    ).parents[1]
    files = [file for file in folder.rglob("[!.]*") if file.is_file()]
    return [file for file in files if not file.name.endswith(".metadata.json")]


def test_upkeep_that_fails_does_not_swallow_a_warning(orders, project, engine):
    orders.load(*HISTORY)
    orders.model("x", KEEP_LATEST, "dedup_table")
    orders.run()
    for _ in range(12):
        engine.query("update x_dedup_ledger set holder = holder")
    engine.query("delete from orders_raw where _id = 2")

    outcome = project.refused("run", "--vars", "{dedup_snapshot_retention: 1 hour}")
    assert "minimum retention" in outcome.message("x")
    assert "RAW changed at or below the watermark" in outcome.log
    assert "compacted" in orders.run().said("x")


def test_the_helpers_do_not_pile_up_files_and_snapshots(orders, project, engine):
    helpers = [f"x_{name}" for name in ("dedup_ledger", "dedup_covered_to", "dup_hist", "dup_live")]
    floors = {f"lake.{name}_min_retention": "0s" for name in ("expire_snapshots", "remove_orphan_files")}
    project.connect_with(session_properties=floors)
    orders.load(*HISTORY)
    orders.model("x", KEEP_LATEST)
    orders.run()

    def size():
        snapshots = sum(engine.scalar(f'select count(*) from "{table}$snapshots"') for table in helpers)
        return snapshots, sum(len(files_of(engine, table)) for table in helpers)

    compactions = []  # the size before and after each
    for number in range(11, 20):
        load_day(orders, number)
        before = size()
        if "compacted" in orders.run("--vars", "{dedup_snapshot_retention: 0 seconds}").said("x"):
            compactions.append((before, size()))
        if len(compactions) == 2:
            break

    (_, (_, first_files)), ((_, piled_files), (_, second_files)) = compactions
    assert [snapshots for _, (snapshots, _) in compactions] == [len(helpers)] * 2
    # The last snapshot has a manifest for each one that the compaction emptied.
    assert second_files <= 1.2 * first_files and second_files < piled_files, compactions
    assert "rebuilding" not in orders.run().log
