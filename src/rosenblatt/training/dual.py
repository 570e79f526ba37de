"""The dual form (algorithm 2.2 of the book): w = Σ α_i y_i x_i, so training needs only inner products of rows.

The rules run on `rows.Gram`, which keeps every row's score up to date. α follows from where the updates fell.
"""

import numpy as np

from rosenblatt.compiled import compiled
from rosenblatt.training.keeping.weights import Weights
from rosenblatt.training.kernels import Kernel
from rosenblatt.training.ops.generator import shuffle
from rosenblatt.training.ops.rows import Gram, Matrix
from rosenblatt.training.random_rule import Random
from rosenblatt.training.run import Recipe, Run
from rosenblatt.training.state import NO_LIMIT, NO_RIVAL, Examples

_BLOCK = 512


def signed_steps(updates: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The plane, row, step and time of each change to α_i y_i. A joint update makes two."""
    lowered = updates[updates["rival"] != NO_RIVAL]
    return (
        np.r_[updates["plane"], lowered["rival"]],
        np.r_[updates["row"], lowered["row"]],
        np.r_[updates["step"], -lowered["step"]],
        np.r_[updates["time"], lowered["time"]],
    )


class Coefficients:
    """Listens to a run, and holds its α_i y_i as `weights`."""

    def __init__(self, run: Run) -> None:
        shape = run.weights.coef.shape
        self.weights = run.weights._replace(coef=np.zeros(shape), lag=np.zeros(shape))

    def __call__(self, updates: np.ndarray) -> None:
        planes, rows, steps, times = signed_steps(updates)
        np.add.at(self.weights.coef, (planes, rows), steps)
        np.add.at(self.weights.lag, (planes, rows), times * steps)


def gram_rows(kernel: Kernel, X: Matrix, rows: np.ndarray, among: Matrix) -> Gram:
    """For each of these training rows, what a step of 1 on it adds to the scores of the rows `among`."""
    return Gram(kernel.matrix(among, kernel.references(X, rows), order="F").T)


class BlockRun(Run):
    """A dual run for a Gram matrix too large to hold.

    Updates wait in `_pending`, and reach all the scores in one matrix product when these are next needed. An online
    epoch goes block by block: a block's scores take in what is pending, then the rule runs on the block's own small
    Gram matrix.
    """

    def __init__(self, recipe: Recipe, weights: Weights, seed: int, kernel: Kernel) -> None:
        self._shuffles = recipe.settings.shuffle
        super().__init__(recipe._replace(settings=recipe.settings._replace(shuffle=False)), weights, seed)
        self._kernel, self._pending = kernel, np.zeros(weights.coef.shape)
        self._block: np.ndarray | None = None
        self._online = not (recipe.random or recipe.settings.batch)
        self.epoch_by_epoch = True

    def start(self, X: Matrix, examples: Examples, first_rows: np.ndarray) -> None:
        """The first epoch opens with a visit to each of the `first_rows`."""
        self._rows, self._all, self._first_rows = X, examples, first_rows
        self.load(Gram(np.empty((X.shape[0], 0))), examples)  # An update changes no score here.
        self.model = self.model._replace(scoring=self.model.weights)
        if isinstance(self.rule, Random):
            self.rule = self.rule._replace(effort=NO_LIMIT)

    @property
    def epochs_done(self) -> float:
        return float(self.at["epoch"] + self.at["rows"] / len(self._all.order))

    def advance(self) -> None:
        if self.recipe.random or self.at["rows"] == 0:
            self.weights.coef[...] += self._pending_scores(self._rows)
            self._pending[...] = 0
        if self._online:
            self._train_next_block()
        else:
            super().advance()

    def tell(self, updates: np.ndarray) -> None:
        if self._block is not None:
            updates["row"] = self._block[updates["row"]]
        planes, rows, steps, _ = signed_steps(updates)
        np.add.at(self._pending, (planes, rows), steps)
        super().tell(updates)

    def _train_next_block(self) -> None:
        labels, weights, order = self._all
        if self.at["epoch"] == 0 and len(self._first_rows):
            order = np.r_[self._first_rows, order]
        start = int(self.at["rows"])
        stop = min(len(order), start + max(1, min(_BLOCK, int(self._kernel.capacity**0.5))))
        if self._shuffles:
            _shuffle(order, start, stop, self.cursor)
        block = self._block = order[start:stop]
        X = self._rows[block]
        scores = np.ascontiguousarray(self.weights.coef[:, block] + self._pending_scores(X))
        self.model = self.model._replace(weights=scores, scoring=scores)
        examples = Examples(
            labels[block], weights[block] if len(weights) else weights, np.arange(len(block), dtype="i4")
        )
        self.train_block(gram_rows(self._kernel, self._rows, block, X), examples)
        if stop == len(order):
            self.end_epoch()

    def _pending_scores(self, X: Matrix) -> np.ndarray:
        rows = np.flatnonzero(self._pending.any(axis=0))
        scores = np.zeros((len(self._pending), X.shape[0]))
        for piece in np.array_split(rows, len(rows) // 4096 + 1) if len(rows) else ():
            scores += self._kernel.combine(X, self._kernel.references(self._rows, piece), self._pending[:, piece]).T
        return scores


@compiled
def _shuffle(order: np.ndarray, start: int, stop: int, cursor: np.ndarray) -> None:
    shuffle(order, start, stop, cursor[0])
