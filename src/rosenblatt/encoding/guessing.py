"""Is a column a number, a category, text, or something to leave out?"""

import re
from collections import Counter
from itertools import islice

from rosenblatt.encoding.category import FEW
from rosenblatt.encoding.ngrams.characters import rough_words
from rosenblatt.encoding.statistics import ColumnStatistics, NumberStatistics
from rosenblatt.errors import argument, notice
from rosenblatt.reading.numerals import is_run
from rosenblatt.wording import quoted

ID_NAME = re.compile(
    r"(?i:unnamed: \d+|__index_level_\d+__|#|no\.?|nr\.?|idx|index|row|rownames|row[ _]?(number|num|no)|(.*[ _.-])?id)"
    r"|.*[a-z](Id|ID)|.*编号|序号"
)
_DATE_NAME = re.compile(
    r"(?i:(.*[ _.-])?(date|datetime|timestamp|time|day|at|ts)([ _.-].*)?)|.*[a-z]Date|.*(日期|时间)"
)
_DATE_RANGES = [(19_000_101, 21_001_231), (6e8, 4e9), (6e11, 4e12)]  # 20240131; seconds or milliseconds since 1970
_SERIAL_NAME = re.compile(r"(?i:(.*[ _.-])?(date|datetime|datum)([ _.-].*)?)|.*[a-z]Date|.*日期")
_SERIAL_DAYS = (10_000, 73_051)  # A spreadsheet's numbers for the days from 1927 to 2100.
_YEAR_NAME = re.compile(r"(?i:(.*[ _.-])?(year|yr|jahr|ann[ée]e|a[ñn]n?o)([ _.-].*)?)|.*[a-z]Year|.*年[份度]?")
_YEARS = (1500, 2200)
_DIGITS = re.compile(r"\d+(?:[-/_]\d+)*")
_WITH_UNIT = re.compile(r"\s*[-+]?\d[\d.,]*\s*[^\d\s]{1,8}\s*")


def is_counter(name: str, numbers: NumberStatistics) -> bool:
    """Whether numbers merely number the rows, even if they were shuffled, or some rows were held out."""
    if not numbers.whole or numbers.count < 3 or numbers.low < 0 or numbers.counts.max() > 1:
        # Tables that were joined end to end repeat the index that pandas saved.
        return numbers.whole and len(numbers.values) > FEW and name in ("Unnamed: 0", "__index_level_0__")
    if ID_NAME.fullmatch(name):
        return True
    if _YEAR_NAME.fullmatch(name) or _YEARS[0] <= numbers.low <= numbers.high <= _YEARS[1]:
        return False
    dense = numbers.count >= 0.4 * (numbers.high - numbers.low + 1)
    return numbers.count >= FEW and dense and (numbers.rising or numbers.low <= 10)


def _are_dates(name: str, numbers: NumberStatistics) -> bool:
    """Numbers are dates only if the name says so too. A "time" of 40,000 is likelier a measurement than a day."""
    ranges = [
        *(_DATE_RANGES if _DATE_NAME.fullmatch(name) else []),
        *([_SERIAL_DAYS] if _SERIAL_NAME.fullmatch(name) else []),
    ]
    return any(low <= numbers.low and numbers.high <= high for low, high in ranges)


def _words_recur(spellings: Counter[str]) -> bool:
    """Whether many new rows would bring a value that is new, but made of known words, as titles do.

    The values that occur once tell what new rows will be like (Good and Turing's estimate).
    """
    once = [cell for cell, count in spellings.items() if count == 1]
    if len(once) < 0.15 * spellings.total():
        return False
    values = Counter(word for cell in spellings for word in set(rough_words(cell.casefold())))
    known = [values[word] > 1 for cell in once for word in rough_words(cell.casefold())]
    return sum(known) > 0.4 * len(known)


def _are_numbered_names(column: ColumnStatistics) -> bool:
    """Names such as Patient 17 are no text. Their digits would only tell the order of the rows."""
    spellings = column.spellings
    if len(spellings) <= FEW or spellings.total() != column.words or column.numbers.count:
        return False
    first = _DIGITS.sub("0", next(iter(spellings)))
    return first.count("0") == 1 and all(_DIGITS.sub("0", cell) == first for cell in spellings)


def _holds_numbers(column: ColumnStatistics) -> bool:
    numbers, strays = column.numbers, column.words - column.blanks
    few_words = len(column.spellings) <= 3 and len(numbers.values) > FEW
    return numbers.count > strays and (strays <= max(1, numbers.count / 20) or few_words)


def holds_dates(name: str, column: ColumnStatistics) -> bool:
    if _holds_numbers(column):
        return _are_dates(name, column.numbers) and not ID_NAME.fullmatch(name)
    return column.dates > 0.8 * (column.words - column.blanks + column.numbers.count)


def guess(name: str, column: ColumnStatistics) -> str:
    """A kind of column, or the reason to leave it out."""
    numbers, strays = column.numbers, column.words - column.blanks
    if column.verdict:
        return column.verdict
    if not numbers.count and not column.words:
        return "empty"
    if column.declared_category:
        return "category"
    if column.declared_text:
        return "text"
    if holds_dates(name, column):
        return "dates"
    if _holds_numbers(column):
        return "a row counter" if is_counter(name, numbers) else "number"
    if column.first_word and all(map(is_run, [column.first_word[1], *islice(column.spellings, 20)])):
        notice(
            f"{column.first_word[0]}: the column {quoted([name])} has several numbers in a cell, and they are read "
            f"as words. Give each a column of its own, or pass the right {argument('delimiter')}."
        )
    different = len(column.spellings)
    listed = column.spellings.total()
    unique = different > FEW and different == listed and not numbers.count
    if not _are_numbered_names(column):
        varied = different > listed / 2 or different > 1000 or listed < column.words / 2
        if varied and column.length >= (2.5 if column.words > FEW or different == listed else 4) * column.words:
            return "text"
        phrases = different > FEW and column.length >= 1.5 * column.words > 6 * numbers.count
        if phrases and (unique or _words_recur(column.spellings)):
            return "text"
    if unique:
        return "a different value in each row"
    if column.first_word and len(numbers.values) > FEW and numbers.count > strays:
        place, cell = column.first_word
        notice(
            f"{place}: the column {quoted([name])} has many words such as {quoted([cell])} among its numbers, so "
            f"it is read as categories. With {argument('numbers')}, the words would be gaps."
        )
    elif different > FEW and sum(map(bool, map(_WITH_UNIT.fullmatch, column.spellings))) > 0.9 * different:
        notice(
            f"The column {quoted([name])} has numbers with a unit, such as {quoted(list(column.spellings)[:1])}, so "
            "it is read as categories. Remove the unit to have them read as numbers."
        )
    return "category"
