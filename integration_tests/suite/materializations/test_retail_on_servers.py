"""The retail replay on Postgres and on Spark."""

import pyarrow.parquet as pq
import pytest

from harness.retail import COLUMNS, LOADS, MODELS, NEEDS_DATA, replay_in, winning_lines, write_models

pytestmark = [
    pytest.mark.engines("postgres", "spark_delta"),
    NEEDS_DATA,
    pytest.mark.slow,
    pytest.mark.on_demand(LOADS, "spark_delta"),
]


def shown_lines(engine, name):
    """As one text, since Spark's driver fetches rows slowly."""
    listed = engine.scalar(
        f"select string_agg(cast(line as {engine.types.get('text', 'text')}), ' ') from {name}"
    )
    return sorted(map(int, listed.split()))


@pytest.mark.parametrize("loads", [2, LOADS])
def test_the_models_equal_the_oracle_after_every_load(project, engine, tmp_path, loads):
    engine.create("sales", COLUMNS)
    write_models(project, MODELS)

    repairs = 0
    for number, step in enumerate(replay_in(tmp_path)[:loads]):
        engine.insert_many("sales", COLUMNS, pq.read_table(step[0]).to_pylist())
        if engine.name == "postgres":
            engine.query("analyze sales")
        repairs += ", 0 repaired" not in project.dbt("run").said("whole_row_first")
        for name in MODELS:
            is_right = shown_lines(engine, name) == winning_lines(step, name)
            assert is_right, f"{name} after load {number}"

    assert repairs == loads - 1
    copied = f"select {', '.join(COLUMNS)} from invoice_latest except select * from sales"
    assert engine.scalar(f"select count(*) from ({copied}) as strangers") == 0
