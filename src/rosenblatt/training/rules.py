"""The perceptron's rule, from Li Hang's Statistical Learning Methods, algorithms 2.1 and 2.2:

    for each row:  if y * (w · x + b) <= 0:  w += rate * y * x;  b += rate * y

Each function visits order[start:stop] and returns the position that it reached. The same loops make a batch epoch,
where the weights that score a row stay as they were at its start, and the dual form (see `rows.Gram`).
"""

from math import isfinite
from typing import NamedTuple

import numpy as np
from numba import int64, uint32, uintp

from rosenblatt.compiled import inner
from rosenblatt.training.ops.dispatch import by_first_argument
from rosenblatt.training.ops.rows import Rows, add, dot, dots, locate, square
from rosenblatt.training.ops.simd import prefetch
from rosenblatt.training.state import MAX_UPDATES, NO_RIVAL, NOT_FINITE, RUNNING, Examples, ModelArrays, Settings


class Binary(NamedTuple):
    """One plane."""

    scores: np.ndarray


class OneAgainstRest(NamedTuple):
    """A binary perceptron for each class, all served by one pass over the rows."""

    scores: np.ndarray


class Joint(NamedTuple):
    """One rule for all classes, which raises the true class and lowers its best rival (Duda and Hart, 1973)."""

    scores: np.ndarray


def binary(
    rule: Binary, X: Rows, examples: Examples, start: int, stop: int,
    model: ModelArrays, settings: Settings, at: np.record, log: np.ndarray,
) -> int:  # fmt: skip
    plane = model.planes[0]
    for position in range(start, stop):
        i, ahead = take_row(X, examples, position, at)
        y = 1.0 if examples.labels[i] == plane.label else -1.0
        score = dot(X, i, model.scoring, 0, ahead) + np.float64(model.scoring_intercept[0])

        if is_mistake(y * score, y > 0, settings):
            step = settings.rate * y * row_weight(examples.weights, i, plane, y)
            move(X, i, step, model, 0, settings.fit_intercept)
            record(X, i, 0, NO_RIVAL, score, y * score, step, plane, settings, at, log)

        if not tick(plane, score, settings.batch):
            return position + 1
    return stop


def one_against_rest(
    rule: OneAgainstRest, X: Rows, examples: Examples, start: int, stop: int,
    model: ModelArrays, settings: Settings, at: np.record, log: np.ndarray,
) -> int:  # fmt: skip
    together = _many_are_running(model.planes)  # Scoring all planes at once is quicker, and gives the same bits.
    for position in range(start, stop):
        i, ahead = take_row(X, examples, position, at)
        if together:
            dots(X, i, model.scoring, rule.scores, ahead)
        running = False
        for k in range(len(model.planes)):
            plane = model.planes[k]
            if plane.status != RUNNING:
                continue
            y = 1.0 if examples.labels[i] == plane.label else -1.0
            product = rule.scores[k] if together else np.float64(dot(X, i, model.scoring, k, ahead))
            score = product + model.scoring_intercept[k]

            if is_mistake(y * score, y > 0, settings):
                step = settings.rate * y * row_weight(examples.weights, i, plane, y)
                move(X, i, step, model, k, settings.fit_intercept)
                record(X, i, k, NO_RIVAL, score, y * score, step, plane, settings, at, log)

            running |= tick(plane, score, settings.batch)
        if not running:
            return position + 1
    return stop


def joint(
    rule: Joint, X: Rows, examples: Examples, start: int, stop: int,
    model: ModelArrays, settings: Settings, at: np.record, log: np.ndarray,
) -> int:  # fmt: skip
    plane = model.planes[0]  # The planes stop together, so the first keeps the counts for all.
    for position in range(start, stop):
        i, ahead = take_row(X, examples, position, at)
        true = int64(examples.labels[i])
        dots(X, i, model.scoring, rule.scores, ahead)
        rival, gap = best_rival(rule.scores, model.scoring_intercept, true)

        if is_mistake(gap, true < rival, settings):
            step = settings.rate * row_weight(examples.weights, i, plane, 1.0)
            for k, change in ((true, step), (rival, -step)):
                model.planes[k].clock = plane.clock
                move(X, i, change, model, k, settings.fit_intercept)
            record(X, i, true, rival, gap, gap, step, plane, settings, at, log)

        if not tick(plane, gap, settings.batch):
            return position + 1
    return stop


