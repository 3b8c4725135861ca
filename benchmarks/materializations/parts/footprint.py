"""What merely installing the package costs a project of models that do not use it."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from ..contest import TURNS, median_seconds
from ..project import ROOT
from ..report import duration, machine, table, times
from .base import Options, Outcome, Skipped

# The harness has no annotations, so it is loaded where mypy does not follow.
sys.path.append(str(ROOT / "integration_tests"))
versions = importlib.import_module("harness.versions")

MODELS = 200
VERSIONS = ["1.11", "1.12", "v2"]
COMMANDS = {"A full parse": ["parse", "--no-partial-parse"], "A run": ["run"]}
PACKAGE = ["dbt_project.yml", "macros", "models", "seeds", "tests"]


def write_project(folder: Path, models: int, with_package: bool) -> Path:
    (folder / "models").mkdir(parents=True)
    for number in range(models):
        (folder / "models" / f"model_{number}.sql").write_text(f"select {number} as n")
    target = {"type": "duckdb", "path": str(folder / "plain.duckdb"), "threads": 1}
    # JSON is YAML.
    (folder / "profiles.yml").write_text(json.dumps({"plain": {"target": "x", "outputs": {"x": target}}}))
    (folder / "dbt_project.yml").write_text(json.dumps({"name": "plain", "profile": "plain"}))
    if with_package:
        copy = folder / "package"
        copy.mkdir()
        for name in PACKAGE:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, copy / name)
        (folder / "packages.yml").write_text(json.dumps({"packages": [{"local": "package"}]}))
    return folder


def seconds(version: str, folder: Path, *arguments: str) -> float:
    """The whole command in a new process, as a user waits for it."""
    command = [versions.interpreter(version).with_name("dbt"), *arguments, "--quiet", "--profiles-dir", "."]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env={**os.environ, **versions.variables(version)}, check=True)
    return time.perf_counter() - start


def compare(version: str, models: int) -> list[list[str]]:
    with tempfile.TemporaryDirectory(prefix="dedup_bench_") as scratch:
        folders = {
            name: write_project(Path(scratch) / name, models, name == "with") for name in ("without", "with")
        }
        seconds(version, folders["with"], "deps")
        rows = []
        for label, arguments in COMMANDS.items():
            timers = {name: partial(seconds, version, folder, *arguments) for name, folder in folders.items()}
            taken = median_seconds(dict(timers), TURNS)
            ratio = times(taken["with"] / taken["without"])
            rows.append([version, label, duration(taken["without"]), duration(taken["with"]), ratio])
    return rows


def measure(options: Options) -> Outcome:
    models = max(1, round(MODELS * options.scale))
    try:
        rows = [row for version in VERSIONS for row in compare(version, models)]
    except versions.Unavailable as reason:
        raise Skipped(str(reason)) from None
    header = ["dbt", f"{models} models", "Without the package", "With it", "Ratio"]
    return Outcome([machine(), table(header, rows)])
