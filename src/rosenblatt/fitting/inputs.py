"""The checks of a fit's input beyond those of its matrix: lengths, sample weights, and numbers that overflow."""

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.errors import InputError
from rosenblatt.matrix_checks import Matrix as Matrix
from rosenblatt.matrix_checks import check_finite as check_finite
from rosenblatt.training.state import EVEN_WEIGHTS


def overflow(X: Matrix) -> InputError:
    """The error for a score or a weight that is not finite. If X itself is the cause, that is raised instead."""
    check_finite(X)
    wider = ", use float64" if X.dtype == np.float32 else ""
    return InputError(f"A weight or a score overflowed. Scale the features{wider} or lower the learning rate.")


def check_lengths(X: Matrix, y: np.ndarray) -> None:
    if X.shape[0] != len(y):
        raise InputError(f"X and y have inconsistent numbers of samples: {X.shape[0]} rows, but {len(y)} labels.")


def checked_sample_weight(sample_weight: ArrayLike | None, count: int) -> np.ndarray:
    """A vector of float64, or `EVEN_WEIGHTS` for None."""
    if sample_weight is None:
        return EVEN_WEIGHTS
    weights = np.array(sample_weight, dtype=np.float64, order="C")
    if weights.ndim == 0:
        weights = np.full(count, weights)
    if weights.shape != (count,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {count} rows. Give one weight a row.")
    if not 0 <= weights.min() <= weights.max() < np.inf:
        row = int(np.argmin(np.isfinite(weights) & (weights >= 0)))
        raise InputError(f"sample_weight[{row}] is {weights[row]}. A weight must be finite, and not negative.")
    return weights
