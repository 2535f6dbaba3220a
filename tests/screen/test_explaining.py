"""Explanations, groups, the matrix and the filter's completion."""

import itertools
import random
import re
import shlex
import subprocess

import pytest

from support.program import PROGRAM, environment
from support.synthetic import write_metrics


@pytest.fixture
def grid(start, tmp_path):
    """Latency is a quarter higher wherever engine=async and vcpus=2."""
    noise = random.Random(1)
    keys = itertools.product("ab", ("sync", "async"), "124", ("east", "west"), ("4k", "64k", "1m"))
    for arm, engine, vcpus, host, size in keys:
        level = 125 if (arm, engine, vcpus) == ("b", "async", "2") else 100
        values = {"latency": [noise.gauss(level, 1) for _ in range(10)]}
        folder = tmp_path / arm / f"{engine}-{vcpus}-{host}-{size}"
        write_metrics(folder, values, engine=engine, vcpus=vcpus, host=host, size=size)

    def compare(*arguments, **options):
        screen = start("a", "b", "--rule", "row", *arguments, **options)
        screen.shows("REGRESSION", " row")
        return screen

    return compare


def check_export(screen, folder):
    """Exports the view, and requires its printed command to write the same. Returns that."""
    screen.send("eout.txt\r").shows("Wrote out.txt")
    exported = (folder / "out.txt").read_text()
    command = shlex.split(re.search("^Command: (.*)", exported, re.M)[1])
    again = subprocess.run(
        [PROGRAM, *command[1:]], cwd=folder, env=environment(folder), capture_output=True, text=True
    )
    assert again.stdout == exported
    return command


def test_the_cause_is_on_the_first_screen_and_its_rows_one_key_away(grid, tmp_path):
    screen = grid()
    screen.shows("engine=async", "vcpus=2", "Enter its rows")
    screen.press("Enter").shows("› series", "6 of 36 rows")
    command = check_export(screen, tmp_path)
    assert command[command.index("--view") + 1] == "series" and "--filter" in command
    assert screen.press("Q").exit_status() == 0
    screen = grid()
    screen.shows("› series", "6 of 36 rows")
    screen.press("Escape").shows("Enter its rows", without="›")


def test_a_key_shows_the_explained_rows_from_any_view(grid, demo):
    screen = grid("--view", "series")
    screen.shows("E why")
    screen.press("E").shows("Explanations › series", "6 of 36 rows")
    demo("regression").press("E").shows("Explanations › stages", "1 of 2 rows")


def test_a_mark_on_an_explanation_reaches_its_rows(grid):
    screen = grid()
    screen.press("Space", "Enter").until(lambda text: text.count("✓") == 6, "six ticks")


def test_rows_are_grouped_by_keys_and_a_group_opens(grid, tmp_path):
    screen = grid("--view", "series")
    screen.shows("b group by", "m matrix")
    screen.press("b").shows("Group by:", "engine  ", "vcpus")
    screen.send("en\t,v\t\r").shows("by engine,vcpus")
    assert "async" in screen.selects("+25.")
    command = check_export(screen, tmp_path)
    assert command[command.index("--by") + 1] == "engine,vcpus"
    screen.press("Enter").shows("6 of 36 rows")
    screen.press("Escape", "Escape").shows("36 rows", without="by engine")


def test_the_matrix_reads_without_color_and_is_remembered(grid, tmp_path):
    screen = grid("--view", "series", env={"NO_COLOR": "1"})
    text = screen.send("bengine\rmvcpus\r").shows("by engine · columns vcpus")
    rows = {line[3:].split()[0]: line for line in text.splitlines() if re.match("...a?sync", line)}
    assert re.search(r"!+ +\+2[45]\.\d%", rows["async"]) and "!" not in rows["sync"], text
    assert "--columns" in check_export(screen, tmp_path)
    assert screen.press("Q").exit_status() == 0
    grid().shows("by engine · columns vcpus")


def test_treatments_stand_side_by_side(demo, tmp_path):
    screen = demo("gain", "regression")
    text = screen.send("mtr\t\r").shows("columns treatment")
    assert re.search(r"^ +stage.*gain.*regression", text, re.M), text
    assert "--treatment" not in check_export(screen, tmp_path)


def test_keys_and_values_are_completed(grid):
    screen = grid("--view", "series")
    screen.send("feng\t").shows("Filter: engine=", "async  sync")
    screen.press("Tab", "Tab").shows("Filter: engine=sync", "18 of 36 rows")
    screen.send(" vcpus>1\r").shows("12 of 36 rows")


def test_a_refused_answer_says_why_and_stays_to_be_mended(grid):
    screen = grid("--view", "series")
    screen.send("fchange>lots\r").shows("Filter: change>lots", "Enter keep")
    assert screen.text().count("lots") > 1
    screen.send("\x7f" * 4 + "5%\r").shows("6 of 36 rows", without="lots")
    screen.send("bengin\r").shows("Group by: engin", "engine")
    screen.press("Escape").shows("6 of 36 rows", without="engin ")


def test_a_wide_matrix_scrolls_and_hides_no_column_silently(start, tmp_path):
    hosts = [f"host{number:02}.metal" for number in range(12)]
    for arm, host in itertools.product("ab", hosts):
        for size in ("small", "large"):
            folder = tmp_path / arm / host / size
            write_metrics(folder, {"latency": range(100, 110)}, host=host, size=size)
    screen = start("a", "b", "--columns", "host")
    screen.shows(hosts[0], "small", "Right more columns", without=hosts[-1])
    screen.press(*["Right"] * 12).shows(hosts[-1], "←", without="more columns")
    screen.press(*["Left"] * 12).shows(hosts[0], without="←")
