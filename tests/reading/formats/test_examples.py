import numpy as np
import pytest
from sklearn import datasets

from rosenblatt import InputError, read

pytestmark = pytest.mark.filterwarnings("error")


def test_the_textbook_example():
    X, y = read("example:textbook")
    assert (X.to_dict("list"), y.tolist()) == ({"x1": [3, 4, 1], "x2": [3, 3, 1]}, [1, 1, -1])


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("xor", (4, 2), 2),
        ("iris", (150, 4), 3),
        ("wine", (178, 13), 3),
        ("breast-cancer", (569, 30), 2),
        ("digits", (1797, 64), 10),
    ],
)
def test_examples(name, shape, classes):
    X, y = read(f"example:{name}")
    assert (X.shape, len(set(y))) == (shape, classes)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_the_bundled_examples_are_those_of_scikit_learn(name):
    (X, y), peer = read(f"example:{name.replace('_', '-')}"), getattr(datasets, f"load_{name}")()
    np.testing.assert_array_equal(X, peer.data)
    assert (list(X), y.tolist()) == (list(peer.feature_names), peer.target_names[peer.target].tolist())


def test_an_unknown_example_lists_the_known():
    with pytest.raises(InputError, match="example:xor"):
        read("example:nothing")
