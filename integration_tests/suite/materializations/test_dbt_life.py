"""The materializations under dbt's ordinary features."""

import pytest

from harness.orders import (
    COLUMNS,
    ENGINES,
    KEEP_FIRST,
    KEEP_LATEST,
    NO_TRANSACTIONS,
    SELECT_ALL,
    day,
    model_sql,
)

pytestmark = pytest.mark.on_demand("snowflake")
everywhere = pytest.mark.engines(*ENGINES)
BOTH = ["dedup_view", "dedup_table"]
ROWS = [(1, 1, 1), (1, 2, 2), (2, 9, 9), (2, 10, 10)]
SUFFIXES = ["", "_dup_hist", "_dup_live", "_dedup_covered_to", "_dedup_ledger"]


def built(engine, schema=None):
    """The relations in a schema, less RAW and the lease that an engine may keep in a table."""
    names = engine.relations(schema)
    return sorted(name for name in names if name != "orders_raw" and not name.endswith("_lease"))


@everywhere
def test_helpers_follow_alias_schema_and_version(orders, project, engine):
    project.model("aliased", model_sql(KEEP_LATEST, alias="renamed", schema="marts"))
    project.model("sales_v1", model_sql(KEEP_FIRST))
    project.model("sales_v2", model_sql(KEEP_LATEST))
    tests = ["dbt_dedup.watermark_present", "dbt_dedup.no_backfill_blindness"]
    models = [
        {"name": "aliased", "data_tests": tests},
        {"name": "sales", "versions": [{"v": 1}, {"v": 2}], "data_tests": tests},
    ]
    project.yaml("models/x.yml", {"models": models})
    orders.load(*ROWS)
    outcome = project.dbt("build")

    assert sum(node.status == "pass" for node in outcome.nodes.values()) == 6
    assert built(engine, f"{engine.schema}_marts") == sorted("renamed" + end for end in SUFFIXES)
    assert built(engine) == sorted(f"sales_v{v}{end}" for v in (1, 2) for end in SUFFIXES)
    assert (orders.ids("sales_v1"), orders.ids(f"{engine.schema}_marts.renamed")) == ([1, 3], [2, 4])


