"""A program written for scikit-learn's Perceptron runs with ours."""

import dataclasses
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits, load_iris, make_classification
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from rosenblatt import DualPerceptron, Perceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def noisy(classes, rows=300):
    return make_classification(rows, 25, n_informative=8, n_classes=classes, flip_y=0.1, random_state=0)


@parametrize_with_checks(
    [
        Perceptron(),
        Perceptron(multiclass="joint", margin=1.0, keep="average"),
        Perceptron(penalty="elasticnet", max_iter=50),
        Perceptron(probability=True, max_iter=50),
        DualPerceptron(),
        DualPerceptron(kernel="rbf", probability=True, max_iter=20),
        DualPerceptron(kernel="rbf", keep="vote", max_iter=20),
        DualPerceptron(kernel="precomputed"),
    ],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "A larger step is not the same as a second visit."
        for kind in ("dense", "sparse")
    },
)
def test_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
def test_feature_names(form):
    check_dataframe_column_names_consistency(form.__name__, form())


def test_every_argument_has_its_default():
    ours, theirs = Perceptron().get_params(), linear_model.Perceptron().get_params()
    assert {name: ours[name] for name in theirs} == theirs | {"tol": "auto"}
    for method in ("fit", "partial_fit", "score"):
        names = [
            list(inspect.signature(getattr(kind, method)).parameters) for kind in (Perceptron, linear_model.Perceptron)
        ]
        assert names[0] == names[1]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("penalty", [None, "l2", "l1", "elasticnet"])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 2.5, 1: 0.3}])
@pytest.mark.parametrize("weighted", [False, True])
def test_same_weights(classes, penalty, class_weight, weighted):
    X, y = noisy(classes)
    weights = np.random.default_rng(0).uniform(0.1, 3, len(y)) if weighted else None
    arguments = {"penalty": penalty, "class_weight": class_weight, "alpha": 0.01, "eta0": 0.7}
    arguments |= {"shuffle": False, "tol": None, "max_iter": 7}
    ours = Perceptron(keep="last", **arguments).fit(X, y, sample_weight=weights)
    theirs = linear_model.Perceptron(**arguments).fit(X, y, sample_weight=weights)
    for name in ("coef_", "intercept_", "classes_", "n_iter_", "t_", "n_features_in_"):
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name))
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=0, atol=1e-9)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-8)


@pytest.mark.parametrize("load", [load_iris, load_digits])
@pytest.mark.parametrize("penalty", [None, "l2", "l1", "elasticnet"])
def test_same_weights_on_data_with_ties(load, penalty):
    X, y = load(return_X_y=True)
    arguments = {"penalty": penalty, "shuffle": False, "tol": None, "max_iter": 15}
    ours, theirs = Perceptron(keep="last", **arguments).fit(X, y), linear_model.Perceptron(**arguments).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, rtol=0, atol=1e-9)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("arguments", [{}, {"n_iter_no_change": 2}, {"early_stopping": True}, {"penalty": "l2"}])
def test_a_number_for_tol_stops_when_scikit_learn_does(classes, arguments):
    X, y = noisy(classes)
    ours = Perceptron(keep="last", tol=1e-3, shuffle=False, **arguments).fit(X, y)
    theirs = linear_model.Perceptron(shuffle=False, **arguments).fit(X, y)
    assert (ours.n_iter_, ours.stop_reason_) == (theirs.n_iter_, "no_improvement")
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-9)


def test_warm_start_and_partial_fit():
    X, y = noisy(3)
    models = [
        kind(shuffle=False, tol=None, max_iter=2, warm_start=True) for kind in (Perceptron, linear_model.Perceptron)
    ]
    models[0].set_params(keep="last")
    for model in models:
        model.fit(X, y, np.ones((3, 25)), np.ones(3)).fit(X[:100], y[:100]).partial_fit(X[100:], y[100:])
    assert_allclose(models[0].coef_, models[1].coef_, atol=1e-9)
    assert models[0].t_ == models[1].t_


def test_sparsify_densify_and_pickle():
    X, y = noisy(3)
    model = Perceptron(penalty="l1", alpha=0.05, max_iter=5).fit(X, y)
    scores = model.decision_function(X)
    assert sparse.issparse(model.sparsify().coef_)
    assert_array_equal(pickle.loads(pickle.dumps(model)).decision_function(X), scores)
    assert_array_equal(model.densify().decision_function(X), scores)
    assert isinstance(model.coef_, np.ndarray)


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: GridSearchCV(model, {"margin": [0.0, "auto"]}, cv=3),
        lambda model: BaggingClassifier(model, n_estimators=5, random_state=0),
        lambda model: AdaBoostClassifier(model, n_estimators=5, random_state=0),
        CalibratedClassifierCV,
    ],
)
def test_inside_other_estimators(form, wrap):
    X, y = load_iris(return_X_y=True, as_frame=True)
    y = pd.Series(load_iris().target_names[y])
    assert make_pipeline(StandardScaler(), wrap(form(max_iter=30))).fit(X, y).score(X, y) > 0.85


def test_a_precomputed_kernel_is_cut_both_ways_for_cross_validation():
    X, y = load_iris(return_X_y=True)
    precomputed = cross_val_score(DualPerceptron(kernel="precomputed", max_iter=9), rbf_kernel(X, gamma=0.5), y)
    assert_array_equal(precomputed, cross_val_score(DualPerceptron(kernel="rbf", gamma=0.5, max_iter=9), X, y))


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
def test_the_constructor_is_an_ordinary_one(form):
    assert inspect.signature(form).parameters["max_iter"].default == 1000
    assert not dataclasses.is_dataclass(form)
    with pytest.raises(TypeError, match=f"^{form.__name__}.*epochs"):
        form(epochs=3)
