"""Writes synthetic results as each benchmark harness would."""

import json
from collections.abc import Callable, Collection
from pathlib import Path

Samples = dict[str, list[float]]
# Takes a folder, each benchmark's samples, and the benchmarks that fail after giving those.
Writer = Callable[[Path, Samples, Collection[str]], None]

COMPLAINT = "segment 3 is short"


def steady(level: float, count: int = 8) -> list[float]:
    return [level * (1 + offset / 200) for offset in (0, 1, -1, 2, -2, 0, 3, -3)[:count]]


def save(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def go_text(samples: Samples, failed: Collection[str] = (), package: str = "example.com/m") -> str:
    text = f"goos: linux\ngoarch: amd64\npkg: {package}\n"
    for name, values in samples.items():
        text += "".join(f"Benchmark{name}-8   \t    1000\t  {value} ns/op\n" for value in values)
        if name in failed:
            text += f"--- FAIL: Benchmark{name}\n    m_test.go:9: {COMPLAINT}\n"
    if failed:
        return text + f"FAIL\nexit status 1\nFAIL\t{package}\t0.1s\n"
    return text + f"PASS\nok  \t{package}\t0.1s\n"


def go(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    save(folder / "bench.txt", go_text(samples, failed))


def go_json(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    lines = go_text(samples, failed).splitlines(keepends=True)
    events = [{"Action": "start"}, *({"Action": "output", "Output": line} for line in lines)]
    events.append({"Action": "fail" if failed else "pass"})
    text = "".join(json.dumps(event | {"Package": "example.com/m"}) + "\n" for event in events)
    save(folder / "bench.json", text)


def google_benchmark(
    folder: Path, samples: Samples, failed: Collection[str] = (), program: str = "./bench"
) -> None:
    rows = []
    for family, (name, values) in enumerate(samples.items()):
        row = {"name": name, "run_name": name, "run_type": "iteration", "family_index": family}
        rows += [row | {"real_time": value, "time_unit": "ns"} for value in values]
        if name in failed:
            rows.append(row | {"error_occurred": True, "error_message": COMPLAINT, "real_time": 0})
    save(folder / "bench.json", {"context": {"executable": program}, "benchmarks": rows})


def runs_of(values: list[float], has_failed: bool) -> list[tuple[float, int]]:
    return [(value, 0) for value in values] + [(0.001, 2)] * has_failed


def hyperfine_1(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    results = []
    for name, values in samples.items():
        runs = runs_of(values, name in failed)
        times, codes = [time for time, _ in runs], [code for _, code in runs]
        results.append({"command": name, "times": times, "exit_codes": codes})
    save(folder / "bench.json", {"results": results})


def hyperfine_2(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    results = []
    for name, values in samples.items():
        runs = [
            {"time_wall_clock": {"value": time, "unit": "second"}, "exit_code": code}
            for time, code in runs_of(values, name in failed)
        ]
        results.append({"command": name, "measurements": runs})
    save(folder / "bench.json", {"schema_version": 2, "results": results})


# The harnesses below mark no failure. They leave out whatever failed.


def survivors(samples: Samples, failed: Collection[str]) -> list[tuple[str, list[float]]]:
    return [(name, values) for name, values in samples.items() if name not in failed]


def jmh(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    records = [
        {"benchmark": name, "mode": "avgt", "primaryMetric": {"scoreUnit": "s/op", "rawData": [v]}}
        for name, v in survivors(samples, failed)
    ]
    save(folder / "bench.json", records)


def pytest_benchmark(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    rows = [{"fullname": name, "stats": {"data": v}} for name, v in survivors(samples, failed)]
    save(folder / "bench.json", {"machine_info": {}, "benchmarks": rows})


def pyperf(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    rows = [
        {"metadata": {"name": name}, "runs": [{"values": [value]} for value in values]}
        for name, values in survivors(samples, failed)
    ]
    save(folder / "bench.json", {"benchmarks": rows})


def criterion(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    for name, values in survivors(samples, failed):
        save(folder / name / "new" / "sample.json", {"iters": [1] * len(values), "times": values})


def metrics_json(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    for name, values in survivors(samples, failed):
        metrics = {"latency": {"unit": "Seconds", "values": values}}
        save(folder / name / "metrics.json", {"dimensions": {"test": name}, "metrics": metrics})


def emf(folder: Path, samples: Samples, failed: Collection[str] = ()) -> None:
    """In pytest's JSON report, which does mark failures."""
    directive = {"Dimensions": [["test"]], "Metrics": [{"Name": "latency", "Unit": "Seconds"}]}
    tests = []
    for name, values in samples.items():
        line = {"_aws": {"CloudWatchMetrics": [directive]}, "test": name, "latency": values}
        call = {"outcome": "passed", "stdout": json.dumps(line) + "\n"}
        if name in failed:
            call |= {"outcome": "failed", "crash": {"message": COMPLAINT}}
        tests.append({"nodeid": name, "call": call})
    save(folder / "test-report.json", {"exitcode": int(bool(failed)), "tests": tests})


MARK_FAILURES: list[Writer] = [go, go_json, google_benchmark, hyperfine_1, hyperfine_2, emf]
WRITERS: list[Writer] = [*MARK_FAILURES, jmh, pytest_benchmark, pyperf, criterion, metrics_json]
