import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_get_feature_names_out_error,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from rosenblatt import InputError, Notice, TableEncoder, read
from rosenblatt.encoding import statistics
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("error")
quiet = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")


def dense(features):
    return features.toarray() if sparse.issparse(features) else features


def names(columns, **arguments):
    return TableEncoder(**arguments).fit(pd.DataFrame(columns)).get_feature_names_out().tolist()


def mixed(rows=60):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.1, np.nan, random.normal(50, 9, rows)),
            "rooms": [*random.choice(["1", "2"], rows - 20), *["3+", "many"] * 10],
            "town": [*random.choice(["Bern", "Rome", None], rows - 1), "Oslo"],
            "note": [" ".join(random.choice(list("abcdefgh"), 6)) for _ in range(rows)],
        }
    )


@parametrize_with_checks([TableEncoder()])
@pytest.mark.filterwarnings("ignore")
def test_the_conventions_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("check", [check_get_feature_names_out_error, check_transformer_get_feature_names_out_pandas])
def test_feature_names_follow_scikit_learn(check):
    check("TableEncoder", TableEncoder())


def test_wide_features_come_as_a_frame_when_asked_for():
    X = pd.DataFrame({"c": [f"v{row // 2:02}" for row in range(200)]}, index=range(200, 0, -1))
    features = TableEncoder().set_output(transform="pandas").fit_transform(X)
    pd.testing.assert_frame_equal(features, pd.get_dummies(X, prefix_sep="=", dtype=float), check_column_type=False)
    assert TableEncoder().fit([[1.5, "a"]]).get_feature_names_out(["n", "c"]).tolist() == ["n", "c=a"]


def test_numbers_are_standardised():
    X = np.random.default_rng(0).normal(1e6, 3, (50, 20))
    features = TableEncoder().fit_transform(X)
    assert features.flags.c_contiguous
    np.testing.assert_allclose(features, StandardScaler().fit_transform(X), atol=1e-8)


def test_gaps_flags_constants_and_extremes():
    X = pd.DataFrame({"a": [1, None, 3], "flag": [0, 1, 1], "same": [0.1] * 3, "huge": [-1e308, np.nan, 1e308]})
    assert TableEncoder().fit_transform(X).tolist() == [[-1, 0, 0, -1], [0, 1, 0, 0], [1, 1, 0, 1]]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=15))
def test_unscaled_numbers_pass_bit_for_bit(values):
    for column in (values, [repr(value) for value in values]):
        features = TableEncoder(scale=False).fit_transform(pd.DataFrame({"a": column}))
        assert features.tobytes() == np.array(values).tobytes()


def test_units_undo_the_scaling():
    X = pd.DataFrame({"town": ["a", "b", "a"], "size": [10.0, 20, 60]})
    encoder = TableEncoder().fit(X)
    offset, scale = encoder.units()
    np.testing.assert_allclose(encoder.transform(X) * scale + offset, [[1, 0, 10], [0, 1, 20], [1, 0, 60]])


def test_sparse_data_stays_sparse():
    X = sparse.csr_matrix([[0, 1, -4, 0], [0, 0, 2, 0.5]])
    features = TableEncoder().fit_transform(X)
    assert (features.format, features.toarray().tolist()) == ("csr", [[0, 1, -1, 0], [0, 0, 0.5, 1]])
    assert X[0, 2] == -4
    assert TableEncoder(scale=False).fit_transform(X).data.tolist() == [1, -4, 2, 0.5]
    with pytest.raises(InputError, match=r"NaN, first at X\[1, 0\]"):
        TableEncoder().fit(sparse.csr_matrix([[1], [np.nan]]))


def test_rare_and_unseen_categories_share_a_feature():
    common = [f"v{number:02}" for number in range(25)]
    encoder = TableEncoder().fit(pd.DataFrame({"c": [*common, *common, "once", None]}))
    features = encoder.transform(pd.DataFrame({"c": ["v03", "once", "new", "?"]}))
    assert encoder.get_feature_names_out()[features.argmax(1)].tolist() == ["c=v03", *["c=(other)"] * 2, "c=(missing)"]


def test_an_unseen_category_otherwise_sets_nothing():
    encoder = TableEncoder().fit(pd.DataFrame({"c": ["a", "b"]}))
    with pytest.warns(Notice, match='Row 2: training never saw "z"'):
        assert encoder.transform(pd.DataFrame({"c": ["b", "z"]})).tolist() == [[0, 1], [0, 0]]


