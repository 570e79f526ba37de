"""The test data of a training run."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rosenblatt.choosing import repeats
from rosenblatt.errors import InputError
from rosenblatt.jobs.evaluate import Evaluation, measured
from rosenblatt.jobs.files import Source, are_several
from rosenblatt.jobs.predictions import CsvWriter
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.model.measures import Scored
from rosenblatt.model.model import Model
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.files import read_like
from rosenblatt.reading.formats import examples
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema


class Copies(NamedTuple):
    """The test rows that are copies of training rows, where chance does not explain it."""

    rows: int
    right: int


class TestSet:
    """It is opened as early as can be, so that a fault in it shows before a long fit, not after."""

    def __init__(self, sources: list[Source], training: list[Source], reading: ReadOptions) -> None:
        self.sources, self._reading = sources, replace(reading, weight=None, group=None, time=None)
        self.copies = Copies(0, 0)
        self._blocks: Iterator[Dataset] | None = None
        self._first_unseen: Dataset | None = None
        for name in (each for each in sources if isinstance(each, str)):
            if name == "-" and any(isinstance(each, str) and each == "-" for each in training):
                raise InputError("Standard input can be read only once. Give the training or the test data as a file.")
            if name != "-" and not name.startswith(examples.PREFIX) and not Path(name).expanduser().exists():
                raise InputError(f"Cannot read {name}: No such file or directory. Check the path.")

    def open(self, schema: Schema, needed: list[str] | None = None) -> None:
        if self.sources and self._blocks is None:
            blocks = read_like(self.sources, schema, self._reading, labelled=True, needed=needed or ())
            self._blocks = chain([next(blocks)], blocks)

    def measure(self, trained: Trained, writer: CsvWriter | None) -> Evaluation | None:
        model = trained.model
        self.open(model.schema, model.needed)
        if self._blocks is None:
            return None
        parts = (part for block in self._blocks for part in block.in_parts(len(model.classes)))
        return measured(model, self._noting_copies(parts, trained), None, writer, are_several(self.sources))

    def scored(self, model: Model, total: int) -> Scored | None:
        """The first of its rows that are no copies. None if all are."""
        if self._first_unseen is None:
            return None
        rows = replace(self._first_unseen, weights=None)
        title = "of the test data" if len(rows.y) + self.copies.rows == total else "from the start of the test data"
        scores = model.scores(rows.X, quiet=True)
        title += " that copy no training row" if self.copies.rows else ""
        return Scored(rows, scores, model.probabilities(scores), title)

    def _noting_copies(self, parts: Iterable[Dataset], trained: Trained) -> Iterator[Dataset]:
        model, sample = trained.model, trained.sample
        for part in parts:
            yield part
            copies = np.zeros(len(part.y), bool)
            if model.encoding and sample and trained.fingerprints is not None and isinstance(part.X, pd.DataFrame):
                features = model.features(part.X, quiet=True)
                known = np.flatnonzero(np.isin(repeats.fingerprints(features), trained.fingerprints))
                if len(known):
                    copies[known] = ~repeats.by_chance(part.X.iloc[known], sample.X, model.encoding)
                if copies.any():
                    predicted = model.classifier.classes[model.decisions(model.scores_of(features[copies]))]
                    right = int(np.count_nonzero(predicted == part.y[copies]))
                    self.copies = Copies(self.copies.rows + int(copies.sum()), self.copies.right + right)
            if self._first_unseen is None and not copies.all():
                self._first_unseen = part.only(~copies)
