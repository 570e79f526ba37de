"""N-grams as stretches of one array of characters, so that none needs a Python object."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rosenblatt.encoding.ngrams import loops
from rosenblatt.encoding.ngrams.characters import as_codes, as_text


class Spans(NamedTuple):
    text: np.ndarray  # code points
    starts: np.ndarray
    lengths: np.ndarray
    pieces: np.ndarray  # whether each is a piece of a word, and not one or more whole words

    @classmethod
    def of(cls, strings: Sequence[str], pieces: int = 0) -> "Spans":
        """The last `pieces` of the strings are pieces of words."""
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        are_pieces = np.arange(len(strings)) >= len(strings) - pieces
        return cls(as_codes("".join(strings)).copy(), np.cumsum(lengths) - lengths, lengths, are_pieces)

    def keys(self) -> np.ndarray:
        """A hash for each. Among a million n-grams, the chance that any two share one is 3 in 100 million."""
        keys = np.empty(len(self.starts), np.uint64)
        loops.hash_spans(*self, keys)
        return keys

    def copied(self, chosen: np.ndarray) -> "Spans":
        """The chosen spans, end to end in a text of their own."""
        lengths = self.lengths[chosen]
        text = np.empty(lengths.sum(), np.uint32)
        loops.copy_spans(self.text, self.starts[chosen], lengths, text)
        return Spans(text, np.cumsum(lengths) - lengths, lengths, self.pieces[chosen])

    def strings(self, chosen: np.ndarray) -> list[str]:
        spans = self.copied(chosen)
        text = as_text(spans.text)
        return [text[start:end] for start, end in pairwise([*spans.starts.tolist(), len(text)])]


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
