"""The learning curve and the weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from rosenblatt import DualPerceptron, Perceptron, TableEncoder
from rosenblatt.model.model import as_model
from rosenblatt.plot import boundary, learning_curve, weights
from rosenblatt.plot.palette import colour
from tests.plot.cases import (
    BOOK_X,
    BOOK_Y,
    BRIEF,
    XOR_X,
    XOR_Y,
    assigned,
    blobs,
    book,
    drawn,
    hill,
    region_colours,
    says,
    spots,
)


def bars(ax):
    return [(name.get_text(), bar.get_width()) for name, bar in zip(ax.get_yticklabels(), ax.patches, strict=True)]


def test_the_books_learning_curve():
    ax = learning_curve(book())
    assert ax.lines[0].get_xydata().tolist() == [[1, 2], [2, 1], [3, 1], [4, 2], [5, 1], [6, 0]]
    assert says(ax, "Converged after 6 epochs and 7 updates")


def test_a_long_curve_is_averaged_and_says_so():
    ax = learning_curve(Perceptron(shuffle=False, max_iter=2500, tol=None).fit(XOR_X, XOR_Y))
    epochs, mistakes = ax.lines[0].get_data()
    assert epochs.tolist() == [*range(2, 2500, 3), 2500]
    assert set(mistakes) == {4}  # Each epoch errs on all four rows, and ends at zero again.
    assert says(ax, "the mean of 3 epochs")


def test_the_largest_weights_come_first_by_name():
    X, y = blobs(10, 30, 2)
    X = pd.DataFrame(X, columns=[f"f{k}" for k in range(30)])
    ax = weights(assigned([[k * (-1) ** k for k in range(30)]], [0], X, y))
    assert bars(ax) == [(f"f{k}", k * (-1) ** k) for k in range(29, 9, -1)]
    assert says(ax, "The 20 largest of 30 features")


def test_zero_weights():
    assert bars(weights(assigned([[0, 0]], [0]))) == [("x1", 0), ("x2", 0)]


def test_several_classes_have_a_column_each():
    ax = weights(assigned([[1, 2], [3, -9], [5, 6]], [0, 0, 0], y=["a", "b", "c"]))
    assert ax.collections[0].get_array().tolist() == [[2, -9, 6], [1, 3, 5]]
    assert [name.get_text() for name in ax.get_xticklabels() + ax.get_yticklabels()] == ["a", "b", "c", "x2", "x1"]


@pytest.mark.parametrize("arguments", [{"kernel": lambda A, B: A @ B.T}, {"keep": "vote"}])
def test_a_model_without_a_plane_shows_the_alpha_of_its_rows(arguments):
    model = DualPerceptron(shuffle=False, **arguments).fit(BOOK_X, BOOK_Y)
    assert bars(weights(model)) == [("row 3", -5), ("row 1", 2)]


@pytest.mark.parametrize("measured", [False, True])
def test_a_common_effect_outranks_the_largest_weight(measured):
    X = pd.DataFrame({"ticket": ["gold"] * 2 + ["plain"] * 198, "sex": ["f", "m"] * 100})
    model = make_pipeline(TableEncoder(), Perceptron(**BRIEF)).fit(X, X["sex"] == "f")
    model[1].coef_ = np.array([[10.0, 0, 3, -3]])
    if measured:
        model[1].importance_ = as_model(model).importance([model[0].transform(X)])
    ax = weights(model)
    assert bars(ax) == [("sex", pytest.approx(3)), ("ticket", pytest.approx(10 * (0.01 * 0.99) ** 0.5))]
    assert says(ax, "f → True; m → False")
    assert says(ax, "estimated") != measured


def test_each_column_with_knots_has_a_curve_that_follows_the_score():
    model, X, _ = hill()
    ax = weights(model)
    assert [name for name, _ in bars(ax)] == ["size", "noise"]
    (size,) = [each for each in ax.figure.axes if each.get_xlabel() == "size"]
    values, heights = drawn(size, "curve-0").get_data()
    scores = model.decision_function(pd.DataFrame({"noise": 0.0, "size": values}))
    np.testing.assert_allclose(heights - heights[0], scores - scores[0], atol=1e-9)
    assert (values[0], values[-1]) == (X["size"].min(), X["size"].max())


def test_two_columns_with_knots_stay_the_axes_of_the_boundary():
    model, X, y = hill()
    ax = boundary(model, X, y)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("noise", "size")
    np.testing.assert_allclose(spots(ax, "class-1"), X[y == "in"], atol=1e-9)
    assert [region_colours(ax, (0, size)) for size in (10, 50, 90)] == [[colour(0)], [colour(1)], [colour(0)]]
