"""Parses statements with sqlfluff's Snowflake dialect, a second opinion that shares no code with sqlglot."""

import getpass
import hashlib
import re
import tempfile
from functools import cache
from importlib.metadata import version
from pathlib import Path

from sqlglot.tokens import TokenType

from . import script_syntax
from .reader import Reader, word

# The shapes of dbt-snowflake's own statements that sqlfluff has no grammar for.
EXEMPT = (
    r"execute task RELATION await",  # ours, from Snowflake's reference
    r"show dynamic tables like STRING in schema \S+ \. \S+",
    r"comment on dynamic table (\S+ )+is RAW_STRING",
    r"alter dynamic table (\S+ )+set( (target_lag|warehouse|scheduler) = \S+)+",
    r"alter view (\S+ )+alter( IDENTIFIER comment RAW_STRING( ,)?)+",
    r"alter iceberg table RELATION (set comment = RAW_STRING|alter( IDENTIFIER comment RAW_STRING( ,)?)+)",
)
# One clause of dbt's own. It is cut out, so that the query after it is still checked.
SCHEDULER = re.compile(r"scheduler = '(ENABLE|DISABLE)'")
RELATION = re.compile(r"\w+ \. \w+ \. \w+")


def pieces(sql):
    """The statement, and those inside it: to sqlfluff, a script between $$ is only a string."""
    reader = Reader(sql)
    yield from without_subqueries(reader)
    words = [word(token) for token in reader.tokens[-3:]]
    if words == ["execute", "immediate", None]:
        for inner in script_syntax.sql_in(reader.tokens[-1].text):
            yield from pieces(inner)


def without_subqueries(reader):
    """Each query in brackets, then what is left with `select 1` in its place.

    sqlfluff is slow, and statements that differ as wholes share most of their parts.
    Yields each piece's text and shape: its tokens without the values of literals or the names of relations.
    """
    text, words, position = "", [], reader.tokens[0].start if reader.tokens else 0
    while not reader.done:
        token = reader.next()
        words.append("0" if token.token_type == TokenType.NUMBER else word(token) or token.token_type.name)
        if word(token) == "(" and (reader.peek("select") or reader.peek("with")):
            inner = reader.until(")")
            yield from without_subqueries(inner)
            text += reader.sql[position : token.end + 1] + "select 1"
            position = inner.tokens[-1].end + 1
            words.append("select 0")
    text += reader.sql[position : reader.tokens[-1].end + 1] if reader.tokens else ""
    yield text, RELATION.sub("RELATION", " ".join(words))


@cache
def linter():
    from sqlfluff.core import FluffConfig, Linter  # slow to import, and a warm cache never needs it

    return Linter(config=FluffConfig(overrides={"dialect": "snowflake", "templater": "raw"}))


@cache
def passed_folder():
    """Holds an empty file per shape that parsed, for all workers and later runs."""
    folder = Path(tempfile.gettempdir()) / f"dedup_sqlfluff_{version('sqlfluff')}_{getpass.getuser()}"
    folder.mkdir(exist_ok=True)
    return folder


def complaint(text, outline):
    passed = passed_folder() / hashlib.sha256(outline.encode()).hexdigest()
    if passed.exists() or any(re.fullmatch(pattern, outline) for pattern in EXEMPT):
        return None
    if violations := linter().parse_string(SCHEDULER.sub("", text) + "\n").violations:
        return f"{violations[0].desc()}\n{text}"
    passed.touch()
    return None


def check(statements):
    complaints = [complaint(*piece) for sql in dict.fromkeys(statements) for piece in pieces(sql)]
    if any(complaints):
        raise AssertionError("sqlfluff cannot parse:\n\n" + "\n\n".join(filter(None, complaints)))
