"""`Model`: one record gets what its row of a file gets, and a model is the same by every way of passing it."""

import copy
import io
import pickle
import pickletools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import get_scorer, roc_auc_score

import rosenblatt
from rosenblatt import InputError, Model, Notice, Perceptron

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")


def customers(rows=400, seed=0):
    random = np.random.default_rng(seed)
    joined = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(700, size=rows), "D")
    frame = pd.DataFrame(
        {
            "Months Paid": np.where(random.random(rows) < 0.1, np.nan, random.integers(1, 60, rows)),
            "spent": random.lognormal(3, 2, rows).round(2),
            "plan": random.choice(np.array(["basic", "Family", None]), rows),
            "member": random.random(rows) < 0.5,
            "joined": joined.astype(str),
            "note": [" ".join(random.choice(["late", "bill", "kind", "fast", "很好", "slow"], 6)) for _ in range(rows)],
        }
    )
    risk = (frame["Months Paid"].fillna(30) < 20) * 2 + (frame.plan == "basic") + random.normal(size=rows)
    return frame.assign(y=np.select([risk > 2, risk > 1], ["left", "paused"], "stayed"))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "left.npz"
    rosenblatt.train(customers(), positive="left", ignore="note,joined", output=path)
    return path


@pytest.mark.parametrize("options", [{}, {"positive": "left", "knots": 4}, {"kernel": "rbf"}], ids=str)
def test_a_record_gets_what_its_row_of_a_file_gets(options, tmp_path):
    rosenblatt.train(customers(), output=tmp_path / "model", **options)
    model, new = Model.load(tmp_path / "model"), customers(40, seed=1).drop(columns="y")
    new.loc[:3, "plan"], new.loc[2:5, "note"] = ["FAMILY ", "gold", "?", "basic."], ["", "zzz", "SLOW!", None]
    new.to_csv(tmp_path / "new.csv", index=False)
    table = rosenblatt.predict(model, tmp_path / "new.csv", probabilities=True)
    as_typed = new.to_dict("records")
    as_text = pd.read_csv(tmp_path / "new.csv", dtype=str, keep_default_na=False).to_dict("records")
    without_gaps = [{key: value for key, value in record.items() if not pd.isna(value)} for record in as_typed]
    respelled = [{key.lower().replace(" ", "_"): value for key, value in record.items()} for record in as_typed]
    for records in as_typed, as_text, without_gaps, respelled, [row for _, row in new.iterrows()]:
        assert list(map(model.predict_one, records)) == table.prediction.tolist()
        found = pd.DataFrame(map(model.predict_proba_one, records)).add_prefix("probability_")
        assert_allclose(found, table[found.columns], atol=1e-9)


