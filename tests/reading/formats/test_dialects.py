"""A table written in any dialect comes back as itself, or is refused with the ambiguity named."""

import csv
import io
import itertools
import random

import numpy as np
import pytest

from rosenblatt import InputError, read

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")

KINDS = {
    "price": lambda draw: draw.randrange(100, 999) / 100 + 0.0,
    "mass": lambda draw: draw.randrange(1001, 9999) / 1000,
    "change": lambda draw: draw.randrange(-99999, 99999) / 10,
    "count": lambda draw: float(draw.randrange(50)),
    "town": lambda draw: draw.choice(["Bern", "Rome", "São Paulo"]),
    "street": lambda draw: f"{draw.randrange(1, 4)}, High Street",
    "tags": lambda draw: draw.choice(["new;big", "old;big"]),
    "genres": lambda draw: draw.choice(["war|love", "war|crime"]),
    "pair": lambda draw: draw.choice(["p,q", "p,r"]),
    "remark": lambda draw: draw.choice(["well; no", 'yes, a 5" one', "so so", "a, b; c | d"]),
}
TITLES = [None, None, "Sales", "Sales, Europe", "Sales, 2024", "# exported on Monday"]


def drawn_table(draw, names, rows=14):
    """Each value comes twice, as categories do: that is what tells a first row of words from a header."""
    columns = {name: [KINDS[name](draw) for _ in range(rows // 2)] * 2 for name in names}
    return columns | {"sold": ["yes", "no"] * (rows // 2)}


def written(table, order, delimiter, mark=".", quoting=csv.QUOTE_MINIMAL, header=True, title=None):
    def spelled(cell):
        return f"{cell:g}".replace(".", mark) if isinstance(cell, float) else cell

    text = io.StringIO()
    rows = [[spelled(table[name][row]) for name in order] for row in range(len(table["sold"]))]
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([order] * header + rows)
    return (f"{title}\r\n" if title else "") + text.getvalue()


def assert_same(X, y, table, order, header):
    features = [name for name in order if name != "sold"]
    assert y.tolist() == table["sold"]
    assert list(X) == (features if header else [f"x{order.index(name) + 1}" for name in features])
    assert [X[column].tolist() for column in X] == [table[name] for name in features]


def drawn_file(draw):
    table = drawn_table(draw, draw.sample(sorted(KINDS), draw.randint(1, 4)))
    order = draw.sample(sorted(table), len(table))
    how = draw.choice(",;\t| "), draw.choice(".,"), draw.choice([csv.QUOTE_MINIMAL] * 2 + [csv.QUOTE_ALL])
    # With no header, two cases are also the plain form of another table: a title of as many words as there are
    # columns, and rows such as "yes war|love", which is written just as "New York|yes" is.
    header = draw.random() < 0.7 or (how[0] == " " and bool({"tags", "genres", "pair"} & set(table)))
    return table, order, header, written(table, order, *how, header, draw.choice(TITLES if header else TITLES[:3]))


@pytest.mark.slow
def test_a_drawn_table_in_a_drawn_dialect(write):
    draw = random.Random(0)
    for _ in range(400):
        table, order, header, text = drawn_file(draw)
        try:
            found = read(write(text), label=order.index("sold") + 1)
        except InputError as error:
            found = str(error)
        if not isinstance(found, str):
            assert_same(*found, table, order, header)
        elif "decimal=" in found:
            assert "mass" in table, text
        else:
            assert "Pass the delimiter that is meant" in found, text
            assert not header or " ".join(order) in text, text


@pytest.mark.parametrize(("delimiter", "mark"), [(";", ","), ("\t", ","), (",", ".")])
def test_every_order_of_the_columns_under_a_header(write, delimiter, mark):
    table = drawn_table(random.Random(1), ["price", "street", "tags"])
    for count in (1, 2, 3):
        for names in itertools.combinations(["price", "street", "tags"], count):
            for order in map(list, itertools.permutations([*names, "sold"])):
                assert_same(*read(write(written(table, order, delimiter, mark)), label="sold"), table, order, True)


def test_two_delimiters_that_both_explain_every_line_are_a_question(write):
    path = write("1,a;b,yes\n2,c;d,no\n" * 6)
    with pytest.raises(InputError, match="delimiter='semicolon' or delimiter='comma'"):
        read(path)
    np.testing.assert_array_equal(read(path, delimiter="comma")[0]["x1"], [1, 2] * 6)
