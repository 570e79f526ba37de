import json
import pickle
import re
import subprocess
import sys
import unicodedata
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from rosenblatt import InputError, Perceptron, TableEncoder, load, save
from rosenblatt.encoding.frames import Column
from rosenblatt.encoding.ngrams import batch, counting, statistics
from rosenblatt.encoding.text import TextPlan

pytestmark = pytest.mark.filterwarnings("error::rosenblatt.Notice", "ignore::sklearn.exceptions.ConvergenceWarning")
FULL = {"tfidf": True, "char_ngrams": (2, 5)}


def sentences(count, seed=0):
    random = np.random.default_rng(seed)
    words = ["".join(random.choice(list("abcdé"), random.integers(1, 8))) for _ in range(150)]
    return [" ".join(random.choice(words, random.integers(1, 12))) for _ in range(count)]


def ngrams_of(text, **arguments):
    return {name.removeprefix("x1:") for name in TableEncoder(**arguments).fit([text]).get_feature_names_out()}


def dense(features):
    return features.toarray() if sparse.issparse(features) else features


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batch, "_CHARACTERS", 500)


@pytest.mark.usefixtures("small_batches")
def test_tfidf_is_that_of_scikit_learn_with_half_for_words_and_half_for_pieces():
    def pieces(text):
        padded = [f" {word} " for word in text.split()]
        return [w[at : at + n] for w in padded for n in range(2, 6) if n < len(w) for at in range(len(w) - n + 1)]

    texts, later = sentences(300), sentences(300)[:50] + sentences(20, seed=1)
    peers = [
        TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True, min_df=3).fit(texts),
        TfidfVectorizer(analyzer=pieces, sublinear_tf=True, min_df=3).fit(texts),
    ]
    encoder = TableEncoder(**FULL, min_count=3).fit(texts)
    assert encoder.plans_[0].values == [name for peer in peers for name in peer.get_feature_names_out()]
    expected = np.hstack([peer.transform(later).toarray() for peer in peers])
    features = encoder.transform(later)
    assert features.has_canonical_format
    np.testing.assert_allclose(features.toarray(), expected / np.linalg.norm(expected, axis=1, keepdims=True))


def test_pieces_are_named_by_their_place_in_the_word():
    assert ngrams_of("Card!", char_ngrams=(4, 5)) == {
        *["card", "!", "card !"],
        *["car*", "*card*", "*ard", "card*", "*card"],
    }
    assert ngrams_of("ab", char_ngrams=(1, 1)) == {"ab", "*a*", "*b*"}
    assert ngrams_of("很好吃 ok", char_ngrams=(3, 4)) == {
        *["很", "好", "吃", "ok", "很 好", "好 吃", "吃 ok", "很 好 吃"],
        *["ok*", "*ok"],
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Cafe\u0301 CAFÉ ｃａｆé", ["café"]),
        ("İyi iyi STRASSE straße", ["iyi", "strasse"]),
        ("good👍🏽❤️❤ 🇩🇪🇫🇷", ["good", "👍", "🏽", "❤", "🇩🇪", "🇫🇷"]),
        ("यह किताब है।", ["यह", "किताब", "है", "।"]),
        ("هٰذَا جميـــل، \u200fجميل", ["هٰذَا", "جميل", "،"]),
        ("ที่นี่ดี", ["ที่", "นี่", "ดี"]),
        ("co\xadop\u200bdon’t don´t", ["coop", "don", "'", "t"]),
        ("a\0b \ud800", ["a", "\0", "b", "\ud800"]),
    ],
)
def test_words_in_any_script(text, words):
    assert {gram for gram in ngrams_of(text) if " " not in gram} == set(words)


@given(st.text("aB_1 \t\x1c.’—éİßﬁ\u0301\u0670\u200d\ufe0f好ที่।कि👍🇩", max_size=12))
@settings(max_examples=150)
def test_a_model_of_the_first_release_splits_as_it_did(text):
    unspaced = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0002ffff"
    token = rf"(?:[^\W{unspaced}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff])+|\S"
    text = f"some {text}"
    tokens = re.findall(token, unicodedata.normalize("NFKC", text).casefold().translate(str.maketrans("’—", "'-")))
    values = sorted({*tokens, *map(" ".join, pairwise(tokens))})
    row = TextPlan("t", [*values, "absent"]).encode(Column("t", np.array([text], object)))
    assert row.toarray().tolist() == [[1] * len(values) + [0]]


