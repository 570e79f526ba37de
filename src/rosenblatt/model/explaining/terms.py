"""A linear model's score as a sum: the term of each feature, and of each column."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from rosenblatt.matrix_checks import Matrix
from rosenblatt.model.explaining.weights import coef_of, plans_of, spans, typical_features
from rosenblatt.reading.limits import BLOCK_NUMBERS

if TYPE_CHECKING:
    from rosenblatt.model.model import Model


def row_blocks(features: Matrix, width: int) -> Iterator[slice]:
    """So few rows at a time that their features, and `width` more numbers for each, take bounded memory."""
    count = features.shape[0]
    step = max(1, BLOCK_NUMBERS // 4 // (width + features.size // max(count, 1) + 1))
    return (slice(start, start + step) for start in range(0, count, step))


def predicted_classes(model: "Model", features: Matrix) -> np.ndarray:
    blocks = row_blocks(features, len(model.classes))
    return np.concatenate([model.decisions(model.scores_of(features[rows])) for rows in blocks])


def planes_for(model: "Model", classes: np.ndarray) -> np.ndarray:
    """The plane that gives the score of each of these classes."""
    return classes if len(model.classes) > 2 else np.zeros_like(classes)


def feature_terms(model: "Model", features: Matrix, planes: np.ndarray) -> sparse.csr_matrix:
    """Each feature times its weight in the row's plane."""
    terms = sparse.csr_matrix(features, dtype=np.float64, copy=True)
    terms.sum_duplicates()
    terms.data *= coef_of(model)[np.repeat(planes, np.diff(terms.indptr)), terms.indices]
    return terms


def by_column(model: "Model", terms: sparse.csr_matrix) -> sparse.csr_matrix:
    """The sums of the terms of each column's features."""
    if not (plans := plans_of(model)):
        return terms
    columns = np.repeat(np.arange(len(plans)), [plan.width for plan in plans])
    return sparse.csr_matrix((terms.data, columns[terms.indices], terms.indptr), (terms.shape[0], len(plans)))


def typical_terms(model: "Model") -> np.ndarray:
    """What each column adds to the score of a typical row, in each plane."""
    coef = coef_of(model)
    if not plans_of(model):
        return np.zeros((len(coef), 1))
    return np.column_stack([coef[:, span] @ typical_features(plan) for plan, span in spans(model)])
