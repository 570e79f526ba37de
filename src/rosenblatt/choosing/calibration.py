"""From scores to probabilities by one temperature: the softmax of score / temperature (for one plane, the sigmoid)."""

import numpy as np

_FLOOR = 1e-15  # No class is ever ruled out, however far a row lies from the plane.
_HOTTEST = 1000.0  # times the mean size of the scores: scores that tell nothing give nearly equal probabilities


def probabilities(scores: np.ndarray, temperature: float) -> np.ndarray:
    """A column for each class, from a column for each plane."""
    found = _softmax(_centred(scores) / temperature)
    return found * (1 - _FLOOR * found.shape[1]) + _FLOOR


def best_temperature(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """The temperature of least log loss on these rows.

    As in Platt's scaling, a row's target is 1 − 1/(n + 2), not 1. So rows with no mistake among them give a temperature
    above zero, and few rows give little confidence.
    """
    size = mean_size(scores)
    if not size:
        return 1.0
    scores, weights = _centred(scores) / size, weights / weights.sum()
    own, doubt = scores[np.arange(len(labels)), labels], 1 / (len(labels) + 2)
    target = weights @ ((1 - doubt) * own - doubt * own / (scores.shape[1] - 1))
    # The loss is convex in 1 / temperature. Newton's steps find where its slope is zero, within a shrinking bracket.
    low, high, factor = 1 / _HOTTEST, np.inf, 1.0
    for _ in range(100):
        shares = _softmax(factor * scores) * scores
        mean = shares.sum(axis=1)
        slope, curve = weights @ mean - target, weights @ (np.einsum("ij,ij->i", shares, scores) - mean**2)
        low, high = (factor, high) if slope < 0 else (low, factor)
        guess = factor - slope / max(curve, 1e-300)
        before, factor = factor, guess if low <= guess <= min(high, 4 * factor) else min((low + high) / 2, 4 * factor)
        if abs(factor - before) < 1e-6 * factor:
            break
    return float(size / factor)


def lowest_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """Rows with no mistake among them say little of how sure to be. The mean row then gets odds of n + 1 to 1."""
    scores, own = _centred(scores), (np.arange(len(labels)), labels)
    gaps, scores[own] = scores[own], -np.inf
    gaps -= scores.max(axis=1)
    return float(gaps.mean() / np.log((len(labels) + 1) * (scores.shape[1] - 1))) if gaps.min() >= 0 else 0.0


def mean_size(scores: np.ndarray) -> float:
    """How large scores are, apart from what all classes of a row share."""
    return float(np.abs(_centred(scores)).mean())


def log_losses(found: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's −log of the probability of its label."""
    return -np.log(found[np.arange(len(labels)), labels])


def _centred(scores: np.ndarray) -> np.ndarray:
    """A column for each class, with a mean of zero in each row."""
    scores = np.asarray(scores, np.float64)
    return scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores - scores.mean(axis=1, keepdims=True)


def _softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
