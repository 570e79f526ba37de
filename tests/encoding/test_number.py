import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from rosenblatt import InputError, Notice, Perceptron, TableEncoder, load, save
from rosenblatt.encoding.histogram import Histogram

pytestmark = pytest.mark.filterwarnings("error::rosenblatt.Notice")


def perceptron():
    return Perceptron(keep="average", margin="auto", max_iter=10, shuffle=True, random_state=0)


def test_a_gap_is_marked_only_in_columns_that_had_one():
    X = pd.DataFrame({"a": [1, None, 3], "b": [5.5, 7.5, 5.5]})
    encoder = TableEncoder(mark_gaps=True).fit(X)
    assert encoder.get_feature_names_out().tolist() == ["a", "a=(missing)", "b"]
    assert encoder.transform(X)[:, :2].tolist() == [[-1, 0], [0, 1], [1, 0]]
    assert "a (1 marked gap)" in encoder.describe()[0]
    assert not encoder.is_affine()
    assert TableEncoder(mark_gaps=True).fit(X[["b"]]).is_affine()


def test_ramps_are_centred_and_share_one_unit_of_variance():
    X = pd.DataFrame({"a": [0.0, 2, 10, 11, 20], "flag": [0, 1, 1, 0, 1]})
    encoder = TableEncoder(knots=1).fit(X)
    assert encoder.get_feature_names_out().tolist() == ["a[0 to 10]", "a[10 to 20]", "flag"]
    ramps = np.array([[0, 0], [0.2, 0], [1, 0], [1, 0.1], [1, 1]])
    np.testing.assert_allclose(encoder.transform(X)[:, :2], (ramps - ramps.mean(0)) / np.sqrt(ramps.var(0).sum()))
    assert encoder.describe()[0] == "Numbers, as curves: a (1 knot)"
    assert not encoder.is_affine()


def test_a_column_of_mostly_zeros_spends_its_knots_on_the_rest():
    values = np.concatenate([np.zeros(920), np.arange(80) * 1.5 + 100])
    assert sum(100 < knot < 218 for knot in TableEncoder(knots=8).fit(values[:, None]).plans_[0].knots) >= 3


@pytest.mark.parametrize("knots", [0, 6])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_curve_is_the_score_and_outlasts_saving(knots, tmp_path):
    X = pd.DataFrame({"a": [np.nan, *np.random.default_rng(0).uniform(-3, 3, 400)]})
    y = X["a"].abs() > 1.5
    model = make_pipeline(TableEncoder(knots=knots, mark_gaps=True), perceptron()).fit(X, y)
    assert (model.score(X, y) > 0.95) == bool(knots)
    values, effects = model[0].plans_[0].curve(model[1].coef_[0])
    expected = np.interp(X["a"][1:], values, effects) + model[1].intercept_
    save(model, tmp_path / "model.npz")
    for each in (model, load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(each.decision_function(X[1:]), expected, atol=1e-9)


@pytest.mark.parametrize("draw", ["normal", "lognormal"])
def test_sorted_blocks_find_the_knots_of_one_fit(draw):
    values = np.sort(getattr(np.random.default_rng(0), draw)(3, 2, 30_000))
    values[0] = -1e30
    encoder = TableEncoder(knots=9)
    for block in np.split(values[:, None], 30):
        encoder = pickle.loads(pickle.dumps(encoder.partial_fit(block)))
    knots = encoder.plans_[0].knots
    assert knots == TableEncoder(knots=9).fit(values[:, None]).plans_[0].knots
    np.testing.assert_allclose(np.searchsorted(values, knots) / len(values), np.linspace(0, 1, 11), atol=0.005)


def test_a_histogram_keeps_to_its_room():
    histogram = Histogram.of(np.arange(-5000.0, 5000), np.ones(10_000, int), 64)
    assert 32 <= len(histogram.values) <= 64
    assert histogram.counts.sum() == 10_000


@pytest.mark.parametrize("knots", [-1, 2.5, "3", True, 256])
def test_knots_must_be_a_count(knots):
    with pytest.raises(InputError, match="`knots` must be a whole number from 0 to 255"):
        TableEncoder(knots=knots).fit([[1.5]])


def people(seed, rows):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "height": random.normal(170, 9, rows),
            "celsius": random.uniform(-5, 30, rows),
            "income": random.lognormal(10.5, 0.7, rows),
            "gain": random.lognormal(8, 2, rows) * (random.random(rows) < 0.08),
        }
    )


@pytest.mark.parametrize(
    ("column", "factor", "shift", "rows"),
    [
        ("height", 0.01, 0, 1),
        ("height", 1 / 2.54, 0, 50),
        ("celsius", 1.8, 32, 50),
        ("income", 1e-3, 0, 3),
        ("income", 100, 0, 50),
        ("gain", 1000, 0, 500),
    ],
)
def test_a_change_of_unit_is_noticed(column, factor, shift, rows):
    later = people(1, rows)
    later[column] = later[column] * factor + shift
    with pytest.warns(Notice, match=f'in the column "{column}" lies far outside the range of training') as notices:
        TableEncoder().fit(people(0, 500)).transform(later)
    assert len(notices) == 1


