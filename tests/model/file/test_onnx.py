"""The export gives in onnxruntime what the model gives here, to the last bit."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rosenblatt import DualPerceptron, InputError, Perceptron, TableEncoder, load, save, to_onnx
from tests.model.file.runtime import run_onnx
from tests.model.file.samples import BOOK_X, BOOK_Y

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
BRIEF = {"max_iter": 3, "tol": None}


def assert_same(model, rows):
    labels, scores = run_onnx(to_onnx(model), rows.toarray() if sparse.issparse(rows) else rows)
    assert labels.tolist() == model.predict(rows).tolist()
    np.testing.assert_array_equal(scores, model.decision_function(rows), strict=True)


def table(colours, classes, rows=300):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.1, np.nan, random.normal(50, 9, rows)),
            "颜色": random.choice([f"shade{k}" for k in range(colours)], rows),
            "town": random.choice(np.array(["Oslo", "Lima", None]), rows),
        }
    )
    return frame, random.choice(["ash", "birch", "杉"][:classes], rows)


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
def test_the_books_plane_and_a_score_of_zero(form):
    exported = to_onnx(form(shuffle=False).fit(BOOK_X, BOOK_Y))
    labels, scores = run_onnx(exported, np.array([[3.0, 3], [1, 1], [1, 2], [1, 2 - 2**-40]]))
    assert scores.tolist() == [3, -1, 0, -(2**-40)]  # x1 + x2 − 3
    assert labels.tolist() == [1, -1, 1, -1]


def test_a_tie_between_classes_goes_to_the_first():
    model = Perceptron(**BRIEF).fit(BOOK_X, ["a", "b", "c"])
    model.coef_, model.intercept_ = np.array([[-1.0, 0], [1, 0], [0, 1]]), np.zeros(3)
    labels, scores = run_onnx(to_onnx(model), np.array([[0.0, 0], [2, 2], [1, 2]]))
    assert scores.tolist() == [[0, 0, 0], [-2, 2, 2], [-1, 1, 2]]
    assert labels.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("width", [1, 15, 16, 17, 32, 70])
def test_arrays_give_the_same_bits(form, dtype, classes, width):
    random = np.random.default_rng(width)
    X, y = random.normal(size=(80, width)).astype(dtype), random.integers(classes, size=80)
    assert_same(form(**BRIEF).fit(X[:40], y[:40]), X)


def test_scores_within_rounding_of_zero_fall_on_the_same_side():
    random = np.random.default_rng(0)
    X = random.integers(-1, 2, size=(2000, 40)).astype(float)
    model = Perceptron(eta0=0.1, keep="last", **BRIEF).fit(X[:30], random.integers(2, size=30))
    exact = X @ np.rint(10 * model.coef_[0]) + np.rint(10 * model.intercept_[0])
    assert len(set(model.predict(X[exact == 0]))) == 2, "rounding should decide some of these rows each way"
    assert_same(model, X)


@pytest.mark.parametrize(
    "labels",
    [
        np.array([True, True, False]),
        np.array([7, 7, 200], np.uint8),
        np.array([2**53 + 1, 2**53 + 1, -1]),
        np.array([2.0, 2.0, -1.0]),
        np.array(["是", "是", "</b>"]),
    ],
    ids=lambda labels: labels.dtype.name,
)
def test_labels_keep_their_type(labels):
    exported = to_onnx(Perceptron().fit(BOOK_X, labels))
    found, _ = run_onnx(exported, BOOK_X)
    assert [(type(label), label) for label in found.tolist()] == [(type(label), label) for label in labels.tolist()]
    properties = {entry.key: entry.value for entry in exported.metadata_props}
    assert json.loads(properties["classes"]) == sorted(set(labels.tolist()))


def test_a_table_by_hand():
    frame = pd.DataFrame({"age": [20, 40, None], "sex": ["male", "female", "male"]})  # mean 30, deviation 10
    model = make_pipeline(TableEncoder(), Perceptron(**BRIEF)).fit(frame, ["no", "yes", "no"])
    model[1].coef_, model[1].intercept_ = np.array([[1.0, 10, -100]]), np.array([-1.0])  # age, female, male
    rows = pd.DataFrame({"age": [50, None, 40, 10], "sex": ["female", "male", "unseen", None]})
    labels, scores = run_onnx(to_onnx(model), rows)
    assert scores.tolist() == [11, -101, 0, -3]
    assert labels.tolist() == ["yes", "no", "yes", "no"]


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "colours", [3, 30, 150]
)  # a short row, a row summed in lanes, and a sparse one with rare values
def test_tables_with_gaps_and_unseen_categories(form, classes, colours, tmp_path):
    frame, y = table(colours, classes)
    save(make_pipeline(TableEncoder(categories=["颜色"]), form(**BRIEF)).fit(frame, y), tmp_path / "model")
    frame.loc[:9, "颜色"], frame.loc[5:14, "town"], frame.loc[12:20, "颜色"] = "unseen", "Atlantis", None
    assert_same(load(tmp_path / "model"), frame)


@pytest.mark.parametrize("knots", [0, 1, 16])
@pytest.mark.parametrize("colours", [3, 150])
def test_knots_and_gap_marks(knots, colours):
    frame, y = table(colours, 3)
    encoder = TableEncoder(categories=["颜色"], knots=knots, mark_gaps=True)
    model = make_pipeline(encoder, Perceptron(**BRIEF)).fit(frame, y)
    frame.loc[:1, "size"] = [-1e6, 1e6]
    assert_same(model, frame)


@pytest.mark.parametrize("knots", [0, 4])
@pytest.mark.parametrize("colours", [3, 150])
def test_long_tails_and_pairs(knots, colours):
    frame, y = table(colours, 3)
    frame["amount"] = np.random.default_rng(1).lognormal(3, 2, len(frame)) * np.tile([1, 1, -1], 100)
    encoder = TableEncoder(categories=["颜色"], knots=knots, tails=True, pairs="size*amount,town*amount,颜色*town")
    model = make_pipeline(encoder, Perceptron(**BRIEF)).fit(frame, y)
    assert model[0].plans_[3].tail
    assert len(model[0].plans_) == 7
    frame.loc[:2, "amount"], frame.loc[:1, "town"] = [np.nan, 1e30, -1e30], "Atlantis"
    labels, scores = run_onnx(to_onnx(model), frame)
    np.testing.assert_allclose(scores, model.decision_function(frame), atol=1e-10)
    assert labels.tolist() == model.predict(frame).tolist()


@pytest.mark.parametrize("output", ["label", "score", "probabilities"])
@pytest.mark.parametrize("knots", [0, 4])
def test_infinity_fails_as_it_does_here(knots, output):
    frame, y = table(3, 2)
    model = make_pipeline(TableEncoder(knots=knots), Perceptron(probability=True, **BRIEF)).fit(frame, y)
    for value in np.inf, -np.inf:
        frame.loc[7, "size"] = value
        with pytest.raises(InputError):
            model.predict(frame)
        with pytest.raises(Exception, match="not a finite number"):
            run_onnx(to_onnx(model, probabilities=True), frame, [output])


@pytest.mark.parametrize("row", [[np.nan, 1], [np.inf, 1], [1e308, 1e308]])
def test_a_matrix_that_gives_no_finite_score_fails(row):
    with pytest.raises(Exception, match="not a finite number"):
        run_onnx(to_onnx(Perceptron(shuffle=False).fit(BOOK_X, BOOK_Y)), np.array([[1.0, 1], row]))


def test_dates_are_refused_by_name_with_the_way_out():
    frame, y = table(3, 2)
    frame["joined"] = pd.date_range("2023-01-01", periods=len(frame)).astype(str)
    with pytest.raises(InputError, match=r"""dates in the column "joined".*ignore='joined'"""):
        to_onnx(make_pipeline(TableEncoder(dates=True), Perceptron(**BRIEF)).fit(frame, y))


def test_true_and_one_are_one_category():
    frame = pd.DataFrame({"member": ["True", "False", "maybe"] * 4})
    model = make_pipeline(TableEncoder(), Perceptron()).fit(frame, [0, 1, 2] * 4)
    assert_same(model, pd.DataFrame({"member": ["1", "0", "TRUE", "false"]}))


def test_the_usual_spellings_of_a_category_or_a_gap_are_known():
    frame, y = table(3, 2)
    model = make_pipeline(TableEncoder(), Perceptron(**BRIEF)).fit(frame, y)
    assert_same(model, frame[:9].assign(town=["oslo", "OSLO", " Oslo", "Oslo ", "Oslo.", "?", "NA", "NaN", " null"]))


def test_an_unusual_spelling_is_an_unseen_value():
    frame, y = table(3, 2)
    exported = to_onnx(make_pipeline(TableEncoder(), Perceptron(**BRIEF)).fit(frame, y))
    _, (usual, unusual, unseen) = run_onnx(exported, frame.iloc[[0, 0, 0]].assign(town=["Oslo", "oSLo", "Atlantis"]))
    assert usual != unusual == unseen


def test_categories_that_are_numbers():
    frame = pd.DataFrame({"floor": [1, 2, 3.5] * 4})
    model = make_pipeline(TableEncoder(categories=["floor"]), Perceptron(**BRIEF)).fit(frame, ["a", "b", "c"] * 4)
    labels, _ = run_onnx(to_onnx(model), pd.DataFrame({"floor": ["1", "2.0", "3.5"]}))
    assert labels.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("keep_case", [False, True])
@pytest.mark.parametrize("codes", [["02139", "10001", "00501"], ["3.10", "3.2", "007"], ["1" * 19 + k for k in "123"]])
def test_codes_are_known_as_they_were_spelled(codes, keep_case):
    frame = pd.DataFrame({"code": codes * 4})
    model = make_pipeline(TableEncoder(categories="code", keep_case=keep_case), Perceptron()).fit(frame, [0, 1, 2] * 4)
    assert run_onnx(to_onnx(model), frame[:3])[0].tolist() == [0, 1, 2]


def test_a_postcode_that_training_had_as_a_number_may_have_its_zeros():
    model = make_pipeline(TableEncoder(categories="zip"), Perceptron())
    model.fit(pd.DataFrame({"zip": [2139, 501, 90]}), [0, 1, 2])
    assert run_onnx(to_onnx(model), pd.DataFrame({"zip": ["02139", "00501", "090"]}))[0].tolist() == [0, 1, 2]


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_a_third_output_only_when_asked_for(classes):
    frame, _ = table(3, classes)
    frame = frame.rename(columns={"town": "probabilities"})
    y = np.digitize(frame["size"].fillna(50) + np.sin(np.arange(300)) * 9, [50, 56][: classes - 1])
    model = make_pipeline(TableEncoder(), Perceptron(probability=True, **BRIEF)).fit(frame, y)
    assert len(run_onnx(to_onnx(model), frame, None)) == 2
    _, _, probabilities = run_onnx(to_onnx(model, probabilities=True), frame, None)
    assert np.ptp(probabilities) > 0.5
    np.testing.assert_allclose(probabilities, model.predict_proba(frame), atol=1e-12)
    with pytest.raises(InputError, match="this model has none"):
        to_onnx(Perceptron().fit(BOOK_X, BOOK_Y), probabilities=True)


def test_inputs_are_the_columns_in_use_and_never_take_an_outputs_name():
    frame, y = table(3, 2)
    frame.columns = ["score", "label", "score_"]
    model = make_pipeline(TableEncoder(), Perceptron(**BRIEF)).fit(frame.assign(id=range(1, 301)), y)
    exported = to_onnx(model)
    assert [given.name for given in exported.graph.input] == ["score__", "label_", "score_"]
    assert json.loads({entry.key: entry.value for entry in exported.metadata_props}["columns"]) == list(frame)
    np.testing.assert_array_equal(run_onnx(exported, frame)[1], model.decision_function(frame.assign(id=0)))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_pipeline_for_sparse_rows_takes_them_dense(classes):
    random = np.random.default_rng(0)
    X = sparse.csr_matrix(random.normal(size=(60, 40)) * (random.random((60, 40)) < 0.3))
    assert_same(make_pipeline(TableEncoder(), Perceptron(**BRIEF)).fit(X, random.integers(classes, size=60)), X)


def test_sparsified_weights():
    _, scores = run_onnx(to_onnx(Perceptron(shuffle=False).fit(BOOK_X, BOOK_Y).sparsify()), BOOK_X)
    assert scores.tolist() == [3, 4, -1]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (DualPerceptron(kernel="rbf"), "the rbf kernel"),
        (DualPerceptron(kernel="poly"), "the poly kernel"),
        (DualPerceptron(kernel="precomputed"), "the precomputed kernel"),
        (DualPerceptron(kernel=lambda A, B: A @ B.T), "a callable kernel"),
        (DualPerceptron(keep="vote"), "keeps the vote"),
        (LogisticRegression(), "not LogisticRegression"),
        (make_pipeline(StandardScaler(), Perceptron()), "a TableEncoder, then a Perceptron"),
    ],
)
def test_other_models_are_refused_by_name(model, message):
    with pytest.raises(InputError, match=message):
        to_onnx(model.fit(np.eye(3), BOOK_Y))


def test_free_text_is_refused_by_its_column():
    frame = pd.DataFrame({"review": ["good tea", "weak tea"] * 3})
    with pytest.raises(InputError, match='free text in the column "review"'):
        to_onnx(make_pipeline(TableEncoder(text=["review"]), Perceptron()).fit(frame, [0, 1] * 3))


@pytest.mark.parametrize(
    ("labels", "message"),
    [(np.array(["2020-01-01", "2020-01-01", "2021-01-01"], "M8[D]"), "the type date"), (["a", "a", "\udce9"], "UTF-8")],
)
def test_labels_that_onnx_cannot_hold_are_refused(labels, message):
    model = Perceptron().fit(BOOK_X, labels)
    with pytest.raises(InputError, match=message):
        to_onnx(model)


def test_a_model_past_protobufs_limit_is_refused_before_it_is_spread_out():
    model = Perceptron().fit(BOOK_X, BOOK_Y)
    model.coef_, model.n_features_in_ = sparse.csr_matrix((1, 2**28)), 2**28
    with pytest.raises(InputError, match="too large for ONNX"):
        to_onnx(model)


def test_an_unfitted_model_is_refused():
    with pytest.raises(NotFittedError):
        to_onnx(Perceptron())


@pytest.mark.slow
def test_without_the_extra_the_message_names_it():
    script = (
        "import sys; sys.modules['onnx'] = None; import rosenblatt as r; "
        "r.to_onnx(r.Perceptron().fit([[0.0], [1.0]], [0, 1]))"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "InputError: Exporting to ONNX needs the extra onnx" in error
    assert 'pip install ".[onnx]"' in error
