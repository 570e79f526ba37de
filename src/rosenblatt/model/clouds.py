"""Where the classes of a narrow table lie: a mean for each, and one covariance about those means.

A class that comes later finds its border from these, with no row of training at hand.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from rosenblatt.fitting.statistics import Block
from rosenblatt.model.parts import Parts

_MOST_FEATURES = 256  # Among more, a new class has room of its own.
_SAMPLE = 2_000  # rows of a block, for the covariance
_FEWEST = 5  # The mean of fewer rows would give them away.
_LARGEST = 1e15  # Its square fits float32.


def _is_narrow(parts: Parts) -> bool:
    encoding = parts.encoding
    if encoding is None or any(plan.kind == "text" for plan in encoding.plans):
        return False
    return 0 < encoding.n_features <= _MOST_FEATURES and parts.classifier.arguments["fit_intercept"]


def clouds_of(parts: Parts, blocks: Iterable[Block]) -> dict[str, np.ndarray]:
    """The attributes `_means` and `_covariance`, or none. A model of the plain rule has no shares, and needs none."""
    if not (_is_narrow(parts) and "shares_" in parts.classifier.attributes):
        return {}
    count, width = len(parts.classifier.classes), parts.classifier.attributes["n_features_in_"]
    rows, sums, products, sampled = np.zeros(count), np.zeros((count, width)), np.zeros((width, width)), 0
    for block in blocks:
        size = len(block.labels)
        counted = np.sign(block.weights) if len(block.weights) else np.ones(size)
        members = sparse.csc_matrix((counted.astype(block.X.dtype), block.labels, np.arange(size + 1)), (count, size))
        rows += np.bincount(block.labels, counted, count)
        sums += _dense(members @ block.X)
        sample = np.flatnonzero(counted)[:: 1 + size // _SAMPLE]
        deviations = _dense(block.X[sample]) - (sums / rows.clip(1)[:, None])[block.labels[sample]]
        if not np.abs(deviations).max(initial=0) < _LARGEST:
            return {}
        products += deviations.T @ deviations
        sampled += len(sample)
    means = np.where(rows[:, None] < _FEWEST, sums.sum(axis=0) / rows.sum(), sums / rows.clip(1)[:, None])
    if sampled < 2 * _FEWEST or not np.abs(means).max() < _LARGEST:
        return {}
    return {"_means": means.astype(np.float32), "_covariance": (products / sampled).astype(np.float32)}


def _dense(matrix: np.ndarray | sparse.spmatrix) -> np.ndarray:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float64)
