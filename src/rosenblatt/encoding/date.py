"""A column of dates, and the days between two of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
from scipy import sparse

from rosenblatt.encoding.date_statistics import DAY, ORDERS, PARTS, parts_of, seconds_of
from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import Entries, Plan
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.errors import notice
from rosenblatt.reading.dates import instant
from rosenblatt.reading.numerals import NUMBER_GAPS, is_gap
from rosenblatt.reading.values import ValueRule
from rosenblatt.wording import like_others, quoted, spell

_EPOCH = datetime(1970, 1, 1)


@dataclass
class DatePlan(Plan):
    """A 0/1 feature for each weekday, month and hour of training, then one for gaps if training had them.

    What has no feature, such as next month, gets the training rows' mix of that part, as a number would get the mean.
    """

    kind = "date"
    order: str
    """Of day, month and year, in cells such as 05/01/2023."""
    values: list[str]
    """Such as "weekday=Monday". A part that was the same in all of training has none."""
    counts: list[int]
    gaps: int = 0

    @classmethod
    def of(cls, name: str, statistics: ColumnStatistics, order: str) -> "DatePlan":
        counts = statistics.calendar.counts.get(order)
        plan = cls(name, order, [], [])
        if not counts or not (dated := int(counts["day"].sum())):
            return plan
        for part, names in PARTS.items():
            only_months = part == "weekday" and counts["day"][0] == dated
            if len(seen := np.flatnonzero(counts[part])) > 1 and not only_months:
                plan.values += [f"{part}={names[at]}" for at in seen]
                plan.counts += counts[part][seen].tolist()
        plan.gaps = statistics.rows - dated
        return plan

    @property
    def width(self) -> int:
        return len(self.values) + (self.gaps > 0)

    @property
    def density(self) -> int:
        return len(self._tables)

    @property
    def is_affine(self) -> bool:
        return not self.width

    def names(self) -> list[str]:
        return [f"{self.column} {value}" for value in self.values] + ([f"{self.column}=(missing)"] if self.gaps else [])

    def row_counts(self) -> np.ndarray:
        return np.array([*self.counts, self.gaps][: self.width], float)

    @cached_property
    def _tables(self) -> dict[str, sparse.csr_matrix]:
        """For each part that has features, a row of them for each of its values, and a last one for a gap."""
        tables = {}
        for part, names in PARTS.items():
            own = np.array([[value == f"{part}={name}" for value in self.values] for name in names], float)
            if own.any():
                mix = own.sum(axis=0) * self.counts
                own[~own.any(axis=1)] = mix = mix / mix.sum()
                rows = np.vstack([own, 0 * mix if self.gaps else mix])
                tables[part] = sparse.csr_matrix(np.pad(rows, ((0, 0), (0, self.width - len(self.values)))))
        return tables

    def encode(self, column: Column) -> sparse.csr_matrix:
        seconds = seconds_of(column, self.order)
        gaps = np.isnan(seconds)
        if not column.quiet:
            _notice_others(column, gaps)
        parts, rows = parts_of(np.where(gaps, 0, seconds)), np.flatnonzero(gaps & (self.gaps > 0))
        marks = np.ones(len(rows)), (rows, np.full(len(rows), self.width - 1))
        looked_up = (table[np.where(gaps, -1, parts[part])] for part, table in self._tables.items())
        return sum(looked_up, sparse.csr_matrix(marks, (len(gaps), self.width)))

    @cached_property
    def _entries(self) -> dict[str, list[Entries]]:
        return {
            part: [(row.indices.tolist(), row.data.tolist()) for row in rows] for part, rows in self._tables.items()
        }

    def one(self, cell: object, rule: ValueRule) -> Entries:
        if math.isnan(seconds := instant(cell, self.order, as_written=True)):
            if self.gaps:
                return [self.width - 1], [1.0]
            parts = dict.fromkeys(PARTS, -1)
        else:
            moment = _EPOCH + timedelta(seconds=math.floor(seconds))
            parts = {"weekday": moment.weekday(), "month": moment.month - 1, "hour": moment.hour}
        found = [entries[parts[part]] for part, entries in self._entries.items()]
        return [at for positions, _ in found for at in positions], [each for _, values in found for each in values]

    def describe(self) -> tuple[str, str]:
        if not self.width:
            return "Left out", "dates"
        return "Dates", ", ".join([*self._tables, *(["gaps"] if self.gaps else [])])

    def unseen(self, column: Column) -> tuple[int, list[str]]:
        return column.search(
            lambda cell: [] if is_gap(cell, NUMBER_GAPS) or not math.isnan(instant(cell, self.order)) else [spell(cell)]
        )

    def is_sound(self) -> bool:
        known = {f"{part}={name}" for part, names in PARTS.items() for name in names}
        counted = len(self.counts) == len(self.values) and min(self.counts, default=1) > 0 and self.gaps >= 0
        return self.order in ORDERS and counted and len(known.intersection(self.values)) == len(self.values)


def _notice_others(column: Column, gaps: np.ndarray) -> None:
    rows = [row for row in np.flatnonzero(gaps).tolist() if not is_gap(column.cells[row], NUMBER_GAPS)]
    if rows:
        notice(
            f"{column.place(rows[0])}: {quoted([column.cells[rows[0]]])} in the column {quoted([column.name])} is not "
            f"a date as training had them, and is read as a gap{like_others(len(rows) - 1, 'cell', 'there')}. "
            "Write it as in 2024-01-31.",
            kind=f"{column.name} dates",
        )


@dataclass
class DaysPlan(NumberPlan):
    """The days from one column of dates to another, as a column of numbers."""

    kind = "days"
    between: list[str] = field(default_factory=list)
    orders: list[str] = field(default_factory=list)

    @property
    def sources(self) -> Sequence[str]:
        return self.between

    @property
    def is_affine(self) -> bool:
        return False

    def renamed(self, names: dict[str, str]) -> Plan:
        between = [names[name] for name in self.between]
        return replace(self, column=days_name(*between), between=between)

    def joined(self, first: Column, second: Column) -> Column:
        days = (seconds_of(second, self.orders[1]) - seconds_of(first, self.orders[0])) / DAY
        return Column(self.column, days, first.rule, first.place, parts=(first, second))

    def one(self, cell: object, rule: ValueRule) -> Entries:
        assert isinstance(cell, tuple)
        start, end = (instant(each, order, as_written=True) for each, order in zip(cell, self.orders, strict=True))
        return super().one((end - start) / DAY, rule)

    def scorer(self, weights: list[float], rule: ValueRule) -> Callable[[object], float]:
        return Plan.scorer(self, weights, rule)

    def is_sound(self) -> bool:
        return super().is_sound() and len(self.between) == len(self.orders) == 2 and set(self.orders) <= set(ORDERS)


def days_name(first: str, second: str) -> str:
    return f"days from {first} to {second}"
