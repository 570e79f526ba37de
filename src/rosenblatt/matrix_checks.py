"""The one check of a matrix of numbers that a user passes in: its shape, its structure, its type and its values."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from rosenblatt.errors import InputError

Matrix: TypeAlias = Any  # An array or a sparse matrix. SciPy publishes no types.
_PIECE = 65_536  # values


def checked_matrix(X: Matrix) -> Matrix:
    """X as finite float64: a C-ordered array, or CSR if it is sparse. It shares X's memory where it can."""
    table = as_table(X)
    values = table if sparse.issparse(table) else np.asarray(table)
    if values.dtype.kind in "cmMV":
        raise InputError(f"X holds values of type {values.dtype}. Convert them to real numbers.")
    if sparse.issparse(values):
        matrix = sparse.csr_matrix(values, dtype=np.float64)
    else:
        try:
            matrix = np.ascontiguousarray(values, dtype=np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(
                f"X holds a value that is not a number ({error}). TableEncoder turns text and gaps into numbers."
            ) from None
        if np.ma.is_masked(table):
            matrix = np.where(table.mask, np.nan, matrix)
    check_finite(matrix)
    return matrix


def as_table(X: Matrix) -> Matrix:
    """X as something with rows and columns. A large dense table is neither copied nor read."""
    if not hasattr(X, "shape"):
        try:
            X = np.asarray(X)
        except ValueError:
            raise InputError("The rows of X differ in length. Give every row the same number of values.") from None
    if len(X.shape) != 2:
        raise InputError(
            f"X must be a table of rows and columns, but its shape is {X.shape}. "
            "For a single feature, pass numpy.reshape(X, (-1, 1))."
        )
    if 0 in X.shape:
        raise InputError(f"X has {X.shape[0]} rows and {X.shape[1]} columns. It needs at least one of each.")
    check_structure(X)
    return X


def check_finite(X: Matrix) -> None:
    """Name the first value of an array or a CSR matrix that is not finite."""
    values = X.data[: X.nnz] if sparse.issparse(X) else X.reshape(-1)
    for start in range(0, len(values), _PIECE):
        finite = np.isfinite(values[start : start + _PIECE])
        if not finite.all():
            entry = start + int(finite.argmin())
            if sparse.issparse(X):
                row, column = np.searchsorted(X.indptr, entry, side="right") - 1, X.indices[entry]
            else:
                row, column = divmod(entry, X.shape[1])
            raise InputError(
                f"Input X contains {'NaN' if np.isnan(values[entry]) else 'infinity'}, first at X[{row}, {column}]. "
                "Fill in that value, or leave out the row."
            )


def check_structure(X: Matrix) -> None:
    """Refuse a sparse matrix whose indices point outside it: compiled code trusts them and would crash."""
    if not sparse.issparse(X) or X.ndim != 2:
        return
    if X.format == "coo":
        for indices, size in zip(X.coords, X.shape, strict=True):
            _require(indices.shape == X.data.shape, "its indices and values differ in number")
            _check_range(indices, size)
    elif X.format in ("csr", "csc", "bsr"):
        shape = np.floor_divide(X.shape, X.blocksize) if X.format == "bsr" else X.shape
        lines, width = shape[::-1] if X.format == "csc" else shape
        starts = X.indptr
        _require(starts.dtype.kind == "i" and starts.shape == (lines + 1,), f"indptr must be {lines + 1} integers")
        _require(starts[0] == 0 and bool(np.all(starts[:-1] <= starts[1:])), "indptr must start at 0 and never fall")
        _require(starts[-1] <= len(X.indices) == len(X.data), "indptr, indices and data disagree in length")
        _check_range(X.indices[: starts[-1]], width)
    elif X.format == "lil":
        _require(len(X.rows) == len(X.data) == X.shape[0], "it has the wrong number of rows")
        _require(list(map(len, X.rows)) == list(map(len, X.data)), "its indices and values differ in number")
        _check_range(np.array([index for row in X.rows for index in row], dtype=np.int64), X.shape[1])


def _check_range(indices: np.ndarray, size: int) -> None:
    _require(indices.dtype.kind == "i" and indices.ndim == 1, "its indices must be a vector of integers")
    # Read as unsigned, a negative index is a huge one, so one pass finds both faults.
    if indices.size and (indices.view(f"u{indices.itemsize}").max() >= min(size, np.iinfo(indices.dtype).max + 1)):
        raise _malformed(f"its indices run from {indices.min()} to {indices.max()}, outside 0 to {size - 1}")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise _malformed(fault)


def _malformed(fault: str) -> InputError:
    return InputError(f"X is a malformed sparse matrix: {fault}. Build it again from its rows, columns and values.")
