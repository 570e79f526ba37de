import math
import random
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from rosenblatt.reading.dates import common_orders, date_orders, instant, instants, is_date

DAYS = [
    *["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y. %m. %d.", "%Y年%m月%d日", "%Y년 %m월 %d일", "%d.%m.%Y", "%d. %m. %Y"],
    *["%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d %B %Y", "%d%b%Y", "%B %d, %Y", "%A, %B %d, %Y", "%b %d %Y", "%Y-%b-%d"],
]
TIMES = [
    *["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.000", "%Y-%m-%d %H:%M:%S UTC", "%d/%b/%Y:%H:%M:%S +0000"],
    *["%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT", "%B %d, %Y at %I:%M:%S %p", "%Y. %m. %d. %H:%M:%S"],
]


def moments():
    draw = random.Random(0)
    return [datetime(1975, 1, 1, tzinfo=UTC) + timedelta(seconds=draw.randrange(2 * 10**9)) for _ in range(60)]


def column(*cells):
    return np.array(cells, dtype=object)


@pytest.mark.parametrize("form", DAYS + TIMES)
def test_each_spelling_gives_the_instant(form):
    for moment in moments():
        expected = moment.timestamp() if form in TIMES else moment.timestamp() // 86_400 * 86_400
        assert (instant(moment.strftime(form)), is_date(moment.strftime(form))) == (expected, True)


@pytest.mark.parametrize(
    "cell",
    [
        *[date(2023, 1, 5), pd.Timestamp("2023-01-05 02:00+02:00"), np.datetime64("2023-01-05"), 20230105, "20230105"],
        *[44931, 1672876800, 1672876800000, "04/Jan/2023:18:30:00 -0530"],
    ],
)
def test_objects_numbers_and_zones(cell):
    assert instant(cell) == datetime(2023, 1, 5, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("cell", ["", "May", "1.2.3", "2023-13-01", "31/31/2023", "20230105", "market 12", "3:99"])
def test_what_is_no_date(cell):
    assert not is_date(cell)


@pytest.mark.parametrize(("form", "order"), [("%d/%m/%Y", "dmy"), ("%m/%d/%Y %H:%M", "mdy"), ("%m-%d-%Y", "mdy")])
def test_the_column_settles_the_order_of_day_and_month(form, order):
    cells = column(*(moment.strftime(form) for moment in moments()))
    assert date_orders(cells) == {order}
    assert (instants(cells, order) // 86_400).tolist() == [moment.timestamp() // 86_400 for moment in moments()]


def test_an_order_that_nothing_shows_is_not_guessed():
    open_orders = date_orders(column("01/02/2023", "03/04/2023", ""))
    assert (open_orders, date_orders(column("2023-01-02"))) == ({"dmy", "mdy"}, None)
    assert math.isnan(instant("01/02/2023"))
    assert common_orders(open_orders, date_orders(column("13/02/2023"))) == {"dmy"}
    assert date_orders(column("13/02/2023", "02/13/2023")) == set()
    assert date_orders(column("23-01-29", "23-01-30", "23-01-31")) == {"dmy", "ymd"}
