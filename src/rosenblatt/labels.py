"""The one owner of classes: what a label may be, the order of the classes, and which of them is +1.

Labels become class numbers in pieces, so that no more than the numbers is held for each row.
"""

from collections.abc import Iterable
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.errors import InputError

Label = str | int | float | bool
RARE_SHARE = 0.2  # Of two classes, one with less of the rows is rare.
_PIECE = 16_384


def in_order(labels: Iterable[Label], positive: Label | None = None) -> list[Label]:
    """The classes of these labels. With a `positive` one there are two, and it comes second, wherever it would sort."""
    return sorted(labels) if positive is None else [f"not {positive}", str(positive)]


def as_array(classes: list[Label]) -> np.ndarray:
    return np.array(classes, dtype=object if any(isinstance(label, str) for label in classes) else None)


def positive_classes(n_classes: int) -> range:
    """For each plane, the number of the class that is +1: the second of two, and else each in turn."""
    return range(1, 2) if n_classes == 2 else range(n_classes)


def winners(scores: np.ndarray) -> np.ndarray:
    """Class numbers. With one plane, a score of 0 gives +1; with several, a tie goes to the first."""
    return (scores[:, 0] >= 0).astype(np.intp) if scores.shape[1] == 1 else scores.argmax(axis=1)


def as_labels(y: ArrayLike | None) -> np.ndarray:
    """A vector of numbers or of text."""
    if y is None:
        raise InputError("The perceptron requires y to be passed, but the target y is None.")
    y = y if type(y) is np.ndarray and y.ndim == 1 else _as_vector(y)
    if y.dtype.kind == "c":
        raise InputError("Complex data not supported: y must hold whole numbers or text.")
    if y.dtype != object:
        return y
    kinds = set(map(type, y))
    if all(issubclass(kind, str) for kind in kinds):
        return y
    if all(issubclass(kind, int | float | np.number | np.bool_) for kind in kinds):
        return np.array(y.tolist())
    for row, label in enumerate(y):
        if label is None or repr(label) in ("nan", "<NA>", "NaT"):
            raise InputError(f"y[{row}] is missing (NaN or None). Leave out the rows that have no label.")
    if len(kinds) > 1:
        names = ", ".join(sorted(kind.__name__ for kind in kinds))
        raise InputError(f"Unknown label type: y mixes {names}. Make them all numbers or all text.")
    return y


def sorted_labels(y: np.ndarray) -> np.ndarray:
    """The labels that occur, in order."""
    pieces = [distinct_labels(y[start : start + _PIECE]) for start in range(0, len(y), _PIECE)]
    return np.unique(np.concatenate(pieces)) if pieces else y


def find_classes(y: np.ndarray) -> np.ndarray:
    """The classes that an estimator takes from y: two labels, or more if none is a fraction."""
    classes = sorted_labels(y)
    if classes.dtype.kind == "f":
        if not np.isfinite(classes).all():
            row = int(np.argmin(np.isfinite(y)))
            raise InputError(f"Input y contains NaN or infinity, first at y[{row}]. Leave out the rows with no label.")
        if len(fractions := classes[classes != np.floor(classes)]) and len(classes) > 2:
            raise InputError(
                f"Unknown label type: continuous. Values such as {listed(fractions, 3)} look like regression targets. "
                "The perceptron needs classes: whole numbers or text."
            )
    if len(classes) < 2:
        raise InputError(f"The perceptron needs two or more classes, but got {len(classes)} class: {listed(classes)}.")
    return classes


def class_numbers(y: np.ndarray, classes: np.ndarray, advice: str = "") -> np.ndarray:
    """The position of each label among the classes. Classes that are numbers must be in rising order."""
    numbers = np.empty(len(y), np.int32)
    lookup = {label: number for number, label in enumerate(classes.tolist())}
    numeric = y.dtype.kind in "biuf" and classes.dtype.kind in "biuf"
    for start in range(0, len(y), _PIECE):
        piece = y[start : start + _PIECE]
        if numeric and len(piece) > 32:
            found = piece == classes[1] if len(classes) == 2 else np.searchsorted(classes[:-1], piece)
            found = np.where(classes.take(found) == piece, found, -1)
        else:
            found = np.fromiter(map(lookup.get, piece.tolist(), repeat(-1)), np.int32, len(piece))
        if found.min() < 0:
            strangers = sorted_labels(piece[found < 0])
            which = "s {}, which are" if len(strangers) > 1 else " {}, which is"
            raise InputError(
                f"y holds the label{which.format(listed(strangers))} not among the known classes {listed(classes)}. "
                + advice
            )
        numbers[start : start + _PIECE] = found
    return numbers


def listed(values: np.ndarray, most: int = 20) -> str:
    return ", ".join(map(repr, values[:most].tolist())) + (", ..." if len(values) > most > 1 else "")


def distinct_labels(labels: np.ndarray) -> np.ndarray:
    if labels.dtype == object or not len(labels):
        return np.fromiter(set(labels), object)
    ordered = np.sort(labels.view(np.uint8) if labels.dtype == bool else labels).view(labels.dtype)
    return ordered[np.r_[True, ordered[1:] != ordered[:-1]]]


def _as_vector(y: ArrayLike) -> np.ndarray:
    from sklearn.utils.validation import column_or_1d

    # NumPy would turn a list of text and NaN, or of text and numbers, into text alone.
    mixed = isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1
    return column_or_1d(np.asarray(y, dtype=object) if mixed else y, warn=True)
