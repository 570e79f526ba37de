"""The compiled side of the built-in features: from the letters of tokens to the numbers of their features.

Each view of each distinct token is hashed once. A feature's key mixes its template with the hashes of its views, and
with the lexicon's notes. Keys live in memory only. What is saved of a feature is its origin: its template, and for each
part the token or note with which it was first seen.
"""

from typing import NamedTuple

import numpy as np
from numba import int32, uint64, uintp

from rosenblatt.compiled import compiled, inner
from rosenblatt.sequence.features.hashing import ONE, START, empty_table, mix, slot_of
from rosenblatt.sequence.features.templates import MOST_PARTS, REACH
from rosenblatt.sequence.weights import Tokens
from rosenblatt.training.ops.simd import prefetch

EDGE = 0  # the number of the token that lies beyond either end of a sentence, and its notes
_STRETCH = 200  # This many tokens are looked up together, a template at a time.


class Templates(NamedTuple):
    """All but `sizes` have an entry for each part of each template."""

    sizes: np.ndarray
    rows: np.ndarray  # of `Text.numbers`
    views: np.ndarray  # for row 0, the row of `Text.hashes`
    offsets: np.ndarray

    @classmethod
    def empty(cls, count: int) -> "Templates":
        return cls(np.zeros(count, np.int64), *np.zeros((3, count, MOST_PARTS), np.int64))


class Text(NamedTuple):
    """Sentences, with REACH edges around each."""

    numbers: np.ndarray  # Row 0 has each token's number among the distinct ones, from 1. The others have its notes.
    hashes: np.ndarray  # for each view and each distinct token


class Scratch(NamedTuple):
    keys: np.ndarray  # for each token of a stretch
    found: np.ndarray  # the feature of each template there, or -1


def text_of(tokens: np.ndarray, notes: np.ndarray, bounds: np.ndarray, hashes: np.ndarray) -> Text:
    numbers = np.full((1 + len(notes), len(tokens) + REACH * len(bounds)), EDGE, np.int32)
    _spread(tokens, notes, bounds, numbers)
    return Text(numbers, hashes)


def list_of(count: int, hashes: np.ndarray) -> Text:
    """Each of the distinct tokens once, without notes."""
    numbers = np.full((1, count + 2 * REACH), EDGE, np.int32)
    numbers[0, REACH:-REACH] = np.arange(1, count + 1)
    return Text(numbers, hashes)


@compiled
def _spread(tokens: np.ndarray, notes: np.ndarray, bounds: np.ndarray, numbers: np.ndarray) -> None:
    for i in range(len(bounds) - 1):
        for t in range(bounds[i], bounds[i + 1]):
            numbers[0, t + REACH * (i + 1)] = tokens[t] + 1
            for row in range(len(notes)):
                numbers[row + 1, t + REACH * (i + 1)] = notes[row, t]


@compiled
def hash_views(codes: np.ndarray, bounds: np.ndarray, views: np.ndarray, hashes: np.ndarray) -> None:
    """`codes` has the letters of one form of each token but the edge. `views` has rows of a view and its `letters`."""
    for token in range(len(bounds) - 1):
        start, stop = bounds[token], bounds[token + 1]
        for k in range(len(views)):
            view, letters = views[k, 0], views[k, 1]
            first = max(start, stop + letters) if letters < 0 else start
            value = START
            for j in range(first, min(stop, start + letters) if letters > 0 else stop):
                value = mix(value, codes[j])
            hashes[view, token + 1] = value


def scratch_for(text: Text, templates: int) -> Scratch:
    size = min(_STRETCH, text.numbers.shape[1])
    return Scratch(np.empty(size, np.uint64), np.empty((templates, size), np.int32))


