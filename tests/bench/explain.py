"""What explanations add to the time of `report`, and how that grows with the rows."""

import subprocess
import tempfile
from argparse import Namespace
from pathlib import Path

from bench.analyze import TEN_HOSTS, judge, show
from bench.measure import measure
from support.firecracker_suite import ONE_HOST, Job, write_suite
from support.program import BUILD, PROGRAM


def effect(metric: str, scenario: int) -> float:
    """Three causes: two vCPUs in several metrics, much memory in one, and a gain."""
    if metric in ("clat_read", "bw_read", "bw_write") and scenario // 6 % 2:
        return 1.25 if metric == "clat_read" else 0.8
    if metric == "guest_boot_time" and scenario >= 60:
        return 3.2
    return 0.85 if metric == "ping_latency" else 1


def time_suite(folder: Path, jobs: list[Job], runs: int) -> tuple[float, float]:
    """The CPU seconds of explaining, which takes one thread, and the wall seconds of `report`."""
    trees = write_suite(folder, jobs, effect)
    print(f"{sum(job.scenarios * len(job.metrics) for job in jobs):,} series")
    report = measure([PROGRAM, "report", *trees], runs)
    if "wherever vcpus=2" not in report.output:
        raise RuntimeError(f"abscope missed the cause:\n{report.output[:2000]}")
    show("report", report)
    seconds, count = subprocess.check_output([BUILD / "time_explanations", *trees]).split()
    print(f"  {int(count)} explanations take {1000 * float(seconds):.1f} ms of it")
    return float(seconds), report.wall


def run(options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        one, report = time_suite(Path(scratch, "one"), ONE_HOST, 11)
        added = one / (report - one)
        judge(f"they add {added:.0%} to the time of report, and may add a fifth", added <= 0.2)
        ten, _ = time_suite(Path(scratch, "ten"), TEN_HOSTS, 3)
        # Ten times the rows no longer fit the same caches.
        judge(f"ten times the rows take {ten / one:.1f} times as long, and may 12", ten <= 12 * one)
