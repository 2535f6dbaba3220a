"""What a report says of a job that still runs."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from support.stages import A, B, run_id
from support.synthetic import MAP, MIB, REDUCE, Rows

WIDTH = 16


def recent_rows(seconds_ago=10):
    return Rows(now=datetime.now(UTC).replace(tzinfo=None) - timedelta(seconds=seconds_ago))


def with_baseline(rows):
    rows.add_execution(A, "/u/a", shards=WIDTH)
    rows.add_stage(A, MAP, [10] * WIDTH)
    rows.add_stage(A, REDUCE, [30] * WIDTH, items=1)
    rows.add_execution(B, "/u/b", shards=WIDTH)
    return rows


@pytest.fixture
def watch(old_finelog, abscope):
    def compare(rows, *options):
        old_finelog.write(rows)
        return abscope.compare("--source", old_finelog.url, *options, "job:/u/a", "job:/u/b")

    return compare


def test_progress_weighs_stages_by_the_baseline(watch, old_finelog, abscope):
    rows = with_baseline(recent_rows(100))
    for shard in range(8):
        rows.add_attempt(B, MAP, shard, 11)
    rows.now = recent_rows(0).now
    rows.add_attempt(B, MAP, 8, 1, status="RUNNING", peak=300 * MIB)
    live = watch(rows, "--mem-limit", "1GiB")["live"]
    arm = live["treatment"]
    assert (arm["progress"], arm["shards_done"], arm["shards"]) == (0.125, 8, 32)
    assert arm["seconds_left"] == pytest.approx(7 * (100 + arm["silent_seconds"]), rel=0.05)
    assert live["provisional_pct_low"] < 0 < live["provisional_pct"] < live["provisional_pct_high"]
    assert (live["mem_peak_treatment"], live["mem_limit"]) == (300 * MIB, 1024 * MIB)
    assert (live["baseline"], live["clear_loss"], live["retries"]) == (None, None, [])
    text = abscope("report", "--source", old_finelog.url, A, B, status=3).stdout
    assert "12%, 8 of 32 shards" in text and "+10.0% (" in text


@pytest.mark.parametrize(("items", "is_clear"), [(100, True), (200, False)])
def test_a_doubled_cost_is_called_early_unless_the_work_doubled_too(watch, items, is_clear):
    rows = with_baseline(recent_rows())
    for shard in range(6):
        rows.add_attempt(B, MAP, shard, 20, items=items)
    assert ("already clear" in watch(rows)["summary"]) == is_clear


@pytest.mark.parametrize(("done", "is_clear"), [(8, False), (14, True)])
def test_dearer_reducers_are_no_loss_while_there_may_be_fewer(watch, done, is_clear):
    rows = with_baseline(recent_rows())
    rows.add_stage(B, MAP, [10] * WIDTH)
    for shard in range(done):
        rows.add_attempt(B, REDUCE, shard, 60, items=1)
    assert bool(watch(rows)["live"]["clear_loss"]) == is_clear


def test_a_peak_past_the_limit_is_called_at_once(watch):
    rows = with_baseline(recent_rows())
    rows.add_attempt(B, MAP, 0, 1, status="RUNNING", peak=2048 * MIB)
    assert "over the memory limit" in watch(rows, "--mem-limit", "1GiB")["summary"]


def test_retries_come_with_their_cause(watch):
    rows = with_baseline(recent_rows())
    rows.add_attempt(B, MAP, 0, 10)
    for shard in (1, 2):
        for status in ("FAILED", "FAILED"):
            rows.add_attempt(B, MAP, shard, 3, status=status, peak=2000 * MIB)
        rows.add_attempt(B, MAP, shard, 1, status="RUNNING")
    rows.add_attempt(B, MAP, 3, 1, status="FAILED")
    rows.add_log("/u/b", "error on shard 3\nTraceback (most recent call last):\nOSError: 503")
    rows.add_attempt(B, MAP, 3, 10)
    rows.add_attempt(B, MAP, 4, 1, status="RUNNING")
    rows.add_attempt(B, MAP, 4, 10)
    comparison = watch(rows)
    keys = ("cause", "shards", "attempts", "on_last_attempt", "exception")
    assert [tuple(map(each.get, keys)) for each in comparison["live"]["retries"]] == [
        ("memory", 2, 4, 2, None),
        ("shard-error", 1, 1, 0, "OSError: 503"),
        ("lost-workers", 1, 1, 0, None),
    ]
    assert comparison["summary"].startswith("2 shards ran out of memory")


def test_silence_shows_as_silence(watch):
    rows = with_baseline(recent_rows(130))
    for shard in range(8):
        rows.add_attempt(B, MAP, shard, 10)
    comparison = watch(rows)
    assert "the treatment is silent for" in comparison["summary"]
    assert comparison["live"]["treatment"]["seconds_left"] is None


def test_a_coordinator_that_waits_for_workers_is_not_gone(watch):
    rows = with_baseline(recent_rows(1800))
    rows.add_attempt(B, MAP, 0, 1, status="RUNNING")
    rows.now = recent_rows(2).now
    rows.add_log(
        "/u/b", f"[{B}] [{MAP}] 0/16 complete, 0 in-flight, 16 queued, 0/4 workers alive", 2
    )
    comparison = watch(rows)
    assert comparison["failures"] == [] and "waiting for workers" in comparison["summary"]


def test_a_running_execution_pairs_by_its_finished_shards(watch):
    rows = recent_rows()
    for n in range(5):
        rows.add_execution(run_id(n), "/u/a", [MAP])
        rows.add_stage(run_id(n), MAP, [2.0**n] * 8, items=100 + n)
    for place, n in enumerate((4, 1)):
        rows.add_execution(run_id(10 + place), "/u/b", [MAP])
        for shard in range(4):
            rows.add_attempt(run_id(10 + place), MAP, shard, 2.0**n, items=100 + n)
    comparison = watch(rows)
    live = comparison["live"]
    assert (live["provisional_pct"], live["provisional_shards"]) == (0, 8)
    assert live["treatment"]["shards"] == 40
    assert comparison["stages"][0]["provisional_pct"] == 0


@pytest.mark.parametrize("dead", [[B], [A, B]])
def test_a_failed_execution_settles_it_unless_the_baseline_failed_too(watch, dead):
    rows = recent_rows()
    for run, job in ((A, "/u/a"), (B, "/u/b")):
        rows.add_execution(run, job, [MAP])
        for _ in range(3):
            rows.add_attempt(run, MAP, 0, 1, status="FAILED" if run in dead else "END")
        rows.add_stage_row(run, MAP, 1, status="FAILED" if run in dead else "END")
    rows.add_execution(run_id(3), "/u/b", [MAP], shards=20)
    rows.add_attempt(run_id(3), MAP, 0, 1, status="RUNNING")
    assert bool(watch(rows)["live"]["clear_loss"]) == (A not in dead)


def test_rows_count_a_running_arms_shards_as_its_meter_does(old_finelog, abscope):
    rows = with_baseline(recent_rows())
    rows.add_attempt(B, MAP, 0, 10, status="RUNNING")

    def states():
        old_finelog.write(rows)
        text = abscope("report", "--source", old_finelog.url, A, B, status=3).stdout
        return re.findall(r"running \S+/\S+|to come|\d+ of \d+ shards", text)

    assert {"running 0/16", "to come", "running 0/32", "0 of 32 shards"} == set(states())
    # No row says how many reducers there are.
    rows.add_stage(B, MAP, [10] * WIDTH)
    for shard in range(5):
        rows.add_attempt(B, REDUCE, shard, 30, items=1)
    assert {"running 5/16", "running 21/32", "21 of 32 shards"} == set(states())


def test_a_job_alone_may_have_more_to_do_than_it_has_begun(old_finelog, abscope):
    rows = with_baseline(recent_rows())
    rows.add_stage(B, MAP, [10] * WIDTH)
    old_finelog.write(rows)
    for arm, may_grow in (("job:/u/b", True), (B, False)):
        text = abscope("triage", "--source", old_finelog.url, arm, status=0).stdout
        assert " left." in text and ("or more left" in text) == may_grow
