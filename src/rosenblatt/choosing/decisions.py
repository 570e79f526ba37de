"""Where the decision lies. It is stored by moving the intercept, so that the scores always give the prediction."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rosenblatt.choosing.calibration import Calibration
from rosenblatt.errors import InputError, argument
from rosenblatt.labels import RARE_SHARE, Label
from rosenblatt.reading.schema import Schema

if TYPE_CHECKING:
    from rosenblatt.fitting.classifier import Classifier

_FORM = re.compile(r"(f1|balanced)|(?:(recall|precision) *= *)?(\d*\.?\d+(?:e-?\d+)?)")
_OF_FIRST = " of the first class"
_OUTDATED = ("offsets_", "decision_", "threshold_", "_resumption")  # Training goes on from the moved planes.
_EDGE = 1e-12  # A threshold stays this far from 0 and 1.


class Threshold(NamedTuple):
    """A class is predicted from this probability of its own up."""

    probability: float
    label: Label

    def figures(self) -> dict[str, Label]:
        return {"threshold": self.probability, "threshold_of": self.label}


class Decision(NamedTuple):
    """A rule other than "the likeliest class". All but "balanced" are for two classes."""

    aim: str  # "probability", "f1", "recall", "precision" or "balanced"
    level: float = 0.0
    target: int = 1  # the class whose F1, recall or precision is meant

    @classmethod
    def parse(cls, given: str | float) -> "Decision":
        text = str(given).strip().lower()
        if match := _FORM.fullmatch(text.removesuffix(_OF_FIRST)):
            decision = cls(match[1]) if match[1] else cls(match[2] or "probability", float(match[3]))
            if match[1] or 0 < decision.level < 1 or (match[2] and decision.level == 1):
                return decision._replace(target=0) if text.endswith(_OF_FIRST) and decision.needs_rows else decision
        raise InputError(
            f"{argument('threshold', given)} is not valid. Give a probability between 0 and 1, f1, or a least recall "
            "or precision such as recall=0.9 or precision=0.8."
        )

    def __str__(self) -> str:
        if self.aim == "probability":
            return repr(self.level)
        text = self.aim if self.aim in ("f1", "balanced") else f"{self.aim}={self.level!r}"
        return text if self.target else text + _OF_FIRST

    @property
    def needs_rows(self) -> bool:
        return self.aim not in ("balanced", "probability")

    def about(self, schema: Schema, shares: np.ndarray) -> "Decision":
        """Aimed at the class that is sought."""
        return self._replace(target=0) if self.needs_rows and not sought_class(schema, shares) else self

    def shifts(self, found: np.ndarray, labels: np.ndarray, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """What to add to each class's log-probability before the largest wins.

        The probabilities that were `found` are of held-out rows, and the `shares` those of the classes in training.
        """
        if self.aim == "balanced":
            return -np.log(np.where(shares > 0, shares, 1.0))
        threshold = self.level if self.aim == "probability" else self._threshold(found, labels, weights)
        return np.log([threshold, 1 - threshold] if self.target else [1 - threshold, threshold])

    def _threshold(self, found: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
        """Halfway between two rows. Where no threshold has the precision, that of the best one."""
        thresholds, precision, recall = _cuts(found[:, self.target], labels == self.target, weights)
        if self.aim == "f1":
            at = np.argmax(precision * recall / np.maximum(precision + recall, _EDGE))
        elif self.aim == "recall":
            at = np.argmax(recall >= self.level - _EDGE)
        else:
            at = np.argmax(np.where(precision >= min(self.level, precision.max()) - _EDGE, recall, -1))
        return float(np.clip(thresholds[at], _EDGE, 1 - _EDGE))

    def check_reached(self, found: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        if self.aim != "precision":
            return
        if (best := _cuts(found[:, self.target], labels == self.target, weights)[1].max()) < self.level - _EDGE:
            raise InputError(
                f"{argument('threshold', f'precision={self.level}')} cannot be met: on held-out rows no threshold has "
                f"a precision above {best:.3f}. Ask for less, or for {argument('threshold', 'f1')}."
            )


def sought_class(schema: Schema, shares: np.ndarray) -> int:
    """The number of the class that the user wants found. Of fraud and ok it is the rare one, though it sorts first.

    Not so where the user has named the positive class, or the labels do: 1, true and yes.
    """
    if len(shares) != 2 or shares[0] >= RARE_SHARE or schema.positive is not None or not schema.classes:
        return 1
    second = schema.classes[-1]
    return int(not isinstance(second, str) or second.lower() in ("yes", "y", "true"))


def _cuts(positive: np.ndarray, wanted: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The thresholds that tell the rows apart, from the highest down, with the precision and the recall of each."""
    order = np.argsort(-positive, kind="stable")
    ranked = np.r_[positive[order], 0.0]
    ends = np.flatnonzero(np.diff(ranked) < 0)
    hits, named = np.cumsum((weights * wanted)[order])[ends], np.cumsum(weights[order])[ends]
    return (ranked[ends] + ranked[ends + 1]) / 2, hits / named, hits / max(hits[-1], _EDGE)


def as_planes(by_class: np.ndarray) -> np.ndarray:
    """From a value for each class, along the last axis, to one for each plane."""
    if by_class.shape[-1] == 2:
        return by_class[..., 1:] - by_class[..., :1]
    return by_class - by_class.mean(axis=-1, keepdims=True)


def decided(
    classifier: "Classifier",
    calibration: Calibration,
    decision: Decision | None = None,
    shifts: np.ndarray | None = None,
) -> "Classifier":
    """The classifier with these probabilities, and its intercept where the decision and its `shifts` put it."""
    count = len(classifier.classes)
    shifts = np.zeros(count) if shifts is None else shifts - shifts.mean()
    offsets = np.zeros(count) if calibration.offsets is None else calibration.offsets
    attributes = {name: value for name, value in classifier.attributes.items() if name not in _OUTDATED}
    attributes["intercept_"] = attributes["intercept_"] + calibration.temperature * as_planes(offsets + shifts)
    attributes["temperature_"] = calibration.temperature
    if decision is not None:
        attributes |= {"offsets_": -shifts, "decision_": str(decision)}
        if count == 2:
            attributes["threshold_"] = decision.level if decision.aim == "probability" else _even_at(shifts)
    return replace(classifier, attributes=attributes)


def _even_at(shifts: np.ndarray) -> float:
    return float(1 / (1 + np.exp(shifts[1] - shifts[0])))
