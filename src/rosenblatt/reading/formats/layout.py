"""Where the table lies among the first rows of a file or sheet: its title rows, its header and its margins."""

import math
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.headers import blank, count_notes, find_top, has_row_names, is_word, uncommented
from rosenblatt.reading.formats.table import Cells, Record, Table, distinct_names
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import fold, unnamed
from rosenblatt.wording import counted, quoted

_RULE = re.compile(r"(?=.*---|\s*\|.*-.*\|\s*$)(?!.*\|\s*\|)[-+|:= ]+")
_REMARK = re.compile(r"\(\d+ \w.*\)|[^\W\d]\w*( \w+){0,2}: .*")  # such as (16 rows), or Note: in thousands
_MOST_REMARKS = 10  # lines


@dataclass
class Layout:
    """The table has `width` fields in a row, of which `span` are used. Its data begins on the line `start`."""

    where: str
    names: list[str]
    header: list[str] | None
    width: int
    span: slice
    start: int
    skipped: int
    minds_empty: bool
    row_names: frozenset[str]
    _empty: float = math.inf  # The line of the first empty row.

    @cached_property
    def header_starts(self) -> set[str]:
        """What a row may begin with that is the header of a further file, in any case or order."""
        header = (self.header or [])[self.span]
        names = [name.strip() for name in header[:1000]] if self._sorted_names else []
        return {*header[:1], *(case(name) for name in names for case in (str, str.lower, str.upper, str.title))}

    @cached_property
    def _sorted_names(self) -> list[str]:
        """Empty where a row of data might well be the names over again: if they are numbers, or only two."""
        header = self.header or []
        return sorted(map(fold, header)) if len(header) > 2 and all(map(is_word, header[:1000][self.span])) else []

    def table(self, name: str, blocks: Iterable[Cells], kind: str, **details: Any) -> Table:
        """The table that has these blocks of data."""
        skipped = f", {counted(self.skipped, 'row')} above the data skipped" if self.skipped else ""
        description = f"{kind}, {'header' if self.header else 'no header'}{skipped}"
        details |= {"header": self.header is not None, "row_names": self.row_names}
        return Table(name, self.names, map(self._minding_empty_rows, blocks), description, **details)

    def _minding_empty_rows(self, block: Cells) -> Cells:
        if self.minds_empty and self._empty < block.lines[-1]:
            notice(f"{self.where} {self._empty}: skipped an empty row, and any later ones.")
            self.minds_empty = False
        return block

    def rows(self, records: Iterable[Record], advice: str, ends: bool = True) -> Iterator[Record]:
        """The rows of data among these, checked to be as wide as the table. Where it `ends`, remarks may follow."""
        last: deque[Record] = deque()
        for line, row in records:
            if row and not (blank(row[0]) and self.width > 1 and all(map(blank, row))):
                last.append((line, row))
            elif len(row) == self.width or self.width == 1:  # This is also how a row of gaps is saved.
                self._empty = min(self._empty, line)
            if len(last) > _MOST_REMARKS and self._is_data(*(record := last.popleft()), advice):
                yield record[0], record[1][self.span]
        rows = list(last)
        remarks = next((rows[at:] for at in range(len(rows)) if ends and self._are_remarks(rows[at:])), [])
        for line, row in rows[: len(rows) - len(remarks)]:
            if self._is_data(line, row, advice):
                yield line, row[self.span]
        for line, row in remarks[:1]:
            count = counted(len(remarks), "line")
            notice(f"{self.where} {line}: skipped {count} below the data, starting with {quoted(row[:1])}.")

    def _is_data(self, line: int, row: list[str], advice: str) -> bool:
        # One field more or less than the other rows have, even an empty one, may mean that the values have shifted.
        first, last = self.span.start, self.span.stop
        whole = len(row) == self.width >= last or (len(row) == last and not blank(row[-1]))
        fits = whole and all(map(blank, row[:first] + row[last:]))
        if row == self.header or self._is_header_respelled(line, row):
            notice(f"{self.where} {line}: the header comes again, and is skipped.", kind="header")
        elif _is_rule(row) and (first or not fits):  # It is part of a frame that is drawn round the cells.
            return False
        elif fits:
            return True
        elif row[0] == "```" or str(row[0]).startswith("#"):
            notice(f"{self.where} {line}: {quoted(row[:1])} is not a row of the table, and is skipped.", "comment")
        else:
            raise self._misfit(line, row, advice)
        return False

    def _is_header_respelled(self, line: int, row: list[str]) -> bool:
        if len(row) != len(self._sorted_names) or row[self.span.start] not in self.header_starts:
            return False
        names = [fold(str(cell)) for cell in row]
        if sorted(names) == self._sorted_names and names != list(map(fold, self.header or [])):
            raise InputError(
                f"{self.where} {line}: the header comes again, with its names in another order. If files were joined, "
                "give them separately: their columns are then matched by name."
            )
        return sorted(names) == self._sorted_names

    def _are_remarks(self, rows: list[Record]) -> bool:
        # With one other column, a lone cell may be a text that lacks its label.
        alone = [all(map(blank, row[1:])) and (len(row) < self.width or self.width > 2) for _, row in rows]
        first = str(rows[0][1][0]).strip()
        begins = _REMARK.fullmatch(first) and (alone[0] or (self.width > 2 and first.startswith("Source: ")))
        return bool(begins) and all(alone[1:])

    def _misfit(self, line: int, row: list[str], advice: str) -> InputError:
        first, last = self.span.start, self.span.stop
        count = len(row) - first - (self.width - last if blank(row[-1]) and self.width > last else 0)
        if count < last - first:
            advice = "Give every row all its fields, even the empty ones, or remove the line if it is not data."
        elif len(row) == self.width and not self.header:
            advice += " If this column is merely empty in the first rows, add a header."
        whose = "the header" if self.header else "the table"
        return InputError(f"{self.where} {line}: {counted(count, 'field')}, but {whose} has {last - first}. {advice}")


