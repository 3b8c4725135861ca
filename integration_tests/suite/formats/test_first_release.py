"""The first release itself builds models and is cut short. Today's code goes on from there."""

import re
from collections import Counter
from unittest import mock

import pytest
from dbt.adapters.sql import SQLConnectionManager
from dbt_common.exceptions import DbtRuntimeError

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, SEAM_IN_KEY, day, model_sql
from harness.project import ROOT
from suite.formats.releases import FIRST, unpack

HISTORY, PUBLICATION = r"insert into \S+_dup_hist", r"delete from \S+_dedup_covered_to"
# Each model's settings, and which of its statements never runs: a pattern, and how many pass before it.
CUT_SHORT = {
    "new_outside": (KEEP_LATEST, HISTORY, 2),
    "new_inside": (SEAM_IN_KEY, HISTORY, 2),
    "rekeyed": (KEEP_FIRST, HISTORY, 2),
    "unranked": (KEEP_LATEST, HISTORY, 0),
    "unpublished": (KEEP_LATEST, PUBLICATION, 0),
}


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    folder = unpack(FIRST, tmp_path_factory.mktemp("first_release"))
    # It clustered its loser sets in a form that the emulator refuses. That has no bearing on what they hold.
    relations = folder / "macros" / "engines" / "snowflake" / "relations.sql"
    relations.write_text(relations.read_text().replace("{{ dbt_dedup._snowflake_clustering(m) }}\n", ""))
    return folder


def cutting_short():
    send, seen = SQLConnectionManager.add_query, Counter()

    def add_query(manager, sql, *args, **options):
        name = manager.get_thread_connection().name.rpartition(".")[2]
        if name in CUT_SHORT and re.search(CUT_SHORT[name][1], sql):
            seen[name] += 1
            if seen[name] > CUT_SHORT[name][2]:
                raise DbtRuntimeError("cut short by the test")
        return send(manager, sql, *args, **options)

    return mock.patch.object(SQLConnectionManager, "add_query", add_query)


@pytest.mark.engines(*ENGINES)
def test_finished_and_unfinished_runs_are_continued(orders, project, engine, first_release):
    project.install(first_release)
    orders.load(*((n % 3 + age, age, age + n / 8) for age in range(1, 5) for n in range(5)), (1, 9, 9))
    for name in ("rekeyed", "unranked", "unpublished", "viewed"):
        orders.model(name, KEEP_LATEST)
    orders.model("copied", KEEP_LATEST, "dedup_table")
    orders.run()
    orders.load((2, 1, 10), (1, 12, 12))
    for name, (settings, _, _) in CUT_SHORT.items():
        orders.model(name, {**settings, "batch_rows": 5})
    with cutting_short():
        outcome = project.refused("run")
    assert {name for name in outcome.nodes if outcome.status(name) == "error"} == set(CUT_SHORT)

    project.install(ROOT)
    outcome = orders.run()
    assert "WARNING" not in outcome.log
    for name in orders.settings:
        assert orders.watermark(name) == day(12)
        assert ("rebuilding" in outcome.said(name)) == (name == "rekeyed"), name
        assert ("resuming" in outcome.said(name)) == (name in set(CUT_SHORT) - {"unpublished"}), name
    assert "history batch 2 of" not in outcome.said("new_outside") or engine.name == "postgres"
    assert not [name for name in engine.relations() if "next" in name or "stage" in name]

    # The checksums have been carried over, and still find an edit.
    assert "RAW changed" not in orders.run("--select", "viewed", "copied").log
    engine.query("update orders_raw set k = 9 where _id = 7")
    assert orders.run("--select", "viewed", "copied").log.count("in 1 frozen partitions") == 2


def test_keys_that_it_doubled_are_mended(project, engine, first_release):
    engine.create("t", {"_id": "integer", "k": "varchar collate nfc", "_ingested_at": "timestamp"})
    engine.insert("t", [(1, "e\u0301", day(1)), (2, "\u00e9", day(2)), (3, "z", day(30))])
    project.sources("t")
    names = ("dedup_view", "dedup_table")
    for name in names:
        project.model(name, model_sql({"key": "k"}, name, "select * from {{ source('raw', 't') }}"))
    for source, shown in [(first_release, [1, 2, 3]), (ROOT, [1, 3])]:
        project.install(source)
        assert "rebuilding" not in project.dbt("run").log
        for name in names:
            assert sorted(id for (id,) in engine.rows(name, "_id")) == shown
