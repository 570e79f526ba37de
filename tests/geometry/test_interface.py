"""What `separability` and `verdicts` accept, refuse and return."""

import dataclasses
import doctest
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

from rosenblatt import InputError, UndecidedError, separability
from rosenblatt.geometry import budget, verdict
from rosenblatt.geometry.verdict import verdicts

BOOK, LABELS = np.array([[3.0, 3], [4, 3], [1, 1]]), [1, 1, -1]
IRIS = load_iris()


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def untidy_csr(X):
    """Each row backwards, and every value stored as two halves."""
    halves = np.repeat(X[:, ::-1].ravel() / 2, 2).astype(np.float32)
    return sparse.csr_array((halves, [1, 1, 0, 0] * 3, [0, 4, 8, 12]), X.shape)


def contents(X):
    return pickle.dumps((X.nnz, X.toarray()) if sparse.issparse(X) else X)


FORMS = {
    "list": np.ndarray.tolist,
    "array": np.array,
    "read-only": read_only,
    "Fortran": np.asfortranarray,
    "float32": np.float32,
    "uint8": np.uint8,
    "frame": pd.DataFrame,
    "nullable frame": lambda X: pd.DataFrame(X).convert_dtypes(),
    "untidy CSR": untidy_csr,
    "CSR matrix": sparse.csr_matrix,
} | {name: getattr(sparse, f"{name}_array") for name in ("csr", "csc", "coo", "lil", "dok", "bsr", "dia")}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_table_is_read_and_left_alone(form):
    X = FORMS[form](BOOK)
    before = contents(X)
    assert separability(X, LABELS).mistake_bound == pytest.approx(117)
    assert separability(X, LABELS, fit_intercept=False).separable is False
    assert contents(X) == before


@pytest.mark.parametrize(
    "y",
    [
        ["yes", "yes", "no"],
        [True, True, False],
        [2.5, 2.5, 0.5],
        [10, 10, 9],
        [[1], [1], [0]],
        pd.Series(["b", "b", "a"], index=[7, 3, 5], dtype="category"),
        pd.DataFrame({"label": ["是", "是", "否"]}),
    ],
)
def test_the_greater_label_is_positive(y):
    assert separability(BOOK, y).coef == pytest.approx([0.5, 0.5])


