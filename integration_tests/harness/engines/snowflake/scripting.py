"""Runs a script, one SQL statement or expression at a time."""

from dataclasses import dataclass

from .errors import SqlError, invalid
from .results import Result
from .script_syntax import parse, with_values

NULL = "null"


@dataclass
class Variable:
    kind: str
    value: str  # as Snowflake SQL


@dataclass
class ResultSet:
    result: Result = None


class Return(Exception):
    """Its argument is an expression, or a whole result."""


def literal(value, kind):
    text = NULL if value is None else "'" + str(value).replace("\\", "\\\\").replace("'", "''") + "'"
    return f"parse_json({text})" if kind == "VARIANT" else f"cast({text} as {kind})"


class Script:
    def __init__(self, session, execute):
        self.execute = lambda sql: execute(session, sql)
        self.scopes = [{"SQLROWCOUNT": Variable("NUMBER(38,0)", NULL)}]
        self.caught = None

    def find(self, name):
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def variable(self, name):
        if not isinstance(self.find(name), Variable):
            raise invalid(f"invalid identifier '{name}'")
        return self.find(name)

    def bound(self, reader, bare=False):
        names = {name for scope in self.scopes for name in scope} if bare else ()
        return with_values(reader, lambda name: self.variable(name).value, names)

    def evaluate(self, sql, kind=None):
        result = self.execute(f"select cast({sql} as {kind})" if kind else f"select {sql}")
        return result.rows[0][0], kind or result.types[0]

    def steps(self, steps):
        for kind, *arguments in steps:
            getattr(self, kind)(*arguments)

    def scoped(self, steps, **variables):
        self.scopes.append(variables)
        try:
            self.steps(steps)
        finally:
            self.scopes.pop()

    def block(self, declarations, body, handler):
        self.scoped([*declarations, ("guarded", body, handler)])

    def guarded(self, body, handler):
        try:
            self.steps(body)
        except SqlError as error:
            if handler is None:
                raise
            outer, self.caught = self.caught, error
            facts = {"SQLERRM": (error, "VARCHAR"), "SQLSTATE": (error.state, "VARCHAR")}
            facts["SQLCODE"] = (error.code, "NUMBER")
            self.scoped(handler, **{n: Variable(kind, literal(v, kind)) for n, (v, kind) in facts.items()})
            self.caught = outer

    def declare(self, name, kind, expression):
        if name in self.scopes[-1]:
            raise invalid(f"Variable with name '{name}' declared twice.")
        value, kind = self.evaluate(self.bound(expression, bare=True), kind) if expression else (None, kind)
        self.scopes[-1][name] = Variable(kind, literal(value, kind))

    def declare_exception(self, name, error):
        self.scopes[-1][name] = error

    def declare_resultset(self, name):
        self.scopes[-1][name] = ResultSet()

    def resultset(self, name):
        if not isinstance(self.find(name), ResultSet):
            raise invalid(f"'{name}' is not a RESULTSET")
        return self.find(name)

    def assign_rows(self, name, statement):
        self.resultset(name).result = self.sql(*statement[1:])

    def leave_with_rows(self, name):
        raise Return(self.resultset(name).result)

    def store(self, name, sql):
        variable = self.variable(name)
        variable.value = literal(*self.evaluate(sql, variable.kind))

    def assign(self, name, expression):
        self.store(name, self.bound(expression, bare=True))

    def choose(self, branches, otherwise):
        taken = (steps for test, steps in branches if self.evaluate(self.bound(test, True), "BOOLEAN")[0])
        self.scoped(next(taken, otherwise))

    def leave(self, expression):
        raise Return(self.bound(expression, bare=True) or NULL)

    def throw(self, name):
        error = self.find(name) if name else self.caught
        raise error if isinstance(error, SqlError) else invalid("RAISE needs an exception")

    def sql(self, parts, targets):
        result = self.execute(" ".join(map(self.bound, parts)))
        # Any statement but DML clears the count.
        self.scopes[0]["SQLROWCOUNT"].value = literal(result.affected, "NUMBER")
        if targets:
            if len(result.rows) != 1 or len(targets) != len(result.types):
                raise SqlError("SELECT INTO expects one row, with a column for each variable.")
            for name, value, kind in zip(targets, result.rows[0], result.types, strict=True):
                self.store(name, literal(value, kind))
        return result


def run(session, text, execute):
    parsed = parse(text)
    if parsed is None:
        return execute(session, text)
    inherited, returned = session.writes is not None, NULL
    try:
        Script(session, execute).steps([parsed])
    except Return as leaving:
        [returned] = leaving.args
    finally:
        if unfinished := session.writes is not None and not inherited:
            execute(session, "rollback")
    if unfinished:
        raise SqlError("A transaction started in the script is incomplete, and was rolled back.")
    if isinstance(returned, Result):
        return returned
    result = execute(session, f"select {returned}")
    return Result(result.table.rename_columns(["anonymous block"]), result.types)
