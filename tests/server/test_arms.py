"""Finding executions on the real server: ids, their starts and ends, and jobs."""

import re
from datetime import UTC, datetime

import pytest

from support.finelog_cases import CPUS, A, B, C, add_run, map_change, two_runs
from support.synthetic import MAP, Rows


def test_a_unique_prefix_or_suffix_selects_an_execution(finelog, abscope):
    finelog.write(two_runs())
    assert map_change(abscope.compare("--source", finelog.url, "20260715-050000-a", "bbb")) == -0.5


def test_an_exact_id_wins_over_longer_ones(finelog, abscope):
    rows = two_runs()
    add_run(rows, f"dedup-{B}", factor=3)
    finelog.write(rows)
    assert map_change(abscope.compare("--source", finelog.url, A, B)) == -0.5


def test_an_ambiguous_text_is_refused(finelog, abscope):
    finelog.write(two_runs())
    line = abscope.error("report", "--source", finelog.url, A, "20260715")
    assert A in line and B in line


def test_an_unknown_id_suggests_the_nearest(finelog, abscope):
    finelog.write(two_runs())
    assert B in abscope.error("report", "--source", finelog.url, A, B[:-1] + "0")


@pytest.mark.parametrize("is_recent", [True, False])
def test_a_suffix_finds_a_run_that_has_only_worker_rows(finelog, abscope, is_recent):
    rows = two_runs()
    rows.now = datetime.now(UTC).replace(tzinfo=None) if is_recent else datetime(2020, 1, 1)
    rows.add_attempt(C, MAP, 0, 1, status="RUNNING")
    finelog.write(rows)
    stages = abscope.compare("--source", finelog.url, A, "cccc")["stages"]
    verdicts = {row["stage"]: row["verdict"] for row in stages}
    assert verdicts[MAP] == ("running" if is_recent else "stopped")


def test_ids_and_jobs_stay_text_in_sql(finelog, abscope):
    texts = ["it's", "x') OR ('1' < '2", "back\\", "a\\'b''c", "100%", "a_c", '"; -- é→']
    rows = two_runs()
    for decoy in ("100 percent-run", "abc-run", "back-run"):
        add_run(rows, decoy, f"/{decoy}", factor=9)
    for text in texts:
        add_run(rows, f"{text}-run-{text}", f"/{text}", factor=2)
    finelog.write(rows)
    forms = ("{0}-run-{0}", "{0}-r", "n-{0}", "job:/{0}")
    arms = [form.format(text).replace("\\", "\\\\") for text in texts for form in forms]
    comparisons = abscope.report("--source", finelog.url, A, *arms)["comparisons"]
    assert [map_change(comparison) for comparison in comparisons] == [1] * len(arms)


def test_a_job_is_a_root_or_a_coordinator(finelog, abscope):
    rows = two_runs()
    add_run(rows, C, "/user/after", factor=1.5)
    add_run(rows, "20260715-050000-dddddddd", "/user/afterwards", factor=9)
    finelog.write(rows)
    arms = ("job:/user/before/coord", "job:/user/after/")
    assert map_change(abscope.compare("--source", finelog.url, *arms)) == 1


@pytest.mark.parametrize("has_execution_table", [True, False])
def test_a_job_without_execution_rows_is_found_in_its_log(finelog, abscope, has_execution_table):
    rows = Rows()
    add_run(rows, "other", "/user/other" if has_execution_table else None)
    for run in (f"dedup-{A}", f"dedup-{B}", f"dedup-{C}"):
        add_run(rows, run)
    rows.add_log("/user/a_%", f"Starting zephyr pipeline: dedup-{A}\n[dedup-{A}] 3 in-flight", 2)
    rows.add_log("/user/a_%2", f"no id here\nexecution_id=dedup-{B}, and then dedup-{C}.", 2)
    finelog.write(rows)
    comparison = abscope.compare("--source", finelog.url, "job:/user/a_%", "job:/user/a_%2")
    assert comparison["total"]["cpu_baseline"] == 2 * sum(CPUS)
    assert comparison["total"]["cpu_treatment"] == 4 * sum(CPUS)


def test_a_logs_ids_are_checked_against_the_tables(finelog, abscope):
    rows = two_runs()
    rows.add_log("/user/old", f"started zephyr-dedup-{B}-coord\nexecution_id={C}", 2)
    finelog.write(rows)
    comparison = abscope.compare("--source", finelog.url, A, "job:/user/old")
    assert comparison["total"]["cpu_treatment"] == 1.5 * sum(CPUS)
    assert comparison["verdict"] == "inconclusive"
    assert [note for note in comparison["notes"] if "no rows" in note][0].endswith(f"rows for {C}")


def test_an_unknown_job_is_named(finelog, abscope):
    finelog.write(two_runs())
    assert "/user/never" in abscope.error("report", "--source", finelog.url, A, "job:/user/never")


def test_a_coordinator_outside_its_root_and_a_row_from_a_wrong_clock_are_found(finelog, abscope):
    rows = two_runs()
    rows.execution[1] |= {"coordinator_job_id": "/elsewhere", "ts": datetime(2020, 1, 1)}
    finelog.write(rows)
    assert map_change(abscope.compare("--source", finelog.url, A, "job:/elsewhere")) == -0.5
    assert "/user/after" in abscope("runs", finelog.url, status=0).stdout


def test_every_query_is_filtered_on_an_id_a_job_or_a_time(proxy, old_finelog, abscope):
    rows = Rows()
    rows.add_attempt(C, MAP, 0, 1, status="FAILED")
    old_finelog.write(rows)
    abscope("runs", proxy.url, status=0)
    abscope.report("--source", proxy.url, "job:/user/before", "bbbb", C)
    scans = [
        scan
        for request in proxy.requests
        for scan in re.findall(r'FROM (?:log|"[\w.]+")(.*?)(?=FROM|$)', request.sql)
    ]
    bounded = (
        r" WHERE (\(*(prefix\(|ends_with\()?(execution_id|root_job_id|task_id|key)"
        r"|(.* AND )?\(*(ts|epoch_ms|timestamp_ms) >=)"
    )
    assert len(scans) > 20
    assert [scan for scan in scans if not re.match(bounded, scan)] == []


def test_whole_ids_and_jobs_are_found_by_a_tables_key_or_in_bounded_time(
    proxy, old_finelog, abscope
):
    rows = Rows()
    rows.add_attempt(C, MAP, 0, 1, status="FAILED")
    old_finelog.write(rows)
    abscope("runs", proxy.url, status=0)
    abscope.report("--source", proxy.url, "job:/user/before", "job:/user/after/coord", B, C)
    scans = [
        scan
        for request in proxy.requests
        for scan in re.findall(r'FROM (log|"[\w.]+") ?(.*?)(?=FROM|$)', request.sql)
    ]
    keys = {"log": "key", '"zephyr.execution"': "root_job_id", '"iris.task_event"': "task_id"}

    def is_bounded(table, rest):
        by_key = re.match(rf"WHERE \(*(prefix\()?{keys.get(table, 'execution_id')}\b", rest)
        return by_key or re.search(r"(WHERE|AND) \(*(ts|epoch_ms|timestamp_ms) (>=|<) ", rest)

    assert len(scans) > 20
    assert [scan for scan in scans if not is_bounded(*scan)] == []
