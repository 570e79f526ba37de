"""Headers, and the rows about them that are not data."""

import csv

import pytest

from rosenblatt import InputError, Notice, read
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("error")

LABELS = ["p", "q"] * 6


def rows(form):
    return "".join(form.format(row=row, label=label) + "\n" for row, label in enumerate(LABELS))


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("row", ["{label},text {row} here,,,", "{label},text {row} here", "{label},t{row},a,b,c"])
def test_a_header_may_leave_columns_without_a_name(write, header, row):
    X, y = read(write("label,text,,,\n" + rows(row)), label="label", header=header)
    assert (X.columns[0], y.tolist()) == ("text", LABELS)


def test_a_title_is_still_skipped_above_a_header_that_is_asked_for(write):
    with pytest.warns(Notice, match="Sales"):
        assert list(read(write("Sales\na,y\n" + rows("{row},{label}")), header=True)[0]) == ["a"]


@pytest.mark.parametrize(
    "text",
    [
        "a,y\ncontinuous,discrete\n,class\n" + rows("{row},{label}"),
        "a\ty\nc\tp q\n\tclass\n" + rows("{row}\t{label}"),
        "a\ty\nd\td\n\tclass\n" + rows("{label}x\t{label}"),
        "a,y\nstring,discrete\nmeta,class\n" + rows("text {row} here,{label}"),
    ],
)
def test_the_rows_that_orange_writes_below_the_header(write, text):
    with pytest.warns(Notice, match="line 2: skipped 2 rows"):
        dataset = read_dataset([write(text)], ReadOptions())
    with pytest.warns(Notice, match="line 2: skipped 2 rows"):
        (again,) = read_like([write(text)], dataset.schema, ReadOptions(), labelled=True)
    assert dataset.y.tolist() == again.y.tolist() == LABELS


@pytest.mark.parametrize(
    "form", ["| a | y |\n|---|---|\n{}", "| a | y |\n|:-:|-:|\n{}", "+---+---+\n| a | y |\n+---+---+\n{}+---+---+\n"]
)
def test_a_rule_is_no_row(write, form):
    path = write(form.format(rows("| {row} | {label} |")))
    dataset = read_dataset([path], ReadOptions())
    (block,) = read_like([path], dataset.schema, ReadOptions(), labelled=False)
    assert dataset.X["a"].tolist() == block.X["a"].tolist() == list(range(12))


@pytest.mark.parametrize("row", ['"car {row}" {row} "{label}"', '"car {row}" "x{label}" "{label}"'])
def test_the_row_names_of_r_are_left_out(write, row):
    with pytest.warns(Notice, match="names of the rows"):
        dataset = read_dataset([path := write('"a" "y"\n' + rows(row))], ReadOptions())
    assert (list(dataset.X), dataset.y.tolist()) == (["a"], LABELS)
    (block,) = read_like([path], dataset.schema, ReadOptions(), labelled=False, id_column="1")
    assert block.ids[3] == "car 3"


def test_times_of_day_are_not_taken_for_libsvm(write):
    body = rows("{row} 9:30")
    with pytest.raises(InputError, match="format='csv' or format='libsvm'"):
        read(write(body))
    assert read(write("n time\n" + body), trust_label=True)[1].tolist() == ["9:30"] * 12


@pytest.mark.parametrize(
    "row", ["1 |f a:{row} b", "-1 | a:{row} b:2", "1|f a:{row} b", "1 2.0 'tag|words one two |more x"]
)
def test_vowpal_wabbit_is_refused_by_name(write, row):
    with pytest.raises(InputError, match="Vowpal Wabbit"):
        read(write(rows(row)))
    assert read(write(rows("{row} | New York | {label}")))[1].tolist() == LABELS


def test_labels_in_a_file_of_their_own(write):
    X, y = write("a,b\n" + rows("{row}.5,{row}.25"), "X.csv"), write("y\n" + rows("{label}"), "y.csv")
    for sources, label in ([X, y], None), ([y, X], None), (X, str(y)):
        with pytest.raises(InputError, match=r"in two files.*paste -d,"):
            read(sources, label=label)


def test_reading_leaves_the_limit_of_the_csv_module_alone(write):
    before = csv.field_size_limit()
    assert len(read(write(f'a,y\n"{"long " * before}",p\n"b",q\n'))[0]["a"][0]) == 5 * before
    assert csv.field_size_limit() == before < 2**24


@pytest.mark.parametrize("row", ["1 | good {label} here", "1 | 1:0.{row} 2:3", "1|f a {label}", "1,3 | a {label}"])
def test_vowpal_wabbit_with_one_bar_is_told_from_a_table_by_the_header(write, row):
    with pytest.raises(InputError, match="Vowpal Wabbit"):
        read(write(rows(row)))
    assert list(read(write("y | text\n" + rows(row)), label="y", delimiter="|")[0]) == ["text"]


