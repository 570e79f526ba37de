import dataclasses
import inspect
import pickle
import pickletools

import numpy as np
import pytest
from pycrfsuite import ItemSequence
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from rosenblatt import InputError, Segmenter, StructuredPerceptron, read_sentences
from rosenblatt.sequence import chain
from rosenblatt.training import progress

X, y = read_sentences("example:english")


@pytest.fixture(scope="module")
def model():
    return StructuredPerceptron().fit(X, y)


def test_generators_and_arrays_give_the_same_model(model):
    other = StructuredPerceptron().fit((iter(words) for words in X), (np.array(tags) for tags in y))
    assert other.state_features_ == model.state_features_
    assert other.predict(np.array(words) for words in X) == y


def test_empty_tokens_and_sentences(model):
    fitted = StructuredPerceptron().fit([[], ["", "a\ud800\0"], []], [[], ["gap", "odd"], []])
    assert fitted.predict([[], ["", "a\ud800\0"], []]) == [[], ["gap", "odd"], []]
    assert (model.predict([]), model.predict([[]])) == ([], [[]])
    assert StructuredPerceptron().fit([[{}, {}]], [["a", "b"]]).predict([[{}, {"new": 1}]]) == [["a", "b"]]


def test_a_sentence_of_100_000_tokens():
    words, tags = ["the", "cat", "naps", "."] * 25_000, ["DET", "NOUN", "VERB", "PUNCT"] * 25_000
    assert StructuredPerceptron(max_iter=2).fit([words], [tags]).predict([words]) == [tags]


def test_blocks_and_threads_change_nothing(model, monkeypatch):
    sentences = [words[::-1] for words in X] + [[]]
    expected = [model.predict_single(words) for words in sentences]
    monkeypatch.setattr(chain, "BLOCK_TOKENS", 30)
    assert pickle.loads(pickle.dumps(model)).set_params(n_jobs=2).predict(sentences) == expected


def test_further_columns_are_inputs():
    tokens = [[("x", "a"), ("x", "b")], [("x", "b"), ("x", "a")]]
    fitted = StructuredPerceptron().fit(tokens, [[1, 2], [2, 1]])
    assert fitted.predict([[["y", "b"], ["y", "a"]], []]) == [[2, 1], []]
    assert fitted.classes_ == [1, 2]


def test_features_are_named_as_in_crfsuite():
    token = {"word": "a", "title": True, "upper": False, "size": 2.5, "next": {"word": "b"}, "parts": ["x", "y"]}
    fitted = StructuredPerceptron(max_iter=1, margin=0, dropout=0, shuffle=False, keep="last")
    fitted.fit([[token], [["listed"]]], [["z"], ["a"]], X_dev=[[token]], y_dev=[["z"]])
    weights = {name: weight for (name, tag), weight in fitted.state_features_.items() if tag == "z"}
    assert weights == {"word:a": 1, "title": 1, "size": 2.5, "next:word:b": 1, "parts:x": 1, "parts:y": 1, "listed": -1}
    assert fitted.dev_score_ == 1


def test_the_unit_of_a_large_value_does_not_matter():
    def weights(unit):
        tokens = [[{"word": word, "length": unit * len(word)} for word in words] for words in X]
        found = StructuredPerceptron(warm_start=True).fit(tokens, y).fit(tokens, y).state_features_
        return {key: weight * (unit if key[0] == "length" else 1) for key, weight in found.items()}

    assert weights(1) == weights(2**20)


def test_going_on_adds_tags_and_words_and_keeps_what_was_learnt(model):
    grown = (
        pickle.loads(pickle.dumps(model))
        .set_params(warm_start=True)
        .fit([["I", "pay", "€"]], [["PRON", "VERB", "SYM"]])
    )
    assert grown.predict([["I", "pay", "€"]]) == [["PRON", "VERB", "SYM"]]
    assert grown.classes_ == sorted([*model.classes_, "SYM"])
    assert grown.score(X, y) > 0.95


def test_an_interrupted_fit_leaves_the_model(model):
    def interrupt(*_):
        raise KeyboardInterrupt

    copy = pickle.loads(pickle.dumps(model)).set_params(warm_start=True)
    with progress.watching(interrupt), pytest.raises(KeyboardInterrupt):
        copy.fit([["new"]], [["X"]])
    assert copy.state_features_ == model.state_features_


def test_a_pickle_names_no_private_class(model):
    texts = {value for _, value, _ in pickletools.genops(pickle.dumps(model)) if isinstance(value, str)}
    assert {text for text in texts if "rosenblatt" in text} == {"rosenblatt"}


@pytest.mark.parametrize(
    ("kind", "own"), [(Segmenter, {}), (StructuredPerceptron, {"probability": False, "learn_splitting": True})]
)
def test_the_constructors_take_keywords_with_the_documented_defaults(kind, own):
    rule = {"max_iter": 10, "keep": "average", "margin": "auto", "dropout": 0.125, "miss_cost": 4.0, "shuffle": True}
    defaults = rule | {"random_state": 0, "warm_start": False, "n_jobs": None, "dictionary": None} | own
    parameters = inspect.signature(kind).parameters.values()
    assert [(each.name, each.default) for each in parameters if each.kind is each.KEYWORD_ONLY] == [*defaults.items()]
    assert pickle.loads(pickle.dumps(clone(kind(max_iter=3)))).get_params() == defaults | {"max_iter": 3}
    assert not dataclasses.is_dataclass(kind)
    with pytest.raises(TypeError, match=f"{kind.__name__}.*epochs"):
        kind(epochs=3)


