"""The program inside a private tmux server, which shows what a person would see."""

import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from support.program import PROGRAM, environment

PATIENCE = 60

CONFIG = """
set -g status off
set -g default-terminal tmux-256color
set -s escape-time 0
set -s set-clipboard on
"""


def wait_until(condition: Callable[[], object], describe: Callable[[], str]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)


class Screen:
    def __init__(
        self,
        folder: Path,
        arguments: Sequence[object],
        size: tuple[int, int] = (80, 24),
        env: dict[str, str] | None = None,
        shell: str = "{}",
    ) -> None:
        """`shell` is a line for sh, in which {} stands for the program and its arguments."""
        # A socket's path must be short, which pytest's folders are not.
        self.private = tempfile.TemporaryDirectory()
        self.env = environment(folder)
        config = Path(self.private.name, "config")
        config.write_text(CONFIG)
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        command = shell.format(shlex.join(["env", *settings, str(PROGRAM), *map(str, arguments)]))
        # tmux can miss the end of its child, so the shell notes the status.
        self.status_file = Path(self.private.name, "status")
        self.is_judged = False
        command += f"; echo $? >{shlex.quote(str(self.status_file))}; exec cat"
        geometry = ["-x", size[0], "-y", size[1]]
        self.tmux("-f", config, "new-session", "-d", "-c", folder, *geometry, "sh", "-c", command)

    def tmux(self, *arguments: object) -> str:
        return subprocess.run(
            ["tmux", "-u", "-S", f"{self.private.name}/socket", *map(str, arguments)],
            env=self.env,
            check=True,
            capture_output=True,
            encoding="utf-8",
        ).stdout

    def ask(self, variable: str) -> str:
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def text(self, styled: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if styled else []))

    def press(self, *keys: str) -> "Screen":
        """Keys by tmux's names: "j", "Enter", "Escape", "C-u"."""
        self.tmux("send-keys", "--", *keys)
        return self

    def send(self, data: str | bytes) -> "Screen":
        raw = data.encode() if isinstance(data, str) else data
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in raw))
        return self

    def resize(self, columns: int, lines: int) -> "Screen":
        self.tmux("resize-window", "-x", columns, "-y", lines)
        return self

    def until(self, holds: Callable[[str], object], what: str = "", styled: bool = False) -> str:
        """Waits for a screen that satisfies `holds` and is not halfway through being painted."""
        seen = ["", ""]

        def look() -> bool:
            seen[:] = seen[1], self.text(styled)
            return seen[0] == seen[1] and bool(holds(seen[1]))

        wait_until(look, lambda: f"never saw {what}:\n{seen[1]}")
        return seen[1]

    def shows(self, *parts: str, without: str | None = None) -> str:
        return self.until(
            lambda text: all(part in text for part in parts) and not (without and without in text),
            f"{parts} without {without!r}",
        )

    def selects(self, part: str) -> str:
        """Waits until the cursor's row holds `part`, and returns that row."""
        return cursor_row(self.until(lambda text: part in cursor_row(text), f"{part} selected"))

    def clipboard(self) -> str:
        wait_until(lambda: self.tmux("list-buffers"), self.text)
        copied = self.tmux("show-buffer")
        self.tmux("delete-buffer")
        return copied

    def has_ended(self) -> bool:
        return self.status_file.exists() and self.status_file.read_text().endswith("\n")

    def exit_status(self) -> int:
        wait_until(self.has_ended, lambda: f"still running:\n{self.text()}")
        self.is_judged = True
        return int(self.status_file.read_text())

    def close(self) -> None:
        """Quits, unless the test has seen to that, and fails on a crash or a leak."""
        try:
            if not self.is_judged:
                self.press("Escape", "Q")
                assert self.exit_status() == 0, self.tmux("capture-pane", "-p", "-S", "-200")
        finally:
            self.tmux("kill-server")
            self.private.cleanup()


def cursor_row(text: str) -> str:
    return next((line for line in text.splitlines() if line.startswith(("▸", ">"))), "")
