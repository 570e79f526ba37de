"""Numbers with a unit: the same marks round every value of a column, as in 100.50 kr, USD 100.50 or ="100.50"."""

import re
from itertools import islice

import numpy as np

from rosenblatt.reading.numerals import NUMBER_GAPS, distinct, is_gap, is_number, number, signed

# A whole word before the digits, as in Zone 3, makes a code, unless it is cut short, as in approx. 5.
_BEFORE = r"""[^\W\d_]{1,3}\.?\s|[^\W\d_]{0,3}[^\w\s#.,:;|/+−(-]{1,2}\s?"""
_BEFORE += r"|[^\W\d_]{4,8}\.\s|(?:Rs|Rp|Fr|kr)\.(?=\d)|[^\W\d_]{1,3}(?=\d)"
_NUMBER = r"[-+−]?[.,]?\d(?:[\d.,'’\s]*\d)?(?:[eE][-+]?\d+)?"
_AFTER = r"[^\W\d_]{1,3}\.? [^\W\d_]{1,4}\.?|[^\s\d.,:;|@_-][^\s\d,;|]{0,11}[23]?"
_AFTER += r"|(?<=\s)(?![A-Z][a-z]{2})[^\W\d_][\w/.]{0,11}(?: [^\W\d_][\w/.]{0,11}){0,2}"  # But not 12 High Street.
_MARKED = re.compile(rf"([-+−]?)({_BEFORE}|)\s*({_NUMBER})\s*({_AFTER}|)")
_MONEY = re.compile("Rs|Rp|RM|Fr|kr|USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|AUD|CAD")
_OTHER_MONEY = re.compile("SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|KRW|IDR|RUB|TRY|ZAR|SGD|HKD|R")


def split_unit(cell: object) -> tuple[list[str], str] | None:
    """The marks before and after the number in a cell, and the number."""
    if not isinstance(cell, str) or len(cell) >= 80:
        return None
    found = _MARKED.fullmatch(signed(cell.strip()))
    return ([found[2].strip(), found[4]], found[1] + found[3]) if found else None


def is_same(unit: list[str], other: list[str]) -> bool:
    """kg is Kg, but mW is not MW."""
    return all(a == b or (a.lower() == b.lower() and a[:1] not in "mM") for a, b in zip(unit, other, strict=True))


def unit_of(cells: np.ndarray) -> list[str] | None:
    """What stands before and after the number in these cells, if that is always the same.

    A zero needs no unit, and one cell in twenty may be a word, such as "free".
    """
    first = islice((cell for cell in cells if not is_gap(cell, NUMBER_GAPS) and number(cell) != 0), 3)
    if not (unit := next((found[0] for cell in first if not is_number(cell) and (found := split_unit(cell))), None)):
        return None
    codes, values = distinct(cells)
    marked, words = [], 0
    for cell, rows in zip(values, np.bincount(codes).tolist(), strict=True):
        if (found := split_unit(cell)) and is_same(found[0], unit) and is_number(found[1]):
            marked.append(str(cell).strip())
        elif not (is_gap(cell, NUMBER_GAPS) or number(cell) == 0):
            words += rows
            if re.search(r"\d", str(cell)) or 20 * words > len(cells):
                return None
    return unit if len(marked) > words and not _are_codes(marked, unit[0]) else None


def names_amounts(before: str, cells: np.ndarray) -> bool:
    """Whether the numbers after this are amounts. After letters that are no money, as in Bus 10, they are codes."""
    priced = len(before) == 3 and before.isupper() and any(re.search(r"\d[.,]\d", str(cell)) for cell in cells[:1000])
    return not before.isalpha() or priced or any(each.fullmatch(before) for each in (_MONEY, _OTHER_MONEY))


def _are_codes(cells: list[str], before: str) -> bool:
    """Letters that touch the digits make codes, as in A11 or 1A, but for money, as in R12.50 or SGD1.5."""
    if _MONEY.fullmatch(before) and (len(cells) > 20 or re.search(r"[.,]", "".join(cells))):
        return False  # A few, as RM101, may be rooms.
    if not before.isalpha() or not any(re.search(rf"{before}\d", cell) for cell in cells):
        return len(cells) > 1 and all(re.fullmatch(r"\d[A-Z]", cell) for cell in cells)
    if len(before) == 3 and before.isupper():
        return not any(re.search(r"\d[.,]\d", cell) for cell in cells)
    return (len(before) == 1 and not before.isupper()) or not all(re.search(r"\d[.,]\d\d$", cell) for cell in cells)


def without_unit(cells: np.ndarray, unit: list[str]) -> np.ndarray:
    """The cells, of which those with this unit are bare numerals."""
    codes, values = distinct(cells)
    bare = [found[1] if (found := split_unit(cell)) and is_same(found[0], unit) else cell for cell in values]
    return np.array(bare, dtype=object)[codes]
