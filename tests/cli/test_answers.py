"""What `predict` and `evaluate` give beyond a label: the runners-up, no answer, a stored decision, packed files."""

import gzip
import io
import lzma
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

import rosenblatt
from rosenblatt import InputError, Model, load
from rosenblatt.cli.app import main
from tests.model.file.runtime import run_onnx


def trained(run, labels, shares, *options, rows=600):
    random = np.random.default_rng(0)
    numbers = random.choice(len(labels), rows, p=shares)
    frame = pd.DataFrame({"a": (1.5 * numbers + random.normal(size=rows)).round(2), "b": random.random(rows).round(2)})
    frame.assign(y=np.array(labels)[numbers]).to_csv("rows.csv", index=False)
    run("train", "rows.csv", "-o", "model", *options)
    return pd.read_csv("rows.csv")


def table(run, *options):
    return pd.read_csv(io.StringIO(run("predict", "model", "rows.csv", *options).out))


@pytest.fixture
def rows(run):
    return trained(run, ["ash", "birch", "杉"], [0.5, 0.3, 0.2])


def test_the_top_classes_and_their_probabilities(run, rows):
    found, chances = table(run, "--top", 2), load("model").predict_proba(rows)
    assert list(found) == ["prediction", "score", "prediction_2", "top_probability_1", "top_probability_2"]
    ranked = load("model").classes_[np.argsort(-chances)]
    assert found[["prediction", "prediction_2"]].to_numpy().tolist() == ranked[:, :2].tolist()
    assert_allclose(found[["top_probability_1", "top_probability_2"]], np.sort(chances)[:, :0:-1])
    assert "from 1 to 3" in run("predict", "model", "rows.csv", "--top", 4, status=2).err


def test_doubtful_rows_are_left_unanswered(run, rows):
    model = load("model")
    sure = model.predict_proba(rows).max(axis=1) >= 0.7
    assert 0.2 < sure.mean() < 0.8
    assert table(run, "--min-probability", 0.7).prediction.notna().tolist() == sure.tolist()
    figures = run("evaluate", "model", "rows.csv", "--min-probability", 0.7, "--json").json
    assert (figures["rows"], figures["coverage"]) == (600, pytest.approx(sure.mean()))
    assert figures["accuracy"] == pytest.approx(model.score(rows[sure], rows.y[sure]))
    assert figures["macro_f1"] == pytest.approx(
        metrics.f1_score(rows.y[sure], model.predict(rows[sure]), average="macro")
    )
    assert "No row was answered" in run("evaluate", "model", "rows.csv", "--min-probability", 1).out


def test_python_gives_the_commands_table_with_the_frames_index(run, rows):
    written = table(run, "--probabilities", "--top", 2, "--explain", 2, "--min-probability", 0.6)
    options = {"probabilities": True, "top": 2, "explain": 2, "min_probability": 0.6}
    found = rosenblatt.predict("model", rows.set_axis(rows.index + 50), output="again.csv", **options)
    assert found.index.tolist() == list(range(50, 650))
    pd.testing.assert_frame_equal(found.reset_index(drop=True).fillna(""), written.fillna(""), check_dtype=False)
    pd.testing.assert_frame_equal(pd.read_csv("again.csv"), written)


def test_a_frame_holds_labels_as_they_are_and_a_file_keeps_them_text(run):
    trained(run, ["=1+1", "plain"], [0.5, 0.5])
    assert set(rosenblatt.predict("model", "rows.csv").prediction) == {"=1+1", "plain"}
    assert set(table(run).prediction) == {"'=1+1", "plain"}


def test_labels_that_are_booleans_stay_so(run):
    trained(run, [False, True], [0.5, 0.5])
    assert rosenblatt.predict("model", "rows.csv").prediction.dtype == table(run).prediction.dtype == bool
    assert Model.load("model").predict_one({"a": 9}) is True


def test_every_row_gets_a_line(run, rows):
    Path("odd.csv").write_text("a,b\n1,2\n---,---\n?,?\n3,4\n")
    assert len(run("predict", "model", "odd.csv").out.splitlines()) == 5


