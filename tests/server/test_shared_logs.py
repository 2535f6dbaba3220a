"""Executions that share a pool share its log, and each failure must get its own part of it."""

import re

import pytest

from support.finelog_jobs import Cluster
from support.finelog_recording import recorded_rows, recorded_trials
from support.synthetic import MAP

JOB = "/u/pool"
ERROR = """Worker {worker} error on shard 1
Traceback (most recent call last):
  File "job.py", line 3, in parse
ValueError: document {document} is bad"""


@pytest.fixture(params=["server", "files"])
def failures_of(request, finelog, abscope, tmp_path):
    def failures(rows, arm):
        finelog.write(rows)
        source = finelog.url if request.param == "server" else rows.export(tmp_path / "rows")
        found = abscope.compare("--source", source, arm, arm)["failures"]
        return sorted(
            (failure for failure in found if failure["arm"] == "treatment"),
            key=lambda failure: failure["execution_id"],
        )

    return failures


def documents(failures):
    """Those that each failure names anywhere: in its summary, its evidence or its log."""
    return [set(map(int, re.findall(r"document (\d+)", str(failure)))) for failure in failures]


def test_recorded_executions_that_follow_one_another(failures_of):
    failures = failures_of(recorded_rows(), recorded_trials()["nightly-broken"][0])
    assert documents(failures) == [{2202}, {5205}, {9209}, {11211}, {14214}]
    assert not any("Shard 1 done" in str(failure) for failure in failures[:1])


@pytest.mark.parametrize("workers", [("w0", "w0"), ("w1", "w10")])
def test_executions_side_by_side(failures_of, workers):
    rows = Cluster()
    runs = [rows.announce(JOB) for _ in workers]
    for run in runs:
        rows.add_execution(run, JOB)
    for _ in range(3):
        errors = [ERROR.format(worker=worker, document=n) for n, worker in enumerate(workers)]
        reports = [
            f"[{run}] Shard 1 failed on worker {worker}, re-queuing"
            for run, worker in zip(runs, workers, strict=True)
        ]
        for run in runs:
            rows.add_attempt(run, MAP, 1, 1, status="FAILED")
        # Two workers may both log before either is reported.
        lines = errors + reports
        if workers[0] == workers[1]:
            lines = [errors[0], reports[0], errors[1], reports[1]]
        for text in lines:
            rows.add_log(JOB, text)
    for run in runs:
        rows.add_stage_row(run, MAP, 0, status="FAILED")
    assert documents(failures_of(rows, ",".join(runs))) == [{0}, {1}]


def test_the_next_executions_errors_do_not_crowd_out_a_failures_own(failures_of):
    rows, runs = Cluster(), []
    for document, repeats in enumerate((3, 600)):
        runs.append(run := rows.announce(JOB))
        rows.add_execution(run, JOB)
        for _ in range(3):
            rows.add_attempt(run, MAP, 1, 1, status="FAILED")
        for _ in range(repeats):
            rows.add_log(JOB, ERROR.format(worker="w0", document=document))
            rows.add_log(JOB, f"[{run}] Shard 1 failed on worker w0, re-queuing")
        rows.add_stage_row(run, MAP, 0, status="FAILED")
    assert documents(failures_of(rows, ",".join(runs))) == [{0}, {1}]
