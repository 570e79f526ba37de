"""Values that come after training, in other spellings than it had."""

import pandas as pd
import pytest

from rosenblatt import InputError, Model, evaluate, load, read, train


def table(*values):
    return pd.DataFrame({"v": list(values) * 12, "y": ["low", "high"] * 6 * len(values)})


def trained(tmp_path, *values):
    table(*values).to_csv(tmp_path / "rows.csv", sep=";", index=False)
    train(tmp_path / "rows.csv", output=tmp_path / "model.npz")
    return Model.load(tmp_path / "model.npz")


@pytest.mark.parametrize("marks", [("1.5", "90.5"), ("1,5", "90,5")])
def test_a_record_may_show_either_decimal_mark(tmp_path, marks):
    model = trained(tmp_path, *marks)
    cells = ["1,5", "1.5", "90,5", "90.5", "1.125"]
    assert [model.predict_one({"v": cell}) for cell in cells] == ["low", "low", "high", "high", "low"]


def test_another_countrys_dollar_is_another_currency(tmp_path):
    model = trained(tmp_path, "$5", "$90")
    assert model.predict_one({"v": "US$90"}) == "high"
    with pytest.raises(InputError, match=r'"R\$".*"\$"'):
        evaluate(tmp_path / "model.npz", table("R$5", "R$90"))


def test_a_loaded_pipeline_refuses_another_currency(tmp_path):
    trained(tmp_path, "$5", "$90")
    pipeline = load(tmp_path / "model.npz")
    assert pipeline.predict(pd.DataFrame({"v": ["$5", 90]})).tolist() == ["low", "high"]
    with pytest.raises(InputError, match=r'"€".*"\$"'):
        pipeline.predict(table("€5", "€90"))


def test_a_unit_may_not_change_in_a_later_block(tmp_path, monkeypatch):
    monkeypatch.setattr("rosenblatt.reading.limits.BLOCK_CELLS", 200)
    rows = pd.concat([table("5 kg", "90 kg")] * 20 + [table("5 lb", "90 lb")] * 20)
    with pytest.warns(UserWarning, match="without its unit"), pytest.raises(InputError, match=r'"lb".*"kg"'):
        read(rows)


def test_na_is_a_region_where_gaps_are_empty(tmp_path):
    table("NA", "EMEA", "APAC", "").to_csv(tmp_path / "rows.csv", index=False)
    regions = read(tmp_path / "rows.csv")[0]["v"]
    assert (regions[0], regions.isna().sum()) == ("NA", 12)


@pytest.mark.parametrize("lists", [[["a", "b"], ["b", "a"]], [["a", "b"], ["a"], ["b"]]])
def test_lists_that_pandas_saved_are_several_labels(tmp_path, lists):
    pd.DataFrame({"v": range(10 * len(lists)), "y": lists * 10}).to_csv(tmp_path / "rows.csv", index=False)
    with pytest.raises(InputError, match="several labels"):
        read(tmp_path / "rows.csv")
