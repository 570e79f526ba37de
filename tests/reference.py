"""The algorithms as plain, slow loops, straight from their definitions. They share no code with the package."""

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Path:
    """What a run passed through. A state is (weights, intercepts), with a row for each of its planes."""

    states: list  # the start, then one for each tick of the average's clock
    rows: list = field(default_factory=list)
    mistakes: list = field(default_factory=list)
    loss: list = field(default_factory=list)

    @property
    def converged(self):
        return self.mistakes[-1] == 0

    def last(self):
        return self.states[-1]

    def average(self):
        return tuple(np.mean(part, axis=0) for part in zip(*(self.states[1:] or self.states), strict=True))

    def pocket(self, X, y, weights):
        return min(self.states, key=lambda state: weights[predict(state, X) != y].sum())

    def votes(self, X):
        predictions = np.array([predict(state, X) for state in self.states[1:] or self.states])
        planes = len(self.states[0][1])
        if planes == 1:
            return predictions.mean(axis=0)[:, None]
        return np.column_stack([(predictions == k).mean(axis=0) for k in range(planes)])


def predict(state, X):
    scores = X @ state[0].T + state[1]
    return np.where(scores[:, 0] >= 0, 1, -1) if scores.shape[1] == 1 else scores.argmax(axis=1)


def judge(scores, label, mistake, margin):
    """Whether the row is a mistake, its y * score, and the direction in which each plane would move."""
    if len(scores) == 1:
        agreement, direction, predicted = label * scores[0], np.array([label]), 1 if scores[0] >= 0 else -1
    else:
        rival = max((k for k in range(len(scores)) if k != label), key=lambda k: scores[k])
        agreement, direction, predicted = scores[label] - scores[rival], np.zeros(len(scores)), scores.argmax()
        direction[label], direction[rival] = 1, -1
    return (agreement <= margin if mistake == "margin" else predicted != label), agreement, direction


def train(
    X,
    y,
    planes=1,
    *,
    moves=None,
    weights=None,
    update="online",
    mistake="margin",
    margin=0.0,
    eta0=1.0,
    fit_intercept=True,
    max_iter=1000,
    max_updates=None,
):
    """One plane with y of +1 and -1, or the joint rule with y of 0, 1, ...

    Row i is scored with X[i], and an update adds moves[i]. For the dual form, X is the Gram matrix and moves is I.
    """
    moves = X if moves is None else moves
    weights = np.ones(len(y)) if weights is None else weights
    w, b = np.zeros((planes, X.shape[1])), np.zeros(planes)
    path = Path([(w, b)])
    for _ in range(max_iter):
        path.mistakes.append(0)
        path.loss.append(0.0)
        first = w, b
        for i in np.flatnonzero(weights):
            judge_w, judge_b = first if update == "batch" else (w, b)
            wrong, agreement, direction = judge(judge_w @ X[i] + judge_b, y[i], mistake, margin)
            if wrong:
                w = w + eta0 * weights[i] * np.outer(direction, moves[i])
                b = b + eta0 * weights[i] * direction * fit_intercept
                path.rows.append(i)
                path.mistakes[-1] += 1
                path.loss[-1] -= agreement
            if update == "online":
                path.states.append((w, b))
            if len(path.rows) == max_updates:
                return path
        if update == "batch":
            path.states.append((w, b))
        if path.converged:
            break
    return path


def follow(X, y, rows, planes=1, *, mistake="margin", margin=0.0):
    """The path of random updates that fell on these rows, each of which must be a mistake when its turn comes."""
    w, b = np.zeros((planes, X.shape[1])), np.zeros(planes)
    path = Path([(w, b)], list(rows))
    for i in rows:
        wrong, _, direction = judge(w @ X[i] + b, y[i], mistake, margin)
        assert wrong, f"row {i} was no mistake"
        w, b = w + np.outer(direction, X[i]), b + direction
        path.states.append((w, b))
    return path


def penalised(X, y, alpha, l1_ratio, epochs, eta0=1.0):
    """Every weight pays at every row: the L2 part by shrinking, the L1 part by the cumulative penalty."""
    w, b, owed, paid = np.zeros(X.shape[1]), 0.0, 0.0, np.zeros(X.shape[1])
    for _ in range(epochs):
        for x, label in zip(X, y, strict=True):
            wrong = label * (w @ x + b) <= 0
            w = w * max(0.0, 1 - (1 - l1_ratio) * eta0 * alpha)
            if wrong:
                w, b = w + eta0 * label * x, b + eta0 * label
            owed += l1_ratio * eta0 * alpha
            for j, before in enumerate(w.copy()):
                if before > 0:
                    w[j] = max(0.0, before - (owed + paid[j]))
                elif before < 0:
                    w[j] = min(0.0, before + (owed - paid[j]))
                paid[j] += w[j] - before
    return w, b


def mixed(partitions, planes=1, *, margin=0.0, max_iter=1000):
    """Iterative parameter mixing over pairs (X, y). Returns the path through all the partitions, and the last mean."""
    shared = np.zeros((planes, partitions[0][0].shape[1])), np.zeros(planes)
    path = Path([shared])
    while len(path.mistakes) < max_iter and 0 not in path.mistakes:
        path.mistakes.append(0)
        ends = []
        for X, y in partitions:
            w, b = shared
            for x, label in zip(X, y, strict=True):
                wrong, _, direction = judge(w @ x + b, label, "margin", margin)
                if wrong:
                    w, b = w + np.outer(direction, x), b + direction
                    path.mistakes[-1] += 1
                path.states.append((w, b))
            ends.append((w, b))
        shared = tuple(
            np.average(part, axis=0, weights=[len(y) for _, y in partitions]) for part in zip(*ends, strict=True)
        )
    return path, shared
