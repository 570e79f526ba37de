import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss, recall_score, roc_auc_score
from sklearn.pipeline import make_pipeline

import rosenblatt
from rosenblatt import InputError, Model
from rosenblatt.model.model import as_model

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
STORED = Path(__file__).parents[1] / "file"


def after(model, table, way, label="y"):
    model = as_model(model)
    if way == "batch":
        model.learn(table)
        return model
    for record in table.to_dict("records"):
        model.learn_one(record, record[label])  # The label's own column is no feature.
    return model


@pytest.fixture(scope="module")
def model_of_a(trained, months):
    return trained(months(60_000, "a", 0))


@pytest.fixture(scope="module")
def intents(shared_data, trained):
    """A model of 25 intents from 600 rows, its test rows, the rows that it did not see, and those of other intents."""
    rows, test = (pd.read_csv(shared_data / "text" / f"banking77_{part}.csv") for part in ("train", "test"))
    known = sorted(set(rows["category"]))[:25]
    seen = rows[rows["category"].isin(known)].groupby("category").sample(24, random_state=0)
    return trained(seen), test[test["category"].isin(known)], rows.drop(seen.index), test


@pytest.mark.parametrize("way", ["batch", "records"])
def test_corrections_are_learnt_and_cost_nothing(intents, accuracy, way):
    model, test, others, _ = intents
    others = others[others["category"].isin(model.classes)]
    wrong = others[rosenblatt.predict(model, others)["prediction"].to_numpy() != others["category"].to_numpy()]
    corrections = wrong[wrong["category"] == wrong["category"].mode()[0]][:10]
    learnt = after(model, corrections, way, "category")
    assert accuracy(learnt, corrections, "category") >= 0.8
    assert accuracy(learnt, test, "category") >= accuracy(model, test, "category") - 0.005


@pytest.mark.parametrize("way", ["batch", "records"])
def test_new_classes_are_learnt_from_30_rows(intents, accuracy, way):
    model, test, others, every = intents
    recalls, kept = [], []
    for name in sorted(set(others["category"]) - set(model.classes))[:6]:
        learnt = after(model, others[others["category"] == name].sample(30, random_state=0), way, "category")
        recalls.append(accuracy(learnt, every[every["category"] == name], "category"))
        kept.append(accuracy(learnt, test, "category"))
    assert np.mean(recalls) >= 0.85
    assert np.mean(kept) >= accuracy(model, test, "category") - 0.01


def spots(centres, rows, seed):
    """Each class is a round cloud of deviation 1, so those whose centres are 7 apart hardly overlap."""
    generator = np.random.default_rng(seed)
    labels = generator.choice(list(centres), rows)
    table = pd.DataFrame(generator.normal([centres[label] for label in labels]), columns=["u", "v"])
    return table.assign(shop=generator.choice(list("pqr"), rows), y=labels)


@pytest.fixture(scope="module")
def three_spots(trained):
    centres = {"b": (0, 0), "d": (7, 0), "f": (0, 7)}
    return trained(spots(centres, 1500, 0)), spots(centres, 2000, 1)


@pytest.mark.parametrize("way", ["batch", "records"])
@pytest.mark.parametrize(
    ("centres", "rows"),
    [({"a": (7, 7)}, 30), ({"z": (14, 0)}, 30), ({"c": (7, 7)}, 300), ({"c": (7, 7), "e": (14, 7)}, 200)],
)
def test_new_classes_of_a_table_leave_the_old_their_rows(three_spots, accuracy, way, centres, rows):
    model, test = three_spots
    learnt = after(model, spots(centres, rows, 2), way)
    assert accuracy(learnt, spots(centres, 500, 3)) >= 0.85
    assert accuracy(learnt, test) >= accuracy(model, test) - 0.01


def test_a_new_class_on_top_of_an_old_one_takes_little_but_what_a_new_category_tells(three_spots, accuracy):
    model, test = three_spots
    twins = spots({"twin": (7, 0)}, 230, 2)
    assert accuracy(after(model, twins[:30], "batch"), test) >= accuracy(model, test) - 0.015
    learnt = after(model, twins[:30].assign(shop="new"), "batch")
    assert accuracy(learnt, twins[30:].assign(shop="new")) >= 0.85
    assert accuracy(learnt, test) >= accuracy(model, test) - 0.015


