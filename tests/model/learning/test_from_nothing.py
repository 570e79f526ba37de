import copy
import math
import pickle
import sys
import threading
from contextlib import nullcontext
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rosenblatt
from rosenblatt import InputError, Model
from rosenblatt.model.learning import growth
from rosenblatt.model.model import as_model

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")


def after(stream, model=None):
    model = model or Model()
    for record, label in stream:
        model.learn_one(record, label)
    return model


def progressive(stream):
    model, right = Model(), []
    for record, label in stream:
        right.append(model.predict_one(record) == label)
        model.learn_one(record, label)
    return np.array(right), model


def kinds(model):
    return {plan.column: plan.kind for plan in model.encoding.plans}


def test_it_predicts_nothing_and_then_the_one_class(tmp_path):
    model = Model()
    assert (model.predict_one({"a": 1}), model.predict_proba_one({"a": 1})) == (None, {})
    model.learn_one({}, "bad")
    model.save(tmp_path / "model")
    for each in (model, Model.load(tmp_path / "model")):
        assert (each.predict_one({"a": 1}), each.predict_proba_one({})) == ("bad", {"bad": 1.0})


def test_a_first_batch_may_have_one_class():
    assert "1 row" in str(Model().learn([{"text": "Cold soup", "y": "bad"}]))


def test_two_texts_are_enough_to_tell_words():
    model = after([({"text": "Cold soup"}, "bad"), ({"text": "Great pizza"}, "good")] * 2)
    assert [model.predict_one({"text": text}) for text in ("cold pasta", "GREAT pasta")] == ["bad", "good"]


def test_a_record_is_scored_as_a_row_of_a_table_is(mixed):
    right, model = progressive(mixed)
    assert right[-300:].mean() > 0.85
    assert kinds(model) == {"size": "number", "shop": "category", "text": "text"}
    records = [record | {"text": f"{record.get('text', '')} Unheard-of cold"} for record, _ in mixed[:50]]
    table = rosenblatt.predict(model, pd.DataFrame(records), probabilities=True)
    assert table["prediction"].tolist() == list(map(model.predict_one, records))
    by_record = [list(model.predict_proba_one(record).values()) for record in records]
    assert_allclose(table.filter(like="probability_").to_numpy(), by_record, atol=1e-5)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_units_do_not_matter(months, scale):
    table = months(1500, "a", 0)
    table["a"] = (table["a"] + 1000) * scale
    right, _ = progressive(zip(table.drop(columns="y").to_dict("records"), table["y"], strict=True))
    assert right.mean() > (table["a"].gt(1000 * scale) == table["y"].eq("yes")).mean() - 0.02


def test_one_wild_number_does_not_flatten_its_column(months):
    table = months(1500, "a", 0)
    table.loc[100, "a"] = 1e15
    right, _ = progressive(zip(table.drop(columns="y").to_dict("records"), table["y"], strict=True))
    assert right[200:].mean() > 0.8


def test_counts_of_words_are_learnt_from_keys_that_come_and_go(mixed):
    stream = [(dict.fromkeys(record.get("text", "").split(), 1 + at % 2), y) for at, (record, y) in enumerate(mixed)]
    assert progressive(stream)[0][-300:].mean() > 0.75


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["ok", *(f"the soup was cold on day {day}" for day in range(40))], "text"),
        (["New York", "Los Angeles"] * 20, "category"),
        (["unknown", *range(40)], "number"),
        ([1, *"abc" * 13], "category"),
        (["12.5", "7", "?"] * 13, "number"),
        (["02139", "02140"] * 20, "category"),
        ([True, False] * 20, "number"),
    ],
)
def test_the_first_value_does_not_settle_a_columns_kind(values, kind):
    assert kinds(after(({"v": value}, at % 2) for at, value in enumerate(values))) == {"v": kind}


def test_a_column_keeps_what_it_learnt_when_its_kind_changes():
    right, model = progressive([({"city": "New York"}, "east"), ({"city": "Los Angeles"}, "west")] * 20)
    assert right[2:].all()
    assert kinds(model) == {"city": "category"}


