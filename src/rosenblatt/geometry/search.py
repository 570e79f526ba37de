"""The search for a plane or a witness. The solvers only propose: nothing leaves here unchecked."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from rosenblatt.errors import UndecidedError
from rosenblatt.geometry import active_set, matrices, multipliers, peeling, witness
from rosenblatt.geometry.active_set import Solution
from rosenblatt.geometry.budget import MAX_FACTOR, MAX_RANK, PASS, STEP, Budget, OutOfWork
from rosenblatt.geometry.coordinates import Coordinates
from rosenblatt.geometry.matrices import Matrix
from rosenblatt.geometry.rounding import separates
from rosenblatt.geometry.witness import Witness

_SUSPECTS = 200  # rows
_CLOSE_UPS = 4
_TOO_CLOSE = (
    "float64 cannot decide: the classes come within rounding error of each other, so neither a plane nor a witness "
    "passes its check. Leave out any column that is constant, or follows from others, but for rounding."
)
_TOO_FAR_OUT = (
    "float64 cannot hold a plane for these rows. One separates them once the columns are centred, but so far from the "
    "origin the rounding of a score can outweigh the gap. Subtract each column's offset, and leave out any column "
    "that varies only by rounding."
)


class Plane(NamedTuple):
    coef: np.ndarray
    intercept: float


def find_evidence(X: Matrix, signs: np.ndarray, fit_intercept: bool, budget: Budget) -> Plane | Witness:
    """Return a checked plane or a checked witness, or raise `UndecidedError`."""
    if not sparse.issparse(X):
        return _Search(X, signs, fit_intercept, budget).run()
    core, layers = peeling.peel(X, signs, budget)
    coef, intercept = np.zeros(X.shape[1]), 0.0
    if len(core):
        core_X, columns = matrices.compact(X[core])
        found = _Search(core_X, signs[core], fit_intercept, budget).run()
        if isinstance(found, Witness):
            return found._replace(rows=core[found.rows])
        coef[columns], intercept = found
    coef = peeling.extend_plane(X, coef, intercept, layers)
    if separates(X, signs, coef, intercept):
        return Plane(coef, intercept)
    return _Search(X, signs, fit_intercept, budget).run()  # The layers' weights overflowed.


class _Search:
    def __init__(self, X: Matrix, signs: np.ndarray, fit_intercept: bool, budget: Budget) -> None:
        self.X, self.signs, self.fit_intercept, self.budget = X, signs, fit_intercept, budget

    def run(self) -> Plane | Witness:
        coordinates = self._coordinates()
        if found := self._by_multipliers(coordinates):
            return found
        if not active_set.fits(coordinates.Z):
            rows, columns = self.X.shape
            raise OutOfWork(
                f"No plane was found, and {rows:,} rows by {columns:,} columns are too many to search in full: the "
                f"smaller number may be at most {MAX_RANK:,}, and at most {MAX_FACTOR:,} when multiplied by the "
                "columns. Check fewer columns or fewer rows."
            )
        return self._by_active_set(coordinates)

    def _by_multipliers(self, coordinates: Coordinates) -> Plane | Witness | None:
        allowance = multipliers.allowance(coordinates.Z, self.budget)
        for solution in multipliers.approximations(coordinates.Z, allowance):
            if plane := self._plane(coordinates, solution):
                return plane
            if found := self._among_suspects(solution):
                return found
        return None

    def _among_suspects(self, solution: Solution) -> Witness | None:
        """Look for a witness among the rows of greatest α, if they stand out from the rest."""
        if not len(solution.rows):
            return None
        greatest = np.argsort(-solution.alpha)[:_SUSPECTS]
        rows = np.sort(solution.rows[greatest[solution.alpha[greatest] > 5 * np.median(solution.alpha)]])
        if len(rows) < 2:
            return None
        suspects = matrices.compact(self.X[rows])[0]
        try:
            found = find_evidence(suspects, self.signs[rows], self.fit_intercept, self.budget.share(1e9))
        except UndecidedError:
            return None
        return found._replace(rows=rows[found.rows]) if isinstance(found, Witness) else None

    def _by_active_set(self, coordinates: Coordinates) -> Plane | Witness:
        """Solve in plain coordinates; failing that by magnitude, then close up on the rows that were in the way."""
        solution = active_set.solve(coordinates.Z, self.budget, slack=0.5)
        if found := self._evidence(coordinates, solution):
            return found
        separable_when_centred = separates(coordinates.Z, np.ones(len(self.signs)), solution.weights, 0)
        focus = None
        for _ in range(1 + _CLOSE_UPS):
            coordinates = self._coordinates(focus, by_magnitude=focus is None)
            latest = active_set.solve(coordinates.Z, self.budget, slack=0.01)
            if found := self._evidence(coordinates, latest):
                return found
            blamed = solution if focus is None else latest
            previous, focus = focus, np.sort(blamed.rows[blamed.alpha >= 1e-6 * blamed.alpha.max(initial=0)])
            if not len(focus) or (previous is not None and np.array_equal(previous, focus)):
                break
        raise UndecidedError(_TOO_FAR_OUT if separable_when_centred and self.fit_intercept else _TOO_CLOSE)

    def _coordinates(self, focus: np.ndarray | None = None, by_magnitude: bool = False) -> Coordinates:
        self.budget.spend(2 * STEP + PASS // 2 * matrices.product_work(self.X))
        return Coordinates(self.X, self.signs, self.fit_intercept, focus=focus, by_magnitude=by_magnitude)

    def _evidence(self, coordinates: Coordinates, solution: Solution) -> Plane | Witness | None:
        return self._plane(coordinates, solution) or self._witness(coordinates, solution)

    def _plane(self, coordinates: Coordinates, solution: Solution) -> Plane | None:
        plane = Plane(*coordinates.plane(solution.weights))
        return plane if separates(self.X, self.signs, *plane) else None

    def _witness(self, coordinates: Coordinates, solution: Solution) -> Witness | None:
        # A tiny α is usually a zero that was rounded, and sometimes needed: try without it first.
        tried = 0
        for negligible in (1e-7, 1e-12, 0):
            kept = solution.alpha > negligible * solution.alpha.max(initial=0)
            if kept.sum() > tried:
                tried, rows = kept.sum(), solution.rows[kept]
                guess = Witness(rows, coordinates.row_weights(rows, solution.alpha[kept]))
                if found := witness.confirm(
                    self.X, self.signs, self.fit_intercept, coordinates.ranges, guess, self.budget
                ):
                    return found
        return None
