"""What the file readers find, as printed by tools/read_results.c."""

import json
import subprocess
from pathlib import Path

from support.program import BUILD, ROOT, environment

TOOL = BUILD / "read_results"
RECORDED = ROOT / "tests" / "fixtures" / "recorded"
SYNTHETIC = ROOT / "tests" / "fixtures" / "synthetic"


def run(
    *arguments: object, data: str | bytes = b"", cap_mib: int | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Reads `data` from standard input unless paths are given."""
    command = [TOOL, *map(str, arguments), *(["-"] if data else [])]
    env = environment(Path("/nonexistent"))
    if cap_mib and b"__asan_init" in TOOL.read_bytes():
        env["ASAN_OPTIONS"] += f":hard_rss_limit_mb={cap_mib}:quarantine_size_mb=1"
    elif cap_mib:
        command = ["sh", "-c", f'ulimit -d {cap_mib * 1024} && exec "$@"', "sh", *command]
    data = data.encode() if isinstance(data, str) else data
    return subprocess.run(command, input=data, env=env, capture_output=True, timeout=300)


def read(*arguments: object, **options: object) -> dict:
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr.decode()
    return json.loads(result.stdout)


def refusal(*arguments: object, **options: object) -> str:
    result = run(*arguments, **options)
    assert result.returncode == 2, (result.stdout + result.stderr).decode()
    (line,) = result.stderr.decode().splitlines()
    return line


def pick(results: dict, metric: str, **dimensions: str) -> dict:
    """The one series of this metric that has these dimensions among its own."""
    (series,) = (
        series
        for series in results["series"]
        if series["metric"] == metric and dimensions.items() <= series["dimensions"].items()
    )
    return series
