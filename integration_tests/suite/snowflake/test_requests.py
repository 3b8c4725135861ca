"""Each request to Snowflake costs a round trip, and each script a write to the lease."""

import pytest

from harness.orders import KEEP_LATEST
from suite.snowflake.support import after_requests, dynamic

pytestmark = pytest.mark.engines("snowflake")


def count_requests(orders):
    """All those of one dbt command, dbt's own included, and those among them that write the lease."""
    requests = []
    with after_requests(requests.append):
        orders.run()
    return len(requests), sum("x_dedup_lease" in sql and not sql.startswith("select") for sql in requests)


@pytest.mark.parametrize(
    ("materialized", "first_build", "an_audit", "a_light_run"),
    [("dedup_view", (23, 9), (20, 7), (12, 3)), ("dedup_table", (19, 6), (15, 5), (10, 3))],
)
def test_a_phase_is_one_request(orders, materialized, first_build, an_audit, a_light_run):
    orders.model("x", {**KEEP_LATEST, "audit_every": "1 day"}, materialized)
    orders.load((1, 1, 1), (1, 2, 2), (2, 9, 9), (2, 10, 10))
    first = count_requests(orders)
    orders.load((3, 11, 11), (3, 11, 11.5))
    light = count_requests(orders)
    orders.engine.query("update x_dedup_ledger set checked_at = null where entry = 'model'")
    orders.load((3, 12, 12), (4, 12, 12))
    for counted, budget in [(first, first_build), (light, a_light_run), (count_requests(orders), an_audit)]:
        assert 0 < counted[0] <= budget[0] and 0 < counted[1] <= budget[1], counted


def test_a_model_with_a_task_audits_on_every_run(orders):
    orders.model("x", {**KEEP_LATEST, "audit_every": "1 day"}, **dynamic(orders.engine))
    orders.load((1, 1, 1), (2, 9, 9))
    orders.run()
    orders.load((2, 10, 10))
    assert "Audited now, because it has a target_lag" in orders.run().said("x")
