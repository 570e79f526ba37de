"""`rosenblatt predict`, as a person uses it."""

import csv
import gc
import gzip
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rosenblatt
from rosenblatt.model.model import Model
from rosenblatt.reading import limits

# The book's example, whose plane is a + b - 3 = 0.
BOOK = "a,b,y\n3,3,yes\n4,3,yes\n1,1,no\n"
HEADER = "prediction,score\n"


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))[1:]


@pytest.fixture
def predict(run):
    """Train the plain algorithm on one text, and predict another."""

    def train_and_predict(text, *options, training=BOOK, status=0):
        run("train", write("train.csv", training), "--textbook", "-o", "model")
        return run("predict", "model", write("new.csv", text), *options, status=status)

    return train_and_predict


@pytest.mark.parametrize(
    "text",
    [
        "a,b,y\n5,2,no\n0,1,yes\n",
        "a,b\n5,2\n0,1\n",
        "b,a\n2,5\n1,0\n",
        "note,y,b,more,a\nx,,2,7,5\nz,,1,7,0\n",
        "5,2\n0,1\n",
        "5\t2\tno\n0\t1\tyes",
        "\ufeffa;b\r\n5;2\r\n0;1\r\n;\r\n",
    ],
)
def test_columns_are_matched_by_name_or_else_by_position(predict, text):
    result = predict(text)
    assert (result.out, result.err) == (HEADER + "yes,4.0\nno,-2.0\n", "")


@pytest.mark.parametrize("text", ["a,b\n5,2\n", "5,2", "b,a\n2,5"])
def test_a_single_row(predict, text):
    assert predict(text).out == HEADER + "yes,4.0\n"


def test_a_missing_column_is_named_and_nothing_is_written(predict):
    result = predict("a,bb\n5,2\n", status=2)
    assert 'new.csv lacks the column "b", which training had; it has "bb"' in result.err
    assert result.out == ""


def test_values_are_read_as_training_read_them(predict):
    training = "a;b;y\n3,0;3;yes\n4;3;yes\n1;1;no\n"
    assert predict("a;b\n1.000;2\n", training=training).out == HEADER + "yes,999.0\n"
    assert predict("a;b\n1,000;2\n", training=training).out == HEADER + "yes,0.0\n"


def test_categories_are_matched_as_training_matched_them(predict):
    rows = rows_of(predict("c\n7\n07\nred\n RED\n", training="c,y\n7,p\nred,q\nblue,q\n").out)
    assert rows == [rows[0], rows[0], rows[2], rows[2]]
    assert (rows[0][0], rows[2][0]) == ("p", "q")


def test_each_row_gets_one_line_whatever_it_holds(predict):
    result = predict('key,a,b\n"two\nlines",5,2\ngap,?,2\nword,five,2\nnothing,,\nTotal,5,6\n', "--id", "key")
    lines = result.out.splitlines()
    assert [line.split(",")[0] for line in lines] == ["key", "two\\nlines", "gap", "word", "nothing", "Total"]
    assert float(lines[2].split(",")[2]) == pytest.approx(8 / 3 + 2 - 3)
    assert 'line 5: "five" in the column "a" is not a number' in result.err
    assert "line 6: this row has only gaps" in result.err
    assert "line 7: this looks like a row of totals" in result.err


@pytest.mark.parametrize(("training", "text"), [(BOOK, "a,b\n5,2\n,\n0,1\n"), ("a,y\n1,p\n-1,q\n", "a\n5\n\n0\n")])
def test_an_empty_row_that_may_be_a_row_of_gaps_is_not_skipped_in_silence(predict, training, text):
    result = predict(text, training=training)
    assert len(rows_of(result.out)) == 2
    assert "line 3: skipped an empty row" in result.err


def test_a_row_of_dashes_for_units_is_pointed_out(predict):
    assert "line 2: this row has only gaps" in predict("a,b\n-,-\n5,2\n").err


def test_an_empty_column_is_pointed_out(predict):
    assert 'have no value for "b"' in predict("a,b\n" + "5,\n" * 10).err


