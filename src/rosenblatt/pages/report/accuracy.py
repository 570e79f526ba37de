"""How well a model does on some rows. Every heading says which rows they are."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rosenblatt.encoding.frames import Table
from rosenblatt.errors import InputError, argument, in_callers_words
from rosenblatt.model.measure_lines import headline
from rosenblatt.model.measures import Measures, Scored, ScoredRows
from rosenblatt.model.model import Model
from rosenblatt.pages.report.names import RowNamer
from rosenblatt.plot.predictions import RowPredictions, predicted_and_measured
from rosenblatt.plot.rows import LabelledRows
from rosenblatt.plot.words import class_names, is_decided_on_held_out_rows, number, shortened
from rosenblatt.wording import counted, percent

MAX_MATRIX = 12  # classes
MAX_CONFUSIONS = 20
_BINS = 10
_UNKNOWN = "(a class not in training)"


@dataclass
class MeasuredRows:
    model: Model
    table: Table
    labels: np.ndarray  # class numbers; one past the last for a label that the model does not know
    predictions: RowPredictions
    measures: Measures
    place: RowNamer
    title: str  # such as "the 100 training rows"
    sample_weight: np.ndarray | None
    is_held_out: bool = False

    @classmethod
    def given(cls, examples: LabelledRows, place: RowNamer, title: str) -> Self:
        return cls(examples.model, examples.table, examples.labels, *examples.outcome, place, title, examples.weights)

    @classmethod
    def held_out(cls, model: Model, scored: Scored, place: RowNamer) -> Self:
        rows, count = scored.rows, len(model.classes)
        planes = 1 if count == 2 else count
        if not len(rows.y) or np.size(scored.scores) != len(rows.y) * planes:
            raise InputError(f"held_out must have rows, each with {counted(planes, 'score')}.")
        labels = pd.Index(model.classes).get_indexer(rows.y) % (count + 1)
        block = ScoredRows(labels, np.reshape(scored.scores, (-1, planes)), scored.probabilities, rows.weights)
        outcome = predicted_and_measured(model.classes, [block], [_UNKNOWN] if labels.max() == count else [])
        title = f"{counted(len(labels), 'row')} ({scored.title})"
        return cls(model, rows.X, labels, *outcome, place, title, rows.weights, is_held_out=True)

    @cached_property
    def weights(self) -> np.ndarray:
        """How much each row counts."""
        return np.ones(len(self.labels)) if self.sample_weight is None else np.asarray(self.sample_weight, float)

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @property
    def counted_rows(self) -> str:
        return f"{self.title}, by weight" if self.is_weighted else self.title

    @property
    def headline(self) -> list[str]:
        """The terminal's own words. The last line is the accuracy."""
        rows = re.sub(r" \((.*)\)", r", \1", self.counted_rows)  # The baseline follows in brackets.
        return headline(self.measures, "Accuracy", f" on {rows}")

    @property
    def wrong(self) -> np.ndarray:
        return np.asarray(self.predictions.classes != self.labels)

    @cached_property
    def class_names(self) -> list[str]:
        return [*class_names(self.model), _UNKNOWN]


class ConfusionTable(NamedTuple):
    rows: str  # which ones
    unit: str
    predicted: list[str]
    matrix: list[tuple[str, list[tuple[str, float]]]]  # for each true class, its counts and their shares of its rows
    commonest: list[list[str]]  # in place of a matrix that would be too wide


class ThresholdControl(NamedTuple):
    quantity: str
    notes: list[str]
    own: int  # the position of the model's own threshold
    texts: list[dict[str, str]]  # the table's texts at each position, by their cells' ids


class CalibrationChart(NamedTuple):
    names: list[str]  # of the axes
    points: list[list[float]]  # for each bin its mean probability, the share that came true, and its rows
    rows: list[list[str]]
    notes: list[str]


class AccuracySection(NamedTuple):
    heading: str
    rows: str
    answer: list[str]
    notes: list[str]
    confusion: ConfusionTable
    threshold: ThresholdControl | None
    calibration: CalibrationChart | None


def accuracy_section(measured: MeasuredRows) -> AccuracySection:
    notes = ["A model does better on the rows that it was trained on than it will on new ones."]
    if measured.is_held_out:
        notes = ["Each of these rows was scored by a model that was not trained on it, as a new row will be."]
    if measured.is_weighted:
        notes.append("Each row counts by its weight, so the counts are sums of weights.")
    subject = "Accuracy"
    if measured.measures.rare_class is not None:
        subject = "Ranking and accuracy"
        notes.append(
            "AUC is the chance that a row of the rare class is ranked before another; guessing gets 0.5. Average "
            "precision is the mean precision as the threshold takes in each row of that class."
        )
    return AccuracySection(
        f"{subject} on {'held-out rows' if measured.is_held_out else measured.title}",
        measured.counted_rows,
        measured.headline,
        notes,
        confusion_table(measured),
        _threshold_control(measured) if len(measured.model.classes) == 2 else None,
        _calibration_chart(measured),
    )