def broken_csr():
    X = sparse.csr_array(BOOK)
    X.indices[3] = 99
    return X


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3, np.nan]], [0, 1], r"NaN, first at X\[1, 1\]"),
        (sparse.csr_array([[0, 0], [0, 0], [0, np.inf]]), LABELS, r"infinity, first at X\[2, 1\]"),
        (np.ma.masked_equal(BOOK, 4), LABELS, r"NaN, first at X\[1, 0\]"),
        (pd.DataFrame({"a": [1, None], "b": [1, 2]}, dtype="Int64"), [0, 1], "not a number|NaN"),
        ([["red"], ["blue"]], [0, 1], "not a number.*TableEncoder"),
        (BOOK * 1j, LABELS, "complex"),
        ([[1, 2], [3]], [0, 1], "differ in length"),
        ([1, 2, 3], LABELS, "reshape"),
        ("rows.csv", LABELS, "table of rows and columns"),
        ([[{}], [{}]], [0, 1], "not a number"),
        (BOOK, "label", "one label for each row"),
        (BOOK, [{}, {}, {}], "all numbers or all text"),
        (None, LABELS, "table of rows and columns"),
        (np.zeros((0, 2)), [], "0 rows"),
        (np.zeros((3, 0)), LABELS, "0 columns"),
        (broken_csr(), LABELS, "malformed sparse"),
        (BOOK, [0, 1], "3 rows, but y has 2"),
        (BOOK, None, "one label for each row"),
        (BOOK, np.eye(3), "one label for each row"),
        (BOOK, ["a"] * 3, "Every row has the label 'a'"),
        (BOOK, [0, 1, 2], "3 classes.*against the rest"),
        (BOOK, np.array([0, np.nan, 1]), r"y\[1\] is missing"),
        (BOOK, ["a", "a", float("nan")], r"y\[2\] is missing"),
        (BOOK, ["a", None, "b"], r"y\[1\] is missing"),
        (BOOK, [pd.NA, 0, 1], r"y\[0\] is missing"),
        (BOOK, ["a", 1, 1], "all numbers or all text"),
        (np.ones((1001, 1)), np.arange(1001), "the limit is 1,000"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises(InputError, match=message):
        separability(X, y)


def test_fit_intercept_must_be_a_truth_value():
    with pytest.raises(InputError, match="True or False"):
        separability(BOOK, LABELS, "no")


def test_a_result_is_frozen_and_reads_well():
    result = separability(BOOK, LABELS)
    assert repr(result) == (
        "Separability(separable=True, radius=5.09902, margin=0.471405, mistake_bound=117, "
        "coef=[0.5, 0.5], intercept=-2)"
    )
    assert "... 50 in all]" in repr(separability(np.eye(50), np.arange(50) % 2))
    assert "witness_rows=[0, 1], witness_weights=[1, 1], one_point=True" in repr(separability([[1], [1]], [0, 1]))
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.separable = False


def test_the_docstrings_example():
    outcome = doctest.testmod(verdict)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("quick", [False, True])
def test_verdicts_name_the_positive_class(quick):
    names = IRIS.target_names[IRIS.target]
    found = [(label, result.separable) for label, result in verdicts(IRIS.data, names, quick=quick)]
    assert found == [("setosa", True), ("versicolor", False), ("virginica", False)]
    [(label, result)] = verdicts(BOOK, LABELS, quick=quick)
    assert (label, result.mistake_bound) == (1, pytest.approx(117))


def test_one_undecided_class_leaves_the_others_their_verdicts():
    found = dict(verdicts([[0], [1], [5], [np.nextafter(5, 6)]], ["a", "b", "b", "c"]))
    assert found["a"].separable
    assert isinstance(found["c"], UndecidedError)


def test_past_the_size_limit_the_values_are_not_even_read():
    X = np.broadcast_to(np.nan, (1000, 10**6))
    with pytest.raises(UndecidedError, match="the limit for each is 100,000,000"):
        separability(X, np.arange(1000) % 2)
    with pytest.raises(UndecidedError, match="3,000,000,000 columns"):
        separability(sparse.csr_array((2, 3 * 10**9)), [0, 1])


def test_the_quick_check_declines_large_data_unread():
    [(_, error)] = verdicts(np.broadcast_to(np.nan, (100_000, 100)), np.arange(100_000) % 2, quick=True)
    assert "Run the full check" in str(error)


@pytest.mark.slow
def test_the_quick_check_gives_up_on_hard_data_that_the_full_one_decides():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1500, 450)), rng.integers(2, size=1500)
    assert "Run the full check" in str(verdicts(X, y, quick=True)[0][1])
    assert not separability(X, y).separable


def test_the_limits_of_work(monkeypatch):
    X, y = IRIS.data[:100], IRIS.target[:100]
    monkeypatch.setattr(budget, "MARGIN_WORK", budget.STEP)
    result = separability(X, y)
    assert (result.separable, result.margin, result.mistake_bound) == (True, None, None)
    monkeypatch.setattr(budget, "VERDICT_WORK", 3 * budget.STEP)
    with pytest.raises(UndecidedError, match="limit of work"):
        separability(X, y)


def test_too_many_rows_and_columns_to_search_in_full():
    rng = np.random.default_rng(0)
    X = sparse.random_array((9000, 2100), density=0.005, rng=rng, format="csr")
    filled = np.diff(X.indptr) > 2
    with pytest.raises(UndecidedError, match="at most 2,000"):
        separability(X[filled], rng.integers(2, size=filled.sum()))


def test_neither_numba_nor_scikit_learn_is_imported():
    code = "import sys, rosenblatt; rosenblatt.separability; print({'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
