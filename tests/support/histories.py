"""Synthetic histories, in the files that projects keep them in."""

import hashlib
import json
import random
from pathlib import Path

# A time in ms, a number with its unit, "failed", or None for a run that lacks the benchmark.
Point = float | tuple[float, str] | str | None


def levels(*stretches: tuple[int, float], seed: int = 1) -> list[Point]:
    """So many runs at each level, with 1% of noise."""
    generator = random.Random(seed)
    return [
        round(level * generator.gauss(1, 0.01), 5)
        for count, level in stretches
        for _ in range(count)
    ]


def benches(series: dict[str, list[Point]], run: int) -> list[dict]:
    results = []
    for name, points in series.items():
        value, unit = points[run] if isinstance(points[run], tuple) else (points[run], "ms")
        if value is not None:
            results.append(
                {"name": name, "unit": unit, "value": None if value == "failed" else value}
            )
    return results


def count_runs(series: dict[str, list[Point]]) -> int:
    return len(next(iter(series.values())))


def write_nights(folder: Path, series: dict[str, list[Point]], name: str = "run{}.json") -> None:
    for run in range(count_runs(series)):
        path = folder / name.format(run)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(benches(series, run)))


def data_js(series: dict[str, list[Point]]) -> str:
    entries = [
        {
            "commit": {"id": hashlib.sha1(str(run).encode()).hexdigest()},
            "date": 1_700_000_000_000 + run * 86_400_000,
            "tool": "benchmarkjs",
            "benches": benches(series, run),
        }
        for run in range(count_runs(series))
    ]
    return "window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 0, "entries": {"all": entries}})
