"""`drop_repeats` and `deduplicate` with `fill`, on seeded rows, against the oracle."""

import random

import pytest

from suite.macros import oracle
from suite.macros.support import Batch, call, one_build

pytestmark = [*one_build("macro_change_data"), pytest.mark.on_demand("snowflake", "spark")]

TYPES = {"k": "integer", "lsn": "integer", "a": "integer", "b": "text"}
NAMES = list(TYPES)
OLDEST_FIRST, LATEST_FIRST = [("lsn", False, False)], [("lsn", True, False)]
CTE = "with named as (select * from {{ raw('log') }}) "


def generate(rng):
    """No two rows share a position, and one has none."""
    positions = [None, *rng.sample(range(1000), 199)]
    keys = [None, *range(40)]
    values = [[None, None, 1, 2], [None, "", "?", "x"]]
    return [
        dict(zip(NAMES, (rng.choice(keys), lsn, *map(rng.choice, values)), strict=True)) for lsn in positions
    ]


LOG = generate(random.Random(1))
NULLS = {"a": lambda row: row["a"] is None, "b": lambda row: row["b"] is None}
PLACEHOLDER = {"b": lambda row: row["b"] == "?"}
# A model's SQL, and its rows.
CASES = {
    "repeats": (
        call("drop_repeats(raw('log'), 'k', 'lsn')"),
        oracle.without_repeats(LOG, ["k"], OLDEST_FIRST, ["a", "b"]),
    ),
    "repeats_in_a_cte": (
        CTE + call("drop_repeats('named', 'k', 'lsn desc', columns='a')"),
        oracle.without_repeats(LOG, ["k"], LATEST_FIRST, ["a"]),
    ),
    "fill_all": (
        call("deduplicate(raw('log'), 'k', 'lsn desc', fill='all')"),
        oracle.filled(LOG, ["k"], LATEST_FIRST, NULLS),
    ),
    "fill_one_and_keep_null_keys": (
        call("deduplicate(raw('log'), 'k', 'lsn', 'keep', fill=['A'])"),
        oracle.filled(LOG, ["k"], OLDEST_FIRST, {"a": NULLS["a"]}, "keep"),
    ),
    "fill_a_placeholder": (
        call("""deduplicate(raw('log'), 'coalesce(k, -1)', 'lsn desc', fill={'b': "b = '?'"})"""),
        oracle.filled(LOG, ["k"], LATEST_FIRST, PLACEHOLDER),
    ),
    "fill_a_cte": (
        CTE + call(f"deduplicate('named', 'k', 'lsn desc', fill='all', columns={NAMES})"),
        oracle.filled(LOG, ["k"], LATEST_FIRST, NULLS),
    ),
}
UNLISTED = CTE + call("deduplicate('named', 'k', 'lsn desc', fill='a, b')")
REFUSED = {
    "deduplicate(raw('log'), 'k', '-lsn', fill='a, lsn')": "names lsn, which the key or the order reads",
    "deduplicate(raw('log'), 'k', 'lsn', fill='c')": "names c, which is not a column",
    "deduplicate(raw('log'), 'k', at='to_time(lsn)', gap='1 second', fill='a')": "cannot go with `gap`",
    "deduplicate(raw('log'), 'k', 'lsn', columns='a')": "`columns` goes with `fill` only",
    "deduplicate('named', 'k', 'lsn', fill='all')": "in the argument `columns`",
    "drop_repeats('named', 'k', 'lsn')": "Pass those to compare as `columns`",
}


def when_run(sql):
    """dbt stops at the first error in parsing, but gives every error in running."""
    return "{% do raw('log') %}{% if execute %}" + sql + "{% endif %}"


@pytest.fixture(scope="module")
def batch(fresh_project, engine_name):
    batch = Batch(fresh_project(engine_name))
    batch.table("log", TYPES, [tuple(row.values()) for row in LOG])
    for name, (sql, _) in CASES.items():
        batch.model(name, sql)
    batch.model("unlisted", when_run(UNLISTED))
    for number, text in enumerate(REFUSED):
        batch.model(f"bad_{number}", when_run(call(text)))
    return batch.run()


@pytest.mark.parametrize("name", CASES)
def test_the_rows_are_the_oracles_and_the_columns_the_inputs(batch, name):
    assert batch.rows(name) == oracle.project(CASES[name][1], NAMES)
    assert batch.columns(name) == batch.engine.columns("log")


def test_a_cte_is_filled_without_its_columns_where_the_engine_can_replace_some(batch):
    if batch.engine.name in ("duckdb", "snowflake"):
        assert batch.rows("unlisted") == batch.rows("fill_all")
    else:
        assert "in the argument `columns`" in batch.error("unlisted")


def test_a_bad_argument_is_named(batch):
    for number, message in enumerate(REFUSED.values()):
        assert message in batch.error(f"bad_{number}")
