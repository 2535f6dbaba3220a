"""The statistics behind a series row, held against SciPy's and NumPy's. All data is synthetic."""

import math
import subprocess

import numpy as np
import pytest
from scipy import stats

from support.program import BUILD
from support.scipy_baseline import permutation_p


def compute(mode, lists, resamples=9999, seed=1, threads=0, path="fastest"):
    text = "".join(" ".join(repr(float(value)) for value in values) + "\n" for values in lists)
    command = [BUILD / "series_statistics", mode, str(resamples), str(seed), str(threads), path]
    output = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return np.array([[float(word) for word in line.split()] for line in output.splitlines()])


def sides(cases):
    return [side for case in cases for side in case]


def p_values(cases, **options):
    return compute("test", sides(cases), **options)[:, 0]


def paired_p(differences, resamples=9999):
    return stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=resamples, rng=1
    ).pvalue


def assert_within_sampling_error(ours, reference, *resample_counts):
    tail = max(reference / 2, 1 / min(resample_counts))
    error = 2 * math.sqrt(sum(tail * (1 - tail) / count for count in resample_counts))
    assert abs(ours - reference) <= 4.5 * error


@pytest.fixture
def random():
    return np.random.default_rng(7)


def test_exact_p_values_equal_scipys(random):
    cases = [([3] * 5, [3] * 5), ([1] * 5, [2] * 5), ([0] * 4, [0, 0, 0, 1])]
    for a, b in [(2, 2), (3, 9), (5, 5), (7, 7), (8, 7), (2, 100), (6, 4)]:
        cases.append((random.normal(10, 1, a), random.normal(11, 1, b)))
        cases.append((random.integers(0, 4, a), random.integers(1, 5, b)))
        cases.append((random.lognormal(0, 3, a), -random.lognormal(0, 3, b)))
    for (a, b), (p, is_exact) in zip(cases, compute("test", sides(cases)), strict=True):
        assert is_exact
        assert p == pytest.approx(permutation_p(a, b), abs=1e-12)


def test_the_test_is_exact_while_resamples_cover_every_split():
    case = [range(5), range(5, 10)]
    assert compute("test", case, resamples=252).tolist() == [[2 / 252, 1]]
    assert compute("test", case, resamples=251)[0, 1] == 0


def test_sampled_p_values_are_near_scipys(random):
    cases = [([5] * 20, [5] * 30)]
    for a, b in [(8, 8), (10, 10), (30, 30), (3, 61), (70, 9), (33, 32), (150, 100)]:
        shift = 1.5 * math.sqrt(1 / a + 1 / b)
        cases.append((random.normal(10, 1, a), random.normal(10 + shift, 1, b)))
        cases.append((random.integers(0, 3, a), random.integers(0, 3, b)))
        cases.append((random.lognormal(shift, 1, a), random.lognormal(0, 1, b)))
    for (a, b), (p, is_exact) in zip(cases, compute("test", sides(cases)), strict=True):
        assert not is_exact
        assert_within_sampling_error(p, permutation_p(a, b), 9999, 9999)


