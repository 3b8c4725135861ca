import pytest

from suite.formats.releases import UNMARKED_KEPT_ROWS, unpack
from suite.tiers import engine_of


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The folder of the last release whose kept helpers had no mark."""
    return unpack(UNMARKED_KEPT_ROWS, tmp_path_factory.mktemp("release"))


@pytest.fixture(autouse=True)
def skip_releases_from_before_spark(request):
    if engine_of(request.node) == "spark_delta" and {"release", "first_release"} & set(request.fixturenames):
        pytest.skip("that release does not run on Spark")
