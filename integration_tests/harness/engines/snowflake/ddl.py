"""Creates, alters and drops schemas, tables and views."""

from sqlglot import exp

from . import column_types, dynamic_tables, queries
from .account import Relation
from .errors import exists, invalid, missing, not_emulated
from .names import encode
from .parsing import parse
from .reader import Reader
from .results import status
from .translation import to_duckdb

SETTINGS = {
    "table": ("comment", "change_tracking", "data_retention_time_in_days"),
    "view": ("comment", "change_tracking"),
    "dynamic table": ("comment", "target_lag", "warehouse", "refresh_mode", "initialize", "scheduler"),
}
ICEBERG_SETTINGS = ("external_volume", "catalog", "base_location")
MODIFIERS = {
    "table": {"transient", "temporary", "iceberg"},
    "view": {"secure", "temporary"},
    "dynamic table": {"transient"},
}


def create_schema(session, reader, replace):
    optional, name = reader.accept("if not exists"), session.qualify(reader.name(), 2)
    reader.finish()
    if name in session.account.schemas:
        if replace:
            empty_schema(session, name)
        elif not optional:
            raise exists(name)
    session.account.schemas.add(name)
    return status()


def drop_schema(session, reader):
    optional, name = reader.accept("if exists"), session.qualify(reader.name(), 2)
    reader.accept("cascade")
    reader.finish()
    if name not in session.account.schemas and not optional:
        raise missing("Schema", name)
    empty_schema(session, name)
    session.account.schemas.discard(name)
    return status()


def empty_schema(session, schema):
    for relation in [*session.account.relations.values(), *session.temporary.values()]:
        if relation.name[:2] == schema:
            session.drop(relation)
    session.account.tasks = {name: task for name, task in session.account.tasks.items() if name[:2] != schema}


def new_name(session, reader):
    name = session.qualify(reader.name())
    if name[:2] not in session.account.schemas:
        raise missing("Schema", name[:2])
    return name


def column_definition(relation, reader):
    """Add one column to the relation. Returns its definition for DuckDB."""
    name, constraints = reader.identifier(), ""
    if name in relation.columns:
        raise invalid(f"duplicate column name '{name}'")
    written = reader.until("not", "null", "default", "comment", "primary key", "unique").text
    kind = column_types.declared(written) if written else None
    # Snowflake records PRIMARY KEY and UNIQUE, and enforces neither.
    while clause := reader.accept("not null", "null", "default", "comment", "primary key", "unique"):
        if clause == "comment":
            relation.column_comments[name] = reader.string()
        elif clause == "default":
            constraints += f" default {to_duckdb(parse(reader.until('not', 'comment')))}"
        elif clause == "not null":
            constraints += " not null"
    reader.finish()
    relation.columns[name] = kind
    return f"{encode(name)} {column_types.stored(kind)}{constraints}" if kind else None


def cluster_key(relation, key):
    """A clustering key changes nothing in DuckDB, but must name real columns."""
    for column in parse(Reader(f"select {key}")).find_all(exp.Column):
        if column.name not in relation.columns:
            raise invalid(f"invalid identifier '{column.name}'")
    return f"LINEAR({key})"


def create(session, reader, kind, replace, modifiers):
    if modifiers - MODIFIERS[kind]:
        raise invalid(f"a {kind} cannot be {' '.join(modifiers)}")
    optional = reader.accept("if not exists")
    if optional and replace:
        raise invalid("OR REPLACE and IF NOT EXISTS are incompatible")
    relation = Relation(new_name(session, reader), kind, modifiers=modifiers, text=reader.sql)
    relation.private_to = session.id if "temporary" in modifiers else 0
    definitions, source, copy_grants, key = [], None, False, None
    while not reader.done and not reader.peek("as"):
        if reader.peek("(") and not definitions:
            definitions = [column_definition(relation, item) for item in reader.parenthesized().items()]
        elif reader.accept("cluster by") and kind != "view":
            key = reader.parenthesized().text
        elif reader.accept("copy grants"):
            copy_grants = True
        elif kind == "table" and (how := reader.accept("clone", "like")):
            source = session.get(session.qualify(reader.name()))
            relation.options |= source.options
        else:
            further = ICEBERG_SETTINGS if "iceberg" in modifiers else ()
            relation.options |= reader.setting(SETTINGS[kind] + further)

    old = session.home(relation).get(relation.name)
    if old and optional:
        return status(f"{relation.name[2]} already exists, statement succeeded.")
    if old and (not replace or old.kind != kind or "iceberg" in old.modifiers ^ modifiers):
        raise exists(relation.name)

    if source:
        if how == "clone" and "transient" in source.modifiers and not modifiers:
            raise invalid("Transient object cannot be cloned to a permanent object.")
        relation.columns = dict(source.columns)
        body = f"as from {source.storage}" + (" limit 0" if how == "like" else "")
    elif reader.accept("as"):
        if key and kind == "table" and not definitions:
            raise invalid("CLUSTER BY in CREATE TABLE AS SELECT needs column definitions")
        body = f"as {define_by_query(session, relation, reader)}"
    elif kind == "table" and definitions and all(definitions):
        body = f"({', '.join(definitions)})"
    else:
        raise invalid(f"this {kind} needs a query, or columns with types")
    if key:
        relation.options["cluster by"] = cluster_key(relation, key)
    if kind == "dynamic table":
        body += dynamic_tables.define(session, relation)
    scope = "temporary" if relation.private_to else ""
    session.run(f"create or replace {scope} {relation.stored_as} {relation.storage} {body}")
    if copy_grants and (donor := source or old):
        relation.grants = set(donor.grants)
    session.home(relation)[relation.name] = relation
    if relation.refreshes:
        dynamic_tables.initialize(session, relation)
    return status(f"{kind.capitalize()} {relation.name[2]} successfully created.")


