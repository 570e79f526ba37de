"""What the compiled loops are given, and what they keep between two calls.

A plane is one weight vector with its intercept: two classes have one, and more classes have one each.
"""

from typing import NamedTuple

import numpy as np

RUNNING, CONVERGED, MAX_ITER, MAX_UPDATES, NO_IMPROVEMENT, NOT_FINITE = range(6)
NO_RIVAL = -1
NO_LIMIT = 2**62
CACHE_LINE = 64  # bytes

# How progress is measured for giving up: not at all, by the share of mistakes, or by the mean loss.
NEVER, BY_MISTAKES, BY_LOSS = range(3)


class Settings(NamedTuple):
    """The numbers that steer a run. Each must have exactly the type given, or the loops are compiled again."""

    rate: float
    margin: float
    by_prediction: bool  # A tie that still predicts the right label is no mistake.
    fit_intercept: bool
    batch: bool
    shuffle: bool
    max_epochs: int
    max_updates: int
    ends_when_clean: bool
    give_up: int
    tolerance: float
    patience: int
    horizon: float = 0.0  # See `stopping.horizon`.


class Examples(NamedTuple):
    """What is known of each row besides its values."""

    labels: np.ndarray  # int32 class numbers
    weights: np.ndarray  # float64; empty when every row weighs 1, whatever the gain of its plane
    order: np.ndarray  # int32 positions of the rows that take part; shuffled in place


class ModelArrays(NamedTuple):
    """The planes in training, with one row of each array for each plane."""

    weights: np.ndarray
    intercept: np.ndarray
    # What scores a row. Online, these are the two arrays above; in a batch, copies from the start of the epoch.
    scoring: np.ndarray
    scoring_intercept: np.ndarray
    # The sum of time * change over the updates, so that the average is weights - lag / clock. Empty if not wanted.
    lag: np.ndarray
    planes: np.ndarray


PLANE = np.dtype(
    [
        ("label", "i8"),  # the class that is +1
        ("gain", "f8"),  # the class weight of its rows
        ("status", "i8"),
        ("clock", "i8"),  # how many weight vectors the average is taken over
        ("lag_intercept", "f8"),
        ("updates", "i8"),
        ("mistakes", "i8"),  # in this epoch
        ("loss", "f8"),  # in this epoch
        ("cost", "f8"),  # the penalty's term in the objective
        ("owed", "f8"),  # the L1 penalty that any one weight could have paid so far
        ("unsettled", "i8"),  # rows since all its weights last paid their penalty
        ("last_epoch", "i8"),  # the last one that it took part in, from 1
        ("best", "f8"),
        ("stalls", "i8"),
        ("squared_length", "f8"),  # ‖w‖² + b²; this and the next are kept only where there is a horizon
        ("squared_updates", "f8"),  # the sum of the same over its updates
    ]
)

CURSOR = np.dtype(
    [
        ("epoch", "i8"),  # finished so far
        ("pause_at", "i8"),  # return to Python when this many are finished
        ("position", "i8"),  # in the order
        ("rows", "i8"),  # visited in this epoch, over all its blocks
        ("last_block", "i8"),  # whether the end of the order is the end of the epoch
        ("logged", "i8"),
        ("ahead", "i8"),  # how many rows ahead to prefetch
        ("generator", "u8"),
        ("drawn", "i8"),  # this and the next three serve the random rule
        ("misses", "i8"),
        ("found", "f8"),
        ("choice", "i8"),
    ]
)

# One update. The joint rule raises `plane` by `step` and lowers `rival`; its `score` is the gap between the two.
UPDATE = np.dtype(
    [("row", "i4"), ("plane", "i4"), ("rival", "i4"), ("epoch", "i4"), ("time", "i8"), ("score", "f8"), ("step", "f8")]
)

EPOCH = np.dtype([("mistakes", "i8"), ("loss", "f8"), ("rows", "i8")])

EVEN_WEIGHTS = np.empty(0)


def new_planes(labels: range, gains: np.ndarray | float = 1.0) -> np.ndarray:
    planes = np.zeros(len(labels), PLANE)
    planes["label"], planes["gain"], planes["best"] = labels, gains, np.inf
    return planes
