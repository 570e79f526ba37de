"""The column that orders the rows."""

from datetime import UTC, datetime

import numpy as np
import pytest

from rosenblatt import InputError
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.options import ReadOptions
from tests.reading.blocks import all_blocks

pytestmark = pytest.mark.filterwarnings("error")


def table(cells):
    return "a,y,day\n" + "".join(f"{row},{row % 2},{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("ignore", [None, "day"])
def test_the_last_block_may_settle_the_order_of_day_and_month(write, ignore):
    days = [datetime(2023, 2, 1 + row // 4, tzinfo=UTC) for row in range(52)]
    path, options = write(table(f"{day:%d/%m/%Y}" for day in days)), ReadOptions(time="day", ignore=ignore)
    whole, blocks = read_dataset(path, options), all_blocks(path, options)
    assert (whole.schema.label, "day" in whole.X, len(blocks) > 2) == ("y", ignore is None, True)
    assert (
        whole.times.tolist() == [time for block in blocks for time in block.times] == [day.timestamp() for day in days]
    )


def test_numbers_order_the_rows_as_they_are(write):
    path = write(table([3.5, "", 20000]))
    np.testing.assert_array_equal(read_dataset(path, ReadOptions(time="day")).times, [3.5, np.nan, 20000])
    assert read_dataset(path, ReadOptions(time="none", label="y")).times is None


@pytest.mark.parametrize(
    ("cell", "fault"), [("01/02/2023", "may have its day or its month first"), ("soon", "is no date")]
)
def test_what_cannot_order_the_rows_is_located(write, cell, fault):
    with pytest.raises(InputError, match=f'line 3: "{cell}" {fault}'):
        read_dataset(write(table(["2023-01-05", cell])), ReadOptions(time="day"))
