"""What the encoder remembers of a column: statistics of bounded size that can be added together."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.encoding.date_statistics import DateStatistics
from rosenblatt.encoding.frames import Column, doubtful
from rosenblatt.encoding.histogram import Histogram, merged
from rosenblatt.encoding.ngrams.characters import rough_words
from rosenblatt.encoding.ngrams.statistics import TextStatistics
from rosenblatt.encoding.settings import CharNgrams
from rosenblatt.pickles import fields_of
from rosenblatt.reading.dates import is_date
from rosenblatt.reading.numerals import GAPS, NUMBER_GAPS, is_gap, number
from rosenblatt.reading.values import FIRST, na_is_code

MAX_WORDS = 20_000  # Distinct cells that are counted in a column; past that, the rarest are forgotten.
_SAMPLE = 1000
_EMPTY = frozenset([""])
_LONGEST_CATEGORY = 500
_DIGIT = re.compile(r"\d")
_FEW_ROUNDINGS = 64


class Scope(NamedTuple):
    """What is to be counted in a block of a column."""

    room: int  # for distinct numbers
    ceiling: float  # Larger numbers have no chance of that room, after the earlier blocks.
    bends: bool  # whether knots or tails will need a histogram
    char_ngrams: CharNgrams
    declared: bool  # Among declared categories, NA is a value like any other.
    kind: str | None = None  # if an argument gives it


def _among_smallest(numbers: np.ndarray, scope: Scope) -> np.ndarray:
    """Enough of the numbers to count the smallest distinct ones, which saves sorting them all."""
    ceiling = scope.ceiling
    if len(numbers) > 20 * scope.room and len(first := np.unique(numbers[: 10 * scope.room])) >= scope.room:
        ceiling = min(ceiling, first[scope.room - 1])
    return numbers if ceiling == math.inf else numbers[numbers <= ceiling]


@dataclass(frozen=True)
class NumberStatistics:
    """The count, mean, spread and range of numbers, and how often each of the smallest occurs."""

    count: int = 0
    mean: float = 0.0
    deviation: float = 0.0
    low: float = math.inf
    high: float = -math.inf
    whole: bool = True
    rising: bool = True
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    counts: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    histogram: Histogram = field(default_factory=Histogram)
    non_zero: int = 0

    @classmethod
    def of(cls, numbers: np.ndarray, scope: Scope) -> "NumberStatistics":
        """The statistics of finite numbers and NaNs."""
        if (gaps := np.isnan(numbers)).any():
            numbers = numbers[~gaps]
        if not len(numbers):
            return cls()
        low, high, room = float(numbers.min()), float(numbers.max()), scope.room
        # Dividing by a power of two is exact, and keeps the squares from overflowing or vanishing.
        unit = math.ldexp(1, math.frexp(max(-low, high))[1] - 1)
        small = numbers / unit
        small -= (centre := float(small.mean()))
        spread = math.sqrt(np.square(small, out=small).mean())
        mean, deviation = (low, 0.0) if low == high else (centre * unit, spread * unit)
        whole, rising = bool((numbers == np.floor(numbers, out=small)).all()), bool((numbers[1:] > numbers[:-1]).all())
        values, counts = np.unique(numbers if scope.bends else _among_smallest(numbers, scope), return_counts=True)
        histogram = Histogram.of(values, counts, room) if scope.bends else Histogram()
        smallest, non_zero = (values[:room].copy(), counts[:room].copy()), int(np.count_nonzero(numbers != 0))
        return cls(len(numbers), mean, deviation, low, high, whole, rising, *smallest, histogram, non_zero)

    def is_constant(self) -> bool:
        """Whether the numbers differ by no more than rounding, as those of (x + 0.3) − x do.

        Rounding spoils the last digits. Where larger terms cancelled it spoils more, but leaves only a few different
        results, which no one would have typed; and what should be 0 is then a multiple of those terms' last bit.
        """
        if self.whole or self.low >= self.high:
            return self.low >= self.high
        size, span = max(-self.low, self.high), self.high - self.low
        if span <= 1e-14 * size:
            return True
        if len(self.values) >= min(_FEW_ROUNDINGS, self.count / 2):
            return False
        if size < 1e-9 and not (self.values * 2.0**60 % 1).any():
            return True
        return span <= 1e-6 * size and any(float(f"{value:.13g}") != value for value in self.values.tolist())

    def ceiling(self, room: int) -> float:
        """No larger number can get among the smallest."""
        return float(self.values[-1]) if len(self.values) >= room else math.inf

    def plus(self, later: "NumberStatistics", room: int) -> "NumberStatistics":
        """The statistics of these numbers followed by those (Chan, Golub and LeVeque's update)."""
        if not (self.count and later.count):
            return self if self.count else later
        count = self.count + later.count
        ours, theirs, step = self.count / count, later.count / count, later.mean - self.mean
        deviation = math.hypot(self.deviation * ours**0.5, later.deviation * theirs**0.5, step * (ours * theirs) ** 0.5)
        values, counts = merged(self.values, self.counts, later.values, later.counts)
        return NumberStatistics(
            count,
            self.mean + step * theirs,
            deviation,
            min(self.low, later.low),
            max(self.high, later.high),
            self.whole and later.whole,
            self.rising and later.rising and self.high < later.low,
            values[:room].copy(),
            counts[:room].copy(),
            self.histogram.plus(later.histogram, room),
            self.non_zero + later.non_zero,
        )


@dataclass
class ColumnStatistics:
    """A column's numbers, gaps and words. A word is any cell that is neither of the others."""

    numbers: NumberStatistics = field(default_factory=NumberStatistics)
    declared_category: bool = False
    declared_text: bool = False
    gaps: int = 0
    words: int = 0
    blanks: int = 0
    """Words such as "none", which are gaps if the column holds numbers."""
    dates: int = 0
    length: int = 0
    """The total length of the cells, in words of text."""
    spellings: Counter[str] = field(default_factory=Counter)
    numerals: Counter[str] = field(default_factory=Counter)
    """The spellings of the numbers that came as text, in case they turn out to be categories."""
    texts: TextStatistics = field(default_factory=TextStatistics)
    first_word: tuple[str, str] | None = None
    """The place and the cell of the first word that is not blank."""
    calendar: DateStatistics = field(default_factory=DateStatistics)
    verdict: str | None = None
    """The kind of the column, or the reason to leave it out, if the cells that showed it have been forgotten."""

    @property
    def rows(self) -> int:
        return self.numbers.count + self.gaps + self.words

    @classmethod
    def of(cls, column: Column, scope: Scope) -> "ColumnStatistics":
        """The statistics of one block of a column."""
        cells = column.cells
        if cells.dtype != object:
            numbers = NumberStatistics.of(column.finite(cells), scope)
            return cls(numbers, gaps=len(cells) - numbers.count)
        codes, values = column.distinct()
        parsed, unsure = np.full(len(values), np.nan), doubtful(values)
        rule = column.rule
        read = partial(number, decimal=rule.decimal, hundredths=rule.version > FIRST)
        read = partial(rule.number) if scope.kind == "number" else read  # Then true and 1:30:00 are numbers too.
        parsed[unsure] = [read(values[at]) for at in unsure]
        parsed[np.isinf(parsed) & (2 * np.isnan(parsed).sum() > len(parsed))] = np.nan  # Among words, "Inf" is one.
        others, counts = np.isnan(parsed), np.bincount(codes)
        statistics = cls() if others.all() else cls(NumberStatistics.of(column.finite(parsed[codes]), scope))
        numerals = np.flatnonzero(~others)
        for at in numerals[np.argsort(-counts[numerals], kind="stable")[: scope.room]].tolist():
            if isinstance(cell := values[at], str):
                statistics.numerals[cell] += int(counts[at])
        blanks = [at for at in unsure if is_gap(values[at], NUMBER_GAPS)]
        gaps = [at for at in blanks if is_gap(values[at], _EMPTY if scope.declared else GAPS)]
        but_na = [at for at in gaps if str(values[at]) != "NA"]
        if rule.version > FIRST and len(but_na) < len(gaps) and na_is_code(values):
            gaps = but_na
        statistics.gaps = int(counts[gaps].sum())
        statistics.blanks = int(counts[blanks].sum()) - statistics.gaps
        others[gaps] = False
        words = [str(values[at]) for at in np.flatnonzero(others).tolist()]
        statistics._take_words(words, counts[others], scope)
        others[blanks] = False
        if others.any():
            first = int(np.argmax(others))
            statistics.first_word = (column.place(int(np.argmax(codes == first))), str(values[first]))
        return statistics

    @classmethod
    def from_pickle(cls, stored: dict[str, Any]) -> "ColumnStatistics":
        """The statistics that `pickles.plain` made a dictionary of. Those of 0.1.0 have no histogram."""
        numbers = fields_of(stored["numbers"], NumberStatistics)
        numbers["histogram"] = Histogram(**fields_of(numbers.get("histogram", {}), Histogram))
        texts = TextStatistics.from_pickle(stored.get("texts") or {"released": stored["ngrams"]})
        calendar = DateStatistics(**fields_of(stored.get("calendar", {}), DateStatistics))
        return replace(
            cls(**fields_of(stored, cls)), numbers=NumberStatistics(**numbers), texts=texts, calendar=calendar
        )

    def _take_words(self, words: list[str], counts: np.ndarray, scope: Scope) -> None:
        self.words = int(counts.sum())
        for at in np.argsort(-counts, kind="stable")[: MAX_WORDS + 1].tolist():
            if len(words[at]) <= _LONGEST_CATEGORY:
                self.spellings[words[at]] += int(counts[at])
        self._forget_rarest()
        some, weights = words, counts
        if len(words) > _SAMPLE:  # The cells of so many evenly spaced rows stand for all.
            sample = np.searchsorted(np.cumsum(counts), np.linspace(1, self.words, _SAMPLE))
            some, weights = [words[at] for at in sample], np.full(_SAMPLE, self.words / _SAMPLE)
        self.dates = round(weights @ [bool(_DIGIT.search(word)) and is_date(word.strip()) for word in some])
        self.length = round(weights @ [len(rough_words(word[:_LONGEST_CATEGORY])) for word in some])
        if scope.kind == "text" or self.dates < self.words:
            self.texts = TextStatistics.of(words, counts, scope.char_ngrams)

    def add(self, later: "ColumnStatistics", room: int, char_ngrams: CharNgrams) -> None:
        """Count the later rows of the same column too."""
        self.numbers = self.numbers.plus(later.numbers, room)
        self.declared_category |= later.declared_category
        self.declared_text |= later.declared_text
        self.gaps += later.gaps
        self.words += later.words
        self.blanks += later.blanks
        self.dates += later.dates
        self.length += later.length
        self.spellings.update(later.spellings)
        self.numerals = Counter(dict((self.numerals + later.numerals).most_common(room)))
        self.texts.add(later.texts, char_ngrams)
        self.first_word = self.first_word or later.first_word
        self.calendar = self.calendar.plus(later.calendar)
        self.verdict = self.verdict or later.verdict
        self._forget_rarest()

    def _forget_rarest(self) -> None:
        if len(self.spellings) > MAX_WORDS:
            self.spellings = Counter(dict(self.spellings.most_common(MAX_WORDS // 2)))
