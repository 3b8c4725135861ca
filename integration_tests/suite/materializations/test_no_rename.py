"""A DuckDB catalog that dbt-duckdb marks as unable to rename, as it does DuckLake."""

import re

import pytest

from harness.orders import COLUMNS, KEEP_FIRST, KEEP_LATEST

# So few rows lose that a first copy would be made under another name, and renamed.
ROWS = [(1, 1, 1), (1, 2, 2), (2, 9, 9), (2, 10, 10), *((k, 10, 10) for k in range(10, 20))]
TABLES = {"mirrored": {}, "kept": {"on_purge": "keep", "retention": "9000 days"}, "contracted": {}}


def renames(outcome):
    return any(re.search(r"\brename to\b", sql) for sql in outcome.statements)


@pytest.mark.parametrize(
    ("can_rename", "disable_transactions"),
    [(True, False), (False, False), (False, True)],
    ids=["renames", "copies", "copies without transactions"],
)
@pytest.mark.slow
def test_a_build_renames_only_where_the_adapter_allows_it(
    orders, project, engine, can_rename, disable_transactions
):
    capabilities = {"supports_rename": can_rename}
    project.connect_with(capabilities=capabilities, disable_transactions=disable_transactions)
    types = {**COLUMNS, "_dedup_finished_at": "timestamp"}
    columns = [{"name": name, "data_type": kind} for name, kind in types.items()]
    columns[0]["constraints"] = [{"type": "not_null"}]
    contracted = {"name": "contracted", "config": {"contract": {"enforced": True}}, "columns": columns}
    project.yaml("models/contract.yml", {"models": [contracted]})
    orders.load(*ROWS)

    def build(rule, converted):
        for name, settings in TABLES.items():
            orders.model(name, rule | settings, "dedup_table")
        orders.model("viewed", rule)
        orders.model("converted", rule, converted)
        return orders.run()

    assert renames(build(KEEP_LATEST, "dedup_view")) == can_rename
    rebuild = build(KEEP_FIRST, "dedup_table")
    assert rebuild.log.count("rebuilding") == 5
    assert renames(rebuild) == can_rename
    assert not [name for name in engine.relations() if "next" in name]
    assert engine.query("describe contracted")[0][:3] == ("_id", "BIGINT", "NO")

    orders.load((3, 11, 11))
    assert "rebuilding" not in orders.run().log
