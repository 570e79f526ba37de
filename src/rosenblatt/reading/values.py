"""What a value means: the one rule for training and prediction, for every format, and for a single record.

A cell is a gap, a number or a word. In a column of numbers it stands for `ValueRule.number`, once the column's unit is
off. In any other column, two cells are one value if they have the same `ValueRule.key`.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading.numerals import CURRENCY, Cell, is_gap, number
from rosenblatt.reading.spelling import fold
from rosenblatt.reading.units import is_same, split_unit
from rosenblatt.wording import quoted, spell

if TYPE_CHECKING:
    from rosenblatt.reading.schema import Schema

_SURROGATE = re.compile(r"[\ud800-\udfff]")
FIRST, LATEST = 1, 2
BOOLEANS = {"false": 0, "true": 1}
_DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")


@dataclass(frozen=True)
class ValueRule:
    """A model keeps the version that it was trained with.

    In the first, 12% is 12, true and false are mere words, 1- is always −1, and the Turkish i's are three letters.
    """

    decimal: str | None = None
    keep_case: bool = False
    version: int = LATEST

    def numeral(self, cell: object) -> float:
        """The value of a cell that is a number on its face; NaN for any other."""
        return number(cell, self.decimal, hundredths=self.version > FIRST)

    def number(self, cell: object) -> float:
        """What a cell stands for in a column of numbers; NaN for a gap or a word."""
        value = self.numeral(cell)
        if value == value or self.version == FIRST:
            return value
        text = str(cell).strip().lower()
        if found := _DURATION.fullmatch(text):
            return 86_400 * int(found[1] or 0) + 3600 * int(found[2]) + 60 * int(found[3]) + float(found[4])
        return float(BOOLEANS.get(text, math.nan))

    def key(self, cell: object, by_spelling: bool = False) -> str:
        """What the spellings of one category share: 3, 3.0 and "03" unless `by_spelling`; "Male" and "male "."""
        word = self.fold(str(cell))
        if self.version > FIRST and word in BOOLEANS:
            return str(BOOLEANS[word])
        # The grade 1- is not −1, and $5 is not €5.
        if isinstance(cell, str) and (by_spelling or (self.version > FIRST and re.search(rf"-$|{CURRENCY}", word))):
            return word
        value = self.numeral(cell)
        return spell(value) if math.isfinite(value) else word

    def fold(self, text: str) -> str:
        """What the spellings of one word share."""
        return fold(text, self.keep_case, loosely=self.version > FIRST)


def as_cell(value: object) -> Cell:
    """A value of Python's as a file would hold it: a number, or text. A duration is seconds, and a gap is empty."""
    if type(value) in (str, float):
        return value  # type: ignore[return-value]
    if isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64):
        return int(value) if abs(int(value)) < 1e300 else "1e999"
    if is_gap(value) and not isinstance(value, str):
        return ""
    if isinstance(value, timedelta | np.timedelta64):
        return float(value / np.timedelta64(1, "s") if isinstance(value, np.timedelta64) else value.total_seconds())
    return float(value) if isinstance(value, float | np.floating) else str(value)


def check_characters(owner: str, cells: Iterable[object]) -> None:
    """Half of a surrogate pair is no character: a model that held one could be neither printed nor given a table."""
    for cell in cells:
        if isinstance(cell, str) and not cell.isascii() and (found := _SURROGATE.search(cell)):
            raise InputError(
                f"The {owner} has {cell!a:.40}, in which {found[0]!a} is half of a character. The text was "
                "cut or decoded wrongly: correct it."
            )


def are_durations(words: Collection[object]) -> bool:
    """Whether all are such as 1:30:00, and one is no time of day."""
    found = [each for word in words if (each := _DURATION.fullmatch(str(word).strip()))]
    return len(found) == len(words) and any(each[1] or int(each[2]) > 24 for each in found)


def na_is_code(words: Collection[object]) -> bool:
    """Whether NA is a value among these, as it is beside EU and AS, and not a gap, as it is beside YES and NO.

    Beside longer codes, such as EMEA, it is a value if the column leaves its gaps empty.
    """
    others = {str(word).strip() for word in words if not is_gap(word)}
    has_empty_cells = any(is_gap(word, frozenset([""])) for word in words)
    codes = [word for word in others - {"YES", "NO", "OK"} if len(word) == 2 or (has_empty_cells and len(word) > 2)]
    return bool(codes) and all(re.fullmatch("[A-Z]{2,5}", word) for word in others)


def value_readers(schema: "Schema") -> dict[str, Callable[[object], Cell]]:
    """For each feature, what turns one raw value into the cell that reading it from a file would give."""
    numeric, known = set(schema.numeric), schema.known_units()
    units = {name: unit for name, *unit in schema.units}
    return {
        name: partial(_amount, name, schema.rule, schema.thousands, units.get(name), known.get(name))
        if name in numeric or name in units or name in known
        else _word
        for name in schema.feature_names()
    }


def _word(value: object) -> Cell:
    cell = value if type(value) is str else as_cell(value)
    return math.nan if isinstance(cell, str) and not cell.strip() else cell


def _amount(
    name: str, rule: ValueRule, thousands: bool, unit: list[str] | None, known: list[str] | None, value: object
) -> Cell:
    cell = value if type(value) is float else as_cell(value)
    if not isinstance(cell, str):
        return float(cell)
    if unit and (found := split_unit(cell)) and is_same(found[0], unit):
        cell = found[1]
    elif known:
        check_unit("", name, cell, known)
    amount = rule.number(cell)
    # As in a file, the number may show another decimal mark than training's, and 7.006 needs a precedent to be 7006.
    if rule.version > FIRST and (amount != amount or (rule.decimal == "comma" and not thousands and "," not in cell)):
        amount = replace(rule, decimal="point" if rule.decimal == "comma" else "comma").number(cell)
    if math.isinf(amount) and not re.search(r"\d", cell):
        return math.nan
    return amount if amount == amount or is_gap(cell) else cell


def check_units(X: object, known: dict[str, list[str]]) -> None:
    """`check_unit` for a frame that no reader has seen."""
    for name in known.keys() & set(getattr(X, "columns", ())):
        for cell in set(X[name]):  # type: ignore[index]
            check_unit("", name, cell, known[name])


def check_unit(where: str, column: str, cell: object, known: list[str]) -> None:
    """Refuse an amount with another unit or currency than the `known` ones. A bare number has those."""
    if not (found := split_unit(cell)) or not (unit := "".join(found[0])):
        return
    sign = "".join(re.findall(f"[A-Z]*{CURRENCY}", str(cell))).removeprefix("US")
    if sign not in known and not any(is_same([unit], [each]) for each in known):
        raise InputError(
            f"{where}{quoted([cell])} in the column {quoted([column])} has the unit {quoted([unit])}, but the training "
            f"data has {quoted(known)}. Convert them to one unit."
        )
