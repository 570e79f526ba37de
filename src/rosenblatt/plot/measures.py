"""The numbers behind the charts of weights and of learning, for figures and the report alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.fitted import signed_alpha
from rosenblatt.model.explaining.effects import ColumnCurve, Tendency, curves, tendencies
from rosenblatt.model.explaining.linear import without_residue
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.plot.examples import Fitted
from rosenblatt.plot.words import number, row_number, shortened

MAX_WEIGHTS = 20
MAX_PLANES = 12
MAX_CURVES = 12
MAX_POINTS = 1_000


@dataclass
class Columns:
    """The most important columns of a table, with what each does to the score."""

    names: list[str]
    values: np.ndarray  # NaN where the importance is not known
    tendencies: list[Tendency]
    notes: list[str]

    @classmethod
    def of(cls, model: Fitted, ranking: Ranking) -> "Columns":
        columns, notes = ranking.used_columns(MAX_WEIGHTS), ranking.notes()
        if len(columns) < ranking.count:
            notes.append(f"The first {len(columns)} of {ranking.count:,} columns are shown.")
        found = tendencies(ranking.linear, columns, [shortened(name, 24) for name in model.classes])
        names = [shortened(ranking.names[at]) for at in columns]
        return cls(names, ranking.values[columns], found, notes)


def column_curves(model: Fitted, ranking: Ranking) -> tuple[list[ColumnCurve], list[str]]:
    """The curves of the most important columns that have knots, and what must be said of them."""
    found = curves(ranking.linear, ranking.columns(len(model.plans)))
    towards = (
        f"Higher speaks for the class {model.classes[1]}."
        if len(model.classes) == 2
        else "Each class has its own curve."
    )
    notes = [f"A curve is what a column adds to the score, and bends at its knots. {towards}"]
    if len(found) > MAX_CURVES:
        notes.append(f"The first {MAX_CURVES} of {len(found):,} curves are shown.")
    if len(model.classes) > MAX_PLANES:
        notes.append(f"The first {MAX_PLANES} of {len(model.classes):,} classes are shown.")
    return [curve._replace(scores=curve.scores[:MAX_PLANES]) for curve in found[:MAX_CURVES]], notes


@dataclass
class Weights:
    """The weights of the most telling features or, where there are none, the largest α·y by training row."""

    title: str
    quantity: str
    positions: np.ndarray
    names: list[str]
    values: np.ndarray  # a row for each name, and a column for each plane
    notes: list[str]

    @classmethod
    def of_features(cls, model: Fitted, ranking: Ranking) -> "Weights":
        shown = ranking.linear._replace(coef=ranking.linear.coef[:MAX_PLANES])
        order, notes = np.array(replace(ranking, linear=shown).features(MAX_WEIGHTS), int), []
        if model.is_scaled:
            notes.append("These are the weights of the scaled features.")
        if ranking.basis != "weights" and ranking.count > 1:
            notes.append("Those of the columns that move the score most come first.")
        notes += ranking.linear.weight_notes()
        if MAX_WEIGHTS == len(order) < model.width:
            which = "largest" if ranking.basis == "weights" else "most telling"
            notes.append(f"The {len(order)} {which} of {model.width:,} features are shown.")
        values = without_residue(shown.coef[:, order].T)
        return cls("Weights", "weight", order, list(map(model.name, order.tolist())), values, notes + _cut(model))

    @classmethod
    def of_rows(cls, model: Fitted, place: Callable[[int], str] = row_number) -> "Weights":
        perceptron = model.perceptron
        assert isinstance(perceptron, DualPerceptron)
        values, rows = signed_alpha(perceptron)[:MAX_PLANES], perceptron.support_
        notes = [
            "A vote has no one set of weights: this is α·y of its last voter."
            if perceptron.kept_ == "vote"
            else "A kernel model has no weight for a feature, but one for each training row: α·y."
        ]
        if len(rows) > MAX_WEIGHTS:
            notes.append(f"The {MAX_WEIGHTS} largest of {len(rows):,} rows with α > 0 are shown.")
        order = np.argsort(-np.abs(values).max(axis=0), kind="stable")[:MAX_WEIGHTS]
        names = list(map(place, rows[order].tolist()))
        return cls("Rows that weigh most", "α·y", rows[order], names, values[:, order].T, notes + _cut(model))


def _cut(model: Fitted) -> list[str]:
    return [f"The first {MAX_PLANES} of {len(model.classes):,} classes are shown."] * (len(model.classes) > MAX_PLANES)


@dataclass
class LearningCurve:
    """The mistakes and the loss of each epoch, or in a long run their means over neighbouring epochs."""

    epochs: np.ndarray
    mistakes: np.ndarray
    loss: np.ndarray
    notes: list[str]

    @classmethod
    def of(cls, model: Fitted) -> "LearningCurve":
        perceptron, notes = model.perceptron, []
        if not len(getattr(perceptron, "mistakes_", ())):
            raise InputError("The model holds no record of its epochs. Train it again to see its learning curve.")
        count = len(perceptron.mistakes_)
        size = -(-count // MAX_POINTS)
        if size > 1:
            notes.append(f"Each point is the mean of {size:,} epochs.")
        if len(model.classes) > 2 and perceptron.multiclass == "ovr":
            notes.append("The mistakes of all the classes' planes are added up.")
        notes.insert(0, f"A mistake is a row that causes an update: {mistake_rule(model)}.")
        starts = np.arange(0, count, size)
        # loss_curve_ sums −y·score, which is below zero for a row that is on its side but within the margin.
        shortfall = (perceptron.loss_curve_ + perceptron.margin_ * np.asarray(perceptron.mistakes_)).clip(0)
        series = np.array([np.arange(1, count + 1), perceptron.mistakes_, shortfall], dtype=np.float64)
        epochs, mistakes, loss = np.add.reduceat(series, starts, axis=1) / np.diff(starts, append=count)
        return cls(epochs, mistakes, loss, notes)


def mistake_rule(model: Fitted) -> str:
    if model.perceptron.mistake == "prediction":
        return "its prediction is wrong"
    return f"{agreement_name(model)} ≤ {number(model.perceptron.margin_, 4)}"


def agreement_name(model: Fitted) -> str:
    """What the rule holds against the margin."""
    return (
        "lead over the best rival" if len(model.classes) > 2 and model.perceptron.multiclass == "joint" else "y·score"
    )
