"""`show`: what a model has learnt, with its most important columns first."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.jobs.evaluate import as_model
from rosenblatt.jobs.files import Location
from rosenblatt.jobs.results import Result
from rosenblatt.jobs.train import summary
from rosenblatt.model.explaining.effects import ColumnCurve, curves, reaches, tendencies
from rosenblatt.model.explaining.linear import Linear, is_linear, without_residue
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.model.pipelines import Model, feature_names, parts, planes_in_file_units, schema_of
from rosenblatt.wording import counted, figure, shortened, table

_BLOCKS = "▁▂▃▄▅▆▇█"
_CURVE_WIDTH = 24  # characters
_TENDENCY_WIDTH = 80
_MOST_CLASSES = 12  # More would make the table of weights too wide to read.
_FEATURES_OF_A_CLASS = 5


def show(model: Model | Location, top: int = 20) -> "Description":
    if top < 1:
        raise InputError(f"{argument('top')} must be 1 or more, not {top}.")
    return Description(as_model(model), top)


@dataclass(repr=False)
class Description(Result):
    model: Model
    top: int

    @cached_property
    def _ranking(self) -> Ranking | None:
        if not is_linear(self.model):
            return None
        measured = getattr(parts(self.model)[1], "importance_", None)
        return Ranking.of(Linear.of(self.model), schema_of(self.model).feature_names(), measured)

    @cached_property
    def _classes(self) -> list[str]:
        return list(map(str, parts(self.model)[1].classes_))

    def lines(self) -> list[str]:
        label, classes = schema_of(self.model).label, self._classes
        head = f'Classes of "{label}": {shortened(classes)}' if label else f"Classes: {shortened(classes)}"
        head += f"; a positive score means {classes[1]}" if len(classes) == 2 else "; the highest score wins"
        ranking = self._ranking
        sections = [self._settings()]
        if ranking is not None:
            sections = [self._columns(ranking), self._curves(ranking), *sections, self._weights(ranking)]
        return [head, *(line for section in sections if section for line in ["", *section])]

    def _figures(self) -> dict[str, object]:
        estimator = parts(self.model)[1]
        settings = estimator.get_params()
        if isinstance(settings["class_weight"], dict):
            settings["class_weight"] = list(settings["class_weight"].items())
        figures = {
            "classes": estimator.classes_,
            "features": feature_names(self.model),
            "label": schema_of(self.model).label,
            "settings": settings,
        }
        if (ranking := self._ranking) and (planes := planes_in_file_units(self.model)):
            figures |= {"importance": ranking.to_dict(), "importance_basis": ranking.basis}
            figures |= {"coef": planes[0], "intercept": planes[1]}
            if found := curves(ranking.linear, ranking.columns(len(ranking.names))):
                figures["curves"] = {each.column: {"values": each.values, "scores": each.scores} for each in found}
        return figures | ({"alpha": estimator.alpha_} if hasattr(estimator, "alpha_") else {})

    def _columns(self, ranking: Ranking) -> list[str]:
        if ranking.basis == "weights" or ranking.count == 1:  # The table of weights would say the same.
            return []
        columns = ranking.used_columns(self.top)
        sizes = ["-" if np.isnan(value) else f"{value:,.{_decimals(ranking)}f}" for value in ranking.values[columns]]
        rows = table([["column", "importance"], *zip((ranking.names[at] for at in columns), sizes, strict=True)])
        found = tendencies(ranking.linear, columns, self._classes)
        texts = ["what speaks for which class", *(each.text(_TENDENCY_WIDTH) for each in found)]
        lines = [f"{row}  {text}".rstrip() for row, text in zip(rows, texts, strict=True)]
        return lines + ranking.notes() + self._cut(len(columns), ranking.count, "columns")

    def _curves(self, ranking: Ranking) -> list[str]:
        found = curves(ranking.linear, ranking.columns(self.top))
        planes = self._classes[1:] if len(self._classes) == 2 else self._classes[:_MOST_CLASSES]
        rows = [
            [curve.column, name, _sketch(curve, plane), *_ranges(curve, plane)]
            for curve in found
            for plane, name in enumerate(planes)
        ]
        if not rows:
            return []
        head = ["curve", "towards", "from knot to knot", "values", "adds to the score"]
        return [*table([head, *rows], left=5), f"{argument('json', True)} gives the points of each curve."]

    def _settings(self) -> list[str]:
        encoder, estimator = parts(self.model)
        defaults = type(estimator)().get_params()
        changed = [f"{name}={value!r}" for name, value in estimator.get_params().items() if value != defaults[name]]
        lines = [f"{type(estimator).__name__}({', '.join(changed)})", f"Features: {estimator.n_features_in_:,}"]
        lines += [f"  {line}" for line in (encoder.describe() if encoder else [])]
        if getattr(estimator, "n_iter_", 0):
            lines.append(summary.how_it_stopped(estimator))
        if hasattr(estimator, "support_"):
            lines.append(
                f"Support vectors: {len(estimator.support_):,} of {counted(estimator.alpha_.shape[-1], 'row')}"
            )
        return lines

    def _weights(self, ranking: Ranking) -> list[str]:
        names, planes = feature_names(self.model), planes_in_file_units(self.model)
        assert planes is not None
        if len(self._classes) > _MOST_CLASSES:
            return self._strongest_of_each_class(ranking.linear, names)
        shown = ranking.features(self.top)
        if len(shown) == len(names):
            shown.sort()
        coef, intercept = planes[0] * (without_residue(ranking.linear.coef) != 0), planes[1]
        titles = [f"weight (+ for {self._classes[1]})"] if len(coef) == 1 else self._classes
        rows = [[names[at], *map(figure, coef[:, at])] for at in shown]
        intercept = without_residue(intercept, min(1.0, np.abs(ranking.linear.coef).max()))
        lines = table([["feature", *titles], *rows, ["(intercept)", *map(figure, intercept)]])
        lines += ranking.linear.weight_notes()
        if len(shown) == self.top < len(names):
            which = "weightiest" if ranking.basis == "weights" else "most telling"
            lines.append(f"These are the {self.top} {which} of {len(names):,} features; {argument('top')} shows more.")
        return lines

    def _strongest_of_each_class(self, linear: Linear, names: list[str]) -> list[str]:
        rows, reach = [], np.concatenate([reaches(plan) for plan in linear.plans] or [np.ones(len(names))])
        for name, weights in zip(self._classes[: self.top], linear.contrasts().T, strict=False):
            strongest = np.argsort(-weights * reach, kind="stable")[:_FEATURES_OF_A_CLASS]
            rows.append([name, ", ".join(names[at] for at in strongest if weights[at] * reach[at] > 0)])
        lines = table([["class", "features that speak most for it"], *rows], left=2)
        return lines + self._cut(len(rows), len(self._classes), "classes")

    def _cut(self, shown: int, count: int, things: str) -> list[str]:
        return [f"These are the first {shown:,} of {count:,} {things}; {argument('top')} shows more."] * (shown < count)


def _decimals(ranking: Ranking) -> int:
    """Enough for three digits of the greatest importance."""
    return int(np.clip(2 - np.floor(np.log10(np.nan_to_num(ranking.values).max() or 1)), 0, 12))


def _sketch(curve: ColumnCurve, plane: int) -> str:
    """The curve in characters, with the knots evenly spaced so that each character stands for about as many rows."""
    scores = curve.scores[plane]
    heights = np.interp(np.linspace(0, len(scores) - 1, _CURVE_WIDTH), np.arange(len(scores)), scores)
    levels = (heights - curve.scores.min()) / (np.ptp(curve.scores) or 1) * (len(_BLOCKS) - 1)
    return "".join(_BLOCKS[round(level)] for level in levels)


def _ranges(curve: ColumnCurve, plane: int) -> list[str]:
    low, high = (float(f"{score:.3g}") for score in (curve.scores[plane].min(), curve.scores[plane].max()))
    return [f"{curve.values[0]:.8g} to {curve.values[-1]:.8g}", f"{figure(low)} to {figure(high)}"]
