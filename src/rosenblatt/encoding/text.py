"""A column of free text."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from rosenblatt.encoding.frames import Column, as_text
from rosenblatt.encoding.ngrams.characters import SPLITTING
from rosenblatt.encoding.ngrams.single import pieces_of, runs_of, tf_idf, words_of
from rosenblatt.encoding.plan import Entries, LeftOut, Plan
from rosenblatt.encoding.settings import Settings, are_sizes
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.reading.values import ValueRule
from rosenblatt.wording import counted

if TYPE_CHECKING:
    from rosenblatt.encoding.ngrams.vocabulary import Vocabulary

_ROWS = 5  # Rarer n-grams, such as surnames, serve only to memorise rows. Under 500 rows, 1% of them will do.
_WEIGHED_ROWS = 2  # With TF-IDF a rare n-gram is a small part of its row, and does more good than harm.
TELLING = 4  # Shorter pieces occur in any string of letters.
_RECENT = 8192  # words of single records, whose pieces are remembered
_OTHERS = 4  # A text weighs at least as much as one in so many of the other columns.


@dataclass
class TextPlan(Plan):
    """A feature for each n-gram: 1 where the text holds it, or its TF-IDF."""

    kind = "text"
    depends_on = ("tfidf", "char_ngrams", "min_count", "max_ngrams", "mark_unknown")
    values: list[str]
    """Words and runs of words, and then the pieces. The space at an end of a piece is an end of its word."""
    splitting: int = 1
    pieces: int = 0
    sizes: list[int] = field(default_factory=list)
    """The shortest and the longest piece."""
    counts: list[int] = field(default_factory=list)
    """In how many of the training's `rows` each n-gram occurs. Models before 0.3.0 know that only with TF-IDF."""
    rows: int = 0
    length: float = 1.0
    """Of each text's TF-IDF features."""
    weighed: bool = True
    """Whether the `counts` are for TF-IDF."""
    marks_unknown: bool = False
    """Whether a last feature is 1, and all the others 0, for a text with no known word and no telling piece of one."""

    @classmethod
    def fit(cls, name: str, statistics: ColumnStatistics, settings: Settings, rule: ValueRule) -> Plan:
        least = settings.min_count
        if least == "auto":
            least = min(_WEIGHED_ROWS if settings.tfidf else _ROWS, math.ceil(statistics.words / 100))
        sizes, found = statistics.texts.sizes(settings.char_ngrams), statistics.texts.counted(settings.char_ngrams)
        usable = found.rows >= least
        if not sizes:  # Pieces may have been counted while there was little text.
            usable &= found.are_words_or_pairs()
        # Short pieces are commoner than any word, and would take all of a small room. Words may claim half of it.
        room, words = settings.max_ngrams, np.flatnonzero(usable & ~found.pieces)
        pieces = found.commonest(np.flatnonzero(usable & found.pieces), max(room // 2, room - len(words)))
        kept = np.concatenate([found.commonest(words, room - len(pieces)), pieces])
        if not len(kept):
            return LeftOut(name, "no common words")
        spelled = found.spans().strings(kept)
        order = np.array(sorted(range(len(kept)), key=spelled.__getitem__))
        order = order[np.argsort(found.pieces[kept[order]], kind="stable")]
        plan = cls(name, [spelled[at] for at in order.tolist()], SPLITTING, int(found.pieces[kept].sum()), sizes)
        plan.counts, plan.rows = found.rows[kept[order]].tolist(), statistics.words
        plan.weighed, plan.marks_unknown = settings.tfidf, settings.mark_unknown
        return plan

    def beside(self, others: int) -> "TextPlan":
        """Each other column has a length of about 1, so that many of them would drown a text of that length."""
        length = math.sqrt(max(1, others / _OTHERS))
        if not self.is_weighed or length == self.length:
            return self
        if length not in self._lengthened:
            self._lengthened[length] = replace(self, length=length)
        return self._lengthened[length]

    @cached_property
    def _lengthened(self) -> dict[float, "TextPlan"]:
        return {}

    @property
    def width(self) -> int:
        return len(self.values) + self.marks_unknown

    @property
    def words(self) -> int:
        """How many of the n-grams are words or runs of words."""
        return len(self.values) - self.pieces

    @property
    def is_weighed(self) -> bool:
        return self.weighed and bool(self.counts)

    @property
    def is_affine(self) -> bool:
        return not self.is_weighed

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        from rosenblatt.encoding.ngrams.vocabulary import Vocabulary

        return Vocabulary(self.values, self.pieces, self.splitting, self.sizes)

    @cached_property
    def _rarity(self) -> np.ndarray:
        return np.log((1 + self.rows) / (1 + np.array(self.counts, float))) + 1

    def names(self) -> list[str]:
        """A star stands for the rest of a word: `un*` starts one, `*ing` ends one, and `*oo*` lies anywhere."""
        pieces = [f"*{piece}*".removeprefix("* ").removesuffix(" *") for piece in self.values[self.words :]]
        names = [f"{self.column}:{value}" for value in self.values[: self.words] + pieces]
        return [*names, f"{self.column}=(no known word)"] if self.marks_unknown else names

    def row_counts(self) -> np.ndarray:
        return np.append(self.counts or np.zeros(len(self.values)), np.inf)[: self.width]

    def encode(self, column: Column) -> sparse.csr_matrix:
        return column.kept(self, lambda: self._matrix(column))

    def _matrix(self, column: Column) -> sparse.csr_matrix:
        matrix = self._vocabulary.matrix(column.texts(), self._rarity if self.is_weighed else None, self.length)
        if not self.marks_unknown:
            return matrix
        # A row's words come before its pieces, so its first entry mostly settles it.
        has_word = np.diff(matrix.indptr) > 0
        has_word[has_word] = matrix.indices[matrix.indptr[:-1][has_word]] < self.words
        doubtful = np.flatnonzero(~has_word).tolist()
        unknown = [
            row
            for row in doubtful
            if not self._tell(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())
        ]
        matrix.resize(matrix.shape[0], self.width)
        if not unknown:
            return matrix
        for row in unknown:
            matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]] = 0
        return matrix + sparse.csr_matrix(
            (np.ones(len(unknown)), (unknown, [self.width - 1] * len(unknown))), matrix.shape
        )

    def _tell(self, pieces: Iterable[int]) -> bool:
        """Whether any of these pieces is long enough to say something of a text."""
        return any(len(self.values[at]) >= min(TELLING, self.sizes[1]) for at in pieces)

    @cached_property
    def _single(self) -> tuple[dict[str, int], Callable[[str], list[int]], list[float]]:
        """For single texts: the position of each word or run, those of a word's pieces, and the rarities."""
        runs = dict(zip(self.values[: self.words], count(), strict=False))
        pieces, sizes = dict(zip(self.values[self.words :], count(self.words), strict=False)), self.sizes

        @lru_cache(_RECENT)
        def known_pieces(word: str) -> list[int]:
            return [at for at in map(pieces.get, pieces_of(word, sizes)) if at is not None]

        return runs, known_pieces, self._rarity.tolist()

    def one(self, cell: object, rule: ValueRule) -> Entries:
        known_runs, known_pieces, rarity = self._single
        written = words_of(as_text(cell, rule), self.splitting)
        words = [at for at in map(known_runs.get, written + runs_of(written, self.sizes)) if at is not None]
        pieces: list[int] = []
        for word in written if self.pieces else ():
            pieces += known_pieces(word)
        if self.marks_unknown and not words and not self._tell(pieces):
            return (self.width - 1,), (1.0,)
        if not self.is_weighed:
            return (positions := list({*words, *pieces})), [1.0] * len(positions)
        length = self.length / math.sqrt(2) if words and pieces else self.length
        (words, values), (pieces, others) = tf_idf(words, rarity, length), tf_idf(pieces, rarity, length)
        return words + pieces, values + others

    def word_effects(self, cells: np.ndarray, terms: sparse.csr_matrix) -> list[dict[str, float]]:
        """For each cell, what each of its words adds to the score. A row's effects add up to its terms.

        `terms` has a row for each cell and a column for each of this plan's features: the feature times its weight. A
        piece is credited to the word that it is in, and a pair to its two words in halves. Words are in lower case.
        """
        return list(self._vocabulary.shares(Column(self.column, cells).texts(), terms))

    def describe(self) -> tuple[str, str]:
        pieces = f", {self.pieces:,} of them pieces of words" if self.pieces else ""
        return "Text, by TF-IDF" if self.is_weighed else "Text", counted(len(self.values), "n-gram") + pieces

    def unseen(self, column: Column) -> tuple[int, list[str]]:
        return self._vocabulary.unknown_words(column.texts())

    def is_sound(self) -> bool:
        sized = are_sizes(self.sizes) if self.sizes else not self.pieces
        weighed = not self.counts or (len(self.counts) == len(self.values) and max(self.counts) <= self.rows < 2**63)
        inside = 1 <= self.splitting <= SPLITTING and 0 <= self.pieces <= len(self.values) and 1 <= self.length < 1e6
        return sized and weighed and inside
