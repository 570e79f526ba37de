"""Scores and predictions of a linear model, by the same sums as in training: a row that was learnt is predicted."""

from math import isfinite

import numpy as np

from rosenblatt.compiled import compiled
from rosenblatt.training.ops.rows import Matrix, Rows, as_rows, dot, dots

_NO_SCORES = np.empty((0, 0))


def linear_scores(X: Matrix, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    """A column for each plane. X is a C-ordered array or a CSR matrix, as wide as `coef` and no more precise."""
    scores = np.empty((X.shape[0], len(coef)))
    _score(X, coef, intercept, scores)
    return scores


def linear_winners(X: Matrix, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray | None:
    """What `winners` makes of the scores, without holding them. None if a score is not finite."""
    return _score(X, coef, intercept, _NO_SCORES)


def _score(X: Matrix, coef: np.ndarray, intercept: np.ndarray, scores: np.ndarray) -> np.ndarray | None:
    labels = np.empty(X.shape[0], np.intp)
    # The view that `as_rows` makes takes as long as scoring a row, and these loops are quick to compile again.
    rows = X if type(X) is np.ndarray and X.flags.c_contiguous else as_rows(X)
    if len(coef) == 1:
        return labels if _score_one_plane(rows, coef, intercept, scores, labels) else None
    if isinstance(X, np.ndarray):
        coef = np.ascontiguousarray(coef)
    elif X.nnz >= X.shape[1]:  # Enough values to repay a copy, if it takes one: see `new_weights`.
        coef = np.asfortranarray(coef)
    return labels if _score_planes(rows, coef, intercept, np.empty(len(coef)), scores, labels) else None


@compiled
def _score_one_plane(X: Rows, W: np.ndarray, intercept: np.ndarray, scores: np.ndarray, labels: np.ndarray) -> bool:
    finite, b = True, np.float64(intercept[0])
    for i in range(len(labels)):
        score = dot(X, i, W, 0, i) + b
        finite &= isfinite(score)
        if len(scores):
            scores[i, 0] = score
        labels[i] = score >= 0
    return finite


@compiled
def _score_planes(
    X: Rows, W: np.ndarray, intercept: np.ndarray, row_scores: np.ndarray, scores: np.ndarray, labels: np.ndarray
) -> bool:
    finite = True
    for i in range(len(labels)):
        dots(X, i, W, row_scores, i + 4 if i + 4 < len(labels) else i)
        winner, highest = 0, -np.inf
        for k in range(len(W)):
            score = row_scores[k] + intercept[k]
            finite &= isfinite(score)
            if len(scores):
                scores[i, k] = score
            winner, highest = (k, score) if score > highest else (winner, highest)
        labels[i] = winner
    return finite
