"""Roles, concurrent readers and overlapping runs, on a real Postgres server."""

import random
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import psycopg2
import pytest
from dbt.adapters.postgres import PostgresConnectionManager

from harness import oracle
from harness.orders import COLUMNS, KEEP_FIRST, KEEP_LATEST, day

pytestmark = pytest.mark.engines("postgres")


@pytest.fixture
def reader(engine):
    engine.query(f"create role reader login; grant usage on schema {engine.schema} to reader")
    connection = engine.connect("reader")
    yield connection.cursor()
    connection.close()
    engine.query("drop owned by reader; drop role reader")


@pytest.mark.parametrize("materialized", ["dedup_view", "dedup_table"])
def test_a_grant_on_the_model_alone_is_enough(orders, reader, materialized):
    orders.model("x", KEEP_LATEST, materialized, grants={"select": ["reader"]})
    orders.load((1, 1, 1), (1, 2, 2), (2, 10, 10))
    for flags in ([], [], ["--full-refresh"]):
        orders.run(*flags)
        reader.execute("select _id from x order by _id")
        assert reader.fetchall() == [(2,), (3,)]
    for other in ("orders_raw", "x_dedup_covered_to", "x_dedup_ledger"):
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            reader.execute(f"select * from {other}")

    orders.model("x", KEEP_LATEST, materialized, grants={"select": []})
    orders.run()
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        reader.execute("select * from x")


@pytest.mark.slow
def test_a_reader_never_sees_a_wrong_result_during_fifty_runs(orders, project, engine):
    """Each load holds a new key, so an answer shows its own watermark."""
    dice = random.Random(50)
    rules = [{**KEEP_LATEST, "batch_rows": 8}, {**KEEP_FIRST, "batch_rows": 40}]
    rule_changes_at = 25
    answers, errors, stop = [], [], threading.Event()

    def read():
        connection = engine.connect()
        with connection.cursor() as cursor:
            while not stop.wait(0.005):
                try:
                    cursor.execute("select _id, _ingested_at from x")
                    answers.append(tuple(cursor.fetchall()))
                except psycopg2.Error as error:
                    errors.append(error)
        connection.close()

    thread = threading.Thread(target=read)
    try:
        for run in range(51):
            today = 10 + run
            orders.load((100 + run, today, today))
            orders.load(*[(dice.randrange(12), today - dice.choice([0, 0, 1, 9]), today) for _ in range(4)])
            orders.model("x", rules[run >= rule_changes_at])
            project.dbt("run")
            if run == 0:
                thread.start()
    finally:
        stop.set()
        if thread.ident:
            thread.join()

    rows = [dict(zip(COLUMNS, row, strict=True)) for row in engine.rows("orders_raw")]
    watermarks = set()
    for answer in set(answers):
        watermark = max(stamp for _, stamp in answer)
        watermarks.add(watermark)
        direction = "desc" if watermark < day(10 + rule_changes_at) else "asc"
        winners = oracle.winners(rows, ["k"], [("_ingested_at", direction), ("_id", "asc")], watermark)
        assert sorted(id for id, _ in answer) == sorted(row["_id"] for row in winners), watermark
    assert errors == []
    assert len(watermarks) >= 45, "the reader must have run alongside"


@pytest.mark.parametrize("autocommit", [False, True])
def test_a_reader_sees_a_right_result_after_every_statement(orders, project, engine, monkeypatch, autocommit):
    project.connect_with(autocommit=autocommit)
    project.configure(flags={"postgres_skip_autocommit_transaction_statements": autocommit})
    rule = {**KEEP_LATEST, "batch_rows": 3}
    orders.model("viewed", rule)
    orders.model("copied", rule, "dedup_table")
    orders.load((1, 1, 1), (1, 2, 2), (2, 3, 3), (2, 3, 4), (3, 9, 9), (3, 10, 10))
    orders.run()
    orders.load((1, 1, 11), (3, 20, 20), (3, 20, 21))

    send, verdicts = PostgresConnectionManager.add_query, Counter()

    def send_then_read(*args, **options):
        result = send(*args, **options)
        try:
            for name in orders.settings:
                verdicts[orders.shown(name) == orders.expected(rule, orders.watermark(name))] += 1
        except psycopg2.errors.LockNotAvailable:
            verdicts["the reader waits"] += 1
        return result

    monkeypatch.setattr(PostgresConnectionManager, "add_query", send_then_read)
    engine.query("set lock_timeout = 20")
    try:
        orders.run()
        orders.run("--full-refresh")
    finally:
        engine.query("reset lock_timeout")
    assert set(verdicts) == {True, "the reader waits"}
    assert orders.watermark("viewed") == orders.watermark("copied") == day(21)


