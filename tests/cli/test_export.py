import io
import sys
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest

from tests.model.file.runtime import run_onnx

PEOPLE = "age,town,buys\n20,Oslo,no\n25,Lima,no\n,Oslo,no\n50,Lima,yes\n61,,yes\n58,Oslo,yes\n"


def test_the_books_plane(run):
    run("train", "example:textbook", "--textbook", "-o", "book.npz")
    result = run("export", "book.npz", "-o", "book.onnx")
    assert "x1  double  [rows, 1]" in result.out
    assert "label  one of -1, 1" in result.out
    assert result.err == ""
    labels, scores = run_onnx(onnx.load("book.onnx"), pd.DataFrame({"x1": [4, 1, 1], "x2": [3, 2, 1]}))
    assert (labels.tolist(), scores.tolist()) == ([1, 1, -1], [4, 0, -1])


@pytest.mark.parametrize("options", [[], ["--positive", "no"], ["--dual"]])
def test_it_agrees_with_predict_on_gaps_and_unseen_categories(run, options):
    Path("people.csv").write_text(PEOPLE)
    Path("new.csv").write_text("age,town\n,Lima\n70,Atlantis\n18,\n")
    run("train", "people.csv", *options, "-o", "people.npz")
    result = run("export", "people.npz", "-o", "people.onnx")
    assert "town  string" in result.out
    assert "usual spellings" in result.err
    predicted = pd.read_csv(io.StringIO(run("predict", "people.npz", "new.csv").out))
    labels, scores = run_onnx(onnx.load("people.onnx"), pd.read_csv("new.csv"))
    assert labels.tolist() == predicted["prediction"].tolist()
    assert scores == pytest.approx(predicted["score"].to_numpy(), rel=1e-5)


def test_a_libsvm_model_says_which_indices_it_takes(run):
    Path("rows.libsvm").write_text("+1 1:3 2:3\n+1 1:4 2:3\n-1 1:1 2:1\n")
    run("train", "rows.libsvm", "--textbook", "-o", "rows.npz")
    assert "LIBSVM indices 1 to 2" in run("export", "rows.npz", "-o", "rows.onnx").out
    assert run_onnx(onnx.load("rows.onnx"), np.array([[5.0, 0]]))[1].tolist() == [2]


def test_a_long_list_of_inputs_is_cut(run):
    run("train", "example:digits", "--epochs", 1, "-o", "digits.npz")
    out = run("export", "digits.npz", "-o", "digits.onnx").out
    assert "and 24 more" in out
    assert "a column for each class" in out
    assert len(onnx.load("digits.onnx").graph.input) == 64


@pytest.mark.parametrize(("options", "name"), [(["--kernel", "rbf"], "rbf"), (["--dual", "--keep", "vote"], "vote")])
def test_a_refusal_names_its_reason_and_leaves_the_earlier_file(run, options, name):
    run("train", "example:textbook", *options, "-o", "model.npz")
    Path("model.onnx").write_text("earlier")
    error = run("export", "model.npz", "-o", "model.onnx", status=2).err
    assert error.startswith("Error: model.npz: ")
    assert name in error
    assert Path("model.onnx").read_text() == "earlier"


def test_the_model_is_not_overwritten(run):
    run("train", "example:textbook", "-o", "model.npz")
    assert "would be overwritten" in run("export", "model.npz", "-o", "model.npz", status=2).err


def test_without_the_extra(run, monkeypatch):
    run("train", "example:textbook", "-o", "model.npz")
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "the extra onnx" in run("export", "model.npz", "-o", "model.onnx", status=2).err
    assert not Path("model.onnx").exists()
