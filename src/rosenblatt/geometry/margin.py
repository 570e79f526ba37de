"""Novikoff's R and γ, for rows extended by a constant 1 when there is an intercept.

Any w gives a lower bound on γ, and any α ≥ 0 an upper one:

    min zᵢ·w / ‖w‖  ≤  γ  ≤  ‖Σ αᵢ zᵢ‖ / Σ αᵢ        where zᵢ = yᵢ xᵢ

A margin is reported only when the two agree, with rounding error counted against them.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rosenblatt.geometry import active_set, matrices, multipliers
from rosenblatt.geometry.active_set import Solution
from rosenblatt.geometry.budget import STEP, Budget, OutOfWork
from rosenblatt.geometry.matrices import Matrix
from rosenblatt.geometry.rounding import bounded_product, exact_product, power_of_two_below_one

AGREEMENT = 1e-6  # between the bounds, relative
_NEGLIGIBLE = AGREEMENT / 100


class RadiusAndMargin(NamedTuple):
    radius: float
    margin: float | None = None
    weights: np.ndarray | None = None  # of the plane that has this margin, with the intercept last


def measure(X: Matrix, signs: np.ndarray, fit_intercept: bool, budget: Budget) -> RadiusAndMargin:
    """R and, if the budget and float64 allow, γ, of rows that are known to be separable."""
    Z = matrices.extended(X, fit_intercept)
    factor = float(power_of_two_below_one(matrices.largest(Z)))
    matrices.scale_rows(Z, signs * factor)
    radius = float(matrices.row_norms(Z).max()) / factor
    with suppress(OutOfWork):
        for solution in _solutions(Z, budget):
            if margin := _proven_margin(Z, solution, budget):
                return RadiusAndMargin(radius, margin / factor, solution.weights * factor)
    return RadiusAndMargin(radius)


def _solutions(Z: Matrix, budget: Budget) -> Iterator[Solution]:
    yield from multipliers.approximations(Z, multipliers.allowance(Z, budget))
    if active_set.fits(Z):
        yield active_set.solve(Z, budget, slack=_NEGLIGIBLE)


def _proven_margin(Z: Matrix, solution: Solution, budget: Budget) -> float | None:
    """The lower bound on γ, if the upper one agrees with it."""
    weights, rows, alpha = solution
    if not (alpha.any() and np.isfinite(alpha.sum()) and np.isfinite(weights @ weights)):
        return None
    budget.spend(STEP + 8 * matrices.product_work(Z))
    lower = _least_score(Z, weights, budget) / np.linalg.norm(weights)
    if not lower > 0:
        return None
    upper = _length_of_mean(Z[rows].T, alpha / alpha.max(), budget)
    return float(lower) if upper <= lower * (1 + AGREEMENT) else None


def _least_score(Z: Matrix, weights: np.ndarray, budget: Budget) -> float:
    scores, errors = bounded_product(Z, weights)
    floors, ceiling = scores - errors, (scores + errors).min()
    doubtful = np.flatnonzero(floors < ceiling - _NEGLIGIBLE * abs(ceiling))
    if len(doubtful):
        floors[doubtful] = _exactly(Z[doubtful], weights, budget)
    return floors.min()


def _length_of_mean(columns: Matrix, alpha: np.ndarray, budget: Budget) -> float:
    columns = columns if isinstance(columns, np.ndarray) else columns.tocsr()
    length, error = map(np.linalg.norm, bounded_product(columns, alpha))
    if error > _NEGLIGIBLE * length:
        length, error = np.linalg.norm(_exactly(columns, alpha, budget)), np.float64(0)
    return float(length + error) / math.fsum(alpha)


def _exactly(M: Matrix, vector: np.ndarray, budget: Budget) -> np.ndarray:
    budget.spend(STEP + 300 * matrices.product_work(M))
    return exact_product(M, vector)
