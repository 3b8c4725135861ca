"""`survivors` in unit tests and `dbt show`."""

import pytest

from harness.orders import ENGINES, KEEP_LATEST, SELECT_ALL, model_sql

pytestmark = pytest.mark.on_demand("snowflake")
RULE = {**KEEP_LATEST, "key": "abs(k)", "order_by": "version desc", "deleted_when": "op = 'd'"}
LINE = "\n{{ dbt_dedup.survivors() }}\n"
RENAMING = (
    "with renamed as ("
    + SELECT_ALL
    + ") select _id, k, -version as version, event_at, op, _ingested_at from renamed -- last"
)
FIXTURE = [
    (1, 1, 1, "u"),
    (2, -1, 2, "u"),
    (3, 2, 1, "u"),
    (4, 2, 2, "d"),
    (6, None, 1, "u"),
    (5, None, 1, "u"),
]


@pytest.mark.engines(*ENGINES)
def test_unit_tests_and_show_give_the_survivors(orders):
    project = orders.project
    models = {
        "lined": (model_sql(RULE, sql=SELECT_ALL + LINE), [2, 5]),
        "renamed": (model_sql({**RULE, "id": "_id"}, "dedup_table", RENAMING + LINE), [1, 3, 5]),
        "blocked": (
            model_sql(
                {**RULE, "straddle": "history_yields_to_live"},
                sql="{% call dbt_dedup.survivors() %}" + SELECT_ALL + "{% endcall %}",
            ),
            [2, 5],
        ),
        "plain": (model_sql(RULE), [1, 2, 3, 4, 5, 6]),
    }
    rows = [dict(zip(("_id", "k", "version", "op"), row, strict=True)) for row in FIXTURE]
    given = [{"input": "source('raw', 'orders_raw')", "rows": rows}]
    tests = []
    for name, (sql, ids) in models.items():
        project.model(name, sql)
        tests.append(
            {
                "name": f"of_{name}",
                "model": name,
                "given": given,
                "expect": {"rows": [{"_id": id} for id in ids]},
            }
        )
    if orders.engine.name != "snowflake":  # the emulator has no safe_cast for fixtures
        project.yaml("models/units.yml", {"unit_tests": tests})
        assert len(project.dbt("test").nodes) == len(models)

    orders.load(*[(k, 1, 1, version, op, id) for id, k, version, op in FIXTURE])
    shown = project.dbt("show", "--select", *models, "--limit", "9")
    for name, (_, ids) in models.items():
        assert sorted(row[0] for row in shown.nodes[name].agate_table.rows) == ids, name


def test_the_line_changes_no_run_and_names_missing_settings(orders):
    project = orders.project
    orders.model("x", KEEP_LATEST)
    orders.load((1, 1, 1), (1, 1, 2))
    orders.run()
    orders.model("x", KEEP_LATEST, sql=SELECT_ALL + LINE)
    assert "rebuilding" not in orders.run().log

    project.model("x", SELECT_ALL + LINE)
    test = {"name": "unit", "model": "x", "given": [{"input": "source('raw', 'orders_raw')", "rows": []}]}
    config = {"materialized": "dedup_view", "meta": {"dedup": KEEP_LATEST}}
    project.yaml(
        "models/x.yml",
        {"models": [{"name": "x", "config": config}], "unit_tests": [{**test, "expect": {"rows": []}}]},
    )
    assert "put meta.dedup in the model's own config()" in project.refused("test").log
    assert [row[0] for row in project.dbt("show", "--select", "x").nodes["x"].agate_table.rows] == [2]
