import datetime
import struct
import zipfile

import numpy as np
import openpyxl
import pytest

from rosenblatt import InputError, Notice, read
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("error")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_table_is_found_on_its_sheet_and_keeps_its_row_numbers(tmp_path):
    day = datetime.date(2024, 1, 31)
    rows = [[], [], [None, "a", "day", "ok"], [None, 1.234, day, 1], [], [None, "2,5", day, 0], [None, None, day, 1]]
    dataset = read_dataset([workbook(tmp_path / "b.xlsx", notes=[["Read me"]], data=rows)], ReadOptions())
    np.testing.assert_array_equal(dataset.X["a"], [1.234, 2.5, np.nan])
    assert dataset.X["day"].tolist() == ["2024-01-31"] * 3
    assert (dataset.y.tolist(), dataset.y.dtype.kind) == ([1, 0, 1], "i")
    assert dataset.lines.tolist() == [4, 6, 7]


def test_sheet_chooses_among_tables(tmp_path):
    small, large = [["a", "ok"], [1, "x"], [2, "y"]], [["b", "ok"], [3, "x"], [4, "y"], [5, "y"]]
    path = workbook(tmp_path / "b.xlsx", Small=small, Large=large)
    with pytest.warns(Notice, match='read the sheet "Large", not "Small"'):
        assert list(read(path)[0]) == ["b"]
    assert list(read(path, sheet="small")[0]) == list(read(path, sheet="1")[0]) == ["a"]
    with pytest.raises(InputError, match='sheets are "Small", "Large"'):
        read(path, sheet="Other")


def test_bad_workbooks(tmp_path, write):
    path = workbook(tmp_path / "b.xlsx", empty=[])
    with pytest.raises(InputError, match="has no rows"):
        read(path)
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read(write(path.read_bytes()[:500]))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="limit is 50,000,000 cells"):
        read(path)


@pytest.mark.parametrize("margin", [0, 2])
def test_a_merged_cell_fills_its_range(tmp_path, margin):
    rows = [["Title"], ["a", "b", "y"], *([row, row, {0: "p", 6: "q"}.get(row)] for row in range(12))]
    path = workbook(tmp_path / "b.xlsx", data=[[]] * margin + [[None] * margin + row for row in rows])
    book = openpyxl.load_workbook(path)
    for top, left, bottom, right in (1, 1, 1, 3), (3, 3, 8, 3), (9, 3, 14, 3), (5, 1, 5, 2):
        book.active.merge_cells(None, top + margin, left + margin, bottom + margin, right + margin)
    book.save(path)
    with pytest.warns(Notice, match="Title"):
        X, y = read(path)
    assert (X["b"].tolist(), y.tolist()) == (list(range(12)), ["p"] * 6 + ["q"] * 6)


def test_a_merged_cell_of_an_ods_file_fills_its_range(tmp_path):
    def cell(text, extra=""):
        return f'<table:table-cell office:value-type="string"{extra}><text:p>{text}</text:p></table:table-cell>'

    empty, merged = '<table:table-cell table:number-columns-repeated="2"/>', ' table:number-rows-spanned="3"'
    labels = [cell("p", merged), *["<table:covered-table-cell/>"] * 2, cell("q")]
    rows = [cell("a") + cell("y"), *(cell(row) + label for row, label in enumerate(labels))]
    body = f'<table:table-row table:number-rows-repeated="2">{empty}</table:table-row>'
    body += "".join(f"<table:table-row>{empty}{row}</table:table-row>" for row in rows)
    names = (f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path := tmp_path / "b.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(names)}><office:body><office:spreadsheet>"
            f'<table:table table:name="s">{body}</table:table></office:spreadsheet></office:body>'
            "</office:document-content>",
        )
    assert read(path)[1].tolist() == ["p", "p", "p", "q"]


@pytest.mark.parametrize("size", [600, 1100, 1536, 2000, 4000])
def test_a_cut_off_xls_is_named_as_damaged(write, capfd, size):
    """A compound file with its tables first, as Excel writes it: then the sectors that they list are missing."""
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16) + struct.pack("<5H", 62, 3, 0xFFFE, 9, 6) + bytes(10)
    header += struct.pack("<9i", 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    entry = struct.Struct("<HBB3i36xiQ")
    entries = b"".join(
        name.encode("utf-16-le").ljust(64, b"\0") + entry.pack(2 * len(name) + 2, kind, 1, -1, -1, *rest)
        for name, kind, *rest in [("Root Entry", 5, 1, -2, 0), ("Workbook", 2, -1, 2, 4096)]
    )
    whole = header.ljust(512, b"\xff") + sectors.ljust(512, b"\xff") + entries.ljust(512 + 4096, b"\0")
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read(write(whole[:size]))
    assert "panicked" not in capfd.readouterr().err
