"""A build says how many winners its order did not choose."""

import pytest

from harness.orders import ENGINES, model_sql

LATEST = {"key": "k", "order_by": "_ingested_at desc", "deleted_when": "op = 'd'"}


@pytest.mark.engines(*ENGINES)
def test_a_build_counts_the_keys_whose_best_rows_tie_and_differ(orders, project):
    """hudi 1803 and 3266: one load holds several states of an order."""
    orders.load((1, 1, 1, 1), (1, 1, 1, 2), (1, 1, 1, 3), (2, 1, 1), (2, 1, 1, 0, "d"))
    orders.load(
        (3, 1, 1), (3, 1, 1), (4, 1, 1, 1), (4, 1, 1, 2), (4, 1, 20, 3)
    )  # a copy, and a tie that lost
    project.model("as_view", model_sql({**LATEST, "batch_rows": 5}))
    project.model("without_id", model_sql({**LATEST, "id": None, "exclude_columns": "_id"}, "dedup_table"))
    project.model("decided", model_sql({**LATEST, "order_by": "_ingested_at desc, _id desc"}))

    outcome = project.dbt("--warn-error", "run")
    assert "only the id chose 2 of the winners" in outcome.said("as_view")
    assert "such as '_id desc'" in outcome.said("as_view").lower()
    assert "chance chose 2 of the winners" in outcome.said("without_id")
    assert "chose" not in outcome.said("decided") and orders.ids("decided") == [3, 7, 10]
    assert "chose" not in project.dbt("run", "--select", "as_view").log
