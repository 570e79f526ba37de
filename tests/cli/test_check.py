from pathlib import Path

import pytest

import rosenblatt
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


def test_a_row_of_weight_zero_is_not_there(run):
    Path("rows.csv").write_text("size,w,kind\n1,1,a\n2,3,a\n90,0,a\n3,1,b\n1,0,c\n4,2,b\n")
    Path("fewer.csv").write_text("size,w,kind\n1,1,a\n2,3,a\n3,1,b\n4,2,b\n")
    found, expected = (
        run("check", name, "--weight", "w", "--scale", "--json").json for name in ("rows.csv", "fewer.csv")
    )
    assert found == expected
    assert [verdict["separable"] for verdict in found["verdicts"]] == [True]
    run("check", "rows.csv", "--weight", "w", "-o", "model")
    assert run("evaluate", "model", "fewer.csv", "--json").json["accuracy"] == 1


def test_one_class_with_weight_is_too_few(run):
    Path("rows.csv").write_text("size,w,kind\n1,1,a\n2,0,b\n3,1,a\n")
    assert "two or more classes" in run("check", "rows.csv", "--weight", "w", status=2).err


@pytest.mark.parametrize("wrong", [{"intercept": "no"}, {"scale": "1"}, {"output": 3}, {"header": "yes"}])
def test_an_argument_of_a_wrong_type_is_named(wrong):
    with pytest.raises(rosenblatt.InputError, match=next(iter(wrong))):
        rosenblatt.check(**{"source": "example:xor"} | wrong)
