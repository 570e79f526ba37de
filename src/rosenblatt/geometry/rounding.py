"""Products of a matrix and a vector that can be trusted: with a bound on their rounding error, or exact."""

import math
from itertools import pairwise

import numpy as np
from scipy import sparse

from rosenblatt.geometry.matrices import Matrix, extended, product_work

UNIT = 2.0**-53  # the largest relative error of one float64 operation
_SMALLEST = 2.0**-1074
_BLOCK = 2**17  # values
_MAX_EXACT = 2**20  # values


def bounded_product(X: Matrix, vector: np.ndarray, constant: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """X @ vector + constant, and for each row how far float64 can be from the truth, in any order of summation.

    Let the k terms that are not zero have absolute values that add up to S, and the sum s. The multiplications lose at
    most u·S. Each of the k − 1 additions loses at most u times a partial sum, and no partial sum is larger than all the
    terms of one sign together, (S + |s|) / 2.
    """
    values, lengths = X @ vector + constant, np.abs(vector)
    if sparse.issparse(X):
        sizes, terms = abs(X) @ lengths, np.diff(X.indptr) + 1
    else:
        step = max(1, _BLOCK // max(1, X.shape[1]))
        sizes = np.concatenate([np.abs(X[start : start + step]) @ lengths for start in range(0, len(X), step)])
        terms = np.count_nonzero(vector) + 1
    sizes += abs(constant)
    # The 1.01 covers errors of errors, and the last term covers underflow.
    return values, 1.01 * UNIT * (sizes + (terms - 1) * (sizes + np.abs(values)) / 2) + terms * _SMALLEST


def separates(X: Matrix, signs: np.ndarray, coef: np.ndarray, intercept: float) -> bool:
    """Whether every row is on its own side, both in exact arithmetic and however float64 sums its score."""
    scores, errors = bounded_product(X, coef, intercept)
    scores *= signs
    if not np.all(scores > errors):
        return False
    # The true score must clear the error. Where the error of this very sum leaves that in doubt, work it out.
    doubtful = np.flatnonzero(scores <= 2 * errors)
    if not len(doubtful):
        return True
    rows = extended(X[doubtful], True)
    if product_work(rows) > _MAX_EXACT:
        return False
    return bool(np.all(signs[doubtful] * exact_product(rows, np.append(coef, intercept)) > errors[doubtful]))


def exact_product(X: Matrix, vector: np.ndarray) -> np.ndarray:
    """X @ vector with each sum rounded only once, underflow aside."""
    X = sparse.csr_array(X)
    rounded, lost = _two_product(X.data, vector[X.indices])
    terms = np.column_stack([rounded, lost]).ravel()
    return np.array([math.fsum(terms[2 * start : 2 * stop].tolist()) for start, stop in pairwise(X.indptr.tolist())])


def power_of_two_below_one(sizes: np.ndarray | float) -> np.ndarray:
    """The factors that bring each size to between ½ and 1. Multiplying by a power of two rounds nothing."""
    return np.ldexp(1.0, np.minimum(-np.frexp(sizes)[1], 1022))


def _two_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Dekker's product: a·b as float64 rounds it, and what the rounding lost."""
    (a, a_exponent), (b, b_exponent) = np.frexp(a), np.frexp(b)
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    rounded = a * b
    lost = ((a_high * b_high - rounded) + a_high * b_low + a_low * b_high) + a_low * b_low
    return np.ldexp(rounded, a_exponent + b_exponent), np.ldexp(lost, a_exponent + b_exponent)


def _halves(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two parts of 26 bits each, whose products are exact."""
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high