def test_spellings_are_one_category_unless_kept_apart(write):
    with pytest.warns(Notice, match="read as one category"):
        assert names({"c": ["Male", "male ", "Male", "f"]}) == ["c=f", "c=Male"]
    assert names({"c": ["Male", "male"]}, keep_case=True) == ["c=Male", "c=male"]
    X, _ = read(write("c,n,y\nA,1,x\na,2,z\n"), keep_case=True)
    assert TableEncoder().fit(X).get_feature_names_out().tolist() == ["c=A", "c=a", "n"]


def test_accents_typed_either_way_are_one_spelling():
    assert names({"c": ["Zu\u0308rich", "Zu\u0308rich", "Z\xfcrich", "Bern"]}) == ["c=Bern", "c=Z\xfcrich"]


def test_a_time_in_the_range_of_a_spreadsheets_days_is_a_measurement():
    assert names({"lap time": [45294, 45299, 38000]}) == ["lap time"]


def test_text_becomes_words_and_pairs():
    assert set(names({"t": ["Not good", "好吃!"]}, text="t")) == {
        f"t:{gram}" for gram in ["not", "good", "not good", "好", "吃", "!", "好 吃", "吃 !"]
    }
    assert "note:a b" in names(mixed())


def test_a_stray_word_is_a_gap_and_its_line_is_named(write):
    X = read_dataset([write("a,y\n1,x\n\n3,z\nabout 2,x\n")], ReadOptions()).X
    with pytest.warns(Notice, match=r'data\.csv, line 5: "about 2" in the column "a" is not a number'):
        assert TableEncoder(scale=False).fit_transform(X).tolist() == [[1], [3], [2]]


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("n", np.arange(100)),
        ("n", np.random.default_rng(0).permutation(100) + 1),
        ("customer_id", np.arange(100) * 37 + 5000),
        ("n", [f"K{row}" for row in range(100)]),
        ("n", pd.date_range("2024-01-01", periods=100)),
        ("n", ["31/01/2024", "1.2.24 10:30", "Jan 5, 2024", "5 March 2024"] * 25),
        ("order_date", [20240131, 20240201] * 50),
        ("Start date", [45294, 45299.5] * 50),
    ],
)
def test_counters_and_dates_are_left_out_in_every_fold(name, column):
    X = pd.DataFrame({name: column, "a": np.sin(np.arange(100))})
    for rows, _ in KFold(2, shuffle=True, random_state=0).split(X):
        with pytest.warns(Notice, match=f'Left out "{name}"'):
            assert names(X.iloc[rows]) == ["a"]


def test_measurements_that_are_merely_unique_stay():
    random = np.random.default_rng(0)
    columns = {"area": np.sort(random.choice(90_000, 100, replace=False)), "t": np.arange(100) / 8}
    assert names(columns) == ["area", "t"]
    assert names({"hours": range(1, 31)}) == ["hours"]


def test_each_guess_can_be_overridden():
    columns = {"id": [1, 2, 3], "zip": [10, 20, 10]}
    assert names(columns, numbers="id", categories="ZIP") == ["id", "zip=10", "zip=20"]
    with pytest.raises(InputError, match=r'`text`: .* no column "nope"'):
        names(columns, text="nope")


@given(st.lists(st.integers(1, 59), unique=True, max_size=5))
@quiet
@pytest.mark.slow
def test_blocks_and_merges_equal_one_fit(cuts):
    X = mixed()
    whole, in_turn, merged = TableEncoder().fit(X), TableEncoder(), TableEncoder()
    for rows in np.split(np.arange(len(X)), sorted(cuts)):
        in_turn.partial_fit(X.iloc[rows])
        merged.merge(TableEncoder().partial_fit(X.iloc[rows]))
    for encoder in (in_turn, merged):
        assert {"town=Oslo", "rooms=1", "rooms=3+"} <= set(encoder.get_feature_names_out())
        np.testing.assert_allclose(dense(encoder.transform(X)), dense(whole.transform(X)), atol=1e-12)


