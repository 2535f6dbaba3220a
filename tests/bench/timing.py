"""`abscope run` beside hyperfine, on a quiet host and under a load that comes and goes.

`python -m bench.timing 0.1` tries it at a tenth of its size, where the targets prove nothing.
"""

import contextlib
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from scipy import stats

from bench.analyze import judge
from support.program import PROGRAM, environment

THRESHOLD = 0.02
SIGNIFICANCE = 0.01
CERTAINTY = 0.95
BASELINE, TREATMENT, SHORT = "gzip -c a", "gzip -c b", "gzip -c s"


def write_inputs(folder: Path) -> None:
    """Synthetic text. The treatment's is the baseline's and 5% more."""
    generator = random.Random(1)
    words = ["".join(generator.choices("etaoinshrdlu", k=2 + i % 8)) for i in range(3000)]
    text = " ".join(generator.choices(words, k=100_000))
    for name, length in (("a", 300_000), ("b", 315_000), ("s", 60_000)):
        (folder / name).write_text(text[:length])


def come_and_go(seed: int) -> None:
    """Copies memory in spells of 0.2 to 1.5 s, with rests as long. All workers keep one rhythm."""
    generator = random.Random(seed)
    block = bytearray(8 << 20)
    until = time.monotonic()
    while True:
        until += generator.uniform(0.2, 1.5)
        while time.monotonic() < until:
            bytes(block)
        until += generator.uniform(0.2, 1.5)
        time.sleep(max(0, until - time.monotonic()))


@contextlib.contextmanager
def load(workers: int) -> Iterator[None]:
    processes = [multiprocessing.Process(target=come_and_go, args=[1]) for _ in range(workers)]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.join()


