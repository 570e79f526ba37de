import warnings

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import DualPerceptron, InputError, Notice, Perceptron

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


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("rows", "reason"), [(2000, "max_iter"), (2001, "no_improvement")])
def test_auto_gives_up_only_on_a_large_problem(rows, reason):
    rng = np.random.default_rng(0)
    model = Perceptron(max_iter=40).fit(np.c_[rng.normal(size=(rows, 10)), np.zeros(rows)], rng.integers(0, 2, rows))
    assert (model.stop_reason_, model.kept_) == (reason, "average")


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
    monkeypatch.setattr("rosenblatt.estimators.trace.MAX_UPDATES", 4)
    monkeypatch.setattr("rosenblatt.estimators.trace.MAX_CELLS", 5)
    with pytest.warns(Notice, match="first 4 updates"):
        model = Perceptron(shuffle=False, trace=True).fit(*BOOK)
    assert (model.trace_.rows.tolist(), model.trace_.complete, model.n_updates_) == ([0, 2, 2, 2], False, 7)
    with pytest.raises(InputError, match="Ask for a part"):
        model.trace_.to_frame()
    assert model.trace_.to_frame(1, 3)["w1"].tolist() == [2, 1]
