"""Files as people, Windows and spreadsheets save them give what a clean file gives."""

import bz2
import csv
import gzip
import io
import lzma
import re
from datetime import UTC, datetime
from functools import cache

import pytest

from support.readers import RECORDED, SYNTHETIC, pick, read, refusal

TABLES = [SYNTHETIC / f"{name}.csv" for name in ("long", "wide", "single", "stage", "worker")]
OTHERS = [
    *(SYNTHETIC / name for name in ("metrics.json", "jmh.json", "execution.csv")),
    *(RECORDED / name for name in ("go.txt", "emf.ndjson", "hyperfine-1.json", "pyperf.json")),
    *(RECORDED / name for name in ("google-benchmark.json", "pytest-benchmark.json")),
    RECORDED / "criterion/sums/iter__sum/new/sample.json",
]
PROMPT = """\
[me@box ~]$ finelog query main --format csv 'SELECT
  execution_id, stage_name, cpu_time_total, items,
  bytes_processed, elapsed
  FROM "zephyr.stage"'
"""
WAYS_TO_SAVE = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian utf-16": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "xz": lambda text: lzma.compress(text.encode()),
    "bzip2 of utf-16": lambda text: bz2.compress(text.encode("utf-16")),
    "old mac": lambda text: text.replace("\n", "\r").rstrip(),
    "gzip in two parts": lambda text: b"".join(
        gzip.compress(part.encode()) for part in (text[:20], text[20:])
    ),
    "coloured": lambda text: "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in text.splitlines()),
    "pasted": lambda text: f"{PROMPT}{text}\n[me@box ~]$ \n",
    "titled": lambda text: f"Results of the night, as measured\n\n```\n{text}```\n",
}


@cache
def clean(path):
    return read(data=path.read_bytes())


def rewrite(path, cell=str, header=str, delimiter=",", **dialect):
    first, *rows = csv.reader(io.StringIO(path.read_text()))
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, **dialect)
    writer.writerows([map(header, first), *(map(cell, row) for row in rows)])
    return out.getvalue()


def numbers(group, mark):
    def spell(text):
        if not re.fullmatch(r"\d+(\.\d+)?", text):
            return text
        whole, _, fraction = text.partition(".")
        return f"{int(whole):,}".replace(",", group) + (mark + fraction if fraction else "")

    return spell


def shouted(title):
    name, bracket, unit = title.partition("(")
    return f" {name.replace('_', ' ').upper()}{bracket}{unit} "


WAYS_TO_TABULATE = {
    "tabs": lambda path: rewrite(path, delimiter="\t"),
    "all quoted": lambda path: rewrite(path, quoting=csv.QUOTE_ALL),
    "decimal commas": lambda path: "sep=;\n" + rewrite(path, numbers("", ","), delimiter=";"),
    "german": lambda path: rewrite(path, numbers(".", ","), delimiter=";"),
    "french": lambda path: rewrite(path, numbers("\u202f", ","), delimiter="\t"),
    "thousands": lambda path: rewrite(path, numbers(",", ".")),
    "case and spaces": lambda path: rewrite(
        path, lambda text: f" {text.lower() if text in ('END', 'FAILED') else text} ", shouted
    ),
    "empty rows": lambda path: path.read_text().replace("\n", "\n\n,,\n"),
    "padded title": lambda path: "Results,,,,,,,,,,,\n,,,,,,,,,,,\n" + path.read_text(),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("path", TABLES + OTHERS, ids=lambda path: path.name)
def test_every_format(path, way):
    assert read(data=WAYS_TO_SAVE[way](path.read_text())) == clean(path)


@pytest.mark.parametrize("way", WAYS_TO_TABULATE)
@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.name)
def test_every_table(path, way):
    assert read(data=WAYS_TO_TABULATE[way](path)) == clean(path)


@pytest.mark.parametrize("path", [path for path in OTHERS if path.suffix == ".json"], ids=str)
def test_numbers_as_strings(path):
    text = re.sub(r"(?<=[:,\[ ])(\d+\.\d+(e[-+]\d+)?)(?=[,\]}\n])", r'"\1"', path.read_text())
    assert text != path.read_text()
    assert read(data=text) == clean(path)


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-04T15:02:30.000Z",
        "2026-03-04 17:02:30+02:00",
        "2026-03-04 10:02:30 -0500",
        "2026/03/04 15:02:30 UTC",
        "04.03.2026 15:02:30",
        "3/4/2026 3:02:30 PM",
        "04/03/26 15:02:30",
        "4 March 2026 15:02:30",
        "Mar 4, 2026, 3:02:30\u202fpm",
        "1772636550",
        "1772636550000",
        "1772636550000000000",
        "46085.626736111",
    ],
)
def test_dates(spelling):
    text = f'execution_id,stage_name,items,ts\n20260304-050040-1a2b3c4d,s,1,"{spelling}"\n'
    (execution,) = read(data=text)["executions"].values()
    expected = datetime(2026, 3, 4, 15, 2, 30, tzinfo=UTC).timestamp()
    assert execution["stages"]["s"]["time"] == pytest.approx(expected, abs=0.001, rel=0)


def test_a_later_date_settles_the_order_of_day_and_month():
    text = "execution_id,stage_name,items,ts\nrun,a,1,04/03/2026\n"
    assert "line 2: ts '04/03/2026' could start with the day or the month" in refusal(data=text)
    stages = read(data=text + "run,b,1,13/03/2026\n")["executions"]["run"]["stages"]
    assert stages["b"]["time"] - stages["a"]["time"] == 9 * 86400


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("n;time\n1;1.234\n1;2,5\n", [1234, 2.5]),
        ("n;time\n1;1.234\n1;2.5\n", [1.234, 2.5]),
        ('n,time\n1,"1,234"\n1,2.5\n', [1234, 2.5]),
        ("n,time\n1,1.234\n1,2.345\n", [1.234, 2.345]),
        ("time\n12,5\n13,125\n", [12.5, 13.125]),
        ("time,\n12.5,\n14,\n", [12.5, 14]),
        (",time\n0,5\n1,6\n", [5, 6]),
        ("run,time\n1,5\n2,6\nMean,5.5\n", [5, 6]),
        ("run time\n# a remark\ntime\n5\n# another\n6\n", [5, 6]),
        ("| n | time |\n|---|---:|\n| 1 | 5 |\n| 1 | 6 |\n", [5, 6]),
        ("n,time\n1,5\n\ufeffn,time\n1.0,6\n", [5, 6]),
    ],
)
def test_forms_that_can_be_settled(text, values):
    assert pick(read(data=text), "time")["values"] == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n;time\n1;1.234\n1;987\n", "line 2: time '1.234' could have a decimal mark or"),
        ("time\n1,234\n", "line 2: time '1,234' could have a decimal mark or"),
        ('cpus,time\n"0,1",1.234\n', "line 2: time '1.234' could have a decimal mark or"),
        ("1,102\n2,98\n3,99\n", "two columns, but no header"),
        ("name,time\na,timeout\na,5\na,6\n", "line 2: time 'timeout' is not a number"),
        ("time\n#DIV/0!\n5\n", "line 2: time '#DIV/0!' is not a number"),
        ("12ms\n5\n", "line 1: '12ms' is not a number"),
        ("name,time\na,12,5\na,13,5\n", "line 2: the row has 3 cells, but the header has 2"),
        ("name,size,time\na,1,5\na,1", "line 3: the row has 2 cells, but the header has 3"),
        ('name,time\na,5\n"b,6\n', "line 3: a quote is never closed"),
    ],
)
def test_forms_that_cannot(text, cause):
    assert cause in refusal(data=text)
