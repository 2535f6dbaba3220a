"""The JSON fields, CSV columns and sort keys of release 0.1.0, which offered.json lists."""

import csv
import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("inputs")

OFFERED = json.loads(Path(__file__).with_name("offered.json").read_text())
TYPES = {bool: "bool", int: "number", float: "number", str: "text", list: "list", dict: "object"}
REPORTS = ["a b", "old.abscope", "--source rows base+same slower traded"]


def values_at(value, path):
    """Every value at a path such as "comparisons.[].stages.[].id". No object may lack its key."""
    found = [value]
    for step in path.split("."):
        holders = [holder for holder in found if holder is not None]
        if step == "[]":
            found = [item for holder in holders for item in holder]
        else:
            assert all(step in holder for holder in holders), f"{path} is missing"
            found = [holder[step] for holder in holders]
    return found


def check_fields(documents, fields):
    """Any field may be null in some rows. One whose type ends in ? may be null in all of these."""
    for path, released in fields.items():
        values = [value for document in documents for value in values_at(document, path)]
        types = {TYPES[type(value)] for value in values if value is not None}
        assert types == {released.rstrip("?")} or (released.endswith("?") and not types), path


def test_the_fields_of_a_report(abscope):
    reports = [abscope.report(*arguments.split()) for arguments in REPORTS]
    assert {(each["format"], each["version"]) for each in reports} == {("abscope-report", 1)}
    check_fields(reports, OFFERED["report"])
    check_fields(reports[:2], OFFERED["report with series"])


def test_the_fields_of_a_list_of_runs(abscope):
    sources = ("rows", "demo")
    lists = [json.loads(abscope("runs", each, "--format=json").stdout) for each in sources]
    assert {(each["format"], each["version"]) for each in lists} == {("abscope-runs", 1)}
    check_fields(lists, OFFERED["runs"])


def test_the_units_and_words_of_a_stage(abscope):
    report = abscope.report("--source", "rows", "base", "slower", "traded", "halved", "same")
    verdicts = [comparison["verdict"] for comparison in report["comparisons"]]
    assert verdicts == ["regression", "tradeoff", "inconclusive", "pass"]
    rows = [comparison["stages"][0] for comparison in report["comparisons"]]
    assert [row["verdict"] for row in rows] == [
        "regressed",
        "tradeoff",
        "inconclusive",
        "unchanged",
    ]
    expected = {
        "cpu_baseline": 80,
        "cpu_treatment": 40,
        "cpu_delta": -40,
        "cpu_pct": -0.5,
        "mem_peak_baseline": 200 << 20,
        "mem_peak_delta": 200 << 20,
        "mem_peak_pct": 1,
        "items_treatment": 800,
        "bytes_treatment": 8000,
        "elapsed_treatment": 11,
        "work": "matches",
        "state_treatment": "finished",
    }
    assert {name: rows[1][name] for name in expected} == pytest.approx(expected)


def test_the_units_and_words_of_a_series(abscope):
    (row,) = abscope.compare("a", "b", "--filter", "size=1")["series"]
    expected = {
        "metric": "latency",
        "unit": "Milliseconds",
        "better": "lower",
        "verdict": "regressed",
        "mean_baseline": 100,
        "median_treatment": 150,
        "max_baseline": 102,
        "n_baseline": 8,
        "delta": 50,
        "change": 0.5,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("command", OFFERED["columns"])
def test_csv_columns_keep_their_places_and_new_ones_follow(abscope, command):
    header, *rows = csv.reader(abscope(*command.split(), "--format=csv").stdout.splitlines(True))
    released = OFFERED["columns"][command].split(",")
    assert header[: len(released)] == released
    assert rows and all(len(row) == len(header) for row in rows)


@pytest.mark.parametrize("command", OFFERED["sort keys"])
def test_rows_sort_by_field_or_title(abscope, command):
    for key in OFFERED["sort keys"][command].split(","):
        result = abscope(*command.split(), f"--sort=-{key}")
        assert result.returncode != 2, result.stderr


def test_a_minus_sorts_downwards(abscope):
    for key, sizes in (("mean_baseline", ["1", "2"]), ("-mean A", ["2", "1"])):
        rows = abscope.compare("a", "b", f"--sort={key}")["series"]
        assert [row["dimensions"]["size"] for row in rows] == sizes
