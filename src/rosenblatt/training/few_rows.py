"""One epoch on a few dense rows. Its set-up and tally are compiled too, since in NumPy they would take far longer."""

from math import isfinite
from typing import NamedTuple

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.training.epochs import Rule, advance
from rosenblatt.training.keeping.weights import Weights
from rosenblatt.training.run import Recipe
from rosenblatt.training.state import CURSOR, EPOCH, EVEN_WEIGHTS, NOT_FINITE, UPDATE, Examples, ModelArrays, Settings

MOST_ROWS = 256
FAILED = -1


class Room(NamedTuple):
    """What every call needs. Each overwrites the `model`, the `order`, the `cursor` and the `history`."""

    rule: Rule
    settings: Settings
    new_planes: np.ndarray
    model: ModelArrays
    order: np.ndarray
    cursor: np.ndarray
    history: np.ndarray
    row_weights: np.ndarray = EVEN_WEIGHTS
    log: np.ndarray = np.empty(0, UPDATE)


def new_room(recipe: Recipe, planes: np.ndarray, like: Weights) -> Room:
    coef, intercept, lag = map(np.empty_like, like[:3])
    model = ModelArrays(coef, intercept, coef, intercept, lag, planes.copy())
    order, history = np.empty(MOST_ROWS, np.int32), np.zeros((1, 1 if recipe.joint else len(planes)), EPOCH)
    return Room(recipe.rule(len(planes)), recipe.settings, planes, model, order, np.zeros(1, CURSOR), history)


@compiled
def one_epoch(X: np.ndarray, labels: np.ndarray, last: Weights, seed: int, room: Room) -> int:
    """Train the room's model from the `last` weights. Return the mistakes, or FAILED if a number is not finite."""
    model, at = room.model, room.cursor[0]
    _start_from(last, room)
    for i in range(len(X)):
        room.order[i] = i
    at.epoch, at.pause_at, at.last_block, at.generator = 0, 1, 1, seed

    examples = Examples(labels, room.row_weights, room.order[: len(X)])
    advance(room.rule, X, examples, model, room.settings, room.cursor, room.log, room.history, len(X))

    mistakes, finite = 0, True
    for k in range(len(model.planes)):
        if room.history.shape[1] == 1:  # Joint planes share the counts of the first, and its clock.
            model.planes[k].clock = model.planes[0].clock
        mistakes += model.planes[k].updates - last.planes[k].updates
        finite &= model.planes[k].status != NOT_FINITE
    for k in range(len(model.planes) if mistakes else 0):
        finite &= isfinite(model.intercept[k])
        for j in range(X.shape[1]):
            finite &= isfinite(model.weights[k, j])
    return mistakes if finite else FAILED


@inner
def _start_from(last: Weights, room: Room) -> None:
    model = room.model
    for k in range(len(model.planes)):
        model.planes[k] = room.new_planes[k]
        model.planes[k].updates, model.intercept[k] = last.planes[k].updates, last.intercept[k]
        for j in range(model.weights.shape[1]):
            model.weights[k, j] = last.coef[k, j]
    for k in range(len(model.lag)):
        model.planes[k].clock, model.planes[k].lag_intercept = last.planes[k].clock, last.planes[k].lag_intercept
        for j in range(model.lag.shape[1]):
            model.lag[k, j] = last.lag[k, j]
