"""Dates and times as people and programs write them, as seconds since 1970 in UTC."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time

import numpy as np

from rosenblatt.reading.numerals import distinct, number

Orders = frozenset[str] | None  # The orders of day, month and year that fit a column; None if no cell depends on it.

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = re.compile(
    r"(?:^|,? (?:at )?|[t:_])(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]\.?m\.?)? ?"
    r"(?:z|utc|gmt|[a-z]{1,3}[st]t?)? ?(?:(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?(?: utc)?(?= \d{4}$|$)"
)
_ANY_ORDER = re.compile(r"(\d\d?)([-/])(\d\d?)\2(\d{4}|\d\d)")
_FORMS = [
    re.compile(form)
    for form in (
        r"(?P<y>\d{4})(?P<mark>[-/.]) ?(?P<m>\d\d?)(?P=mark) ?(?P<d>\d\d?)\.?",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<y>\d{4})[年년] ?(?P<m>\d\d?)[月월](?: ?(?P<d>\d\d?)[日일])?",
        rf"{_DAY}\. ?(?P<m>\d\d?)\. ?{_YEAR}\.?",  # Where points part them, the day comes first.
        rf"{_DAY}[-./ ]*{_MONTH}[-,/ ]*{_YEAR}",
        rf"{_MONTH}[-/ ]{_DAY}[-,/ ]+{_YEAR}",
        rf"(?P<y>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}",
        rf"{_MONTH}(?:[- ](?=\d{{4}})|-){_YEAR}",
        rf"{_MONTH} {_DAY}",
    )
]
_EPOCH, _DAY_LENGTH = datetime(1970, 1, 1), 86_400
_LEAP_YEAR = "2000"  # for dates that have none, as in system logs


def instant(cell: object, order: str | None = None, as_written: bool = False) -> float:
    """The time that a cell names, or NaN. 05/01/2023 needs an `order`, and a time with no date is on the first day.

    `as_written`, it is the time on the writer's clock: an offset such as +02:00 is passed over.
    """
    if isinstance(cell, date | time | np.datetime64):
        cell = str(cell)
    if not isinstance(cell, str):
        return _from_number(number(cell))
    if len(cell) >= 10 and cell[4] == cell[7] == "-":
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            if moment.tzinfo is None:
                return (moment - _EPOCH).total_seconds()
            return (moment.replace(tzinfo=UTC) if as_written else moment).timestamp()
    if len(cell) > 60:
        return math.nan
    day, seconds = _day_and_time(cell, as_written)
    if not day:
        return math.nan if seconds is None else seconds
    if found := _ANY_ORDER.fullmatch(day):
        parts = dict(zip(order, found.group(1, 3, 4), strict=True)) if order else None
    elif (parts := next((found.groupdict() for form in _FORMS if (found := form.fullmatch(day))), None)) is None:
        return _from_number(number(cell))
    return _midnight(parts) + (seconds or 0) if parts else math.nan


def instants(cells: np.ndarray, order: str | None = None, as_written: bool = False) -> np.ndarray:
    """`instant` of each cell."""
    codes, values = distinct(cells)
    return np.array([instant(cell, order, as_written) for cell in values], np.float64)[codes]


def is_date(cell: str) -> bool:
    """Whether text is a date or a time in any order of day and month. A bare number is none."""
    return math.isnan(number(cell)) and any(not math.isnan(instant(cell, order)) for order in ("dmy", "mdy", "ymd"))


def date_orders(cells: np.ndarray) -> Orders:
    """Which of "dmy", "mdy" and "ymd" make a date of each cell such as 05/01/2023. Only if one is left is it known."""
    texts = [cell for cell in distinct(cells)[1] if isinstance(cell, str) and len(cell) <= 60 and cell[4:8:3] != "--"]
    days = {found.group(1, 3, 4) for text in texts if (found := _ANY_ORDER.fullmatch(_day_and_time(text)[0]))}
    # A year of two digits comes first so seldom that it is considered only where the last part varies as days do.
    year_first = len({day[0] for day in days}) < len({day[2] for day in days if len(day[2]) == 2})
    orders = ("dmy", "mdy", "ymd") if year_first else ("dmy", "mdy")
    fitting = list(filter(None, (_fitting(day, orders) for day in days)))
    return frozenset.intersection(*fitting) if fitting else None


def common_orders(first: Orders, second: Orders) -> Orders:
    """The orders that fit two blocks of a column."""
    return second if first is None else first if second is None else first & second


def _fitting(day: tuple[str, ...], orders: Iterable[str]) -> frozenset[str]:
    return frozenset(order for order in orders if not math.isnan(_midnight(dict(zip(order, day, strict=True)))))


def _day_and_time(cell: str, as_written: bool = False) -> tuple[str, float | None]:
    """The text without its weekday and time, and that time in seconds."""
    text = _WEEKDAY.sub("", " ".join(cell.lower().split()))
    if ":" not in text or not (found := _TIME.search(text)):
        return text, None
    hours, minutes = int(found["h"]), int(found["m"])
    if hours > 24 or minutes > 59:
        return text, None
    if found["half"]:
        hours = hours % 12 + (12 if found["half"].startswith("p") else 0)
    ahead = int(f"{found['sign']}1") * (60 * int(found["zh"]) + int(found["zm"] or 0)) if found["sign"] else 0
    ahead = 0 if as_written else ahead
    seconds = 3600 * hours + 60 * (minutes - ahead) + float((found["s"] or "0").replace(",", "."))
    return text[: found.start()] + text[found.end() :], seconds


def _midnight(parts: dict[str, str]) -> float:
    year, month = int(parts.get("y", _LEAP_YEAR)), parts["m"]
    if year < 100:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    try:
        day = datetime(year, _MONTHS.index(month) + 1 if month in _MONTHS else int(month), int(parts.get("d") or 1))
    except ValueError:
        return math.nan
    return (day - _EPOCH).total_seconds()


def _from_number(value: float) -> float:
    """A spreadsheet's count of days, a day such as 20240131, or seconds or milliseconds since 1970."""
    if 10_000 <= value <= 73_051:
        return round((value - 25_569) * _DAY_LENGTH, 3)
    if 19_000_101 <= value <= 21_001_231:
        return _midnight({"y": f"{value:.0f}"[:4], "m": f"{value:.0f}"[4:6], "d": f"{value:.0f}"[6:]})
    return value if 6e8 <= value <= 4e9 else value / 1000 if 6e11 <= value <= 4e12 else math.nan
