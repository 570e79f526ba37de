"""The arithmetic that every verdict rests on, against fractions."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from rosenblatt.geometry.budget import Budget
from rosenblatt.geometry.rounding import bounded_product, exact_product, separates
from rosenblatt.geometry.witness import Witness, confirm


def cancelling_rows():
    rng = np.random.default_rng(0)
    X, vector = rng.normal(size=(200, 12)) * 10.0 ** rng.integers(-2, 3, (200, 12)), rng.normal(size=12)
    X[:, -1] = -(X[:, :-1] @ vector[:-1]) / vector[-1]
    truths = [sum(Fraction(x) * Fraction(v) for x, v in zip(row, vector, strict=True)) for row in X]
    return X, vector, truths


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_an_exact_product_is_rounded_once(form):
    X, vector, truths = cancelling_rows()
    assert exact_product(form(X), vector).tolist() == [float(truth) for truth in truths]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_the_error_bound_holds_in_any_order(form):
    X, vector, truths = cancelling_rows()
    values, errors = bounded_product(form(X), vector)
    terms = np.sort(X * vector)
    for sums in (values, terms.cumsum(axis=1)[:, -1], terms[:, ::-1].cumsum(axis=1)[:, -1]):
        assert all(abs(Fraction(s) - truth) <= error for s, truth, error in zip(sums, truths, errors, strict=True))


def test_a_plane_that_is_right_in_only_one_order_is_rejected():
    X, ones = np.array([[1e16, -1e16, 1]]), np.ones(3)
    assert (1e16 - 1e16) + 1 > 0 == (1e16 + 1) - 1e16
    assert not separates(X, np.ones(1), ones, 0)
    assert separates(X + np.array([0, 0, 100]), np.ones(1), ones, 0)


@pytest.mark.parametrize(("gap", "offset"), [(1e-13, 0), (2.0**-33, 1e6)])
def test_a_witness_that_misses_by_a_hair_is_rejected(gap, offset):
    def attempt(gap):
        X = np.array([[0, 0], [1, 1], [0.5, 0.5 + gap]]) + offset
        candidate = Witness(np.arange(3), np.array([0.5, 0.5, 1]))
        return confirm(X, np.array([1.0, 1, -1]), True, np.ones(2), candidate, Budget(1e9))

    assert attempt(0) is not None
    assert attempt(gap) is None
