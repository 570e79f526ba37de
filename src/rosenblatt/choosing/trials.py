"""Trials: fits that leave some rows out, so that those rows can say how well the model does and how sure it may be."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rosenblatt.choosing.calibration import best_temperature, lowest_temperature, mean_size
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.fitting.lifecycle import Fit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block

if TYPE_CHECKING:
    from rosenblatt.estimators.base import BasePerceptron

SAMPLE_ROWS = 200


class Trial(NamedTuple):
    estimator: "BasePerceptron"
    fit: Fit
    train: Callable[[], None]  # trains the fit until it stops
    held: Block
    sample: Matrix  # some of its training rows


class Stage(NamedTuple):
    """What the trials give after some epochs."""

    epochs: int
    scores: np.ndarray  # of the held rows of all the trials, in turn
    size: float  # of the scores of their samples
    converged: bool  # all of them
    mistakes: float  # in the last epoch, for each row


class Trials:
    def __init__(self, trials: Sequence[Trial]) -> None:
        self._trials = trials
        self._samples = [trial.sample for trial in trials]
        self.count = len(trials)
        self.labels = np.concatenate([trial.held.labels for trial in trials])
        self.weights = np.concatenate([_weights(trial) for trial in trials])

    @classmethod
    def of(
        cls, estimator: "BasePerceptron", block: Block, classes: np.ndarray, start: Start, folds: Sequence[np.ndarray]
    ) -> "Trials":
        """A trial for each fold. A row of weight 0 is not there, so all share the one copy of the rows."""
        estimator, trials = silent(estimator), []
        for held in folds:
            weights = block.weights.copy() if len(block.weights) else np.ones(len(block.labels))
            weights[held] = 0
            fit, kept = estimator._begin(block._replace(weights=weights), classes, start), np.flatnonzero(weights)
            sample = block.X[kept[:: 1 + len(kept) // SAMPLE_ROWS]]
            trials.append(Trial(estimator, fit, fit.train, block.only(held), sample))
        return cls(trials)

    def stage(self, epochs: int | None = None) -> Stage:
        """Train on to this many epochs, or as the estimator's arguments say."""
        scores, sizes, converged, mistakes = [], [], [], []
        for trial in self._trials:
            if epochs is not None:
                trial.fit.allow(epochs)
            trial.train()
            model = copy(trial.estimator)
            model._adopt(trial.fit.attributes())
            scores.append(model._scores(trial.held.X))
            sizes.append(mean_size(model._scores(trial.sample)))
            converged.append(model.converged_)
            mistakes.append(model.mistakes_[-1:].sum() / trial.fit.statistics.rows)
        return Stage(
            epochs or 0, np.concatenate(scores), float(np.mean(sizes)), all(converged), float(np.mean(mistakes))
        )

    def finish(self) -> None:
        """Let go of the fits, which may be large."""
        self._trials = []

    def temperature(self, stage: Stage, model: "BasePerceptron") -> float:
        """The temperature for a model that was trained like this stage, but on all the rows.

        Scores grow with the rows and the epochs, so the stage's temperature grows as the scores of its samples did.
        """
        size = np.mean([mean_size(model._scores(sample)) for sample in self._samples])
        growth = size / stage.size if size and stage.size else 1.0
        best = best_temperature(stage.scores, self.labels, self.weights)
        return float(max(best, lowest_temperature(stage.scores, self.labels)) * growth)


def silent(estimator: "BasePerceptron") -> "BasePerceptron":
    """A copy to run trials with."""
    return copy(estimator).set_params(trace=False, verbose=0)


def _weights(trial: Trial) -> np.ndarray:
    """A held row counts for as much as it would in training."""
    weights = trial.held.examples(trial.fit.class_factors).weights
    return weights if len(weights) else np.ones(len(trial.held.labels))
