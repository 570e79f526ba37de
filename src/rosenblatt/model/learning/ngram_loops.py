"""The compiled loops that find a text's n-grams in a table that can grow, and add those that are new.

Nearly every text brings a new pair of words, and a Python object for each would cost more than all the learning.
"""

import math

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.encoding.ngrams.characters import LETTER, UNSPACED
from rosenblatt.encoding.ngrams.loops import cut
from rosenblatt.encoding.text import TELLING

LONGEST = 200  # characters. A longer n-gram is not added.
NGRAM = np.dtype(
    [
        ("key", np.uint64),
        ("start", np.int64),  # in the letters
        ("visit", np.int64),  # the last text that held it
        ("count", np.int64),  # for TF-IDF: how many rows of training held it
        ("length", np.int32),
        ("slot", np.int32),
        ("repeats", np.int32),  # in that last text
        ("is_piece", np.bool_),
    ],
    align=True,
)
TABLE = np.dtype(
    [
        *((name, np.int64) for name in ("ngrams", "letters", "visit")),  # how many so far
        *((name, np.int64) for name in ("shortest", "longest", "rows", "unknown")),  # as in the plan; a slot, or 0
        ("length", np.float64),  # of a text's TF-IDF, or 0 for none
        *((name, np.int64) for name in ("found", "missing", "missing_letters")),  # of the last text
    ]
)
_MULTIPLIER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def room_for(characters: int) -> int:
    """The size of the `work` for a text of this length."""
    return 4 * characters + 5


@compiled
def look_up(
    codes: np.ndarray,
    roles_of: np.ndarray,
    work: np.ndarray,
    table: np.ndarray,
    index: np.ndarray,
    ngrams: np.ndarray,
    missing: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
) -> tuple[int, int, int]:
    """Write a text's features into `slots` and `values`, and the n-grams that the table lacks into `missing`.

    Return the number of each, and the letters in the latter. Those are spans of the start of `work`, with repeats.
    """
    own, size = table[0], len(codes)
    text, starts, roles = work[: 2 * size + 1], work[2 * size + 1 : 3 * size + 2], work[3 * size + 2 : 4 * size + 2]
    ends, firsts = work[4 * size + 2 : 4 * size + 3], work[4 * size + 3 : 4 * size + 5]
    ends[0], unspaced = size, 0
    own.visit, own.found, own.missing, own.missing_letters = own.visit + 1, 0, 0, 0
    known = (own, index, ngrams, missing, slots)
    for word in range(cut(codes, ends, roles_of, text, starts, roles, firsts)):
        start, end = starts[word], starts[word + 1] - 1
        unspaced = unspaced + 1 if roles[word] == UNSPACED else 0
        for width in range(1, min(word + 1, max(2, min(unspaced, own.longest))) + 1):
            if width <= 2 or width >= own.shortest:
                _note(text, starts[word + 1 - width], end, False, known)
        if roles[word] == LETTER and own.shortest:
            for length in range(own.shortest, min(own.longest, end - start + 1) + 1):
                padding = 1 if length > 1 else 0
                for first in range(start - padding, end + padding - length + 1):
                    _note(text, first, first + length, True, known)
    return _features(own, ngrams, slots, values), own.missing, own.missing_letters


@compiled
def add_missing(
    text: np.ndarray,
    table: np.ndarray,
    index: np.ndarray,
    ngrams: np.ndarray,
    missing: np.ndarray,
    letters: np.ndarray,
    free: np.ndarray,
) -> int:
    """Give the first of the `free` slots to what the last text lacked, and return how many. There must be room."""
    own, added = table[0], 0
    for span in missing[: own.missing]:
        place = _place(span.key, index, ngrams)
        if not index[place]:
            new = ngrams[own.ngrams]
            new.key, new.start, new.length, new.is_piece = span.key, own.letters, span.length, span.is_piece
            new.slot, new.count = free[added], 1
            for at in range(span.length):
                letters[own.letters + at] = text[span.start + at]
            own.ngrams, own.letters, added = own.ngrams + 1, own.letters + span.length, added + 1
            index[place] = own.ngrams
    return added


@compiled
def build_index(ngrams: np.ndarray, letters: np.ndarray, index: np.ndarray) -> None:
    """Fill an empty index, whose size is a power of two."""
    for number in range(len(ngrams)):
        ngram = ngrams[number]
        ngram.key = _key(letters, ngram.start, ngram.start + ngram.length, ngram.is_piece)
        index[_place(ngram.key, index, ngrams)] = number + 1


@inner
def _note(text: np.ndarray, start: int, end: int, is_piece: bool, known: tuple) -> None:
    """Put the number of this n-gram among those that were found, once."""
    own, index, ngrams, missing, found = known
    key = _key(text, start, end, is_piece)
    place = _place(key, index, ngrams)
    if not index[place]:
        if end - start <= LONGEST:
            span = missing[own.missing]
            span.key, span.start, span.length, span.is_piece = key, start, end - start, is_piece
            own.missing, own.missing_letters = own.missing + 1, own.missing_letters + end - start
        return
    ngram = ngrams[index[place] - 1]
    if ngram.visit != own.visit:
        ngram.visit, ngram.repeats = own.visit, 0
        found[own.found] = index[place] - 1
        own.found += 1
    ngram.repeats += 1


@inner
def _features(own: np.record, ngrams: np.ndarray, slots: np.ndarray, values: np.ndarray) -> int:
    """Turn the numbers of the n-grams into slots, with the values that `TextPlan` gives them."""
    of_words, of_pieces, tells = 0.0, 0.0, False
    for at in range(own.found):
        ngram = ngrams[slots[at]]
        tells |= not ngram.is_piece or ngram.length >= min(TELLING, own.longest)
        values[at] = 1.0
        if own.length:
            values[at] = (math.log((1 + own.rows) / (1 + ngram.count)) + 1) * (1 + math.log(ngram.repeats))
            of_pieces += values[at] ** 2 if ngram.is_piece else 0.0
            of_words += 0.0 if ngram.is_piece else values[at] ** 2
    if own.unknown and not tells:
        slots[0], values[0] = own.unknown, 1.0
        return 1
    shares = 2 if of_words and of_pieces else 1
    for at in range(own.found):
        ngram = ngrams[slots[at]]
        slots[at] = ngram.slot
        if own.length:
            values[at] *= own.length / math.sqrt(shares * (of_pieces if ngram.is_piece else of_words))
    return own.found


@inner
def _key(text: np.ndarray, start: int, end: int, is_piece: bool) -> np.uint64:
    key = _MULTIPLIER if is_piece else ~_MULTIPLIER
    for at in range(start, end):
        key = (key ^ np.uint64(text[at])) * _MULTIPLIER
        key ^= key >> _HALF
    return key


@inner
def _place(key: np.uint64, index: np.ndarray, ngrams: np.ndarray) -> int:
    """Where the index has this key's n-gram, counted from 1, or else the 0 that is to be its place."""
    place = int(key >> _HALF) & (len(index) - 1)
    while index[place] and ngrams[index[place] - 1].key != key:
        place = (place + 1) & (len(index) - 1)
    return place
