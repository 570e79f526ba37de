"""Numbers and gaps as people write them, and which decimal mark a file uses."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import timedelta
from decimal import Decimal
from numbers import Real

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.wording import quoted

Cell = str | float
Coded = tuple[np.ndarray, list[Cell]]  # A column: for each row a position among the values, and those.

GAPS = frozenset(["", "?", "na", "n/a", "nan", "-nan", "null", "<na>", "#n/a", "#na", "\\n"])
# These are gaps among numbers, but may be real values among categories.
NUMBER_GAPS = GAPS | {"none", "missing", "-", "--", "–", "—", "."}

CURRENCY, _SIGN = "[$€£¥₹]", "[$€£¥₹%]"
_DRESSED = re.compile(rf"([-+]?) ?{_SIGN}? ?([-+]?)([\d.,][\d.,' ’]*?(?:[eE][-+]?\d+)?) ?{_SIGN}?(-?)")
_GROUPED = r"[1-9]\d{{0,2}}(?P<mark>[{0}' ’])(?:\d{{2,3}}(?P=mark))*\d{{3}}"
_DIGITS = {
    name: re.compile(rf"(?=[{mark}]?\d)({_GROUPED.format(group)}|\d*)(?:[{mark}](\d*))?([eE][-+]?\d+)?")
    for name, mark, group in [("point", ".", ","), ("comma", ",", ".")]
}
_NO_CENTS, _BRACKETS = re.compile(r"(?<=\d[.,])[-–—]{1,2}"), re.compile(r"([^()\d]*)\(([^()]+)\)([^()\d]*)")
_INFINITY = re.compile(r"[-+−]?inf(inity)?", re.IGNORECASE)
_PLAIN, _WORD = re.compile(r"-?[0-9]+(\.[0-9]+)?"), re.compile(r"[a-df-zA-DF-Z\u4e00-\u9fff]")  # These two save time.


def is_gap(cell: object, gaps: frozenset[str] = GAPS) -> bool:
    """Whether a cell stands for a missing value."""
    if isinstance(cell, str):
        return cell.strip().lower() in gaps
    return (
        cell != cell if isinstance(cell, float | int) else cell is None or str(cell).lower() in ("nan", "nat", "<na>")
    )


def number(cell: object, decimal: str | None = None, hundredths: bool = True) -> float:
    """The value of a cell, correctly rounded, or NaN if it is no number. $12 is 12, and 12% is 12 `hundredths`."""
    if not isinstance(cell, str):
        if isinstance(cell, timedelta):
            return cell.total_seconds()
        return float(cell) if isinstance(cell, Real | Decimal) and not isinstance(cell, bool) else math.nan
    if len(cell) > 400 or (_WORD.search(cell) and not _INFINITY.fullmatch(cell.strip())):
        return math.nan
    if decimal != "comma" and _PLAIN.fullmatch(cell):
        return float(cell)
    text = signed(unicodedata.normalize("NFKC", cell).strip().replace("−", "-").replace("–", "-"))
    dressed = _DRESSED.fullmatch(text)
    if dressed is None:
        return float(text) if _INFINITY.fullmatch(text) else math.nan
    sign, digits = dressed[1] + dressed[2] + dressed[4], _DIGITS[decimal or "point"].fullmatch(dressed[3])
    if digits is None or len(sign) > 1:
        return math.nan
    whole = digits[1].replace(digits["mark"], "") if digits["mark"] else digits[1]
    power = int((digits[4] or "e0")[1:]) - (2 if hundredths and "%" in text else 0)
    return float(f"{sign}{whole}.{digits[3] or 0}e{power}")


def signed(text: str) -> str:
    """An amount with a minus only if it is negative, as $(12) is and the whole price 107,- is not."""
    text = _NO_CENTS.sub("0", text)
    return "-" + "".join(found.groups()) if (found := _BRACKETS.fullmatch(text)) else text


def is_number(cell: object) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return not (math.isnan(number(cell, "point")) and math.isnan(number(cell, "comma")))


def signs_in(cells: np.ndarray) -> dict[str, str]:
    """The percent and currency signs in a column, each with a cell. Among percentages, no sign is one too."""
    values = [cell for cell in distinct(cells)[1] if isinstance(cell, str)]
    if not re.search(_SIGN, "".join(values)):
        return {}
    found = {"".join(re.findall(_SIGN, cell)): cell for cell in reversed(values) if re.search("[1-9]", cell)}
    return found if "%" in found else {sign: cell for sign, cell in found.items() if sign}


def is_run(cell: str) -> bool:
    """Whether a cell is several numbers with spaces between them."""
    words = cell.split(maxsplit=20)[:20]
    return len(words) > 1 and all(map(is_number, words)) and not is_number(cell)


def plain_numbers(cells: np.ndarray, decimal: str | None) -> np.ndarray | None:
    """The quick way: the values of cells that `float` reads, if all are such."""
    try:
        if decimal != "comma":
            values = cells.astype(np.float64)
            text = "".join([cell for cell in cells.tolist() if type(cell) is str])
            return None if "_" in text else values  # `float` reads 1_2 as 12.
        text = "\n".join(cells.tolist())
        if "." in text or "_" in text:
            return None
        return np.array(text.replace(",", ".").split("\n"), dtype=np.float64).reshape(cells.shape)
    except (ValueError, TypeError, OverflowError):
        return None


def distinct(cells: np.ndarray) -> Coded:
    """The distinct cells, and for each row the position of its cell among them."""
    import pandas as pd  # A model that predicts single records does without it.

    if cells.dtype != object:
        codes, values = pd.factorize(cells, use_na_sentinel=False)
        return codes, values.tolist()
    # pandas compares text only up to a NUL, so that is left to a dictionary. But the readers give equal cells one
    # object, so in a long column the addresses do most of the work.
    objects = pd.factorize(np.frombuffer(cells.tobytes(), np.intp), size_hint=64)[0] if len(cells) > 1000 else None
    items = (cells if objects is None else cells[first_rows(objects)]).tolist()
    try:
        if objects is not None and len(set(items)) == len(items):
            return objects, items
        positions = {cell: position for position, cell in enumerate(dict.fromkeys(items))}
    except TypeError as error:
        raise InputError(f"A cell must be a string or a number, not a collection ({error}).") from None
    codes = np.fromiter(map(positions.__getitem__, items), np.intp, len(items))
    return codes if objects is None else codes[objects], list(positions)


def first_rows(codes: np.ndarray) -> np.ndarray:
    """The row in which each code of `distinct` first occurs."""
    return np.maximum.accumulate(codes).searchsorted(np.arange(codes.max(initial=-1) + 1))


def decimal_mark(columns: Iterable[np.ndarray], place: Callable[[int], str]) -> str | None:
    """The decimal mark that columns of text show, "point" or "comma", if they show any."""
    return shown_mark((cells, place) for cells in columns)


def shown_mark(
    columns: Iterable[tuple[np.ndarray, Callable[[int], str]]],
    usual: str | None = None,
    doubt_points: bool = False,
    alike: bool = False,
) -> str | None:
    """The decimal mark that columns show, each given with the places of its rows.

    1,234 could be either, and so could 1.234 where points may well separate thousands (`doubt_points`). The `usual`
    mark settles that, but makes thousands of them only if the file is `alike` to those that had it.
    """
    shown: dict[str, tuple[str, str]] = {}
    for cells, place in columns:
        has_text = cells.dtype == object and str in set(map(type, cells))
        if has_text and not ("point" in shown and plain_numbers(cells, "point") is not None):
            shown = {kind: (place(row), cell) for kind, (row, cell) in _marks_shown(cells).items()} | shown
    if (dotted := shown.pop("dotted", None)) and "point" not in shown:
        # These may be addresses or telephone numbers, such as 192.168.100.101, so they prove nothing of other columns.
        if doubt_points or "open point" not in shown:
            shown.setdefault("comma", dotted)
        doubt_points = True
    choices = argument("decimal", "point"), argument("decimal", "comma")
    if "point" in shown and "comma" in shown and not usual:
        (where, cell), (elsewhere, other) = shown["comma"], shown["point"]
        raise InputError(
            f"{where}: {quoted([cell])} has a decimal comma, but {quoted([other])} ({elsewhere}) has a decimal point. "
            f"Write them alike, or choose with {' or '.join(choices)}."
        )
    for mark in (usual, "point", "comma"):
        if mark in shown:
            return mark
    if shown and usual and (alike or f"open {usual}" in shown):
        return usual
    if doubt := shown.get("open comma") or (shown.get("open point") if doubt_points else None):
        where, cell = doubt
        raise InputError(
            f"{where}: {quoted([cell])} is {number(cell, 'point'):g} with {choices[0]}, and "
            f"{number(cell, 'comma'):g} with {choices[1]}. Pass the one that is meant."
        )
    return "point" if shown else None


def _marks_shown(cells: np.ndarray) -> dict[str, tuple[int, str]]:
    """The first row and cell that give each kind of evidence, if this is a column of numbers."""
    codes, values = distinct(cells)
    some = [cell for cell in values[:50] if not is_gap(cell, NUMBER_GAPS)]
    if sum(map(is_number, some)) <= 0.7 * len(some):
        return {}
    shown: dict[str, tuple[int, str]] = {}
    for at, cell in enumerate(values):
        if not isinstance(cell, str) or ("," not in cell and ("point" in shown or "." not in cell)):
            continue
        point, comma = number(cell, "point"), number(cell, "comma")
        if math.isnan(point) != math.isnan(comma):
            kind = "point" if math.isnan(comma) else "dotted" if re.fullmatch(r"\d{3}(\.\d{3})+", cell) else "comma"
        elif not math.isnan(point):
            kind = "open comma" if "," in cell else "open point"
        else:
            continue
        if kind not in shown:
            shown[kind] = (int(np.argmax(codes == at)), cell)
    if "dotted" in shown:
        shown.pop("open point", None)
    return shown
