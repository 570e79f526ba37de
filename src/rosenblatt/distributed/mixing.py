"""Iterative parameter mixing (McDonald, Hall and Mann, 2010).

In an epoch each partition trains from the shared weights. Their mean, weighted by rows, is shared in the next.
"""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from rosenblatt.distributed import cluster
from rosenblatt.errors import argument
from rosenblatt.estimators.fitted import with_attributes
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.arguments import Limits
from rosenblatt.fitting.lifecycle import print_epoch
from rosenblatt.fitting.primal_fit import BLOCK_LIMITS, PrimalFit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.training import progress
from rosenblatt.training.keeping.weights import Weights
from rosenblatt.training.run import Recipe, Run
from rosenblatt.training.state import NOT_FINITE

LIMITS: Limits = {
    **BLOCK_LIMITS,
    "update": (("online",), "each partition trains online"),
    "penalty": ((None,), "the mean of penalised weights is not the penalised model"),
    "max_updates": ((None,), f"the partitions do not know each other's updates; use {argument('max_iter')}"),
}
_COUNTS = ("clock", "lag_intercept", "updates", "mistakes", "loss")


class WorkerPlan(NamedTuple):
    """What a worker must know of the fit."""

    recipe: Recipe
    seed: int
    factors: np.ndarray | None
    by_feature: bool


class EpochResult(NamedTuple):
    """The weights after an epoch on some partitions."""

    weights: Weights
    rows: int
    earlier: np.ndarray  # For each plane, the ticks of its clock that earlier epochs made.


def fit_partitions(
    client: cluster.Client,
    estimator: Perceptron,
    partitions: Sequence[cluster.Future],
    classes: np.ndarray,
    statistics: RowStatistics,
    start: Start,
) -> Perceptron:
    """A copy of the estimator, fitted on futures of blocks."""
    fit = PrimalFit(estimator.get_params(), classes, statistics, start)
    fit.refuse_first_rows()
    plan = WorkerPlan(fit.recipe, fit.seed, fit.factors, fit.by_feature)
    # This run sees no rows. It holds the shared weights and the counts, and says when each plane stops.
    run = Run(fit.recipe, fit.start.part(slice(None)), fit.seed)
    nothing = Block(np.empty((0, statistics.width), statistics.dtype), np.empty(0, np.int32))
    run.load(nothing.X, nothing.examples(fit.factors))
    fit.runs = [run]
    while run.running:
        epoch, shared = len(run.history), run.weights
        lags = [shared.lag] + [None] * (len(partitions) - 1)
        tasks = [partial(train_partition, plan, epoch, number, lag) for number, lag in enumerate(lags)]
        outcome = cluster.in_place(client, tasks, partitions, shared._replace(lag=shared.lag[:, :0]), mix)
        for target, value in zip(shared, outcome.weights, strict=True):
            target[...] = value
        run.at["rows"] = outcome.rows
        run.end_epoch()
        progress.report(epoch + 1, plan.recipe.settings.max_epochs)
        if estimator.verbose and len(run.history) > epoch:
            print_epoch(epoch + 1, run.history[epoch])
    return with_attributes(estimator, fit.attributes())


def train_partition(
    plan: WorkerPlan, epoch: int, number: int, lag: np.ndarray | None, block: Block, shared: Weights
) -> EpochResult:
    """One epoch on one partition. Only the first is given the `lag`, and carries on the counts of earlier epochs."""
    start = shared._replace(lag=np.zeros((len(shared.lag), shared.coef.shape[1])) if lag is None else lag)
    weights = start.part(slice(None), plan.by_feature)
    if lag is None:
        for count in _COUNTS:
            weights.planes[count] = 0
    earlier = weights.planes["clock"].copy()
    seed = np.random.SeedSequence([plan.seed, epoch, number]).generate_state(1, np.uint64)[0]
    run = Run(plan.recipe, weights, int(seed))
    weights.planes["status"] = shared.planes["status"]
    examples = block.examples(plan.factors)
    run.train_block(block.X, examples)
    return EpochResult(weights, len(examples.order), earlier)


def mix(*outcomes: EpochResult) -> EpochResult:
    with np.errstate(over="ignore", invalid="ignore"):  # The end of the fit reports weights that are not finite.
        return reduce(_mix_two, outcomes)


def _mix_two(first: EpochResult, second: EpochResult) -> EpochResult:
    """The weights move towards the second's by its share of the rows.

    The sum of all the weights visited, clock * weights - lag, must become the sum of the two. That holds if the lags
    are added, with the move counted as an update at the time when this epoch began.
    """
    ours, theirs, rows = first.weights, second.weights, first.rows + second.rows
    share = second.rows / max(rows, 1)
    move, shift = share * (theirs.coef - ours.coef), share * (theirs.intercept - ours.intercept)
    planes = ours.planes.copy()
    for count in _COUNTS:
        planes[count] += theirs.planes[count]
    planes["lag_intercept"] += first.earlier * shift
    planes["status"][theirs.planes["status"] == NOT_FINITE] = NOT_FINITE
    lag = ours.lag + theirs.lag + first.earlier[:, None] * move if len(ours.lag) else ours.lag
    return EpochResult(Weights(ours.coef + move, ours.intercept + shift, lag, ours.paid, planes), rows, first.earlier)