def test_gaps_numbers_and_unknown_words_give_a_row_of_zeros():
    encoder = TableEncoder(tfidf=True).fit(["room 12", "none left"])
    assert not dense(encoder.transform(["", None, "12", " NA ", "none", "\u200d", "other"])).any()


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, lambda texts: pd.Series(texts, name="other")])
def test_strings_alone_are_a_column_of_text(kind):
    texts, labels = ["good", "bad", "good", "bad"], [1, 0, 1, 0]
    model = make_pipeline(TableEncoder(), Perceptron()).fit(kind(texts), labels)
    assert model.predict(kind(["not bad", "so good"])).tolist() == [0, 1]
    from_table = make_pipeline(TableEncoder(text="review"), Perceptron()).fit(pd.DataFrame({"review": texts}), labels)
    assert from_table.predict(kind(["not bad", "so good"])).tolist() == [0, 1]


def test_strings_are_not_taken_for_a_row_of_several_columns():
    encoder = TableEncoder().fit([["a", "b"], ["c", "d"]])
    with pytest.raises(InputError, match="X has 1 features, but TableEncoder is expecting 2"):
        encoder.transform(["a", "b"])


def test_short_titles_are_text_where_their_words_come_again():
    random = np.random.default_rng(0)
    titles = [f"{a}{i} {b}{j}" for a, b, i, j in product(["senior"], ["cook"], range(25), range(25))]
    X = pd.DataFrame(
        {
            "title": random.choice(titles, 400),
            "state": random.choice([f"New Land{k}" for k in range(40)], 400),
            "code": [f"A{k} B{k}" for k in random.integers(500, size=400)],
        }
    )
    assert [plan.kind for plan in TableEncoder().fit(X).plans_] == ["text", "category", "category"]


def test_text_grows_with_the_columns_beside_it():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 16))).add_prefix("n").assign(t=sentences(50))
    for others, length in [(4, 1), (16, 2)]:
        features = dense(TableEncoder(**FULL).fit_transform(X.iloc[:, -1 - others :]))
        np.testing.assert_allclose(np.linalg.norm(features[:, others:], axis=1), length)


@pytest.mark.parametrize("waiting", [10, 1000])
def test_blocks_merges_and_pickles_equal_one_fit(waiting, monkeypatch):
    texts = sentences(200) * 2
    whole, in_turn, merged = TableEncoder(**FULL).fit(texts), TableEncoder(**FULL), TableEncoder(**FULL)
    monkeypatch.setattr(statistics, "_MOST_WAITING", waiting)
    for start, stop in pairwise([0, 5, 12, 150, 400]):
        in_turn = pickle.loads(pickle.dumps(in_turn.partial_fit(texts[start:stop])))
        in_turn.describe()
        merged.merge(TableEncoder(**FULL).partial_fit(texts[start:stop]))
    assert in_turn.plans_ == merged.plans_ == whole.plans_
    with pytest.raises(InputError, match="differ in `char_ngrams`"):
        merged.merge(TableEncoder().fit(texts))


def test_pieces_are_chosen_by_the_amount_of_text(monkeypatch):
    texts = [*sentences(100), "很好吃", "很好吃"]
    assert TableEncoder(char_ngrams="auto").fit(texts).plans_ == TableEncoder(char_ngrams=(2, 5)).fit(texts).plans_
    monkeypatch.setattr(statistics, "AUTO_CHARACTERS", 1.5 * sum(map(len, texts)))
    assert TableEncoder(char_ngrams="auto").fit(texts).partial_fit(texts).plans_ == TableEncoder().fit(texts * 2).plans_


def test_common_words_outlast_a_flood_of_rare_ones(monkeypatch):
    monkeypatch.setattr(counting, "MAX_NGRAMS", 50)
    monkeypatch.setattr(statistics, "_MOST_WAITING", 10)
    encoder = TableEncoder(min_count=30)
    for block in range(20):
        encoder.partial_fit([f"early k{block}x{row}" for row in range(40)])
        assert len(encoder._statistics.columns["x1"].texts.counts.keys) <= 100
    encoder.partial_fit([f"late n{row}" for row in range(40)])
    assert encoder.plans_[0].values == ["early", "late"]


