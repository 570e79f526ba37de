"""An encoding that gains columns, categories and words as records bring them, and forgets them to stay in bounds."""

import math
import re
from array import array
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
from msgspec import Struct

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.ngrams.characters import SPLITTING
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import LeftOut, Plan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.errors import InputError
from rosenblatt.model.learning.columns import (
    LARGEST,
    LONGEST_KEY,
    Categories,
    GrowingColumn,
    NewNumbers,
    Row,
    Slots,
    SparseNumbers,
)
from rosenblatt.model.learning.kinds import SAMPLE, FirstValues, is_amount
from rosenblatt.model.learning.start import EMPTY
from rosenblatt.model.learning.state import COLUMN, INTERCEPT, PRIOR, Table
from rosenblatt.model.learning.texts import Texts
from rosenblatt.reading.limits import MAX_COLUMNS, MAX_INDEX
from rosenblatt.reading.numerals import Cell, is_gap
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import Names
from rosenblatt.reading.values import value_readers
from rosenblatt.wording import quoted

MAX_GAINED = 200_000  # features, beside those of training
MAX_GAINED_WEIGHTS = 10_000_000  # those features times the classes
_MOST_UNSETTLED = 1_000  # columns. Any further one keeps the kind of its first value.
# Of the usual first step, beside columns of training. A new word is known to be rare, but what a new column holds may
# be in every row from now on, and one record must not swing them all. See also `rule.claim`.
_LATE_COLUMN = 1 / 8
_PIECES = [4, 4]  # The sizes of the pieces of words in a new column of text.
_INDEXED = re.compile(r"x(\d{1,18})")
_NOTHING_TO_LEARN = (EMPTY, "no common words")  # A column that was left out for this may have something later.

Record = dict[str, Any]


class Growth(Struct):
    """What an ordinary encoding does not say of one that has grown."""

    trained: int
    """How many of the columns are those of training. They come first."""
    ignored: list[str]
    unsettled: dict[str, FirstValues]


