import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from rosenblatt import InputError, Notice, read
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions
from tests.reading.blocks import all_blocks

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "+1 1:0.5 3:-2\n-1\n-1 2:1e-3\n"
SAME = {
    "clean": CLEAN,
    "comments": "# about\n+1 1:0.5 3:-2 # 9:9\n\n-1#none\n-1 2:1e-3",
    "qid": "+1 qid:3 1:0.5 3:-2\n-1 qid:3\n-1 qid:4 2:1e-3\n",
    "unsorted": CLEAN.replace("1:0.5 3:-2", "3:-2 1:.5"),
    "CRLF and tabs": CLEAN.replace(" ", "\t").replace("\n", " \r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", SAME)
@pytest.mark.parametrize("in_pieces", [False, True])
def test_each_way_of_writing_gives_the_clean_matrix(write, form, in_pieces, request):
    if in_pieces:
        request.getfixturevalue("small_blocks")
    X, y = read(write(SAME[form]))
    assert X.toarray().tolist() == [[0.5, 0, -2], [0, 0, 0], [0, 0.001, 0]]
    assert X.has_canonical_format
    assert (y.tolist(), y.dtype.kind) == ([1, -1, -1], "i")


def test_numbers_are_rounded_as_python_rounds_them(write):
    random = np.random.default_rng(0)
    anywhere = random.integers(0, 0x7FF0 << 48, 20_000).view(np.float64)
    ordinary = random.normal(size=20_000) * 10.0 ** random.integers(-30, 30, 20_000)
    words = [f"{value:.{digits}g}" for value in [*anywhere, *ordinary] for digits in (6, 16, 17, 19)]
    words += [str(2**53 + step) for step in range(20)] + [str(2**63 + 1024 + step) for step in (-1, 0, 1)]
    words += ["0.50000000000000000", "1e23", "-0.0", "5.", "1E+2", "0e99", "4.9e-324", "0." + "0" * 30 + "1", "9" * 40]
    X, _ = read(write("".join(f"1 1:{word}\n" for word in words)))
    assert X.data.tobytes() == np.array([float(word) for word in words]).tobytes()


@pytest.mark.usefixtures("small_blocks")
def test_what_scikit_learn_writes_comes_back(tmp_path):
    X = sparse.random(60, 30, density=0.2, format="csr", random_state=0)
    X.data = np.ceil(X.data * 100) / 8
    y = np.arange(60) % 3
    dump_svmlight_file(X, y, str(tmp_path / "dumped"), comment="made here")
    found, labels = read(tmp_path / "dumped")
    assert (found != X).nnz == 0
    assert labels.tolist() == y.tolist()


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 3000000000:1", "limit of 16,777,216"),
        ("1 2:abc", '"abc" is not a finite number'),
        ("1 2:nan", '"nan" is not a finite number'),
        ("1 2:1e999", "not a finite number"),
        ("1 2:1e", "not a finite number"),
        ("1 2:", "not a finite number"),
        ("1 2:1,5", "not a finite number"),
        ("1 -2:1", '"-2:1" is not index:value'),
        ("1 2:1 7", '"7" is not index:value'),
        ("1 2:1 3:1 2:4", "index 2 comes twice"),
        ("1,2 2:1", 'label "1,2" is not a number'),
    ],
)
def test_faults_give_the_line(write, line, message):
    with pytest.raises(InputError, match=f"data.csv, line 11: .*{message}"):
        read(write("1 1:1 2:2\r\n\r\n" * 5 + line + "\r\n"))


@given(st.text("01:. \n\r#e-qid\0é", max_size=40))
@pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
def test_any_text_gives_a_sound_matrix_or_a_message(write, text):
    try:
        X, y = read(write(text), format="libsvm")
    except InputError:
        return
    X.check_format()
    assert X.shape[0] == len(y)
    assert np.isfinite(X.data).all()


def test_an_index_keeps_its_column(write):
    training = read_dataset([write("1 0:2 2:5\n-1 1:1\n")], ReadOptions())
    assert training.X.toarray().tolist() == [[2, 0, 5], [0, 1, 0]]
    assert training.schema.feature_names() == ["x0", "x1", "x2"]
    (test,) = read_like([write("1 2:5\n1:3\n")], training.schema, ReadOptions(), labelled=False)
    assert test.X.toarray().tolist() == [[0, 0, 5], [0, 3, 0]]


def test_unknown_features_are_ignored_with_a_notice(write):
    schema = read_dataset([write(CLEAN)], ReadOptions()).schema
    with pytest.warns(Notice, match="line 2: training had the features 1 to 3"):
        (test,) = read_like([write("1 1:4\n-1 0:9 2:5 7:1\n1 3:6\n")], schema, ReadOptions(), labelled=True)
    assert test.X.toarray().tolist() == [[4, 0, 0], [0, 5, 0], [0, 0, 6]]


@pytest.mark.usefixtures("small_blocks")
def test_blocks_share_their_columns_when_index_0_comes_last(write):
    blocks = all_blocks([write("1 1:1\n" * 20 + "2 0:7 3:2\n" * 2)], ReadOptions())
    assert len(blocks) > 3
    assert sparse.vstack([block.X for block in blocks]).toarray().tolist() == [[0, 1, 0, 0]] * 20 + [[7, 0, 0, 2]] * 2


def test_options_for_tables_are_refused(write):
    with pytest.raises(InputError, match="`features` is for tables"):
        read(write(CLEAN), features="1")
