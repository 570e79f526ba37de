from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rosenblatt import Model, load

BOOK = "example:textbook", "--textbook"
OLD = "size,colour,kind\n1,red,a\n2,red,a\n3,blue,a\n7,blue,b\n8,red,b\n9,blue,b\n"
NEW = "kind,colour,size\na,green,1\nb,blue,700\nc,red,5\na,red,2\n"


@pytest.mark.parametrize("stream", [[], ["--stream"]])
@pytest.mark.parametrize(("keep", "coef", "intercept"), [("last", 1, -3), ("average", 31 / 18, -23 / 18)])
def test_two_halves_of_the_books_run_make_the_whole(run, stream, keep, coef, intercept):
    run("train", *BOOK, "--epochs", 2, "--keep", keep, "-o", "model")
    result = run("train", "example:textbook", "--resume", "model", "--epochs", 9, "-o", "model", "--json", *stream).json
    assert (result["epochs"], result["updates"], result["converged"]) == (4, 4, True)
    assert_allclose(load("model")[1].coef_, [[coef, coef]])
    assert_allclose(load("model")[1].intercept_, [intercept])


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_a_textbook_models_encoding_stays_and_what_is_new_is_reported(run, stream):
    Path("old.csv").write_text(OLD)
    Path("new.csv").write_text(NEW)
    run("train", "old.csv", "--textbook", "--scale", "-o", "old")
    result = run("train", "new.csv", "--resume", "old", "-o", "new", "--json", *stream)
    assert result.json["rows"] == 3
    assert result.json["unseen"] == {
        "labels": {"rows": 1, "values": ["c"]},
        "columns": {"colour": {"rows": 1, "values": ["green"]}},
    }
    assert '"c"' in result.err
    assert '"green"' in result.err
    assert load("new")[0].get_feature_names_out().tolist() == ["size", "colour=blue", "colour=red"]
    assert load("new")[0].units()[0][0] == 5  # The mean of the old sizes.


def test_a_resumed_fit_has_a_trace_and_a_report(run):
    run("train", *BOOK, "--epochs", 2, "-o", "model")
    words = "train", "example:textbook", "--resume", "model", "--epochs", 9, "--trace", "--report", "a.html", "--json"
    assert [(step["row"], step["b"]) for step in run(*words).json["trace"]] == [(3, -2), (1, -1), (3, -2), (3, -3)]
    assert Path("a.html").exists()


@pytest.mark.parametrize(
    "option", ["--init 1", "--dual", "--cv 2", "--dask local", "--scale", "--features 1", "--categories x1"]
)
def test_what_would_change_the_model_is_refused(run, option):
    run("train", *BOOK, "-o", "model")
    error = run("train", "example:textbook", "--resume", "model", *option.split(), status=2).err
    assert "--resume" in error
    assert option.split()[0] in error


def test_a_dual_model_cannot_be_resumed(run):
    run("train", *BOOK, "--dual", "-o", "model")
    assert "primal" in run("train", "example:textbook", "--resume", "model", status=2).err


@pytest.fixture
def months(run):
    """The model "old", and two files with a column of weights. In the new one another column decides."""
    generator = np.random.default_rng(0)
    for name, column in (("old.csv", "a"), ("new.csv", "b"), ("test.csv", "b")):
        table = pd.DataFrame(generator.normal(size=(1500, 2)), columns=["a", "b"]).assign(w=[1, 2, 0] * 500)
        table.assign(y=np.where(table[column] > 0, "yes", "no")).to_csv(name, index=False)
    run("train", "old.csv", "--weight", "w", "-o", "old")


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_a_default_model_gains_what_is_new(run, stream):
    Path("old.csv").write_text(OLD)
    Path("new.csv").write_text(NEW)
    run("train", "old.csv", "-o", "old")
    result = run("train", "new.csv", "--resume", "old", "-o", "new", "--json", *stream)
    assert (result.json["rows"], result.json["classes"]) == (4, ["a", "b", "c"])
    assert result.json["gained"] == {"classes": ["c"], "columns": [], "categories": {"colour": 1}, "ngrams": {}}
    assert result.json["unseen"]["labels"] == {"rows": 1, "values": ["c"]}
    assert "Left out" not in result.err
    assert "probability_c" in run("predict", "new", "new.csv", "--probabilities").out


@pytest.mark.usefixtures("months")
@pytest.mark.parametrize("option", [["--stream"], ["--report", "a.html"], ["--plot", "a.png"]])
def test_the_command_is_learn(run, option):
    result = run("train", "new.csv", "--resume", "old", "--test", "test.csv", "-o", "new", *option)
    assert "scored before it was learnt" in result.out
    assert "leak" not in (result.out + result.err).lower()
    model = Model.load("old")
    model.learn("new.csv")
    assert (Model.load("new").classifier.coef == model.classifier.coef).all()
    assert run("evaluate", "new", "test.csv", "--json").json["accuracy"] > 0.95


@pytest.mark.usefixtures("months")
@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_predictions_are_those_from_before_learning(run, stream):
    result = run("train", "new.csv", "--resume", "old", "--predictions", "p.csv", "--json", *stream).json
    found, rows = pd.read_csv("p.csv"), pd.read_csv("new.csv")
    rows = rows[rows["w"] > 0]
    assert (found["line"] - 2).tolist() == rows.index.tolist()
    right = found["prediction"].to_numpy() == rows["y"].to_numpy()
    assert np.average(right, weights=rows["w"]) == pytest.approx(result["held_out_accuracy"])
    assert result["held_out_accuracy"] < result["train_accuracy"]


@pytest.mark.usefixtures("months")
def test_a_threshold_can_be_set_anew(run):
    assert run("train", "new.csv", "--resume", "old", "--threshold", 0.2, "--json").json["threshold"] == 0.2
    Path("few.csv").write_text("a,b,w,y\n1,1,1,yes\n")
    assert "needs 50" in run("train", "few.csv", "--resume", "old", "--threshold", "f1", status=2).err
