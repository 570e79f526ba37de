"""All that the layers above may do with an estimator beyond its public methods."""

from copy import copy
from typing import TypeVar

import numpy as np

from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.arguments import arguments_of
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.lifecycle import Attributes
from rosenblatt.fitting.start import Start

Estimator = TypeVar("Estimator", bound=BasePerceptron)


def with_attributes(estimator: Estimator, attributes: Attributes) -> Estimator:
    """A copy of the estimator that has these fitted attributes: those of a `Fit`, or of a model file."""
    fitted = copy(estimator)
    fitted._adopt(attributes)
    if getattr(fitted, "feature_names_in_", ()) is None:
        del fitted.feature_names_in_
    return fitted


def classifier_of(estimator: BasePerceptron) -> Classifier:
    """A fitted estimator's arguments and attributes. The arrays are shared."""
    arguments = arguments_of(estimator)
    attributes = {name: value for name, value in vars(estimator).items() if name not in (*arguments, "_shortcut")}
    return Classifier(arguments, attributes)


def estimator_of(classifier: Classifier) -> BasePerceptron:
    form = DualPerceptron if classifier.is_dual else Perceptron
    return with_attributes(form(**classifier.arguments), classifier.attributes)


def going_on(estimator: Perceptron) -> Start:
    return estimator._going_on(len(estimator.classes_))


def warm_start(estimator: Perceptron) -> tuple[Start, np.ndarray | None]:
    return estimator._warm_start()


def warn_if_cut_short(estimator: BasePerceptron) -> None:
    estimator._warn_if_cut_short()


def planes_of(estimator: BasePerceptron) -> tuple[np.ndarray, np.ndarray]:
    """The weights and intercepts of a linear model, as checked arrays."""
    if isinstance(estimator, Perceptron):
        return estimator._own_arrays()
    return estimator.coef_, estimator.intercept_
