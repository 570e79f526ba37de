"""The evidence for "no": a few rows of each class with one weighted mean."""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg

from rosenblatt.geometry import matrices
from rosenblatt.geometry.budget import STEP, Budget
from rosenblatt.geometry.matrices import Matrix
from rosenblatt.geometry.rounding import exact_product, power_of_two_below_one

# In every column, the two means may differ by no more than either of these shares.
OF_MAGNITUDE = 5e-16  # of Σ weight·|x|: what rounding the values and the weights can account for
OF_EXTENT = 1e-14  # of the witness's own extent, with an intercept: so that an offset cannot hide a gap

_POLISHES = 3


class Witness(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray
    one_point: bool = False


def confirm(
    X: Matrix, signs: np.ndarray, fit_intercept: bool, ranges: np.ndarray, candidate: Witness, budget: Budget
) -> Witness | None:
    """Polish a candidate's weights, and return it if it meets the tolerance. `ranges` are those of X's columns."""
    order = np.argsort(candidate.rows)
    rows, weights = candidate.rows[order], candidate.weights[order]
    sides = signs[rows]
    if fit_intercept and len(set(sides)) < 2:
        return None
    groups = np.array([sides > 0, sides < 0]) if fit_intercept else np.ones((1, len(rows)), dtype=bool)
    points, columns = matrices.compact(X[rows])
    points = matrices.dense(points)
    if fit_intercept:
        varying = (points != points[0]).any(axis=0)
        points, columns = points[:, varying], columns[varying]
    factors = power_of_two_below_one(np.abs(points).max(axis=0))
    points = points * factors
    extents = _extents(points, ranges[columns] * factors)

    for polishes_left in range(_POLISHES, -1, -1):
        budget.spend(STEP + 10 * points.size + 300 * int(np.count_nonzero(points)))
        weights = weights / ([math.fsum(weights[group]) for group in groups] @ groups.astype(float))
        if not np.all(weights > 0):
            return None
        # About their common mean, so that it does no harm that the weights sum to 1 only to rounding.
        mean = weights @ points / 2 if fit_intercept else np.zeros(points.shape[1])
        gap = exact_product(points.T, sides * weights) - mean * math.fsum(sides * weights)
        tolerance = OF_MAGNITUDE * (weights @ np.abs(points))
        if fit_intercept:
            tolerance = np.minimum(tolerance, OF_EXTENT * extents)
        if np.all(np.abs(gap) <= tolerance):
            return Witness(rows, weights)
        if polishes_left:
            budget.spend(points.size * min(points.shape))
            pulls = (points - mean).T * (sides * weights)
            weights = weights * (1 + _correction(pulls, gap, tolerance, groups * weights))
    return None


def _extents(points: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """The size of a witness along each column: the largest share that it spans of any column's range, of this one's.

    Its own range would do, except that among many columns there is one where its few rows all but coincide.
    """
    spans = np.ptp(points, axis=0)
    return np.fmax(spans, ranges * (spans / ranges).max(initial=0))


def _correction(pulls: np.ndarray, gap: np.ndarray, tolerance: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The relative changes of the weights that best close the gap while keeping their sums."""
    scale = OF_MAGNITUDE / np.maximum(tolerance, 1e-300)
    system = np.vstack([pulls * scale[:, None], sums])
    right = np.append(-gap * scale, np.zeros(len(sums)))
    return linalg.lstsq(system, right, cond=1e-12, lapack_driver="gelsy", check_finite=False)[0]
