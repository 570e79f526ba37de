"""A fit in primal form: on rows at hand, or on blocks that come and go."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from rosenblatt.errors import InputError, argument
from rosenblatt.fitting import trace
from rosenblatt.fitting.arguments import Arguments, Limits
from rosenblatt.fitting.early_stopping import EarlyStopping
from rosenblatt.fitting.inputs import Matrix, check_finite, overflow
from rosenblatt.fitting.lifecycle import Attributes, Fit
from rosenblatt.fitting.start import Resumption, Start
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.training import progress, threads
from rosenblatt.training.keeping.pocket import Pocket
from rosenblatt.training.keeping.replay import Replay
from rosenblatt.training.keeping.weights import joined
from rosenblatt.training.ops.rows import as_rows
from rosenblatt.training.run import Run
from rosenblatt.training.scoring import linear_scores

BLOCK_LIMITS: Limits = {
    "update": (("online", "batch"), "it draws from all the rows at once"),
    "keep": (("auto", "last", "average"), "it scores all the rows after each update; keep the average instead"),
    "trace": ((False,), "a trace needs all the rows in memory"),
    "early_stopping": ((False,), "it holds out rows in memory"),
}


class PrimalFit(Fit):
    """`start` says where it begins, and `names` are those of the features, for a trace."""

    def __init__(
        self,
        arguments: Arguments,
        classes: np.ndarray,
        statistics: RowStatistics,
        start: Start,
        names: np.ndarray | None = None,
    ) -> None:
        super().__init__(arguments, classes, statistics, start)
        penalty = self.recipe.penalty
        self.averages, self.goes_on_averaging = (
            arguments["keep"] in ("auto", "average") and not penalty,
            start.averaging,
        )
        precision = np.dtype(np.float64) if penalty else statistics.dtype  # A penalty's steps vanish in float32.
        l1 = bool(penalty and penalty[0])
        self.start = start.weights(self.planes, statistics.width, precision, self.averages, l1)
        if self.recipe.settings.horizon and start.coef is not None:
            self.start.measure_lengths(self.recipe.joint)
        self.by_feature = statistics.sparse_values >= statistics.width and not penalty  # See `Weights.part`.
        self._names = names
        self._mixer: np.random.Generator | None = None
        self._logs: list[trace.UpdateLog] = []

    def load(self, block: Block) -> None:
        X, examples, recipe = block.X, block.examples(self.factors), self.recipe
        if self.arguments["early_stopping"]:
            self.after_epoch = stopping = EarlyStopping(self.arguments, block, examples)
            examples = stopping.training
        # Where every row is scored, its score shows NaN and infinity, which saves a pass over the data.
        if recipe.random or self.arguments["max_updates"] or len(examples.order) < X.shape[0]:
            check_finite(X)
        if recipe.penalty and sparse.issparse(X) and not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
        self._settle_first_rows(examples)
        self.X, self._labels, groups = X, block.labels, self._make_runs()
        if self.arguments["trace"]:
            self._logs = self._start_logs(groups, trace.MAX_UPDATES)
        for run in self.runs:
            if self.arguments["keep"] == "pocket":
                path = Replay(X, run.weights.coef, run.weights.intercept, recipe.settings.fit_intercept)
                self.pockets.append(
                    Pocket(run, examples, lambda rows: (as_rows(X), rows), path, X.size + 10 * X.shape[0])
                )
                run.listeners.append(self.pockets[-1])
            shared = not recipe.settings.shuffle or (run is self.runs[-1] and not self.pockets)
            self._load_run(run, X, examples if shared else examples._replace(order=examples.order.copy()))

    def train_blocks(self, blocks: Callable[[np.random.Generator | None], Iterable[Block]]) -> None:
        """Train within `BLOCK_LIMITS`. Each call of `blocks` gives all the rows: in order, or mixed by a generator.

        If the runs are given more epochs, another call goes on where this one ended.
        """
        if not self.runs:
            self.refuse_first_rows()
            self._make_runs()
            self._mixer = np.random.default_rng(self.seed) if self.recipe.settings.shuffle else None
        while busy := [run for run in self.runs if run.running]:
            for block in blocks(self._mixer):
                threads.train_block(busy, block.X, [block.examples(self.factors) for _ in busy])
                if not (busy := [run for run in busy if run.running]):
                    break
                epochs = busy[0].at["epoch"] + busy[0].at["rows"] / self.statistics.rows
                progress.report(epochs, busy[0].recipe.settings.max_epochs)
            for run in busy:
                run.end_epoch()

    def refuse_first_rows(self) -> None:
        if len(self.first_rows):
            raise InputError(f"{argument('order')} needs all the rows in memory.")

    def _make_runs(self) -> list[slice]:
        groups = threads.groups(self.recipe, len(self.planes), self.threads)
        self.runs = [Run(self.recipe, self.start.part(group, self.by_feature), self.seed) for group in groups]
        return groups

    def _kept_weights(self, kept: str, resumable: bool) -> Attributes:
        parts = [run.weights for run in self.runs]
        last = joined(parts if kept == "average" else [part._replace(lag=part.lag[:0].copy()) for part in parts])
        if kept == "average":
            planes: tuple[np.ndarray, ...] = last.average(out=None if resumable else last.lag)
        else:
            planes = self._pocket_weights() if self.pockets else last[:2]
        with np.errstate(over="ignore"):
            coef, intercept = (array.astype(self.statistics.dtype, copy=False) for array in planes)
        if not (np.isfinite(coef).all() and np.isfinite(intercept).all()):
            raise overflow(self.X)
        attributes: Attributes = {"coef_": coef, "intercept_": intercept}
        if resumable:
            attributes["_resumption"] = Resumption.of(last, coef, intercept)
        else:
            self.runs = []
        if self._logs:
            path = Replay(self.X, self.start.coef, self.start.intercept, self.recipe.settings.fit_intercept)
            attributes["trace_"] = trace.Trace(self._logs, self.classes, path, self._labels, self._names)
        return attributes

    def _kept_scores(self, kept: str, X: Matrix) -> np.ndarray:
        def scores(coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
            return linear_scores(X, coef.astype(np.promote_types(coef.dtype, X.dtype), copy=False), intercept)

        if self.pockets:
            return scores(*self._pocket_weights())
        columns = []
        for weights in (run.weights for run in self.runs):
            columns.append(scores(weights.coef, weights.intercept))
            if kept == "average":  # A score is linear in the weights, so it has a lag and an average of its own.
                lag = scores(weights.lag, weights.planes["lag_intercept"].copy())
                columns[-1] -= lag / np.maximum(weights.planes["clock"], 1)
        return np.hstack(columns)
