"""The recipes and the hints of a first run say what `_known_loaders` does."""

import json
import re
import textwrap
from pathlib import Path

import jinja2

from harness.orders import model_sql
from suite.recipes.page import MODELS, TABLES

WITHOUT_LOADER = {"parquet_events", "current_accounts", "renumbered_accounts"}
RECIPES = {name: next(iter(TABLES[name].items())) for name in MODELS.keys() - WITHOUT_LOADER}


def loaders_part(text):
    """The settings in a config, without those that depend on the user's own columns."""
    found = {}
    [config] = re.findall(r"(?s)\{\{ config\(.*?\) \}\}", text)
    jinja2.Template(textwrap.dedent(config)).render(config=lambda meta, **_: found.update(meta["dedup"]))
    if isinstance(found.get("order_by"), str):
        found["order_by"] = found["order_by"].removeprefix("updated_at desc, ").split(", ")
    return {name: value for name, value in found.items() if name not in ("key", "seam")}


def test_each_recipe_has_its_loaders_settings(project):
    columns = {name: [{"name": column} for column in table] for name, (_, table) in RECIPES.items()}
    answer = (
        "{% for name, c in columns.items() %}{{ log(tojson([name, dbt_dedup._recognised_loader(c)]), true) }}"
    )
    project.write("macros/ask.sql", f"{{% macro ask(columns) %}}{answer}{{% endfor %}}{{% endmacro %}}")
    log = project.dbt("run-operation", "ask", "--args", json.dumps({"columns": columns})).log
    loaders = dict(json.loads(line) for line in log.splitlines() if line.startswith('["'))

    assert loaders.keys() == RECIPES.keys()
    for name, loader in loaders.items():
        assert loaders_part(MODELS[name]) == loader["settings"], name
        assert loader.get("selects", "").replace("{key}", "customer_id") in MODELS[name], name


def test_the_error_of_a_first_run_prints_the_recipes_config(project, engine):
    for name, (table, columns) in RECIPES.items():
        engine.create(table, columns)
        sql = f"select 1 as k, * from {{{{ source('raw', '{table}') }}}}"
        project.model(name, model_sql({"key": "k"}, sql=sql))
    project.sources(*(table for table, _ in RECIPES.values()))

    outcome = project.refused("run")
    for name in RECIPES:
        assert loaders_part(outcome.message(name)) == loaders_part(MODELS[name]), name
    assert "materialized='dedup_table'" in outcome.message("airbyte_cdc_accounts")


def test_every_model_on_the_page_is_run():
    tests = "".join(file.read_text() for file in Path(__file__).parent.glob("test_*.py"))
    assert set(MODELS) == set(re.findall(r'install\(project, "(\w+)"\)', tests))
