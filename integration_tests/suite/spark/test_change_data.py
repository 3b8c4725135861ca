"""One table on Spark that has every setting for change data and keeps its rows, with marts on it."""

from collections import Counter

from harness import events
from suite.change_data.support import ARCHIVE, FILL, GENERATIONS, LIGHT, TRUNCATES, Log, event, source_of
from suite.spark.support import ODD_CONNECTION, ON_SPARK

pytestmark = ON_SPARK
MART = """{{{{ config(
    materialized='incremental', file_format='delta', incremental_strategy='{strategy}',
    post_hook="{{{{ dbt_dedup.drop_deleted(replacing='k') }}}}"
) }}}}
{{{{ dbt_dedup.versions(ref('x'), 'changed_at', ['a', 'b'], since=this) }}}}"""
LATEST = """{{ config(
    materialized='incremental', file_format='delta', incremental_strategy='merge', unique_key='k',
    post_hook='{{ dbt_dedup.drop_deleted() }}'
) }}
{{ dbt_dedup.changes(ref('x'), since=this) }}"""


def test_an_archive_outlives_raw_and_feeds_its_marts(project, engine):
    project.connect_with(**ODD_CONNECTION)
    log = Log(project)
    log.model("x", FILL, TRUNCATES, GENERATIONS, ARCHIVE, LIGHT)
    project.model("dimension", MART.format(strategy="append"))
    project.model("latest", LATEST)
    project.model("merged", MART.format(strategy="merge"))
    log.load(event(9, 1, 9, sync=1), event(None, 2, op="t"), event(1, 3, 1, sync=1), event(2, 4, 2, sync=1))
    outcome = project.refused("run")
    assert outcome.status("x") == "success", outcome.log
    assert "which a merge cannot replace" in outcome.message("merged")

    engine.query("delete from log")
    log.load(event(1, 6, None, "b", sync=2), event(1, 5, 5, sync=2), event(3, 7, 3, sync=2))
    log.run("--exclude", "merged")
    assert log.values("x") == log.values("latest") == [(1, 5, "b"), (3, 3, None)]
    source = source_of(log.settings["x"])
    spans = events.versions(source, log.loaded, "changed_at", ["a", "b"], log.complete())
    found = engine.rows("dimension", "_id, a, b, _dedup_valid_from, _dedup_valid_to")
    assert Counter(found) == Counter((row["_id"], row["a"], row["b"], *span) for row, *span in spans)
