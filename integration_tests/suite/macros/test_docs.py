"""The examples of docs/macros.md give the output that is printed under them."""

import datetime as dt
import re

import pytest

from harness.project import ROOT
from suite.macros.support import TABLE, Batch, bag, one_build, read_table

pytestmark = one_build("macro_docs", "duckdb")

PAGE = (ROOT / "docs" / "macros.md").read_text(encoding="utf-8")
INPUTS = dict(re.findall(rf"^`(\w+)`:\n\n{TABLE}", PAGE, re.MULTILINE))
EXAMPLES = re.findall(rf"```sql\n([^`]*)```\n\n{TABLE}", PAGE)
MACROS = sorted(f.stem for folder in ("rows", "sets") for f in (ROOT / "macros" / folder).glob("[!_]*.sql"))


@pytest.fixture(scope="module")
def batch(fresh_project, engine_name):
    batch = Batch(fresh_project(engine_name))
    for name, text in INPUTS.items():
        header, rows = read_table(text)
        kinds = [{int: "integer", str: "text", dt.datetime: "timestamp"}[type(value)] for value in rows[0]]
        batch.table(f"raw_{name}", dict(zip(header, kinds, strict=True)), rows)
        batch.model(name, f"select * from {{{{ raw('raw_{name}') }}}}")
    for i, (sql, _) in enumerate(EXAMPLES):
        batch.model(f"example_{i}", sql)
    return batch.run()


def test_every_macro_has_an_example_and_every_example_an_output():
    assert set(re.findall(r"dbt_dedup\.(\w+)\(", "".join(sql for sql, _ in EXAMPLES))) == set(MACROS)
    assert len(EXAMPLES) == PAGE.count("```sql")


@pytest.mark.parametrize("i", range(len(EXAMPLES)))
def test_the_example_gives_its_printed_output(batch, i):
    header, rows = read_table(EXAMPLES[i][1])
    assert batch.columns(f"example_{i}") == header
    assert batch.rows(f"example_{i}") == bag(rows)
