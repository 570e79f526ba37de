"""What the user has settled of a new model, and the defaults for the rest that follow from the rows alone."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.choosing.decisions import Decision
from rosenblatt.choosing.rows import Rows, Totals
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.defaults import DualArguments
from rosenblatt.fitting.start import Start

LEAST_ROWS = 50  # With fewer, held-out rows can neither choose nor measure.
_FIT_OPTIONS = ("margin", "kernel", "gamma")
_RARE = 3  # A class is weighted up if the commonest has over this many times its weight.


@dataclass(frozen=True)
class Request:
    arguments: Arguments
    """Of the fit: those that were given, and the defaults of the others."""
    start: Start
    open: frozenset[str]
    """What is left to choose: each step of `candidates`, and epochs, class_weight, offsets, intercept or time."""
    measures: bool
    """Whether rows are held out to choose and to measure."""
    probabilities: bool
    decision: Decision | None = None
    tune: bool = False
    weighs_rare_class: bool = False
    """Whether one of two classes is so rare that it needs its weight, which only held-out rows can undo."""

    @property
    def seed(self) -> int:
        return self.arguments["random_state"]

    @property
    def calibrates(self) -> bool:
        return self.measures or self.probabilities or self.decision is not None or self.weighs_rare_class

    def gives_figure(self, totals: Totals) -> bool:
        return self.measures and totals.rows >= LEAST_ROWS

    def may_choose(self, choice: str, totals: Totals) -> bool:
        return choice in self.open and self.gives_figure(totals)

    def moves_intercept(self, totals: Totals) -> bool:
        """Whether held-out rows say where the decision lies."""
        return self.decision is not None or ("intercept" in self.open and self.calibrates and totals.rows >= LEAST_ROWS)

    def has_offsets(self, totals: Totals) -> bool:
        """Whether the probabilities have them. They need no intercept."""
        return self.moves_intercept(totals) or ("offsets" in self.open and totals.rows >= LEAST_ROWS)

    def step(self, totals: Totals) -> float:
        """The usual size of a step, with the rows' weights to the nearest power of ten."""
        return self.arguments["eta0"] * 10.0 ** round(math.log10(totals.weights.sum() / max(totals.rows, 1) or 1.0))

    def arguments_for(self, options: dict[str, Any], rows: Rows) -> Arguments:
        """Those of a fit on these rows, with a candidate's options."""
        arguments = dict(self.arguments)
        if "kernel" in options:
            dual = vars(DualArguments())
            arguments = dual | {name: value for name, value in arguments.items() if name in dual}
        arguments |= {name: options[name] for name in _FIT_OPTIONS if name in options}
        if self.may_choose("epochs", rows.totals):
            arguments["tol"] = None  # Nothing else gives up.
        if "class_weight" in self.open and self.moves_intercept(rows.totals):
            arguments["class_weight"] = _class_weights(rows.totals.shares, rows.classes)
        return arguments


def rounded(value: float) -> float:
    """Short enough to type, so that printed options give the very same model."""
    return float(f"{value:.2g}")


def _class_weights(shares: np.ndarray, classes: np.ndarray) -> dict[Any, float] | None:
    """Weights with a mean of 1 over the rows, or None if no class is rare.

    Where a class is nowhere the likelier, the least loss is that of always saying no, with weights that are mere noise.
    Full balance would cure that too, but leaves the plane to a handful of rows. Calibration undoes the weights.
    """
    weights = np.maximum(1, shares.max() / (_RARE * np.where(shares > 0, shares, 1))) ** 0.75
    if weights.max() < 1.2:
        return None
    return dict(zip(classes.tolist(), map(rounded, weights / (weights @ shares)), strict=True))
