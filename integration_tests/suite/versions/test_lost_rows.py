"""What depends on how each dbt shows a macro its command: `dbt clone`, and the spelling of an argument."""

import datetime as dt
import shutil

import pytest
import yaml

from harness.orders import model_sql
from harness.versions import OutsideProject
from suite.downstream.test_drop_deleted import add_mart, as_call, as_text
from suite.versions.shop import ONE_WORKER

pytestmark = ONE_WORKER
YESTERDAY = dt.datetime.now(dt.timezone.utc).replace(tzinfo=None) - dt.timedelta(days=1)
# On DuckDB, v2's clone looks for this in vain, whatever the model.
VIEW_FOR_CLONES = """
{% macro materialization_view_duckdb() %}
    {% call statement('main') %}create view {{ this }} as {{ sql }}{% endcall %}
    {{ run_hooks(post_hooks) }}
    {{ return({'relations': [this.incorporate(type='view')]}) }}
{% endmacro %}
"""


def with_orders(folder, runner, key_type, keys, **settings):
    project = OutsideProject(folder, runner)
    project.query(f"create table orders_raw (_id integer, k {key_type}, op varchar, _ingested_at timestamp)")
    rows = [(id, key, YESTERDAY) for id, key in enumerate(keys, 1)]
    project.query("insert into orders_raw values (?, ?, 'u', ?)", rows)
    project.sources("orders_raw")
    rule = {"key": "k", "order_by": "_ingested_at desc", "deleted_when": "op = 'd'", **settings}
    project.model("orders", model_sql(rule, "dedup_table"))
    return project


def keys(project, relation):
    return sorted(key for (key,) in project.query(f"select k from {relation}"))


@pytest.mark.slow
@pytest.mark.on_demand("1.12")
def test_drop_deleted_follows_deletes_and_does_nothing_in_a_clone(runner, tmp_path):
    project = with_orders(tmp_path, runner, "integer", [1, 2, 3, 4])
    marts = {"rendered": as_text, "called": as_call}
    for name, written in marts.items():
        add_mart(project, name, written("keep='k <> 4'"))
    project.dbt("run")
    project.query("insert into orders_raw values (9, 1, 'd', ?)", [(YESTERDAY + dt.timedelta(hours=1),)])
    project.dbt("run")
    assert [keys(project, f"{name}_mart") for name in marts] == [[2, 3], [2, 3]]

    (project.directory / "state").mkdir()
    shutil.copy(project.directory / "target" / "manifest.json", project.directory / "state")
    profiles = yaml.safe_load((project.directory / "profiles.yml").read_text())
    profiles["shop"]["outputs"]["test"]["schema"] = "ci"
    project.yaml("profiles.yml", profiles)
    for name, written in marts.items():
        add_mart(project, name, written("keep='k = 2'"))
    if runner.version == "v2":
        project.write("macros/view.sql", VIEW_FOR_CLONES)
    project.dbt("clone", "--select", *marts, "--state", "state")
    for name in marts:
        assert keys(project, f"main.{name}_mart") == keys(project, f"ci.{name}_mart") == [2, 3]


@pytest.mark.slow
@pytest.mark.on_demand("1.12")
def test_dedup_forget_never_erases_a_key_that_yaml_made_up(runner, tmp_path):
    # v2 reads YAML 1.2, to which 0010 is no octal number.
    others = ["1.1", "10", "16", "8"]
    written = ["0010", "1.10", "0x10"]
    settings = {"retention": "30 days", "on_purge": "keep"}
    project = with_orders(tmp_path, runner, "varchar", [*written, *others, "42"], **settings)
    project.dbt("run")
    project.query("delete from orders_raw")
    for key in [*written, "42"]:
        arguments = f"{{model: orders, key: {{k: {key}}}}}"
        result = project.attempt("run-operation", "dedup_forget", "--args", arguments)
        held = keys(project, "orders")
        assert set(others) <= set(held), key
        assert (key not in held) == result.success, result.log
    assert "42" not in held
