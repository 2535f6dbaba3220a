"""Requests that a report and a refresh make, for synthetic jobs of many executions."""

import argparse
import contextlib
import os
import tempfile
from pathlib import Path

from bench.measure import measure
from support.finelog_cases import COMMAND_ENV, OpenSource, through
from support.finelog_jobs import Cluster
from support.finelog_process import FinelogServer, newest_release
from support.finelog_proxy import Proxy
from support.program import PROGRAM

EXECUTIONS, FAILURES, SHARDS, EARLIER_JOBS = 231, 56, 8, 6
ARMS = ("job:/u/main", "job:/u/change")


def fill(server: FinelogServer, scale: int) -> None:
    rows = Cluster()
    for index in range(EARLIER_JOBS):
        rows.add_job(f"/u/earlier-{index}", EXECUTIONS * scale, shards=SHARDS)
        # Of so large a job, only the stage rows of its history are read.
        if scale > 1:
            rows.worker.clear()
            rows.shuffle.clear()
    rows.add_job("/u/main", EXECUTIONS * scale, shards=SHARDS)
    rows.add_job("/u/change", EXECUTIONS * scale, FAILURES * scale, SHARDS)
    server.write(rows)


def count_at(scale: int) -> None:
    print(
        f"{EXECUTIONS * scale:,} executions an arm, {FAILURES * scale} of them failed", flush=True
    )
    with (
        tempfile.TemporaryDirectory() as store,
        FinelogServer(newest_release(), Path(store)) as server,
        Proxy(server.url) as proxy,
    ):
        fill(server, scale)
        for name, flags in (("HTTP", ("--source", proxy.url)), ("command", through(proxy))):
            proxy.requests.clear()
            cost = measure([PROGRAM, "report", *flags, *ARMS], runs=1)
            print(
                f"  {name:10}{len(proxy.requests):3} requests {cost.wall:6.2f} s wall", flush=True
            )
        with contextlib.closing(OpenSource(proxy.url, Path(store))) as source:
            source("load", *ARMS)
            proxy.requests.clear()
            source("load", *ARMS)
        print(f"  {'refresh':10}{len(proxy.requests):3} request", flush=True)


def run(_options: argparse.Namespace) -> None:
    print(f"Against the {newest_release()} finelog server.")
    print("Targets: at most 12 requests for a report, and one for a refresh with nothing new.")
    os.environ.update(COMMAND_ENV)
    for scale in (1, 10):
        count_at(scale)
