"""The row operations. They hide how rows are stored, so every rule serves dense, sparse and dual training.

dot(X, i, W, k, ahead)            x_i · w_k; the row `ahead`, unless it is i, is needed soon
dots(X, i, W, scores, ahead)      the same for every k, into `scores`
add(X, i, W, k, step)             w_k += step * x_i
square(X, i)                      x_i · x_i
locate(X, i)                      the row i is needed after those that are needed soon
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import intp, types, uintp
from numba.extending import overload

from rosenblatt.compiled import inner
from rosenblatt.training.ops.dispatch import INLINED, by_first_argument
from rosenblatt.training.ops.simd import dense_add, dense_dots, prefetch

_CACHED_WEIGHTS = 2**16  # So few stay in the cache, and need no prefetching.


class Csr(NamedTuple):
    """Sparse rows, as SciPy holds them."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray


class Gram(NamedTuple):
    """The rows of the dual form. Its "weights" are the scores: W[k, j] = Σ α_i y_i K(x_i, x_j).

    So a score is looked up, and an update on row i adds row i of the Gram matrix to all the scores.
    """

    matrix: np.ndarray


Matrix = Any  # A C-ordered array or a CSR matrix, of float64 or float32. SciPy publishes no types.
Rows = np.ndarray | Csr | Gram  # what the row operations take


def as_rows(X: Matrix) -> Rows:
    """Wrap a C-ordered array or a CSR matrix for compiled code, without a copy."""
    if isinstance(X, np.ndarray):
        return read_only(X)
    return Csr(read_only(X.data), read_only(X.indices), read_only(X.indptr))


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles anew for each flavour of array, so all input gets the one that any array can have."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


_one_dot, _five_dots = dense_dots(1), dense_dots(5)


def _dense_dot(X: np.ndarray, i: int, W: np.ndarray, k: int, ahead: int) -> float:
    return _one_dot(X, i, W, k, ahead)[0]


def _dense_dots(X: np.ndarray, i: int, W: np.ndarray, scores: np.ndarray, ahead: int) -> None:
    k = 0
    while k + 5 <= len(W):  # Five planes share each load of the row.
        scores[k], scores[k + 1], scores[k + 2], scores[k + 3], scores[k + 4] = _five_dots(X, i, W, k, ahead)
        k, ahead = k + 5, i
    while k < len(W):
        scores[k] = _one_dot(X, i, W, k, ahead)[0]
        k, ahead = k + 1, i


def _dense_add(X: np.ndarray, i: int, W: np.ndarray, k: int, step: float) -> None:
    dense_add(X, i, W, k, step)


def _dense_square(X: np.ndarray, i: int) -> float:
    return np.float64(_one_dot(X, i, X, i, i)[0])


def _dense_locate(X: np.ndarray, i: int) -> None:
    # In gigabytes of data, finding a row's pages takes longer than reading it. Asking for its ends starts the search.
    first, last = i * X.shape[1], (i + 1) * X.shape[1] - 1
    prefetch(X, first, first + 1)
    prefetch(X, last, last + 1)


def _csr_dot(X: Csr, i: int, W: np.ndarray, k: int, ahead: int) -> float:
    total, entries = W.dtype.type(0), _entries(X, i)
    if ahead == i:
        for entry in entries:
            total += X.data[entry] * W[uintp(k), uintp(X.indices[entry])]
        return total
    coming, end = intp(X.indptr[ahead]), intp(X.indptr[ahead + 1])
    for entry in entries:
        if intp(entry) & 7 == 0 and coming < end:  # All at once, the prefetches would hold up the loads of weights.
            _fetch(X, coming, coming + 1)
            coming += 8
        total += X.data[entry] * W[uintp(k), uintp(X.indices[entry])]
    _fetch(X, min(coming, end - 1), end)
    return total


@inner
def _entries(X: Csr, i: int) -> range:
    return range(uintp(X.indptr[uintp(i)]), uintp(X.indptr[uintp(i + 1)]))  # Unsigned indices skip a test for wrapping.


@inner
def _fetch(X: Csr, start: int, stop: int) -> None:
    prefetch(X.data, start, stop)
    prefetch(X.indices, start, stop)


