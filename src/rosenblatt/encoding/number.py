"""A column of numbers."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.plan import Plan
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.statistics import ColumnStatistics, NumberStatistics
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.numerals import NUMBER_GAPS, distinct, is_gap, number
from rosenblatt.reading.units import unit_of, without_unit
from rosenblatt.wording import counted, figure, quoted, spell

_ENOUGH = 10  # numbers, to tell a range from


@dataclass
class NumberPlan(Plan):
    """One feature: (value − offset) / scale, where a gap has the value `fill`. With knots, a ramp between each two.

    A ramp rises from 0 at one knot to 1 at the next, and is level elsewhere. Each is centred, and all are divided by
    one `spread`, so that together they vary as much as one standardised number. An update then moves the whole curve
    smoothly. Hat functions span the same curves, but an update moves only one spot, and they generalise worse.
    """

    kind = "number"
    depends_on = ("scale", "mark_gaps", "knots")
    fill: float
    offset: float
    scale: float
    gaps: int = 0
    """How many training rows had none."""
    marks_gaps: bool = False
    """Whether a last feature is 1 in a gap."""
    ends: list[float] = field(default_factory=list)
    """The lowest and the highest number in training. A model of 0.1.0 has none."""
    non_zero: int = 0
    """How many numbers other than 0 that range rests on."""
    knots: list[float] = field(default_factory=list)
    """Rising, with the two ends among them."""
    centres: list[float] = field(default_factory=list)
    spread: float = 1.0

    @classmethod
    def fit(cls, name: str, statistics: ColumnStatistics, settings: Settings) -> Plan:
        numbers, gaps = statistics.numbers, statistics.gaps + statistics.words
        plan = cls(name, numbers.mean, 0.0, 1.0, gaps, settings.mark_gaps and gaps > 0)
        if settings.scale and not (numbers.whole and numbers.low >= 0 and numbers.high <= 1):
            plan.offset, plan.scale = numbers.mean, numbers.deviation or 1.0
        if numbers.count:
            plan.ends, plan.non_zero = [numbers.low, numbers.high], numbers.non_zero
        if settings.knots and math.isfinite(numbers.high - numbers.low):
            plan._bend(numbers, settings.knots)
        return plan

    def _bend(self, numbers: NumberStatistics, most: int) -> None:
        histogram = numbers.histogram
        if histogram.counts.sum() != numbers.count:
            raise InputError(f"{argument('knots')} was 0 when some of the rows were seen. Fit the encoder again.")
        knots = np.union1d(histogram.quantiles(most), self.ends)
        if len(knots) > 2:
            self.knots = knots.tolist()
            ramps = self._ramps(histogram.values)
            centres = np.average(ramps, axis=1, weights=histogram.counts)
            variances = np.average((ramps - centres[:, None]) ** 2, axis=1, weights=histogram.counts)
            self.centres, self.spread = centres.tolist(), math.sqrt(variances.sum())

    def _ramps(self, values: np.ndarray) -> np.ndarray:
        """A row for each ramp."""
        knots = np.array(self.knots)[:, None]
        ramps = np.clip(values, knots[:-1], knots[1:])
        ramps -= knots[:-1]
        ramps /= np.diff(knots, axis=0)
        return ramps

    @property
    def width(self) -> int:
        return (len(self.centres) or 1) + self.marks_gaps

    @property
    def density(self) -> int:
        return len(self.centres) or 1

    @property
    def is_affine(self) -> bool:
        return not (self.knots or self.marks_gaps)

    def names(self) -> list[str]:
        ramps = [f"{self.column}[{spell(low)} to {spell(high)}]" for low, high in pairwise(self.knots)]
        return (ramps or [self.column]) + [f"{self.column}=(missing)"] * self.marks_gaps

    @property
    def slots(self) -> int:
        return self.width

    def entries(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        return self.encode(column).T, np.arange(self.width, dtype=np.int32)[:, None]

    def encode(self, column: Column) -> np.ndarray:
        numbers = column.kept("numbers", lambda: column.finite(self._numbers(column)))
        if not column.quiet:
            self._notice_range(numbers, column)
        gaps = np.isnan(numbers)
        features = self._features(np.where(gaps, self.fill, numbers) if gaps.any() else numbers)
        column.finite(features[0])
        return (np.vstack([features, gaps]) if self.marks_gaps else features).T

    def _numbers(self, column: Column) -> np.ndarray:
        cells = column.cells
        if cells.dtype != object:
            return cells
        if unit := unit_of(cells):
            cells = without_unit(cells, unit)
            if not column.quiet:
                notice(
                    f"{column.place(0)}: the column {quoted([self.column])} is read as numbers, without its unit "
                    f"{quoted([''.join(unit)])}. Check that training had the same.",
                    kind=f"{self.column} unit",
                )
        codes, values = distinct(cells)
        numbers = np.array([number(cell, column.decimal) for cell in values])
        words = [at for at in np.flatnonzero(np.isnan(numbers)) if not is_gap(values[at], NUMBER_GAPS)]
        if words and not column.quiet:
            rows = np.flatnonzero(np.isin(codes, words)).tolist()
            notice(_stray_words(column.place(rows[0]), cells[rows[0]], len(rows), self.column), f"{self.column} words")
        return numbers[codes]

    def _notice_range(self, numbers: np.ndarray, column: Column) -> None:
        """Speak up if most numbers lie well outside the range of training. A heavy tail puts only a few there.

        Zeros say nothing, since they are the same in most units. A handful of numbers must lie further out than many.
        """
        if self.non_zero < _ENOUGH or not self.ends or self.ends[0] == self.ends[1]:
            return
        low, high = self.ends
        if not ((numbers < low).any() or (numbers > high).any()):
            return
        telling = np.abs(numbers) > 0
        ranges, factor = (0.1, 3) if (count := np.count_nonzero(telling)) >= _ENOUGH else (2, 30)
        lowest = max(low - ranges * (high - low), low / factor if low > 0 else -math.inf)
        highest = min(high + ranges * (high - low), high / factor if high < 0 else math.inf)
        far = np.flatnonzero(telling & ((numbers < lowest) | (numbers > highest)))
        if 2 * len(far) > count:
            first = int(far[0])
            others = f", like {counted(len(far) - 1, 'other number')} there" * (len(far) > 1)
            notice(
                f"{column.place(first)}: {figure(numbers[first])} in the column {quoted([self.column])} lies far "
                f"outside the range of training, {figure(low)} to {figure(high)}{others}. Check that the unit is "
                "the same.",
                kind=f"{self.column} range",
            )

    def _features(self, values: np.ndarray) -> np.ndarray:
        """A row for each feature but the mark."""
        if not self.knots:
            with np.errstate(over="ignore"):
                return ((values - self.offset) / self.scale)[None]
        ramps = self._ramps(values)
        ramps -= np.array(self.centres)[:, None]
        ramps /= self.spread
        return ramps

    def curve(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values in the file's units, and what each adds to the score. Straight lines join them.

        `weights` has this column's features along its last axis, and the result has the values there. They span the
        range of training, or for a model of 0.1.0 two scales either side of the mean.
        """
        values = np.array(self.knots or self.ends or [self.fill - 2 * self.scale, self.fill + 2 * self.scale])
        return values, np.asarray(weights)[..., : self.density] @ self._features(values)

    def describe(self) -> tuple[str, str]:
        title = "Numbers, as they are" if (self.offset, self.scale) == (0, 1) else "Numbers, scaled"
        details = [counted(len(self.knots) - 2, "knot")] * bool(self.knots)
        details += [counted(self.gaps, "marked gap" if self.marks_gaps else "gap")] * bool(self.gaps)
        return "Numbers, as curves" if self.knots else title, ", ".join(details)

    def units(self) -> np.ndarray:
        units = super().units()
        if not self.knots:
            units[0] = self.offset, self.scale
        return units

    def filled_gaps(self) -> int:
        return self.gaps

    def unseen(self, column: Column) -> tuple[int, list[str]]:
        if column.cells.dtype != object or unit_of(column.cells):
            return 0, []
        return column.search(lambda cell: [str(cell)] * column.is_word(cell))

    def is_sound(self) -> bool:
        ramps = len(self.centres) == max(0, len(self.knots) - 1) and len(self.knots) != 1
        rising = all(0 < high - low < math.inf for low, high in pairwise(self.knots))
        return self.scale > 0 and self.spread > 0 and len(self.ends) in (0, 2) and ramps and rising


def stray_words(name: str, statistics: ColumnStatistics) -> str | None:
    """The notice for a column of numbers that had words among them in training."""
    return statistics.first_word and _stray_words(*statistics.first_word, statistics.words - statistics.blanks, name)


def _stray_words(place: str, first: object, count: int, column: str) -> str:
    others = f", like {counted(count - 1, 'other cell')} there" * (count > 1)
    return (
        f"{place}: {quoted([first])} in the column {quoted([column])} is not a number, and is read as a gap{others}. "
        f"Correct it, or train with {argument('categories')} if the column holds categories."
    )
