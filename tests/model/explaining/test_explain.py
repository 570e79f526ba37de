import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rosenblatt import DualPerceptron, InputError, Perceptron, TableEncoder, show
from rosenblatt.model.explaining import contributions, terms
from rosenblatt.model.explaining.contributions import explain
from rosenblatt.model.explaining.effects import Tendency, tendencies
from rosenblatt.model.explaining.reasons import strongest_reasons
from rosenblatt.model.explaining.shuffling import shuffled_importance
from rosenblatt.model.model import as_model

pytestmark = pytest.mark.filterwarnings("ignore:Left out")


def reasons(model, X, count, towards=None):
    return [list(map(str, row)) for row in strongest_reasons(as_model(model), X, count, towards)]


def customers(classes=2, rows=240, **arguments):
    random = np.random.default_rng(0)
    mood = random.integers(classes, size=rows)
    X = pd.DataFrame(
        {
            "id": np.arange(1, rows + 1),
            "age": np.where(random.random(rows) < 0.1, np.nan, random.normal(40 + 5 * mood, 8).round()),
            "plan": np.where(random.random(rows) < 0.1 + 0.3 * mood, "gold", "basic"),
            "member": random.integers(2, size=rows),
            "note": [f"the call {row} was really {['awful', 'great', 'odd'][m]} today" for row, m in enumerate(mood)],
        },
        index=np.arange(rows) + 1000,
    )
    model = make_pipeline(
        TableEncoder(text=["note"], **arguments), Perceptron(max_iter=5, keep="average", random_state=0)
    )
    return model.fit(X, mood), X


def by_hand():
    """score = 2 * (size − 2) + 7 * [colour is blue] + 10 * [colour is red] − 9"""
    X = pd.DataFrame({"size": [1.0, 3.0, 1.0, 3.0], "colour": ["blue", "blue", "red", "red"]})
    model = make_pipeline(TableEncoder(), Perceptron()).fit(X, ["no", "yes", "no", "yes"])
    model[1].coef_, model[1].intercept_ = np.array([[2.0, 7.0, 10.0]]), np.array([-9.0])
    return model, X


@pytest.mark.parametrize("classes", [2, 3])
def test_each_row_sums_to_its_score(classes):
    model, X = customers(classes, knots=3, mark_gaps=True)
    frame, scores = explain(model, X[X.columns[::-1]]), model.decision_function(X)
    assert list(frame.columns) == [*X.columns, "base"]
    assert frame.index.equals(X.index)
    np.testing.assert_allclose(frame.sum(axis=1), scores if classes == 2 else scores.max(axis=1), atol=1e-9)
    pd.testing.assert_frame_equal(explain(model, X[5:6]), frame[5:6])


def orders(classes):
    """Late delivery decides, and so do a Saturday and the two colours together."""
    random = np.random.default_rng(0)
    placed = pd.Timestamp("2023-01-02") + pd.to_timedelta(random.integers(364, size=900), "D")
    X = pd.DataFrame({"placed": placed, "sent": placed + pd.to_timedelta(random.integers(1, 20, size=900), "D")})
    X["amount"] = random.lognormal(3, 2, 900)
    X["lid"], X["box"] = random.choice(["red", "tan"], (2, 900))
    X["note"] = random.choice(["a fine order", "the usual order", "a gift"], 900)
    points = 1 * ((X.sent - X.placed).dt.days > 12) + (X.placed.dt.day_of_week == 5) + (X.lid == X.box)
    encoder = TableEncoder(dates=True, tails=True, pairs="lid*box,amount*lid", text=["note"], mark_unknown=True)
    model = make_pipeline(encoder, Perceptron(max_iter=30, keep="average", margin="auto", multiclass="joint"))
    return model.fit(X, points.clip(0, classes - 1)), X


@pytest.mark.parametrize("classes", [2, 3])
def test_dates_tails_and_pairs_are_terms_that_average_zero(classes):
    model, X = orders(classes)
    frame, scores = explain(model, X), model.decision_function(X)
    assert list(frame.columns) == [*X.columns, "days from placed to sent", "lid × box", "amount × lid", "base"]
    np.testing.assert_allclose(frame.sum(axis=1), scores if classes == 2 else scores.max(axis=1), atol=1e-9)
    if classes == 2:
        terms = frame[["placed", "amount", "days from placed to sent", "lid × box"]]
        assert (terms.mean().abs() < 0.1 * terms.std()).all()
        found = as_model(model).importance([model[0].transform(X)])
        assert found == pytest.approx(frame.drop(columns="base").std(ddof=0).to_dict())


