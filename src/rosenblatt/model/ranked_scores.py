"""The scores of any number of rows in order, and the figures that need that order: AUC and average precision."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Literal, NamedTuple

import numpy as np

from rosenblatt.reading.scratch import scratch_file, write_all

ROWS_IN_MEMORY = 2**12
_PIECE = 2**12


class SortedScores(NamedTuple):
    scores: np.ndarray  # rising
    cumulative: np.ndarray  # the weight of each row and of all before it

    @property
    def total(self) -> float:
        return float(self.cumulative[-1]) if len(self.scores) else 0.0

    def below(self, cuts: np.ndarray, side: Literal["left", "right"] = "left") -> np.ndarray:
        """The weight of the rows below each cut. With "right", those at the cut count too."""
        if not len(self.scores):
            return np.zeros(len(cuts))
        counts = np.searchsorted(self.scores, cuts, side)
        return np.where(counts > 0, self.cumulative[counts - 1], 0.0)

    def pieces(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The scores and their weights, some at a time."""
        for start in range(0, len(self.scores), _PIECE):
            rows, before = slice(start, start + _PIECE), self.cumulative[start - 1] if start else 0.0
            yield self.scores[rows], np.diff(self.cumulative[rows], prepend=before)


class RankedScores:
    """Scores with their weights. All but the latest block wait in a scratch file, once they pass `ROWS_IN_MEMORY`.

    A row is held as the complex number score + weight·i, since NumPy sorts those by their real part, and in place.
    """

    def __init__(self, scratch: ExitStack) -> None:
        self._scratch, self._held = scratch, bytearray()
        self._file: IO[bytes] | None = None

    def add(self, scores: np.ndarray, weights: np.ndarray) -> None:
        if len(self._held) > 16 * ROWS_IN_MEMORY:
            self._spill()
        self._held += np.column_stack([scores, weights]).astype(np.float64, copy=False).tobytes()

    def _spill(self) -> IO[bytes]:
        self._file = self._file or self._scratch.enter_context(scratch_file())
        write_all(self._file, bytes(self._held))
        self._held.clear()
        return self._file

    def in_order(self) -> SortedScores:
        """It may be called once."""
        rows = np.memmap(self._spill(), np.complex128, "r+") if self._file else np.frombuffer(self._held, np.complex128)
        rows.sort()
        before = 0.0
        for start in range(0, len(rows), _PIECE):
            weights = rows.imag[start : start + _PIECE]
            weights[:] = before + weights.cumsum()
            before = weights[-1]
        return SortedScores(rows.real, rows.imag)


def area_under_roc(positives: SortedScores, others: SortedScores) -> float | None:
    """The share of pairs of a positive row and another that are in the right order, with a tie as half."""
    if not (positives.total and others.total):
        return None
    pairs = sum(
        weights @ (others.below(scores) + others.below(scores, "right")) for scores, weights in positives.pieces()
    )
    return min(1.0, float(pairs / (2 * positives.total * others.total)))


def average_precision(sought: SortedScores, others: SortedScores, lowest_first: bool = False) -> float | None:
    """The mean, over the sought rows, of the precision at the threshold that just takes that row in."""
    if not (sought.total and others.total):
        return None
    found = 0.0
    for scores, weights in sought.pieces():
        hits, alarms = (
            side.below(scores, "right") if lowest_first else side.total - side.below(scores)
            for side in (sought, others)
        )
        found += weights @ np.divide(hits, hits + alarms, out=np.zeros(len(hits)), where=hits > 0)
    return min(1.0, float(found / sought.total))
