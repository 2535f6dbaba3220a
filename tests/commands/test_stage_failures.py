"""Stage rule 8 and what failures mean for the verdict. Rows are synthetic, but for the demo's."""

import pytest

from support.stages import STEADY, A, B, notes, stage, verdicts
from support.synthetic import MAP, MIB, REDUCE

JOB = "/u/job"
TRACEBACK = """Worker w0 error on shard {shard}
Traceback (most recent call last):
  File "job.py", line 3, in parse
    raise error
{error}"""


def fail(bench, run=B, status="FAILED", attempts=3, peak=200, log="", has_row=True):
    """A run in which shard 7 of the first stage never finishes."""
    bench.add_execution(run, JOB)
    for shard, cpu in enumerate(STEADY[:7]):
        bench.add_attempt(run, MAP, shard, cpu)
    for _ in range(attempts):
        bench.add_attempt(run, MAP, 7, 1, status=status, peak=peak * MIB)
        bench.add_log(JOB, log)
    if has_row:
        bench.add_stage_row(run, MAP, sum(STEADY[:7]), status="FAILED", items=700)


def test_a_failed_stage_has_no_change_in_cpu(bench, abscope):
    bench.add_run(A)
    fail(bench, log=TRACEBACK.format(shard=7, error="ValueError: no room for a bloom filter"))
    result = bench.compare()
    assert verdicts(result) == {MAP: "failed", REDUCE: "inconclusive"}
    assert (stage(result, MAP)["cpu_pct"], result["total"]["cpu_pct"]) == (None, None)
    (failure,) = result["failures"]
    expected = {"arm": "treatment", "execution_id": B, "stage": MAP, "cause": "shard-error"}
    assert expected.items() <= failure.items()
    (shard,) = failure["shards"]
    assert (shard["shard"], shard["attempts"], shard["mem_peak"]) == (7, 3, 200 * MIB)
    text = abscope("report", *bench.source(), "--view=failures", A, B, status=1).stdout
    assert "shard 7 failed 3 times: ValueError: no room" in text
    assert 'File "job.py", line 3, in parse' in text


@pytest.mark.parametrize(
    ("how", "cause", "outcome"),
    [
        ({}, "shard-error", "regression"),
        ({"has_row": False}, "shard-error", "regression"),
        ({"peak": 900}, "memory", "regression"),
        ({"peak": 300}, "shard-error", "regression"),
        ({"log": "Subprocess for shard 7 was killed by SIGKILL"}, "memory", "regression"),
        ({"log": TRACEBACK.format(shard=2, error="MemoryError")}, "shard-error", "regression"),
        ({"log": "[20260101-000000-0badc0de] OOM"}, "shard-error", "regression"),
        ({"status": "RUNNING"}, "lost-workers", "inconclusive"),
        ({"status": "RUNNING", "peak": 900}, "memory", "regression"),
        ({"status": "RUNNING", "log": "container was OOMKilled"}, "memory", "regression"),
        ({"status": "RUNNING", "has_row": False}, "coordinator-gone", "inconclusive"),
        ({"attempts": 1, "has_row": False}, "coordinator-gone", "inconclusive"),
        ({"attempts": 0}, "unknown", "inconclusive"),
    ],
)
def test_causes(bench, how, cause, outcome):
    bench.add_run(A)
    fail(bench, **how)
    result = bench.compare()
    assert [failure["cause"] for failure in result["failures"]] == [cause]
    assert verdicts(result)[MAP] == ("failed" if how.get("has_row", True) else "stopped")
    assert result["verdict"] == outcome


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Shard 7 has failed 3 times (max 3)", "shard-error"),
        ("No alive workers", "lost-workers"),
        ("OOM killed by the kernel", "memory"),
    ],
)
def test_the_log_names_the_cause_without_worker_rows(bench, line, cause):
    bench.add_stage_row(A, MAP, 80)
    bench.add_execution(B, JOB, plan=[MAP])
    bench.add_log(JOB, line)
    bench.add_stage_row(B, MAP, 70, status="FAILED")
    assert bench.compare()["failures"][0]["cause"] == cause


