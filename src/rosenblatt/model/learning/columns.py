"""The columns of a model that learns. Each is a plan of the encoding in a form that can gain and lose features.

A feature's weights stay in one slot of the learner's table for as long as it is known. `plan` gives back an ordinary
plan, with the slot of each of its features.
"""

from array import array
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

    def __init__(self, size: int, classes: int, columns: Table) -> None:
        super().__init__(FEATURE, size, 3, classes)
        self._columns = columns
        self.allowance = 0  # How many more may be claimed before its size must be looked at.
        self._claim = for_these_types(claim, array("i"), self.records, columns.records, 0, False)

    def claim(self, column: "GrowingColumn", slots: array) -> array:
        """Give a column the slots that were taken for it."""
        self._claim(slots, self.records, self._columns.records, column.number, column.is_late)
        self.allowance -= len(slots)
        return slots


class GrowingColumn:
    """A column whose features never change, unless a subclass says otherwise."""

    __slots__ = ("is_late", "number", "plan", "rule", "slots")
    number: int  # its row in the table of columns

    def __init__(self, plan: Any, slots: list[int], rule: ValueRule) -> None:
        self.plan, self.slots, self.rule = plan, slots, rule
        self.is_late = False  # whether it was gained beside columns of training

    def prior(self, classes: int) -> float:
        """The first step of its features. A step moves a score by the square of a feature, so large ones get less."""
        plan = self.plan
        if not (isinstance(plan, NumberPlan) and not plan.is_curved and plan.scale == 1):
            return PRIOR
        size = max(abs(value - plan.offset) for value in [plan.fill, *plan.ends]) / 2
        return PRIOR / min(max(1.0, size), LARGEST) ** 2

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
    """`plan` and `slots` stay as they began, for gaps and rare values."""

    __slots__ = ("_by_cell", "_known", "_other")

    def __init__(self, plan: CategoryPlan, slots: list[int], rule: ValueRule) -> None:
        super().__init__(plan, slots, rule)
        named = zip(plan.values, slots, strict=False)
        self._known = {plan.key(value): (value, slot) for value, slot in named}  # a spelling and a slot for each key
        self._other = None if plan.rare is None else slots[plan.rare]
        self._by_cell: dict[object, int] = {}

    def add(self, cell: Any, row: Row) -> None:
        slot = self._by_cell.get(cell)
        if slot is None and (slot := self._find(cell, row)) is None:
            return
        row.slots.append(slot)
        row.values.append(1.0)

    def _find(self, cell: Any, row: Row) -> int | None:
        plan = self.plan
        if (key := plan.key(cell)) is None:
            return None if plan.gap is None else self.slots[plan.gap]
        if plan.by_spelling and (at := plan.position(cell)) is not None and at < len(plan.values):
            key = plan.key(plan.values[at])  # A number has lost its spelling.
        if key not in self._known:
            row.news.append((self, (key, cell, len(row.slots))))
            return self._other
        if len(self._by_cell) >= _REMEMBERED:
            self._by_cell.clear()
        if type(cell) is not str or len(cell) <= LONGEST_KEY:
            self._by_cell[cell] = self._known[key][1]
        return self._known[key][1]

    def gain(self, cell: Any, slots: Slots, row: Row) -> bool:
        key, cell, at = cell
        if len(spelled := spell(cell)) > LONGEST_KEY:
            return True
        if not isinstance(cell, str) and self.plan.decimal == "comma":
            spelled = spelled.replace(".", ",")
        (slot,) = slots.claim(self, slots.take())
        self._known[key] = spelled if self.plan.keep_case else spelled.strip(), slot
        if self._other is None:
            row.slots.append(slot)
            row.values.append(1.0)
        else:  # It starts like the rare ones, as which it has been scored.
            slots.by_class[slot], row.slots[at] = slots.by_class[self._other], slot
        return True

    def keep(self, kept: np.ndarray) -> bool:
        self._known = {key: named for key, named in self._known.items() if kept[named[1]]}
        self._by_cell.clear()
        return bool(self._known)

    def settled(self, scaling: np.void, uses: np.ndarray) -> tuple[Plan, list[int]]:
        plan, named = self.plan, self._known.values()
        slots = [slot for _, slot in named] + self.slots[len(plan.values) :]
        rare, gap = (None if at is None else slots.index(self.slots[at]) for at in (plan.rare, plan.gap))
        values, counts = [value for value, _ in named], uses[slots].tolist()
        return replace(plan, values=values, rare=rare, gap=gap, counts=counts), slots


def too_large(column: str, cell: object) -> InputError:
    return InputError(f"{quoted([cell])} in the column {quoted([column])} is too large to compute with. Correct it.")
