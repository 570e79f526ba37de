"""Long tails. Standardised, a few huge numbers make most of a row's length, and all the others look alike."""

import numpy as np

from rosenblatt.encoding.histogram import Histogram

_LONG = 10  # A tail is long past this kurtosis. The normal distribution has 3, and the exponential one 9.
_WIDTH = 4  # A narrower one suits an effect of the logarithm as well, but loses one of the number itself.


def squashed(values: np.ndarray, centre: float, width: float) -> np.ndarray:
    """Nearly straight within `width` of the centre, and a logarithm beyond, in both directions."""
    with np.errstate(over="ignore"):
        distances = (values - centre) / width
    return np.copysign(np.log1p(np.abs(distances)), distances)


def tail_of(histogram: Histogram) -> list[float]:
    """The centre and the width for `squashed`, or nothing if the tails are short.

    The centre is the median. The width is a few times the median distance from it, among the numbers that differ from
    it, so that a column of mostly zeros has one too.
    """
    values, counts = histogram.values, histogram.counts
    if len(values) < 3 or _kurtosis(values, counts) <= _LONG:
        return []
    centre = _median(values, counts)
    distances = np.abs(values - centre)
    order = np.argsort(distances)[1:]
    width = _WIDTH * _median(distances[order], counts[order])
    return [centre, max(width, float(distances.max()) * 1e-300)]


def _kurtosis(values: np.ndarray, counts: np.ndarray) -> float:
    small = (values - values[0]) / (values[-1] - values[0])  # Their fourth powers cannot overflow.
    rows = counts.sum()
    squares = np.square(small - (small * counts).sum() / rows)
    weighted = squares * counts
    return float(rows * (weighted * squares).sum() / weighted.sum() ** 2)


def _median(values: np.ndarray, counts: np.ndarray) -> float:
    totals = np.cumsum(counts)
    return float(values[np.searchsorted(totals, totals[-1] / 2)])
