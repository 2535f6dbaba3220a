"""Apache Otava and asv, with their defaults and a threshold of 5%, in the peers' own Python.

It reads a JSON list of series, and writes each peer's change points and CPU time.
"""

import json
import sys
import time
from itertools import pairwise
from pathlib import Path

from asv import step_detect
from otava.series import AnalysisOptions, Metric, Series

THRESHOLD = 0.05


def otava(values: list[float]) -> list[int]:
    series = Series("s", None, list(range(len(values))), {"m": Metric(1, 1.0)}, {"m": values}, {})
    options = AnalysisOptions()
    options.min_magnitude = THRESHOLD
    return [int(point.index) for point in series.analyze(options).change_points["m"]]


def asv(values: list[float]) -> list[int]:
    levels = step_detect.detect_steps(values)
    return [b[0] for a, b in pairwise(levels) if abs(b[2] / a[2] - 1) > THRESHOLD]


def main() -> None:
    all_series = json.loads(Path(sys.argv[1]).read_text())
    results = {}
    for name, finder in (("Otava", otava), ("asv", asv)):
        start = time.process_time()
        results[name] = [finder(values) for values in all_series], time.process_time() - start
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
