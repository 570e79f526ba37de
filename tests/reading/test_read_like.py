"""Reading a file to test or predict, as training read its own."""

import json

import numpy as np
import pytest

from rosenblatt import InputError, Notice, TableEncoder
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema

pytestmark = pytest.mark.filterwarnings("error")

NAMED = "a,b,y\n1.5,2,yes\n3,4,no\n"


@pytest.fixture
def like(write):
    def read(training, text, labelled=False, id_column=None, needed=(), **options):
        schema = training
        if not isinstance(schema, Schema):
            schema = read_dataset([write(training, "train.csv")], ReadOptions(**options)).schema
        schema = Schema.from_json(json.loads(json.dumps(schema.to_json())))
        (block,) = read_like(
            [write(text)], schema, ReadOptions(), labelled=labelled, id_column=id_column, needed=needed
        )
        return block

    return read


@pytest.mark.parametrize("text", ["a,b\n5,6\n", "more,b,y,a\nx,6,,5\n", "5,6\n", "5,6,yes\n", "5 6"])
def test_one_row_in_any_form(like, text):
    assert like(NAMED, text).X.to_dict("list") == {"a": [5], "b": [6]}


def test_another_decimal_mark_than_training_had(like):
    with pytest.warns(Notice, match="has a decimal comma, unlike the training data"):
        assert like(NAMED, "b;a\n6,0;5\n").X.to_dict("list") == {"a": [5], "b": [6]}


def test_names_match_whatever_their_case(like):
    with pytest.warns(Notice, match='"A" for "a"'):
        assert like(NAMED, "B ,A\n6,5\n").X.to_dict("list") == {"a": [5], "b": [6]}


@pytest.mark.parametrize("text", ["red,big\n", "no,red,big\n"])
def test_words_with_no_header_are_a_row(like, text):
    block = like("yes,red,big\nno,blue,big\nno,red,small\n", text, label="1")
    assert block.X.to_dict("list") == {"x2": ["red"], "x3": ["big"]}


def test_every_row_is_kept_for_prediction(like):
    with pytest.warns(Notice, match="line 3: this looks like a row of totals"):
        block = like("t,a,b,y\nu,1,2,x\nv,3,4,z\n", "w,,,\nu,1,,x\nTotal,1,2,\n")
    assert block.lines.tolist() == [1, 2, 3]
    np.testing.assert_array_equal(like(NAMED, "5,\n").X, [[5, np.nan]])


@pytest.mark.parametrize("text", ["Well, hello there\nBye, now\n", "spam\tWell, hello there\nham\tBye, now\n"])
def test_a_column_of_text_is_not_cut_at_its_commas(like, text):
    block = like("ham\tSee you\nspam\tWin\nham\tOK\n", text, label="1")
    assert block.X["x2"].tolist() == ["Well, hello there", "Bye, now"]


def test_the_decimal_mark_of_training_settles_a_doubt(like):
    with pytest.raises(InputError, match="If it is 1234, pass decimal='comma'"):
        like("a;y\n1,5;x\n2;z\n", "a;y\n1.234;x\n3,5;z\n")
    assert like("a;y\n1,5;x\n2;z\n", "a;y\n1.234;x\n").X["a"].tolist() == [1234]
    assert like("a;y\n1,5;x\n2;z\n", "a\n1,234\n").X["a"].tolist() == [1.234]
    assert like("a;y\n1.5;x\n2;z\n", "a;y\n1.234;x\n").X["a"].tolist() == [1.234]


def test_ids_keep_their_spelling(like):
    assert like(NAMED, "key,a,b\n007,1,2\n1e3,3,4\n", id_column="key").ids.tolist() == ["007", "1e3"]
    block = like("1.5,2,yes\n3,4,no\n", "77,5,6\n", id_column="1")
    assert (block.ids.tolist(), block.X.to_numpy().tolist()) == (["77"], [[5, 6]])


