"""In how many rows each n-gram occurs, in bounded memory."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rosenblatt.encoding.ngrams.batch import Batch, in_batches
from rosenblatt.encoding.ngrams.characters import SPLITTING
from rosenblatt.encoding.ngrams.spans import Spans
from rosenblatt.reading.numerals import first_rows

MAX_NGRAMS = 500_000  # that are counted in a column; past twice as many, the rarest are forgotten
LONGEST_NGRAM = 100  # characters


class NgramCounts(NamedTuple):
    """Distinct n-grams, end to end in `text`."""

    text: np.ndarray
    lengths: np.ndarray
    pieces: np.ndarray
    keys: np.ndarray
    rows: np.ndarray

    @classmethod
    def among(cls, spans: Spans, keys: np.ndarray, rows: np.ndarray) -> "NgramCounts":
        return cls(spans.text, spans.lengths, spans.pieces, keys, rows.astype(np.int64))

    @classmethod
    def of_words(cls, counts: Mapping[str, int]) -> "NgramCounts":
        spans = Spans.of(list(counts))
        return cls.among(spans, spans.keys(), np.array(list(counts.values())))

    def spans(self) -> Spans:
        return Spans(self.text, np.cumsum(self.lengths) - self.lengths, self.lengths, self.pieces)

    def are_words_or_pairs(self) -> np.ndarray:
        owners = np.searchsorted(np.cumsum(self.lengths), np.flatnonzero(self.text == ord(" ")), side="right")
        return ~self.pieces & (np.bincount(owners, minlength=len(self.keys)) < 2)

    def commonest(self, among: np.ndarray, most: int) -> np.ndarray:
        """The positions of up to `most` of these. The key settles a tie, so that the order of the rows does not."""
        return among if len(among) <= most else among[np.lexsort((self.keys[among], -self.rows[among]))[:most]]


def count(texts: Sequence[str], repeats: np.ndarray, sizes: Sequence[int]) -> Iterable[NgramCounts]:
    """The counts of each batch of texts, each of which stands for so many rows."""

    def work(part: slice) -> NgramCounts:
        batch = Batch(texts[part], SPLITTING, sizes)
        features, keys = pd.factorize(batch.spans.keys())
        found, first = batch.gathered(features, len(keys)), first_rows(features)
        weights = np.repeat(repeats[part].astype(float), np.diff(found.indptr))
        rows, kept = np.bincount(found.indices, weights, len(keys)), batch.spans.lengths[first] <= LONGEST_NGRAM
        return NgramCounts.among(batch.spans.copied(first[kept]), keys[kept], rows[kept])

    return in_batches(texts, work)


def total(parts: Iterable[NgramCounts]) -> NgramCounts:
    """The sum of one or more counts. They wait until there are many, since each sum goes through all that is known."""
    waiting: list[NgramCounts] = []
    for part in parts:
        waiting.append(part)
        if sum(len(each.keys) for each in waiting) > 4 * MAX_NGRAMS:
            waiting = [_sum(waiting)]
    return _sum(waiting)


def _sum(parts: list[NgramCounts]) -> NgramCounts:
    joined = NgramCounts(*map(np.concatenate, zip(*parts, strict=True)))
    codes, keys = pd.factorize(joined.keys)
    rows, first = np.bincount(codes, joined.rows), first_rows(codes)
    if len(keys) > 2 * MAX_NGRAMS:
        kept = np.sort(np.argsort(-rows, kind="stable")[:MAX_NGRAMS])
        keys, rows, first = keys[kept], rows[kept], first[kept]
    return NgramCounts.among(joined.spans().copied(first), keys, rows)
