"""A run of the release 98af04e is cut short before each of its writes. Today's code finishes it."""

import re
from collections import Counter
from contextlib import contextmanager
from unittest import mock

import pytest
from dbt.adapters.sql import SQLConnectionManager
from dbt_common.exceptions import DbtRuntimeError

from harness.orders import ENGINES, NO_TRANSACTIONS, Orders
from harness.project import ROOT
from suite.formats.test_upgrade import HISTORY, KINDS, PURGE, RECENT, check, run_quietly
from suite.retention.support import ago

WRITE = re.compile(r"^\s*(create|insert|merge|update|delete|drop|alter)\s", re.MULTILINE)
# Those of Snowflake's lease and catalog look-up leave nothing for the next run to finish.
BOOKKEEPING = re.compile(
    r"^\s*(create (or replace )?temporary|(create|update|insert|delete|merge)[^\n]*_lease)", re.M
)


@contextmanager
def counting_writes(allowed):
    """Gives the writes of each model. One that has sent its `allowed` number can send nothing more."""
    send, writes = SQLConnectionManager.add_query, Counter()

    def add_query(manager, sql, *args, **options):
        name = manager.get_thread_connection().name.rpartition(".")[2]
        writes[name] += bool(WRITE.search(BOOKKEEPING.sub("", sql)))
        if writes[name] > allowed.get(name, writes[name]):
            raise DbtRuntimeError("cut short by the test")
        return send(manager, sql, *args, **options)

    with mock.patch.object(SQLConnectionManager, "add_query", add_query):
        yield writes


def cut_short(project, release, kind, change, allowed):
    """Build a model for each name in `allowed`, and run them again. Returns the orders and the writes."""
    project.engine.reset()
    project.install(release)
    for file in project.directory.glob("models/*.sql"):
        file.unlink()
    orders, (settings, materialized) = Orders(project), KINDS[kind]
    for name in allowed:
        orders.model(name, settings, materialized)
    orders.load(*HISTORY, *RECENT)
    project.dbt("run")
    project.engine.query(PURGE)
    orders.load((3, 1, ago(2), 1), (4, 1, ago(2), 3), (5, 1, ago(2), 2, "d"))
    for name in allowed:
        orders.model(name, {**settings, **change}, materialized)
    with counting_writes(allowed) as writes:
        outcome = project.attempt("run")
    return orders, outcome, writes


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
@pytest.mark.parametrize("run", ["a day", "a rebuild"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
@pytest.mark.on_demand("duckdb", "postgres", "snowflake")
def test_each_is_finished(project, engine, release, kind, run):
    change = {"key": ["k", "event_at"]} if run == "a rebuild" else {}
    _, outcome, writes = cut_short(project, release, kind, change, {"whole": 1000})
    assert outcome.success and writes["whole"] > 2, outcome.log

    allowed = {f"after_{number}": number for number in range(1, writes["whole"])}
    orders, outcome, _ = cut_short(project, release, kind, change, allowed)
    assert {outcome.status(name) for name in allowed} == {"error"}

    project.install(ROOT)
    orders.load((6, 1, ago(1), 1))
    if run == "a rebuild":
        assert "aside" not in project.dbt("--warn-error", "run").log
        check(orders)
    else:
        run_quietly(orders)
    assert not [name for name in engine.relations() if re.search("next|stage|to_keep", name)]
