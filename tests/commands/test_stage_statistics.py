"""Stage rule 5, held against NumPy and SciPy, and its error rates on simulated hosts."""

import csv
import re
import subprocess

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from support.program import BUILD
from support.stages import STEADY, A, B, notes, run_id, scaled, stage
from support.synthetic import MAP, REDUCE


def block_sums(cpus):
    """From trials × shards to trials × 4."""
    blocks = np.arange(cpus.shape[1]) * 4 // cpus.shape[1]
    return np.stack([cpus[:, blocks == k].sum(axis=1) for k in range(4)], axis=1)


def reference(a, b):
    """The p-value, interval and detectable change, from the block sums of each arm."""
    logs = np.log(np.vstack([a, b]))
    trials = len(logs)
    design = np.hstack([np.kron(np.eye(trials), np.ones((4, 1))), np.tile(np.eye(4), (trials, 1))])
    residuals = logs.ravel() - design @ np.linalg.lstsq(design, logs.ravel())[0]
    drift = (residuals**2).sum() / (3 * (trials - 1)) / 4
    x, y = np.log(a.sum(axis=1)), np.log(b.sum(axis=1))
    degrees = trials - 2 + 3
    variance = (x.var() * len(x) + y.var() * len(y) + 3 * drift) / degrees
    noise = stats.t(degrees, scale=np.sqrt(variance * (1 / len(x) + 1 / len(y))))
    difference = y.mean() - x.mean()
    interval = np.expm1(difference + np.array(noise.interval(0.95)))
    return 2 * noise.sf(abs(difference)), interval, np.expm1(noise.isf(0.005))


def add_trials(bench, first, stages):
    count = len(next(iter(stages.values())))
    for trial in range(count):
        for name, cpus in stages.items():
            bench.add_stage(run_id(first + trial), name, cpus[trial].tolist(), items=1)
    return "+".join(run_id(first + trial) for trial in range(count))


def assert_matches(row, a, b):
    p_value, interval, detectable = reference(a, b)
    assert row["p_value"] == approx(p_value, rel=1e-9)
    assert [row["cpu_pct_low"], row["cpu_pct_high"]] == approx(interval, rel=1e-9)
    assert f"could have detected is {max(detectable, 0.05):.1%}" in notes(row)


@pytest.mark.parametrize(("a_count", "b_count"), [(1, 1), (1, 3), (3, 3), (5, 2)])
@pytest.mark.parametrize("shards", [4, 7, 16])
def test_stages_and_their_total_match_scipy(bench, a_count, b_count, shards):
    random = np.random.default_rng([a_count, b_count, shards])
    a, b = (
        {MAP: random.lognormal(shift, 0.1, (n, shards)), REDUCE: random.lognormal(0, 0.1, (n, 8))}
        for n, shift in ((a_count, 0), (b_count, 0.2))
    )
    result = bench.compare(baseline=add_trials(bench, 0, a), treatment=add_trials(bench, 10, b))
    for name in (MAP, REDUCE):
        assert_matches(stage(result, name), block_sums(a[name]), block_sums(b[name]))
    assert_matches(result["total"], *(sum(map(block_sums, arm.values())) for arm in (a, b)))
    assert result["total"]["p_basis"] == ("blocks" if a_count + b_count == 2 else "trials+blocks")


def test_a_group_is_tested_on_the_sum_of_its_blocks(bench):
    parts = np.random.default_rng(1).lognormal(0, 0.1, (4, 1, 8))
    runs = [add_trials(bench, number, {MAP: part}) for number, part in enumerate(parts)]
    row = bench.row(baseline=",".join(runs[:2]), treatment=",".join(runs[2:]))
    assert_matches(row, block_sums(parts[0] + parts[1]), block_sums(parts[2] + parts[3]))


