"""From the cells of a table's features to typed columns: numbers, or values as they were spelled."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.dataset import Places
from rosenblatt.reading.formats.table import Cells, Table
from rosenblatt.reading.numerals import GAPS, NUMBER_GAPS, distinct, is_gap, is_number, shown_mark, signs_in, typed
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.units import is_same, unit_of, without_unit
from rosenblatt.wording import counted, quoted, spell

_USUAL_MARKS = {";": "comma", ",": "point"}


class Typer:
    """Types the blocks of one table alike. In training, a column's first values tell the schema what it is."""

    def __init__(self, table: Table, schema: Schema, options: ReadOptions, training: bool) -> None:
        self.table, self.schema, self.training = table, schema, training
        self.decimal = options.decimal or table.decimal
        self.settled = self.decimal is not None
        self.units = {each[0]: each[1:] for each in schema.units if each}
        self.spelled, self.numeric = set(schema.spelled), set(schema.numeric)
        self.unmet = set(schema.features) - self.spelled - self.numeric if training else set()
        self.valueless = self.unmet | self.numeric  # So far in this table. Only a column's first values give it a unit.

    def __call__(
        self, block: Cells, features: dict[str, int], places: Places, others: list[int]
    ) -> dict[str, np.ndarray]:
        """The typed features, by name. `others` are further columns of numbers, which may show the decimal mark."""
        guessed = {name: at for name, at in features.items() if name not in self.spelled}
        parsed = {name: block.numbers[at] for name, at in guessed.items() if at in block.numbers}
        cells = {
            name: self._bare(name, block.columns[at], places) for name, at in guessed.items() if name not in parsed
        }

        def evidence() -> Iterator[tuple[np.ndarray, Callable[[int], str]]]:
            for _, mark, row, cell in parsed.values():
                if mark:
                    yield np.array([cell.decode()], dtype=object), places.only(slice(row, None))
            yield from ((column, places) for name, column in cells.items() if name not in self.spelled)
            yield from ((block.columns[at], places) for at in others)

        if not self.settled:
            self._settle(evidence())
        columns = {}
        for name, at in features.items():
            if name in self.spelled:
                columns[name] = self._as_spelled(block, at)
                continue
            if name in parsed and parsed[name].mark in (None, self.decimal):
                column = parsed[name].values
            else:
                column = _finite(
                    name, typed(cells.setdefault(name, block.columns[at]), self.decimal), block, at, places
                )
                if column.dtype != object and cells[name].dtype == object:
                    _notice_signs(name, cells[name], places)
            if name in self.valueless and (column.dtype == object or not np.isnan(column).all()):
                self.valueless.remove(name)
                if name in self.unmet:
                    self._meet(name, column, cells.get(name))
            columns[name] = column
        if self.training:
            self.schema.decimal = self.schema.decimal or self.decimal
        return columns

    def _bare(self, name: str, cells: np.ndarray, places: Places) -> np.ndarray:
        """The cells without their unit. A column that has none may turn out to be one of words or codes."""
        if cells.dtype != object:
            return cells
        unit = unit_of(cells) if name in self.valueless else None
        if unit and name not in self.units:
            self.units[name] = unit
            advice = "Training had no unit there: check that it is the same."
            if self.training:
                self.schema.units.append([name, *unit])
                advice = f"If it holds categories, name it in {argument('categories')}."
            notice(
                f"{places(0)}: the column {quoted([name])} is read as numbers, without its unit "
                f"{quoted([''.join(unit)])}. {advice}"
            )
        elif unit and self.training and not is_same(unit, self.units[name]):
            raise InputError(
                f"{places(0)}: the column {quoted([name])} has the unit {quoted([''.join(unit)])}, but an "
                f"earlier file has {quoted([''.join(self.units[name])])}. Convert them to one unit."
            )
        if name in self.units:
            return without_unit(cells, self.units[name])
        if name in self.unmet and _are_words(cells):
            self.spelled.add(name)
            self.schema.spelled.append(name)
        return cells

    def _settle(self, evidence: Iterator[tuple[np.ndarray, Callable[[int], str]]]) -> None:
        usual, delimiter = self.schema.decimal, self.table.delimiter
        # To take the 1.125 of another file for 1125, training's mark is not enough: the files must be of one make.
        alike = delimiter == self.schema.delimiter and (
            self.schema.thousands or _USUAL_MARKS.get(delimiter or "") == usual
        )
        shown = shown_mark(evidence, usual, doubt_points=delimiter == ";", alike=alike)
        self.decimal, self.settled = shown or usual, shown is not None
        if usual not in (None, self.decimal):
            notice(
                f"{self.table.name} has a decimal {self.decimal}, unlike the training data. "
                f"{argument('decimal')} overrides this."
            )

    def _meet(self, name: str, column: np.ndarray, cells: np.ndarray | None) -> None:
        self.unmet.remove(name)
        if column.dtype != object:
            self.numeric.add(name)
            self.schema.numeric.append(name)
        if cells is not None and cells.dtype == object:
            grouped = re.compile(r"\d\.\d{3}" if self.decimal == "comma" else r"\d,\d{3}")
            self.schema.thousands |= bool(grouped.search(" ".join(map(str, cells.tolist()))))

    def _as_spelled(self, block: Cells, at: int) -> np.ndarray:
        """Only a model knows whether NA was declared as one of its values, so after training that is left to it."""
        if not block.coded and block.columns[at].dtype.kind == "f":
            return block.columns[at].astype(np.float64)
        codes, values = block.coded(at) if block.coded else distinct(block.columns[at])
        declared = self.table.names[at] in self.table.categories
        gaps = GAPS if self.training and not declared else frozenset([""])
        longest = max(map(len, gaps))
        spelled = [
            cell
            if type(cell) is str and len(cell.strip()) > longest
            else math.nan
            if is_gap(cell, gaps)
            else spell(cell)
            for cell in values
        ]
        return np.array(spelled, dtype=object)[codes]


