"""The lease keeps runs apart, and a transaction is whole or absent."""

import pytest

from harness.orders import KEEP_LATEST, day
from suite.snowflake.support import after_requests

pytestmark = [pytest.mark.engines("snowflake"), pytest.mark.xdist_group("snowflake lease")]

TAKE = "update x_dedup_lease set holder = 'other', expires_at = dateadd(hour, {}, sysdate())"


def one_table(orders):
    orders.model("x", KEEP_LATEST, "dedup_table")
    orders.load((1, 1, 1), (1, 2, 2), (2, 9, 9))


@pytest.fixture
def orders(builds, project):
    orders = builds.start(project, one_table)
    orders.load((2, 10, 10))
    return orders


def test_a_second_run_refuses_and_says_how_to_break_the_lease(orders, project, engine):
    engine.query(TAKE.format(1))
    message = project.refused("run").message("x")
    assert "x: another run (dbt invocation other) holds the lease" in message
    assert (orders.watermark("x"), engine.rows("x_dedup_lease", "holder")) == (day(9), [("other",)])

    engine.query(message.partition("break its lease: ")[2].splitlines()[0])
    orders.run()
    assert (orders.watermark("x"), engine.rows("x_dedup_lease", "holder")) == (day(10), [(None,)])


def test_an_expired_lease_is_taken_and_a_run_that_loses_it_cannot_write(orders, project, engine):
    engine.query(TAKE.format(-1))
    with after_requests(lambda sql: "as first_damaged" in sql and engine.query(TAKE.format(1))):
        assert "x: this run lost its lease" in project.refused("run").message("x")
    assert (orders.watermark("x"), engine.rows("x_dedup_lease", "holder")) == (day(9), [("other",)])
    orders.check()


def test_an_error_undoes_the_whole_transaction_and_frees_the_lease(orders, project, engine):
    # The last statement of the transaction fails, and the next model's DDL would commit the others.
    damage = (
        "create or replace table x_dedup_covered_to as select covered_to as other from x_dedup_covered_to"
    )
    project.model("y", "select 1 as a")
    with after_requests(lambda sql: "as first_damaged" in sql and engine.query(damage)):
        outcome = project.refused("run")
    assert [(name, outcome.status(name)) for name in outcome.nodes] == [("x", "error"), ("y", "success")]
    assert orders.ids("x") == [2, 3]
    assert engine.rows("x_dedup_lease", "holder") == [(None,)]
