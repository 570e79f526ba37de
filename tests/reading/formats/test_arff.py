import numpy as np
import pytest

from rosenblatt import InputError, Notice, TableEncoder, read

pytestmark = pytest.mark.filterwarnings("error")


ARFF = r"""% A comment
@RELATION test
@attribute 'the size' REAL
@attribute grade {1, 2, 3}
@attribute note string
@attribute class {good, 'not good'}
@data
1.5, 1, 'it\'s, 5%', good % why
% Another
?,3,"b",'not good'
{1 2, 2 'c, d'}
"""


def test_arff_with_quotes_gaps_and_sparse_rows(write):
    X, y = read(write(ARFF))
    np.testing.assert_array_equal(X["the size"], [1.5, np.nan, 0])
    assert X["note"].tolist() == ["it's, 5%", "b", "c, d"]
    assert y.tolist() == ["good", "not good", "good"]
    assert {"grade=1", "grade=2", "grade=3"} <= set(TableEncoder().fit(X).get_feature_names_out())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "1,2\n", "line 12: 2 values, but 4 attributes"),
        (ARFF + "{9 1}\n", "line 12: .*index from 0 to 3"),
        (ARFF.replace("note string", "note"), "line 5: cannot use"),
    ],
)
def test_bad_arff(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text))


HEAD = "@relation r\n@attribute a real [0.0, 9.0]\n@attribute y {NA, 1, 'x {2}'}\n@attribute area {NA, EU}\n"


@pytest.mark.parametrize(
    "row",
    ["1,NA,EU", "1,NA,EU,", "1 NA EU", "1\t'NA',  EU % why {3}", "1,,NA,EU", "{0 1, 2 EU} % why", "{0 1,2 'EU',}"],
)
def test_rows_as_weka_reads_them(write, row):
    X, y = read(write(HEAD + "@data\n" + f"{row}\n2,'x {{2}}',NA\n" * 6), label="y")
    assert (X.to_dict("list"), y.tolist()) == ({"a": [1, 2] * 6, "area": ["EU", "NA"] * 6}, ["NA", "x {2}"] * 6)


def test_a_declared_value_is_no_gap_and_keel_names_the_label(write):
    X, y = read(write(HEAD + "@inputs a, area\n@outputs y\n@data\n" + "1,NA,?\n<null>,1,NA\n" * 6))
    assert (X.isna().to_numpy().tolist(), y.tolist()) == ([[False, True], [True, False]] * 6, ["NA", "1"] * 6)


@pytest.mark.parametrize("outputs", ["@outputs y\n", ""])
def test_the_inputs_of_keel_are_the_features(write, outputs):
    top = "@relation r\n" + "".join(f"@attribute {name} integer\n" for name in "abcy")
    text = f"{top}@inputs a, c\n{outputs}@data\n" + "1,2,3,0\n4,5,6,1\n" * 6
    with pytest.warns(Notice, match='left out "b"'):
        X, y = read(write(text))
    assert (list(X), y.tolist()) == (["a", "c"], [0, 1] * 6)
    assert list(read(write(text), features="b")[0]) == ["b"]
    with pytest.raises(InputError, match='@inputs lists "d"'):
        read(write(text.replace("a, c", "a, d")))
