"""Workbooks: xlsx, and the other kinds that calamine reads."""

import io
import math
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, TYPE_CHECKING, cast
from xml.etree import ElementTree

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.layout import find_layout
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.formats.table import Record, Table, in_blocks
from rosenblatt.reading.numerals import Cell
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import fold
from rosenblatt.reading.values import FIRST, as_cell
from rosenblatt.wording import quoted, spell

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

Range = tuple[tuple[int, int], tuple[int, int]]  # The row and column of two corners.
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def recognises(source: Source, like: Schema | None) -> bool:
    return source.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def open_table(source: Source, options: ReadOptions, like: Schema | None) -> Table:
    """The table on the sheet that `sheet` names, or else on the largest."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(source)
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(_seekable(source)), source.name, options.sheet)
        ranges = sheet.merged_cell_ranges or _merged_in_ods(source, sheet.name)
    except BaseException as error:
        damaged = isinstance(error, CalamineError | zipfile.BadZipFile | ElementTree.ParseError)
        if not (damaged or type(error).__name__ == "PanicException"):  # Some damage makes calamine panic.
            raise
        raise InputError(
            f"{source.name} cannot be read as a workbook ({error}). Save it again as xlsx or CSV."
        ) from None
    # The first rule for values took a duration for a word.
    cell_of = as_cell if like is None or like.value_rule > FIRST else str
    sample = [(number, list(map(spell, row))) for number, row in islice(_records(sheet, ranges, cell_of), 1000)]
    layout = find_layout(sample, f"{source.name}, row", options, like)
    records = islice(_records(sheet, ranges, cell_of, layout.start), layout.start - 1, None)
    rows = layout.rows(records, "Clear the cells beside the table, or give their column a name.")
    return layout.table(source.name, in_blocks(rows, len(layout.names)), f"sheet {quoted([sheet.name])}", unit="row")


def _seekable(source: Source) -> IO[bytes]:
    with source.open() as file:
        return io.BytesIO(file.read())


def _merged_in_ods(source: Source, sheet: str) -> list[Range]:
    """calamine gives the merged cells of Excel's workbooks only."""
    ranges: list[Range] = []
    if b"opendocument.spreadsheet" not in source.start:
        return ranges
    with zipfile.ZipFile(_seekable(source)) as archive, archive.open("content.xml") as content:
        name, row = None, 0
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if (event, element.tag) == ("start", f"{_ODS}table"):
                name, row = element.get(f"{_ODS}name"), 0
            elif (event, element.tag) == ("end", f"{_ODS}table-row"):
                column = 0
                for cell in element if name == sheet else ():
                    down, across = (int(cell.get(f"{_ODS}number-{way}-spanned", 1)) for way in ("rows", "columns"))
                    if down * across > 1:
                        ranges.append(((row, column), (row + down - 1, column + across - 1)))
                    column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                row += int(element.get(f"{_ODS}number-rows-repeated", 1))
                element.clear()
    return ranges


def _records(
    sheet: "CalamineSheet", ranges: list[Range], cell_of: Callable[[object], Cell], start: float = math.inf
) -> Iterator[Record]:
    """The rows. A merged cell fills its range downwards, and among the data, from the row `start`, also across."""
    if sheet.start is None:
        return
    waiting, merged = sorted(ranges, reverse=True), []
    for at, cells in enumerate(sheet.iter_rows()):
        row = cast(list[str], [cell if type(cell) in (float, int, str) else cell_of(cell) for cell in cells])
        while waiting and waiting[-1][0][0] <= at:
            (_, left), (bottom, right) = waiting.pop()
            left, right = left - sheet.start[1], right - sheet.start[1]
            if 0 <= left < len(row):
                across = at + 1 >= start and (left > 0 or right < len(row) - 1)  # A whole row is a remark.
                merged.append((bottom, range(left, min(right + 1, len(row)) if across else left + 1), row[left]))
        merged = [each for each in merged if each[0] >= at]
        for _, columns, value in merged:
            row[columns.start : columns.stop] = [value] * len(columns)
        yield at + 1, row


def _choose_sheet(workbook: "CalamineWorkbook", name: str, wanted: str | int | None) -> "CalamineSheet":
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    about = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in about]
    if wanted is not None:
        found = [each for each in names if isinstance(wanted, str) and fold(each) == fold(wanted)]
        found += [each for position, each in enumerate(names, 1) if str(position) == str(wanted)]
        if not found:
            raise InputError(
                f"{argument('sheet')}: {name} has no sheet {quoted([wanted])}. Its sheets are {quoted(names, 20)}."
            )
        return workbook.get_sheet_by_name(found[0])
    sheets = [workbook.get_sheet_by_name(each.name) for each in about if each.visible == SheetVisibleEnum.Visible]
    if not sheets:
        raise InputError(f"{name} has no visible sheet of cells. Name a hidden one with {argument('sheet')}.")
    largest = max(sheets, key=lambda sheet: (sheet.width > 1, sheet.height * sheet.width))
    others = [sheet.name for sheet in sheets if sheet is not largest and sheet.width > 1 and sheet.height > 2]
    if others:
        notice(
            f"{name}: read the sheet {quoted([largest.name])}, not {quoted(others)}. "
            f"{argument('sheet')} chooses another."
        )
    return largest


def _check_size(source: Source) -> None:
    """calamine holds a sheet's whole rectangle in memory, however few of its cells are filled."""
    if not source.start.startswith(b"PK"):
        return
    with zipfile.ZipFile(_seekable(source)) as archive:
        if not any(entry.startswith("xl/") or entry == "content.xml" for entry in archive.namelist()):
            raise InputError(
                f"{source.name} is a zip archive of {quoted(archive.namelist())}, not a workbook. Unpack it first."
            )
        size = sum(entry.file_size for entry in archive.infolist())
        if size > limits.MAX_UNPACKED:
            raise InputError(f"{source.name} unpacks to {size / 1e9:,.1f} GB, but the limit is 1 GiB. Save it as CSV.")
        for entry in archive.namelist():
            if "worksheets/" not in entry:
                continue
            rows = letters = 0
            with archive.open(entry) as file:
                while text := file.read(2**22):
                    cells = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', text)
                    rows = max(rows, int(cells[-1][1]) if cells else 0)
                    letters = max([letters, *map(_column_number, {column for column, _ in cells})])
            if rows * letters > limits.MAX_SHEET_CELLS:
                raise InputError(
                    f"{source.name}: a sheet spans {rows:,} rows and {letters:,} columns, but the limit is "
                    f"{limits.MAX_SHEET_CELLS:,} cells. Clear any cells far from the table, or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
