"""A run that swaps is killed after each of its statements.

A script can be cut short too, so each statement inside one counts. A kill leaves what is committed at
that moment. One run therefore shows every outcome to a reader, and a checkpoint of each moment
lets a later run start from it.
"""

import itertools
import os
import re
from collections import Counter

import pytest
from snowflake.connector.errors import ProgrammingError

from harness.orders import KEEP_FIRST, KEEP_LATEST, SELECT_ALL, day, model_sql
from suite.snowflake.support import HELPERS, after_statements, dynamic, running

pytestmark = [pytest.mark.engines("snowflake"), pytest.mark.xdist_group("snowflake kills"), pytest.mark.slow]

OLD, NEW, THIRD = KEEP_LATEST, KEEP_FIRST, {**KEEP_FIRST, "order_by": "version desc"}
PRIVATE = re.compile(r"(select|with|show|describe|create or replace temporary|begin)\b")
# Each of the rules has its own winner, both in history and in the live tail.
ROWS = [(1, 1, 1, 0), (1, 2, 2, 9), (1, 3, 3, 1), (2, 9, 8, 0), (2, 9, 9, 9), (2, 10, 10, 1)]
LEFT = {"dedup_view": HELPERS, "dedup_table": HELPERS - {"x_dup_hist", "x_dup_live"}}


def old_view(orders):
    orders.model("x", OLD, **dynamic(orders.engine))
    orders.load(*ROWS)


def old_table(orders):
    orders.model("x", OLD, "dedup_table")
    orders.load(*ROWS)


def check_reader(orders, rules):
    """The winners under one of the rules, or an error. A table cannot raise one, but its watermark does."""
    try:
        shown = orders.shown("x")
    except ProgrammingError as error:
        assert re.search("watermark|does not exist", str(error))
        return
    relations = orders.engine.relations()
    table = "x_dedup_covered_to"
    published = orders.engine.rows(f"{table} where covered_to is not null") if table in relations else []
    assert published or relations["x"] == "table"
    watermarks = [published[0][0]] if published else [day(10), day(11)]
    assert shown in [orders.expected(rule, watermark) for rule in rules for watermark in watermarks]


def committed_state(engine):
    """What a later run would find. Renewing the lease, or dropping what is not there, changes none of it."""
    objects = [*engine.account.relations.values(), *engine.account.tasks.values()]
    tables = [name for name, kind in engine.relations().items() if kind == "table" and "lease" not in name]
    contents = {name: frozenset(Counter(engine.rows(name)).items()) for name in tables}
    return frozenset((item.name, item.created_on) for item in objects), frozenset(contents.items())


def moments(orders, first, rules):
    """Runs dbt. Returns a checkpoint for each distinct state from the statement that matches `first` on."""
    engine, found = orders.engine, {}

    def watch(sql):
        if PRIVATE.match(sql):
            return
        if rules:
            check_reader(orders, rules)
        is_due = found or re.search(first, sql)
        if is_due and (state := committed_state(engine)) not in found:
            found[state] = sql, engine.checkpoint()

    with after_statements(engine, watch):
        orders.project.dbt("run")
    return list(found.values())


def sample(kills):
    """A recovery costs a whole run, so by default every fourth moment gets one, counted from the end."""
    return kills if os.environ.get("DEDUP_EVERY_KILL") else kills[-2::-4]


def resume(orders, checkpoint):
    orders.engine.restore(checkpoint)
    if "x_dedup_lease" in orders.engine.relations():
        orders.engine.query("update x_dedup_lease set expires_at = dateadd(hour, -1, sysdate())")


def recover(orders, checkpoint, rule, materialized):
    resume(orders, checkpoint)
    orders.engine.fire_tasks()
    check_reader(orders, [OLD, NEW])
    orders.model("x", rule, materialized)

    # What the killed run left must not mislead this one, least of all into publishing too early.
    with after_statements(
        orders.engine, lambda sql: PRIVATE.match(sql) or check_reader(orders, [OLD, NEW, rule])
    ):
        orders.run()
    assert orders.watermark("x") == day(11)
    assert set(orders.engine.relations()) == {"orders_raw", "x", *LEFT[materialized]}
    assert running(orders.engine) == set()


@pytest.mark.parametrize(("set_up", "materialized"), [(old_view, "dedup_view"), (old_table, "dedup_table")])
def test_a_kill_anywhere_in_a_swap(builds, project, engine, set_up, materialized):
    orders = builds.start(project, set_up)
    orders.load((3, 10, 11))
    orders.model("x", NEW, materialized, **dynamic(engine))
    kills = moments(orders, "'withdrawn'", [OLD, NEW])
    orders.check()
    assert len(kills) >= 7

    for (sql, checkpoint), rule in zip(sample(kills), itertools.cycle([OLD, NEW, THIRD])):
        try:
            recover(orders, checkpoint, rule, materialized)
        except AssertionError as failure:
            raise AssertionError(f"recovering under {rule} from a kill after: {sql}") from failure


@pytest.mark.parametrize(("set_up", "materialized"), [(old_view, "view"), (old_table, "incremental")])
def test_a_kill_anywhere_in_the_hooks(builds, project, engine, set_up, materialized):
    orders = builds.start(project, set_up)
    sql = SELECT_ALL + "{% if is_incremental() %} where _id > (select max(_id) from {{ this }}){% endif %}"
    project.model("x", model_sql(OLD, materialized, sql))
    kills = moments(orders, "drop task|rename to", rules=None)
    assert len(kills) >= 6

    for sql, checkpoint in sample(kills):
        resume(orders, checkpoint)
        project.dbt("run")
        assert orders.ids("x") == orders.ids("orders_raw"), sql
        assert (set(engine.relations()), running(engine)) == ({"orders_raw", "x"}, set()), sql


def test_a_table_that_was_swapped_out_is_never_swapped_back(builds, project):
    """Under both rules it has as many rows, so no count tells the two apart."""
    orders = builds.start(project, old_table)
    orders.model("x", NEW, "dedup_table")
    (_, checkpoint), *_ = moments(orders, "swap with", rules=None)
    resume(orders, checkpoint)
    orders.run()
