"""The compiled step: it runs a rule epoch after epoch, stops each plane, and returns after bounded work."""

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.training.ops.dispatch import by_first_argument
from rosenblatt.training.ops.generator import shuffle
from rosenblatt.training.ops.rows import Rows
from rosenblatt.training.penalty import Penalised, penalised
from rosenblatt.training.random_rule import Random, at_random
from rosenblatt.training.rules import IN_ORDER, Binary, Joint, OneAgainstRest
from rosenblatt.training.state import RUNNING, Examples, ModelArrays, Settings
from rosenblatt.training.stopping import status_after_epoch

Rule = Binary | OneAgainstRest | Joint | Random | Penalised
_visit = by_first_argument({**IN_ORDER, Random: at_random, Penalised: penalised})


@compiled
def advance(
    rule: Rule,
    X: Rows,
    examples: Examples,
    model: ModelArrays,
    settings: Settings,
    cursor: np.ndarray,
    log: np.ndarray,
    history: np.ndarray,
    visits: int,
) -> bool:
    """Go on from the cursor for about this many row visits. Return whether any plane is still running.

    `history` has a column for each plane that keeps counts. A block that is not the epoch's last ends the call.
    """
    at, n = cursor[0], len(examples.order)
    while visits > 0 and at.epoch < at.pause_at:
        start = at.position
        stop = start + visits if start + visits < n else n
        if settings.shuffle:
            shuffle(examples.order, start, stop, at)
        at.position = _visit(rule, X, examples, start, stop, model, settings, at, log)
        at.rows += at.position - start
        visits -= at.position - start + at.drawn
        at.drawn = 0

        running = False
        for k in range(history.shape[1]):
            running |= model.planes[k].status == RUNNING
        if running and at.position < n:
            continue
        if running and not at.last_block:
            break
        if not _end_epoch(model, settings, at, history):
            return False
    return True


@inner
def _end_epoch(model: ModelArrays, settings: Settings, at: np.record, history: np.ndarray) -> bool:
    running = False
    for k in range(history.shape[1]):
        plane = model.planes[k]
        if plane.status == RUNNING or plane.mistakes:
            entry = history[at.epoch, k]
            entry.mistakes, entry.loss, entry.rows = plane.mistakes, plane.loss, at.rows
            plane.last_epoch = at.epoch + 1
            plane.clock += settings.batch
        if plane.status == RUNNING:
            plane.status = status_after_epoch(plane, settings, at)
        running |= plane.status == RUNNING
        plane.mistakes, plane.loss = 0, 0.0
    if settings.batch:
        for k in range(len(model.weights)):
            model.scoring_intercept[k] = model.intercept[k]
            for j in range(model.weights.shape[1]):
                model.scoring[k, j] = model.weights[k, j]
    at.epoch, at.position, at.rows = at.epoch + 1, 0, 0
    return running
