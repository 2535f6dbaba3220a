"""The live screen of `abscope run`."""

import json

import pytest

# No count of rounds can settle this, so the run lasts until it is stopped.
ENDLESS = ["run", "true", "true", "--noise-threshold=0", "--significance=1e-30", "--max-time=600"]


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_it_shows_the_run_and_stopping_opens_the_result_so_far(start, key):
    screen = start(*ENDLESS, shell="trap : INT; {}")
    text = screen.shows("measuring", "round", "So far: INCONCLUSIVE", "threshold", " rounds ")
    assert "95% interval" in text and any(block in text for block in "▁▂▃▄▅▆▇█")
    screen.selects("wall_time")
    screen.press("j").shows("─ cpu_time")
    screen.resize(30, 6).shows("abscope run", without="cpu_time")
    screen.resize(80, 24).press(key).shows("INCONCLUSIVE", "Series", without="measuring")
    assert not screen.has_ended()
    screen.press("Q")
    assert screen.exit_status() == 3
    assert "interrupted after" in screen.tmux("capture-pane", "-p", "-J", "-S", "-200")


def test_a_settled_run_ends_in_the_comparison(start):
    screen = start("run", "sleep 0.01", "sleep 0.2")
    screen.shows("REGRESSION", "Series", "wall_time", without="measuring")
    screen.press("Q")
    assert screen.exit_status() == 1
    assert screen.ask("alternate_on") == "0"


def test_with_a_file_to_write_it_ends_without_a_key(start, tmp_path):
    screen = start(*ENDLESS, "-o", "report.json", "--ascii")
    assert screen.shows("measuring", "threshold").isascii()
    screen.press("q")
    assert screen.exit_status() == 3
    assert json.loads((tmp_path / "report.json").read_text())["comparisons"][0]["series"]
