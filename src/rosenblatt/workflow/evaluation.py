"""Predicting and scoring blocks of rows, in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.data.dataset import Dataset
from rosenblatt.errors import InputError
from rosenblatt.training.scoring import winners
from rosenblatt.workflow.models import parts, scores_of

_MAX_UNSEEN = 1000


def predict(model: Any, X: Any) -> tuple[np.ndarray, np.ndarray]:
    """The class number of each row, and its score: with several classes, the winner's."""
    scores = scores_of(model, X)
    return winners(scores), scores.max(axis=1)


@dataclass
class Evaluation:
    """`confusion` has a row for each true label and a column for each predicted one, both in the order of `labels`."""

    labels: list[Any]  # the model's classes, then the `unseen` ones
    unseen: list[Any]
    confusion: np.ndarray

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.rows)

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the commonest label of these rows."""
        return float(self.confusion.sum(axis=1).max() / self.rows)

    def per_class(self) -> list[dict[str, Any]]:
        """Precision is None for a label that was never predicted, and recall for one that never occurred."""
        counts = self.confusion.diagonal().tolist(), self.confusion.sum(1).tolist(), self.confusion.sum(0).tolist()
        return [
            {
                "label": label,
                "rows": rows,
                "precision": right / predicted if predicted else None,
                "recall": right / rows if rows else None,
                "f1": 2 * right / (rows + predicted) if rows + predicted else None,
            }
            for label, right, rows, predicted in zip(self.labels, *counts, strict=True)
        ]


def evaluate(model: Any, blocks: Iterable[Dataset]) -> Evaluation:
    classes = parts(model)[1].classes_.tolist()
    numbers = {label: number for number, label in enumerate(classes)}
    pairs: Counter[tuple[Any, int]] = Counter()
    for block in blocks:
        pairs.update(zip(block.y.tolist(), predict(model, block.X)[0].tolist(), strict=True))
        for label, _ in pairs:
            numbers.setdefault(label, len(numbers))
        if len(numbers) > len(classes) + _MAX_UNSEEN:
            raise InputError(f"The data has over {_MAX_UNSEEN:,} labels that the model never saw. Check --label.")
    confusion = np.zeros((len(numbers), len(numbers)), np.int64)
    for (label, predicted), count in pairs.items():
        confusion[numbers[label], predicted] += count
    return Evaluation(list(numbers), list(numbers)[len(classes) :], confusion)
