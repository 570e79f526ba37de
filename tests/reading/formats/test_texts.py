"""Text as people keep it: fastText's lines, a file or a folder for each class, and plain lines to predict."""

import gzip
import io
import sys
import warnings

import pytest

from rosenblatt import InputError, Notice, read
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("error")

TEXTS = {"bad": [f"Not good, {row}; no" for row in range(6)], "good": [f'# So "fine" {row}' for row in range(6)]}
PAIRS = [(text, label) for label, texts in TEXTS.items() for text in texts]


def assert_all_there(X, y):
    assert (list(X), list(zip(X["text"], y, strict=True))) == (["text"], PAIRS)


@pytest.fixture
def folder(tmp_path):
    for number, (text, label) in enumerate(PAIRS):
        (tmp_path / "texts" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / label / f"{number:02}.txt").write_text(text + "\n")
    (tmp_path / "texts" / "bad" / ".DS_Store").write_bytes(b"\xff")
    return tmp_path / "texts"


@pytest.fixture
def predicted(write):
    """The blocks that a model gets, which was trained on an id, a text and a label, and uses the text."""
    training = write(
        "id,message,kind\n" + "".join(f"{row},some words {row},{'pq'[row % 2]}\n" for row in range(12)), "t"
    )
    schema = read_dataset([training], ReadOptions()).schema

    def block(source, labelled=False, **more):
        (found,) = read_like([source], schema, ReadOptions(), labelled=labelled, needed=["message"], **more)
        return found

    return block


@pytest.mark.parametrize("form", ["__label__{1} {0}\n", "__label__{1}\t{0}\r\n\n", "{0} __label__{1}\n"])
def test_fasttext(write, predicted, form):
    path = write("".join(form.format(*pair) for pair in PAIRS))
    assert_all_there(*read(path))
    block = predicted(path, labelled=True)
    assert list(zip(block.X["message"], block.y, strict=True)) == PAIRS


def test_several_labels_on_a_line_are_refused(write):
    with pytest.raises(InputError, match='line 13: several labels, "a", "b", but a row may have only one'):
        read(write("__label__a text\n" * 12 + "__label__a __label__b text\n"))


def test_a_table_whose_labels_have_the_prefix_is_a_table(write):
    assert read(write("__label__a,1\n__label__b,2\n" * 6), label=1)[0]["x2"].tolist() == [1, 2] * 6


def test_a_file_for_each_class(write):
    files = [
        write("\n".join(TEXTS["bad"]), "bad.txt"),
        write(gzip.compress("\n".join(TEXTS["good"]).encode()), "good.txt.gz"),
    ]
    assert_all_there(*read(files, format="lines"))
    with pytest.raises(InputError, match="pass format='lines'"):
        read([write("Thanks\nGreat\n", "yes.txt"), write("No\nNever\n", "no.txt")])
    assert set(read([write("a\nb\n", "rt.pos"), write("c\nd\n", "rt.neg")], format="lines")[1]) == {"rt.pos", "rt.neg"}


def test_a_folder_for_each_class(folder, predicted):
    assert_all_there(*read(folder))
    block = predicted(folder / "good", id_column="file")
    assert (block.ids[0], block.X["message"].tolist()) == ("06.txt", TEXTS["good"])
    (folder / "README").write_text("About")
    with pytest.warns(Notice, match='left out "README"'):
        assert_all_there(*read(folder))


def test_folders_that_are_not_of_classes(folder):
    with pytest.raises(InputError, match=r"folders within folders.*texts\.$"):
        read(folder.parent)
    with pytest.raises(InputError, match=r"a pattern such as .*\*\.csv"):
        read(folder / "bad")
    (folder / "bad" / "latin.txt").write_bytes("é".encode("cp1252"))
    with pytest.raises(InputError, match=r"latin\.txt, line 1: this is not UTF-8"):
        read(folder)


@pytest.mark.parametrize(
    "lines",
    [
        ["Hello, world"],
        ["Q, said she"],
        ["Well, hello", "Bye, now", "So, then"],
        ["a, b, c", "d; e", "# f", "<b>g</b>", "1 2:3", "12"],
        ["<html> is a tag", "{ so is this"],
        ["the message is late", "message"],
    ],
)
def test_plain_lines_are_texts(predicted, monkeypatch, lines):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
    assert predicted("-").X["message"].tolist() == lines


def test_an_empty_line_keeps_its_place(write, predicted):
    with pytest.warns(Notice, match="line 1: this row has only gaps, like 2 other"):
        block = predicted(write("\none, two\n\nthree\n\n"))
    assert block.X["message"].isna().tolist() == [True, False, True, False, True]


@pytest.mark.parametrize(
    "text",
    [
        'message\n"a, b"\nc\n',
        "Message\na, b\nc\n",
        'n,message\n1,"a, b"\n2,c\n',
        "Export\nmessage;kind\na, b;p\nc;q\n",
        '1,"a, b",p\n2,c,q\n',
        '{"message": "a, b"}\n{"message": "c"}\n',
    ],
)
def test_a_table_is_still_a_table(write, predicted, text):
    warnings.simplefilter("ignore", Notice)
    assert predicted(write(text)).X["message"].tolist() == ["a, b", "c"]


def test_a_table_with_other_names_is_not_taken_for_lines_in_silence(write, predicted):
    with pytest.raises(InputError, match='lacks the column "message"'):
        predicted(write("id,body\n1,a\n2,b\n"))
    with pytest.warns(Notice, match="each whole line is read as a text, though a comma"):
        predicted(write("n,body\n1,a\n2,b\n"))


def test_fasttext_parts_words_at_tabs_but_not_at_a_no_break_space(write):
    X, y = read(write("__label__a\tone\ttwo\tthree\n__label__new\xa0york\tso\xa0__label__c\tfar\taway\n" * 6))
    assert y.tolist() == ["a", "new\xa0york"] * 6
    assert X["text"].tolist() == ["one\ttwo\tthree", "so\xa0__label__c\tfar\taway"] * 6
    assert read(write("__label__a\t1.5\tx\n__label__b\t2\tz\n" * 6), label=1)[0].shape == (12, 2)
