"""`tagger predict`: the input again, with its tags filled in or its words apart; or annotations as JSON."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, cast

from rosenblatt.errors import InputError, argument
from rosenblatt.jobs.tagger.reading import add_dictionary, corpus_for
from rosenblatt.model.file.model_file import opened_tagger
from rosenblatt.reading.formats.sources import Source
from rosenblatt.sequence.annotation import Annotation
from rosenblatt.sequence.corpus.blocks import WORD, batches
from rosenblatt.sequence.corpus.files import Location, SentenceFile
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.corpus.records import RecordFile, TaggedRecord
from rosenblatt.sequence.corpus.selection import Purpose
from rosenblatt.sequence.raw.running_text import Sentence, running_text, with_spaces_restored
from rosenblatt.sequence.segmenter import Segmenter
from rosenblatt.sequence.tagger import StructuredPerceptron
from rosenblatt.wording import quoted

Tagger = StructuredPerceptron | Segmenter
_BREAKS_A_LINE = re.compile("[\x85\u2028\u2029]")  # for some readers, though JSON lets them stand
# These codecs drop a byte-order mark in reading, and would write one of their own choice.
_UNMARKED = {"utf-8-sig": ["utf-8"], "utf-16": ["utf-16-le", "utf-16-be"], "utf-32": ["utf-32-le", "utf-32-be"]}


def predict(
    path: Location,
    sources: Sequence[Location],
    options: CorpusOptions,
    *,
    as_json: bool = False,
    tokenized: bool = False,
    dictionary: Location | None = None,
) -> Iterator[bytes]:
    """The output, a block at a time: in the encoding of the input, or if `as_json` in UTF-8."""
    model, encoder, ending = cast(Tagger, opened_tagger(path)), None, ""
    add_dictionary(model, dictionary, options)
    if tokenized and (isinstance(model, Segmenter) or options.format not in (None, "text")):
        raise InputError(f"{argument('tokenized')} is for a tagger, and for plain text. Leave it out.")
    options = replace(options, format="text") if tokenized else options
    for file in corpus_for(model, sources, options, Purpose(labelled=False, by_line=as_json)).files():
        if encoder is None:
            encoding, mark = ("utf-8", b"") if as_json else _encoding_and_mark(file.source)
            encoder = codecs.getincrementalencoder(encoding)()
        if file.records:
            texts = _of_records(model, file.records, as_json)
        elif as_json:
            texts = map(_json_lines, _annotations(model, file, tokenized))
        else:
            texts = _segmented(model, file) if isinstance(model, Segmenter) else _tagged(model, file, tokenized)
        gap = _gap(ending, as_json or file.format in ("slashes", "jsonl") or isinstance(model, Segmenter))
        for text in filter(None, texts):
            try:
                yield mark + encoder.encode(gap + text)
            except UnicodeEncodeError as error:
                raise InputError(
                    f"A tag has {quoted([error.object[error.start]])}, which {argument('encoding', options.encoding)} "
                    "cannot write. Save the input as UTF-8."
                ) from None
            mark, gap, ending = b"", "", (ending + gap + text[-4:])[-4:]


def _encoding_and_mark(source: Source) -> tuple[str, bytes]:
    """The codec that writes text as this source has it, and the mark that reading took off its start."""
    encodings = _UNMARKED.get(source.encoding, [])
    for encoding in encodings:
        if source.start.startswith(mark := "\ufeff".encode(encoding)):
            return encoding, mark
    return encodings[0] if encodings else source.encoding, b""


def _gap(ending: str, by_line: bool) -> str:
    """What keeps the next file's first sentence apart from the output so far, which has this ending."""
    ending = ending.replace("\r\n", "\n").replace("\r", "\n")
    return "\n" * ((1 if by_line else 2) - (len(ending) - len(ending.rstrip("\n")))) if ending else ""


def _tagged(model: StructuredPerceptron, file: SentenceFile, tokenized: bool) -> Iterator[str]:
    if file.format == "text" and not tokenized:
        for lines in _texts(file):
            yield "".join(_as_columns(words, tags) for words, tags in model.tag_texts(lines))
        return
    for block in file.blocks():
        tagging = [list(map(str, tags)) for tags in model.predict(block.tokens)]
        yield block.written(tagging) if block.written else "".join(map(_as_columns, block.tokens, tagging))


def _as_columns(words: Sequence[Any], tags: Sequence[Any]) -> str:
    """A phrase of the dictionary may be one token, and have any white space in it."""
    return "".join(f"{' '.join(word.split())}\t{tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"


def _annotations(model: Tagger, file: SentenceFile, tokenized: bool) -> Iterator[list[Annotation]]:
    """For each line of plain text, and otherwise for each sentence."""
    if file.format != "text":
        yield from (_annotated_tokens(model, block.tokens) for block in file.blocks())
    elif not tokenized:
        yield from map(model.annotate, _texts(file))
    else:
        for lines in _texts(file):
            sentences = [Sentence(WORD.findall(line)) for line in lines]
            for sentence, line in zip(sentences, lines, strict=True):
                sentence.text = line
            yield _annotated_tokens(model, sentences)


def _annotated_tokens(model: Tagger, sentences: Sequence[list[Any]]) -> list[Annotation]:
    if isinstance(model, Segmenter):
        return model.annotate(running_text(sentences, "sentences").lines)
    return model.annotate_tokens(sentences)


def _of_records(model: Tagger, file: RecordFile, as_json: bool) -> Iterator[str]:
    """Unless `as_json`, a record keeps its own keys."""
    for records in file.batches():
        if file.tokens is None:
            found = model.annotate(list(map(file.text_of, records)))
        elif as_json or isinstance(model, Segmenter):
            found = _annotated_tokens(model, list(map(file.sentence_of, records)))
        else:
            found = [{str(file.label): tags} for tags in model.predict(map(file.sentence_of, records))]
        yield _json_lines(found if as_json else list(map(_filled, records, found)))


def _filled(record: TaggedRecord, found: dict[str, Any]) -> dict[str, Any]:
    """A record may have a "text" other than the one that was tagged."""
    return record.fields | {key: value for key, value in found.items() if key != "text" or key not in record.fields}


def _json_lines(objects: list[dict[str, Any]]) -> str:
    lines = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)
    return _BREAKS_A_LINE.sub(lambda sign: f"\\u{ord(sign[0]):04x}", lines)


def _texts(file: SentenceFile) -> Iterator[list[str]]:
    return batches(line.removesuffix("\n") for line in file.source.lines())


def _segmented(model: Segmenter, file: SentenceFile) -> Iterator[str]:
    if file.format == "text":
        for lines in batches(file.lines()):
            yield "".join(map(_spaced, model.predict(line.removeprefix("\ufeff") for line in lines)))
    else:
        for block in file.blocks():
            texts = ["".join(words) + "\n" for words in with_spaces_restored(cast(list[list[str]], block.tokens))]
            yield "".join(map(_spaced, model.predict(texts)))


def _spaced(words: list[str]) -> str:
    """The words with a space between each two, unless the text has its own white space there."""
    rest = (word if word.isspace() or before.isspace() else " " + word for before, word in pairwise(words))
    return "".join([*words[:1], *rest])
