"""dbt-dedup generate."""

import datetime as dt

import pytest

from suite.recipes.page import MODELS, TABLES
from suite.recipes.test_known_loaders import RECIPES, loaders_part
from suite.versions.shop import ONE_WORKER

# Each has the keys 0 to 99 from a first load, in the column {key}. n numbers the rows.
LOADED = "timestamp '2024-01-01' + to_days((n // 100)::integer)"
AIRBYTE = (
    f"'r' || n as _airbyte_raw_id, {LOADED} as _airbyte_extracted_at, 'sync ' || n // 100 as _airbyte_meta"
)
KAFKA = f"0 as kafka_partition, n as kafka_offset, {LOADED} as pushed_at"
LAST = "n >= 50"  # 150 rows, of which the last 50 are versions of the first 50
SHAPES = {
    # The columns beside the key, the number of rows, the materialization, and the rows that readers get.
    "clicks": (f"n as _id, {LOADED} as _ingested_at, n % 100 as body", 103, "dedup_view", "n >= 3"),
    "pings": (f"{LOADED} as loaded_at, n % 100 as body", 103, "dedup_table", "n >= 3"),
    "replies": (f"{AIRBYTE}, n % 100 as body", 150, "dedup_table", LAST),
    "accounts": (f"{AIRBYTE}, n as body, {LOADED} as updated_at", 150, "dedup_table", LAST),
    "invoices": (
        f"{AIRBYTE}, n as body, n as _ab_cdc_lsn, if(n >= 140, 'now', null) as _ab_cdc_deleted_at",
        150,
        "dedup_table",
        f"{LAST} and n < 140",
    ),
    "users": (
        f"n as body, n as _sdc_sequence, {LOADED} as _sdc_batched_at, null::timestamp as _sdc_deleted_at",
        150,
        "dedup_table",
        LAST,
    ),
    "products": (
        f"n as body, if(n >= 140, 'D', 'U') as op, 'now' as dms_at,"
        f" 1000 + n as change_seq, {LOADED} as loaded_at",
        150,
        "dedup_table",
        f"{LAST} and n < 140",
    ),
    "customers": (
        f"{KAFKA}, n as body, if(n < 100, n, null) as __lsn, 'false' as __deleted",
        150,
        "dedup_table",
        LAST,
    ),
    "messages": (f"{KAFKA}, n % 100 as body", 103, "dedup_view", "n >= 3"),
    "addresses": (f"n as _id, {LOADED} as _ingested_at, n as body, n as version", 150, "dedup_table", LAST),
}
SINGULAR = {"replies": "reply", "addresses": "address"}
PLAIN = f"n as _id, {LOADED} as _ingested_at"


def create(shop, table, columns, rows=150):
    shop.query(f'create table "{table}" as select {columns} from range({rows}) as numbers (n)')


def written(shop, table, ending="sql"):
    return (shop.directory / "models/staging/raw" / f"stg_raw__{table}.{ending}").read_text()


@ONE_WORKER
@pytest.mark.slow("v2")
@pytest.mark.on_demand("1.8")
@pytest.mark.parametrize("version", ["1.11", "v2", "1.8"])
def test_thirty_tables_pass_dbt_build(project_under, version):
    shop, tables = project_under(version), {}
    for shape, (columns, rows, *expected) in SHAPES.items():
        own_id = f"{SINGULAR.get(shape, shape[:-1])}_id"
        namings = [(shape, own_id), (f"raw_{shape}", own_id.replace("_id", "Id")), (f"old_{shape}", "id")]
        for table, key in namings if version == "1.11" else namings[:1]:
            create(shop, table, f"n % 100 as {key}, n % 100 % 7 as shop_id, {columns}", rows)
            tables[table] = (key, rows, *expected)
    shop.sources(*tables)

    assert "blank" not in shop.command("generate", "raw")
    result = shop.dbt("build")
    assert len(result.statuses) == 5 * len(tables) and set(result.statuses.values()) == {"success", "pass"}
    for table, (key, rows, materialized, shown) in tables.items():
        assert f"materialized='{materialized}'" in written(shop, table), table
        assert "are 100 new keys" in " ".join(written(shop, table).split())
        changes = "n as body" in SHAPES[table.rpartition("_")[2]][0]
        assert ("no_arbitrary_winner" if changes else "duplicates_agree") in written(shop, table, "yml"), (
            table
        )
        due = shop.query(
            f"select n % 100, {'n' if changes else 'n % 100'} from range({rows}) t (n) where {shown}"
        )
        assert sorted(shop.query(f"select {key}, body from stg_raw__{table}")) == sorted(due), table


@pytest.mark.slow
def test_where_it_cannot_know_a_blank_stops_the_run(shop):
    doubtful = {
        "orders": (f"{PLAIN}, n as customer_id", "key", "customer_id has 150 values"),
        "carts": (f"{PLAIN}, n as id, n as cart_id", "key", "Several columns"),
        "readings": (f"{PLAIN}, n % 100 as id, n as value", "key", "Nothing says that rows which differ"),
        "lines": (f"{PLAIN}, n // 2 as id, n as value, {LOADED} as updated_at", "order_by", "of 75 keys tie"),
        "devices": (f"{PLAIN}, n % 100 as id, -n as version", "order_by", "50 rows were loaded after"),
        "notes": (f"n as id, {LOADED} as updated_at", "ingested_at", "at which the loader wrote"),
        "edits": (f"{PLAIN}, n as id, 'u' as op", "deleted_when", "op may mark deletes"),
        "texts": (
            "n as id, n as _airbyte_raw_id, 'x' as _airbyte_extracted_at",
            "key",
            "must be a timestamp",
        ),
    }
    for table, (columns, *_) in doubtful.items():
        create(shop, table, columns)
    create(shop, "empty", f"{PLAIN}, n as id", rows=0)
    doubtful["empty"] = ("", "key", "no rows")
    shop.sources(*doubtful)
    output = shop.command("generate", "raw")

    result = shop.attempt("run")
    assert set(result.statuses.values()) == {"error"} and shop.relations() == set(doubtful)
    for table, (_, setting, evidence) in doubtful.items():
        assert f"'{setting}': '<fill in>'" in written(shop, table), table
        assert evidence in " ".join(written(shop, table).split()), table
        assert f"the setting '{setting}' still has a blank" in result.log
    assert output.count("with a blank for") == len(doubtful)
    assert "'key': ['id']" in written(shop, "edits")


