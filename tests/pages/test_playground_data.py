"""Which points of a file the playground starts from."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from rosenblatt import InputError, Notice, playground
from rosenblatt.cli.app import main

TABLE = pd.DataFrame(
    {"id": [1, 2, 3, 4], "name": list("pqrs"), "age": [30, None, 50, 41], "pay": [1.5, 2, 7, 3], "y": list("abba")}
)


def own(path):
    data = re.search(r'<script id="data".*?>(.*?)</script>', path.read_text(encoding="utf-8"))[1]
    return json.loads(data)["examples"].get("file")


def test_the_command_needs_no_data(tmp_path):
    assert main(["playground", "-o", str(tmp_path / "a.html")]) == 0
    assert own(tmp_path / "a.html") is None


def test_the_first_two_columns_of_measurements_are_taken(tmp_path, capsys):
    TABLE.to_csv(tmp_path / "staff.csv", index=False)
    assert main(["playground", str(tmp_path / "staff.csv"), "--positive", "a", "-o", str(tmp_path / "a.html")]) == 0
    assert "Left out 1 row" in capsys.readouterr().err
    found = own(tmp_path / "a.html")
    assert (found["title"], found["axes"]) == ("staff.csv", ["age", "pay"])
    assert found["points"] == [[30, 1.5, 1], [50, 7, -1], [41, 3, 1]]


def test_a_file_from_a_spreadsheet_gives_the_same_points(tmp_path, write):
    with pytest.warns(Notice, match="Left out 1 row"):
        playground(tmp_path / "a.html", write("\ufeffa;b;y\r\n1,5;2;no\r\n-0,25;3;yes\r\n4;?;yes\r\n2;7;no\r\n;;\r\n"))
    assert own(tmp_path / "a.html")["points"] == [[1.5, 2, -1], [-0.25, 3, 1], [2, 7, -1]]


def test_a_long_file_is_sampled_with_its_rare_class(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 2)), columns=["a", "b"])
    with pytest.warns(Notice, match="sample of the 20,000"):
        playground(tmp_path / "a.html", table.assign(y=np.where(table.index < 3, "rare", "common")))
    labels = [y for *_, y in own(tmp_path / "a.html")["points"]]
    assert (len(labels), labels.count(1)) == (500, 3)


@pytest.mark.parametrize(
    ("source", "options", "advice"),
    [
        ("example:iris", {}, "`classes`"),
        (TABLE, {"features": "name,pay"}, "`features`"),
        (TABLE, {"features": "id,age,pay"}, "`features`"),
        (TABLE, {"weight": "pay"}, "`weight`"),
        (TABLE.assign(pay=[1, 2, 3e13, 0]), {"features": "id,pay"}, "row 3"),
        (None, {"label": "y"}, "no data"),
    ],
)
def test_data_that_gives_no_points_is_refused(tmp_path, source, options, advice):
    with pytest.raises(InputError, match=advice):
        playground(tmp_path / "a.html", source, **options)
    assert not list(tmp_path.iterdir())


def test_the_page_cannot_take_the_place_of_its_data(tmp_path):
    TABLE.to_csv(tmp_path / "staff.csv")
    with pytest.raises(InputError, match="overwritten"):
        playground(tmp_path / "staff.csv", tmp_path / "staff.csv")
