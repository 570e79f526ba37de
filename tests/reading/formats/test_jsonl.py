import json

import numpy as np
import pytest

from rosenblatt import InputError, Notice, read
from rosenblatt.reading.formats import records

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
