"""The retail replay on a coordinator with two workers, each a process of its own."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest

from harness.engines.base import Unavailable
from harness.engines.trino import Trino
from harness.engines.trino_server import cluster, installation
from harness.orders import model_sql
from harness.project import Project
from harness.retail import LOADS, NEEDS_DATA, RULES, replay_in
from suite.trino.support import ON_TRINO, tapped

pytestmark = [ON_TRINO, NEEDS_DATA]
COLUMNS = {
    "line": "bigint",
    "invoice_no": "varchar",
    "stock_code": "varchar",
    "description": "varchar",
    "quantity": "bigint",
    "invoiced_at": "timestamp(6)",
    "unit_price": "decimal(10, 3)",
    "customer_id": "bigint",
    "country": "varchar",
    "_ingested_at": "timestamp(6)",
}
MODELS = {"whole_row_first": "dedup_view", "customer_latest": "dedup_view", "invoice_latest": "dedup_table"}
# By default Trino waits for a lost worker for minutes.
SETTINGS = {"query.remote-task.max-error-duration": "20s", "query.max-length": "100000000"}


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    return replay_in(tmp_path_factory.mktemp("loads"))


@pytest.fixture
def servers(engine_name, request, tmp_path_factory):
    try:
        installation()
    except Unavailable as reason:
        (pytest.fail if request.config.getoption("--require-engines") else pytest.skip)(str(reason))
    with cluster(tmp_path_factory.mktemp(engine_name), workers=2, settings=SETTINGS) as running:
        yield running


def load(engine, file):
    """Trino has no way to read a loose file, so the rows travel as JSON."""
    casts = ", ".join(f"cast(cells[{n}] as {kind})" for n, kind in enumerate(COLUMNS.values(), 1))
    for batch in pq.read_table(file, columns=list(COLUMNS)).to_batches(40_000):
        rows = [
            [None if value is None else str(value) for value in row.values()] for row in batch.to_pylist()
        ]
        table = f"cast(json_parse({engine.literal(json.dumps(rows))}) as array(array(varchar)))"
        engine.query(f"insert into sales select {casts} from unnest({table}) as sent (cells)")


def shown_lines(engine, name):
    return sorted(json.loads(engine.scalar(f"select json_format(cast(array_agg(line) as json)) from {name}")))


def winning_lines(step, name):
    _, raw, winners = step
    return raw["line"].take(winners[name]).to_pylist()


def lose_a_worker(project, worker):
    """Runs dbt, and kills the worker during the first ranking. It is frozen first, so it cannot finish."""
    engine = project.engine

    def is_running():
        return any("_dedup_ranked" in query["query"] for query in engine.api("query?state=RUNNING"))

    def tap(sql, send):
        if "_dedup_ranked" not in sql or worker.poll() is not None:
            return send(sql)
        worker.send_signal(signal.SIGSTOP)
        with ThreadPoolExecutor(1) as pool:
            statement = pool.submit(send, sql)
            while not statement.done() and not is_running():
                time.sleep(0.1)
            worker.kill()
            statement.result()

    with tapped(tap):
        outcome = project.refused("run")
    assert worker.poll() is not None and "Database Error" in outcome.log, outcome.log
    while engine.scalar("select count(*) from system.runtime.nodes where state = 'active'") > 2:
        time.sleep(1)


@pytest.mark.parametrize(
    ("models", "loads", "fatal_load"),
    [pytest.param(list(MODELS), LOADS, None, marks=pytest.mark.on_demand), (["whole_row_first"], 2, 1)],
    ids=["whole", "losing-a-worker"],
)
def test_the_models_equal_the_oracle_after_every_load(servers, replay, tmp_path, models, loads, fatal_load):
    engine = Trino(servers.port)
    engine.reset()
    listing = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    engine.query(f"create table sales ({listing}) with (partitioning = array['month(invoiced_at)'])")
    project = Project(tmp_path, engine)
    project.sources("sales")
    for name in models:
        settings = {**RULES[name], "id": "line", "seam": "invoiced_at", "batch_rows": 200_000}
        project.model(name, model_sql(settings, MODELS[name], "select * from {{ source('raw', 'sales') }}"))

    repairs = 0
    for number, step in enumerate(replay[:loads]):
        load(engine, step[0])
        if number == fatal_load:
            lose_a_worker(project, servers.workers[0])
            before = winning_lines(replay[number - 1], "whole_row_first")
            is_right = shown_lines(engine, "whole_row_first") == before
            assert is_right
        repairs += ", 0 repaired" not in project.dbt("run").said("whole_row_first")
        for name in models:
            is_right = shown_lines(engine, name) == winning_lines(step, name)
            assert is_right, f"{name} after load {number}"

    assert repairs == loads - 1
    assert loads < LOADS or engine.scalar("select count(*) from whole_row_first") == 536641
    copied = f"select {', '.join(COLUMNS)} from {models[-1]} except select * from sales"
    assert engine.scalar(f"select count(*) from ({copied})") == 0
    working = engine.rows("system.runtime.tasks where raw_input_rows > 10000", "distinct node_id")
    assert sorted(working) == [("worker0",), ("worker1",)][0 if fatal_load is None else 1 :]
