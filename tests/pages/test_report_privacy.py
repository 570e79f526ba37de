"""A report is safe to send: whole pages, with their scripts' data, are searched for the cells of their rows."""

import html
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from rosenblatt import DualPerceptron, InputError, Perceptron, TableEncoder, report
from tests.plot.cases import BRIEF, blobs

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")


def data_of(path="page.html"):
    return json.loads(re.search(r'<script id="data".*?>(.*?)</script>', Path(path).read_text(encoding="utf-8"))[1])


def text_of(path="page.html"):
    """The whole page, with no escape left to hide behind."""
    page = html.unescape(Path(path).read_text(encoding="utf-8"))
    return (page + json.dumps(data_of(path), ensure_ascii=False)).lower()


def found_in(page, cells):
    return sorted(cell for cell in {str(cell).lower() for cell in cells} if cell in page)


def words_in(text):
    return set(re.findall(r"[a-z]{4,}", text.lower()))


@pytest.fixture(scope="module")
def own_words():
    """Those that any page may have, since they stand in our source."""
    source = Path(__file__).resolve().parents[2] / "src"
    files = [path for path in source.rglob("*") if path.suffix in (".py", ".js", ".css", ".html")]
    return words_in(" ".join(path.read_text(encoding="utf-8") for path in files))


def clients(count=400):
    """Every rare value foretells the label, so that the model leans on it."""
    random = np.random.default_rng(0)
    left = random.random(count) < 0.4

    def private(prefix, size):  # Each value has about `size` rows, all of one class.
        return [f"{prefix}{'xz'[int(own)]}{chr(97 + n % 26)}{chr(97 + n // 26)}q" for own, n in _groups(left, size)]

    calls = np.where(left & (random.random(count) < 0.3), " ring 07700900461", "")
    moods = np.where(left ^ (random.random(count) < 0.2), "awful", "lovely")
    notes = zip(moods, private("surname", 4), calls, strict=True)
    return pd.DataFrame(
        {
            "street": private("street", 5),
            "plan": np.where(left ^ (random.random(count) < 0.3), "basic", "family"),
            "agent": np.where(left & (random.random(count) < 0.3), "kim@example.org", "nobody"),
            "salary": (random.lognormal(10, 1.2, count) * (1 + left)).round(2) + 0.003,
            "joined": pd.to_datetime(1.6e9 + random.uniform(0, 5e7, count).round(), unit="s").astype(str),
            "note": [f"the service was {mood} says mr {name}{call}" for mood, name, call in notes],
            "left": np.where(left ^ (random.random(count) < 0.05), "yes", "no"),
        }
    )


def _groups(labels, size):
    seen = Counter()
    for label in labels:
        yield label, seen[label] // size
        seen[label] += 1


def secrets_of(table):
    names = table["note"].str.extract(r"(surname\w+)")[0]
    return [*table["street"], *names, *table["salary"], *table["joined"], "07700", "900461", "kim@"]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--knots 6 --cv 3 --pairs street*plan,agent*salary,plan*salary",
        "--kernel rbf --epochs 3",
        "--dual --no-holdout --epochs 2",
        "--test clients.csv",
    ],
)
def test_a_page_holds_no_cell_and_names_no_row(run, options):
    table = clients()
    table.to_csv("clients.csv", index=False)
    options += " --text note --categories street,agent --max-updates 150 --report page.html"
    run("train", "clients.csv", *options.split())
    page, data = text_of(), data_of()
    assert found_in(page, secrets_of(table)) == []
    assert not re.search(r"line \d|row \d+, class|note:\*|note:\w+\*", page)
    assert len(data["player"]["frames"]) > 10
    for view in data["scene"]["view"], data["player"]["view"]:
        assert view["labels"] == sorted(view["labels"])
    assert {frame.get("row") for frame in data["player"]["frames"]} == {None}
    assert "kernel" in options or {"basic", "awful"} <= words_in(page)


def test_the_rows_are_there_when_they_are_asked_for(run):
    table = clients()
    table.to_csv("clients.csv", index=False)
    run("train", "clients.csv", "--text", "note", "--max-updates", 150, "--report", "page.html", "--report-rows")
    assert len(found_in(text_of(), table["street"])) > 10
    assert "clients.csv, line " in text_of()
    assert "share it as you would the data" in text_of()


