"""A table's blocks of cells as typed features, with the labels, weights, groups and times of their rows."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_matrix

from rosenblatt.errors import InputError, notice
from rosenblatt.reading.columns import ColumnTyper
from rosenblatt.reading.dataset import Places
from rosenblatt.reading.formats.records import sparse_entries
from rosenblatt.reading.formats.table import Cells, Table
from rosenblatt.reading.numerals import Coded, distinct, is_gap, number, plain_numbers
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.selection import ColumnRoles
from rosenblatt.wording import quoted, spell

_TOTAL = re.compile(
    r"\s*((grand|sub|overall)[- ]?)?(total[es]?|totaal|total g[eé]n[eé]ral|sum|summe|gesamt(summe|ergebnis)?"
    r"|итого|всего|[合总總小][计計]|합계|averages?|avg\.?|mean|median|mittelwert|durchschnitt|moyenne|promedio"
    r"|среднее|平均[值値]?|평균)( ?\(.*\))?\s*:?\s*",
    re.IGNORECASE,
)
# These may be names too, so they count only below a total, or in a row that has no class.
_STATISTIC = re.compile(r"\s*(all|overall|count|m[eé]dia|(min|max)(imum)?|sd|std?\.? ?(dev)?)\s*:?\s*", re.IGNORECASE)
_RULE = re.compile(r"\s*:?([-=_*.~—–])\1+:?\s*")
_MOST_TOTALS = 8  # rows


@dataclass
class TypedBlock:
    """The features are columns by name, or a sparse matrix. Labels, ids and times are as they were spelled."""

    features: dict[str, np.ndarray]
    places: Places
    matrix: csr_matrix | None = None
    labels: Coded | None = None
    ids: np.ndarray | None = None
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    times: np.ndarray | None = None


def typed_blocks(
    table: Table, selection: ColumnRoles, schema: Schema, options: ReadOptions, new: Collection[str] | None
) -> Iterator[TypedBlock]:
    """The schema learns about the features that are `new`. If that is None, it stays as it is."""
    typer = ColumnTyper(table, schema, options, new or ())
    positions = {name: at for at, name in enumerate(schema.features)}
    for block in _data_rows(table, selection.label, schema):
        places = Places.within(f"{table.name}, {table.unit}", block.lines)
        others = [at for at in (selection.weight, selection.time) if at is not None]
        typed = TypedBlock(typer(block, {} if schema.sparse else selection.features, places, others), places)
        for name in schema.optional:
            typed.features.setdefault(name, np.full(len(block.lines), np.nan))
        if schema.sparse:
            typed.matrix = _matrix(block, table, schema, positions, places, grow=new is not None, only=options.features)
        typed.labels = None if selection.label is None else block.coded(selection.label)
        typed.ids, typed.times = (None if at is None else block[at].copy() for at in (selection.ids, selection.time))
        if selection.weight is not None:
            typed.weights = _weights(block[selection.weight], typer.decimal, places)
        elif table.weighted and (block[-1] != "1").any():
            typed.weights = _weights(block[-1], typer.decimal, places)
        if selection.group is not None:
            typed.groups = _groups(block[selection.group], schema, places)
        del block
        yield typed


def _matrix(
    block: Cells, table: Table, schema: Schema, positions: dict[str, int], places: Places, grow: bool, only: object
) -> csr_matrix:
    """The block's records as sparse rows. In a sparse schema, `columns` are the keys that make no features."""
    left_out = set(schema.columns)

    def position(name: str) -> int | None:
        key = name.partition("=")[0]
        if grow and name not in positions and not {name, key} & left_out and (only is None or key in named):
            positions[name], schema.width = schema.width, schema.width + 1
            schema.features.append(name)
        return positions.get(name)

    named, rule = set(table.names), schema.rule
    cells = zip(*(block[at].tolist() for at in range(len(table.names))), strict=True) if block.records is None else ()
    records = block.records or (dict(zip(table.names, row, strict=True)) for row in cells)
    rows = [sparse_entries(record, position, rule) for record in records]
    starts, values = np.cumsum([0, *map(len, rows)]), np.fromiter(chain(*map(dict.values, rows)), np.float64)
    if np.isinf(values).any():
        row = int(np.searchsorted(starts, np.argmax(np.isinf(values)), side="right")) - 1
        raise InputError(f"{places(row)}: a value is infinite, or too large. Correct it, or leave its key out.")
    matrix = csr_matrix((values, np.fromiter(chain(*rows), np.int32), starts), (len(rows), schema.width))
    matrix.eliminate_zeros()
    return matrix.sorted_indices()


def _weights(cells: np.ndarray, decimal: str | None, places: Places) -> np.ndarray:
    if (weights := plain_numbers(cells, decimal)) is None:
        weights = np.array([number(cell, decimal) for cell in cells.tolist()])
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(np.argmax(bad))
        found = "is missing" if is_gap(cells[row]) else f"{quoted([cells[row]])} is not a number of 0 or more"
        raise InputError(f"{places(row)}: the weight {found}. Give each row one, such as 1.")
    return weights


def _groups(cells: np.ndarray, schema: Schema, places: Places) -> np.ndarray:
    (codes, values), fold = distinct(cells), schema.rule.fold
    groups = np.array([fold(spell(cell)) for cell in values], dtype=object)[codes]
    for row in np.flatnonzero(np.array([is_gap(cell) for cell in values])[codes]).tolist():
        groups[row] = places(row)
    return groups


def _data_rows(table: Table, label: int | None, schema: Schema) -> Iterator[Cells]:
    """The blocks without lines drawn across them, and last rows that sum up. With no label, every row is kept."""
    where, before = f"{table.name}, {table.unit}", None
    for block, following in pairwise(chain(table.blocks, [None])):
        assert block is not None
        keep = np.ones(len(block.lines), bool)
        if label is not None and table.delimiter:
            codes, values = block.coded(label)
            rules = [at for at, cell in enumerate(values) if _RULE.fullmatch(cell)]
            for row in np.flatnonzero(np.isin(codes, rules)).tolist() if rules else ():
                if all(_RULE.fullmatch(block.cell(at, row)) for at in range(len(table.names))):
                    notice(f"{where} {block.lines[row]}: skipped a line that is drawn across the table.", kind="rule")
                    keep[row] = False
        last = [] if following or table.sparse else np.flatnonzero(keep)[1:][-_MOST_TOTALS:].tolist()
        for row in _totals(table, [block, *filter(None, [before])], last, label, schema):
            if label is None:
                notice(f"{where} {block.lines[row]}: this looks like a row of totals, yet it is predicted.")
            else:
                notice(f"{where} {block.lines[row]}: skipped a row of totals. If it is data, move it up.")
                keep[row] = False
        if keep.any():
            yield block if keep.all() else block.only(np.flatnonzero(keep))
        before = block


def _totals(table: Table, blocks: list[Cells], last: list[int], label: int | None, schema: Schema) -> list[int]:
    """Those of the last rows that begin with a word such as Total, or have it for a label, as no other row does."""
    block, key, totals = blocks[0], schema.rule.key, []

    def is_new(at: int, row: int) -> bool:
        return sum(int((each[at] == block.cell(at, row)).sum()) for each in blocks) == 1

    for row in reversed(last):
        first = next((at for at in range(len(table.names)) if not is_gap(block.cell(at, row))), 0)
        cells = {at: str(block.cell(at, row)) for at in (first, label) if at is not None}
        named = [at for at in cells if _TOTAL.fullmatch(cells[at]) or _STATISTIC.fullmatch(cells[at])]
        if not any(is_new(at, row) for at in named):
            break
        sure = any(map(_TOTAL.fullmatch, cells.values()))
        if label is not None:
            cell = block.cell(label, row)
            is_class = not is_gap(cell) and (key(cell) in map(key, schema.labels) or not is_new(label, row))
            if is_class:
                sure &= label not in named and len(block.lines) >= 10
            else:
                sure |= first in named and len(block.lines) >= 10
        if sure:
            totals = last[last.index(row) :]
    return totals