@pytest.mark.usefixtures("small_batches")
def test_the_effects_of_the_words_add_up_to_the_score():
    texts = [*sentences(100), "", "很好吃 ok", "很好吃"]
    encoder = TableEncoder(**FULL).fit(texts)
    plan = encoder.plans_[0]
    terms = sparse.csr_matrix(encoder.transform(texts).multiply(np.random.default_rng(0).normal(size=plan.width)))
    effects = plan.word_effects(np.array(texts, object), terms)
    np.testing.assert_allclose([sum(row.values()) for row in effects], terms.sum(axis=1).A1, atol=1e-12)
    assert [set(row) for row in effects[:101]] == [set(text.split()) for text in texts[:101]]


def test_a_pair_is_credited_in_halves_and_a_piece_to_its_words():
    plan = TextPlan("t", ["good", "not good", "好", "好 吃", "很 好", "oo"], splitting=2, pieces=1, sizes=[2, 2])
    terms = sparse.csr_matrix([[1.0, -8, 0, 0, 0, 6], [0, 0, 3, 2, 1, 0]])
    effects = plan.word_effects(np.array(["Not good food", "很好吃"], object), terms)
    assert effects == [{"not": -4, "good": 1 - 4 + 3, "food": 3}, {"很": 0.5, "好吃": 3 + 2 + 0.5}]


def test_a_saved_model_keeps_its_arguments_and_scores(tmp_path):
    texts = sentences(60)
    encoder = TableEncoder(tfidf=np.True_, char_ngrams=(np.int64(2), 4), min_count=2)
    model = make_pipeline(encoder, Perceptron(max_iter=2)).fit(texts, [len(text) % 3 for text in texts])
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert loaded[0].get_params() == encoder.get_params()
    np.testing.assert_array_equal(loaded.decision_function(texts), model.decision_function(texts))


@pytest.mark.parametrize("damage", [{"sizes": [2, 10**9]}, {"pieces": -1}, {"splitting": 4}, {"rows": 0}])
def test_a_plan_that_contradicts_itself_is_refused(damage):
    state, arrays = TableEncoder(**FULL).fit(sentences(20)).to_state()
    state = json.loads(json.dumps(state))
    state["plans"][0] |= damage
    with pytest.raises(InputError, match="damaged"):
        TableEncoder.from_state(state, arrays)


@pytest.mark.parametrize(
    "bad", [*({"char_ngrams": each} for each in [3, "2-5", (5, 2), (0, 2), (2, 11), (2.0, 3)]), {"min_count": 0}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(InputError, match=f"`{next(iter(bad))}` must"):
        TableEncoder(**bad).fit(["some text"])


@pytest.mark.slow
def test_a_table_without_text_loads_no_compiler():
    program = "import sys, rosenblatt; rosenblatt.TableEncoder().fit_transform([['a b', 1.5], ['a b', 2]]); "
    subprocess.run([sys.executable, "-c", program + "sys.exit('numba' in sys.modules)"], check=True)


def test_a_text_with_no_known_word_sets_only_its_mark():
    encoder = TableEncoder(**FULL, mark_unknown=True).fit(["a late parcel", "charged twice"])
    texts = ["", "好", "charges", "late xyz", "qqar zzce"]
    features, plain = encoder.transform(texts).toarray(), TableEncoder(**FULL).fit(["a late parcel", "charged twice"])
    assert encoder.encoding_.unknown_marks() == [features.shape[1] - 1]
    assert features[:, -1].tolist() == [1, 1, 0, 0, 1]
    assert plain.transform(texts[-1:]).nnz
    np.testing.assert_array_equal(features[:, :-1], plain.transform(texts).toarray() * (1 - features[:, -1:]))


def test_the_commonest_ngrams_are_kept_with_their_counts():
    encoder = TableEncoder(max_ngrams=2).fit(["tea", "tea milk", "milk . tea", "jam"])
    assert encoder.get_feature_names_out().tolist() == ["x1:milk", "x1:tea"]
    assert encoder.encoding_.row_counts().tolist() == [2, 3]
    assert encoder.transform(["tea tea"]).tolist() == [[0, 1]]


def test_turkish_capitals_are_the_same_words():
    encoder = TableEncoder().fit(["İZMİR ILIK", "soğuk"])
    np.testing.assert_array_equal(*encoder.transform(["izmir \u0131l\u0131k", "İZMİR ILIK"]))


def test_pieces_leave_half_of_a_small_room_to_words():
    plan = TableEncoder(**FULL, max_ngrams=10).fit(sentences(60)).plans_[0]
    assert (plan.words, plan.pieces) == (5, 5)
