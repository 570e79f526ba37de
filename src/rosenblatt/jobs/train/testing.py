"""The test data of a training run."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sklearn.pipeline import Pipeline

from rosenblatt.errors import InputError, without_notices
from rosenblatt.jobs.evaluate import Evaluation, measured
from rosenblatt.jobs.files import Source, are_several
from rosenblatt.jobs.predictions import CsvWriter
from rosenblatt.model.pipelines import Scored, predictor_of
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.files import read_like
from rosenblatt.reading.formats import examples
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema


class Test:
    """It is opened as early as can be, so that a fault in it shows before a long fit, not after."""

    def __init__(self, sources: list[Source], training: list[Source], reading: ReadOptions) -> None:
        self.sources, self._reading = sources, replace(reading, weight=None, group=None)
        self._blocks: Iterator[Dataset] | None = None
        for name in (each for each in sources if isinstance(each, str)):
            if name == "-" and any(isinstance(each, str) and each == "-" for each in training):
                raise InputError("Standard input can be read only once. Give the training or the test data as a file.")
            if name != "-" and not name.startswith(examples.PREFIX) and not Path(name).expanduser().exists():
                raise InputError(f"Cannot read {name}: No such file or directory. Check the path.")

    def open(self, schema: Schema, needed: list[str] | None = None) -> None:
        if self.sources and self._blocks is None:
            blocks = read_like(self.sources, schema, self._reading, labelled=True, needed=needed or ())
            self._first = next(blocks)
            self._blocks = chain([self._first], blocks)

    def measure(self, model: Pipeline, writer: CsvWriter | None) -> Evaluation | None:
        fitted = predictor_of(model)
        self.open(fitted.schema, fitted.needed)
        if self._blocks is None:
            return None
        parts = (part for block in self._blocks for part in block.in_parts(len(model.classes_)))
        return measured(fitted, parts, None, writer, are_several(self.sources))

    def scored(self, model: Pipeline, total: int) -> Scored:
        """Its first block of rows."""
        rows, fitted = replace(self._first, weights=None), predictor_of(model)
        with without_notices():
            scores = fitted.scores(rows.X)
        title = "of the test data" if len(self._first.y) == total else "from the start of the test data"
        return Scored(rows, scores, fitted.probabilities(scores), title)