@pytest.mark.parametrize(("name", "unpack"), [("out.csv.gz", gzip.decompress), ("out.csv.xz", lzma.decompress)])
def test_the_output_is_packed_by_its_name(run, rows, name, unpack):
    run("predict", "model", "rows.csv", "-o", name)
    assert unpack(Path(name).read_bytes()).decode() == run("predict", "model", "rows.csv").out


def test_a_pipe_gets_utf_8_whatever_its_encoding(run, rows, monkeypatch):
    expected = run("predict", "model", "rows.csv").out
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252", errors="backslashreplace"))
    assert main(["predict", "model", "rows.csv"]) == 0
    assert pipe.buffer.getvalue().decode() == expected


@pytest.mark.parametrize("labels", [["no", "yes"], ["ok", "fraud"]])
def test_a_rare_class_puts_the_ranking_first(run, labels):
    rows = trained(run, labels, [0.95, 0.05])
    chances = table(run, "--probabilities")[f"probability_{labels[1]}"]
    auc, precision = (
        score(rows.y == labels[1], chances) for score in (metrics.roc_auc_score, metrics.average_precision_score)
    )
    first = run("evaluate", "model", "rows.csv").out.splitlines()[0]
    assert first.startswith(f'AUC {auc:.3f}, and average precision {precision:.3f} for the rare class "{labels[1]}"')
    figures = run("evaluate", "model", "rows.csv", "--json").json
    assert (figures["average_precision_of"], figures["average_precision"]) == (labels[1], pytest.approx(precision))


def test_many_classes_get_their_commonest_confusions(run):
    rows = trained(run, [f"class{number:02}" for number in range(20)], None)
    wrong = rows.assign(predicted=table(run).prediction).query("y != predicted")
    lines = run("evaluate", "model", "rows.csv").out.splitlines()
    true, predicted, count = lines[[line.startswith("The commonest") for line in lines].index(True) + 2].split()
    counts = wrong.value_counts(["y", "predicted"])
    assert counts[true, predicted] == int(count) == counts.max()
    assert max(map(len, lines)) < 100


@pytest.mark.parametrize("options", [[], ["--positive", "left"]], ids=["sorted", "mirrored"])
def test_every_way_to_predict_obeys_a_stored_threshold(run, options):
    rows = trained(run, ["a stayer", "left"], [0.7, 0.3], "--threshold", 0.2, *options)
    found = table(run, "--probabilities")
    chances, model = found.probability_left, load("model")
    assert chances.mean() == pytest.approx((rows.y == "left").mean(), abs=0.03)
    assert chances.between(0.2, 0.5).sum() > 30
    assert (found.prediction == "left").tolist() == (chances >= 0.2).tolist() == (found.score >= 0).tolist()
    assert (table(run, "--threshold", 0.6).prediction == "left").tolist() == (chances >= 0.6).tolist()
    assert run("evaluate", "model", "rows.csv", "--json").json["threshold"] == 0.2
    assert "probability is 0.2 or more" in run("show", "model").out

    records, single = rows.to_dict("records"), Model.load("model")
    assert model.predict(rows).tolist() == list(map(single.predict_one, records)) == found.prediction.tolist()
    assert_allclose(model.predict_proba(rows)[:, model.classes_.tolist().index("left")], chances)
    assert_allclose([single.predict_proba_one(record)["left"] for record in records], chances)
    labels, _, exported = run_onnx(rosenblatt.to_onnx("model", probabilities=True), rows[["a", "b"]], None)
    assert labels.tolist() == found.prediction.tolist()
    assert_allclose(exported[:, 1], chances, atol=1e-12)


@pytest.mark.parametrize(
    ("job", "name", "value"),
    [
        *(("predict", name, "2") for name in ("top", "explain", "threshold", "min_probability", "probabilities")),
        *(("predict", name, 2.5) for name in ("top", "output", "model", "source", "delimiter", "min_probability")),
        *(("evaluate", name, [2]) for name in ("threshold", "min_probability", "predictions", "model", "header")),
        ("show", "top", "5"),
        ("show", "model", None),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(rows, job, name, value):
    arguments = {"model": "model"} | ({} if job == "show" else {"source": "rows.csv"}) | {name: value}
    with pytest.raises(InputError, match=f"`{name}`"):
        getattr(rosenblatt, job)(**arguments)
