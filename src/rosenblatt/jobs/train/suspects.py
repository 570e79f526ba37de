"""Rows and columns that make a held-out figure flatter: a leak of the label, a key, copies of rows."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline

from rosenblatt import labels
from rosenblatt.choosing.splits import held_out
from rosenblatt.choosing.trials import Trials
from rosenblatt.errors import argument, without_notices
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block
from rosenblatt.jobs.train.fitting import encoded
from rosenblatt.model.pipelines import needed_columns
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.numerals import distinct
from rosenblatt.wording import percent, quoted

_LEAST_ROWS = 40
_MOST_ROWS = 30_000
_LEAK_ROWS = 3_000
_MOST_COLUMNS = 100
_VOTERS = 10  # A value on so many rows says something of the label. On fewer, it may only name those rows.


def suspects(model: Pipeline, rows: Dataset, measured: bool) -> list[str]:
    """`measured` says whether there is a held-out figure."""
    if not isinstance(rows.X, pd.DataFrame) or len(rows.y) < _LEAST_ROWS:
        return []
    spread, first = rows.only(slice(None, None, 1 + len(rows.y) // _LEAK_ROWS)), rows.only(slice(_MOST_ROWS))
    split = (_key(model, first) or _copies(model, first)) if measured and rows.groups is None else []
    return split + _leak(model, spread)


def _columns(model: Pipeline) -> list[str]:
    """The model's columns of numbers and categories, the weightiest first."""
    known = getattr(model[1], "importance_", {})
    names = [plan.column for plan in model[0].plans_ if plan.width and plan.kind != "text"]
    return sorted(names, key=lambda name: -known.get(name, 0))[:_MOST_COLUMNS]


def _leak(model: Pipeline, rows: Dataset) -> list[str]:
    """A column that alone removes most of the baseline's errors, where all the other columns together do not."""
    classes, plans = model.classes_, model[0].plans_
    numbers = labels.class_numbers(rows.y, classes)
    baseline = len(numbers) - np.bincount(numbers).max()
    alone = {name: _errors_alone(rows.X[name].to_numpy(), numbers) for name in _columns(model)}
    least = min(alone.values(), default=baseline)
    if least >= baseline / 4:
        return []
    # Columns that do as well are copies of one another, as a rule, and must not vouch for each other.
    names = [name for name, errors in alone.items() if errors <= least]
    others = np.repeat([plan.column not in names for plan in plans], [plan.width for plan in plans])
    if not others.any():
        return []
    X = encoded(rows, model[0], classes).X[:, np.flatnonzero(others)]
    block, plain = (
        Block(X if sparse.issparse(X) else np.ascontiguousarray(X), numbers),
        Perceptron(margin="auto", multiclass="joint", max_iter=10, tol=None),
    )
    with without_notices():
        trials = Trials.of(plain.get_params(), block, classes, Start(), held_out(numbers, np.arange(len(numbers)), 0))
        rest = len(numbers) * np.mean(labels.winners(trials.stage().scores) != trials.labels)
    if rest <= 3 * least + 2 * np.sqrt(rest):
        return []
    verb = "alone gives" if len(names) == 1 else "each alone give"
    return [
        f"{quoted(names, 4)} {verb} {percent(1 - least / len(numbers))}, and the other columns together "
        f"{percent(1 - rest / len(numbers))}. A column that is only known afterwards leaks the label: "
        f"leave it out with {argument('ignore')}."
    ]


def _errors_alone(cells: np.ndarray, numbers: np.ndarray) -> int:
    """About the errors that the plainest rule on one column would make on new rows.

    A common value is given the class of most of its rows. A rare number is given that of the next, and a rare category
    the commonest.
    """
    codes = distinct(cells)[0]
    common = np.bincount(codes)[codes] >= _VOTERS
    errors = _outvoted(codes[~common] * 0, numbers[~common])
    if cells.dtype != object and not common.all():
        order = _sorted_fairly(cells[~common])
        classes = numbers[~common][order][np.r_[True, np.diff(codes[~common][order]) != 0]]  # of one row for each value
        # An error makes two changes of class, and a border between classes one.
        changes = int(np.count_nonzero(np.diff(classes))) - len(np.unique(classes)) + 1
        along = max(changes * len(order) // (2 * len(classes)), _outvoted(codes[~common], numbers[~common]))
        errors = min(errors, along)
    return errors + _outvoted(codes[common], numbers[common])


def _outvoted(codes: np.ndarray, numbers: np.ndarray) -> int:
    """How many rows are not of the commonest class among those with their code."""
    votes = np.zeros((codes.max(initial=0) + 1, numbers.max(initial=0) + 1), np.int32)
    np.add.at(votes, (codes, numbers), 1)
    return len(codes) - int(votes.max(axis=1).sum())


def _copies(model: Pipeline, rows: Dataset) -> list[str]:
    """Rows that repeat, though the values are so fine that chance would not make two alike."""
    frame = rows.X[needed_columns(model[0])[:_MOST_COLUMNS]]
    repeats = pd.util.hash_pandas_object(frame, index=False, categorize=False).duplicated().to_numpy()
    if repeats.mean() < 0.1:
        return []
    different = frame[~repeats]
    # Were the columns independent, this would be the chance that a row has a copy.
    chance = len(frame) * np.prod([np.square(different[name].value_counts(True, dropna=False)).sum() for name in frame])
    if chance > repeats.mean() / 10 and not any(plan.kind == "text" for plan in model[0].plans_):
        return []
    return [
        f"{percent(repeats.mean())} of the rows repeat an earlier one. Copies on both sides of a split flatter the "
        "held-out figure: remove them, unless they are separate cases."
    ]


def _sorted_fairly(values: np.ndarray) -> np.ndarray:
    """An order in which equal values are shuffled, since the file may be sorted by label."""
    shuffled = np.random.default_rng(0).permutation(len(values))
    return shuffled[np.argsort(values[shuffled], kind="stable")]


def _key(model: Pipeline, rows: Dataset) -> list[str]:
    """A column of many values, each on several rows, whose rows share a label that neighbouring values do not."""
    numbers = labels.class_numbers(rows.y, model.classes_)
    chance = np.square(np.bincount(numbers) / len(numbers)).sum()
    for plan in model[0].plans_[: 10 * _MOST_COLUMNS] if chance < 1 else ():
        cells = rows.X[plan.column].to_numpy()
        if plan.kind == "text" or (cells.dtype != object and (cells[:100] % 1 > 0).any()):
            continue
        codes, values = distinct(cells)
        sizes = np.bincount(codes)
        if len(values) < 20 or np.median(sizes[codes]) > 100 or np.mean(sizes[codes] > 1) < 0.7:
            continue
        order = _sorted_fairly(codes if cells.dtype == object else cells)
        same_value, same_label = np.diff(codes[order]) == 0, np.diff(numbers[order]) == 0
        within, across = ((same_label[pairs].mean() - chance) / (1 - chance) for pairs in (same_value, ~same_value))
        # A measurement's neighbours agree too. So do the neighbours of a counter in a file that is sorted by label.
        measured = cells.dtype != object and not (np.diff(cells) >= 0).all()
        if within - measured * max(across, 0) > 0.25 + 3 / np.sqrt(len(values) if measured else same_value.sum()):
            return [
                f"{quoted([plan.column])} looks like a key, with about {len(cells) / len(values):.0f} rows for each "
                "value. The held-out figure then flatters the model on new values: to keep each one's rows together, "
                f"use {argument('group', plan.column)}."
            ]
    return []
