"""What the Snowflake tests share."""

from contextlib import contextmanager
from unittest import mock

import pytest
from dbt.adapters.snowflake.connections import SnowflakeConnectionManager

from harness.orders import Orders

HELPERS = {"x_dup_hist", "x_dup_live", "x_dedup_covered_to", "x_dedup_ledger", "x_dedup_lease"}


def need_emulator(engine):
    if not engine.emulated:
        pytest.skip("needs the emulator's control over refreshes, tasks or checkpoints")


def dynamic(engine, lag="8 days"):
    """The config of a dynamic model. On a real account nothing may refresh while a test looks."""
    return {"target_lag": lag, "snowflake_warehouse": engine.warehouse}


def running(engine):
    """The names of the tasks and dynamic tables, which cost money while they exist."""
    return {
        row["name"].lower() for kind in ("tasks", "dynamic tables") for row in engine.records(f"show {kind}")
    }


def shown(engine, kind, name):
    [row] = engine.records(f"show {kind} like '{name}'")
    return row


def publish(engine, name="x"):
    """Do once what the model's task does."""
    engine.query(shown(engine, "tasks", f"{name}_dedup_publisher")["definition"])


@contextmanager
def failing_afterwards(callback):
    """Gives `callback` with its exceptions put off, since dbt would report one as the model's failure."""
    failures = []

    def call(sql):
        try:
            callback(sql.strip())
        except Exception as failure:
            failures.append(failure)

    try:
        yield call
    finally:
        if failures:
            raise failures[0]


@contextmanager
def after_requests(callback):
    """Calls back with each request of dbt's, once it has run. No transaction is open then."""
    send = SnowflakeConnectionManager.add_standard_query

    def watched(manager, sql, **options):
        result = send(manager, sql, **options)
        call(sql)
        return result

    with (
        failing_afterwards(callback) as call,
        mock.patch.object(SnowflakeConnectionManager, "add_standard_query", watched),
    ):
        yield


@contextmanager
def after_statements(engine, callback):
    """Calls back with each statement of dbt's, those inside a script included, once it has run."""
    with failing_afterwards(callback) as call, engine.watching(call):
        yield


class Builds:
    """Runs each set-up through dbt once. Later tests get a copy of the account that it left."""

    def __init__(self):
        self.made = {}

    def start(self, project, set_up):
        need_emulator(project.engine)
        orders = Orders(project)
        set_up(orders)
        if set_up in self.made:
            project.engine.restore(self.made[set_up])
        else:
            orders.run()
            self.made[set_up] = project.engine.checkpoint()
        return orders
