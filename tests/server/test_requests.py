"""A report costs a handful of requests whatever its size, and a refresh asks for what is new."""

import shlex
import threading
from datetime import timedelta

import pytest

from support.finelog_cases import COMMAND_ENV, through, without
from support.finelog_jobs import Cluster, utc_now
from support.finelog_proxy import Proxy, json_reply
from support.synthetic import MAP, REDUCE

JOBS = ("job:/u/main", "job:/u/change")


@pytest.fixture
def counted(finelog):
    with Proxy(finelog.url) as proxy:
        yield proxy


def with_earlier_jobs(executions, failures, earlier=2):
    rows = Cluster()
    for job in (*(f"/u/old{n}" for n in range(earlier)), "/u/main"):
        rows.add_job(job, executions)
    rows.add_job("/u/change", executions, failures)
    return rows


@pytest.mark.parametrize(("executions", "failures"), [(1, 0), (231, 56)])
def test_a_report_takes_three_starts_of_the_command(
    finelog, counted, abscope, executions, failures
):
    finelog.write(with_earlier_jobs(executions, failures, earlier=6))
    direct = abscope.compare("--source", counted.url, *JOBS)
    # Each table that is absent costs one more, and the old server has no telemetry.
    absent = finelog.release == "old"
    assert len(counted.requests) <= 5 + absent
    counted.requests.clear()
    assert abscope.compare(*through(counted), *JOBS, env=COMMAND_ENV) == direct
    assert len(counted.requests) == 3 + absent
    assert direct["verdict"] == ("regression" if failures else "pass")


def test_a_command_that_takes_no_standard_input_gets_shorter_queries(proxy, old_finelog, abscope):
    old_finelog.write(with_earlier_jobs(231, 56, earlier=6))
    *flags, command = through(proxy)
    refusal = "echo >>refused; echo \"Error: Missing argument 'SQL'.\" >&2; exit 2"
    script = f'[ "$5" ] || {{ {refusal}; }}; exec {command} "$@"'
    wrapper = shlex.join(["sh", "-c", script, "finelog"])
    result = abscope.compare(*flags, wrapper, *JOBS, env=COMMAND_ENV)
    assert len(proxy.requests) <= 5
    assert (abscope.folder / "refused").read_text() == "\n"
    assert result == abscope.compare("--source", proxy.url, *JOBS)


def test_a_large_job_learns_its_noise_from_the_sums_of_earlier_runs(old_finelog, abscope):
    rows = Cluster()
    for job, cpu in enumerate((10, 12, 9, 11, 10, 11)):
        for index in range(1600):
            rows.finish(f"/u/{job}", cpu=cpu, shards=1, items=100 + index)
        rows.end(f"/u/{job}")
    old_finelog.write(rows)
    result = abscope.compare("--source", old_finelog.url, "job:/u/4", "job:/u/5")
    assert {(row["history_runs"], row["verdict"]) for row in result["stages"]} == {
        (4, "inconclusive")
    }
    assert "without their shards" in str(result["notes"])


def test_a_job_too_large_for_any_history_says_so(old_finelog, abscope):
    rows = Cluster()
    for job in ("/u/main", "/u/change"):
        for _ in range(201):
            run = rows.announce(job)
            rows.add_execution(run, job, plan=())
            for stage in range(200):
                rows.add_stage_row(run, f"stage{stage}-Map", 1)
    old_finelog.write(rows)
    assert "too large for earlier runs" in str(abscope.compare("--source", old_finelog.url, *JOBS))


def test_thousands_of_executions_take_at_most_twelve(finelog, counted, open_source):
    rows = Cluster()
    rows.add_job("/u/main", 2310, shards=1)
    rows.add_job("/u/change", 2310, failures=560, shards=1)
    finelog.write(rows)
    (baseline,), (treatment,) = open_source(counted.url)("load", *JOBS)["arms"]
    assert len(counted.requests) <= 12
    assert len(baseline) == len(treatment) == 2310
    failed = {run: e["logs"] for run, e in treatment.items() if e["state"] == "failed"}
    assert len(failed) == 560
    assert all(logs[2:] == [f"ValueError: {run[-8:]}"] for run, logs in failed.items())


