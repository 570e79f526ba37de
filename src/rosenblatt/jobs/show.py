"""`show`: what a model has learnt, with its most important columns first."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.fitting.defaults import DualArguments, PrimalArguments
from rosenblatt.jobs.descriptions import how_it_stopped
from rosenblatt.jobs.results import Result
from rosenblatt.model.explaining.effects import ColumnCurve, curves, reaches, tendencies
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.model.explaining.weights import coef_of, contrasts, plans_of, weight_notes, without_residue
from rosenblatt.model.model import AnyModel, Model, as_model
from rosenblatt.wording import counted, figure, shortened, table

_BLOCKS = "▁▂▃▄▅▆▇█"
_CURVE_WIDTH = 24  # characters
_TENDENCY_WIDTH = 80
_MOST_CLASSES = 12  # More would make the table of weights too wide to read.
_FEATURES_OF_A_CLASS = 5


def show(model: AnyModel, *, top: int = 20) -> "Description":
    """What a model has learnt, as the command shows it: at most `top` columns and weights, and in `to_dict()` all.

    >>> import rosenblatt
    >>> show(rosenblatt.train("example:textbook", textbook=True).model).to_dict()["coef"]
    [[1.0, 1.0]]
    """
    if isinstance(top, bool) or not isinstance(top, Integral) or top < 1:
        raise InputError(f"{argument('top')} must be 1 or more, not {top!r}.")
    model = as_model(model)
    return Description(model, Ranking.of_model(model), model.planes_in_file_units(), top)


@dataclass(repr=False, eq=False)
class Description(Result):
    model: Model
    ranking: Ranking | None
    planes: tuple[np.ndarray, np.ndarray] | None  # the weights and the intercepts, in the file's units
    top: int

    @property
    def _classes(self) -> list[str]:
        return list(map(str, self.model.classes))

    def lines(self) -> list[str]:
        label, classes, ranking = self.model.schema.label, self._classes, self.ranking
        head = f'Classes of "{label}": {shortened(classes)}' if label else f"Classes: {shortened(classes)}"
        head += f"; a positive score means {classes[1]}" if len(classes) == 2 else "; the highest score wins"
        sections = [self._columns(ranking) if ranking else [], self._settings()]
        if ranking and self.planes:
            sections = [sections[0], self._curves(ranking), sections[1], self._weights(ranking, *self.planes)]
        return [head, *self._decision(), *(line for section in sections if section for line in ["", *section])]

    def _figures(self) -> dict[str, Any]:
        model, ranking, attributes = self.model, self.ranking, self.model.classifier.attributes
        settings = dict(sorted(model.classifier.arguments.items()))
        if isinstance(settings["class_weight"], dict):
            settings["class_weight"] = list(settings["class_weight"].items())
        figures: dict[str, Any] = {"classes": model.classes, "features": model.feature_names()}
        figures |= {"label": model.schema.label, "settings": settings}
        if ranking:
            figures |= {"importance": ranking.to_dict(), "importance_basis": ranking.basis}
        if ranking and self.planes:
            figures["coef"], figures["intercept"] = self.planes
            if found := curves(model, ranking.columns(len(ranking.names))):
                figures["curves"] = {each.column: {"values": each.values, "scores": each.scores} for each in found}
        figures |= model.threshold.figures() if model.threshold else {}
        return figures | {name: attributes[f"{name}_"] for name in ("alpha", "decision") if f"{name}_" in attributes}

    def _decision(self) -> list[str]:
        decision, threshold = self.model.classifier.attributes.get("decision_"), self.model.threshold
        why = "so that each class counts alike" if decision == "balanced" else f"chosen for {decision}"
        if threshold is None:
            return [f"The decision is moved {why}"] if decision else []
        name = self._classes[self.model.classes.index(threshold.label)]
        line = f"It predicts {name} where its probability is {threshold.probability:.3g} or more"
        return [f"{line}, {why}" if decision and not decision[0].isdigit() else line]

    def _columns(self, ranking: Ranking) -> list[str]:
        if ranking.basis == "weights" or ranking.count <= 1:  # The table of weights would say the same.
            return []
        columns = ranking.used_columns(self.top)
        sizes = ["-" if np.isnan(value) else f"{value:,.{_decimals(ranking)}f}" for value in ranking.values[columns]]
        rows = table([["column", "importance"], *zip((ranking.names[at] for at in columns), sizes, strict=True)])
        if self.planes:
            found = tendencies(self.model, columns, self._classes)
            texts = ["what speaks for which class", *(each.text(_TENDENCY_WIDTH) for each in found)]
            rows = [f"{row}  {text}".rstrip() for row, text in zip(rows, texts, strict=True)]
        return rows + ranking.notes() + self._cut(len(columns), ranking.count, "columns")

    def _curves(self, ranking: Ranking) -> list[str]:
        found = curves(self.model, ranking.columns(self.top))
        planes = self._classes[1:] if len(self._classes) == 2 else self._classes[:_MOST_CLASSES]
        rows = [
            [curve.column, name, _sketch(curve, plane), *_ranges(curve, plane)]
            for curve in found
            for plane, name in enumerate(planes)
        ]
        if not rows:
            return []
        head = ["curve", "towards", "shape", "values", "adds to the score"]
        return [*table([head, *rows], left=5), f"{argument('json', True)} gives the points of each curve."]

    def _settings(self) -> list[str]:
        classifier, encoding = self.model.classifier, self.model.encoding
        attributes, defaults = classifier.attributes, vars(DualArguments() if classifier.is_dual else PrimalArguments())
        changed = [
            f"{name}={value!r}" for name, value in sorted(classifier.arguments.items()) if value != defaults[name]
        ]
        lines = [f"{'DualPerceptron' if classifier.is_dual else 'Perceptron'}({', '.join(changed)})"]
        lines.append(f"Features: {attributes['n_features_in_']:,}")
        lines += [f"  {line}" for line in (encoding.describe() if encoding else [])]
        if attributes.get("n_iter_") and "stop_reason_" in attributes:
            lines.append(how_it_stopped(classifier))
        if classifier.is_dual:
            rows = counted(attributes["alpha_"].shape[-1], "row")
            lines.append(f"Support vectors: {len(attributes['support_']):,} of {rows}")
        return lines

    def _weights(self, ranking: Ranking, coef: np.ndarray, intercept: np.ndarray) -> list[str]:
        names, scaled = self.model.feature_names(), coef_of(self.model)
        if len(self._classes) > _MOST_CLASSES:
            return self._strongest_of_each_class(names)
        shown = ranking.features(self.top)
        if len(shown) == len(names):
            shown.sort()
        coef = coef * (without_residue(scaled) != 0)
        titles = [f"weight (+ for {self._classes[-1]})"] if len(coef) == 1 else self._classes
        rows = [[names[at], *map(figure, coef[:, at])] for at in shown]
        intercept = without_residue(intercept, min(1.0, np.abs(scaled).max(initial=0)))
        lines = table([["feature", *titles], *rows, ["(intercept)", *map(figure, intercept)]])
        lines += weight_notes(self.model)
        if len(shown) == self.top < len(names):
            which = "weightiest" if ranking.basis == "weights" else "most telling"
            lines.append(f"These are the {self.top} {which} of {len(names):,} features; {argument('top')} shows more.")
        return lines

    def _strongest_of_each_class(self, names: list[str]) -> list[str]:
        rows, reach = [], np.concatenate([reaches(plan) for plan in plans_of(self.model)] or [np.ones(len(names))])
        for name, weights in zip(self._classes[: self.top], contrasts(self.model).T, strict=False):
            strongest = np.argsort(-weights * reach, kind="stable")[:_FEATURES_OF_A_CLASS]
            rows.append([name, ", ".join(names[at] for at in strongest if weights[at] * reach[at] > 0)])
        lines = table([["class", "features that speak most for it"], *rows], left=2)
        return lines + self._cut(len(rows), len(self._classes), "classes")

    def _cut(self, shown: int, count: int, things: str) -> list[str]:
        if shown >= count:
            return []
        return [f"These are the first {shown:,} of {count:,} {things}; {argument('top')} shows more."]


def _decimals(ranking: Ranking) -> int:
    """Enough for three digits of the greatest importance."""
    return int(np.clip(2 - np.floor(np.log10(np.nan_to_num(ranking.values).max(initial=0) or 1)), 0, 12))


def _sketch(curve: ColumnCurve, plane: int) -> str:
    """The curve in characters, with its points evenly spaced, so that a few far values do not take all the room."""
    scores = curve.scores[plane]
    heights = np.interp(np.linspace(0, len(scores) - 1, _CURVE_WIDTH), np.arange(len(scores)), scores)
    levels = (heights - curve.scores.min()) / (np.ptp(curve.scores) or 1) * (len(_BLOCKS) - 1)
    return "".join(_BLOCKS[round(level)] for level in levels)


def _ranges(curve: ColumnCurve, plane: int) -> list[str]:
    low, high = (float(f"{score:.3g}") for score in (curve.scores[plane].min(), curve.scores[plane].max()))
    return [f"{curve.values[0]:.8g} to {curve.values[-1]:.8g}", f"{figure(low)} to {figure(high)}"]
