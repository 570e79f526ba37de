import json
import random
import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from rosenblatt import InputError, Notice, read
from rosenblatt.reading import limits
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.formats import records
from rosenblatt.reading.options import ReadOptions
from tests.reading.blocks import all_blocks

pytestmark = pytest.mark.filterwarnings("error")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_objects_lists_gaps_and_any_order_of_keys(write):
    first = {"text": "a, b\nc", "v": None, "size": None, "y": True}
    second = {"y": [False], "late": 7, "size": {"w": 1.125}, "v": [1, 2.5], "text": "红"}
    X, y = read(write("```json\n// A remark\n" + (lines(first, second) + "\n") * 6 + "```"))
    assert (list(X), y.tolist()) == (["text", "v[0]", "v[1]", "size.w", "late"], [True, False] * 6)
    assert X["text"].tolist() == ["a, b\nc", "红"] * 6
    np.testing.assert_array_equal(X.iloc[:2, 1:], [[np.nan] * 4, [1, 2.5, 1.125, 7]])


def test_what_makes_no_column_is_named(write, monkeypatch):
    monkeypatch.setattr(records, "_SAMPLE", 12)
    text = lines(*[{"a": 1, "tags": ["x", "z"], "y": "p"}] * 12, {"a": 2, "new": 1, "y": "p"})
    with pytest.warns(Notice, match='left out "tags"'), pytest.warns(Notice, match='line 13: .* "new"'):
        assert list(read(write(text))[0]) == ["a"]


@pytest.mark.parametrize(
    ("last", "sample", "message"),
    [
        ('{"a": 1, "y": ["p", "q"]}', 99, "only one label"),
        ('{"a": 1, "y": ["p", "q"]}', 5, 'line 13: "y" has 2 values.*only one label'),
        ('{"a": 1, "y": ', 99, "line 13: not a JSON object"),
        ("[1, 2]", 99, "line 13: not a JSON object"),
    ],
)
def test_faults(write, monkeypatch, last, sample, message):
    monkeypatch.setattr(records, "_SAMPLE", sample)
    with pytest.raises(InputError, match=message):
        read(write(lines({"a": 1, "y": "p"}) * 12 + last))


def test_half_of_a_surrogate_pair_is_replaced(write):
    X, y = read(write('{"text": "a \\ud83d b \\ud83d\\ude00", "y": "p\\udc00"}\n{"text": "c", "y": "q"}\n'))
    assert (X["text"][0], y[0]) == ("a \ufffd b 😀", "p\ufffd")


@pytest.mark.parametrize("depth", [400, 900, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [('{"k":', "}"), ("[", "]")])
def test_deep_nesting_is_read_or_has_its_line(write, depth, opening, closing):
    warnings.simplefilter("ignore", Notice)
    text = lines({"a": 1, "y": "p"}) + f'{{"a": 2, "b": {opening * depth}1{closing * depth}, "y": "q"}}\n'
    try:
        found = read(write(text))[0]["a"].tolist()
    except InputError as error:
        found = str(error)
    assert found == [1, 2] or "line 2: " in found


@pytest.mark.parametrize("digits", [400, 5000])
def test_a_huge_integer_has_its_line(write, digits):
    with pytest.raises(InputError, match=r"line 2: .*too (large|long)"):
        read(write(lines({"a": 1, "y": "p"}) + f'{{"a": {"9" * digits}, "y": "q"}}\n'))


def word_counts(rows):
    draw = random.Random(0)
    counts = [{f"w{draw.randrange(5000)}": draw.randint(1, 4) for _ in range(8)} for _ in range(rows)]
    return [each | {"site": "ab"[row % 2], "id": row} for row, each in enumerate(counts)], ["p", "q"] * (rows // 2)


@pytest.mark.parametrize("cells", [200, 500_000])
def test_word_counts_are_sparse_as_a_dict_vectorizer_makes_them(write, monkeypatch, cells):
    monkeypatch.setattr(limits, "BLOCK_CELLS", cells)
    monkeypatch.setattr(records, "_SAMPLE", 100)
    warnings.filterwarnings("ignore", '.*left out "id", which holds a different value')
    counts, labels = word_counts(300)
    path = write(lines(*(each | {"y": label} for each, label in zip(counts, labels, strict=True))))
    dataset, peer = read_dataset(path, options := ReadOptions()), DictVectorizer().fit(counts)
    expected = peer.transform(counts)[:, [peer.vocabulary_[name] for name in dataset.schema.features]]
    assert (dataset.y.tolist(), dataset.schema.width) == (labels, len(peer.vocabulary_) - 1)
    (again,) = read_like([counts[0] | {"unknown": 1}], dataset.schema, ReadOptions(), labelled=False)
    streamed = sparse.vstack([block.X for block in all_blocks(path, options)])
    assert (expected != dataset.X).nnz == (streamed != expected).nnz == (expected[:1] != again.X).nnz == 0


def test_a_list_of_dictionaries_is_a_source():
    rows = [{"a": np.int64(1), "size": {"w": 2.5}, "y": "007"}, {"a": None, "y": "010"}]
    dataset = read_dataset(rows, ReadOptions())
    assert (list(dataset.X), dataset.y.tolist()) == (["a", "size.w"], ["007", "010"])
    (block,) = read_like([{"a": "3"}], dataset.schema, ReadOptions(), labelled=False, needed=["a", "size.w"])
    np.testing.assert_array_equal(block.X, [[3, np.nan]])
    with pytest.raises(InputError, match="lacks the columns"):
        list(read_like([{"b": 3}], dataset.schema, ReadOptions(), labelled=False))
