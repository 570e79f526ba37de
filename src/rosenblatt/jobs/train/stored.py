"""Training rows in the scratch cache, with what is known of each: its label, weight, place and group."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np
import pandas as pd

from rosenblatt.choosing import splits as folds
from rosenblatt.choosing.trials import SAMPLE_ROWS, Trainer, Trial, silent
from rosenblatt.estimators import fitted
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.joining import joined
from rosenblatt.fitting.primal_fit import PrimalFit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.jobs.train.choosing import Problem
from rosenblatt.jobs.train.windows import Window, Windows
from rosenblatt.reading.dataset import Dataset, Places
from rosenblatt.training.progress import stage
from rosenblatt.training.state import EVEN_WEIGHTS

_LINE_BITS = 40  # A place is one number: its file, then its line.


class Stored:
    def __init__(self, windows: Windows, classes: np.ndarray, estimator: Perceptron) -> None:
        self.windows, self.classes, self._arguments = windows, classes, estimator.get_params()
        self.rows = self.values = self._weighed = 0
        self._weight = 0.0
        self._files: dict[str, int] = {}
        self._statistics: RowStatistics | None = None

    def add(self, rows: Dataset, block: Block) -> None:
        files = np.array([self._files.setdefault(file, len(self._files)) for file in rows.places.files], np.int64)
        by_row = {"labels": block.labels, "places": (files[rows.places.codes] << _LINE_BITS) + rows.lines}
        if len(block.weights):
            by_row["weights"] = block.weights
            self._weight += block.weights.sum()
            self._weighed += int(np.count_nonzero(block.weights))
        if rows.groups is not None:
            by_row["groups"] = pd.util.hash_array(rows.groups)
        self.windows.add(block.X, **by_row)
        statistics = RowStatistics.of(block, self.classes, self._arguments)
        self._statistics = self._statistics.plus(statistics) if self._statistics else statistics
        self.rows, self.values = self.rows + len(block.labels), self.values + block.X.size

    def mean_square(self) -> float:
        assert self._statistics is not None
        return self._statistics.squares / max(self._statistics.rows, 1)

    def mean_weight(self) -> float:
        return self._weight / self._weighed if self._weighed else 1.0

    def blocks(self, mixer: np.random.Generator | None = None) -> Iterator[Block]:
        return map(_block, self.windows.read(mixer))

    def whole(self) -> tuple[Problem, Places]:
        """The rows, if they are all in one window."""
        (window,) = self.windows.read()
        return self._problem(_block(window), window[1])

    def train(self, estimator: Perceptron, start: Start) -> Perceptron:
        stage("Training")
        if len(self.windows) == 1:
            return fitted.fitted_on(estimator, next(self.blocks()), self.classes, start)
        assert self._statistics is not None
        self._statistics.require_rows()
        fit = PrimalFit(estimator.get_params(), self.classes, self._statistics, start)
        fit.train_blocks(self.blocks)
        return fitted.with_attributes(estimator, fit.attributes())

    def trial(self, estimator: Perceptron, start: Start, seed: int) -> tuple[Trial, Problem, Places] | None:
        """A trial that holds out a bounded sample, and that sample. None if it would hold no row, or every row.

        Whether a row is held depends on a hash of its group, or else of its place, so every pass can tell.
        """
        in_window = self.rows / len(self.windows)
        most = np.clip(folds.ENOUGH_ROWS, in_window / 4, in_window).clip(max=folds.MOST_ROWS)
        limit = int(min(1 / folds.FOLDS, most / self.rows) * 2**64)

        def split(window: Window) -> tuple[Block, np.ndarray]:
            block, keys = _block(window), window[1].get("groups", window[1]["places"]).view(np.uint64)
            weights = block.weights if len(block.weights) else np.ones(len(keys))
            held = (pd.util.hash_array(keys + np.uint64(seed + 1 << 20)) < limit) & (weights > 0)
            return block._replace(weights=weights * ~held), held

        totals: list[RowStatistics] = []
        held: list[Block] = []
        sample: list[Block] = []
        facts: dict[str, np.ndarray] = {}
        for window in self.windows.read():  # Each list keeps one item, so that memory does not grow with the windows.
            kept, chosen = split(window)
            totals = [reduce(RowStatistics.plus, totals, RowStatistics.of(kept, self.classes, self._arguments))]
            held = [joined(*held, _block(window).only(chosen))]
            sample = [joined(*sample, kept.only(np.flatnonzero(kept.weights)[:: 1 + self.rows // SAMPLE_ROWS]))]
            facts = {name: np.r_[facts.get(name, vector[:0]), vector[chosen]] for name, vector in window[1].items()}
        (block,), (total,) = held, totals
        if not (len(block.labels) and total.rows):
            return None
        fit = PrimalFit(silent(estimator.get_params()), self.classes, total, start)
        train = partial(fit.train_blocks, lambda mixer: (split(window)[0] for window in self.windows.read(mixer)))
        return Trial(Trainer(fit, train), block, np.arange(len(block.labels)), sample[0].X), *self._problem(
            block, facts
        )

    def _problem(self, block: Block, by_row: dict[str, np.ndarray]) -> tuple[Problem, Places]:
        groups = pd.factorize(by_row["groups"])[0] if "groups" in by_row else None
        places = Places(list(self._files), *np.divmod(by_row["places"], 2**_LINE_BITS))
        return Problem(block, self.classes, groups), places


def _block(window: Window) -> Block:
    return Block(window[0], window[1]["labels"], window[1].get("weights", EVEN_WEIGHTS))
