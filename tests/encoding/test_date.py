"""Dates give the weekday, month and hour that pandas finds, and the days between two columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from rosenblatt import Notice, TableEncoder
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.table_statistics import TableStatistics

MOMENTS = pd.Timestamp("1969-06-01") + pd.to_timedelta(np.random.default_rng(0).integers(10**6, size=400), "min")
RECENT = MOMENTS + pd.Timedelta(days=19_000)


def named(encoder, frame):
    features = encoder.transform(frame)
    features = features.toarray() if sparse.issparse(features) else features
    return pd.DataFrame(features, columns=encoder.get_feature_names_out())


@pytest.mark.parametrize(
    ("moments", "cells"),
    [
        (MOMENTS, MOMENTS),
        (MOMENTS, MOMENTS.tz_localize("Etc/GMT-9")),
        (MOMENTS, MOMENTS.strftime("%Y-%m-%dT%H:%M:00+05:30")),
        (MOMENTS, MOMENTS.strftime("%d/%m/%Y %H:%M")),
        (MOMENTS, MOMENTS.strftime("%m/%d/%Y %I:%M %p")),
        (RECENT, (RECENT - pd.Timestamp(0)).total_seconds()),
    ],
    ids=["timestamps", "zone", "offset", "day first", "month first", "seconds"],
)
def test_each_spelling_gives_the_parts_on_the_writers_clock(moments, cells):
    frame = pd.DataFrame({"date": cells})
    found = named(TableEncoder(dates=True).fit(frame), frame)
    parts = pd.DataFrame({"weekday": moments.day_name(), "month": moments.month_name(), "hour": moments.hour})
    expected = pd.get_dummies(parts.astype(str).add_prefix("date "), prefix_sep="=", dtype=float)
    pd.testing.assert_frame_equal(found, expected, check_like=True, check_column_type=False)


def test_dates_are_left_out_by_default_but_still_known():
    frame = pd.DataFrame({"x": np.arange(400) % 7, "at": MOMENTS.strftime("%m/%d/%Y")})
    statistics = TableStatistics(Settings()).add(frame)
    with pytest.warns(Notice, match='Left out "at": dates'):
        assert statistics.encoding().feature_names() == ["x"]
    assert statistics.date_columns() == {"at": "mdy"}


def test_a_later_block_or_another_column_shows_which_is_the_day():
    early = pd.DataFrame({"x": [1, 5, 2], "from": ["05/01/2023", "06/02/2023", "07/02/2023"], "to": "2023-02-10"})
    encoder = TableEncoder(scale=False, dates=True)
    with pytest.warns(Notice, match='"from": dates whose day and month could be either way round'):
        assert encoder.fit(early.drop(columns="to")).get_feature_names_out().tolist() == ["x"]
    blocks = TableEncoder(scale=False, dates=True).partial_fit(early)
    blocks.partial_fit(early.assign(**{"from": "13/01/2023"}))
    beside = encoder.fit(early.assign(to=["20/02/2023", "21/02/2023", "22/03/2023"]))
    for fitted in (blocks, beside, pickle.loads(pickle.dumps(blocks))):
        found = named(fitted, early)
        assert found["from month=January"].tolist() == [1, 0, 0]
        assert found["days from from to to"].tolist() == [36, 4, 3]


def test_the_days_between_are_a_column_of_numbers_in_any_blocks():
    waits = np.random.default_rng(1).integers(30, size=400).astype(float)
    waits[::9] = np.nan
    frame = pd.DataFrame({"ordered": RECENT, "sent": RECENT + pd.to_timedelta(waits, "D")})
    expected = TableEncoder(mark_gaps=True, knots=3).fit_transform(waits[:, None])
    blocks = TableEncoder(dates=True, mark_gaps=True, knots=3)
    for start in range(0, 400, 50):
        blocks.partial_fit(frame[start : start + 50])
    found = named(blocks, frame)
    np.testing.assert_allclose(found.filter(like="days from ordered to sent"), expected)
    np.testing.assert_array_equal(found["sent=(missing)"], np.isnan(waits))


def test_a_month_that_training_lacked_gets_the_mix_and_other_words_a_notice():
    encoder = TableEncoder(dates=True).fit(pd.DataFrame({"on": ["2023-01-01"] * 3 + ["2023-02-01"]}))
    assert encoder.get_feature_names_out().tolist() == ["on month=January", "on month=February"]
    with pytest.warns(Notice, match='Row 3: "soon" in the column "on" is not a date'):
        found = encoder.transform(pd.DataFrame({"on": ["2024-02-09", "2023-03-01", "soon"]}))
    assert found.tolist() == [[0, 1], [0.75, 0.25], [0.75, 0.25]]


def test_numbers_are_dates_if_they_are_said_to_be():
    frame = pd.DataFrame({"k": [20240101, 20240102, 20240102]})
    assert TableEncoder(dates=True).fit(frame).get_feature_names_out().tolist() == ["k"]
    names = TableEncoder(dates="k").fit(frame).get_feature_names_out().tolist()
    assert names == ["k weekday=Monday", "k weekday=Tuesday"]


def test_no_days_lie_between_a_date_and_a_time_of_day():
    frame = pd.DataFrame({"day": RECENT.strftime("%Y-%m-%d"), "time": RECENT.strftime("%H:%M")})
    assert TableEncoder(dates=True).fit(frame).describe() == ["Dates: day (weekday, month), time (hour)"]


def test_dates_that_are_left_out_name_their_own_option():
    with pytest.warns(Notice, match="name it in `dates`"):
        TableEncoder().fit(pd.DataFrame({"x": np.arange(400) % 7, "on": RECENT.astype(str)}))