@pytest.mark.slow
def test_declared_keys_odd_names_and_files_that_are_there(shop):
    odd = "it's {{ odd #}"
    create(shop, "lines", f'{PLAIN}, n % 100 // 10 as "Order No", n % 10 as line, n as value')
    create(shop, "people", f"{PLAIN}, if(n < 5, null, n) as email")
    create(shop, "odd", f'{PLAIN}, n as id, n as "{odd}_id"')
    create(shop, "odder", f'{PLAIN}, n as "{odd}_id"')
    create(shop, "synced", f"n as id, {LOADED} as _fivetran_synced")
    primary = [{"name": name, "constraints": [{"type": "primary_key"}]} for name in ("Order No", "line")]
    unique = [{"name": name, "data_tests": ["unique"]} for name in ("_id", "email")]
    tables = [{"name": "lines", "columns": primary}, {"name": "people", "columns": unique}]
    tables += [
        {"name": "Odd One", "identifier": "odd"},
        *({"name": n} for n in ("odder", "synced", "lost", "mine")),
    ]
    shop.yaml(
        "models/sources.yml", {"version": 2, "sources": [{"name": "raw", "schema": "main", "tables": tables}]}
    )
    shop.model("stg_raw__mine", "select 1 as one")

    output = shop.command("generate", "raw", status=1)
    assert "These tables could not be read: lost." in output
    assert "synced: skipped. Fivetran updates" in output and "mine: left alone" in output
    shop.dbt("run", "--exclude", "stg_raw__odder")
    counts = {
        table: shop.scalar(f"select count(*) from stg_raw__{table}")
        for table in ("lines", "people", "odd_one")
    }
    assert counts == {"lines": 100, "people": 150, "odd_one": 150}
    assert "'key': ['email']" in written(shop, "people")

    (shop.directory / "models/staging/raw/stg_raw__lines.sql").unlink()
    assert "lines: left alone" in shop.command("generate", "raw", "--table", "lines")
    assert "Did you mean raw?" in shop.command("generate", "row", status=2)


@pytest.mark.slow
def test_real_dlt_loads(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("RUNTIME__DLTHUB_TELEMETRY", "false")
    monkeypatch.setenv("DLT_DATA_DIR", str(tmp_path))
    import dlt

    pipeline = dlt.pipeline(
        "desk", destination=dlt.destinations.duckdb(str(shop.database)), dataset_name="desk"
    )
    for day, tickets in [(1, [1, 2]), (2, [2, 3])]:
        changed = [{"ticket_id": n, "updated_at": dt.datetime(2024, 1, day), "tags": ["a"]} for n in tickets]
        pipeline.run(changed, table_name="tickets")
        pipeline.run([{"id": n, "page": "home"} for n in range(day * 50 - 51, day * 50)], table_name="visits")
    shop.query("update desk._dlt_loads set inserted_at = inserted_at - interval 1 hour")  # beyond `settle`

    def declare(*names):
        source = {"name": "raw", "schema": "desk", "tables": [{"name": name} for name in names]}
        shop.yaml("models/sources.yml", {"version": 2, "sources": [source]})

    declare("tickets")
    assert "Add that table to the source first" in shop.command("generate", "raw")
    declare("tickets", "tickets__tags", "visits", "_dlt_loads")
    assert shop.command("generate", "raw").count("skipped") == 2
    shop.dbt("build")
    found = shop.query(
        "select ticket_id, day(updated_at at time zone 'UTC') from stg_raw__tickets order by 1"
    )
    assert found == [(1, 1), (2, 2), (3, 2)]
    assert (
        "dedup_view" in written(shop, "visits") and shop.scalar("select count(*) from stg_raw__visits") == 101
    )


@pytest.mark.slow
@pytest.mark.engines("postgres")
def test_on_postgres_it_writes_the_recipes_settings_and_reports_on_them(project, engine, command, tmp_path):
    sources = []
    for name in RECIPES:
        for table, columns in TABLES[name].items():
            engine.create(table, {"k": "integer", **columns})
            sources.append({"name": table, "columns": [{"name": "k", "data_tests": ["unique"]}]})
    project.yaml(
        "models/sources.yml", {"sources": [{"name": "raw", "schema": engine.schema, "tables": sources}]}
    )
    command("generate", "raw")

    for name, (table, _) in RECIPES.items():
        settings, recipe = loaders_part(written(project, table)), loaders_part(MODELS[name])
        settings["order_by"] = [term for term in settings["order_by"] if term != "updated_at desc"]
        assert {setting: settings[setting] for setting in recipe} == recipe, name
    project.dbt("build")
    assert f"attention: 0 of {len(RECIPES)}" in command("report", "--output", tmp_path / "page.html")
