"""Runs the manual's recipe on real Hive on Tez, in local mode."""

import re

import pytest

from harness import hadoop, hive
from suite.stream import order_files
from suite.stream.order_files import BLOCK_BYTES, FIRST, SECOND, flagged

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tez")]

# Tez gathers splits into tasks of about this many bytes.
SMALL_TASKS, LARGE_TASKS = BLOCK_BYTES, 100 * BLOCK_BYTES
JOB = r"""
reset mapreduce.input.fileinputformat.split.minsize;
set tez.grouping.min-size={task_bytes};
set tez.grouping.max-size={task_bytes};
drop table if exists orders;
create external table orders (order_id bigint, status string)
    row format delimited fields terminated by '|'
    location '{folder}/orders';
{settings}
explain {query};
insert overwrite directory '{folder}/flagged_orders'
    row format delimited fields terminated by '\t'
{query}
"""


@pytest.fixture(scope="module")
def folder(request, recipe, tmp_path_factory):
    """The folder in which every job has run."""
    hadoop.require(request.config, "Hive on Tez", "tez")
    folder = tmp_path_factory.mktemp("tez")
    hadoop.configure(folder, BLOCK_BYTES)
    whole_files, query = recipe("hive_whole_files.sql"), recipe("transform_flag.sql")
    jobs = {
        "whole": ([FIRST, SECOND], SMALL_TASKS, whole_files),
        "grouped": ([FIRST, SECOND], LARGE_TASKS, whole_files),
        "split": ([FIRST], SMALL_TASKS, ""),
        "bad": ([order_files.WITH_A_TAB], SMALL_TASKS, whole_files),
    }
    scripts = {}
    for name, (files, task_bytes, settings) in jobs.items():
        # With another separator in the table's files, a value can hold a tab.
        order_files.write(folder / name / "orders", *files, separator="|")
        scripts[name] = JOB.format(
            folder=folder / name, task_bytes=task_bytes, settings=settings, query=query
        )
    hive.run_scripts(folder, scripts)
    return folder


def tasks_of(folder, job):
    error = folder / f"{job}.error"
    assert not error.exists(), error.read_text("utf-8")
    return order_files.read_tasks(folder / job / "flagged_orders")


def test_each_file_is_flagged_whole(folder):
    assert sorted(tasks_of(folder, "whole")) == [flagged(FIRST), flagged(SECOND)]


def test_the_plan_has_no_reduce_stage(folder):
    plan = (folder / "whole.out").read_text("utf-8")
    assert "Transform Operator" in plan
    assert set(re.findall(r"\b(?:Map|Reducer) \d+", plan)) == {"Map 1"}


def test_files_that_share_a_task_are_flagged_as_one(folder):
    assert tasks_of(folder, "grouped") in ([flagged(FIRST + SECOND)], [flagged(SECOND + FIRST)])


def test_without_the_split_size_each_task_flags_its_part_of_a_file(folder):
    tasks = tasks_of(folder, "split")
    assert len(tasks) > 1
    order_files.assert_flagged_apart(FIRST, tasks)


def test_a_bad_line_fails_the_query(folder):
    assert "running your custom script" in (folder / "bad.error").read_text("utf-8")
    assert order_files.TAB_ERROR in (folder / "hive.log").read_text("utf-8")
    assert not list((folder / "bad" / "flagged_orders").glob("0*"))
