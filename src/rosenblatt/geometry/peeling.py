"""Set aside the sparse rows that cannot stand in the way of a plane.

If y·x has one sign wherever a column is not zero, as for a word that only one class uses, then a large weight on that
column puts those rows right and touches no other. Without them more columns become one-sided. Of a text, only a small
core of rows is left, and the whole is separable exactly when the core is.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from rosenblatt.geometry.budget import STEP, Budget

_MAX_LAYERS = 40  # The weights grow with each layer.


class Layer(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    directions: np.ndarray  # for each column, a weight that helps its rows


def peel(X: sparse.csr_array, signs: np.ndarray, budget: Budget) -> tuple[np.ndarray, list[Layer]]:
    """The rows of the core, and the layers taken off, outermost first."""
    core, layers = np.arange(X.shape[0]), list[Layer]()
    while len(core) and len(layers) < _MAX_LAYERS:
        budget.spend(STEP + 30 * X.nnz + 10 * X.shape[1])
        values = X.data * np.repeat(signs[core], np.diff(X.indptr))
        high, low = np.zeros(X.shape[1]), np.zeros(X.shape[1])
        np.maximum.at(high, X.indices, values)
        np.minimum.at(low, X.indices, values)
        one_sided = (high > 0) != (low < 0)
        if not one_sided.any():
            break
        settled = abs(X) @ one_sided > 0
        layers.append(Layer(core[settled], np.flatnonzero(one_sided), 1 / (high + low)[one_sided]))
        core, X = core[~settled], X[~settled]
    return core, layers


def extend_plane(X: sparse.csr_array, coef: np.ndarray, intercept: float, layers: list[Layer]) -> np.ndarray:
    """Turn the coefficients of a plane that separates the core into those of one that separates every row."""
    for layer in reversed(layers):
        rows = abs(X[layer.rows])
        push = np.zeros_like(coef)
        push[layer.columns] = layer.directions
        # Each row's one-sided columns are made to outweigh all its other terms twice over.
        needed = (1 + 2 * (rows @ np.abs(coef) + abs(intercept))) / (rows @ np.abs(push))
        factors = np.zeros_like(coef)
        np.maximum.at(factors, rows.indices, np.repeat(needed, np.diff(rows.indptr)))
        coef = coef + factors * push
    return coef
