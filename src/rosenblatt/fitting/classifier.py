"""A trained perceptron of either form as a plain value, and the way to one from its arguments."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.dual_fit import DualFit
from rosenblatt.fitting.inputs import Matrix, check_finite
from rosenblatt.fitting.lifecycle import Attributes, Fit
from rosenblatt.fitting.primal_fit import PrimalFit
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block, RowStatistics
from rosenblatt.training.keeping.votes import vote
from rosenblatt.training.scoring import linear_scores


@dataclass(frozen=True)
class Classifier:
    """The arguments and the fitted attributes that an estimator would have, under the same names."""

    arguments: Arguments
    attributes: Attributes

    @classmethod
    def of(cls, fit: Fit) -> "Classifier":
        return cls(fit.arguments, fit.attributes())

    @property
    def is_dual(self) -> bool:
        return "kernel" in self.arguments

    @property
    def classes(self) -> np.ndarray:
        return self.attributes["classes_"]

    @property
    def coef(self) -> np.ndarray | None:
        """A row for each plane. None with a kernel or a vote."""
        return self.attributes["_coef" if self.is_dual else "coef_"]

    def scores(self, X: Matrix) -> np.ndarray:
        """A column for each plane, for rows of float64 that have been checked."""
        if self.is_dual:
            return dual_scores(self.attributes, X)
        return linear_scores(X, *(self.attributes[name].astype(float, copy=False) for name in ("coef_", "intercept_")))


def begin(
    arguments: Arguments, block: Block, classes: np.ndarray, start: Start, names: np.ndarray | None = None
) -> Fit:
    """A fit that is ready to train on these rows. The classes may be in any order, and some may have no row."""
    if "kernel" in arguments:
        return DualFit(arguments, classes, block)
    statistics = RowStatistics.of(block, classes, arguments)
    statistics.require_rows()
    fit = PrimalFit(arguments, classes, statistics, start, names)
    fit.load(block)
    return fit


def dual_scores(attributes: Attributes, X: Matrix) -> np.ndarray:
    kernel, coef, intercept = attributes["_kernel"], attributes["_coef"], attributes["intercept_"]
    if coef is not None:
        return linear_scores(X, coef.astype(np.float64, copy=False), intercept)
    check_finite(X)
    references = attributes["support_" if kernel.kind == "precomputed" else "support_vectors_"]
    if attributes["_voters"]:
        return vote(attributes["_voters"], kernel, X, references)
    return kernel.combine(X, references, attributes["_signed"]) + intercept
