"""Runs the manual's recipe on real PyFlink, which has an environment of its own."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from dev import OFFLINE, ROOT, python_of

from harness.engines.base import Unavailable
from harness.engines.spark import require_java
from suite.stream import oracle

pytestmark = pytest.mark.xdist_group("flink")


@pytest.fixture(scope="module")
def results(request, recipe, tmp_path_factory):
    try:
        if not python_of("flink").exists():
            raise Unavailable("Flink is not installed; `python3 dev.py flink` installs it")
        require_java("Flink")
    except Unavailable as reason:
        (pytest.fail if request.config.getoption("--require-engines") else pytest.skip)(str(reason))
    folder = tmp_path_factory.mktemp("flink")
    env = {
        **os.environ,
        **OFFLINE,
        "PYTHONPATH": str(ROOT / "src"),
        "FLINK_LOG_DIR": str(folder),
        # The jobs are tiny, so an optimising compiler costs more than it saves.
        "JAVA_TOOL_OPTIONS": f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir={folder}",
    }
    job = Path(__file__).with_name("flink_job.py")
    command = [python_of("flink"), "-P", job, folder / "results.json"]
    subprocess.run(command, input=recipe("flink_flag.py"), text=True, env=env, check=True, timeout=600)
    return json.loads((folder / "results.json").read_text())


@pytest.mark.parametrize(("mode", "window"), [("batch", 60), ("streaming", 8)])
def test_flink_flags_within_tasks_without_a_shuffle(results, mode, window):
    assert "PythonCalc" in results[mode]["plan"]
    assert "Exchange" not in results[mode]["plan"]
    expected = []
    for ids in (range(0, 120, 2), range(1, 120, 2)):
        keys = [
            [2**53 + n % 3 if n % 5 else None, 1 if n % 60 > 20 else None, "a" if n % 60 > 15 else None]
            for n in ids
        ]
        flags = oracle.windowed_flags(keys, [row // window for row in range(60)])
        expected += [[n, *key, f] for n, key, f in zip(ids, keys, flags, strict=True) if not f or n % 7]
    assert sorted(results[mode]["rows"]) == sorted(expected)