def test_labels_are_matched_as_in_a_file():
    assert after([({}, "Spam"), ({}, "ham"), ({}, "spam "), ({}, 7)]).classes == ["7", "Spam", "ham"]
    assert after([({}, np.int64(2)), ({}, "1"), ({}, 2.0)]).classes == [1, 2]
    assert list(map(type, after([({}, True), ({}, 0)]).classes)) == [bool, bool]


@pytest.mark.parametrize("stop", [1, 2, 20, 400])
@pytest.mark.parametrize("way", ["file", "pickle", "copy", "pipeline"])
def test_stopping_changes_nothing(mixed, tmp_path, monkeypatch, stop, way):
    monkeypatch.setattr(growth, "MAX_GAINED", 500)  # It forgets on the way.
    stopped = after(mixed[: stop + 4 * (way == "pipeline")])
    if way == "file":
        stopped.save(tmp_path / "model")
        stopped = Model.load(tmp_path / "model")
    elif way == "pipeline":
        rosenblatt.save(stopped.to_sklearn(), tmp_path / "model")
        stopped, stop = Model.load(tmp_path / "model"), stop + 4
    else:
        stopped = pickle.loads(pickle.dumps(stopped)) if way == "pickle" else copy.copy(stopped)
    assert pickle.dumps(after(mixed[stop:], stopped)) == pickle.dumps(after(mixed))


@pytest.mark.parametrize(
    ("record", "label", "weight"),
    [
        ([1, 2], "a", 1),
        (None, "a", 1),
        ({"text": "some new words", "shop": "new", "size": math.inf}, "new", 1),
        ({"other": "new", "another": 10**400}, "new", 1),
        ({"size": 1e200}, "a", 1),
        ({"text": "some new words"}, None, 1),
        ({"text": "some new words"}, math.nan, 1),
        ({"text": "some new words"}, " ", 1),
        ({"text": "some new words"}, ["a"], 1),
        ({"text": "some new words"}, "new", -1),
        ({"text": "some new words"}, "new", "heavy"),
        ({"size": object()}, "a", 1),
    ],
)
@pytest.mark.parametrize("seen", [0, 50])
def test_a_bad_record_changes_nothing(mixed, record, label, weight, seen):
    model, twin = after(mixed[:seen]), after(mixed[:seen])
    with pytest.raises(InputError):
        model.learn_one(record, label, weight)
    assert pickle.dumps(model) == pickle.dumps(twin)
    assert pickle.dumps(after(mixed[50:60], model)) == pickle.dumps(after(mixed[50:60], twin))


@pytest.mark.parametrize("name", ["weights", "features", "progress", "held"])
def test_damage_to_what_was_learnt_is_an_error(mixed, name):
    model = after(mixed[:20])
    header, arrays = model.classifier.attributes["_learning"]
    with pytest.raises(InputError, match="damaged"):
        model.with_attributes(_learning=(header, arrays | {name: arrays[name][1:]})).learn_one(*mixed[0])


def test_amounts_are_refused_as_labels():
    with pytest.raises(InputError, match="whole numbers"):
        after([({}, 0.5), ({}, 1.25), ({}, 2.75)])


def test_predicting_and_rows_of_weight_0_change_nothing(mixed):
    model = Model()
    for (record, label), (other, _) in zip(mixed[:100], mixed[100:], strict=False):
        changing = dict(other)
        model.predict_one(changing)
        model.learn_one(other, "never", 0)
        model.predict_one(changing)
        changing.clear()
        changing.update(record)
        model.learn_one(changing, label)
    assert pickle.dumps(model) == pickle.dumps(after(mixed[:100]))


def test_weights_count():
    model = Model()
    for _ in range(500):
        model.learn_one({}, "heavy", 3)
        model.learn_one({}, "light")
        model.learn_one({}, "light")
        model.learn_one({}, "heavy", 3)
    assert model.predict_proba_one({})["heavy"] == pytest.approx(0.75, abs=0.05)


