"""From sentences and their true states to a trained chain."""

from typing import Literal, NamedTuple

import numpy as np

from rosenblatt.sequence import epochs
from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.confidence import best_temperature
from rosenblatt.sequence.features.built_in import BuiltInFeatures
from rosenblatt.sequence.features.kinds import Features
from rosenblatt.sequence.features.lexicon import folds_of
from rosenblatt.sequence.rule import RuleSettings, TaggedExamples
from rosenblatt.sequence.schemes import States
from rosenblatt.sequence.sentences import Sentences, Tags
from rosenblatt.sequence.weights import Tokens, kept

_AUTO_MARGIN = 0.5  # times the mean squared length of a token's features, which is how far an update moves its score
_HELD_OUT = (3, 7)  # of the ten folds
_CORRECTION_MARGIN = 2.0  # times the margin
_CONTEXT_INERTIA = 16  # so that a correction rests on the word itself, and holds in other sentences
_FEW_TOKENS = 2_000  # Fewer are likely to have been picked for the model's mistakes.


class Schedule(NamedTuple):
    """The estimator's arguments, as one fit uses them."""

    epochs: int
    keep: str
    margin: float | Literal["auto"]
    dropout: float
    miss_cost: float
    shuffle: bool
    seed: int
    corrects: bool  # whether to mend the mistakes of a trained chain, and move it no further than that takes


class Learnt(NamedTuple):
    chain: Chain
    margin: float
    mistakes: list[int]  # in each epoch
    sentences: int
    temperature: float | None


def learn(
    start: Chain, sentences: Sentences, states: States, path: np.ndarray, schedule: Schedule, calibrate: bool = False
) -> Learnt:
    """Learn the true `path` through the states, in which -1 stands for a token that is not annotated."""
    schedule = schedule._replace(corrects=schedule.corrects and schedule.keep == "average")
    features, x = start.features.learn(sentences, Tags(states.names, path), not schedule.corrects)
    annotated = np.append(0, np.cumsum(path >= 0))[sentences.bounds]
    order = np.flatnonzero(np.diff(annotated))
    units = np.ones(len(features))
    if schedule.margin == "auto" and len(x.values):
        units = _units(x, len(features))
        x = x._replace(values=x.values / units[x.features])
    margin = _AUTO_MARGIN * _mean_square(x) if schedule.margin == "auto" else float(schedule.margin)
    settings = RuleSettings(margin, schedule.dropout, schedule.miss_cost, states.outside(), schedule.shuffle, False)
    if schedule.corrects:
        inertia = _inertia(x, len(start.features), features)
        units, x = units * inertia, x._replace(values=(x.values if len(x.values) else 1) / inertia[x.features])
        settings = settings._replace(
            margin=_CORRECTION_MARGIN * (margin or 1.0), dropout=0.0, miss_cost=1.0, corrects=True
        )

    def trained(order: np.ndarray) -> tuple[Chain, list[int]]:
        """Its weights are for `x`, which is in `units`."""
        examples, first = (
            TaggedExamples(x, path, sentences.bounds, order.copy()),
            start.widened(features, states, units),
        )
        w, mistakes = epochs.train(examples, first, settings, schedule.epochs, schedule.seed)
        averages = schedule.keep == "average" and not schedule.corrects
        return Chain(features, states, *kept(w, len(order) * len(mistakes) if averages else None)), mistakes

    temperature = None
    if calibrate and (len(path) >= _FEW_TOKENS or not schedule.corrects):
        # A chain that is corrected has seen none of these sentences, and a new one is trained without some.
        held = np.isin(_folds(x, sentences.bounds)[order], _HELD_OUT) | schedule.corrects
        trial = trained(order[:0] if schedule.corrects else order[~held])[0] if held.any() else None
        temperature = best_temperature(trial, TaggedExamples(x, path, sentences.bounds, order[held]), margin or 1.0)
    chain, mistakes = trained(order)
    chain.coef.data /= np.repeat(units, np.diff(chain.coef.indptr))
    return Learnt(chain.pruned(), margin, mistakes, len(order), temperature)


def _units(x: Tokens, n_features: int) -> np.ndarray:
    """The power of 2 that brings each feature's values under 2, so that a large one does not drown the others."""
    largest = np.ones(n_features)
    np.maximum.at(largest, x.features, np.abs(x.values))
    return np.ldexp(1.0, np.frexp(largest)[1] - 1)


def _inertia(x: Tokens, n_known: int, features: Features) -> np.ndarray:
    """Units in which a correction moves a weight the less, the more often its feature has been seen.

    Features are numbered as they are met, so one that came after a hundredth of them has been seen about 100 times.
    """
    seen = np.bincount(x.features, minlength=len(features)) + 1.0
    seen[:n_known] += n_known / np.arange(1, n_known + 1)
    if isinstance(features, BuiltInFeatures):
        seen[features.of_neighbours()] *= _CONTEXT_INERTIA
    return np.ldexp(1.0, np.frexp(seen)[1] // 2)


def _mean_square(x: Tokens) -> float:
    total = np.cumsum(x.values**2)[-1] if len(x.values) else len(x.features)  # `sum` has no fixed order.
    return float(total) / (len(x.starts) - 1)


def _folds(x: Tokens, bounds: np.ndarray) -> np.ndarray:
    return folds_of(x.features, x.starts[bounds])
