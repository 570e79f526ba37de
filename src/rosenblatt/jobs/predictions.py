"""Predictions for blocks of rows, and their lines of CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import NamedTuple, TextIO

import numpy as np

from rosenblatt.atomic import replacing
from rosenblatt.errors import InputError, argument
from rosenblatt.jobs.files import Location
from rosenblatt.labels import Label, winners
from rosenblatt.model.predictor import Predictor
from rosenblatt.reading.dataset import Places
from rosenblatt.wording import inert, quoted

# A number, or a sign by itself.
_HARMLESS = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)?")

Columns = list[tuple[Label, Sequence[object]]]  # each with its name


class Predictions(NamedTuple):
    numbers: np.ndarray  # of the classes
    scores: np.ndarray  # with several classes, the winner's
    probabilities: np.ndarray | None

    @classmethod
    def of(cls, scores: np.ndarray, probabilities: np.ndarray | None, threshold: float | None = None) -> "Predictions":
        if threshold is None or probabilities is None:
            return cls(winners(scores), scores.max(axis=1), probabilities)
        return cls((probabilities[:, 1] >= threshold).astype(np.intp), scores[:, 0], probabilities)

    def columns(self, classes: Sequence[Label]) -> Columns:
        names = np.array([as_cell(label) for label in classes], object)
        columns: Columns = [("prediction", names[self.numbers].tolist()), ("score", self.scores.tolist())]
        if self.probabilities is not None:
            columns += zip([f"probability_{label}" for label in classes], self.probabilities.T.tolist(), strict=True)
        return columns


def require_probabilities(model: Predictor, option: str) -> None:
    if model.temperature is None:
        raise InputError(
            f"{argument(option)} needs probabilities, and this model has none. Train a new one with "
            f"{argument('probabilities', True)}, and without {argument('resume')} or {argument('dask')}."
        )


def check_threshold(model: Predictor, threshold: float | None) -> None:
    if threshold is None:
        return
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise InputError(f"{argument('threshold')} is a probability, from 0 to 1, but is {threshold}.")
    if (count := len(model.classes)) > 2:
        raise InputError(
            f"{argument('threshold')} needs two classes, and this model has {count}. Train with {argument('positive')} "
            "to set one class against the rest."
        )
    require_probabilities(model, "threshold")


def meaning_of_scores(classes: Sequence[Label]) -> str:
    if len(classes) > 2:
        return "The score is that of the predicted class, the highest of all."
    return f"A positive score means {quoted(classes[1:])}, and a negative one {quoted(classes[:1])}."


def labelled(places: Places, labels: Sequence[Label], several_files: bool) -> Columns:
    """The columns that say which rows these are."""
    files = np.array([as_cell(file.rpartition(", ")[0]) for file in places.files], object)
    columns: Columns = [("file", files[places.codes].tolist())] if several_files else []
    return [*columns, ("line", places.lines.tolist()), ("label", [as_cell(label) for label in labels])]


class CsvWriter:
    def __init__(self, file: TextIO) -> None:
        self._file, self._begun = file, False

    def write(self, columns: Columns) -> None:
        """A block is written at once: to a file with no buffer, each line would be a call of the system."""
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        if not self._begun:
            writer.writerow([as_cell(name) for name, _ in columns])
            self._begun = True
        writer.writerows(zip(*(cells for _, cells in columns), strict=True))
        self._file.write(text.getvalue())


@contextmanager
def csv_file(path: Location) -> Iterator[CsvWriter]:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        yield CsvWriter(file)


def as_cell(value: Label) -> Label:
    """Text stays on its line, and gets an apostrophe where a spreadsheet would take it for a formula."""
    if not isinstance(value, str):
        return value
    is_formula = value.lstrip().startswith(tuple("=+-@＝＋－＠")) and not _HARMLESS.fullmatch(value.strip())
    return "'" * is_formula + inert(value)
