"""`TableStatistics`: count a table once, a block at a time, and then make as many encodings of it as are wanted."""

import math
from dataclasses import replace
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt.encoding import frames
from rosenblatt.encoding.category import MAX_CATEGORIES
from rosenblatt.encoding.date_statistics import DAY, DateStatistics, are_bare_times, seconds_of
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.features import largest_sizes
from rosenblatt.encoding.frames import CachedTable, Column, Table, as_csr
from rosenblatt.encoding.guessing import holds_dates
from rosenblatt.encoding.planning import Days, Planner, chosen_kinds
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.statistics import ColumnStatistics, Scope
from rosenblatt.errors import InputError, argument
from rosenblatt.reading.numerals import decimal_mark
from rosenblatt.reading.values import LATEST, ValueRule
from rosenblatt.threads import in_threads

_ROWS_FOR_THREADS = 50_000
_NOTHING = ColumnStatistics()
_MOST_DATES = 6  # columns, between each two of which the days are counted


class TableStatistics:
    """What is known of each column of the rows so far, in bounded memory.

    >>> statistics = TableStatistics(Settings(knots=3)).add([[1.0], [2.0]]).add([[4.0], [8.0]])
    >>> statistics.encoding().n_features, statistics.encoding(knots=0).n_features
    (3, 1)
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.columns: dict[str, ColumnStatistics] = {}  # none for a sparse matrix
        self.days: Days = {}
        self.sizes = np.zeros(0)  # the largest size in each column of a sparse matrix
        self.named = self.keep_case = False
        self.decimal: str | None = None
        self.value_rule = LATEST
        self._planner: Planner | None = None

    @property
    def rule(self) -> ValueRule:
        return ValueRule(self.decimal, self.keep_case, self.value_rule)

    @property
    def planner(self) -> Planner:
        self._planner = self._planner or Planner(self.columns, self.days, self.rule)
        return self._planner

    @property
    def n_columns(self) -> int:
        """0 until there are rows."""
        return len(self.columns) or len(self.sizes)

    @property
    def column_names(self) -> list[str]:
        return list(self.columns)

    def add(self, X: Table | CachedTable) -> Self:
        """Count one more block of rows."""
        block = self.of_block(X)
        if self.n_columns:
            return self.merge(block)
        vars(self).update(vars(block))
        return self

    def merge(self, later: "TableStatistics") -> Self:
        """Take in the statistics of later rows of the same columns, which are left as they are."""
        if not self.n_columns:
            self.columns = {name: ColumnStatistics() for name in later.columns}
            self.sizes, self.named, self.keep_case = later.sizes, later.named, later.keep_case
            self.value_rule = later.value_rule
        if self.columns.keys() != later.columns.keys():
            raise InputError("The two encoders were fitted on different columns, so they cannot be merged.")
        if later.n_columns != self.n_columns:
            raise frames.wrong_width(later.n_columns, self.n_columns)
        if self.settings.char_ngrams != later.settings.char_ngrams:
            raise InputError(f"The two encoders differ in {argument('char_ngrams')}, so they cannot be merged.")
        for name, column in self.columns.items():
            column.add(later.columns[name], _room(self.n_columns), self.settings.char_ngrams)
        for key, days in later.days.items():
            self.days.setdefault(key, ColumnStatistics()).add(days, _room(self.n_columns), None)
        self.sizes = np.maximum(self.sizes, later.sizes)
        self.decimal = self.decimal or later.decimal
        self._planner = None
        return self

    def encoding(self, **changes: Any) -> Encoding:
        """The encoding for the settings with these changes, such as `knots=4`. No notice is given twice.

        Nothing is counted again, and a column that the changes do not touch gets the very same plan each time. Knots,
        tails and pairs need a histogram, which is kept if the counting had any of the three. Days need `dates` then.
        """
        settings = replace(self.settings, **changes)
        plans = self.planner.plans(settings)
        return Encoding(plans, self.sizes, self.keep_case, self.decimal, settings, self.named, self.value_rule)

    def date_columns(self) -> dict[str, str]:
        """The columns of dates, used or not, each with its order of day, month and year for `instants`."""
        kinds = self.planner.kinds(self.settings)
        orders = {name: self.planner.order(name) for name, kind in kinds.items() if kind in ("date", "dates")}
        return {name: order for name, order in orders.items() if order}

    def of_block(self, X: Table | CachedTable) -> "TableStatistics":
        """The statistics of X alone, with its columns matched to these."""
        block = TableStatistics(self.settings)
        block.value_rule = self.value_rule
        table = X if isinstance(X, CachedTable) else CachedTable(X, keeps=False)
        if sparse.issparse(table.source):
            block._count_sparse(table.source)
        else:
            block._count_table(table, self)
        return block

    def _count_sparse(self, X: Table) -> None:
        if self.settings.categories or self.settings.text:
            raise InputError(f"{argument('categories')} and {argument('text')} are for tables, not sparse data.")
        for name in ("knots", "pairs", "ignore"):
            if getattr(self.settings, name):
                raise InputError(f"{argument(name)} is for tables, not sparse data.")
        matrix = as_csr(X)
        self.sizes = largest_sizes(matrix) if self.settings.scale else np.zeros(matrix.shape[1])

    def _count_table(self, table: CachedTable, earlier: "TableStatistics") -> None:
        settings, frame = self.settings, table.frame
        names = list(earlier.columns) or frames.column_names(frame)
        if len(set(names)) < len(names):
            raise InputError("Two columns of X have the same name. Rename one of them.")
        self.named = earlier.named if earlier.columns else frames.has_names(frame)
        as_read = frame.attrs  # A frame from `read` tells how its file was spelled.
        self.keep_case = bool(as_read.get("keep_case") if settings.keep_case is None else settings.keep_case)
        positions = list(range(len(names)))
        if earlier.n_columns:
            positions = frames.locate(table.source, frame, names, names, self.keep_case)
        self.decimal = settings.decimal or as_read.get("decimal") or earlier.decimal
        if not self.decimal:
            strings = (cells for cells in table.cells(positions) if cells.dtype == object)
            self.decimal = decimal_mark(filter(frames.may_hold_numbers, strings), table.place)
        columns = table.columns(positions, names, self.rule)
        chosen = chosen_kinds(names, settings, self.keep_case)
        bends = bool(settings.knots or settings.tails or settings.pairs)
        types, room, are_texts = frame.dtypes.tolist(), _room(len(names)), frames.is_texts(table.source)

        def count(at: int) -> ColumnStatistics:
            declared = isinstance(types[positions[at]], pd.CategoricalDtype)
            name, known = names[at], earlier.columns.get(names[at], _NOTHING)
            kind = chosen.get(name, "text" if are_texts else None)
            scope = Scope(room, known.numbers.ceiling(room), bends, settings.char_ngrams, declared, kind)
            statistics = ColumnStatistics.of(columns[at], scope)
            statistics.declared_category, statistics.declared_text = declared, are_texts
            if kind == "date" or not known.calendar.is_empty or holds_dates(name, statistics):
                statistics.calendar = DateStatistics.of(columns[at])
            return statistics

        found = (in_threads if len(frame) >= _ROWS_FOR_THREADS else map)(count, range(len(names)))
        self.columns = dict(zip(names, found, strict=True))
        if settings.dates:
            dated = [column for column in columns if self.columns[column.name].calendar.counts]
            for first, second in combinations(dated[:_MOST_DATES], 2):
                if are_bare_times(first) == are_bare_times(second):
                    self._count_days(first, second, Scope(room, math.inf, bends, None, False))

    def _count_days(self, first: Column, second: Column, scope: Scope) -> None:
        """The days from one column to the other, in each order of day and month that fits both."""
        calendars = [self.columns[column.name].calendar for column in (first, second)]
        counted: dict[tuple[str | None, ...], ColumnStatistics] = {}
        for order in calendars[0].counts.keys() & calendars[1].counts.keys():
            orders = tuple(order if calendar.orders else None for calendar in calendars)
            if orders not in counted:
                days = (seconds_of(second, orders[1]) - seconds_of(first, orders[0])) / DAY
                counted[orders] = ColumnStatistics.of(Column("", days), scope)
            self.days[first.name, second.name, order] = replace(counted[orders])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_planner": None}


def _room(n_columns: int) -> int:
    """How many distinct numbers are counted in each column, in case it turns out to hold categories."""
    return max(64, min(MAX_CATEGORIES, 1_000_000 // n_columns))
