"""The shortest w with Z @ w ≥ 1, by the method of multipliers, for a Z too wide to factorise.

Each round minimises ½‖w‖² + ‖max(0, α + σ(1 − Z w))‖² / 2σ by Newton's method with conjugate gradients, takes that
maximum as the new α, and raises σ. It needs only products with Z, so sparse rows stay sparse. Where no w exists, α
grows without bound on the rows that are to blame.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from rosenblatt.geometry import active_set
from rosenblatt.geometry.active_set import Solution
from rosenblatt.geometry.budget import STEP, Budget, OutOfWork
from rosenblatt.geometry.matrices import Matrix, product_work, row_norms

_ROUNDS = 16
_NEWTON_STEPS = 12
_GRADIENT_STEPS = 250


def allowance(Z: Matrix, budget: Budget) -> Budget:
    """The work to give this method before the active-set method: none where that one is cheap anyway."""
    if not active_set.fits(Z):
        return budget.share(budget.left / 3)
    work = min(budget.left, active_set.expected_work(Z)) / 4
    return budget.share(work if work > 200 * _step_work(Z) else 0)


def approximations(Z: Matrix, budget: Budget) -> Iterator[Solution]:
    """Yield ever better solutions until the rounds or the budget run out."""
    with suppress(OutOfWork):
        budget.spend(_step_work(Z))
        weights, alpha = np.zeros(Z.shape[1]), np.zeros(Z.shape[0])
        penalty = 1 / np.mean(row_norms(Z) ** 2)
        for _ in range(_ROUNDS):
            targets = 1 + alpha / penalty
            weights = _minimise(Z, weights, targets, penalty, budget)
            alpha = penalty * np.maximum(targets - Z @ weights, 0)
            rows = np.flatnonzero(alpha)
            yield Solution(weights, rows, alpha[rows])
            penalty *= 3


def _minimise(Z: Matrix, weights: np.ndarray, targets: np.ndarray, penalty: float, budget: Budget) -> np.ndarray:
    """Minimise ½‖w‖² + ½ penalty ‖max(0, targets − Z w)‖², starting from `weights`."""
    enough = None
    for _ in range(_NEWTON_STEPS):
        budget.spend(4 * _step_work(Z) + 100 * Z.shape[0])
        shortfalls = targets - Z @ weights
        short = np.flatnonzero(shortfalls > 0)
        rows = Z[short]
        descent = penalty * (rows.T @ shortfalls[short]) - weights
        slope = np.sqrt(_dot(descent, descent))
        enough = enough or 1e-3 * slope
        if not slope > enough:
            break
        direction = _conjugate_gradients(rows, penalty, descent, budget)
        weights = weights + _best_step(weights, direction, shortfalls, Z @ direction, penalty) * direction
    return weights


def _conjugate_gradients(rows: Matrix, penalty: float, right: np.ndarray, budget: Budget) -> np.ndarray:
    """Roughly solve (I + penalty · rowsᵀ rows) x = right."""
    columns = rows.T
    solution, residual, direction = np.zeros_like(right), right.copy(), right
    squared = start = _dot(right, right)
    for _ in range(_GRADIENT_STEPS):
        budget.spend(_step_work(rows))
        image = direction + columns @ (penalty * (rows @ direction))
        step = squared / _dot(direction, image)
        solution += step * direction
        residual -= step * image
        previous, squared = squared, _dot(residual, residual)
        if not squared > 1e-3 * start:
            break
        direction = residual + squared / previous * direction
    return solution


def _best_step(
    weights: np.ndarray, direction: np.ndarray, shortfalls: np.ndarray, gains: np.ndarray, penalty: float
) -> float:
    """Newton's method along one line, where the slope is piecewise linear."""
    step, start, length = 1.0, _dot(weights, direction), _dot(direction, direction)
    for _ in range(20):
        short = shortfalls > step * gains
        curvature = length + penalty * _dot(gains[short], gains[short])
        previous, step = step, (penalty * _dot(gains[short], shortfalls[short]) - start) / curvature
        if step == previous:
            break
    return step


def _dot(a: np.ndarray, b: np.ndarray) -> float:
    # Not a @ b: BLAS wakes its threads for it, which on a busy machine made the whole method eight times slower.
    return np.einsum("i,i", a, b)


def _step_work(Z: Matrix) -> int:
    return STEP // 2 + 2 * product_work(Z) + 8 * Z.shape[1]
