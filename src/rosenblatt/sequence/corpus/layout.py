"""How a file with a token to a line is laid out, and the fields of one of its lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice, pairwise, product
from typing import Literal

from rosenblatt.reading.formats.delimited import records
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.spelling import fold

# A line's number, itself and its fields: none for a gap, and None for a comment.
Row = tuple[int, str, list[str] | None]

CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
POSITION = re.compile(r"\d{1,9}([-.]\d+)?")  # A range such as 3-4 and an empty node such as 8.1 are no tokens.
MARGIN = " \r\n\ufeff"  # what may stand around the fields of a line

_TAB, _TABS, _SPACES = map(re.compile, (r"((?:(?<! ) ++)?\t *)", r"((?:(?<! ) ++)?\t[\t ]*)", r"([ \t]+)"))
_METADATA = re.compile(r"# ?(new(doc|par)( id\b|$)|[\w.]+ ?=)")
_NAMES = re.compile(r"# ?global\.columns ?=(.*)")
WORD_HEADINGS = {"form", "text", "token", "tokens", "word", "words"}
_SENTENCE_HEADING = re.compile(r"sentence|sent(ence)?[ _]?(id|idx|no|#)")
TAG_HEADINGS = {"bio", "chunk", "entity", "iob", "label", "labels", "ner", "ner_tags", "pos", "tag", "tags", "upos"}


@dataclass(frozen=True)
class CorpusLayout:
    tabs: bool  # Otherwise spaces separate the fields.
    sample: list[list[str]]  # the fields of the first tokens
    width: int = 0
    regular: bool = False  # whether nearly all lines have that many fields
    grouped: bool = False  # whether empty lines divide them into groups of several
    quoted: bool = False  # whether every field is in quotes
    positions: bool = False  # whether the first field counts the tokens
    names: tuple[str, ...] = ()  # of the columns, in lower case
    preamble: int = 0  # the number of lines before the first token
    heading: list[str] | Literal[False] = False  # the names as written, which joined files have more than once
    comma: str = ""  # what separates the fields of a CSV file, in place of tabs

    @cached_property
    def last_fields(self) -> set[str]:
        return set(self.column(-1))

    @property
    def is_conllu(self) -> bool:
        return self.positions and "form" in self.names

    def rows(self, source: Source) -> Iterator[Row]:
        if self.comma:
            yield from _table_rows(source, self.comma, self.preamble, self.width)
            return
        for number, line in enumerate(source.lines(verbatim=True), 1):
            text = line.strip(MARGIN)
            if is_break(text) or number <= self.preamble:
                yield number, line, []
            else:
                yield number, line, None if text[0] == "#" and self.is_comment(text) else self.fields(text)

    def column(self, position: int) -> list[str]:
        return [fields[position] for fields in self.sample]

    def sentence_column(self) -> int | None:
        """The column that numbers the sentences: by its heading, or a first one whose numbers rise in long runs."""
        runs = [cell for cell, _ in groupby(self.column(0))] if self.width > 2 else []
        whole = all(cell.isdecimal() and len(cell) < 19 for cell in runs)
        rises = whole and all(int(a) < int(b) for a, b in pairwise(runs))
        named = (at for at, name in enumerate(self.names) if _SENTENCE_HEADING.fullmatch(name))
        return next(named, 0 if rises and 2 < 2 * len(runs) <= len(self.sample) else None)

    def counters(self) -> set[int | None]:
        """The columns that only number the sentences or the tokens."""
        numbering = self.sentence_column()
        if numbering == 0 and self.width > 3 and _count_tokens(self.column(1)):
            return {0, 1}
        return {numbering, 0 if self.positions else None}

    def pieces(self, text: str) -> list[str]:
        """The fields of a line without its margin, with the separator between each two."""
        if not self.tabs:
            pieces = _SPACES.split(text)
            return pieces if pieces[0] else pieces[2:]
        pieces = _TAB.split(text)
        if self.width and any(pieces[2 * self.width :: 2]):  # Several tabs may align a column.
            aligned = _TABS.split(text)
            return aligned if len(aligned) >= 2 * self.width - 1 else pieces
        return pieces

    def fields(self, text: str) -> list[str]:
        """Empty ones past the width are left out."""
        fields = self.pieces(text)[::2]
        if self.quoted:
            fields = [field[1:-1].replace('""', '"') if _in_quotes(field) else field for field in fields]
        while len(fields) > self.width and not fields[-1]:
            fields.pop()
        return fields

    def with_field(self, line: str, fields: list[str], position: int, value: str) -> str:
        """The line with this field replaced, or added at its end. All else stays."""
        if self.comma:
            return _table_line(line, fields, position, value, self.comma)
        text = line.strip(MARGIN)
        pieces, start = self.pieces(text), len(line) - len(line.lstrip(MARGIN))
        start += len(text) - sum(map(len, pieces))
        if self.quoted:
            value = '"' + value.replace('"', '""') + '"'
        if 2 * position >= len(pieces):
            value = ("\t" if self.tabs or self.width == 1 else " ") + value
        start += sum(map(len, pieces[: 2 * position]))
        return line[:start] + value + line[start + sum(map(len, pieces[2 * position : 2 * position + 1])) :]

    def is_comment(self, text: str) -> bool:
        """Whether a line that starts with # is one. A hashtag, and # itself, may be tokens."""
        if self.positions:
            return True
        if self.tabs:
            if "\t" in text:
                return text.startswith("# ") and bool(_METADATA.match(text))
            return text.startswith(("# ", "##")) or text == "#" or bool(_METADATA.match(text))
        fields = self.fields(text)  # As many as a token has may still end in no tag, as in "# sentence 3".
        untagged = self.grouped and re.search(r"=|^\d+$", fields[-1]) and fields[-1] not in self.last_fields
        return bool(_METADATA.match(text) or (text.startswith("# ") and (len(fields) != self.width or untagged)))


