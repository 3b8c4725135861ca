"""The engine when it is emulated, with controls over what Snowflake does in its own time."""

from contextlib import closing, contextmanager

from . import checkpoints, dynamic_tables, tasks
from .account import ASSUMPTIONS, DATABASE, DEFAULT_TIMEZONE, ROLE, WAREHOUSE
from .column_types import CASELESS
from .engine import Snowflake
from .masks import Mask
from .reader import Reader
from .session import Session
from .statements import execute


class Emulated(Snowflake):
    emulated = True

    def __init__(self, account, port):
        self.account = account
        address = {"host": "127.0.0.1", "port": port, "protocol": "http"}
        login = {"account": "emulator", "user": "builder", "password": "unused", "role": ROLE}
        super().__init__({**address, **login, "database": DATABASE, "warehouse": WAREHOUSE}, self.schema)

    def owns(self, schema):
        return True

    def reset(self):
        with self.account.turn:
            for session in self.account.sessions.values():
                session.end("rollback")
        self.account.pinned, self.account.broken = None, ()
        self.account.autocommit, self.account.default_collation = True, ""
        self.account.may_apply_masks = False
        self.set_account_timezone(DEFAULT_TIMEZONE)
        for clone in {database for database, _ in self.account.schemas} - {DATABASE}:
            self.query(f"drop database {clone}")
        super().reset()

    def set_account_timezone(self, zone):
        """The zone in which dbt's connections and tasks start."""
        self.account.timezone = zone

    def break_assumptions(self, *names):
        """Behave as a Snowflake might of which engine-evidence.md assumes too much."""
        assert set(names) <= set(ASSUMPTIONS)
        self.account.broken = names

    def turn_autocommit_off(self):
        self.account.autocommit = False

    def collate_new_tables(self):
        """DEFAULT_DDL_COLLATION = 'en-ci', taken to apply to `create table ... as` too."""
        self.account.default_collation = CASELESS

    def mask(self, name, column, constant, by_tag=False):
        """Every role but the builder's gets the SQL `constant` in place of this column."""
        with self._session() as session:
            relation = session.get(session.qualify(Reader(name).name()))
            relation.masks[Reader(column).identifier()] = Mask(constant, by_tag)

    def grant_apply_masking_policy(self):
        self.account.may_apply_masks = True

    @contextmanager
    def as_reader(self):
        """Meanwhile the tests' queries have a role that masks apply to."""
        self.query("use role reader")
        try:
            yield
        finally:
            self.query(f"use role {ROLE}")

    @contextmanager
    def watching(self, watcher):
        """Calls back with each statement of dbt's once it has run, and so from inside a script too."""
        self.account.watchers.append(watcher)
        try:
            yield
        finally:
            self.account.watchers.remove(watcher)

    @contextmanager
    def _session(self):
        with closing(Session(self.account, DATABASE, self.schema.upper())) as session, self.account.turn:
            yield session

    def checkpoint(self):
        """The account as it is now, for `restore`."""
        with self._session() as session:
            return checkpoints.save(session)

    def restore(self, checkpoint):
        with self._session() as session:
            checkpoints.restore(session, checkpoint)

    @contextmanager
    def _dynamic_table(self, name):
        with self._session() as session:
            relation = session.get(session.qualify(Reader(name).name()))
            assert relation.refreshes, f"{name} is a {relation.kind}, not a dynamic table"
            yield session, relation

    def refresh_dynamic_table(self, name, alone=False):
        """One scheduled refresh of it and, unless `alone`, of those that read it.

        A suspended or stalled table stays as it is.
        """
        with self._dynamic_table(name) as (session, relation):
            dynamic_tables.refresh_on_schedule(session, relation, alone)

    def pin_snapshot(self):
        """First and manual refreshes see the tables as they are now, until a scheduled one or a restore."""
        with self._session() as session:
            dynamic_tables.pin(session)

    def stall_refreshes(self, name):
        """Scheduled refreshes do nothing, and manual ones time out."""
        with self._dynamic_table(name) as (_, relation):
            relation.refreshes.fault = "stalled"

    def fail_refreshes(self, name):
        with self._dynamic_table(name) as (_, relation):
            relation.refreshes.fault = "failing"

    def restore_refreshes(self, name):
        """Undo a pin, a stall or a failure."""
        with self._dynamic_table(name) as (_, relation):
            assert relation.refreshes.fault not in dynamic_tables.EXPIRIES, (
                "only recreating the table undoes its expiry"
            )
            relation.refreshes.fault = self.account.pinned = None

    def expire_dynamic_table(self, name, cause="expired"):
        """It keeps its rows and shows as suspended, and no refresh works until it is recreated."""
        with self._dynamic_table(name) as (_, relation):
            relation.refreshes.fault, relation.refreshes.suspended = cause, True

    def fire_tasks(self):
        """Run each resumed task once. Returns each one's lower-case name, with its error or None."""
        started = [task for task in self.account.tasks.values() if task.state == "started"]
        return {task.name[2].lower(): tasks.fire(self.account, task, execute) for task in started}
