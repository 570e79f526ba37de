"""Encoded training rows on the workers, as choosing needs them."""

from functools import partial, reduce

import numpy as np

from rosenblatt.choosing import splits
from rosenblatt.choosing.large_trials import Gathered, LargeSplit, block_of, some_times
from rosenblatt.choosing.rows import Totals
from rosenblatt.choosing.trials import Trainer, Trials, silent
from rosenblatt.choosing.windows import Window
from rosenblatt.distributed import mixing
from rosenblatt.distributed.partitions import Partitions
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import RowStatistics
from rosenblatt.labels import positive_classes

_SCHEDULING = 10_000_000  # An epoch's messages take as long as this many multiplications, at the least.


class RowsOnCluster:
    trains_side_by_side = False  # Each fit keeps all the workers busy.

    def __init__(self, partitions: Partitions) -> None:
        self.partitions, self.classes = partitions, partitions.classes
        totals = reduce(Totals.plus, partitions.each(partial(_totals, len(self.classes))))
        self.totals = totals._replace(values=totals.values + _SCHEDULING // len(positive_classes(len(self.classes))))

    def trainer(self, arguments: Arguments, start: Start) -> Trainer:
        statistics = reduce(RowStatistics.plus, self.partitions.statistics(arguments))
        return mixing.trainer(self.partitions, arguments, statistics, start)

    def trials(self, arguments: Arguments, start: Start, seed: int) -> Trials | None:
        """One trial. A bounded sample of the rows that it leaves out comes to the client, to be scored there."""
        times: list[np.ndarray] = [each for some in self.partitions.each(some_times) for each in some]
        at_hand = max(splits.ENOUGH_ROWS, self.totals.rows / len(self.partitions.futures))
        if (split := LargeSplit.of(self.totals, at_hand, times, seed)) is None:
            return None
        found = reduce(Gathered.plus, self.partitions.each(partial(split.gather, self.classes, arguments)))
        if not found.has_both_sides:
            return None
        return found.trials(mixing.trainer(self.partitions, silent(arguments), found.statistics, start, split.training))


def _totals(n_classes: int, window: Window) -> Totals:
    return Totals.of(block_of(window), n_classes)
