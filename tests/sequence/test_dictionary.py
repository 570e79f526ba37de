import random

import pytest

from rosenblatt import InputError, Segmenter, StructuredPerceptron

WORDS = ["ask", "Ann", "about", "New", "York", "City"]
TAGS = ["O", "S-PER", "O", "B-LOC", "I-LOC", "E-LOC"]
CUT = [["感知机", "是", "线性", "模型"], ["支持", "向量", "机", "是", "模型"]]


def tagger(dictionary, tags=TAGS):
    return StructuredPerceptron().fit([WORDS], [tags]).set_params(dictionary=dictionary)


def test_a_phrase_is_one_word_and_the_longest_wins():
    model = Segmenter(dictionary=["是支", "支持向量机", "向量", "性模", "Git"]).fit(CUT)
    assert model.predict(["是支持向量机", "线性模型", "GitHub", "是", "支"]) == [
        ["是", "支持向量机"],
        ["线", "性模", "型"],
        ["GitHub"],
        ["是"],
        ["支"],
    ]


def test_jiebas_lines_are_read(tmp_path):
    (path := tmp_path / "words").write_text("\ufeff支持向量机 5 n\r\n\r\n线性模型 nz\r\nC++ 3\r\n", newline="")
    assert list(Segmenter(dictionary=path).fit(CUT).dictionary_) == ["支持向量机", "线性模型", "C++"]


def test_a_phrase_is_one_span_and_cuts_others_short():
    assert tagger({"about New": "X"}).predict([WORDS]) == [["O", "S-PER", "B-X", "E-X", "B-LOC", "E-LOC"]]
    assert tagger({"York": "PER", "ask Ann x": "X"}).predict([WORDS]) == [
        ["O", "S-PER", "O", "S-LOC", "S-PER", "S-LOC"]
    ]
    assert tagger({"sk": "X", "askAnn": "X", "ann": "X"}).predict([WORDS]) == [TAGS]


def test_in_raw_text_a_phrase_moves_the_borders():
    found = tagger({"Yahoo! Café": "ORG", "京大": "ORG"}).annotate("ask pro-Yahoo!  Cafe\u0301, 北京大学")
    spans = [span["text"] for span in found["spans"] if span["label"] == "ORG"]
    assert len(found["sentences"]) == 1
    assert spans[-1] == "京大"
    assert spans[0] == "Yahoo!  Cafe\u0301"


def test_without_spans_a_phrase_is_one_token_with_its_tag():
    found = tagger({"New York": "NAME"}, list("VNPNNN")).annotate("ask New York")
    assert [(token["text"], token["tag"]) for token in found["tokens"]] == [("ask", "V"), ("New York", "NAME")]


def test_a_training_dictionary_informs_words_that_it_does_not_match():
    """A word's spelling does not tell its class. The phrases are in small letters, and the new words in capitals."""
    draw = random.Random(0)
    names, others, new = (["".join(draw.choices("abcdefgh", k=6)) for _ in range(n)] for n in (150, 500, 20))
    X = [["see", draw.choice(names + others).upper(), f"s{n}"] for n in range(1500)]
    y = [["O", "B-A" if word.lower() in names else "O", "O"] for _, word, _ in X]
    models = (StructuredPerceptron(dictionary=each).fit(X, y) for each in (None, dict.fromkeys(new, "A")))
    without, informed = (
        str(model.predict([["see", word.upper(), "s"] for word in new])).count("B-A") for model in models
    )
    assert informed > without + 5


def test_going_on_keeps_the_phrases():
    model = StructuredPerceptron(dictionary={"ask": "X"}, warm_start=True).fit([WORDS], [TAGS])
    assert model.set_params(dictionary={"about": "Y"}).fit([WORDS], [TAGS]).dictionary_ == {"ask": "X", "about": "Y"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ann\tPER\nNew York LOC\n", 'line 2: "New York LOC" has no type'),
        ("Ann\tPER\nAnn\tLOC\n", "line 2: .* two types"),
        ("Ann\tS-PER\n", "the type alone"),
        ("x" * 201 + "\tPER\n", "line 1: .* 200"),
    ],
    ids=range(4),
)
def test_faults_are_named(text, message, tmp_path):
    (tmp_path / "words").write_text(text)
    with pytest.raises(InputError, match=message):
        tagger(tmp_path / "words").predict([WORDS])
