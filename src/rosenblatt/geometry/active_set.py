"""The shortest w with Z @ w ≥ 1, by the dual active-set method of Goldfarb and Idnani (1983).

Each row of Z is y·x. The method keeps a set of independent *active* rows, with w the shortest vector that scores 1 on
all of them, and w = Σ αᵢ zᵢ with every αᵢ ≥ 0. It takes in the row of lowest score, and lets go of any row whose α
falls to zero on the way. It ends when no score is below 1, or when the new row is minus a positive combination of the
active ones: then no w exists, and those rows are the witness.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, qr_delete

from rosenblatt.geometry.budget import MAX_FACTOR, MAX_RANK, STEP, Budget
from rosenblatt.geometry.matrices import Matrix, dense_row, product_work
from rosenblatt.geometry.rounding import UNIT


class Solution(NamedTuple):
    """Where a solver ended. None of it is evidence until it has been checked."""

    weights: np.ndarray
    rows: np.ndarray
    alpha: np.ndarray


def fits(Z: Matrix) -> bool:
    """Whether Z is within this method's limits of size."""
    return min(Z.shape) <= MAX_RANK and min(Z.shape) * Z.shape[1] <= MAX_FACTOR


def expected_work(Z: Matrix) -> float:
    return 20.0 * min(Z.shape) ** 2 * Z.shape[1]


def solve(Z: Matrix, budget: Budget, slack: float) -> Solution:
    """Raise every score to at least 1 − slack, or find the rows that forbid it.

    Most steps look only at a pool of the worst rows, so a tall Z is read just a few times.
    """
    active = _ActiveSet(Z)
    pool_size = min(Z.shape[0], max(400, 2 * Z.shape[1]))
    steps_left = 200 + 100 * min(Z.shape)  # Rounding can make the method cycle; it needs far fewer otherwise.
    while True:
        budget.spend(product_work(Z) + 20 * Z.shape[0])
        scores = Z @ active.weights
        scores[active.rows] = -np.inf
        size = min(Z.shape[0], pool_size + len(active.rows))
        pool = np.sort(np.argpartition(scores, size - 1)[:size])
        candidates = Z if size == Z.shape[0] else Z[pool]
        steps_before = steps_left
        while steps_left and (row := _worst_row(active, candidates, pool, slack, budget)) is not None:
            steps_left -= 1
            if (witness := active.take_in(row, budget)) is not None:
                return witness
        if steps_left == steps_before or size == Z.shape[0]:
            return Solution(active.weights, np.array(active.rows, dtype=np.intp), active.alpha)


def _worst_row(active: "_ActiveSet", candidates: Matrix, pool: np.ndarray, slack: float, budget: Budget) -> int | None:
    budget.spend(product_work(candidates))
    shortfalls = 1 - candidates @ active.weights
    held = np.searchsorted(pool, active.rows)
    noise = np.abs(shortfalls[held]).max(initial=0)
    if noise > slack / 10:
        active.refine(shortfalls[held])
        shortfalls = 1 - candidates @ active.weights
        noise = np.abs(shortfalls[held]).max(initial=0)
    # The active rows should score exactly 1. A shortfall no greater than theirs is rounding, not a violation.
    worst = shortfalls.argmax()
    return int(pool[worst]) if shortfalls[worst] > max(slack, 2 * noise) else None


class _ActiveSet:
    """The active rows, held as the columns of Q @ R with Q orthonormal and R upper triangular."""

    def __init__(self, Z: Matrix) -> None:
        self.Z = Z
        self.rows: list[int] = []
        self.alpha = np.zeros(0)
        self.weights = np.zeros(Z.shape[1])
        self._Q = np.zeros((Z.shape[1], min(Z.shape)), order="F")
        self._R = np.zeros((min(Z.shape), min(Z.shape)), order="F")

    def take_in(self, row: int, budget: Budget) -> Solution | None:
        """Make a row active, or return the combination of rows that shows this to be impossible."""
        z = dense_row(self.Z, row)
        shortfall = 1 - z @ self.weights
        while True:
            size = len(self.rows)
            budget.spend(STEP + (5 * size + 10) * len(z) + 2 * size**2)
            along, across = self._split(z)
            combination = self._solve(along)  # z = Σ combinationᵢ zᵢ + across
            noise = 2 * UNIT * np.linalg.norm(np.append(combination, 1))
            squared_distance = across @ across
            independent = size < len(self._R) and squared_distance > noise**2
            full_step = shortfall / squared_distance if independent else np.inf

            falling = np.flatnonzero(combination > noise)
            steps = self.alpha[falling] / combination[falling]
            if independent and full_step <= steps.min(initial=np.inf):
                self._append(row, along, across)
                return None
            if not len(falling):
                return Solution(self.weights, np.array([*self.rows, row]), np.append(np.maximum(-combination, 0), 1))
            self.alpha = np.maximum(self.alpha - steps.min() * combination, 0)
            if independent:
                shortfall -= steps.min() * squared_distance
            self._let_go(int(falling[steps.argmin()]))

    def refine(self, shortfalls: np.ndarray) -> None:
        """Take out of the weights the rounding error that the active rows' scores reveal."""
        self.weights = self.weights + self._Q[:, : len(self.rows)] @ self._solve(shortfalls, transposed=True)

    def _split(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coordinates of z in Q, and the rest of z. Projecting twice keeps Q orthonormal to rounding."""
        Q = self._Q[:, : len(self.rows)]
        along = z @ Q
        across = z - Q @ along
        again = across @ Q
        return along + again, across - Q @ again

    def _solve(self, right: np.ndarray, transposed: bool = False) -> np.ndarray:
        return lapack.dtrtrs(self._R[:, : len(right)], right, trans=int(transposed))[0] if len(right) else right

    def _append(self, row: int, along: np.ndarray, across: np.ndarray) -> None:
        size, distance = len(self.rows), np.linalg.norm(across)
        self._Q[:, size] = across / distance
        self._R[:size, size] = along
        self._R[size, : size + 1] = 0
        self._R[size, size] = distance
        self.rows.append(row)
        # From the factors, not from the steps: Σ αᵢ zᵢ would cancel away every digit of a narrow margin's plane.
        coordinates = self._solve(np.ones(size + 1), transposed=True)
        self.weights = self._Q[:, : size + 1] @ coordinates
        self.alpha = np.maximum(self._solve(coordinates), 0)

    def _let_go(self, position: int) -> None:
        size = len(self.rows)
        if position < size - 1:
            Q, R = qr_delete(
                self._Q[:, :size], self._R[:size, :size], position, which="col", overwrite_qr=True, check_finite=False
            )
            self._Q[:, : size - 1], self._R[: size - 1, : size - 1] = Q[:, : size - 1], R[: size - 1]
        del self.rows[position]
        self.alpha = np.delete(self.alpha, position)
