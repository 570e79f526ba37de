"""What `annotate` returns for a text: its sentences, tokens and spans, by their offsets."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.sequence.dictionary import Dictionary, Phrase
from rosenblatt.sequence.measures import typed_spans
from rosenblatt.sequence.raw.characters import STRETCH
from rosenblatt.sequence.raw.plain_rule import inside_runs
from rosenblatt.sequence.raw.splitter import Splitter, SplitText
from rosenblatt.sequence.raw.words import WordCutter
from rosenblatt.sequence.schemes import Tag
from rosenblatt.sequence.sentences import Sentences, bounds_of, each_of
from rosenblatt.sequence.tagging import Tagged
from rosenblatt.wording import quoted

Annotation: TypeAlias = dict[str, Any]


class Span(NamedTuple):
    first: int  # token
    last: int
    label: str
    confidence: float | None


def checked_texts(given: Iterable[str]) -> list[str]:
    texts = list(each_of(given, "texts"))
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(f"Text {number:,} is {quoted([text])}, but must be a string that is not yet cut.")
    return texts


def starts_and_phrases(
    cutter: WordCutter, texts: list[str], dictionary: Dictionary, threads: int, splits_runs: bool = False
) -> tuple[np.ndarray, list[Phrase]]:
    """The cutter's starts in the joined texts, and the dictionary's phrases there.

    Unless `splits_runs`, a phrase does not start or end inside a run of letters that the cutter leaves whole.
    """
    starts = cutter.starts(texts, threads)
    if not dictionary:
        return starts, []
    # A line break after each text keeps a phrase within it.
    text, ends = "\n".join([*texts, ""]), bounds_of(texts)[1:]
    lined = np.append(np.insert(starts, ends, STRETCH), STRETCH)
    is_border = lined > 0 if splits_runs else (lined >= STRETCH) | ((lined > 0) & ~inside_runs(text))
    matches = dictionary.find(text, is_border)
    shifts = np.searchsorted(ends + np.arange(len(ends)), [match.start for match in matches]).tolist()
    return starts, [
        Phrase(start - by, end - by, label) for (start, end, label), by in zip(matches, shifts, strict=True)
    ]


def words_in(split: SplitText, splitter: Splitter, whole: list[tuple[int, int]]) -> SplitText:
    """With each contraction as its words, which share its offsets; but not in the spans that stay `whole`."""
    tokens, bounds, _ = split.sentences
    if splitter.contractions.keys().isdisjoint(tokens):
        return split
    words = [splitter.contractions.get(token) or [token] for token in tokens]
    for first, stop in np.searchsorted(split.starts, np.reshape(whole, (-1, 2))).tolist():
        words[first:stop] = [[token] for token in tokens[first:stop]]
    firsts = bounds_of(words)
    sentences = Sentences([word for each in words for word in each], firsts[bounds])
    return SplitText(sentences, np.repeat(split.starts, np.diff(firsts)), np.repeat(split.ends, np.diff(firsts)))


def annotations(texts: list[str], words: SplitText, blocks: Iterable[Tagged] | None) -> list[Annotation]:
    """One for each text. The offsets of `words` are in the joined texts. Without `blocks`, there are no tags."""
    n_words = len(words.starts)
    tags: list[Tag | None] = [None] * n_words
    confidences: list[float | None] = [None] * n_words
    spans: list[Span] = []
    done = 0
    for block in blocks or ():
        own, stop = block.tags(), done + len(block.path)
        tags[done:stop] = block.written()
        if block.beliefs:
            names, marginals = block.tag_marginals()
            columns = np.searchsorted(names, own.names)[own.numbers]
            confidences[done:stop] = marginals[np.arange(len(columns)), columns].round(4).tolist()
        if block.states.scheme:
            for label, first, last in typed_spans(own, block.bounds, block.states.notation):
                spans.append(Span(done + first, done + last, label, _confidence(block, first, last)))
        done = stop

    whole, offsets = "".join(texts), bounds_of(texts)
    text_of = np.searchsorted(offsets[:-1], words.starts, "right") - 1
    starts, ends = (words.starts - offsets[text_of]).tolist(), (words.ends - offsets[text_of]).tolist()
    found: list[Annotation] = [{"text": text, "sentences": [], "tokens": [], "spans": []} for text in texts]
    shown = _one_word_for_each_token(words.ends, [span.first for span in spans])
    for text, annotation, (first, stop) in zip(
        texts, found, pairwise(np.searchsorted(words.starts[shown], offsets).tolist()), strict=True
    ):
        annotation["tokens"] = [
            {
                "text": text[starts[t] : ends[t]],
                "start": starts[t],
                "end": ends[t],
                "tag": tags[t],
                "confidence": confidences[t],
            }
            for t in shown[first:stop].tolist()
        ]
    for first, stop in pairwise(np.unique(words.sentences.bounds).tolist()):
        found[text_of[first]]["sentences"].append([starts[first], ends[stop - 1]])
    for first, last, label, confidence in spans:
        covered = whole[words.starts[first] : words.ends[last]]
        span = {"text": covered, "start": starts[first], "end": ends[last], "label": label, "confidence": confidence}
        found[text_of[first]]["spans"].append(span)
    return found


def tagged_tokens(
    texts: list[str], words: SplitText, blocks: Iterable[Tagged]
) -> Iterator[tuple[list[str], list[Tag]]]:
    """Only the tokens and the tags of `annotations`, by sentence, which take far less memory."""
    tags: list[Tag] = []
    span_starts = []
    for block in blocks:
        if block.states.scheme:
            spans = typed_spans(block.tags(), block.bounds, block.states.notation)
            span_starts += [len(tags) + first for _, first, _ in spans]
        tags += block.written()
    whole, shown = "".join(texts), _one_word_for_each_token(words.ends, span_starts)
    for first, stop in pairwise(np.searchsorted(shown, words.sentences.bounds).tolist()):
        own = shown[first:stop]
        edges = zip(words.starts[own].tolist(), words.ends[own].tolist(), strict=True)
        yield [whole[start:end] for start, end in edges], [tags[word] for word in own.tolist()]


def _confidence(block: Tagged, first: int, last: int) -> float | None:
    """The probability that exactly these tokens are a span of this type."""
    if block.beliefs is None:
        return None
    if block.listed[first]:
        return 1.0
    marginals, steps = block.beliefs
    state = block.path[first]  # It may be new, where a phrase has cut the span short.
    opening = marginals[first, state] if state < marginals.shape[1] else 0.0
    return round(float(opening * steps[first + 1 : last + 1].prod()), 4)


def _one_word_for_each_token(ends: np.ndarray, span_starts: list[int]) -> np.ndarray:
    """A contraction has the tag of its first word, or of the one that starts a span. An empty word is no token."""
    shown = np.flatnonzero(np.diff(ends, prepend=0))
    firsts = np.array(span_starts, np.int64)
    firsts = firsts[ends[firsts] > 0]
    shown[np.searchsorted(shown, firsts, "right") - 1] = firsts
    return shown
