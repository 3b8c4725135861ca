import pytest

from harness.speed import quick_dbt


@pytest.fixture(autouse=True)
def quickly():
    with quick_dbt():
        yield
