"""Reads a DuckDB relation, refusing the values that its export to Arrow would alter without a word.

The export cannot be checked afterwards, so the query gets a column for each risk, which is true on a row
that would be altered. Raising the error in SQL instead would abort the caller's transaction.
"""

import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from dedup_stream._buffers import is_true
from dedup_stream._errors import InputError
from dedup_stream._plain import plain

LARGEST_DECIMAL = "9" * 38
# Arrow counts the part of an interval below its days in 64 bits of nanoseconds.
LARGEST_HOURS = 2**63 // (3600 * 10**9)
# For each type, the condition on a value that the export alters, and what to call such a value.
ALTERED = {
    "time with time zone": ("{} is not null", "a time with a zone"),
    "bit": ("{} is not null", "a bit string"),
    "hugeint": (f"{{}} not between -{LARGEST_DECIMAL} and {LARGEST_DECIMAL}", "an integer of 39 digits"),
    "uhugeint": (f"{{}} > '{LARGEST_DECIMAL}'::uhugeint", "an integer of 39 digits"),
    "interval": (f"abs(hour({{}})) >= {LARGEST_HOURS}", f"an interval of {LARGEST_HOURS:,} hours or more"),
}
# Arrow's names for the types that `arrow_lossless_conversion` exports whole, where they are not DuckDB's.
OPAQUE_NAMES = {"time with time zone": "time_tz"}


class Risk(NamedTuple):
    kind: str
    condition: str
    description: str


def relation_reader(relation: Any, batch_rows: int) -> pa.RecordBatchReader:
    names, kinds = relation.columns, relation.types
    for name, kind in zip(names, kinds, strict=True):
        if kind.id == "type":
            raise _refusal(name, "a TYPE")
    risks = [(p, risk) for p, kind in enumerate(kinds) for risk in _risks(kind, f"#{p + 1}")]
    variants = [name for name, kind in zip(names, kinds, strict=True) if re.search(r"\bVARIANT\b", str(kind))]
    if not risks and not variants:
        return _exported(relation, batch_rows)

    checks = [f"{risk.condition} as dedup_stream_risk_{n}" for n, (_, risk) in enumerate(risks)]
    exported = _exported(relation.project(", ".join(["*", *checks])), batch_rows)
    # A projection renames columns that share a name.
    schema = pa.schema([exported.schema.field(p).with_name(name) for p, name in enumerate(names)])

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in _naming_variants(exported, variants):
            for (position, risk), altered in zip(risks, batch.columns[len(names) :], strict=True):
                if _any(altered) and not _is_exported_whole(risk.kind, schema.field(position).type):
                    raise _refusal(names[position], risk.description)
            yield pa.RecordBatch.from_arrays(batch.columns[: len(names)], schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _exported(relation: Any, batch_rows: int) -> pa.RecordBatchReader:
    if int(sys.modules["duckdb"].__version__.split(".")[0]) < 2:
        # These versions end a stream early, with no error, when its connection runs another query.
        # `execute` fetches the whole result first.
        relation = relation.execute()
    open_reader = getattr(relation, "to_arrow_reader", None) or relation.fetch_arrow_reader
    return open_reader(batch_rows)


def _risks(kind: Any, value: str, depth: int = 0) -> Iterator[Risk]:
    """`value` is SQL for a value of the type `kind`, which lies within `depth` lists."""
    if kind.id in ALTERED:
        condition, description = ALTERED[kind.id]
        yield Risk(kind.id, f"({condition.format(value)})", description)
    elif kind.id in ("list", "array"):
        yield from _item_risks(kind.children[0][1], value, depth)
    elif kind.id == "map":
        yield from _item_risks(kind.children[0][1], f"map_keys({value})", depth)
        yield from _item_risks(kind.children[1][1], f"map_values({value})", depth)
    elif kind.id in ("struct", "tuple"):
        for number, (name, field) in enumerate(kind.children, start=1):
            yield from _risks(field, f"struct_extract({value}, {_literal(name) if name else number})", depth)
    elif kind.id == "union":
        # The first child is the tag.
        for name, member in kind.children[1:]:
            held = f"union_extract({value}, {_literal(name)})"
            loses_its_tag = f"(union_tag({value}) = {_literal(name)} and {held} is null)"
            yield Risk(kind.id, loses_its_tag, "a union whose member is NULL")
            yield from _risks(member, held, depth)


def _item_risks(kind: Any, items: str, depth: int) -> Iterator[Risk]:
    item = f"dedup_stream_item_{depth}"
    for risk in _risks(kind, item, depth + 1):
        yield risk._replace(condition=f"list_contains([{risk.condition} for {item} in {items}], true)")


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _any(altered: pa.Array) -> bool:
    """Under `arrow_lossless_conversion`, booleans come as bytes."""
    return bool(is_true(plain(altered).cast(pa.bool_())).any())


def _is_exported_whole(kind: str, exported: pa.DataType) -> bool:
    if getattr(exported, "type_name", None) == OPAQUE_NAMES.get(kind, kind):
        return True
    return any(_is_exported_whole(kind, exported.field(n).type) for n in range(exported.num_fields))


def _naming_variants(exported: pa.RecordBatchReader, variants: list[str]) -> Iterator[pa.RecordBatch]:
    """DuckDB itself refuses a VARIANT that it cannot export, but does not say where it was."""
    try:
        yield from exported
    except OSError as error:
        if variants and "VARIANT" in str(error):
            raise InputError(
                f"Column {' or '.join(map(repr, variants))} holds a VARIANT that DuckDB cannot export to "
                f"Arrow. Cast the column to VARCHAR first. {error}"
            ) from error
        raise


def _refusal(name: str, description: str) -> InputError:
    return InputError(
        f"Column {name!r} holds {description}, which DuckDB's export to Arrow cannot keep. "
        "Cast the column to VARCHAR first."
    )
