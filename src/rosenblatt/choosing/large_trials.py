"""The one trial of rows that are never all at hand, since they lie on disk or on a cluster.

They come in windows: the features of some rows, and vectors of their labels, weights, places and keys.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rosenblatt.choosing import splits
from rosenblatt.choosing.rows import Totals
from rosenblatt.choosing.trials import SAMPLE_ROWS, Trainer, Trial, Trials, row_weights
from rosenblatt.choosing.windows import Window
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.joining import joined
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.reading.dataset import Places
from rosenblatt.training.state import EVEN_WEIGHTS

_LINE_BITS = 40


class PlaceNumbers:
    """The place of a row as one number: its file, then its line."""

    def __init__(self, files: Iterable[str] = ()) -> None:
        self._files = {file: number for number, file in enumerate(files)}

    def of(self, places: Places) -> np.ndarray:
        files = np.array([self._files.setdefault(file, len(self._files)) for file in places.files], np.int64)
        return (files[places.codes] << _LINE_BITS) + places.lines

    def places(self, numbers: np.ndarray) -> Places:
        return Places(list(self._files), *np.divmod(numbers, 2**_LINE_BITS))


def window_of(block: Block, **more: np.ndarray | None) -> Window:
    by_row = {"labels": block.labels, **more, "weights": block.weights if len(block.weights) else None}
    return block.X, {name: vector for name, vector in by_row.items() if vector is not None}


def block_of(window: Window) -> Block:
    return Block(window[0], window[1]["labels"], window[1].get("weights", EVEN_WEIGHTS))


def some_times(window: Window) -> list[np.ndarray]:
    """Enough of them to tell where the latest begin, if the rows have times."""
    times = window[1].get("times")
    return [] if times is None else [times[:: 1 + len(times) // 1000].copy()]


class Gathered(NamedTuple):
    """What a trial needs at hand of some windows. Those of several add up, and stay bounded."""

    statistics: RowStatistics  # of the rows that it trains on
    sample: Block  # some of those
    held: Block
    by_row: dict[str, np.ndarray]  # of the held rows

    def plus(self, other: "Gathered") -> "Gathered":
        by_row = {name: np.r_[vector, other.by_row[name]] for name, vector in self.by_row.items()}
        sample, held = joined(self.sample, other.sample), joined(self.held, other.held)
        return Gathered(self.statistics.plus(other.statistics), sample, held, by_row)

    @property
    def has_both_sides(self) -> bool:
        return bool(len(self.held.labels) and self.statistics.rows)

    def trials(self, trainer: Trainer) -> Trials:
        order = np.argsort(self.by_row["places"], kind="stable")
        places, groups = (self.by_row[name][order] if name in self.by_row else None for name in ("places", "groups"))
        assert places is not None
        return Trials([Trial(trainer, self.held.only(order), places, self.sample.X, groups)])


@dataclass(frozen=True)
class LargeSplit:
    """Which rows the trial leaves out, and which of those it scores. A hash of the group or place decides."""

    count: int  # of all the rows
    share: float  # of them, in a fold
    most: float  # rows to score
    first_time: float | None  # of those left out, if the rows have times
    seed: int

    @classmethod
    def of(cls, totals: Totals, at_hand: float, times: Sequence[np.ndarray], seed: int) -> "LargeSplit | None":
        """`at_hand` rows fit in memory. None if the rows have times, but no later ones."""
        share = 1 / splits.fold_count(totals.counts)
        first_time = splits.start_of_latest(np.concatenate(times), share) if times else None
        if times and first_time is None:
            return None
        return cls(max(totals.rows, 1), share, np.clip(splits.ENOUGH_ROWS, at_hand / 4, at_hand), first_time, seed)

    def training(self, window: Window) -> Block:
        """The window's rows, with no weight on those that are left out."""
        return self._parted(window)[0]

    def gather(self, classes: np.ndarray, arguments: Arguments, window: Window) -> Gathered:
        kept, scored = self._parted(window)
        sample = kept.only(np.flatnonzero(kept.weights)[:: 1 + self.count // SAMPLE_ROWS])
        by_row = {name: vector[scored] for name, vector in window[1].items()}
        return Gathered(RowStatistics.of(kept, classes, arguments), sample, block_of(window).only(scored), by_row)

    def _parted(self, window: Window) -> tuple[Block, np.ndarray]:
        block, by_row = block_of(window), window[1]
        keys = by_row.get("groups", by_row["places"]).view(np.uint64)
        draws = pd.util.hash_array(keys + np.uint64(self.seed + 1 << 20))
        if self.first_time is None:
            scored = left_out = draws < min(self.share, self.most / self.count) * 2.0**64
        else:
            left_out = by_row["times"] >= self.first_time
            scored = left_out & (draws <= self.most / (self.share * self.count) * 2.0**64)
        return block._replace(weights=row_weights(block) * ~left_out), scored & (row_weights(block) > 0)
