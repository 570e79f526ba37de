import gzip
import io
import json
import re
import sys
from pathlib import Path

import pytest

from rosenblatt import StructuredPerceptron, load, read_sentences, save
from rosenblatt.sequence.corpus import blocks
from tests.sequence.test_files import CLEAN, CONLLU, EXPECTED, SAME
from tests.sequence.test_raw_text import conllu
from tests.sequence.test_saved_models import RELEASED

NAMES = "Ada/B-PER left/O Oslo/B-LOC ./O\nBo/B-PER left/O ./O\n"


@pytest.fixture
def tagger(run):
    """Run `rosenblatt tagger`. A keyword is a file to write first."""

    def run_tagger(line, status=0, **files):
        for name, text in files.items():
            Path(name).write_bytes(text.encode())
        return run("tagger", *line.split(), status=status)

    return run_tagger


def test_train_says_what_it_did(tagger):
    result = tagger("train data --test data --epochs 4 --seed 2 -o model --json", data=CLEAN).json
    assert [result[key] for key in ("sentences", "tokens", "tags", "epochs")] == [2, 6, ["B-LOC", "B-PER", "O"], 4]
    assert result["updates"] == load("model").n_updates_ > 0
    assert result["test"] == tagger("evaluate model data --json").json
    assert load("model").get_params() == StructuredPerceptron(max_iter=4, random_state=2, probability=True).get_params()


def test_evaluate_counts_spans_unknown_words_and_unseen_tags(tagger):
    tagger("train data -o model", data=CLEAN)
    done = tagger("evaluate model test --json", test=CLEAN.replace("B-LOC", "B-ORG").replace("#fun", "#funny"))
    result = done.json
    assert [result[key] for key in ("accuracy", "precision", "recall", "f1")] == [5 / 6, 0.5, 0.5, 0.5]
    assert (result["unknown_tokens"], result["unknown_accuracy"], result["unseen_tags"]) == (1, 1, {"B-ORG": 1})
    assert result["per_type"]["PER"] == {"count": 1, "precision": 1, "recall": 1, "f1": 1}
    assert result["confusions"] == [{"true": "B-ORG", "predicted": "B-LOC", "count": 1}]
    assert "B-ORG (1 token)" in done.err
    assert re.search(r"B-ORG +B-LOC +1", tagger("evaluate model test").out)


@pytest.mark.parametrize("name", SAME)
def test_predict_changes_nothing_but_the_tags(tagger, name, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 2)
    tagger("train data -o model", data=CLEAN)
    tagger("predict model blank -o out", blank=re.sub("B-[A-Z]+", "O", SAME[name]))
    assert Path("out").read_bytes() == SAME[name].encode()


def test_a_model_remembers_its_columns(tagger):
    tagger("train data --label deprel --features upos -o model", data=CONLLU)
    assert tagger("evaluate model data --json").json["accuracy"] == 1
    tagger("predict model blank -o out.gz", blank=re.sub("case|det|root", "_", CONLLU))
    assert gzip.decompress(Path("out.gz").read_bytes()).decode() == CONLLU


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("Ann\n#\n#fun\n\n", "Ann\tB-PER\n#\tO\n#fun\tO\n\n"),
        ("in\t\nOslo\t\n", "in\tO\nOslo\tB-LOC\n"),
        ("in _\nOslo _\n", "in O\nOslo B-LOC\n"),
        ("1\tin\n2\tOslo\n", "1\tin\tO\n2\tOslo\tB-LOC\n"),
        ("Ann # #fun\n\n# in  Oslo\r\n", CLEAN),
        ("in Oslo\nin Oslo\n", "in\tO\nOslo\tB-LOC\n\n" * 2),
        ("", ""),
    ],
)
def test_predict_on_untagged_input(tagger, given, expected, monkeypatch):
    tagger("train data -o model", data=CLEAN)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
    assert tagger("predict model -").out == expected


def test_a_models_columns_are_not_forced_on_a_file_of_another_layout(tagger):
    tagger("train data -o model", data=SAME["positions"])
    assert tagger("predict model new", new=re.sub("B-[A-Z]+", "O", CLEAN)).out == CLEAN


def test_text_may_end_in_a_full_stop_that_is_also_a_tag(tagger):
    tagger("train data -o model", data="Go VB\n. .\n")
    assert tagger("predict model new", new="Go .\nGo .\n\n").out == "Go\tVB\n.\t.\n\n" * 2


