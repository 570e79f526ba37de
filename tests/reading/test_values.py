"""A value means the same from any format, in training and in prediction, and in a single record."""

import itertools
import json
import random
import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rosenblatt
from rosenblatt import InputError, Model, read
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.values import FIRST, ValueRule, value_readers

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")

# For each column, its values, and how a program that saves text may spell one.
COLUMNS = {
    "flag": ([True, False], lambda flag: str(flag).upper()),
    "bit": ([1, 0], lambda bit: str(bool(bit))),
    "member": ([True, False], lambda flag: str(int(flag))),
    "share": ([0.125, 0.07, 0.5, 0.29], lambda share: f"{100 * share:.1f}%"),
    "price": ([1200.5, 3.25, 980.0], lambda price: f"${price:,.2f}"),
    "region": (["EU", "NA", "AS", None], str),
    "grade": (["1+", "1", "1-", "2"], str),
    "line": (["Bus 10", "Bus 12", "Bus 7"], str),
    "town": (["izmir", "ılgaz", "ankara"], lambda town: town.replace("i", "İ").upper()),
}


def as_workbook(frame, path):
    book = openpyxl.Workbook()
    for row in [list(frame), *frame.to_numpy().tolist()]:
        book.active.append(row)
    book.save(path)


def respelled(frame):
    return frame.assign(**{name: frame[name].map(COLUMNS[name][1], na_action="ignore") for name in COLUMNS})


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "respelled csv": lambda frame, path: respelled(frame).to_csv(path, index=False, sep="\t"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "jsonl": lambda frame, path: path.write_text("".join(json.dumps(row) + "\n" for row in frame.to_dict("records"))),
    "xlsx": as_workbook,
}


def drawn_frame(seed, rows):
    draw = random.Random(seed)
    columns = {name: draw.choices(values, k=rows) for name, (values, _) in COLUMNS.items()}
    return pd.DataFrame(columns | {"y": draw.choices([True, False], k=rows)}, dtype=object)


def sources(frame, folder):
    for name, save in WRITERS.items():
        save(frame, folder / name)
    return {name: folder / name for name in WRITERS} | {"frame": frame, "records": frame.to_dict("records")}


@pytest.mark.slow
@pytest.mark.parametrize("trained", [*WRITERS, "frame", "records"])
def test_each_pair_of_formats_gives_the_same_scores(tmp_path, trained):
    source = sources(drawn_frame(0, 48), tmp_path)[trained]
    rosenblatt.train(source, label="y", epochs=5, output=tmp_path / "model")
    model, new = Model.load(tmp_path / "model"), drawn_frame(1, 40)
    tables = [rosenblatt.predict(model, each) for each in sources(new, tmp_path).values()]
    # Each value has its say: with any one column changed, a score changes.
    for name in COLUMNS:
        for one, other in itertools.combinations(COLUMNS[name][0], 2):
            pair = rosenblatt.predict(model, [new.iloc[0].to_dict() | {name: value} for value in (one, other)])
            assert pair["score"].nunique() == 2, (name, one, other)
    for table in tables:
        np.testing.assert_allclose(table["score"], tables[0]["score"], rtol=1e-9)
        assert [type(label) for label in table["prediction"].tolist()] == [bool] * 40
    for records in (new, respelled(new)):
        assert list(map(model.predict_one, records.to_dict("records"))) == tables[0]["prediction"].tolist()


def table(cells):
    return "a\ty\n" + "".join(f"{cell}\t{'pq'[row % 2]}\n" for row, cell in enumerate(cells))


def later(schema, source):
    return [cell for block in read_like(source, schema, ReadOptions(), labelled=False) for cell in block.X["a"]]


def test_a_stored_model_keeps_its_reading(write):
    schema = read_dataset(write(table(["12%", "7.5%"] * 6)), ReadOptions()).schema
    path, stored = write(table(["12%", "true", "€3"])), replace(schema, value_rule=FIRST, currencies=[])
    assert later(stored, path) == [12, "true", 3]
    assert [value_readers(stored)["a"](cell) for cell in ("12%", "true", "€3")] == [12, "true", 3]
    assert later(schema, write(table(["12%", "true"]))) == [0.12, 1]
    first = ValueRule(version=FIRST)
    assert [first.key(cell) for cell in ("True", "1-", "ılık")] == ["true", "-1", "ılık"]


