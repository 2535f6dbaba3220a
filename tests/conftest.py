import pytest

from support.program import Abscope

pytest_plugins = ["support.finelog_fixtures"]


@pytest.fixture
def abscope(tmp_path):
    return Abscope(tmp_path)
