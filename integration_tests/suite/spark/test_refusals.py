"""What a model on Spark is refused for, before anything is created."""

from harness.orders import KEEP_LATEST, SELECT_ALL, model_sql
from suite.spark.support import ON_SPARK

pytestmark = ON_SPARK


def test_each_names_its_fix(orders, project, engine):
    def with_column(expression):
        return f"select *, {expression} as odd from ({SELECT_ALL})"

    engine.query("create table plain using parquet as select 1 as k")
    engine.query("create view indirect as select * from orders_raw where k in (select k from plain)")
    view, table = "dedup_view", "dedup_table"
    collated = with_column("op collate utf8_lcase")
    wide = ", ".join(f"1 as f{number}" for number in range(29))
    lake = str(engine.folder("orders_raw").parent)
    faults = {
        "Set file_format='delta'": model_sql(KEEP_LATEST, view, file_format="parquet"),
        "Iceberg is served through Trino": model_sql(KEEP_LATEST, table, file_format="iceberg"),
        "without its row_filter": model_sql(KEEP_LATEST, table, row_filter={"function": "f"}),
        "Delta has no buckets": model_sql(KEEP_LATEST, table, clustered_by="k", buckets=4),
        "use lower(odd)": model_sql({"key": "odd"}, view, collated),
        "f29:void>": model_sql(KEEP_LATEST, table, with_column(f"struct({wide}, null as f29)")),
        "'odd' is void": model_sql(KEEP_LATEST, table, with_column("null")),
        ".plain). A connection": model_sql(KEEP_LATEST, view, f"select * from {engine.schema}.indirect"),
        "which it reads": model_sql(
            KEEP_LATEST, table, location_root=lake, schema="other", alias="orders_raw"
        ),
    }
    for number, sql in enumerate(faults.values()):
        project.model(f"m{number}", sql)
    outcome = project.refused("run")
    for number, message in enumerate(faults):
        assert message in outcome.message(f"m{number}")

    outcome = project.refused("run", "--select", "m0", "--vars", "{dedup_snapshot_retention: 1 day}")
    assert "a reader may still need younger files" in outcome.message("m0")
    assert sorted(engine.relations()) == ["indirect", "orders_raw", "plain"]
    assert engine.relations(f"{engine.schema}_other") == {}
