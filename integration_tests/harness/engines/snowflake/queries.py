"""Queries and DML: finds the relations that they name, and runs them on DuckDB."""

import re
from collections import Counter
from dataclasses import dataclass

from sqlglot import exp

from . import column_types, information_schema, masks, table_functions
from .errors import SqlError, invalid, not_emulated
from .functions import CONTEXT
from .names import decode, encode
from .parsing import parse
from .results import Result, counts, status
from .translation import to_duckdb

ASKS_CONTEXT = re.compile("|".join(CONTEXT), re.IGNORECASE)
MOST_TRANSLATIONS = 2000


@dataclass
class Query:
    tree: exp.Expression
    relations: list
    sql: str  # for DuckDB
    checked_at: int = -1


def names_a_cte(table):
    node = table
    while not table.db and node.parent:
        child, node = node, node.parent
        if isinstance(node, exp.With):
            visible = node.expressions[: child.index + bool(node.args.get("recursive"))]
        else:
            visible = [] if isinstance(child, exp.With) else getattr(node, "ctes", [])
        if any(cte.alias == table.name for cte in visible):
            return True
    return False


def prepare(session, reader, inside=None):
    """`inside` is the schema of the view that the query defines, where its bare names belong."""
    place, rest = inside or (session.database, session.schema), reader.rest()
    private = frozenset(name for name in session.temporary if name[2].lower() in rest.text.lower())
    context = (session.id, session.warehouse, session.schema) if ASKS_CONTEXT.search(rest.text) else None
    # Tests send the same statements over and over, and sqlglot takes longer over them than DuckDB.
    key, known = (rest.text, place, private, context), session.account.translations
    if key not in known:
        if len(known) >= MOST_TRANSLATIONS:
            del known[next(iter(known))]
        known[key] = translate(session, parse(rest), place)
    tree, names, sql = known[key]
    if "failing cast" in session.account.broken:
        sql = sql.replace("cast(CASE WHEN", "try_cast(CASE WHEN")
    return Query(tree, [source(session, name) for name in names], sql)


def translate(session, tree, place):
    names = []
    for node in list(tree.find_all(exp.Table, exp.Anonymous, exp.Update)):
        if isinstance(node, exp.Update):
            for assignment in node.expressions:
                assignment.this.set("table", None)  # DuckDB takes no qualifier on an assigned column.
        elif isinstance(node, exp.Anonymous):
            if node.name in CONTEXT:
                attribute = node.name.removeprefix("current_").replace("session", "id")
                value = exp.Literal.string(getattr(session, attribute))
                value.meta["called"] = node.name
                node.replace(value)
        elif not isinstance(node.this, exp.Identifier):
            raise not_emulated("table functions")
        elif not names_a_cte(node):
            name = tuple(part.name for part in node.parts)
            name = (*place[: 3 - len(name)], *name)
            names.append(name)
            node.meta["storage"] = source(session, name).storage
            node.set("catalog", exp.to_identifier(name[0], quoted=True))
            node.set("db", exp.to_identifier(name[1], quoted=True))
    return tree, names, to_duckdb(tree)


def source(session, name):
    if name[1] == table_functions.SCHEMA:
        return table_functions.build(session, name)
    return (information_schema.build if name[1] == "INFORMATION_SCHEMA" else readable)(session, name)


def readable(session, name, depth=0):
    relation = session.get(name)
    if relation.refreshes and not relation.refreshes.data_timestamp:
        raise SqlError(f"Dynamic table '{'.'.join(name)}' is not initialized.")
    if relation.kind == "view" and relation.query.checked_at != session.account.definitions:
        if depth > 20:
            raise invalid(f"view '{'.'.join(name)}' is nested too deeply")
        for base in relation.query.relations:
            if base.name[1] != "INFORMATION_SCHEMA":
                readable(session, base.name, depth + 1)
        # A view keeps the columns that it was made with, even under `select *`.
        produced = len(session.run(f"describe {relation.query.sql}"))
        if produced != len(relation.columns):
            raise invalid(
                f"View definition for '{'.'.join(name)}' declared {len(relation.columns)} column(s),"
                f" but view query produces {produced} column(s)."
            )
        relation.query.checked_at = session.account.definitions
    return relation


