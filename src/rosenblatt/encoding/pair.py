"""Two columns together, for an effect of one that depends on the other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import Entries, Plan, Slots
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.reading.values import ValueRule

Side = NumberPlan | CategoryPlan
_KNOTS, _CATEGORIES = 3, 12  # of a column in a pair


def side_of(name: str, kind: str, statistics: ColumnStatistics, settings: Settings, rule: ValueRule) -> Side:
    """The few features by which a column takes part in pairs."""
    if kind == "category":
        return CategoryPlan.commonest(name, statistics, rule, _CATEGORIES)[0]
    return NumberPlan.fit(name, statistics, replace(settings, scale=True, mark_gaps=False, knots=_KNOTS), rule)


@dataclass
class PairPlan(Plan):
    """The product of each feature of `first` with each of `second`.

    Two columns of numbers thus give a surface that bends along a grid, numbers and categories a curve for each
    category, and two columns of categories a table.
    """

    kind = "pair"
    first: Side
    second: Side

    @classmethod
    def of(cls, first: Side, second: Side) -> "PairPlan":
        return cls(f"{first.column} × {second.column}", first, second)

    @property
    def sources(self) -> Sequence[str]:
        return self.first.column, self.second.column

    def renamed(self, names: dict[str, str]) -> Plan:
        first, second = (replace(side, column=names[side.column]) for side in (self.first, self.second))
        return self.of(first, second)

    def joined(self, first: Column, second: Column) -> Column:
        """Its cells are only the rows' numbers. The columns' own plans give the notices."""
        parts = replace(first, quiet=True), replace(second, quiet=True)
        return Column(self.column, np.arange(len(first.cells), dtype=float), first.rule, first.place, parts=parts)

    @property
    def width(self) -> int:
        return self.first.width * self.second.width

    @property
    def slots(self) -> int:
        return self.first.slots * self.second.slots

    @property
    def density(self) -> int:
        return self.slots

    @property
    def is_affine(self) -> bool:
        return False

    def names(self) -> list[str]:
        return [f"{first} × {second}" for first in self.first.names() for second in self.second.names()]

    def row_counts(self) -> np.ndarray:
        """No more rows than the rarer of the two has."""
        return np.minimum.outer(self.first.row_counts(), self.second.row_counts()).ravel()

    def entries(self, column: Column) -> Slots:
        first, second = self.first.entries(column.parts[0]), self.second.entries(column.parts[1])

        def of(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            (values, positions), (other_values, other_positions) = first(rows), second(rows)
            products = values[:, None] * other_values
            places = positions[:, None] * self.second.width + other_positions
            return products.reshape(self.slots, -1), places.reshape(self.slots, -1)

        return of

    def one(self, cell: object, rule: ValueRule) -> Entries:
        assert isinstance(cell, tuple)
        (positions, values), (other_positions, other_values) = (
            self.first.one(cell[0], rule),
            self.second.one(cell[1], rule),
        )
        width = self.second.width
        return (
            [at * width + other for at in positions for other in other_positions],
            [value * other for value in values for other in other_values],
        )

    def describe(self) -> tuple[str, str]:
        return "Pairs of columns", ""

    def is_sound(self) -> bool:
        return all(type(side) in (NumberPlan, CategoryPlan) and side.is_sound() for side in (self.first, self.second))
