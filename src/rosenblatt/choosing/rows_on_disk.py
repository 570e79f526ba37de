"""Training rows in the scratch cache, with what is known of each: its label, weight, place and keys."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np
import pandas as pd

from rosenblatt.choosing import splits
from rosenblatt.choosing.rows import Totals
from rosenblatt.choosing.trials import SAMPLE_ROWS, Trainer, Trial, Trials, row_weights, silent
from rosenblatt.choosing.windows import Window, Windows
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.joining import joined
from rosenblatt.fitting.primal_fit import PrimalFit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.reading.dataset import Places
from rosenblatt.training.state import EVEN_WEIGHTS

_LINE_BITS = 40  # A place is one number: its file, then its line.


class RowsOnDisk:
    trains_side_by_side = False  # Each window overwrites the one before.

    def __init__(self, windows: Windows, classes: np.ndarray) -> None:
        self.windows, self.classes = windows, classes
        self.totals = Totals(np.zeros(len(classes), np.int64), np.zeros(len(classes)), 0.0, 0)
        self._files: dict[str, int] = {}
        self._times: list[np.ndarray] = []  # a few of each block

    def add(self, block: Block, places: Places, keys: splits.Keys = splits.NO_KEYS) -> None:
        files = np.array([self._files.setdefault(file, len(self._files)) for file in places.files], np.int64)
        by_row = {"labels": block.labels, "places": (files[places.codes] << _LINE_BITS) + places.lines}
        by_row |= {name: vector for name, vector in keys._asdict().items() if vector is not None}
        if len(block.weights):
            by_row["weights"] = block.weights
        if keys.times is not None:
            self._times.append(keys.times[:: 1 + len(keys.times) // 1000].copy())
        self.windows.add(block.X, **by_row)
        self.totals = self.totals.plus(Totals.of(block, len(self.classes)))

    def places(self, held: np.ndarray) -> Places:
        """Of the rows that a trial held out."""
        return Places(list(self._files), *np.divmod(held, 2**_LINE_BITS))

    def blocks(self, mixer: np.random.Generator | None = None) -> Iterator[Block]:
        return map(_block, self.windows.read(mixer))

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
        count = max(self.totals.rows, 1)
        in_window = count / len(self.windows)
        share = 1 / splits.fold_count(self.totals.counts)
        most = np.clip(splits.ENOUGH_ROWS, in_window / 4, in_window)
        first_time = splits.start_of_latest(np.concatenate(self._times), share) if self._times else None
        if self._times and first_time is None:
            return None

        def split(window: Window) -> tuple[Block, np.ndarray]:
            """The rows to train on, and which are scored. A hash of the group or place decides in every pass."""
            block, by_row = _block(window), window[1]
            draws = pd.util.hash_array(
                by_row.get("groups", by_row["places"]).view(np.uint64) + np.uint64(seed + 1 << 20)
            )
            if first_time is None:
                scored = left_out = draws < min(share, most / count) * 2.0**64
            else:
                left_out = by_row["times"] >= first_time
                scored = left_out & (draws <= most / (share * count) * 2.0**64)
            return block._replace(weights=row_weights(block) * ~left_out), scored & (row_weights(block) > 0)

        totals: list[RowStatistics] = []
        held: list[Block] = []
        sample: list[Block] = []
        facts: dict[str, np.ndarray] = {}
        for window in self.windows.read():  # Each list keeps one item, so that memory does not grow with the windows.
            kept, scored = split(window)
            totals = [reduce(RowStatistics.plus, totals, RowStatistics.of(kept, self.classes, arguments))]
            held = [joined(*held, _block(window).only(scored))]
            sample = [joined(*sample, kept.only(np.flatnonzero(kept.weights)[:: 1 + count // SAMPLE_ROWS]))]
            facts = {name: np.r_[facts.get(name, vector[:0]), vector[scored]] for name, vector in window[1].items()}
        if not (len(held[0].labels) and totals[0].rows):
            return None
        fit = PrimalFit(silent(arguments), self.classes, totals[0], start)
        train = partial(fit.train_blocks, lambda mixer: (split(window)[0] for window in self.windows.read(mixer)))
        return Trials([Trial(Trainer(fit, train), held[0], facts["places"], sample[0].X, facts.get("groups"))])


def _block(window: Window) -> Block:
    return Block(window[0], window[1]["labels"], window[1].get("weights", EVEN_WEIGHTS))
