"""γ against exact arithmetic and against LIBLINEAR, and Novikoff's bound against training."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.svm import LinearSVC

import rosenblatt
from tests.geometry.evidence import checked, exact_squared_margin, signed_rows


@st.composite
def grids(draw, rows, columns):
    shape = draw(st.tuples(st.integers(2, rows), st.integers(1, columns)))
    X = draw(arrays(np.int64, shape, elements=st.integers(-5, 5), fill=st.nothing()))
    return X.astype(float)


@given(grids(7, 3), st.randoms(), st.sampled_from([1, 1e-6, 1e5]), st.sampled_from([0, 100]), st.booleans())
def test_verdict_and_margin_agree_with_exact_arithmetic(X, random, unit, offset, fit_intercept):
    X[:, 0] = (X[:, 0] + offset) * 2.0 ** round(math.log2(unit))
    y = [0, 1] + [random.randrange(2) for _ in X[2:]]
    result, squared = checked(X, y, fit_intercept), exact_squared_margin(X, y, fit_intercept)
    assert result.separable == (squared is not None)
    if result.separable:
        longest = max(row @ row for row in signed_rows(X, y, fit_intercept))
        assert result.radius == pytest.approx(math.sqrt(longest), rel=1e-14, abs=0)
        assert result.margin == pytest.approx(math.sqrt(squared), rel=1e-6, abs=0)
        assert result.mistake_bound == pytest.approx(longest / squared, rel=2.1e-6)


def test_at_the_edge_of_float64_a_margin_is_right_or_left_out():
    given_out = []
    for seed in range(45):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(7, 2))
        score = X @ rng.normal(size=2)
        X, y = X + 10.0 ** (seed / 4), score > np.median(score)
        result = checked(X, y)
        assert result.separable
        given_out.append(result.margin is not None)
        if result.margin is not None:
            assert result.margin == pytest.approx(math.sqrt(exact_squared_margin(X, y)), rel=1e-6, abs=0)
    assert all(given_out[:16])
    assert not all(given_out)


def test_a_bound_too_large_for_float64_is_left_out():
    result = checked([[1e200, 0], [0, 1e-200], [0, -1e-200]], [1, 1, 0], fit_intercept=False)
    assert (result.separable, result.radius, result.margin) == (True, pytest.approx(1e200), None)


@pytest.mark.parametrize(("shape", "density"), [((60, 40), 1), ((2500, 20_000), 0.001)])
def test_the_margin_is_that_of_liblinear(shape, density):
    """LIBLINEAR penalises the intercept, so with a large C it solves the same problem."""
    rng = np.random.default_rng(0)
    X, y = sparse.random_array(shape, density=density, rng=rng, format="csr"), rng.integers(2, size=shape[0])
    peer = LinearSVC(loss="hinge", C=1e6, tol=1e-9, max_iter=10**6, random_state=0).fit(X, y)
    result = checked(X, y)
    assert result.margin == pytest.approx(1 / np.linalg.norm([*peer.coef_[0], *peer.intercept_]), rel=2e-6)
    assert result.coef == pytest.approx(peer.coef_[0], abs=1e-3)


@given(grids(25, 4), st.randoms(), st.sampled_from([1.0, 0.25]), st.booleans(), st.booleans())
def test_training_from_zero_makes_no_more_updates_than_the_bound(X, random, rate, shuffle, fit_intercept):
    scores = X @ [random.choice([-3, -2, -1, 1, 2, 3]) for _ in X.T] + fit_intercept * random.randint(-3, 3)
    X, y = X[scores != 0], scores[scores != 0] > 0
    assume(len(set(y)) == 2)
    bound = checked(X, y, fit_intercept).mistake_bound
    model = rosenblatt.Perceptron(
        eta0=rate, shuffle=shuffle, fit_intercept=fit_intercept, tol=None, max_iter=int(bound) + 2
    ).fit(X, y)
    assert model.converged_
    assert model.n_updates_ <= bound


def test_the_bound_is_never_rounded_below_a_run_that_meets_it():
    """Each of n orthogonal unit rows is a mistake once, and (R/γ)² is exactly n."""
    for n in range(2, 40):
        assert n <= checked(np.eye(n), np.arange(n) % 2, fit_intercept=False).mistake_bound <= n * (1 + 1e-9)
