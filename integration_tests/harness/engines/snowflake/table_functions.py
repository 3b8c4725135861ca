"""RESULT_SCAN and POLICY_REFERENCES. Each call is run first, and the query reads its rows as a table."""

import re

from . import masks
from .account import Relation
from .names import encode
from .reader import Reader
from .results import listing

SCHEMA = "TABLE_FUNCTIONS"
STRING = r"'(?:[^']|'')*'"
RESULT_SCAN = re.compile(r"table\(result_scan\(last_query_id\(\)\)\)", re.IGNORECASE)
POLICY_REFERENCES = re.compile(
    r"table\(\S+\.information_schema\.policy_references\("
    rf"\s*ref_entity_name => ({STRING}),\s*ref_entity_domain => ({STRING})\s*\)\)",
    re.IGNORECASE,
)


def resolve(session, reader):
    """A reader of the same query, with a table's name in place of each call."""

    def as_table(name, result):
        session.function_results[name] = result
        return f"{SCHEMA}.{name}"

    def policy_references(call):
        entity, domain = (Reader(argument).string() for argument in call.groups())
        relation = session.get(session.qualify(Reader(entity).name()))
        rows = masks.references(session, relation, domain)
        return as_table("POLICY_REFERENCES", listing(("POLICY_KIND", "REF_COLUMN_NAME"), rows))

    text = RESULT_SCAN.sub(lambda _: as_table("RESULT_SCAN", session.last_result), reader.text)
    text = POLICY_REFERENCES.sub(policy_references, text)
    return reader if text == reader.text else Reader(text)


def build(session, name):
    result = session.function_results[name[2]]
    names = result.table.column_names
    table = result.table.rename_columns([encode(column)[1:-1] for column in names])
    session.duckdb.register(".".join(name), table)
    return Relation(name, "table", dict(zip(names, result.types, strict=True)))
