"""The label and the probabilities of one record, in microseconds: with no data frame, and mostly no compiled code."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from rosenblatt.choosing.calibration import probabilities
from rosenblatt.encoding.features import is_sparse
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.labels import Label
from rosenblatt.model.parts import Parts
from rosenblatt.reading.formats.records import flattened, sparse_entries
from rosenblatt.reading.numerals import NUMBER_GAPS, is_gap
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import Names
from rosenblatt.reading.values import as_cell, value_readers
from rosenblatt.wording import quoted

Record = Mapping[Any, Any]
_PLAIN = frozenset([str, float, int, bool, type(None)])
_RECENT_KEYS = 2**16
_CLEAR = 1e4  # A quick sum does not tell the size of the values, so it must be this much further from 0.
_ROUNDING = 1e-10  # times the size of the weights and the values


def without_probabilities(need: str) -> InputError:
    return InputError(
        f"{need} needs probabilities, and this model has none. Train a new one with {argument('probabilities', True)}."
    )


class RecordScorer:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self._classes, self._attributes = parts.classifier.classes.tolist(), parts.classifier.attributes
        self._features = _TableFeatures(parts) if parts.encoding and parts.encoding.plans else _NumberFeatures(parts)
        coef = parts.classifier.coef
        self._weights = None if coef is None else coef.T
        self._size = 0.0 if coef is None else _ROUNDING * float(max(coef.max(initial=0), -coef.min(initial=0)))
        self._sum: Callable[[Record], float] | None = None
        if isinstance(features := self._features, _TableFeatures) and coef is not None and len(coef) == 1:
            self._sum = features.sum_with(coef[0], float(self._attributes["intercept_"][0]))

    def label(self, record: Record) -> Label:
        scores = self._scores(record)
        if len(scores) > 1:
            return self._classes[scores.index(max(scores))]
        return self._classes[-1 if scores[0] >= 0 else 0]

    def probabilities(self, record: Record) -> dict[Label, float]:
        if "temperature_" not in self._attributes:
            raise without_probabilities("predict_proba_one")
        scores = np.array([self._scores(record)])
        if len(self._classes) == 1:
            return {self._classes[0]: 1.0}
        found = probabilities(scores, self._attributes["temperature_"], self._attributes.get("offsets_"))
        return dict(zip(self._classes, found[0].tolist(), strict=True))

    def _scores(self, record: Record) -> list[float]:
        """Where the order of adding could change the label, the record is scored as a row of a table would be."""
        if self._sum and _CLEAR * self._size < abs(score := self._sum(record)) < math.inf:
            return [score]
        positions, values = self._features(_flat(record))
        if self._weights is not None and (length := sum(map(abs, values))) * self._size < 1e280:
            scores: list[float] = (np.dot(values, self._weights[positions]) + self._attributes["intercept_"]).tolist()
            if _lead(scores) > length * self._size:
                return scores
        return self._scores_of_row(self._row(positions, values))

    def row_of(self, record: Record) -> Any:
        """The record's features as a matrix of one row."""
        return self._row(*self._features(_flat(record)))

    def _row(self, positions: list[int], values: list[float]) -> Any:
        from scipy import sparse

        encoding, row = self.parts.encoding, np.zeros((1, self._attributes["n_features_in_"]))
        row[0, positions] = values
        return sparse.csr_matrix(row) if encoding and (is_sparse(encoding.plans) or not encoding.plans) else row

    def _scores_of_row(self, row: Any) -> list[float]:
        from rosenblatt.fitting.inputs import overflow

        if not np.isfinite(scores := self.parts.classifier.scores(row)).all():
            raise overflow(row)
        return list(scores[0].tolist())


def _lead(scores: list[float]) -> float:
    """How far the scores are from giving another label."""
    if len(scores) == 1:
        return abs(scores[0])
    second, first = sorted(scores)[-2:]
    return first - second


def _flat(record: Record) -> Record:
    if type(record) is not dict:
        if not hasattr(record, "items"):
            raise InputError(f"`x` must be a dictionary from column to value, not {type(record).__name__}.")
        record = dict(record.items())
    if _PLAIN.issuperset(map(type, record.values())):
        return record
    nested = {key: value for key, value in record.items() if isinstance(value, Mapping | list | tuple | np.ndarray)}
    return {key: value for key, value in record.items() if key not in nested} | flattened(nested)


