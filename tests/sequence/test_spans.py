import random

import pytest
from seqeval.metrics import classification_report, f1_score
from seqeval.scheme import BILOU, IOB2, IOBES, IOE2

from rosenblatt import InputError, Notice, StructuredPerceptron
from rosenblatt.sequence.measures import TagCounts
from rosenblatt.sequence.sentences import end_to_end, tags_of

WORDS = ["ask", "Ann", "Bob", "Lee", "about", "New", "York", "City"]
WRITTEN = {
    "BIO": "O B-PER B-PER I-PER O B-LOC I-LOC I-LOC",
    "IOB1": "O I-PER B-PER I-PER O I-LOC I-LOC I-LOC",
    "IO": "O I-PER I-PER I-PER O I-LOC I-LOC I-LOC",
    "IOE": "O E-PER I-PER E-PER O I-LOC I-LOC E-LOC",
    "IOE1": "O E-PER I-PER I-PER O I-LOC I-LOC I-LOC",
    "BIOES": "O S-PER B-PER E-PER O B-LOC I-LOC E-LOC",
    "BILOU": "O U-PER B-PER L-PER O B-LOC I-LOC L-LOC",
    "BMES": "s s b e s b m e",
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scheme", WRITTEN)
def test_tags_are_written_as_they_came(scheme):
    model = StructuredPerceptron().fit([WORDS], [WRITTEN[scheme].split()])
    assert model.scheme_ == scheme
    assert model.predict([WORDS]) == [WRITTEN[scheme].split()]


@pytest.mark.parametrize(
    ("scheme", "valid"),
    [
        ("BIO", lambda a, b: b[0] != "I" or a[1:] == b[1:]),
        ("IOB1", lambda a, b: b[0] != "B" or a[1:] == b[1:]),
        ("BIOES", lambda a, b: (b[0] in "IE" and a[1:] == b[1:]) if a[0] in "BI" else b[0] not in "IE"),
        ("BMES", lambda a, b: (a in "bm") == (b in "me")),
    ],
)
def test_the_output_is_valid_for_any_order_of_the_words(scheme, valid):
    model, draw = StructuredPerceptron(max_iter=2).fit([WORDS], [WRITTEN[scheme].split()]), random.Random(0)
    for tags in model.predict([draw.choices(WORDS, k=draw.randint(1, 7)) for _ in range(300)]):
        assert all(map(valid, ["O", *tags], [*tags, "O"])), tags


@pytest.mark.parametrize("letters", ["BI", "BIES"])
def test_span_scores_are_seqevals_even_on_invalid_sequences(letters):
    draw, tags = random.Random(1), ["O", "O", *(f"{letter}-{kind}" for letter in letters for kind in ("A", "B-C"))]
    true = [draw.choices(tags, k=draw.randint(0, 8)) for _ in range(200)]
    predicted = [[tag if draw.random() < 0.7 else draw.choice(tags) for tag in sentence] for sentence in true]
    sentences, report = end_to_end(true), classification_report(true, predicted, output_dict=True)
    counts = TagCounts.of_tags(
        tags_of(sentences, true), tags_of(sentences, predicted), sentences.bounds, None, "prefix"
    )
    for kind in ("A", "B-C", None):
        expected = report[kind or "micro avg"]
        assert list(counts.figures(kind).values()) == pytest.approx(
            [expected[n] for n in ("precision", "recall", "f1-score")]
        )
    assert counts.true.total() == report["micro avg"]["support"]


def test_the_score_counts_spans_where_there_are_any_and_else_tokens():
    tags = WRITTEN["BIO"].split()
    truth = [*tags[:-1], "O"]
    assert StructuredPerceptron().fit([WORDS], [tags]).score([WORDS], [truth]) == pytest.approx(2 / 3)
    plain, truth = ([f"x{tag}" for tag in each] for each in (tags, truth))
    assert StructuredPerceptron().fit([WORDS], [plain]).score([WORDS], [truth]) == 7 / 8


@pytest.mark.parametrize("tags", ["L U L L U L L L", "S O S O O S S O", "E M E B B E M M"])
def test_letters_that_only_look_like_a_scheme_are_plain_tags(tags):
    model = StructuredPerceptron().fit([WORDS], [tags.split()])
    assert (model.scheme_, model.predict([WORDS])) == (None, [tags.split()])


def test_a_tag_that_continues_no_span_is_named_and_starts_one():
    good = WRITTEN["BIO"].split()
    with pytest.warns(Notice, match='BIO scheme.*"I-LOC" in sentence 3'):
        model = StructuredPerceptron().fit([WORDS, WORDS, ["in", "Rome"]], [good, good, ["O", "I-LOC"]])
    assert model.predict([["in", "Rome"]]) == [["O", "B-LOC"]]


def test_a_stray_tag_among_spans_is_named():
    with pytest.warns(Notice, match='but not "0"'):
        StructuredPerceptron().fit([WORDS], [WRITTEN["BIO"].replace("O ", "0 ").split()])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("first", "scheme"), [("O O", "BIO"), ("O O", "BIOES"), ("O I-LOC", "IOB1")])
