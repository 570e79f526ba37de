"""`tune` finds a curved border where there is one, and says how to get its model directly."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rosenblatt import InputError, load, train
from rosenblatt.choosing import candidates

RULES = {
    "plane": lambda X: X[:, 0] + X[:, 1],
    "knots": lambda X: np.sin(4 * X[:, 0]) + np.abs(X[:, 1]) - 0.8,
    "pairs": lambda X: X[:, 0] * X[:, 1],
    "kernel": lambda X: 3 * X[:, 0] * X[:, 1] * X[:, 2],
    "noise": lambda X: 0,
}


def table(rule, rows=400, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4)).round(3)
    return pd.DataFrame(X, columns=list("abcd")).assign(y=(RULES[rule](X) + 0.2 * rng.normal(size=rows) > 0) * 1)


@pytest.mark.parametrize("screened", [False, True])
@pytest.mark.parametrize("rule", ["plane", "knots", "pairs", "kernel"])
@pytest.mark.slow
def test_the_simplest_model_that_fits_wins_and_its_options_give_it_again(run, rule, screened, monkeypatch):
    if screened:
        monkeypatch.setattr(candidates, "_KERNEL_ROWS", 300)
        monkeypatch.setattr("rosenblatt.choosing.splits.ENOUGH_ROWS", 150)
    frame = table(rule, 600 if screened else 400)
    frame.to_csv("rows.csv", index=False)
    figures = run("train", "rows.csv", "--tune", "-o", "tuned", "--json").json
    (winner,) = [each["options"] for each in figures["tuning"] if each["chosen"]]
    assert [each for each in RULES if f"--{each}" in winner] == ([] if rule == "plane" else [rule])
    assert figures["held_out_accuracy"] > 0.75
    run("train", "rows.csv", *winner.split(), "-o", "direct")
    assert_array_equal(load("direct").decision_function(frame), load("tuned").decision_function(frame))


@pytest.mark.slow
def test_the_winner_among_many_is_not_flattered():
    figures = [train(table("noise", 200, seed), tune=True).to_dict() for seed in range(10)]
    honest = np.mean([each["held_out_accuracy"] for each in figures])
    assert honest < np.mean([max(tried["accuracy"] for tried in each["tuning"]) for each in figures]) - 0.015
    assert honest == pytest.approx(0.5, abs=0.03)


def test_an_option_that_is_given_holds_for_all():
    result = train(table("pairs"), tune=True, kernel="rbf", margin=0.1, epochs=3)
    assert [each["options"].split("=")[0] for each in result.to_dict()["tuning"]] == ["", *["gamma"] * 4]
    assert (result.model[1].margin, result.model[1].n_iter_) == (0.1, 3)


def test_a_seed_gives_one_result():
    assert train(table("knots"), tune=True).to_dict() == train(table("knots"), tune=True).to_dict()


def test_a_winner_with_pairs_is_saved(tmp_path):
    frame = table("pairs")
    result = train(frame, tune=True, kernel="linear", output=tmp_path / "m.npz")
    assert "a*b" in next(each["options"] for each in result.to_dict()["tuning"] if each["chosen"])
    assert_array_equal(load(tmp_path / "m.npz").decision_function(frame), result.model.decision_function(frame))


def test_too_few_rows():
    with pytest.raises(InputError, match="needs 50 rows"):
        train("example:xor", tune=True)


def test_a_fold_may_have_fewer():
    assert len(train(table("plane", 50), tune=True, cv=2).to_dict()["fold_accuracies"]) == 2


def test_without_the_dual_form_no_kernel_is_tried():
    result = train("example:wine", tune=True, dual=False)
    assert not any("kernel" in each["options"] for each in result.to_dict()["tuning"])
    assert any("kernel" in each["options"] for each in train("example:wine", tune=True).to_dict()["tuning"])
