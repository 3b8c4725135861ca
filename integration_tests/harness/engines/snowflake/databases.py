"""Clones and drops whole databases."""

from .checkpoints import twin
from .ddl import empty_schema
from .errors import exists
from .results import status


def clone(session, reader):
    """Definitions are copied as they are, so a name that is written in full still means the original."""
    account, database = session.account, reader.identifier()
    reader.expect("clone")
    original = reader.identifier()
    reader.finish()
    if any(schema[0] == database for schema in account.schemas):
        raise exists((database,))

    def copies(items):
        for item in [item for item in items.values() if item.name[0] == original]:
            copy = twin(item)
            copy.name = (database, *item.name[1:])
            items[copy.name] = copy
            yield item, copy

    account.schemas |= {(database, schema) for home, schema in account.schemas if home == original}
    for relation, copy in copies(account.relations):
        session.run(f"create {copy.stored_as} {copy.storage} as from {relation.storage}")
        if copy.refreshes:
            copy.refreshes.suspended = True
    for _, copy in copies(account.tasks):
        copy.state = "suspended"
    return status()


def drop(session, reader):
    database = reader.identifier()
    reader.finish()
    for schema in [schema for schema in session.account.schemas if schema[0] == database]:
        empty_schema(session, schema)
        session.account.schemas.discard(schema)
    return status()
