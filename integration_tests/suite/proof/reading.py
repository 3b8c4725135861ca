"""Queries on the tests' own connection, with the same results and errors from every engine."""

import re
from collections import Counter
from contextlib import contextmanager
from typing import NamedTuple

from suite.proof.raw import COLUMNS, plain

DRIVERS = ("duckdb", "_duckdb", "psycopg2", "snowflake", "pyhive")
IS_MISSING = "(?:does not exist|cannot be found)"


class NoAnswer(Exception):
    """The engine refused a query."""


class Answer(NamedTuple):
    columns: tuple  # those of RAW that the relation has
    rows: Counter
    is_dedup: bool  # whether it has the column that the package adds


@contextmanager
def common_errors():
    try:
        yield
    except Exception as error:
        if type(error).__module__.partition(".")[0] in DRIVERS:
            raise NoAnswer(str(error)) from None
        raise


def query(engine, sql):
    with common_errors():
        return [tuple(map(plain, row)) for row in engine.query(sql)]


def read(engine, relation):
    with common_errors():
        names = [name.lower() for name in engine.columns(relation)]
    columns = tuple(column for column in COLUMNS if column in names)
    rows = query(engine, f"select {', '.join(columns)} from {relation}")
    return Answer(columns, Counter(rows), "_dedup_finished_at" in names)


def rows_if_present(engine, relation, columns):
    try:
        return query(engine, f"select {columns} from {relation}")
    except NoAnswer as error:
        if not re.search(IS_MISSING, str(error)):
            raise
        return []
