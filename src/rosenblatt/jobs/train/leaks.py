"""Columns that give the label away, as one does that is only filled in afterwards."""

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt import labels
from rosenblatt.choosing.calibration import calibrate
from rosenblatt.choosing.sample import encoded
from rosenblatt.choosing.splits import held_out
from rosenblatt.choosing.trials import Trials
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.errors import argument
from rosenblatt.fitting.defaults import PrimalArguments
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block
from rosenblatt.model.model import Model
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.numerals import distinct
from rosenblatt.wording import percent, quoted

_LEAST_ROWS = 40
_MOST_ROWS = 3_000
_MOST_COLUMNS = 100
_MOST_SUSPECTS = 3
_VOTERS = 10  # A value on so many rows says something of the label. On fewer, it may only name those rows.


def leaks(model: Model, rows: Dataset) -> list[str]:
    """A column that alone tells a class from the rest nearly without fail, where all the others together do not."""
    encoding = model.encoding
    if encoding is None or not isinstance(rows.X, pd.DataFrame) or len(rows.y) < _LEAST_ROWS:
        return []
    rows, classes = rows.only(slice(None, None, 1 + len(rows.y) // _MOST_ROWS)), model.classifier.classes
    numbers, known = labels.class_numbers(rows.y, classes), model.classifier.attributes.get("importance_", {})
    counts = np.bincount(numbers, minlength=len(classes))
    baselines = np.minimum(counts, len(numbers) - counts)
    texts = {plan.column for plan in encoding.plans if plan.kind == "text"}
    names = sorted((name for name in encoding.needed if name not in texts), key=lambda name: -known.get(name, 0))
    if not (names := names[:_MOST_COLUMNS]):
        return []
    errors = np.array([_errors(_alone(rows.X[name].to_numpy(), numbers), numbers, len(classes)) for name in names])
    least = errors.min(axis=0)
    suspects = [
        at for at in np.argsort(least / np.maximum(baselines, 1)) if 2 * _VOTERS <= baselines[at] > 4 * least[at]
    ]
    for at in suspects[: 1 if len(classes) == 2 else _MOST_SUSPECTS]:
        # Columns that do as well are copies of one another, as a rule, and must not vouch for each other.
        found = [name for name, count in zip(names, errors[:, at], strict=True) if count <= least[at]]
        rest = _errors_without(found, rows, encoding, classes)
        if rest is not None and rest[at] > 3 * least[at] + 2 * np.sqrt(rest[at]):
            verb = "alone gives" if len(found) == 1 else "each alone give"
            task = f" in telling {quoted([classes[at]])} from the rest" if len(classes) > 2 else ""
            return [
                f"{quoted(found, 4)} {verb} {percent(1 - least[at] / len(numbers))}{task}, and the other columns "
                f"together {percent(1 - rest[at] / len(numbers))}. A column that is only known afterwards leaks the "
                f"label: leave it out with {argument('ignore')}."
            ]
    return []


def _errors(predicted: np.ndarray, numbers: np.ndarray, n_classes: int) -> np.ndarray:
    """For each class, the errors in telling it from the rest."""
    wrong = predicted != numbers
    return np.bincount(np.r_[predicted[wrong], numbers[wrong]], minlength=n_classes)


def _alone(cells: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """What the plainest rule on one column predicts: the class of most rows with that value.

    Rare categories count as one value, and rare numbers as one with their neighbours.
    """
    codes = distinct(cells)[0]
    rare = np.bincount(codes)[codes] < _VOTERS
    stretch = 0 if cells.dtype == object else np.searchsorted(np.sort(cells[rare]), cells[rare]) // (2 * _VOTERS)
    codes = codes.copy()
    codes[rare] = codes.max() + 1 + stretch
    votes = np.zeros((codes.max() + 1, numbers.max() + 1), np.int32)
    np.add.at(votes, (codes, numbers), 1)
    return votes.argmax(axis=1)[codes]


def _errors_without(names: list[str], rows: Dataset, encoding: Encoding, classes: np.ndarray) -> np.ndarray | None:
    """Those of a plane on the other columns, on held-out rows, as if all had been."""
    kept = [not {plan.column, *plan.sources} & set(names) for plan in encoding.plans]
    if not len(others := np.flatnonzero(np.repeat(kept, [plan.width for plan in encoding.plans]))):
        return None
    X, numbers, _ = encoded(rows, encoding, classes)
    block = Block(X[:, others] if sparse.issparse(X) else np.ascontiguousarray(X[:, others]), numbers)
    plane = vars(PrimalArguments(margin="auto", multiclass="joint", max_iter=10, tol=None))
    folds = held_out(numbers, np.arange(len(numbers)), 0)[: 1 if len(classes) * len(others) > 2**20 else None]
    trials = Trials.of(plane, block, classes, Start(), folds)
    scores = trials.stage().scores
    found = calibrate(scores, trials.labels, trials.weights, np.zeros(len(classes))).logits(scores).argmax(axis=1)
    return _errors(found, trials.labels, len(classes)) * len(numbers) / len(found)
