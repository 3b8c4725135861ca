"""A dedup_table on Spark, over a RAW of plain Parquet and with dbt-spark's configs."""

from harness.days import HISTORY, WITH_TOMBSTONES, load_day
from harness.orders import COLUMNS, KEEP_FIRST, model_sql
from suite.spark.support import ANSI_MODE, ODD_CONNECTION, ODD_TEXT, ON_SPARK, in_flight, killed_at

pytestmark = ON_SPARK


def test_it_takes_the_place_of_a_view_over_parquet_and_keeps_its_configs(orders, project, engine, tmp_path):
    engine.query("drop table orders_raw")
    engine.create("orders_raw", COLUMNS, storage="using parquet")
    orders.load(*HISTORY)
    project.connect_with(**ODD_CONNECTION)
    orders.model("x", WITH_TOMBSTONES)
    message = project.refused("run").message("x")
    assert "orders_raw). A connection may go on seeing" in message and "Use dedup_table" in message
    assert list(engine.relations()) == ["orders_raw"]

    columns = [{"name": name, "data_type": engine.types.get(kind, kind)} for name, kind in COLUMNS.items()]
    columns[0] |= {"description": ODD_TEXT}
    project.yaml("models/x.yml", {"models": [{"name": "x", "description": ODD_TEXT, "columns": columns}]})
    config = {
        "partition_by": "op",
        "location_root": str(tmp_path),
        "tblproperties": {"note": ODD_TEXT},
        "persist_docs": {"relation": True, "columns": True},
        "contract": {"enforced": True},
        "pre_hook": {"sql": ANSI_MODE, "transaction": False},
    }

    def require_configs():
        [detail] = engine.query("describe detail x")
        assert (engine.folder("x"), detail[3], detail[7]) == (tmp_path / "x", ODD_TEXT, '["op"]')
        assert engine.query("show tblproperties x ('note')") == [("note", ODD_TEXT)]
        assert engine.query("describe x")[0] == ("_id", "bigint", ODD_TEXT)

    orders.model(
        "x", {**WITH_TOMBSTONES, "finished_at": None, "audit_every": "1 day"}, "dedup_table", **config
    )
    orders.run("--warn-error")
    require_configs()

    # The later run sees the new key and its tombstone, so it has no row to write that could conflict.
    orders.load((50, 11, 11))
    merge = killed_at(project, r"merge into \S+\.x\s")
    with in_flight(engine, merge) as release:
        orders.load((50, 12, 12, 0, "d"))
        orders.run("--warn-error")
        assert "DELTA_METADATA_CHANGED" in str(release())
    engine.query("drop table gate")

    load_day(orders, 13)
    orders.model("x", {**KEEP_FIRST, "finished_at": None}, "dedup_table", **config)
    outcome = orders.run()
    assert not [sql for sql in outcome.statements if sql.endswith(f"exists {engine.schema}.x")]
    require_configs()
    assert sorted(engine.relations()) == ["orders_raw", "x", "x_dedup_covered_to", "x_dedup_ledger"]

    project.yaml("models/x.yml", {})
    project.model("x", model_sql({}, "incremental", location_root=str(tmp_path)))
    project.dbt("run")
    assert orders.ids("x") == orders.ids("orders_raw")
    assert sorted(engine.relations()) == ["orders_raw", "x"]
