"""Files as people have them train through the command, and its summary says how they were read."""

import subprocess
import sys
from pathlib import Path

import pytest

# Each public file, the options that it needs, and its rows and classes as its documentation gives them.
FILES = {
    "tables/iris.data": ("", 150, 3),
    "tables/sonar.csv": ("", 208, 2),
    "tables/banknote_authentication.csv": ("", 1372, 2),
    "tables/breast-cancer-wisconsin.data": ("", 699, 2),
    "tables/winequality-red.csv": ("", 1599, 6),
    "tables/penguins.csv": ("--label species", 344, 3),
    "tables/titanic.csv": ("--label Survived", 891, 2),
    "tables/agaricus-lepiota.data": ("--label 1", 8124, 2),
    "tables/adult.data": ("", 32561, 2),
    "tables/adult.test": ("", 16281, 2),
    "tables/spambase.data": ("", 4601, 2),
    "tables/letter-recognition.data": ("--label 1", 20000, 26),
    "tables/seeds_dataset.txt": ("", 210, 3),
    "tables/watermelon3_utf8.csv": ("", 17, 2),
    "tables/watermelon3_utf8_bom.csv": ("", 17, 2),
    "tables/watermelon3_gbk.csv": ("--encoding gbk", 17, 2),
    "tables/Raisin_Dataset.xlsx": ("", 900, 2),
    "tables/credit-g.arff": ("", 1000, 2),
    "tables/mlia_ch06_testSet.txt": ("", 100, 2),
    "tables/hw1_15_train.dat": ("", 400, 2),
    "tables/hw1_18_train.dat": ("", 500, 2),
    "tables/hw1_18_test.dat": ("", 500, 2),
    "tables/mammography.csv": ("", 11183, 2),
    "tables/telco_churn.csv": ("", 7043, 2),
    "tables/elec.csv": ("", 45312, 2),
    "libsvm/heart_scale": ("", 270, 2),
    "libsvm/a9a": ("", 32561, 2),
    "libsvm/a9a.t": ("", 16281, 2),
    "libsvm/dna.scale": ("", 2000, 3),
    "libsvm/dna.scale.t": ("", 1186, 3),
    "text/banking77_train.csv": ("", 10003, 77),
    "text/banking77_test.csv": ("", 3080, 77),
    "text/SMSSpamCollection": ("--label 1", 5574, 2),
    "text/waimai_10k.csv": ("--label label", 11987, 2),
}


def test_no_public_file_is_left_out(shared_data):
    files = {path.relative_to(shared_data).as_posix() for path in shared_data.glob("*/*")}
    assert {name for name in files if not name.startswith("sequences/")} == set(FILES)  # The tagger's are apart.


@pytest.mark.parametrize("name", FILES)
def test_a_public_file_trains_and_is_read_again_alike(run, shared_data, name):
    options, rows, classes = FILES[name]
    trained = run("train", shared_data / name, *options.split(), "-o", "model", "--json").json
    assert (trained["rows"], len(trained["classes"])) == (rows, classes)
    errors = 1 - trained["baseline_accuracy"]  # A rare class may not leave five points to gain.
    assert trained["train_accuracy"] > trained["baseline_accuracy"] + (0.05 if errors > 0.05 else errors / 4)

    again = ["model", shared_data / name, *(options.split() if "--encoding" in options else [])]
    assert run("evaluate", *again, "--json").json["accuracy"] == pytest.approx(trained["train_accuracy"])
    assert len(run("predict", *again).out.splitlines()) == 1 + rows


def test_the_adult_test_file_is_scored_despite_its_title_and_full_stops(run, shared_data):
    result = run("train", shared_data / "tables/adult.data", "--test", shared_data / "tables/adult.test", "--json")
    assert result.json["test_rows"] == 16281
    assert result.json["test_accuracy"] >= 0.848
    assert '">50K." is read as ">50K"' in result.err


@pytest.mark.parametrize(
    ("name", "advice"),
    [("tables/watermelon3_gbk.csv", "--encoding gbk"), ("text/waimai_10k.csv", '--label: "label" (2 values)')],
)
def test_a_file_that_needs_an_option_names_it(run, shared_data, name, advice):
    assert advice in run("train", shared_data / name, status=2).err


def test_the_summary_says_how_each_column_was_treated(run):
    Path("sales.csv").write_text(
        "id;day;price;town;sold\n1;2024-01-05;1,5;Bern;yes\n2;2024-01-06;;Rome;no\n3;2024-01-09;4;Rome;no\n"
    )
    assert run("train", "sales.csv").out.splitlines()[:7] == [
        'Read 3 rows, 7 features; label "sold": no 2, yes 1',
        "  sales.csv: semicolon-separated text, header, decimal comma; "
        "the label is the last column (--label chooses another)",
        "  Left out: id (a row counter)",
        "  Dates: day (weekday)",
        "  Numbers, scaled: price (1 marked gap)",
        "  Categories, a feature for each value: town (2)",
        "  1 gap in numbers filled with the column's mean",
    ]
    assert run("train", "sales.csv", "--numbers", "id", "--categories", "day", "--json").json["features"] == 8


def run_python(code):
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


def test_an_example_loads_no_reader_and_no_extra():
    run_python("""
import sys
from rosenblatt.cli.app import main
assert main(["train", "example:iris"]) == 0
readers = ["libsvm", "libsvm_parser", "delimited", "spreadsheet", "arff", "parquet"]
unwanted = ["python_calamine", "pyarrow.parquet", "matplotlib", "dask", "onnx"]
loaded = {*unwanted, *(f"rosenblatt.reading.{name}" for name in readers)} & set(sys.modules)
assert not loaded, loaded
""")
