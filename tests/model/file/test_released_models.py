"""The model files and pickles of release 0.1.0 load, predict and go on training as they did under that release."""

import json
import pickle
import subprocess
import sys

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from rosenblatt import load
from tests.model.file.release_0_1.write import FOLDER, rows_of, train_further

ANSWERS = json.loads((FOLDER / "answers.json").read_text())
# scikit-learn warns of a `Pipeline` that another of its versions pickled.
pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice", "ignore:Trying to unpickle estimator")


def unpickled(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


OPENERS = {
    "file": lambda name: load(FOLDER / f"{name}.npz"),
    "pickle": unpickled,
    "pickled again": lambda name: pickle.loads(pickle.dumps(unpickled(name))),
}


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_predicts_and_goes_on_training(name, opener, tmp_path):
    model, expected, (X, y) = OPENERS[opener](name), ANSWERS[name], rows_of(name, tmp_path)
    assert model.predict(X).tolist() == expected["labels"]
    assert_allclose(model.decision_function(X), expected["scores"], atol=1e-12)
    assert_allclose(train_further(model, X, y).decision_function(X), expected["further"], atol=1e-12)


@pytest.mark.parametrize("opener", ["pickle", "pickled again"])
@pytest.mark.parametrize("name", ["trace", "dual"])
def test_a_pickle_keeps_its_trace(name, opener):
    pd.testing.assert_frame_equal(OPENERS[opener](name).trace_.to_frame(), pd.DataFrame(ANSWERS[name]["trace"]))


def test_a_pickled_encoder_learns_from_further_rows(tmp_path):
    X, _ = rows_of("blocks", tmp_path)
    features = unpickled("blocks")[0].partial_fit(pd.concat([X, X[:9]])).transform(X)
    assert_allclose(sparse.csr_matrix(features).toarray(), ANSWERS["blocks"]["further_features"], atol=1e-12)


@pytest.mark.slow
def test_a_pickle_loads_before_anything_is_imported():
    code = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).classes_)"
    done = subprocess.run([sys.executable, "-c", code, FOLDER / "table.pickle"], capture_output=True, text=True)
    assert done.stdout == "['a' 'b' 'c']\n", done.stderr