def test_heavy_tails_are_not(recwarn):
    earlier, later = people(0, 300), people(1, 5000)
    assert later["gain"].max() > 3 * earlier["gain"].max()
    TableEncoder().fit(earlier).transform(later)
    assert not recwarn


def test_numbers_may_come_with_a_unit():
    encoder = TableEncoder(scale=False).fit(pd.DataFrame({"price": [90.5, 120]}))
    with pytest.warns(Notice, match='"price" is read as numbers, without its unit "kr"'):
        assert encoder.transform(pd.DataFrame({"price": ["100.50 kr", "95 kr"]})).tolist() == [[100.5], [95]]


def test_knots_cannot_be_asked_for_after_the_rows_have_gone_by():
    encoder = TableEncoder().partial_fit([[1.5], [2.5]]).set_params(knots=4).partial_fit([[7.5]])
    with pytest.raises(InputError, match="`knots` was off"):
        encoder.describe()


@pytest.mark.parametrize("distinct", [500, 10**7])
@pytest.mark.parametrize("blocks", [1, 9])
def test_the_smallest_numbers_are_counted_exactly(distinct, blocks, monkeypatch):
    monkeypatch.setattr("rosenblatt.encoding.table_statistics.MAX_CATEGORIES", 100)
    numbers, encoder = np.random.default_rng(0).integers(distinct, size=45_000) / 4, TableEncoder()
    for block in np.split(numbers[:, None], blocks):
        encoder.partial_fit(block)
    found, (values, counts) = encoder._statistics.columns["x1"].numbers, np.unique(numbers, return_counts=True)
    assert (found.values.tolist(), found.counts.tolist()) == (values[:100].tolist(), counts[:100].tolist())


@pytest.mark.parametrize("size", [1, 1e3, 1e6])
@pytest.mark.parametrize("constant", [0.3, 0])
def test_a_column_that_is_constant_but_for_rounding_gives_zeros(size, constant):
    x = np.random.default_rng(0).normal(0, size, (500, 1))
    column = (x + 0.3) - x - (0.3 - constant)
    assert np.ptp(column) > 0
    assert not TableEncoder(knots=3, tails=True).fit_transform(column).any()


@pytest.mark.parametrize(
    "numbers",
    [
        1e9 + np.random.default_rng(0).normal(size=40),
        1e-14 * np.random.default_rng(0).normal(size=40),
        np.tile([51.500001, 51.500002, 51.500004], 20),
        np.tile([1e-12, 2e-12], 20),
        np.tile([1e15, 1e15 + 1], 20),
    ],
    ids=["offset", "tiny", "typed", "tiny and typed", "whole"],
)
def test_small_true_differences_are_scaled(numbers):
    assert TableEncoder().fit_transform(numbers[:, None]).std() == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize("name", ["year", "built"])
def test_years_are_no_row_counter(name):
    frame = pd.DataFrame({name: np.arange(1950, 2020), "x": np.arange(70) % 3})
    assert TableEncoder().fit(frame).get_feature_names_out().tolist() == [name, "x"]


def test_a_long_tail_is_squashed_in_any_blocks_and_a_short_one_is_not():
    random = np.random.default_rng(0)
    X = np.column_stack([random.lognormal(3, 2, 2000), random.standard_cauchy(2000), random.normal(size=2000)])
    plain, whole, blocks = TableEncoder().fit_transform(X), TableEncoder(tails=True).fit(X), TableEncoder(tails=True)
    for part in np.split(X, 8):
        blocks.partial_fit(part)
    features = whole.transform(X)
    np.testing.assert_allclose(blocks.transform(X), features, atol=1e-12)
    np.testing.assert_array_equal(features[:, 2], plain[:, 2])
    for at in (0, 1):
        distances = X[:, at] - np.sort(X[:, at])[999]
        expected = np.sign(distances) * np.log1p(np.abs(distances) / (4 * np.sort(np.abs(distances))[1000]))
        np.testing.assert_allclose(features[:, at], (expected - expected.mean()) / expected.std(), atol=1e-9)
    assert not whole.is_affine()


@pytest.mark.parametrize("knots", [0, 4])
def test_the_curve_of_a_long_tail_follows_its_features(knots):
    X = np.random.default_rng(0).lognormal(3, 2, (2000, 1))
    encoder = TableEncoder(tails=True, knots=knots).fit(X)
    weights = np.arange(1.0, knots + 2)
    values, scores = encoder.plans_[0].curve(weights)
    np.testing.assert_allclose(np.interp(X[:, 0], values, scores), encoder.transform(X) @ weights, atol=0.1)


def test_a_log_tail_is_nearly_the_logarithm_wherever_it_starts():
    logs = np.random.default_rng(0).normal(3.5, 1.4, 2000)
    X = np.column_stack([np.exp(logs), 1e6 + np.exp(logs), 1e6 - np.exp(logs)])
    features = TableEncoder(tails="log").fit_transform(X)
    assert (np.abs(np.corrcoef(logs, features.T)[0, 1:]) > [0.98, 0.98, 0.9]).all()
