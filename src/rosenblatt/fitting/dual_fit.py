"""A fit in dual form."""

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.fitting import trace
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.inputs import Matrix, check_finite, overflow
from rosenblatt.fitting.lifecycle import Attributes, Fit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block, RowStatistics, class_factors
from rosenblatt.training import threads
from rosenblatt.training.dual import BlockRun, Coefficients, gram_rows
from rosenblatt.training.keeping.pocket import Pocket
from rosenblatt.training.keeping.replay import Replay, unit_rows
from rosenblatt.training.keeping.votes import Voters, vote
from rosenblatt.training.keeping.weights import joined, starting_from
from rosenblatt.training.kernels import Kernel
from rosenblatt.training.ops.measures import variance
from rosenblatt.training.ops.rows import Gram
from rosenblatt.training.run import Run
from rosenblatt.training.scoring import linear_scores
from rosenblatt.training.state import Examples

MAX_VOTERS = 20_000_000  # updates, of 40 bytes each


class DualFit(Fit):
    """The kernel depends on the rows, so they are given at once."""

    def __init__(self, arguments: Arguments, classes: np.ndarray, block: Block, start: Start) -> None:
        X, kind = block.X, arguments["kernel"]
        check_finite(X)
        if kind == "precomputed" and X.shape[0] != X.shape[1]:
            raise InputError(f"A precomputed kernel must be a square matrix, but X has shape {X.shape}.")
        statistics = RowStatistics.of(block, classes, arguments)
        statistics.require_rows()
        rows = block.examples(class_factors(arguments["class_weight"], classes, statistics.counts)).order
        gamma = _gamma(arguments, X if kind == "precomputed" or len(rows) == X.shape[0] else X[rows])
        capacity = int(arguments["cache_size"] * 2**17)
        self.kernel = Kernel(kind, int(arguments["degree"]), gamma, arguments["coef0"], capacity)
        if arguments["margin"] == "auto" and kind != "linear":
            statistics = statistics._replace(squares=float(self.kernel.diagonal(X)[rows].sum()))
        if kind == "precomputed":  # The width of the rows behind it is not known, and taken to be 10.
            statistics = statistics._replace(non_zero=10 * len(rows))
        super().__init__(arguments, classes, statistics, Start(first_rows=start.first_rows))
        self.load(block)

    def load(self, block: Block) -> None:
        X, examples, kernel, count = block.X, block.examples(self.factors), self.kernel, len(block.labels)
        self._settle_first_rows(examples)
        self._labels = block.labels
        gram = gram_rows(kernel, X, np.arange(count), X) if count**2 <= kernel.capacity else None
        # Blocks spend their time in BLAS, which has its own threads.
        self.X, self.threads, planes = X, self.threads if gram else 1, len(self.planes)
        self.start = starting_from(np.zeros((planes, count)), np.zeros(planes), self.planes, average=False, l1=False)
        groups = threads.groups(self.recipe, planes, self.threads)
        parts = map(self.start.part, groups)
        self.runs = [
            Run(self.recipe, part, self.seed) if gram else BlockRun(self.recipe, part, self.seed, kernel)
            for part in parts
        ]
        self._coefficients = [Coefficients(run) for run in self.runs]
        self._logs = self._start_logs(groups, trace.MAX_UPDATES) if self.arguments["trace"] else []
        self._votes = self._start_logs(groups, MAX_VOTERS) if self.arguments["keep"] == "vote" else []
        for run, listener in zip(self.runs, self._coefficients, strict=True):
            if self.arguments["keep"] == "pocket":
                self._start_pocket(run, examples, gram)
            run.listeners.append(listener)
            own = examples._replace(order=examples.order.copy())
            if isinstance(run, BlockRun):
                run.start(X, own, self.first_rows)
            else:
                self._load_run(run, gram, own)

    def _start_pocket(self, run: Run, examples: Examples, gram: Gram | None) -> None:
        def source(rows: np.ndarray) -> tuple[Gram, np.ndarray]:
            return (gram, rows) if gram else (gram_rows(self.kernel, self.X, rows, self.X), np.arange(len(rows)))

        count = self.X.shape[0]
        path = Replay(unit_rows(count), run.weights.coef, run.weights.intercept, self.recipe.settings.fit_intercept)
        most = None if gram else max(1, min(self.kernel.capacity // count, 256))
        self.pockets.append(Pocket(run, examples, source, path, 10 * count, most))
        run.listeners.append(self.pockets[-1])

    def _kept_weights(self, kept: str, resumable: bool) -> Attributes:
        attributes = self._model(kept)
        if self._logs:
            path = Replay(None, self.start.coef, self.start.intercept, self.recipe.settings.fit_intercept)
            attributes["trace_"] = trace.Trace(self._logs, self.classes, path, self._labels)
        return attributes

    def _kept_scores(self, kept: str, X: Matrix) -> np.ndarray:
        return dual_scores(self._model(kept), X)

    def _model(self, kept: str) -> Attributes:
        last, kind = joined([listener.weights for listener in self._coefficients]), self.kernel.kind
        signed, intercept = (
            self._pocket_weights() if self.pockets else last.average() if kept == "average" else last[:2]
        )
        support = np.flatnonzero(signed.any(axis=0))
        vectors, coef = np.empty((0, 0)) if kind == "precomputed" else self.X[support], None
        if kind == "linear" and kept != "vote":
            with np.errstate(over="ignore", invalid="ignore"):
                coef = np.ascontiguousarray((vectors.T @ signed[:, support].T).T, dtype=self.X.dtype)
        if not all(np.isfinite(array).all() for array in (signed, intercept, coef) if array is not None):
            raise overflow(self.X)
        voters = self._voters(support, last.planes["clock"]) if self._votes else None
        return dual_attributes(self.kernel, signed, intercept, support, vectors, coef, voters)

    def _voters(self, support: np.ndarray, clocks: np.ndarray) -> Voters:
        if not all(log.complete for log in self._votes):
            raise InputError(
                f"{argument('keep', 'vote')} holds at most {MAX_VOTERS:,} updates. Lower {argument('max_iter')}, or "
                f"use {argument('keep', 'average')}."
            )
        updates = trace.merged(self._votes)
        updates["row"] = np.searchsorted(support, updates["row"])
        return Voters(
            updates[updates["step"] != 0], clocks.copy(), self.recipe.joint, self.recipe.settings.fit_intercept
        )


def dual_attributes(
    kernel: Kernel,
    signed: np.ndarray,
    intercept: np.ndarray,
    support: np.ndarray,
    vectors: Matrix,
    coef: np.ndarray | None,
    voters: Voters | None,
) -> Attributes:
    """The attributes of the model whose α_i y_i, over all its training rows, are `signed`."""
    public = {"alpha_": np.abs(signed[0] if len(signed) == 1 else signed), "intercept_": intercept}
    private = {"_kernel": kernel, "_signed": signed[:, support], "_coef": coef, "_voters": voters}
    return public | private | {"support_": support, "support_vectors_": vectors}


def dual_scores(attributes: Attributes, X: Matrix) -> np.ndarray:
    kernel, coef, intercept = attributes["_kernel"], attributes["_coef"], attributes["intercept_"]
    if coef is not None:
        return linear_scores(X, coef.astype(np.float64, copy=False), intercept)
    check_finite(X)
    references = attributes["support_" if kernel.kind == "precomputed" else "support_vectors_"]
    if attributes["_voters"]:
        return vote(attributes["_voters"], kernel, X, references)
    return kernel.combine(X, references, attributes["_signed"]) + intercept


def _gamma(arguments: Arguments, X: Matrix) -> float:
    if not isinstance(arguments["gamma"], str):
        return float(arguments["gamma"])
    if arguments["gamma"] == "auto" or arguments["kernel"] not in ("poly", "rbf"):
        return float(1 / X.shape[1])
    with np.errstate(over="ignore", invalid="ignore"):
        spread = variance(X)
    if not np.isfinite(spread):
        raise overflow(X)
    return float(1 / (X.shape[1] * spread)) if spread else 1.0
