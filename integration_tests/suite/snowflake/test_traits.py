"""Snowflake's own types, names and configs. These tests need no control of the emulator's."""

import datetime as dt
import json
import re

import pytest
from snowflake.connector.errors import ProgrammingError

from harness import oracle
from harness.orders import KEEP_LATEST, model_sql
from suite.snowflake.support import dynamic, need_emulator, publish, shown

pytestmark = pytest.mark.engines("snowflake")

UTC = dt.timezone.utc
FROM_T = "select * from {{ source('raw', 't') }}"


@pytest.mark.slow
def test_each_timestamp_type_with_a_variant_payload(project, engine):
    def rows(*specs):
        for id, key, day, hour, offset in specs:
            moment = dt.datetime(2024, 1, day, hour, 30, 0, 101, UTC)
            local = moment.astimezone(dt.timezone(dt.timedelta(hours=offset)))
            yield {
                "_id": id,
                "k": key,
                "n": moment.replace(tzinfo=None),
                "l": local,
                "z": local,
                "v": {"id": id},
            }

    def check(name, column, loaded):
        zoned = "convert_timezone('UTC', covered_to)" if column != "n" else "covered_to"
        published = engine.scalar(
            f"select to_char({zoned}, 'YYYY-MM-DD HH24:MI:SS.FF6') from {name}_dedup_covered_to"
        )
        assert published == str(loaded[-1]["n"])
        winners = oracle.winners(loaded, ["k"], [("n", "desc")], loaded[-1]["n"], stamp="n")
        found = {id: json.loads(payload) for id, payload in engine.rows(name, "_id, v")}
        assert found == {row["_id"]: row["v"] for row in winners}

    # By their wall clocks, rows 1 and 2 and rows 3 and 4 are in the wrong order.
    loaded = list(rows((1, 1, 7, 14, 9), (2, 1, 7, 15, -8), (3, 2, 20, 0, 14), (4, 2, 20, 1, -11)))
    later = list(rows((5, 1, 20, 2, -5)))
    kinds = {"n": "timestamp_ntz", "l": "timestamp_ltz", "z": "timestamp_tz"}
    engine.create(
        "t", {"_id": "integer", "k": "integer", **kinds, "v": "variant"}, [r.values() for r in loaded]
    )
    project.sources("t")
    for column in kinds:
        settings = {"key": "k", "ingested_at": column, "order_by": f"{column} desc", "partition": "week"}
        settings |= {"timezone": "Asia/Tokyo", "live_window": "1 day"}
        project.model(f"x_{column}", model_sql(settings, sql=FROM_T, **dynamic(engine)))
    project.dbt("run")

    engine.insert("t", [row.values() for row in later])
    for column in kinds:
        check(f"x_{column}", column, loaded)
        engine.query(f"alter dynamic table x_{column}_dedup_seen refresh")
        publish(engine, f"x_{column}")
        check(f"x_{column}", column, loaded + later)
        # Snowflake has no fast refresh for groups of a timestamp_tz.
        types = {row["type"] for row in engine.records(f"describe table x_{column}_dedup_seen")}
        assert {kind for kind in types if "TIMESTAMP" in kind} == {"TIMESTAMP_NTZ(9)"}
        # Mondays. Row 2 arrives at half past midnight on one, in Tokyo.
        frozen = engine.query(
            f"select partition_start from x_{column}_dedup_ledger where entry = 'partition'"
        )
        assert sorted(start.day for (start,) in frozen) == ([1] if column == "n" else [1, 8])

    # The emulator has no formats, WEEK_START or TIMESTAMP_TYPE_MAPPING, so look for what obeys them.
    obeys = r"as timestamp\)|cast\('\d{4}-|date_trunc\('week'|to_timestamp\w*\('[^']*'\)"
    assert [sql for sql in engine.statements if re.search(obeys, sql)] == []


def test_a_stamp_keeps_its_nanoseconds(project, engine):
    stamp = "2024-01-01 00:00:00.000000123"
    call = "dbt_dedup._stamp({'ingested_at': {'kind': 'zoneless', 'wall_type': 'timestamp_ntz'}}, '%s')"
    project.model("x", "select {{ dbt_dedup._bound_text(" + call % stamp + ") }} as text")
    project.dbt("run")
    sent = "\n".join(engine.statements)
    assert f"to_timestamp_ntz('{stamp}', 'YYYY-MM-DD HH24:MI:SS.FF9')" in sent
    if not engine.emulated:  # which stops at microseconds
        assert engine.scalar("select text from x") == stamp


