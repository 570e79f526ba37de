"""The perceptron in dual form, with kernels, as a scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.constructors import DualConstructor
from rosenblatt.fitting.dual_fit import dual_scores
from rosenblatt.fitting.inputs import Matrix, checked_sample_weight
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block
from rosenblatt.labels import class_numbers, find_classes
from rosenblatt.training.keeping.votes import Voters
from rosenblatt.training.kernels import Kernel


class DualPerceptron(DualConstructor, BasePerceptron):
    """The perceptron in dual form: w = Σ α_i y_i x_i, and each mistake on row i adds eta0 to α_i.

    It has the training arguments of `Perceptron`, but no penalty, early stopping or starting weights.

    Parameters
    ----------
    kernel : "linear", "poly", "rbf", "precomputed" or callable
        x · z; (gamma x · z + coef0) ** degree; exp(-gamma |x - z|²); X is the matrix of kernel values; or a function
        from two matrices to the values for each pair of their rows.
    degree, gamma, coef0 : as in `sklearn.svm.SVC`, except that `coef0` defaults to 1.
    cache_size : float
        Megabytes. A Gram matrix that fits is computed once, and a larger one is never held whole.
    keep : "auto", "last", "average", "pocket" or "vote"
        With "vote", all weights passed through vote, each as long as it lasted.

    Attributes
    ----------
    alpha_ : α of the kept model (of the last voter, for a vote): a vector for two classes, else a row for each class.
    support_, support_vectors_ : the positions and values of the rows whose α is not zero.
    intercept_, coef_ : b, and with the linear kernel w. A vote has no `coef_`.

    The other attributes are those of `Perceptron`.

    Examples
    --------
    >>> DualPerceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).alpha_
    array([2., 0., 5.])
    """

    __module__ = "rosenblatt"
    support_: np.ndarray
    support_vectors_: Matrix
    _kernel: Kernel
    _signed: np.ndarray  # α_i y_i of the support vectors, with a row for each plane
    _coef: np.ndarray | None
    _voters: Voters | None

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train from α = 0."""
        with self._one_call():
            X, labels = self._checked(X, y)
            classes = find_classes(labels)
            block = Block(X, class_numbers(labels, classes), checked_sample_weight(sample_weight, len(labels)))
            self._fit_anew(block, classes, Start())
            self._warn_if_cut_short()
        return self

    @property
    def coef_(self) -> np.ndarray:
        """w = Σ α_i y_i x_i, with a row for each plane."""
        check_is_fitted(self)
        if self._coef is None:
            raise AttributeError("coef_ exists only with the linear kernel, and not for keep='vote'.")
        return self._coef

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _scores(self, X: Matrix) -> np.ndarray:
        return dual_scores(self.__dict__, X)
