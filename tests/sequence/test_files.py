import gzip
import lzma
import re

import pytest

from rosenblatt import InputError, Notice, read_sentences

CLEAN = "Ann\tB-PER\n#\tO\n#fun\tO\n\n#\tO\nin\tO\nOslo\tB-LOC\n\n"
EXPECTED = [["Ann", "#", "#fun"], ["#", "in", "Oslo"]], [["B-PER", "O", "O"], ["O", "O", "B-LOC"]]
CONLLU = """\
# sent_id = 1
# text = du 10 000
1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\tP\t_\t3\tcase\t_\t_
2\tle\tle\tDET\tD\t_\t3\tdet\t_\t_
2.1\tvu\tvoir\tVERB\tV\t_\t_\t_\t_\t_
3\t10 000\t10 000\tNUM\tN\t_\t0\troot\t_\t_

#no space
1\t#\t#\tSYM\tS\t_\t0\troot\t_\t_

"""
SAME = {
    "clean": CLEAN,
    "joined files with headings": "word\ttag\n" + CLEAN.replace("\n\n", "\nword\ttag\n", 1),
    "new documents": "# newdoc id = a\n" + CLEAN.replace("\n\n", "\n\n#newpar\n# text = #\tin Oslo\n", 1),
    "numbered comments": "# 1\n" + CLEAN.replace("\t", " ").replace("\n\n", "\n\n# 2\n", 1),
    "numbered sentences": "1\tAnn\tB-PER\n1\t#\tO\n1\t#fun\tO\n2\t#\tO\n2\tin\tO\n2\tOslo\tB-LOC\n",
    "csv": 'Sentence #,Word,Tag\nSentence: 1,Ann,B-PER\n,#,O\n,"#fun",O\nSentence: 2,#,O\n,in,O\n,Oslo,B-LOC\n',
    "untidy csv": "Names,,\nsent, word, tag\n1, Ann, B-PER\n\n1, #, O\n1,#fun ,O\n,,\n2,#,O\n2,in,O\n2,Oslo,B-LOC\n",
    "spaces": CLEAN.replace("\t", " "),
    "aligned by spaces": CLEAN.replace("\t", "   "),
    "aligned by tabs": CLEAN.replace("in\t", "in\t\t"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "no last line end": CLEAN.rstrip(),
    "a lone tab": CLEAN.replace("\n\n", "\n\t\n"),
    "many empty lines": "\n" + CLEAN.replace("\n\n", "\n  \n\n"),
    "trailing spaces": CLEAN.replace("\n", " \n"),
    "trailing tabs": CLEAN.replace("\n", "\t\n"),
    "padded fields": CLEAN.replace("\t", " \t "),
    "documents": "-DOCSTART- -X- O O\n\n" + CLEAN.replace("\n\n", "\n-DOCSTART-\tO\n"),
    "comments": "# my corpus\n" + CLEAN.replace("\n\n", "\n\n# id = 2\n"),
    "comments and spaces": "# corpus\n" + CLEAN.replace("\n\n", "\n\n# id=2\n# the next one\n").replace("\t", " "),
    "header": "Word\tTag\n" + CLEAN,
    "header and other columns": "tag\tword\tnote\n" + re.sub(r"(.+)\t(.+)", r"\2\t\1\tx", CLEAN),
    "quotes": "\n".join('"' + line.replace("\t", '"\t"') + '"' if line else "" for line in CLEAN.split("\n")),
    "positions": "1\tAnn\tB-PER\n2\t#\tO\n3\t#fun\tO\n\n1\t#\tO\n2\tin\tO\n3\tOslo\tB-LOC\n",
    "annotators' names": "1\tAnn\tB-PER\t-\tbo\n2\t#\tO\t-\t-\n3\t#fun\tO\t-\t-\n\n"
    "1\t#\tO\t-\t-\n2\tin\tO\t-\t-\n3\tOslo\tB-LOC\t-\tbo\n",
    "bars": "Ann|NNP|B-PER #|SYM|O #fun|NN|O\n#|SYM|O in|IN|O Oslo|NNP|B-LOC\n",
    "bars, a token to a line": CLEAN.replace("\t", "|NN|"),
    "slashes": "Ann/B-PER #/O  #fun/O\n\n#/O in/O Oslo/B-LOC\n",
}


@pytest.fixture
def read(tmp_path):
    def read_text(content, **options):
        (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sentences(tmp_path / "data", **options)

    return read_text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAME)
def test_ways_to_write_one_file(read, name):
    assert read(SAME[name]) == EXPECTED


def test_packed_and_encoded_files(read):
    assert read(gzip.compress(CLEAN.encode())) == read(lzma.compress(CLEAN.encode())) == EXPECTED
    assert read(CLEAN.encode("utf-16"), encoding="utf-16") == EXPECTED
    assert read("模型 n\n".encode("gbk"), encoding="gbk") == ([["模型"]], [["n"]])


def test_conllu(read):
    assert read(CONLLU) == ([["de", "le", "10 000"], ["#"]], [["ADP", "DET", "NUM"], ["SYM"]])
    assert read(CONLLU, label="DEPREL", features=["upos", 5])[0][1] == [("#", "SYM", "S")]
    assert read(CONLLU, label=5)[1] == [["P", "D", "N"], ["S"]]
    assert read("# global.columns = ID FORM UPOS NE\n1\ta\tDET\tO\n", label="ne") == ([["a"]], [["O"]])


def test_the_columns_between_the_word_and_the_label_are_inputs_only_on_request(read):
    text = "He PRP B-NP\nran VBD B-VP\n"
    assert read(text, features=2) == ([[("He", "PRP"), ("ran", "VBD")]], [["B-NP", "B-VP"]])
    assert read(text)[0] == read(text, features=[])[0] == read(text, label=2)[0] == [["He", "ran"]]
    assert read("O\tin\nB-LOC\tOslo\n", label=1) == ([["in", "Oslo"]], [["O", "B-LOC"]])


def test_numbers_as_words_are_no_positions(read):
    with pytest.raises(InputError, match="give word=1"):
        read("1 odd\n2 even\n3 odd\n")
    assert read("1 odd\n2 even\n3 odd\n", word=1) == ([["1", "2", "3"]], [["odd", "even", "odd"]])
    assert read("7 CD B\n1990 CD I\n4-5 CD O\n")[0] == [["7", "1990", "4-5"]]


def test_an_empty_word_and_a_wide_space_are_tokens(read):
    assert read("a\tX\n\tY\n\u3000\tZ\n") == ([["a", "", "\u3000"]], [["X", "Y", "Z"]])


def test_several_files_and_a_pattern(tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.conll").write_text(f"{name} X")
    assert read_sentences([tmp_path / "a.conll", tmp_path / "*.conll"])[0] == [["a"], ["a"], ["b"]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN + "New York\n", {}, 'line 9: "New York" has 1 field, but most lines have 2'),
        ("a X\nb X\nNew York Y\n", {}, "line 3: .* separate the fields by tabs"),
        (CLEAN + "a\t\n", {}, "line 9: there is no tag in column 2"),
        (CLEAN + "#fun\n", {}, "line 9"),
        ("A title\n\n" + CLEAN, {}, "line 1"),
        ("a,X\nb,Y\n", {}, "no column of tags"),
        ("a b\nc d e\nf g h i\n", {}, "plain text"),
        ("", {}, "no sentences"),
        ("# sent_id = 1\n\n", {}, "no sentences"),
        ("a/X " * 20 + "\nb c/Y\n", {}, 'line 2: "b" is not word/TAG'),
        (CLEAN, {"label": 3}, "no column for label='3'"),
        (CONLLU, {"label": "pos"}, "one of id, form"),
        (CLEAN, {"label": 1, "word": 1}, "both the tag and an input"),
        (CLEAN, {"format": "csv"}, "unknown"),
        ("".join(f"O w{i}\n" for i in range(2001)), {}, "limit of 2,000 different tags"),
        ("é X\n".encode("cp1252"), {}, "line 1: .*encoding"),
        (CLEAN.encode("utf-16-le"), {}, "encoding"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_faults_are_named(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_likely_slips_get_a_notice(read):
    with pytest.warns(Notice, match='"b-per" .* "B-PER"'):
        read(CLEAN * 2 + "Bob\tb-per\n")
    with pytest.warns(Notice, match="30 different tags, but only 1 word"):
        read("".join(f"O w{i}\n" for i in range(30)))


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "label", "sentences", "tokens"),
    [
        ("en_ewt-ud-test.conllu", None, 2077, 25094),
        ("fr_sequoia-ud-test.conllu", None, 456, 10044),
        ("conll2000_test.txt", None, 2012, 47377),
        ("wnut17train.conll", None, 3394, 62730),
        ("zh_gsdsimp-ud-test.iob2", 3, 500, 12012),
    ],
)
def test_public_corpora_have_their_published_sizes(shared_data, name, label, sentences, tokens):
    X, y = read_sentences(shared_data / "sequences" / name, label=label)
    assert (len(X), sum(map(len, X)), sum(map(len, y))) == (sentences, tokens, tokens)


@pytest.mark.parametrize("line", ["#newparents\tX", "#newdoctor X", "#newdoc\tX", "#1=best\tX"])
def test_a_hashtag_that_starts_like_a_comment_is_a_token(line, tmp_path):
    (tmp_path / "data").write_text(f"a{line[-2]}Y\n{line}\n")
    assert read_sentences(tmp_path / "data") == ([["a", line[:-2]]], [["Y", "X"]])


@pytest.mark.parametrize(
    "text", ['word,tag\n",",X\n"a ""b""",Y\n', 'word;tag\n,;X\n"a ""b""";Y\n'], ids=["commas", "semicolons"]
)
def test_a_csv_file_may_quote_its_words(text, tmp_path):
    (path := tmp_path / "words.csv").write_text(text)
    assert read_sentences(path) == ([[",", 'a "b"']], [["X", "Y"]])


def test_an_underscore_may_join_a_word_to_its_tag(tmp_path):
    (path := tmp_path / "words.txt").write_text("Time_NN flies_VBZ ._.\nsnake_case_NN\n")
    assert read_sentences(path) == ([["Time", "flies", "."], ["snake_case"]], [["NN", "VBZ", "."], ["NN"]])


def test_of_two_layers_of_spans_the_outer_is_taken(read):
    germeval = (
        "#\thttp://example.org\t[2009-10-17]\t\n1\tFC\tB-ORG\tO\n2\tUlm\tI-ORG\tB-LOC\n3\tin\tO\tO\n4\tUlm\tB-LOC\tO\n"
    )
    with pytest.warns(Notice, match="give label=4"):
        assert read(germeval) == ([["FC", "Ulm", "in", "Ulm"]], [["B-ORG", "I-ORG", "O", "B-LOC"]])
    assert read("EU NNP B-NP B-ORG\nacts VBZ B-VP O\n")[1] == [["B-ORG", "O"]]


def test_the_peoples_daily_has_line_numbers_and_brackets(read):
    text = "19980101-01-001-006/m  [/w  [中央/n  电视台/n]nt  ]/w  和/c [北京/ns 大学/n]/nt\n"
    assert read(text) == ([["[", "中央", "电视台", "]", "和", "北京", "大学"]], [["w", "n", "n", "w", "c", "ns", "n"]])


def test_a_field_between_bars_may_be_the_tag_or_an_input(read):
    text = "He|PRP|B-NP ran|VBD|B-VP\n"
    assert read(text, label=2) == ([["He", "ran"]], [["PRP", "VBD"]])
    assert read(text.replace("|", "/"), features=2)[0] == [[("He", "PRP"), ("ran", "VBD")]]


def test_an_underscore_in_conllu_is_no_tag_except_among_features(read):
    assert read(CONLLU.replace("DET", "_"))[1] == [["ADP", None, "NUM"], ["SYM"]]
    assert read(CONLLU, label="feats")[1] == [["_", "_", "_"], ["_"]]
    assert read("# global.columns = ID FORM NE\n1\tin\t_\n2\tOslo\tB-LOC\n", label="ne")[1] == [["O", "B-LOC"]]


def test_tags_that_are_numbers_can_be_named(read):
    assert read("in 0\nOslo 1\n, 2\n", tags=["O", "B-LOC", ","])[1] == [["O", "B-LOC", ","]]
    with pytest.raises(InputError, match="line 2: the tag 2 has no name"):
        read("in 0\nOslo 2\n", tags="O,B-LOC")


def test_a_csv_file_may_have_a_line_break_in_a_word(read):
    assert read('word,tag\n"a\nb",X\n\nNA,Y\n') == ([["a\nb"], ["NA"]], [["X"], ["Y"]])


@pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
@pytest.mark.parametrize(
    ("text", "words", "tags"),
    [
        ("Ada|NNP|B-PER a|b|SYM|O left|VBD|O\n", ["Ada", "a|b", "left"], ["B-PER", "O", "O"]),
        (
            "1\tBank\tB-ORG\tO\n2\tUlm\tI-ORG\tB-LOC\n3\tzahlt\tO\tO\n",
            ["Bank", "Ulm", "zahlt"],
            ["B-ORG", "I-ORG", "O"],
        ),
        ("O\tin\nB-LOC\tUlm\n", ["in", "Ulm"], ["O", "B-LOC"]),
        ("in IN B-PP O\nUlm NNP B-NP B-LOC\n", ["in", "Ulm"], ["O", "B-LOC"]),
    ],
)
def test_the_words_and_the_tags_of_a_short_file_are_found(tmp_path, text, words, tags):
    (tmp_path / "data").write_text(text)
    assert read_sentences(tmp_path / "data") == ([words], [tags])
