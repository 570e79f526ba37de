"""The numbers behind the charts of weights and of learning, for figures and the report alike.

`among` is a mask of the features that may be named.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rosenblatt.encoding.number import NumberPlan
from rosenblatt.errors import InputError
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.model.explaining.effects import Tendency, curves, tendencies
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.model.explaining.weights import coef_of, plans_of, weight_notes, without_residue
from rosenblatt.model.model import Model
from rosenblatt.plot.features import FeatureUnits
from rosenblatt.plot.words import agreement_name, class_names, number, row_number, shortened

MAX_WEIGHTS = 20
MAX_PLANES = 12
MAX_CURVES = 12
MAX_POINTS = 1_000


@dataclass
class ImportantColumns:
    """The most important columns of a table, with what each does to the score."""

    names: list[str]
    values: np.ndarray  # NaN where the importance is not known
    tendencies: list[Tendency]  # A kernel's are empty.
    notes: list[str]

    @classmethod
    def of(cls, ranking: Ranking, among: np.ndarray | None = None) -> "ImportantColumns":
        model, columns, notes = ranking.model, ranking.used_columns(MAX_WEIGHTS), ranking.notes()
        if among is not None and not plans_of(model):  # Each column is a feature.
            columns = ranking.features(MAX_WEIGHTS, among=among)
        if len(columns) < ranking.count:
            notes.append(f"{len(columns)} of the {ranking.count:,} columns are shown.")
        classes = [shortened(name, 24) for name in model.classes]
        found = tendencies(model, columns, classes, among) if model.is_linear else [Tendency([])] * len(columns)
        return cls([shortened(ranking.names[at]) for at in columns], ranking.values[columns], found, notes)


class DrawnCurve(NamedTuple):
    column: str
    values: np.ndarray  # in the file's units
    scores: np.ndarray  # a row for each plane
    has_tail: bool

    def axis(self) -> tuple[np.ndarray, list[tuple[float, str]]]:
        """Where the values are drawn. A long tail that spans powers of ten is on a log scale, which has these ticks."""
        values = self.values
        unit = 10 ** np.floor(np.log10(np.quantile(np.abs(values[values != 0]), 0.1)))
        powers = unit * 10.0 ** np.arange(np.log10(np.abs(values).max() / unit) + 1)
        ticks = [tick for tick in np.r_[-powers[::-1], 0, powers] if values[0] <= tick <= values[-1]]
        if not self.has_tail or np.count_nonzero(ticks) < 3:
            return values, []
        shown = ticks[:: 1 + (len(ticks) - 1) // 4]
        return np.arcsinh(values / unit), [(float(np.arcsinh(tick / unit)), number(tick)) for tick in shown]


def column_curves(ranking: Ranking) -> tuple[list[DrawnCurve], list[str]]:
    """The curves of the most important columns that have one, and what must be said of them."""
    model, classes = ranking.model, class_names(ranking.model)
    found = curves(model, ranking.columns(len(plans_of(model)))) if model.is_linear else []
    towards = f"Higher speaks for the class {classes[1]}." if len(classes) == 2 else "Each class has its own curve."
    notes = [f"A curve is what a column adds to the score. {towards}"]
    if len(found) > MAX_CURVES:
        notes.append(f"The first {MAX_CURVES} of {len(found):,} curves are shown.")
    tails = {plan.column for plan in plans_of(model) if isinstance(plan, NumberPlan) and plan.tail}
    drawn = [DrawnCurve(name, values, scores[:MAX_PLANES], name in tails) for name, values, scores in found]
    return drawn[:MAX_CURVES], notes + _cut(model)


@dataclass
class TopWeights:
    """The weights of the most telling features or, where there are none, the largest α·y by training row."""

    title: str
    quantity: str
    positions: np.ndarray
    names: list[str]
    values: np.ndarray  # a row for each name, and a column for each plane
    notes: list[str]

    @classmethod
    def of_features(cls, ranking: Ranking, units: FeatureUnits, among: np.ndarray | None = None) -> "TopWeights":
        model = ranking.model
        order, notes = np.array(ranking.features(MAX_WEIGHTS, MAX_PLANES, among), int), []
        if units.is_scaled:
            notes.append("These are the weights of the scaled features.")
        if ranking.basis != "weights" and ranking.count > 1:
            notes.append("Those of the columns that move the score most come first.")
        notes += weight_notes(model)
        if MAX_WEIGHTS == len(order) < units.width:
            which = "largest" if ranking.basis == "weights" else "most telling"
            notes.append(f"The {len(order)} {which} of {units.width:,} features are shown.")
        values = without_residue(coef_of(model)[:MAX_PLANES, order].T)
        return cls("Weights", "weight", order, list(map(units.name, order.tolist())), values, notes + _cut(model))

    @classmethod
    def of_rows(cls, model: Model, place: Callable[[int], str] = row_number) -> "TopWeights":
        fit = model.classifier.attributes
        values, rows = fit["_signed"][:MAX_PLANES], fit["support_"]
        notes = [
            "A vote has no one set of weights: this is α·y of its last voter."
            if fit["kept_"] == "vote"
            else "A kernel model has no weight for a feature, but one for each training row: α·y."
        ]
        if len(rows) > MAX_WEIGHTS:
            notes.append(f"The {MAX_WEIGHTS} largest of {len(rows):,} rows with α > 0 are shown.")
        order = np.argsort(-np.abs(values).max(axis=0), kind="stable")[:MAX_WEIGHTS]
        names = list(map(place, rows[order].tolist()))
        return cls("Rows that weigh most", "α·y", rows[order], names, values[:, order].T, notes + _cut(model))


def _cut(model: Model) -> list[str]:
    count = len(model.classes)
    return [f"The first {MAX_PLANES} of {count:,} classes are shown."] if count > MAX_PLANES else []


@dataclass
class LearningCurve:
    """The mistakes and the loss of each epoch, or in a long run their means over neighbouring epochs."""

    epochs: np.ndarray
    mistakes: np.ndarray
    loss: np.ndarray
    notes: list[str]

    @classmethod
    def of(cls, classifier: Classifier) -> "LearningCurve":
        fit = classifier.attributes
        if not (count := len(fit.get("mistakes_", ()))):
            raise InputError("The model holds no record of its epochs. Train it again to see its learning curve.")
        size, notes = -(-count // MAX_POINTS), [f"A mistake is a row that causes an update: {_rule(classifier)}."]
        if size > 1:
            notes.append(f"Each point is the mean of {size:,} epochs.")
        if len(classifier.classes) > 2 and classifier.arguments["multiclass"] == "ovr":
            notes.append("The mistakes of all the classes' planes are added up.")
        starts = np.arange(0, count, size)
        # loss_curve_ sums −y·score, which is below zero for a row that is on its side but within the margin.
        shortfall = (fit["loss_curve_"] + fit["margin_"] * np.asarray(fit["mistakes_"])).clip(0)
        series = np.array([np.arange(1, count + 1), fit["mistakes_"], shortfall], dtype=np.float64)
        epochs, mistakes, loss = np.add.reduceat(series, starts, axis=1) / np.diff(starts, append=count)
        return cls(epochs, mistakes, loss, notes)


def _rule(classifier: Classifier) -> str:
    if classifier.arguments["mistake"] == "prediction":
        return "its prediction is wrong"
    return f"{agreement_name(classifier)} ≤ {number(classifier.attributes['margin_'], 4)}"
