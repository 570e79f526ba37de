"""A fit whose first epoch opens with rows that the caller names."""

from dataclasses import asdict

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rosenblatt import InputError
from rosenblatt.fitting.classifier import Classifier, begin
from rosenblatt.fitting.defaults import DualArguments, PrimalArguments
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block
from tests import reference

BOOK = Block(np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, 0], np.int32))
FORMS = {"primal": PrimalArguments(), "dual": DualArguments(), "dual in blocks": DualArguments(cache_size=4 / 2**17)}


def fitted(form, block, first_rows, **arguments):
    arguments = asdict(FORMS[form]) | {"shuffle": False, "tol": None, "trace": True} | arguments
    fit = begin(arguments, block, np.unique(block.labels), Start(first_rows=first_rows))
    fit.train()
    return Classifier.of(fit)


@pytest.mark.parametrize("form", FORMS)
def test_the_books_second_solution(form):
    order = np.array([1, 3, 3, 3, 2, 3, 3, 3, 1, 3, 3]) - 1
    model = fitted(form, BOOK, order)
    found = model.attributes
    assert (model.coef.tolist(), found["intercept_"].tolist()) == ([[2, 1]], [-5])
    assert (found["converged_"], found["mistakes_"].tolist()) == (True, [11, 0])
    assert found["trace_"].rows.tolist() == order.tolist()
    assert found["trace_"].to_frame()["intercept"].tolist() == [1, 0, -1, -2, -1, -2, -3, -4, -3, -4, -5]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("keep", ["last", "average", "pocket"])
@pytest.mark.parametrize("classes", [2, 3])
def test_it_equals_a_plain_loop_over_the_visits(form, keep, classes):
    rng = np.random.default_rng(classes)
    X, labels = rng.integers(-5, 6, (12, 3)).astype(float), np.arange(12, dtype=np.int32) % classes
    weights, first = np.r_[0.0, np.ones(11)], [7, 7, 0, 2, 11, 2]
    y, visits = labels if classes > 2 else 2 * labels - 1, np.r_[first, np.tile(np.arange(12), 3)]
    path = reference.train(X[visits], y[visits], classes if classes > 2 else 1, weights=weights[visits], max_iter=1)
    model = fitted(form, Block(X, labels, weights), first, keep=keep, max_iter=3, multiclass="joint")
    coef, intercept = path.pocket(X, y, weights) if keep == "pocket" else getattr(path, keep)()
    assert_allclose(np.c_[model.coef, model.attributes["intercept_"]], np.c_[coef, intercept], atol=1e-12)
    assert model.attributes["trace_"].rows.tolist() == visits[path.rows].tolist()


def test_a_limit_of_updates_holds_among_them():
    assert fitted("primal", BOOK, [0, 2, 2, 2, 1], max_updates=2, keep="last").coef.tolist() == [[2, 2]]


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        ([3], {}, "not among the 3"),
        ([-1], {}, "not among"),
        ([0], {"update": "batch"}, "batch"),
        ([0], {"shuffle": True}, "shuffle"),
    ],
)
def test_what_cannot_be_done_is_refused(rows, arguments, message):
    with pytest.raises(InputError, match=message):
        fitted("primal", BOOK, rows, **arguments)
