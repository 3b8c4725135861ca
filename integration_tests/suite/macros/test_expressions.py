"""`row_digest` and `approx_distinct`."""

import hashlib
import json
import re

import pytest

from suite.macros.support import Batch, call, one_build, time_zone

pytestmark = [*one_build("macro_expressions"), pytest.mark.on_demand("snowflake", "spark")]

PAIRS = [("a-b", "c"), ("a", "b-c"), (None, ""), ("", None), (None, None), ("null", "null")]
PAIRS += [('a","b', "c"), ("a", 'b","c'), ('"', ""), ("", '"'), ("größe", "🙂")]
# For each type, groups of SQL values. Values share a digest exactly when they share a group.
TYPED = {
    "timestamp": [["'2024-01-01 00:00:00.000101'"], ["'2024-01-01 00:00:00.000102'"]],
    "timestamptz": [
        ["'2024-01-01 00:00:00.000101+00:00'", "'2024-01-01 02:00:00.000101+02:00'"],
        ["'2024-01-01 00:00:00.000102+00:00'"],
        # Both are 01:30 in Los Angeles, on the night that its clocks go back.
        ["'2024-11-03 08:30:00+00:00'"],
        ["'2024-11-03 09:30:00+00:00'"],
    ],
    "date": [["'2024-01-02'"], ["'2024-02-01'"]],
    "double": [["'0.0'", "'-0.0'"], ["'NaN'"], ["'0.3'"], ["'0.30000000000000004'"], ["'-10.0'"], ["'10.0'"]],
    "decimal(38, 10)": [
        ["1234567890123456789012345678.0000000001"],
        ["'1234567890123456789012345678'"],
        ["10"],
        ["1"],
    ],
    "bigint": [["9007199254740992"], ["9007199254740993"]],
    "boolean": [["true"], ["false"]],
}
INSTANT = "cast('2024-11-03 {}:30:00.000101+00:00' as {})"
EARLY, LATE = (INSTANT.format(hour, "timestamptz") for hour in ("08", "09"))
ENGINE_TYPES = {
    "duckdb": [
        [[f"{{'at': {EARLY}}}"], [f"{{'at': {LATE}}}"], ["{'at': null}"]],
        [["['a, b']"], ["['a', 'b']"], ["['NULL']"], ["[null]"], ["[]"]],
        [["[0.0::double]", "[-(0.0::double)]"], ["['nan'::double]"]],
        [["'nan'::double", "-('nan'::double)"]],
        [
            ["'2024-01-01 00:00:00.000000001'::timestamp_ns"],
            ["'2024-01-01 00:00:00.000000002'::timestamp_ns"],
        ],
    ],
    "postgres": [
        [[f"array[{EARLY}]"], [f"array[{LATE}]"], ["'{}'::timestamptz[]"]],
        [[f"{EARLY}::instant"], [f"{LATE}::instant"]],
        [["1.5", "1.50"], ["100", "100.0"], ["1"], ["1.05"]],
    ],
    "snowflake": [
        [[INSTANT.format(hour, "timestamp_ltz")] for hour in ("08", "09")],
        [["parse_json('1')"], ["parse_json('\"1\"')"], ["parse_json('null')"]],
    ],
    "trino": [
        [
            [f"({INSTANT.format(hour, 'timestamp(6) with time zone')} at time zone 'America/Los_Angeles')"]
            for hour in ("08", "09")
        ],
        [["real '0.0'", "real '-0.0'"], ["real '0.1'"]],
    ],
    "spark": [
        [[f"array({INSTANT.format(hour, 'timestamp')})"] for hour in ("08", "09")],
        [["array('a, b')"], ["array('a', 'b')"], ["array('null')"], ["array(null)"]],
        [["x'ff'"], ["x'fe'"]],
    ],
}


