"""Wall time, CPU time and peak memory of a whole process."""

import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    output: str


def measure_once(command: list[object]) -> Cost:
    # GNU time is small; a child forked from Python would inherit Python's peak.
    with tempfile.NamedTemporaryFile("r") as peak:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        result = subprocess.run(
            ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *map(str, command)],
            capture_output=True,
            text=True,
        )
        wall = time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if result.returncode not in (0, 1, 3):
            raise RuntimeError(f"{command} ended with {result.returncode}: {result.stderr}")
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Cost(wall, cpu, int(peak.read()) * 1024 / 1e6, result.stdout + result.stderr)


def measure(command: list[object], runs: int = 5) -> Cost:
    """The run with the median wall time."""
    return sorted((measure_once(command) for _ in range(runs)), key=lambda c: c.wall)[runs // 2]
