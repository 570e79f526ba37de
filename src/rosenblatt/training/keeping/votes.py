"""The voted perceptron (Freund and Schapire, 1999): all weights passed through vote, each as long as it lasted."""

from typing import NamedTuple

import numpy as np

from rosenblatt.compiled import compiled
from rosenblatt.training.kernels import Kernel
from rosenblatt.training.ops.rows import Matrix
from rosenblatt.training.run import WORK_PER_CALL
from rosenblatt.training.state import NO_RIVAL


class Voters(NamedTuple):
    """The updates, whose `row` is a position among the support vectors, and each plane's clock at the end."""

    updates: np.ndarray
    clocks: np.ndarray
    joint: bool
    fit_intercept: bool
    mirrored: bool = False  # whether the two classes have changed places since training


def vote(voters: Voters, kernel: Kernel, X: Matrix, references: Matrix) -> np.ndarray:
    """A column for each plane: the share of votes for the class if joint, and else the mean vote from -1 to 1."""
    planes = len(voters.clocks)
    work = 1 + len(voters.updates) * (planes if voters.joint else 1)
    height = max(1, min(kernel.capacity // max(references.shape[0], 1), WORK_PER_CALL // work, 1024))
    votes = np.zeros((X.shape[0], planes))
    for top in range(0, X.shape[0], height):
        values = kernel.matrix(X[top : top + height], references) + voters.fit_intercept
        scratch = np.empty(planes), np.empty(planes, np.int64)
        _count(values, voters.updates, np.maximum(voters.clocks, 1), voters.joint, *scratch, votes[top : top + height])
    shares = votes / np.maximum(voters.clocks, 1)
    return np.nextafter(-shares, -np.inf) if voters.mirrored else shares  # A tie must go to the same class as before.


@compiled
def _count(
    values: np.ndarray,
    updates: np.ndarray,
    clocks: np.ndarray,
    joint: bool,
    scores: np.ndarray,
    since: np.ndarray,
    votes: np.ndarray,
) -> None:
    """`values` are kernel values, plus 1 where each step also moves the intercept."""
    for i in range(len(values)):
        for k in range(len(scores)):
            scores[k], since[k] = 0.0, 0
        leader = 0
        for update in updates:
            k, change = update.plane, update.step * values[i, update.row]
            if update.rival == NO_RIVAL:
                votes[i, k] += (update.time - since[k]) * (1 if scores[k] >= 0 else -1)
                since[k] = update.time
                scores[k] += change
                continue
            votes[i, leader] += update.time - since[0]
            since[0] = update.time
            scores[k] += change
            scores[update.rival] -= change
            leader = 0
            for other in range(len(scores)):
                if scores[other] > scores[leader]:
                    leader = other
        if joint:
            votes[i, leader] += clocks[0] - since[0]
        else:
            for k in range(len(scores)):
                votes[i, k] += (clocks[k] - since[k]) * (1 if scores[k] >= 0 else -1)
