"""Held-out rows choose the epochs, and give a figure that does not flatter."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

import rosenblatt
from rosenblatt import DualPerceptron, InputError, Perceptron, train
from rosenblatt.choosing import sample, windows
from rosenblatt.choosing.held_out import HeldOut
from rosenblatt.choosing.splits import held_out
from rosenblatt.choosing.trials import Trials
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block


def table(rows, columns=5, noise=1.0, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, columns)).round(4)).add_prefix("c")
    return frame.assign(y=np.where(frame.c0 + frame.c1 + noise * rng.normal(size=rows) > 0, "yes", "no"))


def customers(count=400, visits=6):
    """Each customer has one label, drawn at random, so only knowing the customer helps."""
    rng = np.random.default_rng(0)
    frame = table(count, 10, noise=1e6).assign(customer=[f"k{number}" for number in range(count)])
    return frame.loc[rng.permutation(frame.index.repeat(visits))].reset_index(drop=True)


@pytest.mark.parametrize(
    "model",
    [
        Perceptron(margin="auto", multiclass="joint"),
        Perceptron(penalty="elasticnet", alpha=0.01),
        Perceptron(update="batch"),
        Perceptron(update="random"),
        DualPerceptron(kernel="rbf", keep="vote"),
        DualPerceptron(kernel="rbf", cache_size=0.01),
    ],
)
def test_a_trial_in_stages_is_a_plain_fit_without_the_held_rows(model):
    rng = np.random.default_rng(0)
    X, y, held = rng.normal(size=(90, 4)), rng.integers(0, 3, 90, dtype=np.int32), np.arange(0, 90, 5)
    trials = Trials.of(model.set_params(tol=None).get_params(), Block(X, y), np.arange(3), Start(), [held])
    for epochs in (1, 3, 8):
        plain = clone(model).set_params(max_iter=epochs).fit(np.delete(X, held, axis=0), np.delete(y, held))
        assert_allclose(trials.stage(epochs).scores, plain.decision_function(X[held]), atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "folds", "held"), [(60, 5, 60), (2000, 5, 2000), (5000, 2, 2000), (200_000, 1, 20_000)]
)
def test_small_data_gets_folds_and_large_data_a_slice(rows, folds, held):
    labels = (np.arange(rows) < rows // 4).astype(np.int32)
    found = held_out(labels, np.arange(rows), 0)
    assert (len(found), len(np.unique(np.concatenate(found)))) == (folds, held)
    assert [labels[fold].mean() for fold in found] == [0.25] * folds


def test_noise_is_measured_at_chance():
    figures = [train(table(500, 20, noise=1e6, seed=seed), seed=seed).to_dict() for seed in range(10)]
    assert np.mean([each["held_out_accuracy"] for each in figures]) == pytest.approx(0.5, abs=0.02)
    assert np.mean([each["train_accuracy"] for each in figures]) > 0.55


def test_wide_data_stops_before_it_overfits():
    later = table(3000, 100, seed=9)
    chosen, converged = (
        np.mean([train(table(200, 100, seed=seed), test=later, **options).test.accuracy for seed in range(3)])
        for options in ({}, {"tol": None})
    )
    assert chosen > converged + 0.01


def test_data_that_converges_at_no_cost_converges():
    figures = train("example:iris", classes="setosa,versicolor").to_dict()
    assert (figures["converged"], figures["held_out_accuracy"]) == (True, 1)


@pytest.mark.parametrize(
    ("rows", "options", "measured", "epochs"),
    [
        (49, {}, False, None),
        (50, {"epochs": 7, "tol": None}, True, 7),
        (200, {"max_updates": 3}, True, 1),
        (200, {"holdout": False, "epochs": 4}, False, 4),
        (200, {"textbook": True}, False, 1000),
        (200, {"textbook": True, "holdout": True}, True, None),
    ],
)
def test_what_is_given_wins(rows, options, measured, epochs):
    figures = train(table(rows), **options).to_dict()
    assert (figures["held_out_accuracy"] is not None) == measured
    assert epochs in (None, figures["epochs"])


def test_the_model_is_a_plain_fit_on_all_the_rows_and_the_figure_leads():
    frame = table(300)
    result = train(frame)
    again = clone(result.model).fit(frame.drop(columns="y"), frame.y)
    assert_array_equal(again[1].coef_, result.model[1].coef_)
    assert_array_equal(train(frame, probabilities=False).model[1].coef_, again[1].coef_)
    first, *rest = [line for line in str(result).splitlines()[1:] if not line.startswith(" ")]
    assert first.startswith("Held-out accuracy")
    assert "converge" not in " ".join(rest)


def test_cross_validation_repeats_the_choice_in_each_fold():
    frame = table(200, 30)
    folds = StratifiedKFold(3, shuffle=True, random_state=1).split(frame, frame.y)
    expected = [train(frame.iloc[kept], test=frame.iloc[held], seed=1).test.accuracy for kept, held in folds]
    assert_allclose(train(frame, cv=3, seed=1).to_dict()["fold_accuracies"], expected)


@pytest.mark.parametrize("right", [0, 17, 40])
def test_the_interval_is_wilsons(right):
    held = HeldOut(
        np.arange(40), np.ones(40, int), np.where(np.arange(40) < right, 1.0, -1.0)[:, None], None, np.ones(40)
    )
    assert_allclose(held.interval(), binomtest(right, 40).proportion_ci(method="wilson"), atol=1e-4)


@pytest.mark.parametrize("way", [{}, {"cv": 4}, {"stream": True}])
def test_groups_are_never_split(way, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW_BYTES", 2**17)
    monkeypatch.setattr(sample, "MOST_ROWS", 2000)
    honest = train(customers(), label="y", group="customer", **way)
    assert honest.to_dict()["split"] == "group"
    assert honest.to_dict()["held_out_accuracy"] < 0.7
    assert "customer" not in honest.model[0].feature_names_in_


@pytest.mark.parametrize("stream", [False, True])
def test_weights_are_sample_weights(stream, monkeypatch):
    monkeypatch.setattr(windows, "CHUNK_BYTES", 2**9)
    monkeypatch.setattr(windows, "WINDOW_BYTES", 2**12)
    frame, weights = table(200), np.random.default_rng(1).integers(0, 4, 200)
    model = train(frame.assign(w=weights), label="y", weight="w", stream=stream, shuffle=False, epochs=3).model
    X = frame.drop(columns="y")
    assert_allclose(model[1].coef_, clone(model[1]).fit(model[0].transform(X), frame.y, sample_weight=weights).coef_)
    assert rosenblatt.evaluate(model, frame).rows == 200


def test_a_stream_holds_out_a_fair_and_bounded_sample(monkeypatch, tmp_path):
    monkeypatch.setattr(windows, "CHUNK_BYTES", 2**10)
    monkeypatch.setattr(windows, "WINDOW_BYTES", 2**17)
    monkeypatch.setattr(sample, "MOST_ROWS", 5000)
    frame, later = table(20_000).sort_values("y"), table(5000, seed=1)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    result = train(tmp_path / "rows.csv", stream=True, predictions=tmp_path / "held.csv")
    held, figures = pd.read_csv(tmp_path / "held.csv"), rosenblatt.evaluate(result.model, later)
    assert 1800 < len(held) < 2200
    assert held.label.tolist() == frame.y.iloc[held.line - 2].tolist()
    assert result.to_dict()["held_out_accuracy"] == (held.label == held.prediction).mean()
    assert result.to_dict()["held_out_accuracy"] == pytest.approx(figures.accuracy, abs=0.03)
    assert figures.log_loss < 1.02 * rosenblatt.evaluate(train(frame).model, later).log_loss


@pytest.mark.parametrize(
    "options",
    [{"tune": True, "stream": True}, {"tune": True, "holdout": False}],
)
def test_what_cannot_be_done_is_refused(options):
    with pytest.raises(InputError, match="does not go with"):
        train("example:iris", **options)


@pytest.mark.parametrize("way", [{}, {"cv": 3}, {"stream": True}])
def test_rows_of_no_weight_are_in_no_figure(way):
    frame = table(200)
    wrong = frame.assign(y=frame.y.map({"yes": "no", "no": "yes"}), w=0)
    options = {"label": "y", "scale": False, **way}
    plain, padded = train(frame, **options), train(pd.concat([frame.assign(w=1), wrong]), weight="w", **options)
    for key in ("held_out_accuracy", "train_accuracy", "baseline_accuracy"):
        assert padded.to_dict()[key] == pytest.approx(plain.to_dict()[key])


@pytest.mark.parametrize("way", [{}, {"stream": True}, {"kernel": "rbf"}])
def test_the_unit_of_the_weights_does_not_matter(way):
    frame = table(200)
    small, large = (train(frame.assign(w=unit), label="y", weight="w", **way).model for unit in (1e-3, 1e4))
    assert_allclose(small.predict_proba(frame), large.predict_proba(frame), atol=1e-6)


@pytest.mark.parametrize(("option", "message"), [("weight", "weight of zero"), ("group", "in one group")])
def test_a_column_of_zeros(option, message):
    with pytest.raises(InputError, match=message):
        train(table(100).assign(zero=0), label="y", **{option: "zero"})


@pytest.mark.parametrize("options", [{}, {"penalty": "l1"}, {"multiclass": "ovr", "trace": True}, {"update": "random"}])
@pytest.mark.parametrize("source", ["example:wine", "example:breast-cancer"])
@pytest.mark.parametrize("sample_rows", [140, 1000])
def test_a_head_start_on_a_second_thread_changes_nothing(source, options, sample_rows, monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", sample_rows)
    monkeypatch.setattr("rosenblatt.choosing.search.usual_threads", lambda: 1)
    plain = train(source, **options)
    monkeypatch.setattr("rosenblatt.choosing.search.usual_threads", lambda: 2)
    monkeypatch.setattr("rosenblatt.choosing.search._WORTH_THREADS", 0)
    early = train(source, **options)
    assert early.to_dict() == plain.to_dict()
    assert_array_equal(early.model[1].coef_, plain.model[1].coef_)


@pytest.mark.parametrize("stream", [False, True])
def test_rows_of_no_weight_do_not_crowd_the_others_out_of_the_sample(stream, monkeypatch):
    monkeypatch.setattr(sample, "FEWEST_ROWS", 200)
    monkeypatch.setattr(sample, "_OTHERS", 20)
    frame = table(4000).assign(w=(np.arange(4000) % 20 == 0) * 1)
    assert train(frame, label="y", weight="w", stream=stream).held_out[0].measures.rows == 200
