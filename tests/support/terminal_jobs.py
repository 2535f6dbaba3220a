"""Synthetic jobs of several executions, for tests of the picker and of a job's screens."""

from datetime import UTC, datetime, timedelta

from support.synthetic import MAP, Rows

ERROR = "KeyError: 'tokenizer'"
TRACEBACK = f"""Traceback (most recent call last):
  File "/app/steps.py", line 41, in tokenize
    model = MODELS[name]
{ERROR}"""


def begin(rows: Rows, job: str, pipeline: str, shards: int = 8) -> str:
    """Returns the new execution's id."""
    rows.now += timedelta(seconds=1)
    run = f"{pipeline}-{rows.now:%Y%m%d-%H%M%S}-{len(rows.execution):08x}"
    rows.add_execution(run, job, [MAP], shards)
    return run


def add_job(
    rows: Rows,
    job: str,
    hours_ago: float,
    cpu: float = 10,
    pipelines: tuple[str, ...] = ("dedup", "tokenize", "tokenize"),
    dying: str = "",
) -> None:
    """Every execution of the pipeline `dying` fails in its shard 2."""
    rows.now = datetime.now(UTC).replace(tzinfo=None) - timedelta(hours=hours_ago)
    for number, pipeline in enumerate(pipelines):
        shards = 8 + number
        run = begin(rows, job, pipeline, shards)
        if pipeline != dying:
            rows.add_stage(run, MAP, [cpu * (1 + shard / 100) for shard in range(shards)])
            continue
        for _ in range(3):
            rows.add_attempt(run, MAP, 2, 1, status="FAILED")
        rows.add_log(job, f"[{run}] Shard 2 failed 3 times (max 3), last error:\n{TRACEBACK}")
        rows.add_stage_row(run, MAP, 3, status="FAILED", total_shards=shards)


def a_day() -> Rows:
    """Newest first: a dead job, a slow one, another team's, and two submissions of one name."""
    rows = Rows()
    add_job(rows, "/ana/nightly", 30.5)
    add_job(rows, "/ana/nightly", 6.5)
    add_job(rows, "/bo/crawl", 4.5, pipelines=("fetch",))
    add_job(rows, "/ana/slower", 2.5, cpu=15)
    add_job(rows, "/ana/broken", 1.5, dying="tokenize")
    return rows
