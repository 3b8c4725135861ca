import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from dbt_dedup_cli.commands import cli
from harness import versions
from harness.versions import OutsideProject
from suite.versions.conftest import runner_of  # noqa: F401


class CommandProject(OutsideProject):
    """A project on which `dbt-dedup` calls a real dbt, in a process of its own."""

    def command(self, *args, status=0):
        version = self.runner.version
        dbt = versions.interpreter(version).with_name("dbt")
        where = ["--dbt", dbt, "--project-dir", self.directory, "--profiles-dir", self.directory]
        result = CliRunner().invoke(
            cli, list(map(str, [*args, *where])), env=versions.variables(version), catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output


@pytest.fixture(scope="session")
def project_under(runner_of, tmp_path_factory):  # noqa: F811
    return lambda version: CommandProject(tmp_path_factory.mktemp("command"), runner_of(version))


@pytest.fixture
def shop(project_under):
    return project_under(versions.OWN_VERSION)


@pytest.fixture
def command(project):
    """Runs `dbt-dedup` on the project of the test's engine, and gives what it printed."""

    def run(*args):
        where = ["--dbt", Path(sys.executable).with_name("dbt"), "--profiles-dir", project.directory]
        result = CliRunner().invoke(cli, list(map(str, [*args, *where, "--project-dir", project.directory])))
        assert result.exit_code == 0, result.output
        return result.output

    return run
