"""The columns of a model that learns. Each is a plan of the encoding in a form that can gain and lose features.

A feature's weights stay in one slot of the learner's table for as long as it is known. `plan` gives back an ordinary
plan, with the slot of each of its features.
"""

from array import array
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.compiled import for_these_types
from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.errors import InputError
from rosenblatt.model.learning.rule import claim
from rosenblatt.model.learning.state import FEATURE, PRIOR, Table
from rosenblatt.reading.numerals import is_gap
from rosenblatt.reading.values import ValueRule
from rosenblatt.wording import quoted, spell

LONGEST_KEY = 200  # characters. A longer category, word or name of a column gains no feature.
LARGEST = 1e100  # Sums of the squares of larger numbers could overflow.
_REMEMBERED = 20_000  # spellings of a column, to save working them out again
_NUMBERS = (float, int)


class Row:
    """The features of a record, and the columns in which it has something new, each with its cell."""

    __slots__ = ("new_columns", "news", "slots", "values")

    def __init__(self, slots: array, values: array) -> None:
        self.slots, self.values = slots, values
        self.news: list[tuple[GrowingColumn, Any]] = []
        self.new_columns: list[tuple[str, Any]] = []

    @classmethod
    def empty(cls) -> "Row":
        return cls(array("i"), array("d"))


class Slots(Table):
    """The features of all the columns, with their weights."""

    def __init__(self, size: int, classes: int) -> None:
        super().__init__(FEATURE, size, 3, classes)
        self.has_grown = True  # since its size was last looked at
        self._claim = for_these_types(claim, array("i"), self.records, 0, PRIOR)

    def claim(self, column: "GrowingColumn", slots: array) -> array:
        """Give a column the slots that were taken for it."""
        self._claim(slots, self.records, column.number, column.prior)
        self.has_grown = True
        return slots


class GrowingColumn:
    """A column whose features never change, unless a subclass says otherwise."""

    __slots__ = ("number", "plan", "prior", "rule", "slots")
    number: int  # its row in the table of columns

    def __init__(self, plan: Any, slots: list[int], rule: ValueRule) -> None:
        self.plan, self.slots, self.rule = plan, slots, rule
        self.prior = PRIOR  # the first step of its features
        # A step moves a score by the square of the feature, so large features take short steps.
        if isinstance(plan, NumberPlan) and not plan.is_curved and plan.scale == 1:
            size = max(abs(value - plan.offset) for value in [plan.fill, *plan.ends]) / 2
            self.prior /= min(max(1.0, size), LARGEST) ** 2

    def add(self, cell: Any, row: Row) -> None:
        """Put the cell's features into the row. The model does not change."""
        positions, values = self.plan.one(cell, self.rule)
        for position, value in zip(positions, values, strict=True):
            if not -LARGEST < value < LARGEST:
                raise too_large(self.plan.column, cell)
            row.slots.append(self.slots[position])
            row.values.append(value)

    def gain(self, cell: Any, slots: Slots, row: Row) -> bool:
        """Make features for what is new in the cell, and return whether the row is right with them."""
        return True

    def keep(self, kept: np.ndarray) -> bool:
        """Forget the features whose slots are not kept, and return whether any is left."""
        return all(kept[slot] for slot in self.slots)

    def settled(self, scaling: np.void, uses: np.ndarray) -> tuple[Plan, list[int]]:
        """The plan as it is now, and the slot of each of its features."""
        return self.plan, self.slots


class NewNumbers(GrowingColumn):
    """Numbers that training never saw. The rule scales them, by what they have been so far."""

    __slots__ = ()

    def add(self, cell: Any, row: Row) -> None:
        value = cell if type(cell) in _NUMBERS else self.rule.number(cell)
        if -LARGEST < value < LARGEST:
            row.slots.append(self.slots[0])
            row.values.append(value)
        elif value == value:
            raise too_large(self.plan.column, cell)
        elif type(cell) is str and not is_gap(cell):
            row.news.append((self, cell))

    def settled(self, scaling: np.void, uses: np.ndarray) -> tuple[Plan, list[int]]:
        offset, scale, *ends = (float(scaling[name]) for name in ("offset", "scale", "low", "high"))
        return NumberPlan(self.plan.column, offset, offset, scale, ends=ends if ends[0] <= ends[1] else []), self.slots


