"""The command dedup-stream on Parquet."""

import datetime as dt
import gzip
import io

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dedup_stream._command import parquet
from dedup_stream._command.main import run
from suite.stream import oracle
from suite.stream.tables import numbered

NAME = "in.parquet"


def saved(table, **settings):
    file = io.BytesIO()
    pq.write_table(table, file, **settings)
    return file.getvalue()


def loaded(data, **settings):
    return pq.ParquetFile(io.BytesIO(data), **settings)


@pytest.mark.parametrize("rows", [0, 500])
def test_rows_and_compression_agree_with_the_oracle(command, monkeypatch, rows):
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 500)
    keys = [[None, str(n * 7 % 90)][n % 9 > 0] for n in range(rows)]
    table = numbered(k=pa.array(keys, pa.string()).dictionary_encode())
    data = saved(table, row_group_size=40, compression="zstd")
    kept = loaded(command(data, "-k", "k", name=NAME))
    assert kept.schema_arrow == table.schema
    assert kept.read().to_pylist() == [{"k": keys[row], "row": row} for row in oracle.first_rows(keys)]
    assert not rows or kept.metadata.row_group(0).column(0).compression == "ZSTD"
    flagged = loaded(command(gzip.compress(data), "-k", "k", action="flag", name="in")).read()
    assert flagged["duplicate_flag"].to_pylist() == oracle.flags(keys)


@pytest.mark.parametrize("time", ["time", "timetz"])
def test_duckdb_reads_back_the_types_and_values_that_it_wrote(command, tmp_path, time):
    values = """
        18446744073709551615::ubigint, 1.50::decimal(38, 2), uuid(), '{"a": 1}'::json, date '9999-12-31',
        now(), '2024-01-01 00:00:00.000000001'::timestamp_ns, [{a: [1]}], map([1], ['x'])
    """
    duckdb.sql(f"from (select {values}, '09:00:00'::{time}), (values (1), (1))").write_parquet(
        str(tmp_path / NAME)
    )
    command((tmp_path / NAME).read_bytes(), name=NAME)
    before, after = (duckdb.read_parquet(str(tmp_path / name)) for name in (NAME, "out.parquet"))
    assert after.types == before.types
    as_text = "columns(*)::varchar"
    assert after.project(as_text).fetchall() == before.project(as_text).fetchall()[:1]


def test_a_type_that_arrow_would_turn_into_bytes_is_refused(refusal, tmp_path):
    duckdb.sql("select interval 1 day as wait").write_parquet(str(tmp_path / NAME))
    assert "Column 'wait' has the Parquet type Interval" in refusal((tmp_path / NAME).read_bytes(), name=NAME)


def as_spark_saves(**columns):
    return saved(pa.table(columns), use_deprecated_int96_timestamps=True, store_schema=False)


@pytest.mark.parametrize(
    ("unit", "values"),
    [("us", [dt.datetime(9999, 12, 31), dt.datetime(1, 1, 1), None]), ("ns", [1, 2, None])],
)
@pytest.mark.parametrize("is_nested", [False, True])
def test_int96_timestamps_keep_their_years_and_their_nanoseconds(command, unit, values, is_nested):
    once = pa.array(values, pa.timestamp(unit))
    if is_nested:
        once = pa.StructArray.from_arrays([once, pa.array([0.5] * 3)], ["at", "other"])
    data = command(as_spark_saves(v=pa.concat_arrays([once, once])), name=NAME)
    result = loaded(data, coerce_int96_timestamp_unit=unit)
    assert result.schema.column(0).physical_type == "INT96"
    assert result.read()["v"].combine_chunks() == once


def test_int96_timestamps_that_no_unit_holds_are_refused(refusal):
    data = as_spark_saves(far=[dt.datetime(9999, 12, 31)], fine=pa.array([1], pa.timestamp("ns")))
    assert "['far', 'fine']" in refusal(data, name=NAME)


def test_sparks_list_of_columns_does_not_hide_the_flag(command):
    table = pa.table({"k": [1]}, metadata={"org.apache.spark.sql.parquet.row.metadata": "{}", "owner": "me"})
    metadata = loaded(command(saved(table), action="flag", name=NAME)).metadata.metadata
    assert metadata.keys() == {b"owner", b"ARROW:schema"}


def damaged():
    table = pa.table({"k": ["first", "later"]})
    data = saved(table, row_group_size=1, compression="none", write_page_checksum=True)
    return data.replace(b"later", b"other", 1)


def test_a_damaged_file_is_refused_with_its_place(refusal):
    assert "after row 1" in refusal(damaged(), name=NAME)
    assert "cannot be read as Parquet" in refusal(damaged()[:-9], name=NAME)


def test_after_a_failure_standard_output_is_no_parquet_file(tmp_path, capfdbinary):
    (tmp_path / NAME).write_bytes(damaged())
    with pytest.raises(SystemExit, match="after row 1"):
        run(["distinct", str(tmp_path / NAME)])
    with pytest.raises(pa.ArrowInvalid):
        loaded(capfdbinary.readouterr().out)
