"""All the figures of labelled rows that have been scored, worked out once, a block of rows at a time."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.labels import RARE_SHARE, Label, winners
from rosenblatt.model.ranked_scores import RankedScores, area_under_roc, average_precision
from rosenblatt.reading.dataset import Dataset

UNANSWERED = -1  # in place of a predicted class
_THRESHOLDS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])  # probabilities, or with none, quantiles of the scores


class ScoredRows(NamedTuple):
    """A block of rows. Classes are numbers here."""

    truth: np.ndarray  # A label that the model does not know has a number past its classes.
    scores: np.ndarray  # a column for each plane
    probabilities: np.ndarray | None = None  # a column for each class
    weights: np.ndarray | None = None
    predicted: np.ndarray | None = None  # where the scores alone do not decide; it may be `UNANSWERED`


class Scored(NamedTuple):
    """Labelled rows, as scored by models that were not trained on them."""

    rows: Dataset
    scores: np.ndarray  # a column for each plane
    probabilities: np.ndarray | None  # a column for each class
    title: str  # which rows they are, such as "held out in 5 folds"


class Confusion(NamedTuple):
    label: Label
    predicted: Label
    rows: float


@dataclass(frozen=True)
class Ranks:
    """How well the scores of two classes rank the rows, wherever the threshold lies. The second class is positive."""

    auc: float | None  # None unless both kinds of row occur
    average_precisions: tuple[float | None, float | None]  # of finding each class
    by: str  # what the thresholds apply to: "probability" or "score"
    thresholds: list[dict[str, Any]]  # each with its threshold, rows, precision and recall


@dataclass(frozen=True, eq=False)
class Measures:
    """With weights, each count but `rows` is a sum of weights.

    The confusion matrix, and what follows from it, is of the rows that were answered. The rest is of all the rows.
    """

    labels: list[Label]  # the model's classes, then the unseen ones
    n_classes: int
    rows: int
    totals: np.ndarray  # the rows of each label
    confusion: np.ndarray  # a row for each true label, and a column for each predicted one
    log_loss: float | None  # of the rows whose label the model knows
    ranks: Ranks | None
    sought: int = 1  # of two classes, the number of the one that the user wants found

    @property
    def unseen(self) -> list[Label]:
        return self.labels[self.n_classes :]

    @property
    def coverage(self) -> float:
        """The share of the rows that were answered."""
        return min(1.0, _share(self.confusion.sum(), self.totals.sum()) or 0.0)

    @property
    def accuracy(self) -> float | None:
        return _share(self.confusion.trace(), self.confusion.sum())

    @property
    def baseline(self) -> float | None:
        """The accuracy of always guessing the commonest label of these rows."""
        return _share(self.confusion.sum(axis=1).max(), self.confusion.sum())

    @property
    def macro_f1(self) -> float | None:
        """The mean F1 of the labels that occur or are predicted."""
        known = [each["f1"] for each in self.per_class() if each["f1"] is not None]
        return _share(sum(known), len(known))

    @property
    def auc(self) -> float | None:
        return self.ranks.auc if self.ranks else None

    @property
    def average_precision(self) -> float | None:
        """Of finding the sought class."""
        return self.ranks.average_precisions[self.sought] if self.ranks else None

    @property
    def rare_class(self) -> int | None:
        """The number of one of two classes that has so few rows that accuracy says little."""
        if self.n_classes != 2:
            return None
        rarer = int(self.totals[:2].argmin())
        return rarer if 0 < self.totals[rarer] < RARE_SHARE * self.totals.sum() else None

    def share_of(self, number: int) -> float:
        """A class's share of the rows, which is also the average precision of guessing."""
        return float(self.totals[number] / self.totals.sum())

    def per_class(self) -> list[dict[str, Any]]:
        """Precision is None for a label that was never predicted, and recall for one that never occurred."""
        counts = self.confusion.diagonal().tolist(), self.confusion.sum(1).tolist(), self.confusion.sum(0).tolist()
        return [
            {
                "label": label,
                "rows": rows,
                "precision": _share(right, predicted),
                "recall": _share(right, rows),
                "f1": _share(2 * right, rows + predicted),
            }
            for label, right, rows, predicted in zip(self.labels, *counts, strict=True)
        ]

    def commonest_confusions(self, most: int) -> list[Confusion]:
        true, predicted = np.nonzero(self.confusion)
        true, predicted = true[true != predicted], predicted[true != predicted]
        counts = self.confusion[true, predicted]
        order = np.argsort(-counts, kind="stable")[:most]
        return [Confusion(self.labels[true[at]], self.labels[predicted[at]], counts[at].item()) for at in order]

    def of_ranking(self) -> dict[str, Any]:
        """The figures that only two classes have."""
        if not self.ranks:
            return {}
        figures: dict[str, Any] = {"auc": self.auc, "average_precision": self.average_precision}
        figures["average_precision_of"] = self.labels[self.sought]
        if (rare := self.rare_class) is not None:
            figures["rare"] = {"label": self.labels[rare], "average_precision": self.ranks.average_precisions[rare]}
        return figures

    def headline(self) -> dict[str, Any]:
        """The few figures by which one model is compared with another."""
        figures = {"accuracy": self.accuracy, "log_loss": self.log_loss, "macro_f1": self.macro_f1}
        return figures | self.of_ranking()