@pytest.mark.parametrize("cells", [("İZMİR", "izmir"), ("ILIK", "ılık"), ("TRUE", 1.0, True, "1"), ("'Bern'", "bern")])
def test_spellings_of_one_category(cells):
    assert len(set(map(ValueRule().key, cells))) == 1


@pytest.mark.parametrize(
    "cells", [["1+", "1", "1-"], ["1", "1-", "2-"], ["Bus 10", "Bus 12", "Bus 7"], ["C50.11", "C50.12", "C50.91"]]
)
def test_codes_are_no_numbers(write, cells):
    X, _ = read(write(table(cells * 4)))
    assert X["a"].tolist() == cells * 4
    assert sorted(rosenblatt.TableEncoder().fit(X).get_feature_names_out()) == sorted(f"a={cell}" for cell in cells)


def test_a_string_with_a_leading_zero_is_a_code(tmp_path):
    frame = pd.DataFrame({"a": ["02139", "10001"] * 6, "b": ["1.5", "20"] * 6, "y": ["007", "010"] * 6})
    frame.to_parquet(tmp_path / "rows")
    for source in (tmp_path / "rows", frame, frame.to_dict("records")):
        X, y = read(source)
        assert rosenblatt.TableEncoder().fit(X).get_feature_names_out().tolist() == ["a=10001", "a=02139", "b"]
        assert y.tolist() == ["007", "010"] * 6


@pytest.mark.parametrize(("others", "kept"), [(["EU", "AS"], True), (["EU", "APAC"], True), (["YES", "NO"], False)])
def test_na_is_a_value_among_codes_like_it(write, others, kept):
    X, _ = read(write(table([*others, "NA", "", "?"] * 4)))
    assert X["a"].isna().tolist() == [False, False, not kept, True, True] * 4


@pytest.mark.parametrize(("first", "second"), [("$5", "€5"), ("$5", "5 EUR"), ("5 kr", "£5"), ("5 kg", "5 lb")])
def test_another_currency_or_unit_is_an_error_that_names_both(write, first, second):
    schema = read_dataset(path := write(table([first] * 12), "first.csv"), ReadOptions()).schema
    other, message = write(table([second] * 12)), f'"{second.strip("5 ")}", but .* "{re.escape(first.strip("5 "))}"'
    for job in (lambda: later(schema, other), lambda: read([path, other]), lambda: value_readers(schema)["a"](second)):
        with pytest.raises(InputError, match=message):
            job()
    assert later(schema, write(table([first, 6]))) == [5, 6]


@pytest.mark.parametrize("text", [table(["3,50", "7.006"] * 6), "a;b;y\n" + "3,50;7.006;p\n4,25;1.125;q\n" * 6])
def test_a_point_among_decimal_commas_is_not_thousands_unless_something_shows_it(write, text):
    with pytest.raises(InputError, match=r'"7\.006" stands among numbers with a decimal comma'):
        read(write(text))
    assert 7006 in read(write(text), decimal="comma")[0].to_numpy()
    for proof in ("1.200,50", "950,50"):
        assert read(write(table(["3,50", "7.006", proof] * 4)))[0]["a"][1] == 7006


def test_a_duration_in_a_workbook_is_seconds_as_is_its_text(tmp_path, write):
    as_workbook(
        pd.DataFrame({"a": [timedelta(minutes=90), timedelta(hours=30)] * 6, "y": ["p", "q"] * 6}, dtype=object),
        tmp_path / "b",
    )
    dataset = read_dataset(tmp_path / "b", ReadOptions())
    assert dataset.X["a"].tolist() == [5400, 108_000] * 6
    assert later(dataset.schema, write(table(["1:30:00", "30:00:00", "1 days 06:00:00"]))) == [5400, 108_000, 108_000]
    assert read(write(table(["0 days 01:30:00", "1 day, 6:00:00"] * 6)))[0]["a"].tolist() == [5400, 108_000] * 6


@pytest.mark.parametrize("labels", [["a;b", "b;a", "c"], ["a", "b", "a|b"], ["x, z", "z, x", "w"]])
def test_several_labels_in_a_cell_are_refused(write, labels):
    path = write("a\ty\n" + "".join(f"{row}\t{label}\n" for row, label in enumerate(labels * 8)))
    with pytest.raises(InputError, match="several labels"):
        read(path)
    assert read(path, trust_label=True)[1].tolist() == labels * 8


def test_a_label_may_have_a_comma(write):
    assert len(set(read(write("a\ty\n" + "1\tYes\n2\tYes, often\n3\tNo, never\n" * 4))[1])) == 3