def test_labels_take_the_spelling_of_training_and_new_ones_pass(like):
    with pytest.warns(Notice, match='"yes." is read as "yes"'):
        assert like(NAMED, "1,2,yes.\n3,4,maybe\n", labelled=True).y.tolist() == ["yes", "maybe"]
    assert like("1,a\n2,7\n3,a\n", "1,7\n", labelled=True).y.tolist() == ["7"]


def test_classes_and_positive_are_remembered(like):
    text = "a,y\n1,p\n2,q\n3,r\n"
    with pytest.warns(Notice, match="left out 1 row"):
        assert like(text, text, labelled=True, classes="p,r").lines.tolist() == [2, 4]
    assert len(like(text, text, classes="p,r").X) == 3
    assert like(text, text, labelled=True, positive="q").y.tolist() == ["not q", "q", "not q"]


@pytest.mark.parametrize(
    ("text", "labelled", "message"),
    [
        ("c,d\n1,2\n", False, 'lacks the columns "a", "b"'),
        ("a,b\n1,2\n", True, 'no label column "y"'),
        ("1,2,3,4\n", False, "has 4 columns, but training had 2 and a label"),
        ("a,b\n", False, "has no rows"),
        ("1 1:2\n", False, "trained on a table"),
    ],
)
def test_files_that_do_not_match(like, text, labelled, message):
    with pytest.raises(InputError, match=message):
        like(NAMED, text, labelled)


def test_only_the_columns_that_the_encoder_uses_are_needed(like, write):
    dataset = read_dataset([write("id,a,b,y\n1,5,2,x\n2,6,4,z\n3,9,4,z\n")], ReadOptions())
    with pytest.warns(Notice, match='Left out "id"'):
        encoder = TableEncoder(scale=False).fit(dataset.X)
    assert encoder.transform(like(dataset.schema, "b,a\n1,2\n").X).tolist() == [[2, 1]]
    with pytest.raises(InputError, match=r'data\.csv lacks the column "b", which training had; it has "bb"'):
        like(dataset.schema, "a,bb\n1,2\n", needed=["a", "b"])


def test_a_model_fitted_in_python(like):
    block = like(Schema.plain(2, np.array([False, True])), "p,q,ok\n1,2,true\n", labelled=True)
    assert (block.X.to_numpy().tolist(), block.y.tolist()) == ([[1, 2]], [True])
    named = Schema.plain(np.array(["a", "b"]), np.array([0.0, 1.0]))
    block = like(named, "b,y,a\n2,1,3\n", labelled=True)
    assert (block.X.to_numpy().tolist(), block.y.tolist()) == ([[3, 2]], [1])
    with pytest.raises(InputError, match='lacks the column "b"'):
        like(named, "a,c\n1,2\n")


def test_a_model_that_goes_on_learning_gains_columns_and_labels(write):
    schema = read_dataset([write("id,a,y\n1,1.5,yes\n2,3,no\n")], ReadOptions(ignore="id")).schema
    path = write("id,a,price,town,y\n3,1,$2,Bern,Maybe\n4,2,$3,Rome,maybe\n5,2,$4,Rome,no\n")
    with pytest.warns(Notice, match='"maybe" is read as "Maybe"'):
        (block,) = read_like([path], schema, ReadOptions(), labelled=True, extend=True)
    assert block.X.to_dict("list") == {"a": [1, 2, 2], "price": [2, 3, 4], "town": ["Bern", "Rome", "Rome"]}
    assert (block.y.tolist(), block.schema.classes) == (["Maybe", "Maybe", "no"], ["Maybe", "no", "yes"])
    assert (block.schema.numeric, block.schema.currencies) == (["a", "price"], [["price", "$"]])
    assert (schema.features, schema.classes) == (["a"], ["no", "yes"])


def test_an_optional_column_that_a_file_lacks_is_gaps(like, write):
    schema = read_dataset([write(NAMED)], ReadOptions()).schema
    schema.optional = ["b"]
    np.testing.assert_array_equal(like(schema, "a,y\n5,no\n", needed=["a", "b"]).X, [[5, np.nan]])
