"""`rosenblatt evaluate`, on rows whose figures can be worked out by hand."""

from pathlib import Path

import pytest

from rosenblatt.reading import limits

# The book's plane, a + b - 3 = 0, says yes to the first three of these rows.
ROWS = "b,y,a\n5,yes,5\n4,yes,0\n2,no,2\n0,no,0\n1,no,0\n"


@pytest.fixture
def evaluate(run):
    Path("train.csv").write_text("a,b,y\n3,3,yes\n4,3,yes\n1,1,no\n")
    run("train", "train.csv", "--textbook", "-o", "model")

    def evaluate_text(text, *options, status=0):
        Path("new.csv").write_text(text)
        return run("evaluate", "model", "new.csv", *options, status=status)

    return evaluate_text


def test_the_figures_as_a_person_reads_them(evaluate):
    assert evaluate(ROWS).out.splitlines()[:12] == [
        "Accuracy 80.0% on 5 rows (always guessing the commonest class: 60.0%)",
        "AUC 0.917",
        'Average precision 0.833 for "yes"',
        "Macro F1 0.800",
        "",
        "class  rows  precision  recall     F1",
        "no        3     100.0%   66.7%  80.0%",
        "yes       2      66.7%  100.0%  80.0%",
        "",
        "true \\ predicted  no  yes",
        "no                 2    1",
        "yes                0    2",
    ]


@pytest.mark.parametrize("cells", [3, 1000])
def test_the_figures_as_json_however_the_rows_are_cut(evaluate, monkeypatch, cells):
    monkeypatch.setattr(limits, "BLOCK_CELLS", cells)
    result = evaluate(ROWS, "--json").json
    assert (result["rows"], result["accuracy"], result["baseline_accuracy"]) == (5, 0.8, 0.6)
    assert (result["labels"], result["confusion"]) == (["no", "yes"], [[2, 1], [0, 2]])


def test_a_single_row(evaluate):
    assert evaluate("5,5,yes\n").out.startswith("Accuracy 100.0% on 1 row (")


def test_unseen_labels_are_reported_and_count_as_wrong(evaluate):
    result = evaluate(ROWS + "9,maybe,9\n" * 3, "--json")
    assert "never seen the label of 3 rows" in result.err
    assert (result.json["unseen_labels"], result.json["accuracy"]) == (["maybe"], 0.5)
    assert result.json["confusion"] == [[2, 1, 0], [0, 2, 0], [0, 3, 0]]


def test_other_spellings_of_a_label_match_with_a_note(evaluate):
    result = evaluate(ROWS.replace("yes", "Yes."), "--json")
    assert '"Yes." is read as "yes"' in result.err
    assert result.json["accuracy"] == 0.8


def test_rows_with_no_label_are_skipped_and_counted(evaluate):
    result = evaluate(ROWS + "1,,1\n2,?,2\n", "--json")
    assert "Skipped 2 rows with no label; the first is new.csv, line 7" in result.err
    assert result.json["rows"] == 5


def test_the_label_column_is_needed_and_may_be_renamed(evaluate):
    renamed = ROWS.replace(",y,", ",truth,")
    assert 'no label column "y"' in evaluate(renamed, status=2).err
    assert evaluate(renamed, "--label", "truth", "--json").json["accuracy"] == 0.8


def test_classes_choose_rows_but_the_positive_class_is_the_models(evaluate):
    assert evaluate(ROWS, "--classes", "no", "--json").json["confusion"] == [[2, 1], [0, 0]]
    assert "--positive has no effect here" in evaluate(ROWS, "--positive", "no").err


def test_a_label_cannot_steer_the_terminal(evaluate):
    result = evaluate(ROWS + "1,\x1b[2Jno,1\n")
    assert "\x1b" not in result.out + result.err
