"""One temperature turns scores into probabilities that can be trusted, and changes nothing else."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, softmax
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import TunedThresholdClassifierCV

from rosenblatt import DualPerceptron, Notice, Perceptron, load, save
from rosenblatt.choosing.calibration import calibrate

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def drawn(classes, rows, seed=0):
    """Rows whose labels are drawn from a softmax of fixed planes, with the true probabilities."""
    rng, planes = np.random.default_rng(seed), np.random.default_rng(99).normal(size=(6, classes))
    X = rng.normal(size=(rows, 6))
    truth = softmax(X @ planes, axis=1)
    return X, (rng.random((rows, 1)) > truth.cumsum(axis=1)).sum(axis=1), truth


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "model",
    [
        Perceptron(margin="auto", multiclass="joint", max_iter=20),
        Perceptron(margin=5000.0, multiclass="joint", max_iter=3),  # Its scores grow with the rows.
        Perceptron(max_iter=50, eta0=1e-6),
        DualPerceptron(kernel="rbf", gamma=0.02, margin="auto", multiclass="joint", max_iter=5),
    ],
)
def test_the_log_loss_on_new_rows_is_near_that_of_the_best_temperature(model, classes):
    X, y, _ = drawn(classes, 1500)
    later, labels, _ = drawn(classes, 4000, seed=1)
    model.set_params(probability=True).fit(X, y)
    scores = model.decision_function(later)
    scores = np.c_[0 * scores, scores] if classes == 2 else scores
    best = minimize_scalar(lambda log: log_loss(labels, softmax(scores / np.exp(log), axis=1)), (-1, 1))
    assert model.temperature_ == pytest.approx(np.exp(best.x), rel=0.15)
    assert log_loss(labels, model.predict_proba(later)) < 1.01 * best.fun


@pytest.mark.parametrize("classes", [2, 4])
def test_they_come_close_to_the_true_ones(classes):
    model = Perceptron(margin="auto", multiclass="joint", max_iter=20, probability=True).fit(*drawn(classes, 1500)[:2])
    later, _, truth = drawn(classes, 1000, seed=1)
    assert np.abs(model.predict_proba(later) - truth).mean() < 0.04


def test_the_temperature_is_the_least_of_the_smoothed_loss():
    rng = np.random.default_rng(0)
    scores, weights = 1e4 * rng.normal(size=(50, 3)), rng.random(50)
    labels = (scores + 1e4 * rng.normal(size=(50, 3))).argmax(axis=1)
    targets = np.where(np.eye(3)[labels], 1 - 1 / 52, 0.5 / 52)
    best = minimize_scalar(lambda log: -weights @ (targets * log_softmax(scores / np.exp(log), axis=1)).sum(1), (8, 9))
    assert calibrate(scores, labels, weights).temperature == pytest.approx(np.exp(best.x), rel=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("form", "arguments"),
    [
        (Perceptron, {}),
        (Perceptron, {"update": "random", "keep": "pocket"}),
        (Perceptron, {"penalty": "l1", "class_weight": "balanced"}),
        (DualPerceptron, {"kernel": "poly", "keep": "vote"}),
        (DualPerceptron, {"kernel": "precomputed"}),
    ],
)
def test_they_follow_from_the_scores_which_stay_the_same(form, arguments, classes, tmp_path):
    X, y, _ = drawn(classes, 120)
    X = rbf_kernel(X) if arguments.get("kernel") == "precomputed" else X
    plain, model = (
        form(max_iter=8, random_state=np.random.RandomState(1), probability=flag, **arguments).fit(X, y)
        for flag in (False, True)
    )
    assert not hasattr(plain, "predict_proba")
    assert_array_equal(model.decision_function(X), plain.decision_function(X))
    assert model.random_state.rand() == plain.random_state.rand()
    scaled = model.decision_function(X) / model.temperature_
    expected = expit(np.c_[-scaled, scaled]) if classes == 2 else softmax(scaled, axis=1)
    save(model, tmp_path / "model")
    for each in (model, load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_allclose(each.predict_proba(X), expected, atol=1e-12)
        assert_allclose(np.exp(each.predict_log_proba(X)), expected, atol=1e-12)


@pytest.mark.parametrize("rows", [6, 20, 200])
def test_separable_data_gives_no_certainty(rows):
    X = np.resize([-1.0, 1.0], rows)[:, None] * np.linspace(1, 1.1, rows)[:, None]
    model = Perceptron(probability=True).fit(X, X[:, 0] > 0)
    assert model.predict_proba(X).max() < 1 - 0.1 / rows**2
    assert 0 < model.predict_proba([[1e9]]).min() < model.predict_proba([[1e9]]).max() < 1


def test_scores_of_noise_give_even_odds():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 30)), rng.integers(0, 2, 600)
    assert np.abs(Perceptron(probability=True).fit(X, y).predict_proba(X) - 0.5).mean() < 0.05


@pytest.mark.parametrize("method", ["partial_fit", "fit"])
def test_further_training_drops_them_with_a_notice(method):
    X, y, _ = drawn(2, 100)
    model = Perceptron(probability=True, warm_start=True, max_iter=3).fit(X, y)
    with pytest.warns(Notice, match="dropped the model's probabilities"):
        getattr(model, method)(X, y)
    assert not hasattr(model, "predict_proba")
    assert model.set_params(warm_start=False).fit(X, y).predict_proba(X).shape == (100, 2)


def test_scikit_learn_builds_on_them():
    X, y = make_classification(400, weights=[0.85], random_state=0)
    ours = Perceptron(probability=True, margin="auto", max_iter=10)
    voting = VotingClassifier([("ours", ours), ("theirs", LogisticRegression())], voting="soft").fit(X, y)
    assert_allclose(voting.predict_proba(X), sum(each.predict_proba(X) for each in voting.estimators_) / 2)
    assert 0.02 < TunedThresholdClassifierCV(ours).fit(X, y).best_threshold_ < 0.5


def test_too_few_rows_for_early_stopping_is_a_notice():
    X, y = make_classification(20, 5, n_informative=3, n_classes=3, class_sep=3, random_state=0)
    with pytest.warns(Notice, match="trains on all of them"):
        assert BaggingClassifier(Perceptron(early_stopping=True), random_state=0).fit(X, y).score(X, y) > 0.8