@pytest.mark.parametrize("a, b", [(20, 45), (64, 64), (2048, 2049), (5000, 4000), (9000, 300)])
def test_zeros_and_ones_follow_the_hypergeometric_law(a, b):
    """The ones lie together, so any lean of the subsets towards a position would show."""
    cases, expected = [], []
    for ones_in_a, ones_in_b in [(a * 6 // 10, b * 58 // 100), (a // 10, b // 9), (2, 1)]:
        law = stats.hypergeom(a + b, ones_in_a + ones_in_b, b)
        for order in (1, -1):
            cases.append(
                ((np.arange(a) < ones_in_a)[::order], (np.arange(b) < ones_in_b)[::-order])
            )
            expected.append(min(1, 2 * min(law.cdf(ones_in_b), law.sf(ones_in_b - 1))))
    for p, exact in zip(p_values(cases, resamples=20000), expected, strict=True):
        assert_within_sampling_error(p, exact, 20000)


def test_a_sampled_p_value_is_never_zero():
    assert p_values([(range(50), range(100, 150))]).tolist() == [2 / 10000]


@pytest.mark.parametrize("size", [6, 25])
def test_ties_survive_scaling_and_offsets(random, size):
    cases = [(random.integers(1, 6, size), random.integers(1, 7, size)) for _ in range(20)]
    expected = p_values(cases).tolist()
    for factor, offset in [
        (0.1, 0),
        (1e-9, 0),
        (0.001, 1234.567),
        (1, 2**50),
        (1e307, 0),
        (1e-300, 0),
    ]:
        moved = [(a * float(factor) + offset, b * float(factor) + offset) for a, b in cases]
        assert p_values(moved).tolist() == expected, (factor, offset)


def test_a_p_value_depends_on_its_own_values_and_the_seed_alone(random):
    shapes = [(10, 10)] * 9 + [(30, 17)] * 5 + [(5, 5), (300, 300)] + [(2100, 2100)] * 35
    cases = [(random.normal(0, 1, a), random.normal(0.05, 1, b)) for a, b in shapes]
    options = {"resamples": 2500}
    expected = p_values(cases, threads=1, **options).tolist()

    assert p_values(cases, threads=5, **options).tolist() == expected
    assert p_values(cases, path="portable", **options).tolist() == expected
    assert p_values(cases[::-1], **options).tolist() == expected[::-1]
    assert p_values([(b, a) for a, b in cases], **options).tolist() == expected
    for alone in (2, 11, 50):
        assert p_values([cases[alone]], **options).tolist() == [expected[alone]]
    assert p_values(cases, seed=2, **options).tolist() != expected


def test_paired_p_values_equal_scipys_when_exact(random):
    cases = [[0, 0, 0], [2] * 6, [1, -1, 2, -2, 3]]
    cases += [random.normal(0.5, 1, size) for size in (2, 5, 13)]
    cases += [random.integers(-2, 4, size) for size in (4, 8, 12)]
    for differences, (p,) in zip(cases, compute("paired", cases), strict=True):
        assert p == pytest.approx(paired_p(differences), abs=1e-12)


def test_paired_differences_of_decimals_tie():
    a, b = np.array([1001, 2002, 3003, 4004, 5005]), np.array([1002, 2001, 3004, 4006, 5003])
    assert compute("paired", [b / 10 - a / 10])[0, 0] == pytest.approx(paired_p(b - a), abs=1e-12)


def test_sampled_paired_p_values_are_near_the_true_ones(random):
    cases = [random.normal(1.5 / math.sqrt(size), 1, size) for size in (14, 40, 200)]
    for differences, (p,) in zip(cases, compute("paired", cases), strict=True):
        assert_within_sampling_error(p, paired_p(differences), 9999, 9999)
    ((p,),) = compute("paired", [[1] * 2560 + [-1] * 2440])
    assert_within_sampling_error(p, stats.binomtest(2560, 5000).pvalue, 9999)


def test_summaries_and_welch_equal_numpys_and_scipys(random):
    sizes = [*range(2, 70), 1000, 4097]
    cases = [(random.lognormal(0, 1, size).round(1), random.normal(2, 1, 9)) for size in sizes]
    for (a, b), figures in zip(cases, compute("figures", sides(cases)), strict=True):
        assert figures[0] == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue, rel=1e-8)
        quantiles = np.percentile(a, [0, 25, 50, 75, 90, 99, 100])
        assert figures[3:] == pytest.approx([a.mean(), a.std(ddof=1), *quantiles], rel=1e-12)


def test_an_interval_ends_where_the_t_test_turns_significant(random):
    a, b = random.normal(10, 0.1, 12), random.normal(12, 1, 8)
    for change in compute("figures", [a, b])[0, 1:3]:
        p = stats.ttest_ind(a * (1 + change), b, equal_var=False).pvalue
        assert p == pytest.approx(0.05, abs=0.001)


def test_there_is_no_interval_when_the_baseline_could_be_zero():
    assert np.isnan(compute("figures", [[-5, 1, 6], [7, 8, 9]])[0, 1:3]).all()


NOISES = {
    "normal": lambda random, size: random.normal(1, 0.1, size),
    "skewed": lambda random, size: random.lognormal(-(0.3**2) / 2, 0.3, size),
}


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("a, b", [(7, 7), (10, 10), (30, 12)])
def test_one_p_value_in_a_hundred_is_under_001_without_a_change(random, noise, a, b):
    cases = [(NOISES[noise](random, a), NOISES[noise](random, b)) for _ in range(4000)]
    assert 0.005 < np.mean(p_values(cases) < 0.01) < 0.015


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("a, b", [(5, 5), (10, 10), (30, 12)])
@pytest.mark.parametrize("baseline, treatment", [(100, 100), (100, 150), (-100, -80)])
def test_intervals_cover_the_true_change(random, noise, a, b, baseline, treatment):
    draw = NOISES[noise]
    cases = [(baseline * draw(random, a), treatment * draw(random, b)) for _ in range(3000)]
    low, high = compute("figures", sides(cases))[:, 1:3].T
    change = (treatment - baseline) / abs(baseline)
    assert 0.93 <= np.mean((low <= change) & (change <= high)) <= 0.975
