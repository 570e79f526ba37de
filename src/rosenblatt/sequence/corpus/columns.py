"""Files with a token to a line, and an empty line between sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from sys import intern

from rosenblatt.errors import InputError, argument
from rosenblatt.sequence.corpus import blocks
from rosenblatt.sequence.corpus.blocks import SentenceBlock, Tagging, TagReader
from rosenblatt.sequence.corpus.layout import POSITION, CorpusLayout, Row
from rosenblatt.sequence.corpus.selection import ChosenColumns, title
from rosenblatt.sequence.raw.running_text import Sentence
from rosenblatt.sequence.schemes import OUTSIDE, look_like_spans
from rosenblatt.wording import counted, quoted

_TEXT = re.compile(r"#\s?text\s?=(.*)")
_OPENING = re.compile(r"#\s?new(doc|par)\b|-DOCSTART-")
_NO_SPACE = "SpaceAfter=No"


def column_blocks(
    rows: Iterable[Row], layout: CorpusLayout, columns: ChosenColumns, tag_reader: TagReader | None, name: str
) -> Iterator[SentenceBlock]:
    """Without a `tag_reader`, the file needs no tags."""
    word, inputs, label = columns.word, [columns.word, *columns.features], columns.label
    widths = {layout.width} if tag_reader or label != layout.width - 1 else {layout.width, label}
    kept: list[str] = []
    places: list[tuple[int, list[str]]] = []  # of the tokens among the lines, with their fields
    block, is_open = SentenceBlock([], [], partial(_with_column, kept, places, layout, label)), False
    numbering, sentence_id, notes = layout.sentence_column(), "", _TextNotes(layout, word)
    for number, line, fields in rows:
        if fields == layout.heading:
            is_open = False
            line, fields = layout.with_field(line, fields, label, "tag") if label == layout.width else line, []
        elif fields == []:
            is_open &= bool(layout.comma) and numbering is not None  # A table may have an empty row.
        elif fields and numbering is not None:
            cell = "".join(fields[numbering : numbering + 1]) or sentence_id  # Some give it only once.
            is_open, sentence_id = is_open and cell == sentence_id, cell
        if not is_open:
            notes.close()
            if len(kept) >= blocks.BLOCK_SIZE:
                yield block
                kept, places = [], []
                block = SentenceBlock([], [], partial(_with_column, kept, places, layout, label))
        kept.append(line)
        if not fields:
            notes.add_comment(line)
            continue
        if layout.positions and not fields[0].isdecimal() and POSITION.fullmatch(fields[0]):
            notes.add_range(fields)
            continue
        if len(fields) not in widths:
            raise _wrong_width(f"{name}, line {number:,}", line.strip(), len(fields), layout, bool(tag_reader))
        if not is_open:
            is_open = True
            block.tokens.append(notes.open())
            if tag_reader:
                block.tags.append([])
        block.tokens[-1].append(
            tuple(intern(fields[at]) for at in inputs) if columns.features else intern(fields[word])
        )
        notes.fields.append(fields)
        if not tag_reader:
            places.append((len(kept) - 1, fields))
        elif fields[label]:
            block.tags[-1].append(tag_reader.read(fields[label], number))
        else:
            raise InputError(f"{name}, line {number:,}: there is no tag in {title(label, layout)}. Fill it in.")
    notes.close()
    yield block


def tag_reader_for(layout: CorpusLayout, label: int, names: Sequence[str], file: str) -> TagReader:
    """In CoNLL-U, _ is no tag. But it is a value in a list of features, and O among span tags that have no other."""
    if not layout.is_conllu or layout.names[label] in ("feats", "misc"):
        return TagReader(file, names)
    others = set(layout.column(label)) - {"_"}
    is_outside = OUTSIDE not in others and look_like_spans(others) and any(len(tag) > 2 for tag in others)
    return TagReader(file, names, {"_": OUTSIDE if is_outside else None})


class _TextNotes:
    """What the comments, the ranges and SpaceAfter say of the text of the sentence that is being read."""

    def __init__(self, layout: CorpusLayout, word: int) -> None:
        self.word = word
        self.has_spacing = any(_NO_SPACE in fields[-1] for fields in layout.sample)
        self.sentence, self.is_open = Sentence(), False
        self.fields: list[list[str]] = []  # of its words
        self.ranges: dict[int, tuple[int, list[str]]] = {}  # by the first word: how many, and the range's own fields

    def add_comment(self, line: str) -> None:
        line = line.strip().removeprefix("\ufeff")
        if match := _TEXT.match(line):
            self.sentence.text = match[1].strip()
        elif (match := _OPENING.match(line)) and self.sentence.opens != "paragraph":
            self.sentence.opens = "paragraph" if match[1] == "par" else "document"

    def add_range(self, fields: list[str]) -> None:
        first, dash, last = fields[0].partition("-")
        if dash and len(fields) > self.word and len(last) < 10 and int(last) > int(first):
            self.ranges[len(self.fields)] = int(last) - int(first) + 1, fields

    def open(self) -> Sentence:
        self.is_open = True
        return self.sentence

    def close(self) -> None:
        if not self.is_open:
            return
        tokens = self.fields.copy()
        for first, (size, own) in reversed(self.ranges.items()):
            if "".join(fields[self.word] for fields in self.fields[first : first + size]) != own[self.word]:
                self.sentence.contractions = {first: (size, own[self.word])} | (self.sentence.contractions or {})
            tokens[first : first + size] = [own]
        if self.sentence.text is None and self.has_spacing:
            spaced = (fields[self.word] + ("" if _NO_SPACE in fields[-1] else " ") for fields in tokens)
            self.sentence.text = "".join(spaced).strip()
        self.sentence, self.is_open, self.fields, self.ranges = Sentence(), False, [], {}


def _with_column(
    lines: list[str], places: list[tuple[int, list[str]]], layout: CorpusLayout, label: int, tagging: Tagging
) -> str:
    lines = lines.copy()
    for (place, fields), tag in zip(places, (tag for tags in tagging for tag in tags), strict=True):
        lines[place] = layout.with_field(lines[place], fields, label, tag)
    return "".join(lines)


def _wrong_width(where: str, text: str, count: int, layout: CorpusLayout, labelled: bool) -> InputError:
    advice = "Put one tab between each two" if layout.tabs else "If a word has a space, separate the fields by tabs"
    advice = f"Quote any word that has {quoted([layout.comma])}" if layout.comma else advice
    advice += "" if labelled else f". For plain text, give {argument('format', 'text')}"
    return InputError(
        f"{where}: {quoted([text])} has {counted(count, 'field')}, but most lines have {layout.width}. "
        f"Give each token a line with all its fields, and start a comment with # and a space. {advice}."
    )
