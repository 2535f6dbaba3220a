"""`./dev serve`."""

import contextlib
import itertools
import signal
import subprocess
import sys
import time

import pytest

from support.finelog_recording import recorded_rows, recorded_trials
from support.finelog_rpc import FinelogClient
from support.program import ROOT

REPLAY = [sys.executable, "-m", "support.replay"]


@contextlib.contextmanager
def replaying(*flags):
    """Yields the process, and the arguments of the comparison that it suggests."""
    command = [*REPLAY, *flags]
    with subprocess.Popen(
        command, cwd=ROOT / "tests", stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, next(line for line in process.stdout if "--source" in line).split()[1:]
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_starts_with_a_finished_baseline_and_a_live_treatment(abscope):
    with replaying("--speed", "0.1") as (_, arguments):
        stage = abscope.compare(*arguments)["stages"][0]
    assert stage["verdict"] == "running"
    assert stage["cpu_baseline"] > 0
    assert "cannot connect" in abscope.error("report", *arguments)


def test_replays_every_row_at_the_pace_asked_for():
    rows, speed, started = recorded_rows(), 400, time.time()
    with replaying("--speed", str(speed)) as (process, arguments):
        assert any("Every run has been replayed" in line for line in process.stdout)
        client = FinelogClient(arguments[1])
        workers = client.query('SELECT * FROM "zephyr.worker"').to_pylist()
        (newest,) = client.query("SELECT max(epoch_ms) FROM log").column(0).to_pylist()
        assert len(client.query("SELECT key FROM log")) == len(rows.log)
        assert len(client.query('SELECT ts FROM "zephyr.shuffle"')) == len(rows.shuffle) > 0
    assert started < newest / 1000 <= time.time()
    assert len(workers) == len(rows.worker)
    for run in ",".join(itertools.chain(*recorded_trials().values())).split(","):
        replayed, recorded = (
            [row["ts"].timestamp() for row in table if row["execution_id"] == run]
            for table in (workers, rows.worker)
        )
        span = (max(recorded) - min(recorded)) / speed
        assert max(replayed) - min(replayed) == pytest.approx(span, abs=0.002)


def test_a_port_that_is_taken_is_explained(old_finelog):
    command = [*REPLAY, "--port", str(old_finelog.port)]
    result = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "in use" in result.stderr and "Traceback" not in result.stderr
