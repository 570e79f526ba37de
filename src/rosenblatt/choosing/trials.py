"""Trials: fits that leave some rows out, so that those rows can say how well the model does and how sure it may be."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rosenblatt.choosing.calibration import calibrate, class_scores
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.classifier import Classifier, begin
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.fitting.lifecycle import Fit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block

SAMPLE_ROWS = 200
Scorer = Callable[[Matrix], np.ndarray]


class Trainer(NamedTuple):
    """A fit, wherever its rows are."""

    fit: Fit
    train: Callable[[], None]  # trains the fit until it stops

    @classmethod
    def in_memory(cls, arguments: Arguments, block: Block, classes: np.ndarray, start: Start) -> "Trainer":
        fit = begin(arguments, block, classes, start)
        return cls(fit, fit.train)

    def train_to(self, epochs: int | None) -> None:
        """Train on to this many epochs, or as the arguments say."""
        if epochs is not None:
            self.fit.allow(epochs)
        self.train()


class Trial(NamedTuple):
    trainer: Trainer
    held: Block
    rows: np.ndarray  # a number for each held row, which rises in file order
    sample: Matrix  # some of its training rows
    groups: np.ndarray | None = None  # of the held rows


class Stage(NamedTuple):
    """What the trials give after some epochs."""

    epochs: int  # 0 where they trained as their arguments say
    scores: np.ndarray  # of the held rows of all the trials, in turn
    sample_scores: list[np.ndarray]
    converged: bool  # all of them
    mistakes: float  # in the last epoch, for each row

    def growth_from(self, earlier: "Stage") -> float:
        return float(self.sample_scores[0].std() / (earlier.sample_scores[0].std() or 1.0)) or 1.0


class Trials:
    def __init__(self, trials: Sequence[Trial]) -> None:
        self._trials = trials
        self._samples = [trial.sample for trial in trials]
        self._ends = np.cumsum([len(trial.rows) for trial in trials])
        self.dual: tuple[Classifier, Block] | None = None
        self.count = len(trials)
        self.rows = np.concatenate([trial.rows for trial in trials])
        self.labels = np.concatenate([trial.held.labels for trial in trials])
        self.weights = np.concatenate([row_weights(trial.held) for trial in trials])
        groups = [trial.groups for trial in trials if trial.groups is not None]
        self.groups = np.concatenate(groups) if groups else None
        self.class_factors = trials[0].trainer.fit.class_factors

    @classmethod
    def of(
        cls,
        arguments: Arguments,
        block: Block,
        classes: np.ndarray,
        start: Start,
        folds: Sequence[np.ndarray],
        groups: np.ndarray | None = None,
    ) -> "Trials":
        """A trial for each fold. A row of weight 0 is not there, so all share the one copy of the rows."""
        trials, start = [], start._replace(first_rows=())
        for held in folds:
            weights = row_weights(block).copy()
            weights[held] = 0
            trainer = Trainer.in_memory(silent(arguments), block._replace(weights=weights), classes, start)
            kept = np.flatnonzero(weights)
            sample = block.X[kept[:: 1 + len(kept) // SAMPLE_ROWS]]
            trials.append(Trial(trainer, block.only(held), held, sample, None if groups is None else groups[held]))
        return cls(trials)

    def weights_for(self, shares: np.ndarray) -> np.ndarray:
        """Those that give the classes these shares of the held rows.

        The latest rows, or a few large groups, have shares of their own. A model that learnt those would look better on
        them than it is, and be worse on the next.
        """
        return self.weights * shares[self.labels] / np.bincount(self.labels, self.weights)[self.labels]

    def stage(self, epochs: int | None = None) -> Stage:
        """Train on to this many epochs, or as the arguments say."""
        scores, samples, converged, mistakes = [], [], [], []
        for trial in self._trials:
            trial.trainer.train_to(epochs)
            fit = trial.trainer.fit
            scores.append(fit.scores(trial.held.X))
            samples.append(fit.scores(trial.sample))
            converged.append(fit.converged)
            mistakes.append(fit.mistakes[-1:].sum() / fit.statistics.rows)
        return Stage(epochs or 0, np.concatenate(scores), samples, all(converged), sum(mistakes) / len(mistakes))

    def finish(self) -> None:
        """Let go of the fits, which may be large. In dual form the first one's model stays, with its held rows."""
        if "kernel" in (first := self._trials[0]).trainer.fit.arguments:
            self.dual = Classifier.of(first.trainer.fit), first.held
        self._trials = []

    def on_scale_of(self, scorer: Scorer, stage: Stage, shift: bool) -> np.ndarray:
        """The stage's scores, as large as those of a model that was trained alike but on all the rows.

        Scores grow with the rows and the epochs. So each trial's are stretched, and with `shift` moved, as it takes to
        match that model's on the trial's sample.
        """
        found = []
        parts = np.split(stage.scores, self._ends[:-1])
        for scores, sample, before in zip(parts, self._samples, stage.sample_scores, strict=True):
            after = scorer(sample)
            old, new = (each.mean(axis=0) if shift else 0.0 for each in (before, after))
            size, new_size = (np.abs(class_scores(each)).mean() for each in (before - old, after - new))
            found.append((scores - old) * (new_size / size if size and new_size else 1.0) + new)
        return np.concatenate(found)

    def temperature(self, scorer: Scorer) -> float:
        """For an estimator, which has no offsets. A held row counts for as much as it would in training."""
        scores = self.on_scale_of(scorer, self.stage(), shift=False)
        weights = self.weights if self.class_factors is None else self.weights * self.class_factors[self.labels]
        return calibrate(scores, self.labels, weights).modest(scores, self.labels).temperature


def silent(arguments: Arguments) -> Arguments:
    """Those to run a trial with."""
    return {**arguments, "trace": False, "verbose": 0}


def row_weights(block: Block) -> np.ndarray:
    return block.weights if len(block.weights) else np.ones(len(block.labels))