def test_the_reasons_and_tendencies_of_dates_and_pairs():
    model, X = orders(2)
    rows = X[:3].assign(placed=["2023-03-04", "2023-03-06", "2023-03-06"], lid="red", box=["tan", "red", "tan"])
    rows["sent"] = ["2023-03-05", "2023-03-07", "2023-03-25"]
    expected = [["placed=2023-03-04"], ["lid × box=red × red"], ["days from placed to sent=19"]]
    assert reasons(model, rows, 1, towards=[1, 1, 1]) == expected
    placed, pair = tendencies(as_model(model), [0, 7], "ny")
    assert placed.by_class[0][0][0] == "weekday=Saturday"
    assert placed.by_class[0][1] == "y"
    assert {own: set(names) for names, own in pair.by_class} == {
        "y": {"red × red", "tan × tan"},
        "n": {"red × tan", "tan × red"},
    }
    assert {"days from placed to sent", "lid × box", "amount"} <= set(re.split(r"\s\s+|\n", repr(show(model))))
    assert "amount" in show(model).to_dict()["curves"]


def test_a_text_with_no_known_word_says_so():
    texts = ["a good film", "a bad film", "a good book", "a bad book"]
    model = make_pipeline(TableEncoder(mark_unknown=True), Perceptron()).fit(texts, [1, 0, 1, 0])
    model[1].coef_[0, -1] = 50
    assert reasons(model, ["zzz", "good"], 2) == [["x1=(no known word)"], ["good"]]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_shuffling_finds_the_columns_that_a_kernel_needs(form):
    X = np.random.default_rng(0).normal(size=(900, 3))
    y = (X[:, 0] * X[:, 2] > 0).astype(int)
    model = as_model(DualPerceptron(kernel="rbf", max_iter=5, keep="average").fit(form(X[:600]), y[:600]))
    found = shuffled_importance(model, form(X[600:]), y[600:])
    assert min(found["x1"], found["x3"]) > 0.5 > 0.1 > found["x2"] >= 0
    shown = show(model.with_attributes(importance_=found, importance_basis_="shuffling"))
    assert shown.to_dict()["importance"] == found
    assert "shuffled" in repr(shown)


def test_a_category_is_measured_from_the_others_in_its_column():
    model, X = by_hand()
    expected = [[-2, -1.5, -0.5], [2, -1.5, -0.5], [-2, 1.5, -0.5], [2, 1.5, -0.5]]
    np.testing.assert_allclose(explain(model, X), expected)
    assert reasons(model, X, 3) == [["size=1", "colour=blue"], ["size=3"], ["size=1"], ["size=3", "colour=red"]]
    assert reasons(model, X, 1, towards=[0, 0, 1, 1]) == [["size=1"], ["colour=blue"], ["colour=red"], ["size=3"]]
    assert as_model(model).importance([model[0].transform(X)]) == {
        "size": pytest.approx(2),
        "colour": pytest.approx(1.5),
    }


@pytest.mark.parametrize("arguments", [{}, {"tfidf": True, "char_ngrams": (2, 4)}])
def test_the_reason_in_a_text_is_its_telling_word(arguments, monkeypatch):
    model, X = customers(**arguments)
    monkeypatch.setattr(terms, "BLOCK_NUMBERS", 20_000)  # Several blocks of rows.
    words = [next(reason for reason in found if ":" in reason) for found in reasons(model, X, 4)]
    assert words == [f"note:{note.split()[-2]}" for note in X["note"]]


def test_a_list_of_texts_gives_bare_words():
    texts = ["a good film", "a bad film", "a good book", "a bad book"]
    model = make_pipeline(TableEncoder(), Perceptron()).fit(texts, [1, 0, 1, 0])
    assert reasons(model, texts, 1) == [["good"], ["bad"], ["good"], ["bad"]]
    np.testing.assert_allclose(explain(model, pd.Series(texts)).sum(axis=1), model.decision_function(texts))


