"""The retail data, told as the three feeds of change data that the shop's database might have sent."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass

import pyarrow.parquet as pq

from harness import events
from harness.retail import DATA

TRUNCATED_AT = dt.datetime(2011, 7, 1)
TIERS = {0: "bronze", 500: "silver", 2000: "gold"}  # by what a customer has spent so far


@dataclass(frozen=True)
class Feed:
    key: str
    columns: dict  # their types, less those of the loader's own two
    settings: dict  # beside the key
    source: events.Source
    track: list
    changes: list  # in the source's order


def invoices(sales):
    """Each invoice's first line with the whole invoice's `total`, in the order of time."""
    found = {}
    for line in sorted(sales, key=lambda line: (line["invoiced_at"], line["line"])):
        invoice = found.setdefault(line["invoice_no"], {**line, "total": 0})
        invoice["total"] += line["quantity"] * line["unit_price"]
    return list(found.values())


def numbered(changes):
    return [{**change, "lsn": lsn} for lsn, change in enumerate(changes)]


def position(change):
    return change["lsn"]


def customers(sales):
    """Each invoice updates its customer, and says the country or the tier only if that has changed."""
    spent, known, changes = defaultdict(int), defaultdict(dict), []
    for invoice in invoices(sales):
        if (customer := invoice["customer_id"]) is None:
            continue
        spent[customer] += invoice["total"]
        tier = TIERS[max(floor for floor in TIERS if floor <= max(spent[customer], 0))]
        now = {"country": invoice["country"], "tier": tier}
        said = {name: None if known[customer].get(name) == value else value for name, value in now.items()}
        known[customer] = now
        changes.append({"customer_id": customer, **said, "changed_at": invoice["invoiced_at"]})

    filled = ["country", "tier"]
    return Feed(
        "customer_id",
        {
            "customer_id": "bigint",
            "lsn": "bigint",
            "country": "varchar",
            "tier": "varchar",
            "changed_at": "timestamp",
        },
        {"order_by": "lsn desc", "fill": filled},
        events.Source(("customer_id",), position, unchanged={name: events.is_null(name) for name in filled}),
        filled,
        numbered(changes),
    )


def orders(sales):
    """A cancellation deletes its customer's last order that still stands. At midyear all are truncated."""
    standing, changes = defaultdict(list), []
    for invoice in invoices(sales):
        number, customer = invoice["invoice_no"], invoice["customer_id"]
        change = {"customer_id": customer, "changed_at": invoice["invoiced_at"]}
        if not number.startswith("C"):
            standing[customer].append(number)
            changes.append({**change, "invoice_no": number, "op": "insert"})
        elif standing[customer]:
            changes.append({**change, "invoice_no": standing[customer].pop(), "op": "delete"})
    changes.append({"invoice_no": None, "op": "truncate", "customer_id": None, "changed_at": TRUNCATED_AT})

    return Feed(
        "invoice_no",
        {
            "invoice_no": "varchar",
            "lsn": "bigint",
            "op": "varchar",
            "customer_id": "bigint",
            "changed_at": "timestamp",
        },
        {"order_by": "lsn desc", "deleted_when": "op = 'delete'", "truncated_when": "op = 'truncate'"},
        events.Source(
            ("invoice_no",),
            position,
            is_delete=lambda change: change["op"] == "delete",
            is_marker=lambda change: change["op"] == "truncate",
        ),
        ["customer_id"],
        numbered(sorted(changes, key=lambda change: change["changed_at"])),
    )


def prices(sales):
    """A whole copy for each month, of the products that were sold in it, each at its last price."""
    last = {}
    for line in sorted(sales, key=lambda line: (line["invoiced_at"], line["line"])):
        month = dt.datetime(line["invoiced_at"].year, line["invoiced_at"].month, 1)
        last[month, line["stock_code"]] = round(line["unit_price"] * 100)

    return Feed(
        "stock_code",
        {"stock_code": "varchar", "pence": "bigint", "changed_at": "timestamp"},
        {
            "order_by": "changed_at desc",
            "generation": "changed_at",
            "retention": "30 days",
            "on_purge": "archive",
            "silence": ["old_watermark"],
        },
        events.Source(("stock_code",), lambda change: change["changed_at"], generation="changed_at"),
        ["pence"],
        [{"stock_code": code, "pence": pence, "changed_at": month} for (month, code), pence in last.items()],
    )


def read_feeds():
    sales = pq.read_table(DATA).to_pylist()
    return {"customers": customers(sales), "orders": orders(sales), "prices": prices(sales)}
