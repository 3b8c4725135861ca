"""Each request to Snowflake costs a round trip, and each script a write to the lease."""

import pytest

from harness.orders import KEEP_LATEST
from suite.snowflake.support import after_requests

pytestmark = pytest.mark.engines("snowflake")


def count_requests(orders):
    """All those of one dbt command, dbt's own included, and those among them that write the lease."""
    requests = []
    with after_requests(requests.append):
        orders.run()
    return len(requests), sum("x_dedup_lease" in sql and not sql.startswith("select") for sql in requests)


@pytest.mark.parametrize(
    ("materialized", "first_build", "a_day"),
    [("dedup_view", (22, 9), (18, 6)), ("dedup_table", (18, 6), (15, 5))],
)
def test_a_phase_is_one_request(orders, materialized, first_build, a_day):
    orders.model("x", KEEP_LATEST, materialized)
    orders.load((1, 1, 1), (1, 2, 2), (2, 9, 9), (2, 10, 10))
    first = count_requests(orders)
    orders.load((3, 11, 11), (3, 11, 11.5))
    for counted, budget in [(first, first_build), (count_requests(orders), a_day)]:
        assert 0 < counted[0] <= budget[0] and 0 < counted[1] <= budget[1], counted
