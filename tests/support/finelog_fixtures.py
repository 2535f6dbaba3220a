"""Fixtures that start the real finelog server."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.finelog_process import VENVS, FinelogServer, is_installed


def serve(release: str, store: Path) -> Iterator[FinelogServer]:
    if not is_installed(release):
        absence = f"the {release} finelog server is NOT TESTED: it needs Python 3.12"
        if os.environ.get("CI"):
            pytest.fail(absence)
        warnings.warn(absence, stacklevel=1)
        pytest.skip(absence)
    with FinelogServer(release, store) as server:
        yield server


@pytest.fixture(params=list(VENVS))
def finelog(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[FinelogServer]:
    """An empty server of each release in turn."""
    yield from serve(request.param, tmp_path_factory.mktemp("finelog"))


@pytest.fixture
def old_finelog(tmp_path_factory: pytest.TempPathFactory) -> Iterator[FinelogServer]:
    """For tests to which the release makes no difference: this one is always installed."""
    yield from serve("old", tmp_path_factory.mktemp("finelog"))


@pytest.fixture
def current_finelog(tmp_path_factory: pytest.TempPathFactory) -> Iterator[FinelogServer]:
    yield from serve("current", tmp_path_factory.mktemp("finelog"))
