import pytest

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


def test_an_unknown_example_lists_the_known():
    with pytest.raises(InputError, match="example:xor"):
        read("example:nothing")