def is_break(text: str) -> bool:
    """Whether a line ends a sentence."""
    return not text.strip() or text.startswith("-DOCSTART-")


def layout_of(source: Source, head: list[str]) -> CorpusLayout:
    """The layout that the first lines of a file show, if it has a token to a line."""
    texts = [line.strip(MARGIN) for line in head]
    filled = [text for text in texts if not is_break(text)]
    plain = [text for text in filled if text[0] != "#"] or [text for text in filled if not _METADATA.match(text)]
    if not plain:
        return CorpusLayout(True, [])
    layout = CorpusLayout(2 * sum("\t" in text for text in plain) > len(plain), [])
    for comma, text in product("" if layout.tabs else ",;", plain[:5]):
        names = [name.strip(' "') for name in text.split(comma)]
        if _are_headings(names) and all(len(name.split()) < 3 for name in names):
            return _table_layout(source, comma, texts.index(text), len(head))
    pieces = (field for text in plain for field in layout.pieces(text)[::2] if field)
    layout = replace(layout, quoted=all(map(_in_quotes, pieces)))
    width = max(1, Counter(len(layout.fields(text)) for text in plain).most_common(1)[0][0])
    layout = replace(layout, width=width)
    sample = [fields for fields in map(layout.fields, plain) if len(fields) == width]
    groups = sum(not empty for empty, _ in groupby(texts, is_break))
    layout = replace(layout, regular=len(sample) >= 0.9 * len(plain), grouped=len(texts) > len(filled) > groups)

    preamble, known = _preamble(texts, replace(layout, sample=sample))
    first = layout.fields(plain[0])
    if len(sample) > 1 and _are_headings(first):
        preamble, known, sample = texts.index(plain[0]), tuple(map(fold, first)), sample[1:]
        layout = replace(layout, heading=first)
    positions = width > 1 and _count_tokens([fields[0] for fields in sample])
    if len(known) != width:
        known = CONLLU if positions and width == len(CONLLU) else ()
    return replace(layout, sample=sample, positions=positions, names=known, preamble=preamble)


def _table_layout(source: Source, comma: str, preamble: int, lines: int) -> CorpusLayout:
    """Of a CSV file, whose heading comes after the preamble."""
    with closing(_table_rows(source, comma, preamble, 0)) as rows:
        heading, *rest = (fields for _, _, fields in islice(rows, lines) if fields)
    sample = [fields + [""] * (len(heading) - len(fields)) for fields in rest if len(fields) <= len(heading)]
    positions = _count_tokens([fields[0] for fields in sample])
    names = tuple(map(fold, heading))
    return CorpusLayout(True, sample, len(heading), True, False, False, positions, names, preamble, heading, comma)


def _table_rows(source: Source, comma: str, preamble: int, width: int) -> Generator[Row, None, None]:
    """Empty fields past the width are left out. A row with a line break in quotes has several lines."""
    lines, done = source.lines(verbatim=True), 0
    for number, cells in records(source, comma):
        yield from ((number, line, []) for line in islice(lines, number - 1 - done))
        fields = [cell.strip(MARGIN) for cell in cells]
        while len(fields) > width and not fields[-1]:
            fields.pop()
        done = number + sum(cell.count("\n") for cell in cells)
        yield number, "".join(islice(lines, done + 1 - number)), fields if number > preamble and any(fields) else []
    yield from ((done, line, []) for line in lines)


def _table_line(line: str, fields: list[str], position: int, value: str, comma: str) -> str:
    """The line of a CSV file with one field changed. A line that has quotes, or needs them, is written anew."""
    text = line.rstrip("\r\n")
    if position < len(fields) and fields[position] == value:
        return line
    cells = text.split(comma)
    if len(cells) >= len(fields) and '"' not in text and not re.search('[",;\n]', value):
        old = "".join(cells[position : position + 1])
        cells[position : position + 1] = [old.replace(old.strip(), value) if old.strip() else value]
        return comma.join(cells) + line[len(text) :]
    written = io.StringIO()
    csv.writer(written, delimiter=comma).writerow([*fields[:position], value, *fields[position + 1 :]])
    return written.getvalue().removesuffix("\r\n") + line[len(text) :]


def _are_headings(fields: list[str]) -> bool:
    names = set(map(fold, fields))
    numbered = any(_SENTENCE_HEADING.fullmatch(name) for name in names - {"sentence"})
    return bool(WORD_HEADINGS & names and (TAG_HEADINGS & names or numbered))


def _preamble(texts: list[str], layout: CorpusLayout) -> tuple[int, tuple[str, ...]]:
    """The number of comments at the top, and the names that one of them gives the columns.

    Where spaces separate the fields, a comment may have as many as a token. It then ends in no tag.
    """
    tags, names, count = {"#", *layout.column(-1)}, "", 0
    for text in texts:
        if (layout.tabs and "\t" in text) or not text.startswith("# ") or layout.fields(text)[-1] in tags:
            break
        count += 1
        names = match[1] if (match := _NAMES.match(text)) else names
    return count, tuple(names.lower().split())


def _count_tokens(cells: list[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal() and POSITION.fullmatch(cell)]
    if not numbers or sum(not POSITION.fullmatch(cell) for cell in cells) > 0.1 * len(cells):
        return False
    in_step = sum(later in (0, 1, earlier + 1) for earlier, later in pairwise(numbers))
    return in_step >= 0.9 * (len(numbers) - 1) and (len(numbers) > 1 or numbers[0] <= 1)


def _in_quotes(field: str) -> bool:
    return len(field) > 1 and field[0] == field[-1] == '"'
