"""What kind of tables a model is stored in, and what a clone of them reads."""

import pytest

from harness.orders import COLUMNS, KEEP_FIRST, KEEP_LATEST, day, model_sql
from suite.snowflake.support import after_statements, dynamic, need_emulator, publish, running, shown

pytestmark = pytest.mark.engines("snowflake")

ROWS = [(1, 1, 1), (1, 2, 2), (2, 9, 9), (2, 10, 10)]
ICEBERG = {"table_format": "iceberg", "external_volume": "lake"}


def permanent(engine):
    return {row["name"].lower() for row in engine.records("show tables") if row["kind"] == "TABLE"}


def test_only_what_no_run_can_build_again_is_permanent(orders, project, engine):
    orders.load(*ROWS)
    engine.query("create transient table converted as select * from orders_raw")
    engine.query("update converted set k = 7 where _id = 1")
    for rule in (KEEP_LATEST, KEEP_FIRST):
        orders.model("plain", rule)
        orders.model("lagging", rule, **dynamic(engine))
        orders.model("converted", rule, "dedup_table")
        orders.model("keeping", {**rule, "on_purge": "keep", "retention": "9000 days"}, "dedup_table")
        orders.run()
        [set_aside] = [name for name in engine.relations() if "set_aside" in name]
        assert permanent(engine) == {"orders_raw", "keeping_dedup_kept", set_aside}


def test_a_run_leaves_no_temporary_relation(orders, project, engine):
    """Early builds of dbt v2 crash when they list one. A collation makes the run describe a view too."""
    need_emulator(engine)
    orders.load(*ROWS)
    engine.collate_new_tables()
    orders.model("x", KEEP_LATEST, post_hook="{% do log('listed: ' ~ listed(), info=true) if execute %}")
    listing = "run_query('show objects in ' ~ this.without_identifier()).columns['name'] | sort | join(' ')"
    project.write("macros/listed.sql", f"{{% macro listed() %}}{{{{ return({listing}) }}}}{{% endmacro %}}")
    [*_, listed] = [line for line in orders.run().log.splitlines() if line.startswith("listed: ")]
    assert "X_DEDUP_LEDGER" in listed
    assert "DESCRIBED" not in listed


@pytest.mark.parametrize(
    "settings", [{}, {"on_purge": "keep", "retention": "9000 days"}], ids=["follow", "keep"]
)
@pytest.mark.slow
def test_an_iceberg_table_is_rebuilt_and_changes_its_format(orders, project, engine, settings):
    need_emulator(engine)
    orders.load(*ROWS)
    types = {**COLUMNS, "_dedup_finished_at": "timestamp"}
    columns = [
        {"name": name, "data_type": kind, "description": f"The {name}"} for name, kind in types.items()
    ]
    described = {"name": "x", "description": "Orders", "columns": columns}
    project.yaml("models/docs.yml", {"models": [described]})
    config = {"copy_grants": True, "persist_docs": {"relation": True, "columns": True}}
    config["contract"] = {"enforced": not settings}

    def build(rule, format, *flags):
        orders.model("x", rule | settings, "dedup_table", **format, **config)
        orders.run(*flags)
        assert shown(engine, "tables", "x")["is_iceberg"] == ("Y" if format else "N")
        assert engine.records("describe table x")[1]["comment"] == "The k"
        assert not [name for name in engine.relations() if "next" in name]

    build(KEEP_LATEST, ICEBERG)
    engine.query("grant select on x to role public")
    orders.load((1, 11, 11))
    build(KEEP_LATEST, ICEBERG)

    answers = [orders.expected(rule, day(11)) for rule in (KEEP_LATEST, KEEP_FIRST)]

    def check_reader(sql):
        assert sql.startswith(("select", "with")) or orders.shown("x") in answers, sql

    with after_statements(engine, check_reader):
        build(KEEP_FIRST, ICEBERG)
    assert "PUBLIC" in [row["grantee_name"] for row in engine.records("show grants on x")]

    build(KEEP_FIRST, {}, "--full-refresh")
    build(KEEP_FIRST, ICEBERG, "--full-refresh")


def test_a_cloned_database_stops_reading_the_originals_helpers(orders, project, engine):
    """RAW is not cloned, so the model's SQL stays the same and nothing is rebuilt."""
    need_emulator(engine)
    source = {"name": "raw", "database": "dedup", "schema": engine.schema, "tables": [{"name": "orders_raw"}]}
    project.yaml("models/sources.yml", {"sources": [source]})
    orders.load(*ROWS)
    orders.model("x", KEEP_LATEST, **dynamic(engine))
    orders.run()
    engine.query("create database dev clone dedup")
    engine.query("drop table dev.analytics.orders_raw")
    project.connect_with(database="dev")
    assert "rebuilding" not in project.dbt("run").log

    # The task believes SEEN, so SEEN's refresh must bring the clone's own LIVE along.
    orders.load((2, 10, 11))
    engine.query("use schema dev.analytics")
    try:
        engine.query("alter dynamic table x_dedup_seen refresh")
        publish(engine)
        assert (orders.watermark("x"), orders.ids("x")) == (day(11), [2, 5])
        assert running(engine) == {"x_dup_live", "x_dedup_seen", "x_dedup_publisher"}
    finally:
        engine.query("use schema dedup.analytics")
    assert orders.watermark("x") == day(10)
    orders.check()


@pytest.mark.parametrize("kind", ["geography", "geometry"])
def test_a_shape_is_stored_compared_and_scrubbed(project, engine, kind):
    def load(id, key, loaded):
        shape = f"to_{kind}('POINT({id} 0)')"
        engine.query(f"insert into t select {id}, {key}, {shape}, 'a', '{day(loaded)}'")

    def shapes(name):
        return sorted(shape for (shape,) in engine.rows(name, "st_aswkt(shape)"))

    columns = {"_id": "integer", "k": "integer", "shape": kind, "note": "text", "_ingested_at": "timestamp"}
    engine.create("t", columns)
    for row in [(1, 1, 1), (2, 1, 2), (3, 2, 20)]:
        load(*row)
    if engine.emulated:  # A collated column has no binary form.
        engine.collate_new_tables()
    project.sources("t")
    settings = {"key": "k", "order_by": "_ingested_at desc"}
    names = ("dedup_view", "dedup_table")
    for name in names:
        project.model(name, model_sql(settings, name, "select * from {{ source('raw', 't') }}"))
    tests = [{"name": name, "data_tests": ["dbt_dedup.reconciles"]} for name in names]
    project.yaml("models/tests.yml", {"models": tests})
    project.dbt("build", "--select", *names)
    load(4, 2, 21)
    project.dbt("build", "--select", *names)
    assert shapes("dedup_view") == shapes("dedup_table") == ["POINT(2 0)", "POINT(4 0)"]

    engine.query(f"update t set shape = to_{kind}('POINT(9 9)') where _id = 2")
    project.refused("test", "--select", "dedup_table")
    assert "RAW changed" in project.dbt("build", "--select", "dedup_table").log
    assert shapes("dedup_table") == ["POINT(4 0)", "POINT(9 9)"]
