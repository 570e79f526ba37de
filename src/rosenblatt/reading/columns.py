"""From the cells of a table's features to typed columns: numbers, or values as they were spelled."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.dataset import Places
from rosenblatt.reading.formats.table import Cells, Table
from rosenblatt.reading.formats.text_column import TextColumn
from rosenblatt.reading.numerals import (
    GAPS,
    NUMBER_GAPS,
    distinct,
    is_gap,
    is_number,
    number,
    plain_numbers,
    shown_mark,
    signs_in,
)
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.units import is_same, names_amounts, unit_of, without_unit
from rosenblatt.reading.values import FIRST, are_durations, check_unit, na_is_code
from rosenblatt.wording import like_others, quoted, spell

_USUAL_MARKS = {";": "comma", ",": "point"}


class ColumnTyper:
    """Types the blocks of one table alike. The first values of a column that is `new` tell the schema what it is."""

    def __init__(self, table: Table, schema: Schema, options: ReadOptions, new: Collection[str]) -> None:
        self.table, self.schema, self.new = table, schema, frozenset(new)
        self.decimal = options.decimal or table.decimal
        self.settled = self.decimal is not None
        self.knows_comma = schema.decimal == "comma"
        # Whether 7.006 may be taken for thousands, where the decimal mark is a comma.
        self.grouped = self.settled or schema.value_rule == FIRST or (schema.thousands and self.knows_comma)
        self.units, self.known = {name: unit for name, *unit in schema.units}, schema.known_units()
        self.spelled, self.numeric = set(schema.spelled), set(schema.numeric)
        self.unmet = set(new) - self.spelled - self.numeric
        self.valueless = self.unmet | self.numeric  # So far in this table. Only a column's first values give it a unit.

    def __call__(
        self, block: Cells, features: dict[str, int], places: Places, others: list[int]
    ) -> dict[str, np.ndarray]:
        """The typed features, by name. `others` are further columns of numbers, which may show the decimal mark."""
        guessed = {name: block.column(at) for name, at in features.items() if name not in self.spelled}
        parsed = {
            name: column
            for name, column in guessed.items()
            if isinstance(column, TextColumn) and column.numbers is not None
        }
        cells = {name: self._bare(name, block, features[name], places) for name in guessed if name not in parsed}
        cells = {name: column for name, column in cells.items() if name not in self.spelled}
        if not self.settled:
            self._settle(_evidence(parsed, [*cells.values(), *(block[at] for at in others)], places))
        cells |= {name: block[features[name]] for name in parsed if parsed[name].mark not in (None, self.decimal)}
        self._check_thousands(cells, places)
        columns = {}
        for name, at in features.items():
            if name in self.spelled:
                columns[name] = self._as_spelled(name, block, at)
                continue
            column = self._typed(name, cells[name], places) if name in cells else parsed[name].numbers
            assert column is not None
            if name in self.valueless and (column.dtype == object or not np.isnan(column).all()):
                self.valueless.remove(name)
                if name in self.unmet and column.dtype != object:
                    self.numeric.add(name)
                    self.schema.numeric.append(name)
                self.unmet.discard(name)
            columns[name] = column
        if len(self.new) == self.schema.width:
            self.schema.decimal = self.schema.decimal or self.decimal
        return columns

    def _bare(self, name: str, block: Cells, at: int, places: Places) -> np.ndarray:
        """The cells without their unit. A column that has none may turn out to be one of words or codes."""
        if (cells := block[at]).dtype != object:
            return cells
        unit = unit_of(cells) if name in self.valueless or name in self.units else None
        if unit and name in self.unmet and not names_amounts(unit[0], cells):
            unit = None
        if name in self.known:
            other = unit and not (name in self.units and is_same(unit, self.units[name]))
            for cell in distinct(cells)[1] if other else signs_in(cells).values():
                check_unit(f"{places(int(np.argmax(cells == cell)))}: ", name, cell, self.known[name])
        if unit and name not in self.units:
            self.units[name] = unit
            if self.schema.value_rule > FIRST:
                self.known.setdefault(name, []).append("".join(unit))
            advice = "Training had no unit there: check that it is the same."
            if name in self.new:
                self.schema.units.append([name, *unit])
                advice = f"If it holds categories, name it in {argument('categories')}."
            notice(
                f"{places(0)}: the column {quoted([name])} is read as numbers, without its unit "
                f"{quoted([''.join(unit)])}. {advice}"
            )
        if name in self.units:
            return without_unit(cells, self.units[name])
        if name in self.unmet:
            some = Counter(cell for cell in cells[:: len(cells) // 200 + 1].tolist() if not is_gap(cell, NUMBER_GAPS))
            if codes := _are_codes(some, self.table.names[at] in self.table.strings):
                self.schema.categories.append(name)
            if are_durations(some):
                self.numeric.add(name)
            elif codes or _are_words(some):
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

    def _check_thousands(self, columns: dict[str, np.ndarray], places: Places) -> None:
        """Beside 3,50, the cell 7.006 is 7006 only if a number has more marks, or its column also has hundreds.

        In a column with no comma, it is also enough that training had decimal commas.
        """
        mark, doubts = r"\." if self.decimal == "comma" else ",", []
        for name, cells in columns.items():
            if cells.dtype != object or (self.grouped and self.schema.thousands):
                continue
            text = "\n".join([cell for cell in cells.tolist() if type(cell) is str])
            if found := re.search(rf"(?m)^[^\d\n]*[1-9]\d{{0,2}}{mark}\d{{3}}(?!\d).*", text):
                self.schema.thousands |= name in self.new
                self.grouped |= bool(re.search(r"(?m)\d\.\d{3}[.,]\d|^[^\d\n]*[1-9]\d\d(?![\d.])", text))
                if "," in text or not self.knows_comma:
                    doubts.append((int(np.argmax(cells == found[0])), found[0]))
        if doubts and self.decimal == "comma" and not self.grouped:
            row, cell = doubts[0]
            raise InputError(
                f"{places(row)}: {quoted([cell])} stands among numbers with a decimal comma, and no other shows a "
                f"point between the thousands. If it is {number(cell, 'comma'):g}, pass "
                f"{argument('decimal', 'comma')}; if not, write it with a comma."
            )

    def _typed(self, name: str, cells: np.ndarray, places: Places) -> np.ndarray:
        """A column as float64 if it has only numbers and gaps; otherwise as objects, with NaN in the gaps."""
        column = cells.astype(np.float64, copy=False) if cells.dtype != object else plain_numbers(cells, self.decimal)
        if column is None:
            codes, values = distinct(cells)
            values = [math.nan if is_gap(cell) else cell for cell in values]
            rule = replace(self.schema.rule, decimal=self.decimal)
            numbers = np.array(list(map(rule.number if name in self.numeric else rule.numeral, values)))
            words = np.isnan(numbers) & np.array([cell == cell for cell in values])
            mixed = np.fromiter(values, dtype=object, count=len(values))
            if 2 * words[codes].sum() < len(cells):
                mixed[~words] = numbers[~words]
                self._mind_signs(name, cells, places)
            column = (mixed if words.any() else numbers)[codes]
        return _finite(name, column, cells, places)

    def _mind_signs(self, name: str, cells: np.ndarray, places: Places) -> None:
        found = signs_in(cells)
        if name in self.new and name not in self.known and any(found):
            entry = next((each for each in self.schema.currencies if each[0] == name), None)
            if entry is None:
                self.schema.currencies.append(entry := [name])
            entry += [sign for sign in found if sign and sign not in entry[1:]]
            found = found if len(entry) == 2 else {sign: found.get(sign, sign) for sign in entry[1:]}
        if len(found) > 1:
            notice(
                f"{places(0)}: the column {quoted([name])} mixes {quoted(found.values(), 3)}. Only a percentage is "
                "converted, to hundredths: check that the numbers are on one scale.",
                kind=f"{name} signs",
            )

    def _as_spelled(self, name: str, block: Cells, at: int) -> np.ndarray:
        """Only a model knows whether NA was one of its values, so after training that is left to it."""
        if isinstance(column := block.column(at), np.ndarray) and column.dtype.kind == "f":
            return column.astype(np.float64)
        codes, values = block.coded(at)
        gaps = GAPS if name in self.new and self.table.names[at] not in self.table.categories else frozenset([""])
        if "na" in gaps and "NA" in values and (name in self.schema.categories or na_is_code(values)):
            gaps -= {"na"}
            if name not in self.schema.categories:
                self.schema.categories.append(name)
        if not isinstance(column, TextColumn):
            values = [cell if type(cell) is str else "" if is_gap(cell) else spell(cell) for cell in values]
        spelled, lengths = np.array(values, dtype=object), np.fromiter(map(len, map(str.strip, values)), int)
        short = np.flatnonzero(lengths <= max(map(len, gaps))).tolist()
        spelled[[at for at in short if is_gap(values[at], gaps)]] = math.nan
        return spelled[codes]


def _evidence(
    parsed: dict[str, TextColumn], others: list[np.ndarray], places: Places
) -> Iterator[tuple[np.ndarray, Callable[[int], str]]]:
    """Cells that may show the decimal mark, with their places. Among parsed ones, a sure cell for each is enough."""
    shown: set[str | None] = {None}
    for column in parsed.values():
        if column.mark not in shown:
            cell = column.array[row := column.telling_row()].as_py()
            if math.isnan(number(cell, "point") + number(cell, "comma")):
                shown.add(column.mark)
            yield np.array([cell], dtype=object), places.only(slice(row, None))
    yield from ((cells, places) for cells in others)


def _are_codes(cells: Counter[object], typed_as_text: bool) -> bool:
    """Whether the cells are grades such as 1+, 1 and 1-, or digits that were stored as text for their leading zeros."""
    texts = [str(cell).strip() for cell in cells]
    return any(
        all(re.fullmatch(every, text) for text in texts) and any(re.fullmatch(some, text) for text in texts)
        for every, some in [(r"\d[+-]?", r"\d[+-]"), *([(r"[\d-]+", r"0\d[\d-]*")] if typed_as_text else [])]
    )


def _are_words(cells: Counter[object]) -> bool:
    """Whether most cells are words, or some are and others would lose by becoming numbers, as 02139 and 1- would."""
    words = sum(count for cell, count in cells.items() if not is_number(cell))
    return 2 * words > cells.total() or (words > 0 and any(re.fullmatch(r"0\d+|\d+-", str(cell)) for cell in cells))


def _finite(name: str, column: np.ndarray, cells: np.ndarray, places: Places) -> np.ndarray:
    """The column with a gap for each infinity."""
    infinite = (column == np.inf) | (column == -np.inf) if column.dtype == object else np.isinf(column)
    rows = np.flatnonzero(infinite).tolist()
    for row in rows:
        if re.search(r"\d", str(cells[row])):
            raise InputError(
                f"{places(row)}: {quoted([name])} is infinite, or too large. Correct it, or leave the cell empty."
            )
    if rows:
        notice(
            f"{places(rows[0])}: {quoted([cells[rows[0]]])} in the column {quoted([name])} is read as a "
            f"gap{like_others(len(rows) - 1, 'cell', 'there')}.",
            kind=f"{name} infinite",
        )
    return np.where(infinite, np.nan, column) if rows else column
