"""Training rows in the scratch cache, with what is known of each: its label, weight, place and keys."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from rosenblatt.choosing import splits
from rosenblatt.choosing.large_trials import Gathered, LargeSplit, PlaceNumbers, block_of, some_times, window_of
from rosenblatt.choosing.rows import Totals
from rosenblatt.choosing.trials import Trainer, Trials, silent
from rosenblatt.choosing.windows import Windows
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.primal_fit import PrimalFit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.reading.dataset import Places


class RowsOnDisk:
    trains_side_by_side = False  # Each window overwrites the one before.

    def __init__(self, windows: Windows, classes: np.ndarray) -> None:
        self.windows, self.classes = windows, classes
        self.totals = Totals(np.zeros(len(classes), np.int64), np.zeros(len(classes)), 0.0, 0)
        self._places = PlaceNumbers()
        self._times: list[np.ndarray] = []  # a few of each block

    def add(self, block: Block, places: Places, keys: splits.Keys = splits.NO_KEYS) -> None:
        window = window_of(block, places=self._places.of(places), **keys._asdict())
        self._times += some_times(window)
        self.windows.add(block.X, **window[1])
        self.totals = self.totals.plus(Totals.of(block, len(self.classes)))

    def places(self, held: np.ndarray) -> Places:
        """Of the rows that a trial held out."""
        return self._places.places(held)

    def blocks(self, mixer: np.random.Generator | None = None) -> Iterator[Block]:
        return map(block_of, self.windows.read(mixer))

    def trainer(self, arguments: Arguments, start: Start) -> Trainer:
        if len(self.windows) == 1:
            whole = next(self.blocks())  # It is copied, since a trial may read the window again.
            return Trainer.in_memory(arguments, whole.only(np.arange(len(whole.labels))), self.classes, start)
        statistics = reduce(
            RowStatistics.plus, (RowStatistics.of(each, self.classes, arguments) for each in self.blocks())
        )
        statistics.require_rows()
        fit = PrimalFit(arguments, self.classes, statistics, start)
        return Trainer(fit, partial(fit.train_blocks, self.blocks))

    def trials(self, arguments: Arguments, start: Start, seed: int) -> Trials | None:
        """One trial, which scores a bounded sample of the rows that it leaves out."""
        split = LargeSplit.of(self.totals, max(self.totals.rows, 1) / len(self.windows), self._times, seed)
        if split is None:
            return None
        found = reduce(Gathered.plus, (split.gather(self.classes, arguments, each) for each in self.windows.read()))
        if not found.has_both_sides:
            return None
        fit = PrimalFit(silent(arguments), self.classes, found.statistics, start)
        train = partial(fit.train_blocks, lambda mixer: map(split.training, self.windows.read(mixer)))
        return found.trials(Trainer(fit, train))
