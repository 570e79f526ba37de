"""Where the data suggests a stricter split, and that is clearly worse, its figure leads. Otherwise nothing changes."""

import numpy as np
import pandas as pd
import pytest

from rosenblatt import evaluate, train
from rosenblatt.choosing import sample


def plain(rows, seed=0, signal=0.5):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(4), columns=list("abc"))
    return frame.assign(y=(signal * frame.a + rng.logistic(size=rows) > 0) * 1)


def dated(frame):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(frame)) * 390 // len(frame), "D")
    return frame.assign(day=days.strftime("%d/%m/%Y"))


def campaigns(rows=6500):
    """Each campaign runs for a few days, and all but decides the label."""
    rng, number = np.random.default_rng(0), np.arange(rows) // 50
    frame = dated(plain(rows)).assign(campaign=[f"c{each}" for each in number])
    return frame.assign(y=(frame.a + 5 * rng.normal(size=number.max() + 1)[number] + rng.logistic(size=rows) > 0) * 1)


@pytest.mark.parametrize(
    "way", [{}, {"stream": True}, {"cv": 2}, {"sampled": True}, {"sampled": True, "stream": True}], ids=str
)
def test_the_figure_holds_next_month(way, monkeypatch):
    if way.get("sampled"):
        monkeypatch.setattr(sample, "MOST_ROWS", 3000)
    frame = campaigns()
    options = {name: value for name, value in way.items() if name != "sampled"}
    result = train(frame[:6000].sample(frac=1, random_state=0), label="y", **options)
    figures, (other,) = result.to_dict(), result.to_dict()["other_splits"]
    assert (figures["split"], other["split"]) == ("time", "random")
    assert figures["held_out_accuracy"] == figures["held_out"]["accuracy"] < 0.68 < 0.8 < other["accuracy"]
    assert 'rows by "day"' in str(result)
    assert evaluate(result.model, frame[6000:]).log_loss < 0.75


def test_time_may_be_named_or_denied():
    frame = campaigns(3000)
    assert train(frame, label="y", time="none").to_dict()["split"] == "random"
    assert "other_splits" not in train(frame, label="y", time="none").to_dict()
    assert train(plain(300).assign(t=np.arange(300.0) / 7), label="y", time="t").to_dict()["split"] == "time"


@pytest.mark.parametrize("seed", range(6))
def test_on_rows_in_no_order_nothing_changes(seed):
    frame = plain(600, seed, signal=2)
    for table in (frame, frame.sort_values("y"), dated(frame), frame.round()):
        figures = train(table, label="y").to_dict()
        assert (figures["split"], "other_splits" in figures) == ("random", False)


def test_a_drift_with_no_dates_is_given_beside_the_figure():
    frame = plain(3000, signal=4)
    frame.loc[2300:, "y"] = 1 - frame.y
    result = train(frame)
    figures, (other,) = result.to_dict(), result.to_dict()["other_splits"]
    assert (figures["split"], other["split"]) == ("random", "file order")
    assert other["accuracy"] < 0.4 < 0.6 < figures["held_out_accuracy"]
    assert "in file order give only" in str(result)


