"""A mistake gets an error that names the setting and the fix, and changes nothing."""

from suite.change_data.support import FILL, GENERATIONS, KEEP, TRUNCATES, event

# The settings, and what the error says.
TABLES = {
    "filled_key": ({"fill": ["a", "k"]}, "'fill' names 'k', which the setting 'key' reads", "out of fill"),
    "filled_order": (
        {"fill": "lsn", "order_by": "-lsn"},
        "which the setting 'order_by' reads",
        "out of fill",
    ),
    "filled_generation": ({"fill": "sync", **GENERATIONS}, "the setting 'generation' reads", "out of fill"),
    "unknown_fill": ({"fill": "changd_at"}, "'fill' names the column 'changd_at'", "mean 'changed_at'?"),
    "unknown_generation": ({"generation": "synk"}, "'generation' names the column 'synk'", "mean 'sync'?"),
    "text_generation": ({"generation": "b"}, "'generation' must be a whole or decimal number", "Cast it"),
    "fill_is_a_flag": ({"fill": True}, "'fill' must be 'all', a list of columns, or a mapping"),
    "fill_is_no_condition": ({"fill": {"b": "a + 1"}}, "'fill' must be a condition, such as"),
    "marker_is_no_condition": ({"truncated_when": "op"}, "'truncated_when' must be a condition, such as"),
    "marker_reads_no_column": ({"truncated_when": "kind = 't'"}, "truncated_when", "kind"),
    "marker_without_order": ({**TRUNCATES, "order_by": None}, "needs the setting 'order_by'", "'lsn desc'"),
    "archive_without_retention": ({"on_purge": "archive"}, "needs the setting 'retention'", "'30 days'"),
}
ON_A_VIEW = [FILL, TRUNCATES, GENERATIONS, {**KEEP, "on_purge": "archive"}]
READS = {
    "versions(ref('kept'), 'changed_at')": "on_purge: 'archive'",
    "versions(ref('sound'), 'changd_at')": "Did you mean 'changed_at'?",
    "versions(ref('sound'), 'changed_at, lsn')": "'at' must name one column",
    "versions(ref('sound'), 'changed_at', track='a + 1')": "'track' names 'a + 1', which is no column",
    "changes(ref('sound'), joins=(ref('kept'), 'a'))": "'joins' must be a list of pairs",
    "changes(ref('sound'), joins=[(ref('kept'), 'a, b')])": "one column for each part of the key of kept",
    "changes(ref('sound'), joins=[(ref('kept'), 'customer')])": "'joins' names 'customer'",
}


def test_each_mistake_is_named_and_changes_nothing(log, project, engine):
    def contents():
        return {name: sorted(engine.rows(name), key=repr) for name in engine.relations()}

    log.model("sound")
    log.model("kept", KEEP)
    log.model("filled_key", FILL)
    log.load(event(1, 1, 10), event(1, 2, None, "x"))
    log.run()
    log.load(event(2, 3))
    before = contents()

    expected = {}
    for name, (settings, *phrases) in TABLES.items():
        log.model(name, settings)
        expected[name] = phrases
    for number, settings in enumerate(ON_A_VIEW):
        log.model(f"view_{number}", settings, materialized="dedup_view")
        setting = f"the setting '{next(iter(settings))}'"
        expected[f"view_{number}"] = [setting, "needs a dedup_table", "materialized='dedup_table'"]
    for number, (read, phrase) in enumerate(READS.items()):
        project.model(f"read_{number}", f"{{{{ dbt_dedup.{read} }}}}")
        expected[f"read_{number}"] = [phrase]

    outcome = project.refused("run", "--select", *expected)
    unsaid = {
        name: outcome.message(name)
        for name, phrases in expected.items()
        if outcome.status(name) != "error" or not all(phrase in outcome.message(name) for phrase in phrases)
    }
    assert unsaid == {}
    assert contents() == before
