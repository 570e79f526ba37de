"""The structured perceptron's rule (Collins, 2002). It is the joint rule of `training/rules.py`, with a path of tags
for a class:

    for each sentence:  best = argmax w · Φ(x, path);  if best != true:  w += Φ(x, true) - Φ(x, best)

Φ counts each feature of a token together with its tag, and each two tags that follow one another. There are too many
paths to try, so Viterbi's algorithm finds the best.

A correction of a trained model takes the smallest multiple of that step which puts the true path ahead by the margin
(Crammer and others, 2006), and leaves the transitions as they are.
"""

from typing import NamedTuple

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.sequence.viterbi import best_path
from rosenblatt.sequence.weights import (
    TagWeights,
    Tokens,
    add,
    add_scores,
    add_transition,
    has_room,
    prefetch_lags,
    prefetch_sentence,
)
from rosenblatt.training.ops.generator import shuffle, uniform

CURSOR = np.dtype([("clock", "i8"), ("updates", "i8"), ("generator", "u8")])
_RULED_OUT = -1e100
_SPARE = 0.25  # A correction goes this many margins further, so that rounding and the next one do not undo it.


class TaggedExamples(NamedTuple):
    tokens: Tokens
    tags: np.ndarray  # the true one of each token, or -1 if it is not annotated
    bounds: np.ndarray  # Sentence i has the tokens from bounds[i] up to bounds[i + 1].
    order: np.ndarray


class RuleSettings(NamedTuple):
    """With a margin and a dropout of 0, the rule is the paper's."""

    margin: float
    dropout: float
    miss_cost: float
    outside: int  # the tag of tokens outside all spans, or -1
    shuffle: bool
    corrects: bool


class SentenceRoom(NamedTuple):
    """Room for the longest sentence."""

    x: Tokens
    scores: np.ndarray
    best: np.ndarray
    true: np.ndarray


@compiled
def visit(
    examples: TaggedExamples,
    start: int,
    stop: int,
    w: TagWeights,
    settings: RuleSettings,
    scratch: SentenceRoom,
    cursor: np.ndarray,
) -> int:
    """Visit order[start:stop], and return the position reached: less than `stop` if the weights need more room."""
    at, (x, scores, best, whole) = cursor[0], scratch
    for position in range(start, stop):
        if not has_room(w, len(x.features)):
            return position
        if settings.shuffle:
            shuffle(examples.order, position, position + 1, at)
        i = examples.order[position]
        known = examples.tags[examples.bounds[i] : examples.bounds[i + 1]]
        length, true = len(known), whole[: len(known)]
        take_sentence(examples.tokens, examples.bounds[i], length, settings.dropout, at, x)
        prefetch_sentence(x, length, w)
        complete(x, known, w, scores, true)

        scores[:length] = 0.0
        add_scores(x, 0, length, length, w, scores)
        favour_wrong_tags(scores, known, settings)
        true_score = path_score(scores, true, w.transitions) if settings.corrects else 0.0
        best_path(scores, length, w.transitions, w.ceilings, best)
        if is_mistake(best, known):
            if settings.corrects:
                lead = scores[length - 1, best[length - 1]] + w.transitions[best[length - 1], -1] - true_score
                move(x, true, best, w, at.clock, smallest_step(x, true, best, lead + _SPARE * settings.margin), 0.0)
            else:
                move(x, true, best, w, at.clock, 1.0, 1.0)
            at.updates += 1

        at.clock += 1
    return stop


@inner
def is_mistake(best: np.ndarray, known: np.ndarray) -> bool:
    wrong = False
    for t in range(len(known)):
        wrong |= known[t] >= 0 and best[t] != known[t]
    return wrong


@inner
def move(
    x: Tokens, true: np.ndarray, best: np.ndarray, w: TagWeights, clock: int, step: float, transition_step: float
) -> None:
    """w += Φ(x, true) - Φ(x, best). Where the two paths agree, the terms cancel."""
    true_before = best_before = edge = len(w.transitions) - 1
    for t in range(len(true) + 1):
        true_tag, best_tag = (true[t], best[t]) if t < len(true) else (edge, edge)
        if true_tag != best_tag:
            prefetch_lags(x, t, w)
            for j in range(x.starts[t], x.starts[t + 1]):
                value = step * x.values[j] if len(x.values) else step
                add(w, x.features[j], true_tag, value, clock)
                add(w, x.features[j], best_tag, -value, clock)
        if true_tag != best_tag or true_before != best_before:
            add_transition(w, true_before, true_tag, transition_step, clock)
            add_transition(w, best_before, best_tag, -transition_step, clock)
        true_before, best_before = true_tag, best_tag


@inner
def favour_wrong_tags(scores: np.ndarray, true: np.ndarray, settings: RuleSettings) -> None:
    """Give each wrong tag a head start, so that the true path must beat another by a margin for each wrong tag."""
    for t in range(len(true)):
        if true[t] >= 0:
            scores[t, true[t]] -= settings.margin  # The same as raising all the others.
            if settings.outside >= 0 and true[t] != settings.outside:
                scores[t, settings.outside] += settings.margin * (settings.miss_cost - 1)


@inner
def complete(x: Tokens, known: np.ndarray, w: TagWeights, scores: np.ndarray, true: np.ndarray) -> None:
    """The true path. Where some tokens are not annotated, that is the best one with the tags of the others."""
    has_gaps = False
    for t in range(len(known)):
        true[t] = known[t]
        has_gaps |= known[t] < 0
    if has_gaps:
        for t in range(len(known)):
            for tag in range(scores.shape[1]):
                scores[t, tag] = 0.0 if known[t] < 0 or tag == known[t] else _RULED_OUT
        add_scores(x, 0, len(known), len(known), w, scores)
        best_path(scores, len(known), w.transitions, w.ceilings, true)


@inner
def path_score(scores: np.ndarray, path: np.ndarray, transitions: np.ndarray) -> float:
    before = edge = len(transitions) - 1
    total = 0.0
    for t in range(len(path)):
        total += transitions[before, path[t]] + scores[t, path[t]]
        before = path[t]
    return total + transitions[before, edge]


@inner
def smallest_step(x: Tokens, true: np.ndarray, best: np.ndarray, gain: float) -> float:
    """The multiple of Φ(x, true) - Φ(x, best) that gains the true path so much, if no two tokens share a feature."""
    square = 0.0
    for t in range(len(true)):
        if true[t] != best[t]:
            for j in range(x.starts[t], x.starts[t + 1]):
                square += 2 * x.values[j] ** 2
    return gain / square if square else 0.0


@inner
def take_sentence(tokens: Tokens, first: int, length: int, dropout: float, at: np.void, x: Tokens) -> None:
    """Copy a sentence to `x`, without a random share of its features, so that the model leans on no single one."""
    count = 0
    for t in range(length):
        for j in range(tokens.starts[first + t], tokens.starts[first + t + 1]):
            x.features[count] = tokens.features[j]
            if len(x.values):
                x.values[count] = tokens.values[j]
            count += dropout == 0 or uniform(at) >= dropout
        x.starts[t + 1] = count
