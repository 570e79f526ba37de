"""The columns and words that pushed each row's score most towards its prediction."""

import heapq
from collections.abc import Iterator
from operator import itemgetter

import numpy as np
from scipy import sparse

from rosenblatt.encoding.frames import Column, Table
from rosenblatt.encoding.plan import Plan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.model.explaining.contributions import (
    by_column,
    feature_terms,
    features_of,
    predicted_classes,
    row_blocks,
    typical_terms,
)
from rosenblatt.model.explaining.effects import is_punctuation
from rosenblatt.model.explaining.linear import Linear
from rosenblatt.model.pipelines import Model, parts, schema_of
from rosenblatt.reading.numerals import is_gap
from rosenblatt.wording import figure

MAX_VALUE_LENGTH = 40


def reasons(model: Model, X: Table, count: int, towards: np.ndarray | None = None) -> list[list[str]]:
    """For each row, up to `count` texts such as `Sex=female` or `review:awful`, the strongest first.

    What pushed the other way is no reason, so a row may have fewer. Punctuation comes last. `towards` holds a class
    number for each row, where the prediction is not the model's own, as with a threshold.
    """
    linear, (encoder, _) = Linear.of(model), parts(model)
    features = features_of(model, X)
    classes = predicted_classes(linear, features) if towards is None else np.asarray(towards, np.intp)
    planes, signs = (classes, np.ones(len(classes))) if len(linear.coef) > 1 else (0 * classes, 2.0 * classes - 1)
    if encoder is not None and linear.plans:
        return list(_from_table(linear, features, encoder.columns(X), planes, signs, count))
    names = schema_of(model).feature_names()
    scale = encoder.units()[1] if encoder else np.ones(len(names))
    found = []
    for rows in row_blocks(features, 0):
        values = sparse.csr_matrix(features[rows], copy=True)
        values.sum_duplicates()
        terms = feature_terms(linear, values, planes[rows])
        for sign, start, end in zip(signs[rows], terms.indptr, terms.indptr[1:], strict=False):
            entries = start + _strongest(sign * terms.data[start:end], count)
            cells = zip(values.indices[entries], values.data[entries], strict=True)
            found.append([_named(names[at], value * scale[at]) for at, value in cells])
    return found


def _from_table(
    linear: Linear,
    features: Matrix,
    columns: list[tuple[Plan, Column]],
    planes: np.ndarray,
    signs: np.ndarray,
    count: int,
) -> Iterator[list[str]]:
    cells, spans = {plan.column: column.cells for plan, column in columns}, linear.spans()
    texts = {at: (plan, span) for at, (plan, span) in enumerate(spans) if isinstance(plan, TextPlan)}
    typical, names = typical_terms(linear), [plan.column for plan in linear.plans]
    for rows in row_blocks(features, len(spans)):
        terms = feature_terms(linear, features[rows], planes[rows])
        pushes = (by_column(linear, terms).toarray() - typical[planes[rows]]) * signs[rows, None]
        pushes[:, list(texts)] = 0
        words = {
            plan.column: plan.word_effects(cells[plan.column][rows], terms[:, span]) for plan, span in texts.values()
        }
        for within, push in enumerate(pushes):
            row = rows.start + within
            found = [(push[at], _named(names[at], cells[names[at]][row])) for at in _strongest(push, count)]
            for name, effects in words.items():
                prefix, sign = f"{name}:" * (len(columns) > 1), signs[row]
                found += [
                    (0.0 if is_punctuation(word) else sign * term, prefix + word)
                    for word, term in effects[within].items()
                    if sign * term > 0
                ]
            yield [text for _, text in heapq.nlargest(count, found, key=itemgetter(0))]


def _strongest(pushes: np.ndarray, count: int) -> np.ndarray:
    order = np.argsort(-pushes, kind="stable")[:count]
    return order[pushes[order] > 0]


def _named(column: str, cell: object) -> str:
    if is_gap(cell):
        return f"{column}=(missing)"
    value = f"{cell + 0.0:.0f}" if isinstance(cell, float) and 1e5 <= abs(cell) < 1e15 else cell
    value = figure(value) if isinstance(value, float) else str(value).strip()
    return f"{column}={value if len(value) <= MAX_VALUE_LENGTH else value[: MAX_VALUE_LENGTH - 3] + '...'}"
