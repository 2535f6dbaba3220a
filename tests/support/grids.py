"""Synthetic suites on a grid of five dimensions, with changes planted under conditions."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from support.synthetic import write_csv

Point = dict[str, str]  # a row's dimensions and its metric
Effect = Callable[[Point], float]  # treatment / baseline

AXES = {
    "engine": ["sync", "async"],
    "host": ["m5", "m6", "m7"],
    "mode": ["read", "write"],
    "size": ["512", "1024", "4096", "65536"],
    "vcpus": ["1", "2", "4"],
}
UNITS = {"latency": "ms", "startup": "ms", "throughput": "MB/s"}


def planted(factor: float, **where: str | Sequence[str]) -> Effect:
    """Applies where each key has its value, or one of its values."""
    lists = {key: [value] if isinstance(value, str) else value for key, value in where.items()}
    return lambda point: factor if all(point[key] in lists[key] for key in lists) else 1


def points_of(axes: dict[str, list[str]], metrics: Sequence[str]) -> list[Point]:
    keys = [*axes, "metric"]
    return [
        dict(zip(keys, values, strict=True))
        for values in itertools.product(*axes.values(), metrics)
    ]


def write_arm(
    path: Path,
    *effects: Effect,
    seed: int,
    axes: dict[str, list[str]] = AXES,
    metrics: Sequence[str] = ("latency",),
    noise: float = 0.08,
    luck: float = 0,
) -> Path:
    """Ten samples a row. `noise` is each sample's own, and `luck` is shared by a row's samples."""
    random = np.random.default_rng(seed)
    rows = []
    for number, point in enumerate(points_of(axes, metrics)):
        level = (50 + number) * np.prod([effect(point) for effect in effects])
        values = level * random.lognormal(0, luck) * random.lognormal(0, noise, 10)
        rows += [point | {"unit": UNITS[point["metric"]], "value": value} for value in values]
    return write_csv(path, rows)


def write_pair(folder: Path, *effects: Effect, seed: int = 0, **shape: object) -> tuple[Path, Path]:
    return (
        write_arm(folder / "a.csv", seed=2 * seed, **shape),
        write_arm(folder / "b.csv", *effects, seed=2 * seed + 1, **shape),
    )
