"""The n-grams of some texts at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from rosenblatt.encoding.ngrams import loops
from rosenblatt.encoding.ngrams.characters import LETTER, UNSPACED, as_codes, folded, table_for
from rosenblatt.encoding.ngrams.spans import Spans, ranges
from rosenblatt.reading.numerals import first_rows
from rosenblatt.threads import Result, in_threads

_CHARACTERS = 2**20  # in a batch
_WORTH_THREADS = 2**17  # characters


class FeatureCounts(NamedTuple):
    """The arrays of a CSR matrix that says how often each text holds each feature."""

    indptr: np.ndarray
    indices: np.ndarray
    repeats: np.ndarray


class Batch:
    """Texts as a row of places, each of which holds a word: a run of letters, a sign, or one unspaced character.

    `spans` lists the n-grams. First come each distinct word and its pieces, which are thus worked out only once. Then,
    for each of `widths`, come the runs of that many words: pairs, and longer runs of unspaced characters, which stand
    in for the pieces of such a script. `sizes` is the shortest and the longest piece, or empty for none.
    """

    def __init__(self, texts: Sequence[str], splitting: int, sizes: Sequence[int]) -> None:
        text, starts, self.roles, self.firsts = _cut(texts, splitting)
        self.rows = np.repeat(np.arange(len(texts)), np.diff(self.firsts))
        places = Spans(text, starts[:-1], np.diff(starts) - 1, np.zeros(len(self.rows), bool))
        self.words = pd.factorize(places.keys())[0]
        first = first_rows(self.words)
        *own, self.bounds = _words_and_pieces(starts[first], places.lengths[first], self.roles[first] == LETTER, sizes)
        self.widths, self.runs = zip(*self._runs(sizes), strict=True)
        longer = [
            (starts[run], starts[run + width] - starts[run] - 1, np.zeros(len(run), bool))
            for width, run in zip(self.widths, self.runs, strict=True)
        ]
        self.spans = Spans(text, *map(np.concatenate, zip(own, *longer, strict=True)))

    def _runs(self, sizes: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Each width, with the places where a run of that many words starts."""
        goes_on = self.rows[1:] == self.rows[:-1]
        yield 2, np.flatnonzero(goes_on)
        if sizes and (unspaced := self.roles == UNSPACED).any():
            linked = np.append(goes_on & unspaced[1:] & unspaced[:-1], False)
            run = np.flatnonzero(linked)
            for width in range(3, sizes[1] + 1):
                run = run[linked[run + width - 2]]
                if width >= sizes[0]:
                    yield width, run

    def by_place(self, features: np.ndarray) -> np.ndarray:
        """A row for each width, with the feature of the run that starts at each place, or −1."""
        table, start = np.full((len(self.runs), len(self.words)), -1), self.bounds[-1]
        for row, run in zip(table, self.runs, strict=True):
            row[run], start = features[start : start + len(run)], start + len(run)
        return table

    def gathered(self, features: np.ndarray, width: int) -> FeatureCounts:
        """The texts' rows, where each of `spans` has one of so many features, or −1."""
        room = np.diff(self.bounds)[self.words].sum() + sum(map(len, self.runs))
        rows = FeatureCounts(np.empty(len(self.firsts), np.int64), np.empty(room, np.int32), np.empty(room, np.int32))
        work = np.zeros(width, np.int32), np.zeros(width // 64 + 1, np.uint64), np.zeros(width // 4096 + 1, np.uint64)
        loops.gather(self.firsts, self.words, self.bounds, features, self.by_place(features), *work, *rows)
        return FeatureCounts(rows.indptr, rows.indices[: rows.indptr[-1]], rows.repeats[: rows.indptr[-1]])

    def occurrences(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A place and a feature, for each word that has a part in each occurrence of a feature."""
        lengths = np.diff(self.bounds)[self.words]
        every = np.arange(len(self.words))
        parts = [(np.repeat(every, lengths), features[ranges(self.bounds[self.words], lengths)])]
        for width, run, row in zip(self.widths, self.runs, self.by_place(features), strict=True):
            parts += [(run + step, row[run]) for step in range(width)]
        places, found = map(np.concatenate, zip(*parts, strict=True))
        return places[found >= 0], found[found >= 0]

    def spelled(self) -> list[str]:
        """The distinct words, in the order that `words` numbers them."""
        return self.spans.strings(self.bounds[:-1])


def _cut(texts: Sequence[str], splitting: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    texts = folded(texts, splitting)
    codes, ends = as_codes("".join(texts)), np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
    text, starts = np.empty(2 * len(codes) + 1, np.uint32), np.empty(len(codes) + 1, np.int64)
    roles, firsts = np.empty(len(codes), np.uint8), np.empty(len(texts) + 1, np.int64)
    words = loops.cut(codes, ends, table_for(codes, splitting), text, starts, roles, firsts)
    return text, starts[: words + 1], roles[:words], firsts


def _words_and_pieces(
    starts: np.ndarray, lengths: np.ndarray, have_pieces: np.ndarray, sizes: Sequence[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The starts, lengths and `pieces` of each word followed by its pieces, and the bounds of each word's spans.

    A piece may take in the space at either end of its word. With both it would only be the word again.
    """
    each = np.arange(sizes[0], sizes[1] + 1) if sizes else np.empty(0, np.int64)
    padding = each > 1
    fits = have_pieces[:, None] & (each < lengths[:, None] + 2)
    fitting = np.where(fits, lengths[:, None] + 2 * padding - each + 1, 0)
    counts = np.column_stack([np.ones_like(starts), fitting])
    begins = np.column_stack([starts, starts[:, None] - padding])
    widths = np.repeat(np.column_stack([lengths, np.broadcast_to(each, fitting.shape)]), counts.ravel())
    bounds = np.concatenate([[0], np.cumsum(counts.sum(axis=1))])
    pieces = np.ones(len(widths), bool)
    pieces[bounds[:-1]] = False
    return ranges(begins.ravel(), counts.ravel()), widths, pieces, bounds


def in_batches(texts: Sequence[str], work: Callable[[slice], Result]) -> Iterator[Result]:
    """What `work` makes of each batch of the texts, in order."""
    sizes = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    total = int(sizes.max(initial=0))
    count = max(total // _CHARACTERS + 1, 2 * (total > _WORTH_THREADS))
    cuts = np.flatnonzero(np.diff(sizes * count // (total + 1))) + 1
    return in_threads(work, [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(texts)])])
