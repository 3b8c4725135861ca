"""Change data that went wrong in public reports. Each case has its own RAW, and all share three runs."""

from collections import Counter

import pytest

from harness.orders import model_sql
from suite.change_data.support import COLUMNS, FILL, GENERATIONS, TRUNCATES, WHOLE_ROWS, event, hour

pytestmark = pytest.mark.xdist_group("change_data_cases")
MART = (
    "{{ config(materialized='incremental', unique_key='k', post_hook='{{ dbt_dedup.drop_deleted() }}') }}\n"
)
SPAN = "_dedup_valid_from, _dedup_valid_to"


def copy(number, values):
    """One full copy, in which each key has that value of `a`."""
    return [event(k, number, a, sync=number) for k, a in values.items()]


# For each model, its settings and three loads.
SOURCES = {
    "partial": (
        FILL,
        [[event(1, 1, 10), event(2, 2, None, "20")], [event(1, 2, None, "20")], [event(2, 1, 10)]],
    ),
    "revised": ({}, [[event(1, lsn, lsn) for lsn in (4, 2, 3)], [], [event(1, 1, 1)]]),
    "fees": (
        GENERATIONS,
        [
            copy(1, {1: 5, 2: 9}) + copy(2, {1: 5, 2: 9}),
            copy(3, {1: 6}) + copy(4, {1: 6}),
            copy(5, {1: 5}),
        ],
    ),
    "synced": (GENERATIONS, [copy(1, {1: 0, 2: 0}), copy(2, {1: 0, 2: 0}), copy(3, {1: 0, 3: 0})]),
    "truncated": (TRUNCATES, [[event(1, 1), event(2, 2)], [event(None, 3, op="t")], [event(3, 4)]]),
    # An order's `a` is its customer's key.
    "orders": (
        {},
        [
            [event(k, 1, a) for k, a in enumerate([7, 7, 8, 9, 6, 6], 1)],
            [event(6, 2, op="d")],
            [event(2, 2, 8)],
        ],
    ),
    "customers": (
        FILL,
        [
            [event(6, 1, b="Al"), event(7, 5, 0), event(8, 1, b="Cy")],
            [event(9, 1, b="Di")],
            [event(7, 1, b="Bo"), event(8, 2, op="d")],
        ],
    ),
}
READERS = {
    "revised_versions": "{{ dbt_dedup.versions(ref('revised'), 'changed_at') }}",
    "fee_versions": "{{ dbt_dedup.versions(ref('fees'), 'changed_at') }}",
    "synced_mart": MART + "{{ dbt_dedup.changes(ref('synced'), since=this) }}",
    "joined": MART
    + """
        select o.k, c.b, o._dedup_deleted, o._dedup_position
        from ({{ dbt_dedup.changes(ref('orders'), since=this, joins=[(ref('customers'), 'a')]) }}) as o
        left join {{ ref('customers') }} as c on o.a = c.k
    """,
    "called_twice": MART
    + """
        select o.k, c.b, o._dedup_deleted, o._dedup_position
        from ({{ dbt_dedup.changes(ref('orders'), since=this) }}) as o
        left join ({{ dbt_dedup.changes(ref('partial'), since=this) }}) as c on o.k = c.k
    """,
}


@pytest.fixture(scope="module")
def built(fresh_project, engine_name):
    project = fresh_project(engine_name)
    project.sources(*(f"raw_{name}" for name in SOURCES))
    for name, (settings, _) in SOURCES.items():
        project.engine.create(f"raw_{name}", COLUMNS)
        sql = f"select * from {{{{ source('raw', 'raw_{name}') }}}}"
        project.model(name, model_sql(WHOLE_ROWS | settings, "dedup_table", sql))
    for name, sql in READERS.items():
        project.model(name, sql)

    for number in range(3):
        for name, (_, loads) in SOURCES.items():
            rows = [
                {**row, "_id": 10 * number + place, "_ingested_at": hour(100 + number)}
                for place, row in enumerate(loads[number])
            ]
            project.engine.insert(f"raw_{name}", [[row[column] for column in COLUMNS] for row in rows])
        project.dbt("--warn-error", "run")
    return project


def rows(project, relation, columns):
    return Counter(project.engine.rows(relation, columns))


def test_two_partial_updates_make_one_row_in_either_order_of_arrival(built):
    """ClickHouse 57240."""
    assert rows(built, "partial", "k, a, b") == Counter([(1, 10, "20"), (2, 10, "20")])


def test_a_late_row_that_fills_a_value_leaves_the_winners_stamp(built):
    assert built.engine.rows("partial where k = 2", "_dedup_finished_at") == [(hour(100),)]


def test_versions_of_one_load_and_a_late_one_stand_in_the_sources_order(built):
    """dbt-core 8760."""
    assert rows(built, "revised_versions", f"a, {SPAN}") == Counter(
        [(1, hour(1), hour(2)), (2, hour(2), hour(3)), (3, hour(3), hour(4)), (4, hour(4), None)]
    )


def test_full_copies_give_a_version_for_each_change_and_end_a_missing_key(built):
    """SQLMesh 2009."""
    assert rows(built, "fee_versions", f"k, a, {SPAN}") == Counter(
        [(1, 5, hour(1), hour(3)), (1, 6, hour(3), hour(5)), (1, 5, hour(5), None), (2, 9, hour(1), hour(3))]
    )


def test_a_mart_drops_the_key_that_a_full_sync_leaves_out(built):
    assert rows(built, "synced_mart", "k") == Counter([(1,), (3,)])


def test_a_truncate_ends_the_rows_before_it_and_is_not_shown(built):
    assert built.engine.rows("truncated", "k") == [(3,)]


def test_a_mart_follows_a_joined_key_that_comes_is_filled_or_goes(built):
    assert rows(built, "joined", "k, b") == Counter([(1, "Bo"), (2, None), (3, None), (4, "Di"), (5, "Al")])


def test_a_mart_with_joins_is_sent_only_the_rows_that_may_have_changed(built):
    written = built.engine.query("select k, dense_rank() over (order by _dedup_position) from joined")
    assert dict(written) == {5: 1, 4: 2, 1: 3, 2: 3, 3: 3}


def test_a_mart_that_calls_changes_twice_is_told_of_joins(built):
    _, outcome = built.outcomes[-1]
    assert "calls changes more than once" in outcome.said("called_twice")
    assert "joins=[" in outcome.said("called_twice")
    assert not outcome.said("joined")
