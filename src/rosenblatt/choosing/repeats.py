"""Rows that are copies of others, and columns that are keys: either lets a model know a held-out row by heart."""

import numpy as np
import pandas as pd

from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.frames import CachedTable
from rosenblatt.matrix_checks import Matrix
from rosenblatt.reading.numerals import distinct

_MOST_COLUMNS = 100
_FEW_ROWS = 12  # of one value. With so few, new rows mostly bring new values.


def fingerprints(features: Matrix) -> np.ndarray:
    """A number for each row, which two rows share only if their features are the same."""
    from rosenblatt.training.scoring import linear_scores

    factors = np.random.default_rng(0).uniform(1, 2, (1, features.shape[1]))
    return linear_scores(features, factors, np.zeros(1))[:, 0].view(np.int64)


def by_chance(rows: pd.DataFrame, among: pd.DataFrame, encoding: Encoding) -> np.ndarray:
    """Which rows have values so common that, were the columns independent, a row `among` those might have them too."""
    expected = np.full(len(rows), float(len(among)))
    kinds = {plan.column: plan.kind for plan in encoding.plans}
    for name in encoding.needed[:_MOST_COLUMNS]:
        if kinds.get(name) == "text":  # People do not write the same sentence by chance.
            expected *= [not isinstance(cell, str) or len(cell) < 20 for cell in rows[name]]
            continue
        codes = distinct(np.concatenate([rows[name].to_numpy(), among[name].to_numpy()]))[0]
        counts = np.bincount(codes[len(rows) :], minlength=codes.max() + 1)
        expected *= counts[codes[: len(rows)]] / len(among)
    return expected > 0.05


def share_of_copies(frame: pd.DataFrame, prints: np.ndarray, encoding: Encoding) -> float:
    """Of the rows, those that repeat an earlier one where chance does not explain it."""
    repeats = pd.Series(prints).duplicated().to_numpy()
    return float(np.count_nonzero(~by_chance(frame[repeats], frame, encoding)) / len(frame)) if repeats.any() else 0.0


def key_column(table: CachedTable, encoding: Encoding, labels: np.ndarray, share: float) -> str | None:
    """A column that names a thing, such as a customer, whose rows share their label.

    A postcode's rows may do so too, but new rows will have the same postcodes. What tells a key is that it has few rows
    for each value, or that other columns describe its thing. The table is this `share` of all the rows, so most
    of a value's rows may be elsewhere.
    """
    chance = np.square(np.bincount(labels) / len(labels)).sum()
    kinds = {plan.column: plan.kind for plan in encoding.plans}
    names = encoding.column_names[: 10 * _MOST_COLUMNS]
    columns = dict(zip(names, table.columns(range(len(names)), names, encoding.rule), strict=True))
    for name, column in columns.items() if chance < 1 else ():
        cells = column.cells
        if kinds[name] not in ("number", "category", "none") or (cells.dtype != object and (cells[:100] % 1 > 0).any()):
            continue
        codes, values = column.distinct()
        sizes = np.bincount(codes)
        if len(values) < 20 or (usual := np.median(sizes[codes])) > 200 or np.mean(sizes[codes] > 1) < 0.7 * share:
            continue
        order = _sorted_fairly(codes if cells.dtype == object else cells)
        same_value, same_label = np.diff(codes[order]) == 0, np.diff(labels[order]) == 0
        within, across = ((same_label[pairs].mean() - chance) / (1 - chance) for pairs in (same_value, ~same_value))
        # A measurement's neighbours agree too. So do the neighbours of a counter in a file that is sorted by label.
        measured = cells.dtype != object and not (np.diff(cells) >= 0).all()
        if within - measured * max(across, 0) < 0.15 + 3 / np.sqrt(len(values) if measured else same_value.sum()):
            continue
        others = (columns[other].cells for other in names[:_MOST_COLUMNS] if other != name and kinds[other] == "number")
        has_few_rows = usual <= _FEW_ROWS * np.sqrt(share)  # between rows that lie together and rows that lie apart
        if has_few_rows or any(_goes_with(each[order], same_value) for each in others if each.dtype != object):
            return name
    return None


def _goes_with(numbers: np.ndarray, same_value: np.ndarray) -> bool:
    """Whether these numbers differ far less among the rows of one value than among all."""
    steps = np.square(np.diff(numbers))[same_value]
    return bool(np.isfinite(steps).any() and np.nanmean(steps) / 2 < 0.6 * np.nanvar(numbers))


def _sorted_fairly(values: np.ndarray) -> np.ndarray:
    """An order in which equal values are shuffled, since the file may be sorted by label."""
    shuffled = np.random.default_rng(0).permutation(len(values))
    return shuffled[np.argsort(values[shuffled], kind="stable")]
