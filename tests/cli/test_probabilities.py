"""Acting on probabilities: thresholds, files of predictions, AUC and log loss, checked against scikit-learn."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from rosenblatt import load


@pytest.fixture
def rows(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.integers(0, 9, 300), "town": rng.choice(["Bern", "=Rome"], 300)})
    frame["sold"] = np.where(frame["size"] + 2 * (frame.town == "Bern") + 2 * rng.normal(size=300) > 5, "yes", "no")
    frame.to_csv("rows.csv", index=False)
    run("train", "rows.csv", "-o", "model")
    return frame


def test_predict_gives_probabilities_and_reasons_and_takes_a_threshold(run, rows):
    out = run("predict", "model", "rows.csv", "--probabilities", "--threshold", 0.8, "--explain", 1).out
    found, expected = pd.read_csv(io.StringIO(out)), load("model").predict_proba(rows)
    assert list(found) == ["prediction", "score", "probability_no", "probability_yes", "reason_1"]
    assert_allclose(found[["probability_no", "probability_yes"]], expected)
    assert found.prediction.tolist() == np.where(expected[:, 1] >= 0.8, "yes", "no").tolist()
    assert found.reason_1[rows["size"] == 8].eq("size=8").all()
    assert 'A positive score means "yes"' in run("predict", "model", "rows.csv", "-o", "out.csv").err


def test_evaluate_agrees_with_scikit_learn(run, rows):
    figures = run("evaluate", "model", "rows.csv", "--threshold", 0.3, "--predictions", "out.csv", "--json").json
    truth, chances = rows.sold == "yes", load("model").predict_proba(rows)[:, 1]
    assert figures["auc"] == pytest.approx(metrics.roc_auc_score(truth, chances))
    assert figures["log_loss"] == pytest.approx(metrics.log_loss(truth, chances))
    assert figures["accuracy"] == metrics.accuracy_score(truth, chances >= 0.3)
    assert len(figures["thresholds"]) == 5
    for each in figures["thresholds"]:
        assert each["precision"] == pytest.approx(metrics.precision_score(truth, chances >= each["threshold"]))
        assert each["recall"] == pytest.approx(metrics.recall_score(truth, chances >= each["threshold"]))
    written = pd.read_csv("out.csv")
    assert (written.line.tolist(), written.label.tolist()) == (list(range(2, 302)), rows.sold.tolist())


def test_the_positive_class_is_the_one_that_is_ranked(run, rows):
    run("train", "rows.csv", "--positive", "no", "-o", "other")
    figures = run("evaluate", "other", "rows.csv", "--json").json
    assert figures["positive"] == "no"
    assert figures["auc"] == pytest.approx(
        metrics.get_scorer("roc_auc")(load("other"), rows, rows.sold.where(rows.sold == "no", "not no"))
    )


@pytest.mark.parametrize(("options", "key"), [("", "held_out"), ("--cv 3", "test"), ("--test rows.csv", "test")])
def test_the_held_out_rows_are_written_in_file_order(run, rows, options, key):
    figures = run("train", "rows.csv", "--predictions", "held.csv", *options.split(), "--json").json
    held = pd.read_csv("held.csv")
    assert list(held) == ["line", "label", "prediction", "score", "probability_no", "probability_yes"]
    assert (held.line.tolist(), held.label.tolist()) == (list(range(2, 302)), rows.sold.tolist())
    assert (held.label == held.prediction).mean() == pytest.approx(figures[f"{key}_accuracy"])


def test_resuming_keeps_them_but_for_the_plain_rule(run, rows):
    resume = "train", "rows.csv", "--resume", "model", "-o", "model"
    run(*resume)
    assert "log_loss" in run("evaluate", "model", "rows.csv", "--json").json
    assert "drops the model's probabilities" in run(*resume, "--rate", 1).err
    assert "this model has none" in run("predict", "model", "rows.csv", "--probabilities", status=2).err
    assert "log_loss" not in run("evaluate", "model", "rows.csv", "--json").json


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("predict model rows.csv --threshold 30", "from 0 to 1"),
        ("predict model rows.csv --explain 0", "--explain must be"),
        ("evaluate model rows.csv --predictions rows.csv", "would be overwritten"),
        ("evaluate model rows.csv --predictions model", "would be overwritten"),
        ("train rows.csv --no-holdout --predictions out.csv", "needs held-out rows"),
        ("train example:xor --predictions out.csv", "needs held-out rows"),
        ("train rows.csv --resume model --rate 1 --probabilities", "does not go with"),
    ],
)
def test_bad_usage(run, rows, words, message):
    assert message in run(*words.split(), status=2).err