@pytest.mark.parametrize("shards", [(3, 3), (8, 16)])
def test_without_blocks_trials_give_students_test(bench, shards):
    random = np.random.default_rng(2)
    a, b = (random.lognormal(0, 0.1, (3, count)) / count for count in shards)
    arms = {"baseline": add_trials(bench, 0, {MAP: a}), "treatment": add_trials(bench, 9, {MAP: b})}
    row = bench.row("--normalize=none", **arms)
    expected = stats.ttest_ind(np.log(b.sum(axis=1)), np.log(a.sum(axis=1)))
    assert (row["p_basis"], row["p_value"]) == ("trials", approx(expected.pvalue, rel=1e-9))
    assert row["cpu_pct_high"] == approx(np.expm1(expected.confidence_interval().high))


@pytest.mark.parametrize("shards", [(3, 3), (8, 16)])
def test_one_run_without_blocks_is_untested(bench, shards):
    for run, count in zip((A, B), shards, strict=True):
        bench.add_stage(run, MAP, [48 / count] * count, items=48 // count)
    result = bench.compare()
    assert (stage(result, MAP)["p_basis"], result["total"]["p_basis"]) == (None, None)


@pytest.mark.parametrize(("factor", "p_value"), [(1, 1), (1.5, 0)])
def test_runs_without_any_noise(bench, factor, p_value):
    bench.add_stage(A, MAP, STEADY)
    bench.add_stage(B, MAP, scaled(factor))
    row = bench.row()
    assert row["p_value"] == approx(p_value, abs=1e-12)
    assert row["p_value"] > 0
    assert [row["cpu_pct_low"], row["cpu_pct_high"]] == approx([factor - 1] * 2, abs=1e-6)


def test_moved_shards_do_not_decide(bench):
    slowed = [11, 11, 11, 11, 12, 12, 13, 13, 19, 19, 20, 20]
    bench.add_stage(A, MAP, [10] * 12)
    bench.add_stage(B, MAP, slowed)
    row = bench.row()
    expected = stats.permutation_test((np.array(slowed) - 10,), np.mean, permutation_type="samples")
    assert row["p_shards"] == approx(expected.pvalue, abs=1e-12)
    assert row["p_shards"] < 0.01
    assert row["verdict"] == "inconclusive"


def test_the_repeats_advised_are_the_fewest_with_a_good_chance(bench):
    a, b = np.full((1, 4), 10.0), np.array([[9.0, 11, 12, 14]])
    row = bench.row(
        baseline=add_trials(bench, 0, {MAP: a}), treatment=add_trials(bench, 1, {MAP: b})
    )
    advised = int(re.search(r"(\d+) repeats", notes(row))[1])
    variance = np.log(b / a).var(ddof=1) / 2 / 4

    def power(count):
        degrees, shift = 2 * count + 1, np.log(46 / 40) / np.sqrt(variance * 2 / count)
        return stats.nct(degrees, shift).sf(stats.t(degrees).isf(0.005))

    assert power(advised - 1) < 0.8 <= power(advised)


@pytest.fixture(scope="module")
def simulation():
    command = [BUILD / "simulate_stages", "200", "4", "64"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return list(csv.DictReader(output.splitlines()))


def rates(simulation, *columns, **wanted):
    found = [row for row in simulation if wanted.items() <= row.items()]
    assert found
    return [sum(int(row[column]) for column in columns) / int(row["rounds"]) for row in found]


def test_false_alarms_are_rare(simulation):
    def alarms(**wanted):
        return max(rates(simulation, "regressed", "improved", change="none", **wanted))

    assert alarms(host="quiet") <= 0.01
    assert alarms(host="drifting", trials="1") <= 0.10
    assert alarms(host="drifting", trials="3") <= 0.05
    assert alarms(host="slow-runs", trials="3") <= 0.08
    plain = rates(simulation, "by_shard_test", change="none", host="drifting", shards="64")
    assert min(plain) > 0.3


def test_real_changes_are_found(simulation):
    assert min(rates(simulation, "regressed", change="50%", host="quiet")) > 0.95
    assert min(rates(simulation, "regressed", change="10%", host="quiet", trials="3")) > 0.95
    assert min(rates(simulation, "regressed", change="50%", host="drifting", trials="3")) > 0.4
    in_few = rates(simulation, "regressed", "inconclusive", change="50%-in-few", host="quiet")
    assert min(in_few) == 1
