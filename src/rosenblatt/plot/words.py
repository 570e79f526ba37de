"""How numbers and names are written in pictures and reports."""

import unicodedata
from collections.abc import Iterable

from rosenblatt.fitting.classifier import Classifier
from rosenblatt.model.model import Model
from rosenblatt.wording import counted

_KEPT = {
    "last": "the last weights",
    "average": "the average of the weights",
    "pocket": "the pocket's weights, which made the fewest errors",
    "vote": "a vote of all the weights",
}


def number(value: float, digits: int = 5) -> str:
    """A value to so many significant digits, with a true minus sign. A whole part below 10⁹ is never cut."""
    value = float(value) + 0.0  # The sum turns −0 into 0.
    text = f"{value:.0f}" if 10**digits - 1 <= abs(value) < 1e9 else f"{value:.{digits}g}"
    return text.replace("-", "−")


def vector(values: Iterable[float], digits: int = 5) -> str:
    return f"({', '.join(number(value, digits) for value in values)})"


def shortened(name: object, most: int = 60) -> str:
    """A name on one line of at most so many characters. Its middle goes, since names often differ at the end."""
    text = "".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in str(name))
    return text if len(text) <= most else f"{text[: most * 2 // 3]}…{text[most * 2 // 3 - most + 1 :]}"


def row_number(row: int) -> str:
    return f"row {row + 1:,}"


def class_names(model: Model) -> list[str]:
    return [shortened(label) for label in model.classes]


def kept(classifier: Classifier) -> str:
    """Which weights a model holds."""
    return _KEPT[classifier.attributes.get("kept_", "last")]


def outcome(classifier: Classifier) -> str:
    """How training ended."""
    fit = classifier.attributes
    verb = "Converged" if fit["converged_"] else "Stopped without converging"
    return f"{verb} after {counted(fit['n_iter_'], 'epoch')} and {counted(fit['n_updates_'], 'update')}"


def agreement_name(classifier: Classifier) -> str:
    """What the rule holds against the margin."""
    return "lead over the best rival" if is_joint(classifier) else "y·score"


def is_decided_on_held_out_rows(classifier: Classifier) -> bool:
    """Whether `train` calibrated the scores, and so moved the intercept from where the updates left it."""
    return {"shares_", "temperature_"} <= classifier.attributes.keys()


def is_joint(classifier: Classifier) -> bool:
    return len(classifier.classes) > 2 and classifier.arguments["multiclass"] == "joint"
