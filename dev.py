#!/usr/bin/env python3
"""Set up the locked environment in .venv, then run one of the project's commands in it.

Needs only Python 3.11 or later. Arguments after the command are passed on to it.
"""

import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
UV = "uv==0.13.15"
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
# Without these the Snowflake connector probes cloud metadata addresses, and dbt reports usage.
OFFLINE = {
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
}


def run(program: str, *args: str) -> None:
    path = f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"
    env = {**os.environ, **OFFLINE, "PATH": path, "VIRTUAL_ENV": str(VENV)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # with it, every dbt process would compile dbt again
    code = subprocess.run([str(BIN / program), *args], cwd=ROOT, env=env, check=False).returncode
    if code:
        sys.exit(code)


def install(*what: str) -> None:
    """Install requirements at the versions of the lock file."""
    if not any(BIN.glob("uv*")):
        venv.create(VENV, with_pip=True)
        run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", UV)
    if what:
        run("uv", "pip", "install", "--quiet", "--constraint", "requirements/lock.txt", *what)


def setup(_args: list[str]) -> None:
    """install everything"""
    install("--requirement", "requirements/lock.txt", "--editable", ".")


def from_conda_forge(name: str) -> None:
    """Install what requirements/<name>.txt lists, in a folder of that name in the environment."""
    micromamba = shutil.which("micromamba")
    if not micromamba:
        sys.exit("This comes from conda-forge. Install micromamba, then run it again.")
    install()
    prefix = VENV / name
    action = "install" if (prefix / "conda-meta").exists() else "create"
    source = ["--override-channels", "--channel=conda-forge", f"--file=requirements/{name}.txt"]
    run(micromamba, action, "--yes", "--quiet", f"--prefix={prefix}", *source)


def python_of(name: str) -> Path:
    return VENV / name / BIN.name / ("python.exe" if os.name == "nt" else "python")


def in_own_environment(name: str) -> None:
    """Install the Python packages of requirements/<name>.txt, in a folder of that name in the environment."""
    install()
    run("uv", "venv", "--quiet", "--allow-existing", "--python", str(BIN / "python"), str(VENV / name))
    run("uv", "pip", "sync", "--quiet", "--python", str(python_of(name)), f"requirements/{name}.txt")


def from_maven(name: str, *options: str) -> None:
    """Copy the jars of requirements/jars/<name>.xml into jars/<name> in the environment."""
    maven = shutil.which("mvn")
    if not maven:
        sys.exit("This comes from Maven Central. Install Maven, then run it again.")
    folder = VENV / "jars" / name
    shutil.rmtree(folder, ignore_errors=True)
    where = [f"--file=requirements/jars/{name}.xml", f"-DoutputDirectory={folder}"]
    run(maven, "--batch-mode", "--quiet", COPY_JARS, "-DincludeScope=runtime", *where, *options)


def driver(_args: list[str]) -> None:
    """install the DuckDB driver that the tests of dbt v2 need"""
    from_conda_forge("driver")


def trino(_args: list[str]) -> None:
    """install Trino, for its tests and its benchmark"""
    from_conda_forge("trino")


def flink(_args: list[str]) -> None:
    """install PyFlink in an environment of its own, for the tests of its recipe"""
    in_own_environment("flink")


def spark(_args: list[str]) -> None:
    """install a Spark with Delta, for its tests and its benchmark"""
    in_own_environment("spark")
    from_maven("delta", "-DexcludeTransitive=true")


def hadoop(_args: list[str]) -> None:
    """install Hadoop and Hive on Tez, for the tests of their recipes"""
    from_conda_forge("java8")
    from_maven("mapreduce")
    from_maven("tez", "-DexcludeArtifactIds=hadoop-client-api,slf4j-reload4j")


def serve(args: list[str]) -> None:
    """keep a Trino running, or with `spark` a Spark, for several runs of the tests to share"""
    engine, rest = (args[0], args[1:]) if args[:1] in (["trino"], ["spark"]) else ("trino", args)
    setup([])
    os.environ["PYTHONPATH"] = "integration_tests"
    run("python", "-m", f"harness.engines.{engine}_server", *rest)


def demo(args: list[str]) -> None:
    """replay real flights through a dedup_view"""
    install("--requirement", "requirements/demo.in", "--editable", ".[cli]")
    run("python", "integration_tests/demo.py", *args)


def test(args: list[str]) -> None:
    """run the test suite"""
    setup([])
    run("python", "-m", "pytest", "--numprocesses=2", "--dist=loadgroup", *args)


def bench(args: list[str]) -> None:
    """run the benchmark, and write its figures into docs/contributing/benchmark.md"""
    setup([])
    run("python", "-m", "benchmarks.materializations", *args)


def lint(_args: list[str]) -> None:
    """run ruff, mypy and sqlfluff"""
    setup([])
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy")
    # A macro renders to nothing here, so test_emitted_sql.py lints what the macros send.
    sql = ["macros", "models", "tests", "integration_tests/models"]
    run("sqlfluff", "lint", "--ignore=templating", "--processes=2", *sql)


def lock(_args: list[str]) -> None:
    """resolve the .in files of requirements/ into the .txt files"""
    install()
    options = ["--quiet", "--universal", "--python-version=3.11", "--no-header", "--no-annotate"]
    locks = {
        "lock.txt": ["requirements/dev.in", "pyproject.toml", "--extra=cli"],
        "dbt-1.8.txt": ["requirements/dbt-1.8.in"],
        "dbt-1.12.txt": ["requirements/dbt-1.12.in", "--override=requirements/overrides.in"],
        "dbt-v2.txt": ["requirements/dbt-v2.in"],
        "flink.txt": ["requirements/flink.in"],
        "spark.txt": ["requirements/spark.in"],
        "dbt-warehouses.txt": ["requirements/dbt-warehouses.in"],
    }
    for name, sources in locks.items():
        run("uv", "pip", "compile", *options, *sources, "--output-file", f"requirements/{name}")


COMMANDS: dict[str, Callable[[list[str]], None]] = {
    command.__name__: command
    for command in (demo, test, bench, lint, setup, driver, trino, spark, flink, hadoop, serve, lock)
}

if __name__ == "__main__":
    if sys.version_info < (3, 11):
        sys.exit("The development environment needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        listing = "".join(f"\n  {name:6} {command.__doc__}" for name, command in COMMANDS.items())
        sys.exit(f"usage: python3 dev.py COMMAND [ARGS]{listing}")
    COMMANDS[sys.argv[1]](sys.argv[2:])
