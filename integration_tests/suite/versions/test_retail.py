"""The retail replay on DuckDB, under several versions of dbt."""

import pyarrow.parquet as pq
import pytest

from harness.engines.base import Engine
from harness.orders import model_sql
from harness.retail import LOADS, NEEDS_DATA, RULES, replay_in
from harness.versions import OutsideProject
from suite.change_data import shop_replay
from suite.versions.shop import ONE_WORKER

# One key that holds the seam, and one whose duplicates lie far apart.
SOME_VIEWS = ["whole_row_first", "customer_latest"]

pytestmark = [ONE_WORKER, NEEDS_DATA, pytest.mark.on_demand("1.11", "1.12"), pytest.mark.slow]


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    return replay_in(tmp_path_factory.mktemp("loads"))


@pytest.mark.parametrize(
    ("version", "target", "views"),
    [
        pytest.param("1.11", {}, list(RULES), id="1.11"),
        pytest.param("1.11", {"disable_transactions": True}, SOME_VIEWS, id="1.11-without-transactions"),
        pytest.param("1.12", {}, SOME_VIEWS, id="1.12"),
        pytest.param("v2", {}, SOME_VIEWS, id="v2"),
    ],
)
def test_the_models_equal_the_oracle_after_every_load(runner_of, replay, tmp_path, version, target, views):
    project = OutsideProject(tmp_path, runner_of(version), **target)
    project.sources("sales")
    models = {rule: (rule, "dedup_view") for rule in views} | {"stored": ("invoice_latest", "dedup_table")}
    for name, (rule, materialized) in models.items():
        settings = {**RULES[rule], "id": "line", "seam": "invoiced_at", "batch_rows": 100000}
        project.model(name, model_sql(settings, materialized, "select * from {{ source('raw', 'sales') }}"))

    repairs = 0
    for number, (load, raw, winners) in enumerate(replay):
        project.query(f"{'insert into sales' if number else 'create table sales as'} select * from '{load}'")
        repairs += ", 0 repaired" not in project.dbt("run").said("whole_row_first")
        project.query(";".join(f"copy {name} to '{tmp_path / name}.parquet'" for name in models))
        for name, (rule, _) in models.items():
            shown = pq.read_table(tmp_path / f"{name}.parquet").sort_by("line")
            assert shown.column_names == raw.column_names
            is_right = shown.columns == raw.take(winners[rule]).columns
            assert is_right, f"{name} after load {number}"

    assert repairs == LOADS - 1
    for name in (view for view in views if view.startswith("whole_row")):
        assert project.scalar(f"select count(*) from {name}") == 536641
        losers = f"select line from {name}_dup_hist union select line from {name}_dup_live"
        assert project.scalar(f"select count(*) from ({losers})") == 5268


class Outside(Engine):
    """The DuckDB of an `OutsideProject`, which only its own dbt's process may open."""

    def __init__(self, project):
        self.query = project.query


@pytest.mark.parametrize("version", ["v2"])
def test_change_data_equals_the_oracle_after_every_load(runner_of, tmp_path, version):
    project = OutsideProject(tmp_path, runner_of(version))
    shop_replay.replay(project, Outside(project), LOADS)
