"""A program on a bare pseudo-terminal, for when bytes, signals or a hang-up matter."""

import fcntl
import os
import select
import struct
import subprocess
import termios
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from support.program import environment
from support.terminal import wait_until

UP = b"\x1bOA"
DOWN = b"\x1bOB"


def take_terminal() -> None:
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Pty:
    def __init__(
        self,
        folder: Path,
        command: Sequence[object],
        size: tuple[int, int] = (80, 24),
        env: dict[str, str] | None = None,
        controlling: bool = True,
    ) -> None:
        """A terminal that is not `controlling` sends no signals, not even when it hangs up."""
        self.master, self.slave = os.openpty()
        self.output = b""
        self.resize(*size)
        self.first_modes = self.modes()
        self.process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment(folder, TERM="xterm-256color") | (env or {}),
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            start_new_session=True,
            preexec_fn=take_terminal if controlling else None,
        )

    def modes(self) -> list:
        return termios.tcgetattr(self.slave)

    def resize(self, columns: int, lines: int) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))

    def send(self, keys: bytes) -> None:
        os.write(self.master, keys)

    def read(self, timeout: float) -> bytes:
        """The next bytes to arrive, if any do in time."""
        is_ready = self.master >= 0 and select.select([self.master], [], [], timeout)[0]
        chunk = os.read(self.master, 1 << 16) if is_ready else b""
        self.output += chunk
        return chunk

    def drain(self, quiet: float = 0) -> bytes:
        """Everything that arrives until there have been `quiet` seconds of silence."""
        return b"".join(iter(lambda: self.read(quiet), b""))

    def expect(self, part: bytes, since: int = 0) -> None:
        def arrived() -> bool:
            self.drain()
            return part in self.output[since:]

        wait_until(arrived, lambda: f"never got {part!r}: {self.output[-3000:]!r}")

    def hang_up(self) -> None:
        os.close(self.master)
        self.master = -1

    def exit_status(self) -> int:
        def ended() -> bool:
            self.drain()
            return self.process.poll() is not None

        wait_until(ended, lambda: f"still running: {self.output[-3000:]!r}")
        self.drain()
        return self.process.returncode

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.slave)
        if self.master >= 0:
            self.hang_up()
