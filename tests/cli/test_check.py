from pathlib import Path

import pytest

from rosenblatt.geometry import budget


def test_the_books_bound(run):
    (verdict,) = run("check", "example:textbook", "--json").json["verdicts"]
    assert (verdict["positive"], verdict["separable"]) == (1, True)
    assert [verdict["radius"], verdict["margin"], verdict["mistake_bound"]] == pytest.approx([26**0.5, 2**0.5 / 3, 117])
    assert "(R/γ)² = 117 updates" in run("check", "example:textbook").out


def test_each_digit_has_a_verdict(run):
    result = run("check", "example:digits", "--json", "-o", "model")
    found = {verdict["positive"]: verdict["separable"] for verdict in result.json["verdicts"]}
    assert found == {digit: digit < 8 for digit in range(10)}
    assert "not written" in result.err
    assert not Path("model").exists()


@pytest.mark.parametrize("data", ["example:breast-cancer", "example:wine"])
def test_the_saved_plane_is_an_ordinary_model(run, data):
    run("check", data, "-o", "model")
    assert run("evaluate", "model", data, "--json").json["accuracy"] == 1


def test_the_witness_is_named_by_its_lines(run):
    Path("rows.csv").write_text("A title\n\nsize,kind\n1.5,a\n\n2,b\n4,a\n")
    assert run("check", "rows.csv", "--json").json["verdicts"][0]["witness_lines"] == [4, 6, 7]
    assert "rows.csv, line 6" in run("check", "rows.csv").out


def test_one_point_with_two_labels_is_said_plainly(run):
    Path("rows.svm").write_text("1 1:2 3:1\n-1 2:5\n-1 1:2 3:1\n")
    assert "One point has two labels: rows.svm, line 1 (1) and rows.svm, line 3 (-1)" in run("check", "rows.svm").out


def test_without_an_intercept_the_books_example_is_not_separable(run):
    assert run("check", "example:textbook", "--no-intercept", "--json").json["verdicts"][0]["separable"] is False


def test_past_a_limit_the_verdict_is_null(run, monkeypatch):
    monkeypatch.setattr(budget, "MAX_VALUES", 10)
    (verdict,) = run("check", "example:breast-cancer", "--json").json["verdicts"]
    assert verdict["separable"] is None
    assert "limit" in verdict["reason"]
