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


def tail_of(histogram: Histogram, logarithmic: bool) -> list[float]:
    """The centre and the width for `squashed`, or nothing if the tails are short.

    The centre is the median, and the width a few times the median distance from it, so that the usual values keep
    their spacing. `logarithmic` squashes those too: from the lowest number on, if none is negative.
    """
    values, counts = histogram.values, histogram.counts
    if len(values) < 3 or _kurtosis(values, counts) <= _LONG:
        return []
    centre, share, factor = _quantile(values, counts, 0.5), 0.5, 1 if logarithmic else _WIDTH
    if logarithmic and values[0] >= 0 and values[-1] - centre > centre - values[0]:
        centre, share = float(values[0]), 0.1
    distances = np.abs(values - centre)
    order = np.argsort(distances)[1:]  # Without the centre itself, so that a column of mostly zeros has a width too.
    width = factor * _quantile(distances[order], counts[order], share)
    return [centre, max(width, float(distances.max()) * 1e-300)]


def _kurtosis(values: np.ndarray, counts: np.ndarray) -> float:
    small = (values - values[0]) / (values[-1] - values[0])  # Their fourth powers cannot overflow.
    rows = counts.sum()
    squares = np.square(small - (small * counts).sum() / rows)
    weighted = squares * counts
    return float(rows * (weighted * squares).sum() / weighted.sum() ** 2)


def _quantile(values: np.ndarray, counts: np.ndarray, share: float) -> float:
    totals = np.cumsum(counts)
    return float(values[np.searchsorted(totals, share * totals[-1])])
