import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rosenblatt import InputError, Perceptron, load, train

BOOK = "train", "example:textbook", "--textbook"


def test_the_trace_is_the_books_table(run):
    lines = run(*BOOK, "--trace").out.splitlines()
    assert [re.sub(r"\s+", " ", line[line.index("(") :]) for line in lines[1:8]] == [
        *("(3, 3) 1", "(2, 2) 0", "(1, 1) -1", "(0, 0) -2", "(3, 3) -1", "(2, 2) -2", "(1, 1) -3")
    ]
    assert [step["row"] for step in run(*BOOK, "--trace", "--json").json["trace"]] == [1, 3, 3, 3, 1, 3, 3]


def test_the_dual_trace_has_the_gram_matrix_and_alpha(run):
    out = run(*BOOK, "--dual", "--update", "batch", "--mistake", "prediction", "--trace").out
    assert [line.split()[1:] for line in out.splitlines()[2:5]] == [
        ["18", "21", "6"],
        ["21", "25", "7"],
        ["6", "7", "2"],
    ]
    assert "(2, 1, 8)  -5" in out
    assert "2·x1 + 1·x2 - 5 = 0" in out


def test_json_has_the_promised_keys(run):
    expected = {"classes": [-1, 1], "rows": 3, "features": 2, "epochs": 6, "updates": 7, "converged": True}
    expected |= {"kept": "last", "train_accuracy": 1, "baseline_accuracy": 2 / 3}
    assert run(*BOOK, "--json").json.items() >= expected.items()


def test_the_iris_run_of_the_reference_values(run, shared_data):
    options = "--classes Iris-setosa,Iris-versicolor --features 1,2 --textbook --rate 0.1 --init 1 -o model --json"
    result = run("train", shared_data / "tables/iris.data", *options.split()).json
    assert (result["updates"], result["epochs"]) == (1473, 679)
    assert_allclose([*load("model")[1].coef_[0], *load("model")[1].intercept_], [7.8, -10.0, -12.1])


def test_the_equation_is_in_the_files_units(run):
    Path("rows.csv").write_text("height,kind\n1000,short\n1200,short\n1800,tall\n2000,tall\n")
    slope, intercept = re.search(r"Plane: (\S+)·height - (\S+) = 0; tall where", run("train", "rows.csv").out).groups()
    assert 1200 < float(intercept) / float(slope) < 1800


def test_cross_validation_equals_scikit_learns(run):
    X, y = load_wine(return_X_y=True)
    model = make_pipeline(StandardScaler(), Perceptron(margin=13.0, multiclass="joint", random_state=3, tol=None))
    expected = cross_val_score(model, X, y, cv=StratifiedKFold(4, shuffle=True, random_state=3))
    result = run(
        "train", "example:wine", "--cv", 4, "--seed", 3, "--tol", "none", "--margin", 13, "--knots", 0, "--json"
    ).json
    assert_allclose(result["fold_accuracies"], expected)
    assert result["test_accuracy"] == pytest.approx(expected.mean())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {"multiclass": "joint", "shuffle": True, "keep": "auto", "tol": "auto"}),
        ("--textbook", {"margin": 0, "multiclass": "ovr", "shuffle": False, "keep": "last", "tol": None}),
        ("--textbook --shuffle --margin 2 --keep pocket", {"margin": 2, "shuffle": True, "keep": "pocket"}),
        ("--mistake prediction", {"margin": 0}),
        ("--penalty l1 --alpha 0.01", {"multiclass": "ovr", "penalty": "l1", "alpha": 0.01}),
        ("--kernel poly --degree 2 --gamma 0.5 --keep vote", {"degree": 2, "gamma": 0.5, "keep": "vote"}),
        ("--balanced --no-intercept --rate 0.5", {"class_weight": "balanced", "fit_intercept": False, "eta0": 0.5}),
    ],
)
def test_defaults_give_way_to_the_options(run, options, expected):
    run("train", "example:iris", "--epochs", 5, "-o", "model", *options.split())
    assert load("model")[1].get_params().items() >= expected.items()


