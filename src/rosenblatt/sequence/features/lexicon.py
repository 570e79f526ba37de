"""What training has seen of each word, as notes on the tokens of a sentence.

A tagger notes the tags that a word has had, and a segmenter the longest known words around a character. In training
every word would be known, and the model would trust the notes blindly. So there, the notes on each tenth of the corpus
come from the other nine.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import count, pairwise, repeat
from operator import itemgetter
from typing import ClassVar, NamedTuple, Self

import numpy as np

from rosenblatt.sequence.features import matching
from rosenblatt.sequence.sentences import Sentences, Tags, bounds_of

FOLDS = 10
Entry = tuple[str, str]  # a word and a tag, which for a segmenter is empty


class Words(NamedTuple):
    """Token t of the sentences is, in lower case, forms[numbers[t]]."""

    sentences: Sentences
    forms: list[str]
    numbers: np.ndarray

    def folds(self) -> np.ndarray:
        """For each token."""
        return np.repeat(folds_of(self.numbers, self.sentences.bounds), np.diff(self.sentences.bounds))


def folds_of(numbers: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each sentence. A fold is a stretch, so that documents stay whole; copies of a sentence join the first."""
    seen: dict[bytes, int] = defaultdict(count().__next__)
    content, offsets = numbers.tobytes(), (bounds * numbers.itemsize).tolist()
    return np.array([seen[content[start:stop]] for start, stop in pairwise(offsets)]) * FOLDS // len(seen)


class Lexicon:
    """It never changes: `learn` gives a new one. A note is a number from 1, and there is a row for each of `NOTES`.

    This class itself keeps nothing.
    """

    NOTES: ClassVar[tuple[str, ...]] = ()

    def __init__(self, counts: Mapping[Entry, int] | None = None, values: Sequence[str] = ()) -> None:
        self.counts = dict(counts or {})
        self.values = list(values)  # what each note stands for

    def learn(self, words: Words, truth: Tags) -> tuple[Self, np.ndarray]:
        """This lexicon with the words of these sentences, and the notes that each has from the other folds."""
        return self, self.notes(words)

    def notes(self, words: Words) -> np.ndarray:
        return np.empty((0, len(words.numbers)), np.int32)

    def _merged(
        self, entries: list[Entry], numbers: np.ndarray, folds: np.ndarray
    ) -> tuple[dict[Entry, int], dict[Entry, int]]:
        """The counts after these occurrences, and the fold of each entry that is known from one fold alone.

        Training may go on with the same sentences, so only a higher count shows that an entry was seen elsewhere.
        """
        lowest, highest = np.full(len(entries), FOLDS), np.zeros(len(entries), np.int64)
        np.minimum.at(lowest, numbers, folds)
        np.maximum.at(highest, numbers, folds)
        counts, only_in = self.counts.copy(), {}
        for entry, times, low, high in zip(
            entries, np.bincount(numbers).tolist(), lowest.tolist(), highest.tolist(), strict=True
        ):
            if times >= counts.get(entry, 0):
                counts[entry] = times
                if low == high:
                    only_in[entry] = low
        return counts, only_in


class TagLexicon(Lexicon):
    NOTES = ("tags",)
    _UNKNOWN = "(none)"

    def learn(self, words: Words, truth: Tags) -> tuple[Self, np.ndarray]:
        distinct: dict[str, int] = defaultdict(count().__next__)
        numbers = np.array([distinct[form] for form in words.forms], np.int64)[words.numbers]
        forms, names, folds = list(distinct), list(map(str, truth.names)), words.folds()
        known = truth.numbers >= 0
        pairs, pair_of = np.unique((numbers * len(names) + truth.numbers)[known], return_inverse=True)
        entries = [(forms[pair // len(names)], names[pair % len(names)]) for pair in pairs.tolist()]
        counts, only_in = self._merged(entries, pair_of, folds[known])

        tags, values = _tags_by_word(counts), self.values or [self._UNKNOWN]
        note_of = defaultdict(count(len(values) + 1).__next__, zip(values, count(1)))
        whole = {word: note_of["/".join(own)] for word, own in tags.items()}
        notes = np.repeat([whole.get(form, 1) for form in forms], FOLDS).reshape(-1, FOLDS)
        for (word, _), fold in only_in.items():
            own = tags[word]
            others = "/".join([tag for tag in own if only_in.get((word, tag)) != fold]) if len(own) > 1 else ""
            notes[distinct[word], fold] = note_of[others or self._UNKNOWN]
        return type(self)(counts, list(note_of)), notes[numbers, folds][None].astype(np.int32)

    def notes(self, words: Words) -> np.ndarray:
        return np.fromiter(map(self._note_of.get, words.forms, repeat(1)), np.int32)[words.numbers][None]

    @cached_property
    def _note_of(self) -> dict[str, int]:
        notes = dict(zip(self.values, count(1)))
        return {word: notes.get("/".join(own), 1) for word, own in _tags_by_word(self.counts).items()}


class WordLexicon(Lexicon):
    """Its notes are the lengths of the longest known words that start at a character, end at it, and have it inside."""

    NOTES = ("starts", "ends", "within")

    def learn(self, words: Words, truth: Tags) -> tuple[Self, np.ndarray]:
        text, offsets = self._text(words)
        firsts = np.flatnonzero(np.isin(truth.names, ("B", "S"))[truth.numbers])
        seen: dict[Entry, int] = defaultdict(count().__next__)
        numbers = np.array([seen[text[a:b], ""] for a, b in pairwise([*offsets[firsts].tolist(), len(text)])])
        folds = words.folds()
        counts, only_in = self._merged(list(seen), numbers, folds[firsts])
        table = matching.table_of([word for word, _ in counts], [only_in.get(entry, FOLDS) for entry in counts])
        grown = type(self)(counts, ["0", *map(str, range(2, matching.LONG)), f"{matching.LONG}+"])
        return grown, matching.lengths(text, offsets, words.sentences.bounds, table, folds)

    def notes(self, words: Words) -> np.ndarray:
        return matching.lengths(
            *self._text(words), words.sentences.bounds, self._table, np.zeros_like(words.numbers, np.int64)
        )

    @cached_property
    def _table(self) -> np.ndarray:
        return matching.table_of([word for word, _ in self.counts], [FOLDS] * len(self.counts))

    @staticmethod
    def _text(words: Words) -> tuple[str, np.ndarray]:
        """The characters joined, and where each starts."""
        forms = np.array(words.forms, object)[words.numbers].tolist()
        return "".join(forms), np.concatenate([[0], np.diff(bounds_of(words.forms))[words.numbers].cumsum()])


def _tags_by_word(counts: Mapping[Entry, int]) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for word, tag in sorted(counts, key=itemgetter(1)):
        tags.setdefault(word, []).append(tag)
    return tags
