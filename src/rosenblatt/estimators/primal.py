"""The perceptron in primal form, as a scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.constructors import PrimalConstructor
from rosenblatt.estimators.few_rows import Shortcut, has_shortcut
from rosenblatt.estimators.partial_fit import agreed_classes, check_partial_arguments
from rosenblatt.estimators.validation import checked_rows, is_ready
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.inputs import Matrix, checked_sample_weight, overflow
from rosenblatt.fitting.lifecycle import Attributes
from rosenblatt.fitting.primal_fit import PrimalFit
from rosenblatt.fitting.start import Start, given_weights
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.labels import class_numbers, find_classes, positive_classes
from rosenblatt.training.scoring import linear_scores, linear_winners

WARM_ADVICE = "For other classes, start anew with warm_start=False."


class Perceptron(PrimalConstructor, BasePerceptron):
    """The perceptron in primal form: at each mistake, w += eta0 * y * x and b += eta0 * y.

    It takes every argument of `sklearn.linear_model.Perceptron`, with the same meaning and default (`tol` aside).

    Parameters
    ----------
    update : "online", "batch" or "random"
        An epoch visits each row and updates at each mistake; or adds all the mistakes at once; or makes up to n
        updates, each on a mistake drawn at random.
    mistake : "margin" or "prediction"
        A row is a mistake when y * score <= `margin`; or when its predicted label is wrong.
    margin : float or "auto"
        "auto" is `eta0` times the mean of x · x.
    keep : "auto", "last", "average" or "pocket"
        Which weights the model keeps. "auto" is the average if `fit` has not converged, and else the last.
    multiclass : "ovr" or "joint"
        One class against the rest; or one rule that raises the true class and lowers its best rival.
    tol : "auto", float or None
        When online training gives up: once a large problem stops improving; by scikit-learn's rule; or never.
    max_updates : int or None
        Stop after this many updates (of each class, if one against the rest).
    trace : bool
        Record every update in `trace_`.
    probability : bool
        Learn `temperature_` from held-out rows in `fit`, for `predict_proba`. The weights stay the same.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_, t_, n_features_in_, feature_names_in_ : as in scikit-learn.
    converged_ : whether the last epoch had no mistake.
    stop_reason_ : "converged", "max_iter", "max_updates" or "no_improvement".
    kept_, margin_ : what `keep` and `margin` came to.
    n_updates_ : how many rows were added to the weights.
    mistakes_, loss_curve_ : for each epoch, the mistakes met and their sum of -y * score.

    Examples
    --------
    >>> model = Perceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> model.coef_, model.intercept_, model.n_updates_
    (array([[1., 1.]]), array([-3.]), 7)
    """

    __module__ = "rosenblatt"
    coef_: Matrix
    margin_: float
    intercept_: np.ndarray

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train from zero, from the weights given (which are copied), or with `warm_start` on from the last fit."""
        with self._one_call():
            start, known = self._warm_start()
            given: Attributes = {"coef": coef_init, "intercept": intercept_init}
            start = start._replace(**{name: value for name, value in given.items() if value is not None})
            X, labels = self._checked(X, y)
            classes = find_classes(labels) if known is None else known
            numbers = class_numbers(labels, classes, WARM_ADVICE)
            block = Block(X, numbers, checked_sample_weight(sample_weight, len(labels)))
            if known is None:
                self._fit_anew(block, classes, start)
            else:
                self._go_on(self._begin(block, classes, start))
            self._warn_if_cut_short()
        return self

    def partial_fit(
        self, X: Matrix, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train for one epoch on these rows, from the last weights.

        The first call must name the `classes`. A later one may name them again with more, whose planes start at zero.
        """
        shortcut = self.__dict__.get("_shortcut")
        if shortcut and sample_weight is None and shortcut.take(self, X, y, classes):
            return self
        with self._one_call() as arguments:
            check_partial_arguments(arguments, hasattr(self, "margin_"))
            X, labels = self._checked(X, y, reset=not (hasattr(self, "classes_") and hasattr(self, "n_features_in_")))
            known = agreed_classes(getattr(self, "classes_", None), classes)
            numbers = class_numbers(labels, known, "To add a class, name all of them in `classes`.")
            block = Block(X, numbers, checked_sample_weight(sample_weight, len(labels)))
            fit = self._one_epoch(arguments, block, known)
            self._go_on(fit)
            if has_shortcut(self, arguments):
                self._shortcut = Shortcut(self, fit.recipe, self._lock())
        return self

    def predict(self, X: Matrix) -> np.ndarray:
        """The label of each row. A score of exactly 0 gives `classes_[1]`; a tie between classes goes to the first."""
        if "n_features_in_" not in self.__dict__ or not is_ready(self, X):
            check_is_fitted(self)
            X = checked_rows(self, X, reset=False)
        numbers = linear_winners(X, *self._plane_arrays(X))
        if numbers is None:
            raise overflow(X)
        return self.classes_[numbers]

    def sparsify(self) -> Self:
        """Turn `coef_` into a sparse matrix, which saves memory after an L1 penalty."""
        check_is_fitted(self)
        self.coef_ = sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> Self:
        """Turn `coef_` back into an array."""
        check_is_fitted(self)
        if sparse.issparse(self.coef_):
            self.coef_ = self.coef_.toarray()
        return self

    def __setattr__(self, name: str, value: object) -> None:
        self.__dict__.pop("_shortcut", None)  # It takes the arguments and the fitted attributes on trust.
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        self.__dict__.pop("_shortcut", None)

    def _one_epoch(self, arguments: Arguments, block: Block, classes: np.ndarray) -> PrimalFit:
        earlier = getattr(self, "classes_", classes)
        start = self._going_on(len(earlier))
        if start.resumption:
            start = start._replace(updates=start.resumption.last.planes["updates"])
        if len(classes) > len(earlier):
            places = class_numbers(earlier, classes).tolist()
            start = start.with_more_classes(places, len(classes), self.multiclass == "joint")
        arguments = {**arguments, "max_iter": 1, "tol": None}
        arguments["margin"] = self.margin_ if self.margin == "auto" else self.margin
        arguments["keep"] = "last" if self.keep == "auto" and not start.averaging else self.keep
        statistics = RowStatistics.of(block, classes, arguments)
        if hasattr(self, "coef_"):
            statistics = statistics._replace(dtype=np.promote_types(statistics.dtype, start.coef.dtype))
        fit = PrimalFit(arguments, classes, statistics, start, getattr(self, "feature_names_in_", None))
        fit.load(block)
        return fit

    def _going_on(self, n_classes: int) -> Start:
        """The start of further training: the last weights and their average, or what the user has assigned."""
        coef, intercept = self._own_arrays(n_classes)
        averaging = getattr(self, "kept_", None) == "average"
        return Start(coef, intercept, getattr(self, "_resumption", None), averaging, getattr(self, "t_", 1.0))

    def _warm_start(self) -> tuple[Start, np.ndarray | None]:
        """The start, and the classes if they are known: in order, as after any fit."""
        if not (self.warm_start and hasattr(self, "coef_")):
            return Start(), None
        if not (hasattr(self, "classes_") and hasattr(self, "n_features_in_")):
            return Start(self.coef_, getattr(self, "intercept_", None)), None
        earlier, known = self._going_on(len(self.classes_)), np.asarray(self.classes_)
        # Behind an average stand the last weights. Any other kept weights are themselves the place to start.
        start = Start(earlier.coef, earlier.intercept, earlier.resumption if earlier.averaging else None)
        return (start.mirrored(), known[::-1]) if len(known) == 2 and known[0] > known[1] else (start, known)

    def _own_arrays(self, n_classes: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """`coef_` and `intercept_`, which the user may have replaced, as checked arrays; zeros if absent."""
        coef, planes = getattr(self, "coef_", None), len(positive_classes(n_classes or len(self.classes_)))
        dtype = np.float32 if getattr(coef, "dtype", None) == np.float32 else np.float64
        return (
            given_weights(coef, "coef_", (planes, self.n_features_in_), dtype),
            given_weights(getattr(self, "intercept_", None), "intercept_", (planes,), dtype),
        )

    def _plane_arrays(self, X: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """The same in the precision of these rows, if that is higher. The usual case is told quickly."""
        coef, intercept, count = self.coef_, self.intercept_, len(self.classes_)
        shape = (1 if count == 2 else count, X.shape[1])
        if (
            type(coef) is type(intercept) is np.ndarray
            and coef.dtype is intercept.dtype is X.dtype
            and coef.shape == shape
            and intercept.shape == shape[:1]
            and coef.flags.forc
        ):
            return coef, intercept
        coef, intercept = self._own_arrays()
        dtype = np.promote_types(coef.dtype, X.dtype)
        return coef.astype(dtype, copy=False), intercept.astype(dtype, copy=False)

    def _scores(self, X: Matrix) -> np.ndarray:
        coef, intercept = self._plane_arrays(X)
        return linear_scores(X, coef, intercept).astype(coef.dtype, copy=False)
