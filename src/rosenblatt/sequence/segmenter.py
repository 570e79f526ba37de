"""`Segmenter`: words from text without spaces, by tagging each character with its place in its word."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Self, overload

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.sequence.annotation import Annotation, annotations, checked_texts, starts_and_phrases
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.features.forms import lowered
from rosenblatt.sequence.measures import WORD, TagCounts
from rosenblatt.sequence.raw.characters import STRETCH, with_words
from rosenblatt.sequence.raw.running_text import has_unspaced_script, with_spaces_restored
from rosenblatt.sequence.raw.splitter import Splitter
from rosenblatt.sequence.raw.words import WordCutter
from rosenblatt.sequence.sentences import Sentences, bounds_of, end_to_end
from rosenblatt.wording import quoted


class Segmenter(SequenceEstimator):
    """A structured perceptron that cuts text into words, for Chinese, Japanese, Thai and the like.

    It takes the arguments of `StructuredPerceptron`, but for `probability` and `learn_splitting`.

    >>> Segmenter().fit([["感知机", "是", "模型"]]).predict(["模型是感知机"])
    [['模型', '是', '感知机']]
    """

    __module__ = "rosenblatt"
    has_types = False

    def fit(self, X: Iterable[Iterable[str]], y: None = None) -> Self:
        """Learn from sentences that are lists of words."""
        words = _checked_words(X)
        texts = ["".join(sentence) for sentence in words.nested()]
        schedule, phrases = self._prepared(words if any(map(str.strip, texts)) else words._replace(tokens=[]))
        start = self._cutter() if self._goes_on() else WordCutter(keeps_clusters=True)
        self._keep(start.learn(texts, bounds_of(words.tokens), schedule, phrases.entries)[1], phrases)
        return self

    def predict(self, X: Iterable[str]) -> list[list[str]]:
        """The words of each text. Joined, they give the text again: a run of white space is a word of its own."""
        texts = checked_texts(X)
        whole, cuts = "".join(texts), self._cuts(texts)
        words = [whole[start:stop] for start, stop in pairwise(cuts.tolist())]
        return Sentences(words, np.searchsorted(cuts, bounds_of(texts))).nested()

    def predict_single(self, text: str) -> list[str]:
        """The words of one text."""
        return self.predict([text])[0]

    @overload
    def annotate(self, text: str) -> Annotation: ...
    @overload
    def annotate(self, text: list[str]) -> list[Annotation]: ...
    def annotate(self, text: str | list[str]) -> Annotation | list[Annotation]:
        """As that of `StructuredPerceptron`, with no tags. The plain rule finds the sentences."""
        texts = checked_texts([text] if isinstance(text, str) else text)
        found = annotations(texts, Splitter().split(texts, self._starts(texts)), None)
        return found[0] if isinstance(text, str) else found

    def score(self, X: Iterable[Iterable[str]], y: None = None) -> float:
        """The F1 of words, when each of these sentences is joined and cut again."""
        return self.count(X).score()

    def count(self, X: Iterable[Iterable[str]], y: None = None) -> TagCounts:
        """Which of the words are found, when each of these sentences is joined and cut again."""
        sentences = _checked_words(X)
        texts = ["".join(sentence) for sentence in sentences.nested()]
        whole, cuts = "".join(texts), self._cuts(texts)
        true, found = (
            [(start, stop) for start, stop in pairwise(each.tolist()) if whole[start:stop].strip()]
            for each in (bounds_of(sentences.tokens), cuts)
        )
        right = np.fromiter(map(set(found).__contains__, true), bool, len(true))
        known = self._cutter().features.lexicon.counts
        unknown = np.array(
            [(word, "") not in known for word in lowered(whole[start:stop] for start, stop in true)], bool
        )
        counts = TagCounts.of_tokens(True, len(texts), right, unknown)
        counts.true[WORD], counts.predicted[WORD], counts.right[WORD] = len(true), len(found), counts.right_tokens
        counts.pairs = _miscuts(whole, bounds_of(sentences.tokens).tolist(), cuts.tolist())
        return counts

    def _cuts(self, texts: list[str]) -> np.ndarray:
        """The offsets, in the joined texts, at which words start or end."""
        return np.flatnonzero(np.append(self._starts(texts) >= STRETCH, True))

    def _starts(self, texts: list[str]) -> np.ndarray:
        cutter, phrases = self._cutter(), self.phrases()
        splits_runs = bool(phrases) and not has_unspaced_script("".join(cutter.alphabet))
        starts, matches = starts_and_phrases(cutter, texts, phrases, self._threads(), splits_runs)
        return with_words(starts, [match[:2] for match in matches])

    def _cutter(self) -> WordCutter:
        return WordCutter(self._fitted(), keeps_clusters=True)


def _checked_words(X: Iterable[Iterable[str]]) -> Sentences[str]:
    words = end_to_end(X, "words")
    for at, word in enumerate(words.tokens):
        if not isinstance(word, str):
            raise InputError(f"{words.place(at)} is {quoted([word])}, but a word must be a string.")
    return end_to_end(with_spaces_restored(words.nested()))


def _miscuts(text: str, true: list[int], found: list[int]) -> Counter[tuple[str | int, str | int]]:
    """The stretches between two right cuts that have a wrong or a missing one: each as it should be, and as it is."""
    pairs: Counter[tuple[str | int, str | int]] = Counter()
    places = [{cut: place for place, cut in enumerate(cuts)} for cuts in (true, found)]
    for start, stop in pairwise(sorted(places[0].keys() & places[1].keys())):
        wanted, given = (cuts[at[start] : at[stop] + 1] for cuts, at in zip((true, found), places, strict=True))
        if wanted != given:
            first, second = (" ".join(text[a:b] for a, b in pairwise(cuts)) for cuts in (wanted, given))
            pairs[first, second] += 1
    return pairs
