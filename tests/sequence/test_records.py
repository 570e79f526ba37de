import json

import pytest

from rosenblatt import InputError, Notice, read_sentences
from rosenblatt.sequence.corpus import blocks

TEXT = "😀 Ada left New York."
EXPECTED = [["😀", "Ada", "left", "New", "York", "."]], [["O", "B-PER", "O", "B-LOC", "I-LOC", "O"]]
SPANS = [[2, 5, "PER"], [11, 19, "LOC"]]
SAME = {
    "doccano": {"id": 1, "text": TEXT, "label": SPANS, "Comments": []},
    "older doccano": {"data": TEXT, "labels": SPANS[::-1] * 2},
    "doccano with relations": {
        "text": TEXT,
        "entities": [{"label": c, "start_offset": a, "end_offset": b} for a, b, c in SPANS],
    },
    "prodigy": {
        "text": TEXT,
        "tokens": [{"text": "😀", "start": 0, "end": 1, "id": 0}],
        "spans": [{"start": a, "end": b, "label": c, "text": TEXT[a:b]} for a, b, c in SPANS],
        "answer": "accept",
    },
    "spacy": [TEXT, {"entities": SPANS}],
    "an array of all": [[TEXT, {"entities": SPANS}]],
    "cluener": {"text": TEXT, "label": {"PER": {"Ada": [[2, 4]]}, "LOC": {"New York": [[11, 18]]}}},
    "spaces at the ends": {"text": TEXT, "spans": [[1, 6, "PER"], [10, 19, "LOC"]]},
    "an empty list under another key": {"text": TEXT, "spans": [], "entities": SPANS},
    "a tag on each token": {
        "text": TEXT,
        "label": [[2, 5, "B-PER"], [6, 10, "O"], [11, 14, "B-LOC"], [15, 19, "I-LOC"]],
    },
    "a rejected span": {"text": TEXT, "spans": [*SPANS, {"start": 6, "end": 10, "label": "X", "answer": "reject"}]},
    "spans beside other lists": {"text": TEXT, "tokens": EXPECTED[0][0], "lemmas": EXPECTED[0][0], "spans": SPANS},
    "tags under an unusual key": {"tokens": EXPECTED[0][0], "gold": EXPECTED[1][0], "lemmas": EXPECTED[0][0]},
    "hugging face": {"tokens": EXPECTED[0][0], "ner_tags": EXPECTED[1][0], "pos_tags": [1] * 6},
}


@pytest.fixture
def read(tmp_path):
    def read_records(*records, **options):
        (tmp_path / "data").write_text("".join(json.dumps(record) + "\n" for record in records))
        return read_sentences(tmp_path / "data", **options)

    return read_records


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAME)
def test_the_forms_of_annotation_tools(read, name):
    assert read(SAME[name]) == EXPECTED


def test_a_span_moves_the_borders_of_tokens_and_sentences(read):
    record = {"text": "Pro-Yahoo! Inc fans. Ada's 北京", "spans": [[4, 14, "ORG"], [21, 24, "PER"], [27, 29, "LOC"]]}
    assert read(record) == (
        [["Pro-", "Yahoo", "!", "Inc", "fans", "."], ["Ada", "'s", "北", "京"]],
        [["O", "B-ORG", "I-ORG", "I-ORG", "O", "O"], ["B-PER", "O", "B-LOC", "I-LOC"]],
    )


def test_words_that_spans_cut_are_pointed_out(read):
    with pytest.warns(Notice, match='ends of 9 spans, first "iPhone" in line 1'):
        found = read(*[{"text": "😀 iPhones", "label": [[2, 8, "B-cell"]]}] * 9)
    assert (found[0][0], found[1][0]) == (["😀", "iPhone", "s"], ["O", "B-B-cell", "O"])


def test_ends_that_are_inside_their_spans_are_refused(read):
    names = ["Ada", "Oslo", "New York", "Turing", "Bonn"]
    with pytest.raises(InputError, match='one letter short, such as "Ad" in line 1'):
        read(*({"text": f"{name} is here", "label": [[0, len(name) - 1, "X"]]} for name in names))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("past", [0, 1], ids=["inclusive", "exclusive"])
@pytest.mark.parametrize("key", ["text", "entity", "word", "name", None])
def test_the_text_of_a_span_says_whether_its_end_is_inclusive(read, key, past):
    spans = [[0, 0 + past, "PER", "王"], [2, 3 + past, "LOC", "北京"], [5, 6 + past, "LOC", "上海"]]
    if key:
        spans = [dict(zip(("start", "end", "label", key), span, strict=True)) for span in spans]
    assert read({"text": "王在北京和上海", "spans": spans})[1] == [
        ["B-PER", "O", "B-LOC", "I-LOC", "O", "B-LOC", "I-LOC"]
    ]


@pytest.mark.parametrize("past", [0, 1], ids=["inclusive", "exclusive"])
def test_the_text_of_a_span_may_stand_before_its_type(read, past):
    record = {"text": "王在北京", "spans": [[0, 0 + past, "王", "PER"], [2, 3 + past, "北京", "LOC"]]}
    assert read(record)[1] == [["B-PER", "O", "B-LOC", "I-LOC"]]


