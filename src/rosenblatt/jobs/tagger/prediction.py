"""`tagger predict`: the input again, with its tags filled in or its words apart."""

import codecs
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rosenblatt.errors import InputError, argument
from rosenblatt.jobs.tagger.reading import corpus_for
from rosenblatt.model.file.model_file import opened_tagger
from rosenblatt.reading.formats.sources import Source
from rosenblatt.sequence.corpus.blocks import batches
from rosenblatt.sequence.corpus.files import Location, SentenceFile
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.segmenter import Segmenter
from rosenblatt.sequence.tagger import StructuredPerceptron
from rosenblatt.wording import quoted

# These codecs drop a byte-order mark in reading, and would write one of their own choice.
_UNMARKED = {"utf-8-sig": ["utf-8"], "utf-16": ["utf-16-le", "utf-16-be"], "utf-32": ["utf-32-le", "utf-32-be"]}


def predict(path: Location, sources: Sequence[Location], options: CorpusOptions) -> Iterator[bytes]:
    """The output, a block at a time, in the encoding of the input."""
    model, encoder, ending = opened_tagger(path), None, ""
    for file in corpus_for(model, sources, options, False).files():
        if encoder is None:
            encoding, mark = _encoding_and_mark(file.source)
            encoder = codecs.getincrementalencoder(encoding)()
        is_segmenter = isinstance(model, Segmenter)
        texts = _segmented(model, file) if isinstance(model, Segmenter) else _tagged(model, file)
        gap = _gap(ending, file.format == "slashes" or is_segmenter)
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


def _tagged(model: StructuredPerceptron, file: SentenceFile) -> Iterator[str]:
    for block in file.blocks():
        yield block.written([list(map(str, tags)) for tags in model.predict(block.tokens)])


def _segmented(model: Segmenter, file: SentenceFile) -> Iterator[str]:
    if file.format == "text":
        for lines in batches(file.lines()):
            yield "".join(map(_spaced, model.predict(line.removeprefix("\ufeff") for line in lines)))
    else:
        for block in file.blocks():
            texts = ["".join(map(str, words)) + "\n" for words in block.tokens]
            yield "".join(map(_spaced, model.predict(texts)))


def _spaced(words: list[str]) -> str:
    """The words with a space between each two, unless the text has its own white space there."""
    rest = (word if word.isspace() or before.isspace() else " " + word for before, word in pairwise(words))
    return "".join([*words[:1], *rest])
