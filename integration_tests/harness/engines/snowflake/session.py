"""One connection to the emulator: its context, its temporary relations and its transaction."""

import itertools
import re
from contextlib import contextmanager

import duckdb

from .account import ROLE, WAREHOUSE
from .errors import SqlError, missing
from .names import decode

LOCK_TIMEOUT_SECONDS = 20
numbers = itertools.count(1)


class Session:
    def __init__(self, account, database, schema, parameters=()):
        self.account = account
        self.id = next(numbers)
        self.database, self.schema, self.role, self.warehouse = database, schema, ROLE, WAREHOUSE
        self.temporary = {}
        self.may_write = True
        self.is_dbts = False
        self.last_result = None
        self.function_results = {}
        self.writes = None  # the statements of the open transaction, if there is one
        self.defaults = {"timezone": account.timezone, "query_tag": ""}
        self.parameters = {}
        with account.turn:
            self.duckdb = account.duckdb.cursor()
            self.configure(self.defaults | dict(parameters))
            account.sessions[self.id] = self

    def configure(self, parameters):
        if zone := parameters.get("timezone"):
            self.run("set timezone = '{}'".format(zone.replace("'", "''")))
        self.parameters |= parameters

    def close(self):
        with self.account.turn:
            self.end("rollback")
            for relation in list(self.temporary.values()):
                self.drop(relation)
            self.duckdb.close()
            self.account.sessions.pop(self.id, None)

    def qualify(self, name, length=3):
        return (*(self.database, self.schema)[: length - len(name)], *name)

    def find(self, name):
        return self.temporary.get(name) or self.account.relations.get(name)

    def get(self, name):
        if relation := self.find(name):
            return relation
        raise missing("Object", name)

    def home(self, relation):
        return self.temporary if relation.private_to else self.account.relations

    def drop(self, relation):
        self.run(f"drop {relation.stored_as} {relation.storage}")
        del self.home(relation)[relation.name]

    def run(self, sql):
        """Run DuckDB SQL, and return its rows."""
        with self.reporting_errors():
            return self.duckdb.execute(sql).fetchall()

    def fetch(self, sql):
        """Run a DuckDB query, and return an Arrow table with its columns' DuckDB types."""
        with self.reporting_errors():
            result = self.duckdb.sql(sql)
            types, table = result.types, result.to_arrow_table()
        return table.rename_columns([decode(name) for name in table.column_names]), types

    @contextmanager
    def reporting_errors(self):
        try:
            yield
        except (duckdb.Error, OSError) as error:
            self.recover()
            # DuckDB quotes the statement, in which a test could find any word that it looks for.
            message = re.split(r"\n\s*(?:LINE \d|Candidate)", decode(str(error)))[0]
            raise SqlError(message, 100035, "22000") from None

    def recover(self):
        """In Snowflake a failed statement undoes only itself. DuckDB loses the whole transaction."""
        if self.writes:
            self.duckdb.execute("rollback")
            for sql in self.writes:
                self.duckdb.execute(sql)

    def begin(self):
        if self.writes is None:
            self.writes = []

    def write(self, *statements):
        """Run DML as one unit. DuckDB's snapshot starts here, so earlier reads see every commit."""
        if not self.may_write:
            raise SqlError("DML in a task needs AUTOCOMMIT = TRUE.")
        alone = self.writes is None
        self.begin()
        if not self.writes:
            self.duckdb.execute("begin")
            self.writes.append("begin")
        try:
            results = [self.run(sql) for sql in statements]
            self.writes += statements
        finally:
            if alone:
                self.end("commit")
        return results[-1]

    def lock(self, relation):
        """Changes to the rows of one table take turns, each until its transaction ends."""
        locks = self.account.locks
        if not self.account.turn.wait_for(lambda: locks.get(relation, self) is self, LOCK_TIMEOUT_SECONDS):
            raise SqlError(f"Timed out waiting for the lock on {relation.name[-1]}.", 625, "57014")
        locks[relation] = self

    def end(self, how):
        writes, self.writes = self.writes, None
        try:
            if writes:
                self.run(how)
        finally:
            for relation in [r for r, holder in self.account.locks.items() if holder is self]:
                del self.account.locks[relation]
            self.account.turn.notify_all()
