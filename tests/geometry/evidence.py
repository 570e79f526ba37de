"""Judges of a verdict that share no code with the package: rational arithmetic and plain loops."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from rosenblatt import separability


def signs_of(y):
    y = np.asarray(y)
    return np.where(y == np.unique(y)[1], 1, -1)


def signed_rows(X, y, fit_intercept=True):
    X = np.asarray(X, dtype=float)
    return signs_of(y)[:, None] * (np.column_stack([X, np.ones(len(X))]) if fit_intercept else X)


def checked(X, y, fit_intercept=True):
    """The result of `separability`, once its evidence has been gone through."""
    result = separability(X, y, fit_intercept)
    rows = sparse.csr_array(X if sparse.issparse(X) else np.asarray(X, dtype=float), dtype=float)
    (check_plane if result.separable else check_witness)(result, rows, signs_of(y), fit_intercept)
    return result


def check_plane(result, X, signs, fit_intercept):
    assert result.witness_rows is None
    assert result.witness_weights is None
    assert (result.margin is None) == (result.mistake_bound is None)
    assert fit_intercept or result.intercept == 0
    scores = signs * (X @ result.coef + result.intercept)
    assert np.all(scores > 0)
    for row in np.argsort(scores)[:20]:
        stored = slice(X.indptr[row], X.indptr[row + 1])
        pairs = [*zip(X.data[stored], result.coef[X.indices[stored]], strict=True), (1.0, result.intercept)]
        assert signs[row] * sum(Fraction(x) * Fraction(w) for x, w in pairs) > 0
        # Sorted terms make the largest partial sums, and so the largest rounding errors.
        terms = np.sort([x * w for x, w in pairs])
        assert signs[row] * np.cumsum(terms)[-1] > 0
        assert signs[row] * np.cumsum(terms[::-1])[-1] > 0


def check_witness(result, X, signs, fit_intercept):
    assert (result.coef, result.intercept, result.radius, result.margin, result.mistake_bound) == (None,) * 5
    rows, weights = result.witness_rows, result.witness_weights
    assert len(set(rows)) == len(rows) == len(weights) <= X.shape[1] + 1 + fit_intercept
    assert np.all(weights > 0)
    sides = signs[rows]
    weights = np.array([Fraction(weight) for weight in weights])
    for group in (sides > 0, sides < 0) if fit_intercept else (sides != 0,):
        total = weights[group].sum()
        assert abs(total - 1) < 1e-15
        if fit_intercept:
            weights[group] /= total
    points = X[rows]
    used = np.unique(points.indices)
    lows, highs = X.min(axis=0).toarray().ravel()[used], X.max(axis=0).toarray().ravel()[used]
    for column, low, high in zip(points[:, used].toarray().T, lows, highs, strict=True):
        values = np.array([Fraction(value) for value in column])
        gap = abs((weights * sides.tolist() * values).sum())
        assert gap <= Fraction(5e-16) * (weights * abs(values)).sum()
        assert not fit_intercept or gap <= Fraction(1e-14) * (Fraction(high) - Fraction(low))


def feasible(X, y, fit_intercept=True):
    """The verdict of HiGHS, which can be trusted on well-scaled rows."""
    Z = signed_rows(X, y, fit_intercept)
    status = linprog(np.zeros(Z.shape[1]), A_ub=-Z, b_ub=-np.ones(len(Z)), bounds=(None, None)).status
    assert status in (0, 2)
    return status == 0


def exact_squared_margin(X, y, fit_intercept=True):
    """γ² as a fraction, or None if no plane exists: try every set of rows as the support vectors."""
    Z = np.array([[Fraction(value) for value in row] for row in signed_rows(X, y, fit_intercept)])
    for size in range(1, min(Z.shape) + 1):
        for support in map(list, combinations(range(len(Z)), size)):
            alpha = solve_for_ones(Z[support] @ Z[support].T)
            if alpha is not None and min(alpha) >= 0 and min(Z @ (alpha @ Z[support])) >= 1:
                return 1 / alpha.sum()
    return None


def solve_for_ones(gram):
    """Gauss–Jordan elimination. In a Gram matrix a zero pivot means dependent rows."""
    system = np.column_stack([gram, [Fraction(1)] * len(gram)])
    for i in range(len(system)):
        if system[i, i] == 0:
            return None
        system[i] /= system[i, i]
        for j in range(len(system)):
            if j != i:
                system[j] -= system[j, i] * system[i]
    return system[:, -1]
