"""Records, such as JSON objects, as a table. A nested record is its fields, and a list of numbers is several."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np

from rosenblatt.errors import InputError, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.table import Cells, Table, batches, distinct_names
from rosenblatt.reading.numerals import Cell, is_gap
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import Names
from rosenblatt.reading.values import ValueRule, as_cell, check_characters
from rosenblatt.wording import counted, quoted

_SAMPLE = 10_000  # records
_PLAIN = frozenset([str, float, int, bool, type(None)])


def flattened(record: Mapping[Any, Any]) -> dict[str, Any]:
    """The values of a record by the names of their columns, such as size.width and v[0]."""
    flat: dict[str, Any] = {}
    for name, value in _leaves(record).items():
        if type(value) is list and _length(value) > 1:
            flat.update((f"{name}[{place}]", each) for place, each in enumerate(value))
        else:
            flat[name] = _cell(value) if type(value) is list else value
    return flat


def _leaves(record: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    if not prefix and _PLAIN.issuperset(map(type, record.values())):
        return dict(zip(map(str.strip, map(str, record)), record.values(), strict=True))
    leaves: dict[str, Any] = {}
    for key, value in record.items():
        name = f"{prefix}{key}".strip()
        if type(value) in _PLAIN:
            leaves[name] = value
        elif isinstance(value, Mapping):
            leaves |= _leaves(value, f"{name}.")
        else:
            value = value.tolist() if isinstance(value, np.ndarray) else value
            leaves[name] = (list(value) or None) if isinstance(value, list | tuple) else value
    return leaves


def _length(value: object) -> int:
    """How many columns a value fills; 0 for a list that fits none."""
    if type(value) is not list or (len(value) == 1 and not isinstance(value[0], list | dict)):
        return 1
    return len(value) if all(each is None or isinstance(each, int | float | np.number) for each in value) else 0


def _cell(value: object) -> Cell:
    if type(value) is not list:
        return as_cell(value)
    return as_cell(value[0]) if _length(value) == 1 else json.dumps(value, ensure_ascii=False, default=str)


def open_records(
    name: str, records: Callable[[], Iterator[tuple[int, Mapping[Any, Any]]]], kind: str, **details: Any
) -> Table:
    """The keys of the first records are the columns. `records` gives them all, each with its line, from the start."""
    where = f"{name}, {details.get('unit', 'line')}"
    sample, size = [], 0
    for _, record in islice(_all_leaves(records(), where), _SAMPLE):
        sample.append(record)
        if (size := size + len(repr(record))) > limits.BLOCK_CHARACTERS:
            break
    rows = Counter(key for record in sample for key in record)
    if not rows:
        raise InputError(f"{name} has no rows. Check that it was saved completely.")
    check_characters("record", rows)
    sparse = len(rows) > 100 and 10 * rows.total() < len(rows) * len(sample)
    lengths, strings = _shapes(sample, rows)
    columns = [(key, place) for key, length in lengths.items() for place in range(length or 1)]
    names = [f"{key}[{place}]" if lengths[key] > 1 else key for key, place in columns]
    if not sparse:
        limits.check_columns(len(names), name)

    def blocks() -> Iterator[Cells]:
        known = set(rows)
        for lines, batch in batches(
            _all_leaves(records(), where), rows.total() // len(sample) + 9 if sparse else len(names)
        ):
            for line, record in [] if sparse else zip(lines.tolist(), batch, strict=True):
                for key in [] if record.keys() <= known else sorted(record.keys() - known):
                    known.add(key)
                    notice(f"{where} {line}: the first rows lack the key {quoted([key])}, so it is left out.", "key")
            grid = cache(partial(_grid, batch, lines, lengths, where))
            yield Cells(lambda at, grid=grid: grid(columns[at][0])[:, columns[at][1]], lines, batch)  # type: ignore[misc]

    kind += ", sparse: a key that a row lacks counts as 0" if sparse else ""
    odd = {key: "lists of words or of several lengths" for key, length in lengths.items() if length != 1}
    for key in [key for key in rows if sparse and 2 * rows[key] > len(sample) > 20]:
        values = [record[key] for record in sample if type(record.get(key)) in (str, int)]
        if len(set(values)) > 0.9 * rows[key]:
            odd[key] = "a different value in each row"
    return Table(name, distinct_names(names, name), blocks(), kind, strings=strings, odd=odd, sparse=sparse, **details)


def _all_leaves(records: Iterator[tuple[int, Mapping[Any, Any]]], where: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, record in records:
        try:
            yield line, _leaves(record)
        except RecursionError:
            raise InputError(f"{where} {line}: it is nested too deeply. Flatten it.") from None


def _shapes(sample: list[dict[str, Any]], rows: Counter[str]) -> tuple[dict[str, int], frozenset[str]]:
    """The columns that each key fills, in their order, and the keys that hold only strings."""
    lengths: dict[str, int] = {}
    others = set()
    items = (item for record in sample for item in record.items() if item[1] is not None)
    for key, kind, length in {(key, type(value), _length(value) if type(value) is list else 1) for key, value in items}:
        lengths[key] = length if lengths.get(key, length) == length else 0
        if kind is not str:
            others.add(key)
    # The parts of a nested record stay together, and the default label is a key that most rows have.
    groups = {group: at for at, group in enumerate(dict.fromkeys(key.partition(".")[0] for key in rows))}
    nested = {key.rpartition(".")[0] for key in rows}
    last = max(reversed(next(filter(None, sample))), key=lambda key: 2 * rows[key] > len(sample))
    keys = sorted(rows, key=lambda key: (key == last, groups[key.partition(".")[0]]))
    return {key: lengths.get(key, 1) for key in keys if key in lengths or key not in nested}, frozenset(
        rows.keys() - others
    )


def _grid(
    records: list[dict[str, Any]], lines: np.ndarray, lengths: dict[str, int], where: str, key: str
) -> np.ndarray:
    length, cells = lengths[key], list[Cell]()
    values = [record.get(key) for record in records]
    if length == 1 and _PLAIN.issuperset(map(type, values)):
        return np.array([each if type(each) in (str, float) else as_cell(each) for each in values], object)[:, None]
    for row, value in enumerate(values):
        if length > 1 and (value is None or _length(value) == length):
            cells += map(as_cell, value or [None] * length)
        elif length in (0, _length(value)):
            cells.append(_cell(value))
        else:
            count = counted(len(value) if type(value) is list else 1, "value")
            raise InputError(
                f"{where} {lines[row]}: {quoted([key])} has {count}, unlike the first rows. A key must hold the same "
                "kind of thing in every row, and a row may have only one label."
            )
    return np.array(cells, dtype=object).reshape(len(records), -1)


def open_list(records: Sequence[Mapping[Any, Any]], like: Schema | None) -> Table:
    """A list of dictionaries. As for a single record, a column of training's that they all lack is empty."""
    name = "the list of records"
    table = open_records(name, lambda: enumerate(records, 1), f"{len(records):,} records", unit="row", in_memory=True)
    present = Names(table.names, name)
    absent = [each for each in like.features if present.get(each) is None] if like and not like.sparse else []
    if like and 0 < len(absent) < len(like.features):
        first = dict.fromkeys(absent) | dict(records[0])
        return open_list([first, *records[1:]], None)
    return table


def sparse_entries(
    record: Mapping[Any, Any], position: Callable[[str], int | None], rule: ValueRule
) -> dict[int, float]:
    """A record as a row of a sparse matrix. A number is the value of its key's feature, and a word sets key=word."""
    entries = {}
    for name, value in flattened(record).items():
        cell = as_cell(value)
        amount = rule.number(cell) if type(cell) is str else cell
        if amount != amount and not is_gap(cell):
            name, amount = f"{name}={rule.key(cell)}", 1.0
        if amount == amount and (at := position(name)) is not None:
            entries[at] = float(amount)
    return entries