def value_groups(engine):
    casts = [
        [[f"cast({value} as {engine.types.get(kind, kind)})" for value in group] for group in groups]
        for kind, groups in TYPED.items()
    ]
    return casts + ENGINE_TYPES[engine.name]


@pytest.fixture(scope="module")
def batch(fresh_project, engine_name):
    batch = Batch(fresh_project(engine_name))
    if engine_name == "postgres":
        batch.engine.query("create domain instant as timestamptz")
    batch.table("pairs", {"a": "text", "b": "text"}, PAIRS)
    batch.table("digits", {"d": "integer"}, [(d,) for d in range(10)])
    batch.table(
        "holes", {"a": "integer", "b": "integer"}, [(None, None), (1, None), (None, 1), (1, 1), (1, 1)]
    )

    def select(name, columns, source):
        batch.model(name, f"select {columns} from {source}")

    select("text_digests", "a, b, " + call("row_digest('a, b')") + " as digest", "{{ raw('pairs') }}")
    widths = ", ".join(
        call(f"row_digest('cast(d as {kind})')") + f" as as_{kind}" for kind in ("smallint", "bigint")
    )
    select("widths", widths, "{{ raw('digits') }}")
    for i, groups in enumerate(value_groups(batch.engine)):
        values = [(n, value) for n, group in enumerate(groups) for value in group]
        rows = " union all ".join(f"select {n} as n, {value} as v" for n, value in [*values, (-1, "null")])
        rows = rows.replace("::instant", f"::{batch.engine.schema}.instant")
        select(f"typed_{i}", "n, " + call("row_digest('v')") + " as digest", f"({rows}) as listed")

    counts = [call(f"approx_distinct('{columns}')") + f" as n{i}" for i, columns in enumerate(["a", "a, b"])]
    select("small_counts", ", ".join(counts), "{{ raw('holes') }}")
    select("no_count", counts[1], "{{ raw('holes') }} where a = 7")
    grid = " cross join ".join(f"{{{{ raw('digits') }}}} as {name}" for name in "wxyz")
    select("large_count", call("approx_distinct('w.d, x.d, nullif(y.d, 0)')") + " as n", grid)
    return batch.run()


def test_text_that_looks_alike_gets_different_128_bit_digests(batch):
    digests = {digest for *_, digest in batch.rows("text_digests")}
    assert len(digests) == len(PAIRS)
    assert all(re.fullmatch("[0-9a-f]{32}", digest) for digest in digests)


def test_the_encoding_is_the_documented_one(batch):
    def field(value):
        if value is None:
            return "null"
        text = json.dumps(value, ensure_ascii=False) if batch.engine.name == "snowflake" else value
        return '"' + text.replace('"', '""') + '"'

    expected = {(*pair, hashlib.md5(",".join(map(field, pair)).encode()).hexdigest()) for pair in PAIRS}
    assert set(batch.rows("text_digests")) == expected


def test_widening_an_integer_keeps_its_digest(batch):
    narrow, wide = zip(*batch.rows("widths"), strict=True)
    assert narrow == wide
    assert len(wide) == 10


def test_digests_follow_values_at_full_precision_in_any_time_zone(batch):
    for i, groups in enumerate(value_groups(batch.engine)):
        rows = batch.rows(f"typed_{i}")
        assert len(rows) == len({digest for _, digest in rows}) == len(groups) + 1, (groups, rows)
        if "2024" in str(groups):
            with time_zone(batch.engine, "America/Los_Angeles"):
                assert batch.rows(f"typed_{i}") == rows, groups


def test_approx_distinct_counts_rows_that_hold_nulls(batch):
    assert list(batch.rows("small_counts")) == [(2, 4)]
    assert list(batch.rows("no_count")) == [(0,)]


def test_approx_distinct_is_near_and_is_exact_without_a_sketch(batch):
    [(count,)] = batch.rows("large_count")
    assert count == pytest.approx(1000, rel=0 if batch.engine.name == "postgres" else 0.3)
