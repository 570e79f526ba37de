import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import DualPerceptron, InputError, Notice, Perceptron
from rosenblatt.fitting.classifier import begin
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
@pytest.mark.parametrize("update", ["online", "batch", "random"])
def test_data_that_no_plane_separates_ends_and_says_so(form, update):
    with pytest.warns(ConvergenceWarning, match="keeps the average.*kernel"):
        model = form(update=update).fit(*XOR)
    assert (model.converged_, model.kept_, model.n_iter_, model.stop_reason_) == (False, "average", 1000, "max_iter")


@pytest.mark.parametrize(
    "arguments", [{"tol": None}, {"keep": "average"}, {"keep": "pocket"}, {"max_updates": 9}, {"penalty": "l2"}]
)
def test_what_turns_the_warning_off(arguments):
    with warnings.catch_warnings(action="error"):
        assert not Perceptron(**arguments).fit(*XOR).converged_


def drawn(rows, width, flipped=0.0, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    X = 10 * rng.random((rows, width))
    y = ((X - 5) @ rng.normal(size=(width, classes))).argmax(axis=1)
    return X, np.where(rng.random(rows) < flipped, (y + 1) % classes, y)


@pytest.mark.parametrize("shape", [(300, 2), (1000, 20), (2000, 10), (2001, 10), (10_000, 2), (10_001, 2)])
@pytest.mark.parametrize("arguments", [{}, {"multiclass": "joint"}, {"penalty": "l2"}, {"max_iter": 10**4}])
def test_auto_soon_gives_up_on_noise_of_any_size(shape, arguments):
    model = Perceptron(**arguments).fit(*drawn(*shape, flipped=0.1, classes=3))
    assert model.stop_reason_ == "no_improvement"
    assert model.n_iter_ < model.max_iter / 5


@pytest.mark.parametrize("arguments", [{}, {"multiclass": "joint"}, {"margin": 1.0}, {"eta0": 0.01, "shuffle": False}])
@pytest.mark.parametrize("start", [None, 1.0])
def test_auto_waits_for_separable_rows_whose_mistakes_stay_level(arguments, start):
    classes, waited = 3 if "multiclass" in arguments else 2, 0
    for seed in range(12):
        X, y = drawn(500, 4, classes=classes, seed=seed)
        coef = start and np.full((1 if classes == 2 else 3, 4), start)
        patient = Perceptron(tol=None, **arguments).fit(X, y, coef_init=coef)
        if patient.converged_:
            assert_array_equal(Perceptron(**arguments).fit(X, y, coef_init=coef).coef_, patient.coef_)
            waited += patient.n_iter_ > 50
    assert waited >= 3


@pytest.mark.parametrize(("values", "waits"), [("two in each row", False), ("none in many rows", True)])
def test_auto_waits_for_rows_that_will_not_converge_only_while_accuracy_is_at_stake(values, waits):
    rng = np.random.default_rng(4)
    if values == "two in each row":
        X = rng.normal(size=(20_000, 20)) * rng.permuted(np.tile(np.arange(20) < 2, (20_000, 1)), axis=1)
    else:
        X = rng.random((20_000, 20)) * (rng.random((20_000, 20)) < 0.09)
    y = X @ rng.normal(size=20) > 0
    patient, model = (Perceptron(tol=tol).fit(X[:10_000], y[:10_000]) for tol in (None, "auto"))
    assert patient.mistakes_.min() > 20  # It never comes near a clean epoch.
    assert (model.n_iter_ > 100) == waits
    assert model.score(X[10_000:], y[10_000:]) > patient.score(X[10_000:], y[10_000:]) - 0.003


@pytest.mark.parametrize("multiclass", ["ovr", "joint"])
def test_auto_gives_up_in_the_same_epoch_in_every_form(multiclass):
    X, y = drawn(400, 12, flipped=0.01, classes=3)
    X = np.round(X)  # Whole numbers leave nothing to rounding.
    first, *others = (
        model.set_params(multiclass=multiclass).fit(rows, y)
        for model, rows in [
            (Perceptron(), X),
            (Perceptron(), sparse.csr_array(X)),
            (DualPerceptron(), X),
            (DualPerceptron(cache_size=0.5), X),
        ]
    )
    assert 30 < first.n_iter_ < 1000  # Later than the free visits explain, which end it by epoch 26.
    for other in others:
        assert_array_equal(other.mistakes_, first.mistakes_)


@pytest.mark.parametrize("multiclass", ["ovr", "joint"])
def test_the_lengths_that_auto_watches_are_those_of_the_weights(multiclass):
    X, y = drawn(200, 20, flipped=0.1, classes=3)
    start = Start(np.ones((3, 20)), np.ones(3))
    fit = begin(
        Perceptron(multiclass=multiclass, eta0=0.5).get_params(), Block(X, y.astype(np.int32)), np.arange(3), start
    )
    fit.train()
    (run,) = fit.runs
    squares = (run.weights.coef**2).sum(axis=1) + run.weights.intercept**2
    assert_allclose(run.counters["squared_length"], squares.sum() if multiclass == "joint" else squares)


def test_a_clean_epoch_does_not_end_a_penalised_fit():
    assert Perceptron(penalty="l2", max_iter=50, shuffle=False).fit(*BOOK).n_iter_ == 50


def test_verbose_prints_each_epoch(capsys):
    Perceptron(verbose=1, shuffle=False).fit(*BOOK)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 6
    assert (lines[0], lines[-1]) == ("Epoch 1: 2 mistakes, error rate 66.67%", "Epoch 6: 0 mistakes, error rate 0.00%")


def test_a_score_of_zero_is_positive_and_a_tie_goes_to_the_first():
    assert Perceptron(shuffle=False).fit(*BOOK).predict([[1.5, 1.5]]) == [1]
    assert Perceptron(fit_intercept=False).fit(np.eye(3), ["c", "a", "b"]).predict(np.zeros((1, 3))) == ["a"]


def test_a_trace_has_limits(monkeypatch):
    monkeypatch.setattr("rosenblatt.fitting.trace.MAX_UPDATES", 4)
    monkeypatch.setattr("rosenblatt.fitting.trace.MAX_CELLS", 5)
    with pytest.warns(Notice, match="first 4 updates"):
        model = Perceptron(shuffle=False, trace=True).fit(*BOOK)
    assert (model.trace_.rows.tolist(), model.trace_.complete, model.n_updates_) == ([0, 2, 2, 2], False, 7)
    with pytest.raises(InputError, match="Ask for a part"):
        model.trace_.to_frame()
    assert model.trace_.to_frame(1, 3)["w1"].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("model", "advised", "not_advised"),
    [
        (Perceptron(), "separability(X, y)", "keep="),
        (Perceptron(keep="last", fit_intercept=False), "keep='average'", "separability(X, y)"),
        (DualPerceptron(kernel="poly", degree=1), "raise max_iter", "separability"),
    ],
)
def test_the_warning_gives_only_advice_that_can_work(model, advised, not_advised):
    with pytest.warns(ConvergenceWarning) as caught:
        model.set_params(max_iter=3).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert advised in str(caught[0].message)
    assert not_advised not in str(caught[0].message)