@pytest.mark.parametrize("names", [range(12), [5 * row % 12 for row in range(12)], ["NA", *"bcdefghijkl"]])
def test_row_names_of_any_kind_are_noted(write, names):
    text = "a b y\n" + "".join(f"{name} 0.5 {row} {LABELS[row]}\n" for row, name in enumerate(names))
    with pytest.warns(Notice, match="names of the rows"):
        X, y = read(write(text))
    assert (list(X), X["b"].tolist(), y.tolist()) == (["a", "b"], list(range(12)), LABELS)


def test_an_escaped_bar_stays_in_its_markdown_cell(write):
    X, _ = read(write("| a | b | y |\n|---|---|---|\n" + rows(r"| {row} | x \| z | {label} |")))
    assert {cell.strip() for cell in X["b"]} == {"x | z"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [('[{row}, "{label}"]', "JSON array on each line"), ("__label__{label},__label__x so, so", "several labels")],
)
def test_lines_that_commas_only_seem_to_cut(write, row, cause):
    with pytest.raises(InputError, match=cause):
        read(write(rows(row)))


def test_a_sentence_taken_for_a_header_is_noted(write):
    schema = read_dataset([write("text,y\n" + rows("film {label} here,{label}"))], ReadOptions()).schema
    with pytest.warns(Notice, match="format='lines'"):
        list(read_like([write("text, please\nbad film, sorry\ngood, film\n")], schema, ReadOptions(), labelled=False))


def test_a_few_rising_numbers_name_the_rows(write):
    with pytest.warns(Notice, match="names of the rows"):
        assert read(write('"a" "ok"\n"1" 5 "x"\n"2" 6 "y"\n"3" 7 "y"\n'))[0].to_dict("list") == {"a": [5, 6, 7]}


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("note,label", ["Note,p", *(f"remark {row},{'qp'[row % 2]}" for row in range(11))]),
        ("country,2021,2022,trend", [f"land {row},1.{row},2.{row},{'pq'[row % 2]}" for row in range(12)]),
    ],
)
def test_a_header_may_have_names_that_are_like_values(write, header, rows):
    X, y = read(write("\n".join([header, *rows])))
    assert (list(X), len(y)) == (header.split(",")[:-1], 12)
    assert len(read(write("\n".join(rows)))[1]) == 12


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("email,spam", [f"message number {row} of them,{['spam', 'ham'][row % 2]}" for row in range(12)]),
        ("plan,region,churn", ["pro,north,churn", "basic,south,stay"] * 6),
    ],
)
def test_a_header_that_names_a_class_gets_a_note(write, header, rows):
    with pytest.warns(Notice, match="line 1 is read as the header"):
        X, y = read(write("\n".join([header, *rows])))
    assert (list(X), len(y)) == (header.split(",")[:-1], 12)
    assert len(read(write("\n".join(rows)))[1]) == 12
    with pytest.raises(InputError, match="has no column"):
        read(write("\n".join(rows)), label=header.split(",")[-1])


def test_rows_below_a_remark_are_not_lost(write):
    with pytest.raises(InputError, match="line 14: 1 field"):
        read(write("a,b,y\n" + "1,2,p\n3,4,q\n" * 6 + "Total: 12 rows\n" + "1,2,3,p\n" * 3))


def test_the_name_of_the_label_shows_the_header(write):
    path = write("400,410,kind\n" + "".join(f"0.{row},1.{row},{label}\n" for row, label in enumerate(LABELS)))
    with pytest.raises(InputError, match="may be a header or a row of data"):
        read(path)
    assert read(path, label="kind")[1].tolist() == LABELS
    assert read(write("town,spam\n" + "Bern,spam\nRome,ham\n" * 6), label="spam")[1].tolist() == ["spam", "ham"] * 6


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", "\nSource: a survey\nIt is provisional\n"),
        ("", "(12 rows)\n"),
        ("", ",,\nNote: in thousands,,\n"),
        ("", "Source: ONS, Eurostat, OECD\n"),
        ("-,-,-\n", "\n(12 rows affected)\n"),
        ("sun rain,weak strong,p q\n,,class\n", ""),
    ],
)
def test_remarks_round_the_rows_are_skipped_with_a_note(write, above, below):
    with pytest.warns(Notice, match="skipped"):
        X, y = read(write("a,b,y\n" + above + "sun,weak,p\nrain,strong,q\n" * 6 + below))
    assert (list(X), y.tolist()) == (["a", "b"], LABELS)
