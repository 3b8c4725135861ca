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
from harness.project import Project
from harness.retail import COLUMNS, LOADS, MODELS, NEEDS_DATA, replay_in, winning_lines, write_models
from suite.trino.support import ON_TRINO, tapped

pytestmark = [ON_TRINO, NEEDS_DATA]
# By default Trino waits for a lost worker for minutes.
SETTINGS = {"query.remote-task.max-error-duration": "20s"}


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


def shown_lines(engine, name):
    return sorted(json.loads(engine.scalar(f"select json_format(cast(array_agg(line) as json)) from {name}")))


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
    listing = ", ".join(f"{name} {engine.types.get(kind, kind)}" for name, kind in COLUMNS.items())
    engine.query(f"create table sales ({listing}) with (partitioning = array['month(invoiced_at)'])")
    project = Project(tmp_path, engine)
    write_models(project, models)

    repairs = 0
    for number, step in enumerate(replay[:loads]):
        engine.insert_many("sales", COLUMNS, pq.read_table(step[0]).to_pylist())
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
