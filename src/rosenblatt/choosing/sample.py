"""The raw rows that choices are made on: all the training rows, or a bounded part of many."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt import labels
from rosenblatt.choosing.rows import RowsInMemory
from rosenblatt.choosing.splits import Keys
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.frames import CachedTable
from rosenblatt.encoding.table_statistics import TableStatistics
from rosenblatt.fitting.statistics import Block
from rosenblatt.reading.dataset import Dataset, Places
from rosenblatt.training.state import EVEN_WEIGHTS

FEWEST_ROWS, MOST_ROWS = 10_000, 50_000
_OTHERS = 1_500  # rows that are not of the commonest class
_RUN = 32  # Neighbours are drawn together, since the rows of a customer, or copies of a row, often lie together.
ENCODING_OPTIONS = ("tails", "knots", "categories", "pairs", "ignore")

Options = dict[str, Any]


class Sample:
    """The `statistics` are of all the training rows, of which there are `total`. They never saw a label.

    `plain` holds the settings in which the simplest encoding differs from those of the statistics.
    """

    def __init__(
        self,
        dataset: Dataset,
        statistics: TableStatistics,
        plain: Options,
        total: int,
        table: CachedTable | None = None,
    ) -> None:
        self.dataset, self.statistics, self.total = dataset, statistics, total
        self.table = CachedTable(dataset.X) if table is None else table
        self.classes = labels.as_array(dataset.schema.classes)
        self.labels = labels.class_numbers(dataset.y, self.classes)
        self._plain = plain
        self._encoded: dict[str, Block] = {}

    @property
    def is_all(self) -> bool:
        return len(self.labels) == self.total

    @property
    def share(self) -> float:
        return len(self.labels) / self.total

    def encoding(self, options: Options) -> Encoding:
        changes = self._plain | _of_encoding(options)
        if changes.get("tails") == "none":
            changes["tails"] = False
        if "ignore" in changes:
            changes["ignore"] = [*(self.statistics.settings.ignore or ()), *changes["ignore"]]
        return self.statistics.encoding(**changes)

    def rows(self, options: Options, keys: Keys) -> RowsInMemory:
        """As a candidate with these options encodes them."""
        if (name := repr(_of_encoding(options))) not in self._encoded:
            encoding = self.encoding(options)
            features = encoding.features(self.table, quiet=True)
            self._encoded[name] = Block(features, self.labels, weights_of(self.dataset))
        return RowsInMemory(self._encoded[name], self.classes, keys)

    def forget(self, but: Options) -> None:
        """Let go of the features of the other candidates."""
        self._encoded = {name: block for name, block in self._encoded.items() if name == repr(_of_encoding(but))}


def _of_encoding(options: Options) -> Options:
    return {name: options[name] for name in ENCODING_OPTIONS if name in options}


def class_counts(rows: Dataset) -> np.ndarray:
    """Of the rows that have any weight."""
    classes = labels.as_array(rows.schema.classes)
    numbers = labels.class_numbers(rows.y, classes)
    return np.bincount(numbers if rows.weights is None else numbers[rows.weights > 0], minlength=len(classes))


def share_for(counts: np.ndarray, tune: bool = False) -> float:
    """Which share of the rows to choose on, if their classes have these counts."""
    total = max(int(counts.sum()), 1)
    others = 1 - counts.max() / total
    rows = min(max(MOST_ROWS if tune else FEWEST_ROWS, total / 10, _OTHERS / max(others, 1e-9)), MOST_ROWS)
    return 1.0 if 2 * rows >= total and total <= MOST_ROWS else rows / max(total, 2 * rows)


def drawn(start: int, count: int, share: float, seed: int) -> np.ndarray:
    """Which of the `count` rows from the position `start` on are in a sample of this share of all the rows."""
    runs = np.arange(start, start + count) // _RUN
    # Multiples of the golden ratio spread evenly over every stretch of the file, and fall in with no period of it.
    return np.flatnonzero((runs + seed) * 0.6180339887498949 % 1 < share)


def joined(parts: Sequence[Dataset]) -> Dataset:
    """Blocks of one reading as one."""
    if len(parts) == 1:
        return parts[0]
    tables = [part.X for part in parts]
    by_row: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("y", "weights", "groups", "times")
        if getattr(parts[0], name) is not None
    }
    X = sparse.vstack(tables, format="csr") if sparse.issparse(tables[0]) else pd.concat(tables)
    return replace(parts[0], X=X, places=Places.joined([part.places for part in parts]), **by_row)


def weights_of(rows: Dataset) -> np.ndarray:
    return EVEN_WEIGHTS if rows.weights is None else np.array(rows.weights, np.float64)


def encoded(rows: Dataset, encoding: Encoding, classes: np.ndarray) -> Block:
    """Training rows as features and class numbers, without the notices that were given once for all the blocks."""
    return Block(encoding.features(rows.X, quiet=True), labels.class_numbers(rows.y, classes), weights_of(rows))