def test_a_model_of_further_columns_needs_them(tagger):
    tagger("train data --features 2 -o model", data="He PRP B-NP\nran VBD B-VP\n")
    assert tagger("predict model new", new="He PRP\nran VBD\n").out == "He PRP B-NP\nran VBD B-VP\n"
    assert "1 further column" in tagger("predict model new", new="He\nran\n", status=2).err
    assert "a sentence to a line" in tagger("predict model new", new="He ran off\nHe ran\n", status=2).err


def test_predict_keeps_files_apart_and_in_their_encoding(tagger):
    tagger("train data -o model", data=CLEAN)
    Path("new").write_text("in\t_\nOslo\t_", encoding="utf-16")
    tagger("predict model new new -o out --encoding utf-16")
    assert Path("out").read_text(encoding="utf-16") == "in\tO\nOslo\tB-LOC\n\nin\tO\nOslo\tB-LOC"


def test_a_fault_leaves_the_output_that_was_there(tagger):
    tagger("train data -o model", data=CLEAN)
    assert "line 9" in tagger("predict model bad -o out", bad=CLEAN + "a\tb\tc\n", out="old", status=2).err
    assert "also an input" in tagger("predict model data -o data", status=2).err
    assert (Path("out").read_text(), Path("data").read_text()) == ("old", CLEAN)


def test_a_terminal_gets_mere_text(tagger, monkeypatch):
    tagger("train data -o model", data=CLEAN)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert tagger("predict model new --tokenized", new="in \x1b[2J\n").out.splitlines()[1].startswith(r"\x1b[2J")


@pytest.mark.parametrize(
    "data",
    [
        "感知机 是 模型\n模型 是\n",
        "感知机/n 是/v 模型/n\n模型/n 是/v\n",
        "1\t感知机\tO\n2\t是\tO\n3\t模型\tO\n\n1\t模型\tO\n2\t是\tO\n",
    ],
)
def test_segmenting(tagger, data):
    result = tagger("train data --segment --test data -o model --json", data=data).json
    assert (result["sentences"], result["tokens"], result["test"]["f1"]) == (2, 5, 1)
    assert (
        tagger("predict model new", new="模型是感知机\r\n\n模型\u3000是 模型").out
        == "模型 是 感知机\r\n\n模型\u3000是 模型"
    )
    assert tagger("predict model data").out == "感知机 是 模型\n模型 是\n"


def test_resume_keeps_the_settings_and_adds_tags(tagger):
    tagger("train data --dropout 0 -o model", data=CLEAN)
    result = tagger("train more --resume model -o model --test data --json", more="at\tO\nAcme\tB-ORG\n").json
    assert result["tags"] == ["B-LOC", "B-ORG", "B-PER", "O"]
    assert load("model").get_params() == StructuredPerceptron(dropout=0, probability=True).get_params()
    assert "is a tagger" in tagger("train more --resume model --segment", status=2).err


def test_show_gives_the_largest_weights(tagger):
    tagger("train example:english -o model")
    result, model = tagger("show model --top 2 --json").json, load("model")
    weights = sorted(weight for (_, tag), weight in model.state_features_.items() if tag == "DET")
    assert list(result["features"]["DET"].values()) == weights[:-3:-1]
    steps = {(step["from"], step["to"]): step["weight"] for step in result["transitions"]}
    assert steps.items() > model.transition_features_.items()
    assert re.search(r"DET +NOUN +\d", tagger("show model").out)


@pytest.mark.slow
def test_the_wrong_kind_of_model_names_the_right_command(tagger, run):
    tagger("train example:english -o sentences")
    run("train", "example:textbook", "--textbook", "-o", "rows")
    for line in ("show M", "predict M example:xor", "evaluate M example:xor", "train example:xor --resume M"):
        assert "rosenblatt tagger" in run(*line.replace("M", "sentences").split(), status=2).err
        assert "without the word `tagger`" in tagger(line.replace("M", "rows"), status=2).err


def test_models_from_python(tagger):
    save(StructuredPerceptron().fit([["a", "b"]], [[0, 1]]), "numbers")
    assert tagger("evaluate numbers data --json", data="a 0\nb 1\n").json["accuracy"] == 1
    save(StructuredPerceptron().fit([[{"a": 1}]], [["X"]]), "own")
    assert "dictionaries" in tagger("predict own data", status=2).err