def measure(classes: Sequence[Label], blocks: Iterable[ScoredRows], unseen: Sequence[Label] = ()) -> Measures:
    """`unseen` names the numbers past the classes. It may grow while the blocks are being made."""
    with ExitStack() as scratch:
        sums = _Sums(len(classes), scratch)
        for block in blocks:
            sums.add(block, len(classes) + len(unseen))
        log_loss = _share(sums.loss, sums.loss_weight)
        confusion, ranks = sums.counts[:, :-1], sums.ranks() if len(classes) == 2 else None
    square = np.pad(confusion, [(0, 0), (0, len(confusion) - len(classes))])
    return Measures([*classes, *unseen], len(classes), sums.rows, sums.counts.sum(axis=1), square, log_loss, ranks)


class _Sums:
    def __init__(self, n_classes: int, scratch: ExitStack) -> None:
        self.n_classes, self.rows = n_classes, 0
        self.counts = np.zeros((n_classes, n_classes + 1), np.int64)  # The last column is of the unanswered rows.
        self.loss = self.loss_weight = 0.0
        self.sides = RankedScores(scratch), RankedScores(scratch)  # the other rows, and the positive ones
        self.above: np.ndarray | None = None  # for each side, the rows from each of `_THRESHOLDS` up

    def add(self, block: ScoredRows, n_labels: int) -> None:
        if block.weights is not None and not block.weights.all():
            block = ScoredRows._make(None if each is None else each[block.weights > 0] for each in block)
        truth, scores, probabilities, weights, predicted = block
        weights = np.ones(len(truth), np.int64) if weights is None else weights
        self.rows += len(truth)
        if len(self.counts) < n_labels:
            self.counts = np.pad(self.counts, [(0, n_labels - len(self.counts)), (0, 0)])
        self.counts = self.counts.astype(np.result_type(self.counts, weights), copy=False)
        np.add.at(self.counts, (truth, winners(scores) if predicted is None else predicted), weights)
        if probabilities is not None:
            known = np.flatnonzero(truth < self.n_classes)
            self.loss -= float(weights[known] @ np.log(probabilities[known, truth[known]]))
            self.loss_weight += float(weights[known].sum())
        if self.n_classes != 2:
            return
        sides = truth != 1, truth == 1
        for side, rows in zip(self.sides, sides, strict=True):
            side.add(scores[rows, 0], weights[rows])
        if probabilities is not None:
            above = np.array([weights[rows] @ (probabilities[rows, 1:] >= _THRESHOLDS) for rows in sides])
            self.above = above if self.above is None else self.above + above

    def ranks(self) -> Ranks:
        others, positives = (side.in_order() for side in self.sides)
        if self.above is not None:
            by, cuts, above = "probability", _THRESHOLDS, self.above
        else:
            step = 1 + self.rows // 4096
            sample = np.r_[positives.scores[::step], others.scores[::step]]
            by, cuts = "score", np.unique(np.quantile(sample, _THRESHOLDS)) if self.rows else sample
            above = np.array([side.total - side.below(cuts) for side in (others, positives)], self.counts.dtype)
        thresholds = [
            {
                "threshold": cut,
                "rows": hits + alarms,
                "precision": _share(hits, hits + alarms),
                "recall": _share(hits, positives.total),
            }
            for cut, alarms, hits in zip(cuts.tolist(), *above.tolist(), strict=True)
        ]
        precisions = average_precision(others, positives, lowest_first=True), average_precision(positives, others)
        return Ranks(area_under_roc(positives, others), precisions, by, thresholds)


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
