"""Choosing the number of epochs by the log loss of held-out rows, which is far less noisy than their accuracy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import call
from typing import NamedTuple, TypeAlias

import numpy as np

from rosenblatt.choosing.calibration import Calibration, calibrate, log_losses
from rosenblatt.choosing.trials import Stage, Trials
from rosenblatt.threads import in_threads

Part: TypeAlias = np.ndarray | slice  # some of the held-out rows
EVERY_ROW = slice(None)

_EPOCHS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
_ASSURED_EPOCHS, _MOST_ASSURED = 20, 3e10  # So many are allowed past the limit of work, within this work.
_GAIN = 0.002  # A stage improves if the log loss falls by this share,
_LEAST_GAIN = 0.0001  # and by this amount.
_SPARE_WORK = 3e8  # multiplications, a fraction of a second, that may be spent to see whether the rows converge


class Outcome(NamedTuple):
    """How a stage does on each held-out row."""

    stage: Stage
    calibration: Calibration
    losses: np.ndarray  # weighted, like the errors, by weights with a mean of 1
    errors: np.ndarray


@dataclass
class Curve:
    """The outcomes of one candidate after more and more epochs."""

    trials: Trials
    with_offsets: bool
    weights: np.ndarray  # by which the held rows calibrate and choose
    outcomes: list[Outcome] = field(default_factory=list)

    def expected_offsets(self, stage: Stage) -> np.ndarray | None:
        """None for no offsets: a plane that separates the rows stays where it is, unless class weights put it there."""
        if (factors := self.trials.class_factors) is not None:
            return -np.log(factors)
        return np.zeros(max(2, stage.scores.shape[1])) if self.with_offsets and not stage.converged else None

    def add(self, epochs: int | None) -> Outcome:
        stage, near = self.trials.stage(epochs), None
        if self.outcomes:
            last = self.outcomes[-1]
            near = last.calibration._replace(temperature=last.calibration.temperature * stage.growth_from(last.stage))
        calibration = calibrate(stage.scores, self.trials.labels, self.weights, self.expected_offsets(stage), near)
        self.outcomes.append(self.outcome(stage, calibration))
        return self.outcomes[-1]

    def outcome(self, stage: Stage, calibration: Calibration) -> Outcome:
        labels, weights = self.trials.labels, self.weights / self.weights.mean()
        found = calibration.probabilities(stage.scores)
        return Outcome(stage, calibration, weights * log_losses(found, labels), weights * (found.argmax(1) != labels))

    def best(self, rows: Part = EVERY_ROW) -> Outcome:
        """The earliest that no other improves on, by these rows.

        Convergence wins where it costs no accuracy beyond the noise, and the noise itself is small.
        """
        losses, last = [outcome.losses[rows].mean() for outcome in self.outcomes], self.outcomes[-1]
        best = next(each for each, loss in zip(self.outcomes, losses, strict=True) if not _improves(min(losses), loss))
        extra, noise = excess(last.errors[rows], best.errors[rows])
        free = extra <= noise and extra + noise <= 0.02 and losses[-1] <= min(losses) + max(0.02 * min(losses), 0.01)
        return last if last.stage.converged and free else best

    def follow(
        self, chooses: bool, work: float, most_work: float, meanwhile: Callable[[int], None] | None = None
    ) -> "Curve":
        """Train the trials while more epochs may help, or else just as their arguments say.

        `work` is that of an epoch of one trial. `meanwhile` runs beside each stage, and is told the epochs of the best
        so far: the best only ever moves later, so that many are sure to be needed.
        """
        stalls, least, work = 0, np.inf, work * self.trials.count
        for epochs, following in zip(_EPOCHS, (*_EPOCHS[1:], np.inf), strict=True):
            tasks: list[Callable[[], object]] = [partial(self.add, epochs if chooses else None)]
            if meanwhile and chooses:
                tasks.append(partial(meanwhile, self.best().stage.epochs if self.outcomes else 1))
            list(in_threads(call, tasks))
            loss = self.outcomes[-1].losses.mean()
            stalls, least = (0, loss) if _improves(loss, least) else (stalls + 1, least)
            patience = 1 if epochs >= 20 or following * work > _SPARE_WORK else 2
            stalled = stalls >= patience and not self._may_converge(following * work)
            spent = following * work > (most_work if epochs >= _ASSURED_EPOCHS else max(most_work, _MOST_ASSURED))
            spent &= not self._may_converge(following * work)
            if not chooses or self.outcomes[-1].stage.converged or stalled or spent:
                break
        self.trials.finish()
        return self

    def _may_converge(self, work: float) -> bool:
        """Whether converging may yet be the better end, within this work."""
        last = self.outcomes[-1]
        extra, noise = excess(last.errors, self.best().errors)
        stuck = last.stage.mistakes > max(0.02, 0.9 * self.outcomes[-3:][0].stage.mistakes)
        spare = _SPARE_WORK * (10 if last.errors.mean() < 0.001 else 1)
        return not stuck and extra <= 2 * noise and last.errors.mean() < 0.02 and work <= spare


def excess(these: np.ndarray, those: np.ndarray) -> tuple[float, float]:
    """By how much the mean of these losses is above that of those, of the same rows, and the standard error of that."""
    differences = these - those
    return float(differences.mean()), float(differences.std() / np.sqrt(len(differences)))


def epochs_for(stage: Stage, work: float) -> int:
    """The limit for the fit on all the rows. To converge, it may need more epochs than the trials did."""
    limit = max(5 * stage.epochs, _SPARE_WORK / work) if stage.converged else stage.epochs
    return max(epochs for epochs in _EPOCHS if epochs <= limit)


def _improves(loss: float, other: float) -> bool:
    return loss < other - max(_GAIN * loss, _LEAST_GAIN)
