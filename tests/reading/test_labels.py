"""Choosing the label and the features, and what the labels become."""

import numpy as np
import pytest

from rosenblatt import InputError, Notice, read
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions
from tests.reading.blocks import all_blocks

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def labelled(write):
    return lambda *labels: write("a,y\n" + "".join(f"{row}.5,{label}\n" for row, label in enumerate(labels)))


def test_columns_are_chosen_by_name_or_position(write):
    path = write('Age,"b, c",kind,d\n1,2,x,3\n4,5,y,6\n')
    assert list(read(path, label="KIND")[0]) == ["Age", "b, c", "d"]
    assert list(read(path, label=3, features="d,1")[0]) == ["d", "Age"]
    assert list(read(path, label="3", ignore="b, c")[0]) == ["Age", "d"]
    assert list(read(path, label="kind", ignore=["age", 4])[0]) == ["b, c"]
    with pytest.raises(InputError, match=r'`label`: .* no column "knd". Did you mean "kind"\?'):
        read(path, label="knd")
    with pytest.raises(InputError, match="is the label, so it cannot be in `features`"):
        read(path, features="1,d")


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["+1", "-1", "1.0", " 1 "], [1, -1, 1, 1]),
        (["9007199254740993", "9007199254740992"], [9007199254740993, 9007199254740992]),
        (["None", "some", "=1+1"], ["None", "some", "=1+1"]),
        (["1", "2", "3+"], ["1", "2", "3+"]),
        (["+0.5", "-0.5", "0.5"], [0.5, -0.5, 0.5]),
    ],
)
def test_labels_are_numbers_only_if_all_are(labelled, cells, labels):
    assert read(labelled(*cells))[1].tolist() == labels


def test_the_commonest_spelling_names_a_class(labelled):
    path = labelled("YES", "yes", "yes", "no")
    with pytest.warns(Notice, match='line 2: the label "YES" is read as "yes"'):
        assert read(path)[1].tolist() == ["yes", "yes", "yes", "no"]
    assert read(path, keep_case=True)[1].tolist() == ["YES", "yes", "yes", "no"]


def test_rows_with_no_label_are_skipped_and_counted(labelled):
    with pytest.warns(Notice, match="Skipped 3 rows with no label; the first is .*line 3"):
        X, y = read(labelled(1, "", 0, "NA", "?"))
    assert (X["a"].tolist(), y.tolist()) == ([0.5, 2.5], [1, 0])


def test_na_among_words_is_a_class(labelled):
    with pytest.warns(Notice, match='"NA" is read as a class'):
        assert read(labelled("EU", "NA"))[1].tolist() == ["EU", "NA"]


def test_classes_and_positive(labelled):
    path = labelled("a", "b", "c", "a")
    X, y = read(path, classes="c,A")
    assert (X["a"].tolist(), y.tolist()) == ([0.5, 2.5, 3.5], ["a", "c", "a"])
    dataset = read_dataset([path], ReadOptions(positive="B"))
    assert (dataset.y.tolist(), dataset.schema.classes) == (["not b", "b", "not b", "not b"], ["not b", "b"])
    for option in ("classes", "positive"):
        with pytest.raises(InputError, match=f'`{option}`: .*"d". The labels are "a", "b", "c"'):
            read(path, **{option: "d"})


@pytest.mark.usefixtures("small_blocks")
def test_a_class_may_first_come_in_the_last_block(labelled):
    path = labelled(*[1] * 30, 7, 7)
    assert all_blocks([path], ReadOptions())[-1].schema.classes == [1, 7]
    y = np.concatenate([block.y for block in all_blocks([path], ReadOptions(positive="7"))])
    assert y.tolist() == ["not 7"] * 30 + ["7"] * 2


@pytest.mark.usefixtures("small_blocks", "recwarn")
@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["0", "1"] * 15 + ["other"], ["0", "1"] * 15 + ["other"]),
        (["NA"] * 12 + ["0", "1"] * 9, [0, 1] * 9),
        (["NA", "1"] * 9 + ["EU"], ["NA", "1"] * 9 + ["EU"]),
        (["YES"] * 8 + ["yes", "no"] * 9, ["yes"] * 8 + ["yes", "no"] * 9),
    ],
)
def test_blocks_have_the_labels_of_the_whole_file(labelled, cells, labels):
    path = labelled(*cells)
    blocks, whole = all_blocks([path], ReadOptions()), read_dataset([path], ReadOptions())
    assert np.concatenate([block.y for block in blocks]).tolist() == whole.y.tolist() == labels
    assert np.concatenate([block.lines for block in blocks]).tolist() == whole.lines.tolist()
    assert blocks[0].schema.classes == whole.schema.classes == sorted(set(labels))


