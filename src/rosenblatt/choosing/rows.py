"""Encoded training rows, and all that choosing needs of them wherever they lie."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from rosenblatt.choosing import splits
from rosenblatt.choosing.trials import Trainer, Trials
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block
from rosenblatt.training.ops.measures import sum_of_squares

_MOST_WEIGHTS = 2**23  # of all the trials of a candidate, unless one alone has more


class Totals(NamedTuple):
    """Of the rows that have any weight. Those of several blocks add up."""

    counts: np.ndarray  # the rows of each class
    weights: np.ndarray  # their weight
    squares: float  # the sum of x · x
    values: int  # how many are stored

    @classmethod
    def of(cls, block: Block, n_classes: int) -> "Totals":
        rows = block.examples(None).order
        counts = np.bincount(block.labels[rows], minlength=n_classes)
        weights = np.bincount(block.labels, block.weights, n_classes) if len(block.weights) else counts.astype(float)
        return cls(counts, weights, sum_of_squares(block.X, rows), block.X.size)

    def plus(self, other: "Totals") -> "Totals":
        return Totals._make(own + added for own, added in zip(self, other, strict=True))  # type: ignore[operator]

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def shares(self) -> np.ndarray:
        return self.weights / (self.weights.sum() or 1.0)

    def work(self, dual: bool = False) -> float:
        """About how many multiplications an epoch takes. In dual form, a tenth of the rows touch all the others."""
        rows, classes = max(self.rows, 1), len(self.counts)
        length = self.values / rows + 30
        return rows * (rows / 10 * (length + classes) if dual else length * (1 if classes == 2 else classes))


class Rows(Protocol):
    """In memory, on disk or on a cluster."""

    @property
    def classes(self) -> np.ndarray: ...

    @property
    def totals(self) -> Totals: ...

    @property
    def trains_side_by_side(self) -> bool:
        """Whether two of their fits may run at once."""

    def trainer(self, arguments: Arguments, start: Start) -> Trainer:
        """A fit on all of them."""

    def trials(self, arguments: Arguments, start: Start, seed: int) -> Trials | None:
        """Fits that hold out the latest rows if they have times, and else some drawn at random. None if none can be."""


@dataclass(frozen=True)
class RowsInMemory:
    block: Block
    classes: np.ndarray
    keys: splits.Keys = splits.NO_KEYS
    trains_side_by_side = True

    @cached_property
    def totals(self) -> Totals:
        return Totals.of(self.block, len(self.classes))

    @property
    def weighed(self) -> np.ndarray:
        """The positions of those that have any weight."""
        return self.block.examples(None).order

    def only(self, rows: np.ndarray) -> "RowsInMemory":
        return RowsInMemory(self.block.only(rows), self.classes, self.keys.only(rows))

    def trainer(self, arguments: Arguments, start: Start) -> Trainer:
        return Trainer.in_memory(arguments, self.block, self.classes, start)

    def trials(self, arguments: Arguments, start: Start, seed: int) -> Trials | None:
        return self.trials_of(self.keys.folds(self.block.labels, self.weighed, seed), arguments, start)

    def trials_of(self, folds: list[np.ndarray], arguments: Arguments, start: Start) -> Trials | None:
        planes = 1 if len(self.classes) == 2 else len(self.classes)
        folds = folds[: max(1, _MOST_WEIGHTS // (planes * self.block.X.shape[1]))]
        return Trials.of(arguments, self.block, self.classes, start, folds, self.keys.groups) if folds else None
