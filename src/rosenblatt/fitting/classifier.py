"""A trained perceptron of either form as a plain value, and the way to one from its arguments.

Holding one needs no compiled code, so Numba is imported only for scoring rows and for training.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.start import Start
from rosenblatt.matrix_checks import Matrix

if TYPE_CHECKING:
    from rosenblatt.fitting.lifecycle import Fit
    from rosenblatt.fitting.statistics import Block


@dataclass(frozen=True)
class Classifier:
    """The arguments and the fitted attributes that an estimator would have, under the same names."""

    arguments: Arguments
    attributes: dict[str, Any]

    @classmethod
    def of(cls, fit: "Fit", resumable: bool = True) -> "Classifier":
        return cls(fit.arguments, fit.attributes(resumable))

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
            from rosenblatt.fitting.dual_fit import dual_scores

            return dual_scores(self.attributes, X)
        from rosenblatt.training.scoring import linear_scores

        return linear_scores(X, *(self.attributes[name].astype(float, copy=False) for name in ("coef_", "intercept_")))


def begin(
    arguments: Arguments, block: "Block", classes: np.ndarray, start: Start, names: np.ndarray | None = None
) -> "Fit":
    """A fit that is ready to train on these rows. The classes may be in any order, and some may have no row."""
    from rosenblatt.fitting.dual_fit import DualFit
    from rosenblatt.fitting.primal_fit import PrimalFit
    from rosenblatt.fitting.statistics import RowStatistics

    if "kernel" in arguments:
        return DualFit(arguments, classes, block, start)
    statistics = RowStatistics.of(block, classes, arguments)
    statistics.require_rows()
    fit = PrimalFit(arguments, classes, statistics, start, names)
    fit.load(block)
    return fit
