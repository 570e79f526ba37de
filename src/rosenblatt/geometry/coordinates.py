"""Coordinates in which the solvers see the rows.

Moving the origin (with an intercept), scaling a column and scaling a whole row y·x all leave the verdict alone, but
they decide how many digits a solver keeps. They only help the search: evidence is checked on the rows as they came.
"""

import numpy as np
from scipy import sparse

from rosenblatt.geometry import matrices
from rosenblatt.geometry.matrices import Matrix
from rosenblatt.geometry.rounding import power_of_two_below_one

_SAMPLE = 255  # rows, for the medians
_FARTHEST = 1e-100  # no column is magnified by more than the inverse of this


class Coordinates:
    """`Z` holds the rows y·x, centred, with columns and then rows of about unit size.

    `focus` names the rows that set the origin and the units, if not all. With `by_magnitude`, a column is measured
    against its distance from zero instead of its spread, so that a plane leans on the columns that round least.
    """

    def __init__(
        self,
        X: Matrix,
        signs: np.ndarray,
        fit_intercept: bool,
        *,
        focus: np.ndarray | None = None,
        by_magnitude: bool = False,
    ) -> None:
        self._fit_intercept = fit_intercept
        low, high = matrices.column_range(X)
        self.ranges, magnitudes = high - low, np.maximum(high, -low)
        seen = X if focus is None else X[focus]
        self._centre = _centre(seen, low, high) if fit_intercept else np.zeros(X.shape[1])
        spreads = widest = np.maximum(high - self._centre, self._centre - low)
        if focus is not None:
            low, high = matrices.column_range(seen)
            spreads = np.maximum(high - self._centre, self._centre - low)
            spreads = np.where(spreads > 0, np.maximum(spreads, _FARTHEST * widest), widest)
        if by_magnitude and spreads.any():
            spreads = magnitudes * (spreads / magnitudes).max()
        self._factors = np.where(widest > 0, power_of_two_below_one(spreads), 0)

        self.Z = matrices.extended(X, fit_intercept)
        constant = int(fit_intercept)
        matrices.rescale_columns(
            self.Z, np.append(self._centre, [0] * constant), np.append(self._factors, [1] * constant)
        )
        # With an intercept every row has a 1 in it. Without, a row may be so small that its squares underflow.
        self._row_factors = power_of_two_below_one(
            matrices.row_norms(self.Z) if fit_intercept else matrices.row_largest(self.Z)
        )
        matrices.scale_rows(self.Z, signs * self._row_factors)

    def plane(self, weights: np.ndarray) -> tuple[np.ndarray, float]:
        """The coefficients and intercept, in the units of X, of a plane found in these coordinates."""
        weights = weights * power_of_two_below_one(np.abs(weights).max())
        if not self._fit_intercept:
            return weights * self._factors, 0.0
        coef = weights[:-1] * self._factors
        return coef, float(weights[-1] - coef @ self._centre)

    def row_weights(self, rows: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        """The weights, on the rows of X, of a combination found in these coordinates."""
        return alpha / alpha.max() * (self._row_factors[rows] / self._row_factors[rows].max())


def _centre(seen: Matrix, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A median of each column, which an outlier cannot drag away from the rows that matter."""
    sample = seen[:: max(1, seen.shape[0] // _SAMPLE)]
    movable = np.isfinite(high - low)
    if sparse.issparse(seen):
        movable &= (low > 0) | (high < 0)  # Moving any other column would fill in its zeros.
    centre = np.zeros(len(low))
    centre[movable] = np.sort(matrices.dense(sample[:, movable]), axis=0)[sample.shape[0] // 2]
    return centre
