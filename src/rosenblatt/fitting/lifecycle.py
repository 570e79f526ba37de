"""The life cycle of every fit, of either form, in memory, from a stream or on a cluster.

1. Make a `Fit` from the arguments, the classes and the statistics of the rows.
2. `load` the rows and `train`; or train its `runs` by other means.
3. Take its `attributes`, which the estimator adopts all at once.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from rosenblatt.fitting.arguments import Arguments, draw_seed
from rosenblatt.fitting.inputs import overflow
from rosenblatt.fitting.recipes import make_recipe
from rosenblatt.fitting.statistics import Block, RowStatistics, class_factors
from rosenblatt.fitting.trace import UpdateLog
from rosenblatt.labels import positive_classes
from rosenblatt.training import state, threads
from rosenblatt.training.keeping.pocket import Pocket
from rosenblatt.training.run import Run

Attributes = dict[str, Any]

# If planes stopped for different reasons, the first of these is given.
_STOP_REASONS = {
    state.MAX_ITER: "max_iter",
    state.MAX_UPDATES: "max_updates",
    state.NO_IMPROVEMENT: "no_improvement",
    state.CONVERGED: "converged",
}


class Fit:
    """What the two forms share. `t` is 1 more than the rows that earlier calls visited."""

    averages = True  # whether the runs keep what the average needs
    goes_on_averaging = False  # whether the model that this fit goes on from kept the average

    def __init__(self, arguments: Arguments, classes: np.ndarray, statistics: RowStatistics, t: float = 1.0) -> None:
        self.arguments, self.classes, self.statistics, self.t = arguments, classes, statistics, t
        self.X = np.empty((0, 0), statistics.dtype)  # The rows, where all are at hand.
        self.margin = arguments["margin"]
        if self.margin == "auto":
            self.margin = arguments["eta0"] * max(0.0, statistics.squares / statistics.rows)
        self.recipe = make_recipe(arguments, len(classes), self.margin, statistics.non_zero)
        self.planes = state.new_planes(positive_classes(len(classes)))
        self.factors = self.class_factors = class_factors(arguments["class_weight"], classes, statistics.counts)
        if self.factors is not None and len(self.planes) > 1 and not self.recipe.joint:
            # Against the rest, a class's weight applies in its own plane alone, as in scikit-learn.
            self.planes["gain"], self.factors = self.factors, np.sign(self.factors)
        # A trace has the updates of all planes in one order, so it is made by one thread.
        self.threads = 1 if arguments["trace"] or arguments["n_jobs"] == 1 else effective_n_jobs(arguments["n_jobs"])
        self.runs: list[Run] = []
        self.pockets: list[Pocket] = []
        self.after_epoch: Callable[[Run], None] | None = None

    @cached_property
    def seed(self) -> int:
        return draw_seed(self.arguments["random_state"], self.t)

    def load(self, block: Block) -> None:
        """Make the runs for a block that holds all the rows."""
        raise NotImplementedError

    def train(self) -> None:
        if not math.isfinite(self.margin):
            raise overflow(self.X)
        threads.finish(self.runs, self.threads, self.after_epoch, print_epoch if self.arguments["verbose"] else None)

    def allow(self, epochs: int) -> None:
        """Set the limit of epochs anew, so that a fit that had reached it can train on as if it had never stopped."""
        self.recipe = self.recipe._replace(settings=self.recipe.settings._replace(max_epochs=epochs))
        for run in self.runs:
            run.recipe = run.recipe._replace(settings=run.recipe.settings._replace(max_epochs=epochs))
            run.counters["status"][run.counters["status"] == state.MAX_ITER] = state.RUNNING

    def attributes(self) -> Attributes:
        """The fitted attributes, once the runs have stopped."""
        counters, history = threads.outcome(self.runs)
        statuses, last = set(counters["status"].tolist()), counters["last_epoch"]
        if state.NOT_FINITE in statuses or not math.isfinite(self.margin):
            raise overflow(self.X)
        converged = bool(last.all() and not history["mistakes"][last - 1, np.arange(len(last))].any())
        kept = self.arguments["keep"]
        if kept == "auto":
            kept = "average" if self.averages and (self.goes_on_averaging or not converged) else "last"
        return self._kept_weights(kept) | {
            "classes_": self.classes,
            "n_features_in_": self.statistics.width,
            "margin_": float(self.margin),
            "stop_reason_": next(reason for status, reason in _STOP_REASONS.items() if status in statuses),
            "converged_": converged,
            "kept_": kept,
            "n_iter_": len(history),
            "n_updates_": int(counters["updates"].sum()),
            "mistakes_": history["mistakes"].sum(axis=1),
            "loss_curve_": history["loss"].sum(axis=1),
            "t_": self.t + max(len(history), 1) * self.statistics.rows,
        }

    def _kept_weights(self, kept: str) -> Attributes:
        raise NotImplementedError

    def _pocket_weights(self) -> tuple[np.ndarray, ...]:
        return tuple(map(np.concatenate, zip(*map(Pocket.close, self.pockets), strict=True)))

    def _start_logs(self, groups: list[slice], limit: int) -> list[UpdateLog]:
        logs = [UpdateLog(group.start, limit // len(groups)) for group in groups]
        for run, log in zip(self.runs, logs, strict=True):
            run.listeners.append(log)
        return logs


def print_epoch(number: int, entries: np.ndarray) -> None:
    mistakes, visits = entries["mistakes"].sum(), entries["rows"].sum()
    noun = "mistake" if mistakes == 1 else "mistakes"
    print(f"Epoch {number}: {mistakes} {noun}, error rate {mistakes / visits:.2%}")