def _are_words(cells: np.ndarray) -> bool:
    """Whether most cells are words, or some are and others have a leading zero, as postcodes do."""
    some = Counter(cell for cell in cells[:: len(cells) // 200 + 1].tolist() if not is_gap(cell, NUMBER_GAPS))
    words = sum(count for cell, count in some.items() if not is_number(cell))
    return 2 * words > some.total() or (words > 0 and any(re.fullmatch(r"0\d+", str(cell)) for cell in some))


def _notice_signs(name: str, cells: np.ndarray, places: Places) -> None:
    if len(signs := signs_in(cells[:: len(cells) // 2000 + 1])) > 1:
        notice(
            f"{places(0)}: the column {quoted([name])} mixes {quoted(signs.values(), 3)}. The signs are dropped, and "
            "nothing is converted: check that the numbers are on one scale.",
            kind=f"{name} signs",
        )


def _finite(name: str, column: np.ndarray, block: Cells, at: int, places: Places) -> np.ndarray:
    """The column with a gap for each infinity."""
    infinite = (column == np.inf) | (column == -np.inf) if column.dtype == object else np.isinf(column)
    rows = np.flatnonzero(infinite).tolist()
    for row in rows:
        if re.search(r"\d", str(block.columns[at][row])):
            raise InputError(
                f"{places(row)}: {quoted([name])} is infinite, or too large. Correct it, or leave the cell empty."
            )
    if rows:
        others = f", like {counted(len(rows) - 1, 'other cell')} there" * (len(rows) > 1)
        notice(
            f"{places(rows[0])}: {quoted([block.columns[at][rows[0]]])} in the column {quoted([name])} is read as "
            f"a gap{others}.",
            kind=f"{name} infinite",
        )
    return np.where(infinite, np.nan, column) if rows else column
