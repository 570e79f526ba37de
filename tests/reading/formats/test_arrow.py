import datetime
import decimal
import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

from rosenblatt import InputError, Notice, read

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.usefixtures("small_blocks")
def test_parquet_keeps_values_gaps_and_types(tmp_path):
    columns = {"a": [0.1, None] * 5, "n": pd.array([1, None] * 5, "Int64"), "town": ["Bern", None] * 5}
    pd.DataFrame({**columns, "ok": [True, False] * 5}, index=[9, 3] * 5).to_parquet(tmp_path / "t.parquet")
    X, y = read(tmp_path / "t.parquet")
    np.testing.assert_array_equal(X[["a", "n"]], [[0.1, 1], [np.nan, np.nan]] * 5)
    assert X["town"].isna().tolist() == [False, True] * 5
    assert y.tolist() == [True, False] * 5


def test_damaged_parquet(write):
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        read(write(b"PAR1 and no more"))


LABELS = ["p", "q"] * 6


@pytest.fixture
def saved(tmp_path):
    def save(**columns):
        pq.write_table(pa.table(columns | {"y": columns.get("y", LABELS)}), tmp_path / "t.parquet")
        return tmp_path / "t.parquet"

    return save


@pytest.mark.usefixtures("small_blocks")
def test_nested_and_unusual_types_become_numbers(saved):
    path = saved(
        v=[[row, 0.5] for row in range(11)] + [None],
        size=[{"w": 2, "z": {"h": 3.5}}] * 11 + [None],
        cost=[decimal.Decimal("1.125")] * 12,
        wait=[datetime.timedelta(minutes=1.5)] * 12,
    )
    X, _ = read(path)
    assert list(X) == ["v[0]", "v[1]", "size.w", "size.z.h", "cost", "wait"]
    np.testing.assert_array_equal(X.iloc[10:], [[10, 0.5, 2, 3.5, 1.125, 90], [np.nan] * 4 + [1.125, 90]])
    assert list(read(path, ignore="v,size")[0]) == ["cost", "wait"]


def test_any_other_type_is_named(saved):
    path = saved(a=range(12), words=[["x", "z"]] * 12, ragged=[[1], [1, 2]] * 6, image=[b"\0"] * 12)
    with pytest.warns(Notice) as notices:
        assert list(read(path)[0]) == ["a"]
    assert [str(each.message).split("type ")[1][:6] for each in notices] == ["list<e", "list<e", "binary"]


@pytest.mark.parametrize("y", [[["p"], ["p", "q"]] * 6, [[1, 2]] * 12])
def test_several_labels_are_refused(saved, y):
    with pytest.raises(InputError, match="only one label"):
        read(saved(a=range(12), y=y), label="y")


@pytest.mark.usefixtures("small_blocks")
def test_a_list_that_changes_its_length_late(saved):
    with pytest.raises(InputError, match='row 12: "v" has 3 values, but the first rows have 2'):
        read(saved(v=[[1, 2]] * 11 + [[1, 2, 3]]))


def test_an_index_is_no_feature_and_a_name_may_not_come_twice(tmp_path):
    pd.DataFrame({"key": range(5, 17), "a": 1.5, "y": LABELS}).set_index(["key", "a"], drop=False)[["y"]].assign(
        b=2, z=LABELS
    ).to_parquet(tmp_path / "t")
    assert list(read(tmp_path / "t")[0]) == ["y", "b"]
    pq.write_table(pa.table([[1, 2], [3, 4], ["p", "q"]], names=["a", "a", "y"]), tmp_path / "t")
    with pytest.raises(InputError, match='several columns named "a"'):
        read(tmp_path / "t")


def test_feather_and_arrow_streams(tmp_path, write):
    frame = pd.DataFrame({"a": np.arange(12.0), "town": pd.Categorical(["NA", "EU"] * 6), "y": LABELS})
    frame.to_feather(tmp_path / "file")
    with pa.ipc.new_stream(tmp_path / "stream", (table := pa.Table.from_pandas(frame)).schema) as stream:
        stream.write(table)
    for path in tmp_path / "file", tmp_path / "stream", write(gzip.compress((tmp_path / "file").read_bytes())):
        X, y = read(path)
        assert X.assign(y=y).to_dict("list") == frame.to_dict("list")


def test_a_partitioned_folder(tmp_path):
    frame = pd.DataFrame({"a": range(12), "y": LABELS, "town": ["São Paulo"] * 6 + ["Zug"] * 6})
    frame.to_parquet(tmp_path, partition_cols=["town"], index=False)
    pq.write_table(pa.table({"a": [], "y": []}), tmp_path / "town=Zug" / "0.parquet")
    for name in "_SUCCESS", ".part.crc", "town=Zug/00.parquet":
        (tmp_path / name).touch()
    X, y = read(tmp_path, label="y")
    assert X.assign(y=y).to_dict("list") == frame.to_dict("list")


def test_the_categories_of_pandas_may_be_numbers(tmp_path):
    pd.DataFrame({"a": pd.Categorical([1, 2, 3] * 4), "y": ["p", "q"] * 6}).to_parquet(tmp_path / "rows")
    assert read(tmp_path / "rows")[0]["a"].dtype == "category"


def test_a_delta_lake_table_is_refused_by_name(tmp_path):
    (tmp_path / "_delta_log").mkdir()
    pq.write_table(pa.table({"a": [1, 2], "y": ["p", "q"]}), tmp_path / "part-0.parquet")
    for source in (tmp_path, tmp_path / "*.parquet"):
        with pytest.raises(InputError, match=r"Delta Lake table.*DeltaTable"):
            read(source)


def test_a_dictionary_of_dates_past_the_year_9999(tmp_path):
    days = pa.array([0, 3_000_000], pa.date32()).dictionary_encode()
    feather.write_feather(pa.table({"day": days, "y": ["p", "q"]}), tmp_path / "rows")
    assert read(tmp_path / "rows")[0]["day"].tolist() == ["1970-01-01", "10183-09-21"]


def test_views_and_dates_past_the_year_9999(tmp_path):
    columns = {
        "blob": pa.array([b"\xff", b"x"], pa.binary_view()),
        "town": pa.array(["Bern", None], pa.string_view()),
        "day": pa.array([0, 3_000_000], pa.date32()),
        "time": pa.array([0, 10**15], pa.timestamp("ms")),
    }
    feather.write_feather(pa.table(columns | {"y": ["p", "q"]}), tmp_path / "rows")
    with pytest.warns(Notice, match='left out "blob"'):
        X, _ = read(tmp_path / "rows")
    assert (list(X), X["town"][0], X["day"].tolist()) == (
        ["town", "day", "time"],
        "Bern",
        ["1970-01-01", "10183-09-21"],
    )
