"""A column of categories."""

import math
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.plan import Plan
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.errors import argument, notice
from rosenblatt.reading.numerals import is_gap, number
from rosenblatt.reading.spelling import fold
from rosenblatt.wording import quoted, spell

MAX_CATEGORIES = 10_000
FEW = 20  # A column with no more values than this keeps even those that occur once.
_DIGITS = 15  # A float holds any number of so many digits.


def _cells(statistics: ColumnStatistics, decimal: str | None) -> Counter[str]:
    """How often each spelling occurs. A number that came as a number is spelled in the plain way."""
    numbers = statistics.numbers
    unspelled = dict(zip(numbers.values.tolist(), numbers.counts.tolist(), strict=True))
    cells: Counter[str] = Counter()
    for cell, count in statistics.numerals.items():
        if (value := number(cell, decimal)) in unspelled:
            unspelled[value] -= count
    if statistics.numerals.total() < numbers.count:
        mark = "," if decimal == "comma" else "."
        cells.update({spell(value).replace(".", mark): count for value, count in unspelled.items() if count > 0})
    for cell, count in (statistics.spellings + statistics.numerals).items():
        cells[unicodedata.normalize("NFC", cell)] += count
    return cells


@dataclass
class CategoryPlan(Plan):
    """A 0/1 feature for each of `values`, then one for rare values and one for gaps if training had them.

    `rare` is the position of the feature for rare and unseen values, and `gap` of the one for gaps. Where one is None,
    such a cell sets no feature.
    """

    kind = "category"
    slots = 1
    values: list[str]
    rare: int | None
    gap: int | None
    keep_case: bool
    decimal: str | None
    counts: list[int] = field(default_factory=list)
    """How many training rows set each feature. A model of 0.1.0 does not know."""
    by_spelling: bool = False
    """Whether numbers that are written differently, such as 3.1 and 3.10, are different categories."""

    @classmethod
    def fit(cls, name: str, statistics: ColumnStatistics, settings: Settings) -> Plan:
        numerals, keep_case = statistics.numerals, bool(settings.keep_case)
        too_long = any(cell.isdecimal() and len(cell) > _DIGITS for cell in numerals)
        plan = cls(name, [], None, None, keep_case, settings.decimal, [], bool(numerals) and (keep_case or too_long))
        counts: Counter[str] = Counter()
        spelled: dict[str, str] = {}
        merged, cells = None, _cells(statistics, settings.decimal).items()
        for cell, count in sorted(cells, key=lambda item: (-item[1], item[0])):  # The commonest spelling names it.
            key = plan._key(cell)
            counts[key] += count
            if spelled.setdefault(key, cell) != cell:
                merged = merged or (cell, spelled[key])
        if merged and not keep_case:
            notice(
                f"In the column {quoted([name])}, spellings such as {quoted(merged[:1])} and {quoted(merged[1:])} are "
                f"read as one category. {argument('keep_case', True)} keeps them apart."
            )
        kept = sorted(key for key, count in counts.most_common(MAX_CATEGORIES) if count > 1 or len(counts) <= FEW)
        plan.values = [spelled[key] if keep_case else spelled[key].strip() for key in kept]
        plan.counts = [counts[key] for key in kept]
        if (rare := statistics.words + statistics.numbers.count - sum(plan.counts)) > 0:
            plan.rare = len(plan.counts)
            plan.counts.append(rare)
        if statistics.gaps:
            plan.gap = len(plan.counts)
            plan.counts.append(statistics.gaps)
        else:  # pandas reads "None" and "NA" as gaps, and its frames must score as the file does.
            plan.gap = next((at for at, value in enumerate(plan.values) if value == "None" or is_gap(value)), None)
        return plan

    def _key(self, cell: object) -> str:
        """What the spellings of one category have in common: 3, 3.0 and "03" are one, as are "Male" and "male "."""
        value = math.nan if self.by_spelling and isinstance(cell, str) else number(cell, self.decimal)
        return spell(value) if math.isfinite(value) else fold(str(cell), self.keep_case)

    @property
    def width(self) -> int:
        return len(self.values) + (self.rare is not None) + (self.gap is not None and self.gap >= len(self.values))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {self._key(value): at for at, value in enumerate(self.values)}

    @cached_property
    def _by_number(self) -> dict[float, int]:
        """A cell that has become a number has lost its spelling, and is taken for the commonest one of that number."""
        rising = np.argsort(self.counts[: len(self.values)], kind="stable").tolist()
        return {number(self.values[at], self.decimal): at for at in rising}

    def position(self, cell: object) -> int | None:
        """The feature that a cell sets."""
        if is_gap(cell):
            declared = self._positions.get(self._key(cell)) if isinstance(cell, str) else None
            return declared if declared is not None and is_gap(self.values[declared]) else self.gap
        if self.by_spelling and math.isfinite(value := math.nan if isinstance(cell, str) else number(cell)):
            return self._by_number.get(value, self.rare)
        return self._positions.get(self._key(cell), self.rare)

    def names(self) -> list[str]:
        values = [*self.values, *["(other)"] * (self.rare is not None), "(missing)"]
        return [f"{self.column}={value}" for value in values[: self.width]]

    def entries(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        codes, values = column.distinct()
        found = column.kept(self, lambda: list(map(self.position, values)))
        unseen = [at for at, position in enumerate(found) if position is None and not is_gap(values[at])]
        if unseen and not column.quiet:
            notice(
                f"{column.place(int(np.argmax(codes == unseen[0])))}: training never saw "
                f"{quoted(values[at] for at in unseen)} in the column {quoted([self.column])}. "
                "Such a value adds nothing to the score.",
                kind=f"{self.column} unseen",
            )
        positions = np.array([-1 if position is None else position for position in found], np.int32)[codes]
        return (positions >= 0)[None], np.maximum(positions, 0)[None]

    def encode(self, column: Column) -> sparse.csr_matrix:
        (values,), (positions,) = self.entries(column)
        starts = np.concatenate([[0], np.cumsum(values)])
        return sparse.csr_matrix((np.ones(starts[-1]), positions[values], starts), (len(values), self.width))

    def describe(self) -> tuple[str, str]:
        return "Categories, a feature for each value", f"{self.width:,}"

    def unseen(self, column: Column) -> tuple[int, list[str]]:
        return column.search(
            lambda cell: [spell(cell).strip()] * (not is_gap(cell) and self.position(cell) == self.rare)
        )

    def is_sound(self) -> bool:
        inside = all(at is None or 0 <= at < self.width for at in (self.rare, self.gap))
        return inside and len(self.counts) in (0, self.width) and self.decimal in (None, "point", "comma")
