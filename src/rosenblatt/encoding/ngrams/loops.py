"""The compiled loops over characters and n-grams. The caller allocates all that they write to."""

import math

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.encoding.ngrams.characters import FLAG, IGNORED, LETTER, MARK, ROLE_SHIFT, SIGN, SPACE

_BLANK = ord(" ")
_ONE, _HALF = np.uint64(1), np.uint64(32)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
# Times a power of two, a de Bruijn sequence has different top six bits for each power.
_DE_BRUIJN, _TOP = np.uint64(0x03F79D71B4CB0A89), np.uint64(58)
_POWERS = np.argsort((_ONE << np.arange(64, dtype=np.uint64)) * _DE_BRUIJN >> _TOP)


@compiled
def cut(
    codes: np.ndarray,
    ends: np.ndarray,
    table: np.ndarray,
    text: np.ndarray,
    starts: np.ndarray,
    roles: np.ndarray,
    firsts: np.ndarray,
) -> int:
    """Write all the rows' words into `text`, with a space on each side of each, and return how many there are.

    `starts` gets where each word starts, `roles` the role of its first character, and `firsts` each row's first word.
    """
    size = words = begin = 0
    for row in range(len(ends)):
        firsts[row], last = words, SPACE
        for at in range(begin, ends[row]):
            entry = table[codes[at]]
            role = entry >> ROLE_SHIFT
            if role == SPACE:
                last = SPACE
            elif role != IGNORED:
                if role == FLAG and last == FLAG:
                    last = SIGN
                elif not ((role == LETTER and last == LETTER) or (role == MARK and last != SPACE)):
                    text[size] = _BLANK
                    size += 1
                    starts[words], roles[words], last = size, role, role
                    words += 1
                text[size] = entry & ((1 << ROLE_SHIFT) - 1)
                size += 1
        begin = ends[row]
    text[size], starts[words], firsts[len(ends)] = _BLANK, size + 1, words
    return words


@compiled
def hash_spans(text: np.ndarray, starts: np.ndarray, lengths: np.ndarray, pieces: np.ndarray, keys: np.ndarray) -> None:
    """A key of 64 bits for each span of the text. A piece has another key than the word that is spelled like it."""
    for span in range(len(starts)):
        key = _MULTIPLIER if pieces[span] else ~_MULTIPLIER
        for at in range(starts[span], starts[span] + lengths[span]):
            key = (key ^ np.uint64(text[at])) * _MULTIPLIER
            key ^= key >> _HALF
        keys[span] = key


@compiled
def copy_spans(text: np.ndarray, starts: np.ndarray, lengths: np.ndarray, copy: np.ndarray) -> None:
    size = 0
    for span in range(len(starts)):
        for at in range(starts[span], starts[span] + lengths[span]):
            copy[size] = text[at]
            size += 1


@compiled
def gather(
    firsts: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    of_words: np.ndarray,
    of_places: np.ndarray,
    tally: np.ndarray,
    bits: np.ndarray,
    groups: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    repeats: np.ndarray,
) -> None:
    """Each row's features in rising order, with how often each occurs, as the arrays of a CSR matrix.

    The word at a place has the features `of_words[bounds[word]:bounds[word + 1]]`, and those of the longer n-grams that
    start there are `of_places[:, place]`; −1 is none. Sorting would take most of the time. So each feature sets one of
    the `bits`, each 64 of those set one in `groups`, and the row is read back from them. All three end as zeros again.
    """
    size = indptr[0] = 0
    for row in range(len(firsts) - 1):
        for place in range(firsts[row], firsts[row + 1]):
            for at in range(bounds[words[place]], bounds[words[place] + 1]):
                _note(of_words[at], tally, bits, groups)
            for kind in range(len(of_places)):
                _note(of_places[kind, place], tally, bits, groups)
        for group in range(len(groups)):
            while groups[group]:
                block = 64 * group + _take_lowest(groups, group)
                while bits[block]:
                    feature = 64 * block + _take_lowest(bits, block)
                    indices[size], repeats[size], tally[feature] = feature, tally[feature], 0
                    size += 1
        indptr[row + 1] = size


@compiled
def weigh(
    indptr: np.ndarray,
    indices: np.ndarray,
    repeats: np.ndarray,
    rarity: np.ndarray,
    words: int,
    length: float,
    values: np.ndarray,
) -> None:
    """TF-IDF: (1 + ln repeats) × rarity, scaled so that each row has this length.

    Half of its square goes to the first `words` features and half to the pieces after them, which would drown them.
    """
    for row in range(len(indptr) - 1):
        of_words = of_pieces = 0.0
        for at in range(indptr[row], indptr[row + 1]):
            value = rarity[indices[at]]
            if repeats[at] > 1:
                value *= 1 + math.log(repeats[at])
            values[at] = value
            if indices[at] < words:
                of_words += value * value
            else:
                of_pieces += value * value
        shares = (2 if of_words and of_pieces else 1) / length**2
        of_words, of_pieces = math.sqrt(shares * of_words), math.sqrt(shares * of_pieces)
        for at in range(indptr[row], indptr[row + 1]):
            values[at] /= of_words if indices[at] < words else of_pieces


@inner
def _note(feature: int, tally: np.ndarray, bits: np.ndarray, groups: np.ndarray) -> None:
    if feature >= 0:
        tally[feature] += 1
        bits[feature >> 6] |= _ONE << np.uint64(feature & 63)
        groups[feature >> 12] |= _ONE << np.uint64((feature >> 6) & 63)


@inner
def _take_lowest(bits: np.ndarray, at: int) -> int:
    """Clear the lowest bit that is set in `bits[at]`, and return its position."""
    rest = bits[at] & (bits[at] - _ONE)
    lowest, bits[at] = bits[at] ^ rest, rest
    return _POWERS[lowest * _DE_BRUIJN >> _TOP]
