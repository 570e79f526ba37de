"""From cells to typed columns: units, spellings, infinities, and the decimal mark of one file among several."""

import warnings

import numpy as np
import pytest

from rosenblatt import InputError, Notice, read
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ColumnOptions, ReadOptions

pytestmark = pytest.mark.filterwarnings("error")

AMOUNTS = [100.5 + row for row in range(12)]


def table(cells, delimiter="\t"):
    return f"a{delimiter}y\n" + "".join(f"{cell}{delimiter}{'pq'[row % 2]}\n" for row, cell in enumerate(cells))


@pytest.fixture
def later(write):
    def column(training, text, **kinds):
        schema = read_dataset([write(training, "train.csv")], ReadOptions(), ColumnOptions(**kinds)).schema
        (block,) = read_like([write(text)], schema, ReadOptions(), labelled=False)
        return block.X["a"].tolist()

    return column


@pytest.mark.parametrize(
    "form",
    [
        *["{} kr", "USD {}", "{}元", '="{}"', "R$ {}", "R${}", "CHF{}", "Rs. {}", "{}m2", "{} sq ft", "{}°C"],
        *["{} years old", "{} kg CO2e", "{} л/100км", "R{}", "approx. {}"],
    ],
)
@pytest.mark.parametrize("mark", ".,")
def test_the_same_marks_round_every_value_are_a_unit(write, form, mark):
    cells = [form.format(f"{amount:.2f}".replace(".", mark)) for amount in AMOUNTS]
    with pytest.warns(Notice, match='line 2: the column "a" is read as numbers, without its unit'):
        X, _ = read(write(table([*cells, "NA"])))
    np.testing.assert_array_equal(X["a"], [*AMOUNTS, np.nan])


@pytest.mark.parametrize(
    "form",
    [
        "A1{}",
        "class_{}",
        "Q{}",
        "B-{}",
        "Zone {}",
        "#{}",
        "{}, High Street",
        "{}.jpg",
        "v1.{}",
        "{}A",
        "E11.{}",
        "SKU{}",
        "{} High Street",
    ],
)
def test_codes_stay_as_they_are(write, form):
    cells = [form.format(row % 4) for row in range(12)]
    assert read(write(table(cells)))[0]["a"].tolist() == cells


def test_two_units_make_no_numbers_and_labels_keep_theirs(write):
    X, y = read(write("a,y\n" + "5 kg,1 star\n7 lb,2 star\n" * 6))
    assert (X["a"].tolist(), y.tolist()) == (["5 kg", "7 lb"] * 6, ["1 star", "2 star"] * 6)


def test_later_files_have_the_unit_of_training_or_none(later):
    with pytest.warns(Notice, match="without its unit"):
        assert later(table(f"{each} kg" for each in AMOUNTS), table(["2 kg", "3", "4 lb"])) == [2, 3, "4 lb"]
    with pytest.warns(Notice, match="Training had no unit there"):
        assert later(table(AMOUNTS), table(["2 kg"])) == [2]
    assert later(table(["5 kg", "7 lb"] * 6), table(["5 kg"])) == ["5 kg"]


def test_a_category_is_its_spelling(write, later, small_blocks):
    cells = ["3.1", "3.10", "02139"] * 4
    assert read(write(table(cells)), categories="a")[0]["a"].tolist() == cells
    assert later(table(cells), table(["3.10", "02139"]), categories="a") == ["3.10", "02139"]
    assert later(table(["02139", "10001", "abroad"] * 4), table(["02139"])) == ["02139"]
    assert read(write(table(["x", "z"] * 3 + cells)))[0]["a"].tolist()[6:] == cells


def test_infinity_among_numbers_is_a_gap(write):
    with pytest.warns(Notice, match='line 14: "Infinity" in the column "a" is read as a gap, like 1 other'):
        X, _ = read(write(table([*AMOUNTS, "Infinity", "-inf"])))
    np.testing.assert_array_equal(X["a"], [*AMOUNTS, np.nan, np.nan])
    assert read(write(table(["Inf", "Cav"] * 6)))[0]["a"].tolist() == ["Inf", "Cav"] * 6


@pytest.mark.parametrize("trained", ["\t,", ";,", "\t.", ";.", ",."])
@pytest.mark.parametrize("met", ["\t,", ";,", "\t.", ",."])
def test_the_mark_of_one_file_never_makes_thousands_of_anothers_fractions(write, later, trained, met):
    warnings.simplefilter("ignore", Notice)
    first, second = table([f"1{trained[1]}5"] * 12, trained[0]), table([f"1{met[1]}125"] * 12, met[0])
    files = [write(first, "first.csv"), write(second, "second.csv")]
    for values in (lambda: later(first, second), lambda: read(files)[0]["a"], lambda: read(files[::-1])[0]["a"]):
        try:
            assert set(values()) - {1.5} == {1.125}
        except InputError as error:
            assert met[1] == ","
            assert "decimal='comma'" in str(error)  # noqa: PT017


