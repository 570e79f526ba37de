"""Getting partitions ready to train on: without the empty ones, alike in their classes, and spread over the workers.

A partition is a window: the features of its rows, and vectors that go with them, such as the labels.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from rosenblatt.choosing.large_trials import block_of
from rosenblatt.choosing.windows import Window
from rosenblatt.distributed import cluster
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.joining import joined
from rosenblatt.fitting.statistics import RowStatistics

_UNLIKE = 0.1  # A partition is unlike the whole if a class's share of it is off by this much of that share.
_GROUP = 16  # How many partitions exchange rows. The number of tasks grows with its square.


class Partitions(NamedTuple):
    client: cluster.Client
    futures: list[cluster.Future]
    classes: np.ndarray

    def each(self, task: Callable[[Window], Any]) -> list[Any]:
        """What `task(window)` gives for each."""
        return self.client.gather([cluster.submit(self.client, task, future) for future in self.futures])

    def statistics(self, arguments: Arguments) -> list[RowStatistics]:
        return self.each(partial(_statistics, self.classes, arguments))


def prepared(given: Partitions, arguments: Arguments) -> tuple[Partitions, RowStatistics]:
    """The partitions to train on, and their statistics."""
    client, parts = given.client, given.statistics(arguments)
    statistics = reduce(RowStatistics.plus, parts)
    statistics.require_rows()
    futures = [future for future, part in zip(given.futures, parts, strict=True) if part.counts.any()]
    counts = np.array([part.counts for part in parts if part.counts.any()])
    expected = np.outer(counts.sum(axis=1), statistics.counts / statistics.counts.sum())
    unlike = (abs(counts - expected) > _UNLIKE * expected).any()
    shares = _exchanged(client, futures) if unlike else [[future] for future in futures]
    join = partial(joined_windows, dtype=statistics.dtype, as_sparse=statistics.sparse_values > 0)
    return given._replace(futures=cluster.spread(client, [(join, *share) for share in shares])), statistics


def joined_windows(*windows: Window, dtype: DTypeLike = np.float64, as_sparse: bool = False) -> Window:
    X = joined(*map(block_of, windows), dtype=dtype, as_sparse=as_sparse).X
    return X, {name: np.concatenate([by_row[name] for _, by_row in windows]) for name in windows[0][1]}


def _statistics(classes: np.ndarray, arguments: Arguments, window: Window) -> RowStatistics:
    return RowStatistics.of(block_of(window), classes, arguments)


def _exchanged(client: cluster.Client, futures: Sequence[cluster.Future]) -> list[list[cluster.Future]]:
    """Share the rows out evenly, since partitions of one class learn nothing however often they are mixed.

    The partitions of one group come from all along the data, so each new one is a fair sample even if that is sorted.
    """
    groups = -(-len(futures) // _GROUP)
    return [
        [
            cluster.submit(client, partial(_rows_of, slice((place + turn) % len(group), None, len(group))), future)
            for turn, future in enumerate(group)
        ]
        for group in (futures[first::groups] for first in range(groups))
        for place in range(len(group))
    ]


def _rows_of(rows: slice, window: Window) -> Window:
    return window[0][rows].copy(), {name: vector[rows].copy() for name, vector in window[1].items()}
