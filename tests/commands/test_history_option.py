"""Which earlier runs --history takes, as a snapshot then shows them."""

import json
import random
import shutil

import pytest

from support.synthetic import MAP, Rows


@pytest.fixture
def nights(tmp_path):
    rng = random.Random(1)
    (tmp_path / "nights").mkdir()
    for night in range(1, 7):
        lines = (f"BenchmarkSum 100 {night * 100 + rng.random():.3f} ns/op\n" for _ in range(3))
        (tmp_path / "nights" / f"{night}.txt").write_text("".join(lines))


def history(abscope, *arguments):
    assert abscope("report", *arguments, "-o", "saved.abscope").returncode != 2
    return json.loads((abscope.folder / "saved.abscope").read_text()).get("history")


def nights_in(saved):
    (series,) = saved["series"]
    return [int(value // 100) for value in series["values"][::3]]


def test_runs_are_named_as_an_arm(abscope, nights):
    saved = history(abscope, "nights/5.txt", "nights/6.txt", "--history=nights/2.txt+nights/3.txt")
    assert nights_in(saved) == [2, 3]


def test_a_folder_gives_its_runs_but_not_the_arms(abscope, nights, tmp_path):
    shutil.copy(tmp_path / "nights" / "5.txt", tmp_path / "copy.txt")
    saved = history(abscope, "copy.txt", "./nights/6.txt", "--history=nights")
    assert nights_in(saved) == [1, 2, 3, 4]


def test_a_snapshot_keeps_the_history(abscope, nights, tmp_path):
    saved = history(abscope, "nights/5.txt", "nights/6.txt", "--history=nights")
    shutil.rmtree(tmp_path / "nights")
    assert history(abscope, "saved.abscope") == saved


def test_exported_executions_are_earlier_runs(abscope, tmp_path):
    rows = Rows()
    for index, name in enumerate(["one", "two", "three", "four"]):
        rows.add_stage_row(name, MAP, 100 + index)
    rows.export(tmp_path / "rows")
    saved = history(abscope, "--source=rows", "three", "four", "--history=rows")
    assert sorted(trial[0]["id"] for trial in saved["trials"]) == ["one", "two"]


def test_none_and_a_missing_history(abscope, nights, tmp_path):
    arms = ["nights/5.txt", "nights/6.txt"]
    assert history(abscope, *arms, "--history=none") is None
    (tmp_path / "empty").mkdir()
    assert "--history: empty: holds no runs" in abscope.error("report", *arms, "--history=empty")
    assert "--history" in abscope.error("report", *arms, "--history=absent")
