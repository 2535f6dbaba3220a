"""Seeded random keys and resizes."""

import contextlib
import json
import random
import select
import string
import subprocess
from pathlib import Path

from support.terminal import PATIENCE
from support.terminal_pty import DOWN, UP, Pty

F12 = b"\x1b[24~"
# Only F12 quits. With no '/', '.' or ':' to type, exports and sources stay inside the folder.
BINDINGS = {"quit": "F12", "close": [], "search": "S"}
KEYS = [
    *(key.encode() for key in string.ascii_letters + "123456*|[]<>,?=!& é日"),
    *(b"\x1b" + code for code in (b"OC", b"OD", b"OH", b"OF", b"[5~", b"[6~", b"[3~", b"[Z")),
    *(b"\t", b"\x7f", b"\x15", b"\x17", b"\x0c", b"\xff", b"\x1b[99;9u", b"\x1b[<0;9;6M"),
    *[b"\r"] * 14,
    *[b"\x1b"] * 5,
    *[UP, DOWN, DOWN, b"]", b"1", b"2"] * 3,
    # Chance alone would seldom get out of the prompts and down to the deepest pages.
    *(b"\x1b" + path for path in (b"]\r\r", b"1\r\r\r", b"2\r", b"4\rj\r", b"tjl", b"5")),
    *(b"\x1b" + path for path in (b"2b\t\r\r", b"m\t\r", b"f\t\t", b"\x1bzl", b"\x1bd", b"H\r")),
]


def random_size(chance: random.Random) -> tuple[int, int]:
    if chance.random() < 0.25:
        return chance.randint(1, 40), chance.randint(1, 14)
    return chance.randint(24, 220), chance.randint(8, 60)


def press_at_random(
    folder: Path, program: Path, arguments: list[object], keys: int, seed: int
) -> bytes:
    """Fails on a crash, a leak or a hang. Returns all that was painted."""
    config = folder / "keys.json"
    config.write_text(json.dumps({"keys": BINDINGS}))
    chance = random.Random(seed)
    painted = []
    with Pty(folder, [program, "--config", config, "--mouse", *arguments]) as pty:
        # The count under the table says that the data is in. It may read "1 row".
        pty.expect(b" row")
        while keys > 0 and pty.process.poll() is None:
            if chance.random() < 0.03:
                pty.resize(*random_size(chance))
            burst = chance.choices(KEYS, k=min(keys, chance.randint(1, 6)))
            keys -= len(burst)
            assert select.select([], [pty.master], [], PATIENCE)[1], "keys are no longer read"
            pty.send(b"".join(burst))
            pty.read(0.01)
            # Now and then, the workers get the time to deliver.
            pty.drain(0.03 if chance.random() < 0.15 else 0)
            painted.append(pty.output)
            pty.output = b""
        # The letter ends any sequence that an Esc began, and the next Esc closes any prompt.
        # Keys that wait for arms which then cannot be compared are dropped, so it may take two.
        for _ in range(PATIENCE):
            if pty.process.poll() is not None:
                break
            pty.send(b"u\x1b" + F12)
            with contextlib.suppress(subprocess.TimeoutExpired):
                pty.drain(0.1)
                pty.process.wait(1)
        status = pty.exit_status()
        ending = b"".join([*painted[-50:], pty.output])[-6000:].decode(errors="replace")
        assert (status, keys) == (0, 0), f"seed {seed}: status {status}\n{ending}"
    return b"".join(painted)
