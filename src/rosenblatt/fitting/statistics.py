"""A block of rows, their weights, and what a fit must know of all its rows before it starts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rosenblatt.errors import InputError
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.labels import Label, listed
from rosenblatt.training.ops.measures import count_non_zero, sum_of_squares
from rosenblatt.training.state import EVEN_WEIGHTS, NO_LIMIT, Examples
from rosenblatt.training.stopping import most_values_with_horizon

_PIECE = 16_384


class Block(NamedTuple):
    X: Matrix
    labels: np.ndarray  # int32 class numbers
    weights: np.ndarray = EVEN_WEIGHTS

    def only(self, rows: np.ndarray | slice) -> "Block":
        return Block(self.X[rows], self.labels[rows], self.weights[rows] if len(self.weights) else self.weights)

    def examples(self, factors: np.ndarray | None) -> Examples:
        """The rows that have any weight, once each class's is multiplied by its factor."""
        weights = self.weights
        if factors is not None:
            weights = factors[self.labels] * (weights if len(weights) else 1.0)
        order = np.arange(len(self.labels), dtype=np.int32)
        return Examples(self.labels, weights, order if weights.all() else order[weights > 0])


class RowStatistics(NamedTuple):
    """Of the rows that have any weight. Those of several blocks add up."""

    counts: np.ndarray  # the rows of each class
    squares: float  # the sum of x · x, if the margin needs it
    non_zero: int  # if `tol` needs it, and exact only up to the size that has a horizon
    sparse_values: int
    width: int
    dtype: np.dtype

    @classmethod
    def of(cls, block: Block, classes: np.ndarray, arguments: Arguments) -> "RowStatistics":
        X, factors = block.X, class_factors(arguments["class_weight"], classes, np.ones(len(classes)))
        rows = block.examples(factors).order
        labels = block.labels if len(rows) == len(block.labels) else block.labels[rows]
        counts = np.zeros(len(classes), np.int64)
        for start in range(0, len(labels), _PIECE):
            counts += np.bincount(labels[start : start + _PIECE], minlength=len(classes))
        squares = sum_of_squares(X, rows) if arguments["margin"] == "auto" else 0.0
        enough = most_values_with_horizon(min(arguments["max_iter"], NO_LIMIT))
        non_zero = count_non_zero(X, rows, enough) if arguments["tol"] == "auto" else 0
        return cls(counts, squares, non_zero, X.nnz if sparse.issparse(X) else 0, X.shape[1], X.dtype)

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    def require_rows(self) -> None:
        if not self.rows:
            raise InputError("Every row has a weight of zero. At least one weight must be a non-zero number.")

    def plus(self, other: "RowStatistics") -> "RowStatistics":
        return RowStatistics(
            self.counts + other.counts,
            self.squares + other.squares,
            self.non_zero + other.non_zero,
            self.sparse_values + other.sparse_values,
            self.width,
            np.promote_types(self.dtype, other.dtype),
        )


def class_factors(
    class_weight: Mapping[Label, float] | str | None, classes: np.ndarray, counts: np.ndarray
) -> np.ndarray | None:
    if class_weight is None:
        return None
    if isinstance(class_weight, str):
        return np.asarray(counts.sum() / (np.count_nonzero(counts) or 1) / np.maximum(counts, 1))
    known = classes.tolist()
    # As in scikit-learn, a surplus key is harmless once every class has its weight: a fold may lack a class.
    if (strangers := [key for key in class_weight if key not in known]) and not set(known) <= set(class_weight):
        raise InputError(f"class_weight names {strangers[0]!r}, which is not among the classes {listed(classes)}.")
    factors = np.array([class_weight.get(label, 1.0) for label in known], dtype=np.float64)
    if not 0 <= factors.min() <= factors.max() < np.inf:
        raise InputError(f"class_weight is {class_weight!r}. Each weight must be finite, and not negative.")
    return factors