def test_a_textbook_run_keeps_its_steps_but_names_no_error(run):
    X, y = blobs(60, 3, 2)
    pd.DataFrame(X.round(4)).assign(y=y).to_csv("rows.csv", index=False, header=list("abcy"))
    run("train", "rows.csv", "--textbook", "--epochs", 3, "--report", "page.html")
    first = data_of()["player"]["frames"][1]["blocks"][0]["lines"]
    assert first[:2] == ["rows.csv, line 2, class 0", f"x = {tuple(X[0].round(4).tolist())}".replace("-", "−")]
    assert "rows.csv, line" not in Path("page.html").read_text(encoding="utf-8").partition('<script id="data"')[0]


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
def test_no_number_of_a_short_row_follows_from_the_arithmetic(tmp_path, form):
    X, y = blobs(12, 3, 2)
    X, y = np.r_[X, X[:1]].round(4) + 10, np.r_[y, 1 - y[0]]  # One point has both labels, and so is a witness.
    model, path = form(trace=True, **BRIEF).fit(X, y), tmp_path / "page.html"
    cells = [f"{cell:.5g}" for cell in X.ravel() if len(f"{cell:.5g}") == 6]
    report(model, X, y, path)
    assert found_in(text_of(path), cells) == []
    assert not re.search(r"[wα] = \(|row \d", json.dumps(data_of(path), ensure_ascii=False))
    assert 'class="gram"' not in text_of(path)
    report(model, X, y, path, report_rows=True)
    assert len(found_in(text_of(path), cells)) > 6
    with pytest.raises(InputError, match="report_rows"):
        report(model, X, y, path, report_rows="no")


@pytest.mark.parametrize(
    ("steps", "column"),
    [
        ([CountVectorizer()], "note"),
        ([OneHotEncoder(sparse_output=False), StandardScaler()], ["street", "plan", "agent"]),
    ],
)
def test_the_names_that_other_transformers_give_are_held_to_the_same_rule(tmp_path, steps, column):
    table = clients()
    model = make_pipeline(*steps, Perceptron(trace=True, **BRIEF)).fit(table[column], table["left"])
    report(model, table[column], table["left"], tmp_path / "page.html")
    assert found_in(text_of(tmp_path / "page.html"), secrets_of(table)) == []
    assert {"awful", "basic"} & words_in(text_of(tmp_path / "page.html"))


def test_a_value_that_repeats_in_one_persons_rows_is_not_common(tmp_path):
    X = pd.DataFrame({"who": [f"person{n // 25}x" for n in range(2500)], "n": np.arange(2500) % 7})
    y = np.arange(2500) // 25 % 2
    report(make_pipeline(TableEncoder(), Perceptron(**BRIEF)).fit(X, y), X, y, tmp_path / "page.html")
    assert not re.search(r"person\d", text_of(tmp_path / "page.html"))


def test_the_summary_loses_the_cells_that_it_quotes(run):
    Path("few.csv").write_text("who,age,y\nAdalbert,30,a\nBrunhild,41,b\nCunegond,35,a\nBrunhild,44,b\n")
    assert "Adalbert" in run("train", "few.csv", "--categories", "who", "--report", "page.html").out
    assert found_in(text_of(), ["adalbert", "brunhild", "cunegond"]) == []
    X, y = blobs(9, 3, 2)
    lines = ['Column "x1" has "Adalbert" and "?"']
    report(Perceptron(**BRIEF).fit(X, y), X, y, "page.html", summary=lines)
    assert 'column "x1" has "…" and "?"' in text_of()


def test_no_passenger_of_the_titanic_is_in_its_report(run, shared_data, own_words):
    path = shared_data / "tables" / "titanic.csv"
    run("train", path, "--label", "Survived", "--report", "page.html")
    table, page = pd.read_csv(path), text_of()
    counts = Counter(word for name in table["Name"] for word in words_in(name))
    assert {word for word in words_in(page) - own_words if 0 < counts[word] < 20} == set()
    tokens = set(re.findall(r"[\w./]+", re.sub(r'"(?:points|regions|borders|point|oldpoint)": ?\[[^a-z]*', "", page)))
    codes = {code.lower() for code in [*table["Ticket"], *table["Cabin"].dropna()] if len(code) > 3} - own_words
    assert tokens & codes == set()
    assert found_in(page, [fare for fare in table["Fare"] if len(str(fare)) > 6]) == []
    assert "female" in page


def test_no_message_is_in_the_report_on_the_sms(run, shared_data, own_words):
    path = shared_data / "text" / "SMSSpamCollection"
    run("train", path, "--label", 1, "--report", "page.html")
    messages, page = [line.partition("\t")[2] for line in path.read_text(encoding="utf-8").splitlines()], text_of()
    counts = Counter(word for message in messages for word in words_in(message))
    assert {word for word in words_in(page) - own_words if 0 < counts[word] < 15} == set()
    numbers = {number for message in messages for number in re.findall(r"\d{5,}", message)}
    assert numbers & set(re.findall(r"(?<![\d.])\d{5,}", page)) <= {"100000"}
    reasons = re.findall(r'class="reason">([a-z]+)<', page)
    assert len(reasons) > 20
    assert page.index("auc 0.9") < page.index("accuracy 9")
