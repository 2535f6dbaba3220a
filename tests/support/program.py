"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ABSCOPE_BUILD", ROOT / "build" / "sanitize")).resolve()
PROGRAM = BUILD / "abscope"
SANITIZER_STATUS = 99


def environment(home: Path, **extra: str) -> dict[str, str]:
    """Nothing of the developer's own: no config, proxy, source or colour setting."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
        "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
    } | extra


def reject_constant(name: str) -> NoReturn:
    raise AssertionError(f"{name} is not JSON")


class Abscope:
    """The program, run in a folder of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __call__(
        self,
        *arguments: object,
        status: int | None = None,
        stdin: str = "",
        env: dict[str, str] | None = None,
    ) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            env=environment(self.folder, **(env or {})),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        expected = (0, 1, 2, 3) if status is None else (status,)
        assert result.returncode in expected, f"status {result.returncode}\n{result.stderr}"
        return result

    def report(self, *arguments: object, **options: object) -> dict:
        result = self("report", "--format", "json", *arguments, **options)
        assert result.returncode != 2, result.stderr
        return json.loads(result.stdout, parse_constant=reject_constant)

    def compare(self, *arguments: object, **options: object) -> dict:
        """The JSON report's only comparison."""
        (comparison,) = self.report(*arguments, **options)["comparisons"]
        return comparison

    def error(self, *arguments: object, **options: object) -> str:
        """The one line that a refused command prints."""
        (line,) = self(*arguments, status=2, **options).stderr.splitlines()
        return line
