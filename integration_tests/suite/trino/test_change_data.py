"""One table on Trino that has every setting for change data, and the reads of it."""

from collections import Counter

from harness import events
from suite.change_data.support import ARCHIVE, FILL, GENERATIONS, TRUNCATES, Log, event, hour, source_of
from suite.trino.support import ON_TRINO

pytestmark = ON_TRINO


def test_an_archive_of_change_data_and_its_reads(project, engine):
    log = Log(project)
    log.model("x", FILL, TRUNCATES, GENERATIONS, ARCHIVE, {"audit_every": "1 day"})
    log.load(event(9, 1, 9, sync=1), event(None, 2, op="t"), event(1, 3, 1, sync=1), event(2, 4, 2, sync=1))
    log.run()
    before = log.shown("x")
    log.load(event(1, 6, None, "b", sync=2), event(1, 5, 5, sync=2), event(3, 7, 3, sync=2))
    project.model("earlier", "{{ dbt_dedup.history(ref('x')) }}")
    project.model("dimension", "{{ dbt_dedup.versions(ref('x'), 'changed_at', ['a', 'b']) }}")
    log.run()

    assert log.values("x") == [(1, 5, "b"), (3, 3, None)]
    assert log.shown(f"earlier where _dedup_valid_from = timestamp '{hour(1)}'") == before
    spans = events.versions(
        source_of(log.settings["x"]), log.loaded, "changed_at", ["a", "b"], log.complete()
    )
    found = engine.rows("dimension", "_id, a, b, _dedup_valid_from, _dedup_valid_to")
    assert Counter(found) == Counter(
        (row["_id"], row["a"], row["b"], start, end) for row, start, end in spans
    )
