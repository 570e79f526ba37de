import csv
import gzip
import io
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rosenblatt import InputError, Notice, read
from rosenblatt.reading import limits
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.options import ReadOptions
from tests.reading.blocks import all_blocks

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "size,price,town,sold\n1.5,1200.25,Bern,yes\n2.5,-30,Rome,no\n,7,Bern,yes\n4,8.5,Rome,no\n"


def assert_is_clean(X, y):
    assert list(X.columns) == ["size", "price", "town"]
    np.testing.assert_array_equal(X["size"], [1.5, 2.5, np.nan, 4])
    assert X["price"].tolist() == [1200.25, -30, 7, 8.5]
    assert [town.strip() for town in X["town"]] == ["Bern", "Rome", "Bern", "Rome"]
    assert y.tolist() == ["yes", "no", "yes", "no"]


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace("\n,", "\nNA,").replace(",", "   "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "spaces around values": CLEAN.replace(",", " , "),
    "empty rows": CLEAN.replace("no\n", "no\n\n  \n,,,\n"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "trailing delimiter in the header only": CLEAN.replace("sold", "sold,"),
    "trailing delimiter in the rows only": CLEAN.replace("yes", "yes,").replace("no", "no,"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "Excel's sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "NumPy's header": "# " + CLEAN,
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands spaces": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "signs": CLEAN.replace("1200", "$1200").replace("-30", "(30)").replace(",7,", ",７,"),
    "percentages": CLEAN.replace("1.5", "150%").replace("2.5", "250%").replace("\n4,", "\n400%,"),
    "question mark": CLEAN.replace("\n,", "\n?,"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", SAME)
def test_each_way_of_saving_gives_the_clean_table(write, form):
    assert_is_clean(*read(write(SAME[form])))


EXTRA_ROWS = {
    "title": "Sales, 2024\n\n" + CLEAN,
    "padded title": "Sales,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-01-05,,\nRows,4,,\n\n" + CLEAN,
    "comments": "# made by hand\n# on Monday\n" + CLEAN,
    "groups of columns": "house,,place,result\n" + CLEAN,
    "units": CLEAN.replace("sold\n", "sold\nm,EUR,,\n"),
    "header twice": CLEAN.replace("\n,", "\nsize,price,town,sold\n,"),
    "totals": CLEAN + "Total,1185.75,,\n",
}


@pytest.mark.parametrize("form", EXTRA_ROWS)
def test_rows_that_are_not_data_are_skipped_with_a_notice(write, form):
    with pytest.warns(Notice, match="skipped"):
        assert_is_clean(*read(write(EXTRA_ROWS[form])))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert_is_clean(*read("-"))


@pytest.mark.parametrize(("encoding", "advice"), [("gbk", "'gbk'.*cp1252"), ("utf-16", r"'utf-16'\.$")])
def test_another_encoding_must_be_named(write, encoding, advice):
    path = write("a,b\n1,是\n2,否\n".encode(encoding))
    with pytest.raises(InputError, match=f"line [12]: this is not UTF-8[^=]*encoding={advice}"):
        read(path)
    assert read(path, encoding=encoding)[1].tolist() == ["是", "否"]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2,a\n3,4,b\n", ["x1", "x2"], 2),
        pytest.param("1,2,a\n3,4,b\n" * 20, ["x1", "x2"], 40, id="many copies of the first row"),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", ["x1", "x2"], 4),
        ("0,1,2\n3,4,1\n5,6,2\n7,7,1\n1,1,2\n", ["x1", "x2"], 5),
        ("red,big,yes\nblue,big,no\nred,small,no\n", ["x1", "x2"], 3),
        ("colour,size,ok\nred,big,yes\nblue,big,no\n", ["colour", "size"], 2),
        ("0,1,2\n" + "0.5,1.5,1\n2.5,0.1,0\n" * 3, ["0", "1"], 6),
        ("2019,2020,ok\n" + "5,7,1\n2,9,0\n" * 3, ["2019", "2020"], 6),
        (",a,ok\n0,5,x\n1,6,y\n", ["Unnamed: 0", "a"], 2),
        ("#f00,1,a\n#0f0,2,b\n#00f,3,a\n", ["x1", "x2"], 3),
        ('"two\nlines",ok\n1,a\n2,b\n', ["two\nlines"], 2),
        ("0.5 0.25\t1\n0.75 1.5\t-1\n", ["x1", "x2"], 2),
        ("1\t2\ta\n3\t\t4\tb\n5\t6\ta\n", ["x1", "x2"], 3),
        ("1,5;2,5;a\n3,5;4,5;b\n", ["x1", "x2"], 2),
        ("<b>x</b>,1,a\n<b>z</b>,2,b\n", ["x1", "x2"], 2),
        ('text,ok\n"so, then\n.",a\n"\nwell",b\nno,b\n', ["text"], 3),
        ("12:30,1,a\n12:45,2,b\n", ["x1", "x2"], 2),
    ],
)
def test_header_and_delimiter_are_guessed(write, text, names, rows):
    X, _ = read(write(text))
    assert (list(X.columns), len(X)) == (names, rows)


def test_options_override_the_guesses(write):
    X, y = read(write("junk, more junk\n1:2:3\n4:5:6\n7:8:9\n"), delimiter=":", skip_rows=1, header=True)
    assert (X.to_dict("list"), y.tolist()) == ({"1": [4, 7], "2": [5, 8]}, [6, 9])
    assert len(read(write("a,b\nc,d\n"), header=False)[0]) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,x\n3,4,5,y\n6,7,x\n", r"line 3: 4 fields, but the header has 3\. Quote"),
        ("a,b,c\n1,2,x\n3,y\n6,7,x\n", r"line 3: 2 fields, but the header has 3"),
        ("a,b,c\n1,2,x\n3,4,y\n\nSource: a survey\n5,6,x\n", r"line 5: 1 field.*remove the line if it is not data"),
        pytest.param(
            "x,1,\ny,2,\nx,3,\n" * 400 + "x,3,4\n", r"line 1201: .*add a header", id="a column that starts late"
        ),
        ("a,b,c\n1,2,x\n1,000,4,\n6,7,x\n", r"line 3: 4 fields"),
        ("a,b,c\n9,1,2,x\n8,3,4,y\n7,6,7,x\n", r"line 2: 4 fields, but the header has 3"),
        ('a,b\n1,x\n2,"y\n3,x\n', r"line 3: a quote opens.*quotes=False"),
        ("a;b\n1,234;x\n5,678;y\n", r'line 2: "1,234" is 1234 with decimal=.point., and 1.234 with'),
        ("a;b\n1.234;x\n5;y\n", r'line 2: "1.234" is 1.234 with decimal=.point., and 1234 with'),
        ("a;b\n1.5;x\n2,5;y\n", r'line 3: "2,5" has a decimal comma, but "1.5"'),
        ("a,b\n1,x\n1e999,y\n", r'line 3: "a" is infinite'),
        ("1.5,oops,0\n" + "2.5,3,1\n1,2,0\n" * 3, r"line 1: .*header=True or header=False"),
        ("", "has no rows"),
        ("a,b\n", "has no rows"),
        ("a\n1\n2\n", "only one column.*`delimiter`"),
        ('[{"a": 1, "b": 2}]', "looks like JSON"),
        pytest.param(gzip.compress(CLEAN.encode())[:-12], "cut off or damaged", id="cut-off gzip"),
    ],
)
def test_faults_and_doubts_are_named(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text))


