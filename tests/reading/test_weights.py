"""The columns of weights and of groups."""

import pytest

from rosenblatt import InputError, Notice, read
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions
from tests.reading.blocks import all_blocks

pytestmark = pytest.mark.filterwarnings("error")

ROWS = "".join(f"{row},K{row // 3},{'pq'[row % 2]},{row / 2}\n" for row in range(12))
TABLE = "a,who,y,w\n" + ROWS
BOTH = ReadOptions(weight="w", group="who")
ARFF = "@relation r\n@attribute a real\n@attribute y {p,q}\n@data\n" + "1,p\n2,q\n" * 6 + "3,p,{2.5}\n{0 4}, {0}\n"


def test_they_are_neither_features_nor_the_label(write, small_blocks):
    dataset, blocks = read_dataset([write(TABLE)], BOTH), all_blocks([write(TABLE)], BOTH)
    assert (list(dataset.X), dataset.schema.label) == (["a"], "y")
    assert dataset.weights.tolist() == [w for block in blocks for w in block.weights] == [row / 2 for row in range(12)]
    assert dataset.groups.tolist() == [g for block in blocks for g in block.groups] == [f"k{n // 3}" for n in range(12)]


def test_they_stay_with_their_rows(write):
    dataset = read_dataset([write(TABLE)] * 2, ReadOptions(weight="4", group="2", classes="q")).only(slice(5, 7))
    assert (dataset.weights.tolist(), dataset.groups.tolist()) == ([5.5, 0.5], ["k3", "k0"])


def test_rows_with_no_group_are_not_one_group(write):
    assert len(set(read_dataset([write(TABLE.replace("K0", ""))], BOTH).groups)) == 6


def test_a_weight_may_show_the_decimal_mark(write):
    path = write(TABLE.replace(",", ";").replace(".", ","))
    assert read_dataset([path], ReadOptions(weight="w", delimiter=";")).weights[1] == 0.5


@pytest.mark.parametrize("cell", ["", "-1", "heavy", "inf"])
def test_a_bad_weight_is_located(write, cell):
    with pytest.raises(InputError, match=r"data\.csv, line 5: the weight"):
        read_dataset([write(TABLE.replace("1.5", cell))], BOTH)


@pytest.mark.parametrize(("text", "labelled"), [("a\n7\n", False), ("7\n", False), ("7,p\n", True), ("7,K,p,1", True)])
def test_later_files_need_neither(write, text, labelled):
    schema = read_dataset([write(TABLE)], BOTH).schema
    (block,) = read_like([write(text)], schema, ReadOptions(), labelled=labelled)
    assert (block.X.to_dict("list"), block.weights) == ({"a": [7]}, None)


@pytest.mark.parametrize(("text", "weight"), [("n,a,y\n3,7,p\n", "n"), ("3,7,p\n", "1")])
def test_further_training_may_bring_weights(write, text, weight):
    schema = read_dataset([write("a,y\n1,p\n2,q\n")], ReadOptions()).schema
    (block,) = read_like([write(text)], schema, ReadOptions(weight=weight), labelled=True)
    assert (block.X["a"].tolist(), block.weights.tolist()) == ([7], [3])


def test_arff_rows_weigh_one_unless_they_say_otherwise(write, small_blocks):
    expected = [1] * 12 + [2.5, 0]
    assert read_dataset([write(ARFF)], ReadOptions()).weights.tolist() == expected
    assert [weight for block in all_blocks([write(ARFF)], ReadOptions()) for weight in block.weights] == expected
    assert read_dataset([write(ARFF.partition("3,p")[0])], ReadOptions()).weights is None


def test_read_drops_no_weight_in_silence(write):
    with pytest.raises(InputError, match=r"X\.pop\('w'\)"):
        read(write(TABLE), weight="w")
    with pytest.warns(Notice, match="weights"):
        read(write(ARFF))
