"""`playground`: one page on which to place points, perhaps those of a file, and run the algorithm on them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.jobs.files import Location, Sources, as_sources, check_outputs
from rosenblatt.jobs.options import sorted_out
from rosenblatt.pages.playground import LARGEST, MAX_POINTS, PointSet, write_playground
from rosenblatt.plot.rows import sample_of
from rosenblatt.plot.words import shortened
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.numerals import is_gap
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.values import ValueRule
from rosenblatt.wording import counted, quoted


def playground(path: Location, source: "Sources | None" = None, **options: Any) -> None:
    """Write the playground: one HTML file that needs no network, on which to place points and run the perceptron.

    With a `source`, a file or a data frame, the page starts from two of its columns of numbers and its two classes,
    and so holds them. The options are those of `read`, such as `label`, `features`, `classes` and `positive`.

    >>> playground("iris.html", "example:iris", features="3,4", classes="versicolor,virginica")
    """
    [reading] = sorted_out("playground", options, ReadOptions)
    sources = [] if source is None else as_sources(source)
    check_outputs([path], sources)
    for name in ("weight", "group"):
        if getattr(reading, name) is not None:
            raise InputError(f"The playground counts every point once, so it takes no {argument(name)}.")
    if source is None:
        if reading != ReadOptions():
            raise InputError("The options say how to read data, but no data was named.")
        write_playground(path, None)
    else:
        title = Path(sources[0]).name if isinstance(sources[0], str | Path) and sources[0] != "-" else "data"
        write_playground(path, _point_set(read_dataset(sources, reading), title, reading.features is not None))


def _point_set(dataset: Dataset, title: str, are_chosen: bool) -> PointSet:
    classes = dataset.schema.classes
    if len(classes) != 2:
        raise InputError(
            f"The playground takes two classes, and the data has {len(classes):,}: {quoted(classes)}. Name two with "
            f"{argument('classes')}, or set one against the rest with {argument('positive')}."
        )
    columns = _two_columns(dataset, are_chosen)
    X, positive = np.column_stack(list(columns.values())), np.asarray(dataset.y == classes[1])
    rows = np.flatnonzero(~np.isnan(X).any(axis=1))
    if not len(rows):
        raise InputError(f"No row has a number in both of {quoted(columns)}. Name others with {argument('features')}.")
    if len(rows) < len(X):
        notice(f"Left out {counted(len(X) - len(rows), 'row')} without a number in both of {quoted(columns)}.")
    if len(large := rows[np.abs(X[rows]).max(axis=1) > LARGEST]):
        raise InputError(f"{dataset.place(large[0])}: the playground takes numbers up to {LARGEST:g}. Scale them down.")
    if len(rows) > MAX_POINTS:
        notice(f"The playground holds {MAX_POINTS} points, so it has a sample of the {len(rows):,} rows.")
        rows = rows[sample_of(positive[rows], MAX_POINTS)]
    names = [[shortened(name, 40) for name in each] for each in (columns, classes)]
    return PointSet.named(X[rows], positive[rows], names[0], names[1], shortened(title, 30))


def _two_columns(dataset: Dataset, are_chosen: bool) -> dict[str, np.ndarray]:
    """Unless they are chosen, the first two columns of numbers that are neither constant nor a row counter."""
    X, names = dataset.X, dataset.schema.feature_names()
    found: dict[str, np.ndarray] = {}
    for at, name in enumerate(names):
        cells = X.iloc[:, at].to_numpy() if isinstance(X, pd.DataFrame) else X[:, [at]].toarray().ravel()
        values = _numbers(cells, dataset.schema.rule)
        if values is not None and (are_chosen or len(names) == 2 or len(np.unique(np.diff(values))) > 1):
            found[name] = values
        if len(found) == 2:
            break
    if len(found) < 2 or (are_chosen and len(names) != 2):
        raise InputError(
            f"The playground takes two columns of numbers, and has {quoted(names)} to choose from. "
            f"Name exactly two that hold numbers with {argument('features')}."
        )
    if len(names) > 2:
        notice(f"The points are the columns {quoted(found)}. {argument('features')} names two others.")
    return found


def _numbers(cells: np.ndarray, rule: ValueRule) -> np.ndarray | None:
    """NaN for a gap. None unless most of the other cells are numbers."""
    values = cells.astype(float) if cells.dtype.kind in "biuf" else np.array([rule.number(cell) for cell in cells])
    words = sum(not is_gap(cell) for cell in cells[np.isnan(values)])
    return values if np.count_nonzero(~np.isnan(values)) > words else None
