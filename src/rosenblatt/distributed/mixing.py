"""Iterative parameter mixing (McDonald, Hall and Mann, 2010).

In an epoch each partition trains from the shared weights. Their mean, weighted by rows, is shared in the next.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rosenblatt.choosing.large_trials import block_of
from rosenblatt.choosing.trials import Trainer
from rosenblatt.choosing.windows import Window
from rosenblatt.distributed import cluster
from rosenblatt.distributed.partitions import Partitions
from rosenblatt.errors import argument
from rosenblatt.fitting.arguments import Arguments, Limits
from rosenblatt.fitting.lifecycle import print_epoch
from rosenblatt.fitting.primal_fit import BLOCK_LIMITS, PrimalFit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.training import progress
from rosenblatt.training.keeping.weights import Weights, zeros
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
    rows_of: Callable[[Window], Block]


class EpochResult(NamedTuple):
    """The weights after an epoch on some partitions."""

    weights: Weights
    rows: int
    earlier: np.ndarray  # For each plane, the ticks of its clock that earlier epochs made.


def trainer(
    partitions: Partitions,
    arguments: Arguments,
    statistics: RowStatistics,
    start: Start,
    rows_of: Callable[[Window], Block] = block_of,
) -> Trainer:
    """A fit on the rows that `rows_of` takes from each partition. The `statistics` are of those."""
    fit = PrimalFit(arguments, partitions.classes, statistics, start)
    fit.refuse_first_rows()
    # This run sees no rows. It holds the shared weights and the counts, and says when each plane stops.
    run = Run(fit.recipe, fit.start.part(slice(None), fit.by_feature), fit.seed)
    nothing = Block(np.empty((0, statistics.width), statistics.dtype), np.empty(0, np.int32))
    run.load(sparse.csr_matrix(nothing.X) if fit.by_feature else nothing.X, nothing.examples(fit.factors))
    fit.runs = [run]
    plan = WorkerPlan(fit.recipe, fit.seed, fit.factors, fit.by_feature, rows_of)
    return Trainer(fit, partial(_train, run, plan, partitions, bool(arguments["verbose"])))


def _train(run: Run, plan: WorkerPlan, partitions: Partitions, verbose: bool) -> None:
    client, futures = partitions.client, partitions.futures
    while run.running:
        epoch, shared = len(run.history), run.weights
        lags = [shared.lag] + [None] * (len(futures) - 1)
        tasks = [partial(train_partition, plan, epoch, number, lag) for number, lag in enumerate(lags)]
        outcome = cluster.in_place(client, tasks, futures, shared._replace(lag=shared.lag[:, :0]), mix)
        for target, value in zip(shared, outcome.weights, strict=True):
            target[...] = value
        run.at["rows"] = outcome.rows
        run.end_epoch()
        progress.report(epoch + 1, run.recipe.settings.max_epochs)
        if verbose and len(run.history) > epoch:
            print_epoch(epoch + 1, run.history[epoch])


def train_partition(
    plan: WorkerPlan, epoch: int, number: int, lag: np.ndarray | None, window: Window, shared: Weights
) -> EpochResult:
    """One epoch on one partition. Only the first is given the `lag`, and carries on the counts of earlier epochs."""
    start = shared._replace(lag=zeros((len(shared.lag), shared.coef.shape[1]), np.float64) if lag is None else lag)
    weights = start.part(slice(None), plan.by_feature)
    if lag is None:
        for count in _COUNTS:
            weights.planes[count] = 0
    earlier = weights.planes["clock"].copy()
    seed = np.random.SeedSequence([plan.seed, epoch, number]).generate_state(1, np.uint64)[0]
    run = Run(plan.recipe, weights, int(seed))
    weights.planes["status"] = shared.planes["status"]
    block = plan.rows_of(window)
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
