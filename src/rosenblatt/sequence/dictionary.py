"""A user's phrases, each of which is always one word or one span."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.reading.formats.sources import opened
from rosenblatt.sequence.features.hashing import code_points
from rosenblatt.sequence.raw.characters import text_of
from rosenblatt.sequence.raw.plain_rule import LETTER_OR_DIGIT, UNSPACED
from rosenblatt.wording import quoted

Phrases: TypeAlias = str | os.PathLike[str] | Mapping[str, str | int] | Iterable[str]
MAX_PHRASE = 200  # code points
# A line of jieba's: a word, and then its frequency, its part of speech or both.
_JIEBA = re.compile(r"(.+?)(?: +\d+)?(?: +[a-z]+)?")
_SURELY_JIEBA = re.compile(rf".*[{UNSPACED}] +(\d+|[a-z]{{1,3}})|.+ \d+ [a-z]{{1,3}}")
_SPACE_IN_RUN = re.compile(rf"(?<={LETTER_OR_DIGIT})\s+(?={LETTER_OR_DIGIT})")


class Phrase(NamedTuple):
    start: int
    end: int
    label: str


class Dictionary:
    """Case counts. White space counts only between two letters or digits, and there any run of it is alike."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self.entries = dict(entries)  # from a phrase to its type, which for a segmenter is empty

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, text: str, is_border: np.ndarray) -> list[Phrase]:
        """The phrases that start and end at offsets where `is_border`, in order. Of two that overlap, the longer."""
        squeezed, places = _squeezed(text)
        labels, lengths, may_end = self._label_of, self._lengths, is_border[places + 1].tolist()
        found = [
            (-length, start)
            for start in np.flatnonzero(is_border[places]).tolist()
            for length in lengths.get(squeezed[start], ())
            if start + length <= len(squeezed) and may_end[start + length - 1]
            if squeezed[start : start + length] in labels
        ]
        taken, matches = bytearray(len(squeezed)), []
        for negated, start in sorted(found):
            if 1 not in taken[start : (stop := start - negated)]:
                taken[start:stop] = b"\1" * (stop - start)
                matches.append(Phrase(int(places[start]), int(places[stop - 1]) + 1, labels[squeezed[start:stop]]))
        return sorted(matches)

    @cached_property
    def labels(self) -> list[str]:
        return sorted(set(self.entries.values()))

    @cached_property
    def _label_of(self) -> dict[str, str]:
        """With accents joined to their letters or apart from them."""
        labels = list(self.entries.values())
        text = "\n".join(self.entries)
        spellings = dict.fromkeys([unicodedata.normalize("NFD", text), unicodedata.normalize("NFC", text), text])
        return {
            key: label for each in spellings for key, label in zip(_squeezed(each)[0].split("\n"), labels, strict=False)
        }

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        """Of the phrases that start with each code point."""
        lengths = defaultdict(set)
        for phrase in filter(None, self._label_of):
            lengths[phrase[0]].add(len(phrase))
        return dict(lengths)


def _squeezed(text: str) -> tuple[str, np.ndarray]:
    """The text without the white space that does not count, and the offset of each code point that is left.

    A line break stays, so that no phrase matches across it.
    """
    codes = code_points(text)
    is_break = (codes == ord("\n")) | (codes == ord("\r"))
    stays = ~np.strings.isspace(codes.view("U1")) | is_break
    spaces = np.fromiter((match.start() for match in _SPACE_IN_RUN.finditer(text)), np.int64)
    stays[spaces] = True
    codes[spaces[~is_break[spaces]]] = ord(" ")
    return text_of(codes[stays]), np.flatnonzero(stays)


def entries_of(phrases: Phrases, typed: bool, encoding: str = "utf-8") -> dict[str, str]:
    """From a file, a mapping from phrase to type, or a list of phrases. A segmenter's are not `typed`."""
    name = argument("dictionary")
    if isinstance(phrases, str | os.PathLike):
        given = _read(phrases, typed, encoding)
    elif isinstance(phrases, Mapping):
        given = [(name, phrase, label) for phrase, label in phrases.items()]
    else:
        given = [(name, phrase, "") for phrase in phrases]
    entries: dict[str, str] = {}
    for where, written, own in given:
        if not isinstance(written, str) or not 0 < len(phrase := " ".join(written.split())) <= MAX_PHRASE:
            raise InputError(f"{where}: {quoted([written])} is no phrase of 1 to {MAX_PHRASE} characters. Remove it.")
        label = str(own).strip() if typed and own is not None else ""
        if typed and not label:
            raise InputError(
                f"{where}: {quoted([phrase])} has no type. A tagger needs one for each phrase: in a file after a tab, "
                "and in Python as the value of a mapping."
            )
        if entries.setdefault(phrase, label) != label:
            raise InputError(
                f"{where}: {quoted([phrase])} has two types, {quoted([entries[phrase], label])}. Keep one."
            )
    return entries


def _read(path: str | os.PathLike[str], typed: bool, encoding: str) -> list[tuple[str, object, object]]:
    with opened(path, encoding) as source:
        lines = [(number, line.strip()) for number, line in enumerate(source.lines(), 1) if line.strip()]
    is_jieba = not typed and any(_SURELY_JIEBA.fullmatch(line) for _, line in lines if len(line) <= MAX_PHRASE)
    given: list[tuple[str, object, object]] = []
    for number, line in lines:
        phrase, *rest = (cell.strip() for cell in line.split("\t") if cell.strip())
        if line.startswith("# ") and not rest:
            continue
        if typed and not all(cell.isdecimal() for cell in rest[1:]):
            raise InputError(
                f"{source.name}, line {number:,}: {len(rest) + 1} fields. Give a phrase, a tab and its type."
            )
        if is_jieba and not rest and len(line) <= MAX_PHRASE and (match := _JIEBA.fullmatch(line)):
            phrase = match[1]
        given.append((f"{source.name}, line {number:,}", _unquoted(phrase), _unquoted(rest[0]) if rest else ""))
    return given


def _unquoted(cell: str) -> str:
    """A spreadsheet may put a cell in quotes."""
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell
