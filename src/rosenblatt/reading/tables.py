"""From open tables to data sets."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rosenblatt.errors import InputError, argument, without_notices
from rosenblatt.reading import limits
from rosenblatt.reading.dataset import Dataset, Places, as_frame
from rosenblatt.reading.formats.table import Table
from rosenblatt.reading.labels import Labeller
from rosenblatt.reading.notices import check_label, notice_empty_rows
from rosenblatt.reading.options import ColumnOptions, ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.selection import Piece, choose, match, pieces
from rosenblatt.reading.spelling import Names
from rosenblatt.wording import counted

# Opens the tables, as a schema says if there is one, from some position on.
Tables = Callable[[Schema | None, int], Iterator[Table]]


class Training:
    """The rows of the training tables. The first table settles the columns, and the others are matched to it."""

    def __init__(self, tables: Tables, options: ReadOptions, kinds: ColumnOptions) -> None:
        self.tables, self.options = tables, options
        self.first = next(tables(None, 0))
        _check_labels_inside(self.first, options, tables)
        self.selection, self.schema = choose(self.first, options, kinds)
        self.labeller = Labeller(self.schema, options, self.first)
        self.weighted = False
        self.opened = [f"{self.first.name}: {self.first.description}"]

    def parts(self) -> Iterator[Piece]:
        """The pieces. The labels are known once the last has been given."""
        sample: dict[str, np.ndarray] = {}
        for piece in self._pieces():
            assert piece.labels is not None
            sample = sample or {name: cells[:: len(cells) // 2000 + 1].copy() for name, cells in piece.features.items()}
            self.labeller.count(piece.labels, piece.places)
            self.weighted |= piece.weights is not None
            if self.labeller.overflows and self.options.classes is None:
                break
            yield piece
        check_label(self.labeller, sample, self.first.name)
        self.labeller.learn(self.first.name)

    def _pieces(self) -> Iterator[Piece]:
        yield from pieces(self.first, self.selection, self.schema, self.options, training=True)
        for table in self.tables(self.schema, 1):
            self.opened.append(f"{table.name}: {table.description}")
            options = replace(self.options, label=None, weight=self.schema.weight, group=self.schema.group)
            selection = match(table, self.schema, options, True, None, self.schema.features)
            yield from pieces(table, selection, self.schema, self.options, training=True)

    def dataset(self, piece: Piece) -> Dataset | None:
        lines = [line + ", decimal comma" * (self.schema.decimal == "comma") for line in self.opened[:3]]
        lines += [f"and {counted(len(self.opened) - 3, 'more file')}"] * (len(self.opened) > 3)
        if self.options.label is None and self.first.label is None:
            lines[0] += f"; the label is the last column ({argument('label')} chooses another)"
        return _dataset(self._weighed(piece), self.schema, self.labeller, self.first.categories, lines)

    def _weighed(self, piece: Piece) -> Piece:
        """Where only some rows of a file state a weight, the others weigh 1."""
        lacking = self.weighted and piece.weights is None
        return replace(piece, weights=np.ones(len(piece.places.lines))) if lacking else piece

    def whole(self) -> Dataset:
        # The count is an estimate, so this first check is lenient.
        limits.check_fits(6 * self.first.rows * (self.schema.width + 1), self.first.name)
        parts, rows, guess = [], 0, int(1.05 * self.first.rows)
        features = dict.fromkeys(self.schema.features, np.empty(0))
        for piece in self.parts():
            limits.check_fits(8 * (rows + len(piece.places.lines)) * (self.schema.width + 2), self.first.name)
            _append(features, piece.features, rows, guess)
            parts.append(piece)
            rows += len(piece.places.lines)
        for column in features.values():
            column.resize(rows, refcheck=False)
        rest = zip(*((part.labels, self._weighed(part).weights, part.groups) for part in parts), strict=True)
        labels, weights, groups = (None if each[0] is None else np.concatenate(each) for each in rest)
        places = Places.joined([part.places for part in parts])
        dataset = self.dataset(Piece(features, labels, None, places, weights, groups))
        assert dataset is not None  # With no rows, `learn` has raised.
        return dataset


def _append(columns: dict[str, np.ndarray], cells: dict[str, np.ndarray], start: int, guess: int) -> None:
    """Move a piece's cells to the ends of the columns, so that the rows are never held twice."""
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
    tables: Tables, schema: Schema, options: ReadOptions, labelled: bool, id_column: str | None, needed: Sequence[str]
) -> Iterator[Dataset]:
    """The rows of further tables, read as the training tables were."""
    if schema.width > limits.MAX_COLUMNS:
        raise InputError(f"The model has {schema.width:,} features, more than a table may. Give it a LIBSVM file.")
    labeller = Labeller(schema, options)
    for table in tables(schema, 0):
        selection, count = match(table, schema, options, labelled, id_column, needed), 0
        for count, piece in enumerate(pieces(table, selection, schema, options, training=False), 1):
            if piece.labels is None:
                notice_empty_rows(piece, schema, first=count == 1)
            else:
                labeller.count(piece.labels, piece.places)
            if dataset := _dataset(piece, schema, labeller, frozenset(), [f"{table.name}: {table.description}"]):
                dataset.id_name = None if selection.ids is None else table.names[selection.ids]
                yield from dataset.in_parts(len(schema.classes))
        if not count:
            raise InputError(f"{table.name} has no rows. Check that it was saved completely.")
    if labelled:
        labeller.report(table.name)


def _dataset(
    piece: Piece, schema: Schema, labeller: Labeller, categories: frozenset[str], description: list[str]
) -> Dataset | None:
    """The piece's rows that have a wanted label, if there are any."""
    X = as_frame(piece.features, piece.places, categories)
    dataset = Dataset(X, None, piece.places, schema, description, piece.ids, weights=piece.weights, groups=piece.groups)
    return dataset if piece.labels is None else labeller(dataset, piece.labels)
