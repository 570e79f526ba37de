"""A model that is saved and loaded is the model that it was."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.pipeline import make_pipeline

from rosenblatt import DualPerceptron, Perceptron, TableEncoder, load, read, save
from rosenblatt.cli.app import main
from tests import reference

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore::rosenblatt.Notice")

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(-3, 4, (40, 5)).astype(float)
Y = RANDOM.integers(3, size=40)


@pytest.fixture
def reloaded(tmp_path):
    def reload(model):
        save(model, tmp_path / "model.npz")
        return load(tmp_path / "model.npz")

    return reload


def assert_same(loaded, model, rows=X):
    assert type(loaded) is type(model)
    assert loaded.get_params() == model.get_params()
    public = {name for name in dir(model) if name.endswith("_") and name[0] != "_" and hasattr(model, name)}
    for name in public - {"trace_"}:
        ours, theirs = getattr(loaded, name), getattr(model, name)
        assert type(ours) is type(theirs), name
        if sparse.issparse(ours):
            ours, theirs = ours.toarray(), theirs.toarray()
        assert_array_equal(ours, theirs, name, strict=True)
    assert_array_equal(loaded.decision_function(rows), model.decision_function(rows), strict=True)
    assert_array_equal(loaded.predict(rows), model.predict(rows), strict=True)


@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovr"), (3, "ovr"), (3, "joint")])
@pytest.mark.parametrize("keep", ["auto", "last", "average", "pocket"])
@pytest.mark.slow
def test_a_primal_model_comes_back_whole(reloaded, keep, classes, multiclass):
    model = Perceptron(keep=keep, multiclass=multiclass, margin="auto", max_iter=4).fit(X, Y % classes)
    assert_same(reloaded(model), model)


@pytest.mark.parametrize(
    "arguments",
    [
        {"update": "batch", "mistake": "prediction"},
        {"update": "random", "max_updates": 9},
        {"penalty": "l1", "alpha": 0.1},
        {"penalty": "l2"},
        {"penalty": "elasticnet", "early_stopping": True, "tol": 0.1},
        {"fit_intercept": False, "class_weight": "balanced", "trace": True, "n_jobs": -1},
        {"eta0": np.float32(0.5), "n_iter_no_change": np.int8(2), "shuffle": np.False_, "max_updates": 10**30},
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.slow
def test_the_arguments_come_back(reloaded, arguments, dtype):
    model = Perceptron(max_iter=4, **arguments).fit(X.astype(dtype), Y)
    assert_same(reloaded(model), model, X.astype(dtype))


@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovr"), (3, "ovr"), (3, "joint")])
@pytest.mark.parametrize("keep", ["last", "average", "pocket", "vote"])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "precomputed"])
@pytest.mark.slow
def test_a_dual_model_comes_back_whole(reloaded, kernel, keep, classes, multiclass):
    rows = X @ X.T if kernel == "precomputed" else X
    model = DualPerceptron(kernel=kernel, keep=keep, multiclass=multiclass, max_iter=3).fit(rows, Y % classes)
    assert_same(reloaded(model), model, rows)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("rows", [sparse.csr_matrix(X), X.astype(np.float32)], ids=["sparse", "float32"])
def test_support_vectors_keep_their_form(reloaded, kernel, rows):
    model = DualPerceptron(kernel=kernel, max_iter=3).fit(rows, Y)
    assert_same(reloaded(model), model, rows)


def test_a_dual_model_with_no_support_vector_comes_back(reloaded):
    model = DualPerceptron(kernel="rbf", keep="vote", mistake="prediction").fit(X[:2], [0, 1], sample_weight=[0, 1])
    assert not len(model.support_)
    assert_same(reloaded(model), model)


def test_the_kernel_is_the_one_of_the_fit_and_not_a_later_argument(reloaded):
    model = DualPerceptron(kernel="poly", degree=2, max_iter=3).fit(X, Y).set_params(kernel="rbf", degree=5)
    assert_same(reloaded(model), model)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["1", "01", "好瓜"]),
        np.array(["", "nul\0", "lone \udc80"], dtype=object),
        np.array([-1, 0, 1], np.int8),
        np.array([0, 2**63 + 1, 2**64 - 1], np.uint64),
        np.array([0, 1, 10**30], dtype=object),
        np.array([False, True, True]),
        np.array([-1.0, 0.0, 1e20]),
        np.array([1, 2, 3], np.float32),
        np.array([b"a", b"b", b"\xff"]),
        np.array(["2020-01-01", "2021-01-01", "2022-01-01"], "datetime64[D]"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_keep_their_types(reloaded, labels):
    model = Perceptron(max_iter=3).fit(X, labels[Y])
    loaded = reloaded(model)
    assert_same(loaded, model)
    assert list(map(repr, loaded.classes_.tolist())) == list(map(repr, sorted(set(labels.tolist()))))


@pytest.mark.parametrize(
    ("labels", "weights"),
    [(Y, {np.int64(0): 2, 1: np.float32(0.5)}), (Y.astype(str), {"0": 2.0}), (Y > 0, {True: 3, False: 1}), (Y, {})],
)
def test_class_weights_keep_their_labels(reloaded, labels, weights):
    model = Perceptron(class_weight=weights, max_iter=3).fit(X, labels)
    assert_same(reloaded(model).partial_fit(X, labels), model.partial_fit(X, labels))


@pytest.mark.parametrize("seed", [None, 7, np.uint32(2**32 - 1)])
def test_a_seed_comes_back(reloaded, seed):
    assert reloaded(Perceptron(random_state=seed, max_iter=2).fit(X, Y)).random_state == seed


@pytest.mark.parametrize("normals", [0, 1])
def test_a_generator_goes_on_where_it_was(reloaded, normals):
    generator = np.random.RandomState(3)
    generator.normal(size=normals)  # Normal values come in pairs, so one is left waiting.
    loaded = reloaded(Perceptron(random_state=generator, max_iter=2).fit(X, Y))
    assert_array_equal(loaded.random_state.normal(size=700), generator.normal(size=700))


@pytest.mark.parametrize("kind", [Perceptron, DualPerceptron])
def test_feature_names_are_still_checked(reloaded, kind):
    frame = pd.DataFrame(X, columns=["a", "b", "c d", "色泽", ""])
    model = kind(max_iter=2).fit(frame, Y)
    assert_same(reloaded(model), model, frame)
    with pytest.raises(ValueError, match="feature names should match"):
        reloaded(model).predict(frame.iloc[:, ::-1])


def test_sparsified_weights_stay_sparse(reloaded):
    model = Perceptron(penalty="l1", alpha=0.2, max_iter=3).fit(X, Y).sparsify()
    assert_same(reloaded(model), model)
    assert_same(reloaded(model).partial_fit(X, Y), model.partial_fit(X, Y))


@pytest.mark.parametrize("keep", ["last", "average"])
def test_weights_that_the_user_assigned_are_honoured(reloaded, keep):
    model = Perceptron(keep=keep, shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    model.coef_, model.intercept_ = [2, -1], 0.5
    loaded = reloaded(model)
    assert loaded.decision_function([[1, 1], [0, 3]]).tolist() == [1.5, -2.5]
    loaded.partial_fit([[1, 1]], [-1])
    assert (loaded.coef_.tolist(), loaded.intercept_.tolist()) == ([[1, -2]], [-0.5])


def test_a_model_that_was_never_trained_but_only_assigned_comes_back(reloaded):
    model = Perceptron()
    model.coef_, model.intercept_, model.classes_, model.n_features_in_ = [[1, 1]], [-3], np.array(["no", "yes"]), 2
    assert reloaded(model).predict([[1, 1], [1, 2]]).tolist() == ["no", "yes"]


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("keep", ["last", "average"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.slow
def test_training_goes_on_across_files_as_one_epoch_of_the_plain_loop(reloaded, classes, keep, storage):
    y = np.where(Y > 0, 1, -1) if classes == 2 else Y
    model = Perceptron(keep=keep, multiclass="joint", shuffle=False)
    for rows in np.array_split(np.arange(len(y)), 3):
        model = reloaded(model.partial_fit(storage(X[rows]), y[rows], np.unique(y)))
    path = reference.train(X, y, 1 if classes == 2 else 3, max_iter=1)
    coef, intercept = getattr(path, keep)()
    assert_allclose(model.coef_, coef, atol=1e-12)
    assert_allclose(model.intercept_, intercept, atol=1e-12)


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(("penalty", "share"), [("l2", 0.0), ("l1", 1.0), ("elasticnet", 0.3)])
def test_a_penalty_goes_on_across_files_as_the_plain_loop(reloaded, penalty, share, storage):
    y = np.where(Y > 0, 1, -1)
    model = Perceptron(penalty=penalty, alpha=0.0713, l1_ratio=share, shuffle=False)
    for _ in range(3):
        model = reloaded(model.partial_fit(storage(X), y, [-1, 1]))
    coef, intercept = reference.penalised(X, y, 0.0713, share, epochs=3)
    assert_allclose(model.coef_[0], coef, atol=1e-9)
    assert model.intercept_[0] == intercept


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("arguments", "later"),
    [
        ({}, {}),
        ({"keep": "average", "margin": "auto"}, {}),
        ({"keep": "average", "update": "batch"}, {}),
        ({"keep": "average", "update": "random", "multiclass": "joint"}, {}),
        ({"keep": "pocket"}, {"keep": "last"}),
        ({"penalty": "elasticnet", "alpha": 0.01}, {}),
        ({"penalty": "l2", "alpha": 0.01}, {}),
        ({"max_updates": 60}, {}),
    ],
    ids=str,
)
@pytest.mark.slow
def test_a_file_between_fit_and_partial_fit_changes_no_bit(reloaded, arguments, later, dtype):
    rows = (X / 7).astype(dtype)
    model = Perceptron(max_iter=2, **arguments).fit(rows, Y).set_params(**later)
    assert_same(reloaded(model).partial_fit(rows, Y), model.partial_fit(rows, Y), rows)


TABLE = pd.DataFrame(
    {
        "id": range(40),
        "age": np.where(Y == 1, np.nan, X[:, 0]),
        "town": [None, "Oslo", "OSLO", "北京"] * 10,
        "code": Y + 7,
        "note": [f"a {word} day, number {row}" for row, word in enumerate(np.array(["fine", "wet", "很好"])[Y])],
    }
)


@pytest.mark.parametrize("estimator", [Perceptron(max_iter=3), DualPerceptron(kernel="rbf", max_iter=3)], ids=repr)
@pytest.mark.parametrize(
    ("encoder", "table"),
    [
        (TableEncoder(categories=["code"]), TABLE),
        (TableEncoder(False, numbers="id", text=[5], keep_case=np.True_, decimal="comma"), TABLE),
        (TableEncoder().set_output(transform="pandas"), TABLE[["age", "town"]]),
        (TableEncoder(), X),
        (TableEncoder(), sparse.csr_matrix(X)),
    ],
    ids=["table", "options", "frames", "array", "sparse"],
)
@pytest.mark.filterwarnings("error:X does not have valid feature names")
def test_a_pipeline_comes_back_whole(reloaded, encoder, table, estimator):
    model = make_pipeline(encoder, estimator).fit(table, Y)
    loaded = reloaded(model)
    assert list(loaded.named_steps) == ["encoder", "perceptron"]
    assert loaded[0].get_params() == encoder.get_params()
    assert_array_equal(loaded[0].get_feature_names_out(), encoder.get_feature_names_out())
    assert_array_equal(loaded.decision_function(table), model.decision_function(table))


def test_a_loaded_pipeline_can_be_fitted_to_other_data_and_saved(reloaded, tmp_path):
    assert main(["train", "example:iris", "-o", str(tmp_path / "iris.npz")]) == 0
    model = load(tmp_path / "iris.npz").fit(TABLE, Y)
    assert_array_equal(reloaded(model).decision_function(TABLE), model.decision_function(TABLE))


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("tables/titanic.csv", "Survived"),
        ("tables/penguins.csv", "species"),
        ("tables/watermelon3_utf8.csv", None),
        ("text/SMSSpamCollection", 1),
        ("libsvm/heart_scale", None),
    ],
)
def test_the_commands_file_holds_the_model_that_python_trains(shared_data, tmp_path, name, label):
    path, options = shared_data / name, ["--label", str(label)] if label else []
    options += ["--textbook", "--scale", "--epochs", "3", "-o", str(tmp_path / "a")]
    assert main(["train", str(path), *options]) == 0
    table, y = read(path, label=label)
    model = make_pipeline(TableEncoder(), Perceptron(shuffle=False, keep="last", max_iter=3, tol=None)).fit(table, y)
    loaded = load(tmp_path / "a")
    assert_array_equal(loaded.decision_function(table), model.decision_function(table))
    assert loaded.predict(table).tolist() == model.predict(table).tolist()
    save(loaded, tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
