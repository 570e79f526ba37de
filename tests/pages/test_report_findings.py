"""What the report tells a practitioner, in Chromium: held-out rows, errors, the threshold, and no folders."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import accuracy_score, confusion_matrix, precision_score, recall_score
from sklearn.pipeline import make_pipeline

from rosenblatt import DualPerceptron, Perceptron, TableEncoder, report
from rosenblatt.model.measures import Scored
from rosenblatt.reading.dataset import Dataset, Places
from rosenblatt.reading.schema import Schema
from tests.plot.cases import BOOK_X, BOOK_Y, BRIEF, XOR_X, XOR_Y, blobs, book, cells, hill

pytestmark = pytest.mark.slow

FOLDER = "/home/ann/secret plans/a very long folder name that would not fit on any phone"
PHONE = {"viewport": {"width": 340, "height": 700}}


def loans(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"debt": random.normal(50, 10, rows).round(), "home": random.choice(["own", "rent"], rows)})
    risk = (X["debt"] - 50) / 10 + 3 * (X["home"] == "rent") - 1.5
    y = np.where(risk + random.logistic(size=rows) > 0, "late", "fine")
    return Dataset(X, y, Places.within(f"{FOLDER}/loans{seed}.csv, line", np.arange(rows) + 2), Schema())


@pytest.fixture(scope="module")
def lender():
    train, test = loans(300, 0), loans(200, 1)
    model = make_pipeline(TableEncoder(), Perceptron(keep="average", probability=True, **BRIEF)).fit(train.X, train.y)
    scored = Scored(test, model.decision_function(test.X)[:, None], model.predict_proba(test.X), "of the test file")
    summary = [f"  {FOLDER}/loans0.csv: commas", f"Tested on {FOLDER}/loans1.csv", "classes N/A, km/h"]
    return model, train, scored, {"held_out": scored, "place": train.places, "summary": summary}


def counts(page, table):
    return [list(map(int, row[1:])) for row in cells(page, table)]


def test_held_out_rows_lead_and_each_figure_names_its_rows(open_report, lender):
    model, train, (test, scores, probabilities, _), words = lender
    page = open_report(model, train.X, train.y, words=words | {"report_rows": True})
    assert page.locator("section").first.get_attribute("id") == "accuracy"
    assert counts(page, "#confusion") == confusion_matrix(test.y, model.predict(test.X)).tolist()
    assert counts(page, "#training-confusion") == confusion_matrix(train.y, model.predict(train.X)).tolist()
    assert ["of the test file" in text for text in page.locator("#accuracy h3").all_inner_texts()] == [True] * 4
    for heading in ["#training-confusion h3", "#model h2", "#verdict h2"]:
        assert "300 training rows" in page.inner_text(heading)
    assert [row[0] for row in cells(page, ".importance")] == ["home", "debt"]

    wrong = np.flatnonzero(model.predict(test.X) != test.y)
    surest = wrong[np.argsort(-np.abs(scores[wrong, 0]), kind="stable")[:10]]
    errors = cells(page, ".errors")
    assert [row[:2] for row in errors] == [[f"loans1.csv, line {at + 2}", test.y[at]] for at in surest]
    assert errors[0][4] == f"{probabilities[surest[0]].max():.1%}"
    assert all(("home=rent" if row[2] == "late" else "home=own") in row[5] for row in errors)
    assert "A positive score means late" in page.inner_text("#errors")

    page.click("#accuracy summary")
    shares, means = calibration_curve(test.y == "late", probabilities[:, 1], n_bins=10)
    assert [row[2:] for row in cells(page, ".bins")] == [[f"{v:.1%}" for v in pair] for pair in np.c_[means, shares]]
    assert page.locator("#calibration .dots").count() == len(means)


def test_the_counts_follow_the_threshold(open_report, lender):
    model, train, (test, _, probabilities, _), words = lender
    page = open_report(model, train.X, train.y, words=words)

    def expected(threshold):
        true, called = test.y == "late", probabilities[:, 1] >= threshold
        shares = precision_score(true, called), recall_score(true, called), (true == called).mean()
        return [*map(str, confusion_matrix(true, called).ravel()[::-1]), *(f"{share:.1%}" for share in shares)]

    def shown():
        return [row[1] for row in cells(page, ".counts")]

    page.locator("#threshold-slider").fill("19")
    page.locator("#threshold-slider").press("ArrowRight")
    assert (page.inner_text("#threshold-value"), shown()) == ("0.2", expected(0.2))
    page.click("#threshold-reset")
    assert shown() == expected(0.5) != expected(0.2)


def test_rows_count_by_their_weights(open_report, lender):
    model, train, scored, words = lender
    test, weights = scored.rows, np.arange(300) % 4.0
    held = scored._replace(rows=replace(test, weights=weights[:200]))
    page = open_report(model, train.X, train.y, words=words | {"held_out": held, "sample_weight": weights})
    for rows, table, line in [(test, "#confusion", "#accuracy .answer"), (train, "#training-confusion", "#model")]:
        pair, own = (rows.y, model.predict(rows.X)), weights[: len(rows.y)]
        assert counts(page, table) == confusion_matrix(*pair, sample_weight=own).tolist()
        assert f"Accuracy {accuracy_score(*pair, sample_weight=own):.1%}" in page.inner_text(line)
        assert "by weight" in page.inner_text(table)
    recall = recall_score(test.y, model.predict(test.X), pos_label="late", sample_weight=weights[:200])
    assert page.inner_text("#recall") == f"{recall:.1%}"
    page.click("#accuracy summary")
    repeated = np.repeat(np.arange(200), weights[:200].astype(int))
    shares, means = calibration_curve(test.y[repeated] == "late", scored.probabilities[repeated, 1], n_bins=10)
    assert [row[2:] for row in cells(page, ".bins")] == [[f"{v:.1%}" for v in pair] for pair in np.c_[means, shares]]


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_rule_says_when_steps_have_weights(open_report, class_weight):
    page = open_report(book(class_weight=class_weight), BOOK_X, BOOK_Y)
    assert ("multiplied by the row's weight" in page.inner_text("#arithmetic")) == bool(class_weight)


def test_the_columns_and_their_weights_fit_a_phone(open_report):
    X, y = loans(100, 0).X.rename(columns={"debt": "outstanding_debt"}), loans(100, 0).y
    page = open_report(make_pipeline(TableEncoder(), Perceptron(**BRIEF)).fit(X, y), X, y, **PHONE)
    assert page.locator(".overflows .weights, .overflows .importance").count() == 0
    assert page.locator(".importance td:last-child").first.bounding_box()["width"] > 250


def test_a_share_is_rounded_alike_everywhere(open_report):
    X, y = [[3, 3]] * 16, [1] * 13 + [-1] * 3  # 81.25%, which JavaScript would round up
    page = open_report(book(), X, y)
    assert page.inner_text("#threshold-accuracy") == "81.2%"
    assert "Accuracy 81.2%" in page.inner_text("#accuracy")


def test_a_table_in_the_summary_keeps_its_columns_and_a_flag_stays_whole(open_report):
    tried = ["     options     accuracy", "  *  --knots 4      99.1%", "     <b>            98.8%"]
    page = open_report(book(), BOOK_X, BOOK_Y, words={"summary": [*tried, "try --max-updates " * 20]}, **PHONE)
    assert page.inner_text("#summary pre").split("\n") == tried
    assert page.locator("#summary code").evaluate_all("all => all.map(a => a.getClientRects().length)") == [1] * 20


def test_without_probabilities_the_threshold_is_on_the_score(open_report):
    page = open_report(book(), BOOK_X, BOOK_Y)
    assert (page.inner_text("#threshold-value"), page.inner_text("#true-positives")) == ("0", "2")
    page.locator("#threshold-slider").press("End")  # The scores are 3, 4 and −1.
    assert (page.inner_text("#threshold-value"), page.inner_text("#true-positives")) == ("4", "1")
    page.locator("#threshold-slider").press("ArrowRight")
    assert page.inner_text("#frame-title") == "Start"


def test_a_shared_page_names_files_and_no_folder_and_fits_a_phone(open_report, lender):
    model, train, _, words = lender
    page = open_report(model, train.X, train.y, words=words, **PHONE)
    assert not re.search("/home|secret|long folder", page.content())
    assert page.inner_text("#summary").split("\n") == [
        "loans0.csv: commas",
        "Tested on loans1.csv",
        "classes N/A, km/h",
    ]
    assert page.title().startswith("loans0.csv")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert page.locator("#accuracy .overflows").count() == 0


@pytest.mark.parametrize("unit", ["line", "row", "file"])
def test_files_of_one_name_are_told_apart(tmp_path, unit):
    parts = [Places.within(f"C:\\Users\\ann\\{year}\\xor.csv, {unit}", np.array([2, 3])) for year in (2023, 2024)]
    report(Perceptron(**BRIEF).fit(XOR_X, XOR_Y), XOR_X, XOR_Y, tmp_path / "a.html", place=Places.joined(parts))
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert all(f"xor.csv ({file}), {unit} {line}" in page for file in (1, 2) for line in (2, 3))
    assert "Users" not in page


def test_a_label_that_training_never_saw_is_an_error(open_report):
    rows = Dataset(BOOK_X, np.array([1, 7, -1]), Places.within("new.csv, line", np.arange(3)), Schema())
    scored = Scored(rows, np.array([[3.0], [4], [-1]]), None, "new")
    page = open_report(book(), BOOK_X, BOOK_Y, words={"held_out": scored})
    assert counts(page, "#confusion") == [[1, 0], [0, 1], [0, 1]]
    assert (page.inner_text("#precision"), page.inner_text("#threshold-accuracy")) == ("50.0%", "66.7%")


def test_a_table_that_is_too_wide_says_so(open_report):
    X, y = blobs(120, 3, 12)
    page = open_report(Perceptron(**BRIEF).fit(X, y), X, y, **PHONE)

    def hints():
        return page.locator("#confusion div:has(> .scroll)").evaluate(
            "box => getComputedStyle(box, '::before').content"
        )

    assert "Scroll sideways" in hints()
    assert page.locator("#confusion .scroll.more").count() == 1
    page.set_viewport_size({"width": 1200, "height": 700})
    page.wait_for_selector("#confusion .overflows", state="detached")
    assert hints() == "none"


def test_the_loss_with_a_margin_is_what_the_mistakes_fell_short_by(open_report):
    model = book(margin=20.0)
    steps = model.trace_.to_frame()
    assert model.loss_curve_.min() < 0
    page = open_report(model, BOOK_X, BOOK_Y)
    loss = page.evaluate("JSON.parse(document.getElementById('data').textContent).curve.loss")
    assert loss == [*(20 - steps["y"] * steps["score"]).groupby(steps["epoch"]).sum(), 0]
    assert "20 − y·score" in page.inner_text("#curve")
    assert "mistake" not in page.inner_text("#model") + page.inner_text("#accuracy")


def test_a_kernel_run_explains_its_settings_and_has_its_own_title(open_report):
    y = pd.Series(XOR_Y, name="parity")
    page = open_report(DualPerceptron(kernel="rbf", gamma=2.0, margin=0.5).fit(XOR_X, y), XOR_X, y)
    assert page.locator("#settings dt").all_inner_texts() == ["rbf kernel", "gamma 2", "margin 0.5"]
    assert page.title().startswith("4 rows: parity, rbf kernel")
    assert open_report(book(), BOOK_X, BOOK_Y).locator("#settings").count() == 0


def test_the_verdict_says_in_which_features_rows_are_one_point(open_report):
    X, y = pd.DataFrame({"town": [f"town {n}" for n in range(30)] + ["big"] * 30}), np.arange(60) < 10
    model = make_pipeline(TableEncoder(categories=["town"]), Perceptron(**BRIEF)).fit(X, y)
    verdict = open_report(model, X, y).inner_text("#verdict")
    assert "the same point in the features town=big, town=(other)" in verdict
    assert "rare values share one (town)" in verdict


def test_a_model_with_knots_has_a_curve_for_each_column(open_report):
    model, X, y = hill()
    page = open_report(model.set_params(perceptron__trace=True, perceptron__max_updates=9).fit(X, y), X, y)
    assert set(page.locator("#curves text.name").all_text_contents()) == {"size", "noise", "adds to the score"}
    assert page.locator("#curves .curve").count() == 2
    page.click("#next")
    assert page.locator("#frame text.name").all_text_contents() == ["noise", "size"]


def test_two_forms_and_two_files_of_one_name_have_their_own_titles(tmp_path):
    titles = set()
    for form, X in [(Perceptron, BOOK_X), (DualPerceptron, BOOK_X), (Perceptron, BOOK_X + 1)]:
        report(form().fit(X, BOOK_Y), X, BOOK_Y, tmp_path / "a.html", place=lambda row: f"a/data.csv, line {row}")
        titles.add(re.search("<title>(data.csv.*)</title>", (tmp_path / "a.html").read_text(encoding="utf-8"))[1])
    assert len(titles) == 3


def test_a_test_file_is_told_from_a_training_file_of_its_name(open_report):
    places = [Places.within(f"{folder}/data.csv, line", np.arange(3)) for folder in ("old", "new")]
    scored = Scored(Dataset(BOOK_X, -BOOK_Y, places[1], Schema()), np.array([[3.0], [4], [-1]]), None, "new")
    words = {"held_out": scored, "place": places[0], "summary": ["old/data.csv and new/data.csv"]}
    page = open_report(book(), BOOK_X, BOOK_Y, words=words)
    assert page.inner_text("#summary") == "data.csv (1) and data.csv (2)"
    assert cells(page, ".errors")[0][0] == "data.csv (2), line 1"


def test_many_classes_get_their_commonest_confusions_which_fit_a_phone(open_report):
    X, y = blobs(800, 4, 77)
    y = np.array([f"a_long_name_for_the_class_number_{label:02}" for label in y])
    model = Perceptron(multiclass="joint", **BRIEF).fit(X, y)
    page = open_report(model, X, y, viewport={"width": 320, "height": 640})
    pairs = Counter((true, called) for true, called in zip(y, model.predict(X), strict=True) if true != called)
    shown = [row.split() for row in page.locator(".confusions tbody tr").all_inner_texts()]
    assert [int(count) for *_, count in shown] == [count for _, count in pairs.most_common(20)]
    assert all(pairs[true, called] == int(count) for true, called, count in shown)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("#accuracy .overflows").count() == 0


def test_a_kernel_says_which_columns_matter(open_report):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["noise", "left", "right"])
    y = X["left"] * X["right"] > 0
    page = open_report(DualPerceptron(kernel="rbf", **BRIEF).fit(X, y), X, y)
    assert [row[0] for row in cells(page, ".importance")][-1] == "noise"
    assert "shuffled" in page.inner_text("#columns")


def test_a_rare_class_with_every_kind_of_feature_has_the_terminals_figures(run, open_page, tmp_path):
    random, count = np.random.default_rng(0), 1500
    opened = pd.to_datetime(1.6e9 + np.sort(random.uniform(0, 4e7, count)), unit="s")
    amount, (u, v) = random.lognormal(4, 1.5, count), random.normal(size=(2, count))
    y = np.where(np.log(amount) + 2 * u * v + random.logistic(size=count) > 8, "fraud", "fair")
    closed = opened + pd.to_timedelta(random.exponential(9, count), unit="D")
    dates = {"opened": opened.strftime("%Y-%m-%d %H:%M"), "closed": closed.strftime("%Y-%m-%d")}
    pd.DataFrame(dates | {"amount": amount, "u": u, "v": v, "y": y}).to_csv("deals.csv", index=False)
    options = "--time opened --pairs u*v --knots 4 --tails log --epochs 3 --threshold recall=0.8 --predictions held.csv"
    result = run("train", "deals.csv", *options.split(), "--report", "a.html", "-o", "m.npz", "--json").json
    page, held = open_page(tmp_path / "a.html", viewport={"width": 320, "height": 640}), result["held_out"]
    assert page.inner_text("#accuracy .answer").startswith(
        f"AUC {held['auc']:.3f}, and average precision {held['average_precision']:.3f}"
    )
    assert page.inner_text("#threshold-accuracy") == f"{held['accuracy']:.1%}"
    assert float(page.inner_text("#threshold-value")) == pytest.approx(result["threshold"], rel=0.01)
    assert np.sum(counts(page, "#confusion")) == len(pd.read_csv("held.csv"))
    named = set(page.locator(".importance tbody th").all_inner_texts())
    assert {"u × v", "amount", "opened", "days from opened to closed"} <= named
    assert {"100", "1000"} & set(page.locator('#curves svg:has-text("amount") text').all_text_contents())
    page.click("#last")
    assert page.inner_text("#frame-title") == "The model"
    assert page.evaluate("document.documentElement.scrollWidth") == 320
