"""Loads the shop's feeds late and twice, and compares tables and marts with the oracle after each load."""

import datetime as dt
import random
from collections import Counter

from harness import events
from harness.orders import model_sql
from suite.change_data.shop_feeds import read_feeds
from suite.change_data.support import mart

LOADER = {"_id": "bigint", "_ingested_at": "timestamp"}
ORDER_TIERS = """
select orders.invoice_no, customers.tier, orders._dedup_deleted, orders._dedup_position
from ({{ dbt_dedup.changes(ref('orders'), since=this, joins=[(ref('customers'), 'customer_id')]) }}) as orders
left join {{ ref('customers') }} as customers on orders.customer_id = customers.customer_id
"""


def as_loads(changes, count):
    """One change in twenty may come in a later load, and one in a hundred comes twice."""
    rng, loads = random.Random(0), [[] for _ in range(count)]
    for number, change in enumerate(changes):
        usual = number * count // len(changes)
        loads[rng.randrange(usual, count) if rng.random() < 0.05 else usual].append(change)
        if rng.random() < 0.01:
            loads[rng.randrange(usual, count)].append(change)
    return loads


def require_same(engine, relation, columns, expected):
    found, due = Counter(engine.rows(relation, ", ".join(columns))), Counter(expected)
    lacking, extra = list(due - found), list(found - due)
    assert due and not lacking[:5] and not extra[:5], (
        f"{relation}: {len(lacking)} lacking, {len(extra)} extra"
    )


def check(engine, name, feed, loaded):
    """Returns the rows that the table holds."""
    complete = {change["changed_at"] for change in loaded} if feed.source.generation else ()
    rows = events.table(feed.source, loaded, complete)
    require_same(engine, name, feed.columns, (tuple(row[column] for column in feed.columns) for row in rows))

    spans = events.versions(feed.source, loaded, "changed_at", feed.track, complete)
    columns = [feed.key, *feed.track]
    expected = ((*(row[column] for column in columns), start, end) for row, start, end in spans)
    require_same(engine, f"{name}_versions", [*columns, "_dedup_valid_from", "_dedup_valid_to"], expected)
    return rows


def replay(project, engine, count):
    feeds = read_feeds()
    project.sources(*(f"raw_{name}" for name in feeds))
    project.model("order_tiers", mart(engine, "invoice_no") + ORDER_TIERS)
    for name, feed in feeds.items():
        engine.create(f"raw_{name}", feed.columns | LOADER)
        raw = f"select * from {{{{ source('raw', 'raw_{name}') }}}}"
        project.model(name, model_sql({"key": feed.key, **feed.settings}, "dedup_table", raw))
        read = f"{{{{ dbt_dedup.versions(ref('{name}'), 'changed_at', {feed.track}, since=this) }}}}"
        project.model(f"{name}_versions", mart(engine, feed.key) + read)

    loads = {name: as_loads(feed.changes, count) for name, feed in feeds.items()}
    loaded = {name: [] for name in feeds}
    for number in range(count):
        stamp = dt.datetime(2012, 1, 1 + number)
        for name, feed in feeds.items():
            with_ids = enumerate(loads[name][number], len(loaded[name]))
            rows = [{**change, "_id": row_id, "_ingested_at": stamp} for row_id, change in with_ids]
            engine.insert_many(f"raw_{name}", feed.columns | LOADER, rows)
            loaded[name] += rows
        project.dbt("run")

        tables = {name: check(engine, name, feed, loaded[name]) for name, feed in feeds.items()}
        tiers = {customer["customer_id"]: customer["tier"] for customer in tables["customers"]}
        joined = ((order["invoice_no"], tiers.get(order["customer_id"])) for order in tables["orders"])
        require_same(engine, "order_tiers", ["invoice_no", "tier"], joined)
        engine.query("delete from raw_prices")

    assert len(tables["customers"]) == 4372
