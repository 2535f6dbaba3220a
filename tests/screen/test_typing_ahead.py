"""Keys that are typed while the first data loads."""

import os
import socket
import time

import pytest

from support.synthetic import write_metrics

WAITING = "Your keys wait"


@pytest.fixture
def slow(start, tmp_path):
    """A screen whose treatment is a pipe, and the function that fills the pipe."""

    def open_screen(others=0):
        names = ["first", "queue"] + [f"other{i}" for i in range(others)]
        write_metrics(tmp_path / "a", dict.fromkeys(names, range(100, 106)))
        data = write_metrics(tmp_path / "b", dict.fromkeys(names, range(200, 206))).read_text()
        os.mkfifo(tmp_path / "pipe")
        screen = start("a", "-", shell="cat pipe | {}")
        pipe = (tmp_path / "pipe").open("w")
        screen.shows("Loading")

        def arrive(text=data):
            with pipe:
                pipe.write(text)

        return screen, arrive

    return open_screen


@pytest.mark.parametrize("others", [0, 1500])
def test_keys_act_in_order_once_the_data_is_there(slow, tmp_path, others):
    screen, arrive = slow(others)
    screen.send("fqueue\r cquite so\reout.md\rq").shows(WAITING)
    arrive()
    assert screen.exit_status() == 0
    report = (tmp_path / "out.md").read_text()
    assert "queue: quite so" in report.replace("`", "").replace(" (seen)", ""), report


def test_a_slowly_typed_filter_is_still_text(slow):
    screen, arrive = slow()
    screen.press("f").shows(WAITING)
    time.sleep(1.2)
    screen.send("qu\r")
    arrive()
    screen.shows("filter qu", "1 of 2 rows")


def test_waiting_keys_do_not_lock_a_person_in(slow):
    screen, arrive = slow()
    screen.press("j").shows(WAITING)
    time.sleep(1.2)
    screen.press("Escape").shows("PICK THE BASELINE")
    arrive("")
    screen.shows("rows")


def test_keys_are_dropped_aloud_when_nothing_loads(slow):
    screen, arrive = slow()
    screen.send("fqueue\r").shows(WAITING)
    arrive("{")
    screen.shows("were dropped", "try again")
    assert screen.press("q").exit_status() == 2


def test_keys_typed_before_the_program_starts_pick_and_go_on(start):
    screen = start("demo", shell="sleep 0.5; {}")
    screen.send("/baseline\r\r/tradeoff\r\r2").shows("TRADEOFF", "compress_time")


def test_a_slow_list_of_runs_does_not_hold_the_other_tabs(start, tmp_path):
    for arm in "ab":
        write_metrics(tmp_path / arm, {"latency": range(1, 9)})
    with socket.create_server(("127.0.0.1", 0)) as server:
        screen = start("--source", f"http://127.0.0.1:{server.getsockname()[1]}", "a", "b")
        screen.press("1", "2").shows("PICK", "Loading")
        screen.press("1").shows("latency")
