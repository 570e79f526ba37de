"""The rows that a model was surest of and got wrong, with what led it astray."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt.encoding.frames import Table
from rosenblatt.errors import argument, in_callers_words, without_notices
from rosenblatt.matrix_checks import Matrix
from rosenblatt.model.explaining.reasons import Reason, strongest_reasons
from rosenblatt.pages.report.accuracy import MeasuredRows
from rosenblatt.pages.report.disclosure import Disclosure
from rosenblatt.plot.words import number
from rosenblatt.wording import counted

MAX_ERRORS = 10
REASONS = 3
WORDS = 5  # reasons, where words are among them
_CANDIDATES = 30


class ErrorRow(NamedTuple):
    cells: list[str]
    reasons: list[str] | None


class ErrorsTable(NamedTuple):
    title: str
    head: list[str]
    rows: list[ErrorRow]
    notes: list[str]


def surest_errors(measured: MeasuredRows, disclosure: Disclosure) -> ErrorsTable | None:
    (predicted, scores, probabilities), names = measured.predictions, measured.class_names
    wrong, has_two = np.flatnonzero(measured.wrong & (measured.weights > 0)), len(measured.model.classes) == 2
    if not len(wrong):
        return None
    chosen = wrong[np.argsort(-np.abs(scores[wrong]), kind="stable")]
    if probabilities is not None:
        probabilities = np.where(has_two & (predicted == 0), 1 - probabilities, probabilities)
        chosen = chosen[np.argsort(-probabilities[chosen], kind="stable")]
    chosen = chosen[:MAX_ERRORS]

    head = ["row" if disclosure.shows_rows else "error", "true", "predicted", "score" if has_two else "lead"]
    places = [measured.place(at) if disclosure.shows_rows else f"#{rank}" for rank, at in enumerate(chosen.tolist(), 1)]
    cells = [
        [place, names[measured.labels[at]], names[predicted[at]], number(scores[at], 3)]
        for place, at in zip(places, chosen, strict=True)
    ]
    notes = [f"The {len(chosen)} surest of {len(wrong):,} errors."] if len(wrong) > len(chosen) else []
    notes.append("An error is a row whose prediction is wrong.")
    notes.append(f"A positive score means {names[1]}." if has_two else "The lead is the winning score less the next.")
    if probabilities is not None:
        head.append("probability")
        cells = [[*row, f"{min(probabilities[at], 0.999):.1%}"] for row, at in zip(cells, chosen, strict=True)]
        notes.append("The probability is that of the predicted class.")
    reasons: list[list[str] | None] = [None] * len(chosen)
    if measured.model.is_linear:
        with without_notices():
            found = strongest_reasons(
                measured.model, _some_rows(measured.table, chosen), _CANDIDATES, predicted[chosen]
            )
        head.append("reasons")
        reasons = [_worded(row, disclosure) for row in found]
        notes.append("The reasons are what speaks most for that class, by the weights of the final model.")
    else:
        notes.append("A kernel or a vote has no weights for columns, and so gives no reasons.")
    if disclosure.shows_rows:
        notes.append("Check the labels of these first.")
    else:
        notes.append(in_callers_words(f"{argument('report_rows', True)} adds each row's line, values and rare words."))
    return ErrorsTable(measured.title, head, list(map(ErrorRow, cells, reasons)), notes)


def _worded(reasons: list[Reason], disclosure: Disclosure) -> list[str]:
    """Where rows stay out of the page, a column stands without its value, and rare words are only counted."""
    most = WORDS if any(reason.is_word for reason in reasons[:REASONS]) else REASONS
    if disclosure.shows_rows:
        return list(map(str, reasons[:most]))
    shown: list[str] = []
    rare = 0
    for reason in reasons:
        if not disclosure.may_name(reason):
            rare += 1
        else:
            shown.append(str(reason) if reason.is_word else reason.column)
        if len(shown) == most:
            break
    return [*shown, f"({counted(rare, 'rare word')})"] if rare else shown


def _some_rows(X: Matrix, rows: np.ndarray) -> Table:
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[rows]
    return X.tocsr()[rows] if sparse.issparse(X) else X[rows]
