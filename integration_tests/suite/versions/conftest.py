"""Runs each test that asks for `runner` under every dbt. A missing one is skipped, as an engine is."""

from contextlib import ExitStack

import pytest

from harness import versions
from harness.engines.base import Unavailable


def as_parameter(version):
    """The quick tests keep to our own dbt and to v2, which differs most."""
    is_quick = version in (versions.OWN_VERSION, "v2")
    return pytest.param(version, marks=[] if is_quick else [pytest.mark.slow])


@pytest.fixture(scope="session")
def runner_of(request):
    """A function from a version to its running dbt."""
    running = {}

    def runner(version):
        if version not in running:
            try:
                running[version] = stack.enter_context(versions.start(version))
            except Unavailable as reason:
                (pytest.fail if request.config.getoption("--require-engines") else pytest.skip)(str(reason))
        return running[version]

    with ExitStack() as stack:
        yield runner


@pytest.fixture(scope="module", params=[as_parameter(version) for version in versions.VERSIONS])
def runner(request, runner_of):
    return runner_of(request.param)
