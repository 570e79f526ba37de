"""Which of a table's first rows are titles, which is the header, and which are notes on the columns."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.formats.table import Record
from rosenblatt.reading.numerals import NUMBER_GAPS, is_gap, is_number, number
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import Names, fold
from rosenblatt.wording import quoted

# The types and roles of columns, as Orange writes them.
_TYPES = {"continuous", "discrete", "string", "time", *"cdst", "class", "meta", "ignore", "weight"}


def find_top(rows: list[Record], width: int, where: str, options: ReadOptions, like: Schema | None) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header."""
    if options.skip_rows is not None:
        return 0, _is_header(rows, width, where, options.label, like) if options.header is None else options.header
    if like and options.header is not False and (named := _named_row(rows, like)) is not None:
        return named, True
    top = _count_titles(rows, width, like is not None)
    if options.header is False:
        return top, False
    # A row of several names gives way only to a better header, even if it leaves columns without a name.
    above = [cell for cell in rows[top - 1][1] if not blank(cell)] if top else []
    rival = len(above) > 1 and all(map(is_word, above)) and above[0][0] != "#" and len(rows[top - 1][1]) >= width
    if options.header:
        return top - (rival and not (_all_words(rows[top][1], width) and _numbers_below(rows, top, width))), True
    found = _is_header(rows[top:], width, where, options.label, like)
    return top - (rival and not found), found or rival


def blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()


def is_word(cell: str) -> bool:
    return not is_gap(cell, NUMBER_GAPS) and not is_number(cell)


def _has_label(rows: list[Record], label: str | int | None) -> bool:
    """Whether the first row has the name that was given for the label. A position, or x3, needs no header."""
    first = rows[0][1]
    if not isinstance(label, str) or re.fullmatch(r"x?\d+", label) or fold(label) not in map(fold, first):
        return False
    body = [row for _, row in rows[1:] if len(row) == len(first)]
    # If the name is a value too, as in town,spam, all the other cells must look like names.
    others = ["" if fold(cell) == fold(label) else cell for cell in first]
    named = all(blank(cell) or (is_word(cell) and len(cell.split()) < 3) for cell in others)
    return not _recurs(first, body) or (named and not _recurs(others, body))


def heads_texts(cell: str, below: list[str]) -> bool:
    """Whether a cell is one word, and nearly all below it are several."""
    return cell.strip().isidentifier() and sum(len(other.split()) > 2 for other in below) > 0.9 * len(below) > 5


def _named_row(rows: list[Record], like: Schema) -> int | None:
    """The row that holds most of the names that training had."""
    known = {fold(name) for name in [*like.feature_names(), like.label or ""] if name and not is_number(name)}
    hits = [len(known.intersection(map(fold, row))) for _, row in rows[:30]]
    if max(hits) > (len(known) > 2) or hits[0] > 0:
        return hits.index(max(hits))
    first = Names([cell.strip() for cell in rows[0][1]], "")
    return 0 if like.header and set(like.features) <= set(first.names) else None


def _count_titles(rows: list[Record], width: int, cautious: bool) -> int:
    """How many rows at the top are titles, comments, export details or names of groups of columns.

    If `cautious`, a row as wide as the table is no title for being mostly empty: it may need a prediction.
    """
    top = 0
    usual = median(sum(not blank(cell) for cell in row) for _, row in rows[:30])
    for at, ((line, row), (next_line, below)) in enumerate(pairwise(rows[:100])):
        filled = [cell for cell in row if not blank(cell)]
        full_below = sum(not blank(cell) for cell in below)
        if row[0].startswith("#") and len(uncommented(row, width)) != width:
            title = True
        elif row[0] == "#" or row[0].startswith("# "):  # A comment, unless it is the last and may be the header.
            title = below[0].startswith("# ") or _heads(rows, at + 1, width)
        elif _is_phrase(row) and not _is_phrase(below) and (len(row) < width or _heads(rows, at + 1, width)):
            title = True
        elif len(filled) > 1 and (not is_word(filled[0]) or has_row_names(row, rows[at + 1 :], width)):
            break
        elif len(filled) >= max(usual, 2) and len(row) >= width and len(filled) >= full_below:
            title = False
        elif len(row) != width:
            numbers = sum(map(is_number, row))
            short = len(filled) == 1 or (len(filled) == 2 and width > 3)
            title = (short and is_word(filled[0])) or (numbers < 2 and _all_words(below, width))
        elif len(filled) < full_below and _all_words(below, width) and _numbers_below(rows, at + 1, width):
            title = all(map(is_word, filled)) or len(filled) <= 2
        else:
            alone = len(filled) == 1 and width > 1 and not (width == 2 and blank(row[0]))
            title = (alone or (len(filled) == 2 and width > 3)) and blank(row[-1]) and is_word(filled[0])
            title = title and not cautious and not _recurs(row, [other for _, other in rows[at + 1 :]])
        if title and at == top:
            top += 1
        elif len(filled) > 2 or at > 10:
            break
        elif next_line > line + 1 and _all_words(below, width) and _numbers_below(rows, at + 1, width):
            top = at + 1  # Pairs of a key and a value, set off from a header by an empty row.
    return top