def test_quoted_names_odd_literals_and_collated_and_variant_keys(project, engine):
    columns = {'"Row ID"': "integer", "code": "varchar collate 'en-ci'", '"doc"': "variant", "t": "timestamp"}
    rows = [
        (1, "a", {"a": 1}, "2024-01-01"),
        (2, "A", {"a": 1}, "2024-01-20"),
        (3, "a", {"a": "1"}, "2024-01-20"),
    ]
    engine.create("t", columns, rows)
    project.sources("t")
    project.configure(quoting={"identifier": True})
    settings = {"key": ["Code", '"doc"'], "id": '"Row ID"', "ingested_at": "T", "order_by": "t desc"}
    sql = f"select *, 'it''s $$ \\\\ :x;' as note from {engine.schema}.t"
    project.model("Viewed", model_sql(settings, sql=sql, **dynamic(engine)))
    project.model("Copied", model_sql(settings, "dedup_table", sql))
    project.dbt("run")

    engine.insert("t", [(4, "A", {"a": "1"}, "2024-01-21")])
    engine.query('alter dynamic table "Viewed_dedup_seen" refresh')
    publish(engine, "Viewed")
    assert "rebuilding" not in project.dbt("run", "--select", "Copied").log
    for name in ('"Viewed"', '"Copied"'):
        assert sorted(engine.rows(name, '"Row ID", note')) == [(id, "it's $$ \\ :x;") for id in (2, 4)]


def test_a_default_collation_never_joins_keys_that_raw_tells_apart(project, engine):
    need_emulator(engine)
    columns = {"_id": "integer", "exact": "varchar", "caseless": "varchar collate 'en-ci'", "t": "timestamp"}
    engine.create("t", columns, [(1, "a", "a", "2024-01-01"), (2, "A", "A", "2024-01-02")])
    engine.collate_new_tables()
    project.sources("t")
    for key in ("exact", "caseless"):
        project.model(key, model_sql({"key": key, "ingested_at": "t", "order_by": "t desc"}, sql=FROM_T))
    assert "EXACT has no collation, but DEFAULT_DDL_COLLATION" in project.refused("run").message("exact")
    assert [name for name in engine.relations() if name.startswith("exact")] == []
    assert engine.rows("caseless", "_id") == [(2,)]


def test_dbts_configs_and_the_watermark_error(orders, project, engine):
    orders.load((1, 1, 1), (1, 9, 9))
    config = {"query_tag": "dedup", "persist_docs": {"relation": True, "columns": True}, "copy_grants": True}
    orders.model("viewed", KEEP_LATEST, secure=True, **config)
    orders.model("copied", KEEP_LATEST, "dedup_table", **config)
    described = {"description": "One row per key", "columns": [{"name": "k", "description": "The key"}]}
    project.yaml("models/docs.yml", {"models": [{"name": name, **described} for name in orders.settings]})
    orders.run()
    for name in orders.settings:
        engine.query(f"grant select on {name} to role public")

    engine.statements.clear()
    orders.run("--full-refresh")
    tags = [
        sql.split(" /*")[0].split("\n")[0] for sql in engine.statements if sql.startswith("alter session")
    ]
    assert tags == ["alter session set query_tag = 'dedup'", "alter session unset query_tag"] * 2
    for name in orders.settings:
        assert "PUBLIC" in [row["grantee_name"] for row in engine.records(f"show grants on {name}")]
        assert shown(engine, "objects", name)["comment"] == "One row per key"
        assert engine.records(f"describe table {name}")[1]["comment"] == "The key"
    assert str(shown(engine, "views", "viewed")["is_secure"]).lower() == "true"
    assert "EVENT_AT" in shown(engine, "tables", "viewed_dup_hist")["cluster_by"]

    # A failing cast is all that raises this error, so a real account must be asked too.
    table = "viewed_dedup_covered_to"
    faults = [
        f"insert into {table} select * from {table}",
        f"delete from {table}",
        f"insert into {table} values (null)",
    ]
    for fault in faults:
        engine.query(fault)
        for columns in ("*", "count(*)"):
            with pytest.raises(ProgrammingError, match="the watermark of viewed"):
                engine.rows("viewed", columns)


def test_the_grants_config_is_applied_and_revoked(orders, engine):
    def readers(name):
        return [
            row["grantee_name"]
            for row in engine.records(f"show grants on {name}")
            if row["privilege"] == "SELECT"
        ]

    orders.load((1, 1, 1))
    for roles in (["public"], []):
        for name, materialized in [("viewed", "dedup_view"), ("copied", "dedup_table")]:
            orders.model(name, KEEP_LATEST, materialized, grants={"select": roles}, copy_grants=True)
        orders.run()
        assert readers("viewed") == readers("copied") == [role.upper() for role in roles]
        assert readers("viewed_dup_hist") == []
