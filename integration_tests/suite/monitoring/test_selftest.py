"""dedup_selftest passes where the package works, fails where it does not, and removes only what it made."""

import json
import re

import pytest

from suite.snowflake.support import need_emulator

SCENARIO = [
    "the first run shows the winners",
    "new rows are withheld until they are ranked",
    "the next run takes in new rows and a backfill",
]
EVERYWHERE = [f"{kind}: {claim}" for kind in ("dedup_view", "dedup_table") for claim in SCENARIO]


def selftest(project, **arguments):
    return project.attempt("run-operation", "dedup_selftest", "--args", json.dumps(arguments))


def lines(outcome, verdict):
    return re.findall(rf"^{verdict} (.*)", outcome.log, re.MULTILINE)


def schemas(engine):
    on_spark = engine.name == "spark"
    listed = engine.query(
        "show schemas" if on_spark else "select schema_name from information_schema.schemata"
    )
    return {name.lower() for (name,) in listed if name.lower().startswith(engine.schema)}


def damage(project, file, old, new):
    path = project.package / "macros" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.engines("duckdb", "postgres", "snowflake", "trino", "spark_delta")
@pytest.mark.on_demand("trino", "spark_delta")
def test_it_passes_and_leaves_nothing(project, engine):
    project.configure(vars={"dedup_defaults": {"id": "another", "on_backfill": "error"}})
    outcome = selftest(project)
    assert outcome.success, outcome.log
    passed = lines(outcome, "PASS")
    assert [line for line in passed if line in EVERYWHERE] == EVERYWHERE
    assert len(passed) == (18 if engine.name == "snowflake" else 6)
    assert (schemas(engine), engine.relations()) == ({engine.schema}, {})


def test_wrong_winners_fail_it_and_a_schema_that_was_there_stays(project, engine):
    engine.create("mine", {"a": "integer"}, [(1,)])
    damage(project, "steps/ranking.sql", "'_dedup_stamp <= '", "'_dedup_stamp > '")
    outcome = selftest(project, schema=engine.schema)
    assert not outcome.success
    assert "checks failed" in outcome.log
    assert lines(outcome, "FAIL")[0].startswith(f"{EVERYWHERE[0]}: readers get the rows [1, 2,")
    assert engine.relations() == {"mine": "table"}


def test_a_run_that_stops_is_cleared_away(project, engine):
    damage(project, "steps/identity.sql", "found.most_copies > 1", "found.most_copies > 0")
    outcome = selftest(project)
    assert not outcome.success
    assert lines(outcome, "FAIL")[0].startswith("dedup_view: a run finishes: the id")
    assert schemas(engine) == {engine.schema}


@pytest.mark.engines("duckdb", "postgres")
def test_what_a_database_error_left_is_removed_and_nothing_else(project, engine):
    scratch = f"{engine.schema}_dedup_selftest"
    damage(project, "operations/dedup_selftest.sql", "select _id as shown", "select absent as shown")
    assert "only_clean_up" in selftest(project).log
    assert "dedup_selftest_view" in engine.relations(scratch)
    engine.query(f"create table {scratch}.dedup_selftest_notes as select 1 as a")
    assert "kept the schema" in selftest(project, only_clean_up=True).log
    assert engine.relations(scratch) == {"dedup_selftest_notes": "table"}


def test_it_refuses_names_that_it_did_not_make_and_bad_arguments(project, engine):
    for name in ("dedup_selftest", "dedup_selftest_view_raw"):
        engine.create(name, {"a": "integer"}, [(1,)])
    for arguments, message in [
        ({"schema": engine.schema}, "which no self-test made"),
        ({"schema": "a.b"}, "must be the name of one schema"),
        ({"target_lag": "no"}, "must be true or false"),
    ]:
        outcome = selftest(project, **arguments)
        assert not outcome.success
        assert message in outcome.log
    assert len(engine.relations()) == 2


@pytest.mark.engines("snowflake")
@pytest.mark.parametrize(
    ("broken", "failures"),
    [
        (["incremental", "one snapshot"], ["incrementally", "one snapshot", "new winners show"]),
        (
            ["failing cast", "copied collation", "task privilege"],
            [
                "is doubled",
                "is missing",
                "cannot write",
                "its collation",
                "Snowflake said: Cannot execute task",
            ],
        ),
    ],
    ids=["checks fail", "a write fails"],
)
@pytest.mark.slow
def test_it_fails_where_snowflake_is_not_as_assumed(project, engine, broken, failures):
    need_emulator(engine)
    engine.break_assumptions(*broken)
    outcome = selftest(project)
    assert not outcome.success
    failed = lines(outcome, "FAIL")
    assert len(failed) == len(failures), outcome.log
    assert all(words in line for words, line in zip(failures, failed, strict=True)), outcome.log
    assert (schemas(engine), engine.account.tasks) == ({engine.schema}, {})


@pytest.mark.engines("snowflake")
@pytest.mark.slow
def test_it_can_leave_out_the_task(project, engine):
    need_emulator(engine)
    engine.break_assumptions("task privilege")
    assert "all 10 checks passed" in selftest(project, target_lag=False).log
