"""How abscope's CPU grows with the executions, stages and pipelines of synthetic exported rows."""

import argparse
import tempfile
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from bench.measure import measure
from support.program import PROGRAM
from support.synthetic import MAP, REDUCE, Rows

JOBS = ("/user/before", "/user/after")
SIZES = (800, 8000)
CPUS = (10.0, 10.2, 9.9, 10.1)


def add_run(rows: Rows, job: str, plan: list[str], name: str = "", ran: int | None = None) -> None:
    """Only the first `ran` stages of the plan leave rows."""
    rows.now += timedelta(minutes=2)
    run = f"{name}{rows.now:%Y%m%d-%H%M%S}-{len(rows.execution):08x}"
    rows.add_execution(run, job, plan, len(CPUS))
    rows.execution[-1]["coordinator_job_id"] = f"{job}/{run}"
    rows.add_log(job, f"Starting dedicated Zephyr pipeline {run}", level=2)
    for stage in plan[:ran]:
        rows.add_stage(run, stage, CPUS)


def executions(rows: Rows, job: str, count: int) -> None:
    for _ in range(count):
        add_run(rows, job, [MAP, REDUCE])


def named_pipelines(rows: Rows, job: str, count: int) -> None:
    for index in range(count):
        add_run(rows, job, [MAP, REDUCE], f"step{index}-")


def stages(rows: Rows, job: str, count: int) -> None:
    """The treatment's are renumbered."""
    add_run(rows, job, [f"stage{index + JOBS.index(job) * count}-Map" for index in range(count)])


def unnamed_pipelines(rows: Rows, job: str, count: int) -> None:
    """Every plan differs between the arms, so that they must be paired by likeness."""
    for index in range(count):
        add_run(rows, job, [MAP, f"stage{1 + JOBS.index(job)}-Step{index}"])


def broken_pipelines(rows: Rows, job: str, count: int) -> None:
    """Without plans, each of the treatment's could be the start of any of the baseline's."""
    for index in range(count):
        add_run(rows, job, [MAP, f"stage1-Step{index}"], ran=2 - JOBS.index(job))
    if job == JOBS[-1]:
        rows.execution.clear()


def cpu_at(fill: Callable[[Rows, str, int], None], count: int) -> float:
    rows = Rows()
    for job in JOBS:
        fill(rows, job, count)
    with tempfile.TemporaryDirectory() as folder:
        source = rows.export(Path(folder))
        arms = [f"job:{job}" for job in JOBS]
        return measure([PROGRAM, "report", "--format=json", "--source", source, *arms], runs=3).cpu


def run(_options: argparse.Namespace) -> None:
    print(f"CPU of a JSON report with {SIZES[0]:,} and {SIZES[1]:,} of each in an arm.")
    print("Target: ten times the input takes at most 15 times the CPU.")
    for fill in (executions, named_pipelines, stages, unnamed_pipelines, broken_pipelines):
        small, large = (cpu_at(fill, count) for count in SIZES)
        name = fill.__name__.replace("_", " ")
        print(f"  {name:20}{small:6.2f} s {large:6.2f} s {large / small:5.1f}x", flush=True)