@pytest.mark.parametrize(
    ("line", "data", "message"),
    [
        ("train data --epochs 0", CLEAN, "--epochs 0 is not valid"),
        ("train data --label feats", CONLLU, 'every token has the tag "_"'),
        ("train data --segment", "感知机是模型\n模型是\n", "every sentence is one word"),
        ("train data --test absent -o model", CLEAN, "absent"),
        ("train example:iris", "", "example:english"),
    ],
)
def test_bad_input(tagger, line, data, message):
    assert message in tagger(line, data=data, status=2).err
    assert not Path("model").exists()


@pytest.mark.parametrize("line", ["train part-?", "train data --test part-*", "predict model part-[12]"])
def test_no_output_takes_the_place_of_a_file_that_a_pattern_matches(tagger, line):
    tagger("train data -o model", **{"data": CLEAN, "part-1": CLEAN})
    assert "is also an input" in tagger(f"{line} -o part-1", status=2).err
    assert Path("part-1").read_text() == CLEAN


@pytest.mark.parametrize("heading", ["word\ttag\n", ""])
def test_headings_in_another_order_win_over_the_models_positions(tagger, heading):
    tagger("train data -o model", data=heading + CLEAN)
    swapped = "tag\tword\nB-PER\tAnn\nO\t#\nO\t#fun\n"
    tagger("predict model new -o out", new=swapped.replace("B-PER", "_"))
    assert Path("out").read_text() == swapped


def test_a_model_finds_its_columns_by_name(tagger):
    tagger("train data --label pos -o model", data="word\tpos\tner\nAnn\tNNP\tB-PER\nruns\tVBZ\tO\n")
    test = "word\tner\tpos\tchunk\nAnn\tB-PER\tNNP\tB-NP\nruns\tO\tVBZ\tB-VP\n"
    assert tagger("evaluate model test --json", test=test).json["accuracy"] == 1


@pytest.mark.parametrize(
    ("named", "true", "mark"),
    [
        ("utf-16", "utf-16-be", "\ufeff"),
        ("utf-16", "utf-16-le", "\ufeff"),
        ("utf-8-sig", "utf-8", "\ufeff"),
        ("utf-8-sig", "utf-8", ""),
    ],
)
def test_predict_keeps_the_byte_order_and_its_mark(tagger, named, true, mark):
    tagger("train data -o model", data=CLEAN)
    text = mark + CLEAN
    Path("new").write_bytes(text.replace("B-LOC", "_").encode(true))
    tagger(f"predict model new --encoding {named} -o out")
    assert Path("out").read_bytes() == text.encode(true)


@pytest.mark.parametrize(("heading", "cells"), [("sentence_id", "0,0,0,1,1,1"), ("Sentence #", "S 1,,,S 2,,")])
def test_a_column_of_sentence_numbers_divides_the_tokens(tagger, monkeypatch, heading, cells):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 2)
    lines = zip(cells.split(","), filter(None, CLEAN.splitlines()), strict=True)
    text = f"{heading}\tword\ttag\n" + "".join(f"{cell}\t{line}\n" for cell, line in lines)
    tagger("train data -o model", data=text)
    assert read_sentences("data") == EXPECTED
    tagger("predict model new -o out", new=text.replace("B-LOC", "_"))
    assert Path("out").read_text() == text


def test_a_csv_file_gets_a_column_of_tags(tagger):
    tagger("train rows -o model", rows='sentence_id,word,tag\n1,Time,N\n1,",",P\n2,flies,V\n')
    out = tagger("predict model new", new='sentence_id,word\n1,Time\n1,","\n2,flies\n').out
    assert out.splitlines() == ["sentence_id,word,tag", "1,Time,N", '1,",",P', "2,flies,V"]


def test_a_csv_file_of_whole_sentences_is_refused(tagger):
    assert "a sentence in each row" in tagger("train rows", 2, rows="text,labels\n" + "Time flies,N V\n" * 3).err


@pytest.mark.parametrize(
    "text",
    [
        "user_id first_name\n",
        "They fly\nWe walk\n\n",
        "Fly away?\n",
        "Paris.\n",
        "7\tTime flies by\n",
        "Time flies .\nEach has a name, text, label, and a size .\n",
    ],
)
def test_plain_text_is_not_taken_for_tagged_words(tagger, text):
    tagger("train example:english -o model")
    lines = tagger("predict model new", new=text).out.splitlines()
    assert [line.split("\t")[0] for line in lines if line] == re.findall(r"\w+|\S", text)


WORDS_FOR_TAGS = "Ada name\nleft O\nOslo city\n. O\n\nBo name\nleft O\n"


