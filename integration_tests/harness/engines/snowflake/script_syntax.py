"""Reads a subset of Snowflake Scripting. A script is read whole, so no branch escapes the subset."""

import re

from . import column_types
from .errors import SqlError, invalid, not_emulated
from .reader import Reader, word

SQL_VERBS = (
    "select",
    "with",
    "insert",
    "update",
    "delete",
    "merge",
    "truncate",
    "create",
    "alter",
    "drop",
    "comment",
)
SQL_VERBS += ("begin", "start", "commit", "rollback", "show", "grant", "revoke", "execute", "describe")


def starts_block(reader):
    """A bare `begin;` is not a transaction inside a script, so it is left to fail as a block."""
    transaction = reader.peek("begin transaction") or reader.peek("begin work")
    return reader.peek("declare") or (reader.peek("begin") and not transaction)


def parse(text):
    """A block as nested (kind of step, *arguments), or None if the text is one SQL statement."""
    reader = Reader(text)
    if not starts_block(reader):
        return None
    parsed = parse_block(reader)
    reader.finish()
    return parsed


def parse_block(reader):
    declarations, handler = [], None
    if reader.accept("declare"):
        while not reader.peek("begin"):
            declarations.append(parse_declaration(reader.until(";")))
            reader.expect(";")
    reader.expect("begin")
    body = parse_steps(reader, "exception", "end")
    if reader.accept("exception"):
        reader.expect("when other then")
        handler = parse_steps(reader, "end")
    reader.expect("end")
    return ("block", declarations, body, handler)


def parse_declaration(reader):
    name = reader.identifier()
    if reader.accept("exception"):
        code, message = reader.parenthesized().items()
        reader.finish()
        if not -20999 <= int(code.text) <= -20001:
            raise invalid("an exception's number must lie between -20999 and -20001")
        return ("declare_exception", name, SqlError(message.string(), -int(code.text), "P0001"))
    if reader.accept("resultset"):
        reader.finish()
        return ("declare_resultset", name)
    written = reader.until("default", ":=").text
    value = reader.rest() if reader.accept("default", ":=") else None
    if not written and not value:
        raise invalid(f"variable '{name}' needs a type or a value")
    return ("declare", name, column_types.declared(written) if written else None, value)


def parse_steps(reader, *stops):
    steps = []
    while not steps or not any(map(reader.peek, stops)):
        steps.append(parse_step(reader))
        reader.expect(";")
    return steps


def parse_step(reader):
    if starts_block(reader):
        return parse_block(reader)
    if reader.accept("if"):
        branches = []
        while not branches or reader.accept("elseif"):
            condition = reader.parenthesized()
            reader.expect("then")
            branches.append((condition, parse_steps(reader, "elseif", "else", "end")))
        otherwise = parse_steps(reader, "end") if reader.accept("else") else []
        reader.expect("end if")
        return ("choose", branches, otherwise)
    step = reader.until(";")
    if step.accept("let"):
        return parse_declaration(step)
    if step.accept("return table"):
        name = step.parenthesized().identifier()
        step.finish()
        return ("leave_with_rows", name)
    if step.accept("return"):
        return ("leave", step.rest())
    if step.accept("raise"):
        name = None if step.done else step.identifier()
        step.finish()
        return ("throw", name)
    if step.accept("null"):
        step.finish()
        return ("steps", [])
    if len(step.tokens) > 2 and word(step.tokens[1]) == ":=":
        name = step.identifier()
        step.expect(":=")
        if step.peek("( describe"):
            return ("assign_rows", name, ("sql", [step.parenthesized()], []))
        return ("assign", name, step.rest())
    if not any(map(step.peek, SQL_VERBS)):
        raise not_emulated(f"'{step.text[:60]}' in a script")
    return parse_sql(step)


def parse_sql(reader):
    if not (reader.peek("select") or reader.peek("with")):
        return ("sql", [reader], [])
    head, targets = reader.until("into"), []
    while reader.accept("," if targets else "into"):
        reader.accept(":")
        targets.append(reader.identifier())
    if targets and [word(token) for token in reader.tokens].count("select") > 1:
        raise invalid("INTO clause is not allowed in this context")
    return ("sql", [head, reader.rest()], targets)


def with_values(reader, value_of, bare_names=()):
    """The text with values for variables. SQL needs `:name`; an expression also takes bare names."""
    tokens, pieces, in_query = reader.tokens, [], [False]
    position = tokens[0].start if tokens else 0
    for i, token in enumerate(tokens):
        if word(token) == "(":
            in_query.append(in_query[-1])
        elif word(token) == ")":
            in_query.pop()
        elif word(token) in ("select", "with"):
            in_query[-1] = True
        name, before = token.text.upper(), word(tokens[i - 1]) if i else None
        # In `payload:field` the colon touches a name, and is a path.
        bind = before == ":" and not re.match(r'[\w")\]]', reader.sql[tokens[i - 1].start - 1])
        if bind or (word(token) and name in bare_names and not in_query[-1] and before != "."):
            pieces += [reader.sql[position : tokens[i - 1].start if bind else token.start], value_of(name)]
            position = token.end + 1
    return "".join(pieces) + (reader.sql[position : tokens[-1].end + 1] if tokens else "")


def sql_in(text):
    """Each SQL statement of a script, and each expression as a SELECT, with 0 for its bind variables."""

    def walk(node):
        match node:
            case ("sql", parts, _):
                yield " ".join(with_values(part, lambda _: "0") for part in parts)
            case Reader(done=False):
                yield "select " + with_values(node, lambda _: "0")
            case tuple() | list():
                for child in node:
                    yield from walk(child)

    parsed = parse(text)
    return list(walk(parsed)) if parsed else [text]
