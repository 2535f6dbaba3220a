"""One real Zephyr job: fingerprints seeded synthetic documents, then keeps one per bucket.

Usage: zephyr_job.py FINELOG_URL JOB VARIANT SCRATCH
"""

import hashlib
import logging
import os
import random
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import zephyr.coordinator
from fray.local_backend import LocalClient
from fray.types import ResourceConfig
from iris.cluster.client.job_info import JobInfo
from iris.cluster.types import JobName
from zephyr.context import ZephyrContext
from zephyr.dataset import Dataset
from zephyr.runners import SubprocessRunner
from zephyr.stats import StatsConfig

SHARDS = 12
BUCKETS = 600
BAD_BUCKET = 404
RETRIED_SHARD = 5
MIB = 1 << 20


@dataclass(frozen=True)
class Variant:
    map_rounds: int = 5000
    reduce_rounds: int = 3000
    table_mib: int = 0
    fault: str = ""


VARIANTS = {
    "baseline": Variant(),
    "gain": Variant(map_rounds=1500),
    "regression": Variant(reduce_rounds=8000),
    "tradeoff": Variant(map_rounds=1000, table_mib=180),
    "retry": Variant(fault="retry"),
    "shard-error": Variant(fault="shard-error"),
    "out-of-memory": Variant(fault="out-of-memory"),
}

# Outlives the shard's function, so that the final memory sample sees it.
held_memory: list[bytes] = []


def digest(text: str, rounds: int) -> str:
    return hashlib.pbkdf2_hmac("sha256", text.encode(), b"demo", rounds).hex()


def fingerprint(variant: Variant, scratch: str, shard: int) -> Iterator[dict]:
    marker = Path(scratch, "failed-once")
    if variant.fault == "retry" and shard == RETRIED_SHARD and not marker.exists():
        marker.touch()
        raise ConnectionResetError("the document store closed the connection")
    held_memory.append(b"x" * (variant.table_mib * MIB))
    rng = random.Random(shard)
    for _ in range(rng.randint(450, 750)):
        yield {
            "bucket": rng.randrange(BUCKETS),
            "print": digest(str(rng.random()), variant.map_rounds),
        }


def grow_until_killed() -> None:
    """Imitates the kernel's OOM killer without exhausting the machine."""
    for _ in range(17):
        held_memory.append(b"x" * (80 * MIB))
        time.sleep(1)
    os.kill(os.getpid(), signal.SIGKILL)


def keep_one(variant: Variant, bucket: int, documents: Iterator[dict]) -> dict:
    if bucket == BAD_BUCKET and variant.fault == "shard-error":
        raise ValueError(f"bucket {bucket} holds a fingerprint of the wrong length")
    if bucket == BAD_BUCKET and variant.fault == "out-of-memory":
        grow_until_killed()
    return {
        "bucket": bucket,
        "keep": min(digest(d["print"], variant.reduce_rounds) for d in documents),
    }


def open_context(url: str, job: str, scratch: str, name: str) -> ZephyrContext:
    logging.basicConfig(level=logging.INFO, format="%(levelname).1s %(name)s %(message)s")
    # Outside Iris a job has no name.
    zephyr.coordinator.get_job_info = lambda: JobInfo(task_id=JobName.from_wire(f"{job}/0"))
    return ZephyrContext(
        client=LocalClient(),
        max_workers=1,
        resources=ResourceConfig(cpu=1, ram="2g"),
        chunk_storage_prefix=f"{scratch}/chunks",
        name=name,
        max_execution_retries=0,
        stage_runner_factory=SubprocessRunner,
        stats_config=StatsConfig(url),
    )


def main(url: str, job: str, variant_name: str, scratch: str) -> None:
    variant = VARIANTS[variant_name]
    open_context(url, job, scratch, "dedup").execute(
        Dataset.from_list(list(range(SHARDS)))
        .flat_map(partial(fingerprint, variant, scratch))
        .group_by(lambda document: document["bucket"], reducer=partial(keep_one, variant))
        .write_jsonl(f"{scratch}/out/{{shard:05d}}.jsonl")
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