def abscope(folder: Path, *arguments: str) -> tuple[dict[str, dict], float]:
    """The rows by metric, and how long the whole run took."""
    with tempfile.TemporaryDirectory(dir=folder) as results:
        command = [PROGRAM, "run", "--format=json", f"--noise-threshold={THRESHOLD}"]
        start = time.perf_counter()
        result = subprocess.run(
            [*command, "--results", results, *arguments],
            cwd=folder,
            env=environment(folder),
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
    if result.returncode not in (0, 1, 3):
        raise RuntimeError(result.stderr)
    rows = {row["metric"]: row for row in json.loads(result.stdout)["comparisons"][0]["series"]}
    if any(row["p_basis"] != "pairs" for row in rows.values()):
        raise RuntimeError(f"the commands were not timed in pairs:\n{result.stderr}")
    return rows, seconds


def hyperfine(folder: Path, command: str, runs: int) -> list[float]:
    flags = ["-N", "--warmup=1", f"--runs={runs}", "--export-json=peer.json"]
    options = {"cwd": folder, "env": environment(folder), "capture_output": True}
    subprocess.run(["hyperfine", *flags, command], check=True, **options)
    return json.loads((folder / "peer.json").read_text())["results"][0]["times"]


def overhead(folder: Path, size: float) -> None:
    ours, theirs, ours_whole, theirs_whole = [], [], [], []
    for _ in range(max(3, round(21 * size))):
        rows, seconds = abscope(folder, "true", "true", "--runs=200")
        ours.append((rows["wall_time"]["mean_baseline"] + rows["wall_time"]["mean_treatment"]) / 2)
        ours_whole.append(seconds / 400)
        start = time.perf_counter()
        theirs.append(statistics.fmean(hyperfine(folder, "true", 400)))
        theirs_whole.append((time.perf_counter() - start) / 400)
    for name, reads, takes in (("abscope", ours, ours_whole), ("hyperfine", theirs, theirs_whole)):
        print(
            f"  {name:10}reads {statistics.median(reads) * 1e6:5.0f} µs for true, and spends "
            f"{statistics.median(takes) * 1e6:5.0f} µs on each launch"
        )
    holds = statistics.median(ours) <= statistics.median(theirs)
    judge("no more overhead in the time of true than hyperfine -N", holds)


def false_alarms(folder: Path, size: float) -> None:
    """A row that is flagged either way is an alarm. Every other trial is --together."""
    trials = round(200 * size)
    alarms, rounds = 0, []
    for trial in range(trials):
        rows, _ = abscope(folder, SHORT, SHORT, "--max-time=0.2", *["--together"] * (trial % 2))
        alarms += any(row["verdict"] in ("regressed", "improved") for row in rows.values())
        rounds.append(rows["cpu_time"]["n_baseline"])
    print(
        f"  abscope   the same command: {alarms} false alarms in {trials} trials, "
        f"of {statistics.median(rounds):.0f} rounds in the median"
    )
    judge("at most 1% false alarms", alarms <= trials / 100)


def finds(folder: Path, size: float) -> float:
    """Returns the mean time of a trial."""
    trials = [
        abscope(folder, BASELINE, TREATMENT, "--together", "--max-time=20")
        for _ in range(round(100 * size))
    ]
    found = sum(rows["cpu_time"]["verdict"] == "regressed" for rows, _ in trials)
    change = statistics.median(rows["cpu_time"]["change"] for rows, _ in trials)
    seconds = statistics.fmean(seconds for _, seconds in trials)
    print(
        f"  abscope   5% more input, --together: found in {found} of {len(trials)} trials, "
        f"as {change:+.1%}, in {seconds:.2f} s each"
    )
    judge("found at least 95 times in 100", found >= CERTAINTY * len(trials))
    return seconds


def shift(a: list[float], b: list[float]) -> int:
    """Welch's test and the threshold: 1 for slower, -1 for faster, and otherwise 0."""
    change = statistics.fmean(b) / statistics.fmean(a) - 1
    if abs(change) <= THRESHOLD or stats.ttest_ind(a, b, equal_var=False).pvalue >= SIGNIFICANCE:
        return 0
    return 1 if change > 0 else -1


def peer_seconds(folder: Path, runs: int) -> tuple[float, bool]:
    """How long hyperfine needs for the same certainty, and whether it got there at all.

    It records each command once, at length. A trial of N runs is a stretch of N from each record,
    which keeps the noise that neighbouring runs share.
    """
    a, b = hyperfine(folder, BASELINE, runs), hyperfine(folder, TREATMENT, runs)
    generator = random.Random(1)

    def stretch(times: list[float], count: int) -> list[float]:
        start = generator.randrange(len(times) - count + 1)
        return times[start : start + count]

    seconds = 0.0
    for count in (5, 10, 20, 40, 80, 160, 320):
        if count > runs / 3:
            break
        seconds = count * (statistics.fmean(a) + statistics.fmean(b))
        found = [shift(stretch(a, count), stretch(b, count)) for _ in range(200)]
        alarms = sum(shift(stretch(a, count), stretch(a, count)) != 0 for _ in range(200))
        print(
            f"  hyperfine {count:3} runs a side, {seconds:5.1f} s: "
            f"slower {found.count(1) / 200:4.0%}, faster {found.count(-1) / 200:3.0%}; "
            f"false alarms {alarms / 200:3.0%}"
        )
        if found.count(1) >= CERTAINTY * 200:
            return seconds, True
    return seconds, False


def run(options: Namespace) -> None:
    size = getattr(options, "size", 1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder)
        print("A quiet host", flush=True)
        overhead(folder, size)
        false_alarms(folder, size)
        finds(folder, size)
        peer_seconds(folder, round(500 * size))

        print("A load that comes and goes", flush=True)
        with load(len(os.sched_getaffinity(0))):
            false_alarms(folder, size)
            ours = finds(folder, size)
            theirs, is_reached = peer_seconds(folder, round(1000 * size))
        bound = "" if is_reached else "more than "
        print(f"  hyperfine needs {bound}{theirs / ours:.1f} times as long")
        judge("at most a tenth of hyperfine's time", ours <= theirs / 10)


if __name__ == "__main__":
    run(Namespace(size=float(sys.argv[1])))
