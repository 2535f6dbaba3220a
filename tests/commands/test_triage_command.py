"""One run with no baseline, and failures that are one fact."""

import csv
import io
import json
import shlex

import pytest

from support.stages import STEADY, A, B, run_id, verdicts
from support.synthetic import MAP, MIB, REDUCE

JOB = "/ana/nightly"


def die(bench, run, exception, shard=3, frames=2, job=JOB):
    """An execution whose second stage fails, since one shard keeps raising."""
    bench.add_execution(run, job)
    bench.add_stage(run, MAP, STEADY)
    bench.add_attempt(run, REDUCE, 0, 10)
    for _ in range(3):
        bench.add_attempt(run, REDUCE, shard, 1, status="FAILED")
    stack = "".join(f'  File "job.py", line {n}, in f{n}\n    f{n + 1}()\n' for n in range(frames))
    text = f"[{run}] error on shard {shard}\nTraceback (most recent call last):\n{stack}{exception}"
    bench.add_log(job, text)
    bench.add_stage_row(run, REDUCE, 10, status="FAILED", elapsed=0.2)


def triage(bench, *arguments, status):
    return bench.abscope("triage", *bench.source(), *arguments, status=status).stdout


def triage_json(bench, *arguments, status):
    return json.loads(triage(bench, "--format", "json", *arguments, status=status))


def test_a_healthy_run_lists_its_stages_and_ends_with_0(bench):
    bench.add_run(A, reduce_factor=2)
    report = triage_json(bench, A, status=0)
    (run,) = report["comparisons"]
    assert (run["label"], run["failures"]) == ("no failures", [])
    assert verdicts(run) == {MAP: "finished", REDUCE: "finished"}
    assert [round(row["cpu_treatment"]) for row in run["stages"]] == [80, 160]
    assert {row["cpu_baseline"] for row in run["stages"]} == {None}
    text = triage(bench, A, status=0)
    assert text.startswith("NO FAILURES")
    assert "baseline" not in text.lower() and "cpu_pct" not in text


def test_a_dead_run_ends_with_1_and_its_command_gives_it_again(bench):
    die(bench, A, "ValueError: bad bucket")
    report = triage_json(bench, f"job:{JOB}", status=1)
    (failure,) = report["comparisons"][0]["failures"]
    assert (failure["cause"], failure["shards"][0]["shard"]) == ("shard-error", 3)
    again = bench.abscope(*shlex.split(report["command"])[1:], status=1)
    assert json.loads(again.stdout) == report


@pytest.mark.parametrize("form", ["txt", "md", "html", "csv"])
def test_every_format_names_the_exception(bench, form):
    die(bench, A, "ValueError: bad bucket")
    assert "bad bucket" in triage(bench, A, "--format", form, status=1)


def test_a_snapshot_of_one_run_opens_again(bench):
    die(bench, A, "ValueError: bad bucket")
    triage(bench, A, "-o", "dead.abscope", status=1)
    assert "bad bucket" in bench.abscope("triage", "dead.abscope", status=1).stdout


def test_a_failed_benchmark_is_a_failure(abscope):
    passed = "BenchmarkA-2 100 5 ns/op\n"
    (abscope.folder / "good.txt").write_text(passed + "PASS\n")
    failed = "--- FAIL: BenchmarkB\n    b_test.go:9: no such table\nFAIL\n"
    (abscope.folder / "bad.txt").write_text(passed + failed)
    abscope("triage", "good.txt", status=0)
    assert "no such table" in abscope("triage", "bad.txt", status=1).stdout


def test_it_takes_exactly_one_run(abscope):
    assert "one run" in abscope.error("triage")
    assert "one run" in abscope.error("triage", "a", "b")
    abscope("triage", "demo", "shard-error", status=1)


def die_in_numbers(bench):
    for n in range(50):
        uuid = f"{n * 7919:08x}-{'beef' if n % 2 else '12ab'}-cafe"
        exception = f"KeyError: 'user_{n}' in gs://b/{'xyz'[n % 3]}/part.gz at {n / 2:g} ({uuid})"
        die(bench, run_id(10 + n, "dedup"), exception, shard=1 + n % 7)
    die(bench, run_id(70, "dedup"), "KeyError: 'language' is absent")
    die(bench, run_id(71, "dedup"), "OSError: disk quota")


def test_fifty_deaths_of_one_exception_are_one_group_for_people(bench):
    die_in_numbers(bench)
    text = triage(bench, f"job:{JOB}", status=1)
    assert "50 executions" in text and text.count("Traceback") == 3
    assert "'language'" in text and "disk quota" in text
    failures = triage_json(bench, f"job:{JOB}", status=1)["comparisons"][0]["failures"]
    groups = [failure["group"] for failure in failures]
    assert sorted(map(groups.count, set(groups))) == [1, 1, 50]
    lines = csv.DictReader(io.StringIO(triage(bench, f"job:{JOB}", "--format", "csv", status=1)))
    assert sum(line["kind"] == "failure" for line in lines) == 52

    members = triage_json(bench, f"job:{JOB}", "--under", groups[0], status=1)["table"]
    assert len({member["execution_id"] for member in members}) == 50
    assert "user_7'" in triage(bench, f"job:{JOB}", "--pane", failures[7]["id"], status=1)
    assert "user_7'" in triage(bench, f"job:{JOB}", "--filter", run_id(17), status=1)


@pytest.mark.parametrize(("frames", "view"), [(9, "all"), (400, "failures")])
def test_a_log_never_starts_inside_a_traceback(bench, frames, view):
    die(bench, A, "ValueError: bad bucket", frames=frames)
    text = triage(bench, A, "--view", view, status=1)
    assert "Traceback (most recent" in text and "in f0\n" in text


def test_a_coordinator_that_waited_for_workers_is_not_gone(bench):
    bench.add_execution(B, JOB)
    bench.add_attempt(B, MAP, 0, 1, status="RUNNING", peak=MIB)
    (failure,) = triage_json(bench, B, status=1)["comparisons"][0]["failures"]
    assert failure["cause"] == "coordinator-gone"
    bench.add_log(JOB, f"[{B}] [{MAP}] 0/8 complete, 0 in-flight, 8 queued, 0/4 workers alive", 2)
    (failure,) = triage_json(bench, B, status=1)["comparisons"][0]["failures"]
    assert failure["cause"] == "lost-workers"


def test_the_banner_counts_and_the_table_names_failures_alike(bench):
    for number, name in enumerate(("dedup", "dedup", "norm")):
        bench.add_execution(run_id(number, name), "/ana/main")
        bench.add_run(run_id(number, name))
        die(bench, run_id(100 + number, name), "KeyError: 'url'")
    arms = ("job:/ana/main", f"job:{JOB}")
    text = bench.abscope("report", *bench.source(), *arms, status=1).stdout
    assert text.splitlines()[0].endswith("· 3 failed")
    assert f"dedup: {REDUCE} and 1 more" in text
