"""Putting the features of all the columns together, and scaling sparse ones."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby

import numpy as np
from scipy import sparse

from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.plan import Features, Plan, from_slots
from rosenblatt.threads import in_threads
from rosenblatt.wording import and_more, counted, inert, quoted

Tiles = Callable[[slice], list[np.ndarray]]  # For some rows, a plan's part of each array, transposed.
_STEPS_FOR_THREADS = 4
_STEP = 2**17  # Values handled at a time, so that no temporary array is as large as the data.
_COLUMNS = 16  # written at a time


def is_sparse(plans: Sequence[Plan]) -> bool:
    """Whether most features would be zeros."""
    return sum(plan.width for plan in plans) > max(64, 3 * sum(plan.density for plan in plans))


def encode(plans: Sequence[Plan], columns: Sequence[Column]) -> Features:
    """The features: a C-ordered array, or a CSR matrix."""
    pairs = list(zip(plans, columns, strict=True))
    if not is_sparse(plans):
        return _dense(pairs)
    blocks = []
    for slotted, group in groupby(pairs, key=lambda pair: pair[0].slots is not None):
        run = list(group)
        blocks += [_from_slots(run)] if slotted else [plan.encode(column) for plan, column in run]
    return blocks[0] if len(blocks) == 1 else sparse.hstack(blocks, format="csr")


def _dense(pairs: Sequence[tuple[Plan, Column]]) -> np.ndarray:
    features = np.empty((len(pairs[0][1].cells), sum(plan.width for plan, _ in pairs)))
    _fill([features], ((plan.width, _dense_tiles(plan, column)) for plan, column in pairs))
    return features


def _dense_tiles(plan: Plan, column: Column) -> Tiles:
    if plan.slots is None:
        matrix = plan.encode(column)
        return lambda rows: [sparse.csr_matrix(matrix[rows]).toarray().T]
    entries = plan.entries(column)

    def tile(rows: slice) -> list[np.ndarray]:
        values, positions = entries(rows)
        if plan.slots == plan.width:
            return [values]
        spread = np.zeros((plan.width, values.shape[1]))
        np.put_along_axis(spread, positions, values, axis=0)
        return [spread]

    return tile


def _from_slots(pairs: Sequence[tuple[Plan, Column]]) -> sparse.csr_matrix:
    """Rows of equal length are written straight into the matrix, and their zeros are then taken out."""
    shape = len(pairs[0][1].cells), sum(plan.slots or 0 for plan, _ in pairs)
    values, positions = np.empty(shape), np.empty(shape, np.int32)
    *starts, width = accumulate((plan.width for plan, _ in pairs), initial=0)
    placed = zip(pairs, starts, strict=True)
    _fill([values, positions], ((plan.slots or 0, _slot_tiles(plan, column, at)) for (plan, column), at in placed))
    return from_slots(values, positions, width)


def _slot_tiles(plan: Plan, column: Column, start: int) -> Tiles:
    entries = plan.entries(column)

    def tile(rows: slice) -> list[np.ndarray]:
        values, positions = entries(rows)
        return [values, np.broadcast_to(positions + start, values.shape)]

    return tile


def _fill(arrays: list[np.ndarray], parts: Iterable[tuple[int, Tiles]]) -> None:
    """Fill arrays from left to right with parts of these widths, in tiles that the processor's cache holds.

    Writing one column at a time would waste each line of the cache.
    """
    start = stop = 0
    waiting: list[Tiles] = []
    for width, tiles in parts:
        stop += width
        waiting.append(tiles)
        if stop - start >= _COLUMNS or stop == arrays[0].shape[1]:
            _write([array[:, start:stop] for array in arrays], waiting)
            start, waiting = stop, []


def _write(arrays: list[np.ndarray], parts: list[Tiles]) -> None:
    n_rows, step = len(arrays[0]), max(1, _STEP // arrays[0].shape[1])

    def write(first: int) -> None:
        rows = slice(first, first + step)
        for array, *tiles in zip(arrays, *(part(rows) for part in parts), strict=True):
            array[rows] = np.concatenate(tiles).T

    list((in_threads if n_rows > _STEPS_FOR_THREADS * step else map)(write, range(0, n_rows, step)))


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