@compiled
def find(text: Text, templates: Templates, chosen: np.ndarray, table: np.ndarray, scratch: Scratch, x: Tokens) -> None:
    """Fill `x` with those features of each token that the `chosen` templates give and the table has."""
    (keys, found), t, end = scratch, 0, text.numbers.shape[1] - REACH
    for start in range(REACH, end, len(keys)):
        size = min(len(keys), end - start)
        for at in range(len(chosen)):
            _keys_of(text, start, size, templates, chosen[at], table, keys)
            for k in range(size):
                found[at, k] = int32(table[slot_of(table, keys[k]) + ONE]) - 1
        t = _by_token(text, start, size, found, x, t)


@compiled
def learn(
    text: Text,
    templates: Templates,
    table: np.ndarray,
    scratch: Scratch,
    x: Tokens,
    origins: np.ndarray,
    at: np.ndarray,
) -> bool:
    """Fill `x` with all features of each token, and number the new ones. False if `origins` needs more room first.

    `at` holds how far the work has come: the position in the text, the token, and the number of features.
    """
    (keys, found), end = scratch, text.numbers.shape[1] - REACH
    for start in range(at[0], end, len(keys)):
        size, known = min(len(keys), end - start), at[2]
        if known + found.size > len(origins):
            return False
        for template in range(len(found)):
            _keys_of(text, start, size, templates, template, table, keys)
            for k in range(size):
                slot = slot_of(table, keys[k])
                if not table[slot] and text.numbers[0, start + k] != EDGE:
                    table[slot], table[slot + ONE], origins[known, 0] = keys[k], known + 1, template
                    for part in range(templates.sizes[template]):
                        row, offset = templates.rows[template, part], templates.offsets[template, part]
                        origins[known, 1 + part] = text.numbers[row, start + k + offset]
                    known += 1
                found[template, k] = int32(table[slot + ONE]) - 1
        at[0], at[1], at[2] = start + size, _by_token(text, start, size, found, x, at[1]), known
    return True


def new_table(origins: np.ndarray, hashes: np.ndarray, templates: Templates, room: int) -> np.ndarray:
    """These features by their keys, with room for `room` of them.

    It holds 1 more than a feature's number, so that a free slot reads as -1 with no branch to mispredict.
    """
    table = empty_table(room)
    _enter(origins, hashes, templates, table)
    return table


@compiled
def _enter(origins: np.ndarray, hashes: np.ndarray, templates: Templates, table: np.ndarray) -> None:
    for feature in range(len(origins)):
        template = origins[feature, 0]
        key = mix(START, template)
        for part in range(templates.sizes[template]):
            row, view = templates.rows[template, part], templates.views[template, part]
            key = mix(key, _value(origins[feature, 1 + part], row, hashes, view))
        slot = slot_of(table, key | ONE)
        table[slot], table[slot + ONE] = key | ONE, feature + 1


@inner
def _keys_of(
    text: Text, start: int, size: int, templates: Templates, template: int, table: np.ndarray, keys: np.ndarray
) -> None:
    """One template's keys along a stretch of the text. Their slots are fetched into the cache."""
    for k in range(size):
        keys[k] = mix(START, template)
    for part in range(templates.sizes[template]):
        row, view = templates.rows[template, part], templates.views[template, part]
        first = start + templates.offsets[template, part]
        for k in range(size):
            keys[k] = mix(keys[k], _value(text.numbers[uintp(row), uintp(first + k)], row, text.hashes, view))
    for k in range(size):
        keys[k] |= ONE
        slot = keys[k] & uint64(len(table) - 2)
        prefetch(table, slot, slot + ONE)


@inner
def _value(number: int, row: int, hashes: np.ndarray, view: int) -> np.uint64:
    """What a part adds to a key: a note as it is, and of a token the hash of a view."""
    return uint64(number) if row else hashes[uintp(view), uintp(number)]


@inner
def _by_token(text: Text, start: int, size: int, found: np.ndarray, x: Tokens, t: int) -> int:
    """Put what was found in a stretch into `x`, from token t on. Returns the next token."""
    count = x.starts[t]
    for k in range(size):
        if text.numbers[0, start + k] != EDGE:
            for template in range(len(found)):
                x.features[uintp(count)] = feature = found[template, k]
                count += feature >= 0
            t += 1
            x.starts[t] = count
    return t
