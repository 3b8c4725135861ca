"""Every type of DuckDB, Polars and pandas comes back with its values, or is refused by its column's name."""

import datetime as dt
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from dedup_stream import Flagger, InputError, distinct

as_key_and_as_payload = pytest.mark.parametrize("key", ["v", "k"], ids=["as key", "as payload"])
ZONED = "'09:00:00+01'::timetz"
LARGE = f"'{10**38}'::hugeint"


@pytest.fixture(scope="module")
def connection():
    with duckdb.connect() as connection:
        yield connection


def texts(relation):
    return [text for (text,) in relation.order("k").project("v::varchar").fetchall()]


@as_key_and_as_payload
def test_every_type_that_duckdb_lists(connection, key):
    connection.execute("create or replace table every_type as from test_all_types()")
    refused = set()
    for name in connection.table("every_type").columns:
        once = connection.sql(f'select "{name}" as v, rowid as k from every_type')
        try:
            result = distinct(once.union(once), key).read_all()
        except InputError as error:
            assert "Column 'v'" in str(error)
            refused.add(name)
            continue
        expected = list(dict.fromkeys(texts(once))) if key == "v" else texts(once)
        # Arrow has no tuples, and gives their fields names.
        back = connection.from_arrow(result).project(f"v::{once.types[0]} as v, k")
        assert texts(back) == expected, name
    assert refused == {"hugeint", "uhugeint", "time_tz", "bit"} | ({"union"} if key == "v" else set())


@as_key_and_as_payload
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (f"unnest([{ZONED}, '09:00:00-05'::timetz])", "a time with a zone"),
        (f"[[null, {ZONED}]]", "a time with a zone"),
        (f"array_value({ZONED})", "a time with a zone"),
        (f"""{{"it's": [{{b: {ZONED}}}]}}""", "a time with a zone"),
        (f"row(1, {ZONED})", "a time with a zone"),
        (f"map([1], [{ZONED}])", "a time with a zone"),
        (f"map([{LARGE}], [1])", "39 digits"),
        (f"-{LARGE}", "39 digits"),
        (f"'{2**128 - 1}'::uhugeint", "39 digits"),
        ("'101'::bit", "a bit string"),
        ("interval 3000000 hours", "2,562,047 hours"),
        ("[-interval 3000000 hours]", "2,562,047 hours"),
        ("get_type(1)", "a TYPE"),
        ("(interval 1 month)::variant", "a VARIANT"),
    ],
)
def test_a_duckdb_value_that_would_be_altered_is_refused(connection, value, cause, key):
    with pytest.raises(InputError, match=f"Column 'v' holds .*{cause}"):
        distinct(connection.sql(f"select 1 as k, {value} as v"), key).read_all()


@pytest.mark.parametrize("member", ["a := null::int", f"a := {ZONED}"])
def test_a_union_that_would_be_altered_is_refused_as_payload(connection, member):
    with pytest.raises(InputError, match="Column 'v' holds"):
        distinct(connection.sql(f"select 1 as k, union_value({member}) as v"), "k").read_all()


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("sum(7)", 7),
        (f"[{LARGE} - 1, 1 - {LARGE}, null]", [10**38 - 1, 1 - 10**38, None]),
        (f"({LARGE} - 1)::uhugeint", 10**38 - 1),
        ("interval 2562046 hours + interval 900 years", (10_800, 0, 2_562_046 * 3600 * 10**9)),
        ("null::timetz", None),
    ],
)
def test_a_duckdb_value_within_arrows_range_comes_back(connection, value, expected):
    result = distinct(connection.sql(f"select {value} as v, 1 as v")).read_all()
    assert result.column_names == ["v", "v"]
    assert result[0].to_pylist() == [expected]


def test_a_checked_relation_keeps_its_order_and_is_checked_to_its_end(connection):
    rows = "select range % 7 as k, range::hugeint * {} as v from range(100000) order by range desc"
    result = distinct(connection.sql(rows.format(1)), "k").read_all()
    assert result["v"].to_pylist() == list(range(99_999, 99_992, -1))
    with pytest.raises(InputError, match="Column 'v'"):
        distinct(connection.sql(rows.format(f"if(range = 1, {LARGE}, 1)")), "k").read_all()


@pytest.mark.parametrize("value", [ZONED, f"[{ZONED}]", LARGE, "'101'::bit"])
def test_duckdbs_own_lossless_export_passes(value):
    connection = duckdb.connect(config={"arrow_lossless_conversion": True})
    once = connection.sql(f"select 1 as k, {value} as v")
    result = distinct(once.union(once), "v").read_all()
    assert texts(connection.from_arrow(result)) == texts(once)


def test_a_refusal_leaves_the_connection_as_it_was():
    connection = duckdb.connect()
    connection.execute("begin; create table unsaved as select 1 as n")
    state = "select name, value from duckdb_settings() union all select view_name, '' from duckdb_views()"
    before = connection.sql(state).fetchall()
    reader = distinct(connection.sql(f"select range, {ZONED} as v from range(1000000)"))
    with pytest.raises(InputError) as held:
        reader.read_all()
    assert connection.sql(state).fetchall() == before, held
    assert connection.execute("commit; from unsaved").fetchall() == [(1,)]


