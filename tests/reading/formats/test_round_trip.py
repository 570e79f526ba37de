"""Any table, written in any dialect at any size and cut into any blocks, reads back as itself, with its lines."""

import csv
import io
import random

import numpy as np
import pytest

from rosenblatt import InputError, Notice, read
from rosenblatt.reading import limits
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.formats import delimited
from rosenblatt.reading.formats.sources import opened
from rosenblatt.reading.options import ReadOptions
from tests.reading.blocks import all_blocks

NUMBERS = [
    lambda draw: draw.uniform(-9, 9) * 10 ** draw.randint(-30, 30),
    lambda draw: round(draw.uniform(-9, 9), 2),
    lambda draw: float(draw.randrange(-5, 10**15) // 10 ** draw.randrange(15)),
    lambda draw: draw.choice([1.5, 2.25, 7.0, np.nan]),
]
WORDS = [
    lambda draw: draw.choice(["red", "grün", "红", "a,b;c|d", 'say "hi"', '5" disk', "it's"]),
    lambda draw: "w" + "".join(draw.choices("xy ,;|§\t\"'\né\0", k=draw.randrange(12))) + "z",
    lambda draw: "\n".join(f"line {at} of it" for at in range(draw.choice([1, 2, 70]))),
]


def drawn_file(draw):
    """The columns, the labels, the line of each row, the file and its options."""
    rows, delimiter, mark = draw.choice([3, 20, 150, 1100]), draw.choice(",;\t| §"), draw.choice(".,")
    kinds = draw.choices(NUMBERS + WORDS, k=draw.randint(1, 4))
    table = {name: [kind(draw) for _ in range(rows)] for name, kind in zip("abcd", kinds, strict=False)}
    labels, end = [draw.choice(["yes", "no"]) for _ in range(rows)], draw.choice(["\n", "\r\n", "\r"])
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])

    def written(row):
        cells = [repr(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row]
        tabbed = delimiter == " " and "\t" in "".join(cells)  # Between spaces, a tab parts fields too.
        csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=csv.QUOTE_ALL if tabbed else quoting).writerow(
            cells
        )
        return text.getvalue().removesuffix("\r\n") + "\n"

    header = written([*table, "y"])
    parts, lines, line = [header], [], 2
    for row in zip(*table.values(), labels, strict=True):
        if len(lines) > 10 and draw.random() < 0.02:
            parts.append(draw.choice(["\n", "   \n", "#remark\n", header, delimiter * len(table) + "\n"]))
            line += 1
        parts.append(written(row))
        lines.append(line)
        line += parts[-1].count("\n")
    text = "".join(parts)[: draw.choice([None, -1])].replace("\n", end)
    encoding = draw.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])
    options = ReadOptions(delimiter=delimiter, encoding=encoding, decimal="comma" if mark == "," else "point")
    return table, labels, lines, text.encode(encoding), options


def check_round_trip(seed, write, monkeypatch):
    draw = random.Random(seed)
    table, labels, lines, content, options = drawn_file(draw)
    monkeypatch.setattr(
        limits, "BLOCK_CELLS", draw.choice([5, 60, 700, 500_000] if len(lines) < 999 else [700, 500_000])
    )
    blocks = (
        all_blocks([path := write(content)], options) if seed % 2 else [read_dataset([path := write(content)], options)]
    )
    assert [label for block in blocks for label in block.y] == labels, path
    assert [line for block in blocks for line in block.lines] == lines
    for name, cells in table.items():
        np.testing.assert_array_equal([cell for block in blocks for cell in block.X[name]], cells)


@pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 80, 20))
def test_a_drawn_table_comes_back(write, monkeypatch, first):
    for seed in range(first, first + 20):
        check_round_trip(seed, write, monkeypatch)


def test_ragged_rows_are_those_of_the_csv_module(write):
    draw = random.Random(0)
    rows = [[draw.choice(WORDS[:2])(draw) for _ in range(draw.randrange(5))] for _ in range(300)]
    csv.writer(text := io.StringIO()).writerows(rows)
    with opened(write(text.getvalue()), "utf-8") as source:
        assert [row for _, row in delimited.records(source, ",")] == rows


