"""The figure of a choice, without the flattery of having made it on the same rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.choosing.calibration import calibrate
from rosenblatt.choosing.decisions import Decision, as_planes
from rosenblatt.choosing.epochs import Curve, Part
from rosenblatt.labels import winners

_PARTS = 5
_BY_ROW = ("rows", "labels", "scores", "probabilities", "weights", "groups")


@dataclass(frozen=True)
class HeldOut:
    """Rows with the scores of models that were neither trained on them nor chosen by them."""

    rows: np.ndarray  # numbers that rise in file order
    labels: np.ndarray
    scores: np.ndarray  # with the decision in them
    probabilities: np.ndarray | None
    weights: np.ndarray
    groups: np.ndarray | None = None
    folds: int = 1

    @classmethod
    def of(
        cls, choose: Callable[[Part], Curve], decision: Decision | None, shares: np.ndarray, moves: bool
    ) -> "HeldOut":
        """Each fifth of the rows gets the candidate, epochs, calibration and decision that the other rows choose.

        The scores are log-odds, which are on one scale whatever the candidate. Unless the intercept `moves`, they
        leave the offsets out.
        """
        trials = choose(slice(None)).trials
        labels, weights, parts = trials.labels, trials.weights, np.empty(len(trials.rows), int)
        parts[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % _PARTS
        logits, found = np.empty((2, len(labels), len(shares)))
        for part in range(min(_PARTS, len(labels))):
            own, others = parts == part, (parts != part) | (len(labels) == 1)
            curve = choose(others)
            stage, near = curve.best(others)[:2]
            scores, expected = stage.scores[others], curve.expected_offsets(stage)
            calibration = calibrate(scores, labels[others], curve.weights[others], expected, near)
            found[own] = calibration.probabilities(stage.scores[own])
            logits[own] = (calibration if moves else calibration._replace(offsets=None)).logits(stage.scores[own])
            if decision is not None:
                logits[own] += decision.shifts(
                    calibration.probabilities(scores), labels[others], weights[others], shares
                )
        return cls(trials.rows, labels, as_planes(logits), found, weights, trials.groups, trials.count).in_file_order()

    @classmethod
    def joined(cls, folds: Sequence["HeldOut"]) -> "HeldOut":
        parts = {name: [getattr(fold, name) for fold in folds] for name in _BY_ROW}
        whole = {
            name: None if any(part is None for part in each) else np.concatenate(each) for name, each in parts.items()
        }
        return cls(**whole, folds=len(folds)).in_file_order()  # type: ignore[arg-type]

    def in_file_order(self) -> "HeldOut":
        order = np.argsort(self.rows)
        return replace(self, **{name: each[order] for name in _BY_ROW if (each := getattr(self, name)) is not None})

    @property
    def right(self) -> np.ndarray:
        return winners(self.scores) == self.labels

    @property
    def accuracy(self) -> float:
        return float(np.average(self.right, weights=self.weights))

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval. Uneven weights count for fewer rows, and so do groups that err together."""
        shares = self.weights / self.weights.sum()
        share, count, z = self.accuracy, 1 / np.square(shares).sum(), 1.96
        if self.groups is not None:
            groups = np.unique(self.groups, return_inverse=True)[1]
            variance = np.square(np.bincount(groups, shares * (self.right - share))).sum()
            fewest = 1 / np.square(np.bincount(groups, shares)).sum()  # if each group counted as one row
            count = min(count, share * (1 - share) / variance) if variance and fewest >= 10 else fewest
        middle, reach = share + z**2 / (2 * count), z * np.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
        low, high = np.clip(np.array([middle - reach, middle + reach]) / (1 + z**2 / count), 0, 1).round(12).tolist()
        return low, high
