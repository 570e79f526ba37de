import unicodedata
from itertools import accumulate

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from rosenblatt import InputError, Segmenter

AWKWARD = ["👩‍👩‍👧", "👍🏽", "🇫🇷", "🇩", "e\u0301", "\u0301", "\u200d", "\ufe0f", "\u0600", "\u102b", "ำ", "한", "क्षि"]
PIECES = [*AWKWARD, "模", "型", "a", " ", "\u3000", "\t", "\r", "\n", "\0", "\ud800"]


@pytest.fixture(scope="module")
def cutter():
    """It cuts wherever it may."""
    return Segmenter().fit([list("模型a模"), list("a型")])


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join), max_size=5))
def test_no_character_is_lost_or_cut(cutter, texts):
    for text, words in zip(texts, cutter.predict(texts), strict=True):
        assert "".join(words) == text
        assert all(words)
        assert set(accumulate(map(len, words))) <= set(accumulate(map(len, regex.findall(r"\X", text))))
        assert not any(unicodedata.category(word[0]).startswith("M") for word in words[1:])


def test_an_emoji_is_one_character(cutter):
    assert cutter.predict(["模👩‍👩‍👧🇫🇷🇫🇷e\u0301"]) == [["模", "👩‍👩‍👧", "🇫🇷", "🇫🇷", "e\u0301"]]


def test_white_space_always_cuts():
    joiner = Segmenter().fit([["模型模型"], ["模型"]])
    assert joiner.predict(["模型  模型\n", "", " "]) == [["模型", "  ", "模型", "\n"], [], [" "]]


def test_the_score_is_the_f1_of_words():
    model = Segmenter().fit([["感知机", "是", "模型"], ["", "模型", "是", "感知机"], []])
    counts = model.count([["模型", "是", "感知", "机"]])
    assert counts.figures() == pytest.approx({"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7})
    assert (counts.unknown, counts.right_unknown, counts.pairs) == (2, 0, {("感知 机", "感知机"): 1})


def test_going_on_learns_new_words():
    model = Segmenter(warm_start=True).fit([["感知机", "是", "模型"]]).fit([["支持向量机", "也", "是"]])
    assert model.predict(["感知机也是支持向量机"]) == [["感知机", "也", "是", "支持向量机"]]


def test_texts_and_words_are_not_mixed_up(cutter):
    with pytest.raises(InputError, match="must be a list of words"):
        Segmenter().fit(["感知机 是 模型"])
    with pytest.raises(InputError, match="token 2"):
        Segmenter().fit([["是", 1]])
    with pytest.raises(InputError, match="list of texts"):
        cutter.predict("模型")
    with pytest.raises(InputError, match="Text 1"):
        cutter.predict([["模型"]])


def test_latin_words_stay_whole_in_a_script_without_spaces():
    sentences = [["我们", "在", "New", "York", "用", "Visual", "Basic"], ["模型", "是", "Deep", "Blue", "的", "对手"]]
    model = Segmenter().fit(sentences * 20)
    assert model.predict_single("我们用GitHub的TensorFlow") == ["我们", "用", "GitHub", "的", "TensorFlow"]
    assert model.score(sentences) == 1


def test_no_word_goes_on_past_a_full_stop():
    assert Segmenter().fit([["模型模型模型。"]] * 9).predict_single("模型。模型。") == ["模型。", "模型。"]


def test_a_corpus_of_latin_words_is_still_learnt_without_its_spaces():
    assert Segmenter().fit([["throw", "back", "thursday"]]).predict_single("throwbackthursday") == [
        "throw",
        "back",
        "thursday",
    ]
