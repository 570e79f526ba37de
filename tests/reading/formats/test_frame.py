from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from rosenblatt import InputError, Notice, evaluate, read, train
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions
from tests.reading.blocks import all_blocks

pytestmark = pytest.mark.filterwarnings("error")

FRAME = pd.DataFrame(
    {
        "size": [1.5, None, 3] * 4,
        "rooms": pd.array([1, 2, None] * 4, "Int64"),
        "price": ["1,200.50", "7", "?"] * 4,
        "town": ["Bern", None, "Rome"] * 4,
        "new": [True, False, True] * 4,
        "sold": [1, 0, 0] * 4,
    },
    index=list("abcdefghijkl"),
)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("options", [{}, {"label": "sold", "ignore": "2"}, {"classes": "0"}])
def test_a_frame_is_read_as_its_file_is(write, options):
    X, y = read(write(FRAME.to_csv(index=False)), **options)
    for source in (FRAME, SimpleNamespace(to_pandas=lambda: FRAME)):
        found, labels = read(source, **options)
        pd.testing.assert_frame_equal(found, X)
        assert labels.tolist() == y.tolist()
    assert sum(len(block.y) for block in all_blocks([FRAME], ReadOptions(**options))) == len(y)


@pytest.mark.usefixtures("small_blocks")
def test_a_label_of_booleans_is_booleans_from_a_frame_and_from_its_file(write):
    options = {"label": "new", "ignore": "2"}
    X, y = read(write(FRAME.to_csv(index=False)), **options)
    assert (y.dtype, y.tolist()) == (bool, [True, False, True] * 4)
    for source in (FRAME, SimpleNamespace(to_pandas=lambda: FRAME)):
        found, labels = read(source, **options)
        pd.testing.assert_frame_equal(found, X)
        assert (labels.dtype, labels.tolist()) == (bool, [True, False, True] * 4)
    assert sum(len(block.y) for block in all_blocks([FRAME], ReadOptions(**options))) == len(y)


def test_rows_are_named_by_their_position():
    with pytest.warns(Notice, match="the first is the data frame, row 2"):
        read(FRAME, label="town")
    with pytest.raises(InputError, match="the data frame has no rows"):
        read(FRAME[:0])


@pytest.mark.parametrize("kind", [list, pd.Series])
def test_strings_are_a_column_of_text(kind):
    schema = read_dataset([FRAME], ReadOptions(features="town")).schema
    (block,) = read_like([kind(["Well, hello", "town"])], schema, ReadOptions(), labelled=False)
    assert block.X["town"].tolist() == ["Well, hello", "town"]


def test_a_column_of_lists_is_not_read_as_text_in_silence():
    with pytest.warns(Notice, match='left out "v", which holds lists'):
        X, _ = read(pd.DataFrame({"v": [np.ones(3)] * 12, "a": 1.5, "y": ["p", "q"] * 6}))
    assert list(X) == ["a"]


@pytest.mark.parametrize("labels", [[True, False], ["007", "010"], ["1", "2"]])
@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_labels_keep_the_type_that_they_have_in_a_frame(labels, dtype, tmp_path):
    frame = pd.DataFrame({"x": [1.5, -1.5] * 6, "y": pd.Series(labels * 6, dtype=dtype)})
    model = train(frame, output=tmp_path / "model").model
    assert [(type(label), label) for label in model.predict(frame).tolist()] == [(type(y), y) for y in labels * 6]
    assert evaluate(tmp_path / "model", frame).accuracy == 1


def test_a_number_that_names_a_column_of_a_frame_is_no_position():
    frame = pd.DataFrame([[0.5, 1.5, "p"], [2.5, 3.5, "q"]] * 6)
    with pytest.warns(Notice, match="2 is taken as the data frame's own name"):
        X, y = read(frame, label=2, ignore=[0])
    assert (X.iloc[:2].to_numpy().tolist(), y[:2].tolist()) == ([[1.5], [3.5]], ["p", "q"])
    assert read(frame, label=3)[1].tolist() == y.tolist()


def test_durations_are_seconds_to_the_reader_and_to_its_model():
    frame = pd.DataFrame({"wait": pd.to_timedelta([90, 30] * 6, unit="min"), "y": ["late", "early"] * 6})
    assert read(frame)[0]["wait"].tolist() == [5400, 1800] * 6
    assert train(frame).model.score(frame, frame["y"]) == 1
