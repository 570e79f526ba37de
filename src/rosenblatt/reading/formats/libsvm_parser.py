"""The compiled scanner of LIBSVM text: bytes in, the arrays of a CSR matrix out."""

import math

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.reading.formats.number_parser import number_at

# What `scan` found wrong, if anything.
SOUND, BAD_PAIR, BIG_INDEX = range(3)

_SPACE, _TAB, _FEED, _RETURN, _HASH, _COLON, _ZERO, _Q, _I, _D = b" \t\n\r#:0qid"
_U = np.uint64


@inner
def _ends_line(letter: int) -> bool:
    return (letter == _FEED) | (letter == _RETURN)


@compiled
def scan(
    text: np.ndarray,
    limit: int,
    labels: np.ndarray,
    lines: np.ndarray,
    starts: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    unread: np.ndarray,
) -> tuple[int, int, int, int, int, bool]:
    """Fill the arrays from text that ends in a line feed. A row with no label gets NaN.

    Each number left to Python gets a row in `unread`: its slot in `values` (for a label, -1 - its row), its start,
    its end and its line. Returns the fault, its position, the counts of lines, rows and unread numbers, and whether
    the indices of each row rise.
    """
    at = line = rows = count = left = 0
    last, in_row, rising = -1, False, True
    starts[0] = 0
    while at < len(text):
        letter = text[_U(at)]
        if _ends_line(letter):
            at += 1
            line += letter == _FEED or text[at] != _FEED
            if in_row:
                rows += 1
                starts[rows] = count
            last, in_row = -1, False
        elif (letter == _SPACE) | (letter == _TAB):
            at += 1
        elif letter == _HASH:
            while not _ends_line(text[at]):
                at += 1
        else:
            word, index = at, 0
            while _U(text[_U(at)]) - _U(_ZERO) <= _U(9):
                index = min(10 * index + text[_U(at)] - _ZERO, limit + 1)
                at += 1
            is_pair = at > word and text[_U(at)] == _COLON
            if is_pair and index > limit:
                return BIG_INDEX, word, line, rows, left, rising
            is_query = letter == _Q and text[at + 1] == _I and text[at + 2] == _D and text[at + 3] == _COLON
            if not is_pair and not is_query and (in_row or letter < _SPACE):
                return BAD_PAIR, word, line, rows, left, rising
            if not in_row:
                labels[rows], lines[rows], in_row = math.nan, line, True
            start = at + 1 if is_pair else word
            value, at = number_at(text, start)
            while text[_U(at)] > _SPACE and text[_U(at)] != _HASH:
                value, at = math.nan, at + 1
            if is_query:
                continue
            if value != value:
                unread[left, 0] = count if is_pair else -1 - rows
                unread[left, 1], unread[left, 2], unread[left, 3] = start, at, line
                left += 1
            if is_pair:
                indices[_U(count)], values[_U(count)] = index, value
                rising &= index > last
                last = index
                count += 1
            else:
                labels[rows] = value
    return SOUND, at, line, rows, left, rising
