"""The weight of the feature that marks a text with no known word. Training meets too few such texts to learn it."""

import numpy as np

from rosenblatt.choosing.calibration import Calibration
from rosenblatt.choosing.decisions import as_planes
from rosenblatt.choosing.selection import Selection
from rosenblatt.fitting.classifier import Classifier

_ENOUGH = 50  # marked rows, from which the learnt weight stands


def make_neutral(classifier: Classifier, calibration: Calibration, shares: np.ndarray, selection: Selection) -> None:
    """Such a text says nothing. Alone, it gets the classes' shares; beside other columns, the mean term of its own.

    Left with the intercept, it would get the rarest class, since the words of the common ones need no help.
    """
    encoding = selection.encoding
    if classifier.is_dual or not (marks := encoding.unknown_marks()):
        return
    means = np.asarray(selection.search.rows(selection.options).block.X.mean(axis=0)).ravel()
    coef, starts = classifier.attributes["coef_"], np.cumsum([0, *(plan.width for plan in encoding.plans)])
    for mark in marks:
        if len(encoding.needed) == 1:
            logits = np.log(np.maximum(shares, 1e-15)) - (0 if calibration.offsets is None else calibration.offsets)
            weights = calibration.temperature * as_planes(logits) - classifier.attributes["intercept_"]
        elif means[mark] * selection.search.sample.total < _ENOUGH:
            span = slice(starts[starts <= mark][-1], mark)
            weights = coef[:, span] @ means[span]
        else:
            continue
        coef[:, mark] = weights  # The fit has just made them, and a copy of all the weights would be large.
