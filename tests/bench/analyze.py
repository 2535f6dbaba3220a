"""`abscope analyze` beside the SciPy baseline or ab_test.py, on synthetic suites."""

import sys
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bench.measure import Cost, measure
from support import scipy_baseline
from support.firecracker_suite import ONE_HOST, Job, write_suite
from support.program import PROGRAM

TEN_HOSTS = [replace(job, scenarios=10 * job.scenarios) for job in ONE_HOST]
MILLION = [Job("long", 1, [("latency", "Microseconds", 1_000_000)])]


def effect(metric: str, scenario: int) -> float:
    return {"latency": 1.15, "ping_latency": 0.9}.get(metric, 1)


def show(name: str, cost: Cost) -> None:
    print(
        f"  {name:22}{cost.wall:10.3f} s wall{cost.cpu:10.3f} s CPU{cost.megabytes:8.0f} MB",
        flush=True,
    )


def judge(claim: str, holds: bool) -> None:
    print(f"  target {'met' if holds else 'MISSED'}: {claim}", flush=True)


def prepare(folder: Path, title: str, jobs: list[Job]) -> tuple[Path, Path]:
    trees = write_suite(folder, jobs, effect)
    sizes = [path.stat().st_size for path in folder.rglob("metrics.json")]
    series = sum(job.scenarios * len(job.metrics) for job in jobs)
    print(f"{title}: {series:,} series, {len(sizes):,} files, {sum(sizes) / 1e6:.1f} MB of JSON")
    return trees


def time_abscope(name: str, trees: tuple[Path, Path], runs: int, *flags: str) -> Cost:
    cost = measure([PROGRAM, "analyze", *flags, *trees], runs)
    if "regressed: latency" not in cost.output:
        raise RuntimeError(f"abscope missed the regression:\n{cost.output}")
    show(name, cost)
    return cost


def time_peer(trees: tuple[Path, Path], script: str | None) -> Cost:
    command = [script, "analyze"] if script else [scipy_baseline.__file__]
    cost = measure([sys.executable, *command, *trees], runs=1)
    # A crash ends with the same status as a finding.
    if ("A/B-testing shows" if script else "latency {") not in cost.output:
        raise RuntimeError(f"the peer missed the regression:\n{cost.output[-2000:]}")
    show(Path(script).name if script else "SciPy baseline", cost)
    return cost


def run(options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        trees = prepare(Path(scratch, "one"), "One host's run", ONE_HOST)
        ours = time_abscope("abscope", trees, 21)
        time_abscope("abscope, one thread", trees, 21, "--threads=1")
        peer = time_peer(trees, options.script)
        speedup = peer.wall / ours.wall
        print(f"  {speedup:,.0f} times faster, on {peer.cpu / ours.cpu:,.0f} times less CPU")
        judge("500 times faster, in under 50 MB", speedup >= 500 and ours.megabytes < 50)

        trees = prepare(Path(scratch, "ten"), "Ten times the series", TEN_HOSTS)
        tenfold = time_abscope("abscope", trees, 5)
        print(f"  {tenfold.wall / ours.wall:.1f} times as long as one host's run")

        trees = prepare(Path(scratch, "million"), "A million samples a side", MILLION)
        judge("under 300 MB", time_abscope("abscope", trees, 3).megabytes < 300)
