"""The model files and pickles of release 0.2.0 predict as they did under that release, by every way to use them."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rosenblatt
from rosenblatt import Model, load, save
from tests.model.file.release_0_2.write import FOLDER, NEW, command_output, new_rows

ANSWERS = json.loads((FOLDER / "answers.json").read_text())
pytestmark = [
    pytest.mark.filterwarnings("ignore::rosenblatt.Notice", "ignore:Trying to unpickle estimator"),
    pytest.mark.parametrize("name", ANSWERS),
]


def unpickled(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def expected_table(name):
    return pd.read_csv(io.StringIO(ANSWERS[name]["command"]))


@pytest.mark.parametrize("way", ["as it is", "loaded and saved", "unpickled and saved"])
def test_the_command_writes_the_same_table(name, way, tmp_path):
    path = FOLDER / f"{name}.npz"
    if way != "as it is":
        save(load(path) if way == "loaded and saved" else unpickled(name), path := tmp_path / "model")
    found = pd.read_csv(io.StringIO(command_output(path, name, tmp_path)))
    pd.testing.assert_frame_equal(found, expected_table(name), rtol=1e-9, atol=0)


def test_a_pickle_predicts_the_same(name, write):
    for model in unpickled(name), pickle.loads(pickle.dumps(unpickled(name))):
        assert model.predict(new_rows(name)).tolist() == ANSWERS[name]["labels"]
        assert_allclose(model.decision_function(new_rows(name)), ANSWERS[name]["scores"], atol=1e-12)
        assert_allclose(rosenblatt.predict(model, write(NEW[name])).score, expected_table(name).score, atol=1e-12)


def test_load_sorts_the_classes_and_predicts_the_same_labels(name):
    model, answers = load(FOLDER / f"{name}.npz"), ANSWERS[name]
    assert model.classes_.tolist() == sorted(answers["classes"])
    assert model.predict(new_rows(name)).tolist() == answers["labels"]
    sign = 1 if answers["classes"] == sorted(answers["classes"]) else -1
    assert_allclose(model.decision_function(new_rows(name)), sign * np.array(answers["scores"]), atol=1e-12)
    if hasattr(model, "predict_proba"):
        columns = [f"probability_{label}" for label in model.classes_]
        assert_allclose(model.predict_proba(new_rows(name)), unpickled(name).predict_proba(new_rows(name))[:, ::sign])
        assert set(columns) <= set(expected_table(name))


def test_records_get_the_commands_answers(name):
    model, table = Model.load(FOLDER / f"{name}.npz"), expected_table(name)
    records = new_rows(name).to_dict("records")
    assert list(map(model.predict_one, records)) == table.prediction.tolist()
    if len(expected := table.filter(like="probability_").columns):
        found = pd.DataFrame(map(model.predict_proba_one, records)).add_prefix("probability_")
        assert_allclose(found[expected], table[expected], rtol=1e-9)
