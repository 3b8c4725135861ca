"""A statement's result, and its form in the connector's protocol."""

import datetime as dt
from base64 import b64encode
from dataclasses import dataclass

import pyarrow as pa
from fakesnow import statement_type
from fakesnow.arrow import to_ipc, to_sf
from fakesnow.rowtype import describe_as_rowtype

from .column_types import SHAPES, family, stored

TEXT, NUMBER, MOMENT = "VARCHAR(16777216)", "NUMBER(38,0)", "TIMESTAMP_LTZ(9)"


@dataclass
class Result:
    table: pa.Table
    types: list
    statement_type: int = statement_type.SELECT

    @property
    def rows(self):
        return list(zip(*(column.to_pylist() for column in self.table.columns), strict=True))

    @property
    def affected(self):
        return sum(self.rows[0]) if self.statement_type in statement_type.DML_TYPE_IDS else None


def listing(columns, rows, kind=statement_type.SHOW):
    """A result from Python values. Each row is a dict, in which a missing column is NULL."""
    arrays, types = [], []
    for name in columns:
        values = [row.get(name) for row in rows]
        sample = next((value for value in values if value is not None), "")
        if isinstance(sample, dt.datetime):
            arrow, snowflake = pa.timestamp("us", "UTC"), MOMENT
        else:
            arrow, snowflake = (pa.string(), TEXT) if isinstance(sample, str) else (pa.int64(), NUMBER)
        arrays.append(pa.array(values, arrow))
        types.append(snowflake)
    return Result(pa.table(arrays, names=list(columns)), types, kind)


def status(text="Statement executed successfully."):
    return listing(["status"], [{"status": text}], statement_type.DDL)


def counts(**rows):
    named = {f"number of rows {verb}": count for verb, count in rows.items()}
    return listing(named, [named], statement_type.DML)


def encoded(table, rowtype):
    """fakesnow's encoding would turn a NULL timestamp into 1970, so this masks those values again."""
    sent = to_sf(table, rowtype)
    for i, field in enumerate(sent.schema):
        if pa.types.is_struct(field.type) and table.column(i).null_count:
            parts = [part.fill_null(0) for part in sent.column(i).combine_chunks().flatten()]
            mask = table.column(i).combine_chunks().is_null()
            sent = sent.set_column(
                i, field, pa.StructArray.from_arrays(parts, fields=list(field.type), mask=mask)
            )
    return sent


def on_the_wire(result):
    table, rowtype = result.table, []
    for i, (name, kind) in enumerate(zip(table.column_names, result.types, strict=True)):
        if kind in SHAPES:
            texts = table.column(i).combine_chunks().flatten()[0]
            table, kind = table.set_column(i, name, texts), TEXT
        zoned = stored(kind) == "TIMESTAMPTZ"
        [column] = describe_as_rowtype([(name, "TIMESTAMP" if zoned else stored(kind), *[None] * 4)])
        if zoned:
            column["type"] = family(kind).lower()
            zone = "UTC" if "_TZ" in kind else None
            table = table.set_column(i, name, table.column(i).cast(pa.timestamp("us", zone)))
        rowtype.append(column)
    data = {"rowtype": rowtype, "total": table.num_rows, "statementTypeId": result.statement_type}
    if result.affected is not None:
        return {**data, "queryResultFormat": "json", "rowset": [[str(n) for n in result.rows[0]]]}
    batch = b64encode(to_ipc(encoded(table, rowtype))).decode() if table.num_rows else ""
    return {**data, "queryResultFormat": "arrow", "rowsetBase64": batch}
