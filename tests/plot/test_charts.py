"""The learning curve and the weights."""

import pandas as pd
import pytest

from rosenblatt import DualPerceptron, Perceptron
from rosenblatt.plot import learning_curve, weights
from tests.plot.cases import BOOK_X, BOOK_Y, XOR_X, XOR_Y, assigned, blobs, book, says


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
