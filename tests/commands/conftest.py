import pytest

from support.stages import Bench


@pytest.fixture
def bench(abscope):
    return Bench(abscope)
