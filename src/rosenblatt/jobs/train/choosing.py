"""From encoded rows to the best estimator: try it on held-out rows, then train on all of them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rosenblatt.choosing import splits as folds
from rosenblatt.choosing.calibration import calibrate
from rosenblatt.choosing.trials import Trials
from rosenblatt.estimators import fitted
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.fitting.statistics import Block
from rosenblatt.jobs.train import holdout
from rosenblatt.jobs.train.head_start import HeadStart
from rosenblatt.jobs.train.holdout import Curve, HeldOut
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.training.ops.measures import sum_of_squares
from rosenblatt.training.progress import stage

_LONG_EPOCH = 1e7  # multiplications, from which a second thread pays


class Problem(NamedTuple):
    """Encoded rows, and all that is known of them."""

    block: Block
    classes: np.ndarray
    groups: np.ndarray | None = None  # numbers

    @property
    def rows(self) -> np.ndarray:
        """Those that have any weight."""
        return self.block.examples(None).order

    def only(self, rows: np.ndarray) -> "Problem":
        return Problem(self.block.only(rows), self.classes, None if self.groups is None else self.groups[rows])

    def held_out(self, seed: int) -> list[np.ndarray]:
        return folds.held_out(self.block.labels, self.rows, seed, self.groups)

    def mean_square(self) -> float:
        rows = self.rows
        return sum_of_squares(self.block.X, rows) / max(len(rows), 1)

    def mean_weight(self) -> float:
        return float(self.block.weights.sum() / max(len(self.rows), 1)) if len(self.block.weights) else 1.0

    def work(self, dual: bool) -> float:
        return epoch_work(len(self.block.labels), self.block.X.size, len(self.classes), dual)


def epoch_work(rows: int, values: int, classes: int, dual: bool) -> float:
    """About how many multiplications an epoch takes. In dual form, a tenth of the rows touch all the others."""
    length = values / rows + 30
    return rows * (rows / 10 * (length + classes) if dual else length * (1 if classes == 2 else classes))


@dataclass
class Chosen:
    estimator: BasePerceptron
    held: HeldOut | None = None
    epochs: bool = False  # whether they were chosen


def choose(problem: Problem, setup: Setup) -> Chosen:
    enough = len(problem.rows) >= holdout.LEAST_ROWS
    measures, chooses = enough and setup.holds_out, enough and setup.chooses_epochs
    if not (measures or setup.gives_probabilities) or not (held := problem.held_out(setup.seed)):
        return Chosen(train_on(problem, setup)(setup.estimator()))
    stage("Trying on held-out rows")
    work, thread = problem.work(setup.training.is_dual), ThreadPoolExecutor(1)
    try:
        early = None
        if chooses and work >= _LONG_EPOCH and not setup.training.is_dual:
            early = HeadStart(fitted.begin(setup.estimator(True), problem.block, problem.classes, setup.start), thread)
        curve = try_out(problem, setup, held, chooses, needs=early.needs if early else None)
        estimator = train_as_tried(curve, setup, work, early.finish if early else train_on(problem, setup))
    finally:
        thread.shutdown(cancel_futures=True)
    measured = (
        HeldOut.of(np.concatenate(held), curve.trials, curve.best, problem.groups, problem.block.weights)
        if measures
        else None
    )
    return Chosen(estimator, measured, chooses)


def try_out(
    problem: Problem,
    setup: Setup,
    held: list[np.ndarray],
    chooses: bool,
    most_work: float = np.inf,
    needs: Callable[[int], None] | None = None,
) -> Curve:
    trials = Trials.of(setup.estimator(chooses).get_params(), problem.block, problem.classes, setup.start, held)
    return holdout.follow(trials, chooses, len(held) * problem.work(setup.training.is_dual), most_work, needs)


def train_on(problem: Problem, setup: Setup) -> Callable[[BasePerceptron], BasePerceptron]:
    def train(estimator: BasePerceptron) -> BasePerceptron:
        stage("Training")
        return fitted.fitted_on(estimator, problem.block, problem.classes, setup.start)

    return train


def train_as_tried(
    curve: Curve, setup: Setup, work: float, train: Callable[[BasePerceptron], BasePerceptron]
) -> BasePerceptron:
    """Train on all the rows for the epochs of the curve's best stage, and take the temperature from that stage."""
    best = curve.best().stage
    estimator = setup.estimator(chosen=bool(best.epochs)).set_params(probability=setup.gives_probabilities)
    if best.epochs:
        estimator.set_params(max_iter=holdout.epochs_for(best, work))
    estimator = train(estimator)
    if best.epochs and best.converged and estimator.converged_:
        estimator.set_params(tol=setup.estimator().tol)  # Further training, on rows that do not converge, may give up.
    if setup.gives_probabilities:
        trials = curve.trials
        scores = trials.on_scale_of(lambda X: fitted.plane_scores(estimator, X), best, shift=False)
        calibration = calibrate(scores, trials.labels, trials.weights).modest(scores, trials.labels)
        fitted.annotate(estimator, temperature_=calibration.temperature)
    return estimator