@pytest.mark.parametrize("spelling", [str, lambda number: 7000 + number], ids=["words", "numbers"])
def test_the_rows_of_a_key_are_kept_together(spelling):
    owners = np.random.default_rng(0).permutation(np.arange(1500) // 5)
    frame = plain(1500).assign(account=[spelling(each) if spelling is not str else f"k{each}" for each in owners])
    result = train(frame.assign(y=plain(300, 1).y[owners].to_numpy()), label="y")
    figures = result.to_dict()
    assert figures["split"] == "group"
    assert figures["held_out_accuracy"] < 0.6 < 0.8 < figures["other_splits"][0]["accuracy"]
    assert 'each "account" kept together' in str(result)


def test_copies_are_kept_together_and_are_not_called_unseen():
    rng = np.random.default_rng(0)
    once = pd.DataFrame(rng.normal(size=(300, 40))).add_prefix("c").assign(y=rng.integers(0, 2, 300))
    result = train(pd.concat([once[:200]] * 5), test=once[150:])
    figures = result.to_dict()
    assert (figures["split"], figures["test_copies"]) == ("group", 50)
    assert figures["held_out_accuracy"] < 0.62 < 0.7 < figures["other_splits"][0]["accuracy"]
    assert f"The other 100 rows: {evaluate(result.model, once[200:]).accuracy:.1%}" in str(result)


def test_codes_become_categories_and_quantities_stay_numbers():
    rng = np.random.default_rng(0)
    shop, age = rng.integers(0, 80, 8000), rng.integers(18, 80, 8000)
    logits = 2 * rng.normal(size=80)[shop] + (age - 50) / 15
    frame = pd.DataFrame({"shop": shop + 100, "age": age, "y": (logits + rng.logistic(size=8000) > 0) * 1})
    result = train(frame[:4000], test=frame[4000:])
    assert [plan.kind for plan in result.model[0].plans_] == ["category", "number"]
    assert result.to_dict()["split"] == "random"
    assert result.test.accuracy > np.mean((logits > 0) == frame.y) - 0.025


def test_repeats_that_chance_explains(shared_data):
    assert train(shared_data / "tables" / "mammography.csv").to_dict()["split"] == "random"


@pytest.mark.parametrize("stream", [False, True])
def test_a_key_is_found_in_a_sample_that_lacks_most_of_its_rows(stream, monkeypatch):
    monkeypatch.setattr(sample, "FEWEST_ROWS", 3000)
    owners = np.random.default_rng(0).permutation(np.arange(18_000) // 5)
    frame = plain(18_000).assign(account=[f"k{each}" for each in owners], y=plain(3600, 1).y[owners].to_numpy())
    figures = train(frame, label="y", stream=stream).to_dict()
    assert figures["split"] == "group"
    assert figures["held_out_accuracy"] < 0.6


def test_a_quantity_that_tells_its_owner_stays_a_number():
    rng = np.random.default_rng(0)
    incomes = rng.integers(20_000, 90_000, 2400)
    owners = pd.DataFrame({"income": incomes, "y": ((incomes - 55_000) / 20_000 + rng.logistic(size=2400) > 0) * 1})
    frame = pd.concat([owners[:400]] * 6).assign(x=rng.normal(size=2400))
    result = train(frame, label="y", test=owners[400:].assign(x=0.0))
    assert result.test.accuracy > np.mean((incomes > 55_000) == owners.y) - 0.03


def test_the_shares_of_the_latest_rows_are_not_learnt():
    frame, later = dated(plain(3000, signal=2)).drop(columns=["b", "c"]), plain(2000, 1, signal=2)
    frame.loc[(frame.index > 2400) & (frame.index % 20 > 0), "y"] = 0  # Their outcome is yet to come.
    model = train(frame.assign(day=np.arange(3000)), label="y", time="day").model
    assert model.predict_proba(later.assign(day=1500))[:, 1].mean() == pytest.approx(frame.y.mean(), abs=0.1)


def test_rows_that_were_dated_class_by_class_are_not_split_by_time():
    frame = plain(600, signal=2).sort_values("y")
    assert train(dated(frame), label="y").to_dict()["split"] == "random"
    with pytest.warns(UserWarning, match="earlier and later"):
        result = train(frame.assign(t=frame.y + 0.5), label="y", time="t", ignore="t", test=plain(2000, 1, 2))
    assert result.test.accuracy > 0.74


def test_file_order_is_not_called_worse_where_its_figure_is_better(shared_data):
    figures = train(shared_data / "tables" / "elec.csv").to_dict()
    assert all(other["accuracy"] < figures["held_out_accuracy"] for other in figures.get("other_splits", []))


def test_the_options_of_the_winner_name_the_dates_that_chose_it():
    frame = campaigns(1500)
    tuned = train(frame, label="y", tune=True, knots=0, margin=2)
    chosen = next(each.options for each in tuned.trained.tried if each.chosen)
    direct = train(frame, label="y", knots=0, margin=2, **chosen)
    assert chosen["time"] == "day"
    assert direct.model.predict_proba(frame) == pytest.approx(tuned.model.predict_proba(frame), abs=1e-3)


@pytest.mark.parametrize("options", [{}, {"rate": 1}])
def test_copies_of_the_rows_that_a_model_goes_on_with_are_counted(options):
    rows = plain(900)
    result = train(rows[300:600], resume=train(rows[:300]).model, test=rows[500:], **options)
    assert result.to_dict()["test_copies"] == 100