def test_a_new_class_is_placed_alike_after_saving(three_spots):
    whole, stopped = as_model(three_spots[0]), as_model(three_spots[0])
    records = spots({"c": (7, 7)}, 12, 2).assign(shop=list("pxyz") * 3).to_dict("records")
    for record in records:
        stopped = pickle.loads(pickle.dumps(stopped))
        for model in (whole, stopped):
            model.learn_one(record, "c")
    assert [*map(whole.predict_proba_one, records)] == [*map(stopped.predict_proba_one, records)]


def test_the_mean_of_a_class_of_few_rows_is_not_kept(trained):
    table = pd.concat([spots({"b": (0, 0), "d": (7, 0)}, 200, 0), spots({"few": (50, 50)}, 4, 1)])
    model = trained(table)
    features = model.features(table.drop(columns="y"))
    means = model.classifier.attributes["_means"]
    assert_allclose(means[0], features[(table["y"] == "b").to_numpy()].mean(axis=0), atol=1e-5)
    assert_allclose(means[2], features.mean(axis=0), atol=1e-5)


def test_many_rows_of_one_class_do_not_pull_every_category_their_way(trained, accuracy):
    generator = np.random.default_rng(0)
    flags = generator.integers(2, size=(6000, 20))
    table = pd.DataFrame(np.array(["off", "on"])[flags]).add_prefix("flag")
    table["y"] = np.where(1.5 * flags[:, :3].sum(axis=1) - 3 + generator.logistic(size=6000) > 0, "yes", "no")
    model, later, test = trained(table[:1000]), table[1000:2000], table[2000:]
    assert accuracy(after(model, later[later["y"] == "yes"][:300], "batch"), test) > accuracy(model, test) - 0.015


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("web", "web"),
        ("sent from the form on the web", "called from the shop"),
        ("sent from the form on the web",) * 2,
        ("This message is confidential and meant only for its addressee, so delete it if it is not for you",) * 2,
    ],
)
def test_one_record_with_a_new_column_does_not_swing_the_rest(trained, months, accuracy, first, later):
    model, test = trained(months(3000, "a", 0)), months(3000, "a", 1).assign(source=later)
    learnt = as_model(model)
    learnt.learn_one({"a": -0.5, "source": first}, "yes")
    assert accuracy(learnt, test) > accuracy(model, test) - 0.02


def test_more_noisy_text_helps_and_one_correction_is_enough(shared_data, trained, accuracy):
    rows = pd.read_csv(shared_data / "text" / "waimai_10k.csv").sample(4500, random_state=0)
    model, test = trained(rows[:1000], label="label"), rows[2500:]
    learnt = after(model, rows[1000:2500], "batch")
    assert accuracy(learnt, test, "label") > accuracy(model, test, "label")
    wrong = test[rosenblatt.predict(learnt, test)["prediction"].to_numpy() != test["label"].to_numpy()]
    mended = []
    for text, label in zip(wrong["review"][:20], wrong["label"][:20], strict=True):
        learnt.learn_one({"review": text}, label)
        mended.append(learnt.predict_one({"review": text}) == label)
    assert np.mean(mended) >= 0.9


def test_it_follows_a_change_with_its_probabilities_and_importance(model_of_a, months, trained, accuracy):
    month, test = months(5000, "b", 1), months(10_000, "b", 2)
    learnt = after(model_of_a, month, "batch")
    assert accuracy(learnt, test) > accuracy(trained(month), test) - 0.01
    found = rosenblatt.predict(learnt, test, probabilities=True)["probability_yes"]
    assert log_loss(test["y"], found) < 1.04 * log_loss(test["y"], 1 / (1 + np.exp(-3 * test["b"])))
    importance = rosenblatt.show(learnt).to_dict()["importance"]
    assert importance["b"] > 4 * importance["a"]


@pytest.mark.parametrize("noisy", [False, True])
def test_classes_that_change_places_are_no_corrections(trained, months, accuracy, noisy):
    first, later = (months(2000, "a", seed) for seed in (0, 1))
    if not noisy:
        first, later = (table.assign(y=np.where(table["a"] > 0, "yes", "no")) for table in (first, later))
    model, later = trained(first), later.assign(y=later["y"].map({"yes": "no", "no": "yes"}))
    assert accuracy(after(model, later[:500], "records"), later[500:]) > 1 - accuracy(model, later[500:]) - 0.05


def test_twelve_quiet_months_cost_nothing(model_of_a, months, accuracy):
    model, test = as_model(model_of_a), months(20_000, "a", 20)
    for seed in range(1, 13):
        model.learn(months(5000, "a", seed))
    assert accuracy(model, test) > (test["a"].gt(0) == test["y"].eq("yes")).mean() - 0.003


