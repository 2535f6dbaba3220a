import json
from datetime import UTC, datetime, timedelta

from support.finelog_cases import CPUS, A, B, add_run, two_runs
from support.finelog_proxy import json_reply
from support.synthetic import MAP, REDUCE, Rows


def test_an_empty_server_has_no_runs(finelog, open_source):
    assert open_source(finelog.url)("list", 1) == {"has_older": False, "runs": {}}


def test_the_runs_command_lists_the_newest_first(finelog, abscope):
    finelog.write(two_runs())
    listed = abscope("runs", finelog.url, "--format", "json", status=0).stdout
    assert json.loads(listed)
    assert 0 < listed.index(B) < listed.index("/user/after") < listed.index(A)


def test_runs_are_summed_up_as_their_export_is(finelog, open_source, tmp_path):
    rows = Rows(now=datetime(2011, 3, 4))
    add_run(rows, "finished", "/user/finished")
    add_run(rows, "lost-row", "/user/lost-row")
    del rows.stage[-2]
    rows.add_execution("failed", "/user/failed", plan=[MAP])
    rows.add_attempt("failed", MAP, 0, 3, status="FAILED", peak=2**40)
    rows.add_stage_row("failed", MAP, 2, status="FAILED")
    rows.add_stage("stopped", MAP, CPUS)
    rows.add_attempt("stopped", REDUCE, 0, 4, status="FAILED")
    rows.add_attempt("stopped", REDUCE, 0, 5)
    rows.add_attempt("stopped", REDUCE, 1, 6, status="RUNNING")
    rows.add_attempt("only-workers", MAP, 3, 7, status="RUNNING")
    rows.add_execution("only-planned", "/user/planned")
    finelog.write(rows)
    runs = open_source(finelog.url)("list", 1)["runs"]
    assert runs == open_source(rows.export(tmp_path / "rows"))("list", 1)["runs"]
    assert runs["failed"]["mem_peak"] == 2**40
    assert [(name, run["state"], run["cpu"]) for name, run in runs.items()] == [
        ("only-planned", "stopped", None),
        ("only-workers", "stopped", None),
        ("stopped", "stopped", sum(CPUS) + 5),
        ("failed", "failed", 2),
        ("lost-row", "finished", 2 * sum(CPUS)),
        ("finished", "finished", 2 * sum(CPUS)),
    ]


def test_a_run_that_reports_now_is_running(finelog, open_source):
    rows = Rows(now=datetime.now(UTC).replace(tzinfo=None))
    rows.add_execution(A, "/user/planned")
    rows.add_attempt(B, MAP, 0, 1, status="RUNNING")
    finelog.write(rows)
    runs = open_source(finelog.url)("list", 1)["runs"]
    assert [run["state"] for run in runs.values()] == ["running", "running"]


def test_pages_reach_back_from_the_newest_row(finelog, open_source):
    rows = Rows(now=datetime(2005, 1, 1))
    names = [f"run-{number}" for number in range(450)]
    for name in names:
        rows.now += timedelta(days=15)
        rows.add_stage_row(name, REDUCE, 1)
    finelog.write(rows)
    source = open_source(finelog.url)
    for pages, count in ((1, 200), (2, 400), (3, 450)):
        listed = source("list", pages)
        assert list(listed["runs"]) == names[::-1][:count]
        assert listed["has_older"] == (count < len(names))


def test_finished_runs_are_listed_without_reading_their_shards(proxy, open_source):
    assert list(open_source(proxy.url)("list", 1)["runs"]) == [B, A]
    assert not [request for request in proxy.requests if "shard_idx" in request.sql]


def test_a_window_of_time_that_is_too_slow_is_narrowed(proxy, open_source):
    refusals = [json_reply(504, code="deadline_exceeded")] * 2
    proxy.intercept = lambda request: "ts >=" in request.sql and refusals and refusals.pop()
    assert list(open_source(proxy.url)("list", 1)["runs"]) == [B, A]
    windows = [request.sql for request in proxy.requests if "ts >=" in request.sql]
    assert windows[0] < windows[1] < windows[2]
