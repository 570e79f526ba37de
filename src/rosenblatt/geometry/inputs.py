"""Turn what a caller passes into checked rows and labels, leaving the originals alone."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rosenblatt.errors import InputError
from rosenblatt.geometry.budget import MAX_CLASSES
from rosenblatt.geometry.matrices import Matrix
from rosenblatt.labels import Label, as_labels, class_numbers, sorted_labels
from rosenblatt.matrix_checks import check_finite, checked_matrix


def stored_values(table: Matrix) -> int:
    return max(table.nnz, table.shape[0]) if sparse.issparse(table) else math.prod(table.shape)


def as_rows(table: Matrix) -> Matrix:
    """The table's values as finite float64. A dense result may share its memory, so nothing may write to it."""
    X = checked_matrix(table.copy() if sparse.issparse(table) else table)
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        X.sum_duplicates()
        X.eliminate_zeros()
        check_finite(X)  # A sum of duplicates may overflow.
    return X


def as_classes(y: ArrayLike, n_rows: int) -> tuple[list[Label], np.ndarray]:
    """The labels in ascending order, and for each row the position of its own among them."""
    # Left to itself, NumPy would turn a NaN in a list of strings into the label "nan".
    labels = np.asarray(y) if hasattr(y, "shape") else np.asarray(y, dtype=object)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"y must hold one label for each row, but its shape is {labels.shape}. Pass a single column.")
    if len(labels) != n_rows:
        raise InputError(f"X has {n_rows:,} rows, but y has {len(labels):,} labels. Give one label for each row.")
    try:
        labels = as_labels(labels)
        if labels.dtype.kind in "fmM" and np.isnan(labels).any():
            raise InputError(f"y[{np.isnan(labels).argmax()}] is missing. Give that row a label, or leave it out.")
        found = sorted_labels(labels)
    except TypeError as error:
        raise InputError(f"The labels cannot be put in order ({error}). Make them all numbers or all text.") from None
    classes = found.tolist()
    if len(classes) == 1:
        raise InputError(f"Every row has the label {classes[0]!r}. Separability needs rows of two classes.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"y has {len(classes):,} different labels, and the limit is {MAX_CLASSES:,}. "
            "Check that it holds classes, not measurements or identifiers."
        )
    return classes, class_numbers(labels, found)