def test_scikit_learns_tools():
    assert repr(clone(StructuredPerceptron(dropout=0.5))) == "StructuredPerceptron(dropout=0.5)"
    search = GridSearchCV(StructuredPerceptron(), {"dropout": [0.999, 0.1]}, cv=2).fit(X, y)
    assert search.best_params_ == {"dropout": 0.1}
    search = GridSearchCV(Segmenter(), {"dropout": [0.999, 0.1]}, cv=2).fit([words[:3] for words in X[:8]] * 2)
    assert search.best_params_ == {"dropout": 0.1}


@pytest.mark.parametrize(
    ("tokens", "tags", "message"),
    [
        ([["a"], ["b", "c"]], [["X"], ["Y"]], r"Sentence 2 \(index 1\) has 2 tokens, but 1 tag"),
        ([["a"], ["b"]], [["X"]], "tokens for 2 sentences, but tags for 1"),
        (["a b"], [["X", "Y"]], "Sentence 1 .* must be a list of tokens"),
        ([["a", "b"]], ["XY"], "must be a list of tags"),
        ([["a"]], None, "list of lists of tags"),
        ([], [], "no tokens"),
        ([[]], [[]], "no tokens"),
        ([["a"], ["b", None]], [["X"], ["X", "Y"]], "Sentence 2, token 2 .* strings"),
        ([[("a", "b"), ("a", 1)]], [["X", "Y"]], "token 2 .* tuples of 2 strings"),
        ([[{"a": 1}, "b"]], [["X", "Y"]], "token 2 .* dictionaries"),
        ([[{"a": 1}, {"b": float("nan")}]], [["X", "Y"]], 'token 2: the feature "b" has the value "nan"'),
        ([[{"a": None}]], [["X"]], 'the feature "a"'),
        ([[[0.5]]], [["X"]], "names of features"),
        ([[tuple("abcdefghijk")]], [["X"]], "limit is 10"),
        ([["a", "b"]], [["X", 1]], "token 2 .* all strings"),
        ([["a"]], [[0.5]], "whole numbers"),
        ([["a"] * 50_000], [list(map(str, range(50_000)))], "50,000 different tags.* limit is 2,000"),
    ],
)
def test_bad_input_is_named(tokens, tags, message):
    with pytest.raises(InputError, match=message):
        StructuredPerceptron().fit(tokens, tags)


@pytest.mark.parametrize(
    "argument", [{"dropout": 1}, {"keep": "vote"}, {"max_iter": 0}, {"miss_cost": -1}, {"margin": "x"}]
)
def test_bad_arguments_are_named(argument):
    with pytest.raises(InputError, match=f"{next(iter(argument))}=.* is not valid"):
        StructuredPerceptron(**argument).fit(X, y)


def test_misuse_of_a_model(model):
    for call in (StructuredPerceptron().predict, Segmenter().predict, Segmenter().score):
        with pytest.raises(NotFittedError):
            call([])
    with pytest.raises(InputError, match="tokens are strings"):
        model.predict([[{"word": "a"}]])
    with pytest.raises(InputError, match="tags are strings"):
        model.score([["a"]], [[1]])
    with pytest.raises(InputError, match="no tokens to score"):
        model.score([[]], [[]])


def test_tokens_that_are_not_annotated_are_neither_learnt_nor_scored(model):
    partial = [[None if (i + t) % 3 == 0 else tag for t, tag in enumerate(tags)] for i, tags in enumerate(y)]
    fitted = StructuredPerceptron().fit([*X, ["Unknown"]], [*partial, [None]])
    assert set(fitted.classes_) <= set(model.classes_)
    assert fitted.score(X, partial) == 1 > fitted.score(X, y) > 0.8
    assert model.count([["Time", "flies"]], [[None, "NOUN"]]).tokens == 1
    with pytest.raises(InputError, match="all are None"):
        StructuredPerceptron().fit([["a"]], [[None]])


def test_features_as_bytes_or_in_an_item_sequence_are_crfsuites():
    tokens = [{b"word": "é".encode(), b"size": 2.0, "parts": [b"x"]}, [b"first", b"second"]]
    sequence = ItemSequence(tokens)
    expected = StructuredPerceptron().fit([sequence.items()], [["a", "b"]]).state_features_
    for sentence in (tokens, sequence):
        assert StructuredPerceptron().fit([sentence], [["a", "b"]]).state_features_ == expected


@pytest.mark.parametrize("sentence", [np.ones((1, 3)), [(0.5, 1.0)], [np.ones(20)], [{"vector": np.ones(2)}]])
def test_a_vector_of_numbers_is_refused_by_name(sentence):
    with pytest.raises(InputError, match="of a vector a key"):
        StructuredPerceptron().fit([sentence], [["a"]])