def find_layout(sample: list[Record], where: str, options: ReadOptions, like: Schema | None) -> Layout:
    """Work out the layout from the first rows. `where` is such as "iris.data, line"; `like` is training's schema."""
    rows = [(line, row) for line, row in sample if line > (options.skip_rows or 0)]
    rows = [(line, row) for line, row in rows if not all(map(blank, row)) and not _is_rule(row)]
    if not rows:
        raise InputError(f"{where.rpartition(', ')[0]} has no rows. Check that it was saved completely.")
    widths = Counter(len(row) for _, row in rows)
    width = max(widths, key=lambda each: (widths[each], each))
    limits.check_columns(width, f"{where} {rows[0][0]}")

    top, has_header = find_top(rows, width, where, options, like)
    skipped, (line, first), body = rows[:top], rows[top], rows[top + has_header :]
    notes = count_notes([row for _, row in body], width) if has_header and options.skip_rows is None else 0
    skipped, body, start = skipped + body[:notes], body[notes:], body[notes - 1][0] if notes else line
    if has_header:
        start = next((at for at, row in sample if at > start and not _is_rule(row)), start + 1)
    if skipped:
        notice(
            f"{where} {skipped[0][0]}: skipped {counted(len(skipped), 'row')} above the data, starting with "
            f"{quoted([next(cell for cell in skipped[0][1] if not blank(cell))])}. "
            f"{argument('skip_rows')} sets how many."
        )
    header = (["", *first] if has_row_names(first, body, width) else uncommented(first, width)) if has_header else None
    filled = [header or [], *(row for _, row in body if len(row) <= width)]
    longest = max(map(len, filled))
    used = [at for at in range(longest) if any(at < len(row) and not blank(row[at]) for row in filled)] or [0]
    span = slice(used[0], used[-1] + 1)
    if header and len(header) < span.stop:
        span = slice(span.start, len(header))
    if like and not header and width in (like.width, len(like.columns)):
        span = slice(0, width)  # In a short file, an empty first or last column is only a gap.
    if header and span.stop > width:
        width = span.stop
    names = distinct_names(header[span], f"{where} {line}") if header else unnamed(span.stop - span.start)
    row_names = frozenset(names[:1] if header and header[1:] == first else [])
    if row_names and not like:
        notice(f"{where} {line}: the header is one name short, so the first column is taken for the names of the rows.")
    return Layout(where, names, header, width, span, start, len(skipped), like is not None, row_names)


def _is_rule(row: list[str]) -> bool:
    """Whether a row is a line drawn across the table, as in Markdown."""
    middle = row[len(row) // 2] if row else None
    return (
        type(middle) is str
        and "-" in middle
        and (len(row) > 1 or "+" in middle)
        and not middle.strip("-+|:= ")
        and bool(_RULE.fullmatch("|".join(map(str, row))))
    )
