import datetime as dt

from harness import oracle
from harness.orders import COLUMNS, SELECT_ALL, day

MIRROR = {"key": "k", "order_by": "version desc", "deleted_when": "op = 'd'", "retention": "30 days"}
KEEP = {**MIRROR, "on_purge": "keep"}
INCREMENTAL = "{{ config(materialized='incremental', unique_key='k') }}" + SELECT_ALL
FAILING_HOOK = "select no_such_column"
TODAY = (dt.datetime.now(dt.timezone.utc).replace(tzinfo=None) - day(0)).days


def ago(days):
    """The argument of `day` for a midnight that many days back."""
    return TODAY - days


def remembered(orders, settings):
    """The ids of the winners among all the rows that were ever loaded, purged or not."""
    rows = [dict(zip(COLUMNS, row, strict=True)) for row in orders.loaded]
    key = [settings["key"]] if isinstance(settings["key"], str) else settings["key"]
    order = [settings["order_by"].split(), ("_id", "asc")]
    winners = oracle.winners(rows, key, order, dt.datetime.max, deleted=lambda row: row["op"] == "d")
    return sorted(row["_id"] for row in winners)


def set_aside_tables(engine):
    return sorted(name for name in engine.relations() if "set_aside" in name)
