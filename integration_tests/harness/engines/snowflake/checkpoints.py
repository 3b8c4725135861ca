"""Copies of the whole account, so that many tests can start from one build or one moment of a run."""

import copy
import itertools

numbers = itertools.count(1)


def twin(item):
    """A copy of a relation or a task that shares nothing which a statement changes in place."""
    other = copy.copy(item)
    for name in vars(item).keys() & {
        "columns",
        "options",
        "column_comments",
        "grants",
        "masks",
        "refreshes",
        "errors",
    }:
        setattr(other, name, copy.copy(getattr(item, name)))
    return other


def twins(items):
    return {name: twin(item) for name, item in items.items()}


def save(session):
    """Committed rows only, as a killed client would leave them. Constraints and defaults are not kept."""
    account, store = session.account, f"checkpoint_{next(numbers)}"
    session.run(f"attach ':memory:' as {store}")
    for relation in account.relations.values():
        if relation.kind != "view":
            session.run(f"create table {store}.{relation.storage} as from {relation.storage}")
    views = session.run("select sql from duckdb_views() where not internal order by view_oid")
    return store, views, set(account.schemas), twins(account.relations), twins(account.tasks)


def restore(session, checkpoint):
    account, (store, views, schemas, relations, tasks) = session.account, checkpoint
    for relation in list(account.relations.values()):
        session.drop(relation)
    for relation in relations.values():
        if relation.kind != "view":
            session.run(f"create table {relation.storage} as from {store}.{relation.storage}")
    for (sql,) in views:
        # A view may lack its tables at a checkpoint, and DuckDB would refuse to bind it.
        session.run(sql.replace(" AS SELECT", " WITH (defer_binding) AS SELECT", 1))
    account.schemas, account.relations, account.tasks = set(schemas), twins(relations), twins(tasks)
    account.definitions += 1
