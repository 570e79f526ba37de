"""Which codes and which pairs of columns are worth a trial."""

import math
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.frames import CachedTable, Table
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import LeftOut, Plan
from rosenblatt.encoding.planning import PAIRED_KINDS, chosen_kinds
from rosenblatt.encoding.table_statistics import TableStatistics

_SURE, _LIKELY = 3.5, 2.0  # standard deviations above chance
_MOST_FEATURES = 1000  # of the columns whose pairs are ranked
_MOST_PRODUCTS = 5e10  # for a ranking, which is about a second


def possible_codes(statistics: TableStatistics) -> list[str]:
    """The columns of whole numbers that repeat, and whose values are all known: they may be postcodes or shops."""
    chosen = chosen_kinds(statistics.column_names, statistics.settings, statistics.keep_case)
    kinds = statistics.planner.kinds(statistics.settings)
    numbers = {name: statistics.columns[name].numbers for name, kind in kinds.items() if kind == "number"}
    return [
        name
        for name, own in numbers.items()
        if name not in chosen and own.whole and 3 <= len(own.values) <= own.count / 2 and own.counts.sum() == own.count
    ]


def likely_codes(statistics: TableStatistics, X: Table | CachedTable, labels: np.ndarray) -> list[str]:
    """Those `possible_codes` in which the classes' shares jump from one value to the next, the clearest first.

    A quantity's shares lie near the line between those of its two neighbours, and a code's do not. `labels` are the
    positions of the classes of the rows X, which may be a sample.
    """
    if not (names := possible_codes(statistics)):
        return []
    plans: list[Plan] = [NumberPlan(name, np.nan, 0.0, 1.0) for name in names]
    scores = {name: _roughness(values[:, 0], labels) for name, values in _features(statistics, plans, X).items()}
    return sorted((name for name in names if scores[name] > _SURE), key=lambda name: -scores[name])


def _roughness(values: np.ndarray, labels: np.ndarray) -> float:
    """By how many standard deviations the shares are further from their neighbours' than chance would put them."""
    known = ~np.isnan(values)
    (codes, distinct), classes = pd.factorize(values[known], sort=True), pd.factorize(labels[known])[0]
    if len(distinct) < 3 or classes.max() < 1:
        return 0.0
    counts = np.bincount(codes * (classes.max() + 1) + classes, minlength=len(distinct) * (classes.max() + 1))
    counts = counts.reshape(len(distinct), -1)
    rows = counts.sum(axis=1, keepdims=True)
    shares = counts / rows
    whole = counts.sum(axis=0) / rows.sum()
    # By chance a share varies as p(1 − p) / rows. The three values together tell p, drawn a little to the whole's.
    near = counts[:-2] + counts[1:-1] + counts[2:] + 3 * whole
    near /= near.sum(axis=1, keepdims=True)
    by_chance = (near * (1 - near) * (1 / rows[1:-1] + (1 / rows[:-2] + 1 / rows[2:]) / 4)).sum(axis=1)
    off_line, off_whole = (
        ((shares[1:-1] - expected) ** 2).sum(axis=1) / by_chance for expected in ((shares[:-2] + shares[2:]) / 2, whole)
    )
    excess = float((off_line - 1).sum())
    # With many rows any bend shows. But where the neighbours explain most of a share, the order means something.
    if excess < (off_whole - 2 / 3).sum() / 2:
        return 0.0
    return excess / math.sqrt(4 * len(by_chance))  # Neighbouring bends share values, which doubles the variance.


def ranked_pairs(
    statistics: TableStatistics, encoding: Encoding, X: Table | CachedTable, residuals: np.ndarray
) -> list[tuple[str, str]]:
    """The pairs of columns that explain more of a model's errors than chance would, the best first.

    `residuals` has, for each row of X, its one-hot class less the probabilities that a model of this `encoding` gave.
    As in FAST (Lou, Caruana, Gehrke and Hooker, 2013), no pair is fitted: each of its features is only correlated with
    the residuals, and one product of matrices does that for all the pairs.
    """
    used = [plan for plan in encoding.column_plans if plan.kind in PAIRED_KINDS]
    if len(used) < 2:
        return []
    sides: list[Plan] = [statistics.planner.side(plan.column, plan.kind, encoding.settings) for plan in used]
    parts = _features(
        statistics, sides[: np.searchsorted(np.cumsum([side.width for side in sides]), _MOST_FEATURES)], X
    )
    residuals = np.asarray(residuals, np.float32).reshape(len(residuals), -1)
    residuals = residuals[:, :1] if residuals.shape[1] == 2 else residuals
    starts = np.cumsum([0, *(part.shape[1] for part in parts.values())])
    step = int(len(residuals) * starts[-1] ** 2 * (residuals.shape[1] + 1) / _MOST_PRODUCTS) + 1
    features, residuals = np.hstack([part[::step] for part in parts.values()], dtype=np.float32), residuals[::step]
    features -= features.mean(axis=0)
    found = sum(((features.T * errors) @ features) ** 2 for errors in residuals.T)
    by_chance = ((features**2).T * (residuals**2).sum(axis=1)) @ features**2
    excess = np.divide(found - by_chance, by_chance, out=np.zeros_like(by_chance), where=by_chance > 0)
    totals = np.add.reduceat(np.add.reduceat(excess, starts[:-1], axis=0), starts[:-1], axis=1)
    overlaps = [_overlap(features[:, start:stop]) for start, stop in pairwise(starts)]
    scores = totals / np.sqrt(2 * np.outer(overlaps, overlaps) / residuals.shape[1])
    names, pairs = list(parts), sorted(combinations(range(len(parts)), 2), key=lambda pair: -scores[pair])
    return [(names[first], names[second]) for first, second in pairs if scores[first, second] > _LIKELY]


def _overlap(features: np.ndarray) -> float:
    """The sum of the squared correlations of centred features. The more alike they are, the more chance can do."""
    products = features.T @ features
    sizes = np.outer(np.diag(products), np.diag(products))
    return max(1.0, float((products[sizes > 0] ** 2 / sizes[sizes > 0]).sum()))


def _features(statistics: TableStatistics, plans: list[Plan], X: Table | CachedTable) -> dict[str, np.ndarray]:
    """The features that these plans make of their columns of X."""
    own = {plan.column: plan for plan in plans}
    every = [own.get(name) or LeftOut(name, "ignored") for name in statistics.columns]
    encoding = Encoding(
        every, statistics.sizes, statistics.keep_case, statistics.decimal, statistics.settings, statistics.named
    )
    found = {plan.column: plan.encode(column) for plan, column in encoding.columns(X)}
    return {name: part if isinstance(part, np.ndarray) else part.toarray() for name, part in found.items()}
