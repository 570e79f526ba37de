"""Random updates: each falls on a mistake drawn at random, as in Gallant's pocket algorithm (1990).

Drawing rows until one is a mistake gives each mistake its proper chance, and is quick while mistakes are common. After
n draws in vain, one scan picks among all the mistakes, or shows that there is none.
"""

from math import isfinite
from typing import NamedTuple

import numpy as np
from numba import int64

from rosenblatt.compiled import inner
from rosenblatt.training.ops.dispatch import by_first_argument
from rosenblatt.training.ops.generator import uniform
from rosenblatt.training.ops.rows import Rows, dot, dots
from rosenblatt.training.rules import Binary, Joint, best_rival, is_mistake, visit_in_order
from rosenblatt.training.state import Examples, ModelArrays, Settings


class Random(NamedTuple):
    rule: Binary | Joint
    chances: np.ndarray  # The weight of each position of the order; empty when all are equal.
    cumulative: np.ndarray  # their running sum
    chosen: np.ndarray  # an order of one row
    effort: int  # How many visits an update counts as, so that a caller can be given control after each.


def random_updates(rule: Binary | Joint, chances: np.ndarray, effort: int = 0) -> Random:
    return Random(rule, chances, np.cumsum(chances), np.zeros(1, np.int32), effort)


def at_random(
    rule: Random, X: Rows, examples: Examples, start: int, stop: int,
    model: ModelArrays, settings: Settings, at: np.record, log: np.ndarray,
) -> int:  # fmt: skip
    """Look at up to stop - start rows, and make at most one update. The position counts the epoch's updates."""
    n = len(examples.order)
    for _ in range(stop - start):
        at.drawn += 1
        drawing = at.misses < n
        position = _draw(rule.cumulative, n, at) if drawing else at.misses - n
        i = int64(examples.order[position])
        at.misses += 1
        if _is_wrong(rule.rule, X, i, examples.labels[i], model, settings):
            # Each mistake replaces the choice with its share of the weight found so far.
            chance = rule.chances[position] if len(rule.chances) else 1.0
            at.found += chance
            if at.found == chance or uniform(at) * at.found < chance:
                at.choice = i
        if (drawing and at.found > 0) or at.misses == 2 * n:
            none = at.found == 0
            at.misses, at.found = 0, 0.0
            if none:
                return n
            rule.chosen[0] = at.choice
            alone = Examples(examples.labels, examples.weights, rule.chosen)
            visit_in_order(rule.rule, X, alone, int64(0), int64(1), model, settings, at, log)
            at.drawn += rule.effort
            return start + 1
    return start


@inner
def _draw(cumulative: np.ndarray, n: int, at: np.record) -> int:
    if len(cumulative) == 0:
        return int(uniform(at) * n)
    target, low, high = uniform(at) * cumulative[n - 1], 0, n - 1
    while low < high:
        middle = (low + high) // 2
        if cumulative[middle] > target:
            high = middle
        else:
            low = middle + 1
    return low


# A score that is not finite counts as wrong, so that the rule meets it and stops.
def _binary_is_wrong(rule: Binary, X: Rows, i: int, label: int, model: ModelArrays, settings: Settings) -> bool:
    y = 1.0 if label == model.planes[0].label else -1.0
    score = dot(X, i, model.weights, 0, i) + np.float64(model.intercept[0])
    return is_mistake(y * score, y > 0, settings) or not isfinite(score)


def _joint_is_wrong(rule: Joint, X: Rows, i: int, label: int, model: ModelArrays, settings: Settings) -> bool:
    dots(X, i, model.weights, rule.scores, i)
    rival, gap = best_rival(rule.scores, model.intercept, int64(label))
    return is_mistake(gap, label < rival, settings) or not isfinite(gap)


_is_wrong = by_first_argument({Binary: _binary_is_wrong, Joint: _joint_is_wrong})
