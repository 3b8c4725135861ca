"""Gives each test that asks for `engine` or `project` one run per engine.

`@pytest.mark.engines(...)` names the engines; without it a test runs on DuckDB.
`--engine NAME` keeps to some of them. An engine that is not installed is skipped with the
reason, except under `--require-engines`.

Only the quick tests run by default. `--slow` adds those of CI, and `--all` or `--engine` the rest.
Trino and Spark with Delta are slow, so only `--engine trino` or `--engine spark_delta` runs there the
tests that are written for every engine with materializations.
"""

import importlib
from contextlib import ExitStack
from functools import partial

import pytest

from harness.engines.base import Unavailable
from harness.orders import ENGINES, NO_TRANSACTIONS, Orders
from harness.project import Project
from harness.speed import cheaper_dbt
from suite.tiers import SERVERS, Tier, engine_of, tier_of


def pytest_addoption(parser):
    parser.addoption("--engine", action="append", help="run only the tests of this engine")
    parser.addoption("--slow", action="store_true", help="also run the slow tests, as CI does")
    parser.addoption("--all", action="store_true", help="also run the slow tests and those on demand")
    parser.addoption("--require-engines", action="store_true", help="fail if an engine is not installed")


def is_selected(case, config):
    if engines := config.getoption("--engine"):
        return engine_of(case) in engines
    if config.getoption("--all"):
        return True
    return tier_of(case) <= (Tier.SLOW if config.getoption("--slow") else Tier.QUICK)


def pytest_generate_tests(metafunc):
    if "engine_name" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("engines")
        names = marker.args if marker else ("duckdb",)
        if set(ENGINES) <= set(names):
            asked = metafunc.config.getoption("--engine") or []
            names = (*names, *(name for name in SERVERS if name in asked and name not in names))
        metafunc.parametrize("engine_name", names, scope="module")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not is_selected(item, config)])
    items[:] = [item for item in items if is_selected(item, config)]
    # One worker takes all the tests of a server, so that only one starts. Two groups would make a third.
    for item in (item for item in items if engine_of(item) in SERVERS):
        group = pytest.mark.xdist_group(engine_of(item))
        item.iter_markers = partial(with_one_group, item.iter_markers, group.mark)


def with_one_group(iter_markers, group, name=None):
    return iter([group]) if name == group.name else iter_markers(name)


def pytest_terminal_summary(terminalreporter, config):
    if not any(map(config.getoption, ["--slow", "--all", "--engine"])):
        terminalreporter.write_line("Only quick tests were selected. --slow adds CI's, and --all the rest.")


@pytest.fixture(scope="session")
def fresh_project(request, tmp_path_factory):
    """A function from an engine's name to an empty project on an empty schema."""
    projects = {}

    def fresh(name):
        if name not in projects:
            module = importlib.import_module(f"harness.engines.{name}")
            try:
                engine = stack.enter_context(module.start(tmp_path_factory.mktemp(name)))
            except Unavailable as reason:
                (pytest.fail if request.config.getoption("--require-engines") else pytest.skip)(str(reason))
            projects[name] = Project(tmp_path_factory.mktemp(f"{name}_project"), engine)
        projects[name].engine.reset()
        projects[name].reset()
        return projects[name]

    with cheaper_dbt(), ExitStack() as stack:
        yield fresh


@pytest.fixture
def project(fresh_project, engine_name):
    if engine_name == NO_TRANSACTIONS:
        project = fresh_project("duckdb")
        project.connect_with(disable_transactions=True)
    else:
        project = fresh_project(engine_name)
    yield project
    if hasattr(project.engine, "audit"):
        project.engine.audit()


@pytest.fixture
def engine(project):
    return project.engine


@pytest.fixture
def orders(project):
    return Orders(project)
