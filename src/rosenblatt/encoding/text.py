"""A column of free text."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.ngrams.characters import SPLITTING
from rosenblatt.encoding.plan import LeftOut, Plan
from rosenblatt.encoding.settings import Settings, are_sizes
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.wording import counted

if TYPE_CHECKING:
    from rosenblatt.encoding.ngrams.vocabulary import Vocabulary

MAX_FEATURES = 200_000
_ROWS = 5  # Rarer n-grams, such as surnames, serve only to memorise rows. Under 500 rows, 1% of them will do.
_WEIGHED_ROWS = 2  # With TF-IDF a rare n-gram is a small part of its row, and does more good than harm.
_OTHERS = 4  # A text weighs at least as much as one in so many of the other columns.


@dataclass
class TextPlan(Plan):
    """A feature for each n-gram: 1 where the text holds it, or its TF-IDF."""

    kind = "text"
    depends_on = ("tfidf", "char_ngrams", "min_count")
    values: list[str]
    """Words and runs of words, and then the pieces. The space at an end of a piece is an end of its word."""
    splitting: int = 1
    pieces: int = 0
    sizes: list[int] = field(default_factory=list)
    """The shortest and the longest piece."""
    counts: list[int] = field(default_factory=list)
    """For TF-IDF: in how many of the training's `rows` each n-gram occurs."""
    rows: int = 0
    length: float = 1.0
    """Of each text's TF-IDF features."""

    @classmethod
    def fit(cls, name: str, statistics: ColumnStatistics, settings: Settings) -> Plan:
        least = settings.min_count
        if least == "auto":
            least = min(_WEIGHED_ROWS if settings.tfidf else _ROWS, math.ceil(statistics.words / 100))
        sizes, found = statistics.texts.sizes(settings.char_ngrams), statistics.texts.counted(settings.char_ngrams)
        usable = found.rows >= least
        if not sizes:  # Pieces may have been counted while there was little text.
            usable &= found.are_words_or_pairs()
        kept = found.commonest(np.flatnonzero(usable), MAX_FEATURES)
        if not len(kept):
            return LeftOut(name, "no common words")
        spelled = found.spans().strings(kept)
        order = np.array(sorted(range(len(kept)), key=spelled.__getitem__))
        order = order[np.argsort(found.pieces[kept[order]], kind="stable")]
        plan = cls(name, [spelled[at] for at in order.tolist()], SPLITTING, int(found.pieces[kept].sum()), sizes)
        if settings.tfidf:
            plan.counts, plan.rows = found.rows[kept[order]].tolist(), statistics.words
        return plan

    def beside(self, others: int) -> "TextPlan":
        """Each other column has a length of about 1, so that many of them would drown a text of that length."""
        length = math.sqrt(max(1, others / _OTHERS))
        if not self.counts or length == self.length:
            return self
        if length not in self._lengthened:
            self._lengthened[length] = replace(self, length=length)
        return self._lengthened[length]

    @cached_property
    def _lengthened(self) -> dict[float, "TextPlan"]:
        return {}

    @property
    def width(self) -> int:
        return len(self.values)

    @property
    def is_affine(self) -> bool:
        return not self.counts

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        from rosenblatt.encoding.ngrams.vocabulary import Vocabulary

        return Vocabulary(self.values, self.pieces, self.splitting, self.sizes)

    @cached_property
    def _rarity(self) -> np.ndarray:
        return np.log((1 + self.rows) / (1 + np.array(self.counts, float))) + 1

    def names(self) -> list[str]:
        """A star stands for the rest of a word: `un*` starts one, `*ing` ends one, and `*oo*` lies anywhere."""
        words = self.width - self.pieces
        pieces = [f"*{piece}*".removeprefix("* ").removesuffix(" *") for piece in self.values[words:]]
        return [f"{self.column}:{value}" for value in self.values[:words] + pieces]

    def encode(self, column: Column) -> sparse.csr_matrix:
        rarity = self._rarity if self.counts else None
        return column.kept(self, lambda: self._vocabulary.matrix(column.texts(), rarity, self.length))

    def word_effects(self, cells: np.ndarray, terms: sparse.csr_matrix) -> list[dict[str, float]]:
        """For each cell, what each of its words adds to the score. A row's effects add up to its terms.

        `terms` has a row for each cell and a column for each of this plan's features: the feature times its weight. A
        piece is credited to the word that it is in, and a pair to its two words in halves. Words are in lower case.
        """
        return list(self._vocabulary.shares(Column(self.column, cells).texts(), terms))

    def describe(self) -> tuple[str, str]:
        pieces = f", {self.pieces:,} of them pieces of words" * bool(self.pieces)
        return "Text, by TF-IDF" if self.counts else "Text", counted(self.width, "n-gram") + pieces

    def unseen(self, column: Column) -> tuple[int, list[str]]:
        return self._vocabulary.unknown_words(column.texts())

    def is_sound(self) -> bool:
        sized = not self.sizes or are_sizes(self.sizes)
        weighed = not self.counts or (len(self.counts) == self.width and max(self.counts) <= self.rows < 2**63)
        inside = 1 <= self.splitting <= SPLITTING and 0 <= self.pieces <= self.width and 1 <= self.length < 1e6
        return sized and weighed and inside
