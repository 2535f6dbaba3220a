import contextlib

import pytest

from support.finelog_cases import OpenSource, two_runs
from support.finelog_proxy import Proxy


@pytest.fixture
def open_source(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda address: stack.enter_context(contextlib.closing(OpenSource(address, tmp_path)))


@pytest.fixture
def proxy(old_finelog):
    """In front of a real server that holds `two_runs`."""
    old_finelog.write(two_runs())
    with Proxy(old_finelog.url) as server:
        yield server
