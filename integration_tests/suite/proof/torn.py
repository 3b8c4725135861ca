"""A reader without one snapshot, on DuckDB.

It takes the view's text at one moment, and each table as it stood at that moment or a later one.
"""

import datetime as dt
import itertools
import re
from collections import Counter

from suite.proof.reading import NoAnswer, query, read

TIME = re.compile(r"'(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)'")
copies = itertools.count()


class TornReader:
    def __init__(self, engine, name):
        self.engine, self.name = engine, name
        self.helper = re.compile(rf'(?:"?\w+"?\.)*"?{name}_(?:dup|dedup)_\w+"?(?![\w."])')
        # For each text of the view, and each table in it: the copies made since that text first stood.
        self.texts = {}
        self.copies = {}  # by content
        self.asked = set()

    def text(self):
        rows = query(self.engine, f"select sql from duckdb_views() where view_name = '{self.name}'")
        return rows and re.split(r"\bAS\b", rows[0][0], maxsplit=1)[1].rstrip("; \n")

    def copy(self, table):
        """The name of a temporary table that holds what `table` does now, or None if there is none."""
        try:
            rows = query(self.engine, f"select cast(t as varchar) from {table} as t")
        except NoAnswer:
            return None
        shape = tuple(column[:2] for column in query(self.engine, f"describe {table}")) if not rows else ()
        content = (table, shape, frozenset(Counter(rows).items()))
        if content not in self.copies:
            self.copies[content] = f"copy_{next(copies)}"
            self.engine.query(f"create temporary table {self.copies[content]} as from {table}")
        return self.copies[content]

    def look(self):
        if (text := self.text()) and text not in self.texts:
            self.texts[text] = {table: [] for table in self.helper.findall(text)}
        now = {table: self.copy(table) for table in {t for tables in self.texts.values() for t in tables}}
        for tables in self.texts.values():
            for table, seen in tables.items():
                if now[table] and now[table] not in seen:
                    seen.append(now[table])

    def watermarks_in_texts(self):
        """The view's text publishes a watermark too, one statement before the watermark table does."""
        return [dt.datetime.fromisoformat(time) for text in self.texts for time in TIME.findall(text)]

    def new_answers(self):
        """Each answer that a reader could get only now, with the moment of each table. Errors are allowed."""
        for number, (text, tables) in enumerate(self.texts.items()):
            for choice in itertools.product(*tables.values()):
                if (text, choice) in self.asked:
                    continue
                self.asked.add((text, choice))
                chosen = dict(zip(tables, choice, strict=True))
                try:
                    answer = read(self.engine, f"({self.over(text, chosen)})")
                except NoAnswer:
                    continue
                states = {table: tables[table].index(copy) for table, copy in chosen.items()}
                yield answer, f"text {number} over the states {states}"

    def over(self, text, chosen):
        return self.helper.sub(lambda match: chosen[match[0]], text)

    def close(self):
        for copy in self.copies.values():
            self.engine.query(f"drop table {copy}")
