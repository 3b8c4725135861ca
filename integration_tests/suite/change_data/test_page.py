"""The models of docs/change-data.md give the rows that are printed under them."""

import re
from collections import Counter

import pytest

from harness.pages import Page
from suite.change_data.support import hour
from suite.macros.support import TABLE, read_table

PAGE = Page("change-data.md")
INPUTS = dict(re.findall(rf"^`(\w+)`:\n\n{TABLE}", PAGE.text, re.MULTILINE))
OUTPUTS = dict(re.findall(rf"-- models/(\w+)\.sql\n[^`]*```\n\n{TABLE}", PAGE.text))


@pytest.mark.engines("duckdb", "postgres")
def test_the_examples_give_their_rows_when_loaded_out_of_order_and_after_a_purge(project, engine):
    def check():
        for name, text in OUTPUTS.items():
            header, rows = read_table(text)
            assert Counter(engine.rows(name, ", ".join(header))) == Counter(rows), name

    assert OUTPUTS.keys() == PAGE.models.keys()
    tables = {name: read_table(text) for name, text in INPUTS.items()}
    for name, (header, rows) in tables.items():
        kinds = [
            {"int": "integer", "str": "varchar", "date": "date"}[type(value).__name__] for value in rows[0]
        ]
        engine.create(name, {**dict(zip(header, kinds, strict=True)), "_ingested_at": "timestamp"})
    project.sources(*tables)
    project.configure(vars={"dedup_defaults": {"silence": ["old_watermark"]}})
    for name, sql in PAGE.models.items():
        project.model(name, sql)

    # The second row of each source comes late, and the first twice.
    for name, (_, rows) in tables.items():
        engine.insert(name, [(*row, hour(1)) for row in [rows[0], *rows[2:]]])
    project.dbt("--warn-error", "run")
    for name, (_, rows) in tables.items():
        engine.insert(name, [(*row, hour(2)) for row in rows[:2]])
    project.dbt("--warn-error", "run")
    check()

    engine.query("delete from fee_copies")
    project.dbt("--warn-error", "run", "--select", "fees+", "--full-refresh")
    check()