@pytest.mark.parametrize("form", ["jobs", "ids", "suffixes", "logs", "older Zephyr"])
def test_trials_take_at_most_twelve_however_they_are_named(finelog, counted, abscope, form):
    rows = Cluster()
    runs = {f"/u/{index}": rows.finish(f"/u/{index}", cpu=10 + index / 100) for index in range(13)}
    runs["/u/crash"] = rows.crash("/u/crash")
    rows.add_log(f"/u/crash/{runs['/u/crash'][-8:]}", f"[{runs['/u/crash']}] gave up")
    if form == "older Zephyr":
        rows.add_attempt(runs["/u/12"], MAP, 0, 10)
        without("attempt_id", rows.worker)
        rows.execution.clear()
        rows.shuffle.clear()
    finelog.write(rows)
    names = []
    for job, run in list(runs.items())[4:]:
        (abscope.folder / run[-8:]).with_suffix(".log").write_text(f"started zephyr-{run}")
        spellings = {"ids": run, "suffixes": run[-8:], "logs": f"log:{run[-8:]}.log"}
        names.append(spellings.get(form, f"job:{job}"))
    result = abscope.compare("--source", counted.url, "+".join(names[:5]), "+".join(names[5:]))
    assert len(counted.requests) <= 12
    assert "ValueError" in str(result["failures"])


def test_independent_requests_go_side_by_side(proxy, old_finelog, abscope):
    old_finelog.write(with_earlier_jobs(1, 0))
    both = threading.Barrier(2, timeout=30)
    met = []

    def meet(request):
        if not met and ("dense_rank" in request.sql or "last_step" in request.sql):
            met.append(both.wait())

    proxy.intercept = meet
    abscope.compare("--source", proxy.url, *JOBS)
    assert sorted(met) == [0, 1]


def half_done():
    rows = Cluster(now=utc_now() - timedelta(seconds=40))
    rows.add_job("/u/old", 1, shards=50)
    rows.add_job("/u/main", 1, shards=50)
    run = rows.begin("/u/change", "step0", shards=50)
    for shard in range(48):
        rows.add_attempt(run, MAP, shard, 10)
    rows.add_error("/u/change", run, 48, "OSError: first")
    return rows, run


def test_a_refresh_is_one_request_when_nothing_is_new(finelog, counted, open_source):
    rows, _ = half_done()
    finelog.write(rows)
    source = open_source(counted.url)
    first = source("load", *JOBS)
    assert first["history"]
    for _ in range(2):
        counted.requests.clear()
        assert source("load", *JOBS) == first
        assert len(counted.requests) == 1


def test_a_refresh_brings_only_the_shards_that_changed(proxy, old_finelog, open_source):
    rows, run = half_done()
    old_finelog.write(rows)
    source = open_source(proxy.url)
    source("load", *JOBS)
    rows.add_attempt(run, MAP, 49, 10)
    old_finelog.write(rows)
    proxy.requests.clear()
    source("load", *JOBS)
    _, attempts = proxy.requests
    assert len(old_finelog.client.query(attempts.sql)) == 1


@pytest.mark.parametrize("has_attempt_id", [True, False])
def test_every_refresh_equals_a_first_load(finelog, open_source, has_attempt_id):
    rows, run = half_done()
    source = open_source(finelog.url)

    def check():
        for row in rows.worker:
            row["attempt_id"] = row["attempt_id"] if has_attempt_id else None
        finelog.write(rows)
        refreshed = source("load", *JOBS)
        assert refreshed == open_source(finelog.url)("load", *JOBS)
        return refreshed["arms"][1][0]

    assert "OSError: first" in check()[run]["logs"]
    rows.add_log(f"/u/change/{run[-8:]}", "a line that came late")
    assert "a line that came late" in check()[run]["logs"]
    rows.add_attempt(run, MAP, 48, 10)
    rows.add_attempt(run, MAP, 49, 10)
    rows.add_stage_row(run, MAP, 500, total_shards=50)
    rows.add_input(run, 0, 7)
    rows.add_attempt(run, REDUCE, 0, 10, status="RUNNING")
    assert len(check()[run]["stages"][MAP]["attempts"]) == 51
    rows.worker.append(rows.worker[-1] | {"status": "END", "ts": rows.tick()})
    rows.add_input(run, 1, 8)
    second = rows.crash("/u/change", "next")
    treatment = check()
    assert [shard[1] for shard in treatment[run]["stages"][REDUCE]["inputs"]] == [7, 8]
    assert treatment[second]["state"] == "failed"


def test_a_table_that_only_adds_may_be_slow_or_strange(proxy, old_finelog, abscope):
    rows = with_earlier_jobs(1, 0)
    for row in rows.task_event:
        del row["ts"]
    old_finelog.write(rows)
    proxy.intercept = lambda request: "zephyr.shuffle" in request.sql and json_reply(504)
    result = abscope.compare("--source", proxy.url, *JOBS)
    assert result["verdict"] == "pass"
    assert "zephyr.shuffle could not be read" in str(result["notes"])
