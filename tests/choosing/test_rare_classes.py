"""Where a class is rare, the default model ranks well, its probabilities are true, and a decision is stored."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit, log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import (
    average_precision_score,
    balanced_accuracy_score,
    f1_score,
    precision_score,
    recall_score,
    roc_auc_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rosenblatt import InputError, Model, Notice, evaluate, load, predict, show, train
from rosenblatt.choosing.calibration import calibrate


def claims(rows, seed, intercept=-7.0, slope=0.5):
    """The rows, and the true probability of each."""
    rng = np.random.default_rng(seed)
    a, x = rng.lognormal(3.5, 1.4, rows), rng.normal(size=rows)
    truth = expit(intercept + 0.7 * np.log(a) + slope * x)
    return pd.DataFrame({"a": a, "x": x, "y": (rng.random(rows) < truth) * 1}), truth


@pytest.mark.parametrize("stream", [False, True])
def test_a_rare_class_is_ranked_and_its_probabilities_are_true(stream):
    later, truth = claims(100_000, 9)
    result = train(claims(20_000, 0)[0], stream=stream)
    found = result.model.predict_proba(later)[:, 1]
    riskiest = found > np.quantile(found, 0.95)
    assert roc_auc_score(later.y, found) > roc_auc_score(later.y, truth) - 0.01
    assert found[riskiest].mean() == pytest.approx(truth[riskiest].mean(), rel=0.2)
    assert found.mean() == pytest.approx(truth.mean(), rel=0.15)
    assert next(line for line in str(result).splitlines()[1:] if line[0] != " ").startswith("AUC 0.7")


@settings(max_examples=25)
@given(
    share=st.sampled_from([0.01, 0.03, 0.1, 0.5]),
    tail=st.sampled_from([0.01, 1.0, 2.0]),
    rows=st.sampled_from([300, 2000, 10_000]),
    through_log=st.booleans(),
    seed=st.integers(0, 99),
)
def test_the_auc_is_never_far_below_logistic_regressions(share, tail, rows, through_log, seed):
    rng, rows = np.random.default_rng(seed), max(rows, int(60 / share))
    normal = rng.normal(size=(rows + 20_000, 5))
    X = pd.DataFrame(np.c_[np.exp(tail * normal[:, :2]), normal[:, 2:]]).add_prefix("c")
    logits = (normal if through_log else (X / X.std()).to_numpy()) @ [0.8, -0.5, 0.7, 0.3, 0] + rng.logistic(
        size=len(X)
    )
    y = (logits > np.quantile(logits, 1 - share)) * 1
    peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[:rows], y[:rows])
    ours = train(X[:rows].assign(y=y[:rows])).model
    own, theirs = (roc_auc_score(y[rows:], model.decision_function(X[rows:])) for model in (ours, peer))
    assert own > theirs - 0.02


def test_the_calibration_is_the_least_of_its_loss():
    rng = np.random.default_rng(0)
    scores, weights, expected = 100 * rng.normal(size=(300, 3)) + [0, 50, -30], rng.random(300), np.array([0, -1, 1.0])
    labels = (scores / 60 + [1, 0, -1] + rng.gumbel(size=(300, 3))).argmax(axis=1)
    targets = np.where(np.eye(3)[labels], 1 - 1 / 302, 0.5 / 302)

    def loss(point):
        fit = weights / weights.mean() @ (targets * log_softmax(scores / np.exp(point[0]) + point[1:], axis=1)).sum(1)
        return 2 * np.var(point[1:] - expected) * 3 - fit

    best, found = minimize(loss, [4, 0, 0, 0]).x, calibrate(scores, labels, weights, expected)
    assert found.temperature == pytest.approx(np.exp(best[0]), rel=1e-3)
    assert_allclose(found.offsets, best[1:] - best[1:].mean(), atol=1e-3)


@pytest.fixture(scope="module")
def problem():
    rows, later = (claims(count, seed, -6.5, 2.0)[0] for count, seed in ((8000, 0), (40_000, 1)))
    return rows, later, train(rows).model.predict_proba(later)


@pytest.mark.parametrize(
    ("options", "measure", "expected"),
    [
        ({"threshold": "recall=0.9"}, recall_score, 0.9),
        ({"threshold": "Precision = 0.6"}, precision_score, 0.6),
        ({"threshold": "f1"}, f1_score, None),
        ({"balanced": True}, balanced_accuracy_score, None),
        ({"threshold": 0.2}, None, None),
    ],
    ids=["recall", "precision", "f1", "balanced", "probability"],
)
def test_a_decision_is_stored_and_leaves_the_probabilities(problem, options, measure, expected, tmp_path):
    rows, later, plain = problem
    threshold = train(rows, output=tmp_path / "model", **options).to_dict()["threshold"]
    model = load(tmp_path / "model")
    assert_allclose(model.predict_proba(later), plain, atol=1e-9)
    assert_array_equal(predicted := model.predict(later), plain[:, 1] >= threshold)
    assert_array_equal(predicted, model.decision_function(later) >= 0)
    one = Model.load(tmp_path / "model")
    assert [one.predict_one(row) for row in later[:200].to_dict("records")] == predicted[:200].tolist()
    if measure is None:
        assert threshold == 0.2
    else:
        best = max(measure(later.y, plain[:, 1] >= each) for each in np.geomspace(0.03, 0.6, 12)) if not expected else 0
        assert measure(later.y, predicted) == pytest.approx(expected or best, abs=0.05 if expected else 0.02)


def test_balanced_with_three_classes():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 12_000, p=[0.85, 0.12, 0.03])
    frame = pd.DataFrame(rng.normal(size=(len(y), 2)) + 1.2 * np.eye(3)[y, 1:], columns=["a", "b"]).assign(y=y)
    plain, balanced = (train(frame[:4000], balanced=flag).model for flag in (False, True))
    assert_allclose(balanced.predict_proba(frame), plain.predict_proba(frame), atol=1e-9)
    assert_allclose(balanced.predict_proba(frame).mean(axis=0), [0.85, 0.12, 0.03], atol=0.015)
    assert_array_equal(balanced.predict(frame), (plain.predict_proba(frame) / np.bincount(y[:4000])).argmax(axis=1))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("example:iris", {"threshold": "f1"}, "needs two classes"),
        ("example:iris", {"threshold": 1.5}, "not valid"),
        ("example:iris", {"threshold": "recall=90"}, "not valid"),
        ("example:iris", {"threshold": "f1", "balanced": True}, "does not go with"),
        ("example:iris", {"threshold": "precision=0.999", "positive": "versicolor", "features": [1]}, "cannot be met"),
    ],
)
def test_a_threshold_that_cannot_be_had(source, options, message):
    with pytest.raises(InputError, match=message):
        train(source, **options)


@pytest.mark.parametrize("seed", range(4))
def test_few_rows_give_modest_probabilities(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(17, 12))).add_prefix("c").assign(y=np.arange(17) % 2)
    sure = train(frame).model.predict_proba(frame).max(axis=1)
    assert 0.6 < sure.mean() < 0.97


@pytest.mark.parametrize("counts", [(300, 60), (200, 100, 20)])
def test_a_text_with_no_known_word_gets_the_shares(counts):
    rng, y = np.random.default_rng(0), np.repeat(np.arange(len(counts)), counts)
    words = np.array([["good", "fine", "tasty"], ["cold", "late", "bad"], ["refund", "bill", "twice"]])
    texts = [" ".join([*rng.choice(words[label], 2), "the", "soup", f"n{at}"]) for at, label in enumerate(y)]
    model = train(pd.DataFrame({"text": texts, "y": y})).model
    unknown = pd.DataFrame({"text": ["щщщ жжж", ""]})
    assert_allclose(model.predict_proba(unknown), [np.array(counts) / sum(counts)] * 2, atol=1e-9)
    assert model.predict(unknown).tolist() == [0, 0]


@pytest.mark.parametrize(("positive", "target"), [(None, "fraud"), ("ok", "ok")])
def test_the_recall_is_that_of_the_rare_class_though_it_sorts_first(positive, target, tmp_path):
    rows, later = (claims(6000, seed, -5)[0].replace({"y": {0: "ok", 1: "fraud"}}) for seed in (0, 1))
    result = train(rows, threshold="recall=0.8", positive=positive, output=tmp_path / "m.npz")
    assert f'Predicts "{target}" from' in str(result)
    for _ in ("as trained", "after it has gone on"):
        predicted = load(tmp_path / "m.npz").predict(later)
        assert np.mean(predicted[later.y == target] == target) == pytest.approx(0.8, abs=0.08)
        train(later, resume=tmp_path / "m.npz", threshold="recall=0.8", output=tmp_path / "m.npz")


def test_probabilities_are_true_with_no_intercept():
    rows, truth = claims(4000, 0, -6)
    assert train(rows, intercept=False).model.predict_proba(rows)[:, 1].mean() == pytest.approx(truth.mean(), rel=0.25)


@pytest.mark.parametrize("count", [20, 2000])
def test_a_model_with_no_intercept_goes_on_with_its_labels_and_true_probabilities(count, tmp_path):
    (rows, truth), path = claims(2000, 1, -6), tmp_path / "m.npz"
    model = train(claims(4000, 0, -6)[0], intercept=False, output=path).model
    for _ in ("from training", "from what it has learnt"):
        later = train(rows[:count], resume=path, output=path).model
        assert later[1].intercept_ == 0
        assert np.mean(later.predict(rows) == model.predict(rows)) > 0.8
        assert later.predict_proba(rows)[:, 1].mean() == pytest.approx(truth.mean(), rel=0.3)
    one, records = Model.load(path), rows[:100].to_dict("records")
    assert list(map(one.predict_one, records)) == later.predict(rows[:100]).tolist()
    assert_allclose([one.predict_proba_one(each)[1] for each in records], later.predict_proba(rows[:100])[:, 1], 1e-5)


@pytest.mark.parametrize("seed", [1, 3])
@pytest.mark.parametrize("keep", [None, "pocket"])
@pytest.mark.parametrize("options", [{}, {"holdout": False, "probabilities": False}], ids=str)
def test_a_rare_class_is_ranked_whatever_is_kept_or_turned_off(options, keep, seed):
    later, truth = claims(30_000, 9)
    model = train(claims(6000, seed)[0], keep=keep, **options).model
    assert roc_auc_score(later.y, model.decision_function(later)) > roc_auc_score(later.y, truth) - 0.05
    assert model.score(later, later.y) > 1 - later.y.mean() - 0.005
    assert hasattr(model, "predict_proba") == (not options)


@pytest.mark.parametrize(
    ("options", "sought", "decided"),
    [
        ({"threshold": "f1"}, "fraud", "fraud"),
        ({"balanced": True}, "fraud", "fraud"),
        ({"threshold": 0.8}, "fraud", "ok"),
        ({"threshold": "f1", "positive": "ok"}, "ok", "ok"),
    ],
)
def test_the_json_and_the_terminal_are_about_one_class(options, sought, decided, tmp_path):
    rows, later = (claims(3000, seed, -5)[0].replace({"y": {0: "ok", 1: "fraud"}}) for seed in (0, 1))
    trained = train(rows, output=(path := tmp_path / "m.npz"), **options)
    even = later.groupby("y").head(200)  # The class is the model's, whatever the shares of these rows.
    model, measured = load(path), evaluate(path, even)
    found = dict(zip(model.classes_, model.predict_proba(even).T, strict=True))
    for result in (trained, measured, show(path)):
        figures = result.to_dict()
        assert figures["threshold_of"] == decided
        assert_array_equal(model.predict(even) == decided, found[decided] >= figures["threshold"])
        assert re.search(rf"{decided}\W.* probability \w+ {figures['threshold']:.3g} ", str(result))
    figures, held = measured.to_dict(), trained.to_dict()["held_out"]
    assert (figures["positive"], figures["average_precision_of"]) == ("ok", sought)
    assert figures["average_precision"] == pytest.approx(average_precision_score(even.y == sought, found[sought]))
    assert f'{figures["average_precision"]:.3f} for "{sought}"' in str(measured)
    assert held["average_precision_of"] == Model.load(path).learn(later).to_dict()["held_out"]["average_precision_of"]
    assert (held["average_precision"] == held["rare"]["average_precision"]) == (sought == "fraud")
    assert f"average precision {held['rare']['average_precision']:.3f} for the rare" in str(trained)


def test_figures_that_rest_on_a_handful_of_rows_say_so():
    rows = claims(500, 0)[0].assign(y=np.where(np.arange(500) % 125, "no", "yes"))
    assert 'only 4 rows of "yes"' in str(train(rows))


def test_a_threshold_that_is_about_another_class_than_the_models_own_is_pointed_out():
    rows = claims(3000, 0, -5)[0].replace({"y": {0: "ok", 1: "fraud"}})
    model = train(rows, threshold="recall=0.8").model
    with pytest.warns(Notice, match='a probability of "ok".* for "fraud"') as said:
        assert (predict(model, rows, threshold=0).prediction == "ok").all()
    own, same = map(float, re.findall(r"0\.\d+", str(said[-1].message)))
    assert own + same == pytest.approx(1, abs=1e-9)
    with pytest.warns(Notice):
        assert np.mean(predict(model, rows, threshold=same).prediction == model.predict(rows)) > 0.995
