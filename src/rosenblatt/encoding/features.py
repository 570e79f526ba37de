"""Putting the features of all the columns together, and scaling sparse ones."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.plan import Features, Plan, from_slots
from rosenblatt.threads import in_threads
from rosenblatt.wording import and_more, counted, inert, quoted

_STEP = 2**18  # Values handled at a time, so that no temporary array is as large as the data.
_COLUMNS = 16  # written at a time


def is_sparse(plans: Sequence[Plan]) -> bool:
    """Whether most features would be zeros."""
    return sum(plan.width for plan in plans) > max(64, 3 * sum(plan.density for plan in plans))


def encode(plans: Sequence[Plan], columns: Sequence[Column]) -> Features:
    """The features: a C-ordered array, or a CSR matrix."""
    pairs = list(zip(plans, columns, strict=True))
    if not is_sparse(plans):
        parts = (plan.encode(column) for plan, column in pairs)
        features = _Columns(len(columns[0].cells), sum(plan.width for plan in plans), np.float64)
        for each in parts:
            features.add(each.T if isinstance(each, np.ndarray) else each.toarray().T)
        return features.finished()
    blocks = []
    for slotted, group in groupby(pairs, key=lambda pair: pair[0].slots is not None):
        run = list(group)
        blocks += [_from_slots(run)] if slotted else [plan.encode(column) for plan, column in run]
    return blocks[0] if len(blocks) == 1 else sparse.hstack(blocks, format="csr")


def _from_slots(pairs: Sequence[tuple[Plan, Column]]) -> sparse.csr_matrix:
    """Rows of equal length are written straight into the matrix, and their zeros are then taken out."""
    rows, slots = len(pairs[0][1].cells), sum(plan.slots or 0 for plan, _ in pairs)
    values, indices, width = _Columns(rows, slots, np.float64), _Columns(rows, slots, np.int32), 0
    for plan, column in pairs:
        own, positions = plan.entries(column)
        values.add(own)
        indices.add(np.broadcast_to(positions + width, own.shape))
        width += plan.width
    return from_slots(values.finished(), indices.finished(), width)


class _Columns:
    """An array that is filled from left to right. Writing one column at a time would waste each cache line."""

    def __init__(self, rows: int, width: int, dtype: DTypeLike) -> None:
        self._array, self._filled = np.empty((rows, width), dtype), 0
        self._waiting: list[np.ndarray] = []

    def add(self, columns: np.ndarray) -> None:
        """Take in some columns, given as rows."""
        self._waiting.append(columns)
        if sum(map(len, self._waiting)) >= _COLUMNS:
            self._write()

    def finished(self) -> np.ndarray:
        if self._waiting:
            self._write()
        return self._array

    def _write(self) -> None:
        waiting, self._waiting = self._waiting, []
        start, self._filled = self._filled, self._filled + sum(map(len, waiting))
        step = max(1, _STEP // (self._filled - start))

        def write(first: int) -> None:
            rows = slice(first, first + step)
            self._array[rows, start : self._filled] = np.concatenate([each[:, rows] for each in waiting]).T

        list(in_threads(write, range(0, len(self._array), step)))


def largest_sizes(matrix: sparse.csr_matrix) -> np.ndarray:
    """The largest absolute value in each column."""
    sizes = np.zeros(matrix.shape[1])
    for start in range(0, len(matrix.data), _STEP):
        np.maximum.at(sizes, matrix.indices[start : start + _STEP], np.abs(matrix.data[start : start + _STEP]))
    return sizes


def scaled(matrix: sparse.csr_matrix, sizes: np.ndarray) -> sparse.csr_matrix:
    """The matrix with each column divided by its size, unless that is 0."""
    divisors = np.where(sizes > 0, sizes, 1.0)
    if (divisors == 1).all():
        return matrix
    values = np.empty_like(matrix.data)
    for start in range(0, len(values), _STEP):
        part = slice(start, start + _STEP)
        np.divide(matrix.data[part], divisors.take(matrix.indices[part]), out=values[part])
    return sparse.csr_matrix((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def describe_plans(plans: Sequence[Plan]) -> list[str]:
    """A line for each way in which columns are treated."""
    groups: dict[str, list[str]] = {}
    for plan in plans:
        title, detail = plan.describe()
        name = inert(plan.column) if plan.sources else quoted([plan.column])[1:-1]
        groups.setdefault(title, []).append(f"{name} ({detail})" if detail else name)
    lines = [f"{title}: {', '.join(names[:8])}{and_more(len(names) - 8)}" for title, names in groups.items()]
    if gaps := sum(plan.filled_gaps() for plan in plans if not plan.sources):
        lines.append(f"{counted(gaps, 'gap')} in numbers filled with the column's mean")
    return lines