def test_decimal_settles_a_doubt(write):
    path = write("a;b\n1,234;x\n5,678;y\n")
    assert read(path, decimal="point")[0]["a"].tolist() == [1234, 5678]
    assert read(path, decimal="comma")[0]["a"].tolist() == [1.234, 5.678]


def test_an_open_quote_in_tab_separated_text_loses_no_row(write):
    X, _ = read(write('ham\t"Hi there\nspam\tWin now\nham\tBye"\nham\t"So" she said\n'), label=1)
    assert X["x2"].tolist() == ['"Hi there', "Win now", 'Bye"', '"So" she said']


def test_a_quote_that_swallows_rows_is_pointed_out(write):
    path = write('n,text,ok\n1,"Hi,a\n2,so,b\n3,Bye",a\n4,x,b\n')
    with pytest.warns(Notice, match="line 2: a quoted value runs over lines"):
        read(path)
    assert len(read(path, quotes=False)[0]) == 4


def test_lines_are_counted_through_empty_rows_and_quoted_breaks(write):
    dataset = read_dataset([write('n,text,ok\n1,"a\nb",x\n\n2,c,y\n')], ReadOptions())
    assert dataset.lines.tolist() == [2, 5]
    assert dataset.place(1).endswith("data.csv, line 5")


@pytest.mark.usefixtures("small_blocks")
def test_a_late_fraction_keeps_its_value(write):
    path = write("a;b\n" + "1;x\n2;y\n" * 600 + "0,4;x\n")
    assert read(path)[0]["a"].iloc[-1] == 0.4
    blocks = all_blocks([path], ReadOptions())
    assert len(blocks) > 100
    assert blocks[-1].X["a"].iloc[-1] == 0.4


@given(
    st.lists(st.tuples(st.floats(allow_nan=False, allow_infinity=False), st.text('xy ,;"\n|é')), min_size=2),
    st.sampled_from(",;|"),
)
@pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
def test_what_the_csv_module_writes_comes_back(tmp_path, rows, delimiter):
    path = tmp_path / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerows([["n", "text", "ok"], *([number, f"t{text}", "yes"] for number, text in rows)])
    X, _ = read(path, decimal="point")
    assert list(zip(X["n"], X["text"], strict=True)) == [(number, f"t{text}") for number, text in rows]


def test_limits_are_stated(write, monkeypatch):
    with pytest.raises(InputError, match="50,001 columns, but the limit is 50,000"):
        read(write(("1," * 50_000 + "a\n") * 2))
    with pytest.raises(InputError, match="line 2: longer than the limit of 16,777,216"):
        read(write("a,b\n" + "x" * (2**24 + 1)))
    with pytest.raises(InputError, match=r"unpacks to about 1\.\d GB"):
        read(write(gzip.compress(b"0,1\n" * 2**22) * 80))
    monkeypatch.setattr(limits, "memory_size", lambda: 1000)
    path = write("1,2,a\n3,4,b\n" * 100)
    with pytest.raises(InputError, match="stream=True"):
        read(path)
    assert sum(len(block.y) for block in all_blocks([path], ReadOptions())) == 200


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="Cannot read"):
        read(tmp_path)