@pytest.mark.parametrize("cells", [12, 500_000])
@pytest.mark.parametrize(
    ("row", "value"),
    [
        ("{0}, red, p{1}\n", "red"),
        ('{0}, "red, dark", p{1}\n', "red, dark"),
        ('{0},a 5" disk,p{1}\n', 'a 5" disk'),
        (",{0},x,p{1},\n", "x"),
        ("  {0}   x   p{1} \n", "x"),
        ('{0}\t"open\tp{1}\n', '"open'),
        ('{0}\t"two\nlines"\tp{1}\n', "two\nlines"),
        ("{0},'Smith, O''Neil',p{1}\n", "Smith, O'Neil"),
        ("{0};'a;b';'p{1}'\n", "a;b"),
        ("{0} 'New York' p{1}\n", "New York"),
        ("{0},'tis,p{1}\n", "'tis"),
        ("\ufeff{0},x,p{1}\r", "x"),
    ],
)
def test_rows_of_each_form_across_blocks(write, monkeypatch, row, value, cells):
    monkeypatch.setattr(limits, "BLOCK_CELLS", cells)
    X, y = read(write("".join(row.format(at, at % 2) for at in range(60)).rstrip("\n")))
    assert (X.to_numpy().tolist(), y.tolist()) == ([[at, value] for at in range(60)], ["p0", "p1"] * 30)


def test_apostrophes_in_prose_are_no_quotes(write):
    X, _ = read(write("p\tso 'good' it is\nq\tin the '90s\np\tthe kids'\nq\t\"Hi\"\n" * 4), label=1)
    assert X["x2"].tolist() == ["so 'good' it is", "in the '90s", "the kids'", "Hi"] * 4


def test_single_quotes_may_first_hold_the_delimiter_late(write):
    X, _ = read(write("a,town,y\n" + "1,'Bern',p\n2,'Rome',q\n" * 600 + "3,'Bath, UK',p\n"))
    assert X["town"].tolist() == ["Bern", "Rome"] * 600 + ["Bath, UK"]


@pytest.mark.parametrize("count", [3, 50])
def test_documents_of_a_thousand_lines(write, count):
    texts = ["\n".join(f"# word {at} and {row}" for at in range(1000)) for row in range(count)]
    X, y = read(write("text,y\n" + "".join(f'"{text}",{"pq"[row % 2]}\n' for row, text in enumerate(texts))))
    assert (X["text"].tolist(), len(y)) == (texts, count)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"3,\xff\n", "this is not UTF-8"),
        (b'3,"p\n', "a quote opens"),
        (b'"3\n4"x,p\n', "a quote opens"),
        (b"3\n", "1 field"),
    ],
    ids=["encoding", "open quote", "quote closed early", "short row"],
)
def test_a_late_fault_has_its_line(write, row, message):
    with pytest.raises(InputError, match=f"line 1202: {message}"):
        read(write(b"a,y\n" + b"1,p\n2,q\n" * 600 + row + b"1,p\n" * 30))


@pytest.mark.parametrize("pairs", [6, 100_000])
def test_a_line_across_the_table_is_no_class_but_is_predicted(write, pairs):
    path = write("a,y\n" + "1.5,p\n2,q\n" * pairs + "---,---\n" + "1.5,p\n2,q\n" * 20)
    with pytest.warns(Notice, match=f"line {2 * pairs + 2}: skipped a line"):
        dataset = read_dataset([path], ReadOptions())
    assert (dataset.schema.classes, dataset.X["a"].dtype) == (["p", "q"], float)
    blocks = read_like([path], dataset.schema, ReadOptions(), labelled=False)
    assert sum(len(block.X) for block in blocks) == 2 * pairs + 41


@pytest.mark.parametrize("cells", [12, 500_000])
@pytest.mark.parametrize(
    ("form", "last"),
    [("{y},{at}", "Average,14.5"), ("{at},{y}", "14.5,Average"), ("r{at},{at},{y}", "Total,435,\nMean,14.5,0.5")],
)
def test_last_rows_that_sum_up_are_no_data(write, monkeypatch, cells, form, last):
    monkeypatch.setattr(limits, "BLOCK_CELLS", cells)
    rows = "".join(form.format(at=at, y=at % 2) + "\n" for at in range(30))
    with pytest.warns(Notice, match="skipped a row of totals"):
        _, y = read(write(rows + last), label=form.split(",").index("{y}") + 1)
    assert y.tolist() == [0, 1] * 15


@pytest.mark.filterwarnings("error")
def test_average_may_be_a_class(write):
    dataset = read_dataset([write("y,a\n" + "good,1\naverage,2\n" * 6)], ReadOptions(label="y"))
    (block,) = read_like([write("y,a\ngood,1\naverage,2\n")], dataset.schema, ReadOptions(), labelled=True)
    assert (len(dataset.y), block.y.tolist()) == (12, ["good", "average"])
