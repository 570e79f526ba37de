"""The summary points out leaks and lost classes, and is quiet about ordinary data."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

from rosenblatt import train

rng = np.random.default_rng(0)
X = rng.normal(size=(500, 3))
Y = (X[:, 0] + rng.normal(size=500) > 0.3) * 1
NEARLY = np.where(rng.random(500) < 0.024, 1 - Y, Y)
TABLE = pd.DataFrame(X, columns=list("abc"))


@pytest.mark.parametrize(
    "leak",
    [np.array(["open", "shut"])[NEARLY], NEARLY, NEARLY + rng.random(500), np.where(NEARLY, X[:, 1], np.nan), Y],
    ids=["category", "flag", "number", "gap", "copy"],
)
@pytest.mark.parametrize("stream", [False, True])
def test_a_column_that_leaks(leak, stream):
    assert '"later" alone gives' in str(train(TABLE.assign(later=leak, y=Y), stream=stream))


def test_two_copies_of_a_leak_do_not_vouch_for_each_other():
    assert "each alone give" in str(train(TABLE.assign(first=NEARLY, second=1 - NEARLY, y=Y)))


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("example:iris", {}),
        ("example:wine", {}),
        ("example:breast-cancer", {}),
        ("example:iris", {"positive": "setosa"}),
    ],
)
def test_a_strong_column_among_strong_ones_is_no_leak_and_no_key(source, options):
    summary = str(train(source, **options))
    assert "leak" not in summary
    assert "kept together" not in summary


def test_a_class_that_is_never_predicted():
    frame = TABLE.assign(y=np.where(np.arange(500) % 27 == 0, "rare", np.array(["no", "yes"])[Y]))
    assert 'never predicts "rare" (3.8% of the training rows)' in str(train(frame))
    assert "balanced=True" in str(train(frame))
    assert "never predicts" not in str(train(frame, balanced=True))


def test_a_lost_class_that_is_not_the_rarer_gets_no_remedy():
    summary = str(train(pd.DataFrame({"a": [1000, 1001, 1002, 1003], "y": list("pqpq")}), textbook=True, epochs=3))
    assert "never predicts" in summary
    assert "balanced" not in summary


@pytest.mark.parametrize("stream", [False, True])
def test_a_result_holds_no_row(stream):
    result = train(TABLE.assign(mail=[f"person{each}@example.org" for each in range(500)], y=Y), stream=stream)
    stored = pickle.dumps(result)
    assert b"person7@" not in stored
    assert str(pickle.loads(stored)) == str(result)


def test_copies_of_rows_are_no_leak():
    summary = str(train(pd.concat([TABLE.assign(y=Y)[:100]] * 5)))
    assert "leak" not in summary


def test_what_belongs_to_a_group_is_no_leak():
    frame = TABLE.assign(income=X[:100, 1].repeat(5), customer=np.arange(500) // 5, y=Y[:100].repeat(5))
    assert "leak" not in str(train(frame, group="customer"))


def test_a_class_of_no_weight_and_a_group_of_most_rows():
    assert 'Every row of "1" has a weight of 0' in str(train(TABLE.assign(w=1 - Y, y=Y), weight="w"))
    assert "One group has 99.0%" in str(train(TABLE.assign(g=np.arange(500).clip(max=5), y=Y), group="g"))


@pytest.mark.parametrize("filled", [X[:, 1], np.array(list("abcde") * 100)], ids=["number", "category"])
def test_a_column_that_is_filled_in_for_one_of_three_classes(filled):
    labels = np.array(["stayed", "left", "died"])[np.where(X[:, 2] + 3 * np.roll(X[:, 0], 1) > 2.5, 2, Y)]
    later = pd.Series(filled).where(labels == "died")
    assert re.search('"later" alone gives .* in telling "died"', str(train(TABLE.assign(later=later, y=labels))))


def test_xor_gets_only_advice_that_can_work():
    summary = str(train("example:xor", textbook=True))
    assert "balanced" not in summary
    assert "No plane: w is zero" in summary
    assert "kernel='rbf'" in summary
    assert train("example:xor", textbook=True, kernel="rbf").to_dict()["train_accuracy"] == 1
