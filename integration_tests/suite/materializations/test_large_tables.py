"""Above `count_rows` a run looks only at what is new. A budget of zero makes any table large."""

from contextlib import contextmanager
from unittest import mock

import pytest
from dbt.adapters.sql import SQLConnectionManager
from dbt_common.exceptions import DbtRuntimeError

from harness.orders import ENGINES, KEEP_FIRST, KEEP_LATEST, SEAM_IN_KEY, day

pytestmark = pytest.mark.on_demand("snowflake")
everywhere = pytest.mark.engines(*ENGINES)
LARGE = {"count_rows": 0, "scrub_rows": 1}
# Keys 1 to 4 are frozen with two rows each, on the day of their number. Ids 9 to 11 are in the tail.
ROWS = [*[(k, k, k) for k in (1, 1, 2, 2, 3, 3, 4, 4)], (8, 9, 9), (8, 9, 9.5), (9, 10, 10)]


@everywhere
def test_growth_and_damage_that_shows_in_the_total_or_the_tail(orders, engine):
    orders.model("outside", {**KEEP_LATEST, **LARGE})
    orders.model("inside", {**SEAM_IN_KEY, **LARGE})
    orders.model("copied", {**KEEP_LATEST, **LARGE}, "dedup_table")
    orders.load(*ROWS)
    orders.run()
    # A copy of a frozen key, a backfilled copy of a key that was alone in the tail, and NULL keys.
    orders.load((3, 11, 11), (9, 2, 11), (None, 11, 11), (None, 11, 11.5))
    assert "RAW changed" not in orders.run().log

    engine.query("update orders_raw set k = 7 where _id = 10")
    orders.run()
    orders.load((4, 4, 4.5))
    assert orders.run().log.count("in 1 frozen partitions") == 3


def test_damage_that_cancels_waits_for_its_turn_unless_all_is_counted(orders, project, engine):
    orders.model("large", {**KEEP_FIRST, **LARGE})
    orders.model("counted", {**KEEP_FIRST, **LARGE, "count_rows": "all"})
    orders.model("unscrubbed", {**KEEP_FIRST, **LARGE, "scrub_rows": 0})
    orders.load(*ROWS)
    orders.run()
    engine.query("delete from orders_raw where _id = 5")
    orders.load((4, 4, 3.5))

    outcomes = [project.dbt("run") for _ in range(4)]
    found = {name: ["RAW changed" in outcome.said(name) for outcome in outcomes] for name in orders.settings}
    at_once = [True, False, False, False]
    assert found == {"large": [False, False, True, True], "counted": at_once, "unscrubbed": at_once}
    orders.check()


@everywhere
def test_a_new_row_with_the_id_of_any_loser_is_refused(orders, project, engine):
    orders.model("x", {**KEEP_FIRST, **LARGE})
    orders.load(*ROWS)
    orders.run()
    # The id of a frozen loser, of a live one, and of a survivor for a row that loses.
    for key, id in [(20, 2), (20, 10), (9, 1)]:
        engine.insert("orders_raw", [(id, key, 0, day(11), "new", day(11))])
        assert "is repeated" in project.refused("run").message("x")
        orders.check()
        engine.query("delete from orders_raw where op = 'new'")


def test_the_routine_test_counts_by_partition_only_when_the_total_is_off(orders, project, engine):
    orders.model("x", {**KEEP_FIRST, **LARGE})
    tests = [{"name": "x", "data_tests": ["dbt_dedup.no_backfill_blindness"]}]
    project.yaml("models/x.yml", {"models": tests})
    orders.load(*ROWS)
    project.dbt("build")

    def failures():
        [result] = project.attempt("test").nodes.values()
        return result.failures

    orders.load((2, 2, 11))
    assert failures() == 1
    engine.query("delete from orders_raw where _id = 5")
    assert failures() == 2
    orders.load((4, 4, 3.5))
    assert failures() == 1, "the delete and the late commit cancel in the total"


@pytest.mark.engines("postgres")
def test_a_reader_probes_the_loser_sets_by_their_indexes(orders, engine):
    engine.query(
        f"insert into orders_raw select n, n / 2, 0, '{day(1)}'::timestamp + n * interval '1 minute', 'u',"
        f" '{day(1)}'::timestamp + n * interval '1 minute' from generate_series(1, 20000) as n;"
        " create index on orders_raw (_ingested_at); analyze orders_raw"
    )
    orders.model("x", KEEP_LATEST)
    orders.run()
    underestimated = " and ".join(f"extract({part} from event_at) = 1" for part in ("month", "day", "dow"))
    for query in (
        "select * from x order by _ingested_at desc limit 20",
        f"select * from x where {underestimated}",
    ):
        plan = "\n".join(line for (line,) in engine.query(f"explain {query}"))
        assert "using x_dup_hist_ids" in plan and "using x_dup_live_ids" in plan, plan


@contextmanager
def before_statement(text, action):
    """Acts once, just before dbt sends a statement that has `text`."""
    send, pending = SQLConnectionManager.add_query, [action]

    def add_query(manager, sql, *args, **options):
        if text in sql and pending:
            pending.pop()()
        return send(manager, sql, *args, **options)

    with mock.patch.object(SQLConnectionManager, "add_query", add_query):
        yield
    assert not pending


def test_a_run_that_dies_after_it_repaired_history_leaves_live_in_doubt(orders, project, engine):
    def die():
        raise DbtRuntimeError("killed by the test")

    orders.model("x", {**KEEP_FIRST, **LARGE, "scrub_rows": 100})
    orders.load(*ROWS)
    orders.run()
    engine.query("update orders_raw set k = 9 where _id = 1")
    with before_statement("as _dedup_is_live", die):
        project.refused("run")
    orders.run()


def test_a_table_takes_in_a_row_that_commits_while_its_partition_is_frozen(orders):
    orders.model("x", {**KEEP_FIRST, **LARGE}, "dedup_table")
    orders.load(*ROWS)
    orders.run()
    orders.load((20, 20, 20))
    with before_statement("as verdict", lambda: orders.load((30, 9, 9))):
        orders.project.dbt("run")
    orders.run()


def test_the_density_of_a_table_is_not_taken_without_a_share(orders, project, engine):
    orders.model("x", {**KEEP_LATEST, "deleted_when": "op = 'd'"}, "dedup_table")
    orders.load(*ROWS)
    orders.run()
    for arguments, scans in [({}, False), ({"max_share": 0.9}, True)]:
        test = {"dbt_dedup.duplicate_density": {"arguments": arguments}}
        project.yaml("models/x.yml", {"models": [{"name": "x", "data_tests": [test]}]})
        [result] = project.dbt("test").nodes.values()
        plan = engine.query(f"explain {result.node.compiled_code}")[0][1]
        assert ("orders_raw" in plan) == scans, plan
