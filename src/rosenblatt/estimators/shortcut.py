"""`partial_fit` on a few dense rows, where checking the arguments again would cost far more than the training.

A full call leaves a `Shortcut` behind. It serves later calls while nothing that was checked has changed, with the same
compiled step and the same result. At anything unusual, a fault included, it steps aside for a full call.
"""

from collections.abc import Callable
from operator import is_, itemgetter

import numpy as np
from sklearn.base import BaseEstimator

from rosenblatt.compiled import for_these_types
from rosenblatt.estimators.validation import is_ready
from rosenblatt.fitting.arguments import Arguments, draw_seed
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.fitting.lifecycle import Attributes
from rosenblatt.fitting.start import Resumption
from rosenblatt.labels import positive_classes
from rosenblatt.training.few_rows import FAILED, MOST_ROWS, new_room, one_epoch
from rosenblatt.training.keeping.weights import Weights
from rosenblatt.training.ops.rows import read_only
from rosenblatt.training.run import WORK_PER_CALL, Recipe
from rosenblatt.training.state import PLANE, new_planes

_DERIVED_FROM = ("classes_", "margin_", "n_features_in_", "n_iter_", "kept_")


class Shortcut:
    """It has room of its own to work in, so a copy of the estimator goes without it."""

    def __init__(self, estimator: BaseEstimator, arguments: Arguments, recipe: Recipe) -> None:
        self._recipe, self._watched = recipe, itemgetter(*arguments, *_DERIVED_FROM)
        self._checked = self._watched(estimator.__dict__)
        self._numbers = {label: number for number, label in enumerate(estimator.classes_.tolist())}
        coef = estimator.coef_
        self._shape, self._dtype, self._most_rows = coef.shape, coef.dtype, min(MOST_ROWS, WORK_PER_CALL // coef.size)
        self._one_epoch: Callable[..., int] | None = None

    def take(self, estimator: BaseEstimator, X: Matrix, y: object, classes: object) -> Attributes | None:
        """The attributes that this call changes, or None if it needs the full checks."""
        attributes = estimator.__dict__
        try:
            unchanged = all(map(is_, self._watched(attributes), self._checked))
            resumption, coef, intercept = attributes["_resumption"], attributes["coef_"], attributes["intercept_"]
        except KeyError:
            return None
        if not (unchanged and is_ready(estimator, X) and resumption.describes(coef, intercept)):
            return None
        last, count, t = resumption.last, len(X), attributes["t_"]
        if count > self._most_rows or X.dtype != self._dtype or last.coef.shape != self._shape:
            return None
        numbers = self._numbered(y, count)
        if numbers is None or (classes is not None and not self._are_all(classes)):
            return None

        labels, seed = np.array(numbers, np.int32), draw_seed(attributes["random_state"], t)
        train = self._one_epoch or self._prepare(X, labels, last, seed)
        mistakes = train(X, labels, last, seed, self._room)
        if mistakes == FAILED:
            return None
        changed: Attributes = {
            "_shortcut": self,
            "converged_": not mistakes,
            "stop_reason_": "max_iter" if mistakes else "converged",
            "n_updates_": attributes["n_updates_"] + mistakes,
            "mistakes_": np.array([mistakes], np.int64),
            "loss_curve_": self._losses.copy() if len(self._losses) == 1 else self._losses.sum(keepdims=True),
            "t_": t + count,
        }
        if not mistakes and not len(last.lag):
            return changed
        weights = self._weights(last)
        return weights and changed | weights

    def _prepare(self, X: np.ndarray, labels: np.ndarray, last: Weights, seed: int) -> Callable[..., int]:
        """Only a full call changes the types of these arguments, and it leaves a new shortcut."""
        self._room = new_room(self._recipe, new_planes(positive_classes(len(self._numbers))), last)
        self._losses = self._room.history["loss"][0]
        self._one_epoch = for_these_types(one_epoch, read_only(X), labels, last, seed, self._room)
        return self._one_epoch

    def _weights(self, last: Weights) -> Attributes | None:
        model = self._room.model
        coef, intercept = model.weights.copy(), model.intercept.copy()
        planes = np.frombuffer(bytearray(model.planes.tobytes()), PLANE)  # NumPy would copy field by field.
        weights = Weights(coef, intercept, model.lag.copy(), last.paid, planes)
        if not len(weights.lag):
            return {"coef_": coef, "intercept_": intercept, "_resumption": Resumption(weights, None, None)}
        coef, intercept = (array.astype(self._dtype, copy=False) for array in weights.average())
        if not (np.isfinite(coef).all() and np.isfinite(intercept).all()):
            return None
        return {"coef_": coef, "intercept_": intercept, "_resumption": Resumption.of(weights, coef, intercept)}

    def _numbered(self, labels: object, count: int) -> list[int] | None:
        if type(labels) is np.ndarray and labels.ndim == 1 and labels.dtype.kind != "c":
            labels = labels.tolist()
        if type(labels) is not list or len(labels) != count:
            return None
        try:
            return [self._numbers[label] for label in labels]
        except (KeyError, TypeError):
            return None

    def _are_all(self, classes: object) -> bool:
        return len(set(self._numbered(classes, len(self._numbers)) or ())) == len(self._numbers)


def find_shortcut(estimator: BaseEstimator, arguments: Arguments, recipe: Recipe) -> Shortcut | None:
    """The shortcut for calls like the full one that has just ended, if they can have one."""
    unusual = ("penalty", "class_weight", "max_updates", "trace", "verbose")
    if arguments["update"] != "online" or any(arguments[name] for name in unusual):
        return None
    if not estimator.coef_.flags.c_contiguous:  # They are laid out for sparse rows.
        return None
    # A subclass may keep an argument elsewhere, where a change to it would not be seen.
    return Shortcut(estimator, arguments, recipe) if arguments.keys() <= estimator.__dict__.keys() else None
