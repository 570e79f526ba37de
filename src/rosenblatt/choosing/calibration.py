"""From scores to probabilities: the softmax of score / temperature + an offset for each class."""

from typing import NamedTuple

import numpy as np

_FLOOR = 1e-15  # No class is ever ruled out, however far a row lies from the plane.
_TRUST = 4.0  # An offset is held to its expected value as by a normal prior with this precision.
_LEAST_SLOPE = 2.5  # log-odds for a score of the usual size, times the root of the number of rows
_MOST_STEPS = 50


class Calibration(NamedTuple):
    temperature: float
    offsets: np.ndarray | None = None

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return probabilities(scores, *self)

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """A column for each class: the logarithms of the probabilities, but for a constant in each row."""
        logits = class_scores(scores) / self.temperature
        return logits if self.offsets is None else logits + self.offsets

    def modest(self, scores: np.ndarray, labels: np.ndarray) -> "Calibration":
        """Rows with no mistake among them say little of how sure to be. The mean row then gets odds of n + 1 to 1."""
        logits, own = self.logits(scores), (np.arange(len(labels)), labels)
        gaps, logits[own] = logits[own], -np.inf
        gaps -= logits.max(axis=1)
        excess = gaps.mean() / np.log((len(labels) + 1) * (logits.shape[1] - 1))
        if gaps.min() < 0 or excess <= 1:
            return self
        return Calibration(float(self.temperature * excess), None if self.offsets is None else self.offsets / excess)


def probabilities(scores: np.ndarray, temperature: float, offsets: np.ndarray | None = None) -> np.ndarray:
    """A column for each class, from a column for each plane."""
    logits = _by_class(scores) / temperature
    found = _softmax(logits if offsets is None else logits + offsets[:, None])
    return np.ascontiguousarray((found * (1 - _FLOOR * len(found)) + _FLOOR).T)


def calibrate(
    scores: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    expected: np.ndarray | None = None,
    near: Calibration | None = None,
) -> Calibration:
    """The calibration of least log loss on rows that the scores' model was not trained on.

    It has offsets only if their `expected` values are given: less the logarithm of each class weight in training.
    `near` is a guess, which only saves steps.

    As in Platt's scaling, a row's target is 1 − 1/(n + 2), not 1, so rows with no mistake among them give no certainty.
    And n rows cannot tell a slope of about 1/√n from none, so they never prove that the scores say nothing.
    """
    scores, count = _by_class(scores), len(labels)
    centre = np.zeros(len(scores)) if expected is None else scores.mean(axis=1)
    size = float(np.abs(scores - centre[:, None]).mean())
    if size <= 1e-12 * np.abs(centre).max():  # The scores are all alike.
        size = float(np.abs(centre).max()) or 1.0
    loss = _Loss((scores - centre[:, None]) / size, labels, weights * (count / weights.sum()), centre / size, expected)
    start = np.r_[1.0, loss.usual_offsets()]
    if near is not None:
        slope = size / near.temperature
        guess = np.r_[slope, start[1:] if near.offsets is None else near.offsets + slope * loss.centre]
        start = min(start, guess, key=lambda point: loss.at(point)[0])
    slope, *offsets = loss.least(start, least_slope=_LEAST_SLOPE / 2 / np.sqrt(count))
    return Calibration(
        float(size / slope), None if expected is None else _centred(np.array(offsets) - slope * loss.centre)
    )


def log_losses(found: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's −log of the probability of its label."""
    return -np.log(found[np.arange(len(labels)), labels])


def class_scores(scores: np.ndarray) -> np.ndarray:
    """A column for each class, less what all the classes of a row share, since that decides nothing."""
    return _by_class(scores).T


class _Loss:
    """The log loss as a function of a point: the slope, then the offsets of scores whose mean is taken out.

    It is convex, so Newton's steps find its least. Importing `scipy.optimize` would take longer than most whole fits.
    """

    def __init__(
        self,
        scores: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
        centre: np.ndarray,
        expected: np.ndarray | None,
    ) -> None:
        classes, count = scores.shape
        self.scores, self.weights, self.centre, self.expected = scores, weights, centre, expected
        doubt = 1 / (count + 2) / (classes - 1)  # the target of each other class
        sure = 1 - classes * doubt
        own = scores[labels, np.arange(count)]  # The scores of a row sum to zero, so its other targets add nothing.
        self.targets = np.r_[sure * (weights @ own), sure * np.bincount(labels, weights, classes) + doubt * count]

    def usual_offsets(self) -> np.ndarray:
        return np.zeros(len(self.centre)) if self.expected is None else _centred(np.log(self.targets[1:]))

    def at(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss, and the probabilities."""
        logits = point[0] * self.scores + point[1:, None]
        highest = logits.max(axis=0)
        powers = np.exp(logits - highest)
        sums = powers.sum(axis=0)
        surprise = self._surprise(point)
        loss = self.weights @ (np.log(sums) + highest) - self.targets @ point + _TRUST * (surprise @ surprise) / 2
        return float(loss), powers / sums

    def least(self, point: np.ndarray, least_slope: float) -> np.ndarray:
        point[0] = max(point[0], least_slope)
        loss, found = self.at(point)
        for _ in range(_MOST_STEPS):
            gradient, curvature = self._derivatives(point, found)
            step = -np.linalg.solve(curvature, gradient)
            if point[0] + step[0] < least_slope:
                step[0] = least_slope - point[0]
                step[1:] = -np.linalg.solve(curvature[1:, 1:], gradient[1:] + curvature[1:, 0] * step[0])
            step = np.r_[step, np.zeros(len(point) - len(step))]
            if (promised := -gradient @ step[: len(gradient)]) < 1e-3:
                return point + step
            while (tried := self.at(point + step))[0] > loss and promised > 1e-9:
                step, promised = step / 4, promised / 4
            point, (loss, found) = point + step, tried
        return point

    def _surprise(self, point: np.ndarray) -> np.ndarray:
        """How far the offsets of the scores as they came lie from those that were expected."""
        return np.zeros(0) if self.expected is None else _centred(point[1:] - point[0] * self.centre - self.expected)

    def _derivatives(self, point: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weighted = found * self.weights
        mean = np.einsum("kn,kn->n", found, self.scores)
        moved = weighted * (self.scores - mean)
        slope, bend = self.weights @ mean - self.targets[0], np.einsum("kn,kn->", moved, self.scores) + 1e-9
        if self.expected is None:
            return np.array([slope]), np.array([[bend]])
        totals, surprise = weighted.sum(axis=1), self._surprise(point)
        curvature = np.diag(np.r_[bend + _TRUST * (self.centre @ self.centre), totals + _TRUST])
        curvature[1:, 1:] -= weighted @ found.T
        curvature[0, 1:] = curvature[1:, 0] = moved.sum(axis=1) - _TRUST * self.centre
        gradient = np.r_[slope - _TRUST * (surprise @ self.centre), totals - self.targets[1:] + _TRUST * surprise]
        return gradient, curvature


def _by_class(scores: np.ndarray) -> np.ndarray:
    """A row for each class, with a mean of zero in each column. Sums over few classes are far quicker so."""
    scores = np.ascontiguousarray(np.transpose(scores), np.float64)
    return scores * [[-0.5], [0.5]] if len(scores) == 1 else scores - scores.mean(axis=0)


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean()


def _softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=0))
    return powers / powers.sum(axis=0)
