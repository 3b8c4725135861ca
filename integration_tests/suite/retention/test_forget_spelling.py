"""YAML reads an unquoted `0010` as 8. `dedup_forget` must never erase the key that YAML made up."""

import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from harness.orders import ENGINES, day, model_sql
from suite.retention.support import ago

pytestmark = pytest.mark.on_demand("snowflake")
# What the user writes, and the other key that YAML reads it as
NUMBERS = {"0010": "8", "1.10": "1.1", "1_000": "1000", "12:30": "750", "0x1F": "31", "+7": "7"}
WORDS = {"no": "false", "ON": "true"}
MISREAD = NUMBERS | WORDS


class Customers:
    """A kept table that alone holds these keys. Each key is a tuple with a value for each of `columns`."""

    def __init__(self, project, columns, keys):
        self.project, self.engine, self.columns = project, project.engine, ", ".join(columns)
        rows = [(id, day(ago(40)), *key) for id, key in enumerate(keys, 1)]
        rows.append((0, day(ago(1)), *[None] * len(columns)))
        self.engine.create("raw", {"_id": "integer", "_ingested_at": "timestamp", **columns}, rows)
        project.sources("raw")
        settings = {"key": list(columns), "retention": "30 days", "on_purge": "keep"}
        sql = "select * from {{ source('raw', 'raw') }}"
        project.model("customers", model_sql(settings, "dedup_table", sql))
        project.dbt("run")
        self.engine.query("delete from raw where _id > 0")

    def held(self):
        shown, kept = (
            set(self.engine.rows(f"{table} where _id > 0", self.columns))
            for table in ("customers", "customers_dedup_kept")
        )
        assert shown == kept
        return shown

    def call(self, arguments, command_line):
        """The outcome of a command, and the keys that it erased. dbt reads `sys.argv` as its command line."""
        before = self.held()
        with mock.patch.object(sys, "argv", command_line):
            outcome = self.project.attempt(*arguments)
        return outcome, before - self.held()

    def from_a_shell(self, *arguments):
        return self.call(arguments, ["dbt", *arguments])

    def from_python(self, *arguments):
        return self.call(arguments, ["a_script.py"])


def forgetting(key, operation="dedup_forget"):
    return "run-operation", operation, "--args", f"{{model: customers, key: {{{key}}}}}"


def with_text_keys(project, *keys):
    return Customers(project, {"k": "varchar"}, [(key,) for key in keys])


@pytest.mark.engines(*ENGINES)
def test_a_command_line_says_how_the_key_was_spelled(project):
    customers = with_text_keys(project, *MISREAD, *MISREAD.values(), "42", "042")
    for written in [*NUMBERS, "42"]:
        outcome, erased = customers.from_a_shell(*forgetting(f"k: {written}"))
        assert outcome.success and erased == {(written,)}, outcome.log
        assert written in outcome.said("customers"), "it logs which key"
    for written in WORDS:
        outcome, erased = customers.from_a_shell(*forgetting(f"k: {written}"))
        assert erased == ({(written,)} if outcome.success else set()), outcome.log

    # Now only the other key is held.
    assert customers.from_a_shell(*forgetting("k: 0010"))[1] == set()


@pytest.mark.engines(*ENGINES)
def test_without_a_command_line_a_key_that_may_be_misread_is_refused(project):
    customers = with_text_keys(project, *MISREAD, *MISREAD.values(), "42")
    for written in MISREAD:
        outcome, erased = customers.from_python(*forgetting(f"k: {written}"))
        assert not outcome.success and erased == set(), written
        assert "quote" in outcome.log
    for written, key in [("42", "42"), ("'0010'", "0010"), ('"no"', "no"), ("'750'", "750")]:
        outcome, erased = customers.from_python(*forgetting(f"k: {written}"))
        assert outcome.success and erased == {(key,)}, outcome.log


@pytest.mark.engines(*ENGINES)
def test_a_whole_number_with_leading_zeros_is_not_octal(project):
    customers = Customers(project, {"k": "integer"}, [(8,), (10,), (42,), (43,)])
    outcome, erased = customers.from_a_shell(*forgetting("k: 0010"))
    assert erased == ({(10,)} if outcome.success else set()), outcome.log
    assert customers.from_a_shell(*forgetting("k: 42"))[1] == {(42,)}
    assert customers.from_python(*forgetting("k: 43"))[1] == {(43,)}


def test_the_spelling_is_found_however_the_arguments_are_laid_out(project):
    keys = [(a, b) for a in ("010", "8", "011", "9") for b in ("010", "8")]
    customers = Customers(project, {"k": "varchar", "kk": "varchar"}, keys)
    layouts = {
        ("010", "8"): ["--args", "{model: customers, key: {kk: 8, k: 010}}"],
        ("8", "010"): ["--args", "model: customers\nkey:\n  k: 8\n  kk: 010\n"],
        ("011", "010"): ['--args={"key": {"k": 011, "kk": 010}, "model": "customers"}'],
        ("9", "8"): ["--vars", "{k: 011, kk: 010}", "--args", "{model: customers, key: {k: 9, kk: 8}}"],
    }
    for key, arguments in layouts.items():
        outcome, erased = customers.from_a_shell("run-operation", "dedup_forget", *arguments)
        assert outcome.success and erased == {key}, outcome.log


def test_explain_goes_by_the_spelling_too(project):
    customers = with_text_keys(project, "0010", "8")
    outcome, _ = customers.from_a_shell(*forgetting("k: 0010", "dedup_explain"))
    assert outcome.success and "0010" in outcome.log, outcome.log


def test_a_real_dbt_process_erases_the_key_as_it_was_spelled(project, engine):
    customers = with_text_keys(project, "0010", "8", "42")
    for written in ("0010", "42"):
        command = [Path(sys.executable).with_name("dbt"), *project.arguments(*forgetting(f"k: {written}"))]
        with engine.released():
            done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert customers.held() == {("8",)}
