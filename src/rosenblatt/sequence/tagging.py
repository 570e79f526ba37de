"""From sentences to their tags: the best path, with the dictionary's phrases written over it."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from rosenblatt.sequence.chain import Chain, blocks_of
from rosenblatt.sequence.confidence import Beliefs, beliefs
from rosenblatt.sequence.dictionary import Dictionary, Phrase
from rosenblatt.sequence.raw.running_text import words_of
from rosenblatt.sequence.schemes import States, Tag, with_spans
from rosenblatt.sequence.sentences import Sentences, Tags, bounds_of
from rosenblatt.threads import in_threads


class Tagged(NamedTuple):
    """Some whole sentences."""

    bounds: np.ndarray
    states: States  # the model's, and any that the dictionary adds
    path: np.ndarray
    beliefs: Beliefs | None  # about the model's own states
    listed: np.ndarray  # whether each token is in a phrase of the dictionary

    def tags(self) -> Tags:
        return Tags(self.states.spellings().tolist(), self.states.spelling_of(self.path, self.bounds))

    def written(self) -> list[Tag]:
        return self.states.spellings()[self.states.spelling_of(self.path, self.bounds)].tolist()

    def tag_marginals(self) -> tuple[list[Tag], np.ndarray]:
        """The tags, and the probability of each for each token: the sum over the states that are written so.

        Where the spelling depends on a neighbour, as in IOB1, the neighbour is taken to have its best state.
        """
        spellings = self.states.spellings().tolist()
        columns = {tag: column for column, tag in enumerate(sorted(set(spellings)))}
        column_of, tokens = np.array([columns[tag] for tag in spellings]), np.arange(len(self.path))
        found = np.zeros((len(self.path), len(columns)))
        for state, shares in enumerate(cast(Beliefs, self.beliefs).marginals.T):
            own = self.states.spelling_of(np.full(len(tokens), state), self.bounds, self.path)
            found[tokens, column_of[own]] += shares
        found[self.listed] = 0.0
        found[self.listed, column_of[self.tags().numbers[self.listed]]] = 1.0
        return list(columns), np.minimum(found, 1.0)


def tagged_blocks(
    chain: Chain, sentences: Sentences, dictionary: Dictionary, temperature: float | None, threads: int
) -> Iterator[Tagged]:
    """With a temperature, each block has beliefs."""

    def tagged(block: Sentences) -> Tagged:
        path, scores = chain.decode(*chain.features.find(block), block.bounds, temperature is not None)
        found = beliefs(scores, block.bounds, chain.transitions, temperature, path) if temperature else None
        phrases, listed = _phrases_in(block, dictionary) if dictionary else [], np.zeros(len(path), bool)
        for first, stop, _ in phrases:
            listed[first:stop] = True
        return Tagged(block.bounds, *with_spans(chain.states, path, phrases), found, listed)

    return in_threads(tagged, blocks_of(sentences), threads)


def _phrases_in(sentences: Sentences, dictionary: Dictionary) -> list[Phrase]:
    """By their tokens. The first letter of a token is at its start, and the space after it at its end."""
    words = [" ".join(word.split()) for word in words_of(sentences.tokens)]
    text = "".join(" ".join(sentence) + "\n" for sentence in sentences._replace(tokens=words).nested() if sentence)
    starts = bounds_of(words) + np.arange(len(words) + 1)
    is_border = np.zeros(len(text) + 1, bool)
    is_border[starts] = is_border[starts[1:] - 1] = True
    matches = dictionary.find(text, is_border)
    edges = np.searchsorted(starts, np.array([match[:2] for match in matches], np.int64).reshape(-1, 2)).tolist()
    return [Phrase(first, stop, match.label) for (first, stop), match in zip(edges, matches, strict=True)]
