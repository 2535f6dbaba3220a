"""Replays the demo's recorded rows into a real finelog server on loopback.

Two nightly jobs of many executions, one of which died, are there at the start, and the baseline has
just finished. The other runs then arrive one after another, at their real pace.
"""

import argparse
import contextlib
import signal
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from support.finelog_process import FinelogServer, newest_release
from support.finelog_recording import TABLES, recorded_rows, recorded_trials
from support.synthetic import Rows

BASELINE = "baseline"
SECONDS_BETWEEN_RUNS = 2.0
SECONDS_BETWEEN_WRITES = 0.2
EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Event:
    time: float
    table: str
    row: dict

    def row_at(self, moment: float) -> dict:
        milliseconds = round(moment * 1000)
        if self.table == "log":
            return self.row | {"epoch_ms": milliseconds}
        return self.row | {"ts": EPOCH + timedelta(milliseconds=milliseconds)}


def events_of(rows: Rows, trial: str) -> list[Event]:
    """A trial is the ids of a job's executions, with commas between them."""
    ids = trial.split(",")
    (job,) = {row["root_job_id"] for row in rows.execution if row["execution_id"] in ids}
    events = [
        Event(row["ts"].replace(tzinfo=UTC).timestamp(), table, row)
        for table in TABLES
        for row in getattr(rows, table)
        if row.get("execution_id") in ids
    ]
    lines = (row for row in rows.log if row["key"].startswith(f"{job}/"))
    events += [Event(row["epoch_ms"] / 1000, "log", row) for row in lines]
    return sorted(events, key=lambda event: event.time)


def schedule(rows: Rows, past: list[str], future: list[str]) -> list[Event]:
    """Lays the jobs end to end. Time 0 is the first live one's first worker row."""
    events, clock = [], 0.0
    for trial in past + future:
        own = events_of(rows, trial)
        events += [Event(clock + e.time - own[0].time, e.table, e.row) for e in own]
        clock = events[-1].time + SECONDS_BETWEEN_RUNS
    now = next(e.time for e in events if e.table == "worker" and e.row["execution_id"] == future[0])
    return [Event(e.time - now, e.table, e.row) for e in events]


class Replay:
    def __init__(self, server: FinelogServer, events: list[Event], speed: float) -> None:
        self.server = server
        self.waiting = events
        self.speed = speed
        self.start = time.time()

    def write_due_rows(self) -> None:
        reached = (time.time() - self.start) * self.speed
        due = [event for event in self.waiting if event.time <= reached]
        self.waiting = self.waiting[len(due) :]
        for table in TABLES:
            rows = [e.row_at(self.start + e.time / self.speed) for e in due if e.table == table]
            self.server.client.write(table, rows)


def serve(server: FinelogServer, speed: float) -> None:
    trials = recorded_trials()
    past = trials.pop(BASELINE)
    nightly = trials.pop("nightly") + trials.pop("nightly-broken")
    # A trial of each run first, so that every kind of result comes soon.
    future = [ids[n] for n in range(len(past)) for ids in trials.values() if n < len(ids)]
    replay = Replay(server, schedule(recorded_rows(), nightly + past, future), speed)
    replay.write_due_rows()
    arms = f"{BASELINE}={'+'.join(past)} {next(iter(trials))}={future[0]}"
    print(f"finelog is serving recorded runs at {server.url}; Ctrl-C stops it.")
    print("In another terminal, with ./dev run in place of abscope if need be:\n")
    print(f"  abscope {server.url}")
    print(f"  abscope --source {server.url} {arms}\n", flush=True)
    while replay.waiting:
        time.sleep(SECONDS_BETWEEN_WRITES)
        replay.write_due_rows()
    print("Every run has been replayed.", flush=True)
    signal.pause()


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev serve", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--speed", type=float, default=1, help="2 is twice the real pace")
    options = parser.parse_args()
    if not 0 < options.speed <= 1000:
        parser.error("--speed must be above 0, and at most 1000")
    if not 0 <= options.port < 65536:
        parser.error("--port must be from 0 to 65535")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        with (
            contextlib.suppress(KeyboardInterrupt),
            tempfile.TemporaryDirectory() as store,
            FinelogServer(newest_release(), Path(store), options.port) as server,
        ):
            serve(server, options.speed)
    except ChildProcessError as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
