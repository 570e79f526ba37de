"""The columns and words that pushed each row's score most towards its prediction."""

import heapq
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rosenblatt.encoding.frames import Column, Table
from rosenblatt.encoding.pair import PairPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.matrix_checks import Matrix
from rosenblatt.model.explaining.effects import is_punctuation
from rosenblatt.model.explaining.terms import (
    by_column,
    feature_terms,
    planes_for,
    predicted_classes,
    row_blocks,
    typical_terms,
)
from rosenblatt.model.explaining.weights import coef_of, spans
from rosenblatt.model.model import Model
from rosenblatt.reading.numerals import is_gap
from rosenblatt.wording import figure

MAX_VALUE_LENGTH = 40


class Reason(NamedTuple):
    column: str  # Empty for a word, if the model has no other column.
    value: str  # the row's cell, or a word of it
    is_word: bool = False

    def __str__(self) -> str:
        if self.is_word:
            return f"{self.column}:{self.value}" if self.column else self.value
        return f"{self.column}={self.value}"


def strongest_reasons(model: Model, X: Table, count: int, towards: np.ndarray | None = None) -> list[list[Reason]]:
    """Up to `count` for each row, the strongest first.

    What pushed the other way is no reason, so a row may have fewer. Punctuation comes last. `towards` holds a class
    number for each row, where the prediction is not the model's own, as with a threshold.
    """
    is_two_sided, features = len(coef_of(model)) == 1, model.features(X, quiet=True)
    classes = predicted_classes(model, features) if towards is None else np.asarray(towards, np.intp)
    planes, signs = planes_for(model, classes), 2.0 * classes - 1 if is_two_sided else np.ones(len(classes))
    if model.encoding and model.encoding.plans:
        return list(_from_table(model, features, model.encoding.columns(X), planes, signs, count))
    names = model.schema.feature_names()
    scale = model.encoding.units()[1] if model.encoding else np.ones(len(names))
    found = []
    for rows in row_blocks(features, 0):
        values = sparse.csr_matrix(features[rows], copy=True)
        values.sum_duplicates()
        terms = feature_terms(model, values, planes[rows])
        for sign, start, end in zip(signs[rows], terms.indptr, terms.indptr[1:], strict=False):
            entries = start + _strongest(sign * terms.data[start:end], count)
            cells = zip(values.indices[entries], values.data[entries], strict=True)
            found.append([Reason(names[at], _shown(value * scale[at])) for at, value in cells])
    return found


def _from_table(
    model: Model,
    features: Matrix,
    columns: list[tuple[Plan, Column]],
    planes: np.ndarray,
    signs: np.ndarray,
    count: int,
) -> Iterator[list[Reason]]:
    by_name, places = {plan.column: (plan, column) for plan, column in columns}, spans(model)
    texts = {at: (plan, span) for at, (plan, span) in enumerate(places) if isinstance(plan, TextPlan) and plan.width}
    typical, names = typical_terms(model), [plan.column for plan, _ in places]
    for rows in row_blocks(features, len(places)):
        terms = feature_terms(model, features[rows], planes[rows])
        pushes = (by_column(model, terms).toarray() - typical[planes[rows]]) * signs[rows, None]
        for at, (plan, span) in texts.items():  # Words have their own reasons. What is left is the mark for none.
            mark = terms[:, span.start + len(plan.values) : span.stop]
            pushes[:, at] = np.asarray(mark.sum(axis=1)).ravel() * signs[rows]
        words = {
            plan.column: plan.word_effects(by_name[plan.column][1].cells[rows], terms[:, span])
            for plan, span in texts.values()
        }
        for within, push in enumerate(pushes):
            row = rows.start + within
            found = [(push[at], Reason(names[at], _cell(*by_name[names[at]], row))) for at in _strongest(push, count)]
            for name, effects in words.items():
                column, sign = name if len(columns) > 1 else "", signs[row]
                found += [
                    (0.0 if is_punctuation(word) else sign * term, Reason(column, word, is_word=True))
                    for word, term in effects[within].items()
                    if sign * term > 0
                ]
            yield [reason for _, reason in heapq.nlargest(count, found, key=itemgetter(0))]


def _strongest(pushes: np.ndarray, count: int) -> np.ndarray:
    order = np.argsort(-pushes, kind="stable")[:count]
    return order[pushes[order] > 0]


def _cell(plan: Plan, column: Column, row: int) -> str:
    if isinstance(plan, TextPlan):
        return "(no known word)"
    if isinstance(plan, PairPlan):
        return " × ".join(_shown(part.cells[row]) for part in column.parts)
    return _shown(column.cells[row])


def _shown(cell: object) -> str:
    if is_gap(cell):
        return "(missing)"
    value = f"{cell + 0.0:.0f}" if isinstance(cell, float) and 1e5 <= abs(cell) < 1e15 else cell
    text = figure(value) if isinstance(value, float) else str(value).strip()
    return text if len(text) <= MAX_VALUE_LENGTH else text[: MAX_VALUE_LENGTH - 3] + "..."