@pytest.mark.parametrize("way", ["batch", "records"])
@pytest.mark.parametrize("batch", ["one class", "sorted", "mistakes", "noise"])
def test_an_unfair_batch_does_little_harm(trained, months, accuracy, way, batch):
    model, rows, test = trained(months(3000, "a", 0)), months(1500, "a", 1), months(5000, "a", 2)
    rows = {
        "one class": rows[rows["y"] == "yes"][:300],
        "sorted": rows.sort_values("y"),
        "mistakes": rows[rows["a"].gt(0) != rows["y"].eq("yes")],
        "noise": rows.assign(y=np.where(np.arange(1500) % 5, rows["y"], rows["y"][::-1])),
    }[batch]
    assert accuracy(after(model, rows, way), test) > accuracy(model, test) - 0.01


def test_a_rare_class_keeps_its_rank_and_its_threshold_moves(trained):
    def table(seed, slope):
        generator = np.random.default_rng(seed)
        a, x = generator.lognormal(3.5, 1.4, 20_000), generator.normal(size=20_000)
        odds = 0.7 * np.log(a) + slope * x - 6.5
        return pd.DataFrame({"a": a, "x": x, "y": (odds + generator.logistic(size=20_000) > 0).astype(int)}), odds

    model, (test, odds) = trained(table(0, 0.2)[0], threshold="recall=0.8"), table(2, 2)
    learnt = after(model, table(1, 2)[0], "batch")
    found = rosenblatt.predict(learnt, test, probabilities=True)
    assert roc_auc_score(test["y"], found["probability_1"]) > roc_auc_score(test["y"], odds) - 0.01
    assert found["probability_1"].mean() == pytest.approx(test["y"].mean(), rel=0.15)
    assert recall_score(test["y"], found["prediction"]) == pytest.approx(0.8, abs=0.05)
    assert (found["prediction"] == (found["probability_1"] >= learnt.classifier.attributes["threshold_"])).all()


def test_it_gains_categories_and_columns_and_no_ignored_one(trained, months, accuracy):
    def later(seed):
        table = months(3000, "a", seed).assign(secret=lambda rows: rows["y"])
        table["hint"] = table["y"].eq("yes") + np.random.default_rng(seed).normal(size=3000) / 2
        return table.assign(shop=np.where(table["y"].eq("no") & table["b"].gt(1), "closed", table["shop"]))

    model = trained(months(2000, "a", 0).assign(secret="x"), label="y", ignore="secret")
    gained = model.learn(later(1)).gained
    assert (gained.columns, gained.categories) == (["hint"], {"shop": 1})
    assert accuracy(model, later(2)) > 0.89
    with pytest.raises(InputError, match="hint"):
        accuracy(model, months(2000, "a", 3))
    model.learn_one({"a": 1.0, "stray": "key"}, "yes")
    assert accuracy(model, later(2)) > 0.89  # A file may lack a column that few rows had.


def test_the_figure_is_of_rows_that_were_not_yet_learnt(trained):
    generator = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in generator.integers(3000, size=8)) for _ in range(1000)]
    table = pd.DataFrame({"text": texts, "y": generator.choice(["p", "q"], 1000)})
    result = rosenblatt.train(table[200:], resume=trained(table[:200]), epochs=2).to_dict()
    assert result["train_accuracy"] > 0.9
    assert result["held_out_accuracy"] == pytest.approx(0.5, abs=0.06)


def test_a_bad_row_in_a_file_is_named_and_changes_nothing(trained, months, write):
    model, rows = trained(months(300, "a", 0)), months(300, "a", 1).assign(extra=1.5)
    rows.loc[250, "extra"], before = 1e200, pickle.dumps(model)
    with pytest.raises(InputError, match="line 252"):
        model.learn(write(rows.to_csv(index=False)))
    assert pickle.dumps(model) == before


def test_a_record_is_scored_as_before_until_something_is_learnt(trained, mixed):
    table = pd.DataFrame([record | {"y": label} for record, label in mixed])
    table["day"] = pd.date_range("2024-01-01", periods=len(table), freq="7h").astype(str)
    model = trained(table, label="y", knots=4, pairs="size*shop", balanced=True)
    learnt = as_model(model)
    learnt.learn_one({}, "a", 1e-12)
    for record in [*table[:40].to_dict("records"), {"TEXT": "zzz", "Shop": "S1"}, {"text": "cold cold, cheaper"}]:
        assert learnt.predict_proba_one(record) == pytest.approx(model.predict_proba_one(record), abs=1e-4)
        assert learnt.predict_one(record) == model.predict_one(record)
    learnt.learn(table.assign(text=table["text"] + " and more"))
    by_record = [list(learnt.predict_proba_one(record).values()) for record in table.to_dict("records")]
    assert_allclose(learnt.probabilities(learnt.scores(table)), by_record, atol=1e-9)


