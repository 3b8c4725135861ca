"""The post-hook of a mart."""

import re
import shutil

import pytest

from harness.orders import ENGINES, KEEP_LATEST
from harness.project import ROOT

TOMBSTONES = {**KEEP_LATEST, "deleted_when": "op = 'd'"}
CHANGES = "{{ dbt_dedup.changes(ref('orders'), since=this) }}"
BARE_HOOK = "delete from {{ this }} where _dedup_deleted"


def as_text(arguments=""):
    """The hook as dbt's docs write one: a text that is rendered when it runs."""
    return repr(f"{{{{ dbt_dedup.drop_deleted({arguments}) }}}}")


def as_call(arguments=""):
    """The hook as a call, which dbt makes while it parses, before it knows the model's name and schema."""
    return f"dbt_dedup.drop_deleted({arguments})"


def add_mart(project, name, hook):
    config = f"materialized='incremental', unique_key='k', alias='{name}_mart', post_hook={hook}"
    project.model(name, f"{{{{ config({config}) }}}}\n{CHANGES}")


def keys(engine, relation):
    return sorted(key for (key,) in engine.rows(relation, "k"))


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize("written", [as_text, as_call])
def test_it_drops_deleted_rows_and_those_for_which_keep_is_not_true(orders, project, engine, written):
    orders.model("orders", TOMBSTONES)
    add_mart(project, "whole", written())
    add_mart(project, "high", written("keep='version > 5'"))
    add_mart(project, "either", written("\"op = 'x' or version = 1 or version is null\""))
    orders.load((1, 1, 1, 9), (2, 1, 1, 9), (3, 1, 1, 9), (4, 1, 1, 1), (5, 1, 1, 9, "x"), (6, 1, 1, 9, "x"))
    project.dbt("run")
    orders.load((2, 2, 2, 1), (3, 2, 2, None), (4, 2, 2, 9), (5, 2, 2, 9, "d"))
    outcome = project.dbt("--warn-error", "run")
    assert keys(engine, "whole_mart") == [1, 2, 3, 4, 6]
    assert keys(engine, "high_mart") == [1, 4, 6]
    assert keys(engine, "either_mart") == [2, 3, 6]
    assert "drop_deleted" not in outcome.log


def test_it_serves_a_whole_folder(orders, project, engine):
    project.configure(models={"shop": {"marts": {"+post-hook": "{{ dbt_dedup.drop_deleted() }}"}}})
    orders.model("orders", TOMBSTONES)
    project.model("marts/mart", "{{ config(materialized='incremental', unique_key='k') }}" + CHANGES)
    for rows in ([(1, 1, 1), (2, 1, 1)], [(1, 2, 2, 0, "d")]):
        orders.load(*rows)
        project.dbt("run")
    assert keys(engine, "mart") == [2]


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize("written", [as_text, as_call])
def test_a_clone_leaves_production_alone(orders, project, engine, written):
    """Where an engine cannot clone a table, the clone is a view, and a delete would go through it."""
    orders.model("orders", TOMBSTONES)
    add_mart(project, "open", written())
    orders.load((1, 1, 1, 10), (2, 1, 1, 200), (3, 1, 1, 30))
    project.dbt("run", "--write-json")
    state = project.directory / "state"
    state.mkdir()
    shutil.copy(project.directory / "target" / "manifest.json", state)

    add_mart(project, "open", written("keep='version >= 100'"))
    project.connect_with(schema="analytics_ci")
    project.dbt("clone", "--select", "open", "--state", str(state))
    assert keys(engine, "open_mart") == keys(engine, "analytics_ci.open_mart") == [1, 2, 3]

    project.dbt("run", "--select", "open", "--full-refresh", "--defer", "--state", str(state))
    assert (keys(engine, "open_mart"), keys(engine, "analytics_ci.open_mart")) == ([1, 2, 3], [2])


@pytest.mark.parametrize("arguments", ["keep=5", "keep=['k = 1']", "kep='k = 1'"])
def test_a_bad_argument_is_named(orders, project, arguments):
    orders.model("orders", TOMBSTONES)
    add_mart(project, "open", as_text(arguments))
    assert re.search("drop_deleted.*kee?p", project.refused("run").log)


def test_the_bare_hook_still_works_and_its_remedy_is_logged(orders, project, engine):
    hooks = {
        "bare": BARE_HOOK,
        "shouted": "DELETE\nFROM {{ this }} WHERE version < 0 OR _DEDUP_DELETED",
        "listed": ["select 1", {"sql": BARE_HOOK, "transaction": True}],
    }
    orders.model("orders", TOMBSTONES)
    for name, hook in hooks.items():
        add_mart(project, name, repr(hook))
    add_mart(project, "other", repr("delete from {{ this }} where k is null"))
    for rows in ([(1, 1, 1), (2, 1, 1)], [(1, 2, 2, 0, "d")]):
        orders.load(*rows)
        outcome = project.dbt("--warn-error", "run")
    for name in hooks:
        assert keys(engine, f"{name}_mart") == [2]
        assert "drop_deleted" in outcome.said(name)
    assert "drop_deleted" not in outcome.said("other")


def test_no_page_or_example_shows_the_bare_hook():
    patterns = [
        "README.md",
        "docs/**/*.md",
        "macros/**/*.yml",
        "integration_tests/models/*",
        "benchmarks/**/*.py",
    ]
    bare = re.compile(r"delete\s+from\s[^\n]*_dedup_deleted", re.IGNORECASE)
    assert bare.search(BARE_HOOK)
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    assert ROOT / "docs" / "downstream.md" in files
    assert [file.name for file in files if bare.search(file.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize("written", [as_text, as_call])
def test_with_replacing_a_mart_that_appends_holds_each_group_once(orders, project, engine, written):
    """The second run appends without the hook, so the third has two runs' rows to clear away."""
    hook = written("keep='version < 9', replacing=['k']")
    read = "{{ dbt_dedup.versions(ref('orders'), 'event_at', since=this) }}"

    def run(hook):
        config = f"materialized='incremental', incremental_strategy='append', post_hook={hook}"
        project.model("mart", f"{{{{ config({config}) }}}}\n{read}")
        project.dbt("run")

    orders.model("orders", TOMBSTONES)
    orders.load((1, 1, 1, 1), (1, 2, 2, 2), (2, 1, 1, 1), (None, 1, 1, 1), (3, 1, 1, 9))
    run(hook)
    orders.load((1, 3, 3, 3), (None, 3, 3, 2))
    run("[]")
    orders.load((1, 4, 4, 4))
    run(hook)
    shown = sorted(engine.rows("mart", "coalesce(k, 0), version"))
    assert shown == [(0, 1), (0, 2), (1, 1), (1, 2), (1, 3), (1, 4), (2, 1)]
