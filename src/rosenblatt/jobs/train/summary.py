"""The lines that sum up a fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rosenblatt.choosing.selection import Tried
from rosenblatt.choosing.stricter import Split
from rosenblatt.errors import argument, in_callers_words
from rosenblatt.jobs import descriptions
from rosenblatt.jobs.train.test_set import Copies
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.model.measure_lines import accuracy, headline
from rosenblatt.model.measures import Measures
from rosenblatt.model.model import Model
from rosenblatt.wording import counted, figure, percent, quoted, shortened, table

_FEW = 10  # values of α, planes, or held-out rows of a class


class Measured(NamedTuple):
    """The figures of the held-out rows of one split."""

    split: Split
    measures: Measures
    interval: tuple[float, float]  # of the accuracy
    folds: int
    counts: np.ndarray  # the rows of each class, whatever their weights

    def is_below(self, other: "Measured") -> bool:
        """By a figure that the summary gives."""
        own, others = self.measures, other.measures
        pairs = [(own.accuracy, others.accuracy), *([] if others.rare_class is None else [(own.auc, others.auc)])]
        return any(low is not None and high is not None and low < high - 0.01 for low, high in pairs)


def lines(trained: Trained, held: Sequence[Measured], test: Measures | None, copies: Copies, lesson: bool) -> list[str]:
    model, tally = trained.model, trained.tally
    assert model.encoding is not None
    found = descriptions.what_was_read(model.schema, model.encoding, tally.rows, trained.description)
    if test:
        found += headline(test, "Test accuracy", f" on {counted(test.rows, 'row')}", "Test AUC") + _copies(test, copies)
    if held:
        low, high = map(percent, held[0].interval)
        found += headline(held[0].measures, "Held-out accuracy", f", likely {low} to {high}, on {_which_rows(held[0])}")
        found += _too_few(held[0]) + [f"  {_beside(held[0], other)}" for other in held[1:]]
    found += _decision(model, held[0].measures if held else None)
    found += _what_was_tried(trained.tried) + trained.remarks
    found.append(descriptions.how_it_stopped(model.classifier, lesson, trained.chose_epochs))
    found.append(
        f"Training accuracy {percent(tally.accuracy)}"
        if held
        else accuracy("Training accuracy", tally.accuracy, tally.baseline)
    )
    if tally.is_weighted:
        found.append("The training and held-out figures count each row by its weight")
    return found + _alphas(model) + descriptions.equations(model)


def which_rows(split: Split, folds: int) -> str:
    """What follows "1,000 rows" in a title."""
    if split.by == "new rows":
        return "scored before they were learnt"
    if split.kind == "time":
        return f"held out as the latest by {quoted([split.column])}"
    return f"held out{_how(split, folds)}"


def _which_rows(held: Measured) -> str:
    if held.split.by == "new rows":
        return f"{counted(held.measures.rows, 'new row')}, each scored before it was learnt"
    if held.split.kind == "time":
        return f"the latest {counted(held.measures.rows, 'row')} by {quoted([held.split.column])}"
    return counted(held.measures.rows, "row") + _how(held.split, held.folds)


def _how(split: Split, folds: int) -> str:
    how = f" in {folds} folds" if folds > 1 else ""
    if split.by == "copies":
        return f"{how}, with the copies of a row kept together"
    return f"{how}, with the rows of each {quoted([split.column])} kept together" if split.kind == "group" else how


def _too_few(held: Measured) -> list[str]:
    if (rare := held.measures.rare_class) is None or (count := held.counts[rare]) >= _FEW:
        return []
    name = quoted([held.measures.labels[rare]])
    return [f"  With only {counted(int(count), 'row')} of {name} among them, these figures say little."]


def _beside(first: Measured, other: Measured) -> str:
    """What the two figures mean."""
    measures = other.measures
    ranks = first.measures.rare_class is not None and measures.auc is not None
    result = f"an AUC of {measures.auc:.3f} and {percent(measures.accuracy)}" if ranks else percent(measures.accuracy)
    if other.split.by == "file order":
        return (
            f"The last rows of each class in file order give only {result}. If the rows are in order of time, expect "
            f"that of later ones, and name the column that orders them with {argument('time')}."
        )
    key = quoted([first.split.column])
    new, old = (
        {
            "time": ("later rows", "rows from the same days as the training rows"),
            "group": (f"a new {key}", f"more rows of a known {key}"),
        }[first.split.kind]
        if first.split.by != "copies"
        else ("new rows", "data that repeats the training rows")
    )
    return f"That is what to expect of {new}. Rows drawn at random give {result}, which holds only for {old}."


def _copies(test: Measures, copies: Copies) -> list[str]:
    if not copies.rows:
        return []
    if not (others := test.rows - copies.rows):
        return ["  All of them are copies of training rows, so this says nothing of new rows."]
    share = percent((test.confusion.trace() - copies.right) / others)
    return [f"  Of those, copies of training rows: {copies.rows:,}. The other {counted(others, 'row')}: {share}."]


def _decision(model: Model, measures: Measures | None) -> list[str]:
    if not (threshold := model.threshold):
        is_moved = "decision_" in model.classifier.attributes
        return ["The decision is moved so that each class counts alike"] if is_moved else []
    target, first_is_rare = model.classes.index(threshold.label), measures is not None and measures.rare_class == 0
    line = f"Predicts {quoted([threshold.label])} from a probability of {threshold.probability:.3g} up"
    if measures is not None:
        figures = measures.per_class()[target]
        line += f": on those rows, precision {percent(figures['precision'])} and recall {percent(figures['recall'])}"
    if target and first_is_rare and model.schema.positive is None:
        return [line, f"  To set the threshold for the rare class, add {argument('positive', model.classes[0])}."]
    return [line]


def spelled_out(tried: Tried) -> str:
    """Its options, as the caller would write them."""
    options = [in_callers_words(argument(name, _written(value))) for name, value in tried.options.items()]
    return (" " if all(option.startswith("-") for option in options) else ", ").join(options)


def _written(value: object) -> object:
    if not isinstance(value, list):
        return value
    return ",".join("*".join(each) if isinstance(each, tuple | list) else str(each) for each in value)


def _what_was_tried(tried: Sequence[Tried]) -> list[str]:
    if not tried:
        return []
    rows = [
        [
            "*" if each.chosen else "",
            f"{each.log_loss:.4f}",
            percent(each.accuracy),
            f"{each.rows:,}",
            spelled_out(each),
        ]
        for each in tried
    ]
    return [
        "Tried these. The figures are of the rows that made the choice, so the best ones flatter:",
        *(f"  {line}" for line in table([["", "log loss", "accuracy", "rows", "options"], *rows], 5)),
        *(f"To train the chosen model directly: {spelled_out(each)}" for each in tried if each.chosen),
    ]


def _alphas(model: Model) -> list[str]:
    """α and b of the dual form: all of a few values, and else the largest."""
    fitted = model.classifier.attributes
    if not model.classifier.is_dual or len(fitted["intercept_"]) > _FEW:
        return []
    found = []
    for at, (alpha, intercept) in enumerate(zip(np.atleast_2d(fitted["alpha_"]), fitted["intercept_"], strict=True)):
        if len(alpha) <= _FEW:
            values = f"α = ({', '.join(map(figure, alpha))})"
        else:
            largest = [
                f"{figure(alpha[row])} (row {row + 1})" for row in np.argsort(-alpha, kind="stable")[:3] if alpha[row]
            ]
            values = (
                f"α is not 0 for {counted(int(np.count_nonzero(alpha)), 'row')}, and at most {shortened(largest) or 0}"
            )
        found.append(f"{f'{model.classes[at]}: ' if len(model.classes) > 2 else ''}{values}; b = {figure(intercept)}")
    return found
