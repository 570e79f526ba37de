"""The compiled scanner of delimited text. It knows only regular rows, and leaves all others to `Dialect`."""

import math

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.reading.formats.number_parser import number_at

IRREGULAR = -1
# What `scan` notes of each column: its cells that are neither empty nor numbers, its decimal marks (1 for a point, 2
# for a comma, 3 for both), the row that shows the mark best, and whether that leaves no doubt, as 1.234 would.
WORDS, MARKS, TELLING, SURE = range(4)

_SPACE, _TAB, _FEED, _RETURN, _QUOTE, _POINT, _COMMA = b' \t\n\r".,'
_U = np.uint64


@inner
def _past_blanks(text: np.ndarray, at: int, tabs: bool) -> int:
    while text[_U(at)] == _SPACE or (tabs and text[_U(at)] == _TAB):
        at += 1
    return at


@inner
def _ends_field(letter: int, delimiter: int) -> bool:
    return (letter == delimiter) | (letter == _FEED) | ((letter == _TAB) & (delimiter == _SPACE))


@compiled
def scan(
    text: np.ndarray,
    delimiter: int,
    quotes: bool,
    padded: bool,
    values: np.ndarray,
    spans: np.ndarray,
    lines: np.ndarray,
    notes: np.ndarray,
) -> tuple[int, int, int]:
    """Fill `values[column, row]`, NaN for no number, and `spans[column, row]` from text that ends in a line feed.

    Returns the count of rows or IRREGULAR, and the lines and bytes that they took: all, unless a quote is left open.
    """
    width, runs = len(values), delimiter == _SPACE
    at = line = rows = 0
    while at < len(text):
        begun, column, filled, lines[rows] = at, 0, False, line
        if text[_U(_past_blanks(text, at, True) if runs else at)] == _FEED and width > 1:
            at, line = _past_blanks(text, at, True) + 1, line + 1
            continue
        while True:
            first = _past_blanks(text, at, runs)
            quoted = quotes and text[_U(first)] == _QUOTE
            start = first + 1 if quoted else first if padded or runs else at
            value, end, point = number_at(
                text, first + quoted, _POINT, _COMMA if quoted or delimiter != _COMMA else _POINT
            )
            at = end if runs else _past_blanks(text, end, False)
            stop = at
            if quoted:
                while at < len(text) and (text[_U(at)] != _QUOTE or text[_U(at + 1)] == _QUOTE):
                    line += text[_U(at)] == _FEED
                    at += 1 + (text[_U(at)] == _QUOTE)
                if at >= len(text):
                    return rows, lines[rows], begun
                if not _ends_field(text[at + 1], delimiter) or (line > lines[rows] and delimiter <= _SPACE):
                    return IRREGULAR, 0, 0
            else:
                while not _ends_field(text[_U(at)], delimiter):
                    at += 1
            if column == width:
                return IRREGULAR, 0, 0
            filled |= text[_U(first + quoted)] > _SPACE and at > first + quoted
            if at > stop or value != value:
                value = math.nan
                notes[column, WORDS] += at > first + quoted
            elif point >= 0:
                sure = end - point != 4 or not 1 <= abs(value) < 1000
                if not notes[column, SURE] and (sure or not notes[column, MARKS]):
                    notes[column, TELLING], notes[column, SURE] = rows, sure
                notes[column, MARKS] |= 1 + (text[_U(point)] == _COMMA)
            values[column, rows], spans[column, rows, 0], spans[column, rows, 1] = value, start, at
            column, at = column + 1, at + quoted
            if runs:
                at = _past_blanks(text, at, True)
            if text[_U(at)] == _FEED:
                break
            at += not runs
        if column < width or not filled:
            return IRREGULAR, 0, 0
        at, line, rows = at + 1, line + 1, rows + 1
    return rows, line, at


@compiled
def gather(
    text: np.ndarray, spans: np.ndarray, quotes: bool, slots: np.ndarray, codes: np.ndarray, spellings: np.ndarray
) -> int:
    """Number the distinct cells among the spans, and write each to `spellings` with a carriage return after it.

    `slots` is a hash table of rows, full of -1, whose size is a power of two. Returns the bytes written.
    """
    count = size = 0
    for row in range(len(spans)):  # With no branch to wait for, this fetches all the cells into the cache at once.
        codes[row] = text[_U(spans[row, 0])]
    for row in range(len(spans)):
        start, end, hashed = spans[row, 0], spans[row, 1], _U(0)
        for at in range(start, end):
            hashed = (hashed + _U(text[_U(at)]) + _U(1)) * _U(0x9E3779B97F4A7C15)
            hashed ^= hashed >> _U(32)
        slot = np.int64(hashed & _U(len(slots) - 1))
        while slots[slot] >= 0:
            other, at = spans[slots[slot], 0], start
            if spans[slots[slot], 1] - other == end - start:
                while at < end and text[_U(at)] == text[_U(other + at - start)]:
                    at += 1
                if at == end:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] >= 0:
            codes[row] = codes[slots[slot]]
            continue
        slots[slot], codes[row], count = row, count, count + 1
        at, quoted = start, quotes and text[start - 1] == _QUOTE
        while at < end:
            spellings[_U(size)] = text[_U(at)]
            at, size = at + 1 + (quoted and text[_U(at)] == _QUOTE), size + 1
        spellings[size], size = _RETURN, size + 1
    return size