def original_name(name, query):
    """DuckDB numbers a subquery's repeated column, which would hide a clash that Snowflake reports."""
    numbered = re.fullmatch(r"(.+)[_:]\d+", name)
    if not numbered or any(name in relation.columns for relation in query.relations):
        return name
    return name if any(node.name == name for node in query.tree.find_all(exp.Identifier)) else numbered[1]


def columns_of(session, query):
    """Each column of a query, as (name, Snowflake type)."""
    names, types, *_ = zip(*session.run(f"describe {query.sql}"), strict=True)
    names = [original_name(decode(name), query) for name in names]
    # DuckDB does not report a collation, so it follows the column's name.
    collated = {n: kind for r in query.relations for n, kind in r.columns.items() if "COLLATE" in kind}
    if "copied collation" in session.account.broken:
        collated = {}
    kinds = zip(names, column_types.of_query(query, types), strict=True)
    return [(name, collated.get(name, kind) if "VARCHAR" in kind else kind) for name, kind in kinds]


def select(session, reader):
    query = prepare(session, table_functions.resolve(session, reader))
    with masks.applied(session):
        table, types = session.fetch(query.sql)
    return Result(table, column_types.of_query(query, types))


def writable(session, name):
    relation = session.get(name)
    if relation.kind != "table":
        raise invalid(f"DML is not allowed on the {relation.kind} '{'.'.join(name)}'.")
    return relation


def change(session, reader):
    query = prepare(session, reader)
    tree, sql, overwrite = query.tree, query.sql, query.tree.args.get("overwrite")
    target = writable(session, tuple(part.name for part in tree.this.find(exp.Table).parts))
    if overwrite or not isinstance(tree, exp.Insert):
        session.lock(target)
    if isinstance(tree, exp.Merge):
        return merge(session, tree, sql)
    if overwrite:
        return replace_rows(session, tree, target)
    verb = {exp.Insert: "inserted", exp.Update: "updated", exp.Delete: "deleted"}[type(tree)]
    return counts(**{verb: session.write(sql)[0][0]})


def replace_rows(session, tree, target):
    """The query may read the target, so its rows are set aside before the old ones go."""
    rows = session.write(
        f"create or replace temporary table incoming as {to_duckdb(tree.expression)}",
        f"delete from {target.storage}",
        f"insert into {to_duckdb(tree.this) if isinstance(tree.this, exp.Schema) else target.storage}"
        " from incoming",
    )
    return counts(inserted=rows[0][0])


def check_deterministic(session, tree):
    """Snowflake refuses a MERGE in which two source rows update one row. DuckDB picks one."""
    updates = [when for when in tree.args["whens"].expressions if isinstance(when.args["then"], exp.Update)]
    if updates:
        applies = exp.or_(*(when.args.get("condition") or exp.true() for when in updates))
        target, source, on, applies = map(
            to_duckdb, (tree.this, tree.args["using"], tree.args["on"], applies)
        )
        row = f"{encode(tree.this.alias_or_name)}.rowid"
        pairs = f"select 1 from {target} join {source} on {on} where {applies}"
        if session.run(f"{pairs} group by {row} having count(*) > 1"):
            raise SqlError("Duplicate row detected during DML action", 100090, "42P18")


def merge(session, tree, sql):
    check_deterministic(session, tree)
    done = Counter(action for (action,) in session.write(f"{sql} returning merge_action"))
    actions = {when.args["then"].key.replace("var", "delete") for when in tree.args["whens"].expressions}
    verbs = {"insert": "inserted", "update": "updated", "delete": "deleted"}
    return counts(**{verb: done[action.upper()] for action, verb in verbs.items() if action in actions})


def truncate(session, reader):
    reader.accept("table")
    optional, name = reader.accept("if exists"), session.qualify(reader.name())
    reader.finish()
    if not optional or session.find(name):
        target = writable(session, name)
        session.lock(target)
        session.write(f"delete from {target.storage}")
    return status()
