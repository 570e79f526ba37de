"""A run: some planes, trained by calling the compiled step again and again, so that Ctrl-C is heard in between."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rosenblatt.training.epochs import Rule, advance
from rosenblatt.training.keeping.weights import Weights
from rosenblatt.training.ops.rows import Gram, Matrix, as_rows
from rosenblatt.training.penalty import penalised_updates
from rosenblatt.training.random_rule import random_updates
from rosenblatt.training.rules import Binary, Joint, OneAgainstRest
from rosenblatt.training.state import (
    CURSOR,
    EPOCH,
    EVEN_WEIGHTS,
    MAX_UPDATES,
    RUNNING,
    UPDATE,
    Examples,
    ModelArrays,
    Settings,
)

WORK_PER_CALL = 100_000_000  # multiplications: a tenth of a second or less
_LOG_SIZE = 65_536
_PREFETCH_BYTES = 4096
_CACHED_BYTES = 2**19  # Rows that take less stay in the cache, and need no prefetching.


class Recipe(NamedTuple):
    """Which algorithm to run."""

    settings: Settings
    random: bool = False
    joint: bool = False
    penalty: tuple[float, float] | None = None  # the factors of the L1 and the L2 term

    def rule(self, planes: int) -> Binary | OneAgainstRest | Joint:
        return (Joint if self.joint else Binary if planes == 1 else OneAgainstRest)(np.empty(planes))


class Run:
    """Trains `weights` in place.

    With all rows at hand: `load` them, and `advance` while `running`. With rows that come in blocks: `train_block` on
    each, then `end_epoch`, while `running`.
    """

    def __init__(self, recipe: Recipe, weights: Weights, seed: int) -> None:
        self.recipe, self.weights = recipe, weights
        self.listeners: list[Callable[[np.ndarray], None]] = []  # Each is given all updates, in order, in pieces.
        self.epoch_by_epoch = False
        self.cursor = np.zeros(1, CURSOR)
        self.at = self.cursor[0]
        self.at["generator"] = seed
        # The planes that keep counts and stop by themselves: with the joint rule, the first does so for all.
        self.counters = weights.planes[:1] if recipe.joint else weights.planes
        self.counters["status"] = np.where(self.counters["updates"] < recipe.settings.max_updates, RUNNING, MAX_UPDATES)
        self._history = np.zeros((min(recipe.settings.max_epochs, 1024), len(self.counters)), EPOCH)
        coef, intercept = weights.coef, weights.intercept
        scoring = (coef.copy("K"), intercept.copy()) if recipe.settings.batch else (coef, intercept)
        self.model = ModelArrays(coef, intercept, *scoring, weights.lag, weights.planes)
        self._log = np.empty(0, UPDATE)

    @property
    def running(self) -> bool:
        return bool((self.counters["status"] == RUNNING).any())

    @property
    def history(self) -> np.ndarray:
        """A row for each finished epoch, and a column for each of the `counters`."""
        return self._history[: self.at["epoch"]]

    @property
    def epochs_done(self) -> float:
        return float(self.at["epoch"] + self.at["rows"] / max(len(self.examples.order), 1))

    def load(self, X: Matrix, examples: Examples, last_block: bool = True) -> None:
        """Turn to these rows: a C-ordered array, a CSR matrix or a `Gram`. The order is shuffled in place."""
        recipe, planes = self.recipe, len(self.weights.planes)
        rule = recipe.rule(planes)
        self.rule: Rule = rule
        if recipe.random:
            assert not isinstance(rule, OneAgainstRest)  # Each plane draws its own rows, in a run of its own.
            self.rule = random_updates(rule, _chances(examples, self.weights.planes[0]))
            examples = examples._replace(weights=EVEN_WEIGHTS)
        elif recipe.penalty:
            self.rule = penalised_updates(
                X, self.weights.coef, self.weights.paid, *recipe.penalty, recipe.settings.rate
            )
        self.X, self.examples = X if isinstance(X, Gram) else as_rows(X), examples

        length = row_length(X)
        self._visits = max(1, WORK_PER_CALL // ((length + 30) * planes))
        if self.listeners:
            self._visits = min(self._visits, max(1, _LOG_SIZE // planes))
            self._log = np.empty(self._visits * planes, UPDATE)
        cached = 8 * length * len(examples.order) < _CACHED_BYTES
        self.at["ahead"] = 0 if cached else min(16, 1 + _PREFETCH_BYTES // (8 * length + 1))
        self.at["position"], self.at["last_block"] = 0, last_block

    def advance(self) -> None:
        """Do a bounded amount of training."""
        at = self.at
        if at["epoch"] == len(self._history):
            self._history = np.concatenate([self._history, np.zeros_like(self._history)])
        at["pause_at"] = at["epoch"] + 1 if self.epoch_by_epoch else len(self._history)
        advance(
            self.rule,
            self.X,
            self.examples,
            self.model,
            self.recipe.settings,
            self.cursor,
            self._log,
            self._history,
            self._visits,
        )
        if self.recipe.joint:
            self.weights.planes["clock"] = self.counters["clock"]
        if at["logged"]:
            self.tell(self._log[: at["logged"]])
            at["logged"] = 0

    def tell(self, updates: np.ndarray) -> None:
        for listener in self.listeners:
            listener(updates)

    def train_block(self, X: Matrix, examples: Examples) -> None:
        """Visit these rows once, as a part of the current epoch."""
        self.load(X, examples, last_block=False)
        while self.running and self.at["position"] < len(examples.order):
            Run.advance(self)

    def end_epoch(self) -> None:
        """Say that the last block was the epoch's last."""
        if self.running:
            self.at["last_block"], self.epoch_by_epoch = True, True
            Run.advance(self)


def row_length(X: Matrix) -> int:
    """The mean number of values that a row operation touches."""
    matrix = X.matrix if isinstance(X, Gram) else X
    return int(matrix.size // max(matrix.shape[0], 1))


def _chances(examples: Examples, plane: np.record) -> np.ndarray:
    """The weight of each row of the order, for this plane."""
    if not len(examples.weights):
        return EVEN_WEIGHTS
    gain = np.where(examples.labels[examples.order] == plane["label"], plane["gain"], 1.0)
    return gain * examples.weights[examples.order]
