"""A job on a real server: while it runs, when it falls silent, and after it died."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from support.finelog_jobs import Cluster
from support.synthetic import MAP, MIB, Rows
from support.terminal_jobs import ERROR, a_day, add_job, begin


def test_the_exception_of_a_dead_job_is_one_key_from_the_picker(start, finelog):
    finelog.write(a_day())
    screen = start(finelog.url)
    screen.shows("d why it died")
    text = screen.press("d").shows("FAILED", ERROR, "Failures (")
    assert text.startswith(" abscope  /ana/broken ")
    screen.press("Enter").shows("Failures ›", "/app/steps.py")
    screen.press("x").shows("open alone")


def test_a_dead_job_opens_from_the_command_line_and_is_remembered(start, old_finelog):
    old_finelog.write(a_day())
    screen = start("triage", "--source", old_finelog.url, "job:/ana/broken")
    screen.shows("FAILED", ERROR)
    screen.press("Space").selects("✓")
    screen.press("H").selects("/ana/broken")
    screen.press("Enter").shows(ERROR, "✓")


def running_job(seconds_ago):
    """20 of 40 shards are done, a quarter slower, and the last row is this old."""
    rows = Rows(now=datetime.now(UTC).replace(tzinfo=None) - timedelta(hours=2))
    rows.add_stage(begin(rows, "/ana/main", "score", 40), MAP, [100] * 40)
    rows.now = datetime.now(UTC).replace(tzinfo=None) - timedelta(seconds=seconds_ago + 60)
    run = begin(rows, "/ana/change", "score", 40)
    rows.add_attempt(run, MAP, 0, 30, status="FAILED")
    for shard in range(20):
        rows.now += timedelta(seconds=2.9)
        rows.add_attempt(run, MAP, shard, 125, peak=300 * MIB)
    return rows, run


def test_meters_follow_a_running_job(start, finelog):
    rows, run = running_job(0)
    finelog.write(rows)
    screen = start(finelog.url, "--refresh", "0.2")
    screen.shows("s compares with /ana/main")
    text = screen.press("s").shows("A /ana/main → B /ana/change", "live", "20 of 40 shards", "left")
    assert re.search(r"CPU +\[.*\] \+25.0% \(.* to .*\)", text), text
    assert re.search(r"memory +\[.*│.*\] 300 MiB.*200 MiB", text) and "retries  1" in text, text
    bar = re.search(r"progress \[(.*)\]", text)[1]
    assert bar.count("■") == pytest.approx(len(bar) / 2, abs=1)
    for shard in range(20, 40):
        rows.add_attempt(run, MAP, shard, 125, peak=300 * MIB)
    rows.add_stage_row(run, MAP, 5000, items=4000, bytes_processed=40000, total_shards=40)
    finelog.write(rows)
    assert "live" not in screen.shows("REGRESSION", without="progress")


def test_a_silent_job_does_not_read_live(start, old_finelog):
    old_finelog.write(running_job(200)[0])
    screen = start("--source", old_finelog.url, "job:/ana/main", "job:/ana/change")
    title = screen.shows("Stages", " row").splitlines()[0]
    assert "silent" in title and "live" not in title


def test_enter_goes_down_every_level_and_passes_those_with_one_member(start, tmp_path):
    rows = Rows()
    add_job(rows, "/ana/main", 5)
    add_job(rows, "/ana/change", 3, cpu=15)
    screen = start("--source", rows.export(tmp_path / "rows"), "job:/ana/main", "job:/ana/change")
    screen.selects("tokenize")
    screen.send("ftokenize\r\r\r").shows("› executions", "2 rows")
    screen.press("Enter").shows("› shards")
    screen.press("Enter").shows("› runs", "2 rows")
    screen.press("Enter").shows("› shard ", "Attempts")
    screen.press("Escape", "Escape", "Escape").shows("› executions", "2 rows")
    screen.send("1fdedup\r\r\r").shows("› shards", "8 rows", without="executions")
    screen.press("Escape").shows("Why", without="› shards")


def test_a_job_of_several_pipelines_is_walked_from_its_total_by_name(start, tmp_path):
    rows = Cluster()
    for job, dear in (("/u/main", 10), ("/u/change", 30)):
        rows.finish(job, "dedup")
        rows.finish(job, "norm")
        run = rows.finish(job, "norm", cpu=dear, items=200)
    folder = rows.export(tmp_path / "rows")
    screen = start("--source", folder, "job:/u/main", "job:/u/change")
    screen.shows("REGRESSION")
    screen.press("End", "Enter").shows("Stages › total", "Enter pipelines")
    screen.press("Enter").shows("total › pipelines", "Enter stages")
    screen.press("Enter").shows("total › norm › stages", "Enter executions")
    screen.press("Enter").shows(f"norm › {MAP} › executions", "Enter shards")
    screen.press("Enter").shows("› shards", "Enter runs")
    screen.press("Enter").shows("› shard 0 › runs", f"shard 0 of {run} (/u/change)")