def test_memory_is_bounded_and_what_recurs_is_kept(monkeypatch):
    monkeypatch.setattr(growth, "MAX_GAINED", 1000)
    stream = (
        ({"id": f"u{row}", "text": f"{'good' if row % 2 else 'poor'} w{row} x y", f"key{row}": 2.5}, row % 2)
        for row in range(3000)
    )
    model = after(stream)
    assert 500 <= model.encoding.n_features <= 1000
    assert {"text:good", "id=u2999", "key2999"} <= set(model.feature_names())
    assert not {"text:w7", "id=u7", "key7"} & set(model.feature_names())
    assert [model.predict_one({"text": text}) for text in ("good", "poor")] == [1, 0]


def test_threads_predict_and_save_while_one_learns(mixed):
    model, faults, done = after(mixed[:5]), [], threading.Event()

    def read(work):
        try:
            while not done.is_set():
                work()
        except Exception as error:
            faults.append(error)

    def predict():
        assert sum(model.predict_proba_one(mixed[7][0]).values()) == pytest.approx(1)

    threads = [threading.Thread(target=read, args=[work]) for work in (predict, predict, lambda: pickle.dumps(model))]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for thread in threads:
            thread.start()
        after(mixed[5:300], model)
    finally:
        done.set()
        sys.setswitchinterval(interval)
        for thread in threads:
            thread.join()
    assert not faults
    assert pickle.dumps(model) == pickle.dumps(after(mixed[:300]))


@pytest.mark.parametrize("name", ["Accuracy", "CrossEntropy", "MacroF1"])
def test_it_works_in_river(mixed, require, name):
    require(find_spec("river"), "river is not installed")
    from river import evaluate, metrics

    found = evaluate.progressive_val_score(mixed, Model(), getattr(metrics, name)()).get()
    if name == "Accuracy":
        assert found == pytest.approx(progressive(mixed)[0][1:].mean())
    assert 0 < found < 1


def test_it_explains_shows_evaluates_and_exports(months, run):
    onnxruntime = pytest.importorskip("onnxruntime")
    table = months(1500, "b", 0)
    table.to_csv("rows.csv", index=False)
    model = after(zip(table.drop(columns="y").to_dict("records"), table["y"], strict=True))
    model.save("model")
    shown = run("show", "model", "--json").json
    assert next(iter(shown["importance"])) == "b"
    assert shown["importance"]["b"] == pytest.approx(3, rel=0.2)
    assert "b" in run("show", "model").out
    assert run("evaluate", "model", "rows.csv", "--json").json["accuracy"] > 0.8
    assert rosenblatt.predict("model", table, explain=1)["reason_1"].str.startswith("b").mean() > 0.8
    run("export", "model", "-o", "model.onnx")
    session = onnxruntime.InferenceSession("model.onnx")
    types = {"tensor(string)": object, "tensor(float)": np.float32, "tensor(double)": np.float64}
    inputs = {each.name: table[[each.name]].to_numpy(types[each.type]) for each in session.get_inputs()}
    assert session.run(None, inputs)[0].ravel().tolist() == list(map(model.predict_one, table.to_dict("records")))


def test_an_empty_model_learns_from_a_file(months, accuracy, write):
    path = write(months(2000, "a", 0).sort_values("y").to_csv(index=False))
    lesson = (model := Model()).learn(path)
    assert lesson.rows == 2000
    assert 0.8 < lesson.accuracy < 0.86  # Sorted rows do not flatter it.
    assert accuracy(model, months(2000, "a", 1)) > 0.81
    assert "2,000 rows" in str(lesson)
    model.learn(path)
    assert model.schema.features == ["a", "b", "c", "shop"]


@pytest.mark.parametrize(
    ("path", "label", "is_sorted", "least"),
    [
        ("tables/elec.csv", "class", False, 0.9),
        ("tables/adult.data", None, False, 0.847),
        ("tables/spambase.data", None, True, 0.913),
        ("tables/letter-recognition.data", 1, False, 0.72),
        ("text/SMSSpamCollection", 1, False, 0.98),
        ("text/banking77_train.csv", "category", True, 0.78),
    ],
)
def test_one_pass_over_public_streams(shared_data, path, label, is_sorted, least):
    X, y = rosenblatt.read(shared_data / path, label=label)
    order = np.random.default_rng(0).permutation(len(y)) if is_sorted else np.arange(len(y))
    assert progressive(zip(X.iloc[order].to_dict("records"), y[order].tolist(), strict=True))[0].mean() >= least


