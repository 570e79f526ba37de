"""`--stream`. The blocks and windows are made small, so that small files span many of them."""

import os
import signal
import subprocess
import sys
import time
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import dump_svmlight_file

from rosenblatt import Perceptron, load
from rosenblatt.choosing import windows
from rosenblatt.reading import limits
from rosenblatt.reading.formats import delimited, libsvm


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_CELLS", 3000)
    monkeypatch.setattr(windows, "CHUNK_BYTES", 2**9)
    monkeypatch.setattr(windows, "WINDOW_BYTES", 2**15)


def table(rows, seed=0, classes=3):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, classes, rows)
    X = rng.normal(size=(rows, 5)) + np.random.default_rng(9).normal(size=(classes, 5))[y]
    return pd.DataFrame(X.round(3), columns=list("abcde")).assign(kind=y)


def write(frame, name):
    if name.endswith("svm"):
        dump_svmlight_file(frame.iloc[:, :-1], frame["kind"], name, zero_based=False)
    else:
        frame.to_parquet(name) if name.endswith("parquet") else frame.to_csv(name, index=False)
    return name


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "svm"])
def test_textbook_weights_equal_those_of_training_in_memory(run, suffix):
    frame = table(4000)
    files = write(frame[:2500], f"one.{suffix}"), write(frame[2500:], f"two.{suffix}")
    result = run("train", *files, "--stream", "--textbook", "--epochs", 4, "-o", "model", "--json").json
    X, y = frame.iloc[:, :-1].to_numpy(), frame["kind"]
    expected = Perceptron(shuffle=False, max_iter=4, tol=None, keep="last").fit(X, y)
    assert_array_equal(load("model")[1].coef_, expected.coef_)
    assert_array_equal(load("model")[1].intercept_, expected.intercept_)
    assert (result["rows"], result["updates"]) == (4000, expected.n_updates_)
    assert result["train_accuracy"] == expected.score(X, y)


@pytest.mark.parametrize(
    "options",
    [
        "--update batch --keep average",
        "--multiclass joint --keep average --balanced --init 0.5",
        "--penalty elasticnet --jobs 2",
        "--max-updates 900 --positive 1",
        "--tol 0.5 --epochs 30 --classes 0,2",
    ],
)
def test_other_rules_equal_training_in_memory_too(run, options):
    words = ["train", write(table(3000), "rows.csv"), "--textbook", *options.split(), "--json"]
    words += [] if "--epochs" in options else ["--epochs", 3]
    assert run(*words, "--stream", "-o", "streamed").json == run(*words, "-o", "whole").json
    assert_array_equal(load("streamed")[1].coef_, load("whole")[1].coef_)


@pytest.mark.slow
def test_a_sorted_file_with_a_late_class_and_category_scores_within_a_point(run):
    def rows(count, seed):
        frame = table(count, seed, classes=4).sort_values("kind", kind="stable")
        colour = np.random.default_rng(seed).choice(["red", "green"], count)
        frame.insert(0, "colour", np.where(np.arange(count) >= 0.95 * count, "blue", colour))
        return frame.assign(kind=np.where(frame["colour"] == "blue", 4, frame["kind"]))

    words = "train", write(rows(12000, 0), "rows.csv"), "--test", write(rows(6000, 1), "test.csv"), "--json"
    streamed, whole = run(*words, "--stream").json, run(*words).json
    assert (streamed["classes"], streamed["features"]) == ([0, 1, 2, 3, 4], 8)
    assert streamed["test_accuracy"] > whole["test_accuracy"] - 0.01


@pytest.mark.parametrize(
    ("name", "module", "reader"), [("a.csv", delimited, "open_table"), ("a.svm", libsvm, "read_rows")]
)
def test_text_is_parsed_once(run, name, module, reader):
    with patch.object(module, reader, wraps=getattr(module, reader)) as spy:
        assert run("train", write(table(3000), name), "--stream", "--epochs", 3, "--json").json["epochs"] > 1
    assert spy.call_count == 1


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(run, peak_bytes, monkeypatch):
    # What is counted of a column has bounds, which so few rows must reach.
    monkeypatch.setattr("rosenblatt.encoding.table_statistics.MAX_CATEGORIES", 64)
    monkeypatch.setattr("rosenblatt.encoding.histogram._MOST_BINS", 128)

    def peak(rows):
        write(table(rows), "rows.csv")
        return peak_bytes(run, "train", "rows.csv", "--stream", "--epochs", 2)

    _, small, large = peak(3000), peak(30_000), peak(60_000)
    assert large - small < 30_000 * 8  # Less than one number for each further row, of the six that it has.


@pytest.mark.parametrize("ending", ["done", "error", "interrupt"])
@pytest.mark.slow
def test_no_scratch_file_is_left(tmp_path, ending):
    (folder := tmp_path / "scratch").mkdir()
    text = table(3000).to_csv(index=False) + "1,2\n" * (ending == "error")
    words = ["train", "-", "--stream", "--tol", "none", "--epochs", str(10**9 if ending == "interrupt" else 2)]
    command, environment = [sys.executable, "-m", "rosenblatt", *words], os.environ | {"TMPDIR": str(folder)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        process.stdin.write(text)
        process.stdin.flush()
        if ending == "interrupt":
            while not any(folder.glob("*/input")):
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == {"done": 0, "error": 2, "interrupt": 130}[ending]
    assert not list(folder.iterdir())


def test_a_file_that_cannot_fit_names_stream(run, monkeypatch):
    monkeypatch.setattr(limits, "memory_size", lambda: 50_000)
    assert "--stream" in run("train", write(table(4000), "rows.csv"), status=2).err
    run("train", "rows.csv", "--stream")


@pytest.mark.parametrize(
    "option", ["--cv 3", "--trace", "--plot a.png", "--report a.html", "--dual", "--keep pocket", "--update random"]
)
def test_what_needs_all_the_rows_is_refused_by_name(run, option):
    error = run("train", "example:iris", "--stream", *option.split(), status=2).err
    assert "--stream" in error
    assert option.split()[0] in error