def test_positive_is_plus_one_wherever_it_sorts(run):
    figures = run("train", "example:wine", "--positive", "class_0", "--json").json
    assert (figures["classes"], figures["positive"]) == (["not class_0", "class_0"], "class_0")


@pytest.mark.parametrize("form", [[], ["--dual"]])
def test_another_order_gives_the_books_second_solution(run, form):
    printed = run("train", "example:textbook", "--textbook", "--order", "1,3,3,3,2,3,3,3,1,3,3", *form).out
    assert "Plane: 2·x1 + 1·x2 - 5 = 0" in printed


def test_the_dual_form_prints_alpha_and_b(run):
    assert "α = (2, 0, 5); b = -3" in run("train", "example:textbook", "--textbook", "--dual").out


def test_a_start_that_separates_needs_no_update(run):
    printed = run("train", "example:textbook", "--textbook", "--init", "-1,5", "--init-intercept", -6).out
    assert "and 0 updates" in printed
    assert "Plane: -1·x1 + 5·x2 - 6 = 0" in printed


@pytest.mark.parametrize(
    "given",
    [{"epochs": "5"}, {"cv": 2.5}, {"shuffle": "no"}, {"output": 3}, {"margin": [1]}, {"order": "a"}, {"dask": 1}],
    ids=str,
)
def test_a_wrong_type_is_refused_by_name(given):
    with pytest.raises(InputError, match=next(iter(given))):
        train("example:iris", **given)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("example:xor", "No plane separates the classes.*--kernel"),
        ("example:breast-cancer --textbook --epochs 5", "are separable.*raise --epochs"),
        ("example:xor --kernel rbf --epochs 1", "The kernel separates"),
        ("example:iris --textbook --kernel rbf --epochs 1", "raise --epochs"),
    ],
)
def test_a_fit_that_does_not_converge_is_explained(run, words, advice):
    out = run("train", *words.split()).out
    assert "Did not converge" in out
    assert re.search(advice, out)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing.csv", "missing.csv"),
        ("example:irises", "iris"),
        ("example:iris --test missing.csv", "missing.csv"),
        ("example:iris --rate 0", "--rate 0"),
        ("example:iris --rate nan", "--rate nan"),
        ("example:iris --epochs many", "--epochs"),
        ("example:iris --epochs 0", "--epochs 0"),
        ("example:iris --epoch 5", "--epoch"),
        ("example:iris --seed -1", "--seed -1"),
        ("example:iris --tol soon", "--tol soon"),
        ("example:iris --cv 1", "--cv"),
        ("example:iris --cv 3 --test example:iris", "--test does not go with --cv"),
        ("example:iris --classes setosa", "two or more classes"),
        ("example:iris --margin 1 --mistake prediction", "--margin 1.0 does not go with --mistake prediction"),
        ("example:iris --penalty l2 --multiclass joint", "--penalty l2 does not go with --multiclass joint"),
        ("example:iris --degree 2", "--degree needs"),
        ("example:iris --dual --init 1", "--init"),
        ("example:iris --keep vote", "--dual"),
        ("example:iris --no-scale --rate 1e307", "overflowed"),
        ("example:iris -o no/such/folder", "cannot be written"),
    ],
)
def test_bad_usage_says_what_is_wrong(run, words, message):
    result = run("train", *words.split(), status=2)
    assert message in result.err
    assert not result.out


def test_a_failed_run_leaves_the_model_that_was_there(run):
    run(*BOOK, "-o", "model")
    Path("test.csv").write_text("x1,y\n1,1\n2,-1\n")
    run("train", "example:xor", "--test", "test.csv", "-o", "model", status=2)
    assert np.array_equal(load("model")[1].coef_, [[1, 1]])
