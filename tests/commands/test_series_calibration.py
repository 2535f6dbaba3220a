"""Seeded simulations that hold false alarms and detection in place. `pytest -s` prints them."""

from collections import Counter

import numpy as np
import pytest

from support.noise import SHAPES, simulate, slowed, write_arm

ROUNDS = 20
ROWS = 20
PLANTED = 2
FLAGGED = {"regressed", "improved", "changed"}


def judge(abscope, baseline, treatments, history):
    """One comparison for each treatment."""
    arms = [write_arm(abscope.folder, f"t{n}-", runs) for n, runs in enumerate(treatments)]
    flags = ["--history", write_arm(abscope.folder, "h", history)] if history else []
    report = abscope.report(*flags, write_arm(abscope.folder, "a", baseline), *arms)
    return report["comparisons"]


def named(comparison, verdicts):
    rows = [row for row in comparison["series"] if row["verdict"] in verdicts and not row["suite"]]
    return [int(row["dimensions"]["benchmark"][1:]) for row in rows]


def measure(abscope, shape, runs, earlier):
    random = np.random.default_rng([list(SHAPES).index(shape), runs, earlier])
    counts = Counter()
    for _ in range(ROUNDS):
        drawn = simulate(random, SHAPES[shape], 2 * runs + earlier, ROWS)
        a, b, history = drawn[:runs], drawn[runs : 2 * runs], drawn[2 * runs :]
        changes = [(1, 0), (1.1, PLANTED), (1.3, PLANTED), (1.3, ROWS), (1.3, ROWS // 2)]
        same, ten, thirty, every, half = judge(
            abscope, a, [slowed(b, *change) for change in changes], history
        )
        counts["flagged"] += len(named(same, FLAGGED)) / ROWS
        counts[same["verdict"]] += 1
        counts["ten"] += sum(row < PLANTED for row in named(ten, {"regressed"})) / PLANTED
        counts["thirty"] += sum(row < PLANTED for row in named(thirty, {"regressed"})) / PLANTED
        counts["ten passed"] += ten["verdict"] == "pass"
        counts["false passes"] += sum(each["verdict"] == "pass" for each in (every, half))
        counts["false gains"] += len(named(half, {"improved"})) / ROWS
    shares = Counter({key: count / ROUNDS for key, count in counts.items()})
    print(shape, runs, earlier, {key: round(share, 3) for key, share in sorted(shares.items())})
    return shares


@pytest.mark.parametrize(
    ("runs", "earlier", "flagged", "ten"),
    [(1, 0, 0.01, 0.7), (1, 5, 0.01, 0.85), (3, 0, 0.005, 0.85)],
)
def test_unchanged_code_is_quiet_and_real_losses_are_found(abscope, runs, earlier, flagged, ten):
    shapes = {shape: measure(abscope, shape, runs, earlier) for shape in SHAPES}
    means = {
        key: np.mean([shares[key] for shares in shapes.values()])
        for key in (
            "flagged",
            "regression",
            "ten",
            "ten passed",
            "thirty",
            "false passes",
            "false gains",
        )
    }
    print("mean", runs, earlier, {key: round(float(mean), 4) for key, mean in means.items()})
    assert means["flagged"] <= flagged and means["false gains"] <= flagged
    assert means["regression"] <= (0.05 if runs == 1 else 0.03)
    assert means["ten"] >= ten and means["thirty"] >= 0.95
    assert means["false passes"] == 0 and means["ten passed"] <= 0.03
    assert shapes["quiet"]["pass"] >= 0.9 and shapes["spikes"]["pass"] >= 0.8
