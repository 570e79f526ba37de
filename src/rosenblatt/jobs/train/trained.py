"""What every way of training gives: the model, and what was measured of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rosenblatt.choosing.finishing import Chosen
from rosenblatt.choosing.repeats import fingerprints
from rosenblatt.choosing.selection import Figure, Tried
from rosenblatt.choosing.trials import row_weights
from rosenblatt.fitting.statistics import Block
from rosenblatt.model.clouds import clouds_of
from rosenblatt.model.model import Model
from rosenblatt.reading.dataset import Dataset, Places
from rosenblatt.training.progress import stage

if TYPE_CHECKING:
    from rosenblatt.model.learning.lesson import Gained
    from rosenblatt.model.learning.unseen import Unseen

_MOST_SCORES = 2**22  # at a time
_MOST_FINGERPRINTS = 2**21


class Tally(NamedTuple):
    """Of the training rows, for each class."""

    rows: np.ndarray
    weight: np.ndarray
    right: np.ndarray  # the weight of those that are predicted
    named: np.ndarray  # the weight of all rows that are given this class

    @classmethod
    def of(cls, block: Block, model: Model) -> "Tally":
        size, weights, count = len(model.classes), row_weights(block), len(block.labels)
        step = _MOST_SCORES // size
        parts = [block.X] if count <= step else (block.X[start : start + step] for start in range(0, count, step))
        predicted = np.concatenate([model.decisions(model.scores_of(part)) for part in parts])
        right = weights * (predicted == block.labels)
        sums = ((block.labels, None), (block.labels, weights), (predicted, right), (predicted, weights))
        return cls(*(np.bincount(classes, amounts, size) for classes, amounts in sums))

    @classmethod
    def total(cls, *tallies: "Tally") -> "Tally":
        return cls(*(np.sum(parts, axis=0) for parts in zip(*tallies, strict=True)))

    @property
    def is_weighted(self) -> bool:
        return not np.array_equal(self.rows, self.weight)

    @property
    def accuracy(self) -> float:
        return float(self.right.sum() / self.weight.sum())

    @property
    def shares(self) -> np.ndarray:
        return self.weight / self.weight.sum()

    @property
    def baseline(self) -> float:
        return float(self.shares.max())


@dataclass
class Trained:
    model: Model
    tally: Tally
    description: list[str]  # how the files were read
    dataset: Dataset | None = None  # The rows and their features, where they were held in memory.
    block: Block | None = None
    sample: Dataset | None = None  # The rows, or a part of them.
    figures: list[Figure] = field(default_factory=list)  # of held-out rows; the first leads
    places: Callable[[np.ndarray], Places] | None = None  # of the rows of that first figure
    chose_epochs: bool = False
    tried: list[Tried] = field(default_factory=list)
    unseen: "Unseen | None" = None  # after resuming
    gained: "Gained | None" = None
    remarks: list[str] = field(default_factory=list)  # on the way of training, such as a cluster's partitions
    fingerprints: np.ndarray | None = None  # of the rows, by which copies among test rows are known

    @classmethod
    def surveyed(
        cls, model: Model, blocks: Callable[[], Iterable[Block]], description: list[str], tested: bool = False
    ) -> "Trained":
        """Go over the training rows with the finished model, for its tally and the importance of its columns."""
        stage("Scoring")
        if model.is_linear:
            model = model.with_attributes(importance_=model.importance(block.X for block in blocks()))
            model = model.with_attributes(**clouds_of(model.parts, blocks()))
        trained = cls(model, reduce(Tally.total, (Tally.of(block, model) for block in blocks())), description)
        if tested:
            found = np.zeros(0, np.int64)
            for block in blocks():
                found = np.r_[found, fingerprints(block.X)]
                if len(found) >= _MOST_FINGERPRINTS:
                    break
            trained.fingerprints = found
        return trained

    def note(self, chosen: Chosen, places: Callable[[np.ndarray], Places] | None) -> "Trained":
        self.figures, self.places = chosen.figures, places
        self.chose_epochs, self.tried = chosen.chose_epochs, chosen.tried
        return self

    def forget_rows(self, but_features: bool) -> None:
        """A result may be kept or pickled, and the user's rows must not go with it."""
        self.dataset = self.sample = self.places = self.fingerprints = None
        if not but_features:
            self.block = None
