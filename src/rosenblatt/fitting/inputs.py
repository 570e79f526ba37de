"""The door: rows and sample weights are checked here, and put in the one form that training takes."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rosenblatt.errors import InputError
from rosenblatt.sparse_checks import check_structure
from rosenblatt.training.ops.rows import Matrix as Matrix
from rosenblatt.training.state import EVEN_WEIGHTS

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

MAX_ROWS = 2**31 - 1
FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def checked_rows(estimator: "BaseEstimator", X: Matrix, reset: bool) -> Matrix:
    """X as training takes it. It may still hold NaN: see `check_finite`."""
    if not reset and is_ready(estimator, X):
        return X
    check_structure(X)
    # scikit-learn's contract has NaN named before a wrong width, which for kernel values needs the search here.
    search = getattr(estimator, "kernel", None) == "precomputed"
    if not search and (_is_plain_array(X) or _is_plain_csr(X)) and "feature_names_in_" not in estimator.__dict__:
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == getattr(estimator, "n_features_in_", None):
            return X
    from sklearn.utils.validation import validate_data  # See `predictor.py`.

    X = validate_data(
        estimator, X, reset=reset, accept_sparse="csr", dtype=list(FLOATS), order="C", ensure_all_finite=search
    )
    if X.shape[0] > MAX_ROWS:
        raise InputError(f"X has {X.shape[0]:,} rows, and the limit is {MAX_ROWS:,}. Use partial_fit on parts of it.")
    return X if sparse.issparse(X) else np.require(X, requirements=["C", "A", "E"])


def is_ready(estimator: "BaseEstimator", X: Matrix) -> bool:
    """Whether X is a plain array that a fitted estimator can take as it is. This is much quicker than the checks."""
    return (
        _is_plain_array(X) and X.shape[1] == estimator.n_features_in_ and "feature_names_in_" not in estimator.__dict__
    )


def _is_plain_array(X: Matrix) -> bool:
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.dtype in FLOATS
        and X.size > 0
        and len(X) <= MAX_ROWS
        and (flags := X.flags).aligned
        and flags.c_contiguous
    )


def _is_plain_csr(X: Matrix) -> bool:
    return (
        type(X) in (sparse.csr_array, sparse.csr_matrix)
        and X.ndim == 2
        and X.dtype in FLOATS
        and 0 < X.shape[0] <= MAX_ROWS
        and X.shape[1] > 0
    )


def check_finite(X: Matrix) -> None:
    values = X.data[: X.nnz] if sparse.issparse(X) else X.reshape(-1)
    for start in range(0, len(values), 65_536):
        finite = np.isfinite(values[start : start + 65_536])
        if not finite.all():
            entry = start + int(finite.argmin())
            if sparse.issparse(X):
                row, column = np.searchsorted(X.indptr, entry, side="right") - 1, X.indices[entry]
            else:
                row, column = divmod(entry, X.shape[1])
            raise InputError(
                f"Input X contains {'NaN' if np.isnan(values[entry]) else 'infinity'}, first at X[{row}, {column}]. "
                "Fill the gaps (TableEncoder does), or leave out those rows."
            )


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
