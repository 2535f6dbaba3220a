"""The recorded runs get the diagnosis that their recorder intends."""

import json

import pytest

from support.program import ROOT
from support.synthetic import MAP, REDUCE


def test_the_data_is_under_a_megabyte():
    files = (ROOT / "src/sources/demo/recorded").rglob("*.*")
    assert 0 < sum(path.stat().st_size for path in files) < 1_000_000


def test_each_set_of_trials_is_one_run_and_the_top_two_are_a_gain(abscope):
    runs = json.loads(abscope("runs", "demo", "--format=json").stdout)["runs"]
    assert [(run["name"], run["trials"]) for run in runs[:3]] == [
        ("baseline", 3),
        ("gain", 3),
        ("regression", 3),
    ]


def test_a_listed_run_agrees_with_its_stages_and_its_comparison(abscope):
    listed = json.loads(abscope("runs", "demo", "--format=json").stdout)["runs"]
    runs = {run["name"]: run for run in listed}
    stages = runs["baseline"]["stages"]
    assert sum(stage["cpu"] for stage in stages) == pytest.approx(runs["baseline"]["cpu"])
    compared = abscope.compare("--source=demo", "baseline", "out-of-memory")["stages"]
    peak = max(row["mem_peak_treatment"] for row in compared)
    assert runs["out-of-memory"]["mem_peak"] == peak > 2**30


@pytest.mark.parametrize(
    "treatment, stage, verdict, overall",
    [
        ("gain", MAP, "improved", "pass"),
        ("regression", REDUCE, "regressed", "regression"),
        ("tradeoff", MAP, "tradeoff", "tradeoff"),
        ("shard-error", REDUCE, "failed", "regression"),
        ("out-of-memory", REDUCE, "failed", "regression"),
    ],
)
def test_a_change_is_found_in_its_stage(abscope, treatment, stage, verdict, overall):
    comparison = abscope.compare("demo", "baseline", treatment)
    assert {row["stage"]: row["verdict"] for row in comparison["stages"]}[stage] == verdict
    assert comparison["verdict"] == overall


def test_the_same_code_is_never_called_better_or_worse(abscope):
    comparison = abscope.compare("demo", "baseline", "same-code")
    verdicts = {row["verdict"] for row in comparison["stages"] + comparison["series"]}
    assert "unchanged" in verdicts and not verdicts & {"improved", "regressed"}


def test_the_nightly_job_has_many_executions_that_die_alike(abscope):
    comparison = abscope.compare("demo", "nightly", "nightly-broken", status=1)
    failures = comparison["failures"]
    assert len(failures) == 5 and len({failure["group"] for failure in failures}) == 1
    assert "has no valid encoding" in failures[0]["summary"]
    stages = {(row["pipeline"], row["stage"]): row for row in comparison["stages"]}
    assert stages["count", REDUCE]["cpu_pct"] > 0.5
