"""Runs the manual's recipe on real Hadoop Streaming, in local mode."""

import re
import shlex
import subprocess

import pytest

from harness import hadoop
from suite.stream import order_files
from suite.stream.order_files import FIRST, SECOND, flagged

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("mapreduce")]

# Stands in for Hadoop's own launcher, which is not among its jars.
MAPRED = """#!/bin/sh
set -e
test "$1" = streaming
shift
exec {java} org.apache.hadoop.streaming.HadoopStreaming "$@"
"""


@pytest.fixture
def run_job(request, tmp_path):
    """A function from a script and the files of orders to the finished process."""
    hadoop.require(request.config, "Hadoop", "mapreduce")
    hadoop.configure(tmp_path, order_files.BLOCK_BYTES)
    java = hadoop.java(tmp_path, hadoop.JARS / "mapreduce" / "*")
    (tmp_path / "mapred").write_text(MAPRED.format(java=shlex.join(java)))
    (tmp_path / "mapred").chmod(0o755)

    def run(script, *files):
        order_files.write(tmp_path / "orders", *files)
        env = hadoop.environment(tmp_path)
        return subprocess.run(
            ["sh", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600
        )

    return run


def counters(job):
    return {name: int(value) for name, value in re.findall(r"^\t\t(.+)=(\d+)$", job.stderr, re.MULTILINE)}


def test_each_file_is_flagged_whole_with_no_reduce_stage(run_job, recipe, tmp_path):
    job = run_job(recipe("hadoop_flag.sh"), FIRST, SECOND)
    assert job.returncode == 0, job.stderr
    tasks = order_files.read_tasks(tmp_path / "flagged_orders")
    assert sorted(tasks) == [flagged(FIRST), flagged(SECOND)]
    assert counters(job)["Map output records"] == len(FIRST) + len(SECOND)
    assert "Reduce input records" not in counters(job)


def test_without_the_split_size_each_split_is_flagged_alone(run_job, recipe, tmp_path):
    script = re.sub(r"-D \S+\.split\.minsize=\d+", "", recipe("hadoop_flag.sh"))
    job = run_job(script, FIRST)
    assert job.returncode == 0, job.stderr
    tasks = order_files.read_tasks(tmp_path / "flagged_orders")
    assert len(tasks) > 1
    assert f"number of splits:{len(tasks)}\n" in job.stderr
    order_files.assert_flagged_apart(FIRST, tasks)


def test_a_bad_line_fails_the_job(run_job, recipe, tmp_path):
    job = run_job(recipe("hadoop_flag.sh"), order_files.WITH_A_TAB)
    assert job.returncode != 0
    assert order_files.TAB_ERROR in job.stderr
    assert not (tmp_path / "flagged_orders" / "_SUCCESS").exists()
