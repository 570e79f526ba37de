"""Figures from Li Hang's examples 2.1 and 2.2, from plain loops, and from scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_circles

from rosenblatt import DualPerceptron, Perceptron

X, Y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
PLAIN = {"shuffle": False, "tol": None, "keep": "last"}


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
@pytest.mark.parametrize(
    ("arguments", "w", "b", "alpha", "mistakes"),
    [
        ({}, [1, 1], -3, [2, 0, 5], [2, 1, 1, 2, 1, 0]),
        ({"update": "batch", "mistake": "prediction"}, [2, 1], -5, [2, 1, 8], [1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 0]),
        ({"update": "batch"}, [3, 1], -7, [2, 2, 11], [3, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 0]),
    ],
)
def test_the_books_example(form, arguments, w, b, alpha, mistakes):
    model = form(shuffle=False, **arguments).fit(X, Y)
    assert (model.coef_.tolist(), model.intercept_.tolist(), model.mistakes_.tolist()) == ([w], [b], mistakes)
    assert (model.converged_, model.kept_, model.n_iter_, model.n_updates_) == (True, "last", len(mistakes), sum(alpha))
    if form is DualPerceptron:
        assert model.alpha_.tolist() == alpha
        assert_array_equal(model.support_vectors_, X[np.flatnonzero(alpha)])


def test_the_books_table():
    trace = Perceptron(shuffle=False, trace=True).fit(X, Y).trace_
    assert (trace.rows + 1).tolist() == [1, 3, 3, 3, 1, 3, 3]
    assert trace.to_frame().to_dict("list") == {
        "update": [1, 2, 3, 4, 5, 6, 7],
        "epoch": [1, 1, 2, 3, 4, 4, 5],
        "row": [0, 2, 2, 2, 0, 2, 2],
        "class": [1, -1, -1, -1, 1, -1, -1],
        "y": [1, -1, -1, -1, 1, -1, -1],
        "score": [0, 7, 4, 1, -2, 5, 2],
        "w1": [3, 2, 1, 0, 3, 2, 1],
        "w2": [3, 2, 1, 0, 3, 2, 1],
        "intercept": [1, 0, -1, -2, -1, -2, -3],
    }


def test_the_books_dual_table():
    frame = DualPerceptron(shuffle=False, trace=True).fit(X, Y).trace_.to_frame()
    assert frame[["alpha1", "alpha2", "alpha3"]].T.to_numpy().tolist() == [
        [1, 1, 1, 1, 2, 2, 2],
        [0] * 7,
        [0, 1, 2, 3, 3, 4, 5],
    ]


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
def test_the_average(form):
    model = form(shuffle=False, keep="average").fit(X, Y)
    assert_allclose([*model.coef_[0], *model.intercept_], np.array([31, 31, -23]) / 18)


def test_the_average_over_partial_fits():
    model = Perceptron(shuffle=False, keep="average")
    for _ in range(6):
        model.partial_fit(X, Y, classes=[-1, 1])
    assert_allclose([*model.coef_[0], *model.intercept_], np.array([31, 31, -23]) / 18)


@pytest.mark.parametrize(("l1_ratio", "weight"), [(0, 1.80101837), (1, 1.88)])
def test_elastic_net(l1_ratio, weight):
    model = Perceptron(penalty="elasticnet", alpha=0.01, l1_ratio=l1_ratio, max_iter=4, **PLAIN).fit(X, Y)
    assert_allclose(model.coef_, [[weight, weight]], atol=1e-8)


@pytest.mark.parametrize(
    ("rate", "start", "plane", "updates", "epochs"),
    [(0.1, [1, 1], [7.8, -10, -12.1], 1473, 679), (1, None, [79.8, -101.4, -126], 1562, 721)],
)
def test_iris(shared_data, rate, start, plane, updates, epochs):
    rows = np.loadtxt(shared_data / "tables/iris.data", delimiter=",", usecols=(0, 1))[:100]
    model = Perceptron(eta0=rate, **PLAIN).fit(rows, np.arange(100) >= 50, coef_init=start)
    assert_allclose([*model.coef_[0], *model.intercept_], plane)
    assert (model.n_updates_, model.n_iter_) == (updates, epochs)


def test_two_close_points():
    model = Perceptron(**PLAIN).fit([[4], [5]], [0, 1])
    assert (model.coef_[0, 0], model.intercept_[0], model.n_updates_, model.n_iter_) == (2, -9, 85, 48)


def test_hw1_15(shared_data):
    table = np.loadtxt(shared_data / "tables/hw1_15_train.dat")
    model = Perceptron(**PLAIN).fit(table[:, :4], table[:, 4])
    assert_allclose(model.coef_[0], [3.0841436, -1.583081, 2.391305, 4.5287635])
    assert (model.intercept_[0], model.n_updates_) == (-3, 45)


def test_sonar(shared_data):
    table = np.loadtxt(shared_data / "tables/sonar.csv", delimiter=",", dtype=str)
    model = Perceptron(max_iter=300_000, **PLAIN).fit(table[:, :60].astype(float), table[:, 60] == "M")
    assert (model.intercept_[0], model.n_updates_, model.n_iter_) == (-219, 2_729_231, 275_227)


@pytest.mark.parametrize(
    ("keep", "updates", "error", "spread"),
    [("pocket", 50, 0.132, 0.001), ("last", 50, 0.358, 0.004), ("pocket", 100, 0.115, 0.001)],
)
@pytest.mark.slow
def test_hw1_18(shared_data, keep, updates, error, spread):
    train, test = (np.loadtxt(shared_data / f"tables/hw1_18_{part}.dat") for part in ("train", "test"))
    model = Perceptron(update="random", keep=keep, max_updates=updates)
    errors = [
        np.mean(model.set_params(random_state=seed).fit(train[:, :4], train[:, 4]).predict(test[:, :4]) != test[:, 4])
        for seed in range(2000)
    ]
    # The spread is the standard error of the reference's own mean of 2,000 seeds, and this mean has one as large.
    assert np.mean(errors) == pytest.approx(error, abs=2 * 2**0.5 * spread)


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ([[4], [5]], [0, 1]),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, 0]),
        (load_iris().data[:100, :2], load_iris().target[:100]),
    ],
)
def test_default_arguments_do_not_give_up_on_a_small_problem(form, rows, labels):
    assert form().fit(rows, labels).score(rows, labels) == 1


@pytest.mark.parametrize("kernel", ["poly", "rbf"])
@pytest.mark.parametrize(
    "problem",
    [([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]), make_circles(200, noise=0.05, factor=0.5, random_state=0)],
)
def test_kernels_separate_xor_and_circles(kernel, problem):
    model = DualPerceptron(kernel=kernel).fit(*problem)
    assert model.converged_
    assert model.score(*problem) == 1


def test_the_table_of_one_class_against_the_rest_names_each_rows_label():
    frame = Perceptron(shuffle=False, trace=True).fit(np.eye(3), ["a", "b", "c"]).trace_.to_frame()
    assert frame["label"].tolist() == ["abc"[row] for row in frame["row"]]
    assert ((frame["label"] == frame["class"]) == (frame["y"] == 1)).all()
