"""`partial_fit` on a few rows takes a shortcut. A sample weight of 1 forces the full call, which it must equal."""

import pickle
from copy import deepcopy

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_iris

from rosenblatt import InputError, Perceptron, load, save

FITTED = (
    "coef_",
    "intercept_",
    "t_",
    "n_updates_",
    "n_iter_",
    "mistakes_",
    "loss_curve_",
    "converged_",
    "stop_reason_",
)


def started(classes=2, dtype=np.float64, **arguments):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 19)).astype(dtype), np.arange(60) % classes
    return Perceptron(**arguments).partial_fit(X[:5], y[:5], classes=range(classes)), X, y


def assert_same(model, other):
    for name in FITTED:
        assert_array_equal(getattr(model, name), getattr(other, name), err_msg=name, strict=True)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("keep", ["auto", "average"])
@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovr"), (9, "ovr"), (4, "joint")])
@pytest.mark.slow
def test_the_shortcut_equals_the_full_call(classes, multiclass, keep, dtype, monkeypatch):
    quick, X, y = started(classes, dtype, multiclass=multiclass, keep=keep, margin=0.5, eta0=0.3)
    full = deepcopy(quick)
    pieces = np.split(np.arange(60), [1, 2, 9, 10, 30, 31]) + [[5]] * 9
    for rows in pieces:
        with monkeypatch.context() as patch:
            patch.delattr("rosenblatt.estimators.primal.check_partial_arguments")  # A full call would fail.
            quick.partial_fit(X[rows], y[rows], classes=list(range(classes)))
        full.partial_fit(X[rows], y[rows], sample_weight=1.0)
        assert_same(quick, full)
    assert quick.converged_  # So calls with no mistake were among them.


def test_planes_that_stopped_in_different_epochs_keep_their_own_averages():
    X, y = load_iris(return_X_y=True)
    quick, full = (Perceptron(keep="average", max_iter=20).fit(X, y) for _ in range(2))
    for row in (0, 60, 120):
        assert_same(quick.partial_fit(X[[row]], y[[row]]), full.partial_fit(X[[row]], y[[row]], sample_weight=1))


def test_rows_of_another_precision_or_layout_are_not_misread():
    (quick, X, y), (full, _, _) = started(), started()
    frozen = X[:4].copy()
    frozen.setflags(write=False)
    for rows in (X[:4], frozen, X[:4].astype(np.float32), X[:8:2], np.asfortranarray(X[:4]), X[:4].astype(">f8")):
        assert_same(quick.partial_fit(rows, y[1:5]), full.partial_fit(rows, y[1:5], sample_weight=1))


@pytest.mark.parametrize("keep", ["last", "average"])
@pytest.mark.parametrize(
    "change",
    [
        lambda model: setattr(model, "eta0", 0.25),
        lambda model: model.set_params(penalty="l1", keep="last", alpha=0.1),
        lambda model: setattr(model, "coef_", np.ones((1, 19))),
        lambda model: model.coef_.fill(2),
        lambda model: model.intercept_.fill(-30),
        lambda model: model.sparsify(),
        lambda model: delattr(model, "intercept_"),
    ],
)
def test_a_change_between_calls_is_honoured(change, keep):
    (quick, X, y), (full, _, _) = started(keep=keep), started(keep=keep)
    for row in range(12):
        if row in (0, 6):
            change(quick), change(full)
        assert_same(quick.partial_fit(X[[row]], y[[row]]), full.partial_fit(X[[row]], y[[row]], sample_weight=1))


@pytest.mark.parametrize(
    ("row", "label", "classes", "message"),
    [
        (np.full((1, 19), np.nan), [1], None, "NaN"),
        (np.full((2, 19), 1e308), [0, 1], None, "overflowed"),
        (np.ones((1, 19)), [7], None, "label 7"),
        (np.ones((1, 19)), [0, 1], None, "inconsistent"),
        (np.ones((1, 19)), [0], [0, 0], "two or more"),
        (np.ones((1, 19)), [0], [0, 2], "not the same"),
    ],
)
def test_a_call_that_fails_changes_nothing(row, label, classes, message):
    (model, X, y), (untouched, _, _) = started(), started()
    with pytest.raises(InputError, match=message):
        model.partial_fit(row, label, classes=classes)
    assert_same(model, untouched)
    assert_same(model.partial_fit(X, y), untouched.partial_fit(X, y))


def test_an_invalid_argument_is_still_refused():
    model, X, y = started()
    with pytest.raises(InputError, match="eta0=-1"):
        model.set_params(eta0=-1).partial_fit(X[:1], y[:1])


def test_earlier_weights_are_left_alone_and_copies_go_on_alike(tmp_path):
    model, X, y = started(keep="average")
    earlier, values = model.partial_fit(X[:9], y[:9]).coef_, model.coef_.copy()
    save(model, tmp_path / "model")
    for other in (pickle.loads(pickle.dumps(model)), load(tmp_path / "model")):
        assert_same(other.partial_fit(X, y), deepcopy(model).partial_fit(X, y))
    model.partial_fit(X, y)
    assert_array_equal(earlier, values)
