"""When a generation is complete, and for how long."""

import pytest

from harness.orders import model_sql
from suite.change_data.support import WHOLE_ROWS, event, hour

# Each model's generation. As text, the number 10 would come before 9.
GENERATIONS = {
    "numbered": "sync",
    "dated": "date '2024-02-20' + sync",
    "zoned": "cast('2024-03-31 02:30:00+09' as timestamptz) + sync * interval '1 microsecond'",
}


@pytest.mark.engines("duckdb", "postgres")
def test_a_generation_deletes_once_it_is_whole_and_until_it_leaves_raw(log, project, engine):
    """meltano/sdk 1787: never half a sync's deletes."""

    def load(sync, *keys):
        log.load(*(event(k, sync, sync=sync) for k in keys))

    def commit(loads):
        engine.insert("commits", [(hour(loads),)])

    def check(expected, *args):
        outcome = project.dbt("run", *args)
        assert outcome.nodes
        for name in outcome.nodes:
            assert sorted(engine.rows(name, "k, lsn")) == list(expected.items()), name
        return outcome

    engine.create("commits", {"done_at": "timestamp"})
    loaded_to = f"select max(done_at) from {engine.schema}.commits"
    settings = {**WHOLE_ROWS, "generation": "copy_id", "loaded_to": loaded_to, "timezone": "America/Denver"}
    for name, value in GENERATIONS.items():
        sql = f"select *, {value} as copy_id from {{{{ source('raw', 'log') }}}}"
        project.model(name, model_sql(settings, "dedup_table", sql))

    load(9, 1, 2)
    load(10, 1, 3)
    load(10, 4)
    commit(2)
    check({1: 10, 2: 9, 3: 10})

    commit(3)
    assert "the complete generations have changed" in check({1: 10, 3: 10, 4: 10}).said("dated")

    load(10, 5)
    load(10, 6)
    commit(4)
    whole = {1: 10, 3: 10, 4: 10, 5: 10}
    assert "ranking every key" not in check(whole).log
    check(whole, "--full-refresh")

    engine.query("drop table numbered_dedup_ledger")
    check({1: 10, 2: 9, 3: 10, 4: 10, 5: 10}, "--select", "numbered")

    engine.query("delete from log where sync = 10")
    check({1: 9, 2: 9})
