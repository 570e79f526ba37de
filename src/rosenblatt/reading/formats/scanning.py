"""The quick way through a large delimited file: numbers are parsed in place, and cells are made only on demand."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from rosenblatt.reading import limits
from rosenblatt.reading.formats import delimited_parser as parser
from rosenblatt.reading.formats.dialect import Dialect
from rosenblatt.reading.formats.layout import Layout
from rosenblatt.reading.formats.sources import Source, in_threads
from rosenblatt.reading.formats.table import Cells, Columns, Numbers
from rosenblatt.reading.numerals import is_gap, is_number, plain_numbers


def scanned(source: Source, dialect: Dialect, layout: Layout) -> Generator[Cells, None, int | None]:
    """The blocks up to the first with anything irregular in it. Returns the line on which that one starts."""
    line, rest, warned = layout.start, b"", False
    scan = partial(_Chunk, dialect=dialect, width=layout.width)
    for chunk in in_threads(scan, _texts(source, layout)):
        if rest and chunk.content:  # It began inside a quoted value, which its thread could not know.
            chunk = scan(rest + chunk.content)
        if chunk.rows <= 0 or (block := chunk.block(layout, line)) is None:
            return line
        line, rest = line + chunk.line_count, chunk.rest
        for row in np.flatnonzero(np.diff(block.lines, append=line) > 1).tolist():
            warned = warned or dialect.swallows_rows(chunk.row(row), f"{layout.where} {block.lines[row]}")
        yield block
    return line if rest else None


def _texts(source: Source, layout: Layout) -> Iterator[bytes]:
    """The lines of data, a block's worth at a time. An empty text stands for a fault, left to the plain reader."""
    size = limits.block_rows(layout.width) * sum(map(len, source.head)) // len(source.head)
    above = layout.start - 1
    with suppress(UnicodeError):
        for text in source.chunks(min(size, limits.BLOCK_CHARACTERS), "strict"):
            if b"\r" in text:
                text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if len(text) > limits.MAX_LINE or (not text.isascii() and "\ufeff" in text.decode()):
                break
            if above:
                *skipped, text = text.split(b"\n", above)
                above -= len(skipped)
            if text:
                yield text
        else:
            return
    yield b""


class _Chunk:
    """Whole lines of UTF-8, scanned."""

    def __init__(self, content: bytes, dialect: Dialect, width: int) -> None:
        self.content, self.text, self.quotes = content, np.frombuffer(content, np.uint8), dialect.quotes
        room = min(int(np.count_nonzero(self.text == 10)), len(content) // width) + 1
        self.values, self.spans = np.empty((width, room)), np.empty((width, room, 2), np.int32)
        self.lines, self.notes = np.empty(room, np.int64), np.zeros((width, 4), np.int64)
        how = ord(dialect.delimiter), dialect.quotes, dialect.padded
        self.rows, self.line_count, used = parser.scan(self.text, *how, self.values, self.spans, self.lines, self.notes)
        self.spans, self.rest = self.spans[:, : self.rows], content[used:]
        worded = np.flatnonzero(2 * self.notes[:, parser.WORDS] > self.rows).tolist() if self.rows > 0 else []
        self.gathered = {column: self._gather(self.spans[column]) for column in worded}

    def block(self, layout: Layout, line: int) -> Cells | None:
        """The rows, unless the header comes again among them, or a cell beside the table is filled."""
        inside = range(layout.span.start, layout.span.stop)
        if any(np.diff(self.spans[side]).any() for side in (slice(inside.start), slice(inside.stop, None))):
            return None
        found = {at: numbers for at, column in enumerate(inside) if (numbers := self._numbers(column))}
        columns = Columns([partial(self._cells, column) for column in inside])
        names = (layout.header or [])[layout.span]
        if names and all(is_gap(names[at]) or is_number(names[at]) for at in found):
            alike = np.ones(self.rows, bool)
            for at, name in enumerate(names):
                alike = alike & (columns[at] == name) if alike.any() else alike
            if alike.any():
                return None
        return Cells(columns, self.lines[: self.rows] + line, found, lambda at: self._coded(inside[at]))

    def row(self, row: int) -> list[str]:
        return [self.content[start:end].decode() for start, end in self.spans[:, row].tolist()]

    def _gather(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slots, room = np.full(2 << len(spans).bit_length(), -1, np.int32), (spans[:, 1] - spans[:, 0] + 1).sum()
        codes, spellings = np.empty(len(spans), np.intp), np.empty(room, np.uint8)
        return codes, spellings[: parser.gather(self.text, spans, self.quotes, slots, codes, spellings)]

    def _coded(self, column: int) -> tuple[np.ndarray, list[str]]:
        codes, spellings = self.gathered.get(column) or self._gather(self.spans[column])
        return codes, _decoded(spellings)

    def _cells(self, column: int) -> np.ndarray:
        codes, values = self._coded(column)
        return np.array(values, dtype=object)[codes]

    def _numbers(self, column: int) -> Numbers | None:
        """The column, if it has only numbers with one decimal mark, and gaps."""
        words, marks, telling, _ = self.notes[column].tolist()
        values, mark = self.values[column, : self.rows], [None, "point", "comma", None][marks]
        if marks == 3 or (words and np.isnan(values).all()):
            return None
        if words:
            odd = np.isnan(values)
            codes, spellings = self._gather(self.spans[column, odd])
            cells = np.array(_decoded(spellings), dtype=object)
            hard, rest = np.array([not is_gap(cell) for cell in cells]), np.full(len(cells), np.nan)
            if hard.any():  # Such as numbers with very many digits.
                if mark is None or (plain := plain_numbers(cells[hard], mark)) is None:
                    return None
                rest[hard] = plain
            if np.isinf(rest).any():
                return None
            values[odd] = rest[codes]
        return Numbers(
            values, mark, telling, self.content[self.spans[column, telling, 0] : self.spans[column, telling, 1]]
        )


def _decoded(spellings: np.ndarray) -> list[str]:
    return str(spellings.data, "utf-8").split("\r")[:-1]
