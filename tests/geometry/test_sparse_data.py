"""Wide sparse data, which would not fit in memory as a dense array."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer

from rosenblatt.geometry.verdict import verdicts
from tests.geometry.evidence import check_plane, checked, signs_of


def bags_of_words(rows, columns, words):
    rng = np.random.default_rng(0)
    positions = np.repeat(np.arange(rows), words), rng.integers(columns, size=rows * words)
    return sparse.csr_array((np.ones(rows * words), positions), (rows, columns)), rng.integers(2, size=rows)


def test_text_messages(shared_data):
    lines = (shared_data / "text" / "SMSSpamCollection").read_text(encoding="utf-8").rstrip("\n").split("\n")
    y, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    assert checked(CountVectorizer(ngram_range=(1, 2)).fit_transform(texts), y).margin > 0


def test_reviews(shared_data):
    frame = pd.read_csv(shared_data / "text" / "waimai_10k.csv")
    X = CountVectorizer(analyzer="char", ngram_range=(1, 2)).fit_transform(frame.review)
    assert checked(X, frame.label).one_point


def test_a9a_with_and_without_its_repeated_rows(shared_data):
    X, y = load_svmlight_file(shared_data / "libsvm" / "a9a")
    assert checked(X, y).one_point
    distinct = ~pd.DataFrame(X.toarray()).duplicated().to_numpy()
    result = checked(X[distinct], y[distinct])
    assert (result.separable, result.one_point) == (False, False)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("words", [5, 100], ids=["rare words", "common words"])
def test_an_xor_hidden_among_wide_rows(words, fit_intercept):
    X, y = bags_of_words(4000, 10_000, words)
    a, b, c, d = (X[[row]] for row in range(4))
    X, y = sparse.vstack([X[4:], a + b, c + d, a + c, b + d]), np.append(y[4:], [1, 1, 0, 0])
    assert checked(X, y, fit_intercept).witness_rows.tolist() == [3996, 3997, 3998, 3999]


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_plane_built_from_one_sided_columns(fit_intercept):
    """The quick check has no budget for the widest plane here, so it returns the one that peeling built."""
    X, y = bags_of_words(5000, 8000, 8)
    X.data = np.random.default_rng(1).normal(size=X.nnz) * 10.0 ** (X.indices % 7)
    [(_, result)] = verdicts(X, y, fit_intercept, quick=True)
    assert result.margin is None
    check_plane(result, X, signs_of(y), fit_intercept)


def test_rows_without_a_word_are_left_to_the_intercept():
    X = sparse.vstack([sparse.eye_array(1000), sparse.csr_array((3, 1000))])
    y = np.append(np.arange(1000) % 2, [0, 0, 0])
    assert checked(X, y).separable
    assert checked(X, y, fit_intercept=False).witness_rows.tolist() == [1000]


def test_a_full_column_with_an_offset():
    X, y = bags_of_words(3000, 100, 3)
    assert checked(sparse.hstack([X, sparse.csr_array(1e9 + y[:, None] * 1e-3)]), y).separable


def test_memory_follows_the_stored_values(peak_bytes):
    X, y = bags_of_words(3000, 1_000_000, 10)

    def decide():
        assert checked(X, y).coef.shape == (1_000_000,)

    assert peak_bytes(decide) < 50e6  # Dense, even the used columns would take 700 MB.
