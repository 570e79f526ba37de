"""Rows as an estimator takes them. scikit-learn's contract fixes the errors, and the attributes that a fit notes."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from rosenblatt.errors import InputError
from rosenblatt.matrix_checks import Matrix, check_structure

MAX_ROWS = 2**31 - 1
FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def checked_rows(estimator: BaseEstimator, X: Matrix, reset: bool) -> Matrix:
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
    X = validate_data(
        estimator, X, reset=reset, accept_sparse="csr", dtype=list(FLOATS), order="C", ensure_all_finite=search
    )
    if X.shape[0] > MAX_ROWS:
        raise InputError(f"X has {X.shape[0]:,} rows, and the limit is {MAX_ROWS:,}. Use partial_fit on parts of it.")
    return X if sparse.issparse(X) else np.require(X, requirements=["C", "A", "E"])


def is_ready(estimator: BaseEstimator, X: Matrix) -> bool:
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