def _csr_dots(X: Csr, i: int, W: np.ndarray, scores: np.ndarray, ahead: int) -> None:
    _csr_dots_by_layout(X, i, W, scores, ahead)


def _csr_dots_by_layout(X: Csr, i: int, W: np.ndarray, scores: np.ndarray, ahead: int) -> None:
    for k in range(len(W)):
        scores[k] = dot(X, i, W, k, ahead if k == 0 else i)


@overload(_csr_dots_by_layout, strict=False, jit_options=INLINED)
def _choose_layout(X: object, i: object, W: types.Array, scores: object, ahead: object) -> Callable[..., None]:
    return _csr_dots_by_feature if W.layout == "F" else _csr_dots_by_layout


def _csr_dots_by_feature(X: Csr, i: int, W: np.ndarray, scores: np.ndarray, ahead: int) -> None:
    """A feature's weights lie side by side, so LLVM serves several planes with each instruction.

    Four entries share one load and store of the sums. The weights of the row `ahead` are asked for at the same pace:
    all at once, they would fill the queue for memory, and nothing would be computed while it drained.
    """
    planes, precise = range(uintp(len(W))), W.dtype.type
    coming, end = intp(X.indptr[ahead]), intp(X.indptr[ahead + 1])
    _fetch(X, coming, end)
    if W.size <= _CACHED_WEIGHTS:
        end = coming
    for k in planes:
        scores[k] = 0
    start, stop = intp(X.indptr[i]), intp(X.indptr[i + 1])
    for entry in range(start, stop - 3, 4):
        for later in range(coming, min(coming + 4, end)):
            first = intp(X.indices[uintp(later)]) * len(W)
            prefetch(W, first, first + len(W))
        coming += 4
        (a, x_a), (b, x_b) = _entry(X, entry, W), _entry(X, entry + 1, W)
        (c, x_c), (d, x_d) = _entry(X, entry + 2, W), _entry(X, entry + 3, W)
        for k in planes:
            scores[k] = precise(scores[k]) + x_a * W[k, a] + x_b * W[k, b] + x_c * W[k, c] + x_d * W[k, d]
    for entry in range(stop - (stop - start) % 4, stop):
        a, x_a = _entry(X, entry, W)
        for k in planes:
            scores[k] = precise(scores[k]) + x_a * W[k, a]


@inner
def _entry(X: Csr, entry: int, W: np.ndarray) -> tuple[int, float]:
    """Its feature, and its value in the precision of the weights."""
    return uintp(X.indices[uintp(entry)]), W.dtype.type(X.data[uintp(entry)])


def _csr_add(X: Csr, i: int, W: np.ndarray, k: int, step: float) -> None:
    factor = W.dtype.type(step)
    for entry in _entries(X, i):
        W[uintp(k), uintp(X.indices[entry])] += factor * X.data[entry]


def _csr_square(X: Csr, i: int) -> float:
    total = 0.0
    for entry in _entries(X, i):
        total += X.data[entry] * X.data[entry]
    return total


def _csr_locate(X: Csr, i: int) -> None:
    prefetch(X.indptr, i, i + 1)


def _gram_dot(X: Gram, i: int, W: np.ndarray, k: int, ahead: int) -> float:
    return W[k, i]


def _gram_dots(X: Gram, i: int, W: np.ndarray, scores: np.ndarray, ahead: int) -> None:
    for k in range(len(W)):
        scores[k] = W[k, i]


def _gram_add(X: Gram, i: int, W: np.ndarray, k: int, step: float) -> None:
    dense_add(X.matrix, i, W, k, step)


def _gram_square(X: Gram, i: int) -> float:
    return X.matrix[i, i]


def _gram_locate(X: Gram, i: int) -> None:
    pass


dot = by_first_argument({None: _dense_dot, Csr: _csr_dot, Gram: _gram_dot})
dots = by_first_argument({None: _dense_dots, Csr: _csr_dots, Gram: _gram_dots})
add = by_first_argument({None: _dense_add, Csr: _csr_add, Gram: _gram_add})
square = by_first_argument({None: _dense_square, Csr: _csr_square, Gram: _gram_square})
locate = by_first_argument({None: _dense_locate, Csr: _csr_locate, Gram: _gram_locate})
