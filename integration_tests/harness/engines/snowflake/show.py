"""SHOW and DESCRIBE."""

import re

from . import masks
from .account import ROLE
from .errors import missing
from .queries import readable
from .results import listing

PLACE = "created_on name database_name schema_name owner comment "
COLUMNS = {
    "objects": PLACE + "kind cluster_by rows bytes is_dynamic is_iceberg",
    "tables": PLACE + "kind cluster_by rows bytes is_dynamic is_iceberg",
    "views": PLACE + "text is_secure is_materialized",
    "dynamic tables": PLACE + "cluster_by rows bytes target_lag refresh_mode warehouse text"
    " scheduling_state data_timestamp immutable_where",
    "tasks": PLACE + "warehouse schedule state definition",
    "schemas": "created_on name database_name",
    "user functions": "created_on name catalog_name schema_name is_builtin",
    "parameters": "key value default",
}
KINDS = {
    "objects": ("table", "dynamic table", "view"),
    "tables": ("table", "dynamic table"),
    "views": ("view",),
    "dynamic tables": ("dynamic table",),
}


def place(item):
    names = dict(zip(("database_name", "schema_name", "name"), item.name, strict=True))
    return {"comment": "", **item.options, **names, "owner": ROLE, "created_on": item.created_on}


def relation_row(session, relation, what):
    row = place(relation) | {
        "kind": relation.stored_as.upper(),
        "cluster_by": relation.options.get("cluster by", ""),
        "is_dynamic": "Y" if relation.refreshes else "N",
        "is_iceberg": "Y" if "iceberg" in relation.modifiers else "N",
        "is_secure": str("secure" in relation.modifiers).lower(),
        "is_materialized": "false",
        "text": relation.text,
    }
    if what == "tables" and (lifetime := relation.modifiers & {"transient", "temporary"}):
        row["kind"] = min(lifetime).upper()
    if relation.kind != "view":
        row["rows"] = session.run(f"select count(*) from {relation.storage}")[0][0]
    if state := relation.refreshes:
        row["scheduling_state"] = "SUSPENDED" if state.suspended else "RUNNING"
        row["data_timestamp"] = state.data_timestamp
    return row


def rows_of(session, what, scope):
    account = session.account
    if what == "parameters":
        given = session.parameters.items()
        return [{"key": k.upper(), "name": k, "value": v, "default": session.defaults[k]} for k, v in given]
    if what == "schemas":
        return [{"database_name": d, "name": name} for d, name in account.schemas if d == scope[0]]
    if what == "tasks":
        tasks = [task for task in account.tasks.values() if task.name[: len(scope)] == scope]
        return [place(task) | {"state": task.state, "definition": task.body} for task in tasks]
    return [
        relation_row(session, relation, what)
        for relation in (*account.relations.values(), *session.temporary.values())
        if relation.name[: len(scope)] == scope and relation.kind in KINDS.get(what, ())
    ]


def show(session, reader):
    reader.accept("terse")
    what = reader.expect(*COLUMNS)
    like = reader.string() if reader.accept("like") else "%"
    scope = (session.database, session.schema)
    if reader.accept("in") and not reader.accept("session"):
        length = 1 if reader.accept("database", "schema") == "database" else 2
        scope = scope[:length] if reader.done else session.qualify(reader.name(), length)
        if length == 2 and scope not in session.account.schemas:
            raise missing("Schema", scope, code=2043)
    prefix = reader.string() if reader.accept("starts with") else ""
    limit = int(reader.next().text) if reader.accept("limit") else None
    after = reader.string() if reader.accept("from") else ""
    reader.finish()
    pattern = re.compile(re.escape(like).replace("%", ".*").replace("_", "."), re.IGNORECASE)
    rows = sorted(rows_of(session, what, scope), key=lambda row: row["name"])
    rows = [r for r in rows if pattern.fullmatch(r["name"]) and r["name"].startswith(prefix)]
    return listing(COLUMNS[what].split(), [row for row in rows if row["name"] > after][:limit])


def describe(session, reader):
    reader.expect("table", "view", "dynamic table")
    relation = session.get(session.qualify(reader.name()))
    reader.finish()
    if relation.kind == "view":
        readable(session, relation.name)
    rows = [
        {
            "name": name,
            "type": kind,
            "kind": "COLUMN",
            "comment": relation.column_comments.get(name),
            "policy name": masks.described(relation, name),
        }
        for name, kind in relation.columns.items()
    ]
    return listing(("name", "type", "kind", "comment", "policy name"), rows)
