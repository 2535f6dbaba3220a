"""`finelog:NAME`, which runs the user's own command."""

import shlex

import pytest

from support.finelog_cases import COMMAND_ENV, A, B, C, through, two_runs, without
from support.synthetic import MAP


def test_gives_what_http_gives(finelog, abscope):
    rows = two_runs()
    rows.add_attempt(C, MAP, 0, float("nan"), status="FAILED")
    rows.add_attempt(C, MAP, 0, 2, status="FAILED")
    rows.add_log("/user/$(it's)", f"[{C}] shard 0 has failed 3 times: killed by SIGKILL")
    rows.add_stage_row(C, MAP, 0, status="FAILED")
    rows.execution.clear()
    without("attempt_id", rows.worker)
    finelog.write(rows)
    arms = (A, "job:/user/$(it's)")
    comparison = abscope.compare(*through(finelog), *arms, env=COMMAND_ENV)
    assert comparison == abscope.compare("--source", finelog.url, *arms)
    assert comparison["failures"][0]["cause"] == "memory"


def test_a_result_past_its_row_limit_is_split(old_finelog, abscope):
    old_finelog.write(two_runs())
    comparison = abscope.compare(*through(old_finelog, max_rows=15), A, B, env=COMMAND_ENV)
    assert comparison == abscope.compare("--source", old_finelog.url, A, B)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'Error: log in first' >&2; echo >&2; exit 1", "status 1: Error: log in first"),
        ("echo 'a | b'", "printed no JSON rows"),
        ("printf '[\\n{\"a\": 1},\\n'", "cut short or damaged"),
        ("echo '[note]'; echo '[{\"a\": 1}, 2]'", "not a list of rows"),
    ],
)
def test_a_command_that_fails_is_explained(abscope, script, cause):
    command = shlex.join(["sh", "-c", script])
    line = abscope.error("runs", "finelog:marin", "--finelog-command", command)
    assert "finelog marin" in line and cause in line


def test_a_command_that_hangs_is_stopped(abscope):
    flags = ("--finelog-command", "sh -c 'sleep 600'", "--timeout", "0.2")
    assert "did not finish within 0.2 s" in abscope.error("runs", "finelog:marin", *flags)


@pytest.mark.parametrize("knows_the_flag", [True, False])
def test_the_timeout_is_passed_on_to_a_release_that_takes_it(old_finelog, abscope, knows_the_flag):
    old_finelog.write(two_runs())
    *flags, command = through(old_finelog)
    refusal = "echo 'Error: No such option: --timeout' >&2; exit 2"
    answer = ":" if knows_the_flag else refusal
    script = f'case $5 in --timeout) echo "$6" >>given; {answer};; esac; exec {command} "$@"'
    wrapper = shlex.join(["sh", "-c", script, "finelog"])
    assert A in abscope("runs", *flags, wrapper, "--timeout=90.5", env=COMMAND_ENV, status=0).stdout
    given = (abscope.folder / "given").read_text().split()
    assert set(given) == {"90.5"} and (len(given) > 1) == knows_the_flag


def test_the_default_command_is_finelog(abscope):
    line = abscope.error("runs", "finelog:marin", env={"PATH": str(abscope.folder)})
    assert "cannot run finelog" in line


@pytest.mark.parametrize("source", ["finelog:", "finelog:--help"])
def test_a_name_cannot_be_empty_or_a_flag(abscope, source):
    assert "needs a deployment's name" in abscope.error("runs", source, "--finelog-command", "true")
