"""A column of numbers."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.histogram import Histogram
from rosenblatt.encoding.plan import Entries, Plan, Slots
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.statistics import ColumnStatistics, NumberStatistics
from rosenblatt.encoding.tails import squashed, tail_of
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.numerals import NUMBER_GAPS, distinct, is_gap
from rosenblatt.reading.units import unit_of, without_unit
from rosenblatt.reading.values import ValueRule
from rosenblatt.wording import counted, figure, like_others, quoted, spell

_POINTS = 33  # on the curve of a long tail
_ENOUGH = 10  # numbers, to tell a range from


@dataclass
class NumberPlan(Plan):
    """One feature: (value − offset) / scale, where a gap has the value `fill`. With knots, a ramp between each two.

    A ramp rises from 0 at one knot to 1 at the next, and is level elsewhere. Each is centred, and all are divided by
    one `spread`, so that together they vary as much as one standardised number. An update then moves the whole curve
    smoothly. Hat functions span the same curves, but an update moves only one spot, and they generalise worse.

    A column with a long `tail` is squashed first.
    """

    kind = "number"
    depends_on = ("scale", "mark_gaps", "knots", "tails")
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
    tail: list[float] = field(default_factory=list)
    """The centre and the width of the squashing. `offset`, `scale` and the ramps are then of the squashed values."""
    noise: float = 0.0
    """How far rounding moved a column that is constant. Its rows all get one feature, so nothing is learnt from it."""

    @classmethod
    def fit(cls, name: str, statistics: ColumnStatistics, settings: Settings, rule: ValueRule) -> Self:
        numbers, gaps = statistics.numbers, statistics.gaps + statistics.words
        plan = cls(name, numbers.mean, 0.0, 1.0, gaps, settings.mark_gaps and gaps > 0)
        varies = not numbers.is_constant()
        if settings.scale and not (numbers.whole and numbers.low >= 0 and numbers.high <= 1):
            plan.offset, plan.scale = numbers.mean, (numbers.deviation or 1.0) if varies else 1.0
        if numbers.count:
            plan.ends = [numbers.low, numbers.high] if varies else [numbers.mean, numbers.mean]
            plan.non_zero, plan.noise = numbers.non_zero, 0.0 if varies else numbers.high - numbers.low
        if varies and math.isfinite(numbers.high - numbers.low):
            if settings.tails and settings.scale:
                plan._squash(_histogram(numbers, "tails"), settings.tails == "log")
            if settings.knots:
                plan._bend(_histogram(numbers, "knots"), settings.knots)
        return plan

    def _squash(self, histogram: Histogram, logarithmic: bool) -> None:
        self.tail = tail_of(histogram, logarithmic)
        if self.tail:
            values = self.squashed(histogram.values)
            self.offset = float(np.average(values, weights=histogram.counts))
            self.scale = math.sqrt(np.average((values - self.offset) ** 2, weights=histogram.counts))
            # The mean of a long tail is no usual value.
            self.fill = float(np.interp(self.offset, values, histogram.values))

    def _bend(self, histogram: Histogram, most: int) -> None:
        spaced = histogram
        if self.tail:  # Plain quantiles would leave the whole tail to one ramp, so far numbers count for more.
            distances = (self.squashed(histogram.values) - self.offset) / self.scale
            spaced = Histogram(histogram.values, histogram.counts * (1 + distances**2))
        knots = sorted({*spaced.quantiles(most), *self.ends})
        if self.tail:  # Two may be squashed into one.
            knots = list(dict(zip(self.squashed(knots).tolist(), knots, strict=True)).values())
        if len(knots) > 2:
            self.knots = knots
            ramps = self._ramps(self.squashed(histogram.values))
            shares = histogram.counts / histogram.counts.sum()
            centres = (ramps * shares).sum(axis=1)
            self.centres, self.spread = centres.tolist(), math.sqrt(((ramps - centres[:, None]) ** 2 * shares).sum())

    def squashed(self, values: ArrayLike) -> np.ndarray:
        """The values on the scale that the features are straight in."""
        return squashed(np.asarray(values), *self.tail) if self.tail else np.asarray(values)

    def _ramps(self, values: np.ndarray) -> np.ndarray:
        """A row for each ramp, from squashed values."""
        knots = self.squashed(self.knots)[:, None]
        ramps = np.maximum(values, knots[:-1])
        np.minimum(ramps, knots[1:], out=ramps)
        ramps -= knots[:-1]
        ramps /= knots[1:] - knots[:-1]
        return ramps

    @property
    def is_curved(self) -> bool:
        return bool(self.knots or self.tail)

    @property
    def width(self) -> int:
        return (len(self.centres) or 1) + self.marks_gaps

    @property
    def density(self) -> int:
        return len(self.centres) or 1

    @property
    def is_affine(self) -> bool:
        return not (self.is_curved or self.marks_gaps)

    def names(self) -> list[str]:
        ramps = [f"{self.column}[{spell(low)} to {spell(high)}]" for low, high in pairwise(self.knots)]
        return (ramps or [self.column]) + ([f"{self.column}=(missing)"] if self.marks_gaps else [])

    @property
    def slots(self) -> int:
        return self.width

    def entries(self, column: Column) -> Slots:
        numbers, positions = self.numbers(column), np.arange(self.width, dtype=np.int32)[:, None]
        if not column.quiet:
            self._notice_range(numbers, column)

        def of(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            gaps = np.isnan(values := numbers[rows])
            features = self._features(np.where(gaps, self.fill, values) if gaps.any() else values)
            column.finite(features[0], rows.start or 0)
            return np.vstack([features, gaps]) if self.marks_gaps else features, positions

        return of

    def encode(self, column: Column) -> np.ndarray:
        return self.entries(column)(slice(None))[0].T

    @cached_property
    def _levels(self) -> tuple[list[float], list[float], list[float]]:
        """The squashed knots, and each ramp's feature above its upper knot and below its lower one."""
        centres = np.array(self.centres)
        return (
            self.squashed(self.knots).tolist(),
            ((1 - centres) / self.spread).tolist(),
            (-centres / self.spread).tolist(),
        )

    def one(self, cell: object, rule: ValueRule) -> Entries:
        given = cell if type(cell) is float else _number(cell, rule)
        value = given if abs(given - self.fill) > self.noise else self.fill  # Also for NaN.
        if self.tail:
            distance = (value - self.tail[0]) / self.tail[1]
            value = math.copysign(math.log1p(abs(distance)), distance)
        if self.knots:
            knots, above, below = self._levels
            at = bisect(knots, value, 1, len(knots) - 1) - 1
            ramp = (min(max(value, knots[at]), knots[at + 1]) - knots[at]) / (knots[at + 1] - knots[at])
            features = [*above[:at], (ramp - self.centres[at]) / self.spread, *below[at + 1 :]]
        else:
            features = [(value - self.offset) / self.scale]
        if math.isinf(given) or math.isinf(features[0]):
            Column(self.column, np.empty(0), place=lambda row: "The record").finite(np.array([math.inf]))
        if self.marks_gaps and given != given:
            features.append(1.0)
        return range(len(features)), features

    def scorer(self, weights: list[float], rule: ValueRule) -> Callable[[object], float]:
        """Between two knots, or anywhere if there are none, the score is a line over the squashed value."""
        by_features = super().scorer(weights, rule)
        (centre, width), knots = self.tail or (0.0, 0.0), self._levels[0]
        if knots:
            heights = [by_features(knot) for knot in self.knots]
            slopes = [0.0, *(np.diff(heights) / np.diff(knots)).tolist(), 0.0]
            lines = list(zip([knots[0], *knots], [heights[0], *heights], slopes, strict=True))
        else:
            lines = [(self.offset, 0.0, weights[0] / self.scale)]
        of_gap = by_features(math.nan)

        def score(cell: object) -> float:
            if type(cell) is not float or not -1e100 < cell < 1e100:
                return of_gap if type(cell) is float and cell != cell else by_features(cell)
            if width:
                cell = math.log1p((cell - centre) / width) if cell > centre else -math.log1p((centre - cell) / width)
            start, height, slope = lines[bisect(knots, cell)]
            return height + (cell - start) * slope

        return score

    def numbers(self, column: Column) -> np.ndarray:
        """The cells' values in the file's units, with NaN in the gaps."""
        return column.kept("numbers", lambda: column.finite(self._numbers(column)))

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
        numbers = np.array([column.rule.number(cell) for cell in values])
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
            others = like_others(len(far) - 1, "number", "there")
            notice(
                f"{column.place(first)}: {figure(numbers[first])} in the column {quoted([self.column])} lies far "
                f"outside the range of training, {figure(low)} to {figure(high)}{others}. Check that the unit is "
                "the same.",
                kind=f"{self.column} range",
            )

    def _features(self, values: np.ndarray) -> np.ndarray:
        """A row for each feature but the mark."""
        if self.noise:
            values = np.where(np.abs(values - self.fill) <= self.noise, self.fill, values)
        values = self.squashed(values)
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
        if self.tail:
            centre, width = self.tail
            low, high = self.squashed(values[[0, -1]])
            even = np.linspace(low, high, _POINTS)[1:-1]
            values = np.union1d(values, centre + width * np.sign(even) * np.expm1(np.abs(even)))
        return values, np.asarray(weights)[..., : self.density] @ self._features(values)

    def describe(self) -> tuple[str, str]:
        details = [counted(len(self.knots) - 2, "knot")] if self.knots else []
        if self.gaps:
            details.append(counted(self.gaps, "marked gap" if self.marks_gaps else "gap"))
        if self.is_curved:
            title = "Numbers, as curves" if self.knots else "Numbers with a long tail, on a log scale"
        else:
            title = "Numbers, as they are" if (self.offset, self.scale) == (0, 1) else "Numbers, scaled"
        return title, ", ".join(details)

    def units(self) -> np.ndarray:
        units = super().units()
        if not self.is_curved:
            units[0] = self.offset, self.scale
        return units

    def filled_gaps(self) -> int:
        return self.gaps

    def unseen(self, column: Column) -> tuple[int, list[str]]:
        if column.cells.dtype != object or unit_of(column.cells):
            return 0, []
        return column.search(
            lambda cell: [] if is_gap(cell, NUMBER_GAPS) or math.isfinite(column.rule.number(cell)) else [str(cell)]
        )

    def is_sound(self) -> bool:
        ramps = len(self.centres) == max(0, len(self.knots) - 1) and len(self.knots) != 1
        if len(self.tail) not in (0, 2) or (self.tail and not (self.tail[1] > 0 and self.ends)):
            return False
        rising = all(0 < high - low < math.inf for low, high in pairwise(self.squashed(self.knots).tolist()))
        return self.scale > 0 and self.spread > 0 and len(self.ends) in (0, 2) and ramps and rising


def _histogram(numbers: NumberStatistics, setting: str) -> Histogram:
    if numbers.histogram.counts.sum() != numbers.count:
        raise InputError(f"{argument(setting)} was off when some of the rows were seen. Fit the encoder again.")
    return numbers.histogram


def _number(cell: object, rule: ValueRule) -> float:
    """A single cell's number, without its unit if it has one."""
    value = rule.number(cell)
    if math.isnan(value) and isinstance(cell, str) and (unit := unit_of(cells := np.array([cell], object))):
        return rule.number(without_unit(cells, unit)[0])
    return value


def stray_words(name: str, statistics: ColumnStatistics) -> str | None:
    """The notice for a column of numbers that had words among them in training."""
    return statistics.first_word and _stray_words(*statistics.first_word, statistics.words - statistics.blanks, name)


def _stray_words(place: str, first: object, count: int, column: str) -> str:
    others = like_others(count - 1, "cell", "there")
    return (
        f"{place}: {quoted([first])} in the column {quoted([column])} is not a number, and is read as a gap{others}. "
        f"Correct it, or train with {argument('categories')} if the column holds categories."
    )