@pytest.mark.parametrize(
    "text",
    [
        "Say your name\nLeave the city\n",
        "Say your name\r\nLeave the city\r\n\r\n",
        "Say your name\n\nLeave the city\n",
        "Say your name\nLeave the city\n\nBlood type O\nSee the city\n",
        "Your name\nBig city\n",
        "Your name\nBig city\n\n",
        "Blood type O",
        "1 Who left ?\n2 Did Bo ?\n\n",
        "1 Say your name\n2 Leave the city\n",
        "1 This line has as many fields as a treebank\n2 And so has the one that comes after it\n",
    ],
)
def test_text_that_looks_tagged_loses_no_word(tagger, text):
    tagger("train data -o model", data=WORDS_FOR_TAGS)
    for options in ("", "--json"):
        done = tagger(f"predict model text {options}", status=2, text=text)
        assert not done.out
        assert re.search("--format text .* --format columns", " ".join(done.err.split()))
    assert tagger("predict model text --format text").out.split()[::2] == text.split()


@pytest.mark.parametrize(
    ("given", "options", "expected"),
    [
        ("Ada O\nleft O\n", "--format columns", "Ada name\nleft O\n"),
        ("Ada O\nleft O\n", "--label 2", "Ada name\nleft O\n"),
        ("Ada\tO\nleft\tO\n", "", "Ada\tname\nleft\tO\n"),
        ("Ada _\nleft _\n", "", "Ada name\nleft O\n"),
        ("word tag\nAda O\nleft O\n", "", "word tag\nAda name\nleft O\n"),
        ("Ada x O\nleft y O\n. z O\n", "", "Ada x name\nleft y O\n. z O\n"),
        ("Ada O\nleft O\n\nBo O\n", "", "Ada name\nleft O\n\nBo name\n"),
    ],
)
def test_tags_are_replaced_where_the_file_is_no_text(tagger, given, options, expected):
    tagger("train data -o model", data=WORDS_FOR_TAGS)
    assert tagger(f"predict model given {options}", given=given).out == expected


def test_no_word_of_the_users_is_overwritten(tagger):
    tagger("train data -o model", data="He PRP B-NP\nran VBD B-VP\n")
    for text in ("He ran off\nShe ran home\n", "He\tran\toff\nShe\tran\thome\n", "and/or either/or\n"):
        assert set(re.findall(r"\w+", text)) <= set(re.findall(r"\w+", tagger("predict model new", new=text).out))
    tagger("train data --features 2 -o model")
    assert "a sentence to a line" in tagger("predict model new", new="He ran off\nShe ran home\n", status=2).err


@pytest.mark.parametrize(
    ("own", "key"),
    [
        ({"lemmas": ["Bo", "leave"]}, "tags"),
        ({"tags": ["news", "sport"]}, "tags_2"),
        ({"tags": "news"}, "tags_2"),
        ({"gold": ["O", "B-LOC"]}, "gold"),
    ],
)
def test_a_list_of_a_record_is_only_overwritten_if_it_holds_the_models_tags(tagger, own, key):
    tagger("train data -o model", data=NAMES)
    record = {"tokens": ["Bo", "left"]} | own
    assert json.loads(tagger("predict model new", new=json.dumps(record)).out) == record | {key: ["B-PER", "O"]}


def test_a_record_keeps_a_text_that_is_not_the_tagged_one(tagger):
    tagger("train data -o model", data=NAMES)
    found = json.loads(tagger("predict model new --word title", new='{"title": "Bo left", "text": "More"}').out)
    assert (found["text"], found["spans"][0]["text"]) == ("More", "Bo")


def test_a_contraction_is_written_as_the_user_wrote_it(tagger):
    rows = ("1 port NOUN _", "2-3 du _ _", "2 de ADP _", "3 le DET _", "4 Havre PROPN _")
    tagger("train data -o model", data=conllu("port du Havre", *rows))
    assert tagger("predict model new", new="port du Havre").out == "port\tNOUN\ndu\tADP\nHavre\tPROPN\n\n"


def test_predict_writes_json_for_each_line(tagger):
    tagger("train data -o model", data=NAMES)
    text = "\ufeffAda left Oslo. Bo left.\r\n\nOslo\u2028Ada"
    tagger("predict model new -o out --json=true", new=text)
    found = list(map(json.loads, Path("out").read_text().splitlines()))
    assert found == load("model").annotate(["Ada left Oslo. Bo left.", "", "Oslo\u2028Ada"])
    assert [(span["text"], span["label"]) for span in found[0]["spans"]] == [
        ("Ada", "PER"),
        ("Oslo", "LOC"),
        ("Bo", "PER"),
    ]
    assert all(0 < token["confidence"] <= 1 for token in found[0]["tokens"])