def test_a_measurement_is_refused_as_the_label(write):
    path = write("kind,a,mass\n" + "".join(f"{'xy'[row % 2]},{row / 7},{3000 + 7 * row}\n" for row in range(30)))
    with pytest.raises(InputError, match=r'"mass" looks like a measurement.*`label`: "kind" \(2 values\)'):
        read(path)
    assert len(set(read(path, trust_label=True)[1])) == 30


def test_the_limit_on_classes(labelled):
    with pytest.raises(InputError, match="more than 1,000 classes"):
        read(labelled(*range(1001)), trust_label=True)


def test_a_class_of_one_row_is_pointed_out(labelled):
    with pytest.warns(Notice, match='line 42: no other row has the label "yse"'):
        read(labelled(*["yes", "no"] * 20, "yse"))


def test_several_files_are_matched_by_name(write):
    first = write("a,b,y\n1,2,x\n", "first.csv")
    dataset = read_dataset([first, write("y;b;a\nz;4;3\n", "second.csv")], ReadOptions())
    assert (dataset.X.to_numpy().tolist(), dataset.y.tolist()) == ([[1, 2], [3, 4]], ["x", "z"])
    assert dataset.place(1).endswith("second.csv, line 2")
    with pytest.raises(InputError, match=r'third\.csv lacks the column "b"'):
        read([first, write("a,y\n3,z\n", "third.csv")])


def test_two_spellings_of_a_fraction_are_noted_or_kept_apart(labelled):
    path = labelled(*(cells := ["3.1", "3.10", "3.9"] * 4))
    with pytest.warns(Notice, match='line 3: the label "3.10" is read as "3.1"'):
        assert read(path)[1].tolist() == [3.1, 3.1, 3.9] * 4
    dataset = read_dataset([path], ReadOptions(keep_case=True))
    (again,) = read_like([path], dataset.schema, ReadOptions(), labelled=True)
    assert dataset.y.tolist() == again.y.tolist() == cells
    assert read(path, keep_case=True, classes="3.10,3.9")[1].tolist() == ["3.10", "3.9"] * 4


def test_a_label_with_a_leading_zero_is_noted_or_kept_apart(labelled):
    path = labelled(*(cells := ["1", "01", "2"] * 4))
    with pytest.warns(Notice, match='line 3: the label "01" is read as "1"'):
        assert read(path)[1].tolist() == [1, 1, 2] * 4
    assert read(path, keep_case=True)[1].tolist() == cells


@pytest.mark.parametrize("classes", [["1", "01"], ["3.1", "3.10", "3.9"]])
def test_declared_classes_are_distinct(write, classes):
    rows = "".join(f"{row},{label}\n" for row, label in enumerate(classes * 6))
    path = write(f"@relation r\n@attribute a numeric\n@attribute y {{{','.join(classes)}}}\n@data\n{rows}")
    dataset = read_dataset([path], ReadOptions())
    (again,) = read_like([path], dataset.schema, ReadOptions(), labelled=True)
    assert dataset.y.tolist() == again.y.tolist() == classes * 6


def test_only_the_labels_may_have_a_decimal_comma(write):
    assert read(write("a;y\n" + "1;-0,5\n2;+0,5\n" * 6))[1].tolist() == [-0.5, 0.5] * 6


def test_declared_classes_may_differ_only_in_case(write):
    path = write("@relation r\n@attribute a numeric\n@attribute y {t,T}\n@data\n" + "1,t\n2,T\n" * 6)
    dataset = read_dataset([path], ReadOptions())
    (again,) = read_like([path], dataset.schema, ReadOptions(), labelled=True)
    assert dataset.y.tolist() == again.y.tolist() == ["t", "T"] * 6


def test_labels_in_a_second_table_must_be_joined(write):
    with pytest.raises(InputError, match="Join them side by side"):
        read([write("id,a\n1,2\n2,3\n", "X.csv"), write("id,y\n1,p\n2,q\n", "y.csv")], label="y")
