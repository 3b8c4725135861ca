"""Sends each statement to the code that emulates it. One that matches none is an error."""

from . import databases, ddl, grants, queries, scripting, show, tasks
from .errors import SqlError, invalid, missing, not_emulated
from .reader import Reader
from .results import status

KINDS = ("table", "view", "dynamic table", "schema", "task", "database")
MODIFIERS = ("secure", "transient", "temporary", "temp", "iceberg")


def execute(session, sql):
    reader = Reader(sql)
    # A script gives up its turn between statements, so that other connections can come between them.
    if reader.accept("execute immediate"):
        body = reader.string()
        reader.finish()
        return scripting.run(session, body, execute)
    if reader.accept("execute task"):
        return tasks.execute_now(session, reader, execute)
    with session.account.turn:
        session.last_result = dispatch(session, reader)
    for watcher in session.account.watchers if session.is_dbts else ():
        watcher(sql)
    return session.last_result


def dispatch(session, reader):
    if any(map(reader.peek, ("select", "with", "("))):
        return queries.select(session, reader)
    if any(map(reader.peek, ("insert", "update", "delete", "merge"))):
        return queries.change(session, reader)
    if verb := reader.accept("begin", "start", "commit", "rollback"):
        reader.accept("transaction", "work")
        reader.finish()
        session.begin() if verb in ("begin", "start") else session.end(verb)
        return status()
    for phrase, handler in OTHERS.items():
        if reader.accept(phrase):
            return handler(session, reader)
    if verb := reader.accept("create", "alter", "drop", "comment on", "grant", "revoke"):
        return define(session, reader, verb)
    raise not_emulated(f"the statement '{reader.text[:60]}'")


def define(session, reader, verb):
    refreshing = reader.peek("dynamic table") and reader.tokens[-1].text.lower() == "refresh"
    if refreshing and session.writes is not None:
        raise SqlError("A dynamic table cannot be refreshed inside a transaction.")
    session.end("commit")
    session.account.definitions += 1
    if verb == "comment on":
        return ddl.comment(session, reader)
    if verb in ("grant", "revoke"):
        return grants.change(session, reader, granting=verb == "grant")
    replace, modifiers = verb == "create" and reader.accept("or replace"), set()
    while verb == "create" and (modifier := reader.accept(*MODIFIERS)):
        modifiers.add("temporary" if modifier == "temp" else modifier)
    if verb == "alter" and reader.accept("iceberg table"):
        return ddl.alter(session, reader, "table", is_iceberg=True)
    match verb, (kind := reader.expect(*KINDS)):
        case "create", "schema":
            return ddl.create_schema(session, reader, replace)
        case "drop", "schema":
            return ddl.drop_schema(session, reader)
        case "create", "database":
            return databases.clone(session, reader)
        case "drop", "database":
            return databases.drop(session, reader)
        case "alter", "schema" | "database":
            raise not_emulated(f"alter {kind}")
        case "create", "task":
            if modifiers:
                raise invalid(f"a task cannot be {' '.join(modifiers)}")
            return tasks.create(session, reader, replace)
        case _, "task":
            return getattr(tasks, verb)(session, reader)
        case "create", _:
            return ddl.create(session, reader, kind, replace, frozenset(modifiers))
    return getattr(ddl, verb)(session, reader, kind)


def alter_session(session, reader):
    if reader.expect("set", "unset") == "set":
        session.configure(reader.settings(session.defaults))
    else:
        name = reader.expect(*session.defaults)
        reader.finish()
        session.configure({name: session.defaults[name]})
    return status()


def use(session, reader):
    what, name = reader.expect("warehouse", "role", "schema"), reader.name()
    reader.finish()
    if what != "schema":
        setattr(session, what, name[0])
    elif session.qualify(name, 2) in session.account.schemas:
        session.database, session.schema = session.qualify(name, 2)
    else:
        raise missing("Schema", name, code=2043)
    return status()


OTHERS = {
    "alter session": alter_session,
    "use": use,
    "truncate": queries.truncate,
    "show grants on": grants.show,
    "show": show.show,
    "describe": show.describe,
    "desc": show.describe,
}
