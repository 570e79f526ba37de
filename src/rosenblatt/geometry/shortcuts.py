"""Witnesses that need no solver: one point with two labels, and a row of zeros."""

import numpy as np
from scipy import sparse

from rosenblatt.geometry import matrices
from rosenblatt.geometry.matrices import Matrix
from rosenblatt.geometry.witness import Witness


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