def _column_finder(schema: Schema) -> Callable[[Any], int | None]:
    """From a key to the position of its column, if the model has it. Names are matched as a file's header is.

    Columns that had no names also go by number: the LIBSVM index, or else the position from 0.
    """
    names = Names(schema.feature_names(), "The model", schema.keep_case)
    is_numbered = not (schema.sparse or (schema.header and schema.features))

    @lru_cache(_RECENT_KEYS)
    def find(key: Any) -> int | None:
        found = names.get(str(key).strip())
        if found is None and is_numbered and (isinstance(key, Integral) or str(key).isdecimal()):
            found = int(key) - (schema.first_index or 0)
        return found if found is not None and 0 <= found < schema.width else None

    return find


class _TableFeatures:
    def __init__(self, parts: Parts) -> None:
        assert parts.encoding
        self._encoding, self._find = parts.encoding, _column_finder(parts.schema)
        readers, needed = value_readers(parts.schema).values(), set(parts.encoding.needed)
        self._columns = [
            (plan.column, read if plan.column in needed else None, plan.kind == "number")
            for plan, read in zip(parts.encoding.column_plans, readers, strict=True)
        ]
        self._exact = {column[0]: column for column in self._columns}

    def __call__(self, record: Record) -> tuple[list[int], list[float]]:
        return self._encoding.record(self._cells(record))

    def sum_with(self, weights: np.ndarray, intercept: float) -> Callable[[Record], float]:
        """What gives a record's score in one plane without making its features, which is several times as fast."""
        total, cells = self._encoding.scorer(weights), self._cells
        return lambda record: total(cells(_flat(record))) + intercept

    def _cells(self, record: Record) -> dict[str, Any]:
        cells, is_known = {}, not record
        for key, value in record.items():
            if (column := self._exact.get(key) or self._respelled(key, record)) is None:
                continue
            name, read, holds_numbers = column
            is_known = True
            if read is not None:
                cells[name] = cell = value if type(value) is float else read(value)
                if holds_numbers and type(cell) is str:
                    self._notice_word(name, cell)
        if not is_known and self._encoding.needed:
            notice(
                f"The record has none of the model's columns, {quoted(self._encoding.needed)}, so all are read as "
                f"gaps. Its keys are {quoted(record)}.",
                kind="record keys",
            )
        return cells

    def _respelled(self, key: Any, record: Record) -> tuple[str, Callable[[object], Any] | None, bool] | None:
        """A column's own name wins over another spelling of it."""
        at = self._find(key)
        return None if at is None or self._columns[at][0] in record else self._columns[at]

    def _notice_word(self, name: str, cell: str) -> None:
        if not is_gap(cell, NUMBER_GAPS) and not any(map(str.isdigit, cell)):
            notice(f"{quoted([cell])} in the column {quoted([name])} is not a number, and is read as a gap.", name)


class _NumberFeatures:
    """For sparse data, where a missing key is 0, and for a model with no encoding, which has nothing to fill a gap."""

    def __init__(self, parts: Parts) -> None:
        self._schema, self._encoding, self._find = parts.schema, parts.encoding, _column_finder(parts.schema)

    def __call__(self, record: Record) -> tuple[list[int], list[float]]:
        numbers = (
            sparse_entries(record, self._find, self._schema.rule) if self._schema.sparse else self._numbers(record)
        )
        if self._encoding:
            return self._encoding.record(numbers)
        if missing := [name for at, name in enumerate(self._schema.feature_names()) if at not in numbers]:
            raise InputError(
                f"The record lacks {quoted(missing)}, and this model has no encoder to fill a gap. Give every column."
            )
        return list(numbers), list(numbers.values())

    def _numbers(self, record: Record) -> dict[int, float]:
        numbers = {}
        for key, value in record.items():
            if (at := self._find(key)) is None or (self._encoding and is_gap(value)):
                continue
            numbers[at] = value if type(value) is float else self._schema.rule.number(as_cell(value))
            if not math.isfinite(numbers[at]):
                raise InputError(f"The record's {quoted([key])} is {quoted([value])}, and must be a finite number.")
        return numbers
