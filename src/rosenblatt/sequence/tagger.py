"""`StructuredPerceptron`: a tag for each token of a sentence."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Self, overload

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.sequence.annotation import (
    Annotation,
    annotations,
    checked_texts,
    starts_and_phrases,
    tagged_tokens,
    words_in,
)
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.constructors import TaggerConstructor
from rosenblatt.sequence.dictionary import Dictionary
from rosenblatt.sequence.features.built_in import BuiltInFeatures, Token
from rosenblatt.sequence.features.given import Given
from rosenblatt.sequence.features.kinds import Features, features_for, suited
from rosenblatt.sequence.features.lexicon import Entry
from rosenblatt.sequence.learning import learn
from rosenblatt.sequence.measures import TagCounts
from rosenblatt.sequence.raw.characters import with_words
from rosenblatt.sequence.raw.running_text import running_text
from rosenblatt.sequence.raw.splitter import Splitter, SplitText
from rosenblatt.sequence.schemes import States, Tag, learn_states, with_spans
from rosenblatt.sequence.sentences import Sentences, as_lists, bounds_of, check_tag_count, end_to_end, numbered, tags_of
from rosenblatt.sequence.tagging import Tagged, tagged_blocks
from rosenblatt.wording import quoted

Corpus = Iterable[Iterable[Token | Given]]
Tagging = Iterable[Iterable[Tag | None]]


class StructuredPerceptron(TaggerConstructor, SequenceEstimator):
    """Collins's perceptron for sequences: a tagger of parts of speech, chunks or names.

    A sentence is a list of tokens. A token is a string, which gets the built-in features; a tuple of the word and
    further columns; or a dictionary of your own features, in which a string is a category and a number is a value.

    Parameters
    ----------
    max_iter
        The number of epochs.
    keep
        "average" keeps the mean of the weights after each sentence, and "last" the last ones.
    margin
        What each wrong tag gains in training. "auto" also scales large feature values down while it trains. With
        `margin=0, dropout=0` this is the paper's algorithm.
    dropout
        The share of a sentence's features that is hidden at each visit.
    miss_cost
        How many times the margin a wrong O gains. More finds more spans, and more false ones.
    shuffle, random_state
        Whether each epoch has a new order, and the seed of that order and of the dropout.
    warm_start
        Whether `fit` goes on from the fitted model. A few sentences move it only as far as mends its mistakes on them.
    n_jobs
        The threads of `predict`.
    dictionary
        Phrases that are always a span of their type: a file, or a mapping from phrase to type.
    probability
        Whether `fit` learns how sure to be, on held-out sentences. That takes nearly twice as long.
    learn_splitting
        Whether `fit` learns to cut raw text as its corpus is cut. Otherwise `annotate` follows a plain rule.

    >>> X, y = [["Time", "flies"], ["Swat", "the", "flies"]], [["NOUN", "VERB"], ["VERB", "DET", "NOUN"]]
    >>> StructuredPerceptron().fit(X, y).predict([["Time", "flies"], ["the", "flies"]])
    [['NOUN', 'VERB'], ['DET', 'NOUN']]
    """

    __module__ = "rosenblatt"
    has_types = True

    splitter_: Splitter
    temperature_: float

    def fit(self, X: Corpus, y: Tagging, X_dev: Corpus | None = None, y_dev: Tagging | None = None) -> Self:
        """Learn from sentences and their tags. Those of `X_dev` and `y_dev` are only scored, as `dev_score_`."""
        lists = as_lists(X)
        sentences = end_to_end(lists)
        tags = tags_of(sentences, y)
        schedule, phrases = self._prepared(sentences)
        if not tags.names:
            raise InputError("No token has a tag to learn from: all are None.")
        goes_on = self._goes_on()
        start = self.chain_ if goes_on else Chain.untrained(features_for(sentences))
        if goes_on:
            _check_same_kind(start.states.names, tags.names)
        states, path = learn_states(*tags, sentences.bounds, start.states if goes_on else None)
        check_tag_count(sorted(set(states.spellings())))
        sentences = suited(sentences, start.features)
        _check_phrases(phrases, start.features, states)

        splitter = self.splitter() if goes_on else Splitter()
        if self.learn_splitting and _takes_words(start.features):
            splitter = splitter.learn(lists, schedule)
        start = start.knowing(_as_lexicon(phrases, splitter, states))
        temperature = getattr(self, "temperature_", None) if goes_on and self.probability else None
        keeps_temperature = temperature is not None and schedule.corrects and self.keep == "average"
        learnt = learn(start, sentences, states, path, schedule, self.probability and not keeps_temperature)

        self._keep(learnt, phrases)
        self.splitter_ = splitter
        for name in ("temperature_", "dev_score_"):
            self.__dict__.pop(name, None)
        if temperature := learnt.temperature or temperature:
            self.temperature_ = temperature
        if X_dev is not None and y_dev is not None:
            self.dev_score_ = self.score(X_dev, y_dev)
        return self

    def predict(self, X: Corpus) -> list[list[Tag]]:
        """The tags of each sentence. Tags that mark spans always form a valid sequence."""
        sentences = self._suited(X)
        return sentences._replace(tokens=self._tags(sentences)).nested()

    def predict_single(self, tokens: Iterable[Token | Given]) -> list[Tag]:
        """The tags of one sentence."""
        return self.predict([tokens])[0]

    def predict_marginals(self, X: Corpus) -> list[list[dict[Tag, float]]]:
        """For each token of each sentence, the probability of each tag."""
        sentences = self._suited(X)
        if not hasattr(self, "temperature_"):
            raise InputError("The model has no probabilities. Fit it with probability=True.")
        rows = []
        for block in self._tagged(sentences, self.temperature_):
            names, marginals = block.tag_marginals()
            rows += [dict(zip(names, row, strict=True)) for row in marginals.tolist()]
        return sentences._replace(tokens=rows).nested()

    def predict_marginals_single(self, tokens: Iterable[Token | Given]) -> list[dict[Tag, float]]:
        """For each token of one sentence, the probability of each tag."""
        return self.predict_marginals([tokens])[0]

    @overload
    def annotate(self, text: str) -> Annotation: ...
    @overload
    def annotate(self, text: list[str]) -> list[Annotation]: ...
    def annotate(self, text: str | list[str]) -> Annotation | list[Annotation]:
        """The sentences, tokens and spans of a raw text, by their offsets; or of each of a list of texts.

        >>> tagger = StructuredPerceptron().fit([["Ada", "left", "Paris", "."]], [["B-PER", "O", "B-LOC", "O"]])
        >>> tagger.annotate("Ada left Paris.")["spans"][1]
        {'text': 'Paris', 'start': 9, 'end': 14, 'label': 'LOC', 'confidence': None}
        """
        texts = checked_texts([text] if isinstance(text, str) else text)
        words = self.split(texts)
        found = annotations(texts, words, self._tagged(words.sentences, getattr(self, "temperature_", None)))
        return found[0] if isinstance(text, str) else found

    def tag_texts(self, texts: list[str]) -> Iterator[tuple[list[str], list[Tag]]]:
        """The tokens of each sentence of some raw texts, with their tags, as in `annotate`."""
        words = self.split(texts)
        return tagged_tokens(texts, words, self._tagged(words.sentences, None))

    def annotate_tokens(self, X: Iterable[list[Token]]) -> list[Annotation]:
        """As `annotate`, for sentences that are cut. Each has the text that its file gave, or else a likely one."""
        lists = as_lists(X)
        sentences, running = self._suited(lists), running_text(lists, "sentences")
        words = SplitText(sentences, *running.in_lines())
        return annotations(running.lines, words, self._tagged(sentences, getattr(self, "temperature_", None)))

    def score(self, X: Corpus, y: Tagging) -> float:
        """The F1 of spans where the tags mark spans, and otherwise the accuracy of tokens."""
        return self.count(X, y).score()

    def count(self, X: Corpus, y: Tagging) -> TagCounts:
        """What is right and wrong in the prediction for these sentences."""
        sentences = self._suited(X)
        features, states, true = self.chain_.features, self.chain_.states, tags_of(sentences, y)
        _check_same_kind(states.names, true.names)
        predicted = numbered(sentences._replace(tokens=self._tags(sentences)))
        unknown = features.unknown(sentences.tokens) if isinstance(features, BuiltInFeatures) else None
        return TagCounts.of_tags(true, predicted, sentences.bounds, unknown, states.notation if states.scheme else None)

    def splitter(self) -> Splitter:
        """How it cuts raw text."""
        return getattr(self, "splitter_", None) or Splitter()

    def split(self, texts: list[str]) -> SplitText:
        """The words of some raw texts, as the model tags them."""
        if not _takes_words(self._fitted().features):
            raise InputError(
                "The model takes further columns or features for each token, which raw text does not have. "
                "Give it tokens, or train a model on the words alone."
            )
        splitter, threads = self.splitter(), self._threads()
        starts, matches = starts_and_phrases(splitter.cutter, texts, self.phrases(), threads)
        spans = [match[:2] for match in matches]
        if self.scheme_ is None:
            starts = with_words(starts, spans)
        return words_in(splitter.split(texts, starts, spans, threads), splitter, spans)

    def _suited(self, X: Corpus) -> Sentences:
        return suited(end_to_end(X), self._fitted().features)

    def _tagged(self, sentences: Sentences, temperature: float | None) -> Iterator[Tagged]:
        _check_phrases(phrases := self.phrases(), self.chain_.features, self.chain_.states)
        return tagged_blocks(self.chain_, sentences, phrases, temperature, self._threads())

    def _tags(self, sentences: Sentences) -> list[Tag]:
        tags = []
        for block in self._tagged(sentences, None):
            tags += block.written()
        return tags

    @property
    def classes_(self) -> list[Tag]:
        """The tags that the model can write, in order."""
        return sorted(set(self.chain_.states.spellings()))

    @property
    def scheme_(self) -> str | None:
        """How the tags mark spans, such as "BIO", or None if they do not."""
        return self.chain_.states.scheme


def _takes_words(features: Features) -> bool:
    return isinstance(features, BuiltInFeatures) and features.columns == 1


def _as_lexicon(phrases: Dictionary, splitter: Splitter, states: States) -> list[Entry]:
    """Each word of each phrase, with its state."""
    if not phrases:
        return []
    split = splitter.split(texts := list(phrases.entries))
    bounds = np.searchsorted(split.starts, bounds_of(texts)).tolist()
    spans = [(*edges, label) for edges, label in zip(pairwise(bounds), phrases.entries.values(), strict=True)]
    outside = np.full(bounds[-1], max(states.outside(), 0), np.int16)
    wider, path = with_spans(states, outside, spans)
    return [(word, str(wider.names[state])) for word, state in zip(split.sentences.tokens, path.tolist(), strict=True)]


def _check_phrases(phrases: Dictionary, features: Features, states: States) -> None:
    if not phrases:
        return
    if not isinstance(features, BuiltInFeatures):
        raise InputError(f"{argument('dictionary')} needs tokens that are words, and not dictionaries of features.")
    check_tag_count(labels := phrases.labels)
    if not isinstance(states.names[0], str) and (odd := [label for label in labels if not label.isdecimal()]):
        raise InputError(
            f"The model's tags are numbers, but the dictionary has the type {quoted(odd, 1)}. Give a number."
        )
    if states.scheme and (tags := set(states.spellings()) - {str(name)[2:] for name in states.names}).intersection(
        labels
    ):
        raise InputError(
            f"The dictionary has the tag {quoted(sorted(tags.intersection(labels)), 1)} for a type. Give the type "
            "alone, such as LOC for B-LOC."
        )


def _check_same_kind(known: list[Tag], given: list[Tag]) -> None:
    if given and isinstance(known[0], str) != isinstance(given[0], str):
        kinds = ("strings", "numbers") if isinstance(known[0], str) else ("numbers", "strings")
        raise InputError(
            f"The model's tags are {kinds[0]} ({quoted(known, 3)}), but these are {kinds[1]}. Convert them."
        )
