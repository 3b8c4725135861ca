import pytest

from suite.change_data.support import Log


@pytest.fixture
def log(project):
    return Log(project)
