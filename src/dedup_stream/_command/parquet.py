"""Parquet, which goes through Arrow. A column that would not come out as it went in is refused."""

import inspect
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from dedup_stream._arguments import flag_field, key_positions
from dedup_stream._command.files import Input
from dedup_stream._command.marker import Marker
from dedup_stream._command.options import Options, key_names
from dedup_stream._errors import InputError
from dedup_stream._output import select, with_flags
from dedup_stream._plain import plain

BATCH_BYTES = 1 << 20
MAX_BATCH_ROWS = 32_768
ROW_GROUP_BYTES = 8 << 20
READ_BUFFER_BYTES = 1 << 16
# Spark believes this list of columns over the file's own, and so would not show the flag.
SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
CODECS = {"UNCOMPRESSED": "NONE", "GZIP": "GZIP", "BROTLI": "BROTLI", "ZSTD": "ZSTD", "LZ4": "LZ4"}


def copy(source: Input, output: BinaryIO, marker: Marker, options: Options) -> int:
    """Returns 0, as Parquet has no empty lines to leave out."""
    if output.isatty():
        raise InputError("Parquet cannot be shown on a terminal. Name a file with -o.")
    with _seekable(source, options.spill_dir) as seekable:
        file = _open(seekable, _exact_int96_unit(seekable))
        schema, field = file.schema_arrow, None
        positions = key_positions(schema, key_names(options.key, schema.names), plain)
        if options.flag_column is not None:
            field = flag_field(schema, options.flag_column)
            metadata = {key: value for key, value in (schema.metadata or {}).items() if key != SPARK_SCHEMA}
            schema = schema.append(field).with_metadata(metadata)
        settings = _settings_of(file)
        _check_types(file, schema, settings)

        marker.expect(file.metadata.num_rows)
        batches = ((batch, [batch[p] for p in positions]) for batch in _batches(file) if len(batch))
        results = (
            select(batch, new) if field is None else with_flags(batch, field, new)
            for batch, new in marker.marked(batches)
        )
        _write(results, output, schema, settings)
    return 0


@contextmanager
def _seekable(source: Input, spill_dir: str | None) -> Iterator[BinaryIO]:
    """Parquet is read from its end, so a stream goes to a file with no name first."""
    if source.is_regular_file and not source.compression:
        yield source.file
    else:
        with tempfile.TemporaryFile(dir=spill_dir) as file:
            file.writelines(source.chunks)
            yield file


def _open(file: BinaryIO, int96_unit: str) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(
            file,
            buffer_size=READ_BUFFER_BYTES,
            pre_buffer=False,
            coerce_int96_timestamp_unit=int96_unit,
            page_checksum_verification=True,
        )
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise InputError(f"The input cannot be read as Parquet: {error}") from error


def _batches(file: pq.ParquetFile, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    rows = 0
    try:
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            rows_that_fit = BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
            size = min(max(rows_that_fit, 1), MAX_BATCH_ROWS)
            for batch in file.iter_batches(size, [number], columns, use_threads=False):
                yield batch
                rows += len(batch)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise InputError(f"The input cannot be read after row {rows:,}: {error}") from error
    if rows != file.metadata.num_rows:
        raise InputError(f"The input is damaged: it declares {file.metadata.num_rows:,} rows, not {rows:,}.")


def _exact_int96_unit(seekable: BinaryIO) -> str:
    """Spark's and Hive's timestamps have 96 bits, and Arrow cuts them to 64 without a word.

    Microseconds hold every year, and nanoseconds the years 1677 to 2262. A unit is exact if the values in it
    give the values in the other.
    """
    micro, nano = _open(seekable, "us"), _open(seekable, "ns")
    columns = [column.path for column in micro.schema if column.physical_type == "INT96"]
    if not columns:
        return "ns"
    needs_nano, needs_micro = set(), set()
    for coarse, fine in zip(_batches(micro, columns), _batches(nano, columns), strict=True):
        for name, in_micro, in_nano in zip(coarse.schema.names, coarse.columns, fine.columns, strict=True):
            if not in_micro.cast(in_nano.type, safe=False).equals(in_nano):
                needs_nano.add(name)
            if not in_nano.cast(in_micro.type, safe=False).equals(in_micro):
                needs_micro.add(name)
    if needs_nano and needs_micro:
        raise InputError(
            f"The INT96 timestamps in {sorted(needs_nano | needs_micro)} have both nanoseconds and distant "
            "years, and Arrow cannot hold both. Write the file with microseconds first."
        )
    return "ns" if needs_nano else "us"


def _settings_of(file: pq.ParquetFile) -> dict[str, Any]:
    """The writer's settings that follow the input."""
    has_columns = file.num_row_groups and file.metadata.num_columns
    codec = file.metadata.row_group(0).column(0).compression if has_columns else None
    has_int96 = any(column.physical_type == "INT96" for column in file.schema)
    has_other_timestamps = any(column.logical_type.type == "TIMESTAMP" for column in file.schema)
    settings = {
        "compression": CODECS.get(codec or "", "SNAPPY"),
        "use_deprecated_int96_timestamps": has_int96 and not has_other_timestamps,
    }
    has_utc_times = any(_kind(column) == "TIME IN UTC" for column in file.schema)
    # Versions of pyarrow that lack this setting write every time so.
    if has_utc_times and "write_time_adjusted_to_utc" in inspect.signature(pq.ParquetWriter).parameters:
        settings["write_time_adjusted_to_utc"] = True
    return settings


def _kind(column: pq.ColumnSchema) -> str:
    kind: str = column.logical_type.type
    is_utc_time = kind == "TIME" and json.loads(column.logical_type.to_json())["isAdjustedToUTC"]
    return "TIME IN UTC" if is_utc_time else kind


def _check_types(file: pq.ParquetFile, schema: pa.Schema, settings: dict[str, Any]) -> None:
    """Arrow reads some of Parquet's types as bare bytes, and writes them back as such."""
    trial = pa.BufferOutputStream()
    pq.ParquetWriter(trial, schema, **settings).close()
    written = pq.ParquetFile(pa.BufferReader(trial.getvalue())).schema
    for before, after in zip(file.schema, written, strict=False):
        if _kind(before) not in ("NONE", "INT", _kind(after)):
            raise InputError(
                f"Column {before.path!r} has the Parquet type {before.logical_type}, which pyarrow "
                f"{pa.__version__} cannot write back. Write the file with that column as text first."
            )


def _write(
    batches: Iterator[pa.RecordBatch], output: BinaryIO, schema: pa.Schema, settings: dict[str, Any]
) -> None:
    writer = pq.ParquetWriter(output, schema, **settings)
    try:
        for group in _row_groups(batches):
            writer.write_table(pa.Table.from_batches(group, schema))
            # Or it would stay in memory while the next one is gathered.
            group.clear()
    except BaseException:
        # The writer always ends with a footer, which would make a part of the rows look like a whole file.
        with suppress(OSError, ValueError):
            output.close()
        with suppress(OSError, ValueError):
            writer.close()
        raise
    writer.close()


def _row_groups(batches: Iterator[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    group, size = [], 0
    for batch in filter(len, batches):
        group.append(batch)
        size += batch.get_total_buffer_size()
        if size >= ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
