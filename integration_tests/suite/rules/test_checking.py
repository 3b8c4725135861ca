"""duplicates_agree, no_arbitrary_winner, the read duplicates, and what explain and health make of them."""

import json

import pytest

from harness.orders import COLUMNS, ENGINES, KEEP_LATEST, model_sql
from harness.project import ROOT
from suite.monitoring.fleet import Fleet, data_test, failing, row

pytestmark = pytest.mark.on_demand("snowflake")
RETAIL = ROOT.parent / "shared" / "data" / "online_retail.parquet"
BY_VERSION = {**KEEP_LATEST, "order_by": "version desc", "deleted_when": "op = 'd'"}
ROWS = (
    *(row(1, 1, 1, 1), row(2, 1, 1, 2)),  # two copies
    *(row(3, 2, 1, 1, version=1), row(4, 2, None, 2, version=2)),  # an update
    *(row(5, None, 1, 1), row(6, None, 1, 1, op="d")),  # a tie that decides whether the key shows
    row(7, 3, 9, 9),
    row(8, 3, 1, 99999, version=5),  # withheld
)


@pytest.fixture
def fleet(project):
    return Fleet(project)


@pytest.mark.engines(*ENGINES)
def test_conflicts_and_ties_are_found(fleet, engine):
    fleet.add("orders", BY_VERSION, rows=ROWS)
    fleet.add("copies", {**BY_VERSION, "null_keys": "keep"}, "dedup_table", ROWS[:2] + ROWS[4:])
    fleet.attach(
        "orders",
        data_test("orders", "duplicates_agree", {}, store_failures=True),
        data_test("orders", "duplicates_agree", {"columns": ["op"], "ignore": ["op"]}, "nothing"),
        data_test("orders", "duplicates_agree", {"ignore": "version, event_at"}, "ignoring", where="k > 0"),
        data_test("orders", "duplicates_agree", {"columns": ["_ingested_at"]}, "stamps"),
        data_test("orders", "duplicates_agree", {"ignore": ["vrsion"]}, "misspelt", store_failures=True),
        data_test("orders", "no_arbitrary_winner", {}, store_failures=True),
    )
    fleet.attach(
        "copies", *(data_test("copies", test, {}) for test in ("duplicates_agree", "no_arbitrary_winner"))
    )
    fleet.project.model("hidden", "{{ dbt_dedup.duplicates(ref('orders')) }}")
    fleet.project.dbt("run")

    failed = {"duplicates_agree", "stamps", "misspelt", "no_arbitrary_winner"}
    assert failing(fleet.project.refused("test")) == {"orders": failed, "copies": set()}
    assert "did you mean 'version'?" in fleet.stored("orders__misspelt", "lower(problem)")[0][0]
    assert fleet.stored("orders__duplicates_agree", "lower(id_values), lower(differs_in)") == [
        ("_id = 3", "version, event_at"),
        ("_id = 6", "op"),
    ]
    assert fleet.stored("orders__no_arbitrary_winner", "lower(key_values), lower(differs_in)") == [
        ("k = null", "op, deleted_when")
    ]
    names = [name.lower() for name in engine.columns("hidden")]
    assert names == [*COLUMNS, "_dedup_finished_at", "_dedup_winner_id", "_dedup_differs_in"]
    assert sorted(engine.rows("hidden", "_id, _dedup_winner_id, lower(_dedup_differs_in)")) == [
        (2, 1, None),
        (3, 4, "version, event_at"),
        (6, 5, "op"),
    ]
    assert (
        "differs in version, event_at"
        in fleet.operate("dedup_explain", model="orders", key={"k": 2}).log.lower()
    )


@pytest.mark.engines("postgres")
def test_a_type_without_equality_is_compared(project, engine):
    columns = {"_id": "integer", "k": "integer", "body": "json", "_ingested_at": "timestamp"}
    engine.create("notes", columns, [(n, 1, body, "2024-01-01") for n, body in enumerate(["{}", "{}", "[]"])])
    project.sources("notes")
    project.model("x", model_sql({"key": "k"}, sql="select * from {{ source('raw', 'notes') }}"))
    project.model("hidden", "{{ dbt_dedup.duplicates(ref('x')) }}")
    project.dbt("run")
    assert sorted(engine.rows("hidden", "_id, _dedup_differs_in")) == [(1, None), (2, "body")]


def test_health_runs_both_and_advice_gives_the_share(fleet, engine):
    fleet.add("orders", BY_VERSION, rows=ROWS[:7])
    fleet.add("lenient", BY_VERSION, rows=ROWS[:4])
    fleet.attach("lenient", data_test("lenient", "duplicates_agree", {"ignore": ["version", "event_at"]}))
    candidate = {"relation": "source('raw', 'orders_raw')", "key": "coalesce(k, -1)"}
    settings = {
        "dedup_monitoring": True,
        "dedup_health": {
            "checks": ["duplicates_agree", "no_arbitrary_winner"],
            "after": ["orders", "lenient"],
        },
        "dedup_candidates": [candidate, {**candidate, "name": "z", "exclude_columns": "op"}],
    }
    fleet.project.dbt("build", "--vars", json.dumps(settings))
    assert sorted(
        engine.rows("dedup_health where status = 'fail'", "model, check_name, failures, remedy > ''")
    ) == [
        ("orders", "duplicates_agree", 2, True),
        ("orders", "no_arbitrary_winner", 1, True),
    ]
    assert engine.rows("dedup_advice order by candidate", "conflicting_share") == [(2 / 3,), (1 / 3,)]


@pytest.mark.skipif(not RETAIL.exists(), reason="the Online Retail data is absent")
def test_a_wrong_key_on_real_sales_is_reported(project, engine):
    stamp = "timestamp '2012-01-01' + to_seconds(line) as _ingested_at"
    engine.query(f"create table sales as select * rename (line as _id), {stamp} from '{RETAIL}'")
    project.sources("sales")
    project.model(
        "x", model_sql({"key": "invoice_no, stock_code"}, sql="select * from {{ source('raw', 'sales') }}")
    )
    project.model("hidden", "{{ dbt_dedup.duplicates(ref('x')) }}")
    test = data_test("x", "duplicates_agree", {"columns": ["quantity", "unit_price"]})
    project.yaml("models/x.yml", {"models": [{"name": "x", "data_tests": [test]}]})
    project.dbt("run")
    assert engine.scalar("select count(*) from hidden") == 10_684
    assert project.refused("test").nodes["x__duplicates_agree"].failures == 5_556
