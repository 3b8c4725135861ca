"""What the emulated account holds. Rows live in DuckDB; all else that Snowflake knows lives here."""

import datetime as dt
import threading
from dataclasses import dataclass, field

import duckdb

from .functions import MACROS
from .names import encode

DATABASE, ROLE, WAREHOUSE = "DEDUP", "BUILDER", "COMPUTE"
# Snowflake's own default, and far enough from UTC to show any dependence on it.
DEFAULT_TIMEZONE = "America/Los_Angeles"
ASSUMPTIONS = ("failing cast", "copied collation", "incremental", "one snapshot", "task privilege")


def now():
    return dt.datetime.now(dt.timezone.utc)


@dataclass(eq=False)
class Relation:
    name: tuple  # database, schema, name
    kind: str  # table, view or dynamic table
    columns: dict = field(default_factory=dict)  # each name's Snowflake type
    modifiers: frozenset = frozenset()  # secure, transient, temporary, iceberg
    options: dict = field(default_factory=dict)
    column_comments: dict = field(default_factory=dict)
    grants: set = field(default_factory=set)  # of (privilege, role)
    masks: dict = field(default_factory=dict)  # by column
    query: object = None
    text: str = ""
    refreshes: object = None  # a dynamic table's state
    private_to: int = 0  # the connection that owns a temporary relation
    created_on: dt.datetime = field(default_factory=now)

    @property
    def storage(self):
        return encode(".".join(self.name) + ("#temporary" if self.private_to else ""))

    @property
    def stored_as(self):
        return "view" if self.kind == "view" else "table"


class Account:
    def __init__(self):
        settings = {"threads": 1, "autoinstall_known_extensions": False}
        # sqlglot still writes lambdas with an arrow.
        self.duckdb = duckdb.connect(config={**settings, "lambda_syntax": "ENABLE_SINGLE_ARROW"})
        self.duckdb.execute(MACROS)
        # Held while a statement runs, and waited on for a table's lock.
        self.turn = threading.Condition()
        self.sessions = {}
        self.schemas = set()
        self.relations = {}
        self.tasks = {}
        self.locks = {}
        self.translations = {}
        self.pinned = None  # the copies of tables that refreshes read, and their time
        self.timezone = DEFAULT_TIMEZONE
        self.autocommit = True  # obeyed by tasks alone
        self.default_collation = ""  # as it ends a type
        self.may_apply_masks = False  # whether the builder has that privilege
        self.watchers = []  # each is called with every statement of dbt's that has run, in a script too
        self.broken = ()  # some of ASSUMPTIONS
        self.definitions = 0  # counts the changes that may invalidate a view

    def close(self):
        for session in list(self.sessions.values()):
            session.close()
        self.duckdb.close()
