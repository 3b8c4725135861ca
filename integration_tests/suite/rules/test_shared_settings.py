"""Settings that a folder shares through meta.dedup_defaults."""

import shutil

import pytest

from harness.orders import model_sql

FOLDER = {"order_by": "version desc", "deleted_when": "op = 'd'", "helper_schema": "helpers"}


def share(project, settings, **project_defaults):
    models = {"shop": {"changes": {"+meta": {"dedup_defaults": settings}}}}
    project.configure(models=models, vars={"dedup_defaults": project_defaults})


@pytest.fixture
def shared(orders, project):
    orders.load((1, 1, 1, 1), (1, 1, 2, 2), (2, 1, 1, 1), (2, 1, 2, 2, "d"))
    project.model("changes/x", model_sql({"key": "k"}))
    project.model("changes/own", model_sql({"key": "k", "deleted_when": None}, "dedup_table"))
    project.model("elsewhere", model_sql({"key": "k"}))
    project.yaml("models/tests.yml", {"models": [{"name": "x", "data_tests": ["dbt_dedup.reconciles"]}]})
    share(project, FOLDER, order_by="version")
    project.dbt("build", "--write-json")
    return orders


def test_they_lie_between_the_var_and_the_models_own(shared, project, engine):
    assert [shared.ids(name) for name in ("x", "own", "elsewhere")] == [[2], [2, 4], [1, 3]]
    assert "x_dedup_ledger" in engine.relations("analytics_helpers")

    project.model("gone", "{{ dbt_dedup.removed(ref('x')) }}")
    project.dbt("run", "--select", "gone")
    assert shared.ids("gone") == [1, 3, 4]
    project.dbt("run-operation", "dedup_repair", "--args", "{model: x}")
    assert shared.ids("x") == [2]


def test_tests_and_operations_see_a_change_and_state_modified_does_not(shared, project):
    state = project.directory / "state"
    state.mkdir()
    shutil.copy(project.directory / "target" / "manifest.json", state)
    share(project, {**FOLDER, "order_by": "version"}, order_by="version")

    project.refused("test")
    refusal = project.refused("run-operation", "dedup_repair", "--args", "{model: x}")
    assert "the config has changed since the model was built (order_by)" in refusal.log

    # dbt compares only the last `meta` that a model is given, as docs/ci.md warns.
    assert project.dbt("run", "--select", "state:modified", "--state", str(state)).nodes == {}
    project.dbt("run", "--select", "path:models/changes")
    assert shared.ids("x") == [1, 3]


def test_a_mistake_there_is_named_with_its_place(orders, project):
    project.model("changes/x", model_sql({"key": "k"}))
    share(project, {"orderby": "version desc"})
    assert "unknown setting 'orderby' in meta.dedup_defaults" in project.refused("run").message("x")
    share(project, ["order_by"])
    assert "meta.dedup_defaults must be a mapping" in project.refused("run").message("x")
