"""Masking policies. The builder sees every value, and any other role the mask's constant."""

from contextlib import contextmanager
from dataclasses import dataclass

from . import column_types
from .account import ROLE
from .errors import SqlError
from .names import encode

POLICY = "DEDUP.POLICIES.MASK"


@dataclass(frozen=True)
class Mask:
    constant: str  # as SQL
    by_tag: bool


@contextmanager
def applied(session):
    """Wherever a query reads a masked column, in a view or a join too. In DuckDB a temporary name wins."""
    masked = [r for r in session.account.relations.values() if r.masks and session.role != ROLE]
    for relation in masked:
        constants = ", ".join(
            f"({mask.constant})::{column_types.stored(relation.columns[column])} as {encode(column)}"
            for column, mask in relation.masks.items()
        )
        rows = f"select * replace ({constants}) from memory.main.{relation.storage}"
        session.run(f"create temporary view {relation.storage} as {rows}")
    try:
        yield
    finally:
        for relation in masked:
            session.run(f"drop view temp.main.{relation.storage}")


def described(relation, column):
    """DESCRIBE names only a policy that is set on the column itself."""
    mask = relation.masks.get(column)
    return POLICY if mask and not mask.by_tag else None


def references(session, relation, domain):
    """The rows of POLICY_REFERENCES, which tells nothing to a role without the privilege to apply masks."""
    if not session.account.may_apply_masks:
        raise SqlError("Insufficient privileges to operate on the policy.", 3001, "42501")
    columns = relation.masks if relation.stored_as == domain.lower() else ()
    return [{"POLICY_KIND": "MASKING_POLICY", "REF_COLUMN_NAME": column} for column in columns]
