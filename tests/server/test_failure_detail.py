"""Log lines and memory samples: around a failure, and for one shard."""

from datetime import timedelta

import pytest

from support.finelog_cases import CPUS, A, C, add_run
from support.finelog_proxy import json_reply
from support.synthetic import MAP, MIB, REDUCE, Rows

JOB = "/user/it's"
TRACEBACK = "error on shard 1\nTraceback (most recent call last):\nValueError: bad bucket"


def failed_run(has_execution_row=True):
    rows = Rows()
    if has_execution_row:
        rows.add_execution(C, JOB)
    rows.add_log(JOB, "a warning of the first stage", level=3)
    rows.add_stage(C, MAP, CPUS)
    rows.now += timedelta(minutes=10)
    rows.add_log(JOB, f"[{C}] Starting stage {REDUCE}", level=2)
    rows.log.append(rows.log[-1] | {"key": f"{JOB}/0:0", "data": f"the driver waits for {C}"})
    rows.add_attempt(C, REDUCE, 0, 1)
    rows.add_attempt(C, REDUCE, 1, 1, status="FAILED", peak=100 * MIB)
    rows.add_log(f"{JOB}/coord/workers", TRACEBACK)
    rows.add_log(f"{JOB}/sibling", "an error of another coordinator")
    rows.add_stage_row(C, REDUCE, 1, status="FAILED", elapsed=0.1)
    return rows


@pytest.mark.parametrize("has_execution_row", [True, False])
def test_a_failure_comes_with_its_own_lines_and_samples(finelog, open_source, has_execution_row):
    rows = failed_run(has_execution_row)
    rows.now += timedelta(hours=1)
    rows.add_log(JOB, "an error of much later")
    finelog.write(rows)
    execution = open_source(finelog.url)("fetch", C)[C]
    assert execution["logs"] == [f"[{C}] Starting stage {REDUCE}", *TRACEBACK.splitlines()]
    samples = execution["stages"][REDUCE]["samples"]
    assert [(shard, size) for shard, _, size in samples] == [(1, 50 * MIB), (1, 100 * MIB)]


def test_the_failures_view_shows_the_exception(finelog, abscope):
    rows = failed_run()
    add_run(rows, A)
    finelog.write(rows)
    report = abscope("report", "--source", finelog.url, "--view", "failures", A, C, status=1)
    assert "ValueError: bad bucket" in report.stdout


def test_a_stopped_run_has_the_lines_that_came_minutes_later(finelog, open_source):
    rows = Rows()
    rows.add_execution(C, JOB)
    rows.add_attempt(C, MAP, 0, 1, status="RUNNING")
    rows.now += timedelta(minutes=3)
    rows.add_log(JOB, "OOM killed by the kernel", level=0)
    finelog.write(rows)
    assert open_source(finelog.url)("fetch", C)[C]["logs"] == ["OOM killed by the kernel"]


def test_routine_lines_do_not_push_a_traceback_out(finelog, open_source):
    rows = failed_run()
    rows.add_log(JOB, "3 in-flight\n" * 5000, level=2)
    finelog.write(rows)
    execution = open_source(finelog.url)("fetch", C)[C]
    assert execution["logs"] == TRACEBACK.splitlines() + ["3 in-flight"] * 500
    assert execution["notes"] == []


def test_a_flood_of_errors_is_cut_with_a_note(finelog, open_source):
    rows = failed_run()
    rows.add_log(JOB, "\n".join(map(str, range(3000))))
    finelog.write(rows)
    execution = open_source(finelog.url)("fetch", C)[C]
    assert execution["logs"][1:] == list(map(str, range(1000, 3000)))
    assert "are left out" in execution["notes"][0]


def test_a_log_that_times_out_leaves_the_figures_and_a_note(proxy, old_finelog, open_source):
    old_finelog.write(failed_run())
    proxy.intercept = lambda request: "FROM log" in request.sql and json_reply(504)
    execution = open_source(proxy.url)("fetch", C)[C]
    assert execution["state"] == "failed"
    assert execution["notes"] == [f"the log of {C} is missing: the query timed out (HTTP 504)"]


def test_any_shard_can_be_opened(finelog, open_source):
    rows = Rows()
    rows.add_execution(A, JOB)
    for shard in range(3):
        rows.now += timedelta(minutes=1)
        rows.add_log(JOB, f"working on shard {shard}", level=2)
        rows.add_attempt(A, MAP, shard, 1, peak=2 * (shard + 1))
    finelog.write(rows)
    detail = open_source(finelog.url)("shard", A, MAP, 1)
    assert [size for _, _, size in detail["samples"]] == [2, 4]
    assert detail["logs"] == ["working on shard 1"]
