"""The real finelog server, as a child process."""

import json
import os
import subprocess
from pathlib import Path
from typing import Self

from support.finelog_rpc import FinelogClient
from support.program import ROOT
from support.synthetic import Rows

CHILD = Path(__file__).with_name("finelog_child.py")
VENVS = {"old": ROOT / ".venv" / "tools", "current": ROOT / ".venv" / "finelog"}


def is_installed(release: str) -> bool:
    return (VENVS[release] / "installed").exists()


def newest_release() -> str:
    return "current" if is_installed("current") else "old"


class FinelogServer:
    def __init__(self, release: str, store: Path, port: int = 0) -> None:
        self.release = release
        self.store = store.resolve()
        self.port = port
        self._process: subprocess.Popen[str] | None = None
        self._written: dict[int, tuple[list[dict], int]] = {}

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def client(self) -> FinelogClient:
        return FinelogClient(self.url)

    def start(self, env: dict[str, str] | None = None, **options: str) -> None:
        """Serves the same store on the same port as before. `options` go to EmbeddedServer."""
        self.store.mkdir(parents=True, exist_ok=True)
        settings = json.dumps({"log_dir": str(self.store), "port": self.port} | options)
        self._process = subprocess.Popen(
            [VENVS[self.release] / "bin" / "python", "-I", CHILD, settings],
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        if not (line := self._process.stdout.readline()):
            self.stop()
            raise ChildProcessError(f"the {self.release} finelog server did not start")
        self.port = int(line)

    def stop(self) -> None:
        if not self._process:
            return
        try:
            self._process.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()
        self._process = None

    def write(self, rows: Rows) -> None:
        """Stores the rows that were added since the last call. Stage rows go last, as in Zephyr."""
        for table in ("execution", "shuffle", "worker", "log", "stage", "task_event", "task_state"):
            listed = getattr(rows, table, None)
            if listed is None:
                continue
            _, written = self._written.get(id(listed), (listed, 0))
            name = f"iris.{table}" if table.startswith("task_") else table
            self.client.write(name, listed[written:])
            # Holding the list keeps its id from being used again.
            self._written[id(listed)] = (listed, len(listed))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
