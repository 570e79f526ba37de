"""What the encoder remembers of cells that may turn out to be text."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.encoding.settings import CharNgrams
from rosenblatt.pickles import fields_of

if TYPE_CHECKING:
    from rosenblatt.encoding.ngrams.counting import NgramCounts

# Pieces make a row about seven times as long. They help most where there is little text to learn the words from.
AUTO_SIZES, AUTO_CHARACTERS = (2, 5), 10_000_000
_MOST_WAITING = 200_000


@dataclass
class TextStatistics:
    """Cells wait uncut until there are too many to keep, so a column of categories is never searched for n-grams."""

    characters: int = 0
    waiting: Counter[str] = field(default_factory=Counter)
    counts: "NgramCounts | None" = None
    released: Counter[str] = field(default_factory=Counter)
    """The counts in a pickle of 0.1.0."""

    @classmethod
    def of(cls, texts: list[str], repeats: np.ndarray, char_ngrams: CharNgrams) -> "TextStatistics":
        """The statistics of distinct texts, each of which fills so many rows."""
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        statistics = cls(int(lengths @ repeats))
        if len(texts) > _MOST_WAITING or lengths.sum() > AUTO_CHARACTERS:
            statistics._count(texts, repeats, char_ngrams)
        else:
            statistics.waiting = Counter(dict(zip(texts, repeats.tolist(), strict=True)))
        return statistics

    @classmethod
    def from_pickle(cls, stored: dict[str, Any]) -> "TextStatistics":
        statistics = cls(**fields_of(stored, cls))
        if stored.get("counts"):
            from rosenblatt.encoding.ngrams.counting import NgramCounts

            statistics.counts = NgramCounts(**fields_of(stored["counts"], NgramCounts))
        return statistics

    def only(self, ngrams: list[str], pieces: int) -> "TextStatistics":
        """The statistics of these counted n-grams alone. The last `pieces` of them are pieces of words."""
        if self.counts is None:  # A pickle of 0.1.0.
            return TextStatistics(released=Counter({ngram: self.released[ngram] for ngram in ngrams}))
        from rosenblatt.encoding.ngrams.spans import Spans

        kept = np.flatnonzero(np.isin(self.counts.keys, Spans.of(ngrams, pieces).keys()))
        spans = self.counts.spans().copied(kept)
        return TextStatistics(
            self.characters, counts=self.counts.among(spans, self.counts.keys[kept], self.counts.rows[kept])
        )

    def sizes(self, char_ngrams: CharNgrams) -> list[int]:
        """The shortest and the longest piece of a word, or nothing."""
        if isinstance(char_ngrams, str):
            return list(AUTO_SIZES) if self.characters <= AUTO_CHARACTERS else []
        return list(char_ngrams or ())

    def add(self, later: "TextStatistics", char_ngrams: CharNgrams) -> None:
        self.characters += later.characters
        self.waiting.update(later.waiting)
        self.released.update(later.released)
        if later.counts or len(self.waiting) > _MOST_WAITING or sum(map(len, self.waiting)) > AUTO_CHARACTERS:
            self.counted(char_ngrams, later.counts)

    def counted(self, char_ngrams: CharNgrams, further: "NgramCounts | None" = None) -> "NgramCounts":
        """The counts of all the cells so far."""
        waiting, self.waiting = self.waiting, Counter()
        return self._count(list(waiting), np.array(list(waiting.values())), char_ngrams, further)

    def _count(
        self, texts: list[str], repeats: np.ndarray, char_ngrams: CharNgrams, further: "NgramCounts | None" = None
    ) -> "NgramCounts":
        from rosenblatt.encoding.ngrams.counting import NgramCounts, count, total

        known = filter(None, [self.counts, further, NgramCounts.of_words(self.released)])
        self.counts, self.released = total(chain(known, count(texts, repeats, self.sizes(char_ngrams)))), Counter()
        return self.counts
