"""From the total down to a shard's attempts, and the pairing of executions behind that."""

import random
import shlex

import pytest

from support.stages import STEADY, A, B, run_id, scaled
from support.synthetic import MAP, REDUCE

ARMS = {"baseline": "job:/u/a", "treatment": "job:/u/b"}


def add_job(bench, job, first, inputs, name="norm"):
    """An execution for each (shards, items a shard, CPU a shard), in that order. Gives the ids."""
    ids = [run_id(first + n, name) for n in range(len(inputs))]
    for run, (shards, items, cpu) in zip(ids, inputs, strict=True):
        bench.add_execution(run, job, shards=shards)
        bench.add_stage(run, MAP, [cpu] * shards, items=items)
        bench.add_stage(run, REDUCE, [cpu] * shards, items=1)
    return ids


def under(bench, *rows, arms=("job:/u/a", "job:/u/b"), pane=None):
    flags = [word for row in rows for word in ("--under", row)]
    report = bench.abscope.report(
        *bench.source(), *flags, *(("--pane", pane) if pane else ()), *arms
    )
    assert bench.abscope.report(*shlex.split(report["command"])[2:]) == report
    return report["pane" if pane else "table"]


@pytest.mark.parametrize(
    "inputs",
    [
        [(4 + n, 100, 3.0**n) for n in range(6)],
        [(4, 100 + n, 3.0**n) for n in range(6)],
        [(4, 100, 3.0**n) for n in range(6)],
    ],
    ids=["by shards", "by items", "by rank"],
)
def test_executions_pair_by_what_they_read_in_any_order(bench, inputs):
    order = random.Random(1).sample(range(6), 6)
    before = add_job(bench, "/u/a", 0, inputs)
    after = add_job(bench, "/u/b", 100, [inputs[n] for n in order])
    assert bench.compare(**ARMS)["verdict"] == "pass"
    for stage in (MAP, REDUCE):
        rows = under(bench, f"stage/norm/{stage}")
        pairs = {row["execution_id"]: row["execution_id_baseline"] for row in rows}
        assert pairs == {run: before[n] for run, n in zip(after, order, strict=True)}


def test_executions_still_pair_when_the_change_drops_a_few_items(bench):
    before = add_job(bench, "/u/a", 0, [(4, 1000, 1), (4, 5000, 5), (4, 9000, 9)])
    after = add_job(bench, "/u/b", 100, [(4, 8990, 9), (4, 999, 1), (4, 4995, 5)])
    rows = under(bench, f"stage/norm/{MAP}")
    pairs = {row["execution_id_baseline"]: row["execution_id"] for row in rows}
    assert [pairs[run] for run in before] == [after[1], after[2], after[0]]


@pytest.mark.parametrize("sign", [1, -1])
def test_executions_are_ranked_by_what_they_add_to_the_change(bench, sign):
    add_job(bench, "/u/a", 0, [(4, 100, 1), (5, 100, 20), (6, 100, 10)])
    after = add_job(
        bench, "/u/b", 100, [(4, 100, 1 + sign * 0.9), (5, 100, 20 + sign * 4), (6, 100, 10)]
    )
    rows = under(bench, f"stage/norm/{MAP}")
    assert [row["execution_id"] for row in rows] == [after[1], after[0], after[2]]
    assert [row["cpu_delta"] for row in rows] == pytest.approx([20 * sign, 3.6 * sign, 0])
    whole = bench.compare(**ARMS)["stages"][0]["cpu_pct"]
    assert sum(row["adds_pct"] for row in rows) == pytest.approx(whole)


def test_each_level_leads_to_the_next(bench):
    for job, first, dear in (("/u/a", 0, 5), ("/u/b", 100, 9)):
        add_job(bench, job, first, [(4, 100, 5)], name="dedup")
        runs = add_job(bench, job, first + 10, [(4, 100, 5), (6, 100, dear)])
    path = ["total"]
    for key, first in (("name", "norm"), ("name", MAP), ("execution_id", runs[1])):
        assert under(bench, *path)[0][key] == first
        path.append(first)
    shards = under(bench, *path)
    assert [(row["cpu_baseline"], row["cpu_treatment"], row["cpu_delta"]) for row in shards] == [
        (5, 9, 4)
    ] * 6
    assert [(row["arm"], row["cpu"]) for row in under(bench, *path, "shard 2")] == [
        ("B", 9),
        ("A", 5),
    ]
    pane = under(bench, *path, "shard 2", pane=f"shard 2 of {MAP} in {runs[1]} (B1)")
    assert {"Attempts", "Memory over time"} <= {block["title"] for block in pane["blocks"]}


def test_levels_of_one_are_skipped_and_the_shard_that_moved_is_first(bench):
    bench.add_stage(A, MAP, STEADY)
    bench.add_stage(B, MAP, [*STEADY[:5], 12.0, *STEADY[6:]])
    first = under(bench, "total", arms=(A, B))[0]
    assert (first["shard"], first["cpu_delta"]) == (5, pytest.approx(2.2))


def test_shards_of_another_split_get_no_difference(bench):
    bench.add_stage(A, MAP, STEADY)
    bench.add_stage(B, MAP, scaled(2)[:4], items=200)
    assert all(row.get("cpu_delta") is None for row in under(bench, MAP, arms=(A, B)))
