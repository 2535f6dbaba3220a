from contextlib import ExitStack

import pytest

from support.terminal import Screen


@pytest.fixture
def start(tmp_path):
    """Starts the program in tmux. At the end of the test it must quit cleanly."""
    with ExitStack() as screens:

        def start_screen(*arguments, **options):
            screen = Screen(tmp_path, arguments, **options)
            screens.callback(screen.close)
            return screen

        yield start_screen


@pytest.fixture
def demo(start):
    """Opens a comparison of the demo's baseline with other recorded runs."""

    def compare(*arguments, **options):
        screen = start("--source", "demo", "baseline", *arguments, **options)
        screen.shows("Stages", "rows")
        return screen

    return compare
