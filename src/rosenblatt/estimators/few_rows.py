"""`partial_fit` on a few dense rows, where checking the arguments again would cost far more than the training.

A full call leaves a `Shortcut` behind, which the estimator drops as soon as any of its attributes is set. It serves
later calls with the same compiled step and the same result. At anything unusual, a fault included, it steps aside.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np
from sklearn.base import BaseEstimator

from rosenblatt.compiled import for_these_types
from rosenblatt.estimators.validation import is_ready
from rosenblatt.fitting.arguments import Arguments, draw_seed
from rosenblatt.fitting.lifecycle import Attributes
from rosenblatt.fitting.start import Resumption
from rosenblatt.labels import positive_classes
from rosenblatt.matrix_checks import Matrix
from rosenblatt.training.few_rows import FAILED, MOST_ROWS, new_room, one_epoch
from rosenblatt.training.keeping.weights import Weights
from rosenblatt.training.ops.rows import read_only
from rosenblatt.training.run import WORK_PER_CALL, Recipe
from rosenblatt.training.state import PLANE, new_planes


class Shortcut:
    """It has room of its own to work in, so a copy of the estimator goes without it."""

    def __init__(self, estimator: BaseEstimator, recipe: Recipe, lock: AbstractContextManager[bool]) -> None:
        self._recipe, self._lock = recipe, lock
        self._numbers = {label: number for number, label in enumerate(estimator.classes_.tolist())}
        self._labels = np.empty(MOST_ROWS, np.int32)
        self._label_slots = self._labels.data  # Writing through this is quicker.
        coef = estimator.coef_
        self._shape, self._dtype, self._most_rows = coef.shape, coef.dtype, min(MOST_ROWS, WORK_PER_CALL // coef.size)
        self._one_epoch: Callable[..., int] | None = None
        self._published = b""  # the average that this shortcut last gave the estimator

    def take(self, estimator: BaseEstimator, X: Matrix, y: object, classes: object) -> bool:
        """Make this call of `partial_fit`; or change nothing, and say that it needs the full checks."""
        with self._lock:
            attributes = estimator.__dict__
            if attributes.get("_shortcut") is not self or not is_ready(estimator, X) or X.dtype is not self._dtype:
                return False
            last, count, t = attributes["_resumption"].last, len(X), attributes["t_"]
            if count > self._most_rows or last.coef.shape != self._shape:
                return False
            if (classes is not None and not self._are_all(classes)) or not self._take_labels(y, count):
                return False
            averages = len(last.lag)
            if averages and not self._has_its_average(attributes):
                return False

            state = attributes["random_state"]
            seed = 0 if count == 1 and type(state) is int else draw_seed(state, t)  # One row has only one order.
            mistakes = (self._one_epoch or self._prepare(X, last, seed))(X, self._labels, last, seed, self._room)
            if mistakes == FAILED or ((mistakes or averages) and not self._publish(attributes, last)):
                return False
            if mistakes or not attributes["converged_"]:  # After two clean calls in a row there is no news.
                self._report(attributes, mistakes)
            attributes["t_"] = t + count
            return True

    def _prepare(self, X: np.ndarray, last: Weights, seed: int) -> Callable[..., int]:
        """Only a full call changes the types of these arguments, and it leaves a new shortcut."""
        self._room = new_room(self._recipe, new_planes(positive_classes(len(self._numbers))), last)
        self._losses = self._room.history["loss"][0]
        self._one_epoch = for_these_types(one_epoch, read_only(X), self._labels, last, seed, self._room)
        return self._one_epoch

    def _take_labels(self, labels: object, count: int) -> bool:
        """Put their class numbers into `_labels`, if they are this many plain labels of known classes."""
        if type(labels) is np.ndarray and labels.dtype.kind != "c":
            labels = labels.tolist()
        if type(labels) is not list or len(labels) != count:
            return False
        try:
            for at, label in enumerate(labels):
                self._label_slots[at] = self._numbers[label]
        except (KeyError, TypeError):
            return False
        return True

    def _are_all(self, classes: object) -> bool:
        try:
            return isinstance(classes, list | np.ndarray | range) and set(classes) == self._numbers.keys()
        except TypeError:
            return False

    def _has_its_average(self, attributes: Attributes) -> bool:
        """Whether the user has left the arrays as they were."""
        coef, intercept = attributes["coef_"], attributes["intercept_"]
        unchanged = self._published == coef.tobytes() + intercept.tobytes()
        return unchanged or attributes["_resumption"].describes(coef, intercept)

    def _publish(self, attributes: Attributes, last: Weights) -> bool:
        """Give the estimator new arrays of weights, unless their average has overflowed."""
        model = self._room.model
        coef, intercept = model.weights.copy(), model.intercept.copy()
        planes = np.frombuffer(bytearray(model.planes.tobytes()), PLANE)  # NumPy would copy field by field.
        weights = Weights(coef, intercept, model.lag.copy(), last.paid, planes)
        if len(weights.lag):
            coef, intercept = (array.astype(self._dtype, copy=False) for array in weights.average())
            if not (np.isfinite(coef).all() and np.isfinite(intercept).all()):
                return False
            self._published = coef.tobytes() + intercept.tobytes()
        attributes.update(coef_=coef, intercept_=intercept, _resumption=Resumption.of(weights, coef, intercept))
        return True

    def _report(self, attributes: Attributes, mistakes: int) -> None:
        attributes.update(
            converged_=not mistakes,
            stop_reason_="max_iter" if mistakes else "converged",
            n_updates_=attributes["n_updates_"] + mistakes,
            mistakes_=np.array([mistakes], np.int64),
            loss_curve_=self._losses.copy() if len(self._losses) == 1 else self._losses.sum(keepdims=True),
        )


def has_shortcut(estimator: BaseEstimator, arguments: Arguments) -> bool:
    """Whether calls like the full one that has just ended can have a shortcut."""
    unusual = ("penalty", "class_weight", "max_updates", "trace", "verbose")
    return (
        arguments["update"] == "online"
        and not any(arguments[name] for name in unusual)
        and estimator.coef_.flags.c_contiguous  # Else they are laid out for sparse rows.
        and arguments.keys() <= estimator.__dict__.keys()  # A subclass may keep one where no change is seen.
    )
