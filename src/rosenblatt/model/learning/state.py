"""The numbers that a learner keeps, in arrays that compiled code can change."""

from array import array

import numpy as np

# Each feature has three weights for each class.
AVERAGE, LAST, QUICK = range(3)
INTERCEPT = 0  # The first feature, and the first column.
BINS, BIN_WIDTH = 256, 0.1  # of the log-odds of held-out rows, from which a threshold is chosen
PRIOR = 4.0  # The step of a feature of size 1 that was never seen, in log-odds.
USUAL_ERROR = 0.1  # The square of a typical row's error.


def _record(*names: str) -> np.dtype:
    return np.dtype([(name, np.float64) for name in names])


FEATURE = _record(
    "column",  # 0 for the intercept, and for a slot that is free
    "prior",  # its first step
    "errors",  # the sum of the squares of its gradients, which shortens the step
    "seen",  # the rows that its average rests on
    "uses",  # how often it was seen of late; the least used are forgotten
    "last",  # the row in which it was last seen
    "lasting",  # 1 if it is never forgotten
)
COLUMN = _record(
    "prior",  # of its features
    "mends",  # 1 for TF-IDF, whose features are too small for one step to mend a mistake
    "offset",  # A value is taken as (value − offset) / scale.
    "scale",
    "running",  # 1 if those two follow the values, by the next seven
    "count",
    "born",  # the row before its first
    "centre",  # their mean
    "variance",
    "low",
    "high",
    "varied",  # 1 once it has held a number other than 0 and 1
    "rows",  # in which it had a feature
    "last",  # the last of them
    "squares",  # the fading sum of the squares of what it added to the scores
    "earlier",  # the square of its importance in training
)
CLASS = _record(
    "rows",  # learnt since training
    "count",  # its fading number of rows
    "born",  # the row before its first
    "shift",  # what the decision adds to its log-odds
)
PROGRESS = _record(
    "rows",  # those of training too
    "updates",
    "leader",  # AVERAGE or QUICK: which weights predict
    "change",  # the evidence that the last weights are better than their average
    "haste",  # the evidence that the quick weights are
    "label",  # of the last row
    "surprise",  # −log of the chance of the current run of one label
    "mistakes",  # in a row, or with two classes in excess
    "mean_weight",
    "weighed",  # the rows that this mean rests on
    "recent",  # the fading number of rows that importance rests on
    "earlier",  # and likewise for the importance in training
)
# For each of the three weights: log-odds are scores times `slope`, and `curvature` says how well that is known.
SLOPE = _record("slope", "curvature")


class Table:
    """A record and some numbers for each class, for things that come and go. A row that is given up is used again."""

    def __init__(self, record: np.dtype, size: int, depth: int, classes: int) -> None:
        self.records = np.zeros(size, record)
        self.by_class = np.zeros((size, depth, classes), np.float32)
        self._free = array("i")

    def __len__(self) -> int:
        return len(self.records) - len(self._free)

    def take(self, count: int = 1) -> array:
        """The numbers of so many rows, which hold zeros."""
        if count > len(self._free):
            size = len(self.records)
            more = max(count, size // 2)
            self.records, self.by_class = lengthened(self.records, more), lengthened(self.by_class, more)
            self._free[:0] = array("i", np.arange(size + more - 1, size - 1, -1, dtype=np.intc).tobytes())
        taken = self._free[-count:]
        del self._free[-count:]
        return taken

    def give_up(self, rows: list[int]) -> None:
        self.records[rows], self.by_class[rows] = 0, 0
        self._free.fromlist(rows)

    def give_back(self, rows: array) -> None:
        """Rows that were taken, and not used."""
        self._free += rows

    def add_class(self, position: int) -> None:
        self.by_class = np.insert(self.by_class, position, 0, axis=2)


def lengthened(rows: np.ndarray, more: int) -> np.ndarray:
    """A copy with more rows, of zeros. NumPy copies bytes far faster than records."""
    longer = np.zeros((len(rows) + more, *rows.shape[1:]), rows.dtype)
    longer[: len(rows)].view(np.uint8)[...] = rows.view(np.uint8)
    return longer
