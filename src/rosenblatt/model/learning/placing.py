"""A new class of a narrow table finds its border among made-up rows, since no real ones may come to hold it back."""

import numpy as np
from scipy.special import expit, logsumexp

from rosenblatt.model.learning.columns import Row

_OF_OTHERS, _OF_OWN = 2_000, 400  # made-up rows
_MOST_TAKEN = 0.008  # of the rows of the settled classes
_PENALTY = 0.5
_FIRST_ROWS, _MOST_ROWS = 50, 1_000  # See `unsettled`.
_ALONE = 0.8


def unsettled(classes: np.ndarray, number: int, rows: float) -> bool:
    """Whether a class is late and has had few rows, or few have come since but of it and of later ones."""
    born, own = classes["born"][number], classes["rows"][number]
    if not born or own >= _MOST_ROWS:
        return False
    return bool(own < _FIRST_ROWS or classes["rows"][classes["born"] >= born].sum() > _ALONE * (rows - born))


class Clouds:
    """Each class as a normal distribution over the features of training. See `model.clouds`."""

    def __init__(self, means: np.ndarray, covariance: np.ndarray) -> None:
        self.means, self.covariance = means.astype(np.float32), covariance.astype(np.float32)

    def fits(self, classes: int, features: int) -> bool:
        """Whether stored clouds can be those of a model with so many classes and lasting features."""
        width = self.means.shape[-1] if self.means.ndim else 0
        has_shape = (self.means.shape, self.covariance.shape) == ((classes, width), (width, width))
        return has_shape and 0 < width <= features and np.isfinite(np.r_[self.means, self.covariance]).all().item()

    def add_class(self, number: int) -> None:
        self.means = np.insert(self.means, number, 0, axis=0)

    def follow(self, number: int, slots: np.ndarray, row: Row, earlier: float) -> None:
        """Move the mean of a class, which rests on so many `earlier` rows. `slots` are those of the features."""
        held = dict(zip(row.slots, row.values, strict=True))
        point = np.clip([held.get(slot, 0.0) for slot in slots.tolist()], -1e15, 1e15)
        self.means[number] += (point - self.means[number]) / (earlier + 1)

    def plane(self, number: int, planes: np.ndarray, classes: np.ndarray, rows: float) -> np.ndarray:
        """The log-odds of a class beside the `planes` of the others. Each is a column, with the intercept first."""
        generator = np.random.default_rng(0)
        others = np.flatnonzero(((classes["born"] == 0) | (classes["rows"] > 0)) & (np.arange(len(classes)) != number))
        shares = classes["count"][others] + 1
        shares = np.maximum(shares, shares.mean() / 2)  # A rare class is not to be overrun.
        drawn = generator.choice(len(others), _OF_OTHERS, p=shares / shares.sum())
        variances, directions = np.linalg.eigh(self.covariance.astype(np.float64))
        X = generator.normal(size=(_OF_OTHERS + _OF_OWN, len(variances))) @ (directions * np.sqrt(variances.clip(0))).T
        X += self.means[np.r_[others[drawn], np.full(_OF_OWN, number)]]
        scores = X @ planes[1:, others] + planes[0, others]
        plane = _fitted(X, np.arange(len(X)) >= _OF_OTHERS, logsumexp(scores, axis=1))

        is_settled = np.array([not unsettled(classes, other, rows) for other in others.tolist()])[drawn]
        leads = (X @ plane[1:] + plane[0] - scores.max(axis=1))[:_OF_OTHERS]
        plane[0] -= max(0.0, np.quantile(leads[is_settled], 1 - _MOST_TAKEN)) if is_settled.any() else 0.0
        return plane


def _fitted(X: np.ndarray, is_own: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """The plane with the least log loss against these scores."""
    from scipy.optimize import minimize

    centre, scale = X.mean(axis=0), X.std(axis=0).clip(1)
    Z = np.c_[np.ones(len(X)), (X - centre) / scale]

    def loss(plane: np.ndarray) -> tuple[float, np.ndarray]:
        odds, penalised = Z @ plane - rivals, np.r_[0, plane[1:]]
        total = (np.logaddexp(0, odds) - is_own * odds).sum() + _PENALTY / 2 * penalised @ penalised
        return total, (expit(odds) - is_own) @ Z + _PENALTY * penalised

    plane = minimize(loss, np.zeros(Z.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    return np.r_[plane[0] - plane[1:] @ (centre / scale), plane[1:] / scale]
