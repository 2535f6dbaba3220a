"""Jobs that crashed, lost rows or ran twice, read from every kind of source. Rows are synthetic."""

from datetime import timedelta

import pytest
from pytest import approx

from support.stages import notes, stage
from support.synthetic import MAP, REDUCE, Rows

WRITE = "stage0-Map → Write"
MAIN, CHANGE = "/u/main", "/u/change"


class Jobs(Rows):
    """Each execution's id holds the time at which it starts."""

    def begin(self, job, shards=8, name="", plan=(WRITE,)):
        self.now += timedelta(minutes=1)
        run = f"{name}-{self.now:%Y%m%d-%H%M%S}-{len(self.execution):08x}".lstrip("-")
        self.add_execution(run, job, plan, shards)
        self.add_log(job, f"Starting dedicated Zephyr pipeline {run}", level=2)
        return run

    def finish(self, job, shards=8, name="", cpu=10):
        run = self.begin(job, shards, name)
        self.add_stage(run, WRITE, [cpu] * shards, items=1)
        return run

    def stop(self, job, shards=8, name=""):
        run = self.begin(job, shards, name)
        self.add_attempt(run, WRITE, 0, 5, status="RUNNING")
        return run

    def crash(self, job, shards=8, name="", has_row=True):
        run = self.begin(job, shards, name)
        for _ in range(3):
            self.add_attempt(run, WRITE, 5, 1, status="FAILED")
        if has_row:
            self.add_stage_row(run, WRITE, 0, status="FAILED", total_shards=shards, items=0)
        return run


@pytest.fixture
def jobs():
    return Jobs()


@pytest.fixture(params=["files", "snapshot", "logs", "job logs", "server", "server logs"])
def compare(request, jobs, abscope):
    """The sources with "logs" in their names have no execution table."""

    def run(baseline=MAIN, treatment=CHANGE):
        arms = [f"job:{baseline}", f"job:{treatment}"]
        if "logs" in request.param:
            jobs.execution.clear()
        if request.param == "logs":
            arms = ["log:a.log", "log:b.log"]
            for job, arm in zip((baseline, treatment), arms, strict=True):
                lines = [line["data"] for line in jobs.log if line["key"].startswith(f"{job}/")]
                (abscope.folder / arm[4:]).write_text("\n".join(lines))
        if "server" in request.param:
            server = request.getfixturevalue("old_finelog")
            server.write(jobs)
            return abscope.compare("--source", server.url, *arms)
        arguments = ["--source", jobs.export(abscope.folder / "rows"), *arms]
        if request.param == "snapshot":
            abscope("report", *arguments, "-o", "saved.abscope")
            arguments = ["saved.abscope"]
        return abscope.compare(*arguments)

    return run


@pytest.mark.parametrize(("name", "shards", "has_row"), [("", 8, True), ("dedup", 12, False)])
def test_a_crash_counts_whatever_follows_it(jobs, compare, name, shards, has_row):
    jobs.finish(MAIN, shards, name)
    crashed = jobs.crash(CHANGE, shards, name, has_row)
    jobs.finish(CHANGE, shards, name)
    result = compare()
    (failure,) = result["failures"]
    assert (failure["execution_id"], failure["abandoned"]) == (crashed, False)
    assert result["verdict"] == "regression"


@pytest.mark.parametrize("shards", [8, 12])
def test_a_stop_before_the_next_input_is_no_retry(jobs, compare, shards):
    jobs.finish(MAIN, shards)
    jobs.finish(MAIN)
    jobs.stop(CHANGE, shards)
    jobs.finish(CHANGE)
    result = compare()
    assert (result["verdict"], result["failures"][0]["abandoned"]) == ("inconclusive", False)


def test_a_real_retry_is_left_out_and_named(jobs, compare):
    jobs.finish(MAIN, 12)
    jobs.finish(MAIN)
    jobs.stop(CHANGE, 12)
    jobs.finish(CHANGE, 12)
    jobs.finish(CHANGE)
    result = compare()
    assert (result["verdict"], result["total"]["cpu_pct"]) == ("pass", 0)
    assert "stopped execution again" in result["summary"]


@pytest.mark.parametrize(
    ("job", "place", "names"),
    [(MAIN, 0, ["", "", ""]), (CHANGE, 2, ["", "", ""]), (MAIN, 1, ["a", "b", "c"])],
)
def test_an_execution_without_rows_leaves_its_arm_incomplete(jobs, compare, job, place, names):
    for each in (MAIN, CHANGE):
        for index, name in enumerate(names):
            if (each, index) == (job, place):
                lost = jobs.begin(each, name=name)
            else:
                jobs.finish(each, name=name)
    result = compare()
    assert result["verdict"] == "inconclusive"
    assert "has no rows for 1 execution" in result["summary"]
    assert lost in notes(result)


def test_rows_that_expired_in_both_arms_are_no_retries(jobs, compare):
    for job in (MAIN, CHANGE):
        jobs.begin(job)
        jobs.finish(job)
    assert compare()["verdict"] == "inconclusive"


