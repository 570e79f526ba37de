"""Checks on the structure of a sparse matrix: compiled code, SciPy's too, trusts it and would crash."""

from typing import Any

import numpy as np
from scipy import sparse

from rosenblatt.errors import InputError


def check_structure(X: Any) -> None:
    """Raise `InputError` if X is a sparse matrix whose indices point outside it. Anything else passes."""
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
