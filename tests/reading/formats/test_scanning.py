"""The compiled scanner gives what the plain reader gives."""

import csv
import io
import random
import warnings

import pandas as pd
import pytest

from rosenblatt import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.formats import delimited
from rosenblatt.reading.options import ColumnOptions, ReadOptions

pytestmark = pytest.mark.slow

CELLS = [
    lambda draw: repr(draw.uniform(-9, 9) * 10 ** draw.randint(-30, 30)),
    lambda draw: f"{draw.uniform(-9, 9):.2f}",
    lambda draw: f"{draw.uniform(-9, 9):.25f}",
    lambda draw: str(draw.randrange(-5, 10**20) // 10 ** draw.randrange(21)),
    lambda draw: draw.choice(["1.5", "2.25", "", "NA", "?", "7", " 8 ", "1e3", ".5", "5."]),
    lambda draw: draw.choice(["2.5", "3", "4", "5", "6", "$4", "inf", "1e", "-", "oops"]),
    lambda draw: draw.choice(["red", "grün", "红", "", "a,b;c", 'say "hi"', "5 inch", "007"]),
]
FLAWS = ["", "", "", "\n", "\n\n", "   \n", "# remark\n", "short\n", "HEADER", "EMPTY", '"open\n', "\ufeff"]


def outcome(path, options, kinds):
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        try:
            dataset = read_dataset([path], options, kinds)
        except InputError as error:
            return str(error), None
    return (dataset.y.tolist(), dataset.lines.tolist(), {str(each.message) for each in notices}), dataset.X


@pytest.fixture
def compare(monkeypatch):
    def check(path, options=ReadOptions(), kinds=ColumnOptions()):  # noqa: B008
        monkeypatch.setattr(delimited, "_SMALL", 2**30)
        expected, frame = outcome(path, options, kinds)
        monkeypatch.setattr(delimited, "_SMALL", 0)
        found, X = outcome(path, options, kinds)
        assert found == expected, path.read_text()
        if frame is not None:
            stripped = [each.map(lambda cell: cell.strip() if type(cell) is str else cell) for each in (X, frame)]
            pd.testing.assert_frame_equal(*stripped, check_exact=True)
        return X

    return check


def test_drawn_files(write, compare):
    draw, read = random.Random(0), 0
    for _ in range(120):
        delimiter, mark, kinds = draw.choice(",;\t| "), draw.choice(".,"), draw.choices(CELLS, k=draw.randint(1, 4))
        text = io.StringIO()
        quoting, end = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), draw.choice(["\n", "\r\n"])
        writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=end)
        writer.writerow([*"abcd"[: len(kinds)], "y"])
        writer.writerows([*(kind(draw).replace(".", mark) for kind in kinds), "pq"[row % 2]] for row in range(30))
        lines = text.getvalue().splitlines(keepends=True)
        flaw = draw.choice(FLAWS)
        lines.insert(draw.randint(9, 31), {"HEADER": lines[0], "EMPTY": delimiter * len(kinds) + end}.get(flaw, flaw))
        read += compare(write("".join(lines)), ReadOptions(delimiter=delimiter, header=True)) is not None
    assert read > 70


@pytest.mark.parametrize(
    "row",
    [
        "{0}, red, p{1}\n",
        '{0},"two\nlines ""{0}""",p{1}\n',
        '{0},"a,b\n1,c",p{1}\n',
        ",{0},x,p{1},\n",
        "  {0}.5 \t x   p{1} \n",
        '{0}\t"open\tp{1}\n',
        "1.{0:03};x;p{1}\n",
        "{0} kg,0{0},p{1}\r",
    ],
)
@pytest.mark.parametrize("cells", [12, 500_000])
def test_rows_of_each_form_across_blocks(write, compare, monkeypatch, row, cells):
    monkeypatch.setattr(limits, "BLOCK_CELLS", cells)
    compare(write("".join(row.format(at, at % 2) for at in range(40)).rstrip("\n")))


def test_spellings_and_another_encoding(write, compare):
    path = write(("zip,n,y\n" + "02139,1,是\n3.10,2,否\n" * 9).encode("utf-16"))
    X = compare(path, ReadOptions(encoding="utf-16"), ColumnOptions(categories="zip"))
    assert X["zip"].tolist() == ["02139", "3.10"] * 9


def test_a_late_fault_of_encoding_has_its_line(write, compare):
    compare(path := write(b"a,y\n" + b"1,p\n2,q\n" * 4000 + b"3,\xff\n"))
    assert "line 8002" in outcome(path, ReadOptions(), ColumnOptions())[0]


def test_a_regular_file_needs_no_other_reader(write, monkeypatch):
    monkeypatch.setattr(delimited, "_SMALL", 0)
    monkeypatch.setattr(delimited, "in_blocks", None)
    assert len(read_dataset([write("a,b,y\n" + '1.5,"x\n, y",p\n\nNA,z,q\n' * 50)], ReadOptions()).y) == 100
