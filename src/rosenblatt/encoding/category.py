"""A column of categories."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.plan import Entries, Plan, Slots
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.errors import argument, notice
from rosenblatt.reading.numerals import is_gap, number
from rosenblatt.reading.values import FIRST, LATEST, ValueRule
from rosenblatt.wording import quoted, spell

MAX_CATEGORIES = 10_000
FEW = 20  # A column with no more values than this keeps even those that occur once.
_RECENT = 4096  # cells of single records, whose positions are remembered
_DIGITS = 15  # A float holds any number of so many digits.


def _cells(statistics: ColumnStatistics, rule: ValueRule) -> Counter[str]:
    """How often each spelling occurs. A number that came as a number is spelled in the plain way."""
    numbers = statistics.numbers
    unspelled = dict(zip(numbers.values.tolist(), numbers.counts.tolist(), strict=True))
    cells: Counter[str] = Counter()
    for cell, count in statistics.numerals.items():
        if (value := rule.number(cell)) in unspelled:
            unspelled[value] -= count
    if statistics.numerals.total() < numbers.count:
        mark = "," if rule.decimal == "comma" else "."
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
    value_rule: int = FIRST

    @classmethod
    def fit(cls, name: str, statistics: ColumnStatistics, settings: Settings, rule: ValueRule) -> Plan:
        plan, merged = cls.commonest(name, statistics, rule, MAX_CATEGORIES)
        if merged and not rule.keep_case:
            notice(
                f"In the column {quoted([name])}, spellings such as {quoted(merged[:1])} and {quoted(merged[1:])} are "
                f"read as one category. {argument('keep_case', True)} keeps them apart."
            )
        return plan

    @classmethod
    def commonest(
        cls, name: str, statistics: ColumnStatistics, rule: ValueRule, most: int
    ) -> tuple["CategoryPlan", tuple[str, str] | None]:
        """The plan for up to `most` values, and two spellings that it takes for one, if there are such."""
        numerals, keep_case = statistics.numerals, rule.keep_case
        too_long = any(cell.isdecimal() and len(cell) > _DIGITS for cell in numerals)
        by_spelling = bool(numerals) and (keep_case or too_long)
        plan = cls(name, [], None, None, keep_case, rule.decimal, [], by_spelling, rule.version)
        counts: Counter[str] = Counter()
        spelled: dict[str, str] = {}
        merged, cells = None, _cells(statistics, rule).items()
        for cell, count in sorted(cells, key=lambda item: (-item[1], item[0])):  # The commonest spelling names it.
            key = plan._key(cell)
            counts[key] += count
            if spelled.setdefault(key, cell) != cell:
                merged = merged or (cell, spelled[key])
        kept = sorted(key for key, count in counts.most_common(most) if count > 1 or len(counts) <= FEW)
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
        return plan, merged

    @cached_property
    def _rule(self) -> ValueRule:
        return ValueRule(self.decimal, self.keep_case, self.value_rule)

    def _key(self, cell: object) -> str:
        return self._rule.key(cell, self.by_spelling)

    def key(self, cell: object) -> str | None:
        """What the spellings of the cell's category share, or None for a gap. A category may be spelled as gaps are."""
        if not is_gap(cell):
            return self._key(cell)
        declared = self._positions.get(self._key(cell)) if isinstance(cell, str) else None
        return self._key(cell) if declared is not None and is_gap(self.values[declared]) else None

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
        return {self._rule.number(self.values[at]): at for at in rising}

    def position(self, cell: object) -> int | None:
        """The feature that a cell sets."""
        if (key := self.key(cell)) is None:
            return self.gap
        if self.by_spelling and math.isfinite(value := math.nan if isinstance(cell, str) else number(cell)):
            return self._by_number.get(value, self.rare)
        return self._positions.get(key, self.rare)

    @cached_property
    def _recent_position(self) -> Callable[[object], int | None]:
        return lru_cache(_RECENT, typed=True)(self.position)

    def one(self, cell: object, rule: ValueRule) -> Entries:
        position = self._recent_position(cell)
        return ((), ()) if position is None else ((position,), (1.0,))

    def scorer(self, weights: list[float], rule: ValueRule) -> Callable[[object], float]:
        @lru_cache(_RECENT, typed=True)
        def score(cell: object) -> float:
            return 0.0 if (position := self.position(cell)) is None else weights[position]

        return score

    def row_counts(self) -> np.ndarray:
        return np.array(self.counts or [0] * self.width, float)

    def names(self) -> list[str]:
        values = [*self.values, *([] if self.rare is None else ["(other)"]), "(missing)"]
        return [f"{self.column}={value}" for value in values[: self.width]]

    def entries(self, column: Column) -> Slots:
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
        has_feature = np.array([position is not None for position in found])
        positions = np.array([position or 0 for position in found], np.int32)
        return lambda rows: (has_feature[codes[rows]][None], positions[codes[rows]][None])

    def encode(self, column: Column) -> sparse.csr_matrix:
        return sparse.csr_matrix(super().encode(column))

    def describe(self) -> tuple[str, str]:
        return "Categories, a feature for each value", f"{self.width:,}"

    def unseen(self, column: Column) -> tuple[int, list[str]]:
        return column.search(
            lambda cell: [spell(cell).strip()] if not is_gap(cell) and self.position(cell) == self.rare else []
        )

    def is_sound(self) -> bool:
        inside = all(at is None or 0 <= at < self.width for at in (self.rare, self.gap))
        spelled = self.decimal in (None, "point", "comma") and FIRST <= self.value_rule <= LATEST
        return inside and len(self.counts) in (0, self.width) and spelled