@pytest.mark.engines("duckdb", "postgres")
def test_long_names_on_several_threads(orders, project):
    for number, settings in enumerate([KEEP_FIRST, KEEP_LATEST] * 2):
        orders.model("größe_" + "x" * 53 + str(number), settings, BOTH[number // 2])
    orders.load(*ROWS)
    for flags in ([], ["--full-refresh"]):
        project.dbt("run", "--threads", "4", *flags)
        assert [orders.ids(name) for name in orders.settings] == [[1, 3], [2, 4]] * 2


@everywhere
def test_an_ephemeral_parent_and_one_view_on_another(orders, project, engine):
    project.model("staged", "{{ config(materialized='ephemeral') }}" + SELECT_ALL + " where op <> 'junk'")
    project.model(
        "by_key", model_sql(KEEP_LATEST, sql="with c as (select * from {{ ref('staged') }}) select * from c")
    )
    on_top = {**KEEP_FIRST, "key": "version", "ingested_at": "_dedup_finished_at"}
    project.model("by_version", model_sql(on_top, sql="select * from {{ ref('by_key') }}"))
    orders.load((1, 1, 1, 7), (2, 2, 2, 7), (2, 3, 3, 7, "junk"), (3, 10, 10, 8))
    project.dbt("run")
    assert (orders.ids("by_key"), orders.ids("by_version")) == ([1, 2, 4], [1, 4])

    # The parent drops the child's winner, which frees the child's loser.
    orders.load((1, 11, 11, 9))
    project.dbt("run")
    assert (orders.ids("by_key"), orders.ids("by_version")) == ([2, 4, 5], [2, 4, 5])
    assert engine.columns("by_version") == engine.columns("by_key")


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
def test_hooks_run_in_order_around_the_build(orders, project, engine):
    engine.create("journal", {"model": "varchar", "step": "varchar", "n": "integer"})
    journal = f"insert into {engine.schema}.journal select '{{{{ this.name }}}}', "
    hooks = {
        "pre_hook": journal + "'pre', 0",
        "post_hook": [
            journal + "'post', count(*) from {{ this }}",
            {"sql": journal + "'after commit', count(*) from {{ this }}", "transaction": False},
        ],
    }
    for materialized in BOTH:
        orders.model(f"a_{materialized}", KEEP_FIRST, materialized, **hooks)
    orders.load(*ROWS)
    orders.run()
    steps = [("pre", 0), ("post", 2), ("after commit", 2)]
    assert sorted(engine.rows("journal")) == sorted(
        (name, *step) for name in orders.settings for step in steps
    )


@pytest.mark.engines("duckdb", "postgres")
def test_docs_are_persisted(orders, project, engine):
    described = {"description": "It's deduplicated", "columns": [{"name": "k", "description": "The key"}]}
    for materialized in BOTH:
        orders.model(
            f"a_{materialized}", KEEP_FIRST, materialized, persist_docs={"relation": True, "columns": True}
        )
    project.yaml("models/x.yml", {"models": [{"name": name, **described} for name in orders.settings]})
    orders.run()
    orders.run()
    for name in orders.settings:
        oid = f"(select oid from pg_catalog.pg_class where relname = '{name}')"
        comments = engine.query(f"select description from pg_catalog.pg_description where objoid = {oid}")
        assert sorted(text for (text,) in comments if text) == ["It's deduplicated", "The key"]


@everywhere
def test_contracts_are_enforced_before_anything_is_built(orders, project, engine):
    types = {**COLUMNS, "_dedup_finished_at": "timestamp"}
    columns = [{"name": name, "data_type": engine.types.get(kind, kind)} for name, kind in types.items()]
    models = []
    for materialized in BOTH:
        for name, declared in [(f"kept_{materialized}", columns), (f"broken_{materialized}", columns[:-1])]:
            project.model(name, model_sql(KEEP_FIRST, materialized))
            models.append({"name": name, "config": {"contract": {"enforced": True}}, "columns": declared})
    project.yaml("models/x.yml", {"models": models})
    orders.load(*ROWS)
    outcome = project.refused("run")
    for materialized in BOTH:
        assert orders.ids(f"kept_{materialized}") == [1, 3]
        assert "missing in contract" in outcome.message(f"broken_{materialized}")
    assert not [name for name in built(engine) if name.startswith("broken")]


@everywhere
def test_switching_materializations_leaves_nothing_behind(orders, project, engine):
    incremental = (
        SELECT_ALL + "{% if is_incremental() %} where _id > (select max(_id) from {{ this }}){% endif %}"
    )
    own = {"dedup_view": SUFFIXES, "dedup_table": ["", "_dedup_covered_to", "_dedup_ledger"]}
    journeys = {
        "a": ["view", "dedup_view", "table", "dedup_table", "view"],
        "b": ["incremental", "dedup_table", "dedup_view", "incremental", "dedup_view"],
        "c": ["table", "dedup_view", "dedup_table", "incremental", "incremental"],
        "d": ["dedup_view", "view", "dedup_table", "table", "table"],
    }
    orders.load(*ROWS)
    for step in range(5):
        now = {name: journey[step] for name, journey in journeys.items()}
        for name, materialized in now.items():
            project.model(name, model_sql(KEEP_LATEST, materialized, incremental))
        project.dbt("run")

        for name, materialized in now.items():
            assert orders.ids(name) == ([2, 4] if materialized in own else [1, 2, 3, 4])
            assert engine.relations()[name] == ("view" if "view" in materialized else "table")
        assert built(engine) == sorted(name + end for name in now for end in own.get(now[name], [""]))


def test_a_table_that_only_looks_like_a_ledger_is_left_alone(project, engine):
    engine.create("x_dedup_ledger", {"mine": "integer"}, [(1,)])
    project.model("x", "select 1 as a")
    project.dbt("run")
    assert engine.rows("x_dedup_ledger") == [(1,)]


def test_structs_collations_and_a_header(project, engine):
    engine.create(
        "t", {"_id": "integer", "k": "varchar collate nocase", "s": "struct(a integer)", "t": "timestamp"}
    )
    engine.query(f"insert into t values (1, 'a', row(1), '{day(1)}'), (2, 'A', row(2), '{day(9)}')")
    project.sources("t")
    settings = {"key": "k", "ingested_at": "t", "order_by": "twice(s.a) desc"}
    sql = "select * from {{ source('raw', 't') }}"
    for materialized in BOTH:
        header = "create temporary macro twice(n) as 2 * n;"
        project.model(f"a_{materialized}", model_sql(settings, materialized, sql, sql_header=header))
    project.dbt("run")
    for materialized in BOTH:
        assert engine.rows(f"a_{materialized}", "_id, s") == [(2, {"a": 2})]


def test_unit_tests_of_models_that_use_the_reads(orders, project):
    orders.model("x", KEEP_LATEST)
    past = "({{ dbt_dedup.as_of(ref('x'), 'now()') }}) as past"
    project.model("child", "select k, year({{ dbt_dedup.covered_to(ref('x')) }}) as y from " + past)
    case = {
        "model": "child",
        "given": [{"input": "ref('x')", "rows": [{"k": 4}]}],
        "expect": {"rows": [{"k": 4, "y": 2020}]},
    }
    overrides = {"macros": {"dbt_dedup.covered_to": "timestamp '2020-01-01'"}}
    tests = [{"name": "bare", **case}, {"name": "overridden", "overrides": overrides, **case}]
    project.yaml("models/x.yml", {"unit_tests": tests})
    orders.run()
    outcome = project.refused("test")
    assert outcome.status("overridden") == "pass"
    assert "a fixture has no watermark" in outcome.message("bare")
