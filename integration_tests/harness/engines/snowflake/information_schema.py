"""The INFORMATION_SCHEMA views that dbt reads, each filled when a query names it."""

from .account import ROLE, Relation
from .column_types import family
from .errors import not_emulated
from .results import listing

PLACE = ("TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME")
TABLE = ("TABLE_TYPE", "IS_DYNAMIC", "TABLE_OWNER", "COMMENT", "CLUSTERING_KEY", "ROW_COUNT", "BYTES")


def tables(session):
    sizes = dict(session.run("select table_name, estimated_size from duckdb_tables()"))
    for relation in (*session.account.relations.values(), *session.temporary.values()):
        view, count = relation.kind == "view", sizes.get(relation.storage[1:-1].replace('""', '"'))
        kind = ("VIEW" if view else "BASE TABLE", "YES" if relation.refreshes else "NO")
        described = (relation.options.get("comment"), relation.options.get("cluster by"))
        yield (*relation.name, *kind, ROLE, *described, count, None, relation.created_on)


def columns(session):
    for relation in session.account.relations.values():
        for position, (name, kind) in enumerate(relation.columns.items(), 1):
            kind = family(kind).replace("VARCHAR", "TEXT")
            yield (*relation.name, name, position, kind, relation.column_comments.get(name))


VIEWS = {
    "SCHEMATA": (("CATALOG_NAME", "SCHEMA_NAME"), lambda session: session.account.schemas),
    "TABLES": ((*PLACE, *TABLE, "LAST_ALTERED"), tables),
    "COLUMNS": ((*PLACE, "COLUMN_NAME", "ORDINAL_POSITION", "DATA_TYPE", "COMMENT"), columns),
}


def build(session, name):
    if name[2] not in VIEWS:
        raise not_emulated(".".join(name))
    names, rows = VIEWS[name[2]]
    result = listing(
        names, [dict(zip(names, row, strict=True)) for row in rows(session) if row[0] == name[0]]
    )
    relation = Relation(name, "table", dict(zip(names, result.types, strict=True)))
    session.duckdb.register(".".join(name), result.table)
    return relation