def test_a_canonical_name_that_is_one_character_longer_moves_no_end(read):
    spans = [
        {"start": 0, "end": 2, "label": "LOC", "kb": "北京市"},
        {"start": 5, "end": 7, "label": "LOC", "kb": "上海"},
    ]
    assert read({"text": "北京市长去上海", "spans": spans})[1] == [["B-LOC", "I-LOC", "O", "O", "O", "B-LOC", "I-LOC"]]
    spans = [{"start": 0, "end": 5, "label": "ORG", "kb": "Yahoo!"}, {"start": 13, "end": 16, "label": "PER"}]
    assert read({"text": "Yahoo! hired Ada", "spans": spans})[1][0][:2] == ["B-ORG", "O"]


def test_a_type_that_is_spelt_as_its_text_is_not_taken_for_the_text(read):
    record = {"text": "DNA of cells", "spans": [[0, 3, "DNA", "T1"], [7, 12, "CELL", "T2"]]}
    assert read(record)[1] == [["B-DNA", "O", "B-CELL"]]


@pytest.mark.parametrize(
    ("order", "lines"), [(1, "line 1: .* inclusive.* line 2"), (-1, "line 2: .* inclusive.* line 1")]
)
def test_beside_an_inclusive_end_a_span_without_text_is_refused(read, order, lines, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 1)
    records = [{"text": "北京很大", "label": [span]} for span in ([0, 1, "LOC", "北京"], [0, 1, "LOC"])]
    with pytest.raises(InputError, match=lines):
        read(*records[::order])


def test_records_without_spans_count_and_rejected_ones_do_not(read):
    with pytest.warns(Notice, match="left out 1 record"):
        found = read({"text": "No"}, {"text": "Bad", "answer": "reject"}, {"text": "", "spans": []}, SAME["prodigy"])
    assert found == ([["No"], *EXPECTED[0]], [["O"], *EXPECTED[1]])


def test_the_records_of_two_tools_may_be_joined(read):
    assert read(SAME["doccano"], SAME["spacy"]) == (EXPECTED[0] * 2, EXPECTED[1] * 2)


def test_keys_and_numbers_can_be_named(read):
    record = {"body": ["in", "Oslo", "x"], "a": [0.0, 1, -100], "b": [1, 1, 1]}
    assert read(record, word="body", label="a", tags="O, B-LOC")[1] == [["O", "B-LOC", None]]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (
            {"text": TEXT, "label": [[11, 19, "LOC"], [15, 19, "ORG"]]},
            r'line 2: the spans "New York" \(LOC\) and .* overlap',
        ),
        ({"text": TEXT, "label": [[11, 99, "LOC"]]}, "line 2: the span from 11 to 99"),
        ({"text": TEXT, "label": [{"start": 3, "end": 6, "label": "PER", "text": "Ada"}]}, "line 2: .* code points"),
        ({"text": TEXT, "label": ["positive"]}, "line 2: .* is no span"),
        ({"text": TEXT, "label": [[3, 6, "PER"], [12, 20, "LOC"]]}, 'line 2: .* would cover "Ada" if an emoji'),
        ({"text": "Hi.\r\nAda left", "label": [[4, 7, "PER"]]}, 'line 2: .* would cover "Ada" if CR LF'),
        ({"text": "Zoë in Ulm now", "label": [[8, 11, "LOC"]]}, 'line 2: .* would cover "Ulm" if they count bytes'),
        (
            {"text": "北京大", "entities": [{"start": 0, "end": 1, "type": "L", "entity": "京大"}]},
            "line 2: .* should cover",
        ),
        ({"text": "他在京", "label": [[2, 2, "LOC"]]}, 'line 2: .* inclusive and it covers "京".* add 1 to each end'),
        ({"text": "他在京", "label": [[3, 3, "LOC"]]}, "line 2: .* covers no word"),
        ({"text": "他在京", "label": [[-2, -2, "LOC"]]}, "line 2: .* covers no word"),
        ({"text": TEXT, "label": json.dumps(SPANS)}, "line 2: .* is no span"),
        ({"label": []}, "line 2: there is no text"),
        ("text", "line 2: this is no record"),
    ],
)
def test_faults_are_named_with_their_line(read, record, message):
    with pytest.raises(InputError, match=message):
        read(SAME["doccano"], record)


def test_tags_must_fit_the_tokens(read):
    with pytest.raises(InputError, match=r"line 2: .* each of 2 tokens"):
        read(SAME["hugging face"], {"tokens": ["a", "b"], "ner_tags": ["O"]})
    with pytest.raises(InputError, match="no spans or tags"):
        read({"text": TEXT})


def test_json_on_many_lines_is_refused(tmp_path):
    (tmp_path / "data").write_text(json.dumps([SAME["doccano"]], indent=2))
    with pytest.raises(InputError, match=r"line 1: .*JSON"):
        read_sentences(tmp_path / "data")
