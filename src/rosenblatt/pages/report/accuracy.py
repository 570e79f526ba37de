"""How well a model does on some rows, and where it fails. Every heading says which rows they are."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt.encoding.frames import Table
from rosenblatt.errors import InputError, argument, in_callers_words
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.model.pipelines import Scored
from rosenblatt.pages.report.markup import Html, Json, joined, notes, table, tag, tinted
from rosenblatt.pages.report.names import RowNames
from rosenblatt.plot.examples import Fitted
from rosenblatt.plot.palette import NEGATIVE, POSITIVE
from rosenblatt.plot.predictions import Predictions
from rosenblatt.plot.words import number, shortened
from rosenblatt.wording import counted, percent

MAX_CONFUSION = 30  # classes
MAX_ERRORS = 10
REASONS = 3
_BINS = 10
_UNKNOWN = "(a class not in training)"


@dataclass
class Tested:
    """Labelled rows with their predictions."""

    model: Fitted
    X: Table
    labels: np.ndarray  # class numbers; one past the last for a label that the model does not know
    predictions: Predictions
    place: Callable[[int], str]
    title: str  # such as "the 100 training rows"
    sample_weight: np.ndarray | None
    is_held_out: bool = False

    @classmethod
    def held_out(cls, model: Fitted, scored: Scored) -> Self:
        rows, planes = scored.rows, 1 if len(model.classes) == 2 else len(model.classes)
        if not len(rows.y) or np.size(scored.scores) != len(rows.y) * planes:
            raise InputError(f"held_out must have rows, each with {counted(planes, 'score')}.")
        labels = pd.Index(model.perceptron.classes_.tolist()).get_indexer(rows.y) % (len(model.classes) + 1)
        predictions = Predictions.of(scored.scores, scored.probabilities)
        title = f"{counted(len(labels), 'row')} ({scored.title})"
        return cls(model, rows.X, labels, predictions, RowNames(rows.places), title, rows.weights, is_held_out=True)

    @cached_property
    def weights(self) -> np.ndarray:
        """How much each row counts."""
        return np.ones(len(self.labels)) if self.sample_weight is None else np.asarray(self.sample_weight, float)

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @property
    def counted_rows(self) -> str:
        return self.title + ", by weight" * self.is_weighted

    @property
    def wrong(self) -> np.ndarray:
        return np.asarray(self.predictions.classes != self.labels)

    @property
    def class_names(self) -> list[str]:
        return [*self.model.classes, _UNKNOWN]


def accuracy_line(tested: Tested) -> str:
    right, wrong = np.bincount(tested.wrong, tested.weights, 2)
    sizes = np.bincount(tested.labels, tested.weights)
    accuracy, baseline = _share(right, wrong), percent(sizes.max() / sizes.sum())
    return f"Accuracy {accuracy} on {tested.counted_rows}; always guessing the commonest class: {baseline}"


def _share(part: float, rest: float) -> str:
    return percent(part / (part + rest) if part or rest else None)


def _amount(weight: float) -> str:
    """A count of rows, or the sum of their weights."""
    return f"{weight:,.0f}" if 1000 <= weight < 1e15 else number(weight, 4)


def confusion(tested: Tested) -> Html:
    names, count = tested.class_names, len(tested.model.classes)
    heading = tag("h3", f"Confusion matrix of {tested.counted_rows}")
    pairs, pair_of_row = np.unique(tested.labels * count + tested.predictions.classes, return_inverse=True)
    sizes = np.bincount(pair_of_row, tested.weights)
    true, predicted = np.divmod(pairs, count)
    if count > MAX_CONFUSION:
        commonest = [at for at in np.argsort(-sizes, kind="stable") if true[at] != predicted[at]][:MAX_CONFUSION]
        rows = [[names[true[at]], names[predicted[at]], _amount(sizes[at])] for at in commonest]
        head = ["true", "predicted", "weight" if tested.is_weighted else "rows"]
        note = f"{count:,} classes are too many for a matrix. "
        note += "These are the commonest confusions." if rows else "No row is misclassified."
        return joined([heading, notes([note]), table(head, rows, "confusions") if rows else ""])
    matrix = np.zeros((max(count, true.max() + 1), count))
    matrix[true, predicted] = sizes

    def cell(own: int, other: int) -> Html:
        size = matrix[own, other]
        if not size:
            return tag("td", "0", class_="none")
        return tinted(_amount(size), NEGATIVE if own == other else POSITIVE, 0.3 + 0.7 * size / matrix[own].sum())

    rows = [[names[own], *(cell(own, other) for other in range(count))] for own in range(len(matrix))]
    return joined([heading, table(["true ↓ predicted →", *names[:count]], rows, "confusion")])


def threshold_data(tested: Tested) -> Json:
    """The table's texts at each threshold, by their cells' ids. Without probabilities it is one on the score."""
    _, scores, probabilities = tested.predictions
    if probabilities is None:
        values, own = scores, 0.0
        rounded = [float(f"{score:.3g}") for score in np.quantile(scores, np.linspace(0, 1, 101))]
        thresholds = np.union1d(rounded, [own])
    else:
        values, own, thresholds = probabilities, 0.5, np.arange(101) / 100
    reached = np.searchsorted(thresholds, values, side="right")
    cells = np.bincount(reached * 3 + tested.labels, tested.weights, 3 * len(thresholds) + 3).reshape(-1, 3)
    below, above = cells.cumsum(axis=0)[:-1], cells[::-1].cumsum(axis=0)[::-1][1:]
    return {"own": int(np.searchsorted(thresholds, own)), "texts": list(map(_outcomes, thresholds, below, above))}


def _outcomes(threshold: float, below: np.ndarray, above: np.ndarray) -> dict[str, str]:
    """From the weight on each side of a threshold: of each class, and of labels that the model does not know."""
    (rejected, missed, unknown_below), (false_alarms, found, unknown_above) = below, above
    return {
        "threshold-value": number(threshold),
        "true-positives": _amount(found),
        "false-negatives": _amount(missed),
        "false-positives": _amount(false_alarms),
        "true-negatives": _amount(rejected),
        "precision": _share(found, false_alarms + unknown_above),
        "recall": _share(found, missed),
        "threshold-accuracy": _share(found + rejected, missed + false_alarms + unknown_below + unknown_above),
    }


def threshold_words(tested: Tested) -> dict[str, str]:
    """What the page says around the threshold."""
    negative, positive = tested.model.classes
    known = tested.predictions.probabilities is not None
    use = in_callers_words(f"To act on another threshold, give {argument('threshold')} when you predict or evaluate.")
    return {
        "rows": tested.counted_rows,
        "negative": negative,
        "positive": positive,
        "quantity": "its probability" if known else "the score",
        "advice": use * known,
    }


def calibration(tested: Tested) -> tuple[Json, Html]:
    """Bins of probability, each with the share of its rows that came true: the chart's data, and the words."""
    probabilities, classes = tested.predictions.probabilities, tested.model.classes
    if probabilities is None:
        return None, Html()
    two = len(classes) == 2
    hits = tested.labels == 1 if two else ~tested.wrong
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    points, rows = [], []
    for at in np.unique(bins[tested.weights > 0]).tolist():
        inside = bins == at
        mean, share = (float(np.average(v[inside], weights=tested.weights[inside])) for v in (probabilities, hits))
        count = int(inside.sum())
        points.append([round(mean, 4), round(share, 4), count])
        rows.append([f"{at / _BINS:.0%} to {(at + 1) / _BINS:.0%}", f"{count:,}", f"{mean:.1%}", percent(share)])
    of = shortened(classes[1], 24)
    names = (
        [f"probability of {of}", f"share that are {of}"] if two else ["probability of the prediction", "share right"]
    )
    meaning = (
        "Probabilities that can be trusted lie on the diagonal. A larger dot has more rows; small ones stray by chance."
    )
    if tested.model.perceptron.class_weight:
        meaning += " The classes were given weights in training, which shifts the probabilities towards the heavier."
    listing = tag("details", tag("summary", "The numbers"), table([names[0], "rows", "mean", names[1]], rows, "bins"))
    heading = tag("h3", f"Calibration on {tested.counted_rows}")
    parts = [heading, tag("div", id="calibration"), notes([meaning]), listing]
    return {"names": names, "points": points}, tag("div", *parts)


