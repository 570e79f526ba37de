"""The report's tables of what the model has learnt."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rosenblatt.model.explaining.importance import measured_ranking
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.model.explaining.shuffling import shuffled_importance
from rosenblatt.model.explaining.weights import coef_of, intercept_of, without_residue
from rosenblatt.pages.report.disclosure import Disclosure
from rosenblatt.pages.report.names import RowNamer
from rosenblatt.plot.learnt import DrawnCurve, ImportantColumns, TopWeights, column_curves
from rosenblatt.plot.rows import LabelledRows
from rosenblatt.plot.views import MAX_NUMBERED
from rosenblatt.plot.words import number, shortened
from rosenblatt.wording import counted


class RankedColumn(NamedTuple):
    name: str
    importance: str
    share: float  # of the greatest importance
    tendency: str


class ColumnsSection(NamedTuple):
    ranked: list[RankedColumn]
    notes: list[str]
    curves: list[DrawnCurve]
    curve_notes: list[str]


class WeightsRow(NamedTuple):
    name: str
    texts: list[str]
    shares: list[float]  # of the largest size in the table, for each plane


class WeightsTable(NamedTuple):
    head: list[str]
    rows: list[WeightsRow]
    notes: list[str]


class GramTable(NamedTuple):
    product: str
    head: list[str]
    rows: list[list[str]]


def ranking_of(examples: LabelledRows) -> Ranking | None:
    """The columns by importance. Where the model holds no measure of that, it is measured on the given rows."""
    model, stored = examples.model, Ranking.of_model(examples.model)
    if stored and stored.basis not in ("estimate", "weights"):
        return stored
    if model.is_linear:
        return measured_ranking(model, [examples.features])
    measured = shuffled_importance(model, examples.features, examples.labels, examples.weights)
    found = Ranking.of_model(model.with_attributes(importance_=measured, importance_basis_="shuffling"))
    return found and replace(found, basis="shuffling given rows")


def columns_section(ranking: Ranking | None, disclosure: Disclosure) -> ColumnsSection:
    if ranking is None:
        return ColumnsSection([], [], [], [])
    curves, curve_notes = column_curves(ranking)
    if not disclosure.shows_rows:
        curves = [curve._replace(values=_rounded(curve.values)) for curve in curves]
    found = ImportantColumns.of(ranking, disclosure.nameable)
    reach = np.nan_to_num(found.values).max(initial=0) or 1.0
    ranked = [
        RankedColumn(name, number(value, 3), value / reach, shortened(tendency.text(120), 120))
        for name, value, tendency in zip(found.names, np.nan_to_num(found.values), found.tendencies, strict=True)
    ]
    return ColumnsSection(ranked if ranking.count > 1 else [], found.notes, curves, curve_notes)


def _rounded(values: np.ndarray) -> np.ndarray:
    """Knots are cells, and the ends are those of single rows. A chart needs them only to a part of their distance."""
    distances = np.diff(values)
    step = 10 ** np.floor(np.log10(np.minimum(np.r_[distances, np.inf], np.r_[np.inf, distances]) / 5))
    return np.array([float(f"{value:.12g}") for value in np.round(values / step) * step])


def weights_table(ranking: Ranking | None, disclosure: Disclosure, place: RowNamer) -> WeightsTable:
    examples = disclosure.safe_examples
    model, units, classes = examples.model, examples.units, examples.class_names
    if ranking and model.is_linear:
        first, found = "feature", TopWeights.of_features(ranking, units, disclosure.nameable)
    elif disclosure.shows_rows:
        first, found = "training row", TopWeights.of_rows(model, place)
    else:
        count = counted(len(model.classifier.attributes["support_"]), "training row")
        return WeightsTable([], [], [f"This model has no weight for a feature. It rests on {count}, each with its α."])
    values, reach = found.values, np.abs(found.values).max(initial=0) or 1.0
    intercept = without_residue(intercept_of(model)[: values.shape[1]], model.classifier.arguments["eta0"])
    digits = 4 if len(classes) > 2 else 5
    rows = [
        WeightsRow(name, [number(value, digits) for value in line], (line / reach).tolist())
        for name, line in zip(found.names, values, strict=True)
    ]
    rows.append(WeightsRow("intercept b", [number(value, digits) for value in intercept], [0.0] * len(intercept)))
    if len(classes) > 2:
        head = [first, *(shortened(name, 24) for name in classes[: values.shape[1]])]
        return WeightsTable(head, rows, [f"A positive {found.quantity} raises the score of its class.", *found.notes])
    head = [first, found.quantity, ""]
    if units.is_scaled and model.is_linear:
        head.append("in the data's units")
        shift = (coef_of(model)[0] / units.scale) @ units.offset
        own = [*values[:, 0] / units.scale[found.positions], *without_residue(intercept - shift, abs(shift))]
        for row, value in zip(rows, own, strict=True):
            row.texts.append(number(value))
    meaning = f"Positive values count towards {classes[1]}, and negative towards {classes[0]}."
    return WeightsTable(head, rows, [meaning, *found.notes])


def gram_table(examples: LabelledRows) -> GramTable | None:
    """That of a small problem in dual form."""
    if examples.kernel is None or len(examples) > MAX_NUMBERED:
        return None
    kernel, features = examples.model.classifier.attributes["_kernel"], examples.features
    gram = without_residue(kernel.matrix(features, kernel.references(features, np.arange(len(examples)))))
    numbers = [str(row + 1) for row in range(len(examples))]
    rows = [[f"i = {name}", *(number(value, 4) for value in line)] for name, line in zip(numbers, gram, strict=True)]
    return GramTable("xᵢ·xⱼ" if examples.kernel == "linear" else "K(xᵢ, xⱼ)", ["j =", *numbers], rows)
