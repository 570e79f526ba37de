"""How delimited text divides into rows and fields.

pyarrow does the splitting. It knows one plain form of CSV, counts no lines and lets an open quote run on, so each piece
of a file is first brought into that form, and its rows are given their lines.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rosenblatt.errors import InputError, argument
from rosenblatt.reading import limits
from rosenblatt.reading.formats.table import Record

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
LAST_ROWS = 12  # The last chunk has at least so many that are not empty, since remarks and totals end a table.
_ESCAPED_BAR = re.compile(rb"(?<=\|)(?:[^|\n]*\\\|)+[^|\n]*")  # A cell of Markdown with a bar in it.


class Chunk(NamedTuple):
    """Whole rows in the plain form. `starts` has the offset of each and `lines` its line, and both go one further."""

    text: bytes
    starts: np.ndarray
    lines: np.ndarray
    last: bool

    def row(self, at: int) -> bytes:
        return self.text[self.starts[at] : self.starts[at + 1]]


@dataclass(frozen=True)
class Dialect:
    """A delimiter, where a space stands for any run of spaces and tabs. `padded`: a space follows each."""

    delimiter: str
    quote: str = '"'
    padded: bool = False
    width: int = 0
    """How many fields a row has, where quotes in two whole rows may be mere quotes and not enclose a value."""

    @property
    def name(self) -> str:
        """The delimiter as its option takes it."""
        return next((name for name, letter in DELIMITERS.items() if letter == self.delimiter), self.delimiter)

    @cached_property
    def byte(self) -> bytes:
        """The delimiter in the plain form."""
        return self.delimiter.encode() if self.delimiter.isascii() else b"\x1f"

    def chunks(self, texts: Iterable[bytes], name: str, line: int = 1) -> Iterator[Chunk]:
        """The rows in pieces of UTF-8 that end in a line feed. The first begins on this `line`."""
        rest = b""
        for text, following in pairwise(chain(texts, [b""])):
            text, unread, broken = self._plain(rest + text, may_go_on=bool(following))
            letters = np.frombuffer(text, np.uint8)
            feeds = np.flatnonzero(letters == ord("\n"))
            if len(long := np.flatnonzero(np.diff(feeds, prepend=0) > limits.MAX_LINE)):
                raise limits.long_line(name, line + long[0])
            ends = np.flatnonzero(np.searchsorted(self._quotes(text), feeds) % 2 == 0)
            starts, lines = np.append(0, feeds[ends] + 1), np.append(line, line + ends + 1)
            count = len(ends)
            if following and not broken:
                empty = len(tail := text[-(2**16) :]) - len(tail.rstrip(b"\n " + self.byte))
                count = max(0, int(np.searchsorted(starts, len(text) - empty)) - LAST_ROWS - 1)
            if count:
                yield Chunk(text, starts[: count + 1], lines[: count + 1], not (following or broken))
            if broken:
                raise InputError(
                    f"{name}, line {line + len(feeds)}: a quote opens a value here and is not closed at its end. Close "
                    f"it, or pass {argument('quotes', False)} if quotes are ordinary characters in this file."
                )
            rest, line = text[starts[count] :] + unread, int(lines[count])

    def columns(self, chunk: Chunk, width: int) -> tuple[list[pa.Array], np.ndarray]:
        """The columns of the rows that have this many fields, and which rows those are."""
        fits = np.ones(len(chunk.starts) - 1, bool)

        def pass_over(row: Any) -> str:
            fits[row.number - 1] = False
            return "skip"

        return self._split(chunk.text, chunk.starts[-1], width, pass_over), np.flatnonzero(fits)

    def records(self, chunk: Chunk, rows: Iterable[int] | None = None) -> list[Record]:
        """Some rows, or all, however many fields each has. An empty line has none."""
        rows = list(range(len(chunk.starts) - 1) if rows is None else rows)
        texts = [chunk.row(at) for at in rows]
        text = b"".join(texts)
        outside = b"".join(text.split(self.quote.encode())[::2]) if self.quote else text
        widths = [line.count(self.byte) + 1 for line in outside.split(b"\n")[:-1]]
        # Rows of any lengths are one column to pyarrow, once each field has a line of its own.
        (column,) = self._split(self._outside_quotes(text, [(self.byte, b"\n")]) or b"\n", max(len(text), 1), 1)
        fields = iter(column.to_pylist())
        split = [list(islice(fields, width)) for width in widths]
        lines = chunk.lines[rows].tolist()
        return [(line, row if text.strip(b" \n") else []) for line, row, text in zip(lines, split, texts, strict=True)]

    def sample(self, lines: list[str], first: int = 1) -> list[Record]:
        """The rows in the first lines of a file, as far as they can be read."""
        rows: list[Record] = []
        text = "".join(lines).removesuffix("\n") + "\n"
        with suppress(InputError):  # The lines may end inside a quoted value. A real fault is met again later.
            for chunk in self.chunks([text.encode()] if lines else [], "", first):
                rows += self.records(chunk)
        return rows

    def swallows_rows(self, row: bytes, width: int) -> bool:
        """Whether the lines of a row with a line break in it look like rows themselves."""
        lines = [line for line in row.split(b"\n", 20)[:20] if line.strip(self.quote.encode())]
        counts = (line.count(self.byte) - line.count(self.byte + b" ") for line in lines)  # In prose a space follows.
        return min(width, len(lines)) > 1 and all(count >= width - 1 for count in counts)

    def _split(self, text: bytes, size: int, width: int, pass_over: Any = None) -> list[pa.Array]:
        names = list(map(str, range(width)))
        copy = pa.BufferOutputStream()  # pyarrow's threads must hold nothing of Python's when the process ends.
        copy.write(b"\xef\xbb\xbf")  # It takes off one mark, which so is not one of the text's own.
        has_nul = b"\0" in text  # pyarrow may overlook a delimiter after one, so a noncharacter stands in.
        copy.write(text[:size].replace(b"\0", "\uffff".encode()) if has_nul else memoryview(text)[:size])
        table = csv.read_csv(
            pa.BufferReader(buffer := copy.getvalue()),
            csv.ReadOptions(use_threads=False, block_size=len(buffer) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=self.byte.decode(),
                quote_char=self.quote or False,
                ignore_empty_lines=False,
                invalid_row_handler=pass_over,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
        if has_nul:
            columns = [pc.replace_substring(column, "\uffff", "\0") for column in columns]
        return [pc.ascii_ltrim(column, " ") for column in columns] if self.padded else columns

    def _quotes(self, text: bytes) -> np.ndarray:
        if not self.quote or self.quote.encode() not in text:
            return np.empty(0, np.intp)
        return np.flatnonzero(np.frombuffer(text, np.uint8) == ord(self.quote))

    def _plain(self, text: bytes, may_go_on: bool) -> tuple[bytes, bytes, bool]:
        """The text in the plain form; any end of it that is in an open quote; and whether nothing can close that."""
        if self.delimiter == "|" and self.quote == '"' and b"\\|" in text and b"\n|" in b"\n" + text:
            text = _ESCAPED_BAR.sub(lambda cell: b'"%s"' % cell[0].replace(b"\\|", b"|").replace(b'"', b'""'), text)
        if not self.delimiter.isascii():
            text = text.replace(self.delimiter.encode(), self.byte)
        unread, broken = b"", False
        if not self.is_well_quoted(text):
            text, unread, broken = self._requoted(text, may_go_on)
        if self.quote and not self.delimiter.isascii():
            parts = text.split(self.quote.encode())
            parts[1::2] = [part.replace(self.byte, self.delimiter.encode()) for part in parts[1::2]]
            text = self.quote.encode().join(parts)
        if self.delimiter == " ":
            text = self._outside_quotes(text, [(b"\t", b" "), (b"  ", b" "), (b" \n", b"\n"), (b"\n ", b"\n")])
        return text.lstrip(b" ") if self.delimiter == " " else text, unread, broken

    def _outside_quotes(self, text: bytes, changes: list[tuple[bytes, bytes]]) -> bytes:
        quote = self.quote.encode()
        parts = text.split(quote) if quote else [text]
        outside = quote.join(parts[::2])
        for old, new in changes:
            while old in outside:
                outside = outside.replace(old, new)
        parts[::2] = outside.split(quote) if quote else [outside]
        return quote.join(parts)

    @property
    def _edges(self) -> bytes:
        return b"\n \t" if self.delimiter == " " else b"\n" + self.byte

    def is_well_quoted(self, text: bytes) -> bool:
        """Whether each quote opens a field, closes it or is doubled. Given a `width`, all on one line."""
        if not len(quotes := self._quotes(text)):
            return True
        letters, beside = np.frombuffer(text, np.uint8), np.zeros(256, bool)
        beside[list(self._edges + self.quote.encode())] = True
        if self.width and (np.searchsorted(quotes, np.flatnonzero(letters == ord("\n"))) % 2).any():
            return False
        return len(quotes) % 2 == 0 and beside[letters[np.append(quotes[::2] - 1, quotes[1::2] + 1)]].all().item()

    def _requoted(self, text: bytes, may_go_on: bool) -> tuple[bytes, bytes, bool]:
        """Enclose each field that has a quote anywhere else, as 5" disk has.

        Text with tabs or spaces is often written with no quoting at all, so there a faulty quote is just a quote.
        """
        quote, edges = self.quote.encode(), re.escape(self._edges)
        bare = re.compile(b"[^%s]*" % edges)
        enclosed = re.compile(b"Q((?:[^Q]++|QQ)*+)(Q?)(".replace(b"Q", quote) + bare.pattern + b")")
        parts: list[bytes] = []
        done = 0
        while (at := text.find(quote, done)) >= 0:
            start = max(done - 1, *(text.rfind(edge, done, at) for edge in self._edges)) + 1
            found = None if text[start:at].strip(b" ") else enclosed.match(text, at)
            if found:
                inside, closed, tail = found[1], bool(found[2]), found[3].rstrip(b" ")
                may_close = not closed and may_go_on and len(inside) <= limits.MAX_LINE
                if self.delimiter in "\t " and (tail or not (closed or may_close) or self._spans_rows(text, found)):
                    found = None
                elif not closed or (tail and b"\n" in inside):
                    return b"".join([*parts, text[done:start]]), text[start:], not may_close
            end = (found or bare.match(text, at)).end()  # type: ignore[union-attr]
            inside, tail = (inside, tail) if found else (b"", text[start:end])
            parts += text[done:start], quote, inside, tail.replace(quote, 2 * quote), quote
            done = end
        return b"".join([*parts, text[done:]]), b"", False

    def _spans_rows(self, text: bytes, value: re.Match[bytes]) -> bool:
        """Whether a quoted value would run on from a whole row into another like it."""
        if (feed := text.find(b"\n", *value.span())) < 0:
            return False
        lines = text[text.rfind(b"\n", 0, feed) + 1 : feed], text[feed : text.find(b"\n", feed + 1) + 1]
        return all(1 < len(line.split(self.byte.strip(b" ") or None)) == self.width for line in lines)


def named_delimiter(option: str) -> str:
    """The character that the option names."""
    delimiter = {**DELIMITERS, "\\t": "\t", "pipe": "|", "whitespace": " "}.get(option.lower(), option)
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise InputError(f"{argument('delimiter', option)}: give one character, or one of {', '.join(DELIMITERS)}.")
    return delimiter