def test_rounding_decides_a_record_as_it_does_a_row(tmp_path):
    random = np.random.default_rng(0)
    X = random.integers(-1, 2, size=(600, 40)).astype(float)
    estimator = Perceptron(eta0=0.1, keep="last", max_iter=3, tol=None).fit(X[:30], random.integers(2, size=30))
    assert (np.abs(estimator.decision_function(X)) < 1e-12).sum() > 10
    rosenblatt.save(estimator, tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert [model.predict_one(dict(enumerate(row))) for row in X] == estimator.predict(X).tolist()
    with pytest.raises(InputError, match='lacks "x2"'):
        model.predict_one({"x1": 1})


def test_a_sparse_record_goes_by_its_index(write, tmp_path):
    rosenblatt.train(write("1 1:3 2:3\n1 1:4 2:3\n-1 1:1 2:1\n"), textbook=True, output=tmp_path / "model")
    model = Model.load(tmp_path / "model")  # x1 + x2 − 3
    records = [{1: 2, 2: 1}, {"2": 2.5}, {"x2": 4, 9: -50}, {}]
    assert list(map(model.predict_one, records)) == [1, -1, 1, -1]


def test_a_model_that_has_seen_nothing(tmp_path):
    Model().save(tmp_path / "empty")
    for model in Model(), Model.load(tmp_path / "empty"), pickle.loads(pickle.dumps(Model())):
        assert (model.predict_one({"a": 1}), model.predict_proba_one({"a": 1})) == (None, {})
        with pytest.raises(InputError, match="no rows"):
            rosenblatt.show(model)


def test_a_doubtful_record_is_refused_or_noticed(path):
    model = Model.load(path)
    for record in [1, 2], "basic", {"spent": float("inf")}:
        with pytest.raises(InputError):
            model.predict_one(record)
    with pytest.warns(Notice, match="none of the model's columns"):
        model.predict_one({"wholly": 1, "other": 2})
    with pytest.warns(Notice, match='"plenty" in the column "spent"'):
        model.predict_one({"spent": "plenty"})


def test_a_pickle_names_no_private_class_and_holds_no_record(path):
    model, record = Model.load(path), {"plan": "a secret plan", "spent": 3}
    expected = model.predict_proba_one(record)
    content = pickle.dumps(model)
    texts = {each for _, each, _ in pickletools.genops(io.BytesIO(content)) if isinstance(each, str)}
    assert {each for each in texts if each.startswith("rosenblatt")} == {"rosenblatt"}
    assert b"secret" not in content
    assert pickle.loads(content).predict_proba_one(record) == copy.deepcopy(model).predict_proba_one(record) == expected


def test_every_function_takes_a_model_a_path_or_a_pipeline(path, tmp_path):
    rows, forms = customers(50, seed=2), [Model.load(path), str(path), path, rosenblatt.load(path)]
    for model in forms:
        pd.testing.assert_frame_equal(rosenblatt.predict(model, rows), rosenblatt.predict(path, rows), check_exact=True)
        assert rosenblatt.show(model).to_dict() == rosenblatt.show(path).to_dict()
        assert rosenblatt.evaluate(model, rows).to_dict() == rosenblatt.evaluate(path, rows).to_dict()
        assert rosenblatt.to_onnx(model).graph.input == rosenblatt.to_onnx(path).graph.input
        rosenblatt.save(model, tmp_path / "again")
        assert rosenblatt.show(tmp_path / "again").to_dict() == rosenblatt.show(path).to_dict()
    assert_allclose(rosenblatt.explain(path, rows).sum(axis=1), rosenblatt.predict(path, rows).score)
    assert_allclose(rosenblatt.explain(forms[-1], rows).sum(axis=1), forms[-1].decision_function(rows))


def test_scikit_learn_scores_a_positive_class_that_sorts_first(path):
    rows = customers(seed=3)
    y, by_command = rows.y.where(rows.y == "left", "not left"), rosenblatt.predict(path, rows)
    expected = roc_auc_score(y == "left", by_command.score)
    assert expected > 0.8
    assert get_scorer("roc_auc")(rosenblatt.load(path), rows, y) == pytest.approx(expected)
    assert get_scorer("roc_auc")(rosenblatt.train(customers(), positive="left").model, rows, y) > 0.8


@pytest.mark.parametrize("options", [{"transform_output": "pandas"}, {"assume_finite": True}], ids=str)
def test_no_setting_of_another_library_changes_a_result(options):
    def results():
        model = rosenblatt.train(customers(120)).model
        table = rosenblatt.predict(model, customers(20, seed=1), probabilities=True, explain=2)
        return table.to_csv(), repr(rosenblatt.evaluate(model, customers(50, seed=1))), repr(rosenblatt.show(model))

    expected = results()
    with sklearn.config_context(**options), pd.option_context("display.precision", 1), np.printoptions(precision=1):
        assert results() == expected


def test_a_sparse_matrix_of_another_width_is_refused():
    estimator = Perceptron().fit(np.eye(3), [0, 1, 1])
    with pytest.raises(InputError, match="the model takes 3"):
        rosenblatt.explain(estimator, sparse.eye(4).tocsr())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("Model.load(path).predict_proba_one({'plan': 'basic'})", ["sklearn", "numba"]),
        (
            "main(['predict', path, data, '--explain', '2']), main(['evaluate', path, data]), main(['show', path])",
            ["sklearn"],
        ),
    ],
    ids=["one record", "commands"],
)
def test_slow_libraries_are_not_imported(path, tmp_path, code, absent):
    customers(20).to_csv(tmp_path / "rows.csv", index=False)
    script = "\n".join(
        [
            "import sys; from rosenblatt import Model; from rosenblatt.cli.app import main; path, data = sys.argv[1:]",
            code,
            f"assert not (found := set({absent}) & set(sys.modules)), found",
        ]
    )
    done = subprocess.run([sys.executable, "-c", script, path, tmp_path / "rows.csv"], capture_output=True, text=True)
    assert (done.returncode, "Error" in done.stderr) == (0, False), done.stderr
