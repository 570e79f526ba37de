"""The summary points out leaks, keys and lost classes, and is quiet about ordinary data."""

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
    assert "like a key" not in summary


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_key_of_numbers(shuffled):
    frame = TABLE.assign(account=np.arange(500) // 5 + 7000, y=Y[:100].repeat(5))
    assert '"account" looks like a key' in str(train(frame.sample(frac=1, random_state=0) if shuffled else frame))


def test_a_class_that_is_never_predicted():
    frame = TABLE.assign(y=np.where(np.arange(500) % 27 == 0, "rare", np.array(["no", "yes"])[Y]))
    assert 'never predicts "rare" (3.8% of the training rows)' in str(train(frame))
    assert "balanced=True" in str(train(frame))
    assert "never predicts" not in str(train(frame, balanced=True))


def test_tuning_is_advised_only_where_it_may_help():
    assert "tune=True is worth a try" in str(train(TABLE.assign(y=Y)))
    assert "tune" not in str(train("example:iris", positive="setosa"))


def test_copies_of_rows_are_named_and_are_no_leak():
    summary = str(train(pd.concat([TABLE.assign(y=Y)[:100]] * 5)))
    assert "80.0% of the rows repeat" in summary
    assert "leak" not in summary
    assert "repeat" not in str(train((TABLE > 0).assign(y=Y)))


def test_what_belongs_to_a_group_is_no_leak():
    frame = TABLE.assign(income=X[:100, 1].repeat(5), customer=np.arange(500) // 5, y=Y[:100].repeat(5))
    assert "leak" not in str(train(frame, group="customer"))


def test_a_class_of_no_weight_and_a_group_of_most_rows():
    assert 'Every row of "1" has a weight of 0' in str(train(TABLE.assign(w=1 - Y, y=Y), weight="w"))
    assert "One group has 99.0%" in str(train(TABLE.assign(g=np.arange(500).clip(max=5), y=Y), group="g"))