def test_thousands_are_thousands_again_in_a_file_like_trainings(later):
    assert later(table(["1,200.5", "3"] * 6), table(["1,125"])) == [1125]


def test_whole_numbers_do_not_settle_the_mark(write, small_blocks):
    schema = read_dataset([write(table(["1,5"] * 12), "train.csv")], ReadOptions()).schema
    with pytest.warns(Notice, match="has a decimal point"):
        blocks = list(read_like([write(table([1] * 60 + ["1.125"]))], schema, ReadOptions(), labelled=False))
    assert (len(blocks) > 2, blocks[-1].X["a"].iloc[-1]) == (True, 1.125)


def test_a_currency_code_may_touch_any_amount(write):
    with pytest.warns(Notice, match='its unit "SGD"'):
        assert read(write(table(["SGD2", "SGD1.5"] * 6)))[0]["a"].tolist() == [2, 1.5] * 6


@pytest.mark.parametrize("cell", ["12 lb", "<5", "4B"])
def test_a_later_block_gives_plain_numbers_no_unit(write, small_blocks, cell):
    warnings.filterwarnings("ignore", ".*only gaps")
    path = write(table([*range(12), *[""] * 60, cell]))
    dataset = read_dataset([path], ReadOptions())
    *_, last = read_like([path], dataset.schema, ReadOptions(), labelled=False)
    assert (dataset.schema.units, dataset.X["a"].tolist()[-1], last.X["a"].iloc[-1]) == ([], cell, cell)


def test_a_last_line_with_no_end_is_typed_with_the_others(write):
    assert read(write(table(["1.100"] * 12 + ["120,5"]).rstrip()))[0]["a"].tolist() == [1100] * 12 + [120.5]


@pytest.mark.parametrize("cells", [["100,50", "107,-"], ["100,50", "107,–"], ["100.50", "107.--"]])
def test_a_dash_for_the_cents_is_no_minus(write, cells):
    assert read(write(table(cells * 6)))[0]["a"].tolist() == [100.5, 107] * 6


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["Rs.800", "Rs.570.16"], [800, 570.16]),
        (["RM750", "RM1,625.50"], [750, 1625.5]),
        (["kr 113,-", "kr 576,38"], [113, 576.38]),
        (["USD (118.89)", "USD 5.25"], [-118.89, 5.25]),
        (["5 kg", "6 Kg"], [5, 6]),
        (["Rp4.587.564", "Rp112.769"], [4587564, 112769]),
        (["(121.20 USD)", "300.00 USD"], [-121.2, 300]),
        (["0", "700 kg"], [0, 700]),
    ],
)
def test_more_ways_to_write_amounts(write, cells, values):
    with pytest.warns(Notice, match="without its unit"):
        assert read(write(table(cells * 6)))[0]["a"].tolist() == values * 6


def test_the_currency_may_stand_outside_the_brackets(write):
    assert read(write(table(["$(118.89)", "$ (1.5)", "(2.25) $"] * 4)))[0]["a"].tolist() == [-118.89, -1.5, -2.25] * 4


@pytest.mark.parametrize("cells", [["RM101", "RM102"], ["ver.1.1", "ver.1.10"], ["5 mW", "5 MW"]])
def test_codes_that_look_like_amounts_stay(write, cells):
    assert read(write(table(cells * 6)))[0]["a"].tolist() == cells * 6


def test_millions_show_the_decimal_mark_of_the_whole_file(write):
    X, _ = read(write("a\tb\ty\n" + "1.100.000\t30.100\tp\n2.100.000\t40.100\tq\n" * 6))
    assert X.iloc[0].tolist() == [1_100_000, 30_100]


def test_a_rare_word_does_not_hide_a_unit(write):
    with pytest.warns(Notice, match='its unit "kr"'):
        X, _ = read(write(table(["Free", *(f"{amount} kr" for amount in range(1, 24))])))
    assert X["a"].tolist() == ["Free", *range(1, 24)]


@pytest.mark.parametrize("cells", [["0.10", "11%"], ["$10", "€11"]])
def test_signs_that_differ_in_a_column_are_noted(write, cells):
    with pytest.warns(Notice, match='"a" mixes .* on one scale'):
        assert read(write(table(cells * 6)))[0]["a"][1] == (0.11 if "%" in cells[1] else 11)


def test_training_files_must_agree_on_a_unit(write):
    paths = [write(table([f"{amount} {unit}" for amount in AMOUNTS]), unit) for unit in ("kg", "lb")]
    with pytest.warns(Notice), pytest.raises(InputError, match='has the unit "lb", but the training data has "kg"'):
        read(paths)


def test_an_address_does_not_make_thousands_of_another_column(write):
    rows = "ip,seconds,y\n" + "192.168.178.101,{0},p\n192.168.178.102,{0},q\n" * 6
    with pytest.raises(InputError, match=r'"5\.305" is 5\.305 with .* and 5305 with'):
        read(write(rows.format("5.305")))
    assert read(write(rows.format("5.31")))[0].iloc[0].tolist() == ["192.168.178.101", 5.31]