def test_going_on_finds_a_scheme_that_the_first_sentences_did_not_show(first, scheme):
    model = StructuredPerceptron(warm_start=True).fit([["in", "Rome"]], [first.split()])
    model.fit([WORDS], [WRITTEN[scheme].split()])
    assert (model.scheme_, model.predict([WORDS])) == (scheme, [WRITTEN[scheme].split()])


def test_going_on_adds_a_type_and_keeps_the_scheme():
    model = StructuredPerceptron(warm_start=True).fit([WORDS], [WRITTEN["BIO"].split()])
    with pytest.warns(Notice, match="BIOES scheme.*goes on writing BIO"):
        model.fit([["at", "Acme", "Inc"]], [["O", "B-ORG", "E-ORG"]])
    assert model.predict([["at", "Acme", "Inc"]]) == [["O", "B-ORG", "I-ORG"]]
    with pytest.raises(InputError, match='BIO scheme, and these do not: "NOUN"'):
        model.fit([["cat"]], [["NOUN"]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "tags",
    [
        "O PER-B PER-B PER-I O LOC-B LOC-I LOC-I",
        "O PER_S PER_B PER_E O LOC_B LOC_I LOC_E",
        "O CITY PERSON PERSON O CITY CITY CITY",
    ],
)
def test_a_letter_may_come_last_or_be_missing(tags):
    tags = tags.split()
    model = StructuredPerceptron().fit([WORDS], [tags])
    assert model.predict([WORDS]) == [tags]
    assert model.score([WORDS], [[*tags[:-1], "O"]]) == pytest.approx(2 / 3)
    assert [span["text"] for span in model.annotate(" ".join(WORDS))["spans"]] == ["Ann", "Bob Lee", "New York City"]


def test_a_rare_o_among_parts_of_speech_marks_no_spans():
    assert StructuredPerceptron().fit([WORDS], [["VB", "O", "NN", "NN", "IN", "JJ", "NN", "NN"]]).scheme_ is None


@pytest.mark.parametrize(("name", "scheme"), [("BIO", IOB2), ("IOE", IOE2), ("BIOES", IOBES), ("BILOU", BILOU)])
def test_on_valid_tags_the_score_is_that_of_seqevals_strict_mode(name, scheme):
    draw = random.Random(0)
    X = [draw.choices(WORDS, k=6) for _ in range(100)]
    model, other = (StructuredPerceptron(max_iter=n).fit([WORDS], [WRITTEN[name].split()]) for n in (1, 9))
    truth = other.predict(X)
    assert (
        0 < model.score(X, truth) == pytest.approx(f1_score(truth, model.predict(X), mode="strict", scheme=scheme)) != 1
    )


def test_a_span_next_to_a_gap_is_not_taken_to_end_there():
    tags = WRITTEN["BIO"].split()
    model = StructuredPerceptron().fit([WORDS] * 4, [tags, *[[*tags[:6], None, None]] * 3])
    assert model.predict([WORDS]) == [tags]