def test_the_culprit_leads_the_shards_that_were_cut_off(bench):
    bench.add_run(A)
    bench.add_attempt(B, MAP, 0, 1, status="RUNNING", peak=250 * MIB)
    for _ in range(3):
        bench.add_attempt(B, MAP, 1, 1, status="FAILED")
    bench.add_stage_row(B, MAP, 0, status="FAILED")
    (failure,) = bench.compare()["failures"]
    assert failure["cause"] == "shard-error"
    assert [shard["shard"] for shard in failure["shards"]] == [1, 0]


def test_a_failure_of_the_baseline_is_inconclusive(bench):
    fail(bench, run=A)
    bench.add_run(B)
    result = bench.compare()
    assert (result["verdict"], result["failures"][0]["arm"]) == ("inconclusive", "baseline")
    assert verdicts(result) == {MAP: "failed", REDUCE: "inconclusive"}


def test_a_failure_of_both_arms_is_inconclusive(bench):
    fail(bench, run=A)
    fail(bench)
    result = bench.compare()
    assert (result["verdict"], len(result["failures"])) == ("inconclusive", 2)


@pytest.mark.parametrize(
    ("run", "cause"), [("shard-error", "shard-error"), ("out-of-memory", "memory")]
)
def test_recorded_failures(abscope, run, cause):
    result = abscope.compare("--source", "demo", "baseline", run)
    (failure,) = result["failures"]
    assert (failure["cause"], failure["shards"][0]["attempts"]) == (cause, 3)
    assert (verdicts(result)[REDUCE], result["verdict"]) == ("failed", "regression")


def test_a_recorded_retry_is_a_note(abscope):
    result = abscope.compare("--source", "demo", "baseline", "retry")
    assert result["failures"] == []
    assert "1 retried error" in notes(stage(result, MAP))


@pytest.mark.parametrize(
    ("run", "expected"),
    [("gain", {MAP: "improved"}), ("regression", {REDUCE: "regressed"}), ("same-code", {})],
)
def test_recorded_changes(abscope, run, expected):
    found = verdicts(abscope.compare("--source", "demo", "baseline", run))
    assert {k: v for k, v in found.items() if v not in ("unchanged", "inconclusive")} == expected


def test_an_unfinished_first_stage_has_as_many_shards_as_the_input(bench):
    bench.add_run(A)
    bench.add_execution(B, JOB)
    bench.add_attempt(B, MAP, 0, 1)
    row = stage(bench.compare(), MAP)
    assert (row["shards_done_treatment"], row["shards_treatment"]) == (1, 8)


@pytest.mark.parametrize("format", ["txt", "md"])
def test_a_short_excerpt_shows_the_users_frames(bench, abscope, format):
    own = '  File "site-packages/zephyr/plan.py", line 9, in step\n    yield from items\n' * 40
    log = TRACEBACK.format(shard=7, error="ValueError: bad")
    bench.add_run(A)
    fail(bench, log=log.replace("  File", own + "  File").replace("Value", own + "Value"))
    text = abscope("report", *bench.source(), "--format", format, A, B, status=1).stdout
    assert 'File "job.py", line 3, in parse' in text
    assert "(40 frames of Zephyr's own)" in text
    assert text.count("zephyr/plan.py") <= text.count("raise error") + 1


def test_the_members_of_a_group_show_their_own_exceptions(abscope):
    arms = "demo", "nightly", "nightly-broken"
    (group,) = {failure["group"] for failure in abscope.compare(*arms)["failures"]}
    text = abscope("report", *arms, "--view=failures", "--under", group, status=1).stdout
    rows = [line for line in text.splitlines() if line.startswith("  clean-")][:5]
    documents = [row.split("document ")[1].split()[0] for row in rows]
    assert documents == ["2202", "5205", "9209", "11211", "14214"]