def test_overlapping_runs_take_turns(orders, project, engine):
    orders.model("x", {**KEEP_LATEST, "batch_rows": 2})
    orders.load((1, 1, 1), (1, 2, 2), (2, 10, 10))
    orders.run()
    orders.load((1, 3, 11), (2, 20, 20), (3, 20, 20))

    def waiting_for(kind):
        return engine.scalar(f"select count(*) from pg_locks where not granted and locktype = '{kind}'")

    # This lock stops whichever run gets the lease in the middle of its work.
    blocker = engine.connect()
    blocker.cursor().execute("begin; lock table x_dup_live in share mode")
    dbt = Path(sys.executable).with_name("dbt")
    runs = [
        subprocess.Popen([dbt, *project.arguments("run")], stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    try:
        while (
            all(run.poll() is None for run in runs) and waiting_for("relation") + waiting_for("advisory") < 2
        ):
            time.sleep(0.1)
        assert (waiting_for("relation"), waiting_for("advisory")) == (1, 1)
        orders.check()
    finally:
        blocker.close()
        logs = [run.communicate()[0] for run in runs]

    assert [run.returncode for run in runs] == [0, 0], logs
    assert Counter("waiting for another run" in log for log in logs) == {True: 1, False: 1}
    assert "RAW changed" not in "".join(logs)
    assert orders.watermark("x") == day(20)
    orders.check()


def test_downstream_views_survive(orders, project, engine):
    orders.model("x", KEEP_LATEST)
    orders.model("y", KEEP_LATEST, "dedup_table")
    project.model("below", "select _id from {{ ref('x') }} union all select _id from {{ ref('y') }}")
    orders.load((1, 1, 1), (2, 10, 10))
    orders.run()
    orders.load((1, 1, 11), (3, 20, 20))
    orders.run("--select", "x", "y")
    assert orders.ids("below") == [2, 2, 3, 3, 4, 4]

    orders.model("x", KEEP_FIRST)
    orders.run("--select", "x")
    assert orders.ids("below") == [1, 2, 2, 3, 4, 4]

    # A new column cannot be put inside a view, so it is dropped with its dependants, as dbt's own are.
    engine.query("alter table orders_raw add column note json")
    orders.run()
    assert orders.ids("below") == [1, 2, 2, 3, 4, 4]


def test_a_view_on_the_watermark_is_built_again_after_a_rebuild(orders, project, engine):
    orders.model("x", KEEP_LATEST)
    project.model("below", "select {{ dbt_dedup.covered_to(ref('x')) }} as read_to")
    orders.load((1, 1, 1))
    orders.run()
    assert "drops the view analytics.below" in orders.run("--full-refresh").said("x")
    assert engine.rows("below") == [(day(1),)]


def test_a_copy_of_raw_that_is_renamed_in_is_read_before_the_watermark_moves(orders, project, engine):
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1), (2, 2, 2))
    orders.run()
    engine.query("create table copy as select * from orders_raw")
    engine.query("alter table orders_raw rename to former; alter table copy rename to orders_raw")
    orders.load((1, 3, 3))
    orders.model("x", KEEP_LATEST, post_hook="select 1 / 0")
    assert "division by zero" in project.refused("run").message("x")
    assert orders.ids("x") == [2, 3]


def test_nobody_waits_for_a_reader_that_holds_a_transaction_open(orders, project, engine):
    orders.model("viewed", KEEP_LATEST, pre_hook="set lock_timeout = 200")
    orders.model("copied", KEEP_LATEST, "dedup_table", pre_hook="set lock_timeout = 200")
    orders.load((1, 1, 1), (1, 2, 2), (2, 10, 10))
    orders.run()
    reader = engine.connect()
    try:
        reader.cursor().execute("begin; select * from viewed; select * from copied")
        orders.run()
        orders.load((2, 20, 20), (1, 1, 20))
        orders.run()
        assert "lock timeout" in project.refused("run", "--full-refresh").log
    finally:
        reader.close()
