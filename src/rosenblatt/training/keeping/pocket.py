"""Gallant's pocket: of the weights passed through, the earliest with the least weight of wrong predictions.

It replays the updates and counts the errors of each set of weights, so it costs up to one pass over the rows for each
update. A count ends as soon as it cannot beat the pocket.
"""

from collections.abc import Callable

import numpy as np
from numba import int64

from rosenblatt.compiled import compiled
from rosenblatt.training.keeping.replay import Replay, apply_update
from rosenblatt.training.ops.dispatch import by_first_argument
from rosenblatt.training.ops.rows import Rows, dot, dots
from rosenblatt.training.rules import Binary, Joint, best_rival, row_weight
from rosenblatt.training.run import WORK_PER_CALL, Run
from rosenblatt.training.state import NO_LIMIT, NO_RIVAL, UPDATE, Examples

# `time` is that of the last update applied, and `best_time` that of the last one in the pocket.
_POCKET = np.dtype([("time", "i8"), ("best_time", "i8"), ("fewest", "f8")])

# From the rows of some updates to the storage that holds them, and their positions in it.
RowSource = Callable[[np.ndarray], tuple[Rows, np.ndarray]]


class Pocket:
    """Listens to a run from its start. `path` gives the weights to keep: w, or in the dual form α_i y_i."""

    def __init__(
        self, run: Run, examples: Examples, source: RowSource, path: Replay, work: int, most: int | None = None
    ) -> None:
        """One plane scores all rows in `work` multiplications. The source serves at `most` this many rows at once."""
        self._examples, self._source, self._path, self._kept = examples, source, path, path.copy()
        self._weights, self._intercept = np.array(run.weights.coef, order="C"), run.weights.intercept.copy()
        self._planes, self._joint = run.weights.planes, run.recipe.joint
        self._rule = (Joint if self._joint else Binary)(np.empty(len(self._planes)))
        self._pockets = np.array([(-1, -1, np.inf)] * len(run.counters), _POCKET)
        self._piece = most or max(1, WORK_PER_CALL // (work * (len(self._planes) if self._joint else 1)))

    def __call__(self, updates: np.ndarray) -> None:
        pockets, path = self._pockets, self._path
        fewest = pockets["fewest"].copy()
        for start in range(0, len(updates), self._piece):
            piece = updates[start : start + self._piece]
            X, positions = self._source(piece["row"].astype(np.int64))
            state = self._weights, self._intercept, self._planes, pockets
            _count_errors(self._rule, X, positions, piece, self._examples, *state, path.fit_intercept)
        improved = np.broadcast_to(pockets["fewest"] < fewest, len(self._planes))
        if improved.any():
            best = path.copy()
            best.apply(updates[updates["time"] <= pockets["best_time"][0 if self._joint else updates["plane"]]])
            self._kept.coef[improved], self._kept.intercept[improved] = best.coef[improved], best.intercept[improved]
        path.apply(updates)

    def close(self) -> tuple[np.ndarray, np.ndarray]:
        """Score the last weights too, by an empty update after them, and return the weights and intercepts kept."""
        row = self._examples.order[0]
        self(np.array([(row, k, NO_RIVAL, 0, NO_LIMIT, 0.0, 0.0) for k in range(len(self._pockets))], UPDATE))
        return self._kept.coef, self._kept.intercept


@compiled
def _count_errors(
    rule: Binary | Joint,
    X: Rows,
    positions: np.ndarray,
    updates: np.ndarray,
    examples: Examples,
    W: np.ndarray,
    intercept: np.ndarray,
    planes: np.ndarray,
    pockets: np.ndarray,
    fit_intercept: bool,
) -> None:
    for number in range(len(updates)):
        update = updates[number]
        k = int64(update.plane if len(pockets) > 1 else 0)
        pocket = pockets[k]
        if update.time != pocket.time:  # The updates of a batch share a time, and the weights between them never were.
            errors = 0.0
            for i in examples.order:
                if errors >= pocket.fewest:
                    break
                errors += _error(rule, X, int64(i), examples, W, intercept, k, planes[k])
            if errors < pocket.fewest:
                pocket.fewest, pocket.best_time = errors, pocket.time
            pocket.time = update.time
        apply_update(X, positions[number], update, W, intercept, fit_intercept)


def _binary_error(
    rule: Binary, X: Rows, i: int, examples: Examples, W: np.ndarray, intercept: np.ndarray, k: int, plane: np.record
) -> float:
    y = 1.0 if examples.labels[i] == plane.label else -1.0
    wrong = (dot(X, i, W, k, i) + intercept[k] >= 0) != (y > 0)
    return wrong * row_weight(examples.weights, i, plane, y)


def _joint_error(
    rule: Joint, X: Rows, i: int, examples: Examples, W: np.ndarray, intercept: np.ndarray, k: int, plane: np.record
) -> float:
    true = int64(examples.labels[i])
    dots(X, i, W, rule.scores, i)
    rival, gap = best_rival(rule.scores, intercept, true)
    return (gap < 0 or (gap == 0 and rival < true)) * row_weight(examples.weights, i, plane, 1.0)


_error = by_first_argument({Binary: _binary_error, Joint: _joint_error})
