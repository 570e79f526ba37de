"""Verdicts and margins that are known from the book, from other solvers and from counting."""

import math
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from rosenblatt import separability
from rosenblatt.geometry.verdict import verdicts
from tests.geometry.evidence import checked

IRIS = datasets.load_iris()


def table(folder, name):
    frame = pd.read_csv(folder / "tables" / name, header=None, sep=r"\s+" if name.endswith(".dat") else ",")
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def assert_measures(result, radius, margin, bound):
    assert result.separable
    assert result.radius == pytest.approx(radius, rel=1e-6)
    assert result.margin == pytest.approx(margin, rel=2e-6)
    assert result.mistake_bound == pytest.approx(bound, rel=5e-5)  # Some bounds are known to four digits only.


def test_the_books_example():
    result = checked([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    assert_measures(result, math.sqrt(26), math.sqrt(2) / 3, 117)
    assert [*result.coef, result.intercept] == pytest.approx([0.5, 0.5, -2])


def test_iris_sepals():
    assert_measures(checked(IRIS.data[:100, :2], IRIS.target[:100]), 7.761443, 0.05216926, 22133.8)


def test_unscaled_breast_cancer():
    assert_measures(checked(*datasets.load_breast_cancer(return_X_y=True)), 4974.697, 4.13707e-5, 1.4459e16)


@pytest.mark.parametrize(
    ("name", "measures"),
    [("hw1_15_train.dat", (2.050530, 0.06645797, 952.0)), ("sonar.csv", (4.053470, 0.001079313, 1.41045e7))],
)
def test_separable_files(shared_data, name, measures):
    assert_measures(checked(*table(shared_data, name)), *measures)


@pytest.mark.parametrize("name", ["banknote_authentication.csv", "spambase.data"])
def test_files_that_are_not_separable(shared_data, name):
    assert not checked(*table(shared_data, name)).separable


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1, 1e6)])
@pytest.mark.parametrize(("name", "separable"), [("sonar.csv", True), ("banknote_authentication.csv", False)])
def test_files_in_other_units(shared_data, name, separable, scale, offset):
    X, y = table(shared_data, name)
    assert checked(X * scale + offset, y).separable == separable


def test_mushrooms(shared_data):
    frame = pd.read_csv(shared_data / "tables" / "agaricus-lepiota.data", header=None)
    assert checked(pd.get_dummies(frame.iloc[:, 1:]), frame[0]).separable


def test_xor():
    result = checked([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert result.witness_rows.tolist() == [0, 1, 2, 3]
    assert result.witness_weights == pytest.approx([0.5] * 4)
    assert not result.one_point


def test_versicolor_and_virginica():
    assert not checked(IRIS.data[50:], IRIS.target[50:]).separable


@pytest.mark.parametrize("quick", [False, True])
def test_each_digit_against_the_rest(quick):
    found = verdicts(*datasets.load_digits(return_X_y=True), quick=quick)
    assert [(digit, result.separable) for digit, result in found] == [(digit, digit < 8) for digit in range(10)]


@pytest.mark.parametrize(("inputs", "count"), [(2, 12), (3, 102), (4, 1880)])
def test_the_number_of_separable_boolean_functions(inputs, count):
    """Swapping and negating inputs keeps the verdict, so one function is asked about for each family."""
    corners = np.array(list(product([0, 1], repeat=inputs)))
    tables = np.arange(1, 2 ** len(corners) - 1)[:, None] >> np.arange(len(corners)) & 1
    family = np.full(len(tables), 2 ** len(corners))
    for order, flips in product(permutations(range(inputs)), corners):
        moved = (corners[:, order] ^ flips) @ 2 ** np.arange(inputs)[::-1]
        family = np.minimum(family, tables @ 2**moved)
    _, members, sizes = np.unique(family, return_index=True, return_counts=True)
    assert sizes @ [separability(corners, tables[member]).separable for member in members] == count


@pytest.mark.parametrize(("points", "dimensions"), [(6, 1), (8, 2), (7, 3), (7, 5)])
def test_covers_theorem(points, dimensions):
    X = np.random.default_rng(points).normal(size=(points, dimensions))
    labellings = list(product([0, 1], repeat=points))[1:-1]
    expected = 2 * sum(math.comb(points - 1, k) for k in range(dimensions + 1))
    assert sum(separability(X, y).separable for y in labellings) + 2 == expected


def test_covers_theorem_through_the_origin():
    X = np.random.default_rng(0).normal(size=(7, 3))
    X[:, 0] = np.abs(X[:, 0])  # This makes the two constant labellings separable.
    labellings = list(product([0, 1], repeat=7))[1:-1]
    expected = 2 * sum(math.comb(6, k) for k in range(3))
    assert sum(separability(X, y, fit_intercept=False).separable for y in labellings) + 2 == expected