def test_labels_in_the_place_of_the_text_are_pointed_out(predict, run):
    training = "see you at six\tham\nwin a prize now\tspam\nsee you there then\tham\n"
    swapped = "ham\tsee you at six\nspam\twin a prize now\n"
    assert "holds labels. Name the label's column with --label" in predict(swapped, training=training).err
    assert [row[0] for row in rows_of(run("predict", "model", "new.csv", "--label", "1").out)] == ["ham", "spam"]


@pytest.mark.parametrize("column", ["key", "KEY", "3"])
def test_an_id_column_is_copied_as_it_was_spelled(predict, column):
    result = predict('a,b,key\n5,2,007\n0,1,"x,1"\n', "--id", column)
    assert result.out == 'key,prediction,score\n007,yes,4.0\n"x,1",no,-2.0\n'


@pytest.mark.parametrize("method", ["to_excel", "to_parquet"])
def test_ids_that_were_saved_as_numbers_gain_no_decimal_point(predict, run, method):
    predict(BOOK)
    name = "new.xlsx" if method == "to_excel" else "new.parquet"
    getattr(pd.DataFrame({"key": [7, None, 12345678901], "a": 5, "b": 2}), method)(name, index=False)
    assert [row[0] for row in rows_of(run("predict", "model", name, "--id", "key").out)] == ["7", "", "12345678901"]


@pytest.mark.parametrize(
    ("label", "written"),
    [
        *[(label, label) for label in ["Iris Setosa", "是", "<=50K", "a,b", 'say "x"', "NA", "007", "-1", "+", "-"]],
        *[(label, "'" + label) for label in ["=1+1", "+A1", "-2+3", "@SUM(A1)", "＝A1"]],
        ("red\x1b[0m", "red\\x1b[0m"),
    ],
)
@pytest.mark.slow
def test_text_comes_back_as_spelled_and_never_as_a_formula(predict, label, written):
    cell = '"' + label.replace('"', '""') + '"'
    result = predict(f"key,a\n{cell},1\n", "--id", "key", training=f"a,y\n1,{cell}\n-1,other\n")
    assert rows_of(result.out)[0][:2] == [written, written]


def test_labels_that_are_numbers_are_not_escaped(predict):
    assert predict("a,b\n5,2\n0,1\n", training="a,b,y\n3,3,+1\n4,3,+1\n1,1,-1\n").out == HEADER + "1,4.0\n-1,-2.0\n"


