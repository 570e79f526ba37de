import copy
import json
import operator
import pickle
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from rosenblatt import InputError, Segmenter, StructuredPerceptron, load, read_sentences, save
from tests.model.file.contents import places, repack, unpacked

X, y = (each * 6 for each in read_sentences("example:english"))
RELEASED = Path(__file__).with_name("release_0_2")
ANSWERS = json.loads((RELEASED / "answers.json").read_text())
SPANS = [["I-NP" if tag == "NOUN" else "O" for tag in tags] for tags in y]
CASES = {
    "words": (StructuredPerceptron, X, y),
    "columns": (StructuredPerceptron, [list(zip(*each, strict=True)) for each in zip(X, y, strict=True)], SPANS),
    "dictionaries": (StructuredPerceptron, [[{"w": "a\ud800", "n": 0.5}, {"": ""}]], [[np.int64(7), 3]]),
    "segments": (Segmenter, X, None),
    "raw text": (partial(StructuredPerceptron, probability=True, dictionary={"a room": "NP"}), X, SPANS),
}


def fitted(case, **arguments):
    kind, tokens, tags = CASES[case]
    return kind(max_iter=1, **arguments).fit(tokens, tags), [
        "".join(s) for s in X[:9]
    ] if kind is Segmenter else tokens[:9]


@pytest.mark.parametrize("case", CASES)
def test_a_loaded_model_predicts_and_goes_on_as_the_saved_one(case, tmp_path):
    model, inputs = fitted(case, warm_start=True, random_state=np.random.RandomState(3))
    save(model, tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert type(loaded) is type(model)
    assert loaded.predict(inputs) == model.predict(inputs)
    assert loaded.fit(*CASES[case][1:]).state_features_ == model.fit(*CASES[case][1:]).state_features_


def test_a_file_of_format_2_predicts_as_it_did_and_training_still_gives_its_bits():
    """The file was written by `StructuredPerceptron(max_iter=2).fit(X, y)`, compiled for a processor without AVX."""
    pinned = load(Path(__file__).with_name("format_2.npz"))
    assert pinned.predict([["They", "book", "a", "ROOM", "."]]) == [["PRON", "VERB", "DET", "NOUN", "PUNCT"]]
    assert StructuredPerceptron(max_iter=2).fit(X, y).state_features_ == pinned.state_features_


@pytest.mark.parametrize("suffix", ["npz", "pickle"])
@pytest.mark.parametrize("name", ANSWERS)
def test_models_of_release_0_2_predict_as_they_did(name, suffix, tmp_path):
    path = RELEASED / f"{name}.{suffix}"
    model = load(path) if suffix == "npz" else pickle.loads(path.read_bytes())
    save(model, tmp_path / "again")
    for each in (model, load(tmp_path / "again"), pickle.loads(pickle.dumps(model))):
        assert each.predict(ANSWERS[name]["inputs"]) == ANSWERS[name]["outputs"]


@pytest.mark.parametrize("suffix", ["npz", "pickle"])
def test_a_released_tagger_cuts_text_by_the_plain_rule_and_can_be_corrected(suffix):
    path = RELEASED / f"words.{suffix}"
    model = load(path) if suffix == "npz" else pickle.loads(path.read_bytes())
    found = model.annotate("Time flies. They (all) book a room!")
    assert " ".join(token["text"] for token in found["tokens"]) == "Time flies . They ( all ) book a room !"
    assert found["sentences"] == [[0, 11], [12, 35]]
    assert model.set_params(warm_start=True).fit([X[12]], [y[12]]).predict(X[:13]) == y[:13]


def test_a_segmenter_keeps_the_unicode_rules_of_its_training():
    answers = json.loads((RELEASED / "older_rules.json").read_text())
    assert load(RELEASED / "older_rules.npz").predict(answers["inputs"]) == answers["outputs"]


def test_a_model_that_named_keys_of_bytes_as_they_print_still_finds_them():
    model = StructuredPerceptron().fit([[{"b'word'": "x"}], [{"b'word'": "y"}]], [["X"], ["Y"]])
    assert model.predict([[{b"word": "y"}], [{b"word": "x"}]]) == [["Y"], ["X"]]


def test_a_stored_model_annotates_alike_without_its_dictionarys_file(tmp_path):
    (words := tmp_path / "words").write_text("ripe fruit\tFOOD\n")
    model = StructuredPerceptron(max_iter=1, probability=True, dictionary=words).fit(X, SPANS)
    expected = model.annotate("Flies don't like ripe fruit. They book a room.")
    save(model, tmp_path / "model")
    pickled = pickle.dumps(model)
    words.unlink()
    assert "FOOD" in [span["label"] for span in expected["spans"]]
    assert (
        load(tmp_path / "model").annotate(expected["text"])
        == pickle.loads(pickled).annotate(expected["text"])
        == expected
    )


def test_an_untrained_model_is_refused(tmp_path):
    with pytest.raises(NotFittedError):
        save(Segmenter(), tmp_path / "model")


@pytest.mark.slow
@pytest.mark.parametrize("case", ["columns", "dictionaries", "segments", "raw text"])
def test_a_changed_entry_gives_an_error_or_a_model_that_works(case, tmp_path):
    model, inputs = fitted(case)
    save(model, path := tmp_path / "model")
    header, arrays = unpacked(path)
    changes = [
        (header, arrays | {name: changed})
        for name, array in arrays.items()
        if case != "raw text" or name.startswith(("cutter", "dictionary"))
        for changed in (array[:-1], array[:0], array + 100, -array, array[::-1])
    ]
    for *parents, key in places(header["sequence"]):
        if "templates" in parents and key:  # One is as good as another.
            continue
        for value in (None, -1, "x", []):
            changed = copy.deepcopy(header)
            reduce(operator.getitem, parents, changed["sequence"])[key] = value
            changes.append((changed, arrays))
    works = 0
    for change in changes:
        with suppress(InputError):
            loaded = load(repack(path, *change))
            works += len(loaded.predict(inputs)) == len(inputs)
            if case == "raw text":
                assert loaded.annotate("They book a room.")["tokens"]
    assert works < len(changes) / 2
