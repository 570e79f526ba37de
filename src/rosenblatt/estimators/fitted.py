"""All that the layers above may do with an estimator beyond its public methods. Labels are class numbers here."""

from copy import copy
from typing import TypeVar

import numpy as np

from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.arguments import arguments_of
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.inputs import Matrix, overflow
from rosenblatt.fitting.lifecycle import Attributes, Fit
from rosenblatt.fitting.start import Resumption, Start
from rosenblatt.fitting.statistics import Block
from rosenblatt.labels import winners
from rosenblatt.training.keeping.votes import Voters
from rosenblatt.training.kernels import Kernel
from rosenblatt.training.scoring import linear_winners

Estimator = TypeVar("Estimator", bound=BasePerceptron)


def begin(estimator: BasePerceptron, block: Block, classes: np.ndarray, start: Start) -> Fit:
    """A fit that is ready to train on these rows. The classes may be in any order, and some may have no row."""
    return estimator._begin(block, classes, start)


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


def annotate(estimator: BasePerceptron, **attributes: object) -> None:
    """Add what was learnt about these very weights, such as `temperature_`. Further training drops it."""
    for name, value in attributes.items():
        setattr(estimator, name, value)


def fitted_on(estimator: Estimator, block: Block, classes: np.ndarray, start: Start) -> Estimator:
    fit = begin(estimator, block, classes, start)
    fit.train()
    return with_attributes(estimator, fit.attributes())


def going_on(estimator: Perceptron) -> Start:
    return estimator._going_on(len(estimator.classes_))


def warm_start(estimator: Perceptron) -> tuple[Start, np.ndarray | None]:
    return estimator._warm_start()


def warn_if_cut_short(estimator: BasePerceptron) -> None:
    estimator._warn_if_cut_short()


def plane_scores(estimator: BasePerceptron, X: Matrix) -> np.ndarray:
    """A column for each plane, for rows that have been checked."""
    return estimator._scores(X)


def predicted_numbers(estimator: BasePerceptron, X: Matrix) -> np.ndarray:
    if not isinstance(estimator, Perceptron):
        return winners(estimator._scores(X))
    numbers = linear_winners(X, *estimator._plane_arrays(X))
    if numbers is None:
        raise overflow(X)
    return numbers


def planes_of(estimator: BasePerceptron) -> tuple[np.ndarray, np.ndarray]:
    """The weights and intercepts of a linear model, as checked arrays."""
    if isinstance(estimator, Perceptron):
        return estimator._own_arrays()
    return estimator.coef_, estimator.intercept_


def resumption_of(estimator: Perceptron) -> Resumption | None:
    return getattr(estimator, "_resumption", None)


def kernel_of(estimator: DualPerceptron) -> Kernel:
    return estimator._kernel


def signed_alpha(estimator: DualPerceptron) -> np.ndarray:
    return estimator._signed


def voters_of(estimator: DualPerceptron) -> Voters | None:
    return estimator._voters