def surest_errors(tested: Tested) -> Html:
    predicted, scores, probabilities = tested.predictions
    wrong, names, two = np.flatnonzero(tested.wrong), tested.class_names, len(tested.model.classes) == 2
    if not len(wrong):
        return Html()
    head = ["row", "true", "predicted", "score" if two else "lead"]
    sureness = np.abs(scores[wrong])
    if probabilities is not None:
        sureness = np.where(two & (predicted[wrong] == 0), 1 - probabilities[wrong], probabilities[wrong])
    order = np.lexsort((-np.abs(scores[wrong]), -sureness))[:MAX_ERRORS]
    chosen = wrong[order]
    rows = [
        [tested.place(at), names[tested.labels[at]], names[predicted[at]], number(scores[at], 3)]
        for at in chosen.tolist()
    ]
    sentences = [f"The {len(chosen)} surest of {len(wrong):,} errors."] * (len(wrong) > len(chosen))
    sentences.append("An error is a row whose prediction is wrong. Check the labels of these first.")
    sentences.append(f"A positive score means {names[1]}." if two else "The lead is the winning score less the next.")
    if probabilities is not None:
        head.append("probability")
        rows = [[*row, f"{min(share, 0.999):.1%}"] for row, share in zip(rows, sureness[order], strict=True)]
        sentences.append("The probability is that of the predicted class.")
    if (found := tested.model.reasons(_some_rows(tested.X, chosen), REASONS, predicted[chosen])) is not None:
        head.append("reasons")
        rows = [[*row, _chips(reasons)] for row, reasons in zip(rows, found, strict=True)]
        sentences.append("The reasons are what speaks most for that class, by the weights of the final model.")
    elif tested.model.coef is None:
        sentences.append("A kernel or a vote has no weights for columns, and so gives no reasons.")
    return joined(
        [tag("h3", f"The surest errors on {tested.title}"), table(head, rows, "errors stacked"), notes(sentences)]
    )


def _some_rows(X: Matrix, rows: np.ndarray) -> Table:
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[rows]
    return X.tocsr()[rows] if sparse.issparse(X) else X[rows]


def _chips(reasons: list[str]) -> Html:
    chips = [part for reason in reasons for part in (tag("span", shortened(reason), class_="reason"), " ")]
    return joined(chips or ["none stands out"])