@pytest.mark.parametrize("gap", ["NA", "?", " null ", "-"])
@pytest.mark.parametrize("labels", [["a", "b"], [0, 1], ["0", "1"]], ids=str)
@pytest.mark.parametrize("sets_positive", [False, True])
def test_a_label_is_a_gap_where_train_skips_its_row(labels, gap, sets_positive):
    rows = [{"x": at * 0.37 % 1, "y": [*labels, gap][at % 3]} for at in range(30)]
    is_skipped = rosenblatt.train(rows, label="y").to_dict()["rows"] == 20
    assert is_skipped == (gap == "?" or labels != ["a", "b"])
    known = [row for row in rows if row["y"] != gap]
    model = as_model(rosenblatt.train(known, label="y", positive=labels[0] if sets_positive else None).model)
    with pytest.raises(InputError, match="marks a gap") if is_skipped else nullcontext():
        model.learn_one({"x": 0.5}, gap)
    assert len(model.classes) == (2 if is_skipped or sets_positive else 3)


def test_na_is_no_first_class_and_beside_words_it_is_one_with_a_notice():
    model = Model()
    with pytest.raises(InputError, match="marks a gap"):
        model.learn_one({"x": 1.0}, "NA")
    model.learn_one({"x": 2.0}, "EU")
    with pytest.warns(rosenblatt.Notice, match="read as a class"):
        model.learn_one({"x": 1.0}, "NA")
    assert model.classes == ["EU", "NA"]


@pytest.mark.parametrize(
    ("record", "label"),
    [
        ({"key\ud83d": 1.0}, "a"),
        ({"shop": "s\udc80"}, "a"),
        ({"new": {"inner": "\ud83d"}}, "a"),
        ({"text": "cold soup \ud83d"}, "a"),
        ({"shop": "s1"}, "a\ud83d"),
    ],
    ids=["key", "category", "nested", "text", "label"],
)
def test_half_of_a_character_is_refused_and_changes_nothing(mixed, record, label):
    model = Model()
    for each in mixed[:60]:
        model.learn_one(*each)
    before = pickle.dumps(model)
    with pytest.raises(InputError, match="half of a character") as error:
        model.learn_one(record, label)
    assert str(error.value).isascii()
    assert pickle.dumps(model) == before
    assert model.predict_one(record) in "abc"


def test_half_of_a_character_in_a_key_of_a_list_of_records_is_refused():
    with pytest.raises(InputError, match="half of a character"):
        Model().learn([{"key\ud83d": number, "y": "ab"[number > 4]} for number in range(10)], label="y")


@pytest.mark.parametrize("labels", [("bad", "good"), (0, 1), (False, True)])
def test_a_label_that_was_left_in_the_record_is_pointed_out_once(labels):
    drawn = np.random.default_rng(0).integers(2, size=(200, 2)).tolist()
    with pytest.warns(rosenblatt.Notice) as said:
        after(({"kind": labels[own], "other": labels[other]}, labels[own]) for own, other in drawn)
    (message,) = [str(each.message) for each in said if "has been the label" in str(each.message)]
    assert '"kind"' in message
    assert '"other"' not in message


@pytest.mark.filterwarnings("error:In every record")
def test_a_column_is_not_taken_for_the_label_by_a_long_run_of_one_class():
    model = after(({"flag": 0}, label) for label in [0] * 100 + [1] * 100)
    assert model.classes == [0, 1]


def test_a_model_of_one_class_can_be_evaluated():
    model = after([({"text": "Cold soup"}, "bad")])
    measured = rosenblatt.evaluate(model, [{"text": "Cold", "y": "bad"}, {"text": "Hot", "y": "good"}])
    assert measured.to_dict()["accuracy"] == 0.5
    assert "50.0%" in str(measured)
