"""The text that sentences of tokens came from: as their file gives it, or else spaced as people write."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np

from rosenblatt.sequence.features.hashing import code_points
from rosenblatt.sequence.raw.plain_rule import LETTER, UNSPACED
from rosenblatt.sequence.sentences import bounds_of

_UNSPACED, _LETTER = re.compile(f"[{UNSPACED}]"), re.compile(LETTER)
_WIDE = f"[{UNSPACED}，！？：；（）]"
CLITIC = r"(?:['’]\w\w?|[nN]['’][tT])"
_NO_SPACE = re.compile(
    rf"""\ (?:
        (?=(?:[.,;:!?%)\]}}”’»…،؛؟।]+|{CLITIC})(?!\S))
        | (?<=(?<!\S)[(\[{{“‘«„$£¿¡]\ ) | (?<=\w['’]\ )(?=\w)
        | (?={_WIDE}) | (?<={_WIDE}\ )
    )""",
    re.VERBOSE,
)
_QUOTED = re.compile(r'(?<!\S)" ([^"]*) "')
_HYPHEN, _HYPHENATED = re.compile(r"(?<=\w) - (?=\w)"), re.compile(r"\w-\w")
_AT_SPACED_LETTERS = re.compile(rf"(?<={LETTER})\n(?={LETTER})")


class Sentence(list[Any]):
    """A list of tokens, with what its file says of the text."""

    text: str | None = None
    opens: Literal["document", "paragraph"] | None = None
    # By the place of its first word: how many words a token such as the French "du" stands for, and the token.
    contractions: dict[int, tuple[int, str]] | None = None


class RunningText(NamedTuple):
    """Word t is text[starts[t]:ends[t]]. The words of a contraction share its offsets."""

    text: str
    starts: np.ndarray
    ends: np.ndarray
    bounds: np.ndarray  # of the sentences, among the words
    lines: list[str]  # The text is these, with a line feed between each two.
    line_of: np.ndarray  # each sentence
    guessed: int  # how many sentences had no text that fits their tokens

    def in_lines(self) -> tuple[np.ndarray, np.ndarray]:
        """The starts and the ends of the words, in the lines joined with nothing between them."""
        offsets = bounds_of(self.lines)
        line = np.repeat(self.line_of, np.diff(self.bounds))
        return np.maximum(self.starts - line, offsets[line]), np.maximum(self.ends - line, offsets[line])

    def tokens(self) -> np.ndarray:
        """The words that stand for a token of the text: not an empty one, and of a contraction the first."""
        return np.flatnonzero(np.diff(self.ends, prepend=0) > 0)


def running_text(
    sentences: Sequence[Sequence[Any]], lines: Literal["sentences", "paragraphs", "likely"]
) -> RunningText:
    """The sentences as one text, with a line for each sentence or for each paragraph.

    Where no paragraphs are marked, a document is one. But in "likely" lines a sentence without a last sign, such as a
    heading or a query, then ends its line too.
    """
    forms = [_forms(sentence) for sentence in sentences]
    spaced = "\n".join(map(" ".join, forms))
    has_spaces, splits_hyphens = (
        not _is_unspaced(spaced),
        len(_HYPHEN.findall(spaced)) > len(_HYPHENATED.findall(spaced)),
    )
    openings = [getattr(sentence, "opens", None) for sentence in sentences]
    cautious = lines == "likely" and has_spaces and "paragraph" not in openings
    parts: list[list[str]] = []  # of each line
    line_of, guessed = [], 0
    for sentence, own, opens in zip(sentences, forms, openings, strict=True):
        text = getattr(sentence, "text", None)
        if text is None or "".join(text.split()) != "".join("".join(own).split()):
            text, guessed = _spaced_as_usual(own, splits_hyphens), guessed + 1
        follows_sign = bool(parts) and not parts[-1][-1][-1:].isalnum()
        if not parts or opens or lines == "sentences" or (cautious and not follows_sign):
            parts.append([])
        elif has_spaces or not follows_sign:
            parts[-1].append(" ")
        parts[-1].append(text)
        line_of.append(len(parts) - 1)
    joined = list(map("".join, parts))
    text, words = "\n".join(joined), list(chain.from_iterable(forms))
    lengths = {word: len("".join(word.split())) for word in set(words)}
    sizes = np.fromiter(map(lengths.__getitem__, words), np.int64, len(words))
    # A word without letters of its own takes the offsets of the last one that has some.
    filled, totals = np.flatnonzero(sizes), sizes.cumsum()
    places = np.flatnonzero(~np.strings.isspace(code_points(text).view("U1")))
    last_filled = np.cumsum(sizes > 0)
    starts = np.append(0, places[totals[filled] - sizes[filled]])[last_filled]
    ends = np.append(0, places[totals[filled] - 1] + 1)[last_filled]
    return RunningText(text, starts, ends, bounds_of(forms), joined, np.array(line_of, np.int64), guessed)


def words_of(sentence: Sequence[Any]) -> Sequence[str]:
    """Without the further columns."""
    return sentence if not sentence or isinstance(sentence[0], str) else [token[0] for token in sentence]


def with_spaces_restored(sentences: list[list[str]]) -> list[list[str]]:
    """In a corpus of a script without spaces, two words such as "New" and "York" still had one between them."""
    if not _is_unspaced("".join(chain.from_iterable(sentences))):
        return sentences
    return [list(_restored(words)) if _AT_SPACED_LETTERS.search("\n".join(words)) else words for words in sentences]


def has_unspaced_script(text: str) -> bool:
    return bool(_UNSPACED.search(text))


def _restored(words: list[str]) -> Iterable[str]:
    for before, word in zip(["", *words], words, strict=False):
        if _LETTER.match(before[-1:]) and _LETTER.match(word):
            yield " "
        yield word


def _is_unspaced(text: str) -> bool:
    """Whether such scripts make a fair part of the text. A sign of theirs is worth several letters."""
    sample = text[:: max(1, len(text) // 20_000)]
    return 3 * len(_UNSPACED.findall(sample)) > len(_LETTER.findall(sample))


def _forms(sentence: Sequence[Any]) -> Sequence[str]:
    """Each word as the text has it. The first word of a contraction has all of that, and the others nothing."""
    if not (contractions := getattr(sentence, "contractions", None)):
        return words_of(sentence)
    forms = list(words_of(sentence))
    for first, (size, form) in contractions.items():
        if first + size <= len(forms):
            forms[first : first + size] = [form] + [""] * (size - 1)
    return forms


def _spaced_as_usual(words: Sequence[str], splits_hyphens: bool) -> str:
    text = " ".join(" ".join(words).split())
    if len(text) < 2 * len(words) and has_unspaced_script(text):  # Each character is a token, also in a Latin word.
        return text.replace(" ", "")
    if splits_hyphens and " - " in text:
        text = _HYPHEN.sub("-", text)
    return _NO_SPACE.sub("", _QUOTED.sub(r'"\1"', text) if '"' in text else text)