def _is_phrase(row: list[str]) -> bool:
    """Whether a row is cut only where its punctuation is, as "Sales, 2024" would be."""
    return len(row) > 1 and is_word(row[0]) and (row[0].endswith(",") or all(cell[:1] == " " for cell in row[1:]))


def _heads(rows: list[Record], at: int, width: int) -> bool:
    return _all_words(rows[at][1], width) and not _recurs(rows[at][1], [row for _, row in rows[at + 1 :]])


def _all_words(row: list[str], width: int) -> bool:
    return len(row) == width and width > 1 and all(map(is_word, row[1:50])) and not is_number(row[0])


def _numbers_below(rows: list[Record], at: int, width: int) -> bool:
    return bool(_number_columns([row for _, row in rows[at + 1 :] if len(row) == width]))


def _number_columns(body: list[list[str]]) -> list[int]:
    """Which of the first and last columns hold numbers, perhaps with a unit."""
    found = []
    width = len(body[0]) if body else 0
    for at in sorted({*range(min(width, 100)), *range(max(width - 5, 0), width)}):
        cells = [row[at] for row in body[:40] if not is_gap(row[at], NUMBER_GAPS)]
        if sum(map(is_number, cells)) > 0.7 * len(cells):
            found.append(at)
    return found


def _recurs(row: list[str], body: list[list[str]]) -> bool:
    """Whether a word of this row comes again in its column, as a value would and a name would not."""
    words = [(at, fold(cell)) for at, cell in enumerate(row[:100]) if is_word(cell)]
    # A few copies of the whole row may be the headers of files that were joined.
    copies_count = len(body) < 20 or 10 * body.count(row) > len(body)
    others = [other for other in body if len(other) == len(row) and (other != row or copies_count)]
    return any(fold(other[at]) == word for at, word in words for other in others)


def _repeating(row: list[str], body: list[list[str]]) -> list[str]:
    """The words of a row that stand above a column of only a few values."""
    return [row[at] for at in _last_words(row) if _has_few_values(body, at)]


def _last_words(row: list[str]) -> list[int]:
    return [at for at in range(len(row))[-100:] if is_word(row[at])]


def _has_few_values(body: list[list[str]], at: int) -> bool:
    """Whether a new value in this column would be a surprise."""
    counts = Counter(row[at] for row in body)
    return 10 * len(counts) < len(body) or (len(body) >= 10 and min(counts.values()) > 2)


def _is_strange(row: list[str], body: list[list[str]], place: str) -> bool:
    """Whether a row of words is unlike those below. A name may also be a value, as in text,spam."""
    if not _recurs(row, body):
        return True
    words = _last_words(row)
    few = [at for at in words if _has_few_values(body, at)]
    known = [at for at in few if any(fold(other[at]) == fold(row[at]) for other in body)]
    if 2 * len(known) >= len(few) and not any(heads_texts(row[at], [other[at] for other in body]) for at in words):
        return False
    if known:
        notice(
            f"{place} is read as the header, though {quoted(row[at] for at in known)} comes again below it. If it is "
            f"a row of data, pass {argument('header', False)}."
        )
    return True


