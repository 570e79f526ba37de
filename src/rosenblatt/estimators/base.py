"""What the primal and the dual estimator share: predicting, and telling how a fit went."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from rosenblatt.choosing import splits
from rosenblatt.choosing.calibration import probabilities
from rosenblatt.choosing.trials import Trials
from rosenblatt.errors import notice
from rosenblatt.estimators.validation import checked_rows
from rosenblatt.fitting.arguments import Arguments, arguments_of, check_arguments
from rosenblatt.fitting.classifier import begin
from rosenblatt.fitting.inputs import Matrix, check_lengths, overflow
from rosenblatt.fitting.lifecycle import Attributes, Fit
from rosenblatt.fitting.start import Resumption, Start
from rosenblatt.fitting.statistics import Block
from rosenblatt.fitting.trace import Trace
from rosenblatt.labels import as_labels, winners
from rosenblatt.pickles import fields_of, plain, restored
from rosenblatt.training.keeping.votes import Voters
from rosenblatt.training.kernels import Kernel

# Kept outside the estimators, so that copies have their own.
_LOCKS: WeakKeyDictionary["BasePerceptron", AbstractContextManager[bool]] = WeakKeyDictionary()
_OUTDATED = (
    "trace_",
    "_shortcut",
    "temperature_",
    "offsets_",
    "threshold_",
    "decision_",
    "shares_",
    "importance_",
    "importance_basis_",
    "_learning",
    "_means",
    "_covariance",
)  # What one call leaves behind does not describe the next.
_PRIVATE_PARTS: dict[str, Callable[[dict[str, Any]], object]] = {
    "_kernel": lambda stored: Kernel(**fields_of(stored, Kernel)),
    "_voters": lambda stored: Voters(**fields_of(stored, Voters)),
    "_resumption": Resumption.from_plain,
    "trace_": Trace.from_plain,
}


class BasePerceptron(ClassifierMixin, BaseEstimator):
    fit_intercept: bool
    keep: str
    max_iter: int
    margin: float | str
    tol: float | str | None
    probability: bool
    temperature_: float
    converged_: bool
    mistakes_: np.ndarray
    kept_: str
    stop_reason_: str
    classes_: np.ndarray
    n_features_in_: int

    def decision_function(self, X: Matrix) -> np.ndarray:
        """The score of each row: a vector for two classes, and else a column for each class."""
        scores = self._finite_scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Matrix) -> np.ndarray:
        """The label of each row. A score of exactly 0 gives `classes_[1]`; a tie between classes goes to the first."""
        numbers = winners(self._finite_scores(X))
        return self.classes_[numbers]

    def _gives_probabilities(self) -> bool:
        if not self.probability:
            raise AttributeError("Probabilities need probability=True.")
        if hasattr(self, "n_features_in_") and not hasattr(self, "temperature_"):
            raise AttributeError("Probabilities need a fit from the start, which partial_fit and a warm start are not.")
        return True

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Matrix) -> np.ndarray:
        """The probability of each class for each row, from score / `temperature_`. It needs `probability=True`."""
        return probabilities(self._finite_scores(X), self.temperature_, getattr(self, "offsets_", None))

    @available_if(_gives_probabilities)
    def predict_log_proba(self, X: Matrix) -> np.ndarray:
        """The logarithm of `predict_proba`."""
        return np.log(self.predict_proba(X))

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows whose label is predicted."""
        from sklearn.metrics import accuracy_score

        labels, predicted = as_labels(y), self.predict(X)
        if predicted.dtype.kind == "f" and (self.classes_ % 1).any():  # scikit-learn refuses classes such as ±0.5.
            labels, predicted = (np.asarray(each + 0.0, float).astype(str) for each in (labels, predicted))
        return float(accuracy_score(labels, predicted, sample_weight=sample_weight))

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in super().__getstate__().items() if name != "_shortcut"}
        return state | plain(_private_parts(state))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Only the estimator's own parts are rebuilt. Attributes of the user's stay as they are."""
        parts = {name: _PRIVATE_PARTS[name](stored) for name, stored in plain(_private_parts(state)).items()}
        state = {name: value for name, value in state.items() if name != "_shortcut"}
        super().__setstate__(restored(type(self), {}) | state | parts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _scores(self, X: Matrix) -> np.ndarray:
        """A column for each plane, for checked rows."""
        raise NotImplementedError

    def _finite_scores(self, X: Matrix) -> np.ndarray:
        check_is_fitted(self)
        X = checked_rows(self, X, reset=False)
        scores = self._scores(X)
        if not np.isfinite(scores).all():
            raise overflow(X)
        return scores

    def _lock(self) -> AbstractContextManager[bool]:
        return _LOCKS.get(self) or _LOCKS.setdefault(self, RLock())

    @contextmanager
    def _one_call(self) -> Iterator[Arguments]:
        """Give the checked arguments to one thread at a time, and put the attributes back if its block fails."""
        with self._lock():
            arguments, before = arguments_of(self), self.__dict__.copy()
            check_arguments(arguments)
            try:
                yield arguments
            except BaseException:
                self.__dict__ = before
                raise

    def _checked(self, X: Matrix, y: ArrayLike, reset: bool = True) -> tuple[Matrix, np.ndarray]:
        labels = as_labels(y)
        X = checked_rows(self, X, reset)
        check_lengths(X, labels)
        return X, labels

    def _begin(self, block: Block, classes: np.ndarray, start: Start) -> Fit:
        """A fit with its rows loaded."""
        return begin(arguments_of(self), block, classes, start, getattr(self, "feature_names_in_", None))

    def _fit_anew(self, block: Block, classes: np.ndarray, start: Start) -> None:
        """Train a model that has seen none of these rows, so that held-out ones can give its temperature."""
        fit = self._begin(block, classes, start)
        fit.train()
        self._adopt(fit.attributes())
        if self.probability:
            seed, rows = fit.seed % 2**32, block.examples(fit.class_factors).order
            del fit
            held = splits.held_out(block.labels, rows, seed)
            # With a seed of their own, the trials leave a generator of the user's as the fit left it.
            arguments = arguments_of(self) | {"random_state": seed}
            trials = Trials.of(arguments, block, classes, start, held) if held else None
            self.temperature_ = trials.temperature(self._scores) if trials else np.finfo(float).max

    def _go_on(self, fit: Fit) -> None:
        fit.train()
        attributes = fit.attributes()
        if hasattr(self, "temperature_"):
            notice("Further training has dropped the model's probabilities. To have them again, fit from the start.")
        self._adopt(attributes)

    def _adopt(self, attributes: Attributes) -> None:
        """The one place that sets fitted attributes. It replaces arrays, and never changes them."""
        for name in _OUTDATED:
            self.__dict__.pop(name, None)
        self.__dict__.update(attributes)

    def _warn_if_cut_short(self) -> None:
        chosen = self.tol is None or self.keep not in ("auto", "last") or getattr(self, "penalty", None)
        if self.stop_reason_ == "max_iter" and not chosen:
            kept = "the average of its weights" if self.kept_ == "average" else "its last weights"
            warnings.warn(
                f"The perceptron did not converge in max_iter={self.max_iter} epochs, and keeps {kept}. "
                + self._advice_on_converging(),
                ConvergenceWarning,
                stacklevel=3,
            )

    def _advice_on_converging(self) -> str:
        """Only what this model does not do already, and what applies to its kernel and its classes."""
        average = "" if self.kept_ == "average" else " On classes that overlap, keep='average' predicts better."
        if getattr(self, "kernel", "linear") != "linear":
            return f"If the kernel can separate the classes, raise max_iter.{average}"
        labels, sides = ("y", "the classes") if len(self.classes_) == 2 else ("y == label", "a class from the rest")
        through_origin = "" if self.fit_intercept else ", fit_intercept=False"
        return (
            f"rosenblatt.separability(X, {labels}{through_origin}) tells whether any plane separates {sides}. If one "
            f"does, scale the features or raise max_iter; if none does, try DualPerceptron(kernel='rbf').{average}"
        )


def _private_parts(state: dict[str, Any]) -> dict[str, Any]:
    return {name: state[name] for name in _PRIVATE_PARTS if state.get(name) is not None}