def test_common_values_outlast_a_flood_of_rare_ones(monkeypatch):
    monkeypatch.setattr(statistics, "MAX_WORDS", 50)
    encoder = TableEncoder(categories="c")
    for block in range(20):
        encoder.partial_fit(pd.DataFrame({"c": ["early"] * 3 + [f"k{block}x{row}" for row in range(40)]}))
    encoder.partial_fit(pd.DataFrame({"c": ["late"] * 3}))
    assert len(encoder._statistics.columns["c"].spellings) <= 50
    assert encoder.get_feature_names_out().tolist() == ["c=early", "c=late", "c=(other)"]


@pytest.mark.parametrize("X", [mixed(), np.eye(3) * 5, sparse.csr_matrix(np.eye(3) * 5)])
def test_the_state_is_plain_and_complete(X):
    encoder = TableEncoder().fit(X)
    state, arrays = encoder.to_state()
    assert all(array.dtype.kind in "uif" for array in arrays.values())
    restored = TableEncoder.from_state(json.loads(json.dumps(state, allow_nan=False)), arrays)
    np.testing.assert_array_equal(dense(restored.transform(X)), dense(encoder.transform(X)))
    assert restored.describe() == encoder.describe()
    with pytest.raises(InputError, match="damaged"):
        TableEncoder.from_state(state, {})


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("n,ok,code,kind,y\n1.5,TRUE,01,None,a\nNA,FALSE,2,big,b\n3,TRUE,?,None,a\n", {}),
        ("n; code;y\n1,5; 1;a\n1.234,5; 2;b\n", {"sep": ";"}),
        ("1.5, 7, red, a\n2.5, 8, blue, b\n?, 8, red, b\n", {"header": None}),
    ],
)
@quiet
def test_a_frame_that_pandas_read_gives_the_same_features(write, text, arguments):
    path = write(text)
    X, _ = read(path)
    encoder = TableEncoder(categories=[2]).fit(X)
    np.testing.assert_array_equal(encoder.transform(pd.read_csv(path, **arguments)), encoder.transform(X))


def test_columns_that_do_not_match():
    with pytest.raises(InputError, match='lacks the column "b"'):
        TableEncoder().fit(pd.DataFrame({"B": [1], "b": [2]})).transform(pd.DataFrame({"B": [1]}))
    with pytest.raises(InputError, match="X has 3 features, but TableEncoder is expecting 2"):
        TableEncoder().fit(np.eye(2)).transform(np.eye(3))
    with pytest.raises(InputError, match='Row 2: "x1" is infinite'):
        TableEncoder().fit([[1], [np.inf]])


@quiet
def test_a_long_table_in_threads_equals_one_built_column_by_column(monkeypatch):
    monkeypatch.setattr("rosenblatt.encoding.table_statistics._ROWS_FOR_THREADS", 1)
    monkeypatch.setattr("rosenblatt.encoding.features._STEP", 5000)
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(3, size=(4500, 20))).add_prefix("n").mask(random.random((4500, 20)) < 0.1)
    X.insert(7, "c", pd.Series(random.integers(200, size=4500)).map("v{:03}".format).mask(X["n0"] == 0))
    X.insert(9, "t", [f"w{row % 7}" for row in range(4500)])
    expected = [
        pd.get_dummies(cells, dummy_na=name == "c", dtype=float)
        if name in "ct"
        else ((cells - cells.mean()) / cells.std(ddof=0)).fillna(0)
        for name, cells in X.items()
    ]
    features = TableEncoder(text="t").fit_transform(X)
    assert features.has_canonical_format
    assert features.data.all()
    np.testing.assert_allclose(features.toarray(), pd.concat(expected, axis=1), atol=1e-12)


@pytest.mark.parametrize(
    "name", ["Patient {:03}", "Order #10{}", "Sample {} of the day", "Mon Jan 01 07:{:02}:00 +0000 2024"]
)
def test_numbered_names_and_times_are_no_text(name):
    frame = pd.DataFrame({"name": [name.format(row) for row in range(50)], "a": np.arange(50) % 7})
    with pytest.warns(Notice, match='Left out "name"'):
        assert TableEncoder().fit(frame).get_feature_names_out().tolist() == ["a"]


def test_emoji_alone_are_text():
    cells = ["".join(row) for row in np.random.default_rng(0).choice(list("👍🎉😍😭😡"), (40, 4))]
    assert TableEncoder().fit(pd.DataFrame({"a": cells})).plans_[0].kind == "text"
