from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from rosenblatt import Perceptron, load, save
from tests.plot.cases import hill

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


def words(out):
    return [line.split() for line in out.splitlines()]


def test_the_books_model(run):
    run("train", "example:textbook", "--textbook", "-o", "book.npz")
    out = run("show", "book.npz").out
    assert "a positive score means 1" in out.splitlines()[0]
    assert "shuffle=False" in out
    assert "6 epochs and 7 updates" in out
    assert words(out)[-3:] == [["x1", "1"], ["x2", "1"], ["(intercept)", "-3"]]
    shown = run("show", "book.npz", "--json").json
    assert (shown["classes"], shown["features"]) == ([-1, 1], ["x1", "x2"])
    assert (shown["coef"], shown["intercept"]) == ([[1, 1]], [-3])


def test_epochs_that_were_chosen_are_not_called_a_limit(run):
    assert "as held-out rows advised" in run("train", "example:breast-cancer", "-o", "model").out
    out = run("show", "model").out
    assert "Stopped after" in out
    assert "limit" not in out


def test_the_dual_form_has_its_alpha_too(run):
    run("train", "example:textbook", "--textbook", "--dual", "-o", "dual.npz")
    assert "Support vectors: 2 of 3 rows" in run("show", "dual.npz").out
    shown = run("show", "dual.npz", "--json").json
    assert (shown["alpha"], shown["coef"]) == ([2, 0, 5], [[1, 1]])


def test_the_weights_apply_to_the_files_own_values(run):
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.assign(cultivar=y).to_csv("wine.csv", index=False)
    run("train", "wine.csv", "--scale", "-o", "wine.npz")
    shown = run("show", "wine.npz", "--json").json
    assert shown["features"] == list(X)
    scores = X.to_numpy() @ np.transpose(shown["coef"]) + shown["intercept"]
    np.testing.assert_allclose(scores, load("wine.npz").decision_function(X), atol=1e-9)


def test_a_model_of_the_release_says_that_its_ranking_is_an_estimate(run):
    path = Path(__file__).parents[1] / "model" / "file" / "release_0_1" / "table.npz"
    assert "estimated from the weights" in run("show", path).out
    assert run("show", path, "--json").json["importance_basis"] == "estimate"


def test_a_column_with_knots_is_one_curve(run):
    model, X, _ = hill()
    save(model, "hill.npz")
    out = run("show", "hill.npz").out
    assert [line[0] for line in words(out)[3:5]] == ["size", "noise"]
    (sketch,) = [line[2] for line in words(out) if line[:2] == ["size", "in"]]
    assert max(sketch[0], sketch[-1]) < "▄" < "▆" < sketch[12]
    assert "size[" not in out
    shown = run("show", "hill.npz", "--json").json
    curves = [np.interp(X[name], curve["values"], curve["scores"][0]) for name, curve in shown["curves"].items()]
    np.testing.assert_allclose(sum(curves) + shown["intercept"], model.decision_function(X), atol=1e-9)


def test_many_classes_are_listed_each_with_its_strongest_features(run):
    save(Perceptron().fit(np.eye(15), list("abcdefghijklmno")), "model.npz")
    assert ["c", "x3"] in [[word.rstrip(",") for word in line[:2]] for line in words(run("show", "model.npz").out)]


@pytest.mark.parametrize("options", [["--kernel", "rbf"], ["--dual", "--keep", "vote"]])
def test_a_model_without_a_plane_shows_no_weights(run, options):
    run("train", "example:textbook", *options, "-o", "model.npz")
    assert "(intercept)" not in run("show", "model.npz").out
    assert "coef" not in run("show", "model.npz", "--json").json


def test_top_shows_the_largest_and_says_so(run):
    model = Perceptron().fit(pd.DataFrame(np.eye(4), columns=list("abcd")), [0, 1, 0, 1])
    model.coef_, model.intercept_ = np.array([[1.0, -9, 0, 5]]), np.array([2.0])
    save(model.sparsify(), "model.npz")
    out = run("show", "model.npz", "--top", 2).out
    assert words(out)[-4:-1] == [["b", "-9"], ["d", "5"], ["(intercept)", "2"]]
    assert "2 weightiest of 4" in out
    assert "--top must be 1 or more" in run("show", "model.npz", "--top", 0, status=2).err


def test_settings_from_python_are_shown(run):
    save(Perceptron(class_weight={-1: 2}, random_state=np.random.RandomState(0)).fit(*BOOK), "model.npz")
    assert "class_weight={-1: 2}" in run("show", "model.npz").out
    assert run("show", "model.npz", "--json").json["settings"]["class_weight"] == [[-1, 2]]


def test_names_cannot_steer_the_terminal(run):
    frame = pd.DataFrame(BOOK[0], columns=["\x1b[2Jwiped", "[bold]年龄"])
    save(Perceptron().fit(frame, ["a\nb", "a\nb", "c"]), "model.npz")
    out = run("show", "model.npz").out
    assert "\x1b" not in out
    assert all(text in out for text in [r"\x1b[2Jwiped", "[bold]年龄", r"a\nb"])


def test_a_file_that_is_no_model(run):
    Path("rows.csv").write_text("a,b\n1,2\n")
    assert "rows.csv is not a Rosenblatt model file" in run("show", "rows.csv", status=2).err
    assert "absent.npz" in run("show", "absent.npz", status=2).err
