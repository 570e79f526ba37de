"""What is drawn: a model and its rows, checked once and put in one form."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from rosenblatt.encoding.frames import Table
from rosenblatt.errors import InputError, without_notices
from rosenblatt.fitting.inputs import check_lengths, checked_sample_weight
from rosenblatt.labels import as_labels, listed
from rosenblatt.matrix_checks import Matrix
from rosenblatt.model.measures import Measures, ScoredRows
from rosenblatt.model.model import AnyModel, Model
from rosenblatt.plot.features import FeatureUnits
from rosenblatt.plot.pipelines import taken_apart
from rosenblatt.plot.predictions import RowPredictions, predicted_and_measured
from rosenblatt.plot.words import class_names, shortened

_SCORES_AT_ONCE = 4_000_000


@dataclass
class LabelledRows:
    model: Model
    units: FeatureUnits
    table: Table  # what the model takes
    features: Matrix  # what its classifier takes
    labels: np.ndarray  # class numbers
    label: str  # the name of the column that holds the classes, or nothing
    weights: np.ndarray | None = None

    @classmethod
    def of(cls, given: AnyModel, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "LabelledRows":
        steps, model, units = taken_apart(given)
        label = y.name if isinstance(y, pd.Series) and isinstance(y.name, str) else model.schema.label
        with without_notices():  # Training or predicting has told of odd cells already.
            table = X if steps is None else steps.transform(X)
            features, y = model.features(table, quiet=True), as_labels(y)
        check_lengths(features, y)
        if not len(y):
            raise InputError("X has no rows, so there is nothing to draw.")
        labels = pd.Index(model.classes).get_indexer(y)
        if labels.min() < 0:
            row = int(labels.argmin())
            raise InputError(
                f"y[{row}] is {listed(y[row : row + 1])}, but the model's classes are "
                f"{listed(model.classifier.classes)}. Pass only rows of those classes."
            )
        weights = None if sample_weight is None else checked_sample_weight(sample_weight, len(labels))
        if weights is not None and not weights.any():
            raise InputError("Every sample_weight is 0, so there is nothing to measure.")
        return cls(model, units, table, features, labels, shortened(label or ""), weights)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def class_names(self) -> list[str]:
        return class_names(self.model)

    @property
    def kernel(self) -> object:
        """None in the primal form."""
        return self.model.classifier.arguments.get("kernel")

    @property
    def has_own_axes(self) -> bool:
        return (self.units.width <= 2 or bool(self.units.axis_plans)) and self.kernel != "precomputed"

    @property
    def is_bent(self) -> bool:
        """Whether a plane among the features is a curve on the columns' own axes."""
        plans = self.units.axis_plans
        return bool(plans) and (any(plan.is_curved for plan in plans) or sum(p.width for p in plans) < self.units.width)

    @cached_property
    def outcome(self) -> tuple[RowPredictions, Measures]:
        return predicted_and_measured(self.model.classes, self._scored())

    def _scored(self) -> Iterator[ScoredRows]:
        size = max(1, _SCORES_AT_ONCE // len(self.model.classes))
        for start in range(0, len(self), size):
            rows = slice(start, start + size)
            scores, weights = self.model.scores_of(self.features[rows]), self.weights
            probabilities = self.model.probabilities(scores)
            yield ScoredRows(self.labels[rows], scores, probabilities, None if weights is None else weights[rows])

    def sample(self, most: int) -> np.ndarray:
        return sample_of(self.labels, most)


def sample_of(labels: np.ndarray, most: int) -> np.ndarray:
    """All rows, or `most` of them drawn at random, always the same, with a few of even the rarest class."""
    if len(labels) <= most:
        return np.arange(len(labels))
    order = np.random.default_rng(0).permutation(len(labels))
    rank = pd.Series(order).groupby(labels[order]).cumcount().to_numpy()
    assured = rank < max(1, most // (20 * (int(labels.max()) + 1)))
    return np.sort(np.r_[order[assured], order[~assured]][:most])


def dense(matrix: Matrix) -> np.ndarray:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=np.float64)