class GrowingEncoding:
    """Slots begin in the order of the encoding's features, and columns in that of its plans, after the intercept."""

    def __init__(self, schema: Schema, encoding: Encoding, classes: int, growth: Growth) -> None:
        self.schema, self._encoding, self._rule, self._growth = schema, encoding, schema.rule, growth
        self.is_sparse = schema.is_sparse or bool(len(encoding.sizes))
        self._first, self._ones = array("i", [INTERCEPT]), array("d", [1.0])
        every = self._sparse_columns() if self.is_sparse else self._table_columns()
        self.columns = Table(COLUMN, len(every) + 1, 1, classes)
        self.features = Slots(encoding.n_features + 1, classes, self.columns)
        for number, column in enumerate(every, 1):
            column.number = number

        names = schema.feature_names()
        self._trained = dict(zip(names[: growth.trained], every, strict=False))
        self._gained = dict(zip(names[growth.trained :], every[growth.trained :], strict=False))
        self._joint = every[len(names) :]
        self._readers = {} if self.is_sparse else value_readers(schema)
        # A column of a table has features even in a gap, so each record is asked for it.
        self._expected = [
            (name, self._readers[name], column)
            for name, column in self._trained.items()
            if not self.is_sparse and column.plan.kind != LeftOut.kind
        ]
        for column in self._gained.values():
            column.is_late = bool(self._expected)
        self._by_name = (self._trained if self.is_sparse else {}) | self._gained
        self._passed_over = set(growth.ignored) | {
            name for name, column in self._trained.items() if not self.is_sparse and not _is_open(column.plan)
        }
        self._names = Names([*self._trained, *growth.ignored], "The record", schema.keep_case)
        self.lasting = len(self.features)
        self._fill_tables(every, classes)
        self._all_numbers: tuple[tuple[str, ...], array] | None = None  # The keys and slots of such a record.

    @staticmethod
    def untouched(schema: Schema) -> Growth:
        """The growth of an encoding that has had none."""
        features = set(schema.feature_names())
        others = [*schema.columns, schema.label, schema.weight, schema.group]
        return Growth(len(features), [name for name in dict.fromkeys(others) if name and name not in features], {})

    def _sparse_columns(self) -> list[GrowingColumn]:
        sized = zip(self.schema.feature_names(), self._encoding.sizes.tolist(), strict=True)
        return [SparseNumbers(name, slot, self._rule, size) for slot, (name, size) in enumerate(sized, 1)]

    def _table_columns(self) -> list[GrowingColumn]:
        columns, start = [], 1
        for at, plan in enumerate(self._encoding.plans):
            kind = _KINDS.get(plan.kind, GrowingColumn)
            if plan.kind == "number" and at >= self._growth.trained:
                kind = NewNumbers
            columns.append(kind(plan, list(range(start, start + plan.width)), self._rule))
            start += plan.width
        return columns

    def _fill_tables(self, every: list[GrowingColumn], classes: int) -> None:
        columns, features = self.columns.records, self.features.records
        columns["scale"], columns["prior"] = 1, [PRIOR, *(column.prior(classes) for column in every)]
        columns["mends"][1:] = [isinstance(column, Texts) and column.plan.weighed for column in every]
        widths = [1] * len(every) if self.is_sparse else [plan.width for plan in self._encoding.plans]
        owners = np.repeat(np.arange(len(columns)), [1, *widths])
        features["column"], features["prior"], features["lasting"] = owners, columns["prior"][owners], 1

    def row(self, record: Record) -> Row:
        """The features that the record has now. Nothing changes."""
        if self._all_numbers and self._all_numbers[0] == tuple(record):
            try:  # The commonest kind of record needs no look at each column.
                if math.hypot(*record.values()) < LARGEST:
                    return Row(self._all_numbers[1][:], array("d", [*self._ones, *record.values()]))
            except (TypeError, OverflowError):
                pass
        row = Row(self._first[:], self._ones[:])
        for name, reader, column in self._expected:
            column.add(reader(record.get(name)), row)
        for column in self._joint:
            column.add(tuple(self._readers[name](record.get(name)) for name in column.plan.sources), row)
        find = self._by_name.get
        for name, cell in record.items():
            if found := find(name):
                found.add(cell, row)
            elif name not in self._passed_over and not is_gap(cell):
                if self._proper_name(name, record) != name:
                    return self.row(self._renamed(record))
                if len(name) <= LONGEST_KEY:
                    self._check_new(name, cell)
                    row.new_columns.append((name, cell))
        is_full = len(row.slots) == len(self._first) + len(record) and not (self._expected or self._joint)
        if is_full and all(type(find(name)) is NewNumbers for name in record):
            self._all_numbers = tuple(record), row.slots[:]
        return row

    def _renamed(self, record: Record) -> Record:
        return {self._proper_name(key, record): cell for key, cell in record.items()}

    def passes_over(self, key: str) -> bool:
        """Whether this key of a record is the label's, or that of a column which training left out."""
        return self._proper_name(key, {}) in self._passed_over

    def _proper_name(self, key: Any, record: Record) -> str:
        """Keys are matched to the columns of training as a header is. Columns that had no names also go by number."""
        name, schema = f"{key}".strip(), self.schema
        if name in self._by_name or not self._names.names:
            return name
        if name.isdecimal() and not (schema.sparse or (schema.header and schema.features)):
            return f"x{int(name) + (schema.first_index is None)}"
        at = self._names.get(name)
        return name if at is None or self._names.names[at] in record else self._names.names[at]

    def _check_new(self, name: str, cell: Cell) -> None:
        if not self.is_sparse:
            NewNumbers(NumberPlan(name, 0.0, 0.0, 1.0), [0], self._rule).add(cell, Row.empty())
            return
        SparseNumbers(name, 0, self._rule, 1.0).add(cell, Row.empty())
        if not self.schema.features and not (_INDEXED.fullmatch(name) and 0 < int(name[1:]) <= MAX_INDEX):
            raise InputError(
                f"The record has the key {quoted([name])}, but this model's columns have numbers, up to {MAX_INDEX:,}. "
                "Name them x1, x2 and so on."
            )

    def grow(self, record: Record, row: Row) -> Row:
        """Gain what is new in a record, whose row this is, and return its row then."""
        has_changed = False
        for column, cell in row.news:
            if not isinstance(column, NewNumbers):
                has_changed |= not column.gain(cell, self.features, row)
            elif (count := int(self.columns.records["count"][column.number])) < SAMPLE:
                self._doubt(column.plan.column, FirstValues(numbers=count))
        for name, cell in row.new_columns:
            self._add_column(name, cell)
            has_changed = True
        if unsettled := self._growth.unsettled:
            for name, cell in self._renamed(record).items():
                if name in unsettled and not is_gap(cell):
                    has_changed |= self._reconsider(name, cell)
        return self.row(record) if has_changed else row

    def _add_column(self, name: str, cell: Cell) -> None:
        if self.is_sparse:
            self._add_sparse(name, abs(self._rule.number(cell)) if self._encoding.settings.scale else 1.0)
        elif is_amount(name, cell, self._rule):
            self._make(name, "number", [])
        else:
            first = FirstValues()
            first.add(name, cell, self._rule)
            if self._make(name, first.kind(name), [cell]):
                self._doubt(name, FirstValues())

    def _add_sparse(self, name: str, size: float) -> None:
        """Columns that are known by their numbers have no holes between them, and so are never forgotten."""
        names = [name]
        if not self.schema.features:
            first = 1 if self.schema.first_index is None else self.schema.first_index
            names = [f"x{index}" for index in range(first + len(self._by_name), int(name[1:]) + 1)]
        for each in names:
            column = SparseNumbers(each, 0, self._rule, size)
            self._enter(each, column)
            column.slots = self.features.claim(column, self.features.take()).tolist()
            if not self.schema.features:
                self.features.records["lasting"][column.slots] = 1
                self.lasting += 1

    def _doubt(self, name: str, first: FirstValues) -> None:
        if len(self._growth.unsettled) < _MOST_UNSETTLED:
            self._growth.unsettled.setdefault(name, first)

    def _make(self, name: str, kind: str, cells: list[Cell]) -> bool:
        """Start a column with features for these cells, and return whether it has any."""
        column = self._empty(name, kind)
        self._enter(name, column)
        if kind == "number":
            column.slots = self.features.claim(column, self.features.take()).tolist()
            scaling = self.columns.records[column.number]
            scaling["running"], scaling["low"], scaling["high"] = 1, math.inf, -math.inf
            return True
        size = len(self.features)
        for cell in cells:
            column.add(cell, row := Row.empty())
            for _, new in row.news:
                column.gain(new, self.features, row)
        if len(self.features) == size:
            self._drop(name)
        return len(self.features) > size

    def _empty(self, name: str, kind: str) -> GrowingColumn:
        rule = self._rule
        if kind == "number":
            return NewNumbers(NumberPlan(name, 0.0, 0.0, 1.0), [], rule)
        if kind == "text":
            return Texts(TextPlan(name, [], SPLITTING, 0, _PIECES, weighed=False), [], rule)
        return Categories(
            CategoryPlan(name, [], None, None, rule.keep_case, rule.decimal, value_rule=rule.version), [], rule
        )

    def _enter(self, name: str, column: GrowingColumn) -> None:
        (column.number,) = self.columns.take()
        own = self.columns.records[column.number]
        own["scale"], own["prior"] = 1, PRIOR
        if self._expected:
            own["prior"], column.is_late = PRIOR * _LATE_COLUMN, True
        self._gained[name] = self._by_name[name] = column

    def _drop(self, name: str) -> None:
        self.columns.give_up([self._gained.pop(name).number])
        del self._by_name[name]
        self._all_numbers = None
        self._growth.unsettled.pop(name, None)

    def _reconsider(self, name: str, cell: Cell) -> bool:
        """Return whether the column is now of another kind. Its values then keep what they added to the scores."""
        first, old = self._growth.unsettled[name], self._gained[name]
        first.add(name, cell, self._rule)
        changes = type(old) is not _KINDS.get(first.kind(name), NewNumbers)
        if changes:
            added = [self.features.by_class[_slots_of(old, each)].sum(axis=0) for each in first.cells]
            self.features.give_up(np.flatnonzero(self.features.records["column"] == old.number).tolist())
            self._drop(name)
            if self._make(name, first.kind(name), first.cells):
                self._growth.unsettled[name] = first
                if first.kind(name) != "number" and not isinstance(old, NewNumbers):
                    for each, weights in zip(first.cells, added, strict=True):
                        if slots := _slots_of(self._gained[name], each):
                            self.features.by_class[slots] += weights / len(slots)
        if first.is_complete:
            self._growth.unsettled.pop(name, None)
        return changes

    def forget_if_full(self) -> None:
        """Forget the half of the gained features that were used least, and of those the longest ago."""
        if self.features.allowance >= 0:
            return
        room = min(MAX_GAINED, MAX_GAINED_WEIGHTS // max(1, self.features.by_class.shape[2]))
        spare = room - (len(self.features) - self.lasting)
        self.features.allowance = spare if self.is_sparse else min(spare, MAX_COLUMNS - len(self.columns))
        if self.features.allowance >= 0:
            return
        records = self.features.records
        gained = np.flatnonzero((records["column"] > 0) & (records["lasting"] == 0))
        if not len(gained):
            return
        uses, last = records["uses"][gained], records["last"][gained]
        middle = np.lexsort((last, uses))[max(len(gained) // 2, len(gained) - room)]
        lost = gained[(uses < uses[middle]) | ((uses == uses[middle]) & (last <= last[middle]))]
        records["uses"][gained] /= 2
        self.features.give_up(lost.tolist())
        kept = records["column"] > 0
        for _, _, column in self._expected:
            column.keep(kept)
        for name in [name for name, column in self._gained.items() if not column.keep(kept)]:
            self._drop(name)

    def settled(self, rows: float) -> tuple[Schema, Encoding, Growth, list[int], list[int]]:
        """The schema and the encoding as they are now, with the slot of each feature and the number of each column."""
        trained = {name: column for name, column in self._trained.items() if name not in self._gained}
        named = trained | self._gained
        every = [*named.values(), *self._joint]
        numbers, growth = (
            [INTERCEPT, *(column.number for column in every)],
            Growth(len(trained), self._growth.ignored, self._growth.unsettled),
        )
        if self.is_sparse:
            sizes = np.array([cast(SparseNumbers, column).size for column in every], np.float64)
            schema = replace(self.schema, width=len(named), features=list(named) if self.schema.features else [])
            slots = [INTERCEPT, *(column.slots[0] for column in every)]
            return schema, replace(self._encoding, sizes=sizes), growth, slots, numbers
        uses, plans, slots = np.ceil(self.features.records["uses"]).astype(np.int64), [], [INTERCEPT]
        for column in every:
            plan, own = column.settled(self.columns.records[column.number], uses)
            plans.append(plan)
            slots += own
        encoding = replace(self._encoding, plans=plans, named=self._encoding.named or bool(self._gained))
        return self._described(trained, rows), encoding, growth, slots, numbers

    def _described(self, trained: Mapping[str, GrowingColumn], rows: float) -> Schema:
        """A file may lack a column that most of the model's rows lacked."""
        schema, gained = self.schema, self._gained
        earlier = set(schema.feature_names()) - set(trained)
        numeric, spelled, optional = (
            [name for name in names if name not in earlier]
            for names in (schema.numeric, schema.spelled, schema.optional)
        )
        for name, column in gained.items():
            (numeric if isinstance(column, NewNumbers) else spelled).append(name)
        features, held = [*trained, *gained], self.columns.records["rows"]
        return replace(
            schema,
            features=features if schema.features or gained else [],
            width=len(features),
            numeric=numeric,
            spelled=spelled,
            optional=optional + [name for name, column in gained.items() if 2 * held[column.number] <= rows],
        )


_KINDS: dict[str, type[GrowingColumn]] = {"category": Categories, "text": Texts}


def _is_open(plan: Plan) -> bool:
    return isinstance(plan, LeftOut) and plan.reason in _NOTHING_TO_LEARN


def _slots_of(column: GrowingColumn, cell: Cell) -> list[int]:
    column.add(cell, row := Row.empty())
    return row.slots.tolist()
