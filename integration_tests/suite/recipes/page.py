"""The models of docs/recipes.md, so that the tests run what the page says."""

import datetime as dt

from harness.pages import Page

PAGE = Page("recipes.md")
MODELS = PAGE.models

KAFKA = {"kafka_partition": "integer", "kafka_offset": "bigint", "pushed_at": "timestamptz"}
AIRBYTE = {
    "_airbyte_raw_id": "varchar",
    "_airbyte_extracted_at": "timestamptz",
    "_airbyte_generation_id": "bigint",
    "_airbyte_meta": "varchar",
    "account_id": "integer",
    "updated_at": "timestamptz",
}
SINGER_TIMES = ["_sdc_extracted_at", "_sdc_received_at", "_sdc_batched_at", "_sdc_deleted_at"]
# The tables that each model reads, as its loader makes them.
TABLES = {
    "snowpipe_events": {
        "events": {
            "file_name": "varchar",
            "file_row": "bigint",
            "scanned_at": "timestamptz",
            "event_id": "integer",
            "occurred_at": "timestamptz",
        }
    },
    "kafka_messages": {"messages": {**KAFKA, "body": "varchar"}},
    "debezium_customers": {
        "customer_changes": {
            **KAFKA,
            "customer_id": "integer",
            "plan": "varchar",
            "__lsn": "varchar",
            "__deleted": "varchar",
        }
    },
    "airbyte_accounts": {"accounts": AIRBYTE},
    "airbyte_cdc_accounts": {
        "cdc_accounts": {**AIRBYTE, "_ab_cdc_lsn": "bigint", "_ab_cdc_deleted_at": "varchar"}
    },
    "dms_products": {
        "products": {
            "op": "varchar",
            "dms_at": "varchar",
            "change_seq": "varchar",
            "product_id": "integer",
            "name": "varchar",
            "loaded_at": "timestamptz",
        }
    },
    "singer_users": {
        "users": {
            "user_id": "integer",
            "name": "varchar",
            "_sdc_sequence": "bigint",
            "_sdc_table_version": "bigint",
            **dict.fromkeys(SINGER_TIMES, "timestamptz"),
        }
    },
    "dlt_tickets": {
        "tickets": {
            "_dlt_id": "varchar",
            "_dlt_load_id": "varchar",
            "ticket_id": "integer",
            "updated_at": "date",
        },
        "_dlt_loads": {"load_id": "varchar", "status": "bigint", "inserted_at": "timestamptz"},
    },
    "parquet_events": {"unused": {"n": "integer"}},
    "current_accounts": {
        "account_syncs": {"account_id": "integer", "sync_id": "bigint", "loaded_at": "timestamptz"}
    },
    "renumbered_accounts": {
        "account_changes": {
            "account_id": "integer",
            "old_account_id": "integer",
            "name": "varchar",
            "lsn": "bigint",
            "op": "varchar",
            "_ingested_at": "timestamptz",
        }
    },
}


def install(project, name):
    for table, columns in TABLES[name].items():
        project.engine.create(table, columns)
    project.sources(*TABLES[name])
    project.model(name, MODELS[name])


def run(project):
    """A loader that keeps to its recipe gives no cause for a warning."""
    outcome = project.dbt("run")
    assert "RAW changed" not in outcome.log
    return outcome


def shown(project, name, columns):
    return sorted(project.engine.rows(name, columns))


def variant(name, *replacements):
    """A model with the changes that the page describes in prose."""
    sql = MODELS[name]
    for old, new in replacements:
        assert sql.count(old) == 1, f"{name} does not have {old} once"
        sql = sql.replace(old, new)
    return sql


def at(day, hour=0):
    return dt.datetime(2024, 1, day, hour, tzinfo=dt.timezone.utc)


def just_now():
    """A stamp that the clock has passed, but no recipe's `settle`."""
    return dt.datetime.now(dt.timezone.utc)