POLARS = [
    *((getattr(pl, f"Int{bits}"), [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1]) for bits in (8, 16, 32, 64)),
    *((getattr(pl, f"UInt{bits}"), [2**bits - 2, 2**bits - 1]) for bits in (8, 16, 32, 64)),
    *((kind, [0.5, float("inf")]) for kind in (pl.Float16, pl.Float32, pl.Float64)),
    *((kind, ["a", "long " * 9]) for kind in (pl.String, pl.Categorical, pl.Enum(["long " * 9, "a"]))),
    (pl.Boolean, [True, False]),
    (pl.Binary, [b"12345678", b"\0"]),
    (pl.Decimal(38, 2), [Decimal("0.01"), Decimal(10**35)]),
    (pl.Date, [dt.date.min, dt.date.max]),
    (pl.Time, [dt.time.min, dt.time.max]),
    (pl.Datetime("ns", "Asia/Tokyo"), [1, 2]),
    (pl.Duration("ns"), [1, 2]),
    (pl.List(pl.String), [["a", None], []]),
    (pl.List(pl.Categorical), [["a"], ["b"]]),
    (pl.Array(pl.Int8, 2), [[1, 2], [2, 1]]),
    (pl.Struct({"a": pl.String}), [{"a": "x"}, {"a": None}]),
    (pl.Map(pl.String, pl.Int8), [{"a": 1}, {"b": 1}]),
    (pl.Null, []),
]


@as_key_and_as_payload
@pytest.mark.parametrize(("kind", "values"), POLARS, ids=[str(kind) for kind, _ in POLARS])
def test_a_polars_type_comes_back(kind, values, key):
    once = pl.DataFrame({"v": pl.Series([*values, None], dtype=kind)}).with_row_index("k")
    back = pl.DataFrame(distinct(pl.concat([once, once]).sort("k"), key).read_all())
    assert back.schema == once.schema
    assert back.equals(once)


@as_key_and_as_payload
@pytest.mark.parametrize(
    "form",
    [lambda frame: frame, lambda frame: [frame], lambda frame: frame.lazy().collect_batches()],
    ids=["frame", "frames", "stream"],
)
@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (pl.Object, [uuid.UUID(int=1), uuid.UUID(int=1), uuid.UUID(int=2)]),
        (pl.Int128, [1, 1, 2**100]),
        (pl.UInt128, [1, 1, 2**127]),
        (pl.List(pl.Struct({"a": pl.Int128})), [[{"a": 1}], [], None]),
    ],
    ids=["Object", "Int128", "UInt128", "nested"],
)
def test_a_polars_type_that_arrow_lacks_is_refused(kind, values, form, key):
    frame = pl.DataFrame({"k": [1, 1, 2], "v": pl.Series(values, dtype=kind)})
    with pytest.raises(InputError, match=r"Column 'v' .* String first"):
        distinct(form(frame), key)


PANDAS = [
    *(pd.Series([1, 0], dtype=kind) for kind in ("bool", "int8", "uint64", "float16", "float32", "float64")),
    *(pd.Series([1, 0, None], dtype=kind) for kind in ("boolean", "Int8", "Float32", "int8[pyarrow]")),
    *(pd.Series(["a", "", None], dtype=kind) for kind in ("str", "string[python]", "string", "category")),
    *(pd.Series([1, 2, None], dtype=f"{kind}64[ns]") for kind in ("datetime", "timedelta")),
    pd.Series([2**64 - 1, 2**64 - 2, None], dtype="UInt64"),
    pd.Series(pd.date_range("2024-10-27 01:00", periods=3, freq="h", tz="Europe/Paris")),
    pd.Series(pd.period_range("2024-01", periods=2, freq="M")),
    pd.Series(pd.interval_range(0, 2)),
    pd.Series([b"a\0b", b"a"]),
]


@as_key_and_as_payload
@pytest.mark.parametrize("values", PANDAS, ids=lambda values: str(values.dtype))
@pytest.mark.filterwarnings("ignore:Series.values")
def test_a_pandas_type_comes_back(values, key):
    once = pd.DataFrame({"v": values, "k": range(len(values))})
    back = distinct([once, once], key).read_all()["v"].to_pandas(integer_object_nulls=True)
    assert [None if pd.isna(v) else v for v in back] == [None if pd.isna(v) else v for v in values]


@as_key_and_as_payload
@pytest.mark.parametrize("kind", ["Sparse[int]", "complex128", np.longdouble, ">i4"], ids=str)
def test_a_pandas_type_that_arrow_lacks_is_refused(kind, key):
    with pytest.raises(InputError, match="Column 'v'"):
        distinct(pd.DataFrame({"k": [1, 2], "v": pd.Series([1, 0], dtype=kind)}), key)


def test_later_chunks_may_have_more_categories():
    names = [f"name {n}" for n in range(300)]
    chunks = [pd.DataFrame({"v": pd.Categorical(names[:count])}) for count in (3, 300)]
    assert distinct(chunks).read_all()["v"].to_pylist() == names
    with Flagger() as flagger:
        flags = pa.concat_tables(map(flagger.flag, chunks))["duplicate_flag"]
    assert flags.to_pylist() == [0] * 3 + [1] * 3 + [0] * 297


@pytest.mark.parametrize("keys", [["007", "7"], ["NA", "NULL", ""], [str(2**62), str(2**62 + 1), ""]])
def test_the_recipe_for_chunks_keeps_keys_that_pandas_would_merge(run_recipe, tmp_path, keys):
    path = tmp_path / "orders.csv"
    path.write_text("order_id,note\n" + "".join(f"{key},x\n" for key in keys * 2))
    assert run_recipe("chunks.py")["unique_orders"](path)["order_id"].to_pylist() == keys
