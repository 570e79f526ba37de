"""Where the classes of a narrow table lie: a mean for each, and one covariance about those means.

A class that comes later finds its border from these, with no row of training at hand.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from rosenblatt.fitting.statistics import Block
from rosenblatt.model.parts import Parts

_MOST_FEATURES = 256  # Among more, a new class has room of its own.
_SAMPLE, _OF_A_CLASS = 3_000, 30  # rows of a block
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
    rows, sums, products = np.zeros(count), np.zeros((count, width)), np.zeros((width, width))
    generator = np.random.default_rng(0)
    for block in blocks:
        X, labels = _sample(block, count, generator)
        if not np.abs(X).max(initial=0) < _LARGEST:
            return {}
        rows += np.bincount(labels, minlength=count)
        np.add.at(sums, labels, X)
        X -= (sums / rows.clip(1)[:, None])[labels]
        products += X.T @ X
    if rows.sum() < 2 * _FEWEST:
        return {}
    means = np.where(rows[:, None] < _FEWEST, sums.sum(axis=0) / rows.sum(), sums / rows.clip(1)[:, None])
    return {"_means": means.astype(np.float32), "_covariance": (products / rows.sum()).astype(np.float32)}


def _sample(block: Block, classes: int, generator: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The features and labels of about as many rows of each class, where it has them."""
    chances = max(_SAMPLE / classes, _OF_A_CLASS) / np.bincount(block.labels).clip(1)
    taken = generator.random(len(block.labels), np.float32) < chances.astype(np.float32)[block.labels]
    rows = np.flatnonzero(taken & (block.weights > 0) if len(block.weights) else taken)
    X = block.X[rows]
    return np.array(X.toarray() if sparse.issparse(X) else X, np.float64), block.labels[rows]
