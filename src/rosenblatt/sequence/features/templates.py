"""The built-in features. They are the same for every language, and use no list of words.

A template such as `lower[-1] suffix3[0]` joins views of the tokens around the one to be tagged: here the word before in
lower case, and this word's last three letters. Each value that a template takes is one feature. A model file lists its
templates, so the lists below may change, but what a view means may not.
"""

import re
from typing import NamedTuple

from rosenblatt.sequence.features.forms import FORMS

MOST_PARTS = 3  # of a template
REACH = 2  # tokens to either side

WORDS = (
    "bias",
    *("word[0]", "lower[0]", "shape[0]", "outline[0]"),
    *(f"prefix{letters}[0]" for letters in (1, 2, 3, 4)),
    *(f"suffix{letters}[0]" for letters in (1, 2, 3, 4, 5)),
    *("lower[-2]", "lower[-1]", "lower[1]", "lower[2]"),
    *("suffix3[-1]", "suffix3[1]", "suffix1[-1]", "suffix1[1]", "prefix1[-1]", "prefix1[1]"),
    *("outline[-1]", "outline[1]", "lower[-1] suffix2[0]", "suffix2[0] lower[1]"),
    *("lower[-1] lower[0]", "lower[0] lower[1]", "lower[-1] lower[1]"),
    *("outline[-1] outline[0]", "outline[0] outline[1]", "outline[-1] outline[0] outline[1]"),
)

# For each further column of a token, such as a part of speech.
COLUMN = (
    *("{}[-2]", "{}[-1]", "{}[0]", "{}[1]", "{}[2]"),
    *("{0}[-2] {0}[-1]", "{0}[-1] {0}[0]", "{0}[0] {0}[1]", "{0}[1] {0}[2]", "{0}[-1] {0}[1]"),
    *("{0}[-2] {0}[-1] {0}[0]", "{0}[-1] {0}[0] {0}[1]", "{0}[0] {0}[1] {0}[2]"),
    *("{}[-1] lower[0]", "{}[0] lower[0]", "lower[0] {}[1]", "lower[-1] {}[0]", "{}[0] lower[1]"),
)

# To cut text, the second column is the plain rule's answer.
CUE = "column2[0]"
CHARACTERS = (
    *("bias", CUE),
    *("lower[-2]", "lower[-1]", "lower[0]", "lower[1]", "lower[2]"),
    *("lower[-2] lower[-1]", "lower[-1] lower[0]", "lower[0] lower[1]", "lower[1] lower[2]", "lower[-1] lower[1]"),
    *("outline[-1] outline[0] outline[1]", f"lower[0] {CUE}"),
)
# A tagger's own cuts gain by these, at "n't" and "Inc.". A segmenter would only be slower.
TRIGRAMS = ("lower[-2] lower[-1] lower[0]", "lower[-1] lower[0] lower[1]", "lower[0] lower[1] lower[2]")

SENTENCE_ENDS = (
    *(CUE, "column2[-1] column2[0] column2[1]"),
    *(f"{view}[{offset}] {CUE}" for view in ("lower", "outline") for offset in (-1, 0, 1, 2)),
    *(f"word[1] {CUE}", f"suffix2[0] {CUE}", f"lower[-1] lower[0] {CUE}", f"lower[1] lower[2] {CUE}"),
    *(f"outline[0] outline[1] {CUE}", f"outline[0] word[1] {CUE}", f"lower[0] outline[1] {CUE}"),
    *("outline[-1] outline[0] outline[1]", "outline[0] outline[1] outline[2]", "outline[-2] outline[-1] outline[0]"),
)

# With the notes of the lexicon. A tiny corpus goes without: its folds share too few words.
LEXICON_FROM = 2_000  # tokens
KNOWN_TAGS = ("tags[-1]", "tags[1]", "tags[2]", "tags[0] outline[0]", "tags[0] tags[1]", "tags[1] tags[2]")
KNOWN_WORDS = (
    *("starts[0]", "ends[0]", "within[0]", "starts[0] ends[0] within[0]"),
    *("lower[0] starts[0]", "lower[0] ends[0]", "ends[-1] starts[0]", "ends[0] starts[1]"),
)


def for_words(columns: int, tokens: int) -> tuple[str, ...]:
    """The templates for this many tokens of this many columns, of which the first is the word."""
    further = (template.format(f"column{column}") for column in range(2, columns + 1) for template in COLUMN)
    return (*WORDS, *further, *(KNOWN_TAGS if tokens >= LEXICON_FROM else ()))


def for_characters(tokens: int) -> tuple[str, ...]:
    return (*CHARACTERS, *(KNOWN_WORDS if tokens >= LEXICON_FROM else ()))


_PART = re.compile(
    r"(word|lower|shape|outline|tags|starts|ends|within|(?:prefix|suffix|column)(?=[1-9]))(\d{0,3})\[(-?\d)\]"
)


class TokenView(NamedTuple):
    """Some letters of one form of one column of a token."""

    column: int
    form: str
    letters: int  # the first so many; if negative, the last; if 0, all

    def of(self, text: str) -> str:
        return text[: self.letters] if self.letters > 0 else text[self.letters :]


LOWER = TokenView(0, "lower", 0)


def parsed(template: str) -> list[tuple[TokenView | str, int]]:
    """The views that a template joins, or the names of the lexicon's notes, each with the offset of its token."""
    parts: list[tuple[TokenView | str, int]] = []
    for part in template.split() if template != "bias" else []:
        if not (match := _PART.fullmatch(part)) or abs(int(match[3])) > REACH or len(parts) == MOST_PARTS:
            raise ValueError(f"the template {template} is not valid")
        name, number = match[1], int(match[2] or 0)
        view: TokenView | str = name
        if name == "column":
            view = TokenView(number - 1, "word", 0)
        elif name in (*FORMS, "prefix", "suffix"):
            view = TokenView(0, name if name in FORMS else "lower", -number if name == "suffix" else number)
        parts.append((view, int(match[3])))
    return parts
