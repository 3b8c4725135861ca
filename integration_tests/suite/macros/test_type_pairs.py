"""Seeded pairs of column types in the set macros and joins: exact and unaltered, or refused by name.

Python compares integers, decimals and floats by their exact values, so its equality is the oracle.
With DEDUP_PAIRS_SEED set to a number, every pair is tried on every engine.
"""

import datetime as dt
import itertools
import os
import random
import re
from collections import Counter
from decimal import Decimal

import pytest

from suite.macros.support import ENGINES, Batch, one_build

pytestmark = [*one_build("macro_type_pairs", *ENGINES, "trino"), pytest.mark.on_demand("spark", "trino")]

DAY = dt.datetime(2024, 1, 10)
EDGE = 2**53
# For each type: values that any other of its kind can hold, and values that only some can.
VALUES = {
    "integer": ([0, 9], [2**24 + 1]),
    "bigint": ([0, 9], [EDGE + 1, -EDGE - 1]),
    "decimal(10, 2)": ([Decimal("0.25"), Decimal("0.40"), Decimal(9)], [Decimal("0.10")]),
    "decimal(38, 0)": ([Decimal(0), Decimal(9)], [Decimal(10**37 + 1), Decimal(EDGE + 1)]),
    "decimal(38, 30)": ([Decimal("0.25"), Decimal(9)], [Decimal("0.25" + "0" * 27 + "1")]),
    "real": ([0.25, 9.0], [2.0**24]),
    "double": ([0.25, 9.0], [0.1, float(EDGE), float(-EDGE)]),
    "text": (["9", "0"], ["09", "2024-01-10", "true"]),
    "boolean": ([False], [True]),
    "date": ([DAY.date()], [dt.date(2024, 1, 11)]),
    "timestamp": ([DAY], [DAY.replace(hour=9), DAY.replace(microsecond=1)]),
    "timestamptz": ([DAY.replace(tzinfo=dt.UTC)], [DAY.replace(hour=9, tzinfo=dt.UTC)]),
}
# With their plain values, these pairs must give rows.
COMPATIBLE = [
    ("decimal(10, 2)", "decimal(38, 0)"),
    ("bigint", "decimal(38, 30)"),
    ("bigint", "double"),
    ("integer", "real"),
    ("integer", "bigint"),
    ("real", "double"),
    ("date", "timestamp"),
]
KNOWN_TRAPS = [*COMPATIBLE, ("text", "integer"), ("timestamp", "timestamptz"), ("decimal(10, 2)", "double")]
OPERATIONS = {
    "union_rows([{}, {}], columns='amount')": lambda left, right: Counter(set(left + right)),
    "union_rows([{}, {}], true, 'amount')": lambda left, right: left + right,
    "intersect_rows({}, {}, false, 'amount')": lambda left, right: Counter(set(left & right)),
    "intersect_rows({}, {}, true, 'amount')": lambda left, right: left & right,
    "except_rows({}, {}, false, 'amount')": lambda left, right: Counter(set(left) - set(right)),
    "except_rows({}, {}, true, 'amount')": lambda left, right: left - right,
    "semi_join({}, {}, 'amount')": lambda left, right: Counter(v for v in left.elements() if v in right),
    "anti_join({}, {}, 'amount')": lambda left, right: Counter(v for v in left.elements() if v not in right),
    "exclude_losers({}, {}, 'amount')": lambda left, right: Counter(
        v for v in left.elements() if v not in right
    ),
}
# How many of the 66 pairs each engine draws, beside the known traps.
DRAWN = {"duckdb": 24, "postgres": 8, "snowflake": 3, "spark": 2, "trino": 1}


def exact(value):
    """A date is its midnight, and a boolean is no number."""
    if type(value) is dt.date:
        return dt.datetime.combine(value, dt.time())
    return ("boolean", value) if isinstance(value, bool) else value


def table(kind, hard):
    return f"{'hard' if hard else 'plain'}_{list(VALUES).index(kind)}"


def held(kind, hard):
    plain, others = VALUES[kind]
    return [*plain, plain[0], None, *(others if hard else [])]


def trials(engine):
    """Each is a call, its two types, whether the hard values are in, and whether dbt sees the types."""
    seed = os.environ.get("DEDUP_PAIRS_SEED")
    rng = random.Random(f"{seed} {engine}")
    every = list(itertools.combinations(VALUES, 2))
    pairs = [(pair, False) for pair in COMPATIBLE] + [(pair, True) for pair in KNOWN_TRAPS]
    if engine in ("spark", "trino") and not seed:
        pairs = pairs[::3]
    for pair, hard in pairs + [
        (pair, True) for pair in (every if seed else rng.sample(every, DRAWN[engine]))
    ]:
        yield rng.choice(list(OPERATIONS)), rng.sample(pair, 2), hard, True
        # Without the types, decimals cannot be widened, and `exclude_losers` trusts a query.
        if engine in ("duckdb", "spark") and (hard or pair not in COMPATIBLE[:2]):
            yield rng.choice(list(OPERATIONS)[:-1]), rng.sample(pair, 2), hard, False


def create(batch, kind, hard):
    engine = batch.engine
    sql_type = engine.types.get(kind, kind)
    texts = [
        "null" if v is None else f"'{format(v, 'f') if isinstance(v, Decimal) else v}'"
        for v in held(kind, hard)
    ]
    rows = " union all ".join(f"select cast({text} as {sql_type}) as amount" for text in texts)
    engine.query(
        f"create {'view' if engine.name in ('spark', 'trino') else 'table'} {table(kind, hard)} as {rows}"
    )
    batch.tables.append(table(kind, hard))


@pytest.fixture(scope="module")
def outcomes(fresh_project, engine_name):
    """Each trial, with its values or its error."""
    batch = Batch(fresh_project(engine_name))
    planned = list(trials(batch.engine.name))
    for kind, hard in sorted({(kind, hard) for _, pair, hard, _ in planned for kind in pair}):
        create(batch, kind, hard)
    for i, (operation, pair, hard, visible) in enumerate(planned):
        sides = [("" if visible else "'select * from ' ~ ") + f"raw('{table(kind, hard)}')" for kind in pair]
        batch.macro(f"trial_{i}", operation.format(*sides))
    batch.run()

    def outcome(name):
        if batch.outcome.status(name) != "success":
            return batch.error(name)
        try:
            return Counter(exact(value) for (value,) in batch.engine.rows(name))
        except Exception as error:
            return str(error)

    return [(trial, outcome(f"trial_{i}")) for i, trial in enumerate(planned)]


def is_named(error, visible):
    """The package names the column. Without the types, the engine may be the first to refuse."""
    engines = "Conversion Error|Cannot compare|INCOMPATIBLE_COLUMN_TYPE|DATATYPE_MISMATCH"
    ours = "(?is)dbt_dedup: .*amount.*Cast one side"
    return re.search(ours, error) or (not visible and re.search(engines, error))


def test_each_pair_is_exact_or_refused_by_name(outcomes):
    wrong = []
    for (operation, pair, hard, visible), got in outcomes:
        expected = OPERATIONS[operation](*(Counter(map(exact, held(kind, hard))) for kind in pair))
        if not (hard and is_named(got, visible) if isinstance(got, str) else got == expected):
            wrong.append(f"{operation} {pair} {hard=} {visible=}: {got}")
    assert not wrong, "\n".join(wrong)
    assert {type(got) for _, got in outcomes} == {str, Counter}
