"""The weights that a fit keeps: scoring by them as it runs, and how many copies of them it holds."""

from dataclasses import asdict

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from rosenblatt import Perceptron
from rosenblatt.fitting.classifier import Classifier, begin
from rosenblatt.fitting.defaults import DualArguments, PrimalArguments
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block


def words(rows, width, classes):
    X = sparse.random_array((rows, width), density=20 / width, format="csr", rng=0)
    return Block(X, np.arange(rows, dtype=np.int32) % classes)


def begun(arguments, block):
    return begin(asdict(arguments), block, np.unique(block.labels), Start())


@pytest.mark.parametrize(
    "arguments",
    [
        PrimalArguments(multiclass="joint"),
        PrimalArguments(n_jobs=2),
        PrimalArguments(keep="last"),
        PrimalArguments(keep="pocket"),
        DualArguments(kernel="rbf"),
    ],
)
def test_a_running_fit_scores_as_its_model_would(arguments):
    block = words(60, 30, 5)
    fit = begun(arguments, block)
    for epochs in (1, 3):
        fit.allow(epochs)
        fit.train()
        model = Classifier.of(fit)
        assert_allclose(fit.scores(block.X), model.scores(block.X), atol=1e-12)
        assert_allclose(model.scores(block.X.toarray()), model.scores(block.X), atol=1e-12)
        assert (fit.converged, len(fit.mistakes)) == (False, epochs)
    assert_array_equal(Classifier.of(fit, resumable=False).scores(block.X), model.scores(block.X))


@pytest.mark.parametrize(("resumable", "copies"), [(True, 3), (False, 2)])
def test_a_wide_fit_holds_few_copies_of_its_weights(resumable, copies, peak_bytes):
    def job(block):
        fit = begun(PrimalArguments(multiclass="joint", keep="average", max_iter=2), block)
        fit.train()
        fit.scores(block.X)
        Classifier.of(fit, resumable).scores(block.X)

    job(words(60, 30, 5))  # It compiles.
    assert peak_bytes(job, words(1000, 20_000, 50)) < (copies + 0.3) * 50 * 20_000 * 8


def test_weights_laid_out_for_sparse_rows_go_on_with_dense_ones():
    X, y, _ = words(60, 30, 5)
    first, second = (Perceptron(keep="average").partial_fit(rows, y, classes=range(5)) for rows in (X, X.toarray()))
    for model in (first, second):
        model.partial_fit(X[:1].toarray(), y[:1]).partial_fit(X[1:2].toarray(), y[1:2])
    assert_allclose(first.coef_, second.coef_)
