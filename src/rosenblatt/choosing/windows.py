"""Encoded rows on disk, read back a bounded window at a time."""

from array import array
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from typing import IO

import numpy as np
from scipy import sparse

from rosenblatt.fitting.inputs import Matrix
from rosenblatt.reading.scratch import write_all

CHUNK_BYTES = 2**16  # Rows that are always read together.
WINDOW_BYTES = 2**25  # Rows that are in memory together.

Window = tuple[Matrix, dict[str, np.ndarray]]


class Windows:
    """Encoded rows, stored in small chunks and read back in windows of many chunks.

    A mixed window draws one chunk from each stretch of the file. So it is a fair sample even if the file is sorted, and
    shuffling within it does nearly as well as shuffling all the rows.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size = file, 0
        self._offsets, self._chunks = array("q"), array("i")  # For each chunk: where it starts; its rows and values.
        self._width, self._sparse = 0, False
        self._by_value: list[np.ndarray] = []
        self._by_row: dict[str, np.ndarray] = {}

    def add(self, X: Matrix, **by_row: np.ndarray) -> None:
        """Store rows of float64, and vectors that go with them, such as labels. Every call must give the same kinds."""
        self._width, self._sparse, count = X.shape[1], sparse.issparse(X), X.shape[0]
        if self._sparse:
            starts, by_value = X.indptr.astype(np.int64), [X.data, X.indices.astype(np.int32, copy=False)]
            by_row["lengths"] = np.diff(starts).astype(np.int32)
        else:
            starts, by_value = np.arange(count + 1) * self._width, [X.reshape(-1)]
        self._by_row = {name: np.empty(0, vector.dtype) for name, vector in by_row.items()}
        offsets = (12 if self._sparse else 8) * starts + 8 * np.arange(len(starts))
        cuts = np.flatnonzero(np.diff(offsets[:-1] // CHUNK_BYTES, prepend=-1)).tolist()
        for first, end in pairwise([*cuts, count]):
            parts = [part[starts[first] : starts[end]] for part in by_value]
            parts += [part[first:end] for part in by_row.values()]
            self._offsets.append(self._size)
            self._chunks.extend([end - first, starts[end] - starts[first]])
            self._size += write_all(self._file, b"".join(parts))

    def __len__(self) -> int:
        return min(-(-self._size // WINDOW_BYTES), len(self._offsets))

    def read(self, mixer: np.random.Generator | None = None) -> Iterator[Window]:
        """All the rows, a window at a time. Each window overwrites the one before, even from another call."""
        chunks, count = np.frombuffer(self._chunks, np.intc).reshape(-1, 2), len(self)
        if mixer is None:
            cuts = np.searchsorted(self._offsets, range(0, self._size + WINDOW_BYTES, WINDOW_BYTES)).tolist()
            groups = [np.arange(first, end, dtype=np.int32) for first, end in pairwise(cuts) if first < end]
        else:
            stretches = np.arange(-(-len(chunks) // count) * count, dtype=np.int32).reshape(-1, count)
            groups = [drawn[drawn < len(chunks)] for drawn in mixer.permuted(stretches, axis=1, out=stretches).T]
        rows, values = reduce(np.maximum, (chunks[group].sum(axis=0) for group in groups))
        if rows > min(map(len, self._by_row.values())) or values > len(self._by_value[0]):
            rows, values = rows + rows // 4, values + values // 4  # With room to spare, all epochs share the arrays.
            self._by_value = [np.empty(values), np.empty(values, np.int32)][: 1 + self._sparse]
            self._by_row = {name: np.empty(rows, vector.dtype) for name, vector in self._by_row.items()}
        return (self._window(group, chunks[group]) for group in groups)

    def _window(self, numbers: np.ndarray, chunks: np.ndarray) -> Window:
        by_value, row, value = self._by_value, 0, 0
        for number, (rows, values) in zip(numbers.tolist(), chunks.tolist(), strict=True):
            self._file.seek(self._offsets[number])
            parts = [part[value : value + values] for part in by_value]
            for part in parts + [vector[row : row + rows] for vector in self._by_row.values()]:
                self._file.readinto(part)  # type: ignore[attr-defined]
            row, value = row + rows, value + values
        by_row = {name: vector[:row] for name, vector in self._by_row.items()}
        if not self._sparse:
            return by_value[0][:value].reshape(row, self._width), by_row
        starts = np.zeros(row + 1, np.int32)
        np.cumsum(by_row.pop("lengths"), out=starts[1:])
        return sparse.csr_matrix((by_value[0][:value], by_value[1][:value], starts), shape=(row, self._width)), by_row
