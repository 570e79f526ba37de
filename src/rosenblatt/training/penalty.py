"""The online rule with a penalty, in scikit-learn's order of steps: score, shrink, update, truncate.

The L2 part shrinks every weight at every row. The L1 part is the cumulative penalty of Tsuruoka, Tsujii and Ananiadou
(2009): a weight moves towards zero, never past it, by all that it still owes. A sparse row touches only its own
weights, which first pay for the rows that they sat out.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uintp

from rosenblatt.compiled import inner
from rosenblatt.training.ops.dispatch import by_first_argument
from rosenblatt.training.ops.rows import Csr, Matrix, Rows, dot
from rosenblatt.training.rules import is_mistake, record, row_weight, take_row, tick
from rosenblatt.training.state import NO_RIVAL, RUNNING, Examples, ModelArrays, Settings


class Penalised(NamedTuple):
    l1: float  # alpha * l1_ratio
    l2: float  # alpha * (1 - l1_ratio)
    # A weight of size w that sits out m rows has the size shrink[m] * w - drop[m], while that is positive.
    shrink: np.ndarray
    drop: np.ndarray
    paid: np.ndarray  # The signed L1 penalty that each weight has received.
    settled: np.ndarray  # For each weight, the plane's count of unsettled rows when it last paid.
    columns: np.ndarray  # those whose weights can be other than zero


def penalised_updates(X: Matrix, weights: np.ndarray, paid: np.ndarray, l1: float, l2: float, rate: float) -> Penalised:
    """Prepare to train on X: a C-ordered array, or a CSR matrix with no column twice in a row."""
    width = X.shape[1]
    settled: np.ndarray
    if isinstance(X, np.ndarray):
        columns, steps, settled = np.arange(width), 1, np.empty((0, 0), np.int32)
    else:
        used = np.zeros(width, bool)
        used[X.indices] = True
        # Settling every weight once in this many rows costs at most one step for each row.
        steps = min(X.shape[0] + 1, max(4096, int(used.sum())))
        columns, settled = np.flatnonzero(used | weights.any(axis=0)), np.zeros(weights.shape, np.int32)
    shrink = np.cumprod(np.r_[1.0, np.full(steps, max(0.0, 1.0 - l2 * rate))])
    return Penalised(l1, l2, shrink, np.r_[0.0, np.cumsum(l1 * rate * shrink[:-1])], paid, settled, columns)


def penalised(
    rule: Penalised, X: Rows, examples: Examples, start: int, stop: int,
    model: ModelArrays, settings: Settings, at: np.record, log: np.ndarray,
) -> int:  # fmt: skip
    for position in range(start, stop):
        i, ahead = take_row(X, examples, position, at)
        running = False
        for k in range(len(model.planes)):
            plane = model.planes[k]
            if plane.status != RUNNING:
                continue
            y = 1.0 if examples.labels[i] == plane.label else -1.0
            _catch_up_row(X, i, rule, model.weights, k, plane)
            score = dot(X, i, model.weights, k, ahead) + model.intercept[k]

            step = 0.0
            if is_mistake(y * score, y > 0, settings):
                step = settings.rate * y * row_weight(examples.weights, i, plane, y)
                if settings.fit_intercept:
                    model.intercept[k] += step
                record(X, i, k, NO_RIVAL, score, y * score, step, plane, settings, at, log)
            plane.owed += rule.drop[1]
            _step_row(X, i, step, rule, model.weights, k, plane)

            running |= tick(plane, score, False)
            ending = plane.status != RUNNING or position + 1 == len(examples.order)
            if ending or plane.unsettled + 1 == len(rule.shrink):
                _settle(rule, model.weights, k, plane)
        if not running:
            return position + 1
    return stop


@inner
def _truncate(w: float, paid: float, owed: float) -> tuple[float, float]:
    """The weight after it has paid what it owes, and what it has then paid."""
    after = max(0.0, w - (owed + paid)) if w > 0 else min(0.0, w + (owed - paid)) if w < 0 else 0.0
    return after, paid + (after - w)


def _step_dense_row(
    X: np.ndarray, i: int, step: float, rule: Penalised, W: np.ndarray, k: int, plane: np.record
) -> None:
    shrink, owed, paid, row, own = rule.shrink[1], plane.owed, rule.paid, uintp(i), uintp(k)
    for j in range(uintp(X.shape[1])):
        W[own, j] = shrink * W[own, j] + step * X[row, j]
    if rule.l1 > 0:
        for j in range(uintp(X.shape[1])):
            W[own, j], paid[own, j] = _truncate(W[own, j], paid[own, j], owed)


def _step_sparse_row(X: Csr, i: int, step: float, rule: Penalised, W: np.ndarray, k: int, plane: np.record) -> None:
    plane.unsettled += 1
    for entry in range(X.indptr[i], X.indptr[i + 1]):
        j = X.indices[entry]
        W[k, j] = rule.shrink[1] * W[k, j] + step * X.data[entry]
        if rule.l1 > 0:
            W[k, j], rule.paid[k, j] = _truncate(W[k, j], rule.paid[k, j], plane.owed)
        rule.settled[k, j] = plane.unsettled


@inner
def _catch_up(rule: Penalised, W: np.ndarray, k: int, j: int, now: int) -> None:
    w = W[k, j]
    if w == 0:
        return
    missed, size, sign = now - rule.settled[k, j], abs(w), 1.0 if w > 0 else -1.0
    left, payment = rule.shrink[missed] * size - rule.drop[missed], missed * rule.drop[1]
    if left <= 0:
        # It stopped paying when it reached zero, so find the last row that it outlived.
        low, high = 0, missed
        while high - low > 1:
            middle = (low + high) // 2
            if rule.shrink[middle] * size > rule.drop[middle]:
                low = middle
            else:
                high = middle
        left, payment = 0.0, low * rule.drop[1] + rule.shrink[1] * (rule.shrink[low] * size - rule.drop[low])
    W[k, j] = sign * left
    if rule.l1 > 0:
        rule.paid[k, j] -= sign * payment


def _catch_up_sparse_row(X: Csr, i: int, rule: Penalised, W: np.ndarray, k: int, plane: np.record) -> None:
    for entry in range(X.indptr[i], X.indptr[i + 1]):
        _catch_up(rule, W, k, int64(X.indices[entry]), plane.unsettled)


def _never_behind(X: np.ndarray, i: int, rule: Penalised, W: np.ndarray, k: int, plane: np.record) -> None:
    pass


@inner
def _settle(rule: Penalised, W: np.ndarray, k: int, plane: np.record) -> None:
    """Bring every weight of a plane up to date, and note the penalty's term in the objective."""
    cost = 0.0
    for j in rule.columns:
        if plane.unsettled:
            _catch_up(rule, W, k, j, plane.unsettled)
            rule.settled[k, j] = 0
        cost += rule.l1 * abs(W[k, j]) + rule.l2 * 0.5 * W[k, j] * W[k, j]
    plane.cost, plane.unsettled = cost, 0


_catch_up_row = by_first_argument({None: _never_behind, Csr: _catch_up_sparse_row})
_step_row = by_first_argument({None: _step_dense_row, Csr: _step_sparse_row})
