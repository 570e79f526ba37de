"""Which rows to hold out."""

from typing import NamedTuple

import numpy as np

FOLDS = 5
ENOUGH_ROWS = 2_000  # Further folds are used until this many rows have been held out,
ENOUGH_OTHERS = 400  # and this many that are not of the commonest class
MOST_ROWS = 20_000  # in one fold, unless it would have too few of those


class Keys(NamedTuple):
    """What a split goes by, for each row."""

    groups: np.ndarray | None = None  # Rows of one group stay on one side.
    times: np.ndarray | None = None  # The latest rows are held out.

    def only(self, rows: np.ndarray) -> "Keys":
        return Keys._make(None if each is None else each[rows] for each in self)

    def folds(self, labels: np.ndarray, rows: np.ndarray, seed: int) -> list[np.ndarray]:
        """Of these rows, those that each trial holds out."""
        if self.times is None:
            return held_out(labels, rows, seed, self.groups)
        return latest(labels, rows, self.times, self.groups)


NO_KEYS = Keys()


def dealt(labels: np.ndarray, count: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """The fold of each row. Rows, or whole groups, are shuffled and then dealt out class by class, like cards.

    Groups are numbered from 0. Unlike scikit-learn's splitters, this takes classes of any size.
    """
    if groups is not None:
        first_rows = np.unique(groups, return_index=True)[1]
        return dealt(labels[first_rows], count, seed)[groups]
    order = np.random.default_rng(seed).permutation(len(labels))
    order = order[np.argsort(labels[order].astype(np.min_scalar_type(labels.max())), kind="stable")]
    folds = np.empty(len(labels), np.int32)
    folds[order] = np.arange(len(labels)) % count
    return folds


def held_out(labels: np.ndarray, rows: np.ndarray, seed: int, groups: np.ndarray | None = None) -> list[np.ndarray]:
    """Of these rows, those of each fold that is used: all five for small data or a rare class, and else one slice."""
    if not len(rows):
        return []
    numbers = None if groups is None else np.unique(groups[rows], return_inverse=True)[1]
    counts = np.bincount(labels[rows])
    folds = dealt(labels[rows], fold_count(counts), seed, numbers)
    found: list[np.ndarray] = []
    total = others = 0
    for fold in range(folds.max() + 1):
        if total >= ENOUGH_ROWS and others >= ENOUGH_OTHERS:
            break
        found.append(rows[folds == fold])
        total, others = total + len(found[-1]), others + int(np.sum(labels[found[-1]] != counts.argmax()))
    return [held for held in found if len(held) < len(rows)]


def fold_count(counts: np.ndarray) -> int:
    """Into how many folds to deal rows whose classes have these counts."""
    return int(max(FOLDS, min(counts.sum() // MOST_ROWS, (counts.sum() - counts.max()) // ENOUGH_OTHERS)))


def latest(
    labels: np.ndarray, rows: np.ndarray, times: np.ndarray, groups: np.ndarray | None = None
) -> list[np.ndarray]:
    """The latest of these rows as one fold. Rows of one time stay together, and a group goes by its first."""
    times = times[rows]
    if groups is not None:
        numbers = np.unique(groups[rows], return_inverse=True)[1]
        first = np.full(numbers.max() + 1, np.nan)
        np.fmin.at(first, numbers, times)
        times = first[numbers]
    start = start_of_latest(times, 1 / fold_count(np.bincount(labels[rows])))
    return [] if start is None else [rows[times >= start]]


def start_of_latest(times: np.ndarray, share: float) -> float | None:
    """The time from which about this share of the rows date. None if there is no earlier. NaN is before all."""
    values, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    if len(values) < 2:
        return None
    later = np.cumsum(counts[::-1])[::-1][1:]
    return float(values[1 + np.argmin(np.abs(np.log(later / (share * len(times)))))])


def last_of_each_class(labels: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """One fold, in file order. It goes class by class, since many files are sorted by their label."""
    order, counts = rows[np.argsort(labels[rows], kind="stable")], np.bincount(labels[rows])
    held = np.concatenate(
        [order[end - count // FOLDS : end] for end, count in zip(np.cumsum(counts), counts, strict=True)]
    )
    return [np.sort(held)] if len(held) else []