@inner
def is_mistake(agreement: float, wins_tie: bool, settings: Settings) -> bool:
    """`agreement` is y * score. The margin is 0 in the book."""
    return agreement <= settings.margin and not (settings.by_prediction and agreement == 0 and wins_tie)


@inner
def move(X: Rows, i: int, step: float, model: ModelArrays, k: int, fit_intercept: bool) -> None:
    """w += step * x and b += step, with what the average needs to know of it."""
    plane = model.planes[k]
    add(X, i, model.weights, k, step)
    if len(model.lag):
        add(X, i, model.lag, k, plane.clock * step)
    if fit_intercept:
        model.intercept[k] += step
        plane.lag_intercept += plane.clock * step


@inner
def best_rival(dots: np.ndarray, intercept: np.ndarray, true: int) -> tuple[int, float]:
    """The first of the other classes with the highest score, and by how much the true class beats it."""
    rival, highest, poison = int64(true == 0), -np.inf, 0.0
    for k in range(len(intercept)):
        score = dots[k] + intercept[k]
        poison += score - score  # NaN if any score is not finite
        if score > highest and k != true:
            rival, highest = k, score
    return rival, dots[true] + intercept[true] - highest + poison


@inner
def _many_are_running(planes: np.ndarray) -> bool:
    count = 0
    for plane in planes:
        count += plane.status == RUNNING
    return 3 * count > len(planes)


@inner
def take_row(X: Rows, examples: Examples, position: int, at: np.record) -> tuple[int, int]:
    """The row at this position of the order, and one to prefetch."""
    i = _row_at(examples.order, position)
    if not at.ahead:
        return i, i
    last = len(examples.order) - 1
    ahead = _row_at(examples.order, min(position + at.ahead, last))
    prefetch(examples.labels, ahead, ahead + 1)
    locate(X, _row_at(examples.order, min(position + 2 * at.ahead, last)))
    return i, ahead


@inner
def _row_at(order: np.ndarray, position: int) -> int:
    return int64(uint32(order[uintp(position)]))  # An index that cannot be negative skips a test for wrapping.


@inner
def row_weight(weights: np.ndarray, i: int, plane: np.record, y: float) -> float:
    return (plane.gain if y > 0 else 1.0) * weights[i] if len(weights) else 1.0


@inner
def record(
    X: Rows, i: int, k: int, rival: int, score: float, agreement: float, step: float,
    plane: np.record, settings: Settings, at: np.record, log: np.ndarray,
) -> None:  # fmt: skip
    """Count an update, and log it if there is a log."""
    plane.mistakes += 1
    plane.loss -= agreement
    plane.updates += 1
    if plane.updates >= settings.max_updates:
        plane.status = MAX_UPDATES
    if settings.horizon:  # ‖w + update‖² = ‖w‖² + 2 w · update + ‖update‖², and a joint update moves two planes.
        size = step * step * (square(X, i) + settings.fit_intercept) * (1 if rival == NO_RIVAL else 2)
        plane.squared_length += 2 * step * score + size
        plane.squared_updates += size
    if len(log):
        update = log[at.logged]
        update.row, update.plane, update.rival, update.epoch = i, k, rival, at.epoch
        update.time, update.score, update.step = plane.clock, score, step
        at.logged += 1


@inner
def tick(plane: np.record, score: float, batch: bool) -> bool:
    """End a visit, and say whether the plane goes on. NaN or infinity in a row always shows in its score."""
    if not batch:
        plane.clock += 1
    if not isfinite(score):
        plane.status = NOT_FINITE
    return plane.status == RUNNING


IN_ORDER: dict[type | None, object] = {Binary: binary, OneAgainstRest: one_against_rest, Joint: joint}
visit_in_order = by_first_argument(IN_ORDER)
