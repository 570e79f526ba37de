"""Predictions for blocks of rows, and their lines of CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, NamedTuple, TextIO

import numpy as np
from xopen import xopen

from rosenblatt.atomic import replacing
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.jobs.files import Location
from rosenblatt.labels import Label, winners
from rosenblatt.model.measures import UNANSWERED
from rosenblatt.model.model import Model
from rosenblatt.model.records import without_probabilities
from rosenblatt.reading.dataset import Places
from rosenblatt.wording import inert, quoted

# A number, or a sign by itself.
_HARMLESS = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)?")

NamedColumns = list[tuple[str, Sequence[Any] | np.ndarray]]  # Figures are an array, and None is an empty cell.


class Thresholds(NamedTuple):
    """The probabilities that a user asks for, in place of the model's own decision."""

    threshold: float | None = None  # of the positive class, to be predicted
    min_probability: float | None = None  # of the likeliest class, for the row to be answered

    def check(self, model: Model) -> None:
        for name, value in self._asdict().items():
            if value is None:
                continue
            if isinstance(value, bool) or not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise InputError(f"{argument(name)} is a probability, from 0 to 1, but is {value!r}.")
            if name == "threshold" and (count := len(model.classes)) != 2:
                raise InputError(
                    f"{argument('threshold')} needs two classes, and this model has {count}. Train with "
                    f"{argument('positive')} to set one class against the rest."
                )
            require_probabilities(model, name)
        if self.threshold is not None and (stored := model.threshold) and stored.label != model.classes[1]:
            own = float(f"{stored.probability:.3g}")
            notice(
                f"{argument('threshold')} is a probability of {quoted(model.classes[1:])}, the positive class. The "
                f"model's own, {own} for {quoted([stored.label])}, is {argument('threshold', round(1 - own, 12))}."
            )


class Predictions(NamedTuple):
    numbers: np.ndarray  # of the classes
    scores: np.ndarray  # with several classes, the winner's
    probabilities: np.ndarray | None
    answers: np.ndarray  # `numbers`, but `UNANSWERED` where no class is likely enough

    @classmethod
    def of(cls, scores: np.ndarray, probabilities: np.ndarray | None) -> "Predictions":
        return cls(numbers := winners(scores), scores.max(axis=1), probabilities, numbers)

    @classmethod
    def decided(
        cls, model: Model, scores: np.ndarray, probabilities: np.ndarray | None, asked: Thresholds
    ) -> "Predictions":
        numbers = answers = model.decisions(scores)
        if probabilities is not None and asked.threshold is not None:
            numbers = answers = (probabilities[:, 1] >= asked.threshold).astype(np.intp)
        if probabilities is not None and asked.min_probability is not None:
            answers = np.where(probabilities.max(axis=1) >= asked.min_probability, numbers, UNANSWERED)
        return cls(numbers, scores.max(axis=1), probabilities, answers)

    def columns(self, classes: Sequence[Label], each_class: bool = True, top: int = 0) -> NamedColumns:
        """With the probability of `each_class`, and the `top` classes with theirs, if there are probabilities."""
        names = np.array([*classes, None], object)  # `UNANSWERED` is the last.
        columns: NamedColumns = [("prediction", names[self.answers].tolist()), ("score", self.scores)]
        if self.probabilities is None:
            return columns
        if top:
            ranked = self._ranked(self.probabilities)[:, :top]
            columns += [(f"prediction_{at + 1}", names[ranked[:, at]].tolist()) for at in range(1, top)]
            likeliest = np.take_along_axis(self.probabilities, ranked, axis=1)
            columns += [(f"top_probability_{at + 1}", likeliest[:, at]) for at in range(top)]
        if each_class:
            columns += zip([f"probability_{label}" for label in classes], self.probabilities.T, strict=True)
        return columns

    def _ranked(self, probabilities: np.ndarray) -> np.ndarray:
        """The prediction, which a threshold may have made another class than the likeliest, and then the rest."""
        order = -probabilities
        order[np.arange(len(order)), self.numbers] = -np.inf
        return np.argsort(order, axis=1, kind="stable")


def require_probabilities(model: Model, option: str) -> None:
    if not model.has_probabilities:
        raise without_probabilities(argument(option))


def check_count(name: str, value: object, most: int) -> None:
    if isinstance(value, bool) or not (isinstance(value, Integral) and 1 <= int(value) <= most):
        raise InputError(f"{argument(name)} must be from 1 to {most}, but is {value!r}.")


def meaning_of_scores(classes: Sequence[Label]) -> str:
    if len(classes) > 2:
        return "The score is that of the predicted class, the highest of all."
    return f"A positive score means {quoted(classes[1:])}, and a negative one {quoted(classes[:1])}."


def labelled(places: Places, labels: Sequence[Label], several_files: bool) -> NamedColumns:
    """The columns that say which rows these are."""
    files = np.array([file.rpartition(", ")[0] for file in places.files], object)
    columns: NamedColumns = [("file", files[places.codes].tolist())] if several_files else []
    return [*columns, ("line", places.lines), ("label", labels)]


class CsvWriter:
    def __init__(self, file: TextIO) -> None:
        self._file, self._begun = file, False

    def write(self, columns: NamedColumns) -> None:
        """A block is written at once: to a file with no buffer, each line would be a call of the system."""
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        if not self._begun:
            writer.writerow([as_cell(name) for name, _ in columns])
            self._begun = True
        writer.writerows(zip(*(_as_cells(cells) for _, cells in columns), strict=True))
        self._file.write(text.getvalue())


@contextmanager
def csv_file(path: Location) -> Iterator[CsvWriter]:
    """It is packed if its name ends in .gz, .bz2, .xz or .zst."""
    with (
        replacing(path) as temporary,
        xopen(temporary, "wt", threads=0, encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield CsvWriter(file)


def _as_cells(values: Sequence[Any] | np.ndarray) -> Sequence[Any]:
    if isinstance(values, np.ndarray):
        return list(values.tolist())
    changed = {value: cell for value in set(values) if (cell := as_cell(value)) != value}
    return [changed.get(value, value) for value in values] if changed else values


def as_cell(value: Label) -> Label:
    """Text stays on its line, and gets an apostrophe where a spreadsheet would take it for a formula."""
    if not isinstance(value, str):
        return value
    is_formula = value.lstrip().startswith(tuple("=+-@＝＋－＠")) and not _HARMLESS.fullmatch(value.strip())
    return f"'{inert(value)}" if is_formula else inert(value)
