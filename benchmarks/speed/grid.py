"""Default `fit` and `predict` beside scikit-learn's, over a grid of shapes, as a heat map.

python -m benchmarks.speed.grid [--chart FILE] [--classes 2] [--most-values N]
"""

import argparse
import statistics
import time
import warnings
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn import linear_model

from benchmarks.speed import chart
from benchmarks.speed.problems import FLIPPED
from rosenblatt import Perceptron

ROWS = (100, 1000, 10_000, 100_000, 1_000_000)
WIDTHS = (2, 20, 200, 2000)
HELD_OUT = 5000
MOST_VALUES = 200_000_000  # stored, in a cell: 1.6 GB
SECONDS = 0.05  # A call is repeated for this long, and the median counts.


class Kind(NamedTuple):
    classes: int
    sparse: bool
    noisy: bool

    def __str__(self):
        return f"{self.classes} classes, {('dense', 'sparse')[self.sparse]}, {('separable', 'noisy')[self.noisy]}"


class Cell(NamedTuple):
    kind: Kind
    rows: int
    width: int
    fit: float  # how many times as long scikit-learn takes
    predict: float
    gain: float  # our held-out accuracy less scikit-learn's
    only_we_converge: bool


def values_in_row(kind, width):
    """A sparse row holds a tenth of the columns, and at least two."""
    return max(2, width // 10) if kind.sparse else width


def problem(kind, rows, width):
    """Normal features, and the class whose random plane scores highest. Noise moves 5% of the labels."""
    rng, count, values = np.random.default_rng(0), rows + HELD_OUT, values_in_row(kind, width)
    X = rng.standard_normal((count, values))
    if kind.sparse:
        stride = width // values
        columns = (np.arange(values) * stride + rng.integers(stride, size=X.shape)).astype(np.int32)
        X = sparse.csr_matrix((X.ravel(), columns.ravel(), np.arange(count + 1) * values), (count, width))
    planes = rng.standard_normal((width, kind.classes))
    y = (X @ (planes / np.linalg.norm(planes, axis=0))).argmax(axis=1)
    if kind.noisy:
        y = np.where(rng.random(count) < FLIPPED, (y + rng.integers(1, kind.classes, count)) % kind.classes, y)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def measure(kind, rows, width):
    X, y, X_test, y_test = problem(kind, rows, width)
    ours, theirs = Perceptron(), linear_model.Perceptron()
    fit = _ratio(lambda: ours.fit(X, y), lambda: theirs.fit(X, y))
    predict = _ratio(lambda: ours.predict(X), lambda: theirs.predict(X))
    gain = ours.score(X_test, y_test) - theirs.score(X_test, y_test)
    return Cell(kind, rows, width, fit, predict, gain, ours.converged_ and theirs.score(X, y) < 1)


def cells(kind, most_values):
    for width in (20, 2000):  # These compile. Sparse rows have two layouts of the weights.
        X, y, _, _ = problem(kind, 100, width)
        Perceptron().fit(X, y).predict(X)
        Perceptron().fit(X[:5], np.arange(5) % kind.classes).predict(X[:1])
    for rows, width in product(ROWS, WIDTHS):
        if rows * values_in_row(kind, width) <= most_values:
            yield measure(kind, rows, width)


def _ratio(*calls):
    times = [], []
    while sum(map(sum, times)) < SECONDS:
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return statistics.median(times[1]) / statistics.median(times[0])


def _summary(title, group):
    counted = [cell for cell in group if not cell.only_we_converge]
    figures = [title, len(group), len(group) - len(counted)]
    for ratios in ([cell.fit for cell in counted], [cell.predict for cell in group]):
        figures += [f"{statistics.geometric_mean(ratios):.1f}×", f"{min(ratios):.2f}×"]
    gains = [100 * cell.gain for cell in group]
    return f"| {' | '.join(map(str, figures))} | {statistics.mean(gains):+.1f} | {min(gains):+.1f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", help="draw the heat map in this file")
    parser.add_argument("--classes", type=int, nargs="+", default=[2, 10])
    parser.add_argument("--most-values", type=int, default=MOST_VALUES, help="leave out the cells that store more")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    kinds = [Kind(*kind) for kind in product(options.classes, (False, True), (False, True))]
    print("| data | cells | marked | `fit`, mean | least | `predict`, mean | least | accuracy, mean | least |")
    print("|---|" + "--:|" * 8)
    found = []
    for kind in kinds:
        found += (group := list(cells(kind, options.most_values)))
        print(_summary(kind, group), flush=True)
    print(_summary("all", found))
    if options.chart:
        chart.heat_map(found, ROWS, WIDTHS, options.chart)


if __name__ == "__main__":
    main()