def test_several_files_and_standard_input(predict, run, monkeypatch):
    predict("a,b\n5,2\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"b,a\n1,0\n"))))
    assert run("predict", "model", "new.csv", "-", "-o", "out.csv").out == ""
    assert Path("out.csv").read_text() == HEADER + "yes,4.0\nno,-2.0\n"


@pytest.mark.parametrize("output", ["new.csv", "./new.csv", "link.csv", "model"])
def test_output_never_overwrites_an_input(predict, run, output):
    predict(BOOK)
    Path("link.csv").symlink_to("new.csv")
    before = Path(output).read_bytes()
    assert "would be overwritten" in run("predict", "model", "new.csv", "-o", output, status=2).err
    assert Path(output).read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which file standard input is")
def test_output_never_overwrites_the_file_on_standard_input(predict):
    predict(BOOK)
    with open("new.csv") as file:
        command = [sys.executable, "-m", "rosenblatt", "predict", "model", "-", "-o", "new.csv"]
        assert subprocess.run(command, stdin=file, capture_output=True, timeout=120).returncode == 2
    assert Path("new.csv").read_text() == BOOK


def test_a_late_fault_leaves_the_earlier_output(predict, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_CELLS", 4)
    write("out.csv", "earlier")
    assert "line 12" in predict("a,b\n" + "5,2\n" * 10 + "1,2,3\n", "-o", "out.csv", status=2).err
    assert Path("out.csv").read_text() == "earlier"


def test_options_that_training_settled_get_a_note(predict):
    result = predict("a,b\n5,2\n", "--ignore", "a")
    assert result.out == HEADER + "yes,4.0\n"
    assert "--ignore has no effect here" in result.err


def test_a_long_file_does_not_repeat_a_note_for_each_block(predict, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_CELLS", 4)
    notes = predict("a,b\n" + "5,2\nfive,2\n" * 20 + "5,two\n").err.splitlines()
    assert [note.count('column "a"') for note in notes] == [1, 1, 1, 0]
    assert notes[2].endswith("Further notes like this are not shown.")


def test_libsvm_rows_keep_their_columns_and_need_no_label(predict):
    result = predict("2:5\n1 1:1 9:7\n", training="1 1:3 2:3\n1 1:4 2:3\n-1 1:1 2:1\n")
    assert result.out == HEADER + "1,2.0\n-1,-2.0\n"
    assert "Others, such as 9, are ignored" in result.err


@pytest.mark.parametrize("options", [[], ["--positive", "Zebra"], ["--kernel", "rbf"]])
@pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
def test_python_predicts_what_the_command_does(run, options):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": range(80),
            "size": np.where(random.random(80) < 0.1, np.nan, random.normal(size=80).round(3)),
            "code": random.choice(["1", "2", "x", ""], 80),
            # pandas reads both "None" and an empty cell as NaN, so no frame of its could tell them apart in one column.
            "extras": random.choice(["None", "Some"], 80),
            "member": random.choice([True, False], 80),
            "note": [" ".join(random.choice(["good", "bad", "late", "fine", "很好"], 5)) for _ in range(80)],
            "y": random.choice(["ant", "bee", "Zebra"], 80),
        }
    )
    frame[:60].to_csv("train.csv", index=False)
    frame[60:].iloc[:, -2::-1].to_csv("new.csv", index=False)
    run("train", "train.csv", "-o", "model", "--epochs", 20, *options)
    written = pd.read_csv(io.StringIO(run("predict", "model", "new.csv").out))
    model, new = rosenblatt.load("model"), pd.read_csv("new.csv")
    assert model.predict(new).tolist() == written["prediction"].tolist()
    sign = -1 if "Zebra" in options else 1  # The command scores for "Zebra", and the pipeline's for its second class.
    np.testing.assert_allclose(sign * model.decision_function(new).reshape(20, -1).max(axis=1), written["score"])


@pytest.mark.parametrize("command", [["predict", "-o", "out.csv"], ["evaluate"]], ids=lambda words: words[0])
@pytest.mark.parametrize("row", ["{0},{1},{1}\n", "{1} 1:{0} 2:{1}\n"], ids=["table", "LIBSVM"])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_rows(run, monkeypatch, request, peak_bytes, command, row):
    monkeypatch.setattr(limits, "BLOCK_CELLS", 3000)
    monkeypatch.setattr("rosenblatt.reading.formats.libsvm._CHUNK", 2**14)
    # With two, the peak depends on whether they overlap.
    monkeypatch.setattr(limits, "PARSING_THREADS", 1)
    text = "".join(row.format(at / 7, at % 2) for at in range(10_000))
    run("train", write("short", text), "--epochs", 1, "-o", "model")
    write("long", text * 10)
    gc.disable()  # Garbage left by each block must count, whenever a collection would have come.
    request.addfinalizer(gc.enable)
    peaks = [peak_bytes(run, command[0], "model", name, *command[1:]) for name in ("short", "short", "long")]
    assert peaks[2] < 1.5 * peaks[1]


def test_many_classes_are_scored_in_small_parts(run, monkeypatch):
    write("rows.csv", "key,a,y\n" + "".join(f"r{at},{at % 5},{at % 5}\n" for at in range(50)))
    run("train", "rows.csv", "--ignore", "key", "-o", "model")
    whole = run("predict", "model", "rows.csv", "--id", "key").out
    monkeypatch.setattr(limits, "BLOCK_NUMBERS", 35)
    sizes, score = [], Model.scores
    monkeypatch.setattr(Model, "scores", lambda model, X: sizes.append(len(X)) or score(model, X))
    assert run("predict", "model", "rows.csv", "--id", "key").out == whole
    assert sizes == [7] * 7 + [1]


TEXTS = "text,y\n" + "".join(f"a good film number {at},yes\nsuch a bad book {at},no\n" for at in range(12))


@pytest.mark.parametrize("text", ['[{"text": "good"}, {"text": "bad"}]', '[\n "good",\n "bad"\n]\n'])
def test_a_json_list_is_not_taken_for_lines_of_text(predict, text):
    assert "JSON" in predict(text, training=TEXTS, status=2).err


def test_a_first_line_that_may_name_the_column_gets_a_note(predict):
    assert 'the first line, "message"' in predict("message\n" + "a good long film\n" * 12, training=TEXTS).err