def confusion_table(measured: MeasuredRows) -> ConfusionTable:
    measures, names, count = measured.measures, measured.class_names, len(measured.model.classes)
    found = ConfusionTable(measured.counted_rows, "weight" if measured.is_weighted else "rows", names[:count], [], [])
    if count > MAX_MATRIX:
        commonest = measures.commonest_confusions(MAX_CONFUSIONS)
        found.commonest.extend([shortened(true), shortened(other), _amount(rows)] for true, other, rows in commonest)
    else:
        for name, line in zip(names, measures.confusion[:, :count], strict=False):
            found.matrix.append((name, [(_amount(size), size / (line.sum() or 1)) for size in line]))
    return found


def _share(part: float, rest: float) -> str:
    return percent(part / (part + rest) if part or rest else None)


def _amount(weight: float) -> str:
    """A count of rows, or the sum of their weights."""
    return f"{weight:,.0f}" if 1000 <= weight < 1e15 else number(weight, 4)


def _threshold_control(measured: MeasuredRows) -> ThresholdControl:
    """Without probabilities, the threshold is one on the score."""
    predicted, scores, probabilities = measured.predictions
    attributes, notes = measured.model.classifier.attributes, []
    if probabilities is None:
        values, own, thresholds = scores, 0.0, _round_quantiles(scores, 3)
    else:
        values, own, thresholds = probabilities, attributes.get("threshold_", 0.5), np.arange(101) / 100
        if measured.measures.rare_class is not None:  # Nearly all rows may lie within one of those steps.
            thresholds = np.union1d(thresholds, _round_quantiles(probabilities, 2))
        if "decision_" in attributes:
            notes.append(f"The model has its own threshold, {number(own, 3)}, and Reset goes back to it.")
        notes.append(
            in_callers_words(f"To act on another threshold, give {argument('threshold')} when you train or predict.")
        )
    thresholds = np.union1d(thresholds, [own])
    at_own = int(np.searchsorted(thresholds, own))
    reached = np.searchsorted(thresholds, values, side="right")
    # At the model's own threshold the counts are those of its predictions, however a probability was rounded.
    reached = np.where(predicted == 1, np.maximum(reached, at_own + 1), np.minimum(reached, at_own))
    cells = np.bincount(reached * 3 + measured.labels, measured.weights, 3 * len(thresholds) + 3).reshape(-1, 3)
    below, above = cells.cumsum(axis=0)[:-1], cells[::-1].cumsum(axis=0)[::-1][1:]
    quantity = "the score" if probabilities is None else "its probability"
    return ThresholdControl(quantity, notes, at_own, list(map(_outcomes, thresholds, below, above)))


def _round_quantiles(values: np.ndarray, digits: int) -> np.ndarray:
    return np.array([float(f"{value:.{digits}g}") for value in np.quantile(values, np.linspace(0, 1, 101))])


def _outcomes(threshold: float, below: np.ndarray, above: np.ndarray) -> dict[str, str]:
    """From the weight on each side of a threshold: of each class, and of labels that the model does not know."""
    (rejected, missed, unknown_below), (false_alarms, found, unknown_above) = below, above
    return {
        "threshold-value": number(threshold, 3),
        "true-positives": _amount(found),
        "false-negatives": _amount(missed),
        "false-positives": _amount(false_alarms),
        "true-negatives": _amount(rejected),
        "precision": _share(found, false_alarms + unknown_above),
        "recall": _share(found, missed),
        "threshold-accuracy": _share(found + rejected, missed + false_alarms + unknown_below + unknown_above),
    }


def _calibration_chart(measured: MeasuredRows) -> CalibrationChart | None:
    probabilities, classifier = measured.predictions.probabilities, measured.model.classifier
    if probabilities is None:
        return None
    hits, names = ~measured.wrong, ["probability of the prediction", "share right"]
    if len(classifier.classes) == 2:
        positive = shortened(measured.class_names[1], 24)
        hits, names = measured.labels == 1, [f"probability of {positive}", f"share that are {positive}"]
    edges = _bin_edges(measured.measures)
    bins = np.searchsorted(edges[1:-1], probabilities, side="right")
    notes = [
        "Probabilities that can be trusted lie on the diagonal. A larger dot has more rows; small ones stray by chance."
    ]
    if classifier.arguments["class_weight"] and not is_decided_on_held_out_rows(classifier):
        notes.append("The classes were given weights in training, which shifts the probabilities towards the heavier.")
    chart = CalibrationChart(names, [], [], notes)
    for at in np.unique(bins[measured.weights > 0]).tolist():
        inside = bins == at
        mean, share = (float(np.average(v[inside], weights=measured.weights[inside])) for v in (probabilities, hits))
        count, span = int(inside.sum()), " to ".join(f"{100 * edge:.3g}%" for edge in edges[at : at + 2])
        chart.points.append([round(mean, 4), round(share, 4), count])
        chart.rows.append([span, f"{count:,}", f"{mean:.1%}", percent(share)])
    return chart


def _bin_edges(measures: Measures) -> np.ndarray:
    """Tenths, and where a class is rare, finer bins at the end where most rows lie."""
    edges, fine = np.arange(_BINS + 1) / _BINS, np.array([0.005, 0.01, 0.02, 0.05])
    return edges if measures.rare_class is None else np.union1d(edges, fine if measures.rare_class else 1 - fine)
