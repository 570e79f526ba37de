"""Probabilities against a sum over every path."""

import itertools
import math
import random
from collections import Counter

import pytest

from rosenblatt import InputError, StructuredPerceptron

WORDS = ["ask", "Ann", "Lee", "Oslo"]


def paths(model, words):
    """The probability of each path of states. The features of a word are just its name."""
    names, steps = model.chain_.states.names, model.chain_.transitions
    weights, powers = model.state_features_, {}
    for path in itertools.product(range(len(names)), repeat=len(words)):
        score = sum(weights.get((word, names[state]), 0) for word, state in zip(words, path, strict=True))
        score += sum(float(steps[a, b]) for a, b in itertools.pairwise([-1, *path, -1]))
        powers[tuple(names[state] for state in path)] = math.exp(score / model.temperature_)
    total = sum(powers.values())
    return {path: power / total for path, power in powers.items()}


def noisy(count, seed):
    draw = random.Random(seed)
    X = [draw.choices(WORDS, k=4) for _ in range(count)]
    y = [["O" if (word == "ask") == (draw.random() < 0.85) else "X" for word in words] for words in X]
    return X, [
        [tag if tag == "O" else "I-X" if before == "X" else "B-X" for before, tag in itertools.pairwise(["O", *tags])]
        for tags in y
    ]


def test_marginals_are_sums_over_all_paths():
    X, y = noisy(200, 0)
    model = StructuredPerceptron(probability=True).fit([[{word: 1} for word in words] for words in X], y)
    expected = [Counter() for _ in WORDS]
    for path, share in paths(model, WORDS).items():
        for token, state in zip(expected, path, strict=True):
            token[{"S-X": "B-X", "E-X": "I-X"}.get(state, state)] += share
    assert model.predict_marginals_single([{word: 1} for word in WORDS]) == list(
        map(pytest.approx, map(dict, expected))
    )
    assert model.predict_marginals([[], [{}]])[0] == []


def test_confidence_is_how_often_tokens_and_spans_are_right():
    model = StructuredPerceptron(probability=True).fit(*noisy(1000, 1))
    X, y = noisy(1000, 2)
    tokens, spans = [], []
    for tags, found in zip(y, model.annotate_tokens(X), strict=True):
        tokens += [(token["confidence"], token["tag"] == tag) for token, tag in zip(found["tokens"], tags, strict=True)]
        starts, ends = ([token[edge] for token in found["tokens"]] for edge in ("start", "end"))
        for span in found["spans"]:
            first, last = starts.index(span["start"]), ends.index(span["end"])
            own = [*tags, "O"][first : last + 2]
            spans.append((span["confidence"], own[:-1] == ["B-X"] + ["I-X"] * (last - first) and own[-1] != "I-X"))
    for pairs in (tokens, spans):
        said, right = (sum(column) / len(pairs) for column in zip(*pairs, strict=True))
        assert said == pytest.approx(right, abs=0.05)


def test_probabilities_do_not_change_the_model():
    X, y = noisy(50, 3)
    plain, sure = (StructuredPerceptron(probability=each).fit(X, y) for each in (False, True))
    assert plain.state_features_ == sure.state_features_
    with pytest.raises(InputError, match="probability=True"):
        plain.predict_marginals(X)


@pytest.mark.parametrize("tags", ["O I-PER B-PER I-LOC", "O E-PER I-PER I-LOC", "a b c d"])
def test_the_best_tag_of_a_sure_model_is_the_predicted_one(tags):
    model = StructuredPerceptron(probability=True, dictionary={"Oslo": "CITY"}).fit([WORDS], [tags.split()])
    marginals = model.predict_marginals_single(WORDS)
    assert [max(each, key=each.get) for each in marginals] == model.predict_single(WORDS)
    assert [sum(each.values()) for each in marginals] == pytest.approx([1] * 4)
