"""The themes, theme roles and key actions that a config file of release 0.1.0 could name."""

import json
import os
import select
import subprocess
import termios

import pytest

from support.program import PROGRAM, environment

pytestmark = pytest.mark.usefixtures("inputs")

ROLES = """plain noise regression improvement warning failure running baseline treatment heading
    cursor changed match key border"""

ACTIONS = """up down left right page-up page-down top bottom open back close quit next-problem
    previous-problem next-row previous-row mark note thresholds stages series failures runs notes
    next-view previous-view next-treatment swap maximize preview wrap search next-match
    previous-match filter sort-next sort-previous reverse fold mark-part mark-job add-treatment
    older source export copy reload pause theme repaint help"""

KEYS = """Space Tab Shift-Tab Enter Esc Backspace Delete Up Down Left Right PgUp PgDn Home End
    Ctrl-N F5 ~"""


def status_on_screen(folder, config, quit_key=b"Q"):
    """Opens a comparison on a pseudo-terminal, and quits once a row is drawn."""
    (folder / "mine.json").write_text(json.dumps(config))
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen(
        ["setsid", "--ctty", "--wait", PROGRAM, "a", "b", "--config", "mine.json"],
        cwd=folder,
        env=environment(folder, TERM="xterm-256color"),
        stdin=theirs,
        stdout=theirs,
    ) as process:
        drawn, has_quit = b"", False
        try:
            for _ in range(1200):
                if process.poll() is not None:
                    break
                if select.select([ours], [], [], 0.05)[0]:
                    drawn += os.read(ours, 1 << 16)
                if b"latency" in drawn and not has_quit:
                    has_quit = os.write(ours, quit_key) > 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    return process.returncode


@pytest.mark.parametrize("name", ["default", "dark", "light", "colorblind", "monochrome"])
def test_the_built_in_themes(tmp_path, name):
    assert status_on_screen(tmp_path, {"theme": name}) == 0


def test_a_theme_of_ones_own_gives_every_role_a_look(tmp_path):
    looks = ["bold #ff7b72", "white on 24", "dim underline bright-red", "reverse italic", "default"]
    theme = tmp_path / ".config" / "abscope" / "themes" / "own.json"
    theme.parent.mkdir(parents=True)
    theme.write_text(json.dumps(dict(zip(ROLES.split(), looks * 3, strict=True))))
    assert status_on_screen(tmp_path, {"theme": "own"}) == 0
    assert status_on_screen(tmp_path, {"theme": str(theme)}) == 0


def test_every_action_and_key_can_be_bound(tmp_path):
    keys = {action: [] for action in ACTIONS.split()} | {"quit": "X", "repaint": KEYS.split()}
    assert status_on_screen(tmp_path, {"keys": keys}, quit_key=b"X") == 0


@pytest.mark.parametrize("config", [{"theme": "no-such-theme"}, {"keys": {"no-such-action": "X"}}])
def test_an_unknown_name_is_refused(tmp_path, config):
    assert status_on_screen(tmp_path, config) == 2
