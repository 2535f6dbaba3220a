"""The scenario rule in plain SciPy: the reference for tests, and the peer in the benchmark.

As a program it compares two metrics.json trees, prints the flagged series, and exits with 1 if
there are any.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import stats

Key = tuple[str, frozenset[tuple[str, str]]]


@dataclass(frozen=True)
class Row:
    delta: float
    change: float
    p_value: float


def key_of(metric: str, dimensions: dict[str, str]) -> Key:
    return metric, frozenset(dimensions.items())


def read_tree(tree: Path) -> dict[Key, list[float]]:
    samples = defaultdict(list)
    for path in sorted(tree.rglob("metrics.json")):
        document = json.loads(path.read_text())
        for metric, series in document["metrics"].items():
            samples[key_of(metric, document["dimensions"])] += series["values"]
    return samples


def is_ignored(key: Key) -> bool:
    metric, dimensions = key[0], dict(key[1])
    test = dimensions.get("performance_test")
    return (
        (metric in ("clat_read", "clat_write") and dimensions.get("fio_engine") == "libaio")
        or (metric == "resume_time" and test == "test_boottime")
        or (metric.endswith(("_api_time", "_fc_time")) and test == "test_memory_hotplug_latency")
    )


def permutation_p(a: Sequence[float], b: Sequence[float]) -> float:
    def gap(first: np.ndarray, second: np.ndarray, axis: int) -> np.ndarray:
        return second.mean(axis) - first.mean(axis)

    samples = np.asarray(a, float), np.asarray(b, float)
    return stats.permutation_test(samples, gap, vectorized=True, rng=1).pvalue


def compare_trees(baseline: Path, treatment: Path) -> dict[Key, Row]:
    before, after = read_tree(baseline), read_tree(treatment)
    rows = {}
    for key, a in before.items():
        if "cpu_utilization" not in key[0]:
            delta = np.mean(after[key]) - np.mean(a)
            rows[key] = Row(delta, delta / np.mean(a), permutation_p(a, after[key]))
    return rows


def flagged(
    rows: dict[Key, Row], significance: float = 0.01, strength: float = 0, noise: float = 0.05
) -> set[Key]:
    by_metric = defaultdict(list)
    for key in rows:
        if not is_ignored(key):
            by_metric[key[0]].append(key)
    found = set()
    for keys in by_metric.values():
        hits = [k for k in keys if rows[k].p_value < significance and abs(rows[k].delta) > strength]
        if hits and all(
            abs(np.mean([rows[key].change for key in group])) > noise for group in (keys, hits)
        ):
            found.update(hits)
    return found


if __name__ == "__main__":
    findings = flagged(compare_trees(Path(sys.argv[1]), Path(sys.argv[2])))
    for name, scenario in findings:
        print(name, dict(sorted(scenario)))
    sys.exit(bool(findings))
