"""The report's tables of what the model has learnt."""

from collections.abc import Callable

import numpy as np

from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.fitted import kernel_of
from rosenblatt.model.explaining.linear import without_residue
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.pages.report.markup import Html, Json, joined, notes, table, tag, tinted
from rosenblatt.plot.examples import Examples, Fitted
from rosenblatt.plot.measures import Columns, Weights, column_curves
from rosenblatt.plot.palette import FAINT, NEGATIVE, POSITIVE, colour
from rosenblatt.plot.views import MAX_NUMBERED
from rosenblatt.plot.words import number, shortened


def columns_section(model: Fitted, ranking: Ranking | None) -> tuple[Json, Html]:
    """The data of the columns' curves, and the columns by importance."""
    if ranking is None:
        return [], Html()
    curves, sentences = column_curves(model, ranking)
    parts = []
    if ranking.count > 1:
        ranked = Columns.of(model, ranking)
        reach = ranked.values.max() or 1.0
        rows = [
            [name, joined([_meter(value / reach), number(value, 3)]), shortened(tendency.text(120), 120)]
            for name, value, tendency in zip(ranked.names, ranked.values, ranked.tendencies, strict=True)
        ]
        parts += [
            table(["column", "importance", "what speaks for which class"], rows, "importance"),
            notes(ranked.notes),
        ]
    if curves:
        parts += [tag("h3", "Curves"), tag("div", id="curves"), notes(sentences)]
    if curves and len(model.classes) > 2:
        names = model.classes[: len(curves[0].scores)]
        keys = (tag("li", tag("span", class_="key", style=f"background: {colour(k)}"), n) for k, n in enumerate(names))
        parts.insert(-1, tag("ul", *keys, class_="legend"))
    data = [{"name": shortened(c.column), "values": c.values.tolist(), "scores": c.scores.tolist()} for c in curves]
    return data, tag("section", tag("h2", "What moves the score"), *parts, id="columns") if parts else Html()


def weights_section(model: Fitted, ranking: Ranking | None, place: Callable[[int], str]) -> Html:
    weights = Weights.of_features(model, ranking) if ranking else Weights.of_rows(model, place)
    values, reach, rate = weights.values, np.abs(weights.values).max(initial=0) or 1.0, model.perceptron.eta0
    intercept = without_residue(np.asarray(model.perceptron.intercept_, float).reshape(-1)[: values.shape[1]], rate)
    first = "training row" if model.coef is None else "feature"
    if len(model.classes) > 2:
        head = [first, *(shortened(name, 24) for name in model.classes[: values.shape[1]])]
        rows = [
            [name, *(tinted(number(v, 4), POSITIVE if v > 0 else NEGATIVE, abs(v) / reach) for v in line)]
            for name, line in zip(weights.names, values, strict=True)
        ]
        rows.append(["intercept b", *(number(value, 4) for value in intercept)])
        meaning = f"A positive {weights.quantity} raises the score of its class."
        return joined([table(head, rows, "weights"), notes([meaning, *weights.notes])])
    head = [first, weights.quantity, ""]
    rows = [[name, number(v), _bar(v / reach)] for name, v in zip(weights.names, values[:, 0], strict=True)]
    rows.append(["intercept b", number(intercept[0]), ""])
    if model.is_scaled and model.coef is not None:
        shift = (model.coef[0] / model.scale) @ model.offset
        own = [*values[:, 0] / model.scale[weights.positions], *without_residue(intercept - shift, abs(shift))]
        head.append("in the data's units")
        rows = [[*row, number(value)] for row, value in zip(rows, own, strict=True)]
    meaning = f"Positive values count towards {model.classes[1]}, and negative towards {model.classes[0]}."
    return joined([table(head, rows, "weights"), notes([meaning, *weights.notes])])


def gram_section(examples: Examples) -> Html:
    """The Gram matrix of a small problem in dual form, and else nothing."""
    perceptron, features = examples.model.perceptron, examples.features
    if not isinstance(perceptron, DualPerceptron) or len(examples) > MAX_NUMBERED:
        return Html()
    kernel = kernel_of(perceptron)
    gram = without_residue(kernel.matrix(features, kernel.references(features, np.arange(len(examples)))))
    numbers = [str(row + 1) for row in range(len(examples))]
    rows = [[f"i = {name}", *(number(value, 4) for value in line)] for name, line in zip(numbers, gram, strict=True)]
    product = "xᵢ·xⱼ" if examples.model.kernel == "linear" else "K(xᵢ, xⱼ)"
    return joined([tag("h4", f"The Gram matrix, {product}"), table(["j =", *numbers], rows, "gram")])


def _meter(share: float) -> Html:
    return tag("span", tag("span", style=f"width: {100 * share:.1f}%; background: {FAINT}"), class_="meter")


def _bar(share: float) -> Html:
    fill, left = (POSITIVE, 50) if share > 0 else (NEGATIVE, 50 + 50 * share)
    style = f"margin-left: {left:.1f}%; width: {50 * abs(share):.1f}%; background: {fill}"
    return tag("td", tag("div", style=style), class_="bar")