def define_by_query(session, relation, reader):
    """Give the relation its columns. Returns the DuckDB query that has them."""
    inside = None if relation.kind == "table" else relation.name[:2]
    query = relation.query = queries.prepare(session, reader, inside)
    found = queries.columns_of(session, query)
    names = list(relation.columns) or [name for name, _ in found]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise invalid(f"duplicate column name '{repeated[0]}'")
    listed = relation.columns or dict.fromkeys(names)
    if len(listed) != len(found):
        raise invalid("the column list does not fit the query")
    relation.columns = {
        n: kind or actual for (n, kind), (_, actual) in zip(listed.items(), found, strict=True)
    }
    for name, kind in relation.columns.items():
        if relation.kind == "table" and "VARCHAR" in kind and "COLLATE" not in kind:
            relation.columns[name] += session.account.default_collation
    casts = [f"{encode(n)}::{column_types.stored(k)} as {encode(n)}" for n, k in relation.columns.items()]
    return f"select {', '.join(casts)} from ({query.sql}) as q({', '.join(map(encode, listed))})"


def existing(session, reader, kind, exact=True):
    """The relation that a statement names, or None under IF EXISTS."""
    optional, name = reader.accept("if exists"), session.qualify(reader.name())
    if optional and not session.find(name):
        return None
    relation = session.get(name)
    if relation.kind != kind and (exact or relation.stored_as != kind):
        found, asked = (k.upper().replace(" ", "_") for k in (relation.kind, kind))
        raise invalid(f"Object found is of type '{found}', not specified type '{asked}'.")
    return relation


def drop(session, reader, kind):
    relation = existing(session, reader, kind, exact=False)
    reader.accept("cascade", "restrict")
    reader.finish()
    if relation:
        session.drop(relation)
    return status()


def rename(session, relation, name):
    home, storage = session.home(relation), relation.storage
    if name in home:
        raise exists(name)
    del home[relation.name]
    relation.name, home[name] = name, relation
    session.run(f"alter {relation.stored_as} {storage} rename to {relation.storage}")


def swap(session, relation, other):
    if "iceberg" in relation.modifiers | other.modifiers:
        raise invalid("an Iceberg table cannot be swapped")
    if (relation.kind, relation.private_to) != (other.kind, other.private_to) or other.kind == "view":
        raise invalid(f"cannot swap a {relation.kind} with this {other.kind}")
    first, second = relation.name, other.name
    rename(session, relation, (*first, "swapping"))
    rename(session, other, first)
    rename(session, relation, second)


def alter(session, reader, kind, is_iceberg=False):
    relation = existing(session, reader, kind, exact=False)
    if not relation:
        return status()
    if is_iceberg != ("iceberg" in relation.modifiers):
        raise invalid("an Iceberg table, and no other, is altered by ALTER ICEBERG TABLE")
    if kind == "dynamic table" and (verb := reader.accept("refresh", "suspend", "resume")):
        reader.finish()
        return dynamic_tables.operate(session, relation, verb)
    verbs = ("rename to", "swap with", "cluster by", "drop clustering key", "set secure", "unset secure")
    match verb := reader.expect(*verbs, "set", "add", "drop column", "alter"):
        case "rename to" if not is_iceberg:
            # As in Snowflake, a bare new name moves the relation to the connection's schema.
            rename(session, relation, new_name(session, reader))
        case "swap with":
            swap(session, relation, session.get(session.qualify(reader.name())))
        case "cluster by" if kind != "view":
            relation.options["cluster by"] = cluster_key(relation, reader.parenthesized().text)
        case "drop clustering key":
            relation.options.pop("cluster by", None)
        case "set secure" | "unset secure" if kind == "view":
            relation.modifiers = relation.modifiers - {"secure"} | ({"secure"} if verb[0] == "s" else set())
        case "set" if relation.kind == kind:
            changed = reader.settings(set(SETTINGS[kind]) - {"refresh_mode", "initialize"})
            dynamic_tables.check_lag(changed)
            relation.options |= changed
        case "add" | "drop column" if relation.kind == "table":
            for item in reader.items():
                (add_column if verb == "add" else drop_column)(session, relation, item)
        case "alter":
            for item in reader.items():
                item.accept("column")
                column = item.identifier()
                item.expect("comment")
                comment_on_column(relation, column, item)
        case _:
            raise not_emulated(f"{verb} on a {relation.kind}")
    reader.finish()
    return status()


def add_column(session, relation, reader):
    reader.accept("column")
    optional, added = reader.accept("if not exists"), Relation(relation.name, "table")
    definition = column_definition(added, reader)
    if not (optional and added.columns.keys() <= relation.columns.keys()):
        session.run(f"alter table {relation.storage} add column {definition}")
        relation.columns |= added.columns
        relation.column_comments |= added.column_comments


def drop_column(session, relation, reader):
    name = reader.identifier()
    reader.finish()
    session.run(f"alter table {relation.storage} drop column {encode(name)}")
    del relation.columns[name]


def comment_on_column(relation, column, reader):
    if column not in relation.columns:
        raise invalid(f"invalid identifier '{column}'")
    relation.column_comments[column] = reader.string()
    reader.finish()


def comment(session, reader):
    kind = reader.expect(*SETTINGS, "column")
    if kind == "column":
        *name, column = reader.name()
        reader.expect("is")
        comment_on_column(session.get(session.qualify(name)), column, reader)
    elif relation := existing(session, reader, kind, exact=False):
        reader.expect("is")
        relation.options["comment"] = reader.string()
        reader.finish()
    return status()
