"""The same model with its two classes in each other's places.

A model that sets a class P against the rest has P second, so that a positive score means P. scikit-learn's scorers
assume sorted classes, and "not P" may sort after P. So such a model is mirrored on its way to scikit-learn, and back.
"""

from typing import Any

import numpy as np

from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.start import Resumption, Start


def mirrored(classifier: Classifier) -> Classifier:
    """Every row keeps its label and its probabilities, and mirroring twice gives back the same numbers."""
    before = classifier.attributes
    # A score of 0 goes to the second class. s ≥ −b holds just when −s is less than minus the number next above b.
    after: dict[str, Any] = {"intercept_": np.nextafter(-before["intercept_"], -np.inf) + 0.0}
    by_class = ("classes_", "offsets_", "shares_", "_means")
    after |= {name: before[name][::-1].copy() for name in by_class if name in before}
    if before.get("_voters"):
        after["_voters"] = before["_voters"]._replace(mirrored=not before["_voters"].mirrored)
    else:
        after |= {name: 0.0 - before[name] for name in ("coef_", "_coef", "_signed") if before.get(name) is not None}
    if "_resumption" in before:
        start = Start(before["coef_"], before["intercept_"], before["_resumption"]).mirrored()
        after["_resumption"] = start.resumption and Resumption.of(
            start.resumption.last, after["coef_"], after["intercept_"]
        )
    return Classifier(classifier.arguments, before | after)
