"""How a column's numbers are spread, in bounded memory, for the quantiles at which it may bend."""

from dataclasses import dataclass, field

import numpy as np

_MOST_BINS = 2048


@dataclass(frozen=True)
class Histogram:
    """The smallest number of each bin, and how many fall into it.

    Numbers share a bin if they differ only in their last `dropped` bits, which are as few as the room allows. So the
    bins are the same however the rows are ordered or cut into blocks, and an outlier takes just one of them.
    """

    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    counts: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    dropped: int = 0

    @classmethod
    def of(cls, values: np.ndarray, counts: np.ndarray, room: int, dropped: int = 0) -> "Histogram":
        """The histogram of sorted numbers, each of which occurs so many times."""
        if not len(values):
            return cls()
        values, room = values + 0.0, min(room, _MOST_BINS)  # -0.0 becomes 0.0.
        changes = values[1:].view(np.uint64) ^ values[:-1].view(np.uint64)
        if len(values) > room:
            dropped = max(dropped, int(np.partition(changes, -room)[-room]).bit_length())
        starts = np.flatnonzero(np.concatenate([[True], changes >= 1 << dropped]))
        return cls(values[starts], np.add.reduceat(counts, starts), dropped)

    def plus(self, other: "Histogram", room: int) -> "Histogram":
        both = merged(self.values, self.counts, other.values, other.counts)
        return self.of(*both, room, max(self.dropped, other.dropped))

    def quantiles(self, most: int) -> list[float]:
        """Up to `most` distinct numbers that cut the rows into equal parts.

        A number that fills more than one part counts as one, so that a column of mostly zeros still has knots to spare
        for its other values.
        """
        totals = np.cumsum(np.minimum(self.counts, max(1, self.counts.sum() / (most + 1))))
        return sorted(set(self.values[totals.searchsorted(np.arange(1, most + 1) / (most + 1) * totals[-1])].tolist()))


def merged(
    values: np.ndarray, counts: np.ndarray, other_values: np.ndarray, other_counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Two rising lists of distinct numbers as one, with the sums of their counts."""
    if not (len(values) and len(other_values)):
        return (values, counts) if len(values) else (other_values, other_counts)
    places = np.searchsorted(values, other_values)
    known = values.take(places, mode="clip") == other_values
    counts = counts.copy()
    counts[places[known]] += other_counts[known]
    new = np.flatnonzero(~known)
    return np.insert(values, places[new], other_values[new]), np.insert(counts, places[new], other_counts[new])
