"""The n-grams of a single text, in plain Python: the compiled loops take longer to call than a sentence takes here."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

from rosenblatt.encoding.ngrams import characters
from rosenblatt.encoding.ngrams.characters import FLAG, IGNORED, LETTER, MARK, SIGN, SPACE, SPLITTING, UNSPACED

_ASCII_WORD = re.compile(r"\w+|[^\w\s]")


def words_of(text: str, splitting: int) -> list[str]:
    """The words, as `loops.cut` finds them."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    words: list[str] = []
    last = SPACE
    for character in characters.folded([text], splitting)[0]:
        role, written = _role_and_spelling(character, splitting)
        if role == SPACE:
            last = SPACE
        elif role == FLAG and last == FLAG:
            words[-1], last = words[-1] + written, SIGN
        elif (role == LETTER and last == LETTER) or (role == MARK and last != SPACE):
            words[-1] += written
        elif role != IGNORED:
            words.append(written)
            last = role
    return words


def runs_of(words: list[str], sizes: Sequence[int]) -> list[str]:
    """The pairs of neighbours, and with `sizes` the longer runs of unspaced characters."""
    runs = list(map(" ".join, pairwise(words)))
    if sizes and not "".join(words).isascii():
        unspaced, shortest = 0, max(3, sizes[0])
        for end, word in enumerate(words, 1):
            unspaced = unspaced + 1 if _role_and_spelling(word[0], SPLITTING)[0] == UNSPACED else 0
            runs += [" ".join(words[end - width : end]) for width in range(shortest, min(unspaced, sizes[1]) + 1)]
    return runs


def pieces_of(word: str, sizes: Sequence[int]) -> Sequence[str]:
    """Only a run of letters has pieces. One may take in the space at either end of its word, but not both."""
    if not sizes or _role_and_spelling(word[0], SPLITTING)[0] != LETTER:
        return ()
    return (_short_cutter if len(word) <= 40 else _cutter)(len(word), *sizes)(f" {word} ")


def tf_idf(found: list[int], rarity: Sequence[float], length: float) -> tuple[list[int], list[float]]:
    """The distinct features among those found in a text, and their TF-IDF, scaled to this length."""
    if not found:
        return [], []
    if len(set(found)) == len(found):
        values = [rarity[at] for at in found]
    else:
        repeats = Counter(found)
        found = list(repeats)
        values = [rarity[at] if times == 1 else rarity[at] * (1 + math.log(times)) for at, times in repeats.items()]
    factor = length / math.hypot(*values)
    return found, [value * factor for value in values]


def _cutter(length: int, shortest: int, longest: int) -> Callable[[str], tuple[str, ...]]:
    slices = [
        slice(start, start + size)
        for size in range(shortest, min(longest, length + 1) + 1)
        for start in (range(length + 3 - size) if size > 1 else range(1, length + 1))
    ]
    return itemgetter(*slices) if len(slices) > 1 else lambda padded: tuple(padded[each] for each in slices)


_short_cutter = lru_cache(1024)(_cutter)


@lru_cache(2**15)
def _role_and_spelling(character: str, splitting: int) -> tuple[int, str]:
    role, code = divmod(characters.entry(character, splitting), 1 << characters.ROLE_SHIFT)
    return role, chr(code)
