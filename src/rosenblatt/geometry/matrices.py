"""The few operations that differ between a dense array and a CSR array."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

Matrix: TypeAlias = Any  # a float64 `ndarray` in C order, or a `csr_array` with sorted indices and no stored zero

_ALWAYS_DENSE = 250_000  # cells
_DENSE_FROM = 0.2  # share of the cells that are not zero


def compact(X: Matrix) -> tuple[Matrix, np.ndarray]:
    """Return X without its columns of zeros, and the positions of the columns kept.

    The values choose between dense and sparse, so the form in which they came cannot change an answer.
    """
    if sparse.issparse(X):
        used = np.zeros(X.shape[1], dtype=bool)
        used[X.indices] = True
        columns, filled = np.flatnonzero(used), X.nnz
        if not used.all():
            X = sparse.csr_array((X.data, np.searchsorted(columns, X.indices), X.indptr), (X.shape[0], len(columns)))
    else:
        nonzero = X != 0
        columns, filled = np.flatnonzero(nonzero.any(axis=0)), np.count_nonzero(nonzero)
        if len(columns) < X.shape[1]:
            X = X.take(columns, axis=1)
    cells = X.shape[0] * X.shape[1]
    return (dense(X) if cells <= _ALWAYS_DENSE or filled >= _DENSE_FROM * cells else sparse.csr_array(X)), columns


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def dense_row(X: Matrix, row: int) -> np.ndarray:
    if not sparse.issparse(X):
        return X[row]
    values = np.zeros(X.shape[1])
    stored = slice(X.indptr[row], X.indptr[row + 1])
    values[X.indices[stored]] = X.data[stored]
    return values


def product_work(X: Matrix) -> int:
    """The work of X @ v."""
    return 4 * X.nnz + 4 * sum(X.shape) if sparse.issparse(X) else X.size


def column_range(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    return dense(X.min(axis=0)).ravel(), dense(X.max(axis=0)).ravel()


def largest(X: Matrix) -> float:
    """The largest absolute value."""
    values = X.data if sparse.issparse(X) else X
    return float(max(values.max(initial=0), -values.min(initial=0)))


def row_norms(X: Matrix) -> np.ndarray:
    return np.sqrt(X.power(2).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X))


def row_largest(X: Matrix) -> np.ndarray:
    return dense(abs(X).max(axis=1)).ravel() if sparse.issparse(X) else np.maximum(X.max(axis=1), -X.min(axis=1))


def extended(X: Matrix, fit_intercept: bool) -> Matrix:
    """A copy of X, with a last column of ones if there is an intercept."""
    if not fit_intercept:
        return X.copy()
    ones = np.ones((X.shape[0], 1))
    return sparse.hstack([X, sparse.csr_array(ones)], format="csr") if sparse.issparse(X) else np.hstack([X, ones])


def scale_rows(X: Matrix, factors: np.ndarray) -> None:
    """Multiply each row by its factor, in place."""
    if sparse.issparse(X):
        X.data *= np.repeat(factors, np.diff(X.indptr))
    else:
        X *= factors[:, None]


def rescale_columns(X: Matrix, centre: np.ndarray, factors: np.ndarray) -> None:
    """Replace each stored value x by (x − centre) · factor, in place."""
    if sparse.issparse(X):
        X.data -= centre[X.indices]
        X.data *= factors[X.indices]
    else:
        X -= centre
        X *= factors
