import copy
import operator
from contextlib import suppress
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from rosenblatt import InputError, Segmenter, StructuredPerceptron, load, read_sentences, save
from tests.model.file.contents import places, repack, unpacked

X, y = (each * 6 for each in read_sentences("example:english"))
SPANS = [["I-NP" if tag == "NOUN" else "O" for tag in tags] for tags in y]
CASES = {
    "words": (StructuredPerceptron, X, y),
    "columns": (StructuredPerceptron, [list(zip(*each, strict=True)) for each in zip(X, y, strict=True)], SPANS),
    "dictionaries": (StructuredPerceptron, [[{"w": "a\ud800", "n": 0.5}, {"": ""}]], [[np.int64(7), 3]]),
    "segments": (Segmenter, X, None),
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


def test_an_untrained_model_is_refused(tmp_path):
    with pytest.raises(NotFittedError):
        save(Segmenter(), tmp_path / "model")


@pytest.mark.slow
@pytest.mark.parametrize("case", ["columns", "dictionaries", "segments"])
def test_a_changed_entry_gives_an_error_or_a_model_that_works(case, tmp_path):
    model, inputs = fitted(case)
    save(model, path := tmp_path / "model")
    header, arrays = unpacked(path)
    changes = [
        (header, arrays | {name: changed})
        for name, array in arrays.items()
        for changed in (array[:-1], array[:0], array + 100, -array, array[::-1])
    ]
    for *parents, key in places(header["sequence"]):
        for value in (None, -1, "x", []):
            changed = copy.deepcopy(header)
            reduce(operator.getitem, parents, changed["sequence"])[key] = value
            changes.append((changed, arrays))
    works = 0
    for change in changes:
        with suppress(InputError):
            works += len(load(repack(path, *change)).predict(inputs)) == len(inputs)
    assert works < len(changes) / 2
