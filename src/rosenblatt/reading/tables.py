"""From open tables to data sets."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import sparse

from rosenblatt.errors import InputError, argument, without_notices
from rosenblatt.reading import limits
from rosenblatt.reading.blocks import TypedBlock, typed_blocks
from rosenblatt.reading.checks import check_label, notice_empty_rows
from rosenblatt.reading.dataset import Dataset, Places, as_frame
from rosenblatt.reading.dates import common_orders, date_orders, instant, is_date
from rosenblatt.reading.formats.table import Table
from rosenblatt.reading.labels import Labeller
from rosenblatt.reading.numerals import NUMBER_GAPS, distinct, is_gap, plain_numbers
from rosenblatt.reading.options import ColumnOptions, ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.selection import add_new_columns, choose, match
from rosenblatt.reading.spelling import Names
from rosenblatt.wording import counted, quoted

# Opens the tables, as a schema says if there is one, from some position on.
Tables = Callable[[Schema | None, int], Iterator[Table]]


class TableReader:
    """The rows of the training tables. The first table settles the columns, and the others are matched to it."""

    def __init__(self, tables: Tables, options: ReadOptions, kinds: ColumnOptions) -> None:
        self.tables, self.options = tables, options
        self.first = next(tables(None, 0))
        _check_labels_inside(self.first, options, tables)
        self.selection, self.schema = choose(self.first, options, kinds)
        self.labeller = Labeller(self.schema, options, self.first)
        self.weighted = False
        self.opened = [f"{self.first.name}: {self.first.description}"]

    def parts(self) -> Iterator[TypedBlock]:
        """The blocks. The labels, and the order of day and month, are known once the last has been given."""
        sample: dict[str, np.ndarray] = {}
        orders = None
        for block in self._blocks():
            assert block.labels is not None
            sample = sample or {name: cells[:: len(cells) // 2000 + 1].copy() for name, cells in block.features.items()}
            self.labeller.count(block.labels, block.places)
            self.weighted |= block.weights is not None
            orders = orders if block.times is None else common_orders(orders, date_orders(block.times))
            if self.labeller.overflows and self.options.classes is None:
                break
            yield block
        self.schema.time_order = min(orders) if orders and len(orders) == 1 else None
        check_label(self.labeller, sample, self.first.name)
        self.labeller.learn(self.first.name)

    def _blocks(self) -> Iterator[TypedBlock]:
        schema = self.schema
        yield from typed_blocks(self.first, self.selection, schema, self.options, schema.features)
        for table in self.tables(schema, 1):
            self.opened.append(f"{table.name}: {table.description}")
            options = replace(self.options, label=None, weight=schema.weight, group=schema.group, time=schema.time)
            selection = match(table, schema, options, True, None, schema.features)
            yield from typed_blocks(table, selection, schema, self.options, schema.features)

    def dataset(self, block: TypedBlock) -> Dataset | None:
        lines = [f"{line}, decimal comma" if self.schema.decimal == "comma" else line for line in self.opened[:3]]
        if len(self.opened) > 3:
            lines.append(f"and {counted(len(self.opened) - 3, 'more file')}")
        if self.options.label is None and self.first.label is None:
            lines[0] += f"; the label is the last column ({argument('label')} chooses another)"
        return _dataset(self._weighed(block), self.schema, self.labeller, self.schema.categories, lines)

    def _weighed(self, block: TypedBlock) -> TypedBlock:
        """Where only some rows of a file state a weight, the others weigh 1."""
        lacking = self.weighted and block.weights is None
        return replace(block, weights=np.ones(len(block.places.lines))) if lacking else block

    def whole(self) -> Dataset:
        # The count is an estimate, so this first check is lenient.
        limits.check_fits(6 * self.first.rows * (self.schema.width + 1), self.first.name)
        parts, rows, size, guess = [], 0, 0, int(1.05 * self.first.rows)
        features = dict.fromkeys(self.schema.features, np.empty(0))
        for block in self.parts():
            size += 8 * len(block.places.lines) * (len(features) + 2) + 12 * getattr(block.matrix, "nnz", 0)
            limits.check_fits(size, self.first.name)
            _append(features, block.features, rows, guess)
            parts.append(block)
            rows += len(block.places.lines)
        for column in features.values():
            column.resize(rows, refcheck=False)
        joined = TypedBlock(features, Places.joined([part.places for part in parts]))
        coded = [part.labels for part in parts if part.labels]
        offsets = np.cumsum([0, *(len(values) for _, values in coded)])
        codes = np.concatenate([each + offset for (each, _), offset in zip(coded, offsets, strict=False)])
        joined.labels = codes, [value for _, values in coded for value in values]
        for name in ("weights", "groups", "times"):
            if (columns := [getattr(self._weighed(part), name) for part in parts])[0] is not None:
                setattr(joined, name, np.concatenate(columns))
        if self.schema.sparse:
            joined.matrix = sparse.vstack([_widened(part.matrix, self.schema) for part in parts], format="csr")
        dataset = self.dataset(joined)
        assert dataset is not None  # With no rows, `learn` has raised.
        return dataset


def _append(columns: dict[str, np.ndarray], cells: dict[str, np.ndarray], start: int, guess: int) -> None:
    """Move a block's cells to the ends of the columns, so that the rows are never held twice."""
    while cells:
        name, part = cells.popitem()
        end, column = start + len(part), columns[name]
        if not start:
            column = np.empty(max(end, guess), part.dtype)
        elif part.dtype == object and column.dtype != object:
            column = column[:start].astype(object)
        if end > len(column):
            column.resize(end + end // 4, refcheck=False)
        column[start:end], columns[name] = part, column


def _check_labels_inside(first: Table, options: ReadOptions, tables: Tables) -> None:
    """Refuse a table of one column, and labels that are kept apart from their features."""
    second = None
    with without_notices(), suppress(InputError):  # It may be readable only once the first is known.
        second = next(tables(None, 1), None)
    widths = sorted(len(table.names) for table in (first, second) if table)
    label = options.label if isinstance(options.label, str) and not options.label.isdecimal() else ""
    elsewhere = os.path.isfile(label) or (second is not None and label in second.names)
    if (elsewhere and Names(first.names, first.name).get(label) is None) or widths[0] == 1 < widths[-1]:
        raise InputError(
            f"{first.name}: the features and the labels seem to be in two files, but each row must have both. Join "
            "them side by side first, as with paste -d, X.csv y.csv > both.csv, or with pandas.concat([X, y], axis=1)."
        )
    if widths[0] < 2:
        raise InputError(
            f"{first.name} has only one column, and training needs a feature and a label. If it has more, name what "
            f"separates them with {argument('delimiter')}."
        )


def like(
    tables: Tables,
    schema: Schema,
    options: ReadOptions,
    labelled: bool,
    id_column: str | None,
    needed: Sequence[str],
    extend: bool,
) -> Iterator[Dataset]:
    """The rows of further tables, read as the training tables were."""
    if schema.width > limits.MAX_COLUMNS and not schema.sparse:
        raise InputError(f"The model has {schema.width:,} features, more than a table may. Give it a LIBSVM file.")
    labeller, new = Labeller(schema, options, extend=extend), list[str]()
    for table in tables(schema, 0):
        selection, count = match(table, schema, options, labelled, id_column, needed), 0
        new += add_new_columns(table, selection, schema, options) if extend else []
        for count, block in enumerate(typed_blocks(table, selection, schema, options, new if extend else None), 1):
            if block.labels is not None:
                labeller.count(block.labels, block.places)
            elif block.features:
                notice_empty_rows(block, schema, first=count == 1)
            categories = [name for name in schema.categories if name in new]
            if dataset := _dataset(block, schema, labeller, categories, [f"{table.name}: {table.description}"]):
                dataset.id_name = None if selection.ids is None else table.names[selection.ids]
                yield from dataset.in_parts(len(schema.classes))
        if not count:
            raise InputError(f"{table.name} has no rows. Check that it was saved completely.")
    if labelled:
        labeller.report(table.name)


def _dataset(
    block: TypedBlock, schema: Schema, labeller: Labeller, categories: list[str], description: list[str]
) -> Dataset | None:
    """The block's rows that have a wanted label, if there are any."""
    X = (
        _widened(block.matrix, schema)
        if schema.sparse
        else as_frame(block.features, block.places, frozenset(categories))
    )
    dataset = Dataset(X, None, block.places, schema, description, block.ids, weights=block.weights, groups=block.groups)
    dataset.times = None if block.times is None else _times(block.times, schema, block.places)
    return dataset if block.labels is None else labeller(dataset, block.labels)


def _widened(matrix: sparse.csr_matrix, schema: Schema) -> sparse.csr_matrix:
    """With the columns that later blocks brought."""
    matrix.resize(matrix.shape[0], schema.width)
    return matrix


def _times(cells: np.ndarray, schema: Schema, places: Places) -> np.ndarray:
    """Numbers as they are, and dates as seconds."""
    codes, values = distinct(cells)
    if (times := plain_numbers(np.array(values, dtype=object), schema.decimal)) is None:
        numbers = [math.nan if is_gap(cell) else schema.rule.numeral(cell) for cell in values]
        times = np.array(
            [
                each if each == each else instant(cell, schema.time_order)
                for each, cell in zip(numbers, values, strict=True)
            ]
        )
    for at in np.flatnonzero(~np.isfinite(times)).tolist():
        if not is_gap(cell := values[at], NUMBER_GAPS):
            fault = "may have its day or its month first" if is_date(str(cell)) else "is no date or number"
            raise InputError(
                f"{places(int(np.argmax(codes == at)))}: {quoted([cell])} {fault}, so {argument('time')} cannot order "
                "the rows by it. Write dates as 2024-01-31."
            )
    return times[codes]
