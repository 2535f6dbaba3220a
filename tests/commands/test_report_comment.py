"""The Markdown comment: a short lead that tells the truth, and the rest folded and cut to fit."""

import pytest

from support.documents import parse_markdown, write_series, write_stages
from support.synthetic import MAP, REDUCE

MOST_WORDS = 150
MOST_CHARACTERS = 65_536
WORDY = " ".join("abcdefghij" * 30)


def comment(abscope, *arguments):
    result = abscope("report", *arguments, "--format", "md", "--resamples", 999)
    assert result.returncode != 2, result.stderr
    assert len(result.stdout) < MOST_CHARACTERS
    return result.stdout


def lead_of(text):
    """It is short both as it is written and as it is shown."""
    written = text[: text.index("<details")]
    shown = parse_markdown(written)
    assert len(written.split()) <= MOST_WORDS
    assert len(shown.text.split()) <= MOST_WORDS
    return shown


def fold(text, title):
    folds = parse_markdown(text).all("details")
    return next(each for each in folds if each.all("summary")[0].text.startswith(title))


def test_the_lead_has_the_verdict_and_the_rows_that_decide(abscope, tmp_path):
    arguments = write_stages(tmp_path)
    text = comment(abscope, *arguments)
    assert text.startswith("<!-- zephyr-ab-test -->\n### 🔴 REGRESSION: ")
    rows = lead_of(text).rows()
    assert [row["stage"] for row in rows] == [MAP, "total"]
    assert (rows[0]["verdict"], rows[0]["cpu_pct"]) == ("regressed", "+50.0%")
    assert [row["stage"] for row in fold(text, "Stages (2)").rows()] == [MAP, "total", REDUCE]
    assert "same work" in fold(text, "Data check").text
    assert comment(abscope, *arguments, "--marker", "mine").startswith("<!-- mine -->\n")


def test_a_pass_has_no_table_before_the_fold(abscope, tmp_path):
    lead = lead_of(comment(abscope, *write_series(tmp_path, [("latency", "1", 1)])))
    assert "NO CHANGE" in lead.text
    assert lead.rows() == []


def test_one_loss_among_larger_gains_is_in_the_lead(abscope, tmp_path):
    changes = [(f"gain{i}", "1", 0.5) for i in range(6)] + [("loss", "1", 1.6)]
    text = comment(abscope, *write_series(tmp_path, changes), "--sort=change", "--basis=samples")
    assert lead_of(text).rows()[-1]["metric"] == "loss"


def test_the_lead_shows_a_row_of_each_metric_before_a_second_of_any(abscope, tmp_path):
    changes = [("boot", str(size), 3) for size in range(9)] + [("read", "1", 1.6)]
    text = comment(abscope, *write_series(tmp_path, changes), "--basis=samples")
    assert lead_of(text).rows()[-1]["metric"].startswith("read")


def test_the_lead_says_what_a_failure_said(abscope, tmp_path):
    lead = lead_of(comment(abscope, *write_stages(tmp_path, fails=True)))
    assert "bad record" in lead.all("li")[0].text


def test_treatments_stand_side_by_side_in_one_table(abscope, tmp_path):
    a, b = write_series(tmp_path, [("latency", "1", 1.3), ("boot", "1", 1)])
    text = comment(abscope, a, f"same={a}", f"slow={b}")
    lead = lead_of(text)
    assert "REGRESSION over 2 treatments" in lead.all("h2")[0].text
    assert lead.rows() == [
        {"against a": "verdict", "same": "⚪ NO CHANGE", "slow": "🔴 REGRESSION"},
        {"against a": "latency", "same": "0.0%", "slow": "+30.0% regressed"},
    ]
    assert "boot" in fold(text, "⚪ NO CHANGE: same").text


@pytest.mark.parametrize(("count", "name"), [(3, WORDY), (12, "t"), (60, "t"), (60, WORDY)])
def test_the_gravest_of_many_treatments_is_in_the_lead(abscope, tmp_path, count, name):
    a, b = write_series(tmp_path, [(WORDY, "1", 1.3), ("boot", "1", 1)])
    others = [f"{name[:100]}{i}={a}" for i in range(count)]
    text = comment(abscope, a, *others, f"culprit={b}")
    (table,) = lead_of(text).all("table")
    assert "culprit" in table.text
    assert "regressed" in fold(text, "🔴 REGRESSION: culprit").text


@pytest.mark.parametrize("space", [" ", "|", "\N{IDEOGRAPHIC SPACE}"])
def test_wordy_names_do_not_lengthen_the_lead(abscope, tmp_path, space):
    name = WORDY.replace(" ", space)
    a, b = write_series(tmp_path, [(f"{i} {name}", f"{name}{i % 2}", 1.5) for i in range(6)])
    lead = lead_of(comment(abscope, f"{name[:99]}a={a}", f"{name[:99]}b={b}"))
    assert "REGRESSION" in lead.all("h3")[0].text
    assert lead.rows()


def test_many_failures_do_not_lengthen_the_lead(abscope, tmp_path):
    passed = "".join(f"BenchmarkCase{i}-8 \t100\t 50 ns/op\n" for i in range(200))
    failed = "".join(f"--- FAIL: BenchmarkCase{i}-8\n    x.go:1: {WORDY}\n" for i in range(1, 200))
    (tmp_path / "old.txt").write_text(passed)
    (tmp_path / "new.txt").write_text(passed.splitlines(True)[0] + failed)
    text = comment(abscope, "old.txt", "new.txt")
    assert "199 failed" in lead_of(text).all("h3")[0].text
    assert "left out" in fold(text, "Failures").text


@pytest.mark.parametrize(("factor", "name_length"), [(1, 20), (1.5, 20), (1.5, 9000)])
@pytest.mark.parametrize("view", ["all", "series"])
def test_a_comment_that_is_cut_says_what_it_left_out(abscope, tmp_path, factor, name_length, view):
    count = 900 if name_length < 100 else 40
    changes = [(f"m{i}-".ljust(name_length, "x"), "1", factor) for i in range(count)]
    arms = write_series(tmp_path, [*changes, ("worst", "1", 3)])
    text = comment(abscope, *arms, "--view", view, "--basis=samples")
    lead_of(text)
    series = fold(text, "Series")
    shown = [row["metric"] for row in series.rows()]
    assert shown[0] == "worst"
    notices = [notice.text for notice in series.all("em") if " row" in notice.text]
    assert len(shown) + sum(int(notice.split()[0]) for notice in notices) == count + 1
    last = parse_markdown(text).all("em")[-1].text
    if view == "all":
        assert len(text) < 16_000 and "left out, to keep the comment short" in last
    else:
        assert len(text) > 30_000 and "65,536" in last and "open" in series.attributes
