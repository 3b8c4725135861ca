import pytest

from suite.formats.releases import UNMARKED_KEPT_ROWS, unpack


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The folder of the last release whose kept helpers had no mark."""
    return unpack(UNMARKED_KEPT_ROWS, tmp_path_factory.mktemp("release"))
