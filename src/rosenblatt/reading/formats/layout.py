"""Where the table lies among the first rows of a file or sheet: its title rows, its header and its margins."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.headers import blank, count_notes, find_top, has_row_names, uncommented
from rosenblatt.reading.formats.table import Record, distinct_names
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import unnamed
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
    like_training: bool
    row_names: frozenset[str]

    def describe(self) -> str:
        """Such as "header, 2 lines above the table skipped"."""
        skipped = f", {counted(self.skipped, 'row')} above the data skipped" if self.skipped else ""
        return ("header" if self.header else "no header") + skipped

    def rows(self, records: Iterable[Record], advice: str = "") -> Iterator[Record]:
        """The rows of data, each checked to be as wide as the table."""
        first, last = self.span.start, self.span.stop
        empty = None
        for line, row in self._above_remarks(records):
            if not row or (blank(row[0]) and self.width > 1 and all(map(blank, row))):
                # Bare delimiters, or an empty line in a single column, are also how a row of gaps is saved.
                if self.like_training and empty is None and (len(row) == self.width or self.width == 1):
                    empty = line
                continue
            if empty:
                notice(f"{self.where} {empty}: skipped an empty row, and any later ones.")
                empty = 0
            if row == self.header:
                notice(f"{self.where} {line}: the header comes again, and is skipped.", kind="header")
            elif _is_rule(row):
                continue
            elif len(row) == last == self.width and not first:
                yield line, row
            elif self._fits(row):
                yield line, row[self.span]
            elif row[0] != "```" and not str(row[0]).startswith("#"):
                raise self._misfit(line, row, advice)
            else:
                notice(f"{self.where} {line}: {quoted(row[:1])} is not a row of the table, and is skipped.", "comment")

    def _above_remarks(self, records: Iterable[Record]) -> Iterator[Record]:
        """The rows from the start of the data, without the few lines of remarks that may end the file."""
        held: list[Record] = []
        for record in records:
            line, row = record
            if line < self.start:
                continue
            is_text = row and type(row[0]) is str and (":" in row[0] or row[0][:1] == "(")
            if (held or is_text) and len(held) < _MOST_REMARKS and self._is_remark(row, first=not held):
                held.append(record)
                continue
            if held:
                yield from held
                held = []
            yield record
        if held:
            count = counted(sum(not all(map(blank, row)) for _, row in held), "line")
            line, row = held[0]
            notice(f"{self.where} {line}: skipped {count} below the data, starting with {quoted(row[:1])}.")

    def _is_remark(self, row: list[str], first: bool) -> bool:
        # With one other column, a lone cell may be a text that lacks its label.
        alone = all(map(blank, row[1:])) and (len(row) < self.width or self.width > 2)
        if not first:
            return alone
        return bool(_REMARK.fullmatch(row[0].strip())) and (alone or (self.width > 2 and row[0].startswith("Source: ")))

    def _misfit(self, line: int, row: list[str], advice: str) -> InputError:
        first, last = self.span.start, self.span.stop
        count = len(row) - first - (self.width - last if blank(row[-1]) and self.width > last else 0)
        if count < last - first:
            advice = "Give every row all its fields, even the empty ones, or remove the line if it is not data."
        elif len(row) == self.width and not self.header:
            advice += " If this column is merely empty in the first rows, add a header."
        whose = "the header" if self.header else "the table"
        return InputError(f"{self.where} {line}: {counted(count, 'field')}, but {whose} has {last - first}. {advice}")

    def _fits(self, row: list[str]) -> bool:
        # One field more or less than the other rows have, even an empty one, may mean that the values have shifted.
        first, last = self.span.start, self.span.stop
        whole = len(row) == self.width >= last or (len(row) == last and not blank(row[-1]))
        return whole and all(map(blank, row[:first] + row[last:]))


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
