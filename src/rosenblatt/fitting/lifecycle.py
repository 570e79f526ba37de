"""The life cycle of every fit, of either form, in memory, from a stream or on a cluster.

1. Make a `Fit` from the arguments, the classes and the statistics of the rows.
2. `load` the rows and `train`; or train its `runs` by other means.
3. Take its `attributes`, which the estimator adopts all at once; or only the `scores` of some rows, and train on.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.fitting.arguments import Arguments, draw_seed
from rosenblatt.fitting.inputs import Matrix, overflow
from rosenblatt.fitting.recipes import make_recipe
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block, RowStatistics, class_factors
from rosenblatt.fitting.trace import UpdateLog
from rosenblatt.labels import positive_classes
from rosenblatt.threads import threads_for
from rosenblatt.training import state, threads
from rosenblatt.training.keeping.pocket import Pocket
from rosenblatt.training.run import Run
from rosenblatt.training.state import Examples

Attributes = dict[str, Any]

# If planes stopped for different reasons, the first of these is given.
_STOP_REASONS = {
    state.MAX_ITER: "max_iter",
    state.MAX_UPDATES: "max_updates",
    state.NO_IMPROVEMENT: "no_improvement",
    state.CONVERGED: "converged",
}


class Fit:
    """What the two forms share."""

    averages = True  # whether the runs keep what the average needs
    goes_on_averaging = False  # whether the model that this fit goes on from kept the average

    def __init__(self, arguments: Arguments, classes: np.ndarray, statistics: RowStatistics, start: Start) -> None:
        self.arguments, self.classes, self.statistics, self.t = arguments, classes, statistics, start.t
        self.first_rows = _checked_first_rows(start, arguments)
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
        self.threads = 1 if arguments["trace"] else threads_for(arguments["n_jobs"])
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
            if run.at["epoch"] < epochs:
                run.counters["status"][run.counters["status"] == state.MAX_ITER] = state.RUNNING

    @property
    def mistakes(self) -> np.ndarray:
        """In each finished epoch."""
        return threads.outcome(self.runs).history["mistakes"].sum(axis=1)

    @property
    def converged(self) -> bool:
        """Whether the last epoch of each plane had no mistake."""
        counters, history = threads.outcome(self.runs)
        return _converged(counters, history)

    def scores(self, X: Matrix) -> np.ndarray:
        """A column for each plane, by the weights that the fit would keep if it ended now. It copies none of them."""
        counters, history = threads.outcome(self.runs)
        self._check_finite(counters)
        return self._kept_scores(self._kept(_converged(counters, history)), X)

    def attributes(self, resumable: bool = True) -> Attributes:
        """The fitted attributes, once the runs have stopped. They may share the memory of the runs.

        A model that is not `resumable` goes on, if at all, from the weights that it keeps. Its average then takes a
        third of the memory, but the fit can train no further.
        """
        counters, history = threads.outcome(self.runs)
        self._check_finite(counters)
        statuses, converged = set(counters["status"].tolist()), _converged(counters, history)
        kept = self._kept(converged)
        return self._kept_weights(kept, resumable) | {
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
            "t_": self.t + max(len(history), 1) * self.statistics.rows + len(self.first_rows),
        }

    def _check_finite(self, counters: np.ndarray) -> None:
        if state.NOT_FINITE in counters["status"].tolist() or not math.isfinite(self.margin):
            raise overflow(self.X)

    def _kept(self, converged: bool) -> str:
        if self.arguments["keep"] != "auto":
            return self.arguments["keep"]
        return "average" if self.averages and (self.goes_on_averaging or not converged) else "last"

    def _kept_weights(self, kept: str, resumable: bool) -> Attributes:
        raise NotImplementedError

    def _kept_scores(self, kept: str, X: Matrix) -> np.ndarray:
        raise NotImplementedError

    def _settle_first_rows(self, examples: Examples) -> None:
        """Leave out those that take no part, such as rows of weight 0."""
        if len(rows := self.first_rows):
            if not 0 <= rows.min() <= rows.max() < len(examples.labels):
                raise InputError(f"{argument('order')} names a row that is not among the {len(examples.labels):,}.")
            self.first_rows = rows[np.isin(rows, examples.order)].astype(np.int32)

    def _load_run(self, run: Run, X: Matrix, examples: Examples) -> None:
        if len(self.first_rows):
            run.train_block(X, examples._replace(order=self.first_rows))
        run.load(X, examples)

    def _pocket_weights(self) -> tuple[np.ndarray, ...]:
        return tuple(map(np.concatenate, zip(*map(Pocket.close, self.pockets), strict=True)))

    def _start_logs(self, groups: list[slice], limit: int) -> list[UpdateLog]:
        logs = [UpdateLog(group.start, limit // len(groups)) for group in groups]
        for run, log in zip(self.runs, logs, strict=True):
            run.listeners.append(log)
        return logs


def _converged(counters: np.ndarray, history: np.ndarray) -> bool:
    last = counters["last_epoch"]
    return bool(last.all() and not history["mistakes"][last - 1, np.arange(len(last))].any())


def _checked_first_rows(start: Start, arguments: Arguments) -> np.ndarray:
    rows = np.asarray(start.first_rows, np.int64)
    for name, needed in (("update", "online"), ("shuffle", False)):
        if len(rows) and arguments[name] != needed:
            raise InputError(
                f"{argument('order')} does not go with {argument(name, arguments[name])}: it says which rows are "
                "visited first, one at a time, before all of them in order."
            )
    return rows


def print_epoch(number: int, entries: np.ndarray) -> None:
    mistakes, visits = entries["mistakes"].sum(), entries["rows"].sum()
    noun = "mistake" if mistakes == 1 else "mistakes"
    print(f"Epoch {number}: {mistakes} {noun}, error rate {mistakes / visits:.2%}")
