"""Text as the characters that a segmenter tags.

A character is what a reader takes for one: a grapheme cluster (Unicode's annex 29), with any marks that follow it.
Unicode revises those rules, and a model is lost on clusters that it has not met. So one version of them stands here.
"""

import tomllib
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.sequence.features.hashing import code_points

# What starts at a code point. White space always ends a word, so text falls into runs of it and stretches between.
NOTHING, CHARACTER, STRETCH, SPACES = range(4)

# A bit for each property, in the order of characters.toml.
_SPACE, _CONTROL, _MARK, _EXTEND, _SPACING, _PREPEND, _FLAG, _PICTURE = (1 << bit for bit in range(8))
_CONSONANT, _LINKER, _CONJUNCT, _LEAD, _VOWEL, _TRAIL = (1 << bit for bit in range(8, 14))
_ATTACHED = _MARK | _EXTEND | _SPACING
_JOINER, _CR, _LF, _FIRST_HANGUL, _LAST_HANGUL = 0x200D, 0x0D, 0x0A, 0xAC00, 0xD7A3


def starts_in(codes: np.ndarray, bounds: np.ndarray, loose_linkers: str = "") -> np.ndarray:
    """What starts at each code point of some texts. A linker joins the consonant after it, unless it is loose."""
    properties = _properties()[codes]
    if loose_linkers:
        properties[np.isin(codes, code_points(loose_linkers))] &= ~_LINKER
    starts = np.empty(len(codes), np.uint8)
    _find_starts(codes, properties, bounds, starts)
    return starts


def starts_between_spaces(codes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """As `starts_in`, but no character reaches into white space, which is all that `str.split` takes for such."""
    is_space = np.strings.isspace(codes.view("U1"))
    is_bound = np.diff(is_space, prepend=False, append=False)
    is_bound[bounds] = True
    spaced = codes.copy()
    spaced[is_space] = ord(" ")
    return starts_in(spaced, np.flatnonzero(is_bound))


def characters_of(codes: np.ndarray, starts: np.ndarray) -> list[str]:
    text = text_of(codes)
    if starts.all():
        return list(text)
    return [text[start:stop] for start, stop in pairwise([*np.flatnonzero(starts).tolist(), len(text)])]


def with_words(starts: np.ndarray, spans: Iterable[tuple[int, int]]) -> np.ndarray:
    """The starts, changed so that each of these spans is one stretch."""
    for start, end in spans:
        starts[start:end] = NOTHING
        starts[start] = STRETCH
        starts[end : end + 1] = np.maximum(starts[end : end + 1], STRETCH)
    return starts


def text_of(codes: np.ndarray) -> str:
    return codes.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def loose_linkers(words: Iterable[str], characters: Iterable[str]) -> str:
    """The linkers, such as Khmer's coeng, that stand before a consonant in these words but in none of their characters.

    Such a model was trained under older rules, by which they joined nothing.
    """
    return "".join(sorted(_linkers_in(words) - _linkers_in(characters)))


def _linkers_in(texts: Iterable[str]) -> set[str]:
    codes = code_points(" ".join(texts))
    properties = _properties()[codes]
    links = (properties[:-1] & _LINKER != 0) & (properties[1:] & _CONSONANT != 0)
    return set(text_of(codes[:-1][links]))


@cache
def _properties() -> np.ndarray:
    properties = np.zeros(0x110000, np.int16)
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="ascii"))
    for bit, ranges in enumerate(table.values()):
        for first, _, last in (each.partition("-") for each in ranges.split()):
            properties[int(first, 16) : int(last or first, 16) + 1] |= 1 << bit
    return properties


@compiled
def _find_starts(codes: np.ndarray, properties: np.ndarray, bounds: np.ndarray, starts: np.ndarray) -> None:
    for text in range(len(bounds) - 1):
        first, stop = bounds[text], bounds[text + 1]
        was_space = after_linker = after_picture = in_flag = False
        for i in range(first, stop):
            own, before = properties[i], properties[i - 1] if i > first else 0
            following = i + 2 if codes[i] == _CR and i + 1 < stop and codes[i + 1] == _LF else i + 1
            bears_mark = following < stop and properties[following] & _ATTACHED != 0
            is_space = own & _SPACE != 0 and not bears_mark and not before & _PREPEND
            if i == first or is_space != was_space:
                starts[i] = SPACES if is_space else STRETCH
            elif is_space or own & _MARK or (codes[i - 1] == _CR and codes[i] == _LF):
                starts[i] = NOTHING
            elif (own | before) & _CONTROL:
                starts[i] = CHARACTER
            elif (
                own & _ATTACHED
                or before & _PREPEND
                or (after_linker and own & _CONSONANT)
                or (after_picture and codes[i - 1] == _JOINER and own & _PICTURE)
                or (in_flag and own & _FLAG)
                or _go_on_a_syllable(codes[i - 1], before, codes[i], own)
            ):
                starts[i] = NOTHING
            else:
                starts[i] = CHARACTER
            was_space = is_space
            after_linker = own & _LINKER != 0 or (after_linker and own & _CONJUNCT != 0)
            after_picture = own & _PICTURE != 0 or (after_picture and own & _EXTEND != 0)
            in_flag = own & _FLAG != 0 and not in_flag


@inner
def _go_on_a_syllable(code_before: int, before: int, code: int, own: int) -> bool:
    """Whether two code points are parts of one syllable of Hangul. Every 28th whole syllable has no last consonant."""
    is_whole = _FIRST_HANGUL <= code_before <= _LAST_HANGUL
    if before & _LEAD:
        return own & (_LEAD | _VOWEL) != 0 or _FIRST_HANGUL <= code <= _LAST_HANGUL
    if before & _VOWEL or (is_whole and (code_before - _FIRST_HANGUL) % 28 == 0):
        return own & (_VOWEL | _TRAIL) != 0
    return (is_whole or before & _TRAIL != 0) and own & _TRAIL != 0
