"""How lines of text divide into fields."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from threading import Lock

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.table import Record

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_LIMIT_LOCK = Lock()
_WORD = re.compile(r'"((?:[^"]|"")*)"(?![^ \t])|([^ \t]+)')


@dataclass(frozen=True)
class Dialect:
    """A delimiter, where a space stands for any run of spaces and tabs. `padded`: a space follows each."""

    delimiter: str
    quotes: bool = True
    padded: bool = False

    @property
    def name(self) -> str:
        """The delimiter as its option takes it."""
        return next((name for name, letter in DELIMITERS.items() if letter == self.delimiter), self.delimiter)

    def records(self, lines: Iterable[str], name: str, first: int = 1, quiet: bool = False) -> Iterator[Record]:
        """The rows in these lines. An empty line is a row with no fields."""
        numbered = enumerate(pairwise(chain(lines, [""])), first)
        for number, (line, following) in numbered:
            text = line.rstrip("\n")
            if self.delimiter == " ":
                yield number, self._words(text)
            elif self.delimiter == "|" and text.startswith("|") and "\\|" in text:  # Markdown's bar within a cell.
                ((_, fields),) = replace(self, quotes=False).records([text.replace("\\|", "\0")], name)
                yield number, [field.replace("\0", "|") for field in fields]
            elif not (self.quotes and '"' in text):
                fields = text.split(self.delimiter) if text.strip(" ") else []
                yield number, [field.lstrip(" ") for field in fields] if self.padded else fields
            elif (whole := self._on_one_line(text, following)) is not None:
                yield number, whole
            else:
                fields = self._on_several_lines(chain([line], (pair[0] for _, pair in numbered)), name, number)
                quiet = quiet or self.swallows_rows(fields, f"{name}, line {number}")
                yield number, fields

    def _words(self, text: str) -> list[str]:
        if self.quotes and '"' in text:
            return [bare or inside.replace('""', '"') for inside, bare in _WORD.findall(text)]
        return list(filter(None, text.replace("\t", " ").split(" ")))

    def _parse(self, lines: Iterable[str], strict: bool = True) -> list[str]:
        with _LIMIT_LOCK:  # The limit is the whole process's, so it is only borrowed.
            limit = csv.field_size_limit(limits.MAX_LINE)
            try:
                return next(csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict))
            finally:
                csv.field_size_limit(limit)

    def _on_one_line(self, text: str, following: str) -> list[str] | None:
        with suppress(csv.Error):
            return self._parse([text])
        fields = self._parse([text + "\n"], strict=False)
        closed = not fields[-1].endswith("\n")
        # Tab-separated text is often written with no quoting at all: a quote that is left open is then just a quote.
        if self.delimiter == "\t" and (closed or following.count("\t") == text.count("\t") or not following):
            return text.split("\t")
        return fields if closed else None

    def _on_several_lines(self, lines: Iterable[str], name: str, number: int) -> list[str]:
        try:
            return self._parse(lines)
        except csv.Error:
            raise InputError(
                f"{name}, line {number}: a quote opens a value here and is not closed at its end. Close it, or pass "
                f"{argument('quotes', False)} if quotes are ordinary characters in this file."
            ) from None

    def swallows_rows(self, fields: list[str], place: str) -> bool:
        """Whether a quoted value runs over lines that look like rows. If so, that gets a notice."""
        lines = self.delimiter.join(field.strip("\n") for field in fields).split("\n")
        in_prose = 0 if self.padded else 1  # There a space follows.
        counts = [line.count(self.delimiter) - in_prose * line.count(self.delimiter + " ") for line in lines if line]
        if min(len(fields), len(counts)) < 2 or min(counts) < len(fields) - 1:
            return False
        notice(
            f"{place}: a quoted value runs over lines that look like rows. If they are rows, remove the quote or "
            f"pass {argument('quotes', False)}."
        )
        return True

    def sample(self, lines: list[str], first: int = 1) -> list[Record]:
        """The rows in the first lines of a file, as far as they can be read."""
        rows: list[Record] = []
        with suppress(InputError):  # The lines may end inside a quoted value. A real fault is met again later.
            for row in self.records(lines, "", first, quiet=True):
                rows.append(row)
        return rows


def named_delimiter(option: str) -> str:
    """The character that the option names."""
    delimiter = {**DELIMITERS, "\\t": "\t", "pipe": "|", "whitespace": " "}.get(option.lower(), option)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"{argument('delimiter', option)}: give one character, or one of {', '.join(DELIMITERS)}.")
    return delimiter


def with_padding(dialect: Dialect, lines: list[str]) -> Dialect:
    """The dialect, `padded` if a space follows each delimiter."""
    text = "".join(lines[-20:])
    return replace(dialect, padded=text.count(dialect.delimiter + " ") > 0.9 * text.count(dialect.delimiter))
