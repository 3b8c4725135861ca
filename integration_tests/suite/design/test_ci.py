"""CI runs every test function, on at least one engine."""

import ast
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from harness.project import ROOT

# What a test may be skipped for: data that is not in the repository, the system, and the search of hours.
EXCUSES = re.compile(r"online.retail|Windows|/dev/full|long profile", re.IGNORECASE)
SAMPLE = """
import pytest

@pytest.mark.engines("duckdb", "postgres", "snowflake")
@pytest.mark.on_demand("snowflake")
def test_repeated(project): ...

@pytest.mark.engines("postgres")
def test_postgres(project): ...

@pytest.mark.engines("trino")
def test_trino(project): ...

@pytest.mark.slow("long")
@pytest.mark.parametrize("size", ["short", "long", pytest.param("huge", marks=pytest.mark.on_demand)])
def test_sized(size): ...

@pytest.mark.engines("snowflake")
@pytest.mark.on_demand("snowflake")
def test_left_out(project): ...

@pytest.mark.skip(reason="it fails")
def test_skipped(): ...
"""


def arguments_of_ci():
    [arguments] = re.findall(r"^python3 dev\.py test(.*)", (ROOT / ".ci" / "run").read_text(), re.MULTILINE)
    return arguments.split()


@pytest.fixture
def plan(tmp_path):
    """A function from pytest's arguments to the cases that it would run, each as (module, name).

    A case that is skipped with one of the EXCUSES counts as run.
    """

    def planned(*arguments):
        report = tmp_path / "plan.xml"
        options = ["--setup-plan", f"--junitxml={report}", "-c", "pyproject.toml", "-p", "no:cacheprovider"]
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *options, *arguments],
            cwd=ROOT,
            env={**os.environ, "PYTEST_ADDOPTS": ""},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr
        return {
            (case.get("classname").removeprefix("integration_tests.suite."), case.get("name"))
            for case in ElementTree.parse(report).iter("testcase")
            if all(EXCUSES.search(skip.get("message")) for skip in case.iter("skipped"))
        }

    return planned


@pytest.fixture
def sample(tmp_path):
    folder = tmp_path / "sample"
    folder.mkdir()
    (folder / "conftest.py").write_text("from suite.conftest import *")
    (folder / "test_sample.py").write_text(SAMPLE)
    return folder


def never_run(folder, cases):
    """The test functions in the folder's files that have no case among those."""
    written = {
        (".".join(file.relative_to(folder).with_suffix("").parts), node.name)
        for file in folder.rglob("test_*.py")
        for node in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_")
    }
    return written - {(module, name.partition("[")[0]) for module, name in cases}


def test_ci_runs_every_test_function(plan):
    assert "--require-engines" in arguments_of_ci()
    assert never_run(ROOT / "integration_tests" / "suite", plan(*arguments_of_ci())) == set()


@pytest.mark.slow
def test_a_function_that_is_left_out_or_skipped_is_found(plan, sample):
    found = never_run(sample, plan(sample, *arguments_of_ci()))
    assert found == {("test_sample", "test_left_out"), ("test_sample", "test_skipped")}


@pytest.mark.slow
def test_each_option_adds_its_cases(plan, sample):
    quick, slow, everything = (
        {name for _, name in plan(sample, *options)} for options in ([], ["--slow"], ["--all"])
    )
    assert quick == {"test_repeated[duckdb]", "test_postgres[postgres]", "test_sized[short]"}
    assert slow - quick == {"test_repeated[postgres]", "test_trino[trino]", "test_sized[long]"}
    assert everything - slow == {"test_repeated[snowflake]", "test_left_out[snowflake]", "test_sized[huge]"}
