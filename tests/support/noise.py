"""Synthetic suites with the shapes of noise that real machines have."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.harnesses import save

# Benchmark, then process, then sample.
Run = np.ndarray


@dataclass(frozen=True)
class Shape:
    """Deviations of the logarithm, at each level."""

    machine: float = 0.001  # moves all rows of a run
    row: float = 0.003  # moves one row of a run
    process: float = 0.003
    sample: float = 0.01
    slow_machines: float = 0  # the share of runs that are 20% slower, unevenly
    slow_forks: float = 0  # in a tenth of the rows, the share of processes that are 20% slower
    spikes: float = 0  # the share of samples that take twice as long
    processes: int = 3


SHAPES = {
    "quiet": Shape(),
    "spikes": Shape(spikes=0.01),
    "cloud": Shape(machine=0.04, row=0.012, process=0.01, sample=0.02),
    "pool": Shape(machine=0.01, row=0.01, slow_machines=0.15, processes=2),
    "forks": Shape(process=0.015, slow_forks=0.3, processes=5),
}


def simulate(random: np.random.Generator, shape: Shape, runs: int, rows: int = 20) -> list[Run]:
    """Runs of the same code. Some rows are noisier than others."""
    size = np.exp(random.uniform(-6, 0, (rows, 1, 1)))
    noisiness = np.exp(random.normal(0, 0.3, (rows, 1, 1)))
    slowness = random.normal(np.log(1.2), 0.05, (rows, 1, 1))
    is_bimodal = (np.arange(rows) % 10 == 9).reshape(rows, 1, 1)
    forks, samples = (rows, shape.processes, 1), (rows, shape.processes, 5)
    results = []
    for _ in range(runs):
        own = random.normal(0, shape.row, (rows, 1, 1)) + random.normal(0, shape.process, forks)
        logs = noisiness * (own + random.normal(0, shape.sample, samples))
        logs += random.normal(0, shape.machine) + slowness * (random.random() < shape.slow_machines)
        logs += np.log(1.2) * is_bimodal * (random.random(forks) < shape.slow_forks)
        logs += np.log(2) * (random.random(samples) < shape.spikes)
        results.append(size * np.exp(logs))
    return results


def slowed(runs: list[Run], factor: float, rows: int | None = None) -> list[Run]:
    """With the first rows, or all of them, multiplied."""
    copies = [run.copy() for run in runs]
    for run in copies:
        run[:rows] *= factor
    return copies


def write_arm(folder: Path, name: str, runs: list[Run]) -> str:
    """Writes each run as JMH would, and returns the arm."""
    for number, run in enumerate(runs):
        records = [
            {
                "benchmark": f"b{row}",
                "mode": "avgt",
                "primaryMetric": {"scoreUnit": "s/op", "rawData": np.asarray(forks).tolist()},
            }
            for row, forks in enumerate(run)
        ]
        save(folder / f"{name}{number}.json", records)
    return "+".join(f"{name}{number}.json" for number in range(len(runs)))
