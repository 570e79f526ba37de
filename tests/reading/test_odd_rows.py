"""Rows that are no data: totals, lines across the table, and the headers of files that were joined."""

import pytest

from rosenblatt import InputError, read

HEADER = "kind,count,size,label\n"
ROWS = "".join(f"r{at % 5},{at * 7 % 11},{at % 4},{at % 2}\n" for at in range(30))


def read_text(tmp_path, text):
    (tmp_path / "rows.csv").write_text(text, encoding="utf-8")
    return read(tmp_path / "rows.csv")


@pytest.mark.parametrize(
    "last",
    [
        "總計,5,2,總計",
        "Итого,5,2,Итого",
        "Total (30),150,43,15",
        "All,150,43,All",
        "Overall average,5,2,0.5",
        "Average,5,2,0.5\nMin,0,0,0\nMax,10,3,1",
        "***,***,***,***",
        "...,...,...,...",
        "KIND,COUNT,SIZE,LABEL",
        "kind, count, size, label",
    ],
)
def test_a_last_row_that_is_no_data_is_skipped(tmp_path, last):
    with pytest.warns(UserWarning, match="skipped"):
        X, y = read_text(tmp_path, f"{HEADER}{ROWS}{last}\n")
    assert y.tolist() == [0, 1] * 15
    assert X["size"].tolist() == [at % 4 for at in range(30)]


def test_max_with_a_class_is_a_name(tmp_path):
    X, _ = read_text(tmp_path, f"{HEADER}{ROWS}Max,5,2,1\n")
    assert X["kind"].tolist()[-1] == "Max"


@pytest.mark.parametrize("copies", [1, 5000])
def test_joined_files_with_columns_in_another_order_are_refused(tmp_path, copies):
    with pytest.raises(InputError, match=f"line {30 * copies + 2}: .* another order"):
        read_text(tmp_path, f"{HEADER}{ROWS * copies}count,kind,size,label\n" + "3,r1,2,0\n" * 20)
