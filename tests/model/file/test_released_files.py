"""The files of every released format still open, predict and go on training, as the book and the plain loops say."""

import csv
import io
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel

from rosenblatt import load
from rosenblatt.cli.app import main
from rosenblatt.model.file.archive import VERSION
from tests import reference
from tests.model.file import samples
from tests.model.file.contents import places, unpacked
from tests.model.file.samples import BOOK_X, BOOK_Y, COLUMNS, NAMES, ROWS, SIGNS, THREE, X

NEW = np.array([[1.0, -1, 2], [0, 0, 0], [-3, 2, 1], [4, 1, -2]])


@pytest.fixture(params=range(1, VERSION + 1), ids="format {}".format)
def folder(request):
    return samples.folder_of(request.param)


def assert_planes(model, planes, tolerance=1e-12):
    coef = model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_
    assert_allclose(coef, np.atleast_2d(planes[0]), atol=tolerance)
    assert_allclose(model.intercept_, planes[1], atol=tolerance)


def test_the_book(folder):
    model = load(folder / "book.npz")
    assert model.predict([[1, 2], [1, 1]]).tolist() == [1, -1]
    assert (model.converged_, model.stop_reason_, model.kept_) == (True, "converged", "last")
    assert (model.n_iter_, model.n_updates_, model.t_, model.mistakes_.tolist()) == (6, 7, 19, [2, 1, 1, 2, 1, 0])
    assert_allclose(model.loss_curve_, reference.train(BOOK_X, BOOK_Y).loss)
    assert_planes(model, ([1, 1], [-3]))
    assert_planes(model.partial_fit([[2, 5]], [-1]), ([-1, -4], [-4]))


def test_an_average(folder):
    def expected(epochs):
        return reference.train(X, THREE, 3, weights=np.where(THREE == 2, 2, 1), max_iter=epochs).average()

    model = load(folder / "average.npz")
    assert_planes(model, expected(3))
    assert_array_equal(model.predict(pd.DataFrame(NEW, columns=COLUMNS)), NAMES[reference.predict(expected(3), NEW)])
    peer = np.random.RandomState(5)
    peer.randint(2**31)  # the seed of the fit
    assert model.random_state.randint(2**31) == peer.randint(2**31)
    assert_planes(model.partial_fit(pd.DataFrame(X, columns=COLUMNS), NAMES[THREE]), expected(4))


def test_a_penalty(folder):
    model, (coef, intercept) = load(folder / "penalty.npz"), reference.penalised(X, SIGNS, 0.0713, 0.3, epochs=3)
    assert sparse.issparse(model.coef_)
    assert model.coef_.dtype == np.float32
    assert_array_equal(model.predict(NEW), NEW @ coef + intercept >= 0, strict=True)
    assert_planes(model, (coef, intercept), 1e-6)
    model.partial_fit(X.astype(np.float32), SIGNS > 0)
    assert_planes(model, reference.penalised(X, SIGNS, 0.0713, 0.3, epochs=4), 1e-6)


def test_a_pocket(folder):
    model, pocket = load(folder / "pocket.npz"), reference.train(X, SIGNS, max_iter=3).pocket(X, SIGNS, np.ones(8))
    assert_planes(model, pocket)
    assert_array_equal(model.predict(NEW), reference.predict(pocket, NEW).astype(float), strict=True)
    assert_planes(model.set_params(keep="last").partial_fit(X, SIGNS), reference.train(X, SIGNS, max_iter=4).last())


def test_the_books_dual_form(folder):
    model = load(folder / "dual.npz")
    assert (model.alpha_.tolist(), model.support_vectors_.tolist()) == ([2, 0, 5], [[3, 3], [1, 1]])
    assert model.decision_function([[1, 2], [1, 1]]).tolist() == [0, -1]


def dual_path(kernel, y, planes=1):
    return reference.train(kernel(X, X), y, planes, moves=np.eye(len(y)), max_iter=3)


def test_a_polynomial_kernel_on_sparse_rows(folder):
    def kernel(a, b):
        return polynomial_kernel(a, b, degree=2, gamma=2, coef0=3)

    signed, intercept = dual_path(kernel, SIGNS).last()
    assert_allclose(load(folder / "poly.npz").decision_function(NEW), kernel(NEW, X) @ signed[0] + intercept)


def test_an_rbf_kernel_one_against_the_rest(folder):
    def kernel(a, b):
        return rbf_kernel(a, b, gamma=0.1)

    planes = [dual_path(kernel, np.where(number == THREE, 1, -1)).average() for number in range(3)]
    scores = np.column_stack([kernel(NEW, X) @ signed[0] + intercept for signed, intercept in planes])
    model = load(folder / "rbf.npz")
    assert_allclose(model.decision_function(NEW), scores)
    assert_array_equal(model.predict(NEW), NAMES[scores.argmax(axis=1)].astype(str))


