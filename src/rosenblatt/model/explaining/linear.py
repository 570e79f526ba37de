"""A linear model's weights, grouped by the column of the table that their features come from."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from rosenblatt.encoding.plan import Plan
from rosenblatt.errors import InputError, argument
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.model.explaining import weights
from rosenblatt.model.explaining.weights import typical_features as typical_features
from rosenblatt.model.explaining.weights import without_residue as without_residue
from rosenblatt.model.pipelines import Model, parts


class Linear(NamedTuple):
    coef: np.ndarray  # a row for each plane, a column for each feature
    intercept: np.ndarray
    plans: list[Plan]  # Empty where each feature is a column: for sparse data, and with no encoder.

    @classmethod
    def of(cls, model: Model) -> "Linear":
        encoder, estimator = parts(model)
        if not isinstance(estimator, BasePerceptron):
            raise InputError(f"The model must be a Perceptron or DualPerceptron, not {type(estimator).__name__}.")
        check_is_fitted(estimator)
        if not is_linear(model):
            kernel = getattr(estimator, "kernel", "linear")
            has, instead = (
                ("lets many planes vote", argument("keep", "average"))
                if kernel == "linear"
                else ("has a kernel", argument("kernel", "linear"))
            )
            raise InputError(
                f"This model {has}, so its score is not a sum with a term for each column, and it has no reasons or "
                f"weights to give. Train one with {instead}."
            )
        coef = estimator.coef_.toarray() if sparse.issparse(estimator.coef_) else estimator.coef_
        return cls(np.asarray(coef, float), np.asarray(estimator.intercept_, float), encoder.plans_ if encoder else [])

    @property
    def classifier(self) -> "Linear":
        return self

    @property
    def encoding(self) -> "Linear":
        return self

    def weight_notes(self) -> list[str]:
        return weights.weight_notes(self)


def is_linear(model: Model) -> bool:
    return hasattr(parts(model)[1], "coef_")
