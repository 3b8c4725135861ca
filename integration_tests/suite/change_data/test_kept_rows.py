"""What the helper holds of change data under `on_purge: keep`."""

from suite.change_data.support import FILL, KEEP, TRUNCATES, event, hour


def test_a_kept_row_expires_once_it_neither_gives_a_value_nor_ends_a_search(log, engine):
    def kept_after(*changes):
        log.load(*changes)
        log.run()
        engine.query("delete from log")
        return sorted(engine.rows("x_dedup_kept", "k, lsn"))

    log.model("x", FILL, KEEP)
    kept_after(event(1, 1, 1, "x"), event(1, 2, 2), event(2, 2, op="d"), event(2, 3, 3), event(3, 2, op="d"))

    # Key 1's first row gave `b` until now. Key 2's tombstone still ends the search for `b`, and key 3's none.
    assert (1, 1) in kept_after(event(1, 3, None, "y"), event(3, 3, 3, "z"))
    assert kept_after(event(2, 1, 1, "stale")) == [(1, 2), (1, 3), (2, 2), (2, 3), (3, 3)]
    assert log.values("x") == [(1, 2, "y"), (2, 3, None), (3, 3, "z")]


def test_a_forgotten_key_leaves_its_truncate_and_none_of_its_values(log, project, engine):
    def forget(model):
        return project.attempt(
            "run-operation", "dedup_forget", "--args", f"{{model: {model}, key: {{k: 7}}}}"
        )

    log.model("x", FILL, TRUNCATES, KEEP)
    log.model("by_key", {"truncated_when": "op = 't' and k = 7"}, KEEP)
    log.load(event(7, 5, 70, "secret", op="t"), event(7, 6, 71), event(2, 7, 20))
    log.run()
    engine.query("delete from log")

    refusal = forget("by_key")
    assert not refusal.success and "Add a marker that has no key" in refusal.log
    assert log.values("by_key", "k") == [(2,), (7,)]

    outcome = forget("x")
    assert outcome.success, outcome.log
    assert log.values("x_dedup_kept", "k, lsn, a, b, changed_at") == [
        (2, 7, 20, None, hour(7)),
        (None, 5, None, None, None),
    ]
    log.load(event(3, 4, 30), event(4, 8, 40))
    project.dbt("--warn-error", "run", "--select", "x")
    assert log.values("x") == [(2, 20, None), (4, 40, None)]