def test_balanced_class_weights_go_on_counting(months):
    def thinned(seed):
        table = months(6000, "a", seed)
        return table[table["y"].eq("no") | (table.index % 6 == 0)]

    first, test = thinned(0), months(5000, "a", 2)
    pipeline = make_pipeline(rosenblatt.TableEncoder(), rosenblatt.Perceptron(class_weight="balanced"))
    learnt = after(pipeline.fit(first[:300].drop(columns="y"), first["y"][:300]), thinned(1), "batch")
    assert (rosenblatt.predict(learnt, test)["prediction"] == "yes").mean() == pytest.approx(0.5, abs=0.05)


def test_the_positive_class_stays(trained, months):
    model = trained(months(500, "a", 0), positive="no")
    model.learn_one({"a": 1.0}, "maybe")
    model.learn(months(500, "a", 1))
    assert model.classes == ["not no", "no"]
    assert model.predict_one({"a": -2}) == "no"


def test_a_third_class_ends_a_threshold(trained, months):
    model = trained(months(500, "a", 0), threshold=0.1)
    with pytest.warns(rosenblatt.Notice, match="threshold"):
        model.learn_one({"a": 1.0}, "maybe")
    assert "threshold_" not in pickle.loads(pickle.dumps(model)).classifier.attributes


def test_a_sparse_model_gains_indices(write):
    model = as_model(rosenblatt.train(write("1 1:1\n0 2:1\n" * 20, "old.svm")).model)
    model.learn(write("1 5:3\n0 7:2\n2 9:1\n" * 20, "new.svm"))
    model = pickle.loads(pickle.dumps(model))
    model.learn_one({12: 1}, 1)
    assert model.schema.width == 12
    assert [model.predict_one({index: value}) for index, value in [(1, 1), (2, 1), (5, 3), (7, 2), (9, 1)]] == [
        1,
        0,
        1,
        0,
        2,
    ]


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("format_[12]/*.npz")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_stored_models_go_on(path):
    try:
        model = Model.load(path)
    except InputError:
        return  # a tagger
    record = dict.fromkeys(model.schema.feature_names(), 1)
    if model.classifier.is_dual or model.encoding is None:
        with pytest.raises(InputError, match=r"primal|encoder"):
            model.learn_one(record, model.classes[0])
        return
    label = next(label for label in model.classes if label != model.predict_one(record))
    for _ in range(200):
        model.learn_one(record, label)
    assert pickle.loads(pickle.dumps(model)).predict_one(record) == label


def test_a_textbook_model_goes_on_by_the_book(trained):
    model = trained("example:textbook", textbook=True, epochs=2)
    for record, label in [({"x1": 3, "x2": 3}, 1), ({"x1": 4, "x2": 3}, 1), ({"x1": 1, "x2": 1}, -1)] * 2:
        model.learn_one(record, label)
    assert (model.classifier.coef.tolist(), model.classifier.attributes["intercept_"].tolist()) == ([[2, 2]], [-2])
    with pytest.raises(InputError, match="classes"):
        model.learn_one({"x1": 0, "x2": 0}, 5)
    model.learn("example:textbook", epochs=9)
    assert (model.classifier.coef.tolist(), model.classifier.attributes["intercept_"].tolist()) == ([[1, 1]], [-3])


def test_weights_that_were_changed_by_hand_are_the_start(trained, months):
    pipeline = after(trained(months(500, "a", 0)), months(100, "a", 1), "batch").to_sklearn()
    pipeline[1].coef_ = -pipeline[1].coef_
    model = as_model(pipeline)
    model.learn_one({}, "no")
    assert model.predict_one({"a": 2.0}) == "no"


def test_a_copy_of_the_label_that_training_left_out_is_not_pointed_out():
    x = np.random.default_rng(0).normal(size=200)
    rows = pd.DataFrame({"x": x, "final": np.where(x > 0, "a", "b")}).assign(y=lambda rows: rows.final)
    model = as_model(rosenblatt.train(rows, label="y", ignore=["final"]).model)
    with warnings.catch_warnings(action="error", category=rosenblatt.Notice):
        for record in rows.to_dict("records"):
            model.learn_one(record, record["y"])
    assert model.predict_one({"x": 2.0, "final": "b"}) == "a"
