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


def time_report(folder: Path, jobs: list[Job], runs: int) -> float:
    """Writes the suite, and returns the wall seconds of `report` on it."""
    trees = write_suite(folder, jobs, effect)
    print(f"{sum(job.scenarios * len(job.metrics) for job in jobs):,} series")
    report = measure([PROGRAM, "report", *trees], runs)
    if "wherever vcpus=2" not in report.output:
        raise RuntimeError(f"abscope missed the cause:\n{report.output[:2000]}")
    show("report", report)
    return report.wall


def run(options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        report = time_report(Path(scratch, "one"), ONE_HOST, 11)
        time_report(Path(scratch, "ten"), TEN_HOSTS, 3)
        command = [BUILD / "time_explanations", "one/A", "one/B", "ten/A", "ten/B"]
        one, ten = map(float, subprocess.check_output(command, cwd=scratch).split())
    print(f"Explaining takes {1000 * one:.1f} ms and {1000 * ten:.1f} ms, on one thread")
    added = one / (report - one)
    judge(f"it adds {added:.0%} to the time of report, and may add a fifth", added <= 0.2)
    # Ten times the rows no longer fit the same caches.
    judge(f"ten times the rows take {ten / one:.1f} times as long, and may 12", ten <= 12 * one)
