"""Which rows to hold out."""

import numpy as np

FOLDS = 5
ENOUGH_ROWS = 2_000  # Further folds are used until this many rows have been held out.
MOST_ROWS = 20_000  # in one fold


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
    """Of these rows, those of each fold that is used: all five for small data, and one slice for large."""
    if not len(rows):
        return []
    numbers = None if groups is None else np.unique(groups[rows], return_inverse=True)[1]
    folds = dealt(labels[rows], max(FOLDS, len(rows) // MOST_ROWS), seed, numbers)
    found: list[np.ndarray] = []
    for fold in range(folds.max() + 1):
        if sum(map(len, found)) >= ENOUGH_ROWS:
            break
        found.append(rows[folds == fold])
    return [held for held in found if len(held) < len(rows)]