def test_a_precomputed_kernel(folder):
    coef, intercept = reference.train(X, SIGNS, max_iter=3).last()
    assert_allclose(load(folder / "precomputed.npz").decision_function(NEW @ X.T), NEW @ coef[0] + intercept)


@pytest.mark.parametrize(("name", "y", "planes"), [("vote", SIGNS, 1), ("joint-vote", THREE, 3)])
def test_a_vote(folder, name, y, planes):
    scores = load(folder / f"{name}.npz").decision_function(NEW).reshape(len(NEW), -1)
    assert_allclose(scores, dual_path(linear_kernel, y, planes).votes(NEW @ X.T))


def predicted(model, text, tmp_path, capsys):
    (tmp_path / "new").write_text(text, encoding="utf-8")
    assert main(["predict", str(model), str(tmp_path / "new")]) == 0
    labels, scores = zip(*list(csv.reader(io.StringIO(capsys.readouterr().out)))[1:], strict=True)
    return list(labels), list(map(float, scores))


def features_by_hand(rows):
    def grams(text):
        return {*text.split(), *map(" ".join, pairwise(text.split()))}

    weights = [row[1] for row in ROWS if row[1] is not None]
    vocabulary = sorted({gram for row in ROWS for gram in grams(row[3])})
    return np.array(
        [
            [
                0 if weight is None else (weight - np.mean(weights)) / np.std(weights),
                *(colour == value for value in ("Green", "red")),
                colour not in ("Green", "red", None),
                colour is None,
                *(gram in grams(review) for gram in vocabulary),
            ]
            for _, weight, colour, review, *_ in rows
        ]
    )


@pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
def test_a_table_of_numbers_categories_and_text(folder, tmp_path, capsys):
    features, y = features_by_hand(ROWS), np.array([1 if row[4] == "a" else -1 for row in ROWS])
    coef, intercept = reference.train(features, y, margin=0.37, max_iter=3).last()
    # The file's spellings are untidy, so that the rules for reading a cell are held fixed too.
    text = "review;colour;id;weight\nVERY Good tea!;ＲＥＤ.;1;1.000,5\n好茶; green;2;?\nnot new;mauve;3;-2\n;NA;4;3,5\n"
    meant = [(1, 1000.5, "red", "very good tea !"), (2, None, "Green", "好 茶"), (3, -2, "mauve", "not new")]
    expected = features_by_hand([*meant, (4, 3.5, None, "")]) @ coef[0] + intercept
    labels, scores = predicted(folder / "table.npz", text, tmp_path, capsys)
    assert_allclose(scores, expected)
    assert labels == np.where(expected >= 0, "a", "not a").tolist()

    model, table = load(folder / "table.npz"), pd.DataFrame(ROWS, columns=["id", "weight", "colour", "review", "grade"])
    model[1].partial_fit(model[0].transform(table), np.where(y > 0, "a", "not a"))
    assert model.classes_.tolist() == ["a", "not a"]  # Sorted, so that here a positive score means "not a".
    assert_planes(model[1], reference.train(features, -y, margin=0.37, max_iter=4).last(), 1e-9)


def test_a_libsvm_file_that_counts_from_zero(folder, tmp_path, capsys):
    sizes = np.abs(X).max(axis=0)
    coef, intercept = reference.train(X / sizes, THREE, 3, margin=0.37, max_iter=3).last()
    expected = np.array([[0, 0, 5], [0, -2, 1]]) / sizes @ coef.T + intercept
    labels, scores = predicted(folder / "libsvm.npz", "1 2:5\n1 1:-2 2:1\n", tmp_path, capsys)
    assert_allclose(scores, expected.max(axis=1))
    assert labels == [str(number + 1) for number in expected.argmax(axis=1)]


def test_the_format_has_not_changed_under_its_version(tmp_path):
    """A new entry, argument or field needs a new `VERSION`, for an earlier release would call such a file damaged."""

    def layout(path):
        header, arrays = unpacked(path)
        return set(places(header)), {name: (array.dtype.kind, array.ndim) for name, array in arrays.items()}

    samples.write(tmp_path)
    written, kept = (sorted(folder.glob("*.npz")) for folder in (tmp_path, samples.folder_of(VERSION)))
    assert [path.name for path in written] == [path.name for path in kept]
    for new, old in zip(written, kept, strict=True):
        assert layout(new) == layout(old), f"{new.name} has changed: see 'Changing the format' in docs/model-file.md"
