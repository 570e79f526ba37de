"""Choosing the number of epochs on held-out rows, and measuring the choice without flattering it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rosenblatt.choosing.calibration import calibrate, log_losses, probabilities
from rosenblatt.choosing.trials import Stage, Trials
from rosenblatt.labels import winners
from rosenblatt.training.state import EVEN_WEIGHTS

LEAST_ROWS = 50
_EPOCHS = (1, 2, 3, 5, 8, 12, 20, 30, 50, 100, 200, 500, 1000)
_GAIN = 0.001  # A stage improves if the log loss falls by this share, and by half this amount.
_SPARE_WORK = 3e8  # multiplications, a fraction of a second, that may be spent to see whether the rows converge
_PARTS = 5


class Outcome(NamedTuple):
    """How a stage does on each held-out row."""

    stage: Stage
    temperature: float
    losses: np.ndarray  # weighted, like the errors, by weights with a mean of 1
    errors: np.ndarray

    def extra_errors(self, other: "Outcome", rows: np.ndarray | slice = slice(None)) -> tuple[float, float]:
        """How many more errors it makes than the other, and the standard error of that number."""
        differences = self.errors[rows] - other.errors[rows]
        return float(differences.sum()), float(np.sqrt(differences @ differences))


@dataclass
class Curve:
    """The outcomes of one kind of model after more and more epochs."""

    trials: Trials
    outcomes: list[Outcome] = field(default_factory=list)

    def add(self, epochs: int | None) -> Outcome:
        stage, labels = self.trials.stage(epochs), self.trials.labels
        weights = self.trials.weights / self.trials.weights.mean()
        temperature = calibrate(stage.scores, labels, weights).temperature
        losses = weights * log_losses(probabilities(stage.scores, temperature), labels)
        self.outcomes.append(Outcome(stage, temperature, losses, weights * (winners(stage.scores) != labels)))
        return self.outcomes[-1]

    def best(self, rows: np.ndarray | slice = slice(None)) -> Outcome:
        """The earliest that no other improves on, by the log loss of these rows: their accuracy is far noisier.

        Convergence wins where it costs no accuracy beyond the noise, and the noise itself is small.
        """
        losses, last = [outcome.losses[rows].mean() for outcome in self.outcomes], self.outcomes[-1]
        best = next(each for each, loss in zip(self.outcomes, losses, strict=True) if not _improves(min(losses), loss))
        extra, noise = last.extra_errors(best, rows)
        free = extra <= noise and extra + noise <= 0.02 * len(last.errors[rows])
        return last if last.stage.converged and free else best


def follow(
    trials: Trials, choose: bool, work: float, most_work: float = np.inf, needs: Callable[[int], None] | None = None
) -> Curve:
    """Train the trials while more epochs may help, or else just as their arguments say.

    `work` is that of an epoch. `needs` is told the epochs of the best stage so far.
    """
    curve, stalls, least = Curve(trials), 0, np.inf
    for epochs, following in zip(_EPOCHS, (*_EPOCHS[1:], np.inf), strict=True):
        outcome = curve.add(epochs if choose else None)
        loss = outcome.losses.mean()
        stalls, least = (0, loss) if _improves(loss, least) else (stalls + 1, least)
        extra, noise = outcome.extra_errors(best := curve.best())
        if needs:
            needs(best.stage.epochs)
        spare = _SPARE_WORK * (10 if outcome.errors.mean() < 0.001 else 1)
        stuck = outcome.stage.mistakes > max(0.02, 0.9 * curve.outcomes[-3:][0].stage.mistakes)
        hopeless = stuck or extra > 2 * noise or following * work > spare  # that converging would be the better end
        patience = 1 if following * work > 10 * _SPARE_WORK else 2
        if not choose or outcome.stage.converged or (stalls >= patience and hopeless) or following * work > most_work:
            break
    trials.finish()
    return curve


def _improves(loss: float, other: float) -> bool:
    return loss < other - _GAIN * max(loss, 0.5)


def epochs_for(stage: Stage, work: float) -> int:
    """The limit for the fit on all the rows. To converge, it may need more epochs than the trials did."""
    limit = max(4 * stage.epochs, _SPARE_WORK / work) if stage.converged else stage.epochs
    return max(epochs for epochs in _EPOCHS if epochs <= limit)


@dataclass
class HeldOut:
    """Rows with the scores of models that were neither trained on them nor chosen by them."""

    rows: np.ndarray  # positions among the training rows
    labels: np.ndarray
    scores: np.ndarray
    probabilities: np.ndarray | None
    folds: int
    groups: np.ndarray | None = None  # This and the next are of all the training rows.
    weights: np.ndarray = field(default_factory=lambda: EVEN_WEIGHTS)

    @classmethod
    def of(
        cls,
        rows: np.ndarray,
        trials: Trials,
        choose: Callable[[np.ndarray], Outcome],
        groups: np.ndarray | None,
        weights: np.ndarray,
    ) -> "HeldOut":
        """Each fifth of the rows is scored by the outcome that the other rows choose."""
        parts, scores, found = np.arange(len(rows)) % _PARTS, [], []
        for part in range(min(_PARTS, len(rows))):
            outcome = choose((parts != part) | (len(rows) == 1))
            scores.append(outcome.stage.scores[parts == part])
            found.append(probabilities(scores[-1], outcome.temperature))
        order = np.argsort(parts, kind="stable")
        scored = np.concatenate(scores), np.concatenate(found)
        return cls(rows[order], trials.labels[order], *scored, trials.count, groups, weights.copy())

    @classmethod
    def joined(cls, folds: Sequence["HeldOut"]) -> "HeldOut":
        rows, labels, scores = (
            np.concatenate([getattr(fold, name) for fold in folds]) for name in ("rows", "labels", "scores")
        )
        each = [fold.probabilities for fold in folds if fold.probabilities is not None]
        found = np.concatenate(each) if len(each) == len(folds) else None
        return replace(folds[0], rows=rows, labels=labels, scores=scores, probabilities=found, folds=len(folds))

    def in_file_order(self) -> "HeldOut":
        order = np.argsort(self.rows)
        found = None if self.probabilities is None else self.probabilities[order]
        return replace(
            self, rows=self.rows[order], labels=self.labels[order], scores=self.scores[order], probabilities=found
        )

    @property
    def right(self) -> np.ndarray:
        return winners(self.scores) == self.labels

    @property
    def shares(self) -> np.ndarray:
        """How much each row counts."""
        weights = self.weights[self.rows] if len(self.weights) else np.ones(len(self.rows))
        return weights / weights.sum()

    @property
    def accuracy(self) -> float:
        return float(np.average(self.right, weights=self.weights[self.rows] if len(self.weights) else None))

    @property
    def baseline(self) -> float:
        return float(np.bincount(self.labels, self.shares).max())

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval. Uneven weights count for fewer rows, and so do groups that err together."""
        share, count, z = self.accuracy, 1 / np.square(self.shares).sum(), 1.96
        if self.groups is not None:
            groups = np.unique(self.groups[self.rows], return_inverse=True)[1]
            variance = np.square(np.bincount(groups, self.shares * (self.right - share))).sum()
            fewest = 1 / np.square(np.bincount(groups, self.shares)).sum()  # if each group counted as one row
            count = min(count, share * (1 - share) / variance) if variance and fewest >= 10 else fewest
        middle, reach = share + z**2 / (2 * count), z * np.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
        low, high = np.clip(np.array([middle - reach, middle + reach]) / (1 + z**2 / count), 0, 1).round(12).tolist()
        return low, high
