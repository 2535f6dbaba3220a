"""Synthetic runs for the server tests, and a way to see what a source makes of them."""

import json
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from support.finelog_process import FinelogServer
from support.finelog_proxy import Proxy
from support.program import BUILD, ROOT, environment
from support.synthetic import MAP, REDUCE, Rows

A, B, C = (f"20260715-050000-{digit * 8}" for digit in "abc")
COMMAND_ENV = {"PYTHONPATH": str(ROOT / "tests")}
CPUS = (10.0, 12.0, 11.0, 13.0, 10.5, 12.5, 11.5, 13.5)


def add_run(rows: Rows, run: str, job: str | None = None, factor: float = 1) -> None:
    if job:
        rows.add_execution(run, job)
    rows.add_stage(run, MAP, [cpu * factor for cpu in CPUS])
    rows.add_stage(run, REDUCE, CPUS, items=1)


def two_runs() -> Rows:
    """B halves the first stage's CPU."""
    rows = Rows()
    add_run(rows, A, "/user/before")
    add_run(rows, B, "/user/after", factor=0.5)
    return rows


def map_change(comparison: dict) -> float:
    (row,) = (row for row in comparison["stages"] if row["stage"] == MAP)
    return round(row["cpu_pct"], 9)


def through(server: FinelogServer | Proxy, max_rows: int = 100_000) -> tuple[str, ...]:
    """The flags that reach a server through a stand-in for the command. It needs COMMAND_ENV."""
    words = [sys.executable, "-m", "support.finelog_command", server.url, str(max_rows)]
    return "--source", "finelog:marin", "--finelog-command", shlex.join(words)


def without(column: str, rows: Sequence[dict]) -> None:
    for row in rows:
        del row[column]


class OpenSource:
    """A source that stays open between requests; see tools/ask_source.c."""

    def __init__(self, address: object, home: Path) -> None:
        self._process = subprocess.Popen(
            [BUILD / "ask_source", str(address)],
            env=environment(home),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def __call__(self, *words: object) -> dict:
        print(*words, sep="\t", file=self._process.stdin, flush=True)
        # Times differ in their last bit with the way that they were read.
        return json.loads(self._process.stdout.readline(), parse_float=lambda n: round(float(n), 5))

    def close(self) -> None:
        self._process.communicate(timeout=60)
        assert self._process.returncode == 0