def test_a_log_can_say_that_an_execution_without_rows_was_retried(jobs, abscope):
    first = jobs.finish(MAIN)
    early, retry = jobs.begin(CHANGE), jobs.finish(CHANGE)
    jobs.execution.clear()
    jobs.log.clear()
    jobs.export(abscope.folder)
    retried = f"Pipeline {early} attempt 1 failed (99 retries left), retrying in 2.0s: gone"
    for line, verdict in ((retried, "pass"), (early, "inconclusive")):
        assert abscope.compare(first, "log:-", stdin=f"{line}\n{retry}")["verdict"] == verdict


@pytest.mark.parametrize(
    ("job", "name", "ending"),
    [(CHANGE, "", "finish"), (MAIN, "x", "finish"), (CHANGE, "x", "crash")],
)
def test_only_the_last_submission_counts(jobs, compare, job, name, ending):
    earlier = getattr(jobs, ending)(job, name=name)
    jobs.now += timedelta(hours=3)
    for each in (MAIN, CHANGE):
        jobs.finish(each, name=name)
        jobs.finish(each, name="last")
    result = compare()
    assert (result["verdict"], result["total"]["cpu_pct"], result["failures"]) == ("pass", 0, [])
    assert "earlier submission" in result["summary"]
    assert earlier in notes(result)


def test_a_quick_resubmission_is_no_regression(jobs, compare):
    jobs.finish(MAIN)
    jobs.finish(CHANGE)
    jobs.finish(CHANGE)
    result = compare()
    assert result["verdict"] == "inconclusive"
    assert "submitted twice" in notes(result)


def test_a_long_pause_between_different_pipelines_loses_nothing(jobs, compare):
    for job, cpu in ((MAIN, 10), (CHANGE, 20)):
        jobs.finish(job, name="first", cpu=cpu)
        jobs.now += timedelta(hours=5)
        jobs.finish(job, name="second")
    result = compare()
    assert (result["verdict"], result["total"]["cpu_pct"]) == ("regression", approx(0.5))


def test_listed_ids_add_up_across_submissions(jobs, abscope):
    runs = [jobs.finish(MAIN), jobs.finish(MAIN), jobs.finish(CHANGE)]
    jobs.now += timedelta(days=1)
    runs.append(jobs.finish(CHANGE))
    jobs.export(abscope.folder)
    assert abscope.compare(",".join(runs[:2]), ",".join(runs[2:]))["total"]["cpu_treatment"] == 160


def test_shards_at_work_when_the_stage_fell_did_not_fail(jobs, compare):
    jobs.finish(MAIN)
    run = jobs.begin(CHANGE)
    jobs.add_attempt(run, WRITE, 0, 1, status="RUNNING")
    jobs.now += timedelta(minutes=10)
    jobs.add_attempt(run, WRITE, 1, 1, status="RUNNING")
    for _ in range(3):
        jobs.add_attempt(run, WRITE, 5, 1, status="FAILED")
    jobs.add_stage_row(run, WRITE, 0, status="FAILED")
    jobs.add_attempt(run, WRITE, 2, 1, status="RUNNING")
    (failure,) = compare()["failures"]
    states = [(shard["shard"], shard["state"]) for shard in failure["shards"]]
    assert states == [(5, "failed"), (0, "lost"), (1, "unfinished"), (2, "unfinished")]


GUESSES = [
    "Shard 3 has been in flight during 20 infra failures (max 20). treating as a deterministic "
    "crasher (likely native SIGSEGV / OOM in shard code)",
    "ZephyrWorkerError: Shard 3 crashed its worker 20 times (max 20 infra failures)",
    "Worker job terminated permanently (all retries exhausted). Workers likely crashed (OOM or "
    "other fatal error).",
    "Exit code 137: killed by SIGKILL (possibly OOM or resource limit)",
]
PROOFS = [
    "Container was OOM killed by the kernel",
    "Exit code 137: OOM killed (container exceeded memory limit)",
]


def lose_workers(jobs, lines):
    jobs.finish(MAIN)
    run = jobs.begin(CHANGE)
    jobs.add_attempt(run, WRITE, 3, 1, status="RUNNING")
    jobs.add_log(CHANGE, "\n".join(lines))
    jobs.add_stage_row(run, WRITE, 0, status="FAILED")


def test_a_fixed_guess_is_no_evidence_of_memory(jobs, compare):
    lose_workers(jobs, GUESSES)
    result = compare()
    assert (result["failures"][0]["cause"], result["verdict"]) == ("lost-workers", "inconclusive")


@pytest.mark.parametrize("spell", [str, str.lower, str.upper])
@pytest.mark.parametrize("line", GUESSES + PROOFS)
def test_messages_are_read_in_any_capitals(jobs, abscope, spell, line):
    lose_workers(jobs, [spell(line)])
    jobs.export(abscope.folder)
    (failure,) = abscope.compare(f"job:{MAIN}", f"job:{CHANGE}")["failures"]
    assert failure["cause"] == ("memory" if line in PROOFS else "lost-workers")


def test_an_expired_first_stage_is_no_change_of_plan(jobs, compare):
    for job in (MAIN, CHANGE):
        run = jobs.begin(job, plan=(MAP, REDUCE))
        if job == MAIN:
            jobs.add_stage(run, MAP, [10] * 8)
        jobs.add_stage(run, REDUCE, [10] * 8, items=1)
    result = compare()
    assert (stage(result, MAP)["verdict"], result["verdict"]) == ("inconclusive", "inconclusive")
