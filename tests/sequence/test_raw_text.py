import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rosenblatt import InputError, StructuredPerceptron, read_sentences
from tests.sequence.test_segmenter import PIECES

X, y = read_sentences("example:english")
NAMES = [["B-NP" if tag in ("NOUN", "PROPN") else "O" for tag in tags] for tags in y]


def words(model, text):
    return [token["text"] for token in model.annotate(text)["tokens"]]


def sentences(model, text):
    return [text[start:end] for start, end in model.annotate(text)["sentences"]]


def conllu(text, *tokens):
    """Each token is its position, form, tag and misc."""
    rows = ("\t".join([at, form, "_", tag, *"_____", misc]) for at, form, tag, misc in map(str.split, tokens))
    return "\n".join([f"# text = {text}" if text else "# sent_id = 1", *rows, "\n"])


@pytest.fixture(scope="module")
def model():
    return StructuredPerceptron(probability=True, dictionary={"a 模": "NP"}).fit(X, NAMES)


@pytest.fixture(scope="module")
def plain():
    return StructuredPerceptron(learn_splitting=False).fit(X, y)


@given(st.lists(st.lists(st.sampled_from([*PIECES, "Time", ".", "a 模"]) | st.characters(), max_size=12).map("".join)))
def test_offsets_cover_the_text_in_order(model, texts):
    annotations = model.annotate(texts)
    assert annotations == list(map(model.annotate, texts))
    for text, found in zip(texts, annotations, strict=True):
        tokens, spans = found["tokens"], found["spans"]
        assert all(each["text"] == text[each["start"] : each["end"]] != "" for each in tokens + spans)
        assert all(a["end"] <= b["start"] for part in (tokens, spans) for a, b in pairwise(part))
        assert "".join("".join(token["text"] for token in tokens).split()) == "".join(text.split())
        for each in tokens + spans:
            assert sum(start <= each["start"] and each["end"] <= end for start, end in found["sentences"]) == 1
        assert [span["start"] for span in spans] == [token["start"] for token in tokens if token["tag"] == "B-NP"]
        assert json.loads(json.dumps(found["sentences"])) == found["sentences"]


@pytest.mark.parametrize(
    "cut",
    [
        'He| said| "|no|"|,| (|twice|)|.',
        "Mr.| J.| Lee| paid| $|1,200.50| at| 9:30| in| the| U.S.",
        "See| https://example.org/a-b?c=1|,| or| ada.l@example.org|.",
        "It's| well-known|...| #fun",
        "我|用|GitHub|。",
        "नमस्ते| दुनिया|।",
    ],
)
def test_the_plain_rule_for_tokens(plain, cut):
    assert words(plain, cut.replace("|", "")) == [token.strip() for token in cut.split("|")]


def test_the_plain_rule_for_sentences(plain):
    expected = ['He said "Go."', "Mr. Lee went, etc. and so on!", "Why?", "A heading", "好。", "走吧"]
    assert sentences(plain, 'He said "Go." Mr. Lee went, etc. and so on! Why? A heading\n好。走吧') == expected


def test_a_small_corpus_changes_little_of_the_plain_rule(model, plain):
    text = 'Zoë (aged 41) quizzed "Mr. Okonkwo" twice; why? Nobody knows.'
    assert (words(model, text), sentences(model, text)) == (words(plain, text), sentences(plain, text))


def test_cuts_are_learnt_from_the_tokens_alone():
    tokens = [[subject, verb, "n't", "go", "."] for subject in ("I", "We") for verb in ("did", "could", "do")]
    model = StructuredPerceptron().fit(tokens, [list("PAXVZ")] * 6)
    assert words(model, "Ada wouldn't go.") == ["Ada", "would", "n't", "go", "."]


@pytest.mark.parametrize("text", ["cannot co-op.", None])
def test_cuts_are_learnt_from_the_text_or_from_space_after(text, tmp_path):
    glued = "_" if text else "SpaceAfter=No"
    rows = (
        "1-2 cannot _ _",
        "1 can A _",
        "2 not B _",
        f"3 co C {glued}",
        f"4 - D {glued}",
        f"5 op C {glued}",
        "6 . D _",
    )
    (tmp_path / "data").write_text(conllu(text, *rows))
    model = StructuredPerceptron().fit(*read_sentences(tmp_path / "data"))
    assert words(model, "co-op cannot") == ["co", "-", "op", "can", "not"]


def test_a_clitic_is_cut_off_though_the_corpus_has_a_space_before_it(tmp_path):
    (tmp_path / "data").write_text(
        conllu("Ada 's cat did n't", "1 Ada N _", "2 's P _", "3 cat N _", "4 did V _", "5 n't P _")
    )
    model = StructuredPerceptron().fit(*read_sentences(tmp_path / "data"))
    assert words(model, "Ada's didn't didn’t 's") == ["Ada", "'s", "did", "n't", "did", "n’t", "'s"]


def test_a_contraction_is_one_token_and_is_tagged_as_its_words(tmp_path):
    rows = ("1 port O _", "2-3 du _ _", "2 de O _", "3 le B-LOC _", "4 Havre I-LOC _")
    (tmp_path / "data").write_text(conllu("port du Havre", *rows))
    found = StructuredPerceptron().fit(*read_sentences(tmp_path / "data")).annotate("port du Havre")
    assert [(token["text"], token["tag"]) for token in found["tokens"]] == [
        ("port", "O"),
        ("du", "B-LOC"),
        ("Havre", "I-LOC"),
    ]
    assert [span["text"] for span in found["spans"]] == ["du Havre"]


def test_sentence_ends_are_learnt():
    tokens = [[f"item{n}", "is", "approx.", "Ten", ";"] for n in range(30)]
    model = StructuredPerceptron().fit(tokens, [list("NVANP")] * 30)
    assert sentences(model, "it is approx. Ten; that is approx. Ten;") == ["it is approx. Ten;", "that is approx. Ten;"]


def test_a_corpus_without_full_stops_teaches_no_cuts_between_words():
    model = StructuredPerceptron().fit(
        [["show", "me", "flights"], ["list", "fares"]] * 30, [list("VPN"), list("VN")] * 30
    )
    assert len(sentences(model, "list fares show me flights")) == 1


def test_memory_grows_in_step_with_a_line(model, peak_bytes):
    small, large = (
        peak_bytes(model.annotate, unit * 500 * times) for unit in ["Time flies, a.a@ 模型。"] for times in (1, 4)
    )
    assert large < 5 * small


def test_only_a_model_of_words_takes_text(model):
    with pytest.raises(InputError, match="raw text"):
        StructuredPerceptron().fit([[("a", "b")]], [["X"]]).annotate("a")
    with pytest.raises(InputError, match="Text 1"):
        model.annotate([["a"]])


@pytest.mark.parametrize("learns", [True, False])
def test_white_space_ends_a_token_whatever_stands_beside_it(learns):
    tagger = StructuredPerceptron(learn_splitting=learns).fit([["a", "b", "."]], [["X", "Y", "Z"]])
    for space in (" ", "\t", "\r\n", "\xa0", "\x1c"):
        for sign in "\u0301\u200c\ufe0f\U0001f3fd\u0600":
            found = tagger.annotate(text := f"a{space}{sign}b{sign}{space}a")
            tokens = [token["text"] for token in found["tokens"]]
            assert "".join(tokens) == "".join(text.split())
            assert tokens[0] == tokens[-1] == "a"
            assert not any("\n" in text[start:end] for start, end in found["sentences"])