def _is_header(rows: list[Record], width: int, where: str, label: str | int | None, like: Schema | None) -> bool:
    if _has_label(rows, label):
        return True
    line, first = rows[0][0], uncommented(rows[0][1], width)
    body = [row for _, row in rows[1:] if len(row) == width]
    if len(first) != width:
        return not any(map(is_number, first))
    numeric = _number_columns(body)
    if like and not body:
        order = like.columns if width == len(like.columns) else like.feature_names()
        numeric = [at for at, name in enumerate(order[:width]) if name in like.numeric or not like.columns]
    words = [first[at] for at in numeric if is_word(first[at])]
    numbers = [number(cell) for cell in first if is_number(cell)]
    # pandas names columns 0, 1, 2...; people name them by years.
    counting = len(numbers) > 1 and all(b - a == 1 for a, b in pairwise(numbers)) and not re.search(r"\d\.", first[1])
    if words and (counting or not any(is_number(first[at]) for at in numeric)):
        return True
    if like and (numeric or numbers or not like.header or len(body) < 10 or not _repeating(first, body)):
        return False
    if not numeric:
        sentence = width <= 3 and any(len(cell) > 60 and not cell.endswith("?") for cell in first)
        return not (numbers and body) and not sentence and _is_strange(first, body, f"{where} {line}")
    if counting and numbers[0] == 0 and len(body) > 3 and not _recurs(first, body):
        fractions = any("." in row[at] for row in body[:40] for at in numeric)
        if fractions or len(numbers) > 3 or blank(first[0]):
            return True
    repeating = _repeating(first, body)
    if (words or repeating) and not _recurs(first, body):
        if counting or 2 * len(words) > len(numeric):
            return True
        raise InputError(
            f"{where} {line}: this may be a header or a row of data: it has numbers, but also "
            f"{quoted(words or repeating)}, unlike the rows below. "
            f"Pass {argument('header', True)} or {argument('header', False)}."
        )
    return False


def count_notes(body: list[list[str]], width: int) -> int:
    """How many rows below the header tell of the columns: units, types or roles, but no number and no value."""
    roles = set(body[1]) if len(body) > 4 else set()
    if {"", "class"} <= roles <= _TYPES | {""} and not _recurs(body[1], body[2:]):
        return 2  # Above its row of roles, Orange may list a column's values in place of its type.
    for count, row in enumerate(body[:3]):
        below = [other for other in body[count + 1 :] if len(other) == width]
        if len(below) < 3 or width < 2 or len(row) > width or any(map(is_number, row)):
            return count
        cells = row + [""] * (width - len(row))
        unlike = any(is_word(cells[at]) for at in _number_columns(below)) or set(cells) <= _TYPES
        if set(cells) == {"-"} and not count:  # sqlcmd underlines each name, however short.
            return 1
        if not (unlike or (count and any(map(blank, cells)))) or _recurs(cells, below):
            return count
    return min(len(body), 3)


def uncommented(row: list[str], width: int) -> list[str]:
    """A header without the "# " that NumPy puts before it."""
    if row[0] == "#" and len(row) == width + 1:
        return row[1:]
    return [row[0][2:], *row[1:]] if row[0].startswith("# ") and not row[0].startswith("# of") else row


def has_row_names(header: list[str], body: list[Record], width: int) -> bool:
    """Whether the header is one name short since, as in R's files, a first column names or numbers the rows."""
    rows = [row for _, row in body if len(row) == width]
    names = [row[0] for row in rows]
    if len(header) != width - 1 or len(set(names)) < max(3, len(names)) or all(blank(row[-1]) for row in rows):
        return False
    # In a few rows, any column of whole numbers may be distinct by chance.
    numbered = all(map(str.isdecimal, names)) and (len(names) >= 10 or names == sorted(names, key=int))
    named = numbered or not any(is_number(name) or blank(name) for name in names[:50])
    return named and all(map(is_word, header)) and (any(map(is_number, rows[0])) or _recurs(rows[0], rows[1:]))