def test_text_that_is_already_cut(tagger):
    tagger("train data -o model", data=NAMES)
    assert [
        line.split("\t")[0] for line in tagger("predict model new --tokenized", new="Oslo. Ada\n").out.splitlines()
    ] == ["Oslo.", "Ada", ""]
    tagger("predict model new -o out --tokenized --json=true", new="\n Oslo.  Ada\n")
    empty, full = map(json.loads, Path("out").read_text().splitlines())
    assert (empty["tokens"], [(token["start"], token["end"]) for token in full["tokens"]]) == ([], [(1, 6), (8, 11)])


def test_a_line_without_spaces_is_text_if_the_model_cuts_it(tagger):
    tagger("train data -o model", data="我们/r 用/v 模型/n\n模型/n 是/v 数据/n\n")
    assert tagger("predict model new", new="我们用数据\n").out == "我们\tr\n用\tv\n数据\tn\n\n"
    assert tagger("predict model new", new="我们\n用\n数据\n").out == "我们\tr\n用\tv\n数据\tn\n"


def test_evaluate_from_raw_text_scores_by_offsets(tagger):
    tagger("train data -o model", data=NAMES)
    # The model finds the tokens Ada, left, Oslo, ., Bo, left and ., and two sentences.
    test = "# text = Ada left Oslo. Bo left.\nAda\tB-PER\nleft\tO\nOslo.\tB-LOC\nBo\tB-PER\nleft\tO\n.\tO\n\n"
    result = tagger(
        "evaluate model test --raw --json", test=test + "# newpar\n# text = Bo left.\nBo\tB-PER\nleft\tO\n.\tO\n"
    ).json
    assert [result[key] for key in ("token_f1", "sentence_f1", "f1")] == pytest.approx([16 / 19, 2 / 5, 3 / 4])
    assert "spaces are guessed" in tagger("evaluate model data --raw").err


def test_records_with_spans_train_and_score_and_keep_their_keys(tagger):
    record = {"id": 7, "text": "Ada left Oslo. Bo left.", "label": [[0, 3, "PER"], [9, 13, "LOC"], [15, 17, "PER"]]}
    assert tagger("train data --test data -o model --json", data=json.dumps(record)).json["test"]["f1"] == 1
    result = tagger("evaluate model data --raw --json").json
    assert (result["f1"], result["token_f1"]) == (1, None)
    annotation = load("model").annotate(record["text"])
    assert tagger("predict model data --json").json == annotation
    assert json.loads(tagger("predict model data").out) == record | annotation


def test_a_model_remembers_the_names_of_its_numbers(tagger):
    data = json.dumps({"id": "0", "tokens": ["in", "New", "York"], "pos_tags": [5, 6, 6], "ner_tags": [0, 1, 2]})
    assert "--tags" in tagger("train data -o model", data=data).out
    assert "--tags" in tagger("evaluate model data").out
    assert "--tags" not in tagger("train data --tags O,B-LOC,I-LOC -o model").out
    assert tagger("evaluate model data --json").json["per_type"]["LOC"] == {
        "count": 1,
        "precision": 1,
        "recall": 1,
        "f1": 1,
    }
    assert json.loads(tagger("predict model data").out)["ner_tags"] == ["O", "B-LOC", "I-LOC"]


def test_a_dictionary_is_kept_from_training_and_added_to_in_prediction(tagger):
    tagger("train data --dictionary kept -o model", data=NAMES, kept="left Oslo\tACT\n")
    out = tagger("predict model new --dictionary more", new="Ada left Oslo.\n", more="Ada\tLANGUAGE\n").out
    assert out.split()[1::2] == ["B-LANGUAGE", "B-ACT", "I-ACT", "O"]
    assert "1 phrase" in tagger("show model").out
    assert "also an input" in tagger("predict model new --dictionary more -o more", status=2).err


def test_predict_keeps_the_brackets_of_the_peoples_daily(tagger):
    text = "19980101-01-001-006/m  [中央/n  电视台/nz]nt  和/c\n"
    tagger("train data -o model", data=text)
    assert tagger("predict model new", new=text.replace("/nz", "/c")).out == text


def test_a_model_of_release_0_2_keeps_its_further_columns(tagger):
    assert (
        tagger(f"predict {RELEASED / 'columns.npz'} new", new="Time NOUN\nflies VERB\n").out
        == "Time NOUN B-NP\nflies VERB O\n"
    )
