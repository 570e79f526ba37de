"""What every kind of column can do. A plan says how one fitted column becomes features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from operator import mul
from typing import Any, ClassVar, TypeAlias

import numpy as np
from scipy import sparse

from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.reading.values import ValueRule

Features: TypeAlias = np.ndarray | sparse.csr_matrix
# Of some cells, two arrays with a row for each slot: the value that each cell has there, and which feature that is.
Slots: TypeAlias = Callable[[slice], tuple[np.ndarray, np.ndarray]]
Entries: TypeAlias = tuple[Sequence[int], Sequence[float]]  # Distinct positions in any order, and the values there.


@dataclass
class Plan:
    """A subclass's fields are its entry in the model file, so a new one needs a default that means the old way."""

    kind: ClassVar[str]
    depends_on: ClassVar[tuple[str, ...]] = ()
    """The settings that `fit` looks at."""
    column: str

    @classmethod
    def fit(cls, name: str, statistics: ColumnStatistics, settings: Settings, rule: ValueRule) -> "Plan":
        raise NotImplementedError

    @property
    def sources(self) -> Sequence[str]:
        """The two columns of a joint plan, whose `column` is only a name to show."""
        return ()

    def joined(self, first: Column, second: Column) -> Column:
        """The column that a joint plan encodes, from its sources."""
        raise NotImplementedError

    def renamed(self, names: dict[str, str]) -> "Plan":
        """The same plan for columns with other names."""
        return replace(self, column=names[self.column])

    @property
    def width(self) -> int:
        raise NotImplementedError

    @property
    def density(self) -> int:
        """How many features of a row count as other than zero, in the choice between an array and a sparse matrix."""
        return 1

    def names(self) -> list[str]:
        """The names of the features."""
        raise NotImplementedError

    def encode(self, column: Column) -> Features:
        """A row of features for each cell."""
        values, positions = self.entries(column)(slice(None))
        values = values.T.astype(np.float64, order="C")
        if self.slots == self.width:
            return values
        return from_slots(values, np.broadcast_to(positions.T, values.shape).copy(), self.width)

    def one(self, cell: object, rule: ValueRule) -> Entries:
        """The features of a single cell, or for a joint plan of a tuple of two. It gives no notice."""
        raise NotImplementedError

    def scorer(self, weights: list[float], rule: ValueRule) -> Callable[[object], float]:
        """What gives the sum of a cell's features times these weights. Most kinds can do so without the features."""

        def score(cell: object) -> float:
            positions, values = self.one(cell, rule)
            return sum(map(mul, map(weights.__getitem__, positions), values))

        return score

    def row_counts(self) -> np.ndarray:
        """How many training rows held each category or n-gram; 0 where that is not known, and infinity for numbers."""
        return np.full(self.width, np.inf)

    @property
    def slots(self) -> int | None:
        """How many `entries` each cell has, or None if that varies."""
        return None

    def entries(self, column: Column) -> Slots:
        """Read the column, with its notices, and return what gives the entries of any stretch of its rows."""
        raise NotImplementedError

    def describe(self) -> tuple[str, str]:
        """A heading that like columns share, and what to say after this one's name."""
        raise NotImplementedError

    def units(self) -> np.ndarray:
        """A row for each feature, with its offset and its scale: feature = (value − offset) / scale."""
        return np.tile([0.0, 1.0], (self.width, 1))

    @property
    def is_affine(self) -> bool:
        """Whether `units` tells the whole story: each feature is the cell's number, rescaled, or a flag for a value."""
        return True

    def filled_gaps(self) -> int:
        """How many training cells were given the column's mean."""
        return 0

    def unseen(self, column: Column) -> tuple[int, list[str]]:
        """How many rows hold something that has no feature of its own, and what that is."""
        return 0, []

    def is_sound(self) -> bool:
        """Whether fields of the right types, as read from a file, also agree with each other."""
        return True

    def __getstate__(self) -> dict[str, Any]:
        """Without the caches, which may hold cells of the rows that were predicted."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def from_slots(values: np.ndarray, positions: np.ndarray, width: int) -> sparse.csr_matrix:
    """The matrix whose rows have these values at these positions, less the zeros. It takes over both arrays."""
    rows, slots = values.shape
    matrix = sparse.csr_matrix((values.ravel(), positions.ravel(), np.arange(rows + 1) * slots), shape=(rows, width))
    matrix.eliminate_zeros()
    return matrix


@dataclass
class LeftOut(Plan):
    """No feature, for a reason such as "a row counter"."""

    kind = "none"
    reason: str
    width = 0

    def names(self) -> list[str]:
        return []

    def describe(self) -> tuple[str, str]:
        return "Left out", self.reason