def test_punctuation_is_the_last_reason_and_no_tendency():
    texts = ["good.", "bad,"] * 4
    model = make_pipeline(TableEncoder(text=["x1"]), Perceptron()).fit(texts, [1, 0] * 4)
    weights = {"good": 1.0, "bad": -1.0, ".": 5.0, ",": -5.0}
    model[1].coef_ = np.array([[weights.get(value, 0.0) for value in model[0].plans_[0].values]])
    model[1].intercept_ = np.zeros(1)
    assert reasons(model, texts[:2], 2) == [["good", "."], ["bad", ","]]
    assert {own: words for words, own in tendencies(as_model(model), [0], "ny")[0].by_class} == {
        "y": ['"good"'],
        "n": ['"bad"'],
    }


def test_a_value_that_nearly_every_row_has_adds_little():
    X = pd.DataFrame({"country": ["home"] * 9 + ["abroad"]})
    model = make_pipeline(TableEncoder(), Perceptron()).fit(X, [0] * 9 + [1])
    model[1].coef_ = np.array([[5.0, -5.0]])
    assert explain(model, X)["country"].tolist() == pytest.approx([-1] * 9 + [9])


@pytest.mark.parametrize("classes", [2, 3])
def test_importance_is_the_deviation_of_a_columns_term_however_the_rows_are_cut(classes):
    model, X = customers(classes, knots=3, mark_gaps=True)
    features, names = sparse.csr_matrix(model[0].transform(X)), model[0].get_feature_names_out()
    coef = model[1].coef_ - (classes > 2) * model[1].coef_.mean(axis=0)
    expected = {}
    for column in X:
        own = np.flatnonzero([name.startswith(column) for name in names])
        expected[column] = np.sqrt((features[:, own] @ coef[:, own].T).var(axis=0).mean())
    for blocks in [features], [features[:7].toarray(), features[7:]]:
        found = as_model(model).importance(iter(blocks))
        assert found == pytest.approx(expected)
        assert list(found.values()) == sorted(found.values(), reverse=True)


def test_sparse_rows_give_a_sparse_frame_when_they_are_many(monkeypatch):
    X = sparse.csr_matrix([[4.0, 0, 0, 0], [0, 0, 0, 8.0]])
    model = make_pipeline(TableEncoder(), Perceptron(shuffle=False)).fit(X, [1, 0])
    small = explain(model, X)
    np.testing.assert_allclose(small.sum(axis=1), model.decision_function(X))
    monkeypatch.setattr(contributions, "MAX_DENSE_CELLS", 4)
    pd.testing.assert_frame_equal(explain(model, X).sparse.to_dense(), small[["x1", "x4", "base"]])
    assert reasons(model, X, 2) == [["x1=4"], ["x4=8"]]


def test_a_column_called_base_keeps_its_own_term():
    X = pd.DataFrame({"base": [3, 4, 1], "height": [3, 3, 1]})
    model = DualPerceptron(shuffle=False).fit(X, [1, 1, -1])
    assert explain(model, X).iloc[1].to_dict() == {"base (column)": 4, "height": 3, "base": -3}


@pytest.mark.parametrize(
    ("model", "cause"), [(DualPerceptron(kernel="rbf"), "has a kernel"), (DualPerceptron(keep="vote"), "vote")]
)
def test_a_model_that_is_no_sum_over_columns_is_refused(model, cause):
    with pytest.raises(InputError, match=cause):
        explain(model.fit([[0], [1]], [0, 1]), [[0]])


def test_a_tendency_that_is_too_long_names_fewer_values_and_cuts_none():
    tendency = Tendency([(["married", "widowed"], "rich"), (["single"], "poor")])
    texts = ["married, widowed → rich; single → poor", "married → rich; single → poor", "married → rich", ""]
    assert [tendency.text(room) for room in (40, 30, 20, 5)] == texts


def test_behind_a_scaler_the_terms_are_those_of_its_features():
    X = pd.DataFrame({"a": [1.0, 3.0], "b": [10.0, 0.0]}, index=["p", "q"])
    model = make_pipeline(StandardScaler(), Perceptron()).fit(X, [0, 1])
    model[1].coef_, model[1].intercept_ = np.array([[2.0, 3.0]]), np.array([5.0])
    assert explain(model, X).to_dict("index") == {"p": {"a": -2, "b": 3, "base": 5}, "q": {"a": 2, "b": -3, "base": 5}}