class SparseNumbers(GrowingColumn):
    """A column of a sparse matrix, in which a gap is 0. Its `plan` is just its name."""

    __slots__ = ("size",)

    def __init__(self, name: str, slot: int, rule: ValueRule, size: float) -> None:
        super().__init__(name, [slot], rule)
        self.size = size

    def add(self, cell: Any, row: Row) -> None:
        value = cell if type(cell) in _NUMBERS else self.rule.number(cell)
        if -LARGEST < value < LARGEST:
            row.slots.append(self.slots[0])
            row.values.append(value / (self.size or 1.0))
        elif value == value:
            raise too_large(self.plan, cell)
        elif not is_gap(cell):
            raise InputError(f"{quoted([cell])} in the column {quoted([self.plan])} is not a number. Correct it.")


class Categories(GrowingColumn):
    """`slots` stay those of the plan that it began with, which finds the values that it knows."""

    __slots__ = ("_by_cell", "gained")

    def __init__(self, plan: CategoryPlan, slots: list[int], rule: ValueRule) -> None:
        super().__init__(plan, slots, rule)
        self.gained: dict[str, tuple[str, int]] = {}  # From a key to its spelling and its slot.
        self._by_cell: dict[object, int] = {}

    @property
    def other(self) -> int | None:
        """The slot of rare and unseen values."""
        return None if self.plan.rare is None else self.slots[self.plan.rare]

    def add(self, cell: Any, row: Row) -> None:
        slot = self._by_cell.get(cell)
        if slot is None and (slot := self._find(cell, row)) is None:
            return
        row.slots.append(slot)
        row.values.append(1.0)

    def _find(self, cell: Any, row: Row) -> int | None:
        position = self.plan.position(cell)
        if position is not None and position != self.plan.rare:
            slot = self.slots[position]
        elif is_gap(cell):
            return None
        elif (key := self.plan.key(cell)) in self.gained:
            slot = self.gained[key][1]
        else:
            row.news.append((self, cell))
            return self.other
        if len(self._by_cell) >= _REMEMBERED:
            self._by_cell.clear()
        if type(cell) is not str or len(cell) <= LONGEST_KEY:
            self._by_cell[cell] = slot
        return slot

    def gain(self, cell: Any, slots: Slots, row: Row) -> bool:
        if len(spelled := spell(cell)) <= LONGEST_KEY:
            if not isinstance(cell, str) and self.plan.decimal == "comma":
                spelled = spelled.replace(".", ",")
            (slot,) = slots.claim(self, slots.take())
            self.gained[self.plan.key(cell)] = spelled if self.plan.keep_case else spelled.strip(), slot
            if self.other is not None:  # It starts like the rare ones, as which it has been scored.
                slots.by_class[slot] = slots.by_class[self.other]
        return False

    def keep(self, kept: np.ndarray) -> bool:
        plan, slots = self._with(lambda slot: kept[slot], None)
        Categories.__init__(self, plan, slots, self.rule)
        return bool(slots)

    def settled(self, scaling: np.void, uses: np.ndarray) -> tuple[Plan, list[int]]:
        return self._with(lambda slot: True, uses)

    def _with(self, is_kept: Callable[[int], bool], uses: np.ndarray | None) -> tuple[CategoryPlan, list[int]]:
        plan, known = self.plan, len(self.plan.values)
        named = [
            pair for pair in [*zip(plan.values, self.slots, strict=False), *self.gained.values()] if is_kept(pair[1])
        ]
        slots = [slot for _, slot in named] + self.slots[known:]
        rare, gap = (None if at is None else slots.index(self.slots[at]) for at in (plan.rare, plan.gap))
        counts = [] if uses is None else uses[slots].tolist()
        return replace(plan, values=[value for value, _ in named], rare=rare, gap=gap, counts=counts), slots


def too_large(column: str, cell: object) -> InputError:
    return InputError(f"{quoted([cell])} in the column {quoted([column])} is too large to compute with. Correct it.")
