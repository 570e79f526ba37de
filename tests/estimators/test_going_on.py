"""Further training: `warm_start`, `partial_fit` after a fit, and `partial_fit` from several threads."""

import pickle
import pickletools
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import copy, deepcopy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer

import rosenblatt
from rosenblatt import DualPerceptron, InputError, Perceptron, load, read
from tests import reference

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def noisy(rows=200):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4))
    return X, np.where(X[:, 0] + rng.normal(size=rows) > 0, 1, -1)


def test_warm_starts_add_up_to_one_fit():
    model = Perceptron(warm_start=True, max_iter=1, shuffle=False)
    for _ in range(10):
        model.fit(*BOOK)
    assert [*model.coef_[0], *model.intercept_] == [1, 1, -3]

    X, y = noisy()
    model = Perceptron(warm_start=True, max_iter=2, shuffle=False).fit(X, y).fit(X, y)
    assert_allclose(model.coef_, reference.train(X, y, max_iter=4).average()[0])


def test_a_warm_start_names_other_labels():
    model = Perceptron(warm_start=True).fit(*BOOK)
    with pytest.raises(InputError, match="labels 'a', 'b', which are not among the known classes -1, 1"):
        model.fit(BOOK[0], ["a", "a", "b"])


def test_a_model_that_kept_the_average_goes_on_averaging():
    X, y = noisy()
    model = Perceptron(max_iter=3, shuffle=False).fit(X, y)
    plain = reference.train(X, y, max_iter=3)
    easy = np.flatnonzero(y * (X @ plain.last()[0][0] + plain.last()[1]) > 0)[:5]
    model.partial_fit(X[easy], y[easy])
    assert (model.kept_, model.converged_) == ("average", True)
    assert_allclose(model.coef_, (600 * plain.average()[0] + 5 * plain.last()[0]) / 605)


@pytest.mark.parametrize("keep", ["last", "average"])
def test_a_positive_class_that_sorts_first(keep, tmp_path):
    rosenblatt.train("example:wine", positive="class_0", keep=keep, epochs=50, output=tmp_path / "model")
    model = load(tmp_path / "model")
    X, y = read("example:wine", positive="class_0")
    before = model.decision_function(X)
    model.set_params(perceptron__warm_start=True, perceptron__max_iter=1).fit(X, y)
    assert model.classes_.tolist() == ["class_0", "not class_0"]
    assert np.corrcoef(model.decision_function(X), before)[0, 1] > 0.999
    assert model.score(X, y) == get_scorer("roc_auc")(model, X, y) == 1
    assert CalibratedClassifierCV(FrozenEstimator(model)).fit(X, y).score(X, y) > 0.98


@pytest.mark.parametrize("weight", [None, 1.0])
def test_no_call_from_another_thread_is_lost(weight):
    X, y = noisy(400)
    model, interval = Perceptron().partial_fit(X[:1], y[:1], classes=[-1, 1]), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda row: model.partial_fit(X[[row]], y[[row]], sample_weight=weight), range(400)))
    finally:
        sys.setswitchinterval(interval)
    assert model.t_ == 402


@pytest.mark.parametrize(
    "make",
    [
        lambda: Perceptron(keep="average").partial_fit(*BOOK, classes=[-1, 1]),
        lambda: Perceptron(trace=True).fit(*BOOK),
        lambda: DualPerceptron(keep="vote", kernel="rbf", trace=True).fit(*BOOK),
        lambda: rosenblatt.train("example:iris").model,
    ],
)
def test_a_pickle_names_public_classes_alone(make):
    texts = [text for _, text, _ in pickletools.genops(pickle.dumps(make())) if isinstance(text, str)]
    assert {text for text in texts if text.startswith("rosenblatt")} == {"rosenblatt"}


@pytest.mark.parametrize("keep", ["last", "average"])
@pytest.mark.parametrize("multiclass", ["ovr", "joint"])
@pytest.mark.parametrize("known", [[2, 3], [1, 2, 3]])
def test_a_later_call_may_name_more_classes(known, multiclass, keep):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 4, 400)
    X, old = 6 * np.eye(4)[y] + rng.normal(size=(400, 4)), np.isin(y, known)
    model = Perceptron(multiclass=multiclass, keep=keep, shuffle=False).partial_fit(X[old], y[old], classes=known)
    scores, updates = model.decision_function(X), model.n_updates_
    sure = np.flatnonzero(old & (model.predict(X) == y))[-1:]
    wider = deepcopy(model).partial_fit(X[sure], y[sure], classes=[3, 2, 1, 0], sample_weight=1e-30)
    assert wider.classes_.tolist() == [0, 1, 2, 3]
    assert updates <= wider.n_updates_ <= updates + 4
    expected = np.zeros((400, 4))
    expected[:, known] = np.c_[-scores, scores] if len(known) == 2 else scores
    assert_allclose(wider.decision_function(X), expected, atol=0.02 * np.abs(scores).max())

    for _ in range(5):
        model.partial_fit(X, y, classes=range(4))
    assert model.score(X, y) > 0.97


def test_the_new_planes_learn_by_the_plain_rule():
    X, y = np.array([[1.0, 0], [0, 1], [-1, -1]]), np.array(["b", "c", "a"])
    model = Perceptron(shuffle=False).partial_fit(X[:2], y[:2], classes=["b", "c"])  # w = (-1, 1), b = 0
    model.partial_fit(X[2:], y[2:], classes=y)  # Every score is 0, so each plane is updated.
    assert np.c_[model.coef_, model.intercept_].tolist() == [[-1, -1, 1], [2, 0, -1], [0, 2, -1]]


@pytest.mark.parametrize("copied", [copy, deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_has_the_users_attributes_as_they_were(copied):
    model = Perceptron(trace=True).fit(*BOOK)
    model.notes = {"verdict": rosenblatt.separability(*BOOK), "trace": model.trace_}
    model.notes["all"] = model.notes
    notes = copied(model).notes
    assert notes["verdict"].mistake_bound == pytest.approx(117)
    assert notes["trace"].rows.tolist() == model.trace_.rows.tolist()
    assert notes["all"] is notes
