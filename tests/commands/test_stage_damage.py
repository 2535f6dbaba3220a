"""Whatever befalls a regressed treatment, no pass is silent about it. Rows are synthetic."""

import random
import re

import pytest

from support.stages import run_id, scaled
from support.synthetic import MAP, REDUCE

PLANS = [
    [MAP, REDUCE],
    ["stage0-Map → Write"],
    ["stage0-Map → Fold", "stage2-Fold"],
    [MAP, "stage1-Reduce → Scatter", "stage2-Reduce → Write"],
]
ADMISSION = re.compile(r"removed|fewer executions|stopped execution")
TABLES = ("stage", "worker", "execution")


def build(bench, rng):
    """Returns the arms, and an execution and stage of the treatment that cost three times more."""
    is_named, trials = rng.random() < 0.5, rng.choice([1, 1, 2])
    pipelines = [(rng.randrange(4), rng.choice([4, 8])) for _ in range(rng.randint(1, 3))]
    slow_pipeline = rng.randrange(len(pipelines))
    slow_stage = rng.choice(PLANS[pipelines[slow_pipeline][0]])
    arms, number = [], 0
    for arm in "ab":
        jobs = [f"/u/{arm}{trial}" for trial in range(trials)]
        arms.append([[] for _ in jobs])
        for job, runs in zip(jobs, arms[-1], strict=True):
            for index, (plan, shards) in enumerate(pipelines):
                run = run_id(number := number + 1, f"step{plan}" if is_named else "")
                runs.append(run)
                bench.add_execution(run, job, PLANS[plan], shards)
                for name in PLANS[plan]:
                    factor = 3 if (arm, index, name) == ("b", slow_pipeline, slow_stage) else 1
                    items = 100 if name.endswith("Scatter") else 1
                    bench.add_stage(run, name, scaled(factor)[:shards], items=items)
    return arms, arms[1][-1][slow_pipeline], slow_stage


def drop(bench, is_lost, tables=TABLES):
    for table in tables:
        setattr(bench, table, [row for row in getattr(bench, table) if not is_lost(row)])


def damage(bench, rng, treatment, run, name):
    def is_hit(row):
        return (row["execution_id"], row.get("stage_name")) == (run, name)

    own = [row for row in bench.stage + bench.worker if row["execution_id"] in treatment]
    moment = rng.choice(own)["ts"]
    kind = rng.choice(["cut", "expire", "stage", "execution", "rows", "scatter", "fail"])
    if kind == "cut":
        drop(bench, lambda row: row["execution_id"] in treatment and row["ts"] > moment)
    elif kind == "expire":
        drop(bench, lambda row: row["execution_id"] in treatment and row["ts"] < moment)
    elif kind == "stage":
        drop(bench, is_hit)
    elif kind == "execution":
        drop(bench, lambda row: row["execution_id"] == run)
    elif kind == "rows":
        drop(bench, lambda row: row["execution_id"] == run, ("stage", "worker"))
    elif kind == "scatter":
        drop(bench, lambda row: row["execution_id"] in treatment and rng.random() < 0.3)
    else:
        (row,) = filter(is_hit, bench.stage)
        row |= {"status": "FAILED", "cpu_time_total": 1.0}
        drop(bench, lambda other: other["execution_id"] == run and other["ts"] > row["ts"])
    return kind


@pytest.mark.parametrize("seed", range(200))
def test_damage_never_gives_a_silent_pass(bench, abscope, seed):
    rng = random.Random(seed)
    arms, run, name = build(bench, rng)

    def compare():
        """Names the executions that still have rows, as a search of the source would."""
        known = {row["execution_id"] for table in TABLES for row in getattr(bench, table)}
        trials = [[",".join(r for r in runs if r in known) for runs in arm] for arm in arms]
        if not all(trials[1]):
            return None
        for table in TABLES:
            (abscope.folder / "rows" / f"{table}.csv").unlink(missing_ok=True)
        return abscope("report", *bench.source(), *map("+".join, trials))

    assert compare().returncode in (1, 3)
    kind = damage(bench, rng, {run for runs in arms[1] for run in runs}, run, name)
    if rng.random() < 0.5:
        bench.execution.clear()
    if rng.random() < 0.3:
        bench.worker.clear()
    result = compare()
    if result and result.returncode == 0:
        assert kind != "fail"
        assert ADMISSION.search(" ".join(result.stdout.split("\n\n")[:2])), (kind, result.stdout)
