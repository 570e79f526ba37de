"""Sharing the planes of one fit among runs, and the runs among threads.

All runs shuffle from the same seed and no plane depends on another, so the sharing never changes a result.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rosenblatt.threads import in_threads
from rosenblatt.training import progress
from rosenblatt.training.ops.rows import Matrix
from rosenblatt.training.run import Recipe, Run
from rosenblatt.training.state import EPOCH, Examples


class PlaneRecords(NamedTuple):
    """How the planes that keep counts fared."""

    counters: np.ndarray
    history: np.ndarray  # A row for each epoch, and a column for each counter. One that has stopped counts nothing.


def groups(recipe: Recipe, planes: int, threads: int) -> list[slice]:
    """The planes of each run. Joint planes belong together; a plane with random updates draws its own rows."""
    count = 1 if recipe.joint else planes if recipe.random else min(planes, threads)
    return [slice(start, stop) for start, stop in pairwise(planes * part // count for part in range(count + 1))]


def finish(
    runs: Sequence[Run],
    threads: int,
    after_epoch: Callable[[Run], None] | None = None,
    on_epoch: Callable[[int, np.ndarray], None] | None = None,
) -> None:
    """Advance the runs until all have stopped.

    `after_epoch(run)` may stop a run's planes. `on_epoch(number, entries)` hears of each epoch that all have finished.
    """

    def step(run: Run) -> None:
        before = run.at["epoch"]
        run.epoch_by_epoch |= after_epoch is not None
        run.advance()
        if after_epoch and run.at["epoch"] > before:
            after_epoch(run)

    told, busy = 0, [run for run in runs if run.running]
    while busy:
        list(in_threads(step, busy, threads))
        busy = [run for run in busy if run.running]
        finished = min(len(run.history) for run in busy) if busy else max(len(run.history) for run in runs)
        progress.report(min((run.epochs_done for run in busy), default=finished), runs[0].recipe.settings.max_epochs)
        while on_epoch and told < finished:
            on_epoch(told + 1, np.concatenate([run.history[told : told + 1].ravel() for run in runs]))
            told += 1


def train_block(runs: Sequence[Run], X: Matrix, examples: Sequence[Examples]) -> None:
    """Let each run, on a thread of its own, visit its examples of these rows."""
    list(in_threads(lambda at: runs[at].train_block(X, examples[at]), range(len(runs)), len(runs)))


def outcome(runs: Sequence[Run]) -> PlaneRecords:
    counters = np.concatenate([run.counters for run in runs])
    history = np.zeros((max(len(run.history) for run in runs), len(counters)), EPOCH)
    column = 0
    for run in runs:
        history[: len(run.history), column : column + len(run.counters)] = run.history
        column += len(run.counters)
    return PlaneRecords(counters, history)
