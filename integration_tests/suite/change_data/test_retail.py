"""The retail data as change data."""

import pytest

from harness.retail import LOADS, NEEDS_DATA
from suite.change_data.shop_replay import replay

pytestmark = [NEEDS_DATA, pytest.mark.slow, pytest.mark.on_demand("postgres", "trino", "spark_delta")]


@pytest.mark.engines("duckdb", "postgres", "trino", "spark_delta")
def test_tables_versions_and_a_join_equal_the_oracle_after_every_load(project, engine, engine_name):
    replay(project, engine, 3 if engine_name == "trino" else LOADS)
