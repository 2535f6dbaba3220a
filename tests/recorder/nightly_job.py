"""One real Zephyr job of many executions: cleans each of 16 synthetic sources, then counts words.

Usage: nightly_job.py FINELOG_URL JOB VARIANT SCRATCH
"""

import logging
import random
import sys
from collections.abc import Iterator
from functools import partial

from zephyr.dataset import Dataset
from zephyr.stage_io import ZephyrWorkerError
from zephyr_job import digest, open_context

SOURCES = 16
ROUNDS = 2500
DEARER_SOURCE = 6
BROKEN_SOURCES = (2, 5, 9, 11, 14)
WORDS = 300


def clean(is_changed: bool, source: int, shard: int) -> Iterator[dict]:
    rng = random.Random(source * 100 + shard)
    rounds = ROUNDS * 4 if is_changed and source == DEARER_SOURCE else ROUNDS
    for number in range(300 + 20 * source):
        if is_changed and source in BROKEN_SOURCES and shard == 1 and number == 200 + source:
            raise UnicodeError(f"document {source * 1000 + number} has no valid encoding")
        yield {"print": digest(str(rng.random()), rounds)}


def words(shard: int) -> Iterator[dict]:
    """Most of them are one word, so that one reducer gets most of the rows."""
    rng = random.Random(shard)
    for _ in range(3000):
        yield {"word": rng.randrange(WORDS) if rng.random() < 0.2 else 0}


def count(is_changed: bool, word: int, rows: Iterator[dict]) -> dict:
    rounds = 900 if is_changed else 300
    return {"word": word, "count": len([digest(str(row), rounds) for row in rows])}


def main(url: str, job: str, variant: str, scratch: str) -> None:
    is_changed = variant == "nightly-broken"
    with open_context(url, job, scratch, "nightly") as context:
        for source in range(SOURCES):
            shards = Dataset.from_list(list(range(2 + source % 3)))
            cleaned = shards.flat_map(partial(clean, is_changed, source))
            output = f"{scratch}/clean/{source}/{{shard:05d}}.jsonl"
            try:
                context.execute(cleaned.write_jsonl(output), name="clean")
            except ZephyrWorkerError:
                logging.error("source %d failed; going on with the next", source)
        counted = (
            Dataset.from_list(list(range(6)))
            .flat_map(words)
            .group_by(lambda row: row["word"], reducer=partial(count, is_changed))
        )
        context.execute(counted.write_jsonl(f"{scratch}/count/{{shard:05d}}.jsonl"), name="count")


if __name__ == "__main__":
    main(*sys.argv[1:])
