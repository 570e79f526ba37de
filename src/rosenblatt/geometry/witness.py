"""The evidence for "no": a few rows of each class with one weighted mean."""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from rosenblatt.geometry import matrices
from rosenblatt.geometry.budget import STEP, Budget
from rosenblatt.geometry.matrices import Matrix
from rosenblatt.geometry.rounding import exact_product, power_of_two_below_one

# In every column, the two means may differ by no more than either of these shares.
OF_MAGNITUDE = 5e-16  # of Σ weight·|x|: what rounding the values and the weights can account for
OF_RANGE = 1e-14  # of the range of the witness rows, with an intercept: so that an offset cannot hide a gap

_POLISHES = 3


class Witness(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray
    one_point: bool = False


def confirm(
    X: Matrix, signs: np.ndarray, fit_intercept: bool, rows: np.ndarray, weights: np.ndarray, budget: Budget
) -> Witness | None:
    """Polish a solver's weights on some rows, and return them if they meet the tolerance in exact arithmetic."""
    order = np.argsort(rows)
    rows, weights = rows[order], weights[order]
    sides = signs[rows]
    if fit_intercept and len(set(sides)) < 2:
        return None
    groups = np.array([sides > 0, sides < 0]) if fit_intercept else np.ones((1, len(rows)), dtype=bool)
    points = matrices.dense(matrices.compact(X[rows])[0])
    if fit_intercept:
        points = points[:, (points != points[0]).any(axis=0)]
    points = points * power_of_two_below_one(np.abs(points).max(axis=0))

    for polishes_left in range(_POLISHES, -1, -1):
        budget.spend(STEP + 300 * np.count_nonzero(points))
        weights = weights / ([math.fsum(weights[group]) for group in groups] @ groups.astype(float))
        if not np.all(weights > 0):
            return None
        # About their common mean, so that it does no harm that the weights sum to 1 only to rounding.
        mean = weights @ points / 2 if fit_intercept else np.zeros(points.shape[1])
        gap = exact_product(points.T, sides * weights) - mean * math.fsum(sides * weights)
        tolerance = OF_MAGNITUDE * (weights @ np.abs(points))
        if fit_intercept:
            tolerance = np.minimum(tolerance, OF_RANGE * np.ptp(points, axis=0))
        if np.all(np.abs(gap) <= tolerance):
            return Witness(rows, weights)
        if polishes_left:
            budget.spend(points.size * min(points.shape))
            pulls = (points - mean).T * (sides * weights)
            weights = weights * (1 + _correction(pulls, gap, tolerance, groups * weights))
    return None


def _correction(pulls: np.ndarray, gap: np.ndarray, tolerance: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The relative changes of the weights that best close the gap while keeping their sums."""
    scale = OF_MAGNITUDE / np.maximum(tolerance, 1e-300)
    system = np.vstack([pulls * scale[:, None], sums])
    right = np.append(-gap * scale, np.zeros(len(sums)))
    return linalg.lstsq(system, right, cond=1e-12, lapack_driver="gelsy", check_finite=False)[0]


def fingerprints(X: Matrix) -> np.ndarray:
    """A number for each row, the same for equal rows and almost never for others."""
    keys = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    if sparse.issparse(X):
        totals = np.append(np.uint64(0), np.cumsum(_scrambled(X.data) * keys[X.indices]))
        return np.diff(totals[X.indptr])
    step = max(1, 2**16 // max(1, X.shape[1]))
    return np.concatenate([_scrambled(X[start : start + step]) @ keys for start in range(0, len(X), step)])


def _scrambled(values: np.ndarray) -> np.ndarray:
    bits = (values + 0.0).view(np.uint64)  # Adding zero turns −0 into 0.
    return bits ^ (bits >> 32)


def one_point(X: Matrix, signs: np.ndarray, fit_intercept: bool, prints: np.ndarray) -> Witness | None:
    """The first point that has both labels, if there is one. `prints` are the rows' fingerprints."""
    positive, negative = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
    _, left, right = np.intersect1d(prints[positive], prints[negative], return_indices=True)
    pairs = np.sort(np.column_stack([positive[left], negative[right]]), axis=1)
    for pair in pairs[np.argsort(pairs[:, 0])]:
        if np.array_equal(matrices.dense_row(X, pair[0]), matrices.dense_row(X, pair[1])):
            return Witness(pair, np.full(2, 1.0 if fit_intercept else 0.5), one_point=True)
    return None


def zero_row(X: Matrix) -> Witness | None:
    """The first row of zeros, if there is one: it lies on every plane through the origin."""
    rows = np.flatnonzero(np.diff(X.indptr) == 0 if sparse.issparse(X) else ~X.any(axis=1))
    return Witness(rows[:1], np.ones(1)) if len(rows) else None
