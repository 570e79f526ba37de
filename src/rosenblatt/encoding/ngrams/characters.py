"""What each character does to a text: part words, build one, or stand alone."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

SPLITTING = 3  # The edition of these rules. A model keeps the one that it was trained with.

SPACE, LETTER, SIGN, UNSPACED, MARK, FLAG, IGNORED = range(1, 8)
ROLE_SHIFT = 24  # An entry of the table holds the role above the character that is written.

# Scripts that are written without spaces: Thai, Lao, Myanmar, Khmer, kana and Chinese characters.
_FIRST_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0002ffff"
_UNSPACED = f"{_FIRST_UNSPACED}\u3005\uf900-\ufaff\U00030000-\U0003ffff"
_FIRST_LETTER = re.compile(rf"[^\W{_FIRST_UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff]")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_WORD = re.compile(rf"[{_UNSPACED}{_EMOJI}]|[^\s{_UNSPACED}{_EMOJI}]+")
_STRAIGHT = dict(zip("‘’“”–—", "''\"\"--", strict=True))


def rough_words(text: str) -> list[str]:
    """Enough to tell text from categories: what spaces part, each emoji, and each character of Chinese."""
    return _WORD.findall(text)


def folded(texts: Sequence[str], splitting: int) -> list[str]:
    """One spelling for each letter, whatever its case, width or composition. ASCII is left to the table."""
    if splitting == 1:
        return [text if text.isascii() else unicodedata.normalize("NFKC", text).casefold() for text in texts]
    return [text if text.isascii() else _fold(text, splitting) for text in texts]


def _fold(text: str, splitting: int) -> str:
    # NFKC would make a space and an accent of ´ for an apostrophe, and the Turkish İ folds to i with a second dot.
    text = unicodedata.normalize("NFKC", text.replace("´", "'")).casefold().replace("i\u0307", "i")
    return text.replace("\u0131", "i") if splitting > 2 else text  # Its capital, I, folds to i.


def as_codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def as_text(codes: np.ndarray) -> str:
    return codes.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def table_for(codes: np.ndarray, splitting: int) -> np.ndarray:
    """An entry for each code point, filled in at least for these."""
    table = _table(splitting)
    wide = codes[codes > 127]
    for code in np.unique(wide[table[wide] == 0]).tolist():
        table[code] = entry(chr(code), splitting)
    return table


@cache
def _table(splitting: int) -> np.ndarray:
    table = np.zeros(sys.maxunicode + 1, np.uint32)
    table[:128] = [entry(chr(code), splitting) for code in range(128)]
    return table


def entry(character: str, splitting: int) -> int:
    character = character.lower() if character.isascii() else character
    role = _first_role(character) if splitting == 1 else _role(character)
    return role << ROLE_SHIFT | ord(_STRAIGHT.get(character, character))


def _first_role(character: str) -> int:
    return LETTER if _FIRST_LETTER.match(character) else SPACE if character.isspace() else SIGN


def _role(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace() or character == "\u200b":
        return SPACE
    # Joiners, soft hyphens, marks of direction, the choice of an emoji's style, and the stroke that stretches Arabic.
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f" or character == "\u0640":
        return IGNORED
    if category[0] == "M":
        return MARK
    if "\U0001f1e6" <= character <= "\U0001f1ff":  # Two of these spell a country's flag.
        return FLAG
    if not (character.isalnum() or character == "_"):
        return SIGN
    return UNSPACED if _IS_UNSPACED.match(character) else LETTER
