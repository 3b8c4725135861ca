"""Snowflake's types: how each is stored in DuckDB, and how a query's columns are reported."""

import re

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

from .errors import invalid

# A shape is only its text, in a type of its own.
SHAPES = {name: f"STRUCT({name.lower()}_text VARCHAR)" for name in ("GEOGRAPHY", "GEOMETRY")}
SPELLINGS = {
    "INTEGER": "int|integer|bigint|smallint|tinyint|byteint",
    "NUMBER": "number|decimal|dec|numeric",
    "FLOAT": "float|float4|float8|double|double precision|real",
    "VARCHAR": "varchar|char|character|character varying|char varying|nchar|nvarchar|string|text",
    "BINARY": "binary|varbinary",
    "TIMESTAMP_NTZ": "timestamp|datetime|timestamp_?ntz|timestamp without time zone",
    "TIMESTAMP_LTZ": "timestamp_?ltz|timestamp with local time zone",
    "TIMESTAMP_TZ": "timestamp_?tz|timestamp with time zone",
    **{name: name.lower() for name in ("BOOLEAN", "DATE", "TIME", "VARIANT", "OBJECT", "ARRAY", *SHAPES)},
}
STORED = {"FLOAT": "DOUBLE", "BINARY": "BLOB", "VARIANT": "JSON", "OBJECT": "JSON", "ARRAY": "JSON"}
STORED |= {"TIMESTAMP_NTZ": "TIMESTAMP", "TIMESTAMP_LTZ": "TIMESTAMPTZ", "TIMESTAMP_TZ": "TIMESTAMPTZ"}
STORED |= SHAPES
REPORTED = {
    **{stored: name for name, stored in SHAPES.items()},
    "DOUBLE": "FLOAT",
    "VARCHAR": "VARCHAR(16777216)",
    '"NULL"': "VARCHAR(16777216)",
    "BLOB": "BINARY(8388608)",
    "JSON": "VARIANT",
    "TIME": "TIME(9)",
    "TIMESTAMP": "TIMESTAMP_NTZ(9)",
    "TIMESTAMP_NS": "TIMESTAMP_NTZ(9)",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMP_TZ(9)",
    **{name: name for name in ("BOOLEAN", "DATE", "FLOAT")},
}
CASELESS = " COLLATE 'en-ci'"  # the only collation
DEFAULT_SIZES = {"NUMBER": "38,0", "VARCHAR": "16777216", "BINARY": "8388608"}


def family(kind):
    return kind.partition("(")[0]


def declared(text):
    """A type as it was written, in the words of `describe table`."""
    if text.lower().endswith(CASELESS.lower()):
        return declared(text[: -len(CASELESS)]) + CASELESS
    name, _, size = " ".join(text.lower().split()).partition("(")
    size = size.rstrip(")").replace(" ", "")
    found = next((kind for kind, names in SPELLINGS.items() if re.fullmatch(names, name.strip())), None)
    if not found or not re.fullmatch(r"[\d,]*", size):
        raise invalid(f"Unsupported data type '{text}'.")
    found = found.replace("INTEGER", "NUMBER")
    size = size or ("9" if found.startswith("TIME") else DEFAULT_SIZES.get(found))
    if found == "NUMBER" and "," not in size:
        size += ",0"
    return f"{found}({size})" if size else found


def stored(kind):
    if kind.endswith(CASELESS):
        return "VARCHAR COLLATE nocase"
    if family(kind) == "NUMBER":
        return "HUGEINT" if kind.endswith(",0)") else kind.replace("NUMBER", "DECIMAL")
    return STORED.get(family(kind), family(kind))


def reported(duckdb_type):
    name = str(duckdb_type)
    if name.startswith("DECIMAL"):
        return name.replace("DECIMAL", "NUMBER")
    if name.endswith(("INT", "INTEGER")):
        return "NUMBER(38,0)"
    if name not in REPORTED:
        raise invalid(f"Snowflake has no type for a result of DuckDB's {name}")
    return REPORTED[name]


def of_query(query, duckdb_types):
    """The types of a query's columns. DuckDB has one zoned type, so sqlglot tells LTZ from TZ."""
    kinds = [reported(kind) for kind in duckdb_types]
    if "TIMESTAMP_TZ(9)" not in kinds:
        return kinds
    local = local_columns(query)
    return ["TIMESTAMP_LTZ(9)" if i in local and "_TZ" in kind else kind for i, kind in enumerate(kinds)]


def local_columns(query):
    """The positions of the columns that are TIMESTAMP_LTZ."""
    tree, sources = query.tree.unnest().copy(), query.relations
    made = [
        node
        for node in tree.find_all(exp.CurrentTimestamp, exp.Anonymous)
        if isinstance(node, exp.CurrentTimestamp) or node.name == "to_timestamp_ltz"
    ]
    kinds = [kind for source in sources for kind in source.columns.values()]
    kinds += [node.meta.get("declared", "") for node in tree.find_all(exp.DataType)]
    if not made and not any("_LTZ" in kind for kind in kinds):
        return set()
    for node in made:
        node.replace(exp.cast(exp.null(), "timestampltz"))
    for node in reversed(list(tree.find_all(exp.Anonymous))):
        if node.name in ("dateadd", "timestampadd", "date_trunc"):
            node.replace(node.expressions[-1])
    schema = MappingSchema(dialect="snowflake", normalize=False)
    for source in sources:
        schema.add_table(exp.table_(*reversed(source.name), quoted=True), source.columns)
    try:
        tree = qualify(tree, dialect="snowflake", schema=schema, validate_qualify_columns=False)
        selects = annotate_types(tree, schema=schema, dialect="snowflake").selects
    except SqlglotError as error:
        raise invalid(f"cannot tell the timestamp types of this query: {error}") from None
    return {i for i, column in enumerate(selects) if column.is_type("timestampltz")}
