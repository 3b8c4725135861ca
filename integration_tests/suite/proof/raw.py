"""The table RAW. In Python a row is a dict, and a zoned time is naive UTC."""

import datetime as dt
import unicodedata

from harness import orders

# Each further column repeats one of `harness.orders`: `k` as collated text, and the two times with a zone.
ZONED = {"event_tz": "event_at", "loaded_tz": "_ingested_at"}
COLUMNS = (*orders.COLUMNS, "name", *ZONED)

CASES = ("\xe9", "\xc9")
FORMS = ("e\u0301", "E\u0301")
# The type of `name`, and the spellings of one letter that it takes as equal.
COLLATIONS = {
    "duckdb": ("varchar collate nocase.nfc", CASES + FORMS),
    "postgres": ("text collate loose", CASES + FORMS),
    "snowflake": ("varchar collate 'en-ci'", CASES),
    "spark": ("varchar", CASES[:1]),  # Delta stores no collation
}


def create(engine):
    if engine.name == "postgres":
        engine.query(
            "create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
    types = {**orders.COLUMNS, "name": COLLATIONS[engine.name][0], **dict.fromkeys(ZONED, "timestamptz")}
    engine.create("orders_raw", types)


def complete(engine, row):
    """Fills in the columns that repeat another. The id chooses the spelling."""
    letters = COLLATIONS[engine.name][1]
    name = None if row["k"] is None else f"{letters[row['_id'] % len(letters)]}{row['k']}"
    return {**row, "name": name, **{zoned: row[plain] for zoned, plain in ZONED.items()}}


def values_of(row):
    return tuple(row[column] for column in COLUMNS)


def row_of(values):
    return dict(zip(COLUMNS, values, strict=True))


def collated(name):
    """What is left of a name for the collation to compare."""
    return name and unicodedata.normalize("NFC", name).lower()


def plain(value):
    if isinstance(value, dt.datetime) and value.tzinfo:
        return value.astimezone(dt.timezone.utc).replace(tzinfo=None)
    return value
